//! `elenchos logic`, its MCP tool, and a task's logic in the loop.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::mcp::Client;
use crate::support::shop::{assert_mentions, in_repository};
use crate::support::task::{FIX, TaskProject};

const GATE: &str = "DOMAIN gate\nVAR paid\nVAR shipped DEFAULT true\nPREMISE p:\n  WHEN shipped\n  THEN paid\n";

#[track_caller]
fn logic(sandbox: &Sandbox, args: &[&str], exit_code: i32) -> Value {
    sandbox.run(&[&["logic", "--format", "json"], args].concat()).expect_code(exit_code).json()
}

#[test]
fn values_come_from_flags_and_data_files_and_set_the_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.vrf", GATE).write("values.vrf", "PROVIDE paid: false");
    assert_eq!(logic(&sandbox, &["gate.vrf"], 1)["status"], "WARNING");
    assert_eq!(
        logic(&sandbox, &["gate.vrf", "--set", "paid:true gate.shipped: false"], 0)["placeholders"][0]["origin"],
        "CLI"
    );
    let report = logic(&sandbox, &["gate.vrf", "--data", "values.vrf"], 2);
    assert_eq!(
        [&report["conflicts"][0]["source"], &report["placeholders"][0]["origin"]],
        ["gate.vrf", "data:values.vrf"]
    );
    assert_eq!(
        logic(&sandbox, &["gate.vrf", "--data", "values.vrf", "--set", "paid:true"], 2)["error"]["code"],
        "BINDING_DISPUTED"
    );
    assert_eq!(logic(&sandbox, &["gate.vrf", "--set", "paid:yes"], 2)["error"]["code"], "USAGE");
    let human = |args: &[&str]| sandbox.run(&[&["logic", "gate.vrf"], args].concat()).expect_code(1).stdout;
    assert!(
        human(&[]).starts_with("RESULT: WARNING")
            && human(&[]).contains("PORTS")
            && !human(&["--hide-params"]).contains("PORTS")
    );
    assert!(sandbox.run(&["logic"]).expect_code(2).stderr.contains("pass - to read standard input"));
}

#[test]
fn scenarios_name_the_situation_and_the_rules_on_the_command_line_and_over_mcp() {
    let rules =
        "RULE admins:\nWHEN user is admin\nTHEN user may invite\nRULE full:\nWHEN seats >= 3\nTHEN NOT user may invite";
    let sandbox = Sandbox::new();
    sandbox.write("invite.vrf", rules);
    assert!(logic(&sandbox, &["invite.vrf"], 0).get("scenarios").is_none());
    let rule =
        |label, line| json!({ "premise": label, "kind": "RULE", "source": "invite.vrf", "line": line, "label": label });
    let finding =
        json!({ "situation": ["user is admin", "seats >= 3"], "rules": [rule("admins", 1), rule("full", 4)] });
    let expected = json!({ "search": "complete", "findings": [finding] });
    assert_eq!(logic(&sandbox, &["invite.vrf", "--scenarios"], 2)["scenarios"], expected);
    let text = sandbox.run(&["logic", "invite.vrf", "--scenarios"]).expect_code(2).stdout;
    assert!(
        text.contains(
            "WHEN user is admin AND seats >= 3\n    RULE admins (invite.vrf:1)\n    RULE full (invite.vrf:4)"
        ),
        "{text}"
    );
    let with_room = logic(&sandbox, &["invite.vrf", "--scenarios", "--set", "seats = 2:true"], 0);
    assert_eq!(with_room["scenarios"], json!({ "search": "complete", "findings": [] }));
    sandbox.run(&["logic", "invite.vrf", "--scenarios", "--timeout", "0"]).expect_code(3);
    assert_eq!(logic(&sandbox, &["--text", "// to do", "--scenarios"], 2)["error"]["code"], "LOGIC_EMPTY");

    let mut client = Client::spawn(&sandbox, &[]);
    client.request("initialize", json!({}));
    assert_eq!(
        client.call("elenchus_check", json!({ "path": "invite.vrf", "scenarios": true })).ok()["scenarios"],
        expected
    );
}

#[test]
fn imports_are_followed_from_text_standard_input_and_a_parent_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("l.vrf", "NOT x on").write("sub/l.vrf", "").write("sub/m.vrf", "IMPORT \"..\\l.vrf\"\nFACT x on");
    let program = "IMPORT \"l.vrf\"\nFACT x on";
    assert_eq!(logic(&sandbox, &["--text", program], 2)["status"], "CONFLICT");
    let from_below = sandbox.command(&["logic", "m.vrf"]).current_dir(sandbox.root.join("sub")).output().unwrap();
    assert!(from_below.stdout.starts_with(b"RESULT: CONFLICT"));
    let mut child = sandbox.command(&["logic", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    assert!(child.wait_with_output().unwrap().stdout.starts_with(b"RESULT: CONFLICT"));
}

#[test]
fn past_a_limit_there_is_no_verdict() {
    let list =
        |label: String, kind: &str, atoms: Vec<String>| format!("PREMISE {label}:\n{kind}\n{}\n", atoms.join("\n"));
    let seat = |guest: usize, chair: usize| format!("g{guest} takes c{chair}");
    let guests = (0..6).map(|g| list(format!("guest{g}"), "ATLEAST", (0..5).map(|c| seat(g, c)).collect()));
    let chairs = (0..5).map(|c| list(format!("chair{c}"), "EXCLUSIVE", (0..6).map(|g| seat(g, c)).collect()));
    let sandbox = Sandbox::new();
    sandbox.write("seats.vrf", guests.chain(chairs).collect::<String>());
    assert_eq!(logic(&sandbox, &["seats.vrf"], 2)["unsat_core"].as_array().unwrap().len(), 11);
    let chain: String = (0..3000).map(|n| format!("FACT n{n} meets n{}\n", n + 1)).collect();
    sandbox.write("wide.vrf", chain + "CLOSE meets EQUIVALENCE");
    for args in [&["seats.vrf", "--max-conflicts", "3"][..], &["seats.vrf", "--timeout", "0"], &["wide.vrf"]] {
        let done = sandbox.run(&[&["logic", "--format", "json"], args].concat()).expect_code(3);
        assert!(done.stdout.is_empty() && done.stderr.contains("no verdict"), "{done}");
    }
}

#[test]
fn the_tool_gives_verdicts_caps_lists_and_stays_in_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.vrf", GATE).write("../outside.vrf", "FACT x a");
    let mut client = Client::spawn(&sandbox, &[]);
    client.request("initialize", json!({}));
    let mut check = |arguments: Value| client.call("elenchus_check", arguments);
    let reply = check(json!({ "program": "FACT x a\nNOT x a\nCHECK x\n" }));
    assert!(!reply.is_error && reply.text.starts_with(r#"{"status":"CONFLICT","exit_code":2,"#), "{}", reply.text);
    assert_eq!(check(json!({ "path": "gate.vrf", "values": { "paid": true } })).ok()["status"], "CONSISTENT");
    check(json!({ "path": "gate.vrf", "values": { "paid": "false" } })).refused("INVALID_ARGUMENTS");
    let imported =
        json!({ "program": "IMPORT \"a.vrf\"\nFACT x a", "files": { "./a.vrf": "NOT x a" }, "format": "human" });
    assert!(check(imported).text.starts_with("RESULT: CONFLICT"));
    check(json!({ "path": "../outside.vrf" })).refused("OUTSIDE_REPOSITORY");
    check(json!({ "program": "", "data_paths": ["../outside.vrf"] })).refused("OUTSIDE_REPOSITORY");
    check(json!({ "program": "IMPORT \"../outside.vrf\"" })).refused("IMPORT_UNREADABLE");

    let errors = check(json!({ "program": "FACT\nFACT\nFACT\nVAR\n", "max_classes": 1, "max_per_class": 1 }))
        .refused("LOGIC_SYNTAX");
    assert!(
        errors.starts_with("RESULT: 4 syntax errors")
            && errors.contains("2 more in")
            && errors.contains("1 more class"),
        "{errors}"
    );
    let chain: String = (0..80).map(|n| format!("RULE r{n}:\nWHEN s{n} lit\nTHEN s{} lit\n", n + 1)).collect();
    let report = check(json!({ "program": chain + "FACT s0 lit" })).ok();
    assert_eq!((report["derived"].as_array().unwrap().len(), &report["omitted"]["derived"]), (50, &json!(30)));

    let page = client.call("elenchus_about", json!({})).text;
    assert_eq!(client.call("elenchus_check", json!({ "program": page })).ok()["status"], "CONSISTENT");
}

fn with_logic(agent: &str, logic: &str) -> TaskProject {
    let project = TaskProject::new(agent);
    let mut task: Value = serde_json::from_str(&project.read("task.json")).unwrap();
    task["verification"]["logic"] = "logic/shop.vrf".into();
    project
        .write("task.json", task.to_string())
        .write("logic/shop.vrf", "IMPORT \"rules.vrf\"")
        .write("logic/rules.vrf", logic);
    project.commit();
    project
}

#[test]
fn a_contradiction_ends_the_run_before_the_agent_starts() {
    let project = with_logic(
        FIX,
        &std::fs::read_to_string(in_repository("examples/logic/contradiction.vrf")).unwrap().replace("DOMAIN", "//"),
    );
    let record = project.run_task(2);
    assert_eq!([&record["errorCode"], &record["logic"]["status"]], ["LOGIC_CONFLICT", "CONFLICT"]);
    assert_mentions(&record["error"], "logic/rules.vrf:");
    assert_eq!(project.agent_calls(), 0);
}

#[test]
fn results_are_bound_to_ports_and_only_consistent_logic_verifies() {
    let needs = |port: &str| {
        format!(
            "VAR AC_1 DEFAULT false\nVAR AC_2\nVAR audited\nFACT shop due\nPREMISE done:\nWHEN shop due\nTHEN AC_1\nAND {port}"
        )
    };
    assert_eq!(with_logic(FIX, &needs("AC_2")).run_task(0)["logic"]["status"], "CONSISTENT");
    let denied = with_logic(FIX, &needs("audited")).run_task(2);
    assert_eq!([&denied["errorCode"], &denied["logic"]["status"]], ["LOGIC_DENIED", "WARNING"]);
    assert!(denied["verifiedTree"].is_null());
    let failed = with_logic("", &needs("AC_2")).run(&["verify", "task.json", "--json"]).expect_code(1).json();
    assert_eq!(failed["logic"]["status"], "CONFLICT");
    let cheat = with_logic(&format!("{FIX}; echo > logic/rules.vrf"), &needs("audited"));
    assert_eq!(cheat.run_task(2)["errorCode"], "CONTRACT_CHANGED");
}

#[test]
fn every_program_in_the_manual_and_the_skill_gets_the_verdict_that_it_claims() {
    let texts = ["docs/logic.md", "crates/agents/src/connect/skill.md"]
        .map(|path| std::fs::read_to_string(in_repository(path)).unwrap());
    let blocks: Vec<&str> = texts
        .iter()
        .flat_map(|text| text.split("```vrf").skip(1))
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(blocks.len() > 5);
    let sandbox = Sandbox::new();
    for (claim, program) in blocks.into_iter().map(|block| block.split_once('\n').unwrap()) {
        let report = sandbox.run(&["logic", "--json", "--text", program]).json();
        assert_eq!(
            report["status"],
            Some(claim.trim()).filter(|it| !it.is_empty()).unwrap_or("CONSISTENT"),
            "{program}{report}"
        );
    }
}
