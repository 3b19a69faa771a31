//! The `isolation` section.

use std::path::PathBuf;

use elenchos_base::{Json, Problem};
use serde_json::Value;

use super::format::{Choice, Format, Named, OneOrMore, Usual, Words};
use super::section::{Keys, Section};
use crate::CommandLine;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum IsolationMode {
    None,
    Guard,
    Sandbox,
    Container,
}

impl Named for IsolationMode {}

section! {
    /// Each path is absolute, or starts at `~` or the project root.
    pub struct IsolationSettings {
        /// What confines them.
        "mode" approved pub mode: IsolationMode as Choice = IsolationMode::Guard,
        /// The container's image.
        "image" approved pub image: Option<String>,
        /// The container engine's command.
        "engine" approved pub engine: Option<CommandLine>,
        /// Added to the engine's arguments.
        "engineArgs" approved pub engine_args: Vec<String> as Words,
        /// Further paths that may be written.
        "writable" approved pub writable: Vec<PathBuf> as OneOrMore,
        /// Further paths that may be read.
        "readable" approved pub readable: Vec<PathBuf> as OneOrMore,
        /// Paths that cannot be seen.
        "hidden" approved pub hidden: Vec<PathBuf> as OneOrMore,
        /// Where the agent keeps its login and its sessions.
        "agentState" approved pub agent_state: Vec<PathBuf> as OneOrMore,
        /// Names of environment variables that are passed in.
        "passEnv" approved pub pass_env: Vec<String> as OneOrMore,
    }
}

impl Format<IsolationSettings> for Usual {
    fn read(json: &Json) -> Result<IsolationSettings, Problem> {
        Keys::read(json)
    }

    /// A file that names the mode drops all that earlier ones opened, so that the team's cannot weaken the user's.
    /// What any file hides stays hidden.
    fn lay_over(to: &mut IsolationSettings, json: &Json) -> Result<(), Problem> {
        let hidden_before = std::mem::take(&mut to.hidden);
        if json.members()?.iter().any(|(key, _)| key == "mode") {
            *to = IsolationSettings { image: to.image.take(), ..IsolationSettings::default() };
        }
        Keys::lay_over(to, json)?;
        to.hidden.splice(..0, hidden_before);
        Ok(())
    }

    fn schema() -> Value {
        IsolationSettings::schema_requiring(&[])
    }

    fn write(value: &IsolationSettings) -> Value {
        Keys::write(value)
    }
}
