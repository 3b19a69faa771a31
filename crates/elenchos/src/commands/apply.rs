//! `elenchos apply`: takes a verified run's change.

use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_evidence::{RunRecord, RunStore};
use elenchos_report::style::plain;
use elenchos_runner::{Applied, VerifiedChange};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// A run's id, the start of one, or `latest` for the last that `elenchos run` made
    run: String,
    /// Make a branch at the verified commit, and leave the working tree alone
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let project = context.recovered_project(args.config.as_deref()).await?;
    let record = RunStore::new(project.runs_folder()).load_agent_run(&args.run)?;
    let change = VerifiedChange::of(&context.launcher, &project.root, &record).await?;
    let mut document = json!({ "runId": record.id, "commit": change.commit(), "verifiedTree": record.verified_tree });
    let text = if let Some(branch) = &args.branch {
        change.to_branch(branch).await?;
        document["branch"] = json!(branch);
        format!("Made the branch {branch} at the verified commit {}.", change.commit())
    } else {
        let applied = change.to_working_tree(&context.cancel, |news| context.console.progress(&plain(news))).await?;
        let files: Vec<_> = applied.changed_files.iter().map(|path| path.to_string_lossy()).collect();
        document["changedFiles"] = json!(files);
        document["isVerifiedTree"] = json!(applied.is_verified_tree);
        document["keptCopies"] = json!(Vec::from_iter(applied.kept.iter().map(|path| path.to_string_lossy())));
        applied_text(&record, &applied)
    };
    context.console.result(&document, || plain(text));
    Ok(Exit::Success)
}

fn applied_text(record: &RunRecord, applied: &Applied) -> String {
    if applied.changed_files.is_empty() {
        return format!("Nothing to do: the working tree already has the change of {}.", record.id);
    }
    let files: String = applied.changed_files.iter().map(|path| format!("  {}\n", path.display())).collect();
    let standing = if applied.is_verified_tree {
        "Your files are now exactly those that were verified. Nothing is staged or committed."
    } else {
        "Your files have other changes too, which the run did not see. `elenchos verify` checks them together."
    };
    let kept = applied
        .kept
        .iter()
        .map(|copy| format!("\nA git filter strips part of your file, so its old version is kept: {}", copy.display()));
    format!("Applied {}:\n{files}{standing}{}", record.id, kept.collect::<String>())
}
