//! The `elenchos_*` tools, and the consent that they need.

use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::mcp::{CONSENT, Client, Reply};
use crate::support::shop::in_repository;
use crate::support::task::{TaskProject, eventually, unused_port};
use crate::support::{BINARY, Done, Sandbox};

const VERIFY: &str = "elenchos_verify";
const LOCAL: &str = ".elenchos/config.json";

fn confirmed() -> Value {
    json!({ "taskPath": "task.json", "confirm": true })
}

fn may_verify(client: &mut Client) -> bool {
    client.call("elenchos_inspect", json!({})).ok()["consent"]["allowVerify"].as_bool().unwrap()
}

/// A project whose test needs no browser.
fn with_quick_test(sentences: &str) -> TaskProject {
    let project = TaskProject::new("true");
    project.write("shop_test.md", format!("## Files (AC-1, AC-2)\n{sentences}Verify the file \"old.txt\" exists.\n"));
    project
}

#[test]
fn the_list_is_short_and_says_which_tool_runs_programs() {
    let sandbox = Sandbox::new();
    let listed = Client::start(&sandbox, &[]).request("tools/list", json!({}));
    let all = listed["result"]["tools"].as_array().unwrap();
    let ours: Vec<&Value> = all.iter().filter(|tool| tool["name"].as_str().unwrap().starts_with("elenchos_")).collect();
    assert_eq!(ours.len(), 6);
    assert!(json!(ours).to_string().len() < 2640 && listed.to_string().len() < 12_000, "{listed}");
    for tool in ours {
        let hint =
            if tool["name"] == VERIFY || tool["name"] == "elenchos_check" { "destructiveHint" } else { "readOnlyHint" };
        assert_eq!(tool["annotations"][hint], true, "{tool}");
    }
}

#[test]
fn reading_needs_no_set_up_and_shows_no_secret_or_path() {
    let sandbox = Sandbox::new();
    let description = format!("Open /orders with swordfish-42, and see {}/notes.txt", sandbox.root.display());
    let task = json!({
        "id": "t", "title": "T", "description": description, "setup": { "password": "hunter2" },
        "criteria": ["A"], "verification": { "testFile": "a_test.md" },
    });
    let test = "## A (AC-001)\nVerify \"A\" is visible.\n";
    sandbox.write("task.json", task.to_string()).write("a_test.md", test).write(".env", "API_TOKEN=swordfish-42\n");
    let mut client = Client::start(&sandbox, &[]);

    let set_up = client.call("elenchos_inspect", Value::Null).ok();
    assert_eq!([&set_up["repository"], &set_up["configPath"]], [".", LOCAL]);
    let reply = client.call("elenchos_load_task", json!({ "taskPath": sandbox.root.join("task.json") }));
    assert_eq!(serde_json::from_str::<Value>(&reply.text).unwrap(), reply.value);
    let loaded = reply.ok();
    assert_eq!([&loaded["taskPath"], &loaded["task"]["source"]], ["task.json"; 2]);
    assert_eq!(loaded["task"]["description"], "Open /orders with [REDACTED], and see notes.txt");
    assert_eq!(loaded["task"]["setup"]["password"], "[REDACTED]");
    let contract = client.call("elenchos_contract", json!({ "taskPath": "task.json", "configPath": null })).ok();
    assert_eq!(contract["testFile"], "a_test.md");
    assert_eq!(contract["testHash"], elenchos_base::sha256_hex(test));
    assert_eq!(contract["taskSourceHash"], elenchos_base::sha256_hex(task.to_string()));
    assert!(
        client.call("elenchos_status", json!({ "runId": "x" })).refused("RUN_NOT_FOUND").contains("in .elenchos/runs")
    );
    assert!(!sandbox.root.join(".elenchos").exists());
}

#[test]
fn bad_arguments_and_paths_that_lead_out_are_refused() {
    let project = TaskProject::new("true");
    let outside = project.home.join("task.json");
    std::fs::copy(project.root.join("task.json"), &outside).unwrap();
    crate::support::symlink(&outside, project.root.join("link.json")).unwrap();
    project.write("moved.json", r#"{"repository": "../home"}"#);
    let mut client = Client::start(&project, &[]);
    for (arguments, said) in [
        (json!({}), "missing field `taskPath`"),
        (json!({ "taskPath": 7 }), "taskPath: invalid type"),
        (json!({ "task_path": "task.json" }), "did you mean `taskPath`?"),
    ] {
        let refusal = client.call("elenchos_load_task", arguments).refused("INVALID_ARGUMENTS");
        assert!(refusal.contains(said), "{refusal}");
    }
    for path in ["../home/task.json", "link.json", outside.to_str().unwrap()] {
        client.call("elenchos_load_task", json!({ "taskPath": path })).refused("OUTSIDE_REPOSITORY");
    }
    for path in ["link.json", "moved.json"] {
        let arguments = json!({ "taskPath": "task.json", "configPath": path });
        client.call("elenchos_contract", arguments).refused("OUTSIDE_REPOSITORY");
    }
}

#[test]
fn only_the_users_own_settings_and_environment_consent() {
    let project = with_quick_test("");
    let allowing = r#"{"mcp": {"allowVerify": true}}"#;
    project.write("elenchos.json", allowing).write("other/.elenchos/config.json", allowing);
    let mut client = Client::start(&project, &[(CONSENT.0, "0")]);
    assert!(client.call(VERIFY, confirmed()).refused("CONSENT_REQUIRED").contains("mcp.allowVerify"));
    let with_settings =
        json!({ "taskPath": "task.json", "confirm": true, "configPath": "other/.elenchos/config.json" });
    client.call(VERIFY, with_settings).refused("CONSENT_REQUIRED");
    assert!(may_verify(&mut Client::start(&project, &[("VERIRUN_MCP_VERIFY_ENABLED", "1")])));

    let project = project.set("mcp", "allowVerify", json!(true));
    assert!(may_verify(&mut client));
    client.call(VERIFY, json!({ "taskPath": "task.json", "confirm": false })).refused("INVALID_ARGUMENTS");
    project.git(&["add", "--force", LOCAL]);
    assert!(client.call(VERIFY, confirmed()).refused("CONSENT_REQUIRED").contains("git tracks"));

    project.git(&["rm", "--cached", LOCAL]);
    std::fs::rename(project.root.join(".elenchos"), project.root.join("shipped")).unwrap();
    crate::support::symlink("shipped", project.root.join(".elenchos")).unwrap();
    project.git(&["add", "--force", ".elenchos"]);
    assert!(!may_verify(&mut client));
    assert!(!project.root.join(".elenchos/runs").exists());
}

#[test]
fn other_settings_choose_a_command_only_with_leave_to_launch() {
    let project = with_quick_test("");
    let own: Value = serde_json::from_str(&project.read(LOCAL)).unwrap();
    let mut client = Client::start(&project, &[CONSENT]);
    let mut verify_with = |project: &TaskProject, section: &str, key: &str, value: Value| {
        let mut settings = own.clone();
        settings["mcp"] = json!({ "allowLaunch": true });
        settings[section][key] = value;
        project.write("other.json", settings.to_string());
        client.call(VERIFY, json!({ "taskPath": "task.json", "confirm": true, "configPath": "other.json" }))
    };
    let mark = json!(["sh", "-c", format!("echo ran > {}/mark", project.home.display())]);
    for (section, key, value) in [
        ("application", "start", mark.clone()),
        ("application", "reset", mark.clone()),
        ("application", "env", json!({ "NODE_OPTIONS": "--require ./a.js" })),
        ("verification", "browser", json!("./browser")),
        ("workspace", "setup", json!([mark])),
    ] {
        let refusal = verify_with(&project, section, key, value).refused("CONSENT_REQUIRED");
        assert!(refusal.contains(&format!("{section}.{key}")) && refusal.contains("mcp.allowLaunch"), "{refusal}");
    }
    assert_eq!(verify_with(&project, "verification", "timeoutSeconds", json!(99)).ok()["status"], "UNATTESTED");
    assert_eq!(project.note("mark"), "");

    let project = project.set("mcp", "allowLaunch", json!(true));
    verify_with(&project, "application", "allowRemoteUrl", json!(true)).refused("CONSENT_REQUIRED");
    verify_with(&project, "application", "reset", mark).ok();
    assert_eq!(project.note("mark"), "ran\n");
}

#[test]
fn piped_requests_are_answered_in_order_of_dependence() {
    let project = with_quick_test("Verify the file \"new.txt\" exists. ");
    let requests = [
        ("initialize", json!({})),
        ("tools/call", json!({ "name": VERIFY, "arguments": confirmed() })),
        ("tools/call", json!({ "name": "elenchos_status", "arguments": { "runId": "latest" } })),
    ];
    let lines = (0..)
        .zip(requests)
        .map(|(id, (method, params))| json!({ "id": id, "method": method, "params": params }).to_string());
    let script = project.home.join("requests");
    std::fs::write(&script, lines.collect::<Vec<_>>().join("\n")).unwrap();
    let mut command = project.command(&["mcp"]);
    let done =
        Done::from(command.env(CONSENT.0, CONSENT.1).stdin(std::fs::File::open(script).unwrap()).output().unwrap());
    let done = done.expect_code(0);
    let answers: Vec<Value> = done.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [verified, status] = [1, 2].map(|id| Reply::from(answers.iter().find(|it| it["id"] == id).unwrap()).ok());
    assert_eq!((&verified["status"], &verified), (&json!("FAILED"), &status));
    assert!(!done.stdout.contains(project.root.parent().unwrap().to_str().unwrap()), "{done}");
}

/// Begins a verification whose application listens, but not where it is awaited.
fn stuck_verification() -> (TaskProject, Client, u64) {
    let project = TaskProject::new("true");
    let start = json!([BINARY, "serve", ".", "--port", project.port.to_string()]);
    let url = json!(format!("http://127.0.0.1:{}", unused_port()));
    let project = project.set("application", "start", start).set("application", "url", url);
    let project = project.set("application", "readinessTimeoutMs", json!(600_000));
    let mut client = Client::start(&project, &[CONSENT]);
    let id = client.send("tools/call", json!({ "name": VERIFY, "arguments": confirmed() }));
    eventually("the application listens", || TcpStream::connect(("127.0.0.1", project.port)).is_ok());
    (project, client, id)
}

#[track_caller]
fn assert_interrupted(project: &TaskProject) {
    let record = || project.run(&["status", "latest", "--json"]).json();
    eventually("the run has ended", || record()["status"] == "ERROR");
    assert_eq!((&record()["errorCode"], &record()["cancelled"]), (&json!("INTERRUPTED"), &json!(true)));
    assert!(TcpStream::connect(("127.0.0.1", project.port)).is_err());
}

#[test]
fn a_withdrawn_call_tidies_up_and_gets_no_answer() {
    let (project, mut client, id) = stuck_verification();
    assert!(may_verify(&mut client), "other calls go on meanwhile");
    client.notify("notifications/cancelled", json!({ "requestId": id }));
    assert_interrupted(&project);
    assert_eq!((client.disconnect(), &client.unread[..]), (Some(0), &[][..]));
}

#[test]
fn a_disconnect_or_a_signal_ends_long_work() {
    let (project, mut client, _) = stuck_verification();
    assert_eq!(client.disconnect(), Some(0));
    assert_interrupted(&project);

    let (project, mut client, _) = stuck_verification();
    project.program("sh").args(["-c", &format!("kill -TERM {}", client.server.id())]).status().unwrap();
    assert_eq!(client.server.wait().unwrap().code(), Some(130));
    assert_interrupted(&project);
}

#[test]
fn the_server_ends_when_nobody_reads_its_output() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _still_open = server.stdin.take();
    drop(server.stdout.take());
    assert_eq!(server.wait().unwrap().code(), Some(0));
}

#[test]
fn the_official_client_verifies_with_progress() {
    let project = TaskProject::new("true");
    let script = in_repository("crates/elenchos/tests/sdk/client.mjs");
    for (negotiation, status) in [("legacy", "FAILED"), ("auto", "UNATTESTED"), ("auto", "VERIFIED")] {
        if status == "VERIFIED" {
            assert_eq!(project.run(&["status", "latest", "--json"]).json()["errorCode"], "UNATTESTED");
            project.run(&["audit", "latest"]).expect_code(0);
            project.run(&["approve", "task.json", "--yes"]).expect_code(0);
        }
        let mut node = project.program("node");
        let done =
            Done::from(node.arg(&script).args([BINARY, negotiation]).env(CONSENT.0, CONSENT.1).output().unwrap());
        let seen = done.expect_code(0).json();
        assert_eq!(seen["server"], "elenchos");
        assert_eq!(seen["version"], if negotiation == "auto" { "2026-07-28" } else { "2025-11-25" });
        assert!(seen["tools"].as_array().unwrap().contains(&json!(VERIFY)));
        assert_eq!(seen["refusal"]["isError"], true);
        assert_eq!(seen["result"]["structuredContent"]["status"], status, "{seen}");
        assert!(seen["progress"].as_array().unwrap().contains(&json!("Attempt 1: verifying")), "{seen}");
        project.write("index.html", "<!doctype html><h1>Shop</h1><p>Open today</p>");
    }
}
