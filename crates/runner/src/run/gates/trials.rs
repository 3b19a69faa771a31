//! Makes the trials that the judge still needs, and records each.

use std::collections::HashMap;
use std::path::PathBuf;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{
    Event, Journal, Observation, RunEvent, RunKind, Tally, TestVerdict, Trial, TrialResult, storage_problem,
};
use elenchos_project::AppUrl;
use elenchos_verifier::{TestEnvironment, TestInput, TestSet};

use super::cache::Cache;
use super::checks::CheckRun;
use super::plan::{GateCheck, GateTest, Planned, TestItems};
use super::{Baseline, observations};
use crate::run::side_worktree::{SideWorktree, Stage, first_line, journal_in};
use crate::run::{Run, Runner};
use crate::workspace::Snapshot;

pub(super) const EXTERNAL: &str = "the application is external, so Elenchos cannot start it on other files";

/// All that trials only read, so that the tests and the checks can go on at once.
pub(super) struct Trials<'a> {
    pub runner: Runner<'a>,
    pub journal: Journal,
    /// `attempts/NN/gates`
    pub folder: PathBuf,
    pub planned: Planned,
    pub change: Snapshot,
    pub baseline: Baseline,
    pub kind: RunKind,
    /// What the run's change is measured from.
    pub base: Option<Snapshot>,
    pub outputs: Vec<PathBuf>,
}

/// Tests that run one after another on one start of the application.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suite {
    Own,
    Others,
}

impl Trials<'_> {
    /// Records what the task's own tests showed, and what cannot be run.
    pub fn record_what_is_known(&self, own: &[TestVerdict]) {
        for (item, reason) in &self.planned.not_run {
            record(&self.journal, *item, Trial::First, TrialResult::NotRun { reason: reason.clone() });
        }
        let (items, folder) = (items_by_id(&self.planned.own), self.journal.folder());
        let tests = own.iter().filter_map(|test| Some((test, *items.get(&test.id)?)));
        for (item, found) in tests.flat_map(|(test, items)| observations::of_test(test, items, folder, folder)) {
            record(&self.journal, item, Trial::First, found);
        }
    }

    pub fn tally(&self) -> Result<Tally, Problem> {
        Ok(Tally::of(&self.journal.entries().map_err(|error| storage_problem(self.journal.folder(), error))?))
    }

    pub fn awaiting(&self, trial: Trial) -> Result<Vec<usize>, Problem> {
        self.runner.go_on()?;
        Ok(self.tally()?.gates().map(|gates| gates.awaiting(trial)).unwrap_or_default())
    }

    pub fn give_up(&self, trial: Trial, reason: &str) -> Result<(), Problem> {
        self.give_up_on(self.awaiting(trial)?, trial, reason);
        Ok(())
    }

    fn give_up_on(&self, items: impl IntoIterator<Item = usize>, trial: Trial, reason: &str) {
        for item in items {
            record(&self.journal, item, trial, TrialResult::Unavailable { reason: reason.to_owned() });
        }
    }

    /// The application ran on the user's own databases. Checks and older code must not.
    pub async fn seed_for(&self, side: &mut SideWorktree<'_>, run: &mut Run<'_>) -> Result<(), Problem> {
        let has_baseline = !self.runner.project.settings.application.is_external();
        let may_retry = has_baseline && !self.awaiting(Trial::Second)?.is_empty();
        let may_explore = has_baseline && self.planned.pages.is_some() && !self.planned.plan.baseline.is_same;
        if may_retry || may_explore || !self.planned.checks.is_empty() {
            run.seed_databases(side.restore(&self.change, self.runner.cancel).await?).await?;
            side.databases = run.databases.clone();
        }
        Ok(())
    }

    fn folder_of(&self, trial: Trial, what: &str) -> PathBuf {
        self.folder.join(format!("{what}-{trial:?}").to_lowercase())
    }

    /// The files of `trial`, in the side worktree. The second result is that of the set-up commands.
    pub async fn stage(
        &self,
        side: &mut SideWorktree<'_>,
        trial: Trial,
        what: &str,
    ) -> Result<(Stage, Result<(), Problem>), Problem> {
        let (snapshot, installed) = match (trial, self.baseline.snapshot(), self.kind) {
            (Trial::Baseline, Some(baseline), RunKind::Verify | RunKind::Check) => (baseline, Some(&self.change)),
            (Trial::Baseline, Some(baseline), _) => (baseline, Some(baseline)),
            _ => (&self.change, self.base.as_ref()),
        };
        let stage = side.stage(snapshot, &self.folder_of(trial, what), self.runner.cancel).await?;
        let set_up = side.set_up(&stage, installed, &self.outputs).await;
        Ok((stage, set_up))
    }

    /// On fresh files, since a check may leave behind what makes it pass the next time.
    pub async fn try_checks(&self, side: &mut SideWorktree<'_>, trial: Trial) -> Result<(), Problem> {
        let (awaited, all) = (self.awaiting(trial)?, &self.planned.checks);
        // A check may need what an earlier one builds.
        let Some(last) = all.iter().rposition(|check| awaited.contains(&check.item)) else { return Ok(()) };
        let ran = async {
            let (stage, set_up) = self.stage(side, trial, "checks").await?;
            // On the baseline, the set-up may be what the change fixes, and the checks then say so themselves.
            let ran = match set_up {
                Err(problem) if trial != Trial::Baseline => Err(problem),
                _ => self.run_checks(&stage, &all[..=last], trial).await,
            };
            side.clear(stage).await;
            ran
        };
        if let Err(problem) = ran.await {
            self.runner.go_on()?;
            self.give_up_on(all[..=last].iter().map(|check| check.item), trial, &first_line(&problem));
        }
        Ok(())
    }

    async fn run_checks(&self, stage: &Stage, checks: &[GateCheck], trial: Trial) -> Result<(), Problem> {
        for check in checks {
            self.run_check(stage, check, trial).await?;
        }
        Ok(())
    }

    async fn run_check(&self, stage: &Stage, check: &GateCheck, trial: Trial) -> Result<(), Problem> {
        self.journal.record(Event::Run(RunEvent::CheckStarted { command: check.line.to_string(), trial }));
        let number = self.planned.checks.iter().take_while(|it| it.item != check.item).count() + 1;
        let log = stage.env.artifacts.join(format!("{number:02}.log"));
        let renames = if trial == Trial::Baseline { &self.planned.renames[..] } else { &[] };
        let run = CheckRun { runner: self.runner, stage, journal: &self.journal, renames };
        record(&self.journal, check.item, trial, run.run(&check.line, &log).await?);
        Ok(())
    }

    /// One test may leave data for the next, so all up to the last that awaits `trial` are run, in their order.
    fn due(&self, suite: Suite, trial: Trial) -> Result<Vec<GateTest>, Problem> {
        let tests = if suite == Suite::Own { &self.planned.own } else { &self.planned.others };
        let awaited = self.awaiting(trial)?;
        let last = tests.iter().rposition(|test| test.items.all().any(|item| awaited.contains(&item)));
        Ok(last.map(|last| tests[..=last].to_vec()).unwrap_or_default())
    }

    /// On the application that the task's own test used.
    pub async fn run_suite_in(&self, env: &TestEnvironment, suite: Suite, trial: Trial) -> Result<(), Problem> {
        let tests = self.due(suite, trial)?;
        if !tests.is_empty() {
            let journal = journal_in(&self.folder_of(trial, suite.name()), &self.journal)?;
            self.run_tests(&env.recording_to(&journal), &tests, trial).await;
        }
        Ok(())
    }

    /// On a new start of the application, with fresh data.
    pub async fn run_suite_afresh(
        &self,
        side: &mut SideWorktree<'_>,
        suite: Suite,
        trial: Trial,
    ) -> Result<(), Problem> {
        let mut tests = self.due(suite, trial)?;
        if tests.is_empty() {
            return Ok(());
        }
        let ran = match self.stage(side, trial, suite.name()).await {
            Ok((mut stage, set_up)) => {
                let ran = async {
                    set_up?;
                    if trial == Trial::Baseline {
                        self.adapt_to_baseline(&mut tests, &stage)?;
                    }
                    stage.env = stage.env.recording_to(&stage.env.journal);
                    let files = tests.iter().filter_map(|test| test.input.file());
                    self.runner.start_application(&mut stage.env, files).await?;
                    self.run_tests(&stage.env, &tests, trial).await;
                    // A stranger has made a fault of the test that met it.
                    let _ = stage.env.finish().await;
                    Ok(())
                };
                let ran = ran.await;
                side.clear(stage).await;
                ran
            }
            Err(problem) => Err(problem),
        };
        self.runner.go_on()?;
        let Err(problem) = ran else { return Ok(()) };
        // Only in `run` is the baseline what the user's dependencies and data were made for.
        let was_down = matches!(problem.code, Code::AppExited | Code::AppStartFailed);
        if trial == Trial::Baseline && self.kind == RunKind::Run && was_down {
            let found =
                tests.iter().flat_map(|test| observations::without_application(test.items, &first_line(&problem)));
            found.for_each(|(item, found)| record(&self.journal, item, trial, found));
        } else {
            self.give_up_on(tests.iter().flat_map(|test| test.items.all()), trial, &first_line(&problem));
        }
        Ok(())
    }

    /// A test that the change edits is run there as it was.
    fn adapt_to_baseline(&self, tests: &mut [GateTest], stage: &Stage) -> Result<(), Problem> {
        let own = self.tally()?.judgement_of_tests().tests;
        for test in tests {
            if let Some(path) = &test.edited {
                test.input = self.runner.others.load(&stage.env.folder.join(path), &stage.top);
            } else if let Some(verdict) = own.iter().find(|it| it.id == test.input.id() && !it.setup) {
                let page = verdict.final_url.as_deref().and_then(|url| AppUrl::parse(url, false).ok());
                test.input = observations::pressing_on(&test.input, page.as_ref().map(|page| page.url().path()));
            }
        }
        Ok(())
    }

    /// Each result goes into the run's journal as its test ends.
    async fn run_tests(&self, env: &TestEnvironment, tests: &[GateTest], trial: Trial) {
        let (items, run, folder) = (items_by_id(tests), self.journal.clone(), env.artifacts.clone());
        let mut tally = Tally::default();
        env.journal.listen(move |entry| {
            tally.add(entry);
            if let Event::TestEnded { test, .. } = entry.event
                && let Some((test, items)) = tally.test(test).and_then(|test| Some((test, *items.get(&test.id)?)))
            {
                let found = observations::of_test(test, items, &folder, run.folder());
                found.into_iter().for_each(|(item, found)| record(&run, item, trial, found));
            }
        });
        let setup = self.runner.setup.cloned().map(TestInput::Read);
        let inputs = tests.iter().map(|test| test.input.clone());
        let tests: Vec<TestInput> =
            inputs.filter(|it| setup.as_ref().is_none_or(|setup| setup.id() != it.id())).collect();
        Box::pin(env.verify(TestSet { setup: setup.as_ref(), tests: &tests, criteria: &[] })).await;
    }

    fn cache(&self) -> Option<Cache> {
        let baseline = self.baseline.snapshot().filter(|baseline| baseline.tree != self.change.tree);
        baseline.map(|baseline| Cache::of(self.runner.project, &baseline.tree))
    }

    /// Each item with its key in the cache.
    fn cache_keys(&self) -> HashMap<usize, String> {
        let Planned { own, others, checks, .. } = &self.planned;
        let of_test = |test: &GateTest| {
            let result = test.items.result.map(|item| (item, test.cache_key.clone()));
            result.into_iter().chain([(test.items.health, format!("{}-health", test.cache_key))])
        };
        let of_checks = checks.iter().map(|check| (check.item, check.cache_key.clone()));
        own.iter().chain(others).flat_map(of_test).chain(of_checks).collect()
    }

    pub fn recall_baseline(&self) -> Result<(), Problem> {
        let wanted = [self.awaiting(Trial::Second)?, self.awaiting(Trial::Baseline)?].concat();
        let Some(cache) = self.cache().filter(|_| !wanted.is_empty()) else { return Ok(()) };
        let (mut known, keys) = (cache.read(), self.cache_keys());
        for item in wanted.into_iter().filter(|item| !self.planned.plan.items[*item].is_new) {
            if let Some(found) = keys.get(&item).and_then(|key| known.remove(key)).map(TrialResult::Ran) {
                self.journal.record(Event::Run(RunEvent::GateTried {
                    item,
                    trial: Trial::Baseline,
                    found,
                    cached: true,
                }));
            }
        }
        Ok(())
    }

    pub async fn try_baseline(&self, side: &mut SideWorktree<'_>) -> Result<(), Problem> {
        let awaited = self.awaiting(Trial::Baseline)?;
        if awaited.is_empty() {
            return Ok(());
        }
        let Some(cache) = self.cache() else { return self.give_up(Trial::Baseline, Baseline::WHY_UNKNOWN) };
        self.try_checks(side, Trial::Baseline).await?;
        if self.runner.project.settings.application.is_external() {
            self.give_up(Trial::Baseline, EXTERNAL)?;
        }
        for suite in [Suite::Others, Suite::Own] {
            self.run_suite_afresh(side, suite, Trial::Baseline).await?;
        }
        let (tally, keys) = (self.tally()?, self.cache_keys());
        let found = |(item, key): (usize, String)| match tally.gates()?.result(item, Trial::Baseline)? {
            TrialResult::Ran(found) => Some((key, Observation::clone(found))),
            TrialResult::NotRun { .. } | TrialResult::Unavailable { .. } => None,
        };
        cache.add(keys.into_iter().filter_map(found));
        Ok(())
    }
}

impl Suite {
    fn name(self) -> &'static str {
        match self {
            Self::Own => "task",
            Self::Others => "tests",
        }
    }
}

fn items_by_id(tests: &[GateTest]) -> HashMap<String, TestItems> {
    tests.iter().map(|test| (test.input.id(), test.items)).collect()
}

pub(super) fn record(journal: &Journal, item: usize, trial: Trial, found: TrialResult) {
    journal.record(Event::Run(RunEvent::GateTried { item, trial, found, cached: false }));
}
