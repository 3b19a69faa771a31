//! `elenchos hook stop`, which a client calls when its agent wants to finish. It answers on stdout and exits 0, since
//! exit code 2 would mean "send the agent back", without end.

use std::io::{IsTerminal, Read, stdin};
use std::path::PathBuf;

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};
use elenchos_evidence::Journal;
use elenchos_runner::{Gate, Ruling, Stop};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::context::Context;
use crate::exit::Exit;

const MAX_EVENT_BYTES: u64 = 16 * 1024 * 1024;

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Verify the connected task, or check the change, when the agent wants to finish
    Stop,
}

pub async fn stop(context: &Context) -> Exit {
    let event = context.cancel.run_until_cancelled(read_event()).await.unwrap_or_default();
    // Cursor also calls its hook when the user has cut the agent short.
    let is_of_cursor = event["hook_event_name"] == "stop";
    if is_of_cursor && event["status"] == "aborted" {
        context.console.print("{}");
        return Exit::Success;
    }
    let ruling = rule(&event, context).await.unwrap_or_else(|problem| {
        let place = problem.place.map(|place| format!("{place}: ")).unwrap_or_default();
        Ruling::LetStop { to_user: format!("Elenchos: NOT verified. {place}{}; {}.", problem.message, problem.hint) }
    });
    if context.cancel.is_cancelled() {
        return Exit::Interrupted;
    }
    let answer = match ruling {
        Ruling::SendBack { to_agent, .. } if is_of_cursor => json!({ "followup_message": to_agent }),
        Ruling::SendBack { to_agent, to_user } => {
            json!({ "decision": "block", "reason": to_agent, "systemMessage": to_user })
        }
        Ruling::LetStop { to_user } => json!({ "systemMessage": to_user }),
    };
    context.console.print(&answer.to_string());
    Exit::Success
}

async fn rule(event: &Value, context: &Context) -> Result<Ruling, Problem> {
    // The agent may have changed its directory, so the one in which it started comes first.
    let started_in = ["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].iter().find_map(std::env::var_os).map(PathBuf::from);
    let reported = event["workspace_roots"][0].as_str().or(event["cwd"].as_str());
    let named = context.repo.clone().or(started_in).or(reported.map(PathBuf::from));
    let start = context.cwd.join(named.unwrap_or_default());
    let gate = Gate::find(&start.canonical().unwrap_or(start))?.ok_or_else(|| {
        let hint = "run `elenchos connect` with `--task FILE`";
        Problem::new(Code::NotApproved, "You have connected no task in this folder", hint)
    })?;
    let stop = Stop {
        session: elenchos_evidence::clip(
            event["session_id"].as_str().or(event["conversation_id"].as_str()).unwrap_or_default(),
            200,
        ),
        was_sent_back: event["stop_hook_active"] == true || event["loop_count"].as_u64() > Some(0),
    };
    gate.rule(&stop, &context.launcher, &context.cancel, &|_: &Journal| {}).await
}

/// Null if there is none, or it is garbled: that must not let the agent go unchecked.
async fn read_event() -> Value {
    if stdin().is_terminal() {
        return Value::Null;
    }
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // One value is read, so a client that leaves the pipe open is not waited for.
    std::thread::spawn(move || {
        let mut input = serde_json::Deserializer::from_reader(stdin().lock().take(MAX_EVENT_BYTES));
        sender.send(Value::deserialize(&mut input).unwrap_or_default())
    });
    receiver.await.unwrap_or_default()
}
