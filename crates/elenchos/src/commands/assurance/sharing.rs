//! `context sync`, `push`, `pull` and `clone`.

use std::path::PathBuf;

use elenchos_assurance::CommandEnv;
use elenchos_assurance::stream::{Done, Stop};
use elenchos_assurance::sync::{self, CredentialSource, Doctor, Pull};
use elenchos_base::Problem;

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Finish any rebase, pull and push; or manage the locations
    Sync {
        #[command(subcommand)]
        command: Option<SyncCommand>,
        #[command(flatten)]
        pull: PullArgs,
    },
    /// Send new records to a location, overwriting nothing
    Push {
        /// The location [default: the only one, or origin]
        name: Option<String>,
    },
    /// Fetch new records from a shared location
    Pull(PullArgs),
    /// Copy a shared store, and remember its location as `origin`
    Clone {
        /// A folder, a git remote or s3://BUCKET/PREFIX
        location: String,
        /// The project that gets the store [default: this one]
        dir: Option<PathBuf>,
        #[command(flatten)]
        credential: Credential,
    },
}

#[derive(clap::Args)]
pub struct PullArgs {
    /// The location [default: the only one, or origin]
    name: Option<String>,
    /// If both sides have added records, replay yours on the location's
    #[arg(long)]
    rebase: bool,
    /// Rebase without asking
    #[arg(long)]
    yes: bool,
    /// Settle a decision: keep-theirs, apply-mine or apply-mine-as-new
    #[arg(long = "answer", value_name = "ID=ANSWER")]
    answers: Vec<String>,
}

#[derive(clap::Args)]
pub struct Credential {
    /// The variable that holds a token for git, or ID:SECRET for S3
    #[arg(long, value_name = "NAME", conflicts_with = "credential_file")]
    credential_env: Option<String>,
    /// The file that holds them
    #[arg(long, value_name = "FILE")]
    credential_file: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub enum SyncCommand {
    /// Give a location a name
    Add {
        /// Such as origin
        name: String,
        /// A folder, a git remote or s3://BUCKET/PREFIX
        location: String,
        #[command(flatten)]
        credential: Credential,
    },
    /// List the locations
    List,
    /// Forget a location, and leave what it holds
    Remove {
        /// The location
        name: String,
    },
    /// Show how the store stands to a location, and any open decisions
    Status {
        /// The location [default: the only one, or origin]
        name: Option<String>,
        /// Show one decision with its record, by its id or that record's number
        #[arg(long, value_name = "N")]
        show: Option<String>,
    },
    /// Inspect or close a rebase, or export its backup
    Doctor {
        /// Close the open rebase, and leave what is undecided in its backup
        #[arg(long, conflicts_with = "export")]
        abort: bool,
        /// Put the store as it was before a rebase into this folder
        #[arg(long, value_name = "DIR")]
        export: Option<PathBuf>,
        /// The rebase to export [default: the newest]
        #[arg(long, value_name = "REBASE_ID", requires = "export")]
        from: Option<String>,
    },
}

impl From<PullArgs> for Pull {
    fn from(PullArgs { name, rebase, yes, answers }: PullArgs) -> Self {
        Self { name, rebase, yes, answers }
    }
}

impl Credential {
    fn source(self, env: &CommandEnv) -> CredentialSource {
        let file = self.credential_file.map(|path| CredentialSource::File(env.cwd.join(path)));
        self.credential_env.map(CredentialSource::Env).or(file).unwrap_or_default()
    }
}

pub async fn run(command: Command, common: &Common, context: &Context) -> Result<Exit, Problem> {
    let about = About { verb: "sync", uses_model: false };
    common.run(about, context, async |env| share(command, env).await.map_err(sync::in_sync_terms)).await
}

async fn share(command: Command, env: &CommandEnv<'_>) -> Result<Done, Stop> {
    match command {
        Command::Sync { command: None, pull } => sync::sync(env, &pull.into()).await,
        Command::Push { name } => sync::push(env, name.as_deref()).await,
        Command::Pull(pull) => sync::pull(env, &pull.into()).await,
        Command::Clone { location, dir, credential } => {
            sync::clone(env, &location, dir.as_deref(), credential.source(env)).await
        }
        Command::Sync { command: Some(command), .. } => match command {
            SyncCommand::Add { name, location, credential } => {
                sync::add(env, &name, &location, credential.source(env)).await
            }
            SyncCommand::List => sync::list(env),
            SyncCommand::Remove { name } => sync::remove(env, &name),
            SyncCommand::Status { name, show } => sync::status(env, name.as_deref(), show.as_deref()).await,
            SyncCommand::Doctor { export: Some(dir), from, .. } => sync::doctor(env, &Doctor::Export { dir, from }),
            SyncCommand::Doctor { abort, .. } => {
                sync::doctor(env, if abort { &Doctor::Abort } else { &Doctor::Inspect })
            }
        },
    }
}
