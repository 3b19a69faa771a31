//! Decides a check of the page. Everything here is a pure function of what was observed.

mod condition;
mod history;
mod next_to;
mod order;
mod presence;
mod quantity;
mod series;
mod subject;
pub mod wording;

use std::sync::Arc;

pub use condition::{has_sign, signs_of_work};
use elenchos_contract::sentence::{Comparison, Operator, PageCheck, Qualifier, Shade, State, Target};
use elenchos_evidence::Outcome;
pub use history::latest_exchange;
pub use presence::{expectation, is_flash_of, sighting};
pub use quantity::{declared_count, read_quantity};
pub use series::{Length, undrawn_series};
pub use subject::Subject;

use crate::find::find_one;
use crate::surface::History;
use crate::view::{Deadness, Handle, Kind, Sight, View};

/// All that a check may look at.
#[derive(Clone, Copy)]
pub struct Observed<'a> {
    pub view: &'a View,
    /// What the screen showed before the test's earlier actions.
    pub earlier: &'a [Arc<View>],
    /// What it has shown since the last.
    pub since: &'a [Arc<View>],
    pub typed: &'a [Typed],
    pub history: &'a History,
}

/// What the test typed into a field, which is no result for as long as it sits there.
pub struct Typed {
    pub field: Handle,
    pub text: String,
}

pub fn evaluate(check: &PageCheck, observed: Observed<'_>) -> Outcome {
    let window = within_window(check, observed.view);
    let observed = Observed { view: window.as_ref().unwrap_or(observed.view), ..observed };
    let Observed { view, history, .. } = observed;
    let decided = match check.plain() {
        PageCheck::Text { presence, .. } | PageCheck::Element { presence, .. } => {
            presence::decide(check, *presence, observed)
        }
        PageCheck::State { target, state, holds } => has_state(view, target, *state, *holds),
        PageCheck::Compare { quantity, comparison } => quantity::compare(view, quantity, comparison),
        PageCheck::Exists { quantity, exists } => quantity::exists(view, quantity, *exists),
        PageCheck::Order { first, second, scope } => {
            order::appears_before(view, [first, second], scope.as_ref(), check.has(Qualifier::Above))
        }
        PageCheck::Every { target, text } => presence::in_every(view, target, text),
        PageCheck::Loaded => condition::require_working_page(view, "content").map(|()| view.excerpt(&view.all())),
        PageCheck::Background(shade) => has_background(view, *shade).into_result(),
        PageCheck::NoConsoleErrors => history::no_console_errors(view, history),
        PageCheck::NoFailedRequests => history::no_failed_requests(view, history),
        PageCheck::Request { method, url, status } => {
            history::request_returned(history, method, url, *status).into_result()
        }
        PageCheck::Downloaded { name } => history::was_downloaded(history, name).into_result(),
        PageCheck::Qualified(_, check) => evaluate(check, observed).into_result(),
    };
    decided.into()
}

/// For a check of what is on the screen, the view without what scrolling would have to bring there.
fn within_window(check: &PageCheck, view: &View) -> Option<View> {
    let window = view.page.window.filter(|_| check.has(Qualifier::OnScreen))?;
    Some(view.dimmed(|index, node| match view.shown_part(index, window) {
        Some(_) => Sight::Visible,
        None if node.kind == Kind::Text => Sight::Hidden,
        None => Sight::Empty,
    }))
}

/// What the view shows in place of a state or a value that is denied. A thing that is not there is in no state.
pub fn contrary_state(check: &PageCheck, observed: Observed<'_>) -> Option<String> {
    let contrary = match check.plain().clone() {
        PageCheck::State { target, state, holds } => PageCheck::State { target, state, holds: !holds },
        PageCheck::Compare { quantity, comparison } => {
            PageCheck::Compare { quantity, comparison: Comparison { operator: Operator::Equals, ..comparison } }
        }
        _ => return None,
    };
    evaluate(&contrary, observed).into_result().ok()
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
            State::Enabled => (is_control || node.disabled).then_some(!node.disabled && node.deadness.is_none()),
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
    let control_node = view.node(control.unwrap_or(found.node));
    match state {
        State::Checked | State::Selected if control_node.mixed => {
            return Err(Outcome::violated(expected, format!("{what}, partly checked")));
        }
        State::Enabled if control_node.deadness == Some(Deadness::Shielded) => {
            return Err(Outcome::undecided(format!("{what} is behind a dialog or menu, where nothing takes input")));
        }
        _ => {}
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
