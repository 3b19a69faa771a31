//! Results as JUnit XML, with one case for each test file.

use std::path::Path;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Status, TestVerdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::style::plain;
use crate::tests_text::test_section;

/// `problem` spoiled the run as a whole. It is a case of its own, so that no reader shows such a run as green.
pub fn junit_xml(
    tests: &[TestVerdict],
    problem: Option<&Problem>,
    run_folder: &Path,
    cwd: &Path,
) -> Result<String, Problem> {
    let mut suite = TestSuite::new("elenchos");
    suite.add_test_cases(tests.iter().map(|test| test_case(test, run_folder, cwd)));
    suite.add_test_cases(problem.map(|problem| problem_case("elenchos test", NonSuccessKind::Error, problem)));
    suite.set_time(Duration::from_millis(tests.iter().map(|test| test.duration_ms).sum()));
    xml([suite])
}

pub(crate) fn xml(suites: impl IntoIterator<Item = TestSuite>) -> Result<String, Problem> {
    let mut report = Report::new("elenchos");
    report.add_test_suites(suites);
    report.to_string().map(plain).map_err(|error| {
        Problem::new(Code::Output, format!("the result cannot be written as XML: {error}"), "ask for another format")
    })
}

pub(crate) fn problem_case(name: &str, kind: NonSuccessKind, problem: &Problem) -> TestCase {
    unmet_case(name, kind, &problem.code.to_string(), &problem.message, &problem.hint)
}

/// `word` is an error's code or a verdict.
pub(crate) fn unmet_case(name: &str, kind: NonSuccessKind, word: &str, message: &str, description: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(word).set_message(plain(message)).set_description(plain(description));
    let mut case = TestCase::new(plain(name), status);
    case.set_classname("elenchos");
    case
}

/// Not knowing is an error, never a skip, which CI would count as green.
pub(crate) fn test_case(test: &TestVerdict, run_folder: &Path, cwd: &Path) -> TestCase {
    let mut status = match test.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Inconclusive | Status::VerifierError => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let section = test_section(test, run_folder, cwd).map(|text| anstream::adapter::strip_str(&text).to_string());
    if let Some(reason) = &test.reason {
        let kind = if test.flaky { "FLAKY".to_owned() } else { test.status.to_string() };
        status.set_type(kind).set_message(plain(reason)).set_description(section.clone().unwrap_or_default());
    }
    let path = plain(test.path.display());
    let mut case = TestCase::new(&path, status);
    case.set_classname("elenchos").set_time(Duration::from_millis(test.duration_ms));
    case.extra.insert("file".into(), path.into());
    if let Some(notes) = section.filter(|_| test.status == Status::Pass) {
        case.set_system_out(notes);
    }
    case
}
