//! The files that a project's tests consist of, by their usual names.

use crate::{Globs, VerificationSettings};

const TESTS: [&str; 17] = [
    "test/",
    "tests/",
    "__tests__/",
    "__snapshots__/",
    "spec/",
    "e2e/",
    "cypress/",
    "*.test.*",
    "*.spec.*",
    "test_*.py",
    "*_test.py",
    "tests.py",
    "*_test.go",
    "*_test.rb",
    "*_spec.rb",
    "*_test.md",
    "*_phrases.md",
];

const RUNNER_SETTINGS: [&str; 5] = [
    "{jest,vitest,playwright,cypress,ava,web-test-runner}.{config,setup,workspace}.*",
    "{setupTests.*,karma.conf.*,.mocharc,.mocharc.*,.taprc,.rspec}",
    "{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini}",
    "{phpunit.xml,phpunit.xml.dist}",
    "nextest.toml",
];

/// Files that say which tests run, among much else.
const SHARED_SETTINGS: [&str; 3] = ["vite.config.*", "bunfig.toml", "Cargo.toml"];

/// Files that say how strict a linter or a type check is.
const CHECKER_SETTINGS: [&str; 2] =
    ["{tsconfig*.json,eslint.config.*,.eslintrc*,.eslintignore,biome.json}", "{ruff.toml,.ruff.toml,mypy.ini,.flake8}"];

impl VerificationSettings {
    /// What may not change during a run. `protect` comes last, so that its `!` can take a usual pattern back.
    pub fn protected(&self) -> Globs {
        let usual = TESTS.iter().chain(&RUNNER_SETTINGS).map(|pattern| (*pattern).to_owned());
        Globs::lenient(usual.chain(self.protect.patterns()))
    }
}

/// Files by which a change could keep existing tests from running.
pub fn test_selectors() -> Globs {
    Globs::lenient(RUNNER_SETTINGS.iter().chain(&SHARED_SETTINGS))
}

/// Files by which a change could make a linter or a type check more lenient.
pub fn checker_settings() -> Globs {
    Globs::lenient(CHECKER_SETTINGS)
}
