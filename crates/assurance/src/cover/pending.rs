//! What is left to do for a use-case, each thing with the command that does it.

use serde::Serialize;

use super::gaps::Stage;
use super::ledger::{CriterionRow, State, UseCaseRow};
use super::proofs::Outcome;
use crate::graph::{Body, Freshness, Relation, Risk, Trust};
use crate::reconcile;
use crate::stream::Next;

const SUGGESTIONS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Pending<'a> {
    #[serde(rename = "ref")]
    pub reference: &'a str,
    pub kind: &'static str,
    pub stage: Stage,
    pub risk: Risk,
    pub why: String,
    pub ready_command: String,
}

pub fn pending<'a>(use_case: &UseCaseRow<'a>) -> Vec<Pending<'a>> {
    let id = use_case.id;
    let command = |words: &[&str]| Next::new(words, "").cmd;
    // Nothing is designed from a use-case that nobody has approved.
    let design = |words: &[&str]| {
        if use_case.trust == Trust::Trusted { command(words) } else { command(&["context", "review"]) }
    };
    let (redesign, evolve) =
        (design(&["design", "tests", "--use-case", id, "--force"]), design(&["maintain", "evolve", id]));
    let own = |kind, why: String, ready_command| Pending {
        reference: id,
        kind,
        stage: Stage::Design,
        risk: use_case.risk,
        why,
        ready_command,
    };
    let mut rows = Vec::new();
    let is_unreconciled = use_case.freshness == Freshness::Stale;
    let reconcile = || match use_case.source {
        Some(source) => reconcile::suggestion(source.node.title(), &source.id).cmd,
        None => command(&["context", "review", "--queue", "drift"]),
    };
    if is_unreconciled {
        rows.push(own("source_changed", "its source has changed".into(), reconcile()));
    }
    let source_id = use_case.source.map_or("", |source| &source.id);
    let extract = command(&["context", "extract", "--source", source_id, "--force"]);
    if use_case.criteria.is_empty() && use_case.gaps.is_empty() {
        rows.push(own("undesigned", "it has no criteria yet".into(), design(&["design", "tests", "--use-case", id])));
    } else if use_case.undesigned > 0 && !use_case.criteria.is_empty() {
        rows.push(own(
            "undesigned",
            format!("{} of its promises have no criterion", use_case.undesigned),
            redesign.clone(),
        ));
    }
    let of_criterion = |row: &CriterionRow<'a>| {
        let run = || command(&["test", row.tests.first().map_or("", |test| test.path)]);
        let edited = row.tests.iter().find(|test| test.edited);
        let (kind, stage, why, ready_command) = match (row.state, edited) {
            (State::Proven, _) => return None,
            (_, Some(test)) => (
                "edited",
                Stage::Design,
                format!("{} is not as it was designed", test.path),
                command(&["context", "review", "--queue", "drift"]),
            ),
            (State::Stale, _) if is_unreconciled => {
                ("stale", Stage::Design, "its requirement has changed".into(), reconcile())
            }
            (State::Stale, _) => ("stale", Stage::Design, "its requirement has changed".into(), evolve.clone()),
            (State::Owed, _) => {
                let asking = design(&["design", "tests", "--use-case", id, "--criterion", row.id]);
                let ready_command = if row.needs_steps { asking } else { redesign.clone() };
                ("no_test", Stage::Design, format!("no test verifies: {}", row.text), ready_command)
            }
            (State::Failing, _) => ("failing", Stage::Cover, format!("it failed: {}", row.text), run()),
            _ if row.status == Outcome::Blocked => {
                ("blocked", Stage::Cover, "its test came to no result on it".into(), run())
            }
            _ => ("not_run", Stage::Cover, "its test has not been run".into(), run()),
        };
        Some(Pending { reference: row.id, kind, stage, risk: row.risk, why, ready_command })
    };
    rows.extend(use_case.criteria.iter().filter_map(of_criterion));
    // One that is about a criterion is there already, as that criterion's lack of a test.
    for entry in use_case.gaps.iter().filter(|gap| gap.node.linked(Relation::DependsOn).next().is_none()) {
        if let Body::Gap(gap) = &entry.node.body {
            rows.push(Pending {
                reference: &entry.id,
                risk: gap.risk,
                ..own("gap", gap.question.clone(), extract.clone())
            });
        }
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.risk));
    rows
}

/// Suggests the first few distinct commands of these rows.
pub fn suggestions<'a>(rows: impl IntoIterator<Item = &'a Pending<'a>>) -> Vec<Next> {
    let mut next: Vec<Next> = Vec::new();
    for row in rows {
        if next.len() < SUGGESTIONS && !next.iter().any(|known| known.cmd == row.ready_command) {
            next.push(Next { cmd: row.ready_command.clone(), why: format!("{}: {}", row.reference, row.why) });
        }
    }
    next
}
