//! One line of input as a message that `rmcp` accepts, or as the error that answers it.

use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage};
use serde_json::{Value, json};

use super::lines::{LINE_LIMIT, Line};

/// The protocol version that is assumed for a client that names none.
const OLDEST_VERSION: &str = "2024-11-05";

pub enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    Refused(Value),
    Ignored,
}

pub fn read(line: &Line) -> Incoming {
    let Line::Whole(bytes) = line else {
        let text = format!("the line is too long: the limit is {} MB", LINE_LIMIT >> 20);
        return refuse(&Value::Null, ErrorCode::INVALID_REQUEST, &text);
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
    if bytes.is_empty() {
        return Incoming::Ignored;
    }
    match serde_json::from_slice(bytes) {
        Ok(message @ Value::Object(_)) => read_object(message),
        Ok(_) => refuse(&Value::Null, ErrorCode::INVALID_REQUEST, "send one JSON-RPC object on each line"),
        Err(error) => refuse(&Value::Null, ErrorCode::PARSE_ERROR, &format!("the line is not JSON in UTF-8: {error}")),
    }
}

fn read_object(mut message: Value) -> Incoming {
    let id = message.get("id").cloned();
    let usable_id = id.clone().filter(|id| id.is_string() || id.is_number()).unwrap_or_default();
    let Some(method) = message["method"].as_str().map(str::to_owned) else {
        // The server asks nothing, so no answer is awaited. Refusing one could start an endless exchange of errors.
        if message.get("result").or(message.get("error")).is_some() {
            return Incoming::Ignored;
        }
        return refuse(&usable_id, ErrorCode::INVALID_REQUEST, "the message has no `method`");
    };
    if id.as_ref().is_some_and(|id| !id.is_string() && !id.is_i64()) {
        return refuse(&usable_id, ErrorCode::INVALID_REQUEST, "`id` must be text or a whole number");
    }
    if method == "server/discover" && message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].is_null() {
        // This is the answer that makes a client go on to `initialize`.
        return id.map_or(Incoming::Ignored, |id| refuse(&id, ErrorCode::METHOD_NOT_FOUND, "send `initialize`"));
    }
    complete(&mut message, &method);
    match (serde_json::from_value(message), id) {
        (Ok(message @ JsonRpcMessage::Request(_)), _) | (Ok(message), None) => Incoming::Message(Box::new(message)),
        (_, Some(id)) => refuse(&id, ErrorCode::INVALID_PARAMS, "the request's `params` cannot be read"),
        (Err(_), None) => Incoming::Ignored,
    }
}

/// Fills in what a terse client leaves out, and drops what it sends as null.
fn complete(message: &mut Value, method: &str) {
    let or_default = |field: &mut Value, default: Value| {
        if field.is_null() {
            *field = default;
        }
    };
    message["jsonrpc"] = "2.0".into();
    let params = &mut message["params"];
    or_default(params, json!({}));
    let Some(fields) = params.as_object_mut() else { return };
    fields.retain(|_, value| !value.is_null());
    if method == "initialize" {
        or_default(&mut params["protocolVersion"], OLDEST_VERSION.into());
        or_default(&mut params["capabilities"], json!({}));
        or_default(&mut params["clientInfo"], json!({}));
        if let client @ Value::Object(_) = &mut params["clientInfo"] {
            ["name", "version"].into_iter().for_each(|key| or_default(&mut client[key], "unknown".into()));
        }
    }
}

fn refuse(id: &Value, code: ErrorCode, message: &str) -> Incoming {
    let mut refusal = json!({ "jsonrpc": "2.0", "error": { "code": code, "message": message } });
    // Unlike JSON-RPC, MCP allows no null here.
    if !id.is_null() {
        refusal["id"] = id.clone();
    }
    Incoming::Refused(refusal)
}
