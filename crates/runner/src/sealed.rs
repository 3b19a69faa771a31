//! A task with all that it is judged by, read once. Every way of verifying a task starts here.

pub(crate) mod hidden;
mod terms;

use std::path::Path;

use elenchos_agents::Agent;
use elenchos_base::{Problem, sha256_hex};
use elenchos_contract::{Contract, LoadOptions, Task, TestFile, VariableSources};
use elenchos_evidence::{LogicFinding, RunRecord, ShardRecord, WorkspaceKind, interrupted};
use elenchos_host::Launcher;
use elenchos_project::{CommandLine, Isolation, Project};
use elenchos_verifier::{ExploreOptions, Verifier};
use tokio_util::sync::CancellationToken;

use crate::logic::TaskLogic;
use crate::other_tests::OtherTests;
use crate::run::{RunOptions, Runner, Watcher};

#[derive(Debug, Clone)]
pub struct Sealed {
    project: Project,
    contract: Contract,
    setup: Option<TestFile>,
    logic: Option<TaskLogic>,
    warnings: Vec<String>,
    shard: Option<ShardRecord>,
    others: OtherTests,
    checks: Vec<CommandLine>,
    verify_options: VerifyOptions,
}

/// How [`Sealed::verify`] goes about it.
#[derive(Debug, Clone, Default)]
pub struct VerifyOptions {
    /// Runs the application in the user's own folder, and not in a worktree.
    pub in_place: bool,
    /// The commit that the gates compare the files with, if not the usual one.
    pub base: Option<String>,
    /// An agent asks for it, so a pass is UNATTESTED unless the user has approved the contract.
    pub needs_approval: bool,
}

impl Sealed {
    /// Reads the task at `task`, its test and the project's set-up test. None may lie outside the repository.
    pub fn load(project: &Project, task: &Path) -> Result<Self, Problem> {
        let (options, warnings) = load_options(project)?;
        let default_test = project.settings.verification.test_file.as_deref();
        let contract = Contract::seal(task, default_test, &project.root, repository_of(project), &options);
        Self::of(project, contract.map_err(Problem::first_of)?, (options, warnings))
    }

    /// What the gates need. Its contract asks for nothing, and only keeps the hidden tests hidden.
    pub(crate) fn without_task(project: &Project) -> Result<Self, Problem> {
        Self::of(project, Contract::default(), load_options(project)?)
    }

    fn of(
        project: &Project,
        mut contract: Contract,
        (options, warnings): (LoadOptions, Vec<String>),
    ) -> Result<Self, Problem> {
        // The task may be to make signing in work.
        let setup = load_setup(project, &options)?.filter(|it| it.sources != contract.test.sources);
        let read =
            |name| TaskLogic::read(name, &project.root, repository_of(project), &contract.task.acceptance_criteria);
        let (logic, sources) = contract.task.logic_file().map(read).transpose()?.unzip();
        contract.attach(sources.into_iter().flatten());
        for test in hidden::load(project, &options)? {
            if test.sources != contract.test.sources {
                contract.attach_hidden(test);
            }
        }
        let others = OtherTests::besides(setup.iter().chain(contract.tests()), project, options);
        let (project, checks, (shard, verify_options)) = (project.clone(), project.checks(), Default::default());
        Ok(Self { project, contract, setup, logic, warnings, shard, others, checks, verify_options })
    }

    /// Has its runs record that they belong to `shard`.
    #[must_use]
    pub fn in_shard(self, shard: Option<ShardRecord>) -> Self {
        Self { shard, ..self }
    }

    #[must_use]
    pub fn verifying(self, verify_options: VerifyOptions) -> Self {
        Self { verify_options, ..self }
    }

    pub(crate) fn verify_options(&self) -> &VerifyOptions {
        &self.verify_options
    }

    /// Where [`Self::verify`] runs. A server that the user runs has their own files, so the checks look there too.
    pub fn place_of_verify(&self) -> WorkspaceKind {
        let application = &self.project.settings.application;
        let is_users_own = application.is_external() && application.start.is_none();
        if self.verify_options.in_place || is_users_own { WorkspaceKind::Current } else { WorkspaceKind::GitWorktree }
    }

    /// The project's set-up test, read as it would be for a task.
    pub fn setup_of(project: &Project) -> Result<Option<TestFile>, Problem> {
        load_setup(project, &load_options(project)?.0)
    }

    /// With the settings as they were at loading.
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    pub fn task(&self) -> &Task {
        &self.contract.task
    }

    /// The task's own test.
    pub fn test(&self) -> &TestFile {
        &self.contract.test
    }

    /// The project's set-up test.
    pub fn setup(&self) -> Option<&TestFile> {
        self.setup.as_ref()
    }

    /// In the order in which they run.
    pub fn tests(&self) -> impl Iterator<Item = &TestFile> {
        self.setup.iter().chain(self.contract.tests())
    }

    /// The task's logic, and all that it imports.
    pub fn logic_files(&self) -> impl Iterator<Item = &elenchos_logic::Source> {
        self.logic.iter().flat_map(TaskLogic::files)
    }

    /// What the task's logic comes to before any criterion has a result.
    pub fn check_logic(&self, cancel: &CancellationToken) -> Result<Option<LogicFinding>, Problem> {
        self.logic.as_ref().map(|logic| logic.check(&[], cancel)).transpose()
    }

    /// The verifier that the settings choose for the task's tests.
    pub fn verifier(&self, launcher: &Launcher) -> Result<Verifier, Problem> {
        let builtin = Verifier::builtin(launcher, (&self.project.settings).into());
        builtin.chosen_for(self.contract.tests(), &self.project, &self.project.root)
    }

    /// About files of variables that were skipped.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The `contractDigest` of a run.
    pub fn digest(&self) -> String {
        digest_of(&self.contract, self.setup())
    }

    /// Verifies one snapshot of the user's files, with the application freshly started, and records the run.
    /// An error means that no run began.
    pub async fn verify(
        &self,
        launcher: &Launcher,
        cancel: &CancellationToken,
        watcher: Watcher<'_>,
    ) -> Result<RunRecord, Problem> {
        self.execute(launcher, cancel, watcher, None).await
    }

    /// With an agent, has it do the task in a worktree and repair what fails. Without, is [`Self::verify`].
    pub async fn execute(
        &self,
        launcher: &Launcher,
        cancel: &CancellationToken,
        watcher: Watcher<'_>,
        agent: Option<(&dyn Agent, RunOptions<'_>)>,
    ) -> Result<RunRecord, Problem> {
        let project = &self.project;
        let verifier = self.verifier(launcher)?;
        if agent.is_some() {
            cancel.run_until_cancelled(verifier.require_ready()).await.unwrap_or_else(|| Err(interrupted()))?;
        }
        let place = if agent.is_some() { WorkspaceKind::GitWorktree } else { self.place_of_verify() };
        let isolation = match place {
            WorkspaceKind::GitWorktree => Isolation::open(project).await?,
            WorkspaceKind::Current => Isolation::open_for_tests(project).await?,
        };
        let isolation = self.hiding_tests(isolation);
        let runner = self.runner(&isolation, &verifier, cancel, watcher);
        let checkout = self.checkout(launcher).await?;
        // A whole run is too large a future for the stack of a worker thread.
        match agent {
            Some((agent, options)) => Box::pin(runner.run(checkout, agent, options)).await,
            None => Box::pin(runner.verify(checkout, self)).await,
        }
    }

    pub(crate) fn hiding_tests(&self, isolation: Isolation) -> Isolation {
        isolation.hiding(hidden::only_hidden(&self.contract, self.setup()).map(Into::into))
    }

    pub(crate) fn runner<'a>(
        &'a self,
        isolation: &'a Isolation,
        verifier: &'a Verifier,
        cancel: &'a CancellationToken,
        watcher: Watcher<'a>,
    ) -> Runner<'a> {
        let settings = &self.project.settings.verification;
        let exploring = ExploreOptions { budget: settings.explore_budget, may_write: false, saves_tests: false };
        Runner {
            isolation,
            project: &self.project,
            contract: &self.contract,
            setup: self.setup(),
            logic: self.logic.as_ref(),
            others: &self.others,
            checks: &self.checks,
            exploring: settings.explore.then_some(exploring),
            shard: self.shard.as_ref(),
            verifier,
            cancel,
            watcher,
        }
    }
}

pub(crate) fn digest_of(contract: &Contract, setup: Option<&TestFile>) -> String {
    let own = contract.digest();
    setup.map(|setup| sha256_hex(format!("{own}\n{}\n", setup.digest()))).unwrap_or(own)
}

fn repository_of(project: &Project) -> &Path {
    project.git_root.as_ref().unwrap_or(&project.root)
}

/// With warnings about files of variables that were skipped.
fn load_options(project: &Project) -> Result<(LoadOptions, Vec<String>), Problem> {
    let mut options = LoadOptions { within: Some(repository_of(project).into()), ..LoadOptions::default() };
    let home = std::env::home_dir();
    let folders =
        VariableSources { home: home.as_deref(), working_directory: Some(&project.root), ..VariableSources::default() };
    let warnings = options.add_variables(&folders)?;
    Ok((options, warnings))
}

fn load_setup(project: &Project, options: &LoadOptions) -> Result<Option<TestFile>, Problem> {
    let path = project.settings.verification.setup_test.as_ref();
    path.map(|path| TestFile::load(&project.root.join(path), options)).transpose().map_err(Problem::first_of)
}
