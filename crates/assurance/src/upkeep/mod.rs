//! Looking into the store, and keeping it in order.

mod explain;
mod fsck;
mod housekeeping;
mod list;
mod sessions;

use elenchos_base::Code;
pub use explain::explain;
pub use fsck::fsck;
pub use housekeeping::{backfill_names, name, rebuild, retire, revert};
pub(crate) use list::Row;
pub use list::{Filter, list};
use serde::Serialize;
pub use sessions::{clean_sessions, list_sessions, show_session};

use crate::CommandEnv;
use crate::graph::{Entry, Graph};
use crate::stream::Stop;

/// A variant's name, as JSON has it.
pub(crate) fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

/// Tells the user something that is not the command's result.
pub(crate) fn say(env: &CommandEnv, text: &str) {
    env.stream.progress("agent_message", serde_json::json!({ "text": text }), text.to_owned());
}

/// Finds a node by its id, name or cid, even if its every version was reverted.
pub(crate) fn find<'a>(graph: &'a Graph, reference: &str) -> Result<&'a Entry, Stop> {
    graph.resolve(reference).or_else(|| graph.versions(reference).next_back()).ok_or_else(|| {
        let message = format!("`{reference}` names nothing in the store");
        Stop::refusal(Code::StructuredTargetUnknown, message, "`elenchos context list` shows the ids")
    })
}
