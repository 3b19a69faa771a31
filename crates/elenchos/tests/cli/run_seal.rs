//! What a run seals besides its task and test: imports, lock files, fixtures, protected files and package scripts.

use serde_json::{Value, json};

use crate::run_refusals::refused_naming;
use crate::support::task::{FIX, TaskProject};

const CHECKOUT: &str = "cd \"$NOTES/../project\"";

fn allow(project: &TaskProject, entries: Value) {
    let mut task: Value = serde_json::from_str(&project.read("task.json")).unwrap();
    task["verification"]["allowChanges"] = entries;
    project.write("task.json", task.to_string());
    project.commit();
}

#[test]
fn all_that_a_test_reads_is_sealed_in_both_places() {
    for file in ["steps.md", "login_test.md", "photo.txt", "shop_test.lock", "login_test.lock", "elenchos.json"] {
        for place in ["true", CHECKOUT] {
            let project = TaskProject::new(&format!("{FIX}; {place}; echo >> {file}")).unguarded();
            let project = project.set("verification", "setupTest", json!("login_test.md"));
            project.write("shop_test.md", project.read("shop_test.md") + "\n## More\n@import ./steps.md\n");
            project.write("steps.md", "## Upload\nUpload \"photo.txt\" to \"Photo\".\n").write("photo.txt", "");
            project.write("login_test.md", "## In\nGo to \"/\". Verify \"Shop\" is visible.\n");
            project.write("login_test.lock", "version: 1\n");
            project.commit();
            refused_naming(&project, "CONTRACT_CHANGED", file);
        }
    }
}

fn with_tests(edit: &str) -> TaskProject {
    let project = TaskProject::new(&format!("{FIX}; {edit}")).set("verification", "protect", json!(["tests/**"]));
    project.write("tests/a.js", "a").write("tests/b.js", "b");
    project.commit();
    project
}

#[test]
fn protected_files_may_not_be_edited_deleted_renamed_or_untracked() {
    let untrack = "git rm -q --cached tests/a.js; echo a.js >> .gitignore";
    let in_checkout = format!("{CHECKOUT}; rm tests/a.js");
    for edit in ["echo >> tests/a.js", "rm tests/a.js", "git mv tests/a.js tests/c.js", untrack, &in_checkout] {
        refused_naming(&with_tests(edit).unguarded(), "CONTRACT_CHANGED", "tests/a.js");
    }
}

#[test]
fn a_task_may_free_a_protected_file_but_not_its_own_test() {
    let project = with_tests("echo >> tests/a.js; touch tests/new.js");
    allow(&project, json!(["tests/a.*"]));
    project.run_task(0);
    assert!(project.note("prompt-1").contains("protected: tests/b.js."));

    let project = with_tests("echo >> shop_test.md");
    allow(&project, json!(["*"]));
    refused_naming(&project, "CONTRACT_CHANGED", "shop_test.md");
}

fn with_scripts(edit: &str) -> TaskProject {
    let project = TaskProject::new(&format!("{FIX}; {edit}")).set("application", "reset", json!("npm run wipe"));
    let scripts = json!({ "test": "npm run unit", "unit": "exit 1", "wipe": "true", "docs": "true" });
    project.write("package.json", json!({ "scripts": scripts }).to_string());
    project.write("shop_test.md", "## Unit (AC-1, AC-2)\nRun `npm test`. Verify the exit code is 0.\n");
    project.commit();
    project
}

const PASS_UNIT: &str = "sed -i.log 's/exit 1/true/' package.json";

#[test]
fn the_scripts_that_a_run_depends_on_are_sealed() {
    for (edit, name) in [
        (PASS_UNIT, "\"unit\""),
        (r#"sed -i.log 's/"docs"/"pretest"/' package.json"#, "\"pretest\""),
        (r#"sed -i.log 's/"wipe"/"other"/' package.json"#, "\"wipe\""),
        ("echo script-shell=true > .npmrc", "script-shell"),
    ] {
        refused_naming(&with_scripts(edit), "CONTRACT_CHANGED", name);
    }
}

#[test]
fn the_script_of_a_start_command_or_service_is_found_in_its_own_package() {
    let service = json!([{ "start": "yarn dev", "cwd": "web", "url": "http://127.0.0.1:{{port}}" }]);
    for (key, value) in [("start", json!("pnpm --filter shop dev")), ("services", service)] {
        let project = TaskProject::new("echo '{}' > web/package.json").set("application", key, value);
        project.write("web/package.json", r#"{"name": "shop", "scripts": {"dev": "vite"}}"#);
        project.commit();
        refused_naming(&project, "CONTRACT_CHANGED", "\"dev\" of web/package.json");
    }
}

#[test]
fn a_task_may_free_a_script_and_other_scripts_are_free() {
    for entry in ["unit", "package.json"] {
        let project = with_scripts(&format!("{PASS_UNIT}; sed -i.log s/docs/format/ package.json"));
        allow(&project, json!([entry]));
        project.run_task(0);
    }
}
