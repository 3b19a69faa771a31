//! `context ingest` and `context extract`: versions, flags, a model, and interruptions.

use serde_json::{Value, json};

use super::sharing::agent;
use super::{event, events, rows, use_model};
use crate::support::Sandbox;
use crate::support::model::ScriptedModel;

const PAGE: &str = "# Shop\n\n## Cart\nIt must show a total.\n\n## Search\nIt must find tea.\n";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    // A command in the background writes its output there.
    std::fs::create_dir_all(&sandbox.home).unwrap();
    sandbox.write("shop.md", PAGE);
    sandbox
}

fn use_cases(sandbox: &Sandbox) -> Vec<Value> {
    rows(&sandbox.run(&["context", "list", "--type", "usecase", "--json"]).expect_code(0))
}

fn minted(events: &[Value]) -> Vec<&str> {
    event(events, "commit")["minted"].as_array().unwrap().iter().map(|it| it["logical_id"].as_str().unwrap()).collect()
}

fn proposal(quote: &str) -> String {
    let criteria = json!([{ "text": "A total is shown", "quote": quote }]);
    json!({ "use_cases": [{ "title": "See the total", "quote": "## Cart", "criteria": criteria }] }).to_string()
}

fn question() -> String {
    let options = json!([{ "label": "With tax", "detail": "gross" }, { "label": "Without", "detail": "net" }]);
    json!({ "questions": [{ "text": "Which total?", "risk": "high", "options": options }] }).to_string()
}

#[test]
fn a_new_version_supersedes_only_what_it_changes() {
    let sandbox = shop();
    let first = agent(&sandbox, "ingest shop.md", 0);
    let kinds: Vec<&str> = first.iter().map(|it| it["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["ingested", "run_start", "corpus", "source_start", "commit", "session_complete", "done"]);
    assert_eq!((&first[0]["status"], minted(&first)), (&json!("created"), vec!["uc-1", "uc-2"]));

    let again = agent(sandbox.write("shop.md", PAGE.replace('\n', "\r\n")), "ingest shop.md", 0);
    assert_eq!([&again[0]["status"], &event(&again, "source_skipped")["source_id"]], ["unchanged", "shop"]);
    assert!(minted(&agent(&sandbox, "extract --force", 0)).is_empty());

    let edited = PAGE.replace("find tea", "find milk").replace("# Shop\n", "# Shop\nStatus: draft\n");
    let second = agent(sandbox.write("shop.md", &edited), "ingest shop.md", 0);
    assert_eq!((&second[0]["status"], minted(&second)), (&json!("versioned"), vec!["uc-2"]));
    let renamed = agent(sandbox.write("shop.md", edited.replace("Cart", "Basket")), "ingest shop.md", 0);
    assert_eq!(minted(&renamed), ["uc-1"]);
    assert_eq!(use_cases(&sandbox).iter().map(|it| &it["trust"]).collect::<Vec<_>>(), ["derived"; 2]);
}

#[test]
fn ci_and_a_pipe_only_take_snapshots_and_a_plan_commits_nothing() {
    let sandbox = shop();
    sandbox.run(&["context", "ingest", "shop.md"]).expect_code(0);
    sandbox.write("empty.md", "TBD").run(&["context", "ingest", "empty.md", "--mode", "ci"]).expect_code(0);
    assert!(sandbox.run(&["context", "extract"]).expect_code(2).stderr.contains("TTY_REQUIRED"));
    let plan = agent(&sandbox, "extract --plan", 0);
    assert_eq!(event(&plan, "plan")["use_cases"][1]["title"], "Search");
    assert_eq!(event(&plan, "warning")["code"], "ZERO_USE_CASES");
    assert!(use_cases(&sandbox).is_empty());
    assert!(sandbox.run(&["context", "extract", "--mode", "ci"]).expect_code(0).stdout.contains("uc-2  Search"));
}

#[test]
fn wrong_usage_has_its_code() {
    let sandbox = shop();
    sandbox.write("b.md", PAGE).write("old/shop.md", PAGE);
    assert_eq!(event(&agent(&sandbox, "extract", 2), "error")["code"], "NO_STORE");
    sandbox.run(&["context", "ingest", "shop.md", "b.md"]).expect_code(0);
    for (words, code) in [
        ("ingest shop.md b.md --as one", "AS_SINGLE_SOURCE"),
        ("ingest shop.md --as ../up", "USAGE"),
        ("ingest shop.md old/shop.md", "USAGE"),
        ("extract --trust all", "TRUST_USAGE"),
        ("extract --trust hold", "HOLD_MULTI_SOURCE"),
        ("extract --source absent", "SOURCE_MISSING"),
        ("extract --answer q-1=1", "ANSWER_USAGE"),
        ("extract --resume s-0", "SESSION_MISSING"),
    ] {
        assert_eq!(event(&agent(&sandbox, words, 2), "error")["code"], code, "{words}");
    }
    let under_ci = sandbox.run(&["context", "extract", "--trust", "hold", "--mode", "ci"]).expect_code(2);
    assert!(under_ci.stderr.contains("TRUST_UNDER_CI"));
}

#[test]
fn held_use_cases_pause_until_they_are_reviewed() {
    let sandbox = shop();
    let held = agent(&sandbox, "ingest shop.md --trust hold", 3);
    let pause = event(&held, "session_paused");
    assert_eq!(pause.as_object().unwrap().keys().skip(3).collect::<Vec<_>>(), ["sid", "resume", "held"]);
    assert_eq!(use_cases(&sandbox)[0]["trust"], "held");
    let resume = format!("extract --resume {}", pause["sid"].as_str().unwrap());
    assert_eq!(event(&agent(&sandbox, &resume, 3), "session_paused")["held"], 2);
    sandbox.run(&["context", "review", "--approve", "uc-1", "uc-2"]).expect_code(0);
    agent(&sandbox, &resume, 0);
}

#[test]
fn a_model_has_to_quote_verbatim_and_one_failure_spares_the_other_sources() {
    let (wrong, right) = (proposal("It must show a sum."), proposal("It must show a total."));
    let model = ScriptedModel::answering(&[&wrong, "Gladly!", &wrong, &wrong, &right]);
    let sandbox = shop();
    use_model(sandbox.write("b.md", PAGE), &model.url);
    let events = agent(&sandbox, "ingest shop.md b.md", 1);
    let refusals = events.iter().filter(|it| it["type"] == "validate_failed");
    assert_eq!(refusals.map(|it| &it["repairing"]).collect::<Vec<_>>(), [true, true, false, true]);
    assert_eq!([&event(&events, "error")["code"], &event(&events, "commit")["source_id"]], ["CITE_UNVERIFIED", "b"]);
    assert!(model.prompts()[1].contains("\"It must show a sum.\" is not in the source word for word"));
    assert_eq!(minted(&events), ["uc-1", "uc-2"], "the rules add the section that the model has passed over");
    assert_eq!(minted(&agent(&sandbox, "extract --no-model", 0)), ["uc-3", "uc-4"]);
}

#[test]
fn a_question_pauses_and_each_kind_of_reply_reaches_the_model() {
    let asking = question();
    let model = ScriptedModel::answering(&[&asking, &asking, &asking, &asking, &proposal("Totals are net.")]);
    let sandbox = shop();
    use_model(sandbox.write("tax.md", "Totals are net."), &model.url);
    let paused = agent(&sandbox, "ingest shop.md", 3);
    assert!(sandbox.run(&["context", "extract", "--mode", "ci"]).expect_code(1).stderr.contains("HIGH_RISK_CI"));
    let resume = format!("extract --resume {}", event(&paused, "session_paused")["sid"].as_str().unwrap());
    assert_eq!(event(&agent(&sandbox, &resume, 3), "session_paused")["pending_questions"][0]["id"], "q-1");
    assert_eq!(event(&agent(&sandbox, &format!("{resume} --message be-brief"), 3), "message_sent")["chars"], 8);
    assert_eq!(event(&agent(&sandbox, &format!("{resume} --with-source tax.md"), 3), "ask_deferred")["questions"], 1);
    assert_eq!(minted(&agent(&sandbox, &format!("{resume} --answer q-3=2"), 0)), ["uc-1", "uc-2"]);
    let last = &model.prompts()[4];
    assert!(["be-brief", "Totals are net.", "Which total? Without"].iter().all(|it| last.contains(it)), "{last}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_stream_and_keeps_the_snapshot() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = shop();
    use_model(&sandbox, &format!("http://{}", silent.local_addr().unwrap()));
    let running = sandbox.background("ingest", &["context", "ingest", "shop.md", "--mode", "agent"]);
    let _waiting = silent.accept().unwrap();
    assert_eq!(event(&agent(&sandbox, "extract", 2), "error")["code"], "EXTRACT_LOCKED");
    running.signal("INT");
    assert_eq!(event(&events(&running.finish().expect_code(130)), "done")["status"], "interrupted");
    assert_eq!(minted(&agent(&sandbox, "extract --no-model", 0)).len(), 2);
}

#[test]
fn a_kill_at_any_moment_leaves_a_store_that_goes_on() {
    let sandbox = shop();
    let words = ["context", "ingest", "0.md", "1.md", "2.md", "3.md", "--mode", "agent"];
    let edit = |round: u32| {
        words[2..6].iter().for_each(|name| _ = sandbox.write(name, PAGE.replace("tea", &round.to_string())))
    };
    edit(0);
    sandbox.run(&words).expect_code(0);
    let stored = || {
        ["records", "blobs"]
            .map(|it| sandbox.root.join(".context").join(it).read_dir().unwrap().count())
            .iter()
            .sum::<usize>()
    };
    for round in 1..12 {
        edit(round);
        let kill_at = stored() + round as usize % 8;
        let running = sandbox.background("ingest", &words);
        crate::support::task::eventually("the store has grown", || stored() >= kill_at);
        drop(running);
        sandbox.run(&["context", "fsck"]).expect_code(0);
    }
    events(&sandbox.run(&words).expect_code(0));
    assert_eq!(use_cases(&sandbox).len(), 8);
    assert!(rows(&sandbox.run(&["context", "list", "--stale", "--json"]).expect_code(0)).is_empty());
}
