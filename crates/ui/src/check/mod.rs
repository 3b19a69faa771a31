//! Decides a check of the page. Everything here is a pure function of what was observed.

mod calendar;
pub(crate) mod columns;
mod condition;
mod history;
mod hue;
pub mod looks;
mod next_to;
mod order;
mod page_name;
pub mod paint;
mod presence;
mod quantity;
mod series;
mod state;
mod subject;
mod things;
pub mod wording;

use std::sync::Arc;

pub use condition::{has_sign, require_working_page, signs_of_work};
use elenchos_contract::sentence::{Comparison, Operator, PageCheck, Qualifier, Shade};
use elenchos_evidence::Outcome;
pub use history::latest_exchange;
pub use presence::{expectation, is_flash_of, sighting};
pub use quantity::{declared_count, read_quantity};
pub use series::{Length, undrawn_series};
pub use subject::Subject;

use crate::surface::History;
use crate::view::{Handle, Kind, Sight, View};
use crate::widget::editor;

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
    let window = as_judged(check, observed.view, observed.typed);
    let observed = Observed { view: window.as_ref().unwrap_or(observed.view), ..observed };
    let Observed { view, history, .. } = observed;
    let decided = match check.plain() {
        PageCheck::Text { presence, .. } | PageCheck::Element { presence, .. } => {
            presence::decide(check, *presence, observed)
        }
        PageCheck::State { target, state, holds } => state::has_state(view, target, *state, *holds),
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
        PageCheck::Named(name) => page_name::is_named(view, name),
        PageCheck::Calculated { quantity, operator, formula } => {
            quantity::calculated(view, quantity, *operator, formula)
        }
        PageCheck::Sorted { column, scope, order } => {
            columns::is_sorted(view, column.as_deref(), scope.as_ref(), *order)
        }
        PageCheck::Position { target, direction, other } => looks::is_placed(view, target, *direction, other),
        PageCheck::Looks { .. }
        | PageCheck::Uncovered(_)
        | PageCheck::NoBrokenImages
        | PageCheck::ScrollsSideways(_)
        | PageCheck::LooksLike { .. } => Err(Outcome::undecided("it has to be measured on the page")),
        PageCheck::Qualified(_, check) => evaluate(check, observed).into_result(),
    };
    decided.into()
}

/// The view without what the check must not count, if there is any such thing.
fn as_judged(check: &PageCheck, view: &View, typed: &[Typed]) -> Option<View> {
    let untyped = editor::without_typing(view, typed);
    within_window(check, untyped.as_ref().unwrap_or(view)).or(untyped)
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
