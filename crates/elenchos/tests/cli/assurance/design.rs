//! `design tests`: its gates, questions and gaps, by rules and with a model.

use serde_json::{Value, json};

use super::{event, events, rows, use_model};
use crate::support::Sandbox;
use crate::support::model::ScriptedModel;

const PAGE: &str = r#"# Shop

## Cart
Acceptance criteria:
- AC-2: The page shows "Cart".
- When the user clicks "Empty", "Tea" is not visible.
- The cart is pleasant to use.

## Sign in
The shop must refuse a wrong password.

Scenario: A member signs in
  Given the user types "{{password}}" into the "Password" field and presses Enter
  Then the page shows "Welcome"
"#;

fn ingested(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop.md", page).run(&["context", "ingest", "shop.md", "--mode", "agent"]).expect_code(0);
    sandbox
}

pub(super) fn approved(page: &str) -> Sandbox {
    let sandbox = ingested(page);
    sandbox.run(&["context", "review", "--approve", "uc-1", "uc-2"]).expect_code(0);
    sandbox
}

#[track_caller]
pub(super) fn design(sandbox: &Sandbox, flags: &[&str], code: i32) -> Vec<Value> {
    events(&sandbox.run(&[&["design", "tests", "--mode", "agent"], flags].concat()).expect_code(code))
}

/// One field of each node of a type that is not archived.
pub(super) fn listed(sandbox: &Sandbox, kind: &str, field: &str) -> Vec<Value> {
    let nodes = rows(&sandbox.run(&["context", "list", "--type", kind, "--json"]));
    nodes.iter().filter(|it| it["trust"] != "archived").map(|it| it[field].clone()).collect()
}

#[test]
fn gates_refuse_and_a_plan_writes_nothing() {
    let sandbox = ingested(PAGE);
    let refusal =
        |flags: &[&str]| event(&design(&sandbox, &[&["--max", "9"], flags].concat(), 2), "error")["code"].clone();
    assert_eq!(refusal(&["--use-case", "uc-1"]), "UC_UNREVIEWED");
    assert_eq!(refusal(&["--use-case", "shop"]), "STRUCTURED_TARGET_UNKNOWN");
    assert_eq!(refusal(&["--use-case", "uc-1", "--phase", "polish"]), "UNKNOWN_PHASE");
    assert_eq!(refusal(&["--use-case", "uc-1", "--allow-unreviewed", "--phase", "tests"]), "PHASE_ORDER");
    let flags = ["--use-case", "uc-1", "--allow-unreviewed", "--max", "9"];
    let plan = design(&sandbox, &[&flags[..], &["--plan"]].concat(), 0);
    assert_eq!(event(&plan, "plan")["nodes"].as_array().unwrap().len(), 8);
    assert!(listed(&sandbox, "ac", "id").is_empty() && !sandbox.root.join(".testmuai").exists());

    let phases: Vec<Value> =
        design(&sandbox, &flags, 0).iter().filter(|it| it["type"] == "receipt").map(|it| it["phase"].clone()).collect();
    assert_eq!(phases, ["grounding", "acs", "scenarios", "wiring", "tests"]);
    assert_eq!(listed(&sandbox, "ac", "kind"), ["presence", "forbidden-presence", "absolute"]);
    assert_eq!(listed(&sandbox, "test", "trust"), ["derived", "derived"]);
    assert_eq!(refusal(&["--use-case", "uc-1", "--allow-unreviewed"]), "ALREADY_DESIGNED");
    assert!(design(&sandbox, &[&flags[..], &["--force"]].concat(), 0).iter().all(|it| it["type"] != "commit"));
    let explained = sandbox.run(&["design", "explain", "gap-1"]).expect_code(0).stdout;
    assert!(explained.contains("has no reading") && explained.contains("> The cart is pleasant"), "{explained}");

    sandbox
        .write("shop.md", PAGE.replace("pleasant", "quick"))
        .run(&["context", "ingest", "shop.md", "--mode", "ci"])
        .expect_code(0);
    assert_eq!(refusal(&["--use-case", "uc-1", "--allow-unreviewed", "--force"]), "CITE_UNVERIFIED");
}

#[test]
fn a_budget_is_asked_for_and_what_is_over_it_becomes_a_gap() {
    let sandbox = approved(PAGE);
    let paused = design(&sandbox, &["--use-case", "uc-1"], 3);
    let sid = event(&paused, "session_paused")["sid"].as_str().unwrap();
    design(&sandbox, &["--resume", sid, "--answer", "budget=many"], 3);
    design(&sandbox, &["--resume", sid, "--message", "just 1, please"], 0);
    assert_eq!(listed(&sandbox, "gap", "kind"), ["budget-evicted", "missing-expected-result"]);
    // The source's own label must not make the step one of ac-2's.
    let test = sandbox.read(listed(&sandbox, "test", "path")[0].as_str().unwrap());
    assert!(test.ends_with("## Step 1 @verifies ac-1\n- Verify \"Cart\" is visible\n"), "{test}");
    design(&sandbox, &["--use-case", "uc-1", "--force", "--max", "2"], 0);
    assert_eq!(listed(&sandbox, "gap", "kind"), ["missing-expected-result"]);
    sandbox.run(&["lint"]).expect_code(0);
}

#[test]
fn a_risky_promise_with_no_reading_is_a_question_and_a_missing_value_a_variable() {
    let sandbox = approved(PAGE);
    let paused = design(&sandbox, &["--use-case", "uc-2", "--max", "9"], 3);
    let sid = event(&paused, "session_paused")["sid"].as_str().unwrap();
    design(&sandbox, &["--resume", sid, "--answer", "check:ac-1=Click \"Sign in\""], 3);
    let done = design(
        &sandbox,
        &["--resume", sid, "--answer", "check:ac-1=Click \"Sign in\". Verify \"Wrong\" is visible"],
        0,
    );
    assert_eq!(event(&done, "variables_declared")["variables"][0]["name"], "password");
    assert_eq!((listed(&sandbox, "test", "id").len(), listed(&sandbox, "gap", "kind")), (2, vec![json!("incomplete")]));
}

#[test]
fn a_redesign_drops_what_is_no_longer_promised_and_spares_what_a_person_has_edited() {
    let sandbox = approved(PAGE);
    design(&sandbox, &["--use-case", "uc-1", "--max", "9"], 0);
    let paths: Vec<String> = listed(&sandbox, "test", "path").iter().map(|it| it.as_str().unwrap().into()).collect();
    let edited = sandbox.read(&paths[0]) + "- Verify \"Mine\" is visible\n";
    sandbox.write(&paths[0], &edited);
    let evolve = |page: &str| {
        sandbox.write("shop.md", page);
        let reconcile = ["maintain", "reconcile", "--from", "shop.md", "--source-id", "shop", "--mode", "agent"];
        sandbox.run(&reconcile).expect_code(0);
        sandbox.run(&["maintain", "evolve", "uc-1", "--answer", "evolve:uc-1=1", "--mode", "agent"]).expect_code(0);
    };
    evolve(
        &PAGE
            .replace("shows \"Cart\"", "shows \"Cart!\"")
            .replace("- When the user clicks \"Empty\", \"Tea\" is not visible.\n", ""),
    );
    assert_eq!(listed(&sandbox, "test", "id"), ["t-1"]);
    assert_eq!((sandbox.read(&paths[0]), sandbox.root.join(&paths[1]).exists()), (edited, false));
    let task: Value = serde_json::from_str(&sandbox.read(".testmuai/tasks/uc-1.json")).unwrap();
    assert!(sandbox.read(task["verification"]["testFile"].as_str().unwrap()).contains("\"Cart!\" is visible"));
    evolve(PAGE);
    assert_eq!((listed(&sandbox, "test", "id").len(), listed(&sandbox, "ac", "id").len()), (2, 3));
    sandbox.run(&["context", "fsck"]).expect_code(0);
}

pub(super) fn scenario(title: &str, sentences: &str, verifies: &str) -> Value {
    json!({ "title": title, "case_type": "happy", "steps": [{ "sentences": sentences, "verifies": [verifies] }] })
}

pub(super) fn with_model(sandbox: &Sandbox, answers: &[Value]) -> ScriptedModel {
    let answers: Vec<String> = answers.iter().map(Value::to_string).collect();
    let model = ScriptedModel::answering(&answers.iter().map(String::as_str).collect::<Vec<_>>());
    use_model(sandbox, &model.url);
    model
}

#[test]
fn a_models_test_must_be_readable_and_check_what_it_claims() {
    let sandbox = approved(PAGE);
    let bad = json!({ "scenarios": [
        scenario("Unread", "Verify it looks good", "ac-3"),
        scenario("Idle", "Click \"Cart\"", "ac-1"),
        scenario("Opposite", "Verify \"Cart\" is not visible", "ac-1"),
        scenario("Stranger", "Verify \"Cart\" is visible", "ac-9"),
        scenario("Command", "Run \"true\". Verify the exit code is 0", "ac-3"),
    ] });
    let good = json!({ "scenarios": [scenario("Shown", "Verify \"Cart\" is visible", "ac-1")] });
    let model = with_model(&sandbox, &[bad, good]);
    let done = design(&sandbox, &["--use-case", "uc-1", "--max", "9"], 0);
    assert_eq!(event(&done, "validate_failed")["repairing"], true);
    for reason in ["has no reading", "checks nothing", "contradicts ac-1", "`ac-9` is none", "does not name"] {
        assert!(model.prompts()[1].contains(reason), "{reason}");
    }
    assert_eq!((listed(&sandbox, "test", "title"), listed(&sandbox, "gap", "id").len()), (vec![json!("Shown")], 2));
}

#[test]
fn promises_that_conflict_in_logic_become_a_question_with_both_quotes() {
    let sandbox = approved(
        "## Guests\nA guest must be able to order. A guest must see prices.\n\n## Members\nOnly members shall order.\n",
    );
    let answer = json!({
        "scenarios": [scenario("Order", "Verify \"Order\" is visible", "ac-1"), scenario("Prices", "Verify \"$3\" is visible", "ac-2")],
        "logic": { "ac-1": "FACT guest can order", "ac-2": "FACT guest sees prices", "uc-2.1": "NOT guest can order" },
    });
    let model = with_model(&sandbox, &[answer.clone(), answer]);
    let in_ci = sandbox.run(&["design", "tests", "--use-case", "uc-1", "--mode", "ci"]).expect_code(1);
    assert!(in_ci.stderr.contains("HIGH_RISK_CI"), "{in_ci}");
    let paused = design(&sandbox, &["--use-case", "uc-1", "--max", "9"], 3);
    let pause = event(&paused, "session_paused");
    let text = pause["pending_questions"][0]["text"].as_str().unwrap();
    assert!(
        text.contains("able to order.") && text.contains("Only members shall order.") && !text.contains("prices"),
        "{text}"
    );
    design(&sandbox, &["--resume", pause["sid"].as_str().unwrap(), "--answer", "conflict:ac-1+uc-2.1=1"], 0);
    assert_eq!(
        (listed(&sandbox, "test", "title"), listed(&sandbox, "gap", "kind")),
        (vec![json!("Prices")], vec![json!("ambiguous")])
    );
    assert_eq!(model.prompts().len(), 2);
}
