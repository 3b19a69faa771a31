//! A run from its first check to its record. Everything that can be refused is refused before a record exists.

mod attempt;
mod current_tree;
mod databases;
mod gates;
mod in_worktree;
mod outset;
mod prover;
mod setup;
mod side_worktree;
mod task_loop;
mod tree_watch;
mod turn;

use std::path::{Path, PathBuf};

pub(crate) use attempt::is_start_failure;
use databases::Databases;
use elenchos_agents::Agent;
use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{Contract, TestFile};
use elenchos_evidence::{
    Attempt, ContractRecord, CriterionStatus, Journal, LogicFinding, OpenRun, Redactor, Revision, RunEvent, RunKind,
    RunRecord, RunStore, ShardRecord, SnapshotRecord, interrupted,
};
use elenchos_host::Launcher;
use elenchos_project::{Approval, CommandLine, Isolation, Project, desktop_cannot_be_isolated};
use elenchos_verifier::{
    ExploreOptions, Needs, SAVED_TESTS, TestEnvironment, TestInput, TestSet, Verifier, secrets_of,
};
use gates::Baseline;
use outset::Outset;
pub use outset::RunOptions;
use tokio_util::sync::CancellationToken;

use crate::Sealed;
use crate::leaks::Secrets;
use crate::logic::TaskLogic;
use crate::other_tests::OtherTests;
use crate::seal::{Grounds, Seal};
use crate::sealed::hidden;
use crate::workspace::{Change, Checkout, Snapshot};

/// Is shown a run's journal as soon as there is one, in order to listen to it.
pub type Watcher<'a> = &'a (dyn Fn(&Journal) + Sync);

#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub isolation: &'a Isolation,
    pub project: &'a Project,
    pub contract: &'a Contract,
    /// The project's set-up test, which is sealed with the contract.
    pub setup: Option<&'a TestFile>,
    pub logic: Option<&'a TaskLogic>,
    pub others: &'a OtherTests,
    pub checks: &'a [CommandLine],
    /// With none, there is no gate for pages.
    pub exploring: Option<ExploreOptions>,
    pub shard: Option<&'a ShardRecord>,
    pub verifier: &'a Verifier,
    pub cancel: &'a CancellationToken,
    pub watcher: Watcher<'a>,
}

/// A run that has a record.
struct Run<'a> {
    runner: Runner<'a>,
    checkout: Checkout,
    /// What the run's change is measured from.
    base: Option<Snapshot>,
    /// What the gates compare it with.
    baseline: Baseline,
    seal: Seal,
    secrets: Secrets,
    databases: Databases,
    open: OpenRun,
}

impl<'a> Runner<'a> {
    /// Has `agent` do the task in a worktree, and repair what fails. An error means that no run began.
    pub async fn run(
        self,
        checkout: Checkout,
        agent: &dyn Agent,
        options: RunOptions<'_>,
    ) -> Result<RunRecord, Problem> {
        self.preflight()?;
        if options.prove {
            prover::require_own_application(self.project)?;
        }
        let outset = Outset::of(&checkout, &self.contract.task, options).await?;
        let mut run = self.begin(RunKind::Run, checkout).await?;
        run.open.record.agent = Some(agent.provider().to_owned());
        run.open.record.agent_name = agent.name().map(str::to_owned);
        run.open.record.continued_from = options.earlier.map(|earlier| earlier.id.clone());
        (run.base, run.baseline) = (Some(outset.base.clone()), Baseline::of_run(&outset.start));
        let result = task_loop::run(&mut run, agent, outset, options).await;
        run.conclude(result).await
    }

    /// Verifies the user's files as they are. An error means that no run began.
    pub async fn verify(self, checkout: Checkout, sealed: &Sealed) -> Result<RunRecord, Problem> {
        self.preflight()?;
        let baseline = Baseline::named(&checkout, sealed.verify_options().base.as_deref()).await?;
        let launcher = checkout.launcher.clone();
        let approval = async || match sealed.verify_options().needs_approval {
            true => sealed.approval(&launcher).await,
            false => Approval::Approved,
        };
        let at_first = approval().await;
        let mut run = self.begin(RunKind::Verify, checkout).await?;
        let result = current_tree::verify(&mut run, sealed.place_of_verify(), baseline).await;
        // Whoever asked goes on running meanwhile, and may edit what was approved before it is sealed.
        if let Some(reason) = at_first.want().or(approval().await.want()) {
            run.open.note(RunEvent::Unattested { reason });
        }
        run.conclude(result).await
    }

    /// Runs only the gates on the user's files. An error means that no run began.
    pub async fn check(self, checkout: Checkout, base: Option<&str>) -> Result<RunRecord, Problem> {
        let baseline = Baseline::named(&checkout, base).await?;
        let mut run = self.begin(RunKind::Check, checkout).await?;
        let result = Box::pin(current_tree::check(&mut run, baseline)).await;
        run.conclude(result).await
    }

    /// Fails if the project cannot give a test what it needs.
    fn require_means(self, needs: Needs) -> Result<(), Problem> {
        if needs.application {
            self.project.settings.application.require_server()?;
        }
        if needs.desktop && self.isolation.confines() {
            return Err(desktop_cannot_be_isolated());
        }
        if needs.address {
            self.project.settings.application.required_url()?;
        }
        Ok(())
    }

    fn preflight(self) -> Result<(), Problem> {
        self.require_means(self.tests().map(|test| self.verifier.needs(test)).fold(Needs::default(), Needs::and))?;
        self.setup.into_iter().chain([&self.contract.test]).try_for_each(|test| self.verifier.preflight(test))?;
        let of_hidden = |test: &TestFile| self.verifier.preflight(test).map_err(|it| hidden::unusable(&test.path, it));
        self.contract.hidden.iter().try_for_each(of_hidden)
    }

    fn tests(self) -> impl Iterator<Item = &'a TestFile> {
        self.setup.into_iter().chain(self.contract.tests())
    }

    /// Starts the browser while `work` goes on, and ends it if that fails.
    async fn warm_up_during<T>(self, work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
        self.verifier.warm_up_during(&self.tests().collect::<Vec<_>>(), self.cancel, work).await
    }

    /// Starts the application for the contract's tests and `more`, unless the project has none, as a library has not.
    async fn start_application<'t>(
        self,
        env: &mut TestEnvironment,
        more: impl IntoIterator<Item = &'t TestFile>,
    ) -> Result<(), Problem> {
        let settings = &self.project.settings.application;
        let has_server = settings.start.is_some() || settings.is_external() || !settings.services.is_empty();
        let mut tests: Vec<&TestFile> = self.tests().collect();
        more.into_iter().for_each(|test| tests.push(test));
        Ok(env.start(has_server.then(|| settings.clone()), &tests).await?)
    }

    /// The task's own test, then the hidden ones.
    fn inputs(self) -> Vec<TestInput> {
        let Contract { test, hidden, .. } = self.contract;
        [TestInput::Read(test.clone())].into_iter().chain(hidden.iter().cloned().map(TestInput::Hidden)).collect()
    }

    async fn run_tests(self, env: &TestEnvironment) {
        let (setup, criteria) = (self.setup.cloned().map(TestInput::Read), &self.contract.task.acceptance_criteria);
        env.verify(TestSet { setup: setup.as_ref(), tests: &self.inputs(), criteria }).await;
    }

    fn go_on(self) -> Result<(), Problem> {
        if self.cancel.is_cancelled() { Err(interrupted()) } else { Ok(()) }
    }

    /// Of all that the verdict rests on.
    fn digest(self) -> String {
        crate::sealed::digest_of(self.contract, self.setup)
    }

    async fn begin(self, kind: RunKind, checkout: Checkout) -> Result<Run<'a>, Problem> {
        let Contract { task, test, .. } = self.contract;
        let store = RunStore::new(self.project.runs_folder());
        let (mut secrets, redactor) = (Secrets::default(), Redactor::default());
        redactor.add(secrets.add(secrets_of(self.tests(), self.project), &checkout).await?);
        let mut open = store.begin(kind, &self.project.config_path, redactor.clone())?;
        (self.watcher)(open.journal());
        self.shard.map(|shard| open.join_shard(shard)).transpose()?;
        let digest = self.digest();
        open.record.isolation = self.isolation.record();
        if kind != RunKind::Check {
            open.record.task_id = Some(task.id.clone());
            open.record.task = redactor.scrub_fields(task).ok();
            open.record.contract = Some(ContractRecord {
                verification_contract: test.path.clone(),
                verification_contract_hash: self.contract.test_hash().to_owned(),
                task_hash: task.hash(),
                contract_digest: digest.clone(),
            });
            open.note(RunEvent::ContractSealed { task: task.id.clone(), title: task.title.clone(), digest });
        }
        task.notices.iter().for_each(|notice| open.warn(notice));
        let of_setup = self.setup.iter().flat_map(|setup| &setup.sources);
        let seal = Seal::new(self.contract.sources.iter().chain(of_setup).chain(&self.project.sources), checkout.top());
        Ok(Run {
            runner: self,
            base: checkout.head.clone(),
            baseline: Baseline::Empty,
            checkout,
            seal,
            secrets,
            databases: Databases::default(),
            open,
        })
    }
}

/// Where a run of `check` has written the tests that it was asked to save.
pub fn saved_tests_of(record: &RunRecord) -> PathBuf {
    record.directory.join(Attempt::folder(1)).join(gates::FOLDER).join(gates::PAGES_FOLDER).join(SAVED_TESTS)
}

impl Run<'_> {
    async fn conclude(mut self, result: Result<(), Problem>) -> Result<RunRecord, Problem> {
        let leftovers = std::mem::take(&mut self.databases).discard().await;
        self.warn_of(&leftovers);
        if let Err(problem) = self.go_on().and(result) {
            self.open.halt(problem);
        }
        self.open.conclude()
    }

    fn warn_of(&mut self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.open.warn(&problem.message));
    }

    /// Seals what the verdict rests on besides the contract's own files.
    async fn widen_seal(&mut self) -> Result<(), Problem> {
        let Runner { project, contract, others, checks, .. } = self.runner;
        let tests = self.runner.tests().collect();
        self.seal.watch_settings(project);
        self.seal.widen(&self.checkout, Grounds { project, task: &contract.task, tests, others, checks }).await
    }

    /// Where the next attempt on the files at `top` is made.
    fn environment(&self, top: &Path, launcher: Launcher) -> TestEnvironment {
        let Runner { verifier, cancel, .. } = self.runner;
        let artifacts = self.open.attempt_folder(self.open.record.attempts.len() as u32 + 1);
        TestEnvironment::new(verifier, launcher, self.checkout.project_in(top), self.open.journal(), artifacts, cancel)
            .traced()
    }

    fn redactor(&self) -> &Redactor {
        self.open.journal().redactor()
    }

    fn go_on(&self) -> Result<(), Problem> {
        self.runner.go_on()
    }

    /// Fails if the task's logic cannot hold, whatever results the criteria get.
    fn require_possible_logic(&mut self) -> Result<(), Problem> {
        self.check_logic(&[])?.and_then(|finding| finding.impossibility()).map_or(Ok(()), Err)
    }

    fn check_logic(&mut self, results: &[(String, CriterionStatus)]) -> Result<Option<LogicFinding>, Problem> {
        let Some(logic) = self.runner.logic else { return Ok(None) };
        let finding = logic.check(results, self.runner.cancel)?;
        self.open.record.logic = self.redactor().scrub_fields(&finding).ok();
        self.open.note(RunEvent::LogicChecked { finding: finding.clone() });
        Ok(Some(finding))
    }

    /// Fails if no attempt could ever prove every criterion.
    fn require_coverage(&self) -> Result<(), Problem> {
        let contract = self.runner.contract;
        let uncovered = contract.uncovered_by(|test| self.runner.verifier.checking_steps(test));
        let ids: Vec<&str> = uncovered.iter().map(|criterion| criterion.id.as_str()).collect();
        let Some(first) = ids.first() else { return Ok(()) };
        let message = format!("no required step checks {}", ids.join(", "));
        let hint = format!("name each criterion in a step that verifies something, as in `## Save a note ({first})`");
        Err(Problem::new(Code::CriterionUncovered, message, hint).at(Place::file(&contract.test.path)))
    }

    fn commit_message(&self, remark: &str) -> String {
        let task = &self.runner.contract.task;
        let message = format!("{}{remark}\n\nTask: {}\nElenchos-Run: {}\n", task.title, task.id, self.open.record.id);
        self.redactor().scrub(&message)
    }

    /// Makes `snapshot`, whose files are at `root`, the run's last: under its ref, in its journal and in its record.
    async fn keep(&mut self, root: &Path, snapshot: &Snapshot) -> Result<(Revision, Vec<Change>), Problem> {
        let (history, reference) = (self.checkout.history(), self.open.record.id.git_ref());
        history.set_ref(&reference, snapshot).await?;
        let (revision, changes) = history.revision(root, self.base.as_ref(), snapshot).await?;
        let Snapshot { commit, tree } = snapshot.clone();
        let changed_files = revision.changed_files.clone();
        self.open.record.snapshot =
            Some(SnapshotRecord { reference, commit: commit.clone(), tree: tree.clone(), changed_files });
        self.open.note(RunEvent::SnapshotTaken { commit, tree, files_changed: changes.len() });
        Ok((revision, changes))
    }
}
