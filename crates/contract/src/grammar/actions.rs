//! The shapes of sentences that do something.

use std::time::Duration;

use elenchos_base::text::straighten_quotes;

use super::checks::claims;
use super::claims::presence_check;
use super::entry::{self, field, value};
use super::goals;
use super::keys::{self, keys};
use super::names::{self, is_definite, is_identified, name_length};
use super::parser::{Parser, Rule, whole_number};
use super::quantities::{address, is_figure, readable, request};
use super::targets::{control, target};
use super::tokens::Kind;
use super::words::{CLICKS, MILLISECONDS, STATES, Word};
use crate::placeholders;
use crate::sentence::{
    Action, Check, ClickKind, Comparison, DialogAnswer, Edge, HttpCall, Name, Operator, PageAction, PageCheck,
    Presence, Quantity, Role, Sentence, TabChoice, Target,
};

const LONGEST_WAIT: Duration = Duration::from_secs(3600);

#[rustfmt::skip]
const ON_THE_PAGE: &[Rule<PageAction>] = &[
    go_to, history, click, press, press_button, hover, clear, tick, upload, drag, scroll, dialog, switch_tab,
];
const ELSEWHERE: &[Rule<Action>] = &[pause, store, read, locate, leave, call, run, restart, start_afresh];

pub(super) fn action(p: &mut Parser) -> Option<Vec<Sentence>> {
    let actions = (on_the_page(p).map(|actions| actions.into_iter().map(Action::Page).collect()))
        .or_else(|| ELSEWHERE.iter().find_map(|rule| p.whole(rule)).map(|action| vec![action]))
        .or_else(|| Some(p.whole(wait_until)?.into_iter().map(Action::WaitUntil).collect()))?;
    Some(actions.into_iter().map(Sentence::Action).collect())
}

pub(super) fn on_the_page(p: &mut Parser) -> Option<Vec<PageAction>> {
    let single = |rule: &Rule<PageAction>| p.whole(|p| rule(p).map(|action| with_tail(p, vec![action])));
    ON_THE_PAGE.iter().find_map(single).or_else(|| {
        let mut rules = entry::RULES.iter().chain(goals::RULES);
        rules.find_map(|rule| p.whole(|p| rule(p).map(|actions| with_tail(p, actions))))
    })
}

/// `again`, `twice`, `to open the menu`.
fn with_tail(p: &mut Parser, actions: Vec<PageAction>) -> Vec<PageAction> {
    let actions = match actions.as_slice() {
        [action @ (PageAction::Click(..) | PageAction::Press { .. })] if p.eat(Word::Twice) => vec![action.clone(); 2],
        _ => {
            p.eat(Word::Again);
            actions
        }
    };
    // In `Click Swipe to open`, the name may go on.
    if !matches!(actions.as_slice(), [PageAction::Click(_, target)] if !is_identified(target)) {
        p.attempt(purpose);
    }
    actions
}

/// A few words that say why, with nothing in them that could be expected of the page.
fn purpose(p: &mut Parser) -> Option<()> {
    p.expect(Word::To)?;
    if p.eat(Word::Accept) {
        return p.at_end().then_some(());
    }
    p.expect(Word::Purpose)?;
    let _ = p.eat(Word::Into) || p.eat(Word::Upon);
    if !p.eat(Word::It) {
        p.eat(Word::Article);
        let words = &p.rest()[..name_length(p.rest())];
        let is_plain = words.len() <= 3 && !words.iter().any(|word| is_figure(&word.text));
        (words.is_empty() || (is_plain && names::bare(words).is_some())).then(|| p.advance(words.len()))?;
    }
    p.at_end().then_some(())
}

fn go_to(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::GoTo)?;
    let to = if let Some(address) = p.attempt(page_at) {
        address
    } else if p.eat(Word::HomePage) {
        "/".to_owned()
    } else if p.eat(Word::StartPage) {
        String::new()
    } else {
        p.eat(Word::Url);
        p.eat(Word::Article);
        address(p).inspect(|_| _ = p.eat(Word::View))?
    };
    p.eat(Word::InBrowser);
    Some(PageAction::GoTo(to))
}

/// `the cart page at /cart`.
fn page_at(p: &mut Parser) -> Option<String> {
    p.eat(Word::Article);
    p.name();
    p.advance(name_length(p.rest()));
    p.expect(Word::At)?;
    address(p)
}

fn history(p: &mut Parser) -> Option<PageAction> {
    if p.eat(Word::Reload) {
        p.eat(Word::Page);
        return Some(PageAction::Reload);
    }
    Some(if p.either(Word::Back, Word::Forward)? { PageAction::Back } else { PageAction::Forward })
}

fn click(p: &mut Parser) -> Option<PageAction> {
    let kind = p.choose(CLICKS)?;
    // `Click a row` leaves the choice open.
    let is_any = p.at(Word::Indefinite);
    Some(PageAction::Click(kind, control(p).filter(|target| !is_any || target.name.is_some())?))
}

fn press(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Press)?;
    let keys = keys(p)?;
    let target = if p.eat(Word::On) { Some(target(p).filter(|target| !is_container(target))?) } else { None };
    Some(PageAction::Press { keys, target })
}

fn press_button(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Press)?;
    let target = control(p)?;
    let is_no_key = match &target.name {
        Some(Name::Quoted(name)) => keys::parse(name).is_none(),
        Some(Name::Bare(name)) => {
            name.starts_with(char::is_uppercase) && Word::Purpose.has(name) && keys::parse(name).is_none()
        }
        _ => false,
    };
    (target.role == Some(Role::Button) || is_no_key).then_some(PageAction::Click(ClickKind::Single, target))
}

fn hover(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Hover)?;
    control(p).map(PageAction::Hover)
}

fn clear(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Clear)?;
    // `Clear the cart` is a goal, not a field.
    field(p).filter(is_identified).map(PageAction::Clear)
}

fn tick(p: &mut Parser) -> Option<PageAction> {
    let checked = p.either(Word::Tick, Word::Untick)?;
    let mut target = control(p).filter(is_identified)?;
    // After "check", a box is a checkbox.
    if target.role == Some(Role::Field) && p.has_taken("box") {
        target.role = Some(Role::Checkbox);
    }
    // `Check the "Cart" section` asks for a look, and must not be taken for an action.
    matches!(target.role, None | Some(Role::Checkbox | Role::Radio))
        .then_some(PageAction::SetChecked { target, checked })
}

fn upload(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Upload)?;
    p.eat(Word::File);
    let path = p.name().or_else(|| address(p))?;
    p.expect(Word::Into)?;
    Some(PageAction::Upload { path, target: target(p)? })
}

fn drag(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Drag)?;
    let from = target(p)?;
    p.expect(Word::To)?;
    Some(PageAction::Drag { from, to: target(p)? })
}

fn scroll(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Scroll)?;
    let edge = |p: &mut Parser| p.expect(Word::To).and_then(|()| p.either(Word::Top, Word::Bottom));
    if let Some(is_top) = p.whole(edge) {
        return Some(PageAction::ScrollToEdge(if is_top { Edge::Top } else { Edge::Bottom }));
    }
    let (is_to, is_until) = (p.eat(Word::To), p.eat(Word::Until));
    let target = target(p)
        .filter(|it| is_identified(it) || names::label(it).is_some_and(|name| name.starts_with(char::is_uppercase)))?;
    let is_whole = match (is_to, is_until) {
        (true, until) => !until,
        (false, true) => p.eat(Word::Appears) || (p.eat(Word::Is) && p.eat(Word::Visible)),
        (false, false) => p.eat(Word::IntoView),
    };
    is_whole.then_some(PageAction::ScrollTo(target))
}

fn dialog(p: &mut Parser) -> Option<PageAction> {
    let accepted = p.either(Word::Accept, Word::Dismiss);
    if accepted.is_none() {
        p.expect(Word::Answer)?;
    }
    p.expect(Word::NativeDialog)?;
    Some(PageAction::Dialog(match accepted {
        Some(true) => DialogAnswer::Accept,
        Some(false) => DialogAnswer::Dismiss,
        None => DialogAnswer::Text(p.expect(Word::With).and_then(|()| value(p))?),
    }))
}

fn switch_tab(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Switch)?;
    let is_new = p.either(Word::NewTab, Word::PreviousTab)?;
    Some(PageAction::SwitchTab(if is_new { TabChoice::New } else { TabChoice::Previous }))
}

fn pause(p: &mut Parser) -> Option<Action> {
    (p.eat(Word::Wait) || p.eat(Word::Pause)).then_some(())?;
    p.eat(Word::For);
    let milliseconds = p.attempt(run_together).or_else(|| {
        let amount = whole_number(p)
            .map(|number| number as f64)
            .or_else(|| p.take(Kind::Word, |token| token.text.parse().ok()))
            .or_else(|| p.eat(Word::Article).then_some(1.0))?;
        Some(amount * f64::from(p.choose(MILLISECONDS)?))
    })?;
    let in_range = (0.0..=LONGEST_WAIT.as_millis() as f64).contains(&milliseconds);
    in_range.then(|| Action::Wait(Duration::from_millis(milliseconds.round() as u64)))
}

/// `500ms` or `2s`, in milliseconds.
fn run_together(p: &mut Parser) -> Option<f64> {
    p.take(Kind::Word, |token| match token.folded.strip_suffix("ms") {
        Some(amount) => amount.parse().ok(),
        None => Some(token.folded.strip_suffix('s')?.parse::<f64>().ok()? * 1000.0),
    })
}

fn wait_until(p: &mut Parser) -> Option<Vec<Check>> {
    p.expect(Word::Wait)?;
    let may_name_a_thing = p.at(Word::For);
    p.expect(Word::Until)?;
    // What is waited for may have gone before anyone looked.
    let gone = |mut check| {
        if let Check::Page(PageCheck::Text { presence, .. } | PageCheck::Element { presence, .. }) = &mut check
            && *presence == Presence::NoLongerVisible
        {
            *presence = Presence::NotVisible;
        }
        check
    };
    p.whole(claims).map(|checks| checks.into_iter().map(gone).collect()).or_else(|| {
        let target = target(p).filter(|_| may_name_a_thing)?;
        Some(vec![Check::Page(presence_check(target, Presence::Visible)?)])
    })
}

fn store(p: &mut Parser) -> Option<Action> {
    (p.eat(Word::Store) || p.eat(Word::Read)).then_some(())?;
    // `Save the file as report` is the application's business.
    let is_saving = p.has_taken("save") && !p.at(Word::It) && super::quantities::quantity(&mut p.clone()).is_none();
    let quantity = readable(p).filter(|_| !is_saving)?;
    p.expect(Word::As)?;
    p.eat(Word::Variable);
    Some(Action::Store { quantity, name: variable_name(p)? })
}

/// `Read the value next to "Total"`, which later clauses call "it".
fn read(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Read)?;
    Some(Action::Store { quantity: readable(p)?, name: "it".into() })
}

/// `Find the row containing "Tea"`. Without a role word, "find" may mean a search.
fn locate(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Locate)?;
    let target = target(p).filter(|target| is_definite(target) || !p.has_taken("find"))?;
    Some(Action::WaitUntil(Check::Page(presence_check(target, Presence::Visible)?)))
}

/// `Leave the "Name" field empty` touches nothing, and goes on only if it is so.
fn leave(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Leave)?;
    let target = target(p).filter(is_identified)?;
    let check = match p.choose(STATES) {
        Some((state, holds)) => PageCheck::State { target, state, holds },
        None => {
            p.expect(Word::Empty).filter(|()| matches!(target.role, None | Some(Role::Field)))?;
            let comparison = Comparison { operator: Operator::Equals, value: String::new(), bare: false };
            PageCheck::Compare { quantity: Quantity::Value(Target { role: Some(Role::Field), ..target }), comparison }
        }
    };
    Some(Action::WaitUntil(Check::Page(check)))
}

fn call(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Call)?;
    let (method, url) = request(p)?;
    let body = p.attempt(|p| {
        p.expect(Word::Body)?;
        p.take(Kind::Json, |token| Some(token.text.clone()))
            .or_else(|| p.quoted())
            .or_else(|| p.word(placeholders::is_one))
    });
    let save_as = p.attempt(|p| {
        let _ = p.eat(Word::Then) || p.eat(Word::And);
        p.expect(Word::SaveResponse)?;
        variable_name(p)
    });
    Some(Action::Call(HttpCall { method, url, body, save_as }))
}

fn run(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Run)?;
    Some(Action::Run { command: straighten_quotes(&p.name()?) })
}

fn restart(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Restart)?;
    p.expect(Word::Application).map(|()| Action::Restart)
}

fn start_afresh(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Afresh).map(|()| Action::StartAfresh)
}

fn is_container(target: &Target) -> bool {
    matches!(target.role, Some(Role::Section | Role::Form | Role::Header | Role::Footer | Role::Sidebar))
}

fn variable_name(p: &mut Parser) -> Option<String> {
    let written = p.name().or_else(|| p.word(|_| true))?;
    let name = if placeholders::is_one(&written) { placeholders::names(&written).next()? } else { &written };
    (name != "random" && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')).then(|| name.to_owned())
}
