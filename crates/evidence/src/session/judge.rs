//! The verdict of a session, as a pure function of its journal.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Authority, LinkedRun, SessionEvent};
use crate::{CriterionStatus, Entry, Event, Outcome, Status, judge};

const WHOLE_CONTRACT: &str = "the whole contract";
const STEPS_AROUND: &str = "the steps around ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SessionVerdict {
    Confirmed,
    Inconclusive,
    Suspected,
    Verified,
    Unattested,
}

impl fmt::Display for SessionVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Confirmed => "CONFIRMED",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::Suspected => "SUSPECTED",
            Self::Verified => "VERIFIED",
            Self::Unattested => "UNATTESTED",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionJudgement {
    pub verdict: SessionVerdict,
    pub reason: String,
    pub checks: Vec<Finding>,
    pub not_executed: Vec<Finding>,
    /// The run of the whole contract at the session's end.
    pub contract_run: Option<LinkedRun>,
}

/// How one check or action went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Its entry in the journal.
    pub seq: usize,
    pub text: String,
    pub authority: Authority,
    /// PASS, FAIL or INCONCLUSIVE.
    pub result: Status,
    pub observed: String,
}

impl Finding {
    pub fn of(seq: usize, text: &str, authority: Authority, outcome: &Outcome) -> Self {
        let result = match Status::of(outcome) {
            Status::VerifierError => Status::Inconclusive,
            status => status,
        };
        Self { seq, text: text.to_owned(), authority, result, observed: outcome.summary() }
    }

    fn told(&self) -> String {
        format!("{} (entry {}): {}", self.text, self.seq, self.observed)
    }
}

pub fn judge_session(entries: &[Entry]) -> SessionJudgement {
    let (mut checks, mut not_executed, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    let (mut contract_run, mut is_contract_verified, mut has_ended) = (None, false, false);
    for (index, entry) in entries.iter().enumerate() {
        let Event::Session(event) = &entry.event else { continue };
        let finding = |text: &str, authority, outcome: &Outcome| Finding::of(entry.seq, text, authority, outcome);
        match event {
            SessionEvent::Acted { text, result } if !result.outcome.is_held() => {
                not_executed.push(finding(text, Authority::Agent, &result.outcome));
            }
            SessionEvent::Checked { text, result } => {
                checks.push(finding(text, Authority::Agent, &result.outcome));
            }
            SessionEvent::CriterionStarted { .. } => checks.extend(judge_criterion_run(&entries[index..])),
            SessionEvent::InvariantBroken { outcome } => {
                checks.push(finding("no crash and no hang", Authority::Invariant, outcome));
            }
            SessionEvent::Doubted { reason } => {
                checks.push(finding("the target can be vouched for", Authority::Invariant, &Outcome::fault(reason)));
            }
            SessionEvent::ContractRun { outcome, run } => {
                checks.push(finding(WHOLE_CONTRACT, Authority::User, outcome));
                is_contract_verified = outcome.is_held() && run.as_ref().is_some_and(|run| run.tree.is_some());
                contract_run.clone_from(run);
            }
            SessionEvent::FilesChanged => changes.push(entry.seq),
            SessionEvent::Ended { .. } => has_ended = true,
            _ => {}
        }
    }
    let standing: Vec<Finding> = checks.iter().filter(|it| !was_repaired(it, &checks, &changes)).cloned().collect();
    let (verdict, reason) = match decide(&standing, &not_executed, is_contract_verified) {
        (verdict, _) if !has_ended && verdict != SessionVerdict::Confirmed => {
            (SessionVerdict::Inconclusive, "the session did not come to its end".to_owned())
        }
        decided => decided,
    };
    SessionJudgement { verdict, reason, checks, not_executed, contract_run }
}

/// Whether a check that did not hold has held since the files changed. Without a change, that would be flakiness.
fn was_repaired(check: &Finding, all: &[Finding], changes: &[usize]) -> bool {
    let Some(change) = changes.iter().find(|seq| **seq > check.seq).filter(|_| check.result != Status::Pass) else {
        return false;
    };
    let subject = check.text.strip_prefix(STEPS_AROUND).unwrap_or(&check.text);
    let covers =
        |later: &Finding| later.text == subject || (later.text == WHOLE_CONTRACT && check.authority == Authority::User);
    all.iter().any(|it| it.seq > *change && it.result == Status::Pass && it.authority == check.authority && covers(it))
}

fn decide(checks: &[Finding], not_executed: &[Finding], is_contract_verified: bool) -> (SessionVerdict, String) {
    let failures = || checks.iter().filter(|check| check.result == Status::Fail);
    if let Some(defect) = failures().find(|check| check.authority != Authority::Agent) {
        return (SessionVerdict::Confirmed, defect.told());
    }
    for failure in failures() {
        let before: Vec<_> = not_executed.iter().filter(|action| action.seq < failure.seq).collect();
        if !before.is_empty() {
            let steps: Vec<_> = before.iter().map(|action| format!("{} (entry {})", action.text, action.seq)).collect();
            let reason = format!("not executed: {}; then this failed: {}", steps.join(", "), failure.told());
            return (SessionVerdict::Inconclusive, reason);
        }
    }
    if let Some(open) = checks.iter().find(|check| check.result == Status::Inconclusive) {
        return (SessionVerdict::Inconclusive, format!("no result for {}", open.told()));
    }
    match failures().next() {
        Some(failure) => (SessionVerdict::Suspected, failure.told()),
        None if checks.is_empty() => (SessionVerdict::Inconclusive, "nothing was checked".to_owned()),
        None if is_contract_verified => {
            (SessionVerdict::Verified, "every criterion of the approved contract held".to_owned())
        }
        None => (SessionVerdict::Unattested, "the checks held, but no approved contract was verified".to_owned()),
    }
}

/// Judges the criterion whose `CriterionStarted` is the first of `entries`. That finding comes first. A step on the
/// way to it that failed is a finding of its own, since the criterion was then never reached.
pub fn judge_criterion_run(entries: &[Entry]) -> Vec<Finding> {
    let Some(Entry { seq, event: Event::Session(SessionEvent::CriterionStarted { id, authority }), .. }) =
        entries.first()
    else {
        return Vec::new();
    };
    let end = entries.iter().position(|entry| entry.event == Event::Session(SessionEvent::CriterionEnded));
    let judgement = judge(&entries[..end.unwrap_or(0)]);
    let finding = |text: String, result, observed| Finding { seq: *seq, text, authority: *authority, result, observed };
    let own = |result, observed| finding(format!("criterion {id}"), result, observed);
    let reason = judgement.reason.clone().unwrap_or_default();
    match (judgement.criteria.into_iter().find(|criterion| criterion.id == *id), judgement.status) {
        (Some(it), Status::Pass) if it.status == CriterionStatus::Pass => vec![own(Status::Pass, it.observed)],
        (Some(it), _) if it.status == CriterionStatus::Fail => vec![own(Status::Fail, it.observed)],
        (_, Status::Fail) => vec![
            own(Status::Inconclusive, format!("the test failed outside its steps: {reason}")),
            finding(format!("{STEPS_AROUND}criterion {id}"), Status::Fail, reason),
        ],
        _ => vec![own(Status::Inconclusive, reason)],
    }
}
