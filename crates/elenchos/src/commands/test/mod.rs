//! `elenchos test`: runs test files against an application. It needs no task, no git and no settings.

mod output;
mod watch;

use std::path::{Path, PathBuf};

use clap::value_parser;
use elenchos_base::paths::relative_within;
use elenchos_base::{Code, Problem};
use elenchos_contract::find_tests;
use elenchos_evidence::{RunKind, RunRecord, RunStore, Shard, ShardRecord};
use elenchos_project::{AppUrl, CommandLine, Project};
use elenchos_report::style::short_path;
use elenchos_report::warning_text;
use elenchos_verifier::{CdpEndpoint, Debugger, Selection, Suite, SuiteResult, TestInput, TestOptions, Verifier};
use output::Output;

use super::init::{self, Need};
use crate::context::Context;
use crate::exit::Exit;
use crate::variables::VariableArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Test files, or folders to search for *_test.md [default: the working directory]
    paths: Vec<PathBuf>,
    /// The application's address. Without --start, it must be running already
    #[arg(long)]
    url: Option<String>,
    /// The command that starts the application [default: that of the settings, unless --url is given]
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Only tests with any of these tags
    #[arg(long, value_name = "TAG,…", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only tests whose path, or one of whose headings, matches this regular expression
    #[arg(long, value_name = "PATTERN")]
    grep: Option<String>,
    /// Only tests that did not pass the last time they ran
    #[arg(long)]
    failed: bool,
    /// Only part K of N of the selected tests, for one machine of several
    #[arg(long, value_name = "K/N", conflicts_with = "failed")]
    shard: Option<Shard>,
    /// Keep running, and test again whenever a file is saved
    #[arg(long, conflicts_with_all = ["failed", "shard"])]
    watch: bool,
    /// Run N tests at once, even if they share data. By default, only tests that load just static files overlap
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=64))]
    jobs: Option<u16>,
    /// Run each test N times. One whose results differ is flaky, and does not pass
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// Fail a test during which the application throws, replies with 5xx or shows an error overlay
    #[arg(long)]
    strict: bool,
    /// Replace the reference screenshots of `looks like` checks that are missing or differ
    #[arg(long)]
    update_pictures: bool,
    #[command(flatten)]
    variables: VariableArgs,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    /// Keep a picture of every action, for the report to step through
    #[arg(long)]
    trace: bool,
    /// Stop at a failure with the window open, and take sentences at a prompt
    #[arg(long, conflicts_with_all = ["watch", "jobs", "ndjson"])]
    debug: bool,
    /// Use the browser that is running at this http:// or ws:// DevTools address
    #[arg(long, value_name = "URL")]
    cdp_endpoint: Option<String>,
    /// Also write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print events as they happen, one JSON object a line
    #[arg(long)]
    ndjson: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    if args.watch {
        set_up_if_needed(&args, context).await?;
        return watch::run(&args, context).await;
    }
    let output = Output::begin(context, args.ndjson, args.junit.as_deref())?;
    match run_suite(&args, context, &output).await {
        Ok(Ran::Suite(suite)) => output.finish(Ok(*suite)),
        Ok(Ran::EmptyShard(record)) => output.finish_empty(&record),
        Err(problem) => output.finish(Err(problem)),
    }
}

enum Ran {
    Suite(Box<SuiteResult>),
    EmptyShard(Box<RunRecord>),
}

async fn run_suite(args: &Args, context: &Context, output: &Output<'_>) -> Result<Ran, Problem> {
    set_up_if_needed(args, context).await?;
    let project = context.project(args.config.as_deref())?;
    let (debugger, questions) = Debugger::new();
    let suite = load_suite_with(args.debug.then_some(debugger), args, context, &project)?;
    warn_of_reset(args, context, &project);
    if let Some(shard) = suite.shard.as_ref().filter(|shard| shard.is_empty()) {
        let store = RunStore::new(project.runs_folder());
        return store.record_empty_shard(RunKind::Test, &project.config_path, shard).map(Box::new).map(Ran::EmptyShard);
    }
    let running = suite.run(|journal, command| output.watch(journal, command));
    tokio::select! {
        ran = running => ran.map(Box::new).map(Ran::Suite),
        never = output.answer(questions) => match never {},
    }
}

/// A project with no settings gets them if a test needs the application, and nothing says where that is.
async fn set_up_if_needed(args: &Args, context: &Context) -> Result<(), Problem> {
    let Ok(project) = context.project(args.config.as_deref()) else { return Ok(()) };
    if !project.sources.is_empty() || args.url.is_some() || args.start.is_some() {
        return Ok(());
    }
    let lacks_address = |suite: Suite| {
        let obstacles = suite.tests.iter().filter_map(TestInput::file).flat_map(|test| suite.verifier.obstacles(test));
        obstacles.into_iter().any(|problem| problem.code == Code::NoUrl)
    };
    if load_suite(args, context, &project).is_ok_and(lacks_address) {
        init::on_first_use(Need::Application, context).await?;
    }
    Ok(())
}

fn warn_of_reset(args: &Args, context: &Context, project: &Project) {
    if test_options(args, project).is_ok_and(|options| Some(options.jobs_at_once()) < options.jobs) {
        context.console.progress(&warning_text("tests run one at a time, since `application.reset` is set"));
    }
}

/// The files and folders in which tests are looked for.
fn places(args: &Args, context: &Context) -> Vec<PathBuf> {
    let here = [PathBuf::from(".")];
    let paths = if args.paths.is_empty() { &here[..] } else { &args.paths };
    paths.iter().map(|path| context.path(path)).collect()
}

fn load_suite<'a>(args: &Args, context: &'a Context, project: &'a Project) -> Result<Suite<'a>, Problem> {
    load_suite_with(None, args, context, project)
}

fn load_suite_with<'a>(
    debugger: Option<Debugger>,
    args: &Args,
    context: &'a Context,
    project: &'a Project,
) -> Result<Suite<'a>, Problem> {
    let options = TestOptions { debugger, ..test_options(args, project)? };
    let selection = Selection::new(&args.tags, args.grep.as_deref(), args.failed)?;
    let variables = args.variables.load(context, &context.cwd)?;

    let found = find_tests(&places(args, context))?;
    let found: Vec<&Path> = found.iter().map(|path| short_path(path, &context.cwd)).collect();
    let store = RunStore::new(project.runs_folder());
    let tests = selection.apply(TestInput::load_all(&found, &variables), &store)?;
    let load = |path: &Path| TestInput::load(short_path(path, &context.cwd), &variables);
    let setup = project.settings.verification.setup_test.as_ref().map(|path| load(&project.root.join(path)));
    let (tests, shard) = match args.shard {
        Some(shard) => {
            let (part, record) = take_shard(shard, tests, setup.as_ref(), &context.cwd, &project.root);
            (part, Some(record))
        }
        None => (tests, None),
    };

    let variables = args.variables.are_given().then_some(variables);
    let mut verifier = Verifier::builtin(&context.launcher, TestOptions { variables, ..options });
    if !shard.as_ref().is_some_and(ShardRecord::is_empty) {
        verifier = verifier.chosen_for(tests.iter().filter_map(TestInput::file), project, &context.cwd)?;
    }
    Ok(Suite { project, verifier, setup, tests, criteria: &[], shard, cancel: &context.cancel })
}

fn take_shard(
    shard: Shard,
    mut tests: Vec<TestInput>,
    setup: Option<&TestInput>,
    cwd: &Path,
    root: &Path,
) -> (Vec<TestInput>, ShardRecord) {
    // Every shard runs the set-up test, so it is dealt to none.
    if tests.len() > 1 {
        let setup = setup.map(TestInput::id);
        tests.retain(|test| Some(test.id()) != setup);
    }
    shard.take(tests, |test| {
        let path = relative_within(root, &cwd.join(test.path())).unwrap_or_else(|| test.path().to_owned());
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    })
}

fn test_options(args: &Args, project: &Project) -> Result<TestOptions, Problem> {
    let allow_remote = project.settings.application.allow_remote_url;
    Ok(TestOptions {
        url: args.url.as_deref().map(|url| AppUrl::parse(url, allow_remote)).transpose()?,
        cdp_endpoint: args.cdp_endpoint.as_deref().map(|url| CdpEndpoint::parse(url, allow_remote)).transpose()?,
        start: args.start.as_deref().map(CommandLine::parse).transpose()?,
        headed: args.headed || args.debug,
        trace: args.trace,
        strict: args.strict,
        update_pictures: args.update_pictures,
        jobs: args.jobs.map(usize::from),
        rounds: args.repeat.into(),
        ..(&project.settings).into()
    })
}
