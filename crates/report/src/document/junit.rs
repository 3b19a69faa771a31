//! Runs as JUnit XML: a suite for each, with a case for each criterion, each test file and each item of the gates.

use std::path::Path;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{CriterionStatus, Finding, GateStatus, GateVerdict, RunState, Status, TestVerdict};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::summary::Criterion;
use super::{Document, ReportedRun};
use crate::junit::{problem_case, test_case, unmet_case};
use crate::style::one_line;

pub(super) fn xml(document: &Document) -> Result<String, Problem> {
    let missing = document.missing.iter().map(|what| {
        let mut suite = TestSuite::new("missing");
        suite.add_test_case(problem_case(what, NonSuccessKind::Error, &Problem::new(Code::Incomplete, what, "")));
        suite
    });
    crate::junit::xml(document.runs.iter().map(suite).chain(missing))
}

fn suite(run: &ReportedRun) -> TestSuite {
    let record = &run.record;
    let mut cases: Vec<TestCase> = run.criteria().iter().map(criterion_case).collect();
    cases.extend(run.tests().iter().filter(|test| !test.hidden).map(|test| {
        let shown = TestVerdict { path: run.short_path(&test.path).to_owned(), ..test.clone() };
        let root = record.repository.as_ref().map_or(Path::new(""), |it| &it.baseline.root);
        test_case(&shown, Path::new(record.id.as_str()), root)
    }));
    cases.extend(run.tests().iter().filter(|test| test.hidden).enumerate().map(|(index, test)| {
        case(&format!("hidden test {}", index + 1), test.status, &test.open_reason().unwrap_or_default())
    }));
    cases.extend(run.gates().iter().flat_map(|gates| &gates.results).map(gate_case));
    let check_case = |it: &Finding| case(&format!("{} ({})", it.text, it.authority), it.result, &it.observed);
    cases.extend(record.session.iter().flat_map(|session| &session.checks).map(check_case));
    cases.extend(verdict_case(run, &cases));
    let group = one_line(record.task_id.as_deref().unwrap_or("elenchos"));
    for case in &mut cases {
        case.set_classname(&group);
    }
    let mut suite = TestSuite::new(run.title());
    suite.add_test_cases(cases).set_time(Duration::from_millis(run.duration_ms().unwrap_or_default()));
    suite.add_properties(
        [("runId", record.id.to_string()), ("verdict", run.verdict().word)]
            .iter()
            .map(|(name, value)| (*name, value.as_str())),
    );
    suite.add_properties(record.verified_tree.as_deref().map(|tree| ("verifiedTree", tree)));
    suite
}

/// A case for the run as a whole, where the others would make it look better than it is.
fn verdict_case(run: &ReportedRun, cases: &[TestCase]) -> Option<TestCase> {
    let has_failure = cases
        .iter()
        .any(|case| matches!(case.status, TestCaseStatus::NonSuccess { kind: NonSuccessKind::Failure, .. }));
    let kind = match run.record.status {
        RunState::Verified | RunState::Checked => return cases.is_empty().then(|| case("the run", Status::Pass, "")),
        RunState::Failed if has_failure => return None,
        RunState::Failed => NonSuccessKind::Failure,
        _ => NonSuccessKind::Error,
    };
    let code = run.record.error.as_ref().map_or_else(|| run.verdict().word, |error| error.code.to_string());
    Some(unmet_case("the run", kind, &code, &run.why(), &run.hint().unwrap_or_default()))
}

/// What does not count against the change is a skip, with its reason.
fn gate_case(result: &GateVerdict) -> TestCase {
    let finding = crate::gates::finding(result);
    let (name, text) = (one_line(format!("{}: {}", result.gate, finding.name)), finding.text());
    let mut case = match result.status {
        GateStatus::Pass => case(&name, Status::Pass, ""),
        GateStatus::Fail => unmet_case(&name, NonSuccessKind::Failure, "FAIL", &result.summary(), &text),
        GateStatus::Inconclusive => unmet_case(&name, NonSuccessKind::Error, "INCONCLUSIVE", &result.summary(), &text),
        GateStatus::NotRun | GateStatus::AlreadyBroken | GateStatus::Flaky => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(format!("{}: {}", result.status, one_line(&text)));
            TestCase::new(name, skipped)
        }
    };
    case.set_time(Duration::from_millis(result.duration_ms));
    case
}

fn criterion_case(criterion: &Criterion) -> TestCase {
    let status = match criterion.status {
        CriterionStatus::Pass => Status::Pass,
        CriterionStatus::Fail => Status::Fail,
        CriterionStatus::Unverified => Status::Inconclusive,
    };
    let mut case = case(&format!("{}: {}", criterion.id, criterion.description), status, &criterion.observed);
    if let Some(before) = criterion.before() {
        case.set_system_out(before.word);
    }
    case
}

fn case(name: &str, status: Status, observed: &str) -> TestCase {
    let kind = match status {
        Status::Pass => return TestCase::new(one_line(name), TestCaseStatus::success()),
        Status::Fail => NonSuccessKind::Failure,
        Status::Inconclusive | Status::VerifierError => NonSuccessKind::Error,
    };
    unmet_case(&one_line(name), kind, &status.to_string(), observed, observed)
}
