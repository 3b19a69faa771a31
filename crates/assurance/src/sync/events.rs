//! What a rebase says as it goes.

use serde::Serialize;

use super::decision::Decision;

use super::survey::records;
use crate::stream::Event;

#[derive(Serialize)]
pub struct RebaseStarted<'a> {
    pub name: &'a str,
    pub rebase_id: &'a str,
    pub from: u64,
    pub backup_path: String,
    pub moved: Vec<u64>,
    pub quarantined_tests: Vec<&'a str>,
}

impl Event for RebaseStarted<'_> {
    const TYPE: &'static str = "sync_rebase_started";

    fn text(&self) -> Option<String> {
        let tests: String = self.quarantined_tests.iter().map(|path| format!("\n  {path} is to move there")).collect();
        let moved = records(self.moved.len() as u64);
        Some(format!("rebasing {moved} on {}; the backup is {}{tests}", self.name, self.backup_path))
    }
}

#[derive(Serialize)]
pub struct DecisionEvent<'a> {
    pub rebase_id: &'a str,
    pub location: &'a str,
    #[serde(flatten)]
    pub decision: &'a Decision,
}

impl Event for DecisionEvent<'_> {
    const TYPE: &'static str = "sync_rebase_decision";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        Some(self.decision.text())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Complete,
    Paused,
    Aborted,
}

#[derive(Serialize)]
pub struct RebaseDone<'a> {
    pub rebase_id: &'a str,
    pub reapplied: usize,
    pub already_present: usize,
    pub not_reapplied: usize,
    pub decisions_open: usize,
    pub status: Closing,
}

impl Event for RebaseDone<'_> {
    const TYPE: &'static str = "sync_rebase_done";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let Self { reapplied, already_present, not_reapplied, decisions_open, status, .. } = self;
        let status = format!("{status:?}").to_lowercase();
        Some(format!(
            "rebase {status}: {reapplied} reapplied, {already_present} already present, {not_reapplied} not reapplied, \
             {decisions_open} undecided"
        ))
    }
}
