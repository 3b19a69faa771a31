//! One module a command, each with its `Args` and its `run`.

mod apply;
mod approve;
mod assurance;
mod audit;
mod author;
mod batch;
mod check;
mod clean;
mod compare;
mod completions;
mod connect;
mod demo;
mod doctor;
mod hook;
pub mod init;
mod install_browser;
mod lint;
mod logic;
mod man_pages;
mod mcp;
mod record;
mod report;
mod resolve;
mod run;
mod schema;
mod sentence;
mod serve;
mod show;
mod status;
mod telemetry;
mod test;
mod try_out;

use clap::Subcommand;
use elenchos_base::Problem;

use crate::context::Context;
use crate::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// See the whole loop on a small example: a failure, a repair and a pass
    Demo(demo::Args),
    #[command(hide = true)]
    DemoAgent,
    #[command(hide = true)]
    ReadPdf,
    #[command(hide = true)]
    ManPages(man_pages::Args),
    #[command(hide = true)]
    KeepSession(try_out::KeepArgs),
    /// Detect the project and write its settings
    Init(init::Args),
    /// Check the machine, the settings and a task, and say what to do next
    Doctor(doctor::Args),
    /// Download a headless browser for tests to run in
    InstallBrowser,
    /// Register the MCP server with a coding agent, and give it a skill
    Connect(connect::Args),
    /// Serve a folder of static files on this machine only
    Serve(serve::Args),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Args),
    /// Print the JSON Schema of a task, of the settings or of a run record
    Schema(schema::Args),
    /// Write a task's test, from its criteria or with a model
    Author(author::Args),
    /// Write a test by using the application in a window
    Record(record::Args),
    /// Have a model reword the sentences that cannot be read, and save its wording
    Resolve(resolve::Args),
    /// Run plain-English tests against an application
    Test(test::Args),
    /// Do and check things in the application, in a session that stays open between commands
    Try(try_out::Args),
    /// Show how each sentence of a test is read, without running it
    Lint(lint::Args),
    /// Find contradictions and gaps in facts and principles, written in the .vrf language
    Logic(logic::Args),
    /// Review a task and its test, and approve them so that an agent's session can be VERIFIED
    Approve(approve::Args),
    /// Find what your change broke, with no task or test: compare the application with and without it
    Check(check::Args),
    /// Check the current files against tasks, with no agent
    Verify(run::VerifyArgs),
    /// Have an agent do a task in a copy of the project, verify it, and send failures back
    Run(run::Args),
    /// Give one task to several agents at once, and rank what they make
    Compare(compare::Args),
    /// Import requirements documents, review what was found in them, and share the result
    Context(assurance::context::Args),
    /// Design criteria, tests and a task from a use-case
    Design(assurance::design::Args),
    /// Show which criteria are designed, proven, failing or stale
    Cover(assurance::cover::Args),
    /// Bring use-cases and their tests in line with requirements that have changed
    Maintain(assurance::maintain::Args),
    /// List the runs, or show one
    Status(status::Args),
    /// List everything that happened in a run, and who reported it
    Show(show::Args),
    /// Write a report: HTML, Markdown, JUnit, a badge, a GIF, JSON or a signed archive (pack)
    Report(report::Args),
    /// Put a verified run's change into the working tree, or on a branch
    Apply(apply::Args),
    /// Check that a run's evidence is unaltered and supports its verdict
    Audit(audit::Args),
    /// Delete old runs, with their refs and worktrees
    Clean(clean::Args),
    /// What a coding agent calls from its own loop; `connect --task` sets it up
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Keep local counts and timings, or show them; off unless you turn it on
    Telemetry(telemetry::Args),
    /// Serve the verification tools to a coding agent, over standard input and output
    Mcp,
}

pub async fn run(command: Command, context: &Context) -> Result<Exit, Problem> {
    match command {
        Command::Demo(args) => demo::run(args, context).await,
        Command::DemoAgent => demo::apply_prepared_fix(context),
        Command::ReadPdf => assurance::intake::read_pdf(context),
        Command::Init(args) => init::run(args, context).await,
        Command::Doctor(args) => doctor::run(&args, context).await,
        Command::InstallBrowser => install_browser::run(context).await,
        Command::Serve(args) => serve::run(args, context).await,
        Command::Completions(args) => Ok(completions::run(&args, context)),
        Command::Schema(args) => Ok(schema::run(&args, context)),
        Command::ManPages(args) => man_pages::run(&args, context),
        Command::Test(args) => test::run(args, context).await,
        Command::Try(args) => try_out::run(args, context).await,
        Command::KeepSession(args) => try_out::keep(args, context).await,
        Command::Author(args) => author::run(args, context).await,
        Command::Record(args) => record::run(args, context).await,
        Command::Resolve(args) => resolve::run(args, context).await,
        Command::Lint(args) => lint::run(args, context),
        Command::Approve(args) => approve::run(args, context).await,
        Command::Connect(args) => connect::run(args, context).await,
        Command::Hook(hook::Hook::Stop) => Ok(hook::stop(context).await),
        Command::Telemetry(args) => telemetry::run(&args, context),
        Command::Logic(args) => logic::run(&args, context).await,
        Command::Check(args) => check::run(args, context).await,
        Command::Verify(args) => run::verify(args, context).await,
        Command::Run(args) => run::run(args, context).await,
        Command::Compare(args) => compare::run(args, context).await,
        Command::Context(args) => assurance::context::run(args, context).await,
        Command::Design(args) => assurance::design::run(args, context).await,
        Command::Cover(args) => assurance::cover::run(args, context).await,
        Command::Maintain(args) => assurance::maintain::run(args, context).await,
        Command::Status(args) => status::run(&args, context).await,
        Command::Show(args) => show::run(&args, context).await,
        Command::Report(args) => report::run(&args, context).await,
        Command::Audit(args) => audit::run(&args, context).await,
        Command::Clean(args) => clean::run(args, context).await,
        Command::Mcp => mcp::run(context).await,
        Command::Apply(args) => apply::run(args, context).await,
    }
}
