//! A form for signing in: on the page, behind a link, or in two steps.

use std::time::Duration;

use elenchos_evidence::Outcome;

use super::editor::plan_type_into;
use crate::Driver;
use crate::driver::plan::{Plan, enabled};
use crate::find::goals::sole;
use crate::surface::Input;
use crate::view::{Kind, Sight, View, words_of};

const OPENING: &[&str] = &["login", "signin", "logon"];
const JOINING: &[&str] =
    &["signup", "register", "registration", "create", "join", "getstarted", "newcustomers", "newcustomer"];
const GOING_ON: &[&str] = &["continue", "next", "submit"];
const USER_WORDS: &[&str] = &["user", "username", "email", "mail", "login", "account", "identifier"];

fn fields(view: &View) -> impl Iterator<Item = usize> {
    visible(view, Kind::TextField).filter(|it| !is_for_signing_up(view, *it))
}

fn visible(view: &View, kind: Kind) -> impl Iterator<Item = usize> {
    view.of_kind(view.all(), kind).filter(|it| view.node(*it).sight == Sight::Visible)
}

/// Whether a text has one of these names, each of one or two words.
fn mentions(text: &str, names: &[&str]) -> bool {
    let words = words_of(text);
    words.windows(1).chain(words.windows(2)).any(|run| names.contains(&&*run.concat()))
}

/// Filling in such a form would make a new user, and could greet one whom the application has never known.
fn is_for_signing_up(view: &View, field: usize) -> bool {
    let later = Vec::from_iter(visible(view, Kind::Button).filter(|it| *it > field));
    let mut buttons = nearest(view, field, &later);
    if buttons.iter().any(|it| submits(view, *it)) {
        buttons.retain(|it| submits(view, *it));
    }
    let openers = called(view, OPENING, &[Kind::Button]);
    let joins = |button: &usize| {
        view.node(*button).names.iter().any(|name| mentions(name, JOINING)) || mentions(view.text(*button), JOINING)
    };
    match (buttons.iter().any(|it| openers.contains(it)), buttons.iter().any(joins)) {
        (true, false) => false,
        (false, true) if buttons.iter().all(joins) => true,
        _ => title_of(view, field).is_some_and(|title| !mentions(title, OPENING) && mentions(title, JOINING)),
    }
}

fn submits(view: &View, button: usize) -> bool {
    view.node(button).input_type.as_deref() == Some("submit") && view.closest(button, |it| it == Kind::Form).is_some()
}

/// The last short line above a field that speaks of signing in or up, and is in no other part of the page.
fn title_of(view: &View, field: usize) -> Option<&str> {
    let is_apart = |text: usize| {
        let part = view.closest(text, |it| {
            it.is_control() || matches!(it, Kind::Sidebar | Kind::Navigation | Kind::Form | Kind::Section)
        });
        part.is_some_and(|part| !view.subtree(part).contains(&field))
    };
    let is_title = |text: &str| {
        words_of(text).len() <= 6 && !text.contains('?') && (mentions(text, OPENING) || mentions(text, JOINING))
    };
    let above = visible(view, Kind::Text).take_while(|it| *it < field);
    above.filter(|it| !is_apart(*it)).map(|it| view.text(it)).filter(|it| is_title(it)).last()
}

fn is_of_type(view: &View, field: usize, kinds: &[&str]) -> bool {
    kinds.contains(&view.node(field).input_type.as_deref().unwrap_or("text"))
}

/// The smallest part of the page round a node that has one of these too.
fn nearest(view: &View, start: usize, candidates: &[usize]) -> Vec<usize> {
    let within = |holder| candidates.iter().copied().filter(|it| view.subtree(holder).contains(it)).collect::<Vec<_>>();
    view.lineage(start).map(within).find(|found| !found.is_empty()).unwrap_or_else(|| candidates.to_vec())
}

fn called(view: &View, names: &[&str], kinds: &[Kind]) -> Vec<usize> {
    let is_called = |it: &usize| view.node(*it).names.iter().any(|name| names.contains(&&*words_of(name).concat()));
    view.all()
        .filter(|it| kinds.contains(&view.node(*it).kind) && view.node(*it).sight == Sight::Visible)
        .filter(is_called)
        .collect()
}

fn password_field(view: &View) -> Result<Option<usize>, Outcome> {
    let all: Vec<usize> = fields(view).filter(|it| is_of_type(view, *it, &["password"])).collect();
    // A page may have a form for new users too.
    let buttons = called(view, OPENING, &[Kind::Button]);
    sole(view, &buttons.last().map_or_else(|| all.clone(), |button| nearest(view, *button, &all)), "password field")
}

fn user_field(view: &View) -> Result<Option<usize>, Outcome> {
    let plain: Vec<usize> = fields(view).filter(|it| is_of_type(view, *it, &["text", "email", "tel"])).collect();
    let is_for_user = |it: &usize| {
        let node = view.node(*it);
        let names = node.names.iter().chain(&node.placeholder).chain(&node.field_name);
        is_of_type(view, *it, &["email"])
            || names.flat_map(|name| words_of(name)).any(|word| USER_WORDS.contains(&&*word))
    };
    let candidates = match password_field(view)? {
        Some(password) => nearest(view, password, &plain),
        // Without a password beside it, only the page's own words tell it from a field for a newsletter.
        None if view
            .of_kind(view.all(), Kind::Heading)
            .any(|it| OPENING.iter().any(|name| words_of(view.text(it)).concat().contains(name))) =>
        {
            plain
        }
        None => return Ok(None),
    };
    let named: Vec<usize> = candidates.iter().copied().filter(is_for_user).collect();
    sole(view, if named.is_empty() { &candidates } else { &named }, "field for the user's name")
}

fn required(field: Option<usize>) -> Result<usize, Outcome> {
    field.ok_or_else(|| Outcome::undecided("the page has no form for signing in, and no link to one; go to it first"))
}

impl Driver {
    /// Whether it worked is for the test's checks to say.
    pub(crate) async fn sign_in(&mut self, user: &str, password: &str, wait: Duration) -> Result<String, Outcome> {
        let opening = |view: &View| match user_field(view)? {
            Some(field) => Ok(Plan::nothing(view, field)),
            None => Plan::click(
                view,
                required(called(view, OPENING, &[Kind::Link, Kind::Button, Kind::Tab]).first().copied())?,
            ),
        };
        self.attempt([], wait, opening).await?;
        self.attempt([], wait, |view| plan_type_into(view, user, enabled(view, required(user_field(view)?)?)?)).await?;
        if password_field(&*self.rested(wait).await?)?.is_none() {
            self.send_off(wait).await?;
        }
        self.attempt([], wait, |view| plan_type_into(view, password, enabled(view, required(password_field(view)?)?)?))
            .await?;
        Ok(format!("the form for signing in, then {}", self.send_off(wait).await?))
    }

    async fn send_off(&mut self, wait: Duration) -> Result<String, Outcome> {
        let enter = elenchos_contract::sentence::Keys::plain("Enter");
        let plan = |view: &View| {
            let field = required(password_field(view)?.or(user_field(view)?))?;
            let buttons: Vec<usize> = called(view, &[OPENING, GOING_ON].concat(), &[Kind::Button])
                .into_iter()
                .filter(|it| *it > field)
                .collect();
            match nearest(view, field, &buttons)[..] {
                [button] => Plan::click(view, button),
                _ => Plan::untargeted(Input::Press(&enter, Some(view.node(field).handle)), "the Enter key"),
            }
        };
        self.attempt([], wait, plan).await
    }
}
