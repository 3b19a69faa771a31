//! After the task's test has passed: the project's other tests, its own checks, and the application's health.

use serde_json::{Value, json};

use crate::run_refusals::refused_naming;
use crate::support::serve_in_background;
use crate::support::shop::assert_mentions;
use crate::support::task::{FIX, TaskProject, attempts};

const MONEY: &str = "exports.format = (cents) => '$' + (cents / 100).toFixed(2);\n";
const BREAK_MONEY: &str = "echo 'exports.format = (cents) => \"$\" + cents;' > money.js";
const UNIT: &str = "const test = require('node:test'), assert = require('node:assert');
test('formats cents', () => assert.equal(require('./money.js').format(3600), '$36.00'));
test('adds', () => assert.equal(1 + 1, 2));
";

/// A shop with a second test, which the task knows nothing of.
fn till(agent: &str) -> TaskProject {
    let project = TaskProject::new(agent)
        .set("application", "start", json!("node till.js {{port}}"))
        .set("application", "url", json!("http://127.0.0.1:{{port}}"))
        .set("verification", "maxRepairAttempts", json!(0));
    project.write("till.js", include_str!("fixtures/till.cjs")).write("money.js", MONEY);
    other_test(&project, "billing", "Go to /total. Verify \"$36.00\" is visible.");
    project.commit();
    project
}

fn with_unit_tests(project: TaskProject) -> TaskProject {
    project.write("package.json", r#"{"scripts": {"test": "node --test"}}"#).write("money.test.js", UNIT);
    project.commit();
    project
}

fn other_test(project: &TaskProject, name: &str, sentences: &str) {
    project.write(format!("{name}_test.md"), format!("---\nwait: 1\n---\n## Step\n{sentences}\n"));
}

/// A check that counts its runs, in whichever worktree.
fn with_script(project: TaskProject, script: &str) -> TaskProject {
    project.write("all.sh", format!("echo >> \"$NOTES/checked\"\n{script}"));
    project.commit();
    project.set("verification", "checks", json!(["sh all.sh"])).set("verification", "otherTests", json!([]))
}

fn gates(record: &Value) -> &Value {
    &record["attempts"].as_array().unwrap().last().unwrap()["verification"]["gates"]
}

/// The results that are no pass, as in `tests billing_test.md FAIL`.
fn findings(record: &Value) -> String {
    let results = gates(record)["results"].as_array().unwrap().iter().filter(|it| it["status"] != "PASS");
    let line = |it: &Value| ["gate", "name", "status"].map(|key| it[key].as_str().unwrap()).join(" ");
    results.map(line).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn verify(project: &TaskProject, more: &[&str], exit_code: i32) -> Value {
    project.run(&[&["verify", "task.json", "--json"], more].concat()).expect_code(exit_code).json()
}

fn shell(project: &TaskProject, script: &str) {
    assert!(project.program("sh").args(["-c", script]).status().unwrap().success());
}

#[test]
fn what_the_change_broke_elsewhere_goes_back_for_repair_with_the_lines_that_explain_it() {
    let agent = format!("{FIX}; if [ $CALL = 1 ]; then {BREAK_MONEY}; else git checkout HEAD~1 -- money.js; fi");
    let project = with_unit_tests(till(&agent)).set("verification", "maxRepairAttempts", json!(1));
    let record = project.run_task(0);
    assert_eq!(attempts(&record), ["FAIL", "PASS"]);
    assert_eq!(findings(&record), "");
    let prompt = project.note("prompt-2");
    for told in
        ["billing_test.md fails", "Total $3600", "`npm run test` fails", "formats cents", "'$36.00'", "allowChanges"]
    {
        assert!(prompt.contains(told), "{told} is not in {prompt}");
    }
    assert!(project.note("prompt-1").contains("Run `npm run test` before"));
    let check = record["attempts"][0]["verification"]["gates"]["results"].as_array().unwrap().last().unwrap();
    let output = format!("{}/{}", record["directory"].as_str().unwrap(), check["evidence"].as_str().unwrap());
    assert!(project.read(output).contains("adds"));
    project.run(&["audit", "latest"]).expect_code(0);
    assert!(project.worktrees().is_empty());
}

#[test]
fn every_format_shows_the_gates_and_the_audit_judges_them_again() {
    let project = with_unit_tests(till(&format!("{FIX}; {BREAK_MONEY}")));
    other_test(&project, "prose", "Make sure that it all feels right.");
    project.commit();
    let record = project.run_task(1);
    assert_eq!(findings(&record), "tests billing_test.md FAIL, tests prose_test.md NOT_RUN, checks npm run test FAIL");
    let formats = ["html", "markdown", "junit"].map(|format| vec!["report", "latest", "--format", format]);
    for command in formats.into_iter().chain([vec!["status", "latest"]]) {
        let shown = project.run(&command).stdout.replace('\\', "");
        for told in ["billing_test.md", "npm run test", "formats cents", "NOT RUN", "prose_test.md"] {
            assert!(shown.contains(told), "{command:?} lacks {told}: {shown}");
        }
    }
    let file = format!("{}/run.json", record["directory"].as_str().unwrap());
    project.write(&file, project.read(&file).replace("\"NOT_RUN\"", "\"PASS\""));
    assert!(project.run(&["audit", "latest"]).expect_code(1).stdout.contains("gates.results"));
}

#[test]
fn a_failing_task_test_skips_the_gates() {
    let project = with_script(till("echo >> old.txt"), "");
    let record = project.run_task(1);
    assert_eq!(findings(&record), "health shop_test.md NOT_RUN, checks sh all.sh NOT_RUN");
    assert_eq!(project.note("checked"), "");
}

#[test]
fn what_was_broken_before_does_not_block_and_is_tried_there_once_but_a_new_failure_in_it_does() {
    let script = "echo 'not ok 1 - old'; if [ -f bad ]; then echo 'not ok 2 - new'; fi; exit 1";
    let project = with_script(till(""), script);
    shell(&project, FIX);
    assert_eq!(findings(&verify(&project, &[], 0)), "checks sh all.sh ALREADY_BROKEN");
    assert_eq!(project.note("checked").len(), 3);
    assert_eq!(findings(&verify(&project, &[], 0)), "checks sh all.sh ALREADY_BROKEN");
    assert_eq!(project.note("checked").len(), 4);

    project.write("bad", "");
    let record = verify(&project, &[], 1);
    let check = &gates(&record)["results"][1];
    assert_eq!([&check["broken"][0]["name"], &check["alreadyBroken"][0]["name"]], ["new", "old"]);
    assert_eq!(project.note("checked").len(), 6);
}

#[test]
fn a_branch_is_compared_with_the_merge_base_or_with_the_named_commit() {
    let project = till("");
    project.git(&["branch", "-M", "main"]);
    project.git(&["switch", "-c", "feature"]);
    shell(&project, &format!("{FIX}; {BREAK_MONEY}"));
    project.commit();
    let record = verify(&project, &[], 1);
    assert_eq!(gates(&record)["baseline"]["name"], "the merge base with main");
    assert_eq!(findings(&verify(&project, &["--base", "HEAD"], 0)), "tests billing_test.md ALREADY_BROKEN");
    assert_mentions(&verify(&project, &["--base", "nowhere"], 2)["error"]["message"], "nowhere");
    // Neither a file that a CI job has written nor a further edit excuses what is committed.
    project.write("results.xml", "<testsuites/>");
    verify(&project, &[], 1);
    shell(&project, "echo >>index.html");
    verify(&project, &[], 1);
    project.git(&["restore", "index.html"]);

    // What a checkout in CI looks like.
    project.git(&["switch", "--detach"]);
    project.git(&["branch", "-D", "main"]);
    assert_mentions(&verify(&project, &[], 2)["error"], "--base");
}

#[test]
fn a_flaky_result_is_shown_and_is_not_the_agents_fault() {
    let once = "if [ ! -f \"$NOTES/once\" ]; then touch \"$NOTES/once\"; echo 'not ok 1 - race'; exit 1; fi";
    let project = with_script(till(FIX), once).set("verification", "maxRepairAttempts", json!(2));
    let done = project.run(&["run", "task.json"]).expect_code(0);
    assert!(done.stdout.contains("FLAKY  sh all.sh") && done.stdout.contains("race"), "{done}");
    assert_eq!(project.agent_calls(), 1);
}

#[test]
fn a_failure_that_mends_itself_on_used_files_is_not_flaky() {
    let cold = "if [ -f broken ] && [ ! -f warm ]; then touch warm; echo 'not ok 1 - cold'; exit 1; fi";
    assert_eq!(
        findings(&with_script(till(&format!("{FIX}; touch broken")), cold).run_task(1)),
        "checks sh all.sh FAIL"
    );
}

#[test]
fn an_old_failure_in_a_chain_does_not_hide_a_new_one_after_it() {
    let project = with_unit_tests(till(&format!("{FIX}; {BREAK_MONEY}"))).set("verification", "otherTests", json!([]));
    project.write("package.json", r#"{"scripts": {"test": "node lint.js && node --test"}}"#);
    project.write("lint.js", "console.log('money.js:1:1: no semicolon here'); process.exit(1)");
    project.commit();
    let record = project.run_task(1);
    assert_eq!(findings(&record), "checks npm run test FAIL");
    assert!(gates(&record).to_string().contains("formats cents"));
}

#[test]
fn deleted_tests_are_missed_and_a_moved_file_keeps_its_old_errors() {
    let project = with_unit_tests(till(FIX));
    project.write("more.test.js", "require('node:test')('passes', () => {})");
    project.commit();
    project.run_task(0);
    project.run(&["apply", "latest"]).expect_code(0);
    project.git(&["rm", "-q", "money.test.js"]);
    assert_eq!(findings(&verify(&project, &[], 1)), "checks npm run test FAIL");

    let lint = "for it in *.txt; do echo \"$it:1:1: too many words\"; done; exit 1";
    let project = with_script(till(&format!("{FIX}; mv a.txt b.txt")), lint);
    project.write("a.txt", "words");
    project.commit();
    assert_eq!(findings(&project.run_task(0)), "checks sh all.sh ALREADY_BROKEN");
}

#[test]
fn a_test_that_builds_on_another_is_tried_with_it_on_the_baseline() {
    let project = till(&format!("{FIX}; sed -i.log 's/++visits/1/' till.js"));
    other_test(&project, "a", "Go to /visit. Verify \"Visit 1\" is visible.");
    other_test(&project, "b", "Go to /visit. Verify \"Visit 2\" is visible.");
    project.commit();
    assert_eq!(findings(&project.run_task(1)), "tests b_test.md FAIL");
}

#[test]
fn a_task_may_change_the_old_tests_that_it_names_and_each_edit_is_shown() {
    let edit = format!("{FIX}; {BREAK_MONEY}; sed -i.log 's/36.00/3600/' billing_test.md money.test.js");
    let project = with_unit_tests(till(&edit));
    refused_naming(&project, "CONTRACT_CHANGED", "money.test.js");

    let mut task: Value = serde_json::from_str(&project.read("task.json")).unwrap();
    task["verification"]["allowChanges"] = json!(["billing_test.md", "money.test.js"]);
    project.write("task.json", task.to_string());
    project.commit();
    let record = project.run_task(0);
    assert_eq!(gates(&record)["testEdits"][1]["path"], "money.test.js");
    assert!(
        project.run(&["report", "latest", "--format", "markdown"]).stdout.contains("+Go to /total. Verify \"$3600\"")
    );
}

#[test]
fn runners_settings_and_the_scripts_that_judge_are_protected_but_not_the_program_under_test() {
    let prepared = |edit: &str| {
        let project = with_unit_tests(till(&format!("{FIX}; {edit}")));
        other_test(
            &project,
            "tool",
            "Run `sh check.sh`. Verify the exit code is 0.\nRun `node tool.js`. Verify the output contains \"hi\".",
        );
        project.write("check.sh", "true\n").write("tool.js", "console.log('hi')\n").write("jest.config.js", "");
        project.commit();
        project
    };
    for (edit, name) in [
        ("echo 'exit 0' > check.sh", "check.sh"),
        ("echo >> jest.config.js", "jest.config.js"),
        ("sed -i.log 's/node --test/true/' package.json", "the script \"test\""),
        (r#"sed -i.log 's/^{/{"jest": {},/' package.json"#, "settings in package.json"),
    ] {
        refused_naming(&prepared(edit), "CONTRACT_CHANGED", name);
    }
    prepared("echo >> tool.js").run_task(0);
}

#[test]
fn a_new_settings_file_cannot_deselect_the_tests_and_a_new_test_has_to_pass() {
    let script = "if [ -f conftest.py ]; then echo '0 passed'; else echo '3 passed'; fi";
    let record = with_script(till(&format!("{FIX}; touch conftest.py")), script).run_task(1);
    assert_eq!(gates(&record)["results"][1]["broken"][0]["name"], "0 tests pass, and 3 did before");

    let project = till(&format!("{FIX}; sed 's/36.00/99/' billing_test.md > new_test.md"));
    assert_eq!(findings(&project.run_task(1)), "tests new_test.md FAIL");
}

#[test]
fn a_check_runs_as_in_ci_and_one_that_hangs_meets_its_deadline() {
    let script = "[ \"$CI\" = true ] || exit 1; if grep -q Open index.html; then sleep 600; fi";
    let project = with_script(till(FIX), script).set("verification", "checkTimeoutSeconds", json!(2));
    assert_eq!(gates(&project.run_task(1))["results"][1]["broken"][0]["name"], "it ran out of time");
    project.set("verification", "checks", json!([])).run_task(0);
}

fn page_with(script: &str) -> String {
    format!("<!doctype html><h1>Shop</h1><p>Open today</p><script>{script}</script>")
}

#[test]
fn a_new_error_in_the_application_fails_unless_it_is_asked_for() {
    let overlay = "const host = document.body.appendChild(document.createElement('vite-error-overlay'));
        host.attachShadow({mode: 'open'}).innerHTML = '<span class=message-body>Unexpected token</span>'";
    let project = till("").set("verification", "otherTests", json!([]));
    for (script, name) in [
        ("null.total", "uncaught exception: TypeError: Cannot read properties of null (reading 'total')"),
        ("Promise.reject(new Error('lost'))", "uncaught exception: Error: lost"),
        ("fetch('/broken/7')", "GET /broken/7 returned 500"),
        (overlay, "error overlay: Unexpected token"),
    ] {
        project.write("index.html", page_with(script));
        assert_eq!(gates(&verify(&project, &[], 1))["results"][0]["broken"][0]["name"], name);
    }

    project.write("index.html", page_with("fetch('/broken/7'); fetch('/nothing'); console.error('noise'); null.total"));
    let asking = "Verify the GET request to /broken/7 returned 500.\nCall GET /broken and save the response as r. Verify {{r.status}} is 500.\n";
    project.write(
        "shop_test.md",
        format!("---\nallowErrors: reading 'total'\n---\n{}{asking}", project.read("shop_test.md")),
    );
    assert_eq!(findings(&verify(&project, &[], 0)), "");
}

#[test]
fn an_old_error_is_known_even_beyond_the_step_at_which_the_baseline_fails() {
    let project = till("").set("verification", "otherTests", json!([]));
    project.write("about.html", page_with("null.total"));
    project.write("shop_test.md", project.read("shop_test.md") + "Click \"About\". Verify \"Shop\" is visible.\n");
    project.commit();
    project.write("index.html", page_with("") + "<a href=/about>About</a>");
    assert_eq!(findings(&verify(&project, &[], 0)), "health shop_test.md ALREADY_BROKEN");
}

#[test]
fn test_shows_errors_beside_a_pass_and_fails_on_them_when_strict() {
    let project = till("");
    project.write("index.html", page_with("fetch('/broken'); null.total"));
    let done = project.run(&["test", "shop_test.md"]).expect_code(0);
    assert!(["uncaught exception", "status 500", "--strict"].iter().all(|it| done.stdout.contains(it)), "{done}");
    assert_mentions(&project.test(&["shop_test.md", "--strict"], 1)["tests"][0]["reason"], "uncaught exception");
    project.run(&["audit", "latest"]).expect_code(0);
}

#[test]
fn a_page_that_asks_a_server_of_the_users_gives_no_pass() {
    let (api, _server) = serve_in_background(axum::Router::new().fallback(async || "old"));
    let project = till("").set("verification", "otherTests", json!([]));
    for request in [format!("fetch('{api}/items', {{mode: 'no-cors'}})"), format!("new WebSocket('ws{}')", &api[4..])] {
        project.write("index.html", page_with(&request));
        assert_eq!(verify(&project, &[], 2)["errorCode"], "PORT_IN_USE");
    }
    verify(&project.set("application", "services", json!([{ "url": api, "external": true }])), &[], 0);
}

#[test]
fn in_place_the_checks_still_run_on_a_copy() {
    let project = with_script(till(""), "touch built; ! grep -q Open index.html");
    shell(&project, FIX);
    assert_eq!(findings(&verify(&project, &["--in-place"], 1)), "checks sh all.sh FAIL");
    assert!(!project.root.join("built").exists() && project.worktrees().is_empty());
}

#[test]
fn the_failure_of_a_run_sentence_keeps_its_assertion_and_its_whole_output() {
    let project = till("");
    project.write("noisy.sh", "echo 'AssertionError: expected 3 to be 4'; seq 1 50; exit 1");
    other_test(&project, "noisy", "Run `sh noisy.sh`. Verify the exit code is 0.");
    let document = project.test(&["noisy_test.md"], 1);
    assert_mentions(&document["tests"][0]["reason"], "expected 3 to be 4");
    assert_eq!(document["tests"][0]["artifacts"][0]["kind"], "command_output");
}
