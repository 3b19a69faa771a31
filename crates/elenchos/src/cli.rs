//! The command line. Each command declares its own arguments, in its own file.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};
use elenchos_base::{Code, Problem};

use crate::commands::Command;
use crate::console::Console;
use crate::exit::Exit;

/// Decides whether a coding agent's work is really done.
#[derive(Parser)]
#[command(name = "elenchos", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Work on the project in this folder
    #[arg(long, global = true, value_name = "PATH")]
    pub repo: Option<PathBuf>,
    /// Print the result, or the error, as one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Also log what Elenchos does, to stderr
    #[arg(long, global = true)]
    pub verbose: bool,
}

impl Cli {
    /// The process's arguments, and the name of their command.
    pub fn parse_with_name() -> Result<(Self, String), clap::Error> {
        // The full help takes time to lay out, so it is made only when something is to be shown.
        let matches = Self::command().try_get_matches().or_else(|_| crate::help::command().try_get_matches())?;
        Ok((Self::from_arg_matches(&matches)?, matches.subcommand_name().unwrap_or_default().to_owned()))
    }
}

/// Prints help or a usage error.
pub fn report_usage(error: &clap::Error) -> Exit {
    let wants_json = std::env::args_os().any(|argument| argument == "--json");
    let text = error.render();
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        Console::new(false).print(text.ansi().to_string().trim_end());
        return Exit::Success;
    }
    if wants_json {
        let text = text.to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Console::new(true).problem(&Problem::new(Code::Usage, message, "see `elenchos --help`"));
    } else {
        Console::new(false).progress(text.ansi().to_string().trim_end());
    }
    Exit::NoResult
}
