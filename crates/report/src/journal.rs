//! A journal, an entry a line, with who supplied each.

use elenchos_evidence::{
    Ending, Entry, Event, GateItem, Outcome, RunEvent, SessionEvent, Status, Supplier, TestPlan, TrialResult, suppliers,
};
use jiff::Timestamp;
use serde::Serialize;

use crate::run::trial_remark;
use crate::style::{FAINT, hanging, paint, plain};

/// An entry of `show --json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JournalLine<'a> {
    seq: usize,
    pub(crate) at: Timestamp,
    pub(crate) supplied_by: Supplier,
    pub(crate) summary: String,
    event: &'a Event,
}

pub fn journal_lines(entries: &[Entry]) -> Vec<JournalLine<'_>> {
    let (mut plans, mut gates): (&[TestPlan], &[GateItem]) = (&[], &[]);
    let lines = entries.iter().zip(suppliers(entries)).map(|(Entry { seq, at, event, .. }, supplied_by)| {
        match event {
            Event::VerificationStarted { tests, .. } => plans = tests,
            Event::Run(RunEvent::GatesPlanned { plan }) => gates = &plan.items,
            _ => {}
        }
        JournalLine { seq: *seq, at: *at, supplied_by, summary: summary(event, plans, gates), event }
    });
    lines.collect()
}

pub fn journal_text(lines: &[JournalLine]) -> String {
    let row = |line: &JournalLine| {
        let elapsed = line.at.duration_since(lines[0].at).as_secs_f64();
        let place = paint(FAINT, format!("{:4} {elapsed:7.2} s", line.seq));
        format!("{place}  {:8}  {}", line.supplied_by.word(), hanging(&plain(&line.summary), 26))
    };
    lines.iter().map(row).collect::<Vec<_>>().join("\n")
}

fn summary(event: &Event, plans: &[TestPlan], gates: &[GateItem]) -> String {
    let plan = event.test().and_then(|test| plans.get(test));
    let file = plan.and_then(|plan| plan.path.file_name()).unwrap_or_default().to_string_lossy();
    let step_at = |step: &usize| plan.and_then(|plan| plan.steps.get(*step));
    match event {
        Event::Run(event) => of_run(event, gates),
        Event::Session(event) => of_session(event),
        Event::VerificationStarted { verifier, .. } => format!("verification started ({verifier})"),
        Event::TestStarted { .. } => format!("{file} started"),
        Event::TestRefused { problems, .. } => {
            format!("{file} cannot be run: {}", problems.iter().map(|it| &*it.message).collect::<Vec<_>>().join("; "))
        }
        Event::StepStarted { step, .. } => format!("step: {}", step_at(step).map_or("", |step| &step.heading)),
        Event::Performed { step, sentence, result, .. } => {
            let sentence = step_at(step).and_then(|step| step.sentences.get(*sentence));
            result_line(sentence.map_or("", |it| &it.reading), &result.outcome)
        }
        Event::Noticed { happening, .. } => happening.summary(),
        Event::Unhealthy { symptom, .. } => format!("unhealthy: {}", symptom.name),
        Event::TestHalted { outcome, .. } => result_line(&format!("{file} halted"), outcome),
        Event::ArtifactSaved { artifact, .. } => format!("saved {}", artifact.path.display()),
        Event::Traced { frames, .. } => format!("frames kept: {}", frames.len()),
        Event::KaneAtStep { heading, .. } => format!("at step: {heading}"),
        Event::KaneReported { .. } => format!("reported on {file}"),
        Event::TestEnded { .. } => format!("{file} ended"),
    }
}

fn result_line(text: &str, outcome: &Outcome) -> String {
    format!("{}  {text}: {}", Status::of(outcome), outcome.summary())
}

fn of_run(event: &RunEvent, gates: &[GateItem]) -> String {
    match event {
        RunEvent::Started { id, .. } => format!("{id} started"),
        RunEvent::ContractSealed { task, digest, .. } => format!("sealed {task} as {digest}"),
        RunEvent::StateChanged { to, detail, .. } if detail.is_empty() => format!("now {to}"),
        RunEvent::StateChanged { to, detail, .. } => format!("now {to}: {detail}"),
        RunEvent::WorkspaceReady { commit, .. } => format!("worktree ready at {commit}"),
        RunEvent::AgentStarted => "agent started".to_owned(),
        RunEvent::AgentActed { text } => text.clone(),
        RunEvent::AgentRan { provider, .. } => format!("{provider} ended"),
        RunEvent::SnapshotTaken { tree, .. } => format!("snapshot of tree {tree}"),
        RunEvent::SetupStarted { command } => format!("set-up: {command}"),
        RunEvent::AttemptStarted { number, tree } => format!("attempt {number} on tree {tree}"),
        RunEvent::PortAwaited { port } => format!("waiting for port {port}"),
        RunEvent::ApplicationReady { url, .. } => format!("application ready {}", url.as_deref().unwrap_or_default()),
        RunEvent::GatesPlanned { plan } => {
            format!("gates planned: {}, against {}", plan.items.len(), plan.baseline.name)
        }
        RunEvent::CheckStarted { command, trial } => format!("check: {command}{}", trial_remark(*trial)),
        RunEvent::GateTried { item, trial, found, .. } => {
            let name = gates.get(*item).map(|it| format!("{}: {}", it.kind, it.name)).unwrap_or_default();
            match found {
                TrialResult::Ran(found) => format!("{}  {name}{}", found.status, trial_remark(*trial)),
                TrialResult::NotRun { reason } | TrialResult::Unavailable { reason } => {
                    format!("NOT RUN  {name}{}: {reason}", trial_remark(*trial))
                }
            }
        }
        RunEvent::ExploringStarted { trial } => crate::run::exploring(*trial).to_owned(),
        RunEvent::PagesCompared { comparison } => format!("pages: {}", comparison.gist()),
        RunEvent::Unattested { reason } => format!("unattested: {reason}"),
        RunEvent::AttemptEnded { number, tree, .. } => format!("attempt {number} ended on tree {tree}"),
        RunEvent::LogicChecked { finding } => format!("{} is {}", finding.file, finding.status),
        RunEvent::StartFailed { reason, .. } => format!("the application did not start: {reason}"),
        RunEvent::SecretFound { reason, .. } => reason.clone(),
        RunEvent::CopyingDatabases { names } => format!("copying {}", names.join(", ")),
        RunEvent::FailureRepeated { attempt } => format!("the same files as in attempt {attempt}"),
        RunEvent::Sharded { shard } => format!("shard {}, of a list of {}", shard.part, shard.list_size),
        RunEvent::BaselineChecked { baseline } => format!("{} without the change", baseline.status),
        RunEvent::RevertsStarted { hunks, .. } => format!("hunks to revert: {hunks}"),
        RunEvent::HunkReverted { hunk } => format!("{}  {}", hunk.result, hunk.place()),
        RunEvent::ArtifactsListed { files } => format!("artifacts listed with their digests: {}", files.len()),
        RunEvent::Warned { message } => format!("warning: {message}"),
        RunEvent::Halted { problem } => format!("halted: {}", problem.message),
    }
}

fn of_session(event: &SessionEvent) -> String {
    let list = |items: &[String]| if items.is_empty() { "none".to_owned() } else { items.join(", ") };
    match event {
        SessionEvent::ScopeGranted { paths, endpoints, capabilities } => {
            format!("scope: paths {}; endpoints {}; capabilities {}", list(paths), list(endpoints), list(capabilities))
        }
        SessionEvent::TaskRead { task, digest, .. } => format!("read task {task} as {digest}"),
        SessionEvent::Launched { command, url, .. } => {
            let at = url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default();
            if command.is_empty() {
                format!("joined a server{at}")
            } else {
                format!("launched `{}`{at}", command.join(" "))
            }
        }
        SessionEvent::Acted { text, result } if result.outcome.is_held() => format!("EXECUTED  {text}"),
        SessionEvent::Acted { text, result } => format!("NOT EXECUTED  {text}: {}", result.outcome.summary()),
        SessionEvent::Waited { text, result } => format!("{text}: {}", result.outcome.summary()),
        SessionEvent::Checked { text, result } => result_line(text, &result.outcome),
        SessionEvent::CriterionStarted { id, .. } => format!("criterion {id}, in a fresh context"),
        SessionEvent::CriterionEnded => "criterion ended".to_owned(),
        SessionEvent::Observed { what, .. } => format!("observed {what}"),
        SessionEvent::Noticed { happening } => happening.summary(),
        SessionEvent::InvariantBroken { outcome } => result_line("invariant", outcome),
        SessionEvent::Doubted { reason } => format!("in doubt: {reason}"),
        SessionEvent::FilesChanged => "the project's files have changed".to_owned(),
        SessionEvent::EndpointMoved { host, before, after, repinned } => {
            let how = if *repinned { "pinned again" } else { "refused" };
            format!("{host} moved from {} to {}: {how}", list(before), list(after))
        }
        SessionEvent::Refused { tool, problem } => format!("{tool} refused: {}", problem.message),
        SessionEvent::ContractRun { outcome, run } => {
            let run = run.as_ref().map(|run| format!(" in {}", run.id)).unwrap_or_default();
            result_line(&format!("the whole contract{run}"), outcome)
        }
        SessionEvent::Ended { how: Ending::Finalized } => "finalized".to_owned(),
        SessionEvent::Ended { how: Ending::Disconnected } => "the client went away".to_owned(),
    }
}
