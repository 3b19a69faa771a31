//! Looking at the store, reviewing it and keeping it.

use std::path::PathBuf;

use clap::ValueEnum;
use elenchos_assurance::graph::Kind;
use elenchos_assurance::review::{self, Queue};
use elenchos_assurance::stream::{Done, Stop};
use elenchos_assurance::{CommandEnv, upkeep, view};
use elenchos_base::Problem;

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Approve, edit or reject what was proposed
    Review(ReviewArgs),
    /// List what the store holds, with its trust and freshness
    List {
        /// Only nodes of this type
        #[arg(long = "type", value_enum, value_name = "TYPE")]
        kind: Option<Kind>,
        /// Only what nobody has reviewed
        #[arg(long)]
        inferred: bool,
        /// Only what is stale or orphaned
        #[arg(long)]
        stale: bool,
        /// Superseded versions too
        #[arg(long)]
        all: bool,
    },
    /// Write the store as one offline HTML page
    View {
        /// Where to write it [default: .context/view.html]
        #[arg(long, value_name = "PATH")]
        out: Option<PathBuf>,
        /// Open it in the browser [default: on a terminal]
        #[arg(long, overrides_with = "no_open")]
        open: bool,
        /// Only write it
        #[arg(long)]
        no_open: bool,
    },
    /// Show an item, its quotes and its history
    Explain {
        /// An id, a name or a cid
        #[arg(value_name = "REF")]
        reference: String,
    },
    /// List, show or drop the commands that have paused
    Sessions {
        #[arg(value_enum, default_value = "list")]
        action: SessionAction,
        /// The session to show or drop
        #[arg(required_if_eq("action", "show"))]
        sid: Option<String>,
        /// List expired sessions too, or drop those that have not expired too
        #[arg(long)]
        all: bool,
    },
    /// Check the records, snapshots, quotes and cache, and list all damage
    Fsck,
    /// Stop relying on a source
    Retire {
        source_id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Append a record that undoes an earlier one
    Revert {
        /// The record's number, as `explain` shows it
        seq: u64,
        #[command(flatten)]
        consent: Consent,
    },
    /// Rebuild the cache from the records
    Rebuild {
        /// Has no effect: nothing is asked
        #[arg(long)]
        yes: bool,
    },
    /// Give an item a name that you can use instead of its id
    Name {
        /// An id, a name or a cid
        #[arg(value_name = "REF", required_unless_present = "backfill", requires = "slug")]
        reference: Option<String>,
        /// Small letters, digits and dashes
        slug: Option<String>,
        /// Name each use-case, scenario and test that has no name, from its title
        #[arg(long, conflicts_with = "reference")]
        backfill: bool,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct Consent {
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// What to go through; with no terminal, what to list [default: derived]
    #[arg(long, value_enum)]
    queue: Option<Queue>,
    /// A JSON array of {ref, resolution, reason?, edit?, supersede_target?}
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    /// Trust these
    #[arg(long, value_name = "REF", num_args = 1.., value_delimiter = ',')]
    approve: Vec<String>,
    /// Pass over these; nothing is written
    #[arg(long, value_name = "REF", num_args = 1.., value_delimiter = ',')]
    skip: Vec<String>,
    /// Leave these for later; nothing is written
    #[arg(long, value_name = "REF", num_args = 1.., value_delimiter = ',')]
    defer: Vec<String>,
    /// Let a rejection in the file archive its node; needs --because
    #[arg(long)]
    allow_archive: bool,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    because: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SessionAction {
    List,
    Show,
    Clean,
}

pub async fn run(command: Command, common: &Common, context: &Context) -> Result<Exit, Problem> {
    let verb = match command {
        Command::Review(_) => "review",
        Command::List { .. } => "list",
        Command::Sessions { .. } => "sessions",
        _ => "context",
    };
    common.run(About { verb, uses_model: false }, context, async |env| perform(command, env, context).await).await
}

async fn perform(command: Command, env: &CommandEnv<'_>, context: &Context) -> Result<Done, Stop> {
    match command {
        Command::Review(ReviewArgs { queue, verdicts, approve, skip, defer, allow_archive, because }) => {
            let verdicts = verdicts.map(|path| context.path(&path));
            let is_json = context.console.is_json();
            let options = review::Options { queue, verdicts, approve, skip, defer, allow_archive, because, is_json };
            review::review(env, options).await
        }
        Command::List { kind, inferred, stale, all } => {
            upkeep::list(env, &upkeep::Filter { kind, inferred, stale, all })
        }
        Command::View { out, open, no_open } => {
            view::view(env, out.as_deref(), open || !no_open && env.person.is_some()).await
        }
        Command::Explain { reference } => upkeep::explain(env, &reference),
        Command::Sessions { action: SessionAction::Clean, sid, all } => {
            upkeep::clean_sessions(env, sid.as_deref(), all)
        }
        Command::Sessions { sid: Some(sid), .. } => upkeep::show_session(env, &sid),
        Command::Sessions { all, .. } => upkeep::list_sessions(env, all),
        Command::Fsck => upkeep::fsck(env),
        Command::Retire { source_id, consent } => {
            upkeep::retire(env, &source_id, consent.reason.as_deref(), consent.yes).await
        }
        Command::Revert { seq, consent } => upkeep::revert(env, seq, consent.reason.as_deref(), consent.yes).await,
        Command::Rebuild { .. } => upkeep::rebuild(env),
        Command::Name { reference: Some(reference), slug: Some(slug), .. } => {
            upkeep::name(env, &reference, &slug).await
        }
        Command::Name { yes, .. } => upkeep::backfill_names(env, yes).await,
    }
}
