//! The `verification` section.

use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::{Json, Problem};
use elenchos_contract::{BrowserSettings, HttpCredentials, Locale, Permission, TimeZone};
use serde_json::{Value, json};

use super::MAX_OUTPUT_BYTES;
use super::format::{
    Choice, Format, Milliseconds, Named, OneOrMore, PortablePath, Seconds, whole_number, whole_number_schema,
};
use crate::{CommandLine, Environment, Globs};

const MOST_REPAIRS: u32 = 10;

section! {
    /// The tests that `testFile` and `hiddenTests` select are approved as part of the contract.
    pub struct VerificationSettings {
        /// Who judges.
        "verifier" approved pub verifier: VerifierKind as Choice = VerifierKind::Auto,
        /// A headless shell, Chromium, Chrome or Edge.
        "browser" approved pub browser: Option<PathBuf>,
        /// Kane's path.
        "command" approved pub command: Option<String>,
        /// How often a FAIL goes back to the agent.
        "maxRepairAttempts" free pub max_repair_attempts: u32 as Repairs = 2,
        /// Sends an application that does not start back to the agent.
        "repairStartupFailures" free pub repair_startup_failures: bool,
        /// Checks the baseline first, and gives the agent its failure.
        "verifyBeforeImplement" free pub verify_before_implement: bool,
        /// The limit on one run of a test.
        "timeoutSeconds" approved pub timeout: Duration as Seconds = Duration::from_secs(150),
        /// false shows the browser's window.
        "headless" free pub headless: bool = true,
        /// The browser's time zone, such as Europe/Oslo. Without this key, UTC.
        "timezone" approved pub timezone: Option<TimeZone>,
        /// The browser's language, such as de-DE. Without this key, en-US.
        "locale" approved pub locale: Option<Locale>,
        /// What pages may do without asking.
        "permissions" approved pub permissions: Vec<Permission> as OneOrMore,
        /// For an application behind Basic authentication.
        "httpCredentials" free pub http_credentials: Option<HttpCredentials>,
        /// Where the system denies the browser its sandbox, starts it without.
        "allowUnsandboxedBrowser" free pub allow_unsandboxed_browser: bool,
        /// Keeps the worktree after the run.
        "retainWorkspace" free pub retain_workspace: bool,
        /// The project's own checks. Without this key they are detected; [] turns them off.
        "checks" approved pub checks: Option<Vec<CommandLine>>,
        /// The limit on one run of a check.
        "checkTimeoutSeconds" approved pub check_timeout: Duration as Seconds = Duration::from_secs(600),
        /// Patterns of the other tests that must still pass. Without this key, all of them.
        "otherTests" approved pub other_tests: Option<Globs>,
        /// Compares the application's pages with and without the change, as the last gate.
        "explore" approved pub explore: bool = true,
        /// How long that gate may explore.
        "exploreSeconds" approved pub explore_budget: Duration as Seconds = Duration::from_secs(15),
        /// Parts of the exceptions, 5xx replies and findings on pages that do not count against a change.
        "allowErrors" approved pub allowed_errors: Vec<String> as OneOrMore,
        /// Patterns of files that may not change during a run, besides the usual ones of tests.
        "protect" approved pub protect: Globs,
        /// A test that signs in once for all others, from the project root.
        "setupTest" approved pub setup_test: Option<PathBuf>,
        /// Files or folders of tests that the agent never sees.
        "hiddenTests" free pub hidden_tests: Vec<PathBuf> as OneOrMore<PortablePath>,
        /// How long `run --prove` may spend on reverting hunks.
        "proveBudgetSeconds" free pub prove_budget: Duration as Seconds = Duration::from_secs(180),
        /// The test for tasks that name none, from the project root.
        "testFile" free pub test_file: Option<PathBuf>,
        /// Added to the environment of `reset`, of checks and of `Run` sentences.
        "env" approved pub env: Environment,
        /// The most that Kane may print.
        "maxOutputBytes" free pub max_output_bytes: usize = MAX_OUTPUT_BYTES,
        /// The limit on each call that writes or resolves a test.
        "authoringTimeoutMs" free pub authoring_timeout: Duration as Milliseconds = Duration::from_secs(180),
    }
}

impl VerificationSettings {
    pub fn browser_settings(&self) -> BrowserSettings {
        BrowserSettings {
            timezone: self.timezone,
            locale: self.locale.clone(),
            permissions: Some(self.permissions.clone()),
            http_credentials: self.http_credentials.clone(),
            ..BrowserSettings::default()
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum VerifierKind {
    Builtin,
    Kane,
    /// Built in for a test that it can read, else Kane if that is installed.
    Auto,
}

impl Named for VerifierKind {}

struct Repairs;

format_of! {
    u32 as Repairs,
    schema: whole_number_schema(0, MOST_REPAIRS),
    read: |it| whole_number(it, 0, MOST_REPAIRS),
    write: |it| json!(it),
}
