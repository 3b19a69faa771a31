//! What a test sets out to show, as the journal records it before anything runs.

use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Criterion, Step, TestFile};
use elenchos_evidence::{SentenceKind, SentencePlan, StepPlan, TestPlan};

use crate::TestInput;

/// The tests of one verification.
#[derive(Clone, Copy)]
pub struct TestSet<'a> {
    /// Runs before the tests, which need it to pass and inherit its cookies and storage.
    pub setup: Option<&'a TestInput>,
    pub tests: &'a [TestInput],
    /// Those of a task, if the tests are to be judged by one.
    pub criteria: &'a [Criterion],
}

/// One run of one test.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    /// Its place in the journal's plan.
    pub index: usize,
    pub input: &'a TestInput,
    /// Counted from 1. The set-up test comes before all rounds, and has 0.
    pub round: usize,
    pub is_last: bool,
}

impl<'a> Turn<'a> {
    pub fn all(set: TestSet<'a>, rounds: usize) -> Vec<Self> {
        let tests = (1..=rounds).flat_map(|round| set.tests.iter().map(move |input| (input, round)));
        let inputs = set.setup.map(|input| (input, 0)).into_iter().chain(tests);
        let count = usize::from(set.setup.is_some()) + rounds * set.tests.len();
        inputs
            .enumerate()
            .map(|(index, (input, round))| Self { index, input, round, is_last: index + 1 == count })
            .collect()
    }

    pub fn is_setup(self) -> bool {
        self.round == 0
    }

    pub fn plan(self, criteria: &[Criterion]) -> TestPlan {
        let (path, id) = (self.input.path().to_owned(), self.input.id());
        let plan = TestPlan { path, id, setup: self.is_setup(), hidden: self.input.is_hidden(), ..TestPlan::default() };
        let Some(test) = self.input.file() else { return plan };
        // Every task shares the set-up test, so an id in it means none of this task's criteria.
        let criteria = if self.is_setup() { &[] } else { criteria };
        let checking = test.checking_steps();
        let proves = |step: &Step| step.optional || checking.iter().any(|it| std::ptr::eq(*it, step));
        TestPlan {
            digest: Some(test.digest()),
            import_digests: test.sources.iter().skip(1).map(|source| source.sha256.clone()).collect(),
            notices: test.notices.clone(),
            steps: test.steps.iter().map(|step| step_plan(step, proves(step), criteria)).collect(),
            ..plan
        }
    }
}

/// A step that only compares the test's own variables proves nothing, so its checks count as actions.
fn step_plan(step: &Step, proves: bool, criteria: &[Criterion]) -> StepPlan {
    let sentences = step.clauses.iter().flat_map(|clause| {
        clause.sentences().iter().map(|sentence| SentencePlan {
            kind: if proves && matches!(sentence, Sentence::Check(_)) {
                SentenceKind::Check
            } else {
                SentenceKind::Action
            },
            text: clause.text.clone(),
            reading: sentence.to_string(),
            pinned: clause.pinned,
            place: clause.place.clone(),
        })
    });
    StepPlan {
        heading: step.heading.clone(),
        optional: step.optional,
        criteria: criteria.iter().filter(|it| step.names(&it.id)).map(|it| it.id.clone()).collect(),
        sentences: sentences.collect(),
    }
}

/// In the order of the plan.
pub(crate) fn sentences_of(step: &Step) -> impl Iterator<Item = &Sentence> {
    step.clauses.iter().flat_map(|clause| clause.sentences())
}

pub(crate) fn all_sentences(test: &TestFile) -> impl Iterator<Item = (&Step, &Sentence)> {
    test.steps.iter().flat_map(|step| sentences_of(step).map(move |sentence| (step, sentence)))
}
