//! `elenchos show`: the journal of a run.

use std::path::PathBuf;

use elenchos_base::{Code, Place, Problem};
use elenchos_evidence::{JOURNAL_FILE, RunStore, read_journal};
use elenchos_report::{journal_lines, journal_text, run_text};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// A run's id, the start of one, or `latest`
    #[arg(default_value = "latest")]
    run: String,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let store = RunStore::new(context.recovered_project(args.config.as_deref()).await?.runs_folder());
    let record = store.load(&store.find(&args.run)?)?;
    let entries = read_journal(&record.directory).map_err(|error| {
        Problem::new(Code::RunUnreadable, error.to_string(), "restore the file, or delete the run's folder")
            .at(Place::file(record.directory.join(JOURNAL_FILE)))
    })?;
    let lines = journal_lines(&entries);
    let verdict = record.session.as_ref().map(|session| session.verdict);
    let json =
        json!({ "id": record.id, "kind": record.kind, "status": record.status, "verdict": verdict, "entries": lines });
    context.console.result(&json, || format!("{}\n\n{}", journal_text(&lines), run_text(&record, &context.cwd)));
    Ok(Exit::Success)
}
