//! The events of `opencode run --format json`.

use elenchos_evidence::Usage;
use serde_json::Value;

use super::{Transcript, dollars, sum, text};
use crate::failure::FailureKind;

const EDITING_TOOLS: [&str; 4] = ["write", "edit", "patch", "apply_patch"];

pub(super) fn read(to: &mut Transcript, event: &Value) {
    to.set_session(&event["sessionID"]);
    let (part, error) = (&event["part"], &event["error"]);
    match text(&event["type"]) {
        "text" => to.say(text(&part["text"])),
        "tool_use" => {
            let (tool, state) = (&part["tool"], &part["state"]);
            to.use_tool(tool, &state["input"]);
            let is_edit = |tool: &Value| EDITING_TOOLS.contains(&text(tool));
            let is_denied = ["permission", "prevents you"].iter().any(|it| text(&state["error"]).contains(it));
            // A tool that is denied outright is left out, and a call of it is shown as one of `invalid`.
            if tool == "invalid" && is_edit(&state["input"]["tool"]) {
                to.refused_edit = Some(text(&state["input"]["error"]).to_owned());
            } else if is_edit(tool) && is_denied {
                to.refused_edit = Some(text(&state["error"]).to_owned());
            }
        }
        "step_finish" => {
            let (tokens, cache) = (&part["tokens"], &part["tokens"]["cache"]);
            to.usage = to.usage
                + Usage {
                    input_tokens: sum([&tokens["input"], &cache["read"], &cache["write"]]),
                    cached_tokens: cache["read"].as_u64(),
                    output_tokens: sum([&tokens["output"], &tokens["reasoning"]]),
                    cost_usd: dollars(&part["cost"]),
                };
        }
        "error" => {
            let said = error["data"]["message"].as_str().unwrap_or(text(&error["name"]));
            to.fail(error["data"]["statusCode"].as_u64(), said);
        }
        _ => {}
    }
}

/// Notices OpenCode's retries, which show only in its log.
pub(super) fn read_stderr(to: &mut Transcript, line: &str) {
    if line.contains("stream error") && FailureKind::of_message(line) == FailureKind::RateLimit {
        to.retry(Some(429), "the provider reports a rate limit");
    }
}
