//! The agent's calls and the attempts, in the order in which they came.

use askama::Template;
use elenchos_evidence::{AgentWork, Attempt, Entry, Event, RunEvent, RunKind, Status, Verification, clip};
use jiff::Timestamp;

use super::Excerpt;
use super::test::TestPart;
use crate::document::{ReportedRun, Tone, Verdict};
use crate::run::spending;
use crate::style::duration;

const LONGEST_LOG: usize = 20_000;

#[derive(Template)]
#[template(path = "moment.html")]
pub struct Moment<'a> {
    title: String,
    /// An agent's call has none.
    verdict: Option<Verdict>,
    gist: String,
    time: String,
    is_open: bool,
    note: Option<&'a str>,
    tests: Vec<TestPart<'a>>,
    effects: Vec<String>,
    excerpts: Vec<Excerpt>,
}

pub fn moments(run: &ReportedRun) -> Vec<Moment<'_>> {
    let record = &run.record;
    let mut activities = activities(&run.entries).into_iter();
    let mut call = |title: String, work| Moment::of_call(title, work, &activities.next().unwrap_or_default());
    let mut moments =
        Vec::from_iter(record.implementation.as_ref().map(|work| call("Implementation".to_owned(), work)));
    for attempt in &record.attempts {
        moments.push(Moment::of_attempt(run, attempt));
        let repairs = record.repairs.iter().enumerate().filter(|(_, repair)| repair.attempt == attempt.number);
        moments.extend(repairs.map(|(index, repair)| call(format!("Repair {}", index + 1), &repair.work)));
    }
    moments.extend(activities.map(|activity| Moment {
        gist: "it has not ended, or was cut short".to_owned(),
        excerpts: Vec::from_iter(Excerpt::of("What it did", &activity)),
        ..Moment::new("Call of the agent".to_owned())
    }));
    moments
}

/// A session keeps the runs of its criteria only in its journal.
pub fn session_verifications(run: &ReportedRun) -> Vec<Verification> {
    let is_start = |entry: &Entry| matches!(entry.event, Event::VerificationStarted { .. });
    let parts = run.entries.chunk_by(|_, next| !is_start(next));
    let parts = parts.filter(|part| run.record.kind == RunKind::Session && is_start(&part[0]));
    parts.map(|part| Verification::of(part, &run.folder)).collect()
}

/// What the agent did in each of its calls.
fn activities(entries: &[Entry]) -> Vec<String> {
    let mut calls: Vec<(Timestamp, String)> = Vec::new();
    for entry in entries {
        match (&entry.event, calls.last_mut()) {
            (Event::Run(RunEvent::AgentStarted), _) => calls.push((entry.at, String::new())),
            (Event::Run(RunEvent::AgentActed { text }), Some((began, lines))) => {
                lines.push_str(&format!("{:6.1} s  {text}\n", entry.at.duration_since(*began).as_secs_f64()));
            }
            _ => {}
        }
    }
    calls.into_iter().map(|(_, lines)| clip(&lines, LONGEST_LOG)).collect()
}

impl<'a> Moment<'a> {
    fn new(title: String) -> Self {
        Self {
            title,
            verdict: None,
            gist: String::new(),
            time: String::new(),
            is_open: false,
            note: None,
            tests: Vec::new(),
            effects: Vec::new(),
            excerpts: Vec::new(),
        }
    }

    fn of_call(title: String, work: &AgentWork, activity: &str) -> Self {
        let texts = [("What it did", activity), ("Its output", &work.stdout), ("Its error output", &work.stderr)];
        let ending = work.exit_code.filter(|code| *code != 0).map(|code| format!(", exit code {code}"));
        Self {
            gist: format!("by {}{}", work.provider, ending.unwrap_or_default()),
            time: spending(work.duration_ms, &work.usage),
            note: Some("What an agent says is context. It is not part of the verdict."),
            excerpts: texts.into_iter().filter_map(|(label, text)| Excerpt::of(label, text)).collect(),
            ..Self::new(title)
        }
    }

    pub fn of_verification(run: &ReportedRun, title: String, verification: &'a Verification) -> Self {
        let Verification { status, tests, .. } = verification;
        Self {
            verdict: Some((*status).into()),
            gist: verification.one_liner.clone(),
            time: duration((verification.duration * 1000.0) as u64),
            is_open: *status != Status::Pass,
            note: verification.reason.as_deref().filter(|_| tests.iter().all(|test| test.status == Status::Pass)),
            tests: tests.iter().map(|test| TestPart::of(run, test, tests.len() == 1)).collect(),
            ..Self::new(title)
        }
    }

    fn of_attempt(run: &ReportedRun, attempt: &'a Attempt) -> Self {
        let folder = Attempt::folder(attempt.number);
        let is_artifact = |name: &String| {
            let mut artifacts = attempt.verification.tests.iter().flat_map(|test| &test.artifacts);
            artifacts.any(|artifact| artifact.path.ends_with(name))
        };
        let is_log = |name: &String| [".stdout.log", ".stderr.log", "setup.log"].iter().any(|it| name.ends_with(it));
        let logs = run.list(&folder).into_iter().filter(|name| is_log(name) && !is_artifact(name)).filter_map(|name| {
            Excerpt::of(&name, &clip(&String::from_utf8_lossy(&run.read(&folder.join(&name))?), LONGEST_LOG))
        });
        let mut moment = Self::of_verification(run, format!("Attempt {}", attempt.number), &attempt.verification);
        let is_last = run.record.attempts.last().is_some_and(|last| last.number == attempt.number);
        if is_last && run.standing_attempt().is_none() {
            moment.verdict = Some(Verdict::new(Tone::Unsure, "VOID"));
            moment.gist = "its result does not stand".to_owned();
        }
        let effects = attempt.effects.iter().map(|path| path.display().to_string());
        Self { is_open: is_last, effects: effects.collect(), excerpts: logs.collect(), ..moment }
    }
}
