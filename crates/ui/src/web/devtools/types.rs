//! The objects inside commands, replies and events, with the fields that we use.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

records! {
    AuthChallenge { source: String, origin: String }
    CallFrame { script_id: String, line_number: i64, column_number: i64 }
    DescribedNode { frame_id: Option<String>, shadow_roots: Vec<ShadowRoot> }
    EventListener { r#type: String }
    ExceptionDetails { text: String, exception: Option<RemoteObject> }
    Frame { id: String, loader_id: String, url: String, security_origin: String }
    FrameTree { frame: Frame }
    Header { name: String, value: String }
    HistoryEntry { id: i64, url: String }
    Initiator { stack: Option<StackTrace> }
    LogEntry { level: String, source: String, text: String }
    RemoteObject { value: Value, description: Option<String>, object_id: String }
    Request { method: String, url: String, post_data: String, headers: std::collections::HashMap<String, String> }
    Response { status: Option<i64>, mime_type: String, headers: Map<String, Value> }
    ShadowRoot { backend_node_id: i64, shadow_root_type: String }
    SocketFrame { payload_data: String }
    StackTrace { description: String, call_frames: Vec<CallFrame>, parent: Option<Box<StackTrace>> }
    StorageId { storage_key: String, is_local_storage: bool }
    TargetInfo { target_id: String, r#type: String, browser_context_id: String }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Argument {
    Value(Value),
    ObjectId(String),
}

/// It keeps every field, so that it can be set in another context just as it was.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl RemoteObject {
    /// The value as a console would print it.
    pub fn printed(&self) -> String {
        match self.value.as_str().or(self.description.as_deref()) {
            Some(text) => text.lines().take(4).collect::<Vec<_>>().join("\n"),
            None => self.value.to_string(),
        }
    }
}
