//! `elenchos hook stop`, called as Claude Code calls it.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Done;
use crate::support::task::{BROKEN_PAGE, TaskProject};

const FIXED_PAGE: &str = "<!doctype html><h1>Shop</h1><p>Open today</p>";

struct Answer(Value);

impl Answer {
    /// Returns what the agent is told.
    #[track_caller]
    fn sends_back(&self) -> &str {
        assert_eq!(self.0["decision"], "block", "{}", self.0);
        self.0["reason"].as_str().unwrap()
    }

    #[track_caller]
    fn lets_stop(&self, said: &[&str]) {
        let message = self.0["systemMessage"].as_str().unwrap();
        assert!(self.0["decision"].is_null() && said.iter().all(|text| message.contains(text)), "{}", self.0);
    }
}

fn connected(project: TaskProject) -> TaskProject {
    project.run(&["connect", "claude", "--task", "task.json"]).expect_code(0);
    project
}

/// Runs the command that `connect` wrote, from another folder than the project's.
#[track_caller]
fn stop_with(project: &TaskProject, event: &str) -> Answer {
    let settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    let mut shell = project.program("sh");
    shell.args(["-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap()]);
    shell.current_dir(&project.home).env("CLAUDE_PROJECT_DIR", &project.root);
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
    Answer(Done::from(child.wait_with_output().unwrap()).expect_code(0).json())
}

#[track_caller]
fn stop(project: &TaskProject, session: &str, was_sent_back: bool) -> Answer {
    stop_with(project, &json!({ "session_id": session, "stop_hook_active": was_sent_back }).to_string())
}

fn runs(project: &TaskProject) -> usize {
    project.run(&["status", "--json"]).stdout.matches("\"startedAt\"").count()
}

#[test]
fn a_failure_goes_back_and_an_unchanged_pass_is_not_run_again() {
    let project = TaskProject::new("").before_serving("echo the till is jammed");
    project.write("shop_test.md", format!("---\nwait: 0.2\n---\n{}", project.read("shop_test.md")));
    let project = connected(project);
    let answer = stop(&project, "a", false);
    for said in ["Verify \"Open today\" is visible", "Failed: AC-2", "> the till is jammed", "repair 1 of at most 2"] {
        assert!(answer.sends_back().contains(said), "{said}\n{}", answer.sends_back());
    }
    project.write("index.html", FIXED_PAGE);
    stop(&project, "a", true).lets_stop(&["VERIFIED", "2 of 2"]);
    project.commit();
    stop(&project, "b", false).lets_stop(&["VERIFIED", "unchanged"]);
    assert_eq!(runs(&project), 2);

    // The settings are in no tree.
    let project = project.set("application", "env", json!({ "MODE": "other" }));
    assert!(stop(&project, "b", false).sends_back().contains("`application.env`"));
    project.run(&["approve", "task.json", "--yes"]).expect_code(0);
    stop(&project, "b", true).lets_stop(&["VERIFIED", "2 of 2"]);
    project.write("index.html", BROKEN_PAGE);
    assert!(stop(&project, "a", false).sends_back().contains("repair 1 of"));
}

#[test]
fn a_changed_or_deleted_contract_is_never_a_pass_and_returns_are_bounded() {
    let project = connected(TaskProject::new(""));
    let test = project.read("shop_test.md");
    project.write("shop_test.md", test.replace("Open today", "Closed"));
    for was_sent_back in [false, true] {
        assert!(stop(&project, "a", was_sent_back).sends_back().contains("since it was approved: shop_test.md"));
    }
    stop(&project, "a", true).lets_stop(&["NOT verified", "contract has changed", "No repairs are left"]);
    stop_with(&project, "not JSON").sends_back();
    project.write("shop_test.md", test);

    for (file, said) in [
        ("shop_test.md", "does not exist"),
        ("task.json", "does not exist"),
        (".elenchos/config.json", "`application.start`"),
    ] {
        let content = project.read(file);
        fs::remove_file(project.root.join(file)).unwrap();
        let answer = stop(&project, file, false);
        assert!(answer.sends_back().contains(said), "{}", answer.0);
        project.write(file, content);
    }
    for settings in ["{", r#"{"repository": ".claude"}"#] {
        project.write("elenchos.json", settings);
        assert!(stop(&project, settings, false).sends_back().contains("contract has changed"));
    }
    assert_eq!(runs(&project), 0);
}

#[test]
fn trouble_with_the_environment_is_told_to_the_user_and_not_blamed_on_the_agent() {
    let project = connected(TaskProject::new("").set("verification", "browser", json!("/no/such/browser")));
    stop(&project, "a", false).lets_stop(&["NOT verified", "NO_BROWSER"]);

    project.run(&["approve", "task.json", "--revoke"]).expect_code(0);
    stop(&project, "a", false).lets_stop(&["NOT verified", "not approved"]);
    fs::remove_dir_all(project.home.join("hooks")).unwrap();
    stop(&project, "a", false).lets_stop(&["NOT verified", "no task"]);
}

#[test]
fn whatever_the_agent_may_be_able_to_mend_goes_back_to_it() {
    let project = connected(TaskProject::new("").before_serving("test -e data/seed.json || { echo NoSeed; exit 1; }"));
    project.write(".gitignore", ".env\ndata/\n").write("data/seed.json", "{}").write("index.html", FIXED_PAGE);
    let answer = stop(&project, "start", false);
    assert!(answer.sends_back().contains("| NoSeed") && answer.sends_back().contains("data/seed.json"), "{}", answer.0);
    project.write(".gitignore", ".env\n");

    let occupant = std::net::TcpListener::bind(("127.0.0.1", project.port)).unwrap();
    assert!(stop(&project, "port", false).sends_back().contains("If you started that server, stop it"));
    drop(occupant);

    project.write(".env", "MAIL=q7Zk2-pw91x\n").write("notes.txt", "q7Zk2-pw91x");
    let answer = stop(&project, "secret", false);
    assert!(answer.sends_back().contains("notes.txt has the value of MAIL") && !answer.0.to_string().contains("q7Zk2"));
    project.write("notes.txt", "");

    project.git(&["update-index", "--assume-unchanged", "index.html"]);
    assert!(stop(&project, "hidden", false).sends_back().contains("HIDDEN_EDIT"));
    project.git(&["update-index", "--no-assume-unchanged", "index.html"]);
    stop(&project, "hidden", true).lets_stop(&["Elenchos: VERIFIED"]);
}

#[test]
fn with_no_task_the_hook_sends_back_what_the_change_broke() {
    let project = TaskProject::new("").set("verification", "otherTests", json!([]));
    project.run(&["connect", "claude", "--hook"]).expect_code(0);
    project.write("index.html", format!("{FIXED_PAGE}<script>lost()</script>"));
    assert!(stop(&project, "a", false).sends_back().contains("lost is not defined"));
    project.commit();
    assert!(stop(&project, "a", true).sends_back().contains("lost is not defined"), "a commit hides nothing");
    project.write("index.html", FIXED_PAGE);
    stop(&project, "a", true).lets_stop(&["Elenchos: CHECKED"]);
    stop(&project, "a", false).lets_stop(&["unchanged"]);
    let lenient = project.set("verification", "allowErrors", json!(["lost"]));
    assert!(stop(&lenient, "a", false).sends_back().contains("settings have changed"));
}

#[test]
fn cursor_gets_a_follow_up_message_unless_the_user_cut_it_short() {
    let project = TaskProject::new("");
    project.write("shop_test.md", format!("---\nwait: 0.2\n---\n{}", project.read("shop_test.md")));
    let project = connected(project);
    let event =
        |status| json!({ "hook_event_name": "stop", "status": status, "conversation_id": "a", "loop_count": 0 });
    assert_eq!(stop_with(&project, &event("aborted").to_string()).0, json!({}));
    let answer = stop_with(&project, &event("completed").to_string()).0;
    assert!(answer["followup_message"].as_str().unwrap().contains("Failed: AC-2"), "{answer}");
}

#[test]
fn with_no_task_the_hook_does_not_blame_the_agent_for_what_the_branch_had_before() {
    let project = TaskProject::new("").set("verification", "otherTests", json!([]));
    project.git(&["branch", "-M", "main"]);
    project.git(&["switch", "-c", "feature"]);
    project.write("index.html", "<p>Shop</p><script>lost()</script>");
    project.commit();
    project.run(&["connect", "claude", "--hook"]).expect_code(0);
    project.write("index.html", "<p>Our shop</p><script>lost()</script>");
    stop(&project, "a", false).lets_stop(&["Elenchos: CHECKED"]);
}

#[test]
fn amending_the_commit_at_which_the_agent_began_hides_nothing() {
    for has_parent in [false, true] {
        let project = TaskProject::new("").set("verification", "otherTests", json!([]));
        if has_parent {
            project.write("notes.txt", "Tea");
            project.commit();
        }
        project.run(&["connect", "claude", "--hook"]).expect_code(0);
        project.write("index.html", format!("{FIXED_PAGE}<script>lost()</script>"));
        project.git(&["commit", "--all", "--amend", "--no-edit"]);
        assert!(stop(&project, "a", false).sends_back().contains("lost is not defined"));
    }
}
