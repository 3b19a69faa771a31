//! The events of `codex exec --json`.

use elenchos_evidence::Usage;
use serde_json::Value;

use super::{Transcript, items, text};

pub(super) fn read(to: &mut Transcript, event: &Value) {
    to.set_session(&event["thread_id"]);
    let (item, usage) = (&event["item"], &event["usage"]);
    match (text(&event["type"]), text(&item["type"])) {
        ("item.started", "command_execution") => to.act(format!("run {}", text(&item["command"]))),
        ("item.started", "mcp_tool_call") => to.use_tool(&item["tool"], &item["arguments"]),
        ("item.completed", "command_execution") => notice_refusal(to, text(&item["aggregated_output"])),
        ("item.completed", "agent_message") => to.say(text(&item["text"])),
        ("item.completed", "file_change") => {
            let paths: Vec<&str> = items(&item["changes"]).iter().map(|change| text(&change["path"])).collect();
            let edit = format!("edit {}", paths.join(", "));
            if matches!(text(&item["status"]), "failed" | "declined") {
                to.refused_edit = Some(edit.clone());
            }
            to.act(edit);
        }
        ("turn.completed", _) => {
            to.running_totals = Usage {
                input_tokens: usage["input_tokens"].as_u64(),
                cached_tokens: usage["cached_input_tokens"].as_u64(),
                output_tokens: usage["output_tokens"].as_u64(),
                cost_usd: None,
            };
        }
        ("turn.failed", _) => to.fail(None, text(&event["error"]["message"])),
        ("error", _) => to.retry(None, text(&event["message"])),
        _ => {}
    }
}

pub(super) fn notice_refusal(to: &mut Transcript, output: &str) {
    to.refused_edit = refusal_in(output).or(to.refused_edit.take());
}

/// The line of a command's output that tells of a refused write.
pub(crate) fn refusal_in(output: &str) -> Option<String> {
    let is_refusal =
        |line: &&str| line.contains("patch rejected") || line.to_lowercase().contains("read-only file system");
    output.lines().find(is_refusal).map(str::to_owned)
}
