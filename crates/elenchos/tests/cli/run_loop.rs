//! `run`, `verify`, `status` and `demo` when all goes as it should.

use std::fs;

use serde_json::{Value, json};

use crate::support::task::{BROKEN_PAGE, FIX, TaskProject, attempts};
use crate::support::{Done, Sandbox};

fn states(record: &Value) -> Vec<&str> {
    record["events"].as_array().unwrap().iter().map(|event| event["to"].as_str().unwrap()).collect()
}

#[test]
fn a_failure_goes_back_to_the_agent_and_the_repair_is_verified() {
    let almost = "echo '<h1>Shop</h1><p>Opening soon</p><script>console.error(\"no hours\")</script>' > index.html";
    let project = TaskProject::new(&format!("if [ $CALL = 1 ]; then {almost}; else {FIX}; fi"));
    let project = project.before_serving("echo 'till not found' >&2");
    let record = project.run_task(0);

    assert_eq!(attempts(&record), ["FAIL", "PASS"]);
    let expected = ["IMPLEMENTING", "STARTING_APP", "VERIFYING", "REPAIRING", "STARTING_APP", "VERIFYING", "VERIFIED"];
    assert_eq!(states(&record), expected);
    let id = record["id"].as_str().unwrap();
    assert_eq!(record["verifiedTree"], project.git(&["rev-parse", &format!("refs/elenchos/runs/{id}^{{tree}}")]));
    assert_eq!(record["verifiedRevision"]["changedFiles"], json!(["index.html"]));
    let failed = &record["attempts"][0]["verification"];
    assert_eq!([&failed["criteria"][0]["status"], &failed["criteria"][1]["status"]], ["PASS", "FAIL"]);
    assert!(fs::read(failed["screenshotPath"].as_str().unwrap()).unwrap().len() > 100);
    assert!(project.read(format!(".elenchos/runs/{id}/attempts/01/application.stderr.log")).contains("till not found"));

    let (first, repair) = (project.note("prompt-1"), project.note("prompt-2"));
    for said in ["Open the shop", "AC-2: It is open", "clerk", "The till is empty", "worktree", "local checks"] {
        assert!(first.contains(said) && repair.contains(said), "{said}\n{first}");
    }
    for said in ["attempt 1", "The shop is open", "Open today", "Opening soon", "no hours", "till not found"] {
        assert!(repair.contains(said), "{said}\n{repair}");
    }

    assert_eq!(project.read("index.html"), BROKEN_PAGE);
    assert!(project.worktrees().is_empty());
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(project.run(&["status", "latest", "--json"]).expect_code(0).json(), record);
}

#[test]
fn repairs_are_bounded_and_their_prompts_are_small() {
    let agent = "{ echo \"<h1>Shop</h1> $CALL\"; yes '<p>Closed all day</p>' | head -n 3000; } > index.html";
    let project = TaskProject::new(agent).set("verification", "maxRepairAttempts", json!(1));
    let project = project.before_serving("yes noise | head -n 50000");
    let record = project.run_task(1);
    assert_eq!((record["status"].as_str(), project.agent_calls()), (Some("FAILED"), 2));
    assert!(record["verifiedTree"].is_null());
    assert!(project.note("prompt-2").len() < 8000, "{}", project.note("prompt-2"));
    assert!(project.run(&["status", "latest"]).expect_code(0).stdout.starts_with("FAILED"));
    assert_eq!(project.run(&["apply", "latest", "--json"]).expect_code(2).json()["error"]["code"], "NOT_VERIFIED");
}

#[test]
fn a_baseline_that_passes_needs_no_agent() {
    let project = TaskProject::new("exit 1").set("verification", "verifyBeforeImplement", json!(true));
    project.write("index.html", "<h1>Shop</h1><p>Open today</p>");
    project.commit();
    let record = project.run_task(0);
    assert_eq!((states(&record), project.agent_calls()), (vec!["STARTING_APP", "VERIFYING", "VERIFIED"], 0));
    assert!(record["warnings"][0].as_str().unwrap().contains("nothing was changed"));
}

#[test]
fn what_the_application_writes_is_listed_and_never_delivered() {
    let agent = format!("test ! -e orders.db; if [ $CALL = 1 ]; then touch new.txt; else {FIX}; fi");
    let project = TaskProject::new(&agent).before_serving("test ! -e orders.db || exit 9; touch orders.db app.log");
    let record = project.run_task(0);
    assert_eq!(record["attempts"][1]["effects"], json!(["app.log", "orders.db"]));
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html", "new.txt"]));
}

#[test]
fn dependencies_are_carried_as_the_user_has_them() {
    let agent = format!("echo edited > node_modules/lib/a.js; touch node_modules/b.js; : > .gitignore; {FIX}");
    let project =
        TaskProject::new(&agent).before_serving("cat .env node_modules/*/*.js node_modules/*.js > \"$NOTES/seen\"");
    project.write(".env", "A=1\n").write("node_modules/lib/a.js", "original\n");
    let record = project.run_task(0);
    assert_eq!(project.note("seen"), "A=1\noriginal\n");
    assert_eq!(project.read("node_modules/lib/a.js"), "original\n");
    assert_eq!(record["snapshot"]["changedFiles"], json!([".gitignore", "index.html"]));
}

#[test]
fn a_project_in_a_subfolder_runs_in_its_twin() {
    let project = TaskProject::new(FIX).set("verification", "retainWorkspace", json!(true));
    fs::create_dir(project.root.join("café web")).unwrap();
    for name in ["task.json", "shop_test.md", "index.html", ".elenchos"] {
        fs::rename(project.root.join(name), project.root.join("café web").join(name)).unwrap();
    }
    project.write(".git/info/exclude", "config.json\n");
    project.commit();
    let record = project.run(&["run", "task.json", "--repo", "café web", "--json"]).expect_code(0).json();
    assert_eq!(record["snapshot"]["changedFiles"], json!(["café web/index.html"]));
    assert_eq!((&record["repository"]["cleanedUp"], project.worktrees().len()), (&json!(false), 1));
    project.run(&["apply", "latest", "--repo", "café web"]).expect_code(0);
    assert!(project.read("café web/index.html").contains("Open today"));
}

#[test]
fn a_launcher_may_exit_and_leave_its_server() {
    let project = TaskProject::new(FIX);
    let script = format!("\"$0\" serve . --port {} &", project.port);
    let project = project.set("application", "start", json!(["sh", "-c", script, crate::support::BINARY]));
    project.run_task(0);
    assert!(std::net::TcpStream::connect(("127.0.0.1", project.port)).is_err());
}

#[test]
fn secrets_that_the_agent_prints_are_not_stored() {
    let project = TaskProject::new("echo \"key: $SHOP_API_KEY\" >&2; exit 1");
    let notes = project.home.clone();
    let project = project.set("agent", "env", json!({ "NOTES": notes, "SHOP_API_KEY": "k-93kd02kd" }));
    let record = project.run_task(2);
    assert_eq!(record["implementation"]["stderr"], "key: [REDACTED]\n");
    let journal = project.read(format!("{}/journal.ndjson", record["directory"].as_str().unwrap()));
    assert!(!(record.to_string() + &journal).contains("k-93kd02kd"));
}

#[test]
fn verify_names_the_tree_of_uncommitted_work() {
    let project = TaskProject::new("exit 1");
    project.write("index.html", "<h1>Shop</h1><p>Open today</p>").write("new.txt", "new");
    let before = project.git(&["status", "--porcelain"]);
    let record = project.run(&["verify", "task.json", "--json"]).expect_code(0).json();
    assert_eq!((project.git(&["status", "--porcelain"]), project.agent_calls()), (before, 0));
    assert_eq!(record["repository"]["kind"], "git-worktree");
    project.commit();
    assert_eq!(record["verifiedTree"], project.git(&["rev-parse", "HEAD^{tree}"]));
    assert_eq!(project.run(&["apply", "latest", "--json"]).expect_code(2).json()["error"]["code"], "NOTHING_TO_APPLY");
}

#[test]
fn status_lists_every_readable_run_newest_first() {
    let project = TaskProject::new("exit 1");
    assert_eq!(project.run(&["status", "--json"]).expect_code(0).json(), json!({ "runs": [] }));
    let [first, second] = [(); 2].map(|()| project.run_task(2)["id"].clone());
    project.write(".elenchos/runs/run-20200101000000-broken/run.json", "{");
    let listed = project.run(&["status", "--json"]).expect_code(0);
    assert!(listed.stderr.contains("run-20200101000000-broken"), "{listed}");
    assert_eq!([&listed.json()["runs"][0]["id"], &listed.json()["runs"][1]["id"]], [&second, &first]);
    assert_eq!(project.run(&["status", "nope", "--json"]).expect_code(2).json()["error"]["code"], "RUN_NOT_FOUND");
}

#[test]
fn the_demo_fails_is_repaired_and_passes() {
    let sandbox = Sandbox::new();
    let done: Done = sandbox.command(&["demo", "--json"]).env("TMPDIR", &sandbox.root).output().unwrap().into();
    let done = done.expect_code(0);
    assert_eq!(attempts(&done.json()), ["FAIL", "PASS"]);
    assert_eq!(done.json()["repairs"].as_array().unwrap().len(), 1);
    assert!(
        done.stderr.contains("script that applies a prepared fix") && done.stderr.contains("attempt 1: FAIL"),
        "{done}"
    );
}
