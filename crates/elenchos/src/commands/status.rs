//! `elenchos status`: the runs of a project, or one of them.

use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_evidence::{RunId, RunRecord, RunStore};
use elenchos_host::parallel;
use elenchos_report::style::{FAINT, paint};
use elenchos_report::{RunSummary, run_list_text, run_text, warning_text};
use serde::Serialize;

use crate::context::Context;
use crate::exit::Exit;

/// So that the newest run, which comes first, stays on the screen.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A run's id, the start of one, or `latest`; without it, the runs are listed
    run: Option<String>,
    /// List every run, as --json does, and not only the newest 20
    #[arg(long, conflicts_with = "run")]
    all: bool,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let store = RunStore::new(context.recovered_project(args.config.as_deref()).await?.runs_folder());
    match &args.run {
        Some(name) => {
            let record = store.load(&store.find(name)?)?;
            context.console.result(&record, || run_text(&record, &context.cwd));
        }
        None if context.console.is_json() => {
            let runs = read_each(&store, &store.ids(), context, RunSummary::from);
            context.console.result(&Listed { runs }, String::new);
        }
        None => {
            let ids = store.ids();
            let (shown, older) = ids.split_at(if args.all { ids.len() } else { ids.len().min(MOST_SHOWN) });
            context.console.print(&run_list_text(&read_each(&store, shown, context, |record| record)));
            if !older.is_empty() {
                context.console.print(&paint(FAINT, format!("and {} older; --all lists them", older.len())));
            }
        }
    }
    Ok(Exit::Success)
}

#[derive(Serialize)]
struct Listed {
    runs: Vec<RunSummary>,
}

/// On all cores. One damaged record does not hide the others.
fn read_each<T: Send>(store: &RunStore, ids: &[RunId], context: &Context, keep: fn(RunRecord) -> T) -> Vec<T> {
    let warn = |problem: &Problem| context.console.progress(&warning_text(&problem.message));
    parallel::map(ids, |id| store.load(id).inspect_err(warn).ok().map(keep)).into_iter().flatten().collect()
}
