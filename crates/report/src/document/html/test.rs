//! One test of an attempt: its sentences, pictures, console and network.

use askama::Template;
use elenchos_evidence::{
    Artifact, ArtifactKind, Happening, Outcome, SentenceKind, SentenceVerdict, Status, StepVerdict, TestVerdict, clip,
};

use super::Excerpt;
use super::picture::Picture;
use super::stepper::Stepper;
use crate::document::{ReportedRun, Tone, Verdict};
use crate::style::duration;

const LONGEST_TEXT: usize = 20_000;

#[derive(Template)]
#[template(path = "test.html")]
pub struct TestPart<'a> {
    test: &'a TestVerdict,
    verdict: Verdict,
    name: String,
    time: String,
    is_open: bool,
    notes: Vec<String>,
    steps: Vec<Step<'a>>,
    stepper: Option<Stepper<'a>>,
    pictures: Vec<Picture<'a>>,
    console: Vec<String>,
    failures: usize,
    /// Failed requests that `requests` does not show as such.
    unlisted_failures: Vec<String>,
    requests: Vec<Request>,
    excerpts: Vec<Excerpt>,
}

struct Step<'a> {
    step: &'a StepVerdict,
    verdict: Verdict,
    sentences: Vec<Sentence<'a>>,
}

struct Sentence<'a> {
    /// What a criterion links to.
    anchor: Option<String>,
    /// The id and the number of its frame.
    frame: Option<(String, usize)>,
    verdict: Verdict,
    text: &'a str,
    /// Missing where the sentence is its own reading.
    reading: Option<&'a str>,
    place: String,
    time: Option<String>,
    /// Such as what was expected and what was seen.
    findings: Vec<(&'static str, String)>,
}

struct Request {
    method: String,
    status: String,
    url: String,
}

impl<'a> TestPart<'a> {
    /// `is_alone` in its attempt, it is unfolded even if it passed.
    pub fn of(run: &ReportedRun, test: &'a TestVerdict, is_alone: bool) -> Self {
        let of_kind = |kind| test.artifacts.iter().filter(move |artifact| artifact.kind == kind);
        let texts =
            |kind| of_kind(kind).filter_map(|it| run.artifact(it)).map(|it| String::from_utf8_lossy(&it).into_owned());
        let excerpts = |label: &'static str, kind| {
            texts(kind).filter_map(move |text| Excerpt::of(label, &clip(&text, LONGEST_TEXT)))
        };
        let (failed_requests, console): (Vec<_>, Vec<_>) =
            test.happenings.iter().partition(|it| matches!(it, Happening::FailedRequest { .. }));
        let stepper = Stepper::of(run, &test.trace, |frame| Tone::of_frame(test, frame));
        let frame_at = |place| stepper.as_ref().and_then(|stepper| stepper.frame_at(place));
        let is_in_trace =
            |it: &&Artifact| test.trace.iter().flat_map(|frame| &frame.picture).any(|own| own.sha256 == it.sha256);
        let step = |(number, step): (usize, &'a StepVerdict)| Step {
            step,
            verdict: step.status.into(),
            sentences: step
                .sentences
                .iter()
                .enumerate()
                .map(|(at, it)| Sentence::of(run, it, frame_at([number, at])))
                .collect(),
        };
        let requests: Vec<_> =
            texts(ArtifactKind::Requests).collect::<String>().lines().filter_map(Request::parse).collect();
        let is_listed = |it: &Happening| matches!(it, Happening::FailedRequest { url, .. } if requests.iter().any(|it| it.has_failed() && it.url == *url));
        Self {
            test,
            verdict: test.status.into(),
            name: run.short_path(&test.path).display().to_string(),
            time: duration(test.duration_ms),
            is_open: is_alone || test.status != Status::Pass,
            notes: notes(test),
            steps: test.steps.iter().enumerate().map(step).collect(),
            stepper,
            pictures: of_kind(ArtifactKind::Difference)
                .chain(of_kind(ArtifactKind::Screenshot).filter(|it| !is_in_trace(it)))
                .map(|artifact| Picture::of(run, test, artifact))
                .collect(),
            console: console.into_iter().map(Happening::summary).collect(),
            failures: failed_requests.len(),
            unlisted_failures: failed_requests
                .into_iter()
                .filter(|it| !is_listed(it))
                .map(Happening::summary)
                .collect(),
            requests,
            excerpts: excerpts("Page text", ArtifactKind::PageText)
                .chain(excerpts("Command's output", ArtifactKind::CommandOutput))
                .chain(excerpts("Verifier's output", ArtifactKind::VerifierOutput))
                .collect(),
        }
    }
}

/// All that is to be said of a test beyond its sentences.
fn notes(test: &TestVerdict) -> Vec<String> {
    let mut notes: Vec<String> = test.problems.iter().map(|it| format!("{}; {}", it.message, it.hint)).collect();
    notes.extend(test.halt.as_ref().map(Outcome::summary));
    if notes.is_empty() && test.failure().is_none() {
        notes.extend(test.reason.clone());
    }
    notes.extend(test.flaky.then(|| test.flakiness()));
    notes.extend(test.notices.iter().cloned());
    notes
}

impl<'a> Sentence<'a> {
    fn of(run: &ReportedRun, sentence: &'a SentenceVerdict, frame: Option<(String, usize)>) -> Self {
        let (plan, result) = (&sentence.plan, sentence.result.as_ref());
        let mut findings = match sentence.outcome() {
            None => Vec::new(),
            Some(Outcome::Held { seen }) if plan.kind == SentenceKind::Action && plan.reading.contains(seen) => {
                Vec::new()
            }
            Some(Outcome::Held { seen }) => vec![("Saw", seen.clone())],
            Some(Outcome::Violated { expected, seen }) => vec![("Expected", expected.clone()), ("Saw", seen.clone())],
            Some(unknown) => vec![("Why", unknown.summary())],
        };
        findings.extend(result.iter().flat_map(|it| &it.notes).map(|note| ("Note", note.clone())));
        findings.extend(result.and_then(|it| it.tier).map(|tier| ("Input", format!("tier {tier}"))));
        findings.extend(plan.pinned.then(|| ("Note", "this reading comes from the test's lock file".to_owned())));
        findings.retain(|(_, text)| !text.is_empty());
        let unreached = || Verdict::new(Tone::Quiet, "not reached");
        Self {
            anchor: sentence.seq.map(|seq| format!("{}-{seq}", run.record.id)),
            frame,
            verdict: sentence.outcome().map_or_else(unreached, |it| Status::of(it).into()),
            text: &plan.text,
            reading: Some(plan.reading.as_str()).filter(|reading| !reading.eq_ignore_ascii_case(&plan.text)),
            place: format!("{}:{}", run.short_path(&plan.place.file).display(), plan.place.line),
            time: result.map(|it| duration(it.duration_ms)),
            findings,
        }
    }
}

impl Request {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.splitn(3, ' ').map(str::to_owned);
        Some(Self { method: words.next()?, status: words.next()?, url: words.next()? })
    }

    fn has_failed(&self) -> bool {
        self.status.parse::<u16>().is_ok_and(|status| status >= 400)
    }
}
