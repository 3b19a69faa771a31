//! Tests that must pass too, and of which an agent learns only the criterion.

#![cfg(unix)]

use serde_json::json;

use crate::support::task::{FIX, TaskProject, attempts};

const HIDDEN: &str =
    "## Xyzzy heading (AC-2)\n```yaml\nwait: 1\n```\nGo to \"/?xyzzy-address\". Verify \"Sundays too\" is visible.\n";

fn project(agent: &str, hidden: &str) -> TaskProject {
    let project = TaskProject::new(agent).set("verification", "hiddenTests", json!([hidden]));
    project.write(hidden, HIDDEN);
    project
}

#[test]
fn a_hidden_test_must_pass_and_reaches_neither_the_worktree_nor_a_prompt() {
    let agent = format!(
        "grep -rli xyzzy . >> \"$NOTES/found\" || true\n\
         case $CALL in 1) echo >> old.txt;; 2) {FIX};; 3) echo '<p>Sundays too' >> index.html;; esac"
    );
    let project = project(&agent, "node_modules/xyzzy_test.md");
    let start = format!("exec python3 -m http.server {} --bind 127.0.0.1", project.port);
    let project = project.set("application", "start", json!(["sh", "-c", start]));
    let done = project.run(&["run", "task.json", "--json"]).expect_code(0);
    let record = done.json();
    assert_eq!(attempts(&record), ["FAIL", "FAIL", "PASS"]);
    assert_eq!(project.note("found"), "");

    let [both_failed, hidden_failed] = ["prompt-2", "prompt-3"].map(|name| project.note(name));
    assert!(both_failed.contains("Open today") && both_failed.contains("GET / HTTP"), "{both_failed}");
    assert!(
        hidden_failed.contains("A hidden test failed") && hidden_failed.contains("Failed: AC-2"),
        "{hidden_failed}"
    );
    let mut summary = record["attempts"][1]["verification"].clone();
    let tests = summary["tests"].take();
    assert!(tests[1]["hidden"] == true && tests[1]["reason"].to_string().contains("Sundays too"), "{tests}");
    for text in [project.note("prompt-1"), both_failed, hidden_failed, summary.to_string(), done.stderr] {
        assert!(!text.to_lowercase().contains("xyzzy") && !text.contains("Sundays"), "{text}");
    }
}

#[test]
fn hidden_tests_are_sealed_and_get_into_no_commit() {
    let project = project(&format!("{FIX}; echo >> \"$NOTES/../project/secret/a_test.md\""), "secret/a_test.md");
    let project = project.unguarded();
    assert_eq!(project.run_task(2)["errorCode"], "CONTRACT_CHANGED");

    project.write("index.html", "<h1>Shop</h1><p>Open today</p>");
    let record = project.run(&["verify", "task.json", "--json"]).expect_code(1).json();
    assert_eq!(record["attempts"][0]["verification"]["reason"], "a hidden test failed");
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html"]));

    let refusal = || project.run(&["run", "task.json", "--json"]).expect_code(2).json()["error"].clone();
    project.write("secret/a_test.md", "## Step\nFrobnicate the xyzzy.\n");
    let unread = refusal();
    assert!(unread["code"] == "HIDDEN_TEST_INVALID" && !unread.to_string().contains("xyzzy"), "{unread}");
    project.write("secret/a_test.md", HIDDEN);
    project.commit();
    assert_eq!(refusal()["code"], "HIDDEN_TEST_EXPOSED");
    std::fs::remove_file(project.root.join("secret/a_test.md")).unwrap();
    assert_eq!(refusal()["code"], "HIDDEN_TEST_INVALID");
}
