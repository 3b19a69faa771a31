//! Runs that must not end VERIFIED, and input that must not start one.

use serde_json::{Value, json};

use crate::support::Done;
use crate::support::task::{FIX, TaskProject, attempts};

#[track_caller]
pub fn refused(project: &TaskProject, code: &str) -> Value {
    let record = project.run_task(2);
    assert_eq!([&record["status"], &record["errorCode"]], ["ERROR", code], "{record:#}");
    assert!(record["verifiedTree"].is_null() && project.worktrees().is_empty());
    record
}

#[track_caller]
pub fn refused_naming(project: &TaskProject, code: &str, name: &str) {
    let error = refused(project, code)["error"].to_string().replace("\\\"", "\"");
    assert!(error.contains(name), "{error} does not name {name}");
}

/// Checks that a command gave one error and left nothing behind. Returns the message.
#[track_caller]
fn not_started(project: &TaskProject, done: Done, code: &str) -> String {
    let error = done.expect_code(2).json()["error"].clone();
    assert_eq!(error["code"], code, "{error:#}");
    assert!(!project.root.join(".elenchos/runs").exists() && project.worktrees().is_empty());
    assert_eq!(project.agent_calls(), 0);
    error["message"].as_str().unwrap().to_owned()
}

const RUN: &[&str] = &["run", "task.json", "--json"];

#[test]
fn a_dirty_tree_is_named() {
    let project = TaskProject::new(FIX);
    project.write("old.txt", "edited").write("né w.txt", "");
    assert!(not_started(&project, project.run(RUN), "DIRTY_TREE").ends_with("old.txt, né w.txt"));
}

#[test]
fn missing_tools_are_reported_before_anything_is_made() {
    let project = TaskProject::new(FIX).set("agent", "command", json!("/bin/sh"));
    not_started(&project, project.command(RUN).env("PATH", "").output().unwrap().into(), "GIT_NOT_FOUND");
    let project = project.set("verification", "browser", json!("/no/such/browser"));
    not_started(&project, project.run(RUN), "NO_BROWSER");
    let project = project.set("agent", "command", json!("no-such-agent"));
    not_started(&project, project.run(RUN), "AGENT_NOT_FOUND");
}

#[test]
fn a_broken_task_is_reported_with_its_place() {
    let project = TaskProject::new(FIX);
    project.write("task.json", "{\n\"id\": }");
    assert!(not_started(&project, project.run(RUN), "TASK_INVALID").contains("task.json:2"));
}

#[test]
fn a_criterion_that_no_step_checks_stops_the_run_before_the_agent() {
    let project = TaskProject::new(FIX);
    project.write("shop_test.md", "## Name (AC-1, AC-20)\nGo to \"/\". Verify \"Shop\" is visible.\n");
    project.commit();
    refused(&project, "CRITERION_UNCOVERED");
    assert_eq!(project.agent_calls(), 0);
    let record = project.run(&["verify", "task.json", "--json"]).expect_code(2).json();
    assert_eq!(record["errorCode"], "CRITERION_UNCOVERED");
    assert_eq!(record["attempts"][0]["verification"]["criteria"][1]["status"], "UNVERIFIED");
}

#[test]
fn the_contract_may_change_neither_in_the_worktree_nor_in_the_checkout() {
    for edit in ["echo >> shop_test.md", "rm task.json", "echo >> \"$NOTES/../project/.elenchos/config.json\""] {
        let record = refused(&TaskProject::new(&format!("{FIX}; {edit}")).unguarded(), "CONTRACT_CHANGED");
        assert!(attempts(&record).is_empty());
    }
    let project = TaskProject::new(FIX).before_serving("echo >> \"$NOTES/../project/shop_test.md\"").unguarded();
    assert_eq!(attempts(&refused(&project, "CONTRACT_CHANGED")), ["PASS"]);
}

#[test]
fn an_application_may_not_change_the_files_under_test() {
    let project = TaskProject::new("touch new.txt")
        .before_serving(&format!("git update-index --skip-worktree index.html; {FIX}"));
    let record = refused(&project, "TREE_CHANGED");
    assert_eq!(attempts(&record), ["PASS"]);
    assert!(record["error"].as_str().unwrap().ends_with("index.html"));
}

#[test]
fn ignored_files_of_the_agent_do_not_run() {
    let agent = format!("git rm -q --cached index.html; echo index.html >> .gitignore; {FIX}");
    let project = TaskProject::new(&agent).before_serving("test -e index.html || { echo no page; exit 7; }");
    let record = refused(&project, "APP_EXITED");
    assert!(
        record["error"].as_str().unwrap().contains("code 7") && record["error"].as_str().unwrap().contains("no page")
    );
}

#[test]
fn a_link_out_of_the_tree_is_refused() {
    refused(
        &TaskProject::new(&format!("{FIX}; mv index.html \"$NOTES\"; ln -s \"$NOTES/index.html\" .")),
        "LINK_OUTSIDE",
    );
}

#[test]
fn a_port_that_another_process_holds_is_refused() {
    let project = TaskProject::new(FIX);
    let _stale = std::net::TcpListener::bind(("127.0.0.1", project.port)).unwrap();
    refused(&project, "PORT_IN_USE");
    assert_eq!(project.agent_calls(), 0);
}

#[test]
fn a_repair_that_changes_nothing_is_an_error() {
    let project = TaskProject::new("true");
    assert_eq!(attempts(&refused(&project, "NO_CHANGE")), ["FAIL"]);
    assert_eq!(project.agent_calls(), 2);
}

#[test]
fn an_inconclusive_attempt_is_not_sent_for_repair() {
    let project = TaskProject::new("echo '<h1>Shop</h1><button>Buy</button><button>Buy</button>' > index.html");
    project.write("shop_test.md", "## Buy (AC-1, AC-2)\nGo to \"/\". Click \"Buy\". Verify \"Shop\" is visible.\n");
    project.commit();
    refused(&project, "INCONCLUSIVE");
    assert_eq!(project.agent_calls(), 1);
}

#[test]
fn the_work_of_an_agent_that_fails_or_hangs_is_kept() {
    let record = refused(&TaskProject::new(&format!("{FIX}; echo out of credit >&2; exit 3")), "AGENT_FAILED");
    assert_eq!(record["error"], "the agent exited with code 3: out of credit");
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html"]));
    let record = refused(&TaskProject::new("sleep 600").set("agent", "timeoutMs", json!(100)), "AGENT_TIMED_OUT");
    assert!(record["workspaceEvidence"]["patchPath"].is_string());
}
