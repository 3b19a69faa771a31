//! What the journal records of the gates: the project's other tests, its own checks, the application's health and its
//! pages. A stored format: add to it, and rename nothing.

use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;

use elenchos_base::sha256_hex;
use elenchos_base::text::single_spaced;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Frame, Status};

/// All that has to hold besides the task's own test, said before any of it is tried.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatePlan {
    pub baseline: GateBaseline,
    pub items: Vec<GateItem>,
    pub edits: Vec<TestEdit>,
    /// There is no task, so the gates are all that is tried.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_alone: bool,
}

/// The files without the change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateBaseline {
    /// Such as `HEAD`, or `the merge base with main`.
    pub name: String,
    pub commit: Option<String>,
    /// Whether it has the very files that are being verified, so that nothing can be the change's fault.
    pub is_same: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateKind {
    Tests,
    Checks,
    Health,
    Pages,
}

impl GateKind {
    pub const ALL: [Self; 4] = [Self::Tests, Self::Checks, Self::Health, Self::Pages];
}

impl fmt::Display for GateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tests => "other tests",
            Self::Checks => "checks",
            Self::Health => "health",
            Self::Pages => "pages",
        })
    }
}

/// One test, one command, the application's health during one test, or all its pages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GateItem {
    pub kind: GateKind,
    pub name: String,
    /// The change brought it, so the baseline cannot excuse its failure.
    pub is_new: bool,
    pub counting: Counting,
}

/// When it counts against the change that less passes than on the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Counting {
    Never,
    OnFailure,
    /// The change touches what selects the tests, so even a pass is compared.
    Always,
}

/// A test, or a test runner's configuration, that the change edits or deletes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestEdit {
    pub path: String,
    pub diff: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Trial {
    First,
    /// On the same files, to tell a flaky result from a lasting one.
    Second,
    Baseline,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum TrialResult {
    Ran(Observation),
    /// It cannot be run on this machine, whatever the files are.
    NotRun {
        reason: String,
    },
    /// This trial could not be made, so nothing is known.
    Unavailable {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    /// Anything but a pass comes with a defect.
    pub status: Status,
    pub defects: Vec<Defect>,
    /// The sentences of a test that held, or the tests of a command that passed, if it says.
    pub passed: Option<usize>,
    /// A command says that it left tests out, which may have passed on the baseline.
    pub has_skips: bool,
    pub duration_ms: u64,
    /// A command's whole output, or a test's last screenshot. Relative to the run's folder.
    pub path: Option<PathBuf>,
    /// Of a test that did not pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Frame>,
}

/// One thing that is wrong: a failing test, a compiler's error, an exception.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Defect {
    /// The same for the same defect in every trial.
    pub digest: String,
    pub name: String,
    /// The lines that explain it.
    pub detail: String,
}

/// Times, ids, ports and line numbers, which differ between two reports of one defect.
static INCIDENTAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = [
        r"\d{4}-\d\d-\d\d[T ]?",
        r"\d+(:\d+)+(\.\d+)?Z?",
        r"\d+(\.\d+)? ?(ms|s|sec|seconds)\b",
        r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
        r"\b(0x)?[[:xdigit:]]{8,}\b",
        r"(:|\bline )\d+",
        r"\btmp[\w.]{6,}",
    ];
    Regex::new(&kinds.join("|")).ok()
});

impl Defect {
    /// `identity` is what tells it from other defects.
    pub fn new(identity: &str, name: impl Into<String>, detail: impl Into<String>) -> Self {
        let lasting = INCIDENTAL.as_ref().map_or(identity.into(), |it| it.replace_all(identity, ""));
        let mut digest = sha256_hex(single_spaced(&lasting));
        digest.truncate(16);
        Self { digest, name: name.into(), detail: detail.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_defect_is_known_again_whatever_its_time_and_place() {
        let digest = |identity| Defect::new(identity, "", "").digest;
        let first = digest("2031-03-04T09:00:01Z FAIL case 1 at http://localhost:4100/a.js:3:9 (12 ms) 0x7f3a9c21d0");
        let again = digest("2031-03-05T11:20:41Z FAIL case 1 at http://localhost:5211/a.js:8:1 (9 ms) 0x7f0000aa10");
        let other = digest("2031-03-04T09:00:01Z FAIL case 2 at http://localhost:4100/a.js:3:9 (12 ms) 0x7f3a9c21d0");
        assert_eq!(first, again);
        assert_ne!(first, other);
    }
}
