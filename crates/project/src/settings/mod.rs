//! The user's settings after validation, with their defaults. `docs/configuration.md` describes each key.

#[macro_use]
mod format;
#[macro_use]
mod section;

mod agent;
mod application;
mod browser;
mod isolation;
mod layers;
mod mcp;
mod model;
mod service;
mod verification;
mod workspace;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use agent::AgentSettings;
pub use application::ApplicationSettings;
use elenchos_base::schema::{document, with};
use elenchos_base::{Code, Problem};
use format::Format;
pub use isolation::{IsolationMode, IsolationSettings};
pub(crate) use layers::{FORMAT_VERSION, Layers};
pub use mcp::McpSettings;
pub use model::ModelSettings;
use section::{Keys, Section};
use serde_json::{Value, json};
pub use service::{APPLICATION_NAME, Service, fill_ports};
pub use verification::{VerificationSettings, VerifierKind};
pub use workspace::{SHARE_DATABASE, WorkspaceSettings};

use crate::CommandLine;

const MAX_OUTPUT_BYTES: usize = 4 * 1024 * 1024;

/// Variables added to a child's environment.
pub type Environment = BTreeMap<String, String>;

section! {
    /// [`crate::Project::root`] has `repository` applied already, and an approval is found by that root.
    pub struct Settings {
        /// Where an editor finds this schema. Elenchos does not read it.
        "$schema" free schema: (),
        /// What `elenchos init` found. Elenchos does not read it.
        "detected" free detected: (),
        /// A file in a newer format is refused.
        "formatVersion" free format_version: () as layers::Version,
        /// Moves the project root.
        "repository" free pub repository: Option<PathBuf>,
        /// The coding agent: a preset's name, or an object.
        "agent" free pub agent: Option<AgentSettings> as agent::Agents,
        /// Further agents by name, for `run --agent NAME`.
        "agents" free pub agents: BTreeMap<String, AgentSettings> as agent::Agents,
        /// An OpenAI-compatible endpoint for writing tests.
        "model" free pub model: Option<ModelSettings>,
        /// How the application starts, and where it answers.
        "application" approved pub application: ApplicationSettings as Keys,
        /// How work is verified and repaired.
        "verification" approved pub verification: VerificationSettings as Keys,
        /// How the agent's worktree is prepared.
        "workspace" approved pub workspace: WorkspaceSettings as Keys,
        /// Confines the agent and the application.
        "isolation" approved pub isolation: IsolationSettings,
        /// What you allow an agent over MCP. Counts only in .elenchos/config.json.
        "mcp" free pub mcp: McpSettings as Keys,
    }
}

impl Settings {
    /// Each setting that an approval covers and that is not at its default, by its key.
    pub fn covered_by_approval(&self) -> Vec<(String, Value)> {
        let Self { application, verification, isolation, workspace, .. } = self;
        let (application, verification) = (application.approved("application"), verification.approved("verification"));
        [application, verification, isolation.approved("isolation"), workspace.approved("workspace")].concat()
    }

    /// Every set of variables that some child is given.
    pub fn environments(&self) -> impl Iterator<Item = &Environment> {
        let services = self.application.services.iter().map(|service| &service.env);
        let agents = self.agent.iter().chain(self.agents.values());
        agents.map(|agent| &agent.env).chain(services).chain([&self.application.env, &self.verification.env])
    }

    /// Every command that an attempt runs around its test, with its folder from the project root.
    pub fn commands(&self) -> impl Iterator<Item = (PathBuf, CommandLine)> {
        let servers = self.application.servers().into_iter().filter_map(|server| Some((server.cwd, server.start?)));
        servers.chain(self.application.reset.clone().map(|reset| (PathBuf::new(), reset)))
    }

    pub fn required_agent(&self) -> Result<&AgentSettings, Problem> {
        self.agent.as_ref().ok_or_else(|| not_set("agent", "--agent claude"))
    }
}

/// The JSON Schema of a settings file. Any file may leave a key to the other, so little is required.
pub fn settings_schema() -> Value {
    let definitions = json!({ "definitions": { "agent": AgentSettings::schema_requiring(&[]) } });
    document("Elenchos settings", with(Settings::schema_requiring(&[]), definitions))
}

fn keys_by_section() -> [(&'static str, Vec<&'static str>); 6] {
    [
        ("application", ApplicationSettings::names()),
        ("verification", VerificationSettings::names()),
        ("agent", AgentSettings::names()),
        ("workspace", WorkspaceSettings::names()),
        ("mcp", McpSettings::names()),
        ("isolation", IsolationSettings::names()),
    ]
}

fn not_set(key: &str, flag: &str) -> Problem {
    let hint = format!("set it in .elenchos/config.json; `elenchos init --force {flag}` overwrites that file");
    Problem::new(Code::ConfigIncomplete, format!("the settings have no `{key}`"), hint)
}
