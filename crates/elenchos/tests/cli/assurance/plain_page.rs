//! A requirements page in plain prose: nothing of it is lost, and a set-up is asked for once.

use serde_json::Value;

use super::design::{design, listed};
use super::event;
use super::sharing::agent;
use crate::support::Sandbox;

const PAGE: &str = r#"# Library cards

## Background
Readers queue at the desk.

## Renew a card
A card lasts one year. The Account page must display "Valid until".

- Given my card has expired, when I click "Borrow", then I see "Renew your card first"
- Given my card has expired, when I click "Renew", then I land on the Account page and see "Renewed"

## Out of scope
Cards for children.
"#;
const DESIGN: [&str; 4] = ["--use-case", "uc-1", "--max", "9"];

fn approved() -> Sandbox {
    let sandbox = Sandbox::new();
    agent(sandbox.write("cards.md", PAGE), "ingest cards.md", 0);
    sandbox.run(&["context", "review", "--approve", "uc-1"]).expect_code(0);
    sandbox
}

fn set_aside(sandbox: &Sandbox) -> Vec<Value> {
    event(&agent(sandbox, "aside", 0), "set_aside")["set_aside"].as_array().unwrap().clone()
}

/// Gives one answer to the only question that a design asks.
fn answer(sandbox: &Sandbox, flags: &[&str], reply: &str) -> (Value, Vec<Value>) {
    let paused = design(sandbox, flags, 3);
    let pause = event(&paused, "session_paused");
    let [question] = &pause["pending_questions"].as_array().unwrap()[..] else { panic!("{pause:#}") };
    let reply = format!("{}={reply}", question["id"].as_str().unwrap());
    (question["text"].clone(), design(sandbox, &["--resume", pause["sid"].as_str().unwrap(), "--answer", &reply], 0))
}

#[test]
fn what_is_set_aside_can_be_seen_and_kept_for_good() {
    let sandbox = approved();
    let rows = set_aside(&sandbox);
    assert_eq!(rows.iter().map(|it| &it["reason"]).collect::<Vec<_>>(), ["background", "out_of_scope"]);
    assert_eq!(event(&agent(&sandbox, "aside --keep nothing", 2), "error")["code"], "STRUCTURED_TARGET_UNKNOWN");

    agent(&sandbox, &format!("aside --keep {}", rows[1]["id"].as_str().unwrap()), 0);
    agent(sandbox.write("cards.md", PAGE.replace("one year", "two years")), "ingest cards.md", 0);
    assert_eq!(set_aside(&sandbox).len(), 1);
    let cover = sandbox.run(&["cover"]).expect_code(0).stdout;
    assert!(cover.contains("0 of 5 criteria"), "{cover}");
}

#[test]
fn a_set_up_is_asked_for_once_and_becomes_a_phrase() {
    let sandbox = approved();
    let (question, _) = answer(&sandbox, &DESIGN, "Go to /test/expire");
    assert_eq!(question, "What are the steps for “my card has expired”?");
    assert_eq!(sandbox.read(".testmuai/tests/setup_phrases.md"), "## my card has expired\n- Go to /test/expire\n");
    assert_eq!(listed(&sandbox, "test", "id").len(), 3);
    let lint = sandbox.run(&["lint", ".testmuai/tests"]).expect_code(0).stdout;
    for reading in [r#"Verify this is the "Account" page"#, r#"Verify "Renewed" is visible"#, "Go to /test/expire"] {
        assert!(lint.contains(reading), "{lint}");
    }

    let gaps = sandbox.run(&["cover", "gaps", "--json"]).expect_code(0).stdout;
    assert!(gaps.contains("--criterion ac-1"), "{gaps}");
    let (question, _) =
        answer(&sandbox, &["--use-case", "uc-1", "--criterion", "ac-1"], r#"Verify "365 days" is visible"#);
    assert_eq!(question, "How can “A card lasts one year.” be checked?");
    assert_eq!((listed(&sandbox, "test", "id").len(), listed(&sandbox, "gap", "id").len()), (4, 0));
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_at_start_up_ends_the_stream() {
    let (sandbox, silent) = (approved(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    std::fs::create_dir_all(&sandbox.home).unwrap();
    // The model never answers, so the command cannot end before the signal.
    super::use_model(&sandbox, &format!("http://{}", silent.local_addr().unwrap()));
    let running = sandbox.background("design", &[&["design", "tests", "--mode", "agent"], &DESIGN[..]].concat());
    // The signal is sent as soon as it can be caught.
    let status = || std::fs::read_to_string(format!("/proc/{}/status", running.id())).unwrap();
    let caught = |status: String| u64::from_str_radix(status.split_once("SigCgt:\t").unwrap().1.get(..16).unwrap(), 16);
    while caught(status()).unwrap() & 2 == 0 {}
    running.signal("INT");
    assert_eq!(event(&super::events(&running.finish().expect_code(130)), "done")["status"], "interrupted");
}
