//! `elenchos demo`: the real loop, on a small project with a bug in it.

use std::fs;
use std::path::Path;

use clap::builder::PossibleValuesParser;
use elenchos_agents::CommandAgent;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{RunState, storage_problem};
use elenchos_host::git::Git;
use elenchos_project::{AGENT_PRESETS, LOCAL_SETTINGS, Project};
use elenchos_report::run_text;
use elenchos_report::style::plain;
use elenchos_runner::git_problem;
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;
use crate::running::{execute, seal};

const TASK_FILE: &str = "task.json";
const SCRIPT_FILE: &str = "notes.js";
const FIXED_SCRIPT: &str = include_str!("notes.fixed.js");
const FILES: [(&str, &str); 5] = [
    (".gitignore", ".elenchos/\n"),
    ("index.html", include_str!("index.html")),
    (SCRIPT_FILE, include_str!("notes.js")),
    (TASK_FILE, include_str!("task.json")),
    ("notes_test.md", include_str!("steps.md")),
];

const INTRODUCTION: &str = "\
This notes app says \"Saved\", but loses the note when the page is reloaded.
Elenchos checks it in a real browser, and sends the failure to an agent.";
const SCRIPTED: &str = "The agent here is a script that applies a prepared fix, not a model. All else is real.";

#[derive(clap::Args)]
pub struct Args {
    /// Have a real agent make the repair, on your account with it
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(AGENT_PRESETS.map(|agent| agent.name)))]
    agent: Option<String>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let folder = tempfile::Builder::new().prefix("elenchos-demo-").tempdir();
    let folder = folder.map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
    write_project(folder.path()).map_err(|error| storage_problem(folder.path(), error))?;
    commit(context, folder.path()).await?;
    let project = Project::locate(folder.path(), None, None)?;
    let contract = seal(context, &project.root.join(TASK_FILE), &project)?;
    let agent = CommandAgent::configured(&project, args.agent.as_deref())?;

    let who = args.agent.map_or_else(|| SCRIPTED.to_owned(), |name| format!("The agent is your own {name}."));
    context.console.progress(&format!("{INTRODUCTION}\n{who}\n"));
    let record = execute(context, &contract, Some((&agent, Default::default()))).await?;
    // The project stays, so that the evidence can be looked at.
    let _ = folder.keep();
    context.console.progress("");
    context.console.result(&record, || {
        let place = if record.status == RunState::Verified { "Run that in" } else { "The demo is in" };
        format!(
            "{}\n{place} {}, where the paths above start.",
            run_text(&record, &project.root),
            plain(project.root.display())
        )
    });
    Ok(Exit::from(&record))
}

/// The demo's agent: this program again, under a hidden command.
pub fn apply_prepared_fix(context: &Context) -> Result<Exit, Problem> {
    let path = context.cwd.join(SCRIPT_FILE);
    if !fs::read_to_string(&path).is_ok_and(|script| FILES.contains(&(SCRIPT_FILE, &script))) {
        return Err(Problem::new(Code::Usage, "this is not the demo's project", "run `elenchos demo`"));
    }
    fs::write(&path, FIXED_SCRIPT).map_err(|error| storage_problem(&path, error))?;
    context.console.print("Applied the prepared fix: the note is now kept in localStorage.");
    Ok(Exit::Success)
}

fn write_project(folder: &Path) -> std::io::Result<()> {
    for (name, text) in FILES {
        fs::write(folder.join(name), text)?;
    }
    let program = std::env::current_exe()?;
    let program = program.to_string_lossy();
    let port = elenchos_host::ports::free_port()?.to_string();
    let settings = json!({
        "agent": { "provider": "demo script", "command": program, "args": ["demo-agent"] },
        "application": { "start": [program, "serve", ".", "--port", port], "url": format!("http://127.0.0.1:{port}") },
        // The only page is the demo's own.
        "verification": { "verifyBeforeImplement": true, "allowUnsandboxedBrowser": true },
    });
    let path = folder.join(LOCAL_SETTINGS);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, format!("{settings:#}\n"))
}

async fn commit(context: &Context, folder: &Path) -> Result<(), Problem> {
    let settings = ["user.name=Elenchos", "user.email=elenchos@localhost", "core.excludesFile=", "core.safecrlf=false"];
    let git = settings.into_iter().fold(Git::new(&context.launcher, folder), Git::with_setting);
    for args in [&["init"][..], &["add", "."], &["commit", "--no-gpg-sign", "--message", "Add the notes app"]] {
        git.call(args).run().await.map_err(git_problem)?;
    }
    Ok(())
}
