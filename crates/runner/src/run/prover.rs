//! `run --prove`: tries the contract on the files without the change, and without each of its hunks.
//!
//! These trials have a worktree and journals of their own, so nothing in them can alter the run's verdict.

use std::path::PathBuf;
use std::pin::pin;

use elenchos_base::paths::create_private_folder;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{
    Baseline, Event, Hunk, HunkResult, Journal, Judgement, RunEvent, RunVerdict, Status, judge, judge_run,
    storage_problem,
};
use elenchos_project::{Project, Role};
use elenchos_verifier::TestEnvironment;
use tokio_util::sync::CancellationToken;

use super::databases::Databases;
use super::{Run, Runner, is_start_failure, setup};
use crate::workspace::{Checkout, Piece, Snapshot, Worktree};

pub(super) struct Prover<'a> {
    runner: Runner<'a>,
    checkout: Checkout,
    base: Snapshot,
    databases: Databases,
    /// The run's own.
    journal: Journal,
    worktree_name: String,
    /// Made for the first trial.
    worktree: Option<Worktree>,
}

/// A server that the user runs would give every trial the same answers.
pub(super) fn require_own_application(project: &Project) -> Result<(), Problem> {
    if !project.settings.application.is_external() {
        return Ok(());
    }
    let message = "--prove starts the application on other files, so it cannot use an external one";
    Err(Problem::new(Code::CannotProve, message, "set `application.start`, or leave --prove out"))
}

impl<'a> Prover<'a> {
    pub fn new(run: &Run<'a>, base: &Snapshot) -> Self {
        Self {
            runner: run.runner,
            checkout: run.checkout.clone(),
            base: base.clone(),
            databases: run.databases.clone(),
            journal: run.open.journal().clone(),
            worktree_name: Worktree::name_for_proof(&run.open.record.id),
            worktree: None,
        }
    }

    /// Records the baseline's result, which is found while `work` goes on. If that fails, nobody waits for it.
    pub async fn check_baseline_during<T>(
        &mut self,
        work: impl Future<Output = Result<T, Problem>>,
    ) -> Result<T, Problem> {
        let (base, stop) = (self.base.clone(), self.runner.cancel.child_token());
        let work = async { work.await.inspect_err(|_| stop.cancel()) };
        let (done, mut result) = tokio::join!(work, self.try_on(&base, "baseline", &stop));
        let done = done?;
        // The agent may have had a server of its own at the application's port.
        if result.as_ref().is_err_and(|problem| problem.code == Code::PortInUse) {
            result = self.try_on(&base, "baseline-again", &stop).await;
        }
        let baseline = match result {
            Ok(judgement) => Baseline::judged(base.tree, judgement),
            Err(problem) => Baseline::without_result(base.tree, first_line(&problem.message)),
        };
        self.note(RunEvent::BaselineChecked { baseline });
        Ok(done)
    }

    /// If the run has verified `change`, records for each of its hunks whether any check misses it.
    pub async fn revert_hunks(&mut self, change: &Snapshot) {
        if !self.journal.entries().is_ok_and(|entries| matches!(judge_run(&entries), RunVerdict::Verified { .. })) {
            return;
        }
        let pieces = self.checkout.history().pieces(&self.base.tree, &change.tree).await;
        let pieces = pieces.unwrap_or_else(|problem| {
            self.note(RunEvent::Warned { message: format!("no hunk could be reverted: {}", problem.message) });
            Vec::new()
        });
        let (budget, stop) = (self.runner.project.settings.verification.prove_budget, self.runner.cancel.child_token());
        self.note(RunEvent::RevertsStarted { hunks: pieces.len(), budget_seconds: budget.as_secs() });
        let mut reverts = pin!(async {
            for (index, piece) in pieces.iter().enumerate() {
                let hunk = self.revert(change, piece, index + 1, &stop).await;
                self.note(RunEvent::HunkReverted { hunk });
            }
        });
        if tokio::time::timeout(budget, &mut reverts).await.is_err() {
            stop.cancel();
            reverts.await;
        }
    }

    async fn revert(&mut self, change: &Snapshot, piece: &Piece, number: usize, stop: &CancellationToken) -> Hunk {
        let trial = async {
            Runner { cancel: stop, ..self.runner }.go_on()?;
            let history = self.checkout.history();
            let tree = history.tree_without(&change.tree, piece).await?;
            let snapshot = history.commit(tree, Some(change), "Without one hunk\n").await?;
            self.try_on(&snapshot, &format!("hunk-{number:02}"), stop).await
        };
        let (result, reason) = match trial.await {
            _ if stop.is_cancelled() => (HunkResult::NotTried, None),
            Ok(Judgement { status: Status::Pass, .. }) => (HunkResult::Unnoticed, None),
            Ok(Judgement { status: Status::Fail, reason, .. }) => (HunkResult::Noticed, reason),
            Ok(Judgement { reason, .. }) => (HunkResult::Inconclusive, reason),
            Err(problem) if is_start_failure(&problem.code) => {
                (HunkResult::Noticed, Some(first_line(&problem.message)))
            }
            Err(problem) => (HunkResult::Inconclusive, Some(first_line(&problem.message))),
        };
        let diff = piece.diff(|text| self.journal.redactor().scrub(text));
        Hunk { file: piece.file(), line: piece.line(), diff, result, reason }
    }

    /// Its evidence goes to `proof/<name>`.
    async fn try_on(
        &mut self,
        snapshot: &Snapshot,
        name: &str,
        stop: &CancellationToken,
    ) -> Result<Judgement, Problem> {
        let worktree = match self.worktree.take() {
            Some(worktree) => worktree,
            None => {
                let settings = &self.runner.project.settings.workspace;
                Worktree::create(&self.checkout, &self.worktree_name, &self.base, settings).await?
            }
        };
        let worktree = self.worktree.insert(worktree);
        worktree.restore(&self.checkout, snapshot, stop).await?;

        let artifacts: PathBuf = self.journal.folder().join("proof").join(name);
        create_private_folder(&artifacts).map_err(|error| storage_problem(&artifacts, error))?;
        let journal = Journal::create(&artifacts, self.journal.redactor().clone());
        let journal = journal.map_err(|error| storage_problem(&artifacts, error))?;
        let (top, runner) = (worktree.top().to_owned(), Runner { cancel: stop, ..self.runner });
        let (revision, _) = self.checkout.history().revision(&top, Some(&self.base), snapshot).await?;
        let lease = self.databases.lease(runner, worktree, Role::Application).await?;
        let (launcher, folder) = (lease.launcher.clone(), self.checkout.project_in(&top));
        let mut env = TestEnvironment::new(runner.verifier, launcher, folder, &journal, artifacts, stop);
        let trial = async {
            setup::run_if_needed(runner, &env, worktree, &revision, &[]).await?;
            let _turn = super::turn::take(runner).await?;
            runner.start_application(&mut env).await?;
            runner.run_tests(&env).await
        };
        let tried = trial.await;
        // The application must have let go of the databases before they are dropped.
        drop(env);
        lease.end().await.into_iter().for_each(|problem| self.note(RunEvent::Warned { message: problem.message }));
        tried?;
        Ok(judge(&journal.entries().map_err(|error| storage_problem(journal.folder(), error))?))
    }

    pub fn clean_up(mut self) {
        if let Some(Err(error)) = self.worktree.take().map(Worktree::release) {
            self.note(RunEvent::Warned { message: format!("the worktree of --prove could not be removed: {error}") });
        }
    }

    fn note(&self, event: RunEvent) {
        self.journal.record(Event::Run(event));
    }
}

/// The rest is a log, which the trial's folder has.
fn first_line(message: &str) -> String {
    message.lines().next().unwrap_or_default().to_owned()
}
