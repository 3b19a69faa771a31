//! Decides a check of the page. Everything here is a pure function of what was observed.

mod condition;
mod history;
mod next_to;
mod order;
mod presence;
mod quantity;

use std::sync::Arc;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{PageCheck, Presence, Quantity, Shade, State, Target};
use elenchos_evidence::Outcome;
pub use history::latest_exchange;
pub use quantity::read_quantity;

use crate::find::find_one;
use crate::surface::History;
use crate::view::{Kind, View};

/// All that a check may look at.
#[derive(Clone, Copy)]
pub struct Observed<'a> {
    pub view: &'a View,
    /// What the screen showed before the test's earlier actions.
    pub earlier: &'a [Arc<View>],
    pub history: &'a History,
}

/// How long something has to be true for a check to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifespan {
    /// A moment will do, if the page was settled then: messages come and go.
    Momentary,
    /// It must still be true when the page has done what it was about to do.
    Lasting,
}

pub fn lifespan_of(check: &PageCheck) -> Lifespan {
    match check {
        PageCheck::Text { presence: Presence::Visible, .. }
        | PageCheck::Element { presence: Presence::Visible, .. }
        | PageCheck::State { state: State::Enabled, holds: false, .. } => Lifespan::Momentary,
        PageCheck::Compare { quantity: Quantity::Text(_), comparison } if comparison.claim() == Claim::Present => {
            Lifespan::Momentary
        }
        _ => Lifespan::Lasting,
    }
}

pub fn evaluate(check: &PageCheck, observed: Observed<'_>) -> Outcome {
    let Observed { view, history, .. } = observed;
    let decided = match check {
        PageCheck::Text { text, scope, presence } => presence::of_text(observed, text, scope.as_ref(), *presence),
        PageCheck::Element { target, presence } => presence::of_element(observed, target, *presence),
        PageCheck::State { target, state, holds } => has_state(view, target, *state, *holds),
        PageCheck::Compare { quantity, comparison } => quantity::compare(view, quantity, comparison),
        PageCheck::Exists { quantity, exists } => quantity::exists(view, quantity, *exists),
        PageCheck::Order { first, second, scope } => order::appears_before(view, first, second, scope.as_ref()),
        PageCheck::Every { target, text } => presence::in_every(view, target, text),
        PageCheck::Loaded => condition::require_working_page(view, "content").map(|()| view.excerpt(&view.all())),
        PageCheck::Background(shade) => has_background(view, *shade).into_result(),
        PageCheck::NoConsoleErrors => history::no_console_errors(view, history),
        PageCheck::NoFailedRequests => history::no_failed_requests(view, history),
        PageCheck::Request { method, url, status } => {
            history::request_returned(history, method, url, *status).into_result()
        }
        PageCheck::Downloaded { name } => history::was_downloaded(history, name).into_result(),
    };
    decided.into()
}

fn has_state(view: &View, target: &Target, state: State, wanted: bool) -> Result<String, Outcome> {
    let found = find_one(view, target)?;
    // A name may lead to the text of a control, or to a wrapper round one.
    let inside: Vec<usize> = found.nodes.clone().filter(|it| view.node(*it).kind.is_control()).take(2).collect();
    let control = view.closest(found.node, Kind::is_control).or((inside.len() == 1).then(|| inside[0]));
    let state_of = |index: usize| {
        let node = view.node(index);
        let is_control = node.kind.is_control();
        match state {
            State::Enabled => (is_control || node.disabled).then_some(!node.disabled),
            State::Checked => node.checked,
            State::Selected => {
                node.selected.or(node.checked).or(matches!(node.kind, Kind::Tab | Kind::Option).then_some(false))
            }
            State::Focused => (is_control || node.focused).then_some(node.focused),
            State::Expanded => node.expanded,
        }
    };
    let word = |holds: bool| match (state, holds) {
        (State::Enabled, true) => "enabled",
        (State::Enabled, false) => "disabled",
        (State::Checked, true) => "checked",
        (State::Checked, false) => "unchecked",
        (State::Selected, true) => "selected",
        (State::Selected, false) => "not selected",
        (State::Focused, true) => "focused",
        (State::Focused, false) => "not focused",
        (State::Expanded, true) => "expanded",
        (State::Expanded, false) => "collapsed",
    };
    let expected = format!("{target} to be {}", word(wanted));
    let what = view.describe(found.node);
    if state == State::Enabled && wanted && view.node(control.unwrap_or(found.node)).read_only {
        return Err(Outcome::violated(expected, format!("{what}, read-only")));
    }
    let outcome = match state_of(found.node).or_else(|| state_of(control?)) {
        Some(holds) => Outcome::decided(holds == wanted, expected, format!("{what}, {}", word(holds))),
        None if wanted && state != State::Enabled => {
            Outcome::violated(expected, format!("{what}, not marked as {}", word(true)))
        }
        None => Outcome::undecided(format!("{what} has no state that says whether it is {}", word(wanted))),
    };
    outcome.into_result()
}

fn has_background(view: &View, wanted: Shade) -> Outcome {
    let points = &view.page.lightness;
    let is_most =
        |passes: fn(f64) -> bool| points.iter().flatten().filter(|it| passes(**it)).count() * 2 > points.len();
    let seen = if is_most(|lightness| lightness < 0.4) {
        Some(Shade::Dark)
    } else if is_most(|lightness| lightness > 0.6) {
        Some(Shade::Light)
    } else if points.iter().flatten().count() * 2 <= points.len() {
        return Outcome::undecided("the background is a picture or a gradient, so it has no one colour");
    } else {
        None
    };
    let describe = |shade| match shade {
        Some(Shade::Dark) => "a dark background",
        Some(Shade::Light) => "a light background",
        None => "a background that is neither dark nor light",
    };
    Outcome::decided(seen == Some(wanted), describe(Some(wanted)), describe(seen))
}
