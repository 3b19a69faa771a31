use serde_json::json;

use super::*;

fn transcript(kind: AgentKind, events: &[Value]) -> Transcript {
    let mut transcript = Transcript::default();
    events.iter().for_each(|event| assert!(transcript.read(kind, &event.to_string())));
    transcript
}

#[test]
fn only_failures_in_a_row_are_hopeless() {
    let retry = json!({ "type": "error", "message": "unexpected status 401" });
    let progress = json!({ "type": "item.completed", "item": { "type": "agent_message", "text": "status 401" } });
    assert_eq!(transcript(AgentKind::Codex, &[retry.clone(), progress, retry.clone()]).hopeless(), None);
    assert_eq!(
        transcript(AgentKind::Codex, &[retry.clone(), retry]).hopeless().unwrap().0,
        FailureKind::Authentication
    );
}

#[test]
fn a_session_cannot_smuggle_in_arguments() {
    for id in ["--yolo", "a --yolo", "{{prompt}}", ""] {
        assert_eq!(transcript(AgentKind::Gemini, &[json!({ "type": "init", "session_id": id })]).session, None);
    }
}

#[test]
fn geminis_answer_is_its_last_message_put_together() {
    let piece = |text| json!({ "type": "message", "role": "assistant", "content": text, "delta": true });
    let events = [piece("Looking"), json!({ "type": "tool_use" }), piece("a"), piece("b"), json!({ "type": "result" })];
    assert_eq!(transcript(AgentKind::Gemini, &events).answer.unwrap(), "ab");
}

#[test]
fn geminis_document_is_summed_over_its_models() {
    let model = json!({ "tokens": { "prompt": 10, "candidates": 2, "thoughts": 1 } });
    let usage = transcript(AgentKind::Gemini, &[json!({ "stats": { "models": { "a": model, "b": model } } })]).usage;
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.cost_usd), (Some(20), Some(6), None));
}
