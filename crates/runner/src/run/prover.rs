//! `run --prove`: tries the contract on the files without the change, and without each of its hunks.
//!
//! These trials have a worktree and journals of their own, so nothing in them can alter the run's verdict.

use std::pin::pin;

use elenchos_base::{Code, Place, Problem};
use elenchos_evidence::{
    Baseline, Event, Hunk, HunkResult, Journal, Judgement, Proof, RunEvent, RunVerdict, Status, judge, judge_run,
    storage_problem,
};
use elenchos_project::Project;
use tokio_util::sync::CancellationToken;

use super::side_worktree::{SideWorktree, first_line};
use super::{Run, Runner, is_start_failure};
use crate::workspace::{Checkout, Piece, Purpose, Snapshot};

pub(super) struct Prover<'a> {
    runner: Runner<'a>,
    checkout: Checkout,
    base: Snapshot,
    /// The run's own.
    journal: Journal,
    side: SideWorktree<'a>,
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
            journal: run.open.journal().clone(),
            side: SideWorktree::new(run, Purpose::Proof),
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
            Err(problem) => Baseline::without_result(base.tree, first_line(&problem)),
        };
        self.note(RunEvent::BaselineChecked { baseline });
        Ok(done)
    }

    /// A test that passes before the work would verify any work at all.
    pub async fn require_failure(&mut self) -> Result<(), Problem> {
        self.check_baseline_during(async { Ok(()) }).await?;
        self.runner.go_on()?;
        let entries = self.journal.entries().map_err(|error| storage_problem(self.journal.folder(), error))?;
        if Proof::of(&entries).is_none_or(|proof| proof.baseline.status != Status::Pass) {
            return Ok(());
        }
        let message = "the test passes before any work is done, so it cannot show that the work was done";
        let hint =
            "if the application does not do this yet, make the test more exact, and give its file to `elenchos run`";
        Err(Problem::new(Code::AlreadyPasses, message, hint).at(Place::file(&self.runner.contract.test.path)))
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
            Err(problem) if is_start_failure(&problem.code) => (HunkResult::Noticed, Some(first_line(&problem))),
            Err(problem) => (HunkResult::Inconclusive, Some(first_line(&problem))),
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
        let mut stage = self.side.stage(snapshot, &self.journal.folder().join("proof").join(name), stop).await?;
        let (runner, journal) = (Runner { cancel: stop, ..self.runner }, stage.env.journal.clone());
        let trial = async {
            self.side.set_up(&stage, Some(&self.base), &[]).await?;
            let _turn = super::turn::take(runner).await?;
            runner.start_application(&mut stage.env, []).await?;
            runner.run_tests(&stage.env).await;
            Ok::<_, Problem>(stage.env.finish().await?)
        };
        let tried = trial.await;
        self.side.clear(stage).await;
        tried?;
        Ok(judge(&journal.entries().map_err(|error| storage_problem(journal.folder(), error))?))
    }

    pub fn clean_up(self) {
        self.side.release();
    }

    fn note(&self, event: RunEvent) {
        self.journal.record(Event::Run(event));
    }
}
