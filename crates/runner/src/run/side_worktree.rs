//! A further worktree of a run, in which any snapshot can be tried without disturbing the run's own.

use std::path::{Path, PathBuf};

use elenchos_base::paths::create_private_folder;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Event, Journal, RunEvent, storage_problem};
use elenchos_project::Role;
use elenchos_verifier::TestEnvironment;
use tokio_util::sync::CancellationToken;

use super::databases::{Databases, Lease};
use super::{Run, Runner, setup};
use crate::workspace::{Checkout, Purpose, Snapshot, Worktree};

pub(super) struct SideWorktree<'a> {
    runner: Runner<'a>,
    pub checkout: Checkout,
    pub databases: Databases,
    /// The run's own.
    journal: Journal,
    name: String,
    /// Made for the first trial.
    worktree: Option<Worktree>,
}

/// A snapshot in place, with fresh databases and a journal of its own.
pub(super) struct Stage {
    pub env: TestEnvironment,
    /// Of the worktree.
    pub top: PathBuf,
    snapshot: Snapshot,
    stop: CancellationToken,
    lease: Lease,
}

impl<'a> SideWorktree<'a> {
    pub fn new(run: &Run<'a>, purpose: Purpose) -> Self {
        Self {
            runner: run.runner,
            checkout: run.checkout.clone(),
            databases: run.databases.clone(),
            journal: run.open.journal().clone(),
            name: purpose.worktree_name(&run.open.record.id),
            worktree: None,
        }
    }

    /// Uses a worktree that the run has no other use for.
    pub fn adopt(&mut self, worktree: Worktree) {
        self.worktree = Some(worktree);
    }

    /// It is a task of its own, because copying files blocks, and a test may be running beside it.
    pub async fn restore(&mut self, snapshot: &Snapshot, stop: &CancellationToken) -> Result<&Worktree, Problem> {
        let (worktree, name, checkout) = (self.worktree.take(), self.name.clone(), self.checkout.clone());
        let (settings, snapshot, stop) =
            (self.runner.project.settings.workspace.clone(), snapshot.clone(), stop.clone());
        let restoring = tokio::spawn(async move {
            let mut worktree = match worktree {
                Some(worktree) => worktree,
                None => Worktree::create(&checkout, &name, &snapshot, &settings).await?,
            };
            let restored = worktree.restore(&checkout, &snapshot, &stop).await;
            Ok::<_, Problem>((worktree, restored))
        });
        let lost = |error| Problem::new(Code::Internal, format!("a worktree was lost: {error}"), "please report this");
        let (worktree, restored) = restoring.await.map_err(lost)??;
        let worktree = self.worktree.insert(worktree);
        restored.map(|()| &*worktree)
    }

    /// Its evidence goes to the folder `artifacts`. It has to be given back to [`Self::clear`].
    pub async fn stage(
        &mut self,
        snapshot: &Snapshot,
        artifacts: &Path,
        stop: &CancellationToken,
    ) -> Result<Stage, Problem> {
        let (runner, databases) = (self.runner, self.databases.clone());
        let journal = journal_in(artifacts, &self.journal)?;
        let worktree = self.restore(snapshot, stop).await?;
        let (lease, top) = (databases.lease(runner, worktree, Role::Application).await?, worktree.top().to_owned());
        let (launcher, folder) = (lease.launcher.clone(), self.checkout.project_in(&top));
        let env = TestEnvironment::new(runner.verifier, launcher, folder, &journal, artifacts.to_owned(), stop);
        Ok(Stage { env, top, snapshot: snapshot.clone(), stop: stop.clone(), lease })
    }

    /// Runs the set-up commands. The user's dependencies were installed for the files of `installed`.
    pub async fn set_up(
        &mut self,
        stage: &Stage,
        installed: Option<&Snapshot>,
        outputs: &[PathBuf],
    ) -> Result<(), Problem> {
        let Some(worktree) = &mut self.worktree else { return Ok(()) };
        let (revision, _) = self.checkout.history().revision(&stage.top, installed, &stage.snapshot).await?;
        let runner = Runner { cancel: &stage.stop, ..self.runner };
        setup::run_if_needed(runner, &stage.env, worktree, &revision, outputs).await
    }

    pub async fn clear(&mut self, Stage { env, lease, .. }: Stage) {
        // The application must have let go of the databases before they are dropped.
        drop(env);
        self.worktree.iter_mut().for_each(Worktree::return_build_caches);
        lease.end().await.into_iter().for_each(|problem| self.warn(problem.message));
    }

    pub fn release(mut self) {
        if let Some(Err(error)) = self.worktree.take().map(Worktree::release) {
            self.warn(format!("the worktree {} could not be removed: {error}", self.name));
        }
    }

    fn warn(&self, message: String) {
        self.journal.record(Event::Run(RunEvent::Warned { message }));
    }
}

/// A new journal that masks what that of the `run` does.
pub(super) fn journal_in(folder: &Path, run: &Journal) -> Result<Journal, Problem> {
    create_private_folder(folder).map_err(|error| storage_problem(folder, error))?;
    Journal::create(folder, run.redactor().clone()).map_err(|error| storage_problem(folder, error))
}

/// The rest of a failed start's message is a log, which the trial's folder has.
pub(super) fn first_line(problem: &Problem) -> String {
    problem.message.lines().next().unwrap_or_default().to_owned()
}
