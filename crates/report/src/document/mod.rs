//! `elenchos report`: one or more runs as a document.

mod badge;
mod comparison;
pub(crate) mod diff;
mod film;
mod html;
mod junit;
mod markdown;
mod run;
mod summary;

use std::fmt;

use elenchos_base::text::count;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{
    CriterionStatus, Frame, GateStatus, RunKind, RunState, SentenceKind, Severity, Status, StepStatus, TestVerdict,
};
pub use run::ReportedRun;
use serde_json::json;

use crate::style::{plain, printable};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Html,
    Markdown,
    Junit,
    Badge,
    Json,
}

pub struct Document {
    pub runs: Vec<ReportedRun>,
    /// A sentence for each thing that should be here and is not, such as a shard. With any, the whole does not pass.
    pub missing: Vec<String>,
}

impl Document {
    /// VERIFIED only if every run is and nothing is missing, and CHECKED if some were only checked; FAILED if any run is; else ERROR.
    pub fn status(&self) -> RunState {
        if self.runs.iter().any(|run| run.record.status == RunState::Failed) {
            RunState::Failed
        } else if self.missing.is_empty() && !self.runs.is_empty() && self.passed() == self.runs.len() {
            let is_verified = self.runs.iter().all(|run| run.record.status == RunState::Verified);
            if is_verified { RunState::Verified } else { RunState::Checked }
        } else {
            RunState::Error
        }
    }

    pub fn render(&self, format: Format) -> Result<String, Problem> {
        // Each format escapes its own markup. What none of them can show is spelt out here, for all at once.
        Ok(match format {
            Format::Html => plain(html::page(self).map_err(unwritable)?),
            Format::Markdown => plain(markdown::text(self)),
            Format::Badge => plain(badge::svg(self).map_err(unwritable)?),
            Format::Junit => junit::xml(self)?,
            Format::Json => printable(&self.json().map_err(unwritable)?).into_owned(),
        })
    }

    /// A captioned GIF of the run that fared worst.
    pub fn film(&self) -> Result<Vec<u8>, Problem> {
        let run = self.runs.iter().find(|run| !run.record.status.is_success()).or(self.runs.first());
        let scenes = run.map(|run| film::scenes(run, self.verdict(), self.title())).unwrap_or_default();
        if scenes.is_empty() {
            let hint = "a GIF is made of a test's pictures, which `test --trace`, `verify` and `run` keep";
            return Err(Problem::new(Code::Output, "the run has no pictures to make a GIF of", hint));
        }
        film::gif(&scenes).map_err(unwritable)
    }

    fn json(&self) -> serde_json::Result<String> {
        let runs = self.runs.iter().map(|run| serde_json::to_value(&run.record)).collect::<Result<Vec<_>, _>>()?;
        serde_json::to_string_pretty(
            &json!({ "formatVersion": FORMAT_VERSION, "status": self.status(), "missing": self.missing, "runs": runs }),
        )
    }

    fn passed(&self) -> usize {
        self.runs.iter().filter(|run| run.record.status.is_success()).count()
    }

    /// The run, if the document is about nothing else.
    fn only_run(&self) -> Option<&ReportedRun> {
        self.runs.first().filter(|_| self.runs.len() == 1 && self.missing.is_empty())
    }

    fn verdict(&self) -> Verdict {
        if let Some(run) = self.only_run() {
            return run.verdict();
        }
        let are_tests = self.runs.iter().all(|run| run.record.kind == RunKind::Test);
        match self.status() {
            RunState::Verified if are_tests => Status::Pass.into(),
            RunState::Failed if are_tests => Status::Fail.into(),
            RunState::Error if !self.missing.is_empty() => Verdict::new(Tone::Unsure, Code::Incomplete),
            state => Verdict::new(state.into(), state),
        }
    }

    fn title(&self) -> String {
        let tally = || format!("{} of {} passed", self.passed(), count(self.runs.len(), "run"));
        self.only_run().map_or_else(tally, ReportedRun::title)
    }
}

fn unwritable(error: impl fmt::Display) -> Problem {
    Problem::new(Code::Output, format!("the report cannot be written: {error}"), "ask for another format")
}

/// A colour. It only repeats what a word says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tone {
    Good,
    Bad,
    Unsure,
    Quiet,
}

impl Tone {
    /// An action that was carried out proves nothing, so it has no colour.
    fn of_frame(test: &TestVerdict, frame: &Frame) -> Self {
        let sentence = frame.place.and_then(|[step, sentence]| test.steps.get(step)?.sentences.get(sentence));
        match sentence.and_then(|it| Some((it.plan.kind, Status::of(it.outcome()?)))) {
            None | Some((SentenceKind::Action, Status::Pass)) => Self::Quiet,
            Some((_, status)) => Verdict::from(status).tone,
        }
    }
}

impl fmt::Display for Tone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Unsure => "unsure",
            Self::Quiet => "quiet",
        })
    }
}

impl From<RunState> for Tone {
    fn from(state: RunState) -> Self {
        match state {
            RunState::Verified | RunState::Checked => Self::Good,
            RunState::Failed => Self::Bad,
            RunState::Error => Self::Unsure,
            _ => Self::Quiet,
        }
    }
}

/// The result of anything, from a sentence to the whole document.
#[derive(Debug, Clone)]
struct Verdict {
    tone: Tone,
    word: String,
}

impl Verdict {
    fn new(tone: Tone, word: impl ToString) -> Self {
        Self { tone, word: word.to_string() }
    }
}

impl From<GateStatus> for Verdict {
    fn from(status: GateStatus) -> Self {
        let tone = match status {
            GateStatus::Pass => Tone::Good,
            GateStatus::Fail => Tone::Bad,
            GateStatus::NotRun => Tone::Quiet,
            GateStatus::AlreadyBroken | GateStatus::Flaky | GateStatus::Inconclusive => Tone::Unsure,
        };
        Self::new(tone, status.to_string())
    }
}

impl From<Severity> for Verdict {
    fn from(severity: Severity) -> Self {
        Self::new(if severity == Severity::Broke { Tone::Bad } else { Tone::Unsure }, severity)
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        let tone = match status {
            Status::Pass => Tone::Good,
            Status::Fail => Tone::Bad,
            Status::Inconclusive | Status::VerifierError => Tone::Unsure,
        };
        Self::new(tone, status)
    }
}

impl From<CriterionStatus> for Verdict {
    fn from(status: CriterionStatus) -> Self {
        match status {
            CriterionStatus::Pass => Status::Pass.into(),
            CriterionStatus::Fail => Status::Fail.into(),
            CriterionStatus::Unverified => Self::new(Tone::Unsure, status),
        }
    }
}

impl From<StepStatus> for Verdict {
    fn from(status: StepStatus) -> Self {
        match status {
            StepStatus::Pass => Status::Pass.into(),
            StepStatus::Fail => Status::Fail.into(),
            StepStatus::Inconclusive => Status::Inconclusive.into(),
            StepStatus::VerifierError => Status::VerifierError.into(),
            StepStatus::Skipped => Self::new(Tone::Quiet, "SKIPPED"),
        }
    }
}
