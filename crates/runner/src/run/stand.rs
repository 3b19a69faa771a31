//! Where a contract is tried on some files: the place that they run in, and the journal that hears of it.

use std::path::PathBuf;

use elenchos_contract::Problem;
use elenchos_evidence::Journal;
use elenchos_host::Launcher;
use elenchos_verifier::{Application, ApplicationSpec, BuiltinOptions, Job, TestInput};

use super::Runner;

pub(super) struct Stand<'a> {
    pub runner: Runner<'a>,
    /// For all that runs among the files.
    pub launcher: Launcher,
    pub journal: Journal,
    /// The project's root among the files.
    pub folder: PathBuf,
    /// Gets logs and screenshots. It lies within the journal's folder.
    pub artifacts: PathBuf,
}

impl Stand<'_> {
    /// `None` for a project with no application, such as a library.
    pub async fn start_application(&self) -> Result<Option<Application>, Problem> {
        self.runner.warm_up_during(self.start()).await
    }

    async fn start(&self) -> Result<Option<Application>, Problem> {
        let runner = self.runner;
        let settings = &runner.project.settings.application;
        if settings.start.is_none() && !settings.is_external() && settings.services.is_empty() {
            return Ok(None);
        }
        let spec = ApplicationSpec {
            launcher: self.launcher.clone(),
            settings: settings.clone(),
            folder: self.folder.clone(),
            log_folder: self.artifacts.clone(),
            journal: self.journal.clone(),
            cancel: runner.cancel.clone(),
            desktop: BuiltinOptions::from(&runner.project.settings).desktop_for(runner.tests()),
        };
        Ok(Some(Application::start(spec).await?))
    }

    /// Runs the tests and stops the application. Fails if it was not the one that answered.
    pub async fn verify(&self, application: Option<&Application>) -> Result<(), Problem> {
        let Runner { contract, setup, verifier, cancel, .. } = self.runner;
        let setup = setup.cloned().map(TestInput::Read);
        let hidden = contract.hidden.iter().cloned().map(TestInput::Hidden);
        let tests: Vec<TestInput> = [TestInput::Read(contract.test.clone())].into_iter().chain(hidden).collect();
        let job = Job {
            launcher: &self.launcher,
            bounds: None,
            setup: setup.as_ref(),
            tests: &tests,
            criteria: &contract.task.acceptance_criteria,
            application,
            folder: &self.folder,
            journal: &self.journal,
            artifacts: &self.artifacts,
            cancel,
        };
        verifier.verify(job).await;
        match application {
            Some(application) => Ok(application.finish().await?),
            None => Ok(()),
        }
    }
}

/// Whether the files themselves are the likely reason that no test could run.
pub(crate) fn is_start_failure(code: &str) -> bool {
    matches!(code, "APP_EXITED" | "APP_NOT_READY" | "APP_START_FAILED" | "SETUP_FAILED")
}
