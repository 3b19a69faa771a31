//! The verdict of a whole run, as a pure function of the journal.

use elenchos_base::{Code, Problem};

use crate::{Entry, LogicFinding, RunEvent, RunKind, SessionJudgement, SessionVerdict, Status, judge, judge_session};

const INEXACT: &str = "make the test more exact, then run it again";
const NOTHING_TO_RUN: &str = "set `application.start` and `application.url`, or `verification.checks`";
const APPROVE: &str = "`elenchos approve` gives a task's checks your authority";

#[derive(Debug, Clone, PartialEq)]
pub enum RunVerdict {
    /// A run of test files alone has no tree.
    Verified {
        tree: Option<String>,
    },
    /// `check` found nothing broken, which verifies nothing.
    Checked,
    Failed {
        reason: String,
    },
    Error(Problem),
}

impl From<SessionJudgement> for RunVerdict {
    fn from(SessionJudgement { verdict, reason, contract_run, .. }: SessionJudgement) -> Self {
        let no_result = |code, hint| Self::Error(Problem::new(code, &reason, hint));
        match verdict {
            SessionVerdict::Verified => Self::Verified { tree: contract_run.and_then(|run| run.tree) },
            SessionVerdict::Confirmed | SessionVerdict::Suspected => Self::Failed { reason },
            SessionVerdict::Inconclusive => {
                no_result(Code::Inconclusive, "`elenchos show` lists what happened in the session")
            }
            SessionVerdict::Unattested => no_result(Code::Unattested, APPROVE),
        }
    }
}

/// The verdict of a whole run. A journal that stops early gives neither a pass nor a failure.
pub fn judge_run(entries: &[Entry]) -> RunVerdict {
    if let Some(problem) = run_events(entries).find_map(|event| match event {
        RunEvent::Halted { problem } => Some(problem),
        _ => None,
    }) {
        return RunVerdict::Error(problem.clone());
    }
    if let Some(reason) = secret_in_last_snapshot(entries).or_else(|| repeated_failure(entries)) {
        return RunVerdict::Failed { reason };
    }
    let (verification, tree) = match run_events(entries).next() {
        Some(RunEvent::Started { kind: RunKind::Session, .. }) => return judge_session(entries).into(),
        Some(RunEvent::Started { kind: RunKind::Test, .. }) => (entries, None),
        _ => match last_attempt(entries) {
            Ok((verification, tree)) => (verification, Some(tree.to_owned())),
            Err(problem) => return RunVerdict::Error(problem),
        },
    };
    let judgement = judge(verification);
    let reason = judgement.reason.unwrap_or_default();
    let is_alone = judgement.gates.as_ref().is_some_and(|gates| gates.is_alone);
    match judgement.status {
        Status::Pass if is_alone => RunVerdict::Checked,
        Status::Pass => logic_denial(entries, verification)
            .or_else(|| want_of_approval(entries))
            .map_or(RunVerdict::Verified { tree }, RunVerdict::Error),
        Status::Fail => RunVerdict::Failed { reason },
        Status::Inconclusive => {
            let hint = judgement.gates.and_then(|gates| gates.hint);
            let hint = hint.as_deref().unwrap_or(if is_alone { NOTHING_TO_RUN } else { INEXACT });
            RunVerdict::Error(Problem::new(Code::Inconclusive, reason, hint))
        }
        Status::VerifierError => RunVerdict::Error(Problem::new(
            Code::VerifierError,
            reason,
            "this says nothing about the product; run it again",
        )),
    }
}

fn want_of_approval(entries: &[Entry]) -> Option<Problem> {
    run_events(entries).find_map(|event| match event {
        RunEvent::Unattested { reason } => {
            Some(Problem::new(Code::Unattested, format!("the checks passed, but {reason}"), APPROVE))
        }
        _ => None,
    })
}

/// A task that has logic is verified only by an attempt in which that logic came out CONSISTENT.
fn logic_denial(run: &[Entry], attempt: &[Entry]) -> Option<Problem> {
    let last_finding = |entries| {
        run_events(entries).rev().find_map(|event| match event {
            RunEvent::LogicChecked { finding } => Some(finding),
            _ => None,
        })
    };
    last_finding(run)?;
    last_finding(attempt).map_or_else(|| Some(interrupted()), LogicFinding::denial)
}

/// The problem of a run that was stopped before it had a verdict.
pub fn interrupted() -> Problem {
    Problem::new(Code::Interrupted, "the run was interrupted before it had a result", "run it again")
}

fn run_events(entries: &[Entry]) -> impl DoubleEndedIterator<Item = &RunEvent> {
    entries.iter().filter_map(Entry::run_event)
}

/// Why the run failed, if its last snapshot was refused for a secret.
fn secret_in_last_snapshot(entries: &[Entry]) -> Option<String> {
    run_events(entries).rev().find_map(|event| match event {
        RunEvent::SecretFound { reason, .. } => Some(Some(reason.clone())),
        RunEvent::AgentRan { .. } | RunEvent::SnapshotTaken { .. } => Some(None),
        _ => None,
    })?
}

/// Why the run failed, if it stopped at a tree that an earlier attempt of it had failed.
fn repeated_failure(entries: &[Entry]) -> Option<String> {
    let attempt = run_events(entries).find_map(|event| match event {
        RunEvent::FailureRepeated { attempt } => Some(*attempt),
        _ => None,
    })?;
    let is_its_end =
        |entry: &Entry| matches!(entry.run_event(), Some(RunEvent::AttemptEnded { number, .. }) if *number == attempt);
    let (verification, tree) = last_attempt(&entries[..=entries.iter().position(is_its_end)?]).ok()?;
    let last_snapshot = run_events(entries).rfind(|event| matches!(event, RunEvent::SnapshotTaken { .. }));
    let is_same = matches!(last_snapshot, Some(RunEvent::SnapshotTaken { tree: last, .. }) if last == tree);
    let judgement = judge(verification);
    judgement.reason.filter(|_| is_same && judgement.status == Status::Fail)
}

/// The entries and the tree of the last attempt, provided that it is about the sealed contract and the last snapshot.
fn last_attempt(entries: &[Entry]) -> Result<(&[Entry], &str), Problem> {
    let (mut sealed, mut snapshot, mut open, mut ended) = (None, None, None, None);
    for (index, event) in entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.run_event()?))) {
        match event {
            RunEvent::ContractSealed { digest, .. } => sealed = sealed.or(Some(digest)),
            RunEvent::AgentRan { .. } => (snapshot, open, ended) = (None, None, None),
            RunEvent::SnapshotTaken { tree, .. } => (snapshot, open, ended) = (Some(tree), None, None),
            RunEvent::AttemptStarted { tree, .. } => (open, ended) = (Some((index, tree)), None),
            RunEvent::AttemptEnded { digest, tree, .. } => {
                ended = open.take().map(|(start, before)| (&entries[start..index], digest, before, tree));
            }
            _ => {}
        }
    }
    let (verification, digest, before, after) = ended.ok_or_else(interrupted)?;
    let has_contract = !matches!(run_events(entries).next(), Some(RunEvent::Started { kind: RunKind::Check, .. }));
    if has_contract && sealed != Some(digest) {
        return Err(Problem::new(Code::ContractChanged, "the contract changed during the run", "run it again"));
    }
    if snapshot != Some(before) || before != after {
        return Err(Problem::new(
            Code::TreeChanged,
            "the files that ran are not those of the snapshot",
            "run it again",
        ));
    }
    Ok((verification, after))
}

#[cfg(test)]
mod tests {
    use elenchos_base::Place;

    use super::*;
    use crate::{Event, Outcome, SentenceKind, SentencePlan, SentenceResult, StepPlan, TestPlan};

    fn verification(outcome: Outcome) -> Vec<Event> {
        let (text, reading) = (String::new(), String::new());
        let sentences =
            vec![SentencePlan { kind: SentenceKind::Check, text, reading, pinned: false, place: Place::file("t") }];
        let steps = vec![StepPlan { heading: "s".into(), optional: false, criteria: Vec::new(), sentences }];
        let tests = vec![TestPlan { path: "t".into(), steps, ..TestPlan::default() }];
        let result = SentenceResult::from(outcome);
        vec![
            Event::VerificationStarted { verifier: "builtin".into(), criteria: Vec::new(), tests },
            Event::Performed { test: 0, step: 0, sentence: 0, result },
            Event::TestEnded { test: 0, duration_ms: 0, final_url: None },
        ]
    }

    fn snapshot(tree: &str) -> Event {
        Event::Run(RunEvent::SnapshotTaken { commit: "c".into(), tree: tree.into(), files_changed: 1 })
    }

    fn run(outcome: Outcome, digest_after: &str, tree_after: &str) -> Vec<Event> {
        let mut events = vec![
            Event::Run(RunEvent::ContractSealed { task: "a".into(), title: "A".into(), digest: "sealed".into() }),
            snapshot("tree"),
            Event::Run(RunEvent::AttemptStarted { number: 1, tree: "tree".into() }),
        ];
        events.extend(verification(outcome));
        let (digest, tree) = (digest_after.into(), tree_after.into());
        events.push(Event::Run(RunEvent::AttemptEnded { number: 1, digest, tree, effects: Vec::new() }));
        events
    }

    fn passing() -> Vec<Event> {
        run(Outcome::held(""), "sealed", "tree")
    }

    fn verdict(events: Vec<Event>) -> String {
        let at = jiff::Timestamp::UNIX_EPOCH;
        let entry = |event| Entry { format_version: 1, seq: 0, at, previous: String::new(), event };
        match judge_run(&events.into_iter().map(entry).collect::<Vec<_>>()) {
            RunVerdict::Verified { tree } => format!("verified {}", tree.unwrap()),
            RunVerdict::Checked => "checked".into(),
            RunVerdict::Failed { .. } => "failed".into(),
            RunVerdict::Error(problem) => problem.code.to_string(),
        }
    }

    #[test]
    fn the_verdict_follows_the_last_attempt_if_nothing_changed_under_it() {
        assert_eq!(verdict(passing()), "verified tree");
        assert_eq!(verdict(run(Outcome::violated("", ""), "sealed", "tree")), "failed");
        assert_eq!(verdict(run(Outcome::undecided(""), "sealed", "tree")), "INCONCLUSIVE");
        assert_eq!(verdict(run(Outcome::fault(""), "sealed", "tree")), "VERIFIER_ERROR");
        assert_eq!(verdict(run(Outcome::held(""), "edited", "tree")), "CONTRACT_CHANGED");
        assert_eq!(verdict(run(Outcome::held(""), "sealed", "edited")), "TREE_CHANGED");
    }

    #[test]
    fn a_pass_needs_every_one_of_its_entries() {
        for missing in 0..passing().len() {
            let mut events = passing();
            events.remove(missing);
            assert!(!verdict(events).starts_with("verified"), "without entry {missing}");
        }
    }

    #[test]
    fn only_a_failure_of_the_same_tree_can_be_repeated() {
        let repeat = |earlier, tree| {
            verdict([earlier, vec![snapshot(tree), Event::Run(RunEvent::FailureRepeated { attempt: 1 })]].concat())
        };
        let failing = || run(Outcome::violated("", ""), "sealed", "tree");
        assert_eq!(repeat(failing(), "tree"), "failed");
        assert_eq!(repeat(failing(), "other"), "INTERRUPTED");
        assert_eq!(repeat(passing(), "tree"), "INTERRUPTED");
    }

    #[test]
    fn a_pass_does_not_cover_what_came_after_it() {
        for later in [snapshot("newer"), Event::Run(RunEvent::Halted { problem: interrupted() })] {
            assert_eq!(verdict([passing(), vec![later]].concat()), "INTERRUPTED");
        }
    }
}
