//! What a test's verdict means to the gates.

use std::fmt::Write;
use std::path::Path;

use elenchos_contract::sentence::{Action, Check, PageAction, PageCheck, Sentence};
use elenchos_contract::{Clause, Meaning, Step};
use elenchos_evidence::{
    ArtifactKind, Defect, FileDigest, Frame, Observation, Outcome, Status, TestVerdict, TrialResult, clip,
};
use elenchos_verifier::TestInput;

use super::plan::TestItems;

/// In characters.
const PAGE_SHOWN: usize = 900;

/// The test's journal lies in `folder`, within that of the `run`.
pub(super) fn of_test(test: &TestVerdict, items: TestItems, folder: &Path, run: &Path) -> Vec<(usize, TrialResult)> {
    let required = test.steps.iter().filter(|step| !step.optional).flat_map(|step| &step.sentences);
    let passed = Some(required.filter(|sentence| sentence.outcome().is_some_and(Outcome::is_held)).count());
    let screenshot = test.screenshot().filter(|_| !test.hidden).map(|file| folder.join(file));
    let path = screenshot.and_then(|file| Some(file.strip_prefix(run).ok()?.to_owned()));
    let ran = |status, defects, duration_ms| {
        // The task's own test has its frames in the run's journal already.
        let is_shown = status != Status::Pass && !test.hidden && folder != run;
        let trace = test.trace.iter().filter(|_| is_shown).map(|frame| moved(frame, folder, run)).collect();
        let path = path.clone();
        TrialResult::Ran(Observation { status, defects, passed, has_skips: false, duration_ms, path, trace })
    };
    let unsaid =
        |it: &Defect| Defect { name: "an error whose details are hidden".into(), detail: String::new(), ..it.clone() };
    let symptoms: Vec<Defect> =
        test.symptoms.iter().map(|it| if test.hidden { unsaid(it) } else { it.clone() }).collect();
    let health = match test.open_reason() {
        _ if !symptoms.is_empty() => ran(Status::Fail, symptoms, 0),
        Some(reason) if test.status == Status::VerifierError || !test.problems.is_empty() => {
            TrialResult::NotRun { reason }
        }
        _ => ran(Status::Pass, Vec::new(), 0),
    };
    let result = |item| (item, ran(test.status, Vec::from_iter(failure(test, folder)), test.duration_ms));
    items.result.map(result).into_iter().chain([(items.health, health)]).collect()
}

/// With the path of its picture starting at the run's folder.
fn moved(frame: &Frame, folder: &Path, run: &Path) -> Frame {
    let prefix = folder.strip_prefix(run).unwrap_or(folder).to_string_lossy().replace('\\', "/");
    let picture = frame.picture.clone().map(|it| FileDigest { path: format!("{prefix}/{}", it.path), ..it });
    Frame { picture, place: None, ..frame.clone() }
}

/// What a test comes to on files whose application does not start.
pub(super) fn without_application(items: TestItems, reason: &str) -> Vec<(usize, TrialResult)> {
    let ran = |status, defects| {
        let (has_skips, duration_ms, path, trace) = Default::default();
        TrialResult::Ran(Observation { status, defects, passed: Some(0), has_skips, duration_ms, path, trace })
    };
    let result = |item| (item, ran(Status::Fail, vec![Defect::new(identity(Status::Fail), reason, "")]));
    items.result.map(result).into_iter().chain([(items.health, ran(Status::Pass, Vec::new()))]).collect()
}

/// Whether a test stops earlier than it did is told by the count of its sentences.
fn identity(status: Status) -> &'static str {
    if status == Status::VerifierError { "not judged" } else { "not passed" }
}

fn failure(test: &TestVerdict, folder: &Path) -> Option<Defect> {
    let (mut name, mut detail) = (test.reason.clone()?, String::new());
    if let Some((heading, rest)) = name.clone().split_once('\n') {
        (name, detail) = (heading.to_owned(), format!("{rest}\n"));
    }
    if let Some(failure) = test.failure() {
        let _ = writeln!(detail, "Step {}: {}", failure.step_index + 1, failure.step.heading);
    }
    detail.extend(test.symptoms.iter().map(|symptom| format!("{}\n", symptom.name)));
    let page = test.artifact(ArtifactKind::PageText).and_then(|file| std::fs::read_to_string(folder.join(file)).ok());
    detail += &clip(&page.unwrap_or_default(), PAGE_SHOWN);
    Some(Defect::new(identity(test.status), name, detail.trim_end()))
}

/// The task's test fails on the baseline, and would never come to an old error beyond that step. This one goes on
/// after each failure, and ends by visiting the page at which the test ended with the change.
pub(super) fn pressing_on(input: &TestInput, last_page: Option<&str>) -> TestInput {
    let mut input = input.clone();
    if let (TestInput::Read(test) | TestInput::Hidden(test), Some(page)) = (&mut input, last_page)
        && let Some(last) = test.steps.last().cloned()
    {
        test.steps.iter_mut().for_each(|step| step.optional = true);
        let go = Sentence::Action(Action::Page(PageAction::GoTo(page.to_owned())));
        let meaning = Meaning::Read(vec![go, Sentence::Check(Check::Page(PageCheck::Loaded))]);
        let clauses = vec![Clause { text: format!("Go to {page}"), place: last.place.clone(), meaning, pinned: false }];
        test.steps.push(Step { heading: "The last page".to_owned(), clauses, optional: false, ..last });
    }
    input
}
