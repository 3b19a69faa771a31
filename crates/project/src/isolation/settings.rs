//! The `isolation` settings after validation.

use std::path::PathBuf;

use crate::CommandLine;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum IsolationMode {
    None,
    #[default]
    Guard,
    Sandbox,
    Container,
}

impl IsolationMode {
    pub const ALL: [Self; 4] = [Self::None, Self::Guard, Self::Sandbox, Self::Container];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Guard => "guard",
            Self::Sandbox => "sandbox",
            Self::Container => "container",
        }
    }
}

/// Each path is absolute, or starts at `~` or the project root.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct IsolationSettings {
    pub mode: IsolationMode,
    pub image: Option<String>,
    pub engine: Option<CommandLine>,
    /// Options of the engine's `run`.
    pub engine_args: Vec<String>,
    pub writable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// The agent may write these, and the application cannot read them.
    pub agent_state: Vec<PathBuf>,
    /// The names of variables that a container inherits.
    pub pass_env: Vec<String>,
}
