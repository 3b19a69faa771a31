//! The verdict of a verification, as a pure function of the journal.

mod gates;
mod run;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::{BTreeSet, HashMap};

pub use gates::{GateStatus, GateTally, GateVerdict, GatesVerdict};
pub use run::{RunVerdict, interrupted, judge_run};
pub use verdict::{
    CriterionStatus, CriterionVerdict, Failure, Judgement, SentenceVerdict, Status, StepStatus, StepVerdict,
    TestVerdict,
};

use crate::{CriterionPlan, Entry, Event, HEALED, Outcome, RunEvent, SentenceKind, StepPlan, TestPlan};

/// Judges the last verification in `entries`. With none, nothing was shown, and that is no pass.
pub fn judge(entries: &[Entry]) -> Judgement {
    Tally::of(entries).judgement()
}

/// Folds entries into verdicts as they come, so that live progress shows just what the judge will find.
#[derive(Default)]
pub struct Tally {
    criteria: Vec<CriterionPlan>,
    tests: Vec<TestVerdict>,
    /// The places in `tests` of each test's rounds, by its id.
    rounds: HashMap<String, Vec<usize>>,
    gates: Option<GateTally>,
}

impl Tally {
    pub fn add(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Run(RunEvent::AttemptStarted { .. }) => *self = Self::default(),
            Event::Run(RunEvent::GatesPlanned { plan }) => self.gates = Some(GateTally::new(plan.clone())),
            Event::Run(RunEvent::GateTried { item, trial, found, .. }) => {
                self.gates.iter_mut().for_each(|gates| gates.add(*item, *trial, found));
            }
            Event::Run(RunEvent::PagesCompared { comparison }) => {
                self.gates.iter_mut().for_each(|gates| gates.add_pages(comparison));
            }
            Event::VerificationStarted { criteria, tests, .. } => {
                let (criteria, tests) = (criteria.clone(), tests.iter().map(unstarted_test).collect());
                *self = Self { criteria, tests, rounds: HashMap::new(), gates: self.gates.take() };
                for (index, test) in self.tests.iter().enumerate() {
                    self.rounds.entry(test.id.clone()).or_default().push(index);
                }
            }
            event => {
                event.test().and_then(|it| self.tests.get_mut(it)).into_iter().for_each(|it| add_to_test(it, entry))
            }
        }
    }

    pub fn of(entries: &[Entry]) -> Self {
        let mut tally = Self::default();
        entries.iter().for_each(|entry| tally.add(entry));
        tally
    }

    pub fn gates(&self) -> Option<&GateTally> {
        self.gates.as_ref()
    }

    /// A test as it stands. Its status is final once it has ended.
    pub fn test(&self, index: usize) -> Option<&TestVerdict> {
        self.tests.get(index)
    }

    pub fn test_count(&self) -> usize {
        self.tests.len()
    }

    /// The verdict on the test at `index` over all its rounds, once the last of them has ended.
    pub fn concluded(&self, index: usize) -> Option<TestVerdict> {
        let rounds = self.rounds_of(self.tests.get(index)?);
        rounds.iter().all(|round| !round.rounds.is_empty()).then(|| judge_rounds(&rounds))?
    }

    fn rounds_of(&self, test: &TestVerdict) -> Vec<&TestVerdict> {
        self.rounds.get(&test.id).into_iter().flatten().map(|index| &self.tests[*index]).collect()
    }

    pub fn judgement(&self) -> Judgement {
        let mut judgement = self.judgement_of_tests();
        judgement.gates = self.gates.as_ref().map(|gates| gates.verdict(judgement.status == Status::Pass));
        if let Some(obstacle) = judgement.gates.as_ref().and_then(GatesVerdict::obstacle) {
            (judgement.status, judgement.reason) = (obstacle.status.consequence(), Some(obstacle.summary()));
        } else if judgement.gates.as_ref().is_some_and(is_empty_handed) {
            let reason = "the project has no page, test or check that could be run";
            (judgement.status, judgement.reason) = (Status::Inconclusive, Some(reason.to_owned()));
        }
        judgement
    }

    /// Whatever the gates say.
    pub fn judgement_of_tests(&self) -> Judgement {
        let criteria: Vec<_> = self.criteria.iter().map(|plan| judge_criterion(plan.clone(), &self.tests)).collect();
        let mut seen = BTreeSet::new();
        let firsts = self.tests.iter().filter(|test| seen.insert(&test.id));
        let tests: Vec<_> = firsts.filter_map(|test| judge_rounds(&self.rounds_of(test))).collect();
        let worst = tests.iter().max_by_key(|test| (test.status, !test.hidden));
        let unproven: Vec<_> =
            criteria.iter().filter(|it| it.status != CriterionStatus::Pass).map(|it| it.id.as_str()).collect();
        let (status, reason) = match worst {
            None if self.gates.as_ref().is_some_and(GateTally::is_alone) => (Status::Pass, None),
            None => (Status::Inconclusive, Some("no test was run".to_owned())),
            Some(test) if test.status != Status::Pass => (test.status, test.open_reason()),
            Some(_) if unproven.is_empty() => (Status::Pass, None),
            Some(_) => (Status::Inconclusive, Some(format!("no passing check proves {}", unproven.join(", ")))),
        };
        Judgement { status, reason, tests, criteria, gates: None }
    }
}

fn is_empty_handed(gates: &GatesVerdict) -> bool {
    gates.is_alone && gates.results.iter().all(|result| result.status == GateStatus::NotRun)
}

fn unstarted_test(plan: &TestPlan) -> TestVerdict {
    TestVerdict {
        path: plan.path.clone(),
        id: plan.id.clone(),
        setup: plan.setup,
        hidden: plan.hidden,
        strict: plan.strict,
        flaky: false,
        rounds: Vec::new(),
        digest: plan.digest.clone(),
        import_digests: plan.import_digests.clone(),
        status: Status::VerifierError,
        reason: Some("the test did not run to its end".to_owned()),
        duration_ms: 0,
        final_url: None,
        steps: plan.steps.iter().map(unstarted_step).collect(),
        halt: None,
        problems: Vec::new(),
        notices: plan.notices.clone(),
        happenings: Vec::new(),
        symptoms: Vec::new(),
        artifacts: Vec::new(),
        trace: Vec::new(),
    }
}

fn unstarted_step(plan: &StepPlan) -> StepVerdict {
    let sentences = plan.sentences.iter().map(|plan| SentenceVerdict { plan: plan.clone(), result: None, seq: None });
    StepVerdict {
        heading: plan.heading.clone(),
        status: StepStatus::Skipped,
        optional: plan.optional,
        criteria: plan.criteria.clone(),
        sentences: sentences.collect(),
    }
}

fn add_to_test(test: &mut TestVerdict, entry: &Entry) {
    match &entry.event {
        Event::TestRefused { problems, .. } => test.problems.extend_from_slice(problems),
        Event::StepStarted { step, .. } => {
            if let Some(step) = test.steps.get_mut(*step) {
                step.status = judge_step(&step.sentences);
            }
        }
        Event::Performed { step, sentence, result, .. } => {
            let Some(step) = test.steps.get_mut(*step) else { return };
            // A later success never replaces a failure.
            if let Some(sentence) =
                step.sentences.get_mut(*sentence).filter(|it| it.outcome().is_none_or(Outcome::is_held))
            {
                sentence.result = Some(result.clone());
                sentence.seq = Some(entry.seq);
            }
            step.status = judge_step(&step.sentences);
        }
        Event::Noticed { happening, .. } => test.happenings.push(happening.clone()),
        Event::Unhealthy { symptom, .. } => test.symptoms.push(symptom.clone()),
        Event::TestHalted { outcome, .. } => {
            test.halt.get_or_insert_with(|| outcome.clone());
        }
        Event::ArtifactSaved { artifact, .. } => test.artifacts.push(artifact.clone()),
        Event::Traced { frames, .. } => test.trace.clone_from(frames),
        Event::KaneReported { report, .. } => test.notices.extend(report.details.healed.then(|| HEALED.to_owned())),
        Event::TestEnded { duration_ms, final_url, .. } => {
            test.duration_ms = *duration_ms;
            test.final_url.clone_from(final_url);
            (test.status, test.reason) = judge_test(test);
            test.rounds = vec![test.status];
        }
        Event::Run(_)
        | Event::Session(_)
        | Event::VerificationStarted { .. }
        | Event::TestStarted { .. }
        | Event::KaneAtStep { .. } => {}
    }
}

/// The status of a step that has started.
fn judge_step(sentences: &[SentenceVerdict]) -> StepStatus {
    match sentences.iter().map(SentenceVerdict::outcome).find(|outcome| !outcome.is_some_and(Outcome::is_held)) {
        None => StepStatus::Pass,
        Some(Some(Outcome::Violated { .. })) => StepStatus::Fail,
        Some(Some(Outcome::Undecided { .. })) => StepStatus::Inconclusive,
        Some(_) => StepStatus::VerifierError,
    }
}

fn judge_test(test: &TestVerdict) -> (Status, Option<String>) {
    let required = || test.steps.iter().filter(|step| !step.optional);
    let (status, reason) = if let Some(problem) = test.problems.first() {
        (Status::Inconclusive, problem.message.clone())
    } else if let Some(failure) = test.failure() {
        (Status::of(failure.outcome), format!("{}: {}", failure.sentence.text, failure.outcome.summary()))
    } else if let Some(halt) = test.halt.as_ref().filter(|halt| !halt.is_held()) {
        (Status::of(halt), halt.summary())
    } else if let Some(step) = required().find(|step| step.status != StepStatus::Pass) {
        (Status::VerifierError, format!("the step \"{}\" was not completed", step.heading))
    } else if let Some(symptom) = test.symptoms.first().filter(|_| test.strict) {
        (Status::Fail, symptom.name.clone())
    } else if !required().any(|step| step.last_check().is_some()) {
        (Status::Inconclusive, "no required step checks anything".to_owned())
    } else {
        return (Status::Pass, None);
    };
    (status, Some(reason))
}

/// A test is as good as its worst round, so one whose results differ never passes.
fn judge_rounds(rounds: &[&TestVerdict]) -> Option<TestVerdict> {
    let mut test = (*rounds.iter().rev().max_by_key(|round| round.status)?).clone();
    test.rounds = rounds.iter().flat_map(|round| round.rounds.iter().copied()).collect();
    test.flaky = test.rounds.windows(2).any(|pair| pair[0] != pair[1]);
    if test.flaky {
        test.reason = Some(format!("{}: {}", test.flakiness(), test.reason.as_deref().unwrap_or_default()));
    }
    Some(test)
}

fn judge_criterion(plan: CriterionPlan, tests: &[TestVerdict]) -> CriterionVerdict {
    let own_steps = tests.iter().flat_map(|test| test.steps.iter().map(move |step| (test, step)));
    let own_steps: Vec<_> = own_steps.filter(|(_, step)| step.criteria.contains(&plan.id)).collect();
    let with_status = |status| own_steps.iter().find(|(_, step)| step.status == status);
    let unfinished = own_steps.iter().find(|(_, step)| step.status != StepStatus::Pass);
    let proofs = own_steps.iter().filter(|(_, step)| !step.optional && step.last_check().is_some());
    let proof = proofs.max_by_key(|(test, _)| !test.hidden);
    let (status, source) = match (with_status(StepStatus::Fail), unfinished, proof) {
        (Some(failed), ..) => (CriterionStatus::Fail, Some(failed)),
        (None, None, Some(proof)) => (CriterionStatus::Pass, Some(proof)),
        (None, unfinished, _) => (CriterionStatus::Unverified, unfinished),
    };
    let sentence = source.and_then(|(_, step)| step.first_unmet().or_else(|| step.last_check()));
    let is_hidden = source.is_some_and(|(test, _)| test.hidden);
    let source_shown = source.filter(|_| !is_hidden);
    let observed = match sentence.and_then(SentenceVerdict::outcome) {
        _ if is_hidden => hidden_observation(status).to_owned(),
        Some(outcome) => outcome.summary(),
        None if own_steps.is_empty() => "no step names this criterion".to_owned(),
        None if source.is_some() => "its steps were not reached".to_owned(),
        None => "no required step of it checks anything".to_owned(),
    };
    let results = own_steps
        .iter()
        .filter(|(test, _)| !test.hidden)
        .flat_map(|(_, step)| &step.sentences)
        .flat_map(|it| &it.result);
    let made_up: std::collections::BTreeSet<&String> = results.flat_map(|result| &result.made_up).collect();
    CriterionVerdict {
        made_up: made_up.into_iter().cloned().collect(),
        id: plan.id,
        description: plan.description,
        status,
        observed,
        step: source_shown.map(|(_, step)| step.heading.clone()),
        seq: sentence.and_then(|sentence| sentence.seq),
        screenshot: source_shown.and_then(|(test, _)| test.screenshot()).map(Into::into),
    }
}

fn hidden_observation(status: CriterionStatus) -> &'static str {
    match status {
        CriterionStatus::Pass => "it held in a hidden test",
        CriterionStatus::Fail => "it failed in a hidden test",
        CriterionStatus::Unverified => "a hidden test did not get to check it",
    }
}

impl StepVerdict {
    fn last_check(&self) -> Option<&SentenceVerdict> {
        self.sentences.iter().rfind(|sentence| sentence.plan.kind == SentenceKind::Check)
    }
}
