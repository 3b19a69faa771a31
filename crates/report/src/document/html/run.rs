//! One run, from its verdict down to its record.

use askama::Template;
use elenchos_evidence::{AgentWork, Finding, GateStatus, HunkResult, RunKind, Usage, Verification};

use super::change::{Change, Lines};
use super::gates::GatesPart;
use super::timeline::{Moment, moments, session_verifications};
use super::{Excerpt, Tag};
use crate::document::diff::{Line, numbered};
use crate::document::summary::{Criterion, proof_summary};
use crate::document::{ReportedRun, Tone, Verdict};
use crate::journal_lines;
use crate::run::dollars;
use crate::style::duration;

#[derive(Template)]
#[template(path = "run.html")]
pub struct RunPart<'a> {
    pub run: &'a ReportedRun,
    /// Of its first heading.
    level: u8,
    criteria: Vec<Criterion<'a>>,
    gates: Option<GatesPart<'a>>,
    checks: Vec<&'a Finding>,
    not_executed: Vec<&'a Finding>,
    moments: Vec<Moment<'a>>,
    criterion_runs: Vec<Verification>,
    proof: Option<String>,
    hunks: Vec<Hunk<'a>>,
    change: Option<Change<'a>>,
    costs: Vec<(String, [String; 5])>,
}

struct Hunk<'a> {
    verdict: Verdict,
    is_open: bool,
    place: String,
    reason: Option<&'a str>,
    diff: Vec<Line>,
}

impl<'a> RunPart<'a> {
    pub fn of(run: &'a ReportedRun, level: u8) -> Self {
        let record = &run.record;
        let mut hunks: Vec<Hunk> = record.proof.iter().flat_map(|proof| &proof.hunks).map(Hunk::of).collect();
        hunks.sort_by_key(|hunk| !hunk.is_open);
        Self {
            run,
            level,
            criteria: run.criteria(),
            gates: GatesPart::of(run),
            checks: record.session.iter().flat_map(|session| &session.checks).collect(),
            not_executed: record.session.iter().flat_map(|session| &session.not_executed).collect(),
            moments: moments(run),
            criterion_runs: session_verifications(run),
            proof: record.proof.as_ref().and_then(proof_summary),
            hunks,
            change: Change::of(run),
            costs: costs(run),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.run.record.status.is_success()
    }

    fn kind(&self) -> &'static str {
        match self.run.record.kind {
            RunKind::Run => "An agent's work",
            RunKind::Verify => "A check of the current files",
            RunKind::Check => "A comparison with the base",
            RunKind::Test => "A run of tests",
            RunKind::Session => "An agent's session",
        }
    }

    fn description(&self) -> Option<&str> {
        self.run.record.task.as_ref().map(|task| task.description.trim()).filter(|text| !text.is_empty())
    }

    fn result_of(&self, finding: &Finding) -> Tag {
        Verdict::from(finding.result).tag()
    }

    fn status_of(&self, status: &GateStatus) -> Tag {
        Verdict::from(*status).tag()
    }

    fn criterion_moments(&self) -> Vec<Moment<'_>> {
        let moments = self.criterion_runs.iter().enumerate();
        moments
            .map(|(index, it)| Moment::of_verification(self.run, format!("Criterion run {}", index + 1), it))
            .collect()
    }

    /// A session is its journal. That of any other run says nothing that the page does not.
    fn journal(&self) -> Option<Excerpt> {
        let lines = journal_lines(&self.run.entries);
        let began = lines.first().filter(|_| self.run.record.kind == RunKind::Session)?.at;
        let rows = lines.iter().map(|line| {
            let elapsed = line.at.duration_since(began).as_secs_f64();
            format!("{elapsed:7.2} s  {:8}  {}\n", line.supplied_by.word(), line.summary.replace('\n', " "))
        });
        Excerpt::of("The journal, and who supplied each entry", &rows.collect::<String>())
    }

    fn has_timeline(&self) -> bool {
        (!self.moments.is_empty() && self.run.record.kind != RunKind::Check) || self.run.record.kind == RunKind::Session
    }

    fn can_be_applied(&self) -> bool {
        self.has_passed() && self.run.diff.as_ref().is_some_and(|diff| !diff.files.is_empty())
    }

    fn credits(&self) -> Option<String> {
        let credits = self.run.record.attempts.iter().filter_map(|it| it.verification.kane.as_ref()?.credits);
        credits.reduce(|sum, it| sum + it).map(|sum| format!("{sum:.2}"))
    }
}

impl<'a> Hunk<'a> {
    fn of(hunk: &'a elenchos_evidence::Hunk) -> Self {
        let verdict = match hunk.result {
            HunkResult::Noticed => Verdict::new(Tone::Good, "noticed"),
            HunkResult::Unnoticed => Verdict::new(Tone::Unsure, "no check noticed"),
            HunkResult::Inconclusive => Verdict::new(Tone::Quiet, "no result"),
            HunkResult::NotTried => Verdict::new(Tone::Quiet, "not tried"),
        };
        Self {
            verdict,
            is_open: hunk.result == HunkResult::Unnoticed,
            place: hunk.place(),
            reason: hunk.reason.as_deref(),
            diff: numbered(&hunk.diff).collect(),
        }
    }

    fn lines(&self) -> Lines<'_> {
        Lines { lines: &self.diff }
    }
}

/// For each call of the agent: its time, tokens in, those cached, tokens out, and cost.
fn costs(run: &ReportedRun) -> Vec<(String, [String; 5])> {
    let record = &run.record;
    let row = |label: String, duration_ms, usage: Usage| {
        let [input, cached, output] =
            [usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(|it| it.map(grouped));
        let cells = [Some(duration(duration_ms)), input, cached, output, usage.cost_usd.map(dollars)];
        (label, cells.map(|cell| cell.unwrap_or_else(|| "–".to_owned())))
    };
    let call = |label: String, work: &AgentWork| row(label, work.duration_ms, work.usage);
    let mut rows = Vec::from_iter(record.implementation.as_ref().map(|work| call("Implementation".to_owned(), work)));
    rows.extend(record.repairs.iter().zip(1..).map(|(repair, number)| call(format!("Repair {number}"), &repair.work)));
    let total = record.agent_total.filter(|total| total.calls > 1);
    rows.extend(total.map(|total| row("Total".to_owned(), total.duration_ms, total.usage)));
    rows
}

/// `12,345`
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
