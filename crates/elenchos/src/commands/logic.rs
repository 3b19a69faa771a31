//! `elenchos logic`: checks a `.vrf` program.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use elenchos_base::{Code, Problem, text};
use elenchos_evidence::interrupted;
use elenchos_logic::{
    Binding, ErrorCaps, Exhausted, Failure, HumanOptions, Input, Limits, Situations, Source, check_in,
};
use elenchos_report::style::plain;
use elenchos_report::{problem_json, problem_text};
use elenchos_runner::logic::{Disk, LARGEST_FILE, cancellably};

use crate::context::Context;
use crate::exit::Exit;

const AFTER_HELP: &str =
    "Exit codes: 0 CONSISTENT; 1 WARNING or UNDERDETERMINED; 2 CONFLICT, or an error; 3 a limit was reached.";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Human,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A .vrf file, or - for standard input
    file: Option<PathBuf>,
    /// The program itself
    #[arg(long, value_name = "PROGRAM", conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    /// Also search the situations that no fact states, and report each smallest one in which rules clash (at most 100)
    #[arg(long)]
    scenarios: bool,
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Values of ports or atoms, as in "paid:true held:false", or of a number: "seats = 5:true"
    #[arg(long, value_name = "VALUES")]
    set: Vec<String>,
    /// A file of PROVIDE lines
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    /// Leave the ports out of the human report
    #[arg(long)]
    hide_params: bool,
    /// Show at most this many classes of syntax errors; 0 is all
    #[arg(long, value_name = "N", default_value = "0")]
    max_classes: usize,
    /// Show at most this many syntax errors of a class; 0 is all
    #[arg(long, value_name = "N", default_value = "0")]
    max_per_class: usize,
    /// Give up after this many conflicts of the SAT solver
    #[arg(long, value_name = "N")]
    max_conflicts: Option<u64>,
    /// Give up after this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it is not a number of seconds".into())
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let (console, is_json) = (&context.console, args.format == Format::Json || context.console.is_json());
    let disk = Disk::new(&context.cwd, None);
    let input = match input(args, context, &disk).await {
        Ok(input) => input,
        Err(problem) if is_json && !context.cancel.is_cancelled() => {
            console.print(&problem_json(&problem).to_string());
            console.progress(&problem_text(&problem, &context.cwd));
            return Ok(Exit::NoResult);
        }
        Err(problem) => return Err(problem),
    };
    let usual = Limits::default();
    let limits = Limits { time: args.timeout.unwrap_or(usual.time), max_conflicts: args.max_conflicts, ..usual };
    let situations = if args.scenarios { Situations::All } else { Situations::Stated };
    let failure = match cancellably(limits, &context.cancel, |limits| check_in(situations, input, limits)) {
        Ok(report) if is_json => {
            console.print_json_line(&report);
            return Ok(report.status.into());
        }
        Ok(report) => {
            console.print(&plain(report.human(HumanOptions { hides_ports: args.hide_params })));
            return Ok(report.status.into());
        }
        Err(failure) => failure,
    };
    let caps = ErrorCaps { classes: args.max_classes, per_class: args.max_per_class };
    console.progress(&plain(failure.text(caps)));
    let exit = match failure {
        Failure::Exhausted(Exhausted::Cancelled) => Exit::Interrupted,
        Failure::Exhausted(_) => Exit::Unfinished,
        Failure::Syntax { .. } | Failure::Invalid(_) => Exit::NoResult,
    };
    // `--json` always prints a document. `--format json` prints none where there is neither a verdict nor a mistake.
    if console.is_json() || is_json && exit == Exit::NoResult {
        console.print_json_line(&failure.json(caps));
    }
    Ok(exit)
}

async fn input<'a>(args: &Args, context: &Context, disk: &'a Disk<'_>) -> Result<Input<'a>, Problem> {
    let open = |path: &Path| {
        let found = context.path(path);
        disk.open(&if found == context.cwd.join(path) { path } else { &found }.to_string_lossy())
    };
    let program = match (&args.text, &args.file) {
        (Some(text), _) => Source::new("<text>", text),
        (None, Some(file)) if file == Path::new("-") => Source::new("<stdin>", standard_input(context).await?),
        (None, Some(file)) => open(file)?,
        // Exit code 0 would say CONSISTENT of a program that was piped in and never read.
        (None, None) => {
            let hint =
                "name a .vrf file, pass - to read standard input, or use --text; `elenchos logic --help` has more";
            return Err(Problem::new(Code::Usage, "no program is given", hint));
        }
    };
    let data = args.data.iter().map(|path| open(path)).collect::<Result<_, _>>()?;
    let bindings = args.set.iter().map(|values| bindings(values)).collect::<Result<Vec<_>, _>>()?.concat();
    Ok(Input { program, files: disk, bindings, data })
}

/// Reads on a thread of its own, since the runtime would wait for a blocked read when it shuts down.
async fn standard_input(context: &Context) -> Result<String, Problem> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(std::io::stdin().take(LARGEST_FILE + 1).read_to_end(&mut bytes).map(|_| bytes))
    });
    let bytes = context.cancel.run_until_cancelled(receiver).await.and_then(Result::ok).ok_or_else(interrupted)?;
    let text =
        bytes.ok().filter(|bytes| bytes.len() as u64 <= LARGEST_FILE).and_then(|bytes| text::decode(&bytes).ok());
    text.ok_or_else(|| {
        Problem::new(
            Code::FileNotText,
            "standard input is not text of at most 64 MB",
            "pipe in a .vrf program as UTF-8",
        )
    })
}

/// `a:true order paid: false`. A key is all that stands between the last value and the next colon.
fn bindings(text: &str) -> Result<Vec<Binding>, Problem> {
    let malformed =
        || Problem::new(Code::Usage, format!("--set cannot read `{text}`"), "write it as \"name:true other:false\"");
    let (mut bindings, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (key, after) = rest.split_once(':').ok_or_else(malformed)?;
        let after = after.trim_start();
        let (value, after) = after.split_once(|it: char| it.is_whitespace() || it == ',').unwrap_or((after, ""));
        bindings.push(Binding {
            key: key.to_owned(),
            value: Some(value.parse().map_err(|_| malformed())?),
            origin: "CLI".into(),
        });
        rest = after.trim_start();
    }
    Ok(bindings)
}
