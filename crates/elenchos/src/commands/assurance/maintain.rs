//! `elenchos maintain`: follows a change of the requirements.

use std::path::PathBuf;

use clap::Subcommand;
use elenchos_assurance::{evolve, reconcile};
use elenchos_base::Problem;

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Import a changed document, and add, modify or archive its use-cases
    Reconcile {
        /// The changed document
        #[arg(long, value_name = "FILE|URL")]
        from: Option<String>,
        /// The source that it is a new version of
        #[arg(long, value_name = "ID")]
        source_id: Option<String>,
        /// Record the new version and store the plan, but apply none of it
        #[arg(long)]
        plan: bool,
        /// Apply a stored plan [default: the newest that has something left to do]
        #[arg(long, value_name = "PATH")]
        apply: Option<Option<PathBuf>>,
    },
    /// Redesign the tests whose requirements have changed, and show the difference
    Evolve {
        /// A use-case, or a part of one
        #[arg(value_name = "REF", required_unless_present = "from_stale")]
        reference: Option<String>,
        /// Every use-case that has something stale
        #[arg(long, conflicts_with = "reference")]
        from_stale: bool,
        /// Why to design again what is not stale; a model is told
        #[arg(long, value_name = "TEXT")]
        because: Option<String>,
        /// As in evolve:uc-1=proceed, or =decline
        #[arg(long = "answer", value_name = "ID=REPLY")]
        answers: Vec<String>,
    },
}

pub async fn run(Args { command, common }: Args, context: &Context) -> Result<Exit, Problem> {
    match command {
        Command::Reconcile { from, source_id, plan, apply } => {
            let about = About { verb: "reconcile", uses_model: from.is_some() };
            let options = reconcile::Options { from, source_id, plan, apply };
            common.run(about, context, async |env| reconcile::run(env, &options).await).await
        }
        Command::Evolve { reference, because, answers, from_stale: _ } => {
            let (about, options) =
                (About { verb: "evolve", uses_model: true }, evolve::Options { reference, because, answers });
            common.run(about, context, async |env| evolve::run(env, &options).await).await
        }
    }
}
