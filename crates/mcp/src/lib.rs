//! The tools that an agent calls over stdio. Nothing that the agent says is evidence, or consent.
//!
//! It needs tokio's multi-threaded runtime. Internal to Elenchos: this API may change in any release.

mod consent;
pub mod door;
mod logic;
mod protocol;
mod schema;
mod scrub;
mod server;
mod sessions;
mod tasks;
mod tool;

use consent::Consent;
pub use protocol::serve_stdio;
pub use server::Server;
use tool::{Call, Effect, Reply, Tool};

/// In the order of `tools/list`.
fn tools() -> Vec<Tool> {
    tasks::tools().into_iter().chain(sessions::tools()).chain(logic::tools()).collect()
}
