//! Several agents get one task at the same time, and are ranked.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::task::{FIX, MEET, TaskProject, eventually};
use crate::support::{BINARY, Done};

/// A project whose test needs the application, on its fixed port, but no browser.
fn project_with(agents: &[(&str, &str)]) -> TaskProject {
    let mut project = TaskProject::new("false").set("verification", "maxRepairAttempts", json!(1));
    let step = |id, text| {
        format!(
            "## {text} ({id})\nCall GET / and save the response as page. Verify {{{{page.response_body}}}} contains \"{text}\".\n"
        )
    };
    project.write("shop_test.md", step("AC-1", "Shop") + &step("AC-2", "Open today"));
    project.commit();
    for (name, script) in agents {
        let env = json!({ "NOTES": project.home, "ELENCHOS": BINARY, "SHOP_PORT": project.port.to_string() });
        let agent =
            json!({ "command": "sh", "args": ["-c", format!("set -e; {script}"), "sh", "{{prompt}}"], "env": env });
        project = project.set("agents", name, agent);
    }
    project
}

fn arguments<'a>(agents: &[&'a str], rest: &[&'a str]) -> Vec<&'a str> {
    let agents = agents.iter().flat_map(|name| ["--agent", name]);
    ["compare", "task.json"].into_iter().chain(agents).chain(rest.iter().copied()).collect()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn agents_work_at_once_on_one_base_and_are_ranked_and_any_verified_one_is_applied() {
    let project = project_with(&[
        ("broken", "exit 3"),
        ("wrong", "echo $$ >> old.txt"),
        ("slow", &format!("{MEET}; if [ -e tried ]; then {FIX}; fi; touch tried")),
        ("good", &format!("{MEET}; {FIX}")),
    ]);
    project.write("draft.txt", "uncommitted");
    let agents = ["broken", "wrong", "slow", "good"];
    let done = project.run(&arguments(&agents, &["--include-dirty", "--json"])).expect_code(0);
    let (result, progress) = (done.json(), &done.stderr);
    let candidates = &result["candidates"];
    assert_eq!(result["winner"], "good", "{done}");
    let [best, second] = [0, 1].map(|rank| candidates[rank]["runId"].as_str().unwrap());
    let report = project.run(&["report", best, second, "--format", "markdown"]).stdout;
    assert!(report.contains("| good | slow |"), "{report}");
    assert_eq!(column(candidates, "agent"), json!(["good", "slow", "wrong", "broken"]));
    assert_eq!(column(candidates, "status"), json!(["VERIFIED", "VERIFIED", "FAILED", "ERROR"]));
    assert_eq!(column(candidates, "criteriaPassed"), json!([2, 2, 1, 0]));
    assert_eq!(column(candidates, "repairs"), json!([0, 1, 1, 0]));
    assert_eq!(column(candidates, "filesChanged"), json!([1, 2, 1, 0]));
    assert_eq!(column(candidates, "linesAdded"), json!([1, 1, 2, 0]));
    assert_eq!((&candidates[0]["costUsd"], &candidates[3]["errorCode"]), (&Value::Null, &json!("AGENT_FAILED")));
    assert!(
        progress.trim().lines().all(|line| agents.iter().any(|it| line.starts_with(&format!("[{it}] ")))),
        "{done}"
    );
    for id in column(candidates, "runId").as_array().unwrap() {
        let record = project.run(&["status", id.as_str().unwrap(), "--json"]).json();
        assert_eq!(record["repository"]["baseline"]["commit"], result["base"]);
        assert_eq!(record["contractDigest"], result["contractDigest"]);
    }
    assert!(project.worktrees().is_empty());

    project.run(&["apply", candidates[2]["runId"].as_str().unwrap()]).expect_code(2);
    project.run(&["apply", candidates[1]["runId"].as_str().unwrap()]).expect_code(0);
    assert!(project.root.join("tried").exists() && project.read("index.html").contains("Open today"));
}

#[test]
fn repeats_give_rates_and_the_terminal_shows_the_diffs_side_by_side_within_its_width() {
    let noise = r"printf '日本語 \033[2J %0200d\nghp_%030d\n' 0 0 > notes.txt";
    let project =
        project_with(&[("lucky", &format!("mkdir \"$NOTES/luck\"; {FIX}")), ("steady", &format!("{noise}; {FIX}"))]);
    let mut command = project.command(&arguments(&["lucky", "steady"], &["--repeat", "2"]));
    let done = Done::from(command.env("COLUMNS", "90").output().unwrap()).expect_code(0);
    let has_row = |cells: &[&str]| done.stdout.lines().any(|line| cells.iter().all(|cell| line.contains(cell)));
    assert!(has_row(&["steady", "2/2 (100%)"]) && has_row(&["lucky", "1/2 (50%)"]), "{done}");
    assert!(has_row(&["steady: +2 -0", "│ lucky: unchanged"]) && has_row(&["cost", "│ unknown"]), "{done}");
    assert!(has_row(&["Winner: steady, ahead of lucky on verdict"]), "{done}");
    assert!(done.stdout.lines().all(|line| line.chars().count() <= 90), "{done}");
    assert!(has_row(&["\\u{1b}[2J"]) && has_row(&["+[REDACTED]"]), "{done}");
    assert!(done.stderr.contains("[lucky 2] "), "{done}");
}

#[test]
fn the_diff_of_a_change_that_failed_for_a_secret_does_not_show_it() {
    let project = project_with(&[("careful", FIX), ("careless", &format!("cp server/.env notes.txt; {FIX}"))]);
    project.write("server/main.js", "");
    project.commit();
    project.write("server/.env", "API_TOKEN=hunter2-is-a-secret\n");
    let done = project.run(&arguments(&["careful", "careless"], &[])).expect_code(0);
    assert!(done.stdout.contains("Winner: careful") && done.stdout.contains("+API_TOKEN=[REDACTED]"), "{done}");
    assert!(!done.to_string().contains("hunter2"), "{done}");
}

#[test]
fn a_server_of_one_agent_does_not_cost_another_its_result() {
    let hog = "\"$ELENCHOS\" serve . --port $SHOP_PORT > \"$NOTES/serving\" 2>&1 &
        until [ -e \"$NOTES/let-go\" ]; do sleep 0.05; done; exit 1";
    let patient = format!("until [ -s \"$NOTES/serving\" ]; do sleep 0.05; done; {FIX}");
    let project = project_with(&[("hog", &format!("{MEET}; {hog}")), ("patient", &format!("{MEET}; {patient}"))]);
    let run = project.background("compare", &arguments(&["hog", "patient"], &["--json", "--verbose"]));
    run.await_progress("waiting for the other agents");
    project.write(project.home.join("let-go"), "");
    assert_eq!(run.finish().expect_code(0).json()["winner"], "patient");
}

#[test]
fn with_no_verified_run_there_is_no_winner() {
    let project = project_with(&[
        ("wrong", "echo $$ >> old.txt"),
        ("stuck", &format!("{MEET}; touch \"$NOTES/stuck\"; sleep 600")),
    ]);
    for (agents, code) in [(&["wrong", "nobody"][..], "AGENT_UNKNOWN"), (&["wrong"], "USAGE")] {
        assert_eq!(project.run(&arguments(agents, &["--json"])).expect_code(2).json()["error"]["code"], code);
    }
    assert!(!project.root.join(".elenchos/runs").exists());

    let twice = project.run(&arguments(&["wrong", "wrong"], &["--json"])).expect_code(1).json();
    assert_eq!((&twice["winner"], column(&twice["agents"], "runs")), (&Value::Null, json!([2])));
    assert_ne!(twice["candidates"][0]["runId"], twice["candidates"][1]["runId"]);

    let run = project.background("compare", &arguments(&["stuck"], &["--repeat", "3", "--jobs", "2", "--json"]));
    eventually("both agents work", || project.home.join("stuck").exists());
    run.signal("INT");
    let stopped = run.finish().expect_code(130).json();
    assert_eq!(column(&stopped["candidates"], "errorCode"), json!(["INTERRUPTED", "INTERRUPTED", "INTERRUPTED"]));
    assert!(stopped["winner"].is_null() && project.worktrees().is_empty());
}
