//! What the judge makes of the gates. `run.json` holds these types.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Defect, Frame, GateBaseline, GateKind, GatePlan, PageComparison, Status, TestEdit};

const ON_PURPOSE: &str = "if the task changes this behaviour on purpose, list the old tests under \
    `verification.allowChanges` in the task, and update them";
const EXPECTED_ERROR: &str = "if the error is meant to happen, list it under `allowErrors` in the test's frontmatter";
const EXPECTED_FINDING: &str = "if it is meant to be so, list a part of its message under `verification.allowErrors` in \
    the settings";
const UNKNOWN: &str = "fix what fails, or leave it out with `otherTests`, `checks` or `allowErrors` under \
    `verification` in the settings";

/// Ordered by weight: a gate has the greatest status of its items.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum GateStatus {
    NotRun,
    Pass,
    /// It fails on the baseline too.
    AlreadyBroken,
    /// Its result differed on a second try.
    Flaky,
    /// Nothing shows whether the change broke it.
    Inconclusive,
    /// The change broke it.
    Fail,
}

impl GateStatus {
    /// What it makes of an attempt whose own test has passed.
    pub fn consequence(self) -> Status {
        match self {
            Self::NotRun | Self::Pass | Self::AlreadyBroken | Self::Flaky => Status::Pass,
            Self::Inconclusive => Status::Inconclusive,
            Self::Fail => Status::Fail,
        }
    }
}

impl fmt::Display for GateStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NotRun => "NOT RUN",
            Self::Pass => "PASS",
            Self::AlreadyBroken => "ALREADY BROKEN",
            Self::Flaky => "FLAKY",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::Fail => "FAIL",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GatesVerdict {
    pub baseline: GateBaseline,
    pub results: Vec<GateVerdict>,
    pub test_edits: Vec<TestEdit>,
    /// What differs between the application with and without the change, if it was explored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<PageComparison>,
    /// There is no task, so the gates are all that was tried.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_alone: bool,
    /// What to do, if a gate stands in the way.
    pub hint: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateVerdict {
    pub gate: GateKind,
    /// The test's path, or the command.
    pub name: String,
    pub status: GateStatus,
    /// Why it was not run, or has no result.
    pub reason: Option<String>,
    /// What the change broke, or may have.
    pub broken: Vec<Defect>,
    pub already_broken: Vec<Defect>,
    pub flaky: Vec<Defect>,
    pub duration_ms: u64,
    /// A command's whole output, or a test's last screenshot. Relative to the run's folder.
    pub evidence: Option<PathBuf>,
    /// Of a test that did not pass at its first try.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Frame>,
}

impl GatesVerdict {
    pub(super) fn new(plan: &GatePlan, results: Vec<GateVerdict>, pages: Option<PageComparison>) -> Self {
        let GatePlan { baseline, edits: test_edits, is_alone, .. } = plan.clone();
        let mut verdict = Self { baseline, results, test_edits, pages, is_alone, hint: None };
        verdict.hint = verdict.obstacle().map(|worst| match (worst.status, worst.gate) {
            (GateStatus::Fail, GateKind::Health) => EXPECTED_ERROR.to_owned(),
            (GateStatus::Fail, GateKind::Pages) => EXPECTED_FINDING.to_owned(),
            (GateStatus::Fail, _) if is_alone => "if this is on purpose, update the tests".to_owned(),
            (_, GateKind::Pages) => "`elenchos doctor` says whether the application and a browser can start".to_owned(),
            (GateStatus::Fail, _) => ON_PURPOSE.to_owned(),
            _ => UNKNOWN.to_owned(),
        });
        verdict
    }

    pub fn of(&self, gate: GateKind) -> impl Iterator<Item = &GateVerdict> {
        self.results.iter().filter(move |result| result.gate == gate)
    }

    /// The first of the worst results, if any keeps the attempt from passing.
    pub fn obstacle(&self) -> Option<&GateVerdict> {
        let worst = self.results.iter().rev().max_by_key(|result| result.status);
        worst.filter(|worst| worst.status.consequence() != Status::Pass)
    }
}

impl GateVerdict {
    /// One line that says what stands in the way.
    pub fn summary(&self) -> String {
        let subject = match self.gate {
            GateKind::Tests | GateKind::Pages => self.name.clone(),
            GateKind::Checks => format!("`{}`", self.name),
            GateKind::Health => format!("the application's health during {}", self.name),
        };
        let more = if self.broken.len() > 1 { format!(", and {} more", self.broken.len() - 1) } else { String::new() };
        let first = self.broken.first().map(|defect| format!(": {}{more}", defect.name)).unwrap_or_default();
        match &self.reason {
            None => format!("the change broke {subject}{first}"),
            Some(reason) => format!("nothing shows whether the change broke {subject}, since {reason}{first}"),
        }
    }
}
