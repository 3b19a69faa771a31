//! `run` and `verify` over many tasks and repositories.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::task::{MEET, TaskProject, eventually};

/// Makes the file that its task is named after, unless that is `never`.
const AGENT: &str = "NAME=$(printf %s \"$1\" | sed -n 's/^# Task \\([a-z]*\\):.*/\\1/p')
    if [ $NAME = never ]; then touch other; else touch $NAME.txt; fi";

/// With a task in `tasks/` for each name, which passes if the file of that name exists.
fn project_with(agent: &str, names: &[&str]) -> TaskProject {
    let project = TaskProject::new(agent).set("verification", "maxRepairAttempts", json!(0));
    for name in names {
        let test = format!("tasks/{name}_test.md");
        let task = json!({ "id": name, "title": "Make it", "criteria": ["It is there"], "verification": { "testFile": test } });
        project.write(format!("tasks/{name}.json"), task.to_string());
        project.write(
            test,
            format!("## It is there (AC-001)\n```yaml\nwait: 0.1\n```\nVerify the file \"{name}.txt\" exists.\n"),
        );
    }
    project.commit();
    project
}

fn column(summary: &Value, key: &str) -> Value {
    summary["tasks"].as_array().unwrap().iter().map(|task| task[key].clone()).collect()
}

#[test]
fn a_folder_runs_at_once_past_failures_and_resumes_only_what_its_journals_bear_out() {
    let project = project_with(&format!("{MEET}\n{AGENT}"), &["a", "b", "never"]);
    project.write("tasks/broken.json", "{\"id\": ").write("tasks/package.json", "{\"name\": \"x\"}");
    project.write("tasks/tsconfig.json", "{ // strict\n\"compilerOptions\": {}, }");
    project.commit();
    let done = project.run(&["run", "tasks", "tasks/a.json", "--jobs", "3", "--json"]).expect_code(1);
    let first = done.json();
    assert_eq!(column(&first, "status"), json!(["VERIFIED", "VERIFIED", "ERROR", "FAILED"]), "{done}");
    assert_eq!((&first["tasks"][2]["errorCode"], &first["tasks"][2]["runId"]), (&json!("TASK_INVALID"), &Value::Null));
    assert_eq!(first["counts"], json!({ "total": 4, "verified": 2, "failed": 1, "error": 1, "skipped": 0 }));
    assert!(done.stderr.contains("not tasks: tasks/package.json, tasks/tsconfig.json"), "{done}");
    assert!(done.stderr.contains("[b] Implementing") && done.stderr.contains("[never] FAILED"), "{done}");

    // A record that claims more than its journal is not believed.
    let record = format!("{}/run.json", first["tasks"][3]["directory"].as_str().unwrap());
    project.write(&record, project.read(&record).replace("\"FAILED\"", "\"VERIFIED\""));
    let resume =
        |tasks: &[&str], code| project.run(&[&["run", "--resume", "--json"], tasks].concat()).expect_code(code).json();
    let second = resume(&["tasks"], 1);
    assert_eq!(column(&second, "skipped"), json!([true, true, false, false]));
    assert_eq!(second["tasks"][1]["runId"], first["tasks"][1]["runId"]);
    assert_eq!(resume(&["tasks/a.json"], 0)["id"], first["tasks"][0]["runId"]);
    assert_eq!(project.agent_calls(), 4);

    project.git(&["update-ref", "-d", &format!("refs/elenchos/runs/{}", first["tasks"][0]["runId"].as_str().unwrap())]);
    assert_eq!(column(&resume(&["tasks/a.json", "tasks/b.json"], 0), "skipped"), json!([false, true]));
    project.write("old.txt", "a new base");
    project.commit();
    assert_eq!(column(&resume(&["tasks/b.json", "tasks/broken.json"], 2), "skipped"), json!([false, false]));
}

#[test]
fn a_batch_file_spans_repositories_and_one_that_is_refused_stops_no_other() {
    let [shop, blog, dirty] = [(); 3].map(|()| project_with(AGENT, &["a"]));
    dirty.write("old.txt", "edited");
    let file = shop.root.with_file_name("nightly.yml");
    let entry = |repo: &dyn std::fmt::Display, task| format!("  - repo: {repo}\r\n    task: {task}\r\n");
    let entries = [
        entry(&"gone", "a.json"),
        entry(&dirty.root.display(), "tasks"),
        entry(&"project", "tasks/a.json"),
        entry(&blog.root.display(), "tasks"),
    ];
    shop.write(&file, format!("\u{feff}tasks:\r\n{}", entries.concat()));
    let summary =
        blog.run(&["run", "--batch", file.to_str().unwrap(), "--jobs", "2", "--prove", "--json"]).expect_code(2).json();
    assert_eq!(column(&summary, "errorCode"), json!(["FOLDER_NOT_FOUND", "DIRTY_TREE", null, null]));
    for (project, task) in [(&shop, &summary["tasks"][2]), (&blog, &summary["tasks"][3])] {
        let id = task["runId"].as_str().unwrap();
        assert_eq!(task["repository"], json!(project.root));
        let record = project.run(&["status", id, "--json"]).json();
        assert_eq!(record["attempts"][0]["verification"]["criteria"][0]["baseline"], "FAIL");
        project.run(&["apply", id]).expect_code(0);
    }

    dirty.write("empty/package.json", "{}");
    for (args, code) in [
        (&["verify", "empty"][..], "NO_TASKS"),
        (&["run", "tasks"], "DIRTY_TREE"),
        (&["verify", "--batch", "task.json"], "BATCH_INVALID"),
        (&["run", "tasks", "--continue", "latest"], "USAGE"),
        (&["verify"], "USAGE"),
    ] {
        assert_eq!(dirty.run(&[args, &["--json"]].concat()).expect_code(2).json()["error"]["code"], code);
    }
}

#[test]
fn verifications_of_one_folder_take_turns_split_into_shards_and_resume_on_the_same_tree() {
    let project = project_with("false", &["a", "b", "c"]).set("application", "start", Value::Null);
    let project = project.set("application", "url", Value::Null);
    for name in ["a", "b", "c"] {
        let alone = format!("Run \"sh -c 'mkdir busy && sleep 0.2 && rmdir busy && test -e {name}.txt'\".");
        project
            .write(format!("tasks/{name}_test.md"), format!("## Alone (AC-001)\n{alone} Verify the exit code is 0.\n"));
    }
    project.write("a.txt", "").write("c.txt", "");
    let verify = |flags: &[&str], code| {
        project.run(&[&["verify", "tasks", "--in-place", "--json"], flags].concat()).expect_code(code).json()
    };
    assert_eq!(column(&verify(&["--jobs", "3"], 1), "status"), json!(["VERIFIED", "FAILED", "VERIFIED"]));
    let text = project.run(&["verify", "tasks", "--in-place", "--resume"]).expect_code(1).stdout;
    assert!(text.contains("FAILED  3 tasks: 2 verified (2 skipped), 1 failed, 0 with no result"), "{text}");

    project.write("b.txt", "");
    let shard = verify(&["--shard", "1/2", "--resume"], 0);
    assert_eq!((column(&shard, "taskId"), column(&shard, "skipped")), (json!(["a", "c"]), json!([false, false])));
    let record = project.run(&["status", shard["tasks"][1]["runId"].as_str().unwrap(), "--json"]).json();
    assert_eq!((&record["shard"]["items"], &record["shard"]["item"]), (&json!(["a.json", "c.json"]), &json!(1)));
    let empty = verify(&["--shard", "4/4"], 0);
    assert!(empty["tasks"] == json!([]) && empty["runId"].is_string(), "{empty}");

    // Git sees no empty folder, so this is a later failure on the same tree.
    std::fs::create_dir(project.root.join("busy")).unwrap();
    project.run(&["verify", "tasks/a.json", "--in-place"]).expect_code(1);
    assert_eq!(column(&verify(&["--shard", "1/2", "--resume"], 1), "skipped"), json!([false, true]));
}

/// The task of each name runs a command, and needs no application.
fn project_of_commands(names: &[&str]) -> TaskProject {
    let project = project_with("true", names).set("application", "start", Value::Null);
    let project = project.set("application", "url", Value::Null);
    for name in names {
        project.write(format!("tasks/{name}_test.md"), "## Runs (AC-001)\nRun \"true\". Verify the exit code is 0.\n");
    }
    project.commit();
    project
}

#[test]
fn shards_of_tasks_add_up_only_for_one_command_and_one_commit_of_each_repository() {
    let (project, other) = (project_of_commands(&["a", "b"]), project_of_commands(&["c"]));
    let shard = |arguments: &[&str], part: &str| {
        let summary = project.run(&[arguments, &["--json", "--shard", part]].concat()).expect_code(0).json();
        summary["tasks"][0]["directory"].as_str().unwrap().to_owned()
    };
    let missing = |runs: [&str; 2], code| {
        project.run(&["report", runs[0], runs[1], "--check", "--json"]).expect_code(code).json()["missing"].to_string()
    };
    let first = shard(&["verify", "tasks"], "1/2");
    assert!(missing([&first, &shard(&["run", "tasks"], "2/2")], 2).contains("of `verify`"));
    project.git(&["commit", "--allow-empty", "-m", "The same files"]);
    assert_eq!(missing([&first, &shard(&["verify", "tasks"], "2/2")], 0), "[]");
    project.write("later.txt", "");
    project.commit();
    assert!(missing([&first, &shard(&["verify", "tasks"], "2/2")], 2).contains("different commits"));

    let batch = json!(["tasks/a.json", { "repo": other.root, "task": "tasks/c.json" }]);
    project.write("batch.json", batch.to_string());
    let [one, two] = ["1/2", "2/2"].map(|part| shard(&["verify", "--batch", "batch.json"], part));
    assert_eq!(missing([&one, &two], 0), "[]");
}

#[test]
fn a_test_that_was_named_from_its_task_gets_the_path_to_write() {
    let project = project_of_commands(&["a"]);
    project.write("tasks/a.json", project.read("tasks/a.json").replace("tasks/a_test.md", "a_test.md"));
    let error = &project.run(&["verify", "tasks/a.json", "--json"]).expect_code(2).json()["error"];
    assert!(error["hint"].as_str().unwrap().ends_with("write \"tasks/a_test.md\""), "{error}");
}

#[test]
fn a_run_without_a_proof_is_not_resumed_for_one() {
    let project = project_of_commands(&["a"]);
    let skipped = |flags: &[&str]| {
        let summary = project.run(&[&["run", "tasks", "--resume", "--json"], flags].concat()).expect_code(0).json();
        summary["tasks"][0]["skipped"] == true
    };
    assert_eq!([&[][..], &["--prove"], &["--prove"], &[]].map(skipped), [false, false, true, true]);
}

#[test]
fn an_interrupt_starts_no_further_task_and_keeps_the_results_so_far() {
    let project = project_with(&format!("[ $CALL = 1 ] || sleep 600\n{AGENT}"), &["a", "b", "c"]);
    let run = project.background("run", &["run", "tasks", "--json"]);
    eventually("the second agent works", || project.agent_calls() == 2);
    run.signal("INT");
    let summary = run.finish().expect_code(130).json();
    assert_eq!(column(&summary, "errorCode"), json!([null, "INTERRUPTED", "INTERRUPTED"]));
    assert!(summary["tasks"][2]["runId"].is_null() && project.worktrees().is_empty());
}
