//! What the judge returns. `test --json` prints these types.

use std::fmt;
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::GatesVerdict;
use crate::{Artifact, ArtifactKind, Defect, Frame, Happening, Outcome, SentencePlan, SentenceResult};

/// Ordered by weight: several tests together have the greatest status of any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Pass,
    Inconclusive,
    VerifierError,
    Fail,
}

impl Status {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Held { .. } => Self::Pass,
            Outcome::Violated { .. } => Self::Fail,
            Outcome::Undecided { .. } => Self::Inconclusive,
            Outcome::VerifierFault { .. } => Self::VerifierError,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::VerifierError => "VERIFIER_ERROR",
            Self::Fail => "FAIL",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum StepStatus {
    Pass,
    Fail,
    Inconclusive,
    VerifierError,
    Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CriterionStatus {
    Pass,
    Fail,
    Unverified,
}

impl fmt::Display for CriterionStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Unverified => "UNVERIFIED",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub status: Status,
    /// Why it is not a pass.
    pub reason: Option<String>,
    pub tests: Vec<TestVerdict>,
    pub criteria: Vec<CriterionVerdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gates: Option<GatesVerdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestVerdict {
    pub path: PathBuf,
    pub id: String,
    pub setup: bool,
    /// What a hidden test says and saw is only here. Reasons and criteria, which agents are shown, leave it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Whether symptoms fail it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    pub digest: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub import_digests: Vec<String>,
    pub status: Status,
    /// Why it is not a pass.
    pub reason: Option<String>,
    /// Whether its rounds had different results.
    pub flaky: bool,
    /// The result of each round that ended. The other fields tell of the worst.
    pub rounds: Vec<Status>,
    pub duration_ms: u64,
    pub final_url: Option<String>,
    pub steps: Vec<StepVerdict>,
    /// What ended the test from outside its sentences.
    pub halt: Option<Outcome>,
    /// Why the file could not be run.
    pub problems: Vec<Problem>,
    pub notices: Vec<String>,
    pub happenings: Vec<Happening>,
    /// Uncaught exceptions, 5xx replies and error overlays that the test does not ask for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symptoms: Vec<Defect>,
    pub artifacts: Vec<Artifact>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Frame>,
}

/// The sentence that stopped a test.
#[derive(Debug, Clone, Copy)]
pub struct Failure<'a> {
    /// Counted from 0.
    pub step_index: usize,
    pub step: &'a StepVerdict,
    pub sentence: &'a SentencePlan,
    pub outcome: &'a Outcome,
}

impl TestVerdict {
    /// The first sentence of a required step that ran and did not hold.
    pub fn failure(&self) -> Option<Failure<'_>> {
        self.failures().find(|failure| !failure.step.optional)
    }

    /// Every sentence that ran and did not hold, those of optional steps too.
    pub fn failures(&self) -> impl Iterator<Item = Failure<'_>> {
        self.steps.iter().enumerate().filter_map(|(step_index, step)| {
            let unmet = step.first_unmet()?;
            Some(Failure { step_index, step, sentence: &unmet.plan, outcome: unmet.outcome()? })
        })
    }

    /// Why it is not a pass, in words that give no hidden test away.
    pub fn open_reason(&self) -> Option<String> {
        match self.status {
            Status::Pass => None,
            _ if !self.hidden => self.reason.clone(),
            Status::Fail => Some("a hidden test failed".to_owned()),
            Status::Inconclusive | Status::VerifierError => Some("a hidden test had no result".to_owned()),
        }
    }

    pub fn flakiness(&self) -> String {
        let passed = self.rounds.iter().filter(|status| **status == Status::Pass).count();
        format!("flaky, passed {passed} of {} rounds", self.rounds.len())
    }

    /// The last file of that kind, relative to the run's folder.
    pub fn artifact(&self, kind: ArtifactKind) -> Option<&Path> {
        self.artifacts.iter().rfind(|artifact| artifact.kind == kind).map(|artifact| artifact.path.as_path())
    }

    pub fn screenshot(&self) -> Option<&Path> {
        self.artifact(ArtifactKind::Screenshot)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepVerdict {
    pub heading: String,
    pub status: StepStatus,
    pub optional: bool,
    pub criteria: Vec<String>,
    pub sentences: Vec<SentenceVerdict>,
}

impl StepVerdict {
    pub(super) fn first_unmet(&self) -> Option<&SentenceVerdict> {
        self.sentences.iter().find(|sentence| !sentence.outcome().is_some_and(Outcome::is_held))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SentenceVerdict {
    #[serde(flatten)]
    pub plan: SentencePlan,
    /// Missing when the sentence was not reached.
    #[serde(flatten)]
    #[serde(rename = "performance")]
    pub result: Option<SentenceResult>,
    /// The journal entry that holds the result.
    pub seq: Option<usize>,
}

impl SentenceVerdict {
    pub fn outcome(&self) -> Option<&Outcome> {
        self.result.as_ref().map(|result| &result.outcome)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CriterionVerdict {
    pub id: String,
    pub description: String,
    pub status: CriterionStatus,
    pub observed: String,
    /// The requests before its checks that got a success which the test made up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_up: Vec<String>,
    /// The heading of the step that decided it.
    pub step: Option<String>,
    /// The journal entry that decided it.
    pub seq: Option<usize>,
    /// Relative to the run's folder.
    pub screenshot: Option<PathBuf>,
}
