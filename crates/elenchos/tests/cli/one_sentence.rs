//! From a sentence, or from a test file, to a verified change; and the first command in a project with no settings.

use serde_json::json;

use crate::support::task::{FIX, TaskProject, attempts};

const SENTENCE: &str = "The shop says that it is open";
const FILE: &str = "the-shop-says-that-it-is_test.md";

/// Its agent answers with a test of these sentences when it is asked for one, and otherwise opens the shop.
fn drafting(sentences: &str) -> TaskProject {
    let draft = format!("printf '%s\\n' '## It is open' '```yaml' 'wait: 1' '```' '{sentences}'");
    let project = TaskProject::new(&format!("case \"$1\" in 'Write an acceptance test'*) {draft};; *) {FIX};; esac"));
    project.git(&["rm", "--quiet", "task.json", "shop_test.md"]);
    project.commit();
    project
}

#[test]
fn a_sentence_becomes_a_test_that_fails_first_and_is_delivered_with_the_work() {
    let project = drafting("The front says \"Open today\".");
    project.write("shop_phrases.md", "## The front says {{words}}\nGo to /. Verify \"{{words}}\" is visible.\n");
    project.write("index.html", "<p>Closed</p><a href=shop.html>Shop</a>").write("shop.html", "<p>Shelves</p>");
    project.commit();
    assert_eq!(project.run(&["run", SENTENCE, "--json"]).expect_code(2).json()["error"]["code"], "NOT_CONFIRMED");
    assert_eq!(project.agent_calls(), 0);

    let record = project.run(&["run", SENTENCE, "--yes", "--json"]).expect_code(0).json();
    let asked = project.note("prompt-1");
    assert!([SENTENCE, "## The front says", "Shelves"].iter().all(|it| asked.contains(it)), "{asked}");
    assert_eq!((&record["task"]["title"], attempts(&record)), (&json!(SENTENCE), vec!["PASS"]));
    let criterion = &record["attempts"][0]["verification"]["criteria"][0];
    assert_eq!([&criterion["description"], &criterion["baseline"]], ["It is open", "FAIL"]);
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html", FILE]));
    project.run(&["audit", "latest"]).expect_code(0);
    project.run(&["apply", "latest"]).expect_code(0);
    project.run(&["test", FILE]).expect_code(0);
}

#[test]
fn a_draft_that_passes_already_is_no_ground_for_work() {
    let project = drafting("Go to /. Verify \"Shop\" is visible.");
    let record = project.run(&["run", SENTENCE, "--yes", "--json"]).expect_code(2).json();
    assert_eq!((&record["errorCode"], project.agent_calls()), (&json!("ALREADY_PASSES"), 1));
}

#[test]
fn a_test_file_is_a_task_and_need_not_be_committed_but_other_work_must() {
    let project = TaskProject::new("echo \"$CALL\" > old.txt").set("verification", "maxRepairAttempts", json!(0));
    let test = |text: &str| {
        format!(
            "---\nwait: 1\n---\n## It has a sign\n@import steps/front.md\n\n## It says so\nVerify \"{text}\" is visible.\n"
        )
    };
    project
        .write("sign_test.md", test("Open"))
        .write("steps/front.md", "## Front\nGo to /.\n")
        .write("later_test.md", "Go to /.");
    project.write("notes.txt", "mine");
    assert_eq!(project.run(&["run", "sign_test.md", "--json"]).expect_code(2).json()["error"]["code"], "DIRTY_TREE");
    std::fs::remove_file(project.root.join("notes.txt")).unwrap();
    project.run(&["run", "sign_test.md"]).expect_code(1);

    project.write("sign_test.md", test("Closed"));
    let record = project.run(&["run", "--continue", "latest", "--json"]).expect_code(0).json();
    assert_eq!(record["snapshot"]["changedFiles"], json!(["old.txt", "sign_test.md", "steps/front.md"]));
    project.run(&["apply", "latest", "--branch", "done"]).expect_code(0);
    assert_eq!(project.git(&["show", "done:sign_test.md"]), test("Closed").trim_end());
}

#[test]
fn the_first_command_sets_the_project_up_unless_there_is_a_choice() {
    let project = TaskProject::new("");
    std::fs::remove_dir_all(project.root.join(".elenchos")).unwrap();
    project.write("package.json", r#"{"scripts": {"dev": "node a.js", "start": "node b.js"}}"#);
    let refusal = project.run(&["check", "--json"]).expect_code(2).json();
    assert!(refusal["error"]["hint"].as_str().unwrap().contains("init --start \"npm run dev\""), "{refusal}");
    assert!(!project.root.join(".elenchos/config.json").exists());

    std::fs::remove_file(project.root.join("package.json")).unwrap();
    project.write("index.html", "<h1>Shop</h1><p>Open today</p>");
    assert!(project.run(&["test"]).expect_code(0).stderr.contains("Wrote .elenchos/config.json"));
}

#[test]
fn doctor_asks_no_server_of_a_project_with_no_page() {
    let project = TaskProject::new("").without("application");
    std::fs::remove_file(project.root.join("index.html")).unwrap();
    project.run(&["doctor", "--strict"]).expect_code(1);
    project.write("shop_test.md", "## It runs\nRun \"true\". Verify the exit code is 0.");
    project.run(&["doctor", "--strict"]).expect_code(0);
}
