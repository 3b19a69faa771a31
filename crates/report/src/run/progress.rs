//! A run's journal as lines of progress.

use elenchos_base::text::count;
use elenchos_evidence::{Entry, Event, Outcome, RunEvent, RunState, Status, StepStatus, Tally};

use super::gates::{exploring, trial_line, trial_remark};
use super::proof::{baseline_line, hunk_line};
use super::{short_hash, spending, status_style};
use crate::style::{FAINT, STRONG, UNSURE, hanging, one_line, paint, plain};

const STEP_INDENT: usize = 10;

#[derive(Default)]
pub struct RunProgress {
    tally: Tally,
    has_task: bool,
}

impl RunProgress {
    /// What to show for the next entry of the journal, if anything.
    pub fn line(&mut self, entry: &Entry) -> Option<String> {
        self.tally.add(entry);
        // Agents are shown these lines too.
        if let Some(test) = entry.event.test().and_then(|index| self.tally.test(index)).filter(|test| test.hidden) {
            let has_ended = matches!(entry.event, Event::TestEnded { .. });
            return has_ended.then(|| format!("  a hidden test: {}", paint(status_style(test.status), test.status)));
        }
        match &entry.event {
            Event::Run(event) => self.run_line(event),
            Event::Performed { test, step, sentence, result } => {
                self.step_line(*test, *step, *sentence, &result.outcome)
            }
            Event::KaneAtStep { heading, .. } => Some(paint(FAINT, format!("  Kane is at: {}", one_line(heading)))),
            Event::TestHalted { outcome, .. } => Some(format!("  {}", hanging(&plain(outcome.summary()), 2))),
            _ => None,
        }
    }

    fn run_line(&mut self, event: &RunEvent) -> Option<String> {
        let aside = |text: String| format!("  {}", paint(FAINT, one_line(text)));
        Some(match event {
            RunEvent::ContractSealed { task, title, digest } => {
                self.has_task = true;
                format!(
                    "{} {}",
                    paint(STRONG, one_line(format!("{task}: {title}"))),
                    paint(FAINT, format!("(contract {})", short_hash(digest)))
                )
            }
            RunEvent::SetupStarted { command } => aside(format!("setting up: {command}")),
            RunEvent::WorkspaceReady { commit, carried, .. } => {
                let names: Vec<_> = carried.iter().take(5).map(|path| path.to_string_lossy()).collect();
                let with = if names.is_empty() { String::new() } else { format!(", with {}", names.join(", ")) };
                aside(format!("worktree at {}{with}", short_hash(commit)))
            }
            RunEvent::StateChanged { to: RunState::Implementing, detail, .. } => heading("Implementing", detail),
            RunEvent::StateChanged { to: RunState::Repairing, detail, .. } => heading("Repairing", detail),
            RunEvent::AgentActed { text } => aside(format!("> {text}")),
            RunEvent::AgentRan { duration_ms, usage, .. } => {
                aside(format!("the agent stopped after {}", spending(*duration_ms, usage)))
            }
            RunEvent::SnapshotTaken { commit, files_changed: files @ 1.., .. } => {
                aside(format!("snapshot {}: {} changed", short_hash(commit), count(*files, "file")))
            }
            RunEvent::AttemptStarted { .. } | RunEvent::AttemptEnded { .. } if !self.has_task => return None,
            RunEvent::ExploringStarted { trial } => aside(exploring(*trial).to_owned()),
            RunEvent::AttemptStarted { number, .. } => heading(&format!("Attempt {number}"), "verifying"),
            RunEvent::PortAwaited { port } => aside(format!("waiting for port {port}, which another run is using")),
            RunEvent::ApplicationReady { url: Some(url), .. } => aside(format!("{url} answers")),
            RunEvent::LogicChecked { finding } => aside(format!("logic: {} is {}", finding.file, finding.status)),
            RunEvent::StartFailed { reason, .. } => format!("  {}", hanging(&plain(reason), 2)),
            RunEvent::SecretFound { number, reason } => {
                format!("  attempt {number}: {}, {}", paint(status_style(Status::Fail), Status::Fail), one_line(reason))
            }
            RunEvent::CopyingDatabases { names } => aside(format!("copying {}", names.join(", "))),
            RunEvent::CheckStarted { command, trial } => aside(format!("running {command}{}", trial_remark(*trial))),
            RunEvent::GateTried { item, trial, found, cached } => {
                trial_line(self.tally.gates()?.item(*item)?, *trial, found, *cached)?
            }
            RunEvent::BaselineChecked { baseline } => baseline_line(baseline),
            RunEvent::RevertsStarted { hunks: hunks @ 1.., budget_seconds } => {
                heading("Reverting", &format!("{}, one by one, for at most {budget_seconds} s", count(*hunks, "hunk")))
            }
            RunEvent::HunkReverted { hunk } => hunk_line(hunk)?,
            RunEvent::AttemptEnded { number, .. } => {
                let status = std::mem::take(&mut self.tally).judgement().status;
                format!("  attempt {number}: {}", paint(status_style(status), status))
            }
            _ => return None,
        })
    }

    /// A step is shown once it is decided.
    fn step_line(&self, test: usize, step: usize, sentence: usize, outcome: &Outcome) -> Option<String> {
        let step = self.tally.test(test)?.steps.get(step)?;
        let heading = plain(&step.heading);
        if outcome.is_held() {
            let mark = paint(status_style(Status::Pass), "ok    ");
            return (step.status == StepStatus::Pass).then(|| format!("  {mark}  {heading}"));
        }
        let (mark, findings) = match outcome {
            Outcome::Violated { expected, seen } => ("failed", format!("expected: {expected}\nseen:     {seen}")),
            other => ("unsure", other.summary()),
        };
        let style = if step.optional { UNSURE } else { status_style(Status::of(outcome)) };
        let optional = if step.optional { " (optional)" } else { "" };
        let text = plain(format!("{heading}{optional}\n{}\n{findings}", step.sentences.get(sentence)?.plan.text));
        Some(format!("  {}  {}", paint(style, mark), hanging(&text, STEP_INDENT)))
    }
}

fn heading(stage: &str, detail: &str) -> String {
    format!("{}: {}", paint(STRONG, stage), hanging(&plain(detail), 2))
}
