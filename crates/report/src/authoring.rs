//! What `author` and `resolve` have to show.

use std::path::Path;

use elenchos_base::Place;
use elenchos_contract::Pin;
use elenchos_evidence::{CriterionStatus, CriterionVerdict, Outcome};

use crate::problem::place_text;
use crate::style::{FAINT, STRONG, UNSURE, hanging, paint, plain};

/// How each criterion of a new test fares on the application as it is now.
pub fn trial_text(criteria: &[CriterionVerdict]) -> String {
    let line = |criterion: &CriterionVerdict| {
        let id = paint(STRONG, &criterion.id);
        match criterion.status {
            CriterionStatus::Pass => format!("  {id}  {}", paint(UNSURE, "passes already")),
            CriterionStatus::Fail => format!("  {id}  fails: {}", hanging(&plain(&criterion.observed), 4)),
            CriterionStatus::Unverified => format!("  {id}  not judged: {}", hanging(&plain(&criterion.observed), 4)),
        }
    };
    let mut lines: Vec<String> = criteria.iter().map(line).collect();
    if criteria.iter().any(|criterion| criterion.status == CriterionStatus::Pass) {
        lines.push("A criterion that passes already will prove nothing about a change.".to_owned());
    }
    format!("On the application as it is now:\n{}", lines.join("\n"))
}

/// A proposed reading, for the user to confirm.
pub fn pin_text(place: &Place, pin: &Pin, outcome: &Outcome, cwd: &Path) -> String {
    let readings: String = pin.sentences().iter().map(|sentence| format!("\n    = {}", plain(sentence))).collect();
    let now = match outcome {
        Outcome::Held { .. } => String::new(),
        unmet => format!("\n    {} {}", paint(UNSURE, "does not hold now:"), hanging(&plain(unmet.summary()), 6)),
    };
    format!("{}\n  {}{readings}{now}", paint(FAINT, place_text(place, cwd)), paint(STRONG, pin.clause()))
}
