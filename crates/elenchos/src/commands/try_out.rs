//! `elenchos try`: sentences in a session that stays open between commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Status, interrupted};
use elenchos_mcp::door::{Answer, Door, Opening, Request};
use elenchos_report::style::plain;

use super::init::Need;
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Actions and checks, as in a test
    #[arg(required_unless_present_any = ["look", "shot", "export", "end", "url"])]
    sentences: Option<String>,
    /// Print the page
    #[arg(long)]
    look: bool,
    /// Save a picture of the page, as a PNG
    #[arg(long, value_name = "FILE")]
    shot: Option<PathBuf>,
    /// Save what was done and checked so far as a new _test.md
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Close the session, and stop the application
    #[arg(long)]
    end: bool,
    /// Start at this address, using the server that is running there if there is one
    #[arg(long)]
    url: Option<String>,
    /// Start a session that may read or upload this file or folder
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
    /// When starting a session, close it after this many idle seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 900, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    idle: u64,
}

#[derive(clap::Args)]
pub struct KeepArgs {
    root: PathBuf,
    idle: u64,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let Args { sentences, look, shot, export, end, url, scope, idle } = args;
    let [shot, export] = [shot, export].map(|path| path.map(|it| context.cwd.join(it)));
    let scope = scope.iter().map(|it| context.cwd.join(it).to_string_lossy().into_owned()).collect();
    let request = Request { opening: Opening { url, scope }, sentences, look, shot, export, end };
    let root = context.project(None)?.root;
    let door = Door::of(&root)?;
    if !door.is_kept() {
        if request.export.is_some() && request.sentences.is_none() {
            return Err(Problem::new(Code::ExportRefused, "no session is open", "try some sentences first"));
        }
        if end && request.sentences.is_none() && !look && request.shot.is_none() {
            return Ok(print(&Answer { status: Status::Pass, lines: vec!["no session is open".into()] }, context));
        }
        if request.opening.url.is_none() {
            context.set_up_project(None, Need::Application).await?;
        }
        context.console.progress("Opening the application. It stays open until `elenchos try --end`.");
        start_keeper(&root, idle).map_err(|error| {
            Problem::new(Code::System, format!("the session cannot be started: {error}"), "try again")
        })?;
    }
    let answer = context.cancel.run_until_cancelled(door.ask(&request)).await.ok_or_else(interrupted)??;
    Ok(print(&answer, context))
}

pub async fn keep(args: KeepArgs, context: &Context) -> Result<Exit, Problem> {
    Door::of(&args.root)?.keep(context.launcher.clone(), Duration::from_secs(args.idle), &context.cancel).await?;
    Ok(Exit::Success)
}

fn print(answer: &Answer, context: &Context) -> Exit {
    let lines = || Vec::from_iter(answer.lines.iter().flat_map(|it| it.lines()).map(|it| plain(it).to_string()));
    context.console.result(answer, || if answer.lines.is_empty() { "ok".into() } else { lines().join("\n") });
    answer.status.into()
}

/// It has to outlive this command, so no launcher starts it. All that it starts in turn ends with it.
fn start_keeper(root: &Path, idle: u64) -> std::io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("keep-session").arg(root).arg(idle.to_string()).current_dir(root);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const WITH_NO_WINDOW_IN_A_NEW_GROUP: u32 = 0x0800_0200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, WITH_NO_WINDOW_IN_A_NEW_GROUP);
    }
    command.spawn().map(drop)
}
