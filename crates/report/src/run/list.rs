//! Many runs, a line each.

use elenchos_evidence::{RunId, RunKind, RunRecord, RunState};
use jiff::Timestamp;
use serde::Serialize;

use super::{subject, verdict};
use crate::style::{FAINT, paint, plain};

/// A run in the list of `status --json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    id: RunId,
    kind: RunKind,
    status: RunState,
    task_id: Option<String>,
    task_title: Option<String>,
    agent: Option<String>,
    started_at: Timestamp,
    completed_at: Option<Timestamp>,
    attempts: usize,
    repairs: usize,
    verified_tree: Option<String>,
    error_code: Option<String>,
}

impl From<RunRecord> for RunSummary {
    fn from(record: RunRecord) -> Self {
        Self {
            id: record.id,
            kind: record.kind,
            status: record.status,
            task_id: record.task_id,
            task_title: record.task.map(|task| task.title),
            agent: record.agent,
            started_at: record.started_at,
            completed_at: record.completed_at,
            attempts: record.attempts.len(),
            repairs: record.repairs.len(),
            verified_tree: record.verified_tree,
            error_code: record.error.map(|error| error.code.to_string()),
        }
    }
}

pub fn run_list_text(records: &[RunRecord]) -> String {
    if records.is_empty() {
        return "No runs yet. `elenchos run <task>`, `verify <task>` and `test` each make one.".to_owned();
    }
    let width = records.iter().map(|record| verdict(record).1.len()).max().unwrap_or_default();
    let row = |record: &RunRecord| {
        let (style, word) = verdict(record);
        let command = record.kind.command();
        let error = record.error.as_ref().filter(|_| record.session.is_none());
        let code = error.map(|error| paint(FAINT, format!("  ({})", error.code))).unwrap_or_default();
        format!(
            "{}  {}  {command:6}  {}{code}",
            record.id,
            paint(style, format!("{word:width$}")),
            plain(subject(record))
        )
    };
    records.iter().map(row).collect::<Vec<_>>().join("\n")
}
