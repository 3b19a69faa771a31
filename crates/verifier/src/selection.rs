//! Which of the tests that were found are to run.

use std::collections::HashMap;

use elenchos_base::{Code, Problem};
use elenchos_contract::TestFile;
use elenchos_evidence::{RunKind, RunStore, Status};
use regex::{Regex, RegexBuilder};

use crate::TestInput;

/// A test has to meet every condition that is given.
pub struct Selection {
    /// Any one of them will do.
    tags: Vec<String>,
    pattern: Option<Regex>,
    only_failed: bool,
}

impl Selection {
    pub fn new(tags: &[String], pattern: Option<&str>, only_failed: bool) -> Result<Self, Problem> {
        let pattern = pattern.map(|pattern| RegexBuilder::new(pattern).case_insensitive(true).build());
        let pattern = pattern.transpose().map_err(|error| {
            let hint = "put a backslash before a character such as `(` that stands for itself";
            Problem::new(Code::Usage, format!("--grep is not a regular expression: {error}"), hint)
        })?;
        Ok(Self { tags: tags.iter().map(|tag| tag.trim().to_lowercase()).collect(), pattern, only_failed })
    }

    /// A file that cannot be read has no tags or headings to go by. It stays, so that it is not skipped in silence.
    pub fn apply(&self, mut tests: Vec<TestInput>, runs: &RunStore) -> Result<Vec<TestInput>, Problem> {
        let found = tests.len();
        tests.retain(|test| test.file().is_none_or(|test| self.fits(test)));
        if self.only_failed {
            let results = latest_results(runs, &tests);
            tests.retain(|test| results.get(&test.id()).is_some_and(|status| *status != Status::Pass));
        }
        if tests.is_empty() {
            let message = format!("none of the {found} tests that were found is selected");
            return Err(Problem::new(Code::NoTests, message, "check --tags, --grep and --failed, or leave them out"));
        }
        Ok(tests)
    }

    fn fits(&self, test: &TestFile) -> bool {
        let headings = test.steps.iter().flat_map(|step| step.imported_by.iter().chain([&step.heading]));
        let path = test.path.to_string_lossy();
        let mut names = headings.map(String::as_str).chain([&*path]);
        (self.tags.is_empty() || self.tags.iter().any(|tag| test.settings.tags.contains(tag)))
            && self.pattern.as_ref().is_none_or(|pattern| names.any(|name| pattern.is_match(name)))
    }
}

/// How each test went the last time that `elenchos test` ran it, which need not have been the last run.
fn latest_results(runs: &RunStore, tests: &[TestInput]) -> HashMap<String, Status> {
    let wanted: Vec<String> = tests.iter().map(TestInput::id).collect();
    let mut results = HashMap::new();
    for record in runs.ids().iter().filter_map(|id| runs.load(id).ok()).filter(|it| it.kind == RunKind::Test) {
        for test in record.attempts.into_iter().flat_map(|attempt| attempt.verification.tests) {
            results.entry(test.id).or_insert(test.status);
        }
        if wanted.iter().all(|id| results.contains_key(id)) {
            break;
        }
    }
    results
}
