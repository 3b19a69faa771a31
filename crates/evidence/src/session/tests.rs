use super::*;
use crate::{Entry, Event};

fn result(outcome: Outcome) -> SentenceResult {
    SentenceResult::from(outcome)
}

/// One letter an event. Capitals went well.
fn judged(script: &str) -> SessionJudgement {
    let (held, failed) = (Outcome::held("it"), Outcome::violated("it", "nothing"));
    let check = |outcome| SessionEvent::Checked { text: "look".into(), result: result(outcome) };
    let act = |outcome| SessionEvent::Acted { text: "click".into(), result: result(outcome) };
    let run = Some(LinkedRun { id: "run".into(), sha256: "hash".into(), tree: Some("tree".into()) });
    let event = |letter| match letter {
        'A' => act(held.clone()),
        'a' => act(failed.clone()),
        'C' => check(held.clone()),
        'c' => check(failed.clone()),
        '?' => check(Outcome::undecided("two match")),
        'R' => SessionEvent::ContractRun { outcome: held.clone(), run: run.clone() },
        'r' => SessionEvent::ContractRun { outcome: failed.clone(), run: run.clone() },
        'k' => SessionEvent::CriterionStarted { id: "AC-1".into(), authority: Authority::User },
        'x' => SessionEvent::InvariantBroken { outcome: failed.clone() },
        'f' => SessionEvent::FilesChanged,
        'd' => SessionEvent::Doubted { reason: "a stranger answered".into() },
        _ => SessionEvent::Ended { how: Ending::Finalized },
    };
    let entry = |(index, letter): (usize, char)| Entry {
        format_version: 1,
        seq: index + 1,
        at: jiff::Timestamp::UNIX_EPOCH,
        previous: String::new(),
        event: Event::Session(event(letter)),
    };
    judge_session(&script.chars().enumerate().map(entry).collect::<Vec<_>>())
}

#[test]
fn the_verdict_is_the_first_that_applies() {
    use SessionVerdict::*;
    let table = [
        ("ACx.", Confirmed),
        ("acr.", Confirmed),
        ("xR.", Confirmed),
        ("x", Confirmed),
        ("ac.", Inconclusive),
        ("acR.", Inconclusive),
        ("c?.", Inconclusive),
        ("?R.", Inconclusive),
        ("dR.", Inconclusive),
        ("kR.", Inconclusive),
        ("A.", Inconclusive),
        ("R", Inconclusive),
        ("ca.", Suspected),
        ("cCR.", Suspected),
        ("aCR.", Verified),
        ("cfR.", Suspected),
        ("fcCR.", Suspected),
        ("cfCcR.", Suspected),
        ("xfCR.", Confirmed),
        ("acfACR.", Verified),
        ("kfR.", Verified),
        ("R.", Verified),
        ("aAC.", Unattested),
    ];
    for (script, verdict) in table {
        assert_eq!(judged(script).verdict, verdict, "{script}");
    }
}

#[test]
fn the_steps_that_were_not_executed_are_named() {
    assert!(judged("aAaca.").reason.starts_with("not executed: click (entry 1), click (entry 3); then this failed"));
}
