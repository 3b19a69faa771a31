//! What the journal records. These types are a stored format: add to them, and rename nothing.

use std::path::PathBuf;

use elenchos_base::{Place, Problem, Truth};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Defect, Frame, KaneReport, Mark, RunEvent, SessionEvent};

/// `test`, `step` and `sentence` are indexes from 0 into the plans of the current verification.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Event {
    Run(RunEvent),
    Session(SessionEvent),
    /// Says in advance all that has to be shown, so that a journal which stops early cannot pass.
    VerificationStarted {
        verifier: String,
        criteria: Vec<CriterionPlan>,
        tests: Vec<TestPlan>,
    },
    TestStarted {
        test: usize,
    },
    /// The file cannot be run as it is written.
    TestRefused {
        test: usize,
        problems: Vec<Problem>,
    },
    StepStarted {
        test: usize,
        step: usize,
    },
    Performed {
        test: usize,
        step: usize,
        sentence: usize,
        #[serde(rename = "performance")]
        result: SentenceResult,
    },
    Noticed {
        test: usize,
        happening: Happening,
    },
    /// The application showed an error that the test does not ask for.
    Unhealthy {
        test: usize,
        symptom: Defect,
    },
    /// Something outside any sentence ended the test, such as a browser that would not start.
    TestHalted {
        test: usize,
        outcome: Outcome,
    },
    ArtifactSaved {
        test: usize,
        artifact: Artifact,
    },
    Traced {
        test: usize,
        frames: Vec<Frame>,
    },
    /// Progress only. Kane's steps get their outcomes once its whole stream has been read.
    KaneAtStep {
        test: usize,
        heading: String,
    },
    KaneReported {
        test: usize,
        report: Box<KaneReport>,
    },
    TestEnded {
        test: usize,
        duration_ms: u64,
        final_url: Option<String>,
    },
}

impl Event {
    /// The test that the event is about.
    pub fn test(&self) -> Option<usize> {
        match self {
            Self::Run(_) | Self::Session(_) | Self::VerificationStarted { .. } => None,
            Self::TestStarted { test }
            | Self::TestRefused { test, .. }
            | Self::StepStarted { test, .. }
            | Self::Performed { test, .. }
            | Self::Noticed { test, .. }
            | Self::Unhealthy { test, .. }
            | Self::TestHalted { test, .. }
            | Self::ArtifactSaved { test, .. }
            | Self::Traced { test, .. }
            | Self::KaneAtStep { test, .. }
            | Self::KaneReported { test, .. }
            | Self::TestEnded { test, .. } => Some(*test),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CriterionPlan {
    pub id: String,
    pub description: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestPlan {
    /// As the user would write it.
    pub path: PathBuf,
    /// The same for one file in every run. A test that is to be repeated has several plans with one id.
    pub id: String,
    /// Whether the other tests build on this one.
    pub setup: bool,
    /// Whether agents are kept from seeing it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Whether it fails if the application is unhealthy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// Covers the file and its imports. Missing when the file could not be read.
    pub digest: Option<String>,
    /// Of the bytes of each file that it imports.
    #[serde(default, rename = "importDigests", skip_serializing_if = "Vec::is_empty")]
    pub import_digests: Vec<String>,
    pub notices: Vec<String>,
    pub steps: Vec<StepPlan>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepPlan {
    pub heading: String,
    pub optional: bool,
    /// Ids of the criteria that this step names.
    pub criteria: Vec<String>,
    pub sentences: Vec<SentencePlan>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SentencePlan {
    pub kind: SentenceKind,
    /// The clause as the user wrote it.
    pub text: String,
    /// The core sentence that it was taken for.
    pub reading: String,
    /// The reading comes from the test's lock file.
    #[serde(default)]
    pub pinned: bool,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SentenceKind {
    Action,
    Check,
}

/// How one sentence went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SentenceResult {
    pub outcome: Outcome,
    pub duration_ms: u64,
    /// Caveats that change no result, such as a request that was taken for a long poll.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// How the input reached a desktop program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    /// The requests before this check that got a success which the test made up, such as `POST /api/pay`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_up: Vec<String>,
}

/// What to say beside a result that rests on these made-up successes, if there are any.
pub fn made_up_remark(requests: &[String]) -> Option<String> {
    (!requests.is_empty()).then(|| format!("rests on a made-up reply to {}", requests.join(", ")))
}

impl From<Outcome> for SentenceResult {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, duration_ms: 0, notes: Vec::new(), tier: None, made_up: Vec::new() }
    }
}

/// A way to deliver input, from the least intrusive to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Tier {
    /// The control itself is asked.
    A,
    /// Keys are posted to one window, with no change of focus.
    B,
    /// System-wide input.
    C,
}

impl std::fmt::Display for Tier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Outcome {
    /// The check was true, or the action was carried out.
    Held { seen: String },
    /// The product is not as the contract says.
    Violated { expected: String, seen: String },
    /// The contract does not say enough to tell.
    Undecided {
        reason: String,
        /// Whether a session's scope is the reason. Only the session itself needs to know.
        #[serde(skip)]
        is_out_of_scope: bool,
    },
    /// Elenchos or its browser could not do the work. Never the product's fault.
    VerifierFault { reason: String },
}

impl Outcome {
    pub fn held(seen: impl Into<String>) -> Self {
        Self::Held { seen: seen.into() }
    }

    pub fn violated(expected: impl Into<String>, seen: impl Into<String>) -> Self {
        Self::Violated { expected: expected.into(), seen: seen.into() }
    }

    pub fn undecided(reason: impl Into<String>) -> Self {
        Self::Undecided { reason: reason.into(), is_out_of_scope: false }
    }

    pub fn out_of_scope(what: impl std::fmt::Display) -> Self {
        Self::Undecided { reason: format!("out of scope: {what}"), is_out_of_scope: true }
    }

    pub fn fault(reason: impl Into<String>) -> Self {
        Self::VerifierFault { reason: reason.into() }
    }

    pub fn decided(holds: impl Into<Truth>, expected: impl Into<String>, seen: impl Into<String>) -> Self {
        match holds.into() {
            Truth::True => Self::held(seen),
            Truth::False => Self::violated(expected, seen),
            Truth::Unknown(why) => {
                Self::undecided(format!("expected {}; saw {}, which {why}", expected.into(), seen.into()))
            }
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self, Self::Held { .. })
    }

    /// One line for a person.
    pub fn summary(&self) -> String {
        match self {
            Self::Held { seen } => seen.clone(),
            Self::Violated { expected, seen } => format!("expected {expected}; saw {seen}"),
            Self::Undecided { reason, .. } | Self::VerifierFault { reason } => reason.clone(),
        }
    }

    /// What was seen if it held, so that `?` passes on every other outcome.
    pub fn into_result(self) -> Result<String, Self> {
        match self {
            Self::Held { seen } => Ok(seen),
            other => Err(other),
        }
    }
}

impl From<Result<String, Outcome>> for Outcome {
    fn from(result: Result<String, Self>) -> Self {
        result.map_or_else(|other| other, Self::held)
    }
}

/// Something that the application did of its own accord. It fails a test only through a check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Happening {
    ConsoleError {
        text: String,
    },
    UncaughtException {
        text: String,
    },
    /// A development server covered the page with an error.
    ErrorOverlay {
        text: String,
    },
    /// A reply of 400 or above, or none at all.
    FailedRequest {
        method: String,
        url: String,
        failure: String,
    },
    /// A native dialog that no sentence answered.
    DialogDismissed {
        message: String,
    },
    Download {
        name: String,
    },
}

impl Happening {
    /// One line for a person.
    pub fn summary(&self) -> String {
        match self {
            Self::ConsoleError { text } => format!("console error: {text}"),
            Self::UncaughtException { text } => format!("uncaught exception: {text}"),
            Self::ErrorOverlay { text } => format!("error overlay: {text}"),
            Self::FailedRequest { method, url, failure } => format!("failed request: {method} {url}: {failure}"),
            Self::DialogDismissed { message } => format!("dialog dismissed: {message}"),
            Self::Download { name } => format!("downloaded: {name}"),
        }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self, Self::DialogDismissed { .. } | Self::Download { .. })
    }

    /// A request that was answered with `status`.
    pub fn reply(method: &str, url: &str, status: u16) -> Self {
        Self::FailedRequest { method: method.to_owned(), url: url.to_owned(), failure: format!("status {status}") }
    }

    /// The status of a [`Self::reply`].
    pub fn status(&self) -> Option<u16> {
        let Self::FailedRequest { failure, .. } = self else { return None };
        failure.strip_prefix("status ")?.parse().ok()
    }
}

/// A file beside the journal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Artifact {
    pub kind: ArtifactKind,
    /// Relative to the journal's folder.
    pub path: PathBuf,
    pub sha256: String,
    /// Of a screenshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactKind {
    Screenshot,
    /// Side by side: the picture that a check expected, the page, and what differs.
    Difference,
    /// The page's address, text and controls when a step failed.
    PageText,
    /// All that the command of a `Run` sentence printed.
    CommandOutput,
    /// What Kane printed.
    VerifierOutput,
    /// What the page asked for, a line each: the method, the status or `-`, and the address.
    Requests,
}
