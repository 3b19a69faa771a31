//! A run as an agent is shown it: the findings, and nothing that a verifier or another agent printed.

use elenchos_evidence::{
    Attempt, Defect, GateKind, GateStatus, GatesVerdict, Repair, Revision, RunRecord, SessionVerdict, Severity, clip,
};
use serde_json::{Value, json};

const MOST_FILES: usize = 50;
const MOST_RESULTS: usize = 10;
const MOST_DEFECTS: usize = 5;
const LONGEST_TEXT: usize = 2000;

pub fn of(record: &RunRecord) -> Value {
    let error = record.error.as_ref();
    let repository = record.repository.as_ref();
    json!({
        "id": record.id,
        "taskId": record.task_id,
        "taskTitle": record.task.as_ref().map(|task| &task.title),
        "agent": record.agent,
        "status": if record.is_unattested() { json!(SessionVerdict::Unattested) } else { json!(record.status) },
        "startedAt": record.started_at,
        "completedAt": record.completed_at,
        "attempts": record.attempts.iter().map(attempt).collect::<Value>(),
        "repairs": record.repairs.iter().map(repair).collect::<Value>(),
        "contractDigest": record.contract.as_ref().map(|contract| &contract.contract_digest),
        "verifiedTree": record.verified_tree,
        "verifiedRevision": record.verified_revision.as_ref().map(revision),
        "repository": repository.map(|it| json!({ "kind": it.kind, "baseline": revision(&it.baseline), "cleanedUp": it.cleaned_up })),
        "warnings": record.warnings,
        "error": error.map(|error| clip(&error.message, LONGEST_TEXT)),
        "errorCode": error.map(|error| &error.code),
        "errorHint": error.map(|error| &error.hint),
        "cleanupError": record.cleanup_error,
    })
}

fn attempt(attempt: &Attempt) -> Value {
    let verification = &attempt.verification;
    let criteria = verification.criteria.iter().map(|criterion| {
        json!({
            "id": criterion.id,
            "description": criterion.description,
            "status": criterion.status,
            "observed": clip(&criterion.observed, LONGEST_TEXT),
        })
    });
    json!({
        "number": attempt.number,
        "at": attempt.at,
        "status": verification.status,
        "verifier": verification.verifier,
        "judgedByModel": verification.judged_by_model,
        "summary": verification.one_liner,
        "reason": verification.reason.as_ref().map(|reason| clip(reason, LONGEST_TEXT)),
        "criteria": criteria.collect::<Value>(),
        "gates": verification.gates.as_ref().map(gates),
        "screenshotPath": verification.screenshot_path.as_ref().map(|path| path.to_string_lossy()),
    })
}

/// Each gate's status, and only those results that are no pass.
fn gates(gates: &GatesVerdict) -> Value {
    let defect = |it: &Defect| json!({ "name": it.name, "detail": clip(&it.detail, LONGEST_TEXT / 2) });
    let mut notable: Vec<_> = gates.results.iter().filter(|it| it.status != GateStatus::Pass).collect();
    notable.sort_by_key(|it| std::cmp::Reverse(it.status));
    let results = notable.iter().take(MOST_RESULTS).map(|it| {
        let broken: Value = it.broken.iter().take(MOST_DEFECTS).map(defect).collect();
        json!({ "gate": it.gate, "name": it.name, "status": it.status, "reason": it.reason, "broken": broken })
    });
    let changes = gates.pages.iter().flat_map(|it| it.of(Severity::Changed)).take(MOST_RESULTS);
    let changes: Value =
        changes.map(|it| json!({ "url": it.url, "message": clip(&it.message, LONGEST_TEXT / 2) })).collect();
    let [tests, checks, health, pages] = GateKind::ALL.map(|gate| gates.of(gate).map(|it| it.status).max());
    json!({ "tests": tests, "checks": checks, "health": health, "pages": pages, "changed": changes, "results": results.collect::<Value>(), "hint": gates.hint })
}

fn repair(repair: &Repair) -> Value {
    let work = &repair.work;
    json!({ "attempt": repair.attempt, "at": work.at, "provider": work.provider, "exitCode": work.exit_code })
}

fn revision(revision: &Revision) -> Value {
    json!({
        "head": revision.head,
        "treeHash": revision.tree_hash,
        "dirty": revision.dirty,
        "changedFiles": revision.changed_files.iter().take(MOST_FILES).collect::<Vec<_>>(),
        "changedFileCount": revision.changed_files.len(),
        "diffHash": revision.diff_hash,
    })
}
