//! A run of test files with no task: starts the application if they need it, runs them, and keeps the record.

mod standby;

use elenchos_base::Problem;
use elenchos_contract::{Criterion, TestFile};
use elenchos_evidence::{
    ApplicationRecord, Journal, Judgement, OpenRun, Outcome, RunKind, RunRecord, RunStore, ShardRecord, interrupted,
    judge,
};
use elenchos_host::git::Git;
use elenchos_project::{ApplicationSettings, CommandLine, Isolation, Project};
pub use standby::Standby;
use standby::Waiting;
use tokio_util::sync::CancellationToken;

use crate::{Application, StartError, TestEnvironment, TestInput, TestSet, Verifier, redactor_for};

pub struct Suite<'a> {
    pub project: &'a Project,
    pub verifier: Verifier,
    pub setup: Option<TestInput>,
    pub tests: Vec<TestInput>,
    /// Those of a task, if the tests are to be judged by one.
    pub criteria: &'a [Criterion],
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
        waiting: &mut Option<Waiting>,
        watch: impl FnOnce(&Journal, Option<&CommandLine>),
    ) -> Result<SuiteResult, Problem> {
        // The set-up test is usually among those that were found, and runs only once.
        let setup = self.setup.as_ref().map(TestInput::id);
        self.tests.retain(|test| Some(test.id()) != setup);
        let runnable = self.runnable();
        runnable.iter().try_for_each(|test| self.verifier.preflight(test))?;
        let url = self.verifier.options.application_url(&runnable);
        let settings = self.application_to_start(&runnable)?;

        let isolation = Isolation::open_for_tests(self.project).await?;
        let waiting = Waiting::take(waiting, settings.as_ref()).await;
        let launcher = waiting.as_ref().map_or_else(|| isolation.in_checkout(), |it| Ok(it.env.launcher.clone()))?;
        let redactor = redactor_for(self.readable(), self.project);
        let head = self.head(&runnable).await;
        let mut open =
            RunStore::new(self.project.runs_folder()).begin(RunKind::Test, &self.project.config_path, redactor)?;
        open.record.head = head;
        self.shard.iter().try_for_each(|shard| open.join_shard(shard))?;
        open.record.isolation = isolation.record();
        let record = ApplicationRecord {
            external: url.is_some() && settings.as_ref().is_none_or(ApplicationSettings::is_external),
            url: url.map(|url| url.to_string()),
            ..ApplicationRecord::default()
        };
        let settings = settings.filter(|_| waiting.is_none());
        watch(open.journal(), settings.as_ref().and_then(|settings| settings.start.as_ref()));

        let (root, artifacts) = (self.project.root.clone(), open.attempt_folder(1));
        let mut env = TestEnvironment::new(&self.verifier, launcher, root, open.journal(), artifacts, self.cancel);
        env.application = waiting.as_ref().and_then(|waiting| waiting.env.application.clone());
        let started = env.start(settings, &runnable).await;
        let set = TestSet { setup: self.setup.as_ref(), tests: &self.tests, criteria: self.criteria };
        match started {
            Ok(()) => env.verify(set).await,
            Err(_) => env.abandon(set, &Outcome::fault("not run, since the application did not start")),
        }
        let record = env.application().map_or(record, Application::record);
        let error = started.and(env.finish().await).err();
        waiting.iter().for_each(|waiting| waiting.hand_over_logs(&env));
        self.conclude(open, record, error)
    }

    fn readable(&self) -> impl Iterator<Item = &TestFile> {
        self.setup.iter().chain(&self.tests).filter_map(TestInput::file)
    }

    fn runnable(&self) -> Vec<&TestFile> {
        self.readable().filter(|test| self.verifier.obstacles(test).is_empty()).collect()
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

    fn application_to_start(&self, runnable: &[&TestFile]) -> Result<Option<ApplicationSettings>, Problem> {
        let options = &self.verifier.options;
        let is_asked_for = options.start.is_some() || options.application.reset.is_some();
        let is_needed = runnable.iter().any(|test| is_asked_for || self.verifier.needs(test).application);
        if is_needed { options.application_to_start(runnable) } else { Ok(None) }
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
