//! `elenchos author` and `elenchos resolve`, with a scripted model that answers well, badly and brokenly.

use serde_json::{Value, json};

use crate::support::Done;
use crate::support::model::ScriptedModel;
use crate::support::task::{FIX, TaskProject};

const GOOD: &str =
    "## Name (AC-1)\nGo to /\nVerify \"Shop\" is visible\n\n## Open (AC-2)\nVerify \"Open today\" is visible";

fn project_with(model: &ScriptedModel) -> TaskProject {
    TaskProject::new(FIX).set("model", "url", json!(model.url)).set("model", "name", json!("scripted"))
}

fn author(project: &TaskProject, more: &[&str], code: i32) -> Value {
    project.run(&[&["author", "task.json", "--json"], more].concat()).expect_code(code).json()
}

#[test]
fn a_draft_is_sent_back_until_it_is_readable_and_covers_every_criterion() {
    let uncovered = GOOD.replace("(AC-2)", "(AC-20)");
    let model =
        ScriptedModel::answering(&["## A\nVerify it feels open", &uncovered, &format!("Sure:\n```md\n{GOOD}\n```")]);
    let project = project_with(&model).set("model", "keyEnv", json!("SHOP_MODEL"));
    let rows: String = (0..400).map(|row| format!("<tr><td>Order {row}<td><button>Pay</button>")).collect();
    project.write("index.html", format!("<h1>Shop</h1><table>{rows}</table><label>Note <input></label>"));

    let done = Done::from(
        project.command(&["author", "task.json", "--force", "--json"]).env("SHOP_MODEL", "k3y").output().unwrap(),
    );
    let result = done.expect_code(0).json();
    assert_eq!(project.read("shop_test.md"), format!("{GOOD}\n"));
    assert_eq!([&result["criteria"][0]["status"], &result["criteria"][1]["status"]], ["PASS", "FAIL"]);
    let prompts = model.prompts();
    assert!(
        prompts[0].contains("It is open") && prompts[0].contains("the \"Note\" field") && prompts[0].len() < 12_000,
        "{}",
        prompts[0]
    );
    assert!(prompts[1].contains("cannot read `Verify it feels open`") && prompts[2].contains("names AC-2"));
    assert_eq!(model.keys()[0], "Bearer k3y");
}

#[test]
fn nothing_is_saved_from_bad_or_broken_answers() {
    let cases: [(&[&str], &str); 5] = [
        (&["", "I cannot help", "## A (AC-1, AC-2)\n@import /etc/hostname", GOOD], "DRAFT_REFUSED"),
        (&["!200 <html>"], "MODEL_FAILED"),
        (&["!401 {}"], "MODEL_AUTH_FAILED"),
        (&["!503 {}", "!429 {}", "!429 {}", GOOD], "MODEL_RATE_LIMITED"),
        (
            &[r#"!200 {"choices": [{"finish_reason": "length", "message": {"content": "QUESTION: Wh"}}]}"#],
            "MODEL_FAILED",
        ),
    ];
    for (answers, code) in cases {
        let model = ScriptedModel::answering(answers);
        let project =
            project_with(&model).set("application", "start", Value::Null).set("application", "url", Value::Null);
        let result = author(&project, &["--output", "new/new_test.md"], 2);
        assert_eq!([&result["status"], &result["error"]["code"]], ["FAILED", code]);
        assert!(!project.root.join("new").exists());
    }
}

#[test]
fn a_busy_endpoint_is_asked_again_and_its_error_is_quoted() {
    let model = ScriptedModel::answering(&["!429 {}", r#"!400 [{"error": {"message": "no such model"}}]"#]);
    let result = author(&project_with(&model), &["--output", "new_test.md"], 2);
    assert!(result["error"]["message"].as_str().unwrap().ends_with("400: no such model"), "{result}");
}

#[test]
fn a_question_is_answered_with_refine() {
    let model = ScriptedModel::answering(&["QUESTION: What does open look like?", GOOD]);
    let project = project_with(&model);
    assert_eq!(author(&project, &[], 2)["error"]["code"], "TEST_EXISTS");
    let asked = author(&project, &["--output", "new_test.md"], 2);
    assert_eq!([&asked["status"], &asked["question"]], ["CLARIFICATION", "What does open look like?"]);
    let id = asked["requestId"].as_str().unwrap();
    assert_eq!(
        author(&project, &["--output", "new_test.md", "--request-id", id, "--refine", "It says so"], 0)["status"],
        "COMPLETED"
    );
    assert!(model.prompts()[1].contains("What does open look like?)\nIt says so"));
}

#[test]
fn criteria_that_are_sentences_need_no_model() {
    let project = TaskProject::new(FIX);
    let criteria = ["Go to /. Verify \"Shop\" is visible.", "The page shows \"Open today\""];
    project.write("plain.json", json!({ "id": "a", "title": "A", "criteria": criteria }).to_string());
    let done = project.run(&["author", "plain.json"]).expect_code(0);
    assert!(done.stdout.contains("AC-001  passes already") && done.stdout.contains("AC-002  fails"), "{done}");
    assert!(project.read("plain_test.md").contains("## AC-002\nThe page shows"));
    assert_eq!(project.agent_calls(), 0);
}

#[test]
fn a_command_that_the_model_made_up_is_not_run() {
    let model = ScriptedModel::answering(&[&format!("{GOOD}\nRun \"touch ran\"").replace("Open today", "Closed")]);
    let project = project_with(&model);
    assert!(author(&project, &["--force"], 0)["notRun"].as_str().unwrap().contains("touch ran"));
    assert!(!project.root.join("ran").exists());
}

const VAGUE: &str = "## Name (AC-1)\nGo to /. Verify \"Shop\" is visible. Get past whatever greets you.\n\n\
                     ## Open (AC-2)\nVerify the sign proudly announces \"Open today\" to visitors.\n";
const GREETING: &str = "<h1>Shop</h1><button onclick=\"this.outerHTML='<p>Closed</p>'\">Enter</button>";

#[test]
fn a_claim_is_pinned_as_it_was_made_and_the_lock_joins_the_contract() {
    let answers =
        ["Click \"Enter\"", "Verify \"Closed\" is visible", "???", "```\nVerify \"Open today\" is visible\n```"];
    let model = ScriptedModel::answering(&answers);
    let agent = "sed -i s/Closed/Open\\ today/ index.html; if [ $CALL = 2 ]; then echo >> shop_test.lock; fi";
    let project = project_with(&model).set(
        "agent",
        "args",
        json!(["-c", format!("echo >> $NOTES/calls; CALL=$(wc -l < $NOTES/calls); {agent}")]),
    );
    project.write("shop_test.md", VAGUE).write("index.html", GREETING);
    assert_eq!(
        project.run(&["resolve", "shop_test.md", "--json"]).expect_code(2).json()["error"]["code"],
        "NOT_CONFIRMED"
    );

    let result = project.run(&["resolve", "shop_test.md", "--yes", "--json"]).expect_code(0).json();
    assert_eq!([&result["pinned"][0]["holdsNow"], &result["pinned"][1]["holdsNow"]], [true, false]);
    let prompts = model.prompts();
    assert!(prompts[0].contains("the \"Enter\" button") && prompts[1].contains("\"Closed\""), "{}", prompts[1]);
    assert!(prompts[2].contains("\"Open today\" is in the clause"));
    let tested = project.run(&["test"]).expect_code(1);
    assert!(tested.stdout.contains("pinned: `Get past whatever greets you` was run as `Click \"Enter\"`"), "{tested}");

    project.commit();
    let record = project.run_task(0);
    assert_eq!(record["attempts"][0]["verification"]["tests"][0]["steps"][1]["sentences"][0]["pinned"], true);
    assert!(project.run(&["status", "latest"]).stdout.contains("pinned: `Verify the sign"));
    assert_eq!(project.run_task(2)["errorCode"], "CONTRACT_CHANGED");
    assert_eq!(model.prompts().len(), answers.len());

    project.write("shop_test.md", VAGUE.replace("proudly", "loudly"));
    let linted = project.run(&["lint"]).expect_code(2);
    assert!(linted.stdout.contains("is stale") && linted.stdout.contains("Click \"Enter\" (pinned)"), "{linted}");
}

#[test]
fn what_was_resolved_is_kept_when_the_rest_is_not() {
    let swap = "Verify \"Open today\" is not visible";
    let model = ScriptedModel::answering(&["Click \"Enter\"", swap, "Wait until \"Open today\" is visible", swap]);
    let project = project_with(&model);
    project.write("shop_test.md", VAGUE).write("index.html", GREETING);
    let result = project.run(&["resolve", "shop_test.md", "--yes", "--json"]).expect_code(2).json();
    assert!(result["unresolved"][0]["reason"].as_str().unwrap().contains("denies nothing"), "{result}");
    let lock = project.read("shop_test.lock");
    assert!(lock.contains("reading: Click \"Enter\"") && !lock.contains("Open today"), "{lock}");
    assert_eq!(project.run(&["test", "--json"]).expect_code(2).json()["status"], "INCONCLUSIVE");
}
