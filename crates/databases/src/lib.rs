//! Throwaway copies of the databases that a project names, so that the user's own are never reached.
//!
//! [`Stores::find`] reads what names them, [`Stores::seed`] freezes each one, and [`Seeds::copy`] makes a fresh set
//! whose addresses [`Copies`] writes into commands, variables and files.
//!
//! Internal to Elenchos: this API may change in any release.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        #[allow(clippy::expect_used, reason = "the pattern is a constant, which the tests use")]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

mod address;
mod database;
mod ledger;
mod mention;
mod rewrite;
mod seeds;
mod server;
mod source;
mod split;
mod sqlite;
mod stores;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use database::{Database, Engine, Hosted};
pub use ledger::{sweep, sweep_in};
pub use seeds::{Copies, Seeds};
pub use sqlite::has_header as is_sqlite;
pub use stores::Stores;

/// A larger database is not copied.
const MAX_BYTES: u64 = 1 << 30;

/// A value of the setting `workspace.databases`, whose key is a variable's name, a database's name or `*`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// The user's own database is used.
    Share,
    /// This address is used in its place, as it is.
    Use(String),
}

/// Everything that may name a database.
#[derive(Clone, Default)]
pub struct Mentions {
    pub variables: Vec<Variable>,
    /// The words of the project's commands.
    pub commands: Vec<String>,
    /// Absolute paths, in the user's checkout, of the files that are copied into the worktree.
    pub carried_files: Vec<PathBuf>,
    /// Absolute paths of the `.env` files that git tracks. They are overridden by variables, never rewritten.
    pub tracked_env_files: Vec<PathBuf>,
}

impl Mentions {
    /// The databases that an application with these settings uses, and that can be queried.
    pub fn in_use(&self) -> Result<Vec<Database>, elenchos_base::Problem> {
        let needed =
            mention::all(&source::Sources::read(self)?).into_iter().filter(|it| it.is_needed).map(|it| it.database);
        let known =
            needed.filter(|it| matches!(it, Database::File(_)) || it.hosted().is_some_and(|it| it.engine().is_some()));
        Ok(known.map(|it| (it.identity(), it)).collect::<std::collections::BTreeMap<_, _>>().into_values().collect())
    }
}

impl Database {
    pub fn at(address: &str) -> Option<Self> {
        address::find(address).pop().map(|it| it.database)
    }
}

#[derive(Clone)]
pub struct Variable {
    /// For messages: a setting such as `application.env`, or [`Variable::ENVIRONMENT`].
    pub origin: String,
    pub name: String,
    pub value: String,
}

impl Variable {
    /// The origin of an inherited variable, which may have nothing to do with the project.
    pub const ENVIRONMENT: &str = "the environment";
}
