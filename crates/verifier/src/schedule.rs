//! Runs a set of tests in an environment: the set-up test first, then each round, several tests at once if allowed.

use std::sync::Arc;

use elenchos_evidence::{CriterionPlan, Event, Outcome, Status, TestPlan, judge};
use futures_util::{StreamExt, stream};
use tokio::sync::Semaphore;

use crate::kane::KaneVerifier;
use crate::plan::{TestSet, Turn};
use crate::test_run::{record_test, run_test, skip_test};
use crate::{Needs, TestEnvironment, TestInput};

impl TestEnvironment {
    /// Records one verification, from `VerificationStarted` on. It returns no result: the judge reads the journal.
    /// On cancellation it returns early, with its children ended.
    pub async fn verify(&self, set: TestSet<'_>) {
        let turns = self.announce(set);
        if self.verifier.is_builtin() {
            let mut signed_out = Self { sign_in: Arc::default(), ..self.clone() };
            self.cancel.run_until_cancelled(Box::pin(signed_out.run_all(&turns))).await;
        } else {
            Box::pin(self.run_in_turn(&turns)).await;
        }
        self.verifier.cool_down().await;
    }

    /// Records a verification in which nothing could run, with `why` as the end of every test.
    pub(crate) fn abandon(&self, set: TestSet<'_>, why: &Outcome) {
        self.announce(set).into_iter().for_each(|turn| skip_test(self, turn, why));
    }

    /// Runs the set-up test alone, and leaves later sessions signed in. The error says why it did not pass.
    pub(crate) async fn sign_in(&mut self, setup: &TestInput) -> Result<(), String> {
        let turns = self.announce(TestSet { setup: Some(setup), tests: &[], criteria: &[] });
        Box::pin(self.run_all(&turns)).await;
        match judge(&self.journal.entries().unwrap_or_default()) {
            judgement if judgement.status == Status::Pass => Ok(()),
            judgement => Err(format!("the set-up test did not pass: {}", judgement.reason.unwrap_or_default())),
        }
    }

    fn announce<'a>(&self, set: TestSet<'a>) -> Vec<Turn<'a>> {
        let turns = Turn::all(set, self.verifier.options.rounds);
        let files = turns.iter().filter_map(|turn| turn.input.file());
        let criteria =
            set.criteria.iter().map(|it| CriterionPlan { id: it.id.clone(), description: it.description.clone() });
        let plan = |turn: &Turn| {
            let plan = TestPlan { strict: self.verifier.options.strict, ..turn.plan(set.criteria) };
            match turn.input.file().filter(|test| self.verifier.kane_for(test).is_some()) {
                Some(test) => KaneVerifier::plan(plan, test),
                None => plan,
            }
        };
        self.journal.record(Event::VerificationStarted {
            verifier: self.verifier.kane.as_ref().map_or("builtin", |kane| kane.name_for(files)).to_owned(),
            criteria: criteria.collect(),
            tests: turns.iter().map(plan).collect(),
        });
        turns
    }

    async fn run_all(&mut self, mut turns: &[Turn<'_>]) {
        if let Some((setup, rest)) = turns.split_first().filter(|(first, _)| first.is_setup()) {
            self.sign_in = Arc::new(run_test(self, *setup, None).await);
            let tests = judge(&self.journal.entries().unwrap_or_default()).tests;
            if !tests.iter().any(|test| test.setup && test.status == Status::Pass) {
                let why = Outcome::undecided("not run, since the set-up test did not pass");
                return rest.iter().for_each(|turn| skip_test(self, *turn, &why));
            }
            turns = rest;
        }
        // Two rounds of one test would work on the same data, so they never overlap.
        for round in turns.chunk_by(|a, b| a.round == b.round) {
            self.run_round(round).await;
        }
    }

    async fn run_round(&self, turns: &[Turn<'_>]) {
        if self.verifier.options.may_overlap() && self.bounds.is_none() {
            return Box::pin(self.run_overlapping(turns)).await;
        }
        let jobs = self.verifier.options.jobs_at_once();
        let is_solitary = |turn: &Turn| jobs > 1 && turn.input.file().is_some_and(|test| Needs::of(test).solitude);
        let (alone, together): (Vec<usize>, Vec<usize>) = (0..turns.len()).partition(|at| is_solitary(&turns[*at]));
        let slots = &Semaphore::new(jobs);
        let run = |at: usize| async move {
            run_test(self, turns[at], slots.acquire().await.ok()).await;
        };
        // With one job, a test is promised that no other test's page is open.
        stream::iter(together).for_each_concurrent(if jobs > 1 { 2 * jobs } else { 1 }, run).await;
        stream::iter(alone).for_each(run).await;
    }

    /// Kane is left to end by itself on cancellation, so that it can close its browser.
    async fn run_in_turn(&self, turns: &[Turn<'_>]) {
        for turn in turns {
            match turn.input.file().and_then(|test| self.verifier.kane_for(test)) {
                _ if self.cancel.is_cancelled() => break,
                Some(kane) => record_test(self, *turn, |test| kane.run(self, turn.index, test)).await,
                None => drop(self.cancel.run_until_cancelled(run_test(self, *turn, None)).await),
            }
        }
    }
}
