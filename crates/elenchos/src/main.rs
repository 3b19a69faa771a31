//! The `elenchos` program: arguments, wiring and exit codes. It decides nothing itself.

mod cli;
mod commands;
mod console;
mod context;
mod drafting;
mod exit;
mod help;
mod jobs;
mod keys;
mod log;
mod running;
mod signals;
mod variables;

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use elenchos_base::{Code, Problem};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::cli::Cli;
use crate::console::Console;
use crate::context::Context;
use crate::exit::Exit;
use crate::signals::cancel_on_signals;

fn main() -> ExitCode {
    elenchos_host::supervise_if_asked();
    elenchos_host::return_large_blocks();
    let began = Instant::now();
    let cancel = CancellationToken::new();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    // Before all else, so that even an early Ctrl-C lets a stream of events end as it has promised.
    runtime.iter().for_each(|runtime| runtime.block_on(async { cancel_on_signals(&cancel) }));
    let (cli, name) = match Cli::parse_with_name() {
        Ok(parsed) => parsed,
        Err(error) => return cli::report_usage(&error).into(),
    };
    let console = Console::new(cli.json);
    let exit = run(cli, &console, runtime, cancel).unwrap_or_else(|problem| {
        console.problem(&problem);
        Exit::NoResult
    });
    if name != "telemetry" {
        elenchos_project::telemetry::record(&name, began.elapsed());
    }
    exit.into()
}

fn run(cli: Cli, console: &Console, runtime: io::Result<Runtime>, cancel: CancellationToken) -> Result<Exit, Problem> {
    log::start(cli.verbose, console)?;
    let runtime = runtime.map_err(|error| {
        Problem::new(Code::System, format!("cannot start: {error}"), "free some memory or file handles, and try again")
    })?;
    runtime.block_on(async {
        let context = Context::new(console.clone(), cli.repo, cancel)?;
        match commands::run(cli.command, &context).await {
            Err(_) if context.cancel.is_cancelled() => Ok(Exit::Interrupted),
            result => result,
        }
    })
}
