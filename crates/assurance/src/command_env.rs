//! What every command is handed.

use std::path::Path;

use async_trait::async_trait;
use elenchos_agents::Model;
use elenchos_base::Code;
use elenchos_host::Launcher;
use elenchos_project::Project;
use serde::{Deserialize, Serialize};

use crate::store::{Store, Writer};
use crate::stream::{Stop, Stream};

/// How a command handles its questions. The variants' comments are the help of `--mode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Ask on the terminal
    Interactive,
    /// Print NDJSON only, and pause at a question
    Agent,
    /// Fail at a question of high risk, and take the default of any other
    Ci,
    /// Take and flag every default
    Override,
}

/// Someone at a terminal.
#[async_trait]
pub trait Person: Send + Sync {
    /// Returns the line that the person types, or `None` at the end of input and on Ctrl-C.
    async fn reply(&self, prompt: &str) -> Option<String>;
}

pub struct CommandEnv<'a> {
    pub project: &'a Project,
    /// Where the paths on the command line start.
    pub cwd: &'a Path,
    pub launcher: &'a Launcher,
    pub stream: &'a Stream,
    /// `None` where none was given and there is no terminal.
    pub mode: Option<Mode>,
    /// The person to ask, who is there only in [`Mode::Interactive`].
    pub person: Option<&'a dyn Person>,
    /// The model, if one is used. Its proposals are always checked.
    pub model: Option<&'a dyn Model>,
}

impl CommandEnv<'_> {
    /// Returns the mode, or refuses a command that might ask questions when there is none.
    pub fn require_mode(&self) -> Result<Mode, Stop> {
        let hint = "pass --mode agent, --mode ci or --mode override";
        self.mode
            .ok_or_else(|| Stop::refusal(Code::TtyRequired, "this may ask questions, and there is no terminal", hint))
    }

    /// Opens the project's store for reading.
    pub fn store(&self) -> Result<Store, Stop> {
        Store::open(&self.project.root)
    }

    /// Opens the project's store for writing. No other command can write until the writer is dropped.
    pub fn writer(&self) -> Result<Writer, Stop> {
        self.store()?.into_writer(self.stream)
    }

    /// Asks a yes-or-no question. Any other reply than yes is a no, and so is having nobody to ask.
    pub async fn confirm(&self, question: &str) -> bool {
        let Some(person) = self.person else { return false };
        person
            .reply(&format!("{question} [y/N]"))
            .await
            .is_some_and(|reply| matches!(&*reply.trim().to_lowercase(), "y" | "yes"))
    }
}
