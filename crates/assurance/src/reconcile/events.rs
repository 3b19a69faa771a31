//! What a reconcile says as it goes.

use serde::Serialize;

use super::impact::Impact;
use super::plan::Row;
use crate::stream::Event;

#[derive(Serialize)]
pub struct Shown<'a> {
    kind: &'static str,
    #[serde(rename = "ref")]
    reference: &'a str,
    why: &'a str,
    title: &'a str,
    removed: &'a [String],
    added: &'a [String],
}

impl<'a> Shown<'a> {
    pub fn of(Row { change, reference, title, why, removed, added }: &'a Row) -> Self {
        Self { kind: change.kind(), reference, why, title, removed, added }
    }

    fn text(&self) -> String {
        let removed = self.removed.iter().map(|promise| format!("\n      - {promise}"));
        let diff: String = removed.chain(self.added.iter().map(|promise| format!("\n      + {promise}"))).collect();
        format!("\n  {} {}  {}: {}{diff}", self.kind, self.reference, self.title, self.why)
    }
}

#[derive(Serialize)]
pub struct Planned<'a> {
    pub source_id: &'a str,
    pub plan_path: &'a str,
    pub rows: Vec<Shown<'a>>,
    /// The rows that archive a use-case, which need a person.
    pub archive: Vec<Shown<'a>>,
}

impl Event for Planned<'_> {
    const TYPE: &'static str = "reconcile_plan";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let rows: String = self.rows.iter().map(Shown::text).collect();
        Some(match self.rows[..] {
            [] => format!("{} has no use-case to add, modify or archive", self.source_id),
            _ => format!("plan for {} ({}):{rows}", self.source_id, self.plan_path),
        })
    }
}

#[derive(Serialize)]
pub struct RowStart<'a> {
    pub kind: &'static str,
    #[serde(rename = "ref")]
    pub reference: &'a str,
    #[serde(flatten)]
    pub impact: Option<Impact>,
}

impl Event for RowStart<'_> {
    const TYPE: &'static str = "reconcile_row_start";
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Applied,
    AppliedBefore,
    Skipped,
    Deferred,
    PlanOnly,
    Paused,
    Failed { exit_code: u8, why: String },
}

#[derive(Serialize)]
pub struct RowEnd<'a> {
    kind: &'static str,
    #[serde(rename = "ref")]
    reference: &'a str,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
}

impl<'a> RowEnd<'a> {
    pub fn new(kind: &'static str, reference: &'a str, outcome: &'a Outcome) -> Self {
        let (outcome, exit_code, detail) = match outcome {
            Outcome::Applied => ("applied", None, None),
            Outcome::AppliedBefore => ("skipped", None, Some("applied before")),
            Outcome::Skipped => ("skipped", None, None),
            Outcome::Deferred => ("skipped", None, Some("deferred")),
            Outcome::PlanOnly => ("plan-only", None, None),
            Outcome::Paused => ("paused", None, Some("it needs a person")),
            Outcome::Failed { exit_code, why } => ("failed", Some(*exit_code), Some(why.as_str())),
        };
        Self { kind, reference, outcome, exit_code, detail }
    }
}

impl Event for RowEnd<'_> {
    const TYPE: &'static str = "reconcile_row_end";

    fn text(&self) -> Option<String> {
        let detail = self.detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
        (self.outcome != "plan-only").then(|| format!("{} {}: {}{detail}", self.kind, self.reference, self.outcome))
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub applied: usize,
    pub skipped: usize,
    pub deferred: usize,
    pub plan_only: usize,
    pub failed: usize,
    pub paused: usize,
    /// Nodes that are stale now, and were not when the command began.
    pub stale_created: usize,
}

impl Summary {
    pub fn count(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::Applied => &mut self.applied,
            Outcome::AppliedBefore | Outcome::Skipped => &mut self.skipped,
            Outcome::Deferred => &mut self.deferred,
            Outcome::PlanOnly => &mut self.plan_only,
            Outcome::Paused => &mut self.paused,
            Outcome::Failed { .. } => &mut self.failed,
        } += 1;
    }
}

impl Event for Summary {
    const TYPE: &'static str = "reconcile_summary";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let others = [
            (self.skipped, "skipped"),
            (self.deferred, "deferred"),
            (self.plan_only, "planned"),
            (self.failed, "failed"),
            (self.paused, "waiting for a person"),
            (self.stale_created, "newly stale"),
        ];
        let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        Some(format!("{} applied{}", self.applied, others.collect::<String>()))
    }
}
