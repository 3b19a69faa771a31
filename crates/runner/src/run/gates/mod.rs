//! After the task's own test has passed: does the rest of the project still work?
//!
//! This only makes trials and records them. Which are needed, and what they mean, the judge says.

mod baseline;
mod cache;
mod chains;
mod checks;
mod observations;
mod pages;
mod plan;
mod trials;

use std::path::{Path, PathBuf};

pub(super) use baseline::Baseline;
use elenchos_base::Problem;
use elenchos_contract::TestFile;
use elenchos_evidence::{Revision, RunEvent, Status, Trial};
use elenchos_verifier::TestEnvironment;
pub(super) use pages::FOLDER as PAGES_FOLDER;
use plan::Planned;
use trials::{Suite, Trials};

use super::side_worktree::{SideWorktree, first_line};
use super::{Run, turn};
use crate::workspace::{Purpose, Snapshot, Worktree};

/// Within that of an attempt.
pub(super) const FOLDER: &str = "gates";

pub(super) struct Gates<'a> {
    trials: Trials<'a>,
    side: SideWorktree<'a>,
    is_in_place: bool,
}

impl<'a> Gates<'a> {
    /// Records the plan. Nothing is run yet. The application may rewrite the `outputs`.
    pub async fn plan(
        run: &Run<'a>,
        revision: &Revision,
        outputs: &[PathBuf],
        artifacts: &Path,
    ) -> Result<Self, Problem> {
        let change = Snapshot { commit: revision.commit.clone(), tree: revision.tree.clone() };
        let planned = Planned::of(run, &run.baseline, &change, &revision.root).await?;
        run.open.note(RunEvent::GatesPlanned { plan: planned.plan.clone() });
        let trials = Trials {
            runner: run.runner,
            journal: run.open.journal().clone(),
            folder: artifacts.join(FOLDER),
            planned,
            change,
            baseline: run.baseline.clone(),
            kind: run.open.record.kind,
            base: run.base.clone(),
            outputs: outputs.to_vec(),
        };
        let (side, is_in_place) = (SideWorktree::new(run, Purpose::Gates), revision.root == run.checkout.top());
        Ok(Self { trials, side, is_in_place })
    }

    /// The tests that will use the attempt's application after the task's own.
    pub fn other_tests(&self) -> impl Iterator<Item = &TestFile> {
        self.trials.planned.others.iter().filter_map(|test| test.input.file())
    }

    /// If the task's own test has passed in `env`, runs the other tests there, and the checks beside them if they can.
    pub async fn begin(&mut self, env: &TestEnvironment) -> Result<(), Problem> {
        let trials = &self.trials;
        let own = trials.tally()?.judgement_of_tests();
        if own.status != Status::Pass {
            return Ok(());
        }
        trials.record_what_is_known(&own.tests);
        let tests = trials.run_suite_in(env, Suite::Others, Trial::First);
        if !self.is_in_place && !trials.planned.others.is_empty() && turn::has_room_beside(trials.runner) {
            let (tested, checked) = tokio::join!(tests, trials.try_checks(&mut self.side, Trial::First));
            return checked.and(tested);
        }
        tests.await?;
        // No other start of such a server is to be had.
        if trials.runner.project.settings.application.is_external() {
            trials.run_suite_in(env, Suite::Own, Trial::Second).await?;
            trials.run_suite_in(env, Suite::Others, Trial::Second).await?;
        }
        Ok(())
    }

    /// With no task there is no application yet, so the other tests get a start of their own, in `worktree`.
    pub async fn begin_alone(&mut self, worktree: Worktree) -> Result<(), Problem> {
        self.side.adopt(worktree);
        self.trials.record_what_is_known(&[]);
        self.trials.run_suite_afresh(&mut self.side, Suite::Others, Trial::First).await
    }

    /// Makes the trials that are still needed. The attempt's application has been stopped.
    pub async fn complete(&mut self, run: &mut Run<'_>) -> Result<(), Problem> {
        let trials = &self.trials;
        if trials.tally()?.judgement_of_tests().status != Status::Pass {
            return Ok(());
        }
        if self.is_in_place
            && let Err(problem) = trials.seed_for(&mut self.side, run).await
        {
            run.go_on()?;
            let reason = format!("{}; {}", first_line(&problem), problem.hint);
            // Tests in the user's folder need no copy of a database, and must not come to need one for this gate.
            trials.skip_pages(&reason);
            return [Trial::First, Trial::Second, Trial::Baseline]
                .iter()
                .try_for_each(|it| trials.give_up(*it, &reason));
        }
        trials.try_checks(&mut self.side, Trial::First).await?;
        trials.recall_baseline()?;
        trials.try_checks(&mut self.side, Trial::Second).await?;
        for suite in [Suite::Others, Suite::Own] {
            trials.run_suite_afresh(&mut self.side, suite, Trial::Second).await?;
        }
        trials.try_baseline(&mut self.side).await?;
        trials.compare_pages(&mut self.side).await
    }

    pub fn clean_up(self) {
        self.side.release();
    }
}
