//! Claude Code's `stream-json`, whose last event is also the whole of its `json`.

use elenchos_evidence::Usage;
use serde_json::Value;

use super::{Transcript, dollars, items, sum, text};
use crate::failure::FailureKind;

pub(super) fn read(to: &mut Transcript, event: &Value) {
    to.set_session(&event["session_id"]);
    match text(&event["type"]) {
        "assistant" => {
            for block in items(&event["message"]["content"]) {
                match text(&block["type"]) {
                    "text" => to.say(text(&block["text"])),
                    "tool_use" => to.use_tool(&block["name"], &block["input"]),
                    _ => {}
                }
            }
        }
        "system" if event["subtype"] == "api_retry" => {
            let status = &event["error_status"];
            to.retry(status.as_u64(), &format!("{} (status {status})", text(&event["error"])));
        }
        "result" | "" => result(to, event),
        _ => {}
    }
}

fn result(to: &mut Transcript, event: &Value) {
    let usage = &event["usage"];
    let cached = &usage["cache_read_input_tokens"];
    to.usage = to.usage
        + Usage {
            input_tokens: sum([&usage["input_tokens"], cached, &usage["cache_creation_input_tokens"]]),
            cached_tokens: cached.as_u64(),
            output_tokens: usage["output_tokens"].as_u64(),
            cost_usd: None,
        };
    to.running_totals.cost_usd = dollars(&event["total_cost_usd"]).or(to.running_totals.cost_usd);
    let is_edit = |it: &&Value| matches!(text(&it["tool_name"]), "Write" | "Edit" | "MultiEdit" | "NotebookEdit");
    if let Some(denial) = items(&event["permission_denials"]).iter().find(is_edit) {
        to.refused_edit = Some(format!("{} {}", text(&denial["tool_name"]), text(&denial["tool_input"]["file_path"])));
    }
    if event["subtype"] == "error_max_budget_usd" {
        to.failure = Some((FailureKind::OverBudget, text(&event["errors"][0]).to_owned()));
    } else if event["is_error"] == true {
        // `subtype` says "success" even after a 401.
        let said = [&event["result"], &event["errors"][0], &event["subtype"]].into_iter().find_map(Value::as_str);
        to.fail(event["api_error_status"].as_u64(), said.unwrap_or_default());
    } else if let Some(answer) = event["result"].as_str() {
        to.answer = Some(answer.to_owned());
    }
}
