//! `elenchos audit`: whether a run, or each run of a pack, is as Elenchos left it.

use std::path::{Path, PathBuf};

use elenchos_base::paths::resolve;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Audit, JOURNAL_FILE, Pack, PackError, PublicKey, RunId, RunRecord, RunStore, Standing, Trust};
use elenchos_host::git::Git;
use elenchos_report::style::plain;
use elenchos_report::{audit_json, audit_text, standing_text};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;
use crate::keys::KeyArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A run's id, the start of one, `latest`, a run's folder, or a pack
    #[arg(value_name = "RUN|PACK")]
    subject: String,
    #[command(flatten)]
    keys: KeyArgs,
    /// Fail unless this git revision's tree is the one that was verified
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// What an argument that names runs stands for.
pub enum Subject {
    /// One of the project's runs.
    Name,
    Folder(PathBuf),
    Pack(PathBuf),
}

impl Subject {
    pub fn of(argument: &str, context: &Context) -> Result<Self, Problem> {
        let path = context.path(Path::new(argument));
        // A file of the project cannot stand in for its last run.
        if argument == "latest" {
            Ok(Self::Name)
        } else if path.is_file() {
            Ok(Self::Pack(path))
        } else if [JOURNAL_FILE, "run.json"].iter().any(|name| path.join(name).exists()) {
            Ok(Self::Folder(resolve(&path).unwrap_or(path)))
        } else if path.extension().is_some_and(|_| !argument.is_empty()) {
            let message = format!("{argument} is neither a pack nor a run's folder");
            Err(Problem::new(Code::FileNotFound, message, "check the path"))
        } else {
            Ok(Self::Name)
        }
    }
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let named = args.keys.load(context)?;
    // Asked late, since recovering a run may make the user's first key.
    let trust = || Trust::Keys(named.clone().unwrap_or_else(|| PublicKey::own().into_iter().collect()));
    let mut audits = match Subject::of(&args.subject, context)? {
        Subject::Name => vec![Audit::of(&run_folder(args, context).await?, &trust())?],
        Subject::Folder(folder) => vec![Audit::of(&folder, &trust())?],
        Subject::Pack(path) => match Pack::open(&path) {
            Ok(pack) => pack.folders().map(|folder| Audit::of(&folder, &trust())).collect::<Result<_, _>>()?,
            Err(PackError::Unreadable(problem)) => return Err(problem),
            Err(PackError::Altered(why)) => {
                let document = json!({ "status": Standing::Altered, "reason": why, "runs": [] });
                let text =
                    || format!("{}  {}: {}", standing_text(Standing::Altered), plain(&args.subject), plain(&why));
                context.console.result(&document, text);
                return Ok(Exit::Failed);
            }
        },
    };

    if let Some(revision) = &args.against {
        let tree = tree_of(revision, context).await?;
        let has_work = !audits.iter().all(is_empty_shard);
        let with_work = audits.iter_mut().filter(|audit| !(has_work && is_empty_shard(audit)));
        with_work.for_each(|audit| audit.compare_tree(revision, &tree));
    }
    let worst = audits.iter().filter_map(Audit::worst).max_by_key(|check| check.status);
    let standing = worst.map_or(Standing::Unknown, |check| check.status);
    let reason = worst.filter(|_| standing != Standing::Intact).map(|check| &check.detail);
    let runs: Vec<_> = audits.iter().map(audit_json).collect();
    let text = || audits.iter().map(audit_text).collect::<Vec<_>>().join("\n\n");
    context.console.result(&json!({ "status": standing, "reason": reason, "runs": runs }), text);
    Ok(match standing {
        Standing::Intact => Exit::Success,
        Standing::Altered | Standing::OtherTree => Exit::Failed,
        Standing::Unknown => Exit::NoResult,
    })
}

fn is_empty_shard(audit: &Audit) -> bool {
    audit.record.as_ref().is_some_and(RunRecord::is_empty_shard)
}

async fn run_folder(args: &Args, context: &Context) -> Result<PathBuf, Problem> {
    let runs = context.recovered_project(args.config.as_deref()).await?.runs_folder();
    // The store does not list a run whose record was removed.
    let named = RunId::try_from(args.subject.clone()).ok().filter(|id| runs.join(id.as_str()).is_dir());
    let id = named.map_or_else(|| RunStore::new(&runs).find(&args.subject), Ok)?;
    Ok(runs.join(id.as_str()))
}

async fn tree_of(revision: &str, context: &Context) -> Result<String, Problem> {
    let folder = context.cwd.join(context.repo.as_deref().unwrap_or(Path::new("")));
    let git = Git::new(&context.launcher, folder).with_env("GIT_NO_REPLACE_OBJECTS", "1");
    let ask = git.call(["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")]);
    let unknown = |why: String| {
        let hint = "name a commit, branch or tag, in the repository that has it or with --repo";
        Problem::new(Code::RevisionUnknown, format!("`{revision}` cannot be looked up: {why}"), hint)
    };
    let tree = ask.optional_text().await.map_err(|error| unknown(error.to_string()))?;
    tree.ok_or_else(|| unknown("git does not know this revision".to_owned()))
}
