//! A problem as a person or a script reads it.

use std::path::Path;

use elenchos_base::{Place, Problem};
use serde_json::{Value, json};

use crate::style::{BAD, STRONG, hanging, paint, plain, short_path};

/// What is wrong, where, and what to do next, on a line each.
pub fn problem_text(problem: &Problem, cwd: &Path) -> String {
    let mut lines = vec![format!("{} {}", paint(BAD, "error:"), hanging(&plain(&problem.message), 7))];
    lines.extend(problem.place.as_deref().map(|place| format!("  --> {}", place_text(place, cwd))));
    if !problem.hint.is_empty() {
        lines.push(format!("{} {}", paint(STRONG, "hint:"), hanging(&plain(&problem.hint), 6)));
    }
    lines.join("\n")
}

pub(crate) fn place_text(place: &Place, cwd: &Path) -> String {
    plain(Place { file: short_path(&place.file, cwd).to_owned(), ..*place })
}

/// The document that `--json` prints in place of a result.
pub fn problem_json(problem: &Problem) -> Value {
    let message = match &problem.place {
        Some(place) => format!("{place}: {}", problem.message),
        None => problem.message.clone(),
    };
    json!({ "error": { "code": problem.code, "message": message, "hint": problem.hint } })
}
