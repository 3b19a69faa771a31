//! The session tools, against a real application and browser.

mod authority;
mod driving;
mod exporting;
mod http;
mod scope;
mod seeing;
mod sentences;
mod shell;
mod sockets;
mod watching;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::mcp::{CONSENT, Client, Reply};

/// A client with one session in hand.
pub struct Agent {
    pub client: Client,
    run: String,
    /// The reply to `verify_begin`.
    begun: Value,
}

impl Agent {
    pub fn begin(sandbox: &Sandbox, arguments: Value) -> Self {
        Self::on(Client::start(sandbox, &[CONSENT]), arguments)
    }

    #[track_caller]
    pub fn on(mut client: Client, arguments: Value) -> Self {
        let begun = client.call("verify_begin", arguments).ok();
        Self { client, run: begun["run_id"].as_str().unwrap().into(), begun }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["run_id"] = self.run.clone().into();
        self.client.call(tool, arguments)
    }

    #[track_caller]
    pub fn launch(&mut self) -> Value {
        let receipt = self.call("target_launch", json!({})).ok();
        assert_eq!(receipt["status"], "EXECUTED", "{receipt}");
        receipt
    }

    #[track_caller]
    pub fn act(&mut self, step: &str) -> Value {
        let acted = self.call("ui_act", json!({ "step": step })).ok();
        assert_eq!(acted["status"], "EXECUTED", "{acted}");
        acted
    }

    #[track_caller]
    pub fn check(&mut self, check: &str, result: &str) -> Value {
        let checked = self.call("assert_evaluate", json!({ "check": check })).ok();
        assert_eq!([&checked["result"], &checked["authority"]], [result, "agent"], "{checked}");
        checked
    }

    #[track_caller]
    pub fn finalize(&mut self, verdict: &str) -> Value {
        let ended = self.call("verify_finalize", json!({})).ok();
        assert_eq!(ended["verdict"], verdict, "{ended}");
        ended
    }

    pub fn file(&self, name: &str) -> String {
        format!(".elenchos/runs/{}/{name}", self.run)
    }
}

/// A project that serves this one page, on a free port.
fn site(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let start = [crate::support::BINARY, "serve", ".", "--port", "{{port}}"];
    let application = json!({ "start": start, "url": "http://127.0.0.1:{{port}}" });
    sandbox.write("index.html", format!("<!doctype html><title>Site</title>{page}"));
    sandbox.write("elenchos.json", json!({ "application": application }).to_string());
    sandbox
}

/// The ref at the end of the first line of a tree that holds `text`.
#[track_caller]
pub fn ref_of(tree: &Value, text: &str) -> String {
    let line = tree.as_str().unwrap().lines().find(|line| line.contains(text)).unwrap_or_else(|| panic!("{tree}"));
    line.rsplit_once('[').unwrap().1.trim_end_matches(']').into()
}
