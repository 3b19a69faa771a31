//! What waits between the suites of one process: the browser, and an application that no test has used yet.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use elenchos_contract::Problem;
use elenchos_evidence::{Journal, OpenRun};
use elenchos_host::Launcher;
use elenchos_host::scratch::Scratch;
use elenchos_project::{ApplicationSettings, CommandLine, Isolation};

use super::{Suite, SuiteResult};
use crate::browsers::Browsers;
use crate::{Application, redactor_for};

pub struct Warmth {
    browsers: Arc<Browsers>,
    /// The setting with which those were started.
    browser: Option<PathBuf>,
    standby: Option<Standby>,
}

/// An application that was started before its run had a folder.
pub(super) struct Standby {
    application: Option<Application>,
    settings: ApplicationSettings,
    pub launcher: Launcher,
    scratch: Scratch,
}

const LOGS: &str = "logs";

impl Default for Warmth {
    fn default() -> Self {
        Self { browsers: Arc::new(Browsers::kept()), browser: None, standby: None }
    }
}

impl Warmth {
    /// As [`Suite::run`].
    pub async fn run(
        &mut self,
        mut suite: Suite<'_>,
        watch: impl FnOnce(&Journal, Option<&CommandLine>),
    ) -> Result<SuiteResult, Problem> {
        self.lend_browsers(&mut suite).await;
        suite.run_with(&mut self.standby, watch).await
    }

    /// Gets ready for any of the tests of `suite`. What fails here is met again, and reported, by the run.
    pub async fn prepare(&mut self, mut suite: Suite<'_>) {
        self.lend_browsers(&mut suite).await;
        let (tests, is_wanted) = (suite.runnable(), self.standby.is_none());
        let standing_by = async { if is_wanted { Standby::start(&suite).await } else { None } };
        let (_, standby) = tokio::join!(suite.cancel.run_until_cancelled(suite.judge().warm_up(&tests)), standing_by);
        self.standby = self.standby.take().or(standby);
    }

    /// For when its files have changed.
    pub async fn end_application(&mut self) {
        Standby::take(&mut self.standby, None).await;
    }

    pub async fn close(mut self) {
        self.end_application().await;
        self.browsers.close().await;
    }

    async fn lend_browsers(&mut self, suite: &mut Suite<'_>) {
        if self.browser != suite.verifier.options.browser {
            self.browsers.close().await;
            self.browser.clone_from(&suite.verifier.options.browser);
        }
        suite.verifier.browsers = Arc::clone(&self.browsers);
    }
}

impl Standby {
    async fn start(suite: &Suite<'_>) -> Option<Self> {
        let tests = suite.runnable();
        // A desktop program is started again for each test anyway.
        if suite.verifier.options.desktop_for(suite.readable()).is_some() {
            return None;
        }
        let settings = suite.application_settings(&tests, suite.url(&tests)).ok()??;
        let launcher = Isolation::open_for_tests(suite.project).await.ok()?.in_checkout().ok()?;
        let scratch = Scratch::new().ok()?;
        let journal = Journal::create(scratch.path(), redactor_for(suite.readable(), suite.project)).ok()?;
        let started = suite.start_application(&journal, scratch.path().join(LOGS), &launcher, settings.clone()).await;
        Some(Self { application: Some(started.ok()?), settings, launcher, scratch })
    }

    /// Empties `slot`. Its application is ended, unless it is still up and is the one that is `wanted`.
    pub async fn take(slot: &mut Option<Self>, wanted: Option<&ApplicationSettings>) -> Option<(Self, Application)> {
        let mut standby = slot.take()?;
        let application = standby.application.take()?;
        if wanted == Some(&standby.settings) && application.crash().is_none() {
            return Some((standby, application));
        }
        let _ = application.finish().await;
        None
    }

    /// They are scrubbed again, since the run may know of more secrets. No verdict rests on them.
    pub fn hand_over_logs(&self, open: &OpenRun) {
        let folder = open.attempt_folder(1);
        for log in fs::read_dir(self.scratch.path().join(LOGS)).into_iter().flatten().flatten() {
            let bytes = fs::read(log.path()).unwrap_or_default();
            let text = open.journal().redactor().scrub(&String::from_utf8_lossy(&bytes));
            let _ = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(log.file_name()), text));
        }
    }
}
