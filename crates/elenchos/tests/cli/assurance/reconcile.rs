//! `maintain reconcile`: plans, what applies with nobody there, and what waits for a person.

use std::fs;

use serde_json::{Value, json};

use super::stocked::{context, ids, node, run_on_terminal, stocked};
use super::{event, events, use_model};
use crate::support::model::ScriptedModel;
use crate::support::{Done, Sandbox};

const PAGE: &str =
    "# Shop\n\n## Cart\nIt must show a total.\n\n## Search\nIt must find tea.\n\n## Help\nIt must help.\n";
/// Cart is edited, Search is gone and News is new.
const EDITED: &str =
    "# Shop\n\n## Cart\nIt must show a sum.\n\n## Help\nIt must help.\n\n## News\nIt must list news.\n";
const SHOP: &str = "--from shop.md --source-id shop";

/// Its three use-cases are approved, and its page now reads `edited`.
fn shop(edited: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    context(sandbox.write("shop.md", PAGE), "ingest shop.md --mode agent").expect_code(0);
    context(&sandbox, "review --approve uc-1 uc-2 uc-3").expect_code(0);
    sandbox.write("shop.md", edited);
    sandbox
}

fn reconcile(sandbox: &Sandbox, words: &str) -> Done {
    sandbox.run(&["maintain", "reconcile"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
fn agent(sandbox: &Sandbox, words: &str, code: i32) -> Vec<Value> {
    events(&reconcile(sandbox, &format!("--mode agent {words}")).expect_code(code))
}

fn outcomes(events: &[Value]) -> Vec<String> {
    let line = |row: &Value| ["kind", "ref", "outcome"].map(|field| row[field].as_str().unwrap()).join(" ");
    events.iter().filter(|it| it["type"] == "reconcile_row_end").map(line).collect()
}

fn next(events: &[Value]) -> Vec<&str> {
    event(events, "done")["next"].as_array().unwrap().iter().map(|it| it["cmd"].as_str().unwrap()).collect()
}

fn plan_path(events: &[Value]) -> &str {
    event(events, "reconcile_plan")["plan_path"].as_str().unwrap()
}

fn records(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.root.join(".context/records")).unwrap().count()
}

#[test]
fn additions_and_changes_apply_and_an_archive_pauses_however_often_it_is_run() {
    let sandbox = shop(EDITED);
    let first = agent(&sandbox, SHOP, 3);
    assert_eq!(first[0].as_object().unwrap().keys().collect::<Vec<_>>(), ["type", "v", "verb", "session"]);
    assert!(first.iter().all(|it| it["verb"] == "reconcile"));
    assert_eq!([&first[0]["type"], &first[1]["status"]], ["run_start", "versioned"]);
    assert_eq!(outcomes(&first), ["MODIFY uc-1 applied", "ADD uc-4 applied", "ARCHIVE uc-2 paused"]);
    let plan = event(&first, "reconcile_plan");
    assert_eq!([&plan["rows"][0]["removed"][0], &plan["archive"][0]["ref"]], ["It must show a total.", "uc-2"]);
    assert_eq!(event(&first, "reconcile_paused")["pending"][0]["ref"], "uc-2");
    let summary = &first[first.len() - 2];
    assert_eq!([&summary["applied"], &summary["paused"], &summary["stale_created"]], [2, 1, 1]);
    assert_eq!(
        ["uc-1", "uc-2", "uc-3"].map(|id| node(&sandbox, id)["trust"].take()),
        ["derived", "trusted", "trusted"]
    );

    let written = records(&sandbox);
    assert_eq!(outcomes(&agent(&sandbox, SHOP, 3)), ["ARCHIVE uc-2 paused"]);
    reconcile(&sandbox, "--apply --mode override").expect_code(3);
    assert_eq!(records(&sandbox), written);
    context(&sandbox, "fsck").expect_code(0);
}

#[cfg(unix)]
#[test]
fn only_a_person_archives_and_a_section_that_returns_is_owed_again() {
    let sandbox = shop(EDITED);
    let in_ci = reconcile(&sandbox, &format!("{SHOP} --mode ci")).expect_code(2);
    assert!(in_ci.stderr.contains("maintain reconcile --apply .context"), "{in_ci}");
    let deferred = run_on_terminal(&sandbox, "maintain reconcile --apply", "\n").expect_code(0);
    assert!(deferred.stdout.contains("1 deferred"), "{deferred}");
    assert_eq!(node(&sandbox, "uc-2")["trust"], "trusted");
    run_on_terminal(&sandbox, "maintain reconcile --apply", "apply\n").expect_code(0);
    assert_eq!(node(&sandbox, "uc-2")["trust"], "archived");
    assert!(outcomes(&agent(&sandbox, SHOP, 0)).is_empty());

    sandbox.write("shop.md", format!("{EDITED}\n## Search\nIt must find tea.\n"));
    assert_eq!(outcomes(&agent(&sandbox, SHOP, 0)), ["MODIFY uc-2 applied"]);
    assert_eq!(node(&sandbox, "uc-2")["trust"], "derived");
}

#[test]
fn nothing_is_archived_that_was_renamed_or_still_has_a_quote() {
    let sandbox = shop(&PAGE.replace("Cart", "Basket").replace("It must find tea.", "TBD"));
    let events = agent(&sandbox, SHOP, 0);
    assert_eq!(outcomes(&events), ["MODIFY uc-1 applied"]);
    assert!(event(&events, "warning")["message"].as_str().unwrap().contains("uc-2"));
    assert!(next(&events).contains(&"elenchos context review --queue drift"));
}

#[test]
fn another_live_source_keeps_a_use_case_from_being_archived() {
    let options = json!([{ "label": "Gross" }, { "label": "Net" }]);
    let question = json!({ "questions": [{ "text": "Which total?", "options": options }] }).to_string();
    let criteria = json!([{ "text": "Totals are net", "quote": "Totals are net." }]);
    let proposal = json!({ "use_cases": [{ "title": "Total", "quote": "## Cart", "criteria": criteria }] }).to_string();
    let (sandbox, model) = (Sandbox::new(), ScriptedModel::answering(&[&question, &proposal]));
    use_model(sandbox.write("shop.md", "# Shop\n\n## Cart\nTBD\n").write("tax.md", "Totals are net."), &model.url);
    let paused = events(&context(&sandbox, "ingest shop.md --mode agent").expect_code(3));
    assert_refused(&sandbox, "[SOURCE_HELD]");
    let sid = event(&paused, "session_paused")["sid"].as_str().unwrap();
    context(&sandbox, &format!("extract --resume {sid} --with-source tax.md --mode agent")).expect_code(0);

    let by_rules = format!("{SHOP} --no-model");
    assert!(outcomes(&agent(sandbox.write("shop.md", "# Shop\n"), &by_rules, 0)).is_empty());
    context(&sandbox, "retire tax --yes --reason gone").expect_code(0);
    assert_eq!(outcomes(&agent(&sandbox, &by_rules, 3)), ["ARCHIVE uc-1 paused"]);
}

#[test]
fn a_plan_records_the_version_and_applies_later_and_only_once() {
    let sandbox = shop(&PAGE.replace("total", "sum"));
    let planned = agent(&sandbox, &format!("{SHOP} --plan"), 0);
    assert_eq!(
        (outcomes(&planned), ids(&sandbox, "list --stale")),
        (vec!["MODIFY uc-1 plan-only".into()], "uc-1".into())
    );
    let gaps = sandbox.run(&["cover", "gaps", "--json"]).expect_code(0).json();
    let first = gaps["usecases"].as_array().unwrap().iter().find(|it| it["id"] == "uc-1").unwrap();
    assert_eq!(first["pending"][0]["ready_command"], format!("elenchos maintain reconcile {SHOP}"));

    context(sandbox.write("other.md", PAGE), "ingest other.md").expect_code(0);
    let apply = format!("--apply {}", plan_path(&planned));
    assert_eq!(outcomes(&agent(&sandbox, &apply, 0)), ["MODIFY uc-1 applied"]);
    assert_eq!(outcomes(&agent(&sandbox, &apply, 0)), ["MODIFY uc-1 skipped"]);
    assert_eq!(ids(&sandbox, "list --stale"), "");
}

#[test]
fn a_plan_that_is_outdated_altered_or_of_a_later_release_applies_nothing() {
    let sandbox = shop(EDITED);
    let planned = agent(&sandbox, &format!("{SHOP} --plan"), 0);
    let plan = fs::read_to_string(sandbox.root.join(plan_path(&planned))).unwrap();
    let refusal = |plan: &str| {
        let written = records(sandbox.write("plan.json", plan));
        let events = agent(&sandbox, "--apply plan.json", 2);
        assert_eq!(records(&sandbox), written);
        event(&events, "error")["code"].clone()
    };
    assert_eq!(refusal(&plan.replace("list news", "list lies")), "CITE_UNVERIFIED");
    assert_eq!(refusal(&plan.replace("\"format_version\": 1", "\"format_version\": 2")), "BINDING_MISMATCH");
    assert_eq!(refusal(&plan[..plan.len() / 2]), "PLAN_INVALID");
    sandbox
        .write("edit.json", json!([{ "ref": "uc-2", "resolution": "edited", "edit": { "risk": "low" } }]).to_string());
    context(&sandbox, "review --verdicts edit.json").expect_code(0);
    assert_eq!(refusal(&plan), "STALE_BASIS");

    agent(&sandbox, &format!("{SHOP} --plan"), 0);
    context(sandbox.write("shop.md", PAGE), "ingest shop.md").expect_code(0);
    assert_eq!(event(&agent(&sandbox, "--apply", 2), "error")["code"], "STALE_BASIS");
}

#[test]
fn a_model_is_asked_once_for_a_version() {
    let criteria = json!([{ "text": "A sum is shown", "quote": "It must show a sum." }]);
    let proposal = json!({ "use_cases": [{ "title": "Cart", "quote": "## Cart", "criteria": criteria }] }).to_string();
    let (sandbox, model) = (shop(&PAGE.replace("total", "sum")), ScriptedModel::answering(&[&proposal]));
    use_model(&sandbox, &model.url);
    agent(&sandbox, &format!("{SHOP} --plan"), 0);
    assert_eq!(outcomes(&agent(&sandbox, SHOP, 0)), ["MODIFY uc-1 applied"]);
    assert!(outcomes(&agent(&sandbox, SHOP, 0)).is_empty());
    assert_eq!(model.prompts().len(), 1);
}

#[test]
fn a_design_is_left_stale_for_evolve() {
    let sandbox = stocked();
    let page = context(&sandbox, "explain uc-2 --json").json()["node"]["citations"][0]["quote"].take();
    sandbox.write("page.md", format!("# Shop\nCoffee is sold.\n\n{}\n", page.as_str().unwrap()));
    let events = agent(&sandbox, "--from page.md --source-id page", 0);
    assert_eq!(ids(&sandbox, "list --stale"), "ac-1 t-1");
    assert_eq!(event(&events, "reconcile_summary")["stale_created"], 2);
    // The sentence about cake is a promise that no use-case had made.
    let expected = ["context review", "maintain evolve uc-1", "design tests --use-case uc-3"];
    assert_eq!(next(&events), expected.map(|words| format!("elenchos {words}")));
}

#[test]
fn a_modified_use_case_keeps_its_design_and_says_how_much_of_it_is_stale() {
    let sandbox = stocked();
    sandbox.write("page.md", "# Buy things\nCoffee must be sold.\n");
    let events = agent(&sandbox, "--from page.md --source-id page", 3);
    assert_eq!(outcomes(&events), ["MODIFY uc-1 applied", "ARCHIVE uc-2 paused"]);
    let start = event(&events, "reconcile_row_start");
    assert_eq!([&start["stale"], &start["direct"]], [3, 2]);
    assert_eq!(next(&events)[1..], ["elenchos context review", "elenchos maintain evolve uc-1"]);
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, tag: &str) {
    let written = records(sandbox.write("changed.md", EDITED));
    let events = agent(sandbox, "--from changed.md --source-id shop", 2);
    let error = event(&events, "error");
    assert!(error.get("code").is_none() && error["message"].as_str().unwrap().ends_with(tag), "{error}");
    assert_eq!(records(sandbox), written);
}

#[test]
fn refusals_leave_the_store_as_it_was() {
    let sandbox = Sandbox::new();
    assert_eq!(event(&agent(sandbox.write("shop.md", PAGE), SHOP, 2), "error")["code"], "NO_STORE");
    context(&sandbox, "ingest shop.md --trust hold --mode agent").expect_code(3);
    assert_refused(&sandbox, "[HELD_REVIEW]");
    context(&sandbox, "review --approve uc-1 uc-2 uc-3").expect_code(0);
    context(sandbox.write("other.md", "It must ring."), "ingest other.md").expect_code(0);
    for (words, code) in [
        ("--from other.md --source-id shop", "USAGE"),
        ("--apply absent.json", "PLAN_MISSING"),
        ("--from shop.md", "USAGE"),
        ("--plan --apply", "USAGE"),
        ("--apply", "PLAN_MISSING"),
        ("--from shop.md --source-id absent", "SOURCE_MISSING"),
        ("--from absent.md --source-id shop", "INGEST_FAILED"),
    ] {
        assert_eq!(event(&agent(&sandbox, words, 2), "error")["code"], code, "{words}");
    }
    assert!(reconcile(&sandbox, SHOP).expect_code(2).stderr.contains("TTY_REQUIRED"));
    assert_refused(sandbox.write(".context/sessions/s-1.json", "{"), "[SESSIONS_UNREADABLE]");
}
