//! The shapes of sentences that do something.

use super::claims::{presence_check, within};
use super::entry::{self, field, value};
use super::goals;
use super::keys::{self, keys};
use super::memory::LastAction;
use super::names::{self, is_definite, is_identified, name_length};
use super::outside::{call, run};
use super::parser::{Parser, Rule, whole_number};
use super::quantities::{address, is_figure, readable};
use super::simulations::simulation;
use super::tables::{CLICKS, SIDES, STATES};
use super::targets::{control, target};
use super::time::{pause, wait_until};
use super::words::Word;
use super::{described, editing};
use crate::placeholders;
use crate::sentence::{
    Action, Check, ClickKind, Comparison, DialogAnswer, Edge, Name, Operator, PageAction, PageCheck, Presence,
    Quantity, Role, Sentence, TabChoice, Target,
};

const MOST_REPEATS: usize = 100;

#[rustfmt::skip]
const ON_THE_PAGE: &[Rule<PageAction>] = &[
    go_to, history, click_outside, click, press, press_button, hover, clear, tick, upload, drag, scroll, dialog, close,
    expand, switch_tab,
];
const ELSEWHERE: &[Rule<Action>] = &[pause, keep, store, read, locate, leave, call, run, restart, start_afresh];

pub(super) fn action(p: &mut Parser) -> Option<Vec<Sentence>> {
    // `Set the clock to …` could be about a field too.
    let actions = (simulation(p).map(|action| vec![action]))
        .or_else(|| on_the_page(p).map(|actions| actions.into_iter().map(Action::Page).collect()))
        .or_else(|| ELSEWHERE.iter().find_map(|rule| p.whole(rule)).map(|action| vec![action]))
        .or_else(|| p.whole(wait_until))
        .or_else(|| p.whole(further_click).map(|click| vec![Action::Page(click)]))?;
    Some(actions.into_iter().map(Sentence::Action).collect())
}

pub(super) fn on_the_page(p: &mut Parser) -> Option<Vec<PageAction>> {
    let single = |rule: &Rule<PageAction>| p.whole(|p| rule(p).map(|action| with_tail(p, vec![action])));
    ON_THE_PAGE.iter().find_map(single).or_else(|| {
        let mut rules = described::RULES.iter().chain(editing::RULES).chain(entry::RULES).chain(goals::RULES);
        rules.find_map(|rule| p.whole(|p| rule(p).map(|actions| with_tail(p, actions))))
    })
}

/// `again`, `twice`, `4 times`, `to open the menu`.
fn with_tail(p: &mut Parser, actions: Vec<PageAction>) -> Vec<PageAction> {
    let is_repeatable = matches!(actions.as_slice(), [PageAction::Click(..) | PageAction::Press { .. }]);
    let actions = match p.attempt(|p| times(p).filter(|_| is_repeatable)) {
        Some(times) => vec![actions; times].concat(),
        None => {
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

fn times(p: &mut Parser) -> Option<usize> {
    if p.eat(Word::Twice) {
        return Some(2);
    }
    whole_number(p).filter(|times| (1..=MOST_REPEATS).contains(times) && p.eat(Word::Times))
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

/// The second half of `Click "File", then "Save"`.
fn further_click(p: &mut Parser) -> Option<PageAction> {
    (p.memory().last_action == Some(LastAction::Click) && !p.at_verb()).then_some(())?;
    let is_control = |it: &Target| matches!(it.role, None | Some(Role::Button | Role::Link | Role::Tab));
    let target = p.attempt(|p| control(p).filter(is_identified)).or_else(|| names::capitalised(p).map(names::named))?;
    is_control(&target).then_some(PageAction::Click(ClickKind::Single, target))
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
    matches!(target.role, None | Some(Role::Checkbox | Role::Radio | Role::Switch))
        .then_some(PageAction::SetChecked { target, checked })
}

fn upload(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Upload)?;
    p.eat(Word::Files);
    let paths = p.series(|p| p.name().or_else(|| address(p)))?;
    Some(PageAction::Upload { paths, target: if p.eat(Word::To) || p.eat(Word::In) { Some(target(p)?) } else { None } })
}

fn drag(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Drag)?;
    let from = target(p).filter(|from| from.role != Some(Role::Slider) && !names::ends_in(from, Word::Files))?;
    let side = p.choose(SIDES);
    (side.is_some() || p.eat(Word::To)).then_some(())?;
    Some(PageAction::Drag { from, to: target(p)?, side })
}

fn scroll(p: &mut Parser) -> Option<PageAction> {
    p.expect(Word::Scroll)?;
    let part = |p: &mut Parser| {
        let part = target(p).filter(|part| is_definite(part) && !p.at(Word::IntoView))?;
        p.eat(Word::Down);
        Some(part)
    };
    let part = p.attempt(part);
    p.whole(|p| scroll_to_edge(p, part.clone())).or_else(|| {
        let (is_to, is_until) = (p.eat(Word::To), p.eat(Word::Until));
        let is_seen = is_until && p.eat(Word::Sees);
        let is_a_name = |it: &Target| names::label(it).is_some_and(|name| name.starts_with(char::is_uppercase));
        let target = target(p).filter(|it| is_identified(it) || is_a_name(it))?;
        let is_whole = match (is_to, is_until) {
            (true, until) => !until,
            (false, true) => is_seen || p.eat(Word::Appears) || (p.eat(Word::Is) && p.eat(Word::Visible)),
            (false, false) => p.eat(Word::IntoView),
        };
        is_whole.then(|| PageAction::ScrollTo(within(&target, part.as_ref())))
    })
}

/// `to the bottom`, `to the top of the "People" list`.
fn scroll_to_edge(p: &mut Parser, mut part: Option<Target>) -> Option<PageAction> {
    p.expect(Word::To)?;
    let edge = if p.either(Word::Top, Word::Bottom)? { Edge::Top } else { Edge::Bottom };
    if part.is_none() && p.eat(Word::Of) && p.whole(|p| p.expect(Word::Page)).is_none() {
        part = Some(target(p).filter(is_identified)?);
    }
    Some(PageAction::ScrollToEdge(edge, part))
}

fn click_outside(p: &mut Parser) -> Option<PageAction> {
    p.choose(CLICKS).filter(|kind| *kind == ClickKind::Single)?;
    p.expect(Word::Outside)?;
    target(p).filter(is_identified).map(PageAction::ClickOutside)
}

/// `Close the issue` is the application's business.
fn close(p: &mut Parser) -> Option<PageAction> {
    use Role::*;
    let is_closing = p.eat(Word::Close);
    (is_closing || (p.eat(Word::Dismiss) && p.has_taken("dismiss"))).then_some(())?;
    let closes = |it: &Target| matches!(it.role, Some(Dialog | Menu | Dropdown | Toast | Tooltip | Alert | Sidebar));
    target(p).filter(closes).map(PageAction::Close)
}

fn expand(p: &mut Parser) -> Option<PageAction> {
    let expanded = p.either(Word::Expand, Word::Collapse)?;
    let is_a_name = |it: &Target| names::label(it).is_some_and(|name| name.starts_with(char::is_uppercase));
    Some(PageAction::SetExpanded { target: target(p).filter(|it| is_identified(it) || is_a_name(it))?, expanded })
}

fn dialog(p: &mut Parser) -> Option<PageAction> {
    if p.eat(Word::Confirm) {
        return Some(PageAction::Confirm);
    }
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

/// `Store {{order.response_body.id}} as id`.
fn keep(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Store)?;
    let value = p.word(|word| placeholders::is_one(word) && word.contains('.') && !word.contains("random."))?;
    p.expect(Word::As)?;
    Some(Action::Keep { value, name: variable_name(p)? })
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
    // `GET /health` is a call.
    (!p.has_taken("get") || address(&mut p.clone()).is_none()).then_some(())?;
    Some(Action::Store { quantity: readable(p)?, name: "it".into() })
}

/// `Find the row containing "Tea"`. Without a role word, "find" may mean a search.
fn locate(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Locate)?;
    let target = target(p).filter(|target| is_definite(target) || !p.has_taken("find"))?;
    Some(Action::WaitUntil(Check::Page(presence_check(target, Presence::Visible)?), None))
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
    Some(Action::WaitUntil(Check::Page(check), None))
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

pub(super) fn variable_name(p: &mut Parser) -> Option<String> {
    let written = p.name().or_else(|| p.word(|_| true))?;
    let name = if placeholders::is_one(&written) { placeholders::names(&written).next()? } else { &written };
    (name != "random" && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')).then(|| name.to_owned())
}
