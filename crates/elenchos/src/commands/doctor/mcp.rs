//! The MCP server, tried as a client would try it.

use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_host::Command;
use elenchos_probes::auth::{Profiles, SHAPE};
use serde_json::{Value, json};

use super::finding::{Finding, status_word};
use crate::context::Context;

const PATIENCE: Duration = Duration::from_secs(20);

/// Only an agent needs the server, so this does not keep verification from being ready.
pub async fn server(context: &Context) -> Finding {
    let (answers, failure) = match handshake(context).await {
        Ok(answers) => (answers, None),
        Err(reason) => (Default::default(), Some(reason)),
    };
    let [greeting, listing, set_up] = answers;
    let tools: Vec<&Value> = listing["tools"].as_array().into_iter().flatten().map(|tool| &tool["name"]).collect();
    let consent = &set_up["structuredContent"]["consent"];
    let auth_file = Profiles::new(context.launcher.clone()).path().map(|path| path.display().to_string());

    let mut lines = Vec::new();
    if failure.is_none() {
        let state = if consent["allowVerify"] == true { "allowed" } else { "off until `mcp.allowVerify` is set" };
        lines.push(format!("{} tools over stdio; verification is {state}", tools.len()));
    }
    lines.extend(auth_file.iter().map(|path| format!("auth profiles: {path}\n{SHAPE}")));
    let obstacle = serde_json::from_value(consent["obstacle"].clone()).ok();
    let details = json!({
        "status": status_word(failure.is_none()),
        "transport": "stdio",
        "protocolVersion": greeting["protocolVersion"],
        "toolCount": tools.len(),
        "tools": tools,
        "consent": consent,
        "httpAuth": { "path": auth_file, "shape": SHAPE },
    });
    let problem = failure.map(|reason| {
        Problem::new(Code::McpFailed, format!("the MCP handshake failed: {reason}"), "run `elenchos mcp` to see why")
    });
    Finding::new("mcp", lines.join("\n"), problem.or(obstacle).into_iter().collect(), details).required(false)
}

/// The results of `initialize`, `tools/list` and `elenchos_inspect`.
async fn handshake(context: &Context) -> Result<[Value; 3], String> {
    let client = json!({ "name": "elenchos-doctor", "version": env!("CARGO_PKG_VERSION") });
    let greeting = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let script = [
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "elenchos_inspect" } }),
    ];
    let program = std::env::current_exe().map_err(|error| error.to_string())?;
    let start = context.start_folder();
    let input = script.map(|message| format!("{message}\n")).concat();
    let command = Command::new([program]).args(["mcp"]).cwd(start).stdin(input).capture(1 << 20).timeout(PATIENCE);
    let finished = context.launcher.run(command).await.map_err(|error| error.to_string())?;
    if !finished.outcome.is_success() {
        return Err(format!("the server {}", finished.outcome));
    }
    let answers: Result<Vec<Value>, _> = finished.stdout.text().lines().map(serde_json::from_str).collect();
    let answers = answers.map_err(|_| "the server printed something other than JSON")?;
    let result = |id: u32| {
        let answer = answers.iter().find(|answer| answer["id"] == id).and_then(|answer| answer.get("result"));
        answer.cloned().ok_or("a request got no result")
    };
    Ok([result(0)?, result(1)?, result(2)?])
}
