//! The `workspace` section.

use std::collections::BTreeMap;
use std::time::Duration;

use elenchos_base::schema::{map, text};
use elenchos_base::{Json, Problem};
use serde_json::{Value, json};

use super::format::{Format, Milliseconds};
use crate::{CommandLine, Globs};

/// In `workspace.databases`: runs may use the user's own.
pub const SHARE_DATABASE: &str = "share";

/// By the name of a database's variable, or its own. `*` is every other.
type DatabaseChoices = BTreeMap<String, String>;

section! {
    pub struct WorkspaceSettings {
        /// Patterns of ignored files and folders that are copied into the worktree.
        "carry" approved pub carry: Globs = Globs::lenient([".env*", "node_modules", ".venv", "venv"]),
        /// Commands that install dependencies in the worktree.
        "setup" approved pub setup: Vec<CommandLine>,
        /// Commands that follow those before every attempt.
        "prepare" approved pub prepare: Vec<CommandLine>,
        /// The limit on each command of `setup` and `prepare`.
        "setupTimeoutMs" free pub setup_timeout: Duration as Milliseconds = Duration::from_secs(600),
        /// Keeps the files of a large worktree for the next run.
        "reuse" free pub reuse: bool = true,
        /// For a database that is not to be copied: `share`, or the address of another.
        "databases" approved pub databases: DatabaseChoices as Databases,
    }
}

/// A stronger file adds its choices to those that are there.
struct Databases;

impl Format<DatabaseChoices> for Databases {
    fn read(json: &Json) -> Result<DatabaseChoices, Problem> {
        let choice = |(name, value): (String, Json)| {
            let choice = value.text()?;
            if choice != SHARE_DATABASE && !choice.contains([':', '=', '/', '\\']) {
                let hint = format!("write \"{SHARE_DATABASE}\", or the address of the database to use instead");
                return Err(value.problem(format!("the choice for `{name}` is not understood"), hint));
            }
            Ok((name, choice))
        };
        json.members()?.into_iter().map(choice).collect()
    }

    fn lay_over(to: &mut DatabaseChoices, json: &Json) -> Result<(), Problem> {
        Self::read(json).map(|more: DatabaseChoices| to.extend(more))
    }

    fn schema() -> Value {
        map(text())
    }

    fn write(value: &DatabaseChoices) -> Value {
        json!(value)
    }
}
