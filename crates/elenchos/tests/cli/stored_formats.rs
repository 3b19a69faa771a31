//! What a release stored opens whole. `fixtures/stored/make.sh` had that release write the samples.
#![cfg(unix)]

use std::fs;
use std::io::Cursor;

use elenchos_base::sha256_hex;
use serde_json::{Value, json};

use crate::support::Sandbox;

const FORMAT_1: &[u8] = include_bytes!("fixtures/stored/format-1.zip");
/// Where the samples were written.
const OLD_ROOT: &str = "/tmp/stored/project";

fn samples() -> Sandbox {
    let sandbox = Sandbox::new();
    zip::ZipArchive::new(Cursor::new(FORMAT_1)).unwrap().extract(sandbox.root.parent().unwrap()).unwrap();
    // These two are found by the project's path, so they have to move with it.
    let root = sandbox.root.to_str().unwrap();
    for (folder, key) in [("approvals", "ROOT\0ROOT/task.json"), ("hooks", "ROOT")] {
        let file = |root| sandbox.home.join(folder).join(sha256_hex(key.replace("ROOT", root)) + ".json");
        fs::write(file(root), sandbox.read(file(OLD_ROOT)).replace(OLD_ROOT, root)).unwrap();
    }
    sandbox
}

/// The ids of the runs, as that release listed them: a session, a run, a verification and a test.
fn run_ids(sandbox: &Sandbox) -> [String; 4] {
    let status: Value = serde_json::from_str(&sandbox.read("../status.json")).unwrap();
    [0, 1, 2, 3].map(|at| status["runs"][at]["id"].as_str().unwrap().to_owned())
}

/// Fails unless `now` has every field of `then`, with the same value.
#[track_caller]
fn assert_holds_all(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| assert_holds_all(&now[key], it, &format!("{place}.{key}")))
        }
        Value::Array(items) if now.as_array().is_some_and(|it| it.len() == items.len()) => {
            items.iter().enumerate().for_each(|(at, it)| assert_holds_all(&now[at], it, &format!("{place}[{at}]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn records_journals_and_signatures_are_intact_and_lose_no_field() {
    let sandbox = samples();
    let listed = serde_json::from_str(&sandbox.read("../status.json")).unwrap();
    assert_holds_all(&sandbox.run(&["status", "--json"]).expect_code(0).json(), &listed, "status");
    let key = sandbox.home.join("signing-key.pub");
    for id in run_ids(&sandbox) {
        let audit = sandbox.run(&["audit", &id, "--key", key.to_str().unwrap(), "--json"]).expect_code(0);
        assert_eq!(audit.json()["status"], "INTACT", "{audit}");

        let at_old_root = |text: String| text.replace(sandbox.root.to_str().unwrap(), OLD_ROOT);
        let now = serde_json::from_str(&at_old_root(sandbox.run(&["status", &id, "--json"]).stdout)).unwrap();
        let stored = serde_json::from_str(&sandbox.read(format!(".elenchos/runs/{id}/run.json"))).unwrap();
        assert_holds_all(&now, &stored, &id);
        let journal = sandbox.run(&["show", &id]).expect_code(0);
        assert!(journal.stdout.contains("is visible"), "{journal}");
        assert!(sandbox.run(&["report", &id]).expect_code(0).stdout.contains(&id));
    }
}

#[test]
fn a_pack_is_intact_and_can_be_reported() {
    let sandbox = samples();
    assert_eq!(sandbox.run(&["audit", "../pack.zip", "--json"]).expect_code(0).json()["status"], "INTACT");
    let report = sandbox.run(&["report", "../pack.zip", "--format", "markdown"]).expect_code(0);
    assert!(report.stdout.contains("VERIFIED") && report.stdout.contains("It is open"), "{report}");
}

#[test]
fn a_verified_change_can_be_applied() {
    let sandbox = samples();
    let applied = sandbox.run(&["apply", &run_ids(&sandbox)[1], "--json"]).expect_code(0).json();
    assert_eq!((&applied["changedFiles"], &applied["isVerifiedTree"]), (&json!(["index.html", "tried"]), &json!(true)));
}

#[test]
fn settings_lock_files_approvals_and_the_hook_mean_what_they_meant() {
    let sandbox = samples();
    let hook = sandbox.run(&["hook", "stop"]).expect_code(0).json();
    assert!(hook["reason"].as_str().is_some_and(|it| it.contains("\"Open today\" to be visible")), "{hook}");
    // The hook would not have verified without the approval, and the pinned reading.
    let approved = sandbox.run(&["approve", "task.json", "--yes", "--json"]).expect_code(0).json();
    assert_eq!(approved["changed"], json!([]));
}

#[test]
fn the_store_of_requirements_is_whole() {
    let sandbox = samples();
    sandbox.run(&["context", "fsck"]).expect_code(0);
    let rows = |text: &str| text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect::<Value>();
    let now = rows(&sandbox.run(&["context", "list", "--json"]).expect_code(0).stdout);
    assert_holds_all(&now, &rows(&sandbox.read("../context.ndjson")), "context list");
    sandbox.run(&["context", "review", "--approve", "uc-2", "--mode", "agent"]).expect_code(0);
}
