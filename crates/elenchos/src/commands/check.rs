//! `elenchos check`: did the change break anything? It needs no task and no test.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::value_parser;
use elenchos_base::text::count;
use elenchos_base::{Code, Place, Problem};
use elenchos_evidence::storage_problem;
use elenchos_report::style::{plain, short_path};
use elenchos_report::{check_json, run_text};
use elenchos_runner::{Check, saved_tests_of};
use elenchos_verifier::ExploreOptions;
use serde_json::json;

use super::init::Need;
use crate::context::Context;
use crate::exit::Exit;
use crate::running::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The commit to compare with [default: the merge base with the default branch, or else HEAD]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How long pages are explored. Starting the application, tests and checks do not count
    #[arg(long, value_name = "SECONDS", default_value_t = Check::BUDGET_SECONDS, value_parser = value_parser!(u32).range(1..=86_400))]
    budget: u32,
    /// Also submit forms and send other writes. They go to copies of your databases
    #[arg(long)]
    submit: bool,
    /// Keep what was explored as tests in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(Args { base, budget, submit, save, config }: Args, context: &Context) -> Result<Exit, Problem> {
    let folder = save.map(|folder| context.start_folder().join(folder));
    if let Some(file) = folder.as_ref().filter(|folder| folder.exists() && !folder.is_dir()) {
        return Err(Problem::new(Code::Usage, "--save needs a folder", "name another").at(Place::file(file)));
    }
    let project = context.set_up_project(config.as_deref(), Need::Application).await?;
    let budget = Duration::from_secs(budget.into());
    let check = Check { base, exploring: ExploreOptions { budget, may_write: submit, saves_tests: folder.is_some() } };
    let progress = Progress::begin(context);
    let record = check.run(&project, &context.launcher, &context.cancel, &|journal| progress.watch(journal)).await?;
    drop(progress);

    let (mut document, mut text) = (check_json(&record), run_text(&record, &context.cwd));
    if let Some(folder) = folder {
        let (saved, kept) =
            copy_new(&saved_tests_of(&record), &folder).map_err(|error| storage_problem(&folder, error))?;
        text += &plain(format!(
            "\n\nSaved {} in {}.",
            count(saved.len(), "test"),
            short_path(&folder, &context.cwd).display()
        ));
        if kept > 0 {
            text += &format!(" {kept} more had the name of a file that is there, and that file was left alone.");
        }
        document["savedTests"] = json!(saved);
    }
    context.console.progress("");
    context.console.result(&document, || text);
    Ok((&record).into())
}

/// Returns the files that were written, and how many were there already.
fn copy_new(from: &Path, to: &Path) -> io::Result<(Vec<String>, usize)> {
    let (mut saved, mut kept) = (Vec::new(), 0);
    for entry in fs::read_dir(from).into_iter().flatten() {
        let entry = entry?;
        fs::create_dir_all(to)?;
        let (path, text) = (to.join(entry.file_name()), fs::read(entry.path())?);
        match fs::File::create_new(&path).and_then(|mut file| file.write_all(&text)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => kept += 1,
            written => written.map(|()| saved.push(path.display().to_string()))?,
        }
    }
    saved.sort();
    Ok((saved, kept))
}
