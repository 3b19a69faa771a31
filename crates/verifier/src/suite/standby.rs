//! What waits between the suites of one process: the browser, and an application that no test has used yet.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_contract::TestFile;
use elenchos_evidence::Journal;
use elenchos_host::scratch::Scratch;
use elenchos_project::{ApplicationSettings, CommandLine, Isolation};

use super::{Suite, SuiteResult};
use crate::browsers::Browsers;
use crate::{Application, TestEnvironment, redactor_for};

pub struct Standby {
    browsers: Arc<Browsers>,
    /// The setting with which those were started.
    browser: Option<PathBuf>,
    waiting: Option<Waiting>,
}

/// An application that was started before its run had a folder.
pub(super) struct Waiting {
    pub env: TestEnvironment,
    settings: ApplicationSettings,
    /// Holds the journal and the logs.
    _scratch: Scratch,
}

impl Default for Standby {
    fn default() -> Self {
        Self { browsers: Arc::new(Browsers::kept()), browser: None, waiting: None }
    }
}

impl Standby {
    /// As [`Suite::run`].
    pub async fn run(
        &mut self,
        mut suite: Suite<'_>,
        watch: impl FnOnce(&Journal, Option<&CommandLine>),
    ) -> Result<SuiteResult, Problem> {
        self.lend_browsers(&mut suite).await;
        suite.run_with(&mut self.waiting, watch).await
    }

    /// Gets ready for any of the tests of `suite`. What fails here is met again, and reported, by the run.
    pub async fn prepare(&mut self, mut suite: Suite<'_>) {
        self.lend_browsers(&mut suite).await;
        let tests = suite.runnable();
        if self.waiting.is_none() {
            self.waiting = Waiting::start(&suite, &tests).await;
        }
        suite.cancel.run_until_cancelled(self.browsers.warm_up(&suite.verifier, &tests)).await;
    }

    /// Ends the application that waits, whose files have changed.
    pub async fn end_application(&mut self) {
        Waiting::take(&mut self.waiting, None).await;
    }

    pub async fn close(mut self) {
        self.end_application().await;
        self.browsers.close().await;
    }

    async fn lend_browsers(&mut self, suite: &mut Suite<'_>) {
        let wanted = &suite.verifier.options.verification.browser;
        if self.browser != *wanted {
            self.browsers.close().await;
            self.browser.clone_from(wanted);
        }
        suite.verifier.browsers = Arc::clone(&self.browsers);
    }
}

impl Waiting {
    async fn start(suite: &Suite<'_>, tests: &[&TestFile]) -> Option<Self> {
        let Suite { project, verifier, cancel, .. } = suite;
        // A desktop program is started again for each test anyway.
        if verifier.options.desktop_for(suite.readable()).is_some() {
            return None;
        }
        let settings = suite.application_to_start(tests).ok()??;
        let launcher = Isolation::open_for_tests(project).await.ok()?.in_checkout().ok()?;
        let scratch = Scratch::new().ok()?;
        let journal = Journal::create(scratch.path(), redactor_for(suite.readable(), project)).ok()?;
        let logs = scratch.path().join("logs");
        let mut env = TestEnvironment::new(verifier, launcher, project.root.clone(), &journal, logs, cancel);
        env.start(Some(settings.clone()), &[]).await.ok()?;
        Some(Self { env, settings, _scratch: scratch })
    }

    /// Empties `slot`. Its application is ended, unless it is still up and is the one that is `wanted`.
    pub async fn take(slot: &mut Option<Self>, wanted: Option<&ApplicationSettings>) -> Option<Self> {
        let waiting = slot.take()?;
        if wanted == Some(&waiting.settings) && waiting.env.application().and_then(Application::crash).is_none() {
            return Some(waiting);
        }
        let _ = waiting.env.finish().await;
        None
    }

    /// The logs are scrubbed again, since the run may know of more secrets. No verdict rests on them.
    pub fn hand_over_logs(&self, run: &TestEnvironment) {
        let folder = &run.artifacts;
        for log in fs::read_dir(&self.env.artifacts).into_iter().flatten().flatten() {
            let bytes = fs::read(log.path()).unwrap_or_default();
            let text = run.journal.redactor().scrub(&String::from_utf8_lossy(&bytes));
            let _ = fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(log.file_name()), text));
        }
    }
}
