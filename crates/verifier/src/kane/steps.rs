//! Kane's steps as the journal's: each step of the file is one sentence, whose outcome is Kane's word.

use std::ops::Range;

use elenchos_contract::{Meaning, Step, TestFile};
use elenchos_evidence::{Event, Outcome, SentenceKind, SentencePlan, SentenceResult, TestPlan};
use elenchos_kane::{Finding, StepReport, Transcript};

pub(super) fn has_unread_clause(step: &Step) -> bool {
    step.clauses.iter().any(|clause| matches!(clause.meaning, Meaning::Unread { .. }))
}

/// `plan` is the built-in verifier's, whose sentences and notices do not apply.
pub(super) fn plan(mut plan: TestPlan, test: &TestFile, checking: &[&Step]) -> TestPlan {
    for (planned, step) in plan.steps.iter_mut().zip(&test.steps) {
        let checks = checking.iter().any(|it| std::ptr::eq(*it, step));
        planned.sentences = vec![SentencePlan {
            kind: if checks { SentenceKind::Check } else { SentenceKind::Action },
            text: step.body.clone(),
            reading: step.body.clone(),
            pinned: false,
            place: step.place.clone(),
        }];
    }
    TestPlan { notices: vec!["judged by Kane, which uses a model".to_owned()], ..plan }
}

/// For each step that Kane numbers, ours that it stands for.
pub(super) struct Layout<'a> {
    test: &'a TestFile,
    groups: Vec<Range<usize>>,
}

impl<'a> Layout<'a> {
    /// Kane counts an import as one step, unless its total says otherwise.
    pub fn of(test: &'a TestFile, transcript: &Transcript) -> Self {
        let is_flat = transcript.total() == Some(test.steps.len());
        let same_import = |a: &Step, b: &Step| {
            !is_flat && !a.imported_by.is_empty() && a.imported_by.first() == b.imported_by.first()
        };
        let mut end = 0;
        let groups = test.steps.chunk_by(same_import).map(|group| {
            end += group.len();
            end - group.len()..end
        });
        Self { test, groups: groups.collect() }
    }

    pub fn optional(&self) -> Vec<bool> {
        self.groups.iter().map(|group| group.clone().all(|at| self.test.steps[at].optional)).collect()
    }

    /// What the journal gets for the test at `index`. Nothing is taken from a stream that cannot be believed.
    pub fn events(&self, test: usize, transcript: &Transcript, finding: &Finding) -> Vec<Event> {
        let halt = |outcome| Event::TestHalted { test, outcome };
        let last = match finding {
            Finding::Broken(why) => return vec![halt(Outcome::fault(why))],
            Finding::Contradictory(why) => return vec![halt(Outcome::undecided(why))],
            Finding::Passed => self.groups.len(),
            Finding::ProductFailed { step } | Finding::Unproven { step } => *step,
        };
        let mut events = Vec::new();
        for (number, group) in (1..=last).zip(&self.groups) {
            let Some(report) = transcript.steps.get(&number) else { continue };
            let outcome = outcome(report, *finding == Finding::ProductFailed { step: number });
            let is_import = group.len() > 1;
            // Which step of an import failed is not known, so none of them gets the blame.
            if is_import && !outcome.is_held() {
                events.extend((*finding != Finding::Passed && number == last).then(|| halt(outcome)));
                continue;
            }
            // An import passes even when an optional step in it does not.
            for step in group.clone().filter(|at| !(is_import && self.test.steps[*at].optional)) {
                let duration_ms = (report.seconds * 1000.0) as u64 / group.len() as u64;
                let result = SentenceResult { duration_ms, ..outcome.clone().into() };
                events
                    .extend([Event::StepStarted { test, step }, Event::Performed { test, step, sentence: 0, result }]);
            }
        }
        events
    }
}

fn outcome(report: &StepReport, is_products_fault: bool) -> Outcome {
    let account = report.account();
    if report.passed() {
        Outcome::held(format!("Kane: {account}"))
    } else if is_products_fault {
        let expected = report.false_assertions.last().map_or("the step passes", String::as_str);
        Outcome::violated(expected, format!("Kane: {account}"))
    } else {
        Outcome::undecided(format!("Kane failed the step without showing a fault in the product: {account}"))
    }
}
