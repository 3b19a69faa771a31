//! `elenchos clean`: deletes old runs, with their refs and worktrees.

use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::Problem;
use elenchos_base::text::count;
use elenchos_evidence::{RunId, interrupted};
use elenchos_runner::{Pruning, Retention, Spared};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Keep the newest N runs [default: 10, or 0 with --older-than]
    #[arg(long, value_name = "N")]
    keep: Option<usize>,
    /// Delete only runs older than this, such as 12h or 7d. Without it, VERIFIED work is kept for 30 days
    #[arg(long, value_name = "AGE", value_parser = age)]
    older_than: Option<Duration>,
    /// Delete every finished run, VERIFIED work included
    #[arg(long, conflicts_with_all = ["keep", "older_than"])]
    all: bool,
    /// Say what would be deleted, and delete no run
    #[arg(long)]
    dry_run: bool,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let project = context.recovered_project(args.config.as_deref()).await?;
    let recent = Retention::Recent { newest: args.keep, younger_than: args.older_than };
    let pruning = Pruning::plan(&project, if args.all { Retention::Nothing } else { recent });
    if !args.dry_run {
        let removing = |id: &RunId| {
            if context.cancel.is_cancelled() {
                return Err(interrupted());
            }
            context.console.progress(&format!("deleting {id}"));
            Ok(())
        };
        pruning.carry_out(&context.launcher, &project, removing).await?;
    }
    let kept: Vec<_> = pruning.kept.iter().map(|(id, why)| json!({ "id": id, "reason": reason(*why).0 })).collect();
    let document = json!({ "dryRun": args.dry_run, "removed": pruning.removed, "kept": kept });
    context.console.result(&document, || text(&pruning, args.dry_run));
    Ok(Exit::Success)
}

/// Its name in JSON, and its words.
fn reason(why: Spared) -> (&'static str, &'static str) {
    match why {
        Spared::Live => ("live", "still going on"),
        Spared::Recent => ("recent", "recent"),
        Spared::Verified => ("verified", "VERIFIED in the last 30 days"),
        Spared::Unsaved => ("unsaved", "its worktree may hold work that is in no snapshot"),
        Spared::Unreadable => ("unreadable", "its record cannot be read"),
    }
}

fn text(pruning: &Pruning, dry_run: bool) -> String {
    let listed = pruning.removed.iter().filter(|_| dry_run).map(|id| format!("would delete {id}\n"));
    let notable = pruning.kept.iter().filter(|(_, why)| *why != Spared::Recent);
    let lines: String = listed.chain(notable.map(|(id, why)| format!("kept {id}: {}\n", reason(*why).1))).collect();
    let (removed, kept) = (pruning.removed.len(), pruning.kept.len());
    let verb = if dry_run { "Would delete" } else { "Deleted" };
    format!("{lines}{verb} {}, leaving {kept}.", count(removed, "run"))
}

fn age(text: &str) -> Result<Duration, String> {
    const UNITS: [(char, u64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let seconds = |(unit, seconds): &(char, u64)| text.strip_suffix(*unit)?.parse::<u64>().ok()?.checked_mul(*seconds);
    UNITS.iter().find_map(seconds).map(Duration::from_secs).ok_or("write a whole number and s, m, h, d or w".into())
}
