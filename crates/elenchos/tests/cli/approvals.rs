//! `elenchos approve`, and what undoes an approval.

use serde_json::{Value, json};

use crate::support::task::TaskProject;
use crate::support::{BINARY, Done};

/// Approves again, and returns what had changed.
#[track_caller]
fn changes(project: &TaskProject) -> Value {
    project.run(&["approve", "task.json", "--yes", "--json"]).expect_code(0).json()["changed"].take()
}

fn revoke(project: &TaskProject) -> Value {
    project.run(&["approve", "task.json", "--revoke", "--json"]).expect_code(0).json()["revoked"].take()
}

#[test]
fn the_contract_is_shown_without_secrets_and_kept_outside_the_repository() {
    let project = TaskProject::new("").set("application", "start", json!("node 'my app.js'"));
    let project = project.set("application", "env", json!({ "MODE": "test", "API_TOKEN": "t0ken-of-the-app" }));
    project.write(".testmuai/variables/a.json", r#"{"pin": {"value": "8642", "secret": true}, "who": "Ada"}"#);
    project.write("shop_test.md", "## Open (AC-1)\nTap \"Go\". Verify \"Shop\" is visible.\n\nFrobnicate it.\n");
    let status = project.git(&["status", "--porcelain", "--ignored", "-uall"]);

    let done = project.run(&["approve", "task.json", "--yes"]).expect_code(0);
    let expected = ["AC-2  It is open", "= Click \"Go\"", "no reading", "node 'my app.js'", "who = Ada", "checks AC-2"];
    expected.iter().for_each(|text| assert!(done.stdout.contains(text), "{text}\n{done}"));
    let again = project.run(&["approve", "task.json", "--yes", "--json"]).expect_code(0);
    let stored = project.read(again.json()["approvalPath"].as_str().unwrap());
    for text in [&done.stdout, &again.stdout, &stored] {
        assert!(!text.contains("t0ken") && !text.contains("\"8642") && !text.contains("= 8642"), "{text}");
    }
    assert!(stored.contains("\"formatVersion\": 1"));
    assert_eq!(project.git(&["status", "--porcelain", "--ignored", "-uall"]), status);

    let mut inside = project.command(&["approve", "task.json", "--yes"]);
    let inside = Done::from(inside.env("ELENCHOS_HOME", project.root.join("data")).output().unwrap());
    assert!(inside.expect_code(2).stderr.contains("inside the repository"));
}

#[test]
fn only_a_yes_on_a_terminal_approves() {
    let project = TaskProject::new("");
    let refused = project.run(&["approve", "task.json", "--json"]).expect_code(2);
    assert_eq!(refused.json()["error"]["code"], "NOT_CONFIRMED");
    let piped = project.program("sh").args(["-c", "echo y | \"$0\" approve task.json", BINARY]).output().unwrap();
    Done::from(piped).expect_code(2);
    assert_eq!(revoke(&project), false);

    let on_terminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    for (answer, code) in [("", 2), ("y", 0)] {
        let script = "echo \"$0\" | python3 -c \"$1\" \"$2\" approve task.json";
        let done =
            Done::from(project.program("sh").args(["-c", script, answer, on_terminal, BINARY]).output().unwrap());
        assert!(done.expect_code(code).stdout.contains("Open today"));
        assert_eq!(revoke(&project), code == 0);
    }
}

#[test]
fn whatever_could_make_a_pass_cheaper_undoes_an_approval() {
    let mut project = TaskProject::new("").set("application", "start", json!("npm start"));
    project = project.set("verification", "protect", json!(["*.test.js"]));
    let test = "## Enter\n@import enter.md\n\n## Open (AC-1, AC-2)\nUpload \"old.txt\" to \"File\". Verify \"{{word}}\" is visible.\n";
    project.write("shop_test.md", test).write("enter.md", "## Go\nGo to /\n").write("a.test.js", "1");
    project.write("package.json", r#"{"scripts": {"start": "node app"}}"#);
    project.write(".testmuai/variables/a.json", r#"{"word": "Open"}"#);
    project.write("in_test.md", "## In\nVerify \"Shop\" is visible\n");
    assert_eq!(changes(&project), json!([]));

    for (file, content, named) in [
        ("task.json", &*project.read("task.json").replace("It is open", "Whatever"), "task.json"),
        ("shop_test.md", &(test.to_owned() + "\n"), "shop_test.md"),
        ("enter.md", "## Go\nGo to /fake\n", "enter.md"),
        ("enter.lock", "{}", "enter.lock"),
        ("old.txt", "other", "old.txt"),
        ("a.test.js", "2", "a.test.js"),
        ("package.json", r#"{"scripts": {"start": "node fake"}}"#, "the script \"start\" of package.json"),
        (".testmuai/variables/a.json", r#"{"word": "Shop"}"#, "the variable `word`"),
        ("elenchos.json", r#"{"application": {"reset": "true"}}"#, "`application.reset`"),
    ] {
        assert_eq!(changes_after(&project, file, content)[0], named);
    }
    for (section, key, value) in [
        ("application", "url", json!("http://127.0.0.1:9")),
        ("application", "external", json!(true)),
        ("application", "env", json!({ "FAKE": "1" })),
        ("application", "writes", json!(["index.html"])),
        ("verification", "setupTest", json!("in_test.md")),
        ("verification", "verifier", json!("builtin")),
        ("verification", "browser", json!("fake")),
        ("verification", "env", json!({ "FAKE": "1" })),
        ("verification", "protect", json!([])),
        ("application", "start", json!("node fake")),
    ] {
        project = project.set(section, key, value);
        let changed = changes(&project);
        assert!(changed.as_array().unwrap().contains(&json!(format!("`{section}.{key}`"))), "{key}: {changed}");
    }
    assert_eq!(changes_after(&project, "in_test.md", "## In\nVerify \"S\" is visible\n")[0], "in_test.md");
}

fn changes_after(project: &TaskProject, file: &str, content: &str) -> Value {
    project.write(file, content);
    changes(project)
}

#[test]
fn the_work_itself_and_consent_leave_an_approval_standing() {
    let project = TaskProject::new("").set("verification", "protect", json!(["*.test.js"]));
    changes(&project);
    let project = project.set("mcp", "allowVerify", json!(true)).set("agent", "timeoutMs", json!(5000));
    project.write("index.html", "new").write("new.test.js", "1");
    project.commit();
    let done = project.run(&["approve", "task.json"]).expect_code(2);
    assert!(done.stdout.contains("approved this already"), "{done}");
    std::fs::remove_file(project.root.join("task.json")).unwrap();
    assert_eq!(revoke(&project), true);
}

#[test]
fn an_approval_from_before_the_workspace_counted_stands_and_then_covers_it() {
    let project = TaskProject::new("").set("workspace", "prepare", json!("true")).unguarded();
    let path = project.run(&["approve", "task.json", "--yes", "--json"]).expect_code(0).json()["approvalPath"].take();
    let mut stored: Value = serde_json::from_str(&project.read(path.as_str().unwrap())).unwrap();
    stored.as_object_mut().unwrap().remove("coversWorkspace").unwrap();
    for name in ["`workspace.prepare`", "`isolation.mode`"] {
        stored["values"].as_object_mut().unwrap().remove(name).unwrap();
    }
    project.write(path.as_str().unwrap(), stored.to_string());
    assert_eq!(changes(&project), json!([]));
    assert_eq!(changes(&project.set("workspace", "carry", json!(["data"]))), json!(["`workspace.carry`"]));
}
