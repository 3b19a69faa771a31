//! What came of exploring the application with and without a change. A stored format: add to it, and rename nothing.

use std::fmt;

use elenchos_base::text::count;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Defect, FileDigest, Frame};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageComparison {
    pub coverage: Coverage,
    /// What broke comes first.
    pub findings: Vec<PageFinding>,
}

/// Counts only what was seen in both versions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub pages: usize,
    /// Of those pages, how many were seen at a phone's width too.
    pub phone_pages: usize,
    /// Controls that were used, and forms that were sent.
    pub actions: usize,
    /// Different requests that were kept from the server, because they may write.
    pub held_writes: usize,
    pub signed_in: bool,
    /// The addresses of the pages, in the order of their visits.
    pub visited: Vec<String>,
    /// A sentence for each thing that was not compared.
    pub left: Vec<String>,
    /// Without the starts of the application.
    pub duration_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageFinding {
    pub severity: Severity,
    pub kind: FindingKind,
    /// A path on the application, whose port differs from start to start.
    pub url: String,
    pub message: String,
    /// The sentences that lead to it.
    pub steps: Vec<String>,
    /// Screenshots of the base and of the change.
    pub before: Option<FileDigest>,
    pub after: Option<FileDigest>,
    /// Of the steps, with the change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Frame>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Broke,
    /// It may well be what the change is for.
    Changed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// One of the other gates has failed.
    Gate,
    Start,
    SignIn,
    Exception,
    ServerError,
    Crash,
    DeadLink,
    DeadPicture,
    DeadFile,
    BlankPage,
    DeadControl,
    CoveredControl,
    FormNotSent,
    BadValue,
    Overflow,
    Text,
    Amount,
    Control,
    Page,
    Request,
    Looks,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Broke => "BROKE",
            Self::Changed => "CHANGED",
        })
    }
}

impl PageFinding {
    /// Something that broke on no page in particular.
    pub fn of_application(kind: FindingKind, message: String) -> Self {
        let (steps, before, after, trace) = Default::default();
        Self { severity: Severity::Broke, kind, url: "/".to_owned(), message, steps, before, after, trace }
    }
}

impl PageComparison {
    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &PageFinding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    pub(crate) fn defects(&self) -> Vec<Defect> {
        let defect = |it: &PageFinding| {
            let (headline, rest) = it.message.split_once('\n').unwrap_or((&it.message, ""));
            let steps =
                if it.steps.is_empty() { String::new() } else { format!("To see it: {}.", it.steps.join(". ")) };
            Defect::new(
                &it.message,
                format!("{}: {headline}", it.url),
                format!("{rest}\n{steps}").trim_start_matches('\n'),
            )
        };
        self.of(Severity::Broke).map(defect).collect()
    }

    /// Such as `1 broke and 2 changed, in 12 pages and 30 actions`.
    pub fn gist(&self) -> String {
        let found = match [Severity::Broke, Severity::Changed].map(|severity| self.of(severity).count()) {
            [0, 0] => "no difference".to_owned(),
            [0, changed] => format!("nothing broke and {changed} changed"),
            [broke, changed] => format!("{broke} broke and {changed} changed"),
        };
        format!("{found}, in {} and {}", count(self.coverage.pages, "page"), count(self.coverage.actions, "action"))
    }
}
