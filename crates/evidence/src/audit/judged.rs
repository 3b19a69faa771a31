//! `run.json` against what the judge makes of the journal now. This holds even against the owner of the key.

use elenchos_base::Code;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Found, Standing, worst_of};
use crate::record::RECORD_FILE;
use crate::{
    Entry, Proof, REDACTED, RunEvent, RunKind, RunRecord, RunState, RunVerdict, Verification, judge_run, judge_session,
};

/// What the journal does not say of a verification: the runner's own remarks, and paths of the machine that ran it.
const UNJUDGED: [&str; 4] = ["cancelled", "timedOut", "screenshot", "screenshotPath"];
/// Another release may word its findings differently and have other fields, but must come to the same results.
const RESULTS: [&str; 7] = ["id", "kind", "status", "verdict", "contractDigest", "verifiedTree", "tree"];

pub(super) fn check(record: &RunRecord, entries: &[Entry], is_of_this_release: bool) -> Found {
    let stored = json_of(record);
    let mut comparison = Comparison { is_exact: is_of_this_release, faults: Vec::new() };
    for (field, due) in due_fields(record, entries) {
        comparison.compare(
            &field.replace('/', "."),
            stored.pointer(&format!("/{field}")).unwrap_or(&Value::Null),
            &due,
        );
    }
    worst_of(&comparison.faults)
        .unwrap_or_else(|| (Standing::Intact, format!("the journal gives {}, as {RECORD_FILE} says", record.status)))
}

/// Each field that follows from the journal, as a path with `/`, and the value that it must have.
fn due_fields(record: &RunRecord, entries: &[Entry]) -> Vec<(String, Value)> {
    let events: Vec<&RunEvent> = entries.iter().filter_map(Entry::run_event).collect();
    let first = |pick: fn(&RunEvent) -> Option<Value>| events.iter().find_map(|it| pick(it)).unwrap_or_default();
    let start = first(|event| match event {
        RunEvent::Started { id, kind } => Some(json!([id, kind])),
        _ => None,
    });
    let sealed = first(|event| match event {
        RunEvent::ContractSealed { task, digest, .. } => Some(json!([task, digest])),
        _ => None,
    });
    let shard = first(|event| match event {
        RunEvent::Sharded { shard } => Some(json_of(shard)),
        _ => None,
    });
    let mut due = vec![("id", start[0].clone()), ("kind", start[1].clone())];
    due.extend(verdict_fields(record, entries));

    // The record of a run that was cut short is as it was last saved, which may be well before its journal's end.
    let is_whole = !is_cut_short(record);
    if is_whole || record.shard.is_some() {
        due.push(("shard", shard));
    }
    if !sealed.is_null() && (is_whole || record.contract.is_some()) {
        due.push(("contractDigest", sealed[1].clone()));
        due.extend(sealed[0].as_str().filter(|task| !task.contains(REDACTED)).map(|task| ("taskId", task.into())));
    }
    let proof = Proof::of(entries);
    if is_whole {
        let snapshot = events.iter().rev().find_map(|event| match event {
            RunEvent::SnapshotTaken { tree, .. } => Some(tree),
            _ => None,
        });
        due.extend([("snapshot/tree", json!(snapshot)), ("proof", json_of(&proof))]);
        if record.kind == RunKind::Session {
            due.push(("session", json_of(&judge_session(entries))));
        }
    }
    let mut due: Vec<_> = due.into_iter().map(|(field, value)| (field.to_owned(), value)).collect();
    due.extend(attempt_fields(record, entries, proof.as_ref()));
    due
}

fn is_cut_short(record: &RunRecord) -> bool {
    let codes = [Code::Interrupted, Code::Internal];
    record.status == RunState::Error && record.error.as_ref().is_some_and(|error| codes.contains(&error.code))
}

pub(crate) fn last_state(entries: &[Entry]) -> Option<RunState> {
    entries.iter().rev().find_map(|entry| match entry.run_event()? {
        RunEvent::StateChanged { to, .. } => Some(*to),
        _ => None,
    })
}

fn verdict_fields(record: &RunRecord, entries: &[Entry]) -> Vec<(&'static str, Value)> {
    let has_stopped = match last_state(entries) {
        Some(state) if state.is_final() => state == RunState::Error,
        // The journal itself may be what could not be written.
        _ => record.error.as_ref().is_some_and(|error| error.code == Code::StorageFailed),
    };
    let (status, tree, code) = match judge_run(entries) {
        // A run may be stopped short of the verdict that it was about to get, and never the other way round.
        _ if is_cut_short(record) && has_stopped => {
            (RunState::Error, None, record.error.as_ref().map(|error| error.code.clone()))
        }
        RunVerdict::Verified { tree } => (RunState::Verified, tree, None),
        RunVerdict::Checked => (RunState::Checked, None, None),
        RunVerdict::Failed { .. } => (RunState::Failed, None, None),
        RunVerdict::Error(problem) => (RunState::Error, None, Some(problem.code)),
    };
    let mut fields = vec![("status", json!(status)), ("verifiedTree", json!(tree)), ("errorCode", json!(code))];
    if record.kind != RunKind::Session {
        fields.push(("verifiedRevision/tree", json!(tree)));
    }
    fields
}

fn attempt_fields(record: &RunRecord, entries: &[Entry], proof: Option<&Proof>) -> Vec<(String, Value)> {
    let mut fields = Vec::new();
    // A run that ended in ERROR may have stopped before it recorded its last attempt.
    let count = match record.kind {
        RunKind::Session => 0,
        _ if record.status == RunState::Error => record.attempts.len(),
        RunKind::Test => 1,
        RunKind::Run | RunKind::Verify | RunKind::Check => {
            entries.iter().filter_map(attempt_number).max().unwrap_or_default() as usize
        }
    };
    for index in 0..count.min(entries.len()).max(record.attempts.len()) {
        let (number, field) = (index as u32 + 1, |name: &str| format!("attempts/{index}/{name}"));
        let did_not_start = |entry: &Entry| matches!(entry.run_event(), Some(RunEvent::StartFailed { number: it, .. }) if *it == number);
        if entries.iter().any(did_not_start) {
            fields.push((field("verification/status"), json!(crate::Status::VerifierError)));
            continue;
        }
        let own = if record.kind == RunKind::Test && index == 0 { entries } else { entries_of(number, entries) };
        let mut verification = Verification::of(own, &record.directory);
        if let Some(RunEvent::SecretFound { reason, .. }) = own.first().and_then(Entry::run_event) {
            verification.fail_for_secret(reason);
        }
        if let Some(proof) = proof.filter(|_| !is_cut_short(record) || has_baseline(record, index)) {
            verification.compare_with(&proof.baseline);
        }
        fields.push((field("verification"), json_of(&verification)));
        if let Some(RunEvent::AttemptStarted { tree, .. }) = own.first().and_then(Entry::run_event) {
            fields.push((field("implementationRef/tree"), json!(tree)));
        }
    }
    fields
}

fn has_baseline(record: &RunRecord, index: usize) -> bool {
    record.attempts.get(index).is_some_and(|it| it.verification.criteria.iter().any(|it| it.baseline.is_some()))
}

/// From the start of an attempt to that of the next.
fn entries_of(number: u32, entries: &[Entry]) -> &[Entry] {
    let start = entries.iter().position(|entry| attempt_number(entry) == Some(number)).unwrap_or(entries.len());
    let own = &entries[start..];
    &own[..own.iter().position(|entry| attempt_number(entry).is_some_and(|it| it != number)).unwrap_or(own.len())]
}

fn attempt_number(entry: &Entry) -> Option<u32> {
    match entry.run_event()? {
        RunEvent::AttemptStarted { number, .. }
        | RunEvent::StartFailed { number, .. }
        | RunEvent::SecretFound { number, .. } => Some(*number),
        _ => None,
    }
}

fn json_of(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

struct Comparison {
    is_exact: bool,
    faults: Vec<Found>,
}

impl Comparison {
    fn compare(&mut self, field: &str, stored: &Value, due: &Value) {
        let is_result = field.rsplit('.').next().is_some_and(|name| RESULTS.contains(&name));
        match (stored, due) {
            (Value::Object(stored), Value::Object(due)) => {
                let names = due.keys().chain(stored.keys().filter(|name| !due.contains_key(*name)));
                for name in names.filter(|name| !UNJUDGED.contains(&name.as_str())) {
                    let [stored, due] = [stored, due].map(|fields| fields.get(name).unwrap_or(&Value::Null));
                    self.compare(&format!("{field}.{name}"), stored, due);
                }
            }
            (Value::Array(stored), Value::Array(due)) if stored.len() == due.len() => {
                for (index, (stored, due)) in stored.iter().zip(due).enumerate() {
                    self.compare(&format!("{field}.{index}"), stored, due);
                }
            }
            // A sum of fractions may come back from JSON with another last digit.
            _ if stored.as_f64().zip(due.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-9) => {}
            _ if stored == due || !(self.is_exact || is_result) => {}
            _ => {
                let why = format!("{field} is {}, but the journal gives {}", shown(stored), shown(due));
                self.faults.push((Standing::Altered, why));
            }
        }
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "a record".to_owned(),
        other => other.to_string().chars().take(80).collect(),
    }
}
