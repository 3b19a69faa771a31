//! Running coding agents. Nothing here knows whether their work is any good.
//!
//! Internal to Elenchos: this API may change in any release.

mod codex_log;
mod command;
pub mod connect;
mod delivery;
mod failure;
mod listener;
mod model;
mod presets;
mod read_only;
mod transcript;

use std::path::Path;

use async_trait::async_trait;
pub use command::CommandAgent;
use elenchos_base::Problem;
use elenchos_evidence::{Redactor, Usage};
use elenchos_host::Launcher;
use elenchos_project::AgentKind;
pub use model::{Endpoint, Model};
pub use read_only::ReadOnlyAgent;
use tokio_util::sync::CancellationToken;

#[async_trait]
pub trait Agent: Send + Sync {
    /// A label for records.
    fn provider(&self) -> &str;

    /// Its key in `agents`, which tells it from others of the same provider.
    fn name(&self) -> Option<&str>;

    /// Which of the known agents it is.
    fn kind(&self) -> Option<AgentKind>;

    /// What a run may spend, in US dollars.
    fn max_cost(&self) -> Option<f64>;

    /// Works until the agent and all that it started have ended. An error means that it never began.
    async fn work(&self, assignment: Assignment<'_>) -> Result<Work, Problem>;
}

pub struct Assignment<'a> {
    /// Confined, if the settings ask for isolation.
    pub launcher: &'a Launcher,
    pub prompt: &'a str,
    /// The project's root within the worktree.
    pub folder: &'a Path,
    /// The conversation of the last call, which this one continues.
    pub conversation: Option<&'a Conversation>,
    /// What the run's earlier calls have spent.
    pub spent: Usage,
    pub redactor: &'a Redactor,
    /// Is given a short redacted line for each thing that the agent does.
    pub on_activity: &'a (dyn Fn(String) + Sync),
    pub cancel: &'a CancellationToken,
}

#[derive(Debug, Clone)]
pub struct Conversation {
    /// The agent's own name for it.
    pub id: String,
    running_totals: Usage,
}

/// How a call of the agent went. Its output and its answer are not yet redacted.
#[derive(Debug)]
pub struct Work {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// What this call alone has used.
    pub usage: Usage,
    /// The last message of an agent whose output is understood.
    pub answer: Option<String>,
    /// Why the run cannot go on.
    pub problem: Option<Problem>,
    /// An edit was refused. This matters only if no file changed: the agent may have found another way.
    pub refusal: Option<Problem>,
    pub resumed: bool,
    pub conversation: Option<Conversation>,
}
