//! A run of test files with no task: starts the application if they need it, runs them, and keeps the record.

mod warm;

use std::path::PathBuf;

use elenchos_contract::{Criterion, Problem, TestFile};
use elenchos_evidence::{
    ApplicationRecord, Journal, Judgement, OpenRun, Outcome, RunKind, RunRecord, RunStore, ShardRecord, interrupted,
    judge,
};
use elenchos_host::Launcher;
use elenchos_host::git::Git;
use elenchos_project::{AppUrl, ApplicationSettings, CommandLine, Isolation, Project};
use tokio_util::sync::CancellationToken;
use warm::Standby;
pub use warm::Warmth;

use crate::{Application, ApplicationSpec, Builtin, Job, KaneVerifier, StartError, TestInput, Verifier, redactor_for};

pub struct Suite<'a> {
    pub project: &'a Project,
    pub verifier: Builtin,
    /// Takes the built-in verifier's place.
    pub kane: Option<KaneVerifier>,
    pub setup: Option<TestInput>,
    pub tests: Vec<TestInput>,
    /// Those of a task, if the tests are to be judged by one.
    pub criteria: &'a [Criterion],
    /// The start command from the command line, which beats that of the settings.
    pub start: Option<CommandLine>,
    /// The part of a longer list that `tests` are.
    pub shard: Option<ShardRecord>,
    pub cancel: &'a CancellationToken,
}

pub struct SuiteResult {
    pub judgement: Judgement,
    pub record: RunRecord,
    /// What spoiled the run as a whole. With one, the judgement is no verdict.
    pub problem: Option<Problem>,
}

impl Suite<'_> {
    /// `watch` is shown the journal as soon as there is one, and the command that is about to be started.
    pub async fn run(self, watch: impl FnOnce(&Journal, Option<&CommandLine>)) -> Result<SuiteResult, Problem> {
        self.run_with(&mut None, watch).await
    }

    async fn run_with(
        mut self,
        standby: &mut Option<Standby>,
        watch: impl FnOnce(&Journal, Option<&CommandLine>),
    ) -> Result<SuiteResult, Problem> {
        // The set-up test is usually among those that were found, and runs only once.
        let setup = self.setup.as_ref().map(TestInput::id);
        self.tests.retain(|test| Some(test.id()) != setup);
        let runnable = self.runnable();
        runnable.iter().try_for_each(|test| self.judge().preflight(test))?;
        let url = self.url(&runnable);
        let settings = self.application_settings(&runnable, url.clone())?;

        let isolation = Isolation::open_for_tests(self.project).await?;
        let (standby, waiting) = Standby::take(standby, settings.as_ref()).await.unzip();
        let launcher = standby.as_ref().map_or_else(|| isolation.in_checkout(), |it| Ok(it.launcher.clone()))?;
        let redactor = redactor_for(self.readable(), self.project);
        let head = self.head(&runnable).await;
        let mut open =
            RunStore::new(self.project.runs_folder()).begin(RunKind::Test, &self.project.config_path, redactor)?;
        open.record.head = head;
        self.shard.iter().try_for_each(|shard| open.join_shard(shard))?;
        open.record.isolation = isolation.record();
        watch(
            open.journal(),
            settings.as_ref().filter(|_| waiting.is_none()).and_then(|settings| settings.start.as_ref()),
        );
        let record = ApplicationRecord {
            url: url.as_ref().map(AppUrl::to_string),
            external: url.is_some() && settings.as_ref().is_none_or(ApplicationSettings::is_external),
            ..ApplicationRecord::default()
        };
        let starting = async {
            let Some(settings) = settings.filter(|_| waiting.is_none()) else { return Ok(waiting) };
            self.start_application(open.journal(), open.attempt_folder(1), &launcher, settings).await.map(Some)
        };
        let started = self.judge().warm_up_during(&runnable, self.cancel, starting).await;
        let application = started.as_ref().ok().and_then(Option::as_ref);
        let job = Job {
            launcher: &launcher,
            bounds: None,
            setup: self.setup.as_ref(),
            tests: &self.tests,
            criteria: self.criteria,
            application,
            folder: &self.project.root,
            journal: open.journal(),
            artifacts: &open.attempt_folder(1),
            cancel: self.cancel,
        };
        match &started {
            Ok(_) => self.judge().verify(job).await,
            Err(_) => self.verifier.abandon(job, &Outcome::fault("not run, since the application did not start")),
        }
        let record = application.map_or(record, Application::record);
        let error = match started {
            Ok(Some(application)) => application.finish().await.err(),
            other => other.err(),
        };
        standby.iter().for_each(|standby| standby.hand_over_logs(&open));
        self.conclude(open, record, error)
    }

    fn readable(&self) -> impl Iterator<Item = &TestFile> {
        self.setup.iter().chain(&self.tests).filter_map(TestInput::file)
    }

    fn runnable(&self) -> Vec<&TestFile> {
        self.readable().filter(|test| self.obstacles(test).is_empty()).collect()
    }

    /// Only coverage and the merging of shards need it, so other tests do not wait for git.
    async fn head(&self, tests: &[&TestFile]) -> Option<String> {
        let covers = tests.iter().flat_map(|test| &test.steps).any(|step| step.heading.contains("@verifies"));
        if !covers && self.shard.is_none() {
            return None;
        }
        let git = Git::new(&self.verifier.launcher, self.project.git_root.as_ref()?);
        git.call(["rev-parse", "--verify", "--quiet", "HEAD"]).optional_text().await.ok()?
    }

    fn judge(&self) -> &dyn Verifier {
        self.kane.as_ref().map_or(&self.verifier, |kane| kane)
    }

    fn obstacles(&self, test: &TestFile) -> Vec<Problem> {
        self.kane.as_ref().map_or_else(|| self.verifier.obstacles(test), |kane| kane.obstacles(test))
    }

    /// What to start, if anything. A fixed address on the command line means that the user runs the application.
    fn application_settings(
        &self,
        runnable: &[&TestFile],
        url: Option<AppUrl>,
    ) -> Result<Option<ApplicationSettings>, Problem> {
        let (options, configured) = (&self.verifier.options, &self.project.settings.application);
        let is_needed = options.reset.is_some() || runnable.iter().any(|test| self.judge().needs(test).application);
        let is_ours = options.url.as_ref().is_none_or(AppUrl::wants_free_port);
        if runnable.is_empty() || !(self.start.is_some() || (is_needed && is_ours)) {
            return Ok(None);
        }
        let start = self.start.clone().or_else(|| configured.start.clone());
        let settings = ApplicationSettings { start, url, ..configured.clone() };
        if settings.url.as_ref().is_some_and(AppUrl::wants_free_port) {
            settings.require_server()?;
        }
        Ok(Some(settings).filter(|settings| settings.start.is_some() || !settings.services.is_empty()))
    }

    fn url(&self, runnable: &[&TestFile]) -> Option<AppUrl> {
        let options = &self.verifier.options;
        let of_a_test = || runnable.iter().find_map(|test| self.verifier.start_address(test, None).ok().flatten());
        options.url.clone().or_else(|| options.default_url.clone()).or_else(of_a_test)
    }

    async fn start_application(
        &self,
        journal: &Journal,
        log_folder: PathBuf,
        launcher: &Launcher,
        settings: ApplicationSettings,
    ) -> Result<Application, StartError> {
        let spec = ApplicationSpec {
            launcher: launcher.clone(),
            settings,
            folder: self.project.root.clone(),
            log_folder,
            journal: journal.clone(),
            cancel: self.cancel.clone(),
            desktop: self.verifier.options.desktop_for(self.readable()),
        };
        Application::start(spec).await
    }

    fn conclude(
        &self,
        open: OpenRun,
        application: ApplicationRecord,
        error: Option<StartError>,
    ) -> Result<SuiteResult, Problem> {
        let problem = if self.cancel.is_cancelled() { Some(interrupted()) } else { error.map(Problem::from) };
        let problem = problem.map(|it| Problem { message: open.journal().redactor().scrub(&it.message), ..it });
        problem.iter().for_each(|problem| open.halt(problem.clone()));
        let judgement = judge(&open.entries()?);
        Ok(SuiteResult { judgement, record: open.conclude_test(Some(application))?, problem })
    }
}
