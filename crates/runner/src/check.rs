//! `check`: the gates alone, with no task.

use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::RunRecord;
use elenchos_host::Launcher;
use elenchos_project::{Isolation, Project, SHARE_DATABASE, Settings};
use elenchos_verifier::{ExploreOptions, Verifier};
use tokio_util::sync::CancellationToken;

use crate::{Sealed, Watcher};

#[derive(Debug, Clone)]
pub struct Check {
    /// The commit to compare with, if not the usual one.
    pub base: Option<String>,
    pub exploring: ExploreOptions,
}

impl Default for Check {
    fn default() -> Self {
        let budget = Duration::from_secs(Self::BUDGET_SECONDS.into());
        Self { base: None, exploring: ExploreOptions { budget, may_write: false, saves_tests: false } }
    }
}

impl Check {
    pub const BUDGET_SECONDS: u32 = 60;

    /// An error means that no run began.
    pub async fn run(
        &self,
        project: &Project,
        launcher: &Launcher,
        cancel: &CancellationToken,
        watcher: Watcher<'_>,
    ) -> Result<RunRecord, Problem> {
        self.require_own_application(&project.settings)?;
        let sealed = Sealed::without_task(project)?;
        let verifier = Verifier::builtin(launcher, (&project.settings).into());
        let isolation = sealed.hiding_tests(Isolation::open(project).await?);
        let mut runner = sealed.runner(&isolation, &verifier, cancel, watcher);
        runner.exploring = Some(self.exploring);
        Box::pin(runner.check(sealed.checkout(launcher).await?, self.base.as_deref())).await
    }

    fn require_own_application(&self, settings: &Settings) -> Result<(), Problem> {
        let application = &settings.application;
        if application.is_external() {
            let message = "check starts the application with and without the change, so it cannot use an external one";
            return Err(Problem::new(
                Code::ConfigIncomplete,
                message,
                "set `application.start`, and take `external` out",
            ));
        }
        if application.url.is_some() {
            application.require_server()?;
        }
        let is_shared = settings.workspace.databases.values().any(|choice| choice == SHARE_DATABASE)
            || application.servers().iter().any(|server| server.is_external());
        if self.exploring.may_write && is_shared {
            let message =
                "--submit writes only to what Elenchos has made, and the settings share a database or a service";
            return Err(Problem::new(Code::Usage, message, "leave --submit out, so that writes are held"));
        }
        Ok(())
    }
}
