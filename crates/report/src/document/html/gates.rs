//! The gates of a run's last attempt, and the tests that its change edits.

use askama::Template;
use elenchos_evidence::{Frame, GateStatus, PageFinding, Severity, clip};

use super::change::Lines;
use super::picture::Picture;
use super::stepper::Stepper;
use super::{Excerpt, Tag};
use crate::document::diff::{Line, numbered};
use crate::document::{ReportedRun, Tone, Verdict};
use crate::gates::{GateFinding, GateSummary};

/// In characters.
const LONGEST_OUTPUT: usize = 60_000;

#[derive(Template)]
#[template(path = "gates.html")]
pub struct GatesPart<'a> {
    run: &'a ReportedRun,
    gates: Vec<GateSummary<'a>>,
    edits: Vec<Edit<'a>>,
}

struct Edit<'a> {
    path: &'a str,
    diff: Vec<Line>,
}

impl<'a> GatesPart<'a> {
    pub fn of(run: &'a ReportedRun) -> Option<Self> {
        let edits = run.test_edits().iter().map(|it| Edit { path: &it.path, diff: numbered(&it.diff).collect() });
        let part = Self { run, gates: run.gate_summaries(), edits: edits.collect() };
        let has_findings = part.gates.iter().any(|gate| !gate.findings.is_empty());
        (has_findings || !part.edits.is_empty() || run.pages().is_some()).then_some(part)
    }

    fn tag(&self, status: &GateStatus) -> Tag {
        Verdict::from(*status).tag()
    }

    fn is_open(&self, finding: &GateFinding) -> bool {
        finding.status >= GateStatus::Inconclusive
    }

    fn on_pages(&self) -> &[PageFinding] {
        self.run.pages().map(|pages| &pages.findings[..]).unwrap_or_default()
    }

    fn severity(&self, finding: &PageFinding) -> Tag {
        Verdict::from(finding.severity).tag()
    }

    fn is_broken(&self, finding: &PageFinding) -> bool {
        finding.severity == Severity::Broke
    }

    fn headline<'f>(&self, finding: &'f PageFinding) -> &'f str {
        finding.message.lines().next().unwrap_or_default()
    }

    fn pictures(&self, finding: &PageFinding) -> Vec<Picture<'_>> {
        let files = [(&finding.before, "Before the change"), (&finding.after, "After the change")];
        files
            .into_iter()
            .filter_map(|(file, caption)| Some(Picture::unmarked(self.run, file.as_ref()?, caption)))
            .collect()
    }

    fn stepper<'f>(&self, frames: &'f [Frame]) -> Option<Stepper<'f>> {
        Stepper::of(self.run, frames, |_| Tone::Quiet)
    }

    fn output(&self, finding: &GateFinding) -> Option<Excerpt> {
        let file = finding.evidence.filter(|file| file.extension().is_some_and(|it| it == "log"))?;
        Excerpt::of("Whole output", &clip(&String::from_utf8_lossy(&self.run.read(file)?), LONGEST_OUTPUT))
    }
}

impl Edit<'_> {
    fn lines(&self) -> Lines<'_> {
        Lines { lines: &self.diff }
    }
}
