//! Settings, project detection, approvals and telemetry.
//!
//! Internal to Elenchos: this API may change in any release.

mod agent_presets;
mod app_url;
mod approval;
mod command_line;
mod consent;
mod detect;
mod globs;
mod isolation;
mod project;
mod routes;
mod settings;
mod setup;
mod stored;
pub mod telemetry;
mod test_files;

pub use agent_presets::{AGENT_PRESETS, AgentKind, AgentPreset};
pub use app_url::AppUrl;
pub use approval::{Approval, ApprovalSlot, Terms};
pub use command_line::CommandLine;
pub use detect::{Candidate, Detection, SERVE_PORT};
pub use globs::Globs;
pub use isolation::{Isolation, Role, desktop_cannot_be_isolated};
pub use project::{LOCAL_SETTINGS, Project, TEAM_SETTINGS};
pub use routes::{Route, routes_in};
pub use settings::{
    APPLICATION_NAME, AgentSettings, ApplicationSettings, Environment, IsolationMode, IsolationSettings, McpSettings,
    ModelSettings, SHARE_DATABASE, Service, Settings, VerificationSettings, VerifierKind, WorkspaceSettings,
    fill_ports, settings_schema,
};
pub use setup::{Setup, TASK_SCHEMA, exclude_from_git};
pub use stored::StoredFile;
pub use test_files::{checker_settings, test_selectors};
