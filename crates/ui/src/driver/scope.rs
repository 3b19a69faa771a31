//! What a scope kept from the page, a toolkit from its tree or a limit from a view is never the product's fault, and
//! never proof that something is absent.

use elenchos_contract::sentence::{PageCheck, Polarity, Quantity};
use elenchos_evidence::Outcome;

use super::Driver;
use super::needs::{is_content, reads_content};
use crate::view::View;

impl Driver {
    /// Fails, once, if a navigation was blocked that no sentence has answered for.
    ///
    /// An action answers for those that its input began. One that follows a request or a timer comes later, and falls
    /// to the next action or check, unless this is asked first.
    pub async fn stayed_in_scope(&self) -> Result<(), Outcome> {
        self.surface.stayed_in_scope().await
    }

    /// What is left of the outcome of a check, or of a search for a target, given what the view may lack.
    pub(super) async fn within_scope(&mut self, outcome: Outcome, check: Option<&PageCheck>) -> Outcome {
        if let Err(stray) = self.stayed_in_scope().await {
            return stray;
        }
        let Some(lack) = self.surface.blind_spot() else { return outcome };
        doubt(&lack, &outcome, check).unwrap_or_else(|| {
            self.notes.push(lack.summary());
            outcome
        })
    }
}

/// As [`Driver::within_scope`], given what this one view lacks.
pub(super) fn within_view(view: &View, outcome: Outcome, check: Option<&PageCheck>) -> Outcome {
    let lack = view.blind_spot(view.all()).filter(|_| check.is_none_or(reads_content));
    lack.and_then(|lack| doubt(&Outcome::undecided(lack), &outcome, check)).unwrap_or(outcome)
}

/// As [`within_view`], for a value that is read to be stored.
pub(super) fn value_within_view(
    view: &View,
    value: Result<String, Outcome>,
    quantity: &Quantity,
) -> Result<String, Outcome> {
    match (view.blind_spot(view.all()), value) {
        (Some(lack), Ok(_)) if matches!(quantity, Quantity::Count(_)) => {
            Err(Outcome::undecided(format!("{lack}, so {quantity} is not known")))
        }
        (_, Err(unmet)) if is_content(quantity) => Err(within_view(view, unmet, None)),
        (_, value) => value,
    }
}

/// What takes the place of an outcome that may be due to `lack`.
fn doubt(lack: &Outcome, outcome: &Outcome, check: Option<&PageCheck>) -> Option<Outcome> {
    let Outcome::Undecided { reason, is_out_of_scope } = lack else { return None };
    let reason = match outcome {
        Outcome::Violated { .. } => format!("{reason}, which may be why this failed: {}", outcome.summary()),
        Outcome::Held { .. } if check.is_some_and(rests_on_absence) => {
            format!("{reason}, so what it does not show proves nothing")
        }
        _ => return None,
    };
    Some(Outcome::Undecided { reason, is_out_of_scope: *is_out_of_scope })
}

/// Whether more content could make a check that holds fail.
fn rests_on_absence(check: &PageCheck) -> bool {
    let is_of_one_thing = matches!(check.plain(), PageCheck::State { .. })
        || matches!(check.plain(), PageCheck::Compare { quantity, .. } if !matches!(quantity, Quantity::Count(_)) && check.polarity() == Polarity::Emptiness);
    check.polarity().rests_on_absence() && !is_of_one_thing
}
