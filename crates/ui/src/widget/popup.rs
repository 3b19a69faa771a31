//! Menus, lists and dialogs that open over the page: knowing them, preferring what is in them, and closing them.

use std::collections::HashSet;
use std::time::Duration;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{DialogAnswer, Keys, Name, Role, Target};
use elenchos_evidence::Outcome;

use crate::driver::Driver;
use crate::driver::plan::Plan;
use crate::find::goals::sole;
use crate::find::{Found, find_among, find_one, repeats};
use crate::surface::Input;
use crate::view::{Handle, Kind, Node, Sight, View, Widget, words_of};

fn may_be_one(node: &Node) -> bool {
    node.sight >= Sight::Obscured && (node.floats || node.kind == Kind::Menu || node.is(Widget::Listbox))
}

/// Those that markup says are open, those that were in the `latest` view, and those that have come since `before`.
pub fn open_ones(view: &View, latest: Option<&View>, before: Option<&View>) -> Vec<Handle> {
    let nodes = || view.all().map(|index| view.node(index));
    let is_same_page =
        |other: &&View| other.all().next().zip(nodes().next()).is_some_and(|(a, b)| other.node(a).handle == b.handle);
    let old: Option<HashSet<Handle>> = before
        .filter(is_same_page)
        .map(|before| before.all().map(|it| before.node(it)).filter(|it| may_be_one(it)).map(|it| it.handle).collect());
    let is_opener = |node: &&Node| node.expanded == Some(true) && (node.has_popup || node.kind == Kind::Dropdown);
    let mut open: HashSet<Handle> = nodes().filter(is_opener).flat_map(|node| node.controls.iter().copied()).collect();
    open.extend(latest.iter().flat_map(|latest| &latest.page.popups));
    let is_new = |node: &Node| may_be_one(node) && old.as_ref().is_some_and(|old| !old.contains(&node.handle));
    let is_open = |node: &&Node| {
        node.kind != Kind::Text
            && node.sight >= Sight::Obscured
            && (node.modal || open.contains(&node.handle) || is_new(node))
    };
    nodes().filter(is_open).map(|node| node.handle).collect()
}

pub fn all(view: &View) -> impl DoubleEndedIterator<Item = usize> {
    view.all().filter(|it| view.node(*it).kind != Kind::Text && view.page.popups.contains(&view.node(*it).handle))
}

/// Whether a node is in one of them.
pub fn holds(view: &View, index: usize) -> bool {
    !view.page.popups.is_empty() && view.lineage(index).any(|it| view.page.popups.contains(&view.node(it).handle))
}

/// What an action on the target goes to. An entry of what has been opened comes before its like on the page.
pub fn find_to_use(view: &View, target: &Target) -> Result<Found, Outcome> {
    // Few menus have the roles of one.
    let plain = Target { role: target.role.filter(|role| *role != Role::MenuItem), ..target.clone() };
    let is_plain_opener =
        |node: &Node| node.focused && node.kind == Kind::Button && !node.has_popup && node.expanded != Some(false);
    let is_in_the_flow = || {
        plain != *target
            && view.page.popups.is_empty()
            && view.all().any(|it| is_plain_opener(view.node(it)))
            && view.of_kind(view.all(), Kind::Menu).next().is_none()
    };
    let found = entry(view, target).or_else(|| entry(view, &plain)).map_or_else(|| find_one(view, target), Ok);
    found.or_else(|lack| if is_in_the_flow() { find_one(view, &plain) } else { Err(lack) })
}

fn entry(view: &View, target: &Target) -> Option<Found> {
    let Target { name: Some(Name::Quoted(name) | Name::Bare(name)), position: None, scope: None, .. } = target else {
        return None;
    };
    let whole_name = Target { name: Some(Name::Quoted(name.clone())), ..target.clone() };
    let is_entry = |found: &Found| {
        let is_notice = |it: usize| view.node(it).kind == Kind::Alert || view.node(it).is(Widget::Live);
        let is_in_series =
            || view.lineage(found.node).take(3).any(|it| view.node(it).kind != Kind::Text && repeats(view, it));
        let is_caption = view.closest(found.node, |kind| matches!(kind, Kind::Heading | Kind::Label)).is_some();
        (view.node(found.node).kind.is_control() || (is_in_series() && !is_caption))
            && !view.lineage(found.node).any(is_notice)
    };
    // What is opened later comes later in the document, and a list in a dialog comes before the rest of the dialog.
    let entries = |popup: usize| {
        let found = find_among(view, &whole_name, view.subtree(popup), Claim::Present).ok()?;
        Some(Vec::from_iter(found.into_iter().filter(|it| it.node != popup && is_entry(it))))
            .filter(|it| !it.is_empty())
    };
    let mut entries = all(view).rev().find_map(entries)?;
    entries.pop().filter(|_| entries.is_empty())
}

/// The button that closes it without doing anything else.
fn closing_button(view: &View, popup: &Found) -> Option<usize> {
    let buttons = || popup.nodes.clone().filter(|it| matches!(view.node(*it).kind, Kind::Button | Kind::Link));
    let is_called = |button: usize, phrases: &[&str]| {
        let name = words_of(&view.name(button)).join(" ");
        phrases.contains(&name.trim_end_matches(" dialog").trim_end_matches(" modal").trim_end_matches(" toast"))
    };
    // A cross that shares a small box with a word removes that word.
    let is_of_a_chip = |it: usize| {
        view.node(it).parent.is_some_and(|chip| {
            chip != popup.node
                && view.text(chip) != view.text(it)
                && view.node(chip).rect.width < view.node(popup.node).rect.width * 0.6
        })
    };
    let is_cross = |it: usize| matches!(view.name(it).as_str(), "×" | "✕" | "✖" | "x" | "X") && !is_of_a_chip(it);
    let is_unnamed_one = |it: usize| view.name(it).is_empty() && view.node(it).is_called(&["close", "dismiss"]);
    (buttons().find(|it| is_called(*it, &["close", "dismiss"]) || is_cross(*it) || is_unnamed_one(*it)))
        .or_else(|| buttons().find(|it| is_called(*it, &["cancel"])))
        .filter(|it| !view.node(*it).disabled)
}

/// The one button of the open dialog that does not call it off.
fn confirming_button(view: &View) -> Result<usize, Outcome> {
    let dialog = find_one(view, &Target { role: Some(Role::Dialog), ..Target::default() })?;
    let goes_on = |button: &usize| {
        let words = words_of(&view.name(*button));
        let refuses = |word: &String| {
            ["cancel", "close", "dismiss", "no", "not", "keep", "back", "x", "don", "never"].contains(&&**word)
        };
        view.is_in_sight(*button) && !words.is_empty() && (!words.iter().any(refuses) || words[0] == "yes")
    };
    let buttons: Vec<usize> = view.of_kind(dialog.nodes, Kind::Button).filter(goes_on).collect();
    sole(view, &buttons, "button that confirms")?
        .ok_or_else(|| Outcome::undecided("no button of the dialog plainly confirms; click one by its name"))
}

impl Driver {
    pub(crate) async fn confirm(&mut self, wait: Duration) -> Result<String, Outcome> {
        if self.rested_unless_asked(wait).await?.is_none() {
            return self.deliver_now(Input::Answer(&DialogAnswer::Accept), "the dialog").await;
        }
        self.attempt([], wait, |view| Plan::click(view, confirming_button(view)?)).await
    }

    pub(crate) async fn close_popup(&mut self, target: &Target, wait: Duration) -> Result<String, Outcome> {
        let may_be_native = matches!(target.role, Some(Role::Dialog | Role::Alert)) && target.name.is_none();
        if may_be_native && self.rested_unless_asked(wait).await?.is_none() {
            return self.deliver_now(Input::Answer(&DialogAnswer::Dismiss), "the dialog").await;
        }
        let escape = Keys::plain("Escape");
        let plan = |view: &View| {
            let is_list = matches!(target.role, Some(Role::Menu | Role::Dropdown));
            // Any of the page's buttons passes for "the menu".
            let open_list = all(view).next_back().filter(|_| is_list && target.name.is_none());
            let popup = open_list.map_or_else(|| find_one(view, target), |it| Ok(Found::element(view, it)))?;
            match closing_button(view, &popup).filter(|_| !is_list) {
                Some(button) => Plan::click(view, button),
                None if view.node(popup.node).expanded == Some(false) => Ok(Plan::nothing(view, popup.node)),
                None => Plan::untargeted(Input::Press(&escape, None), "the Escape key"),
            }
        };
        self.attempt([target], wait, plan).await
    }
}
