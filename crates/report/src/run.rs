//! Runs on the terminal: while they go on, one in full, and many in a list.

pub(crate) mod batch;
pub(crate) mod comparison;
mod detail;
mod gates;
mod list;
mod progress;
mod proof;

use anstyle::Style;
pub(crate) use detail::last_attempt_stands;
pub use detail::run_text;
use elenchos_base::text::{count, single_spaced};
use elenchos_evidence::{CriterionStatus, RunKind, RunRecord, RunState, SessionVerdict, Status, Usage};
pub(crate) use gates::{exploring, trial_remark};
pub use list::{RunSummary, run_list_text};
pub use progress::RunProgress;

use crate::style::{BAD, GOOD, STRONG, UNSURE, duration, hanging, paint, plain};

pub fn warning_text(message: &str) -> String {
    format!("{} {}", paint(UNSURE, "warning:"), hanging(&plain(message), 9))
}

/// The word for how a run stands. A run of test files alone passes or fails, but verifies no task.
pub(crate) fn verdict(record: &RunRecord) -> (Style, String) {
    let word = match (record.kind, record.status) {
        (RunKind::Session, state) => {
            record.session.as_ref().map_or_else(|| state.to_string(), |it| it.verdict.to_string())
        }
        (RunKind::Test, RunState::Verified) => Status::Pass.to_string(),
        (RunKind::Test, RunState::Failed) => Status::Fail.to_string(),
        _ if record.is_unattested() => SessionVerdict::Unattested.to_string(),
        (_, state) => state.to_string(),
    };
    (state_style(record.status), word)
}

fn state_style(state: RunState) -> Style {
    match state {
        RunState::Verified | RunState::Checked => GOOD,
        RunState::Failed => BAD,
        RunState::Error => UNSURE,
        _ => STRONG,
    }
}

/// Why a run is FAILED.
fn failure(record: &RunRecord) -> Option<String> {
    record.events.last().filter(|_| record.status == RunState::Failed).map(|end| end.detail.clone())
}

pub(crate) fn elapsed_ms(record: &RunRecord) -> Option<u64> {
    record.completed_at.map(|end| end.duration_since(record.started_at).as_millis().unsigned_abs() as u64)
}

pub(crate) fn status_style(status: Status) -> Style {
    match status {
        Status::Pass => GOOD,
        Status::Fail => BAD,
        Status::Inconclusive | Status::VerifierError => UNSURE,
    }
}

fn criterion_style(status: CriterionStatus) -> Style {
    match status {
        CriterionStatus::Pass => GOOD,
        CriterionStatus::Fail => BAD,
        CriterionStatus::Unverified => UNSURE,
    }
}

/// What the run was about, on one line.
pub(crate) fn subject(record: &RunRecord) -> String {
    let tests = record.attempts.last().map(|attempt| &attempt.verification.tests[..]).unwrap_or_default();
    let subject = match (&record.task, tests) {
        (Some(task), _) => format!("{}: {}", task.id, task.title),
        (None, [test]) => test.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        (None, _) if record.kind == RunKind::Check => match record.status {
            RunState::Checked => "nothing that was tried broke".to_owned(),
            RunState::Failed => "the change broke something".to_owned(),
            _ => "a check of the change".to_owned(),
        },
        (None, []) if record.kind == RunKind::Session => "an agent's own checks".to_owned(),
        (None, []) => record.task_id.clone().unwrap_or_else(|| "tests".to_owned()),
        (None, tests) => count(tests.len(), "test"),
    };
    single_spaced(&subject)
}

/// `2.5 s, 1200 tokens in, 80 out, $0.0312`, as far as the agent reported it.
pub(crate) fn spending(duration_ms: u64, usage: &Usage) -> String {
    let parts = [
        Some(duration(duration_ms)),
        usage.input_tokens.map(|tokens| format!("{tokens} tokens in")),
        usage.output_tokens.map(|tokens| format!("{tokens} out")),
        usage.cost_usd.map(dollars),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(crate) fn dollars(cost: f64) -> String {
    if cost < 0.1 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

pub(crate) fn short_hash(hash: &str) -> &str {
    hash.get(..12).unwrap_or(hash)
}
