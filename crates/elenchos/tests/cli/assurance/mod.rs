//! From requirements to coverage.

mod chain;
mod design;
mod intake;
mod kane;
mod plain_page;
mod rebase;
mod reconcile;
mod review;
mod sharing;
mod situations;
mod sources;
mod stocked;
mod upkeep;

use serde_json::{Value, json};

use crate::support::{Done, Sandbox};

/// Standard output, which has to be one JSON object a line.
#[track_caller]
pub fn rows(done: &Done) -> Vec<Value> {
    let object = |line| serde_json::from_str(line).ok().filter(Value::is_object);
    done.stdout.lines().map(|line| object(line).unwrap_or_else(|| panic!("no JSON object: {line}\n{done}"))).collect()
}

/// The events of an agent-mode run: NDJSON only, a silent stderr, and one `done`, which is last and has the exit code.
#[track_caller]
pub fn events(done: &Done) -> Vec<Value> {
    let events = rows(done);
    assert_eq!(done.stderr, "", "{done}");
    assert!(events.iter().all(|it| it["type"].is_string() && it["v"] == 1 && it["verb"].is_string()), "{done}");
    assert_eq!(events.iter().position(|it| it["type"] == "done"), Some(events.len().max(1) - 1), "{done}");
    assert_eq!(events[events.len() - 1]["exit_code"], done.code.unwrap(), "{done}");
    events
}

/// The first event of that type.
#[track_caller]
pub fn event<'a>(events: &'a [Value], kind: &str) -> &'a Value {
    events.iter().find(|it| it["type"] == kind).unwrap_or_else(|| panic!("no `{kind}` in {events:#?}"))
}

/// Makes the model at `url` the project's.
pub fn use_model(sandbox: &Sandbox, url: &str) {
    sandbox.write(".elenchos/config.json", json!({ "model": { "url": url, "name": "scripted" } }).to_string());
}
