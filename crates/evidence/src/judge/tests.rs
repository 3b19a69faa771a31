use elenchos_base::Place;
use jiff::Timestamp;

use super::*;
use crate::{SentencePlan, SentenceResult};

type Sketch<'a> = &'a [(&'a str, &'a str)];

/// Journals one test from a sketch. A step is its criterion (with `?` in front if optional) and a letter for each
/// sentence: `a` an action done, `c` a check held, `f` a check violated, `u` undecided, `-` a check not reached.
fn journal(criteria: &[&str], steps: Sketch) -> Vec<Entry> {
    let sentence_plan = |letter| SentencePlan {
        kind: if letter == 'a' { SentenceKind::Action } else { SentenceKind::Check },
        text: String::new(),
        reading: String::new(),
        pinned: false,
        place: Place::file("a_test.md"),
    };
    let step_plan = |(label, letters): &(&str, &str)| StepPlan {
        heading: (*label).to_owned(),
        optional: label.starts_with('?'),
        criteria: vec![label.trim_start_matches('?').to_owned()],
        sentences: letters.chars().map(sentence_plan).collect(),
    };
    let plan =
        TestPlan { path: "a_test.md".into(), steps: steps.iter().map(step_plan).collect(), ..TestPlan::default() };
    let criteria =
        criteria.iter().map(|id| CriterionPlan { id: (*id).to_owned(), description: String::new() }).collect();
    let mut events = vec![Event::VerificationStarted { verifier: "builtin".into(), criteria, tests: vec![plan] }];
    for (step, (_, letters)) in steps.iter().enumerate().filter(|(_, (_, letters))| !letters.starts_with('-')) {
        events.push(Event::StepStarted { test: 0, step });
        for (sentence, letter) in letters.chars().enumerate().filter(|(_, letter)| *letter != '-') {
            let outcome = match letter {
                'f' => Outcome::violated("x", "y"),
                'u' => Outcome::undecided("two matches"),
                _ => Outcome::held("x"),
            };
            let result = SentenceResult::from(outcome);
            events.push(Event::Performed { test: 0, step, sentence, result });
        }
    }
    events.push(Event::TestEnded { test: 0, duration_ms: 0, final_url: None });
    let entry =
        |(seq, event)| Entry { format_version: 1, seq, at: Timestamp::UNIX_EPOCH, previous: String::new(), event };
    events.into_iter().enumerate().map(entry).collect()
}

#[test]
fn a_test_passes_only_if_a_required_check_held_and_nothing_required_is_missing() {
    let cases: &[(Sketch, Status)] = &[
        (&[("", "ac")], Status::Pass),
        (&[("?", "f"), ("", "c")], Status::Pass),
        (&[("", "af"), ("", "-")], Status::Fail),
        (&[("", "cu")], Status::Inconclusive),
        (&[], Status::Inconclusive),
        (&[("", "aa")], Status::Inconclusive),
        (&[("", "a"), ("?", "c")], Status::Inconclusive),
        (&[("", "c-")], Status::VerifierError),
        (&[("", "c"), ("", "-")], Status::VerifierError),
    ];
    for (steps, expected) in cases {
        assert_eq!(judge(&journal(&[], steps)).status, *expected, "{steps:?}");
    }
}

#[test]
fn a_criterion_passes_only_if_all_its_steps_did_and_one_checked() {
    let cases: &[(Sketch, CriterionStatus, Status)] = &[
        (&[("A", "a"), ("A", "c")], CriterionStatus::Pass, Status::Pass),
        (&[("A", "c"), ("A", "f")], CriterionStatus::Fail, Status::Fail),
        (&[("A", "c"), ("", "f"), ("A", "-")], CriterionStatus::Unverified, Status::Fail),
        (&[("A", "a"), ("", "c")], CriterionStatus::Unverified, Status::Inconclusive),
        (&[("?A", "c"), ("", "c")], CriterionStatus::Unverified, Status::Inconclusive),
        (&[("?A", "f"), ("A", "c")], CriterionStatus::Fail, Status::Inconclusive),
        (&[("B", "c")], CriterionStatus::Unverified, Status::Inconclusive),
    ];
    for (steps, criterion, status) in cases {
        let judgement = judge(&journal(&["A"], steps));
        assert_eq!((judgement.criteria[0].status, judgement.status), (*criterion, *status), "{steps:?}");
    }
}

#[test]
fn no_journal_that_lacks_an_outcome_or_its_end_is_a_pass() {
    let whole = journal(&["A"], &[("", "aa"), ("A", "cc")]);
    assert_eq!(judge(&whole).status, Status::Pass);
    for index in (0..whole.len()).filter(|index| !matches!(whole[*index].event, Event::StepStarted { .. })) {
        let mut holed = whole.clone();
        holed.remove(index);
        assert_ne!(judge(&holed).status, Status::Pass, "without entry {index}");
        assert_ne!(judge(&whole[..index]).status, Status::Pass, "cut at entry {index}");
    }
}

#[test]
fn only_the_last_verification_counts() {
    let (passed, failed) = (journal(&[], &[("", "c")]), journal(&[], &[("", "f")]));
    assert_eq!(judge(&[passed.clone(), failed.clone()].concat()).status, Status::Fail);
    assert_eq!(judge(&[failed, passed].concat()).status, Status::Pass);
}
