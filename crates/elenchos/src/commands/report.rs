//! `elenchos report`: runs as a page, a comment, JUnit, a badge, a film, JSON or a pack.

mod inputs;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use elenchos_base::paths::write_atomically;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{RunState, write_pack};
use elenchos_project::Project;
use elenchos_report::style::{plain, short_path};
use elenchos_report::{Document, Format, ReportedRun, warning_text};
use elenchos_verifier::redactor_for;
use inputs::Inputs;
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;
use crate::keys::KeyArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Each a run's id, the start of one, `latest`, a run's folder, or a pack
    #[arg(default_value = "latest", value_name = "RUN|PACK")]
    runs: Vec<String>,
    /// By default, the extension of --output decides; without that, markdown on a terminal and html elsewhere
    #[arg(long, short)]
    format: Option<Choice>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the report. Without --output, it is kept in the run's folder
    #[arg(long)]
    open: bool,
    /// Exit with 0 if all the runs passed, 1 if any failed, and 2 otherwise
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    keys: KeyArgs,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Choice {
    /// One page that works offline
    Html,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
    /// XML for a CI system
    Junit,
    /// A small SVG picture of the verdict
    Badge,
    /// A short captioned film, for a pull request
    Gif,
    /// The records, and one status for all
    Json,
    /// One zip file with all the evidence, for `audit` and for merging
    Pack,
}

impl Choice {
    /// `None` for what is no text.
    fn format(self) -> Option<Format> {
        Some(match self {
            Self::Html => Format::Html,
            Self::Markdown => Format::Markdown,
            Self::Junit => Format::Junit,
            Self::Badge => Format::Badge,
            Self::Json => Format::Json,
            Self::Gif | Self::Pack => return None,
        })
    }

    /// The usual one comes first.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Html => &["html", "htm"],
            Self::Markdown => &["md", "markdown"],
            Self::Junit => &["xml"],
            Self::Badge => &["svg"],
            Self::Gif => &["gif"],
            Self::Json => &["json"],
            Self::Pack => &["zip", "pack"],
        }
    }

    /// `report.md` is taken: a session writes its own.
    fn file_name(self) -> String {
        format!("{}.{}", if self == Self::Markdown { "comment" } else { "report" }, self.extensions()[0])
    }

    fn of_file(path: &Path) -> Result<Self, Problem> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let choices = Self::value_variants();
        choices.iter().copied().find(|it| it.extensions().contains(&extension.as_str())).ok_or_else(|| {
            let endings: Vec<_> = choices.iter().map(|it| format!(".{}", it.extensions()[0])).collect();
            Problem::new(
                Code::Usage,
                format!("the name {} does not say which format is wanted", path.display()),
                format!("pass --format, or end it in one of {}", endings.join(", ")),
            )
        })
    }
}

impl Args {
    /// `-` is standard output.
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn choice(&self, wants_json: bool) -> Result<Choice, Problem> {
        let takes_stdout = wants_json && self.file().is_none() && !self.open;
        match (self.format, self.file()) {
            (None | Some(Choice::Json), _) if takes_stdout => Ok(Choice::Json),
            _ if takes_stdout => Err(Problem::new(
                Code::Usage,
                "--json and --format both want standard output",
                "leave --json out, or pass --output",
            )),
            (Some(choice), _) => Ok(choice),
            (None, Some(file)) => Choice::of_file(file),
            (None, None) if !self.open && std::io::stdout().is_terminal() => Ok(Choice::Markdown),
            (None, None) => Ok(Choice::Html),
        }
    }
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let choice = args.choice(context.console.is_json())?;
    let project = context.recovered_project(args.config.as_deref()).await?;
    let inputs = Inputs::open(&args.runs, args.keys.load(context)?, &project, context)?;
    let secrets = redactor_for([], &project);
    let runs =
        inputs.with_results().map(|(record, folder)| ReportedRun::open(record.clone(), folder.clone(), &secrets));
    let document = Document { runs: runs.collect(), missing: inputs.gaps().iter().map(ToString::to_string).collect() };
    document.missing.iter().for_each(|what| context.console.progress(&warning_text(what)));
    let content = match choice.format() {
        Some(format) => format!("{}\n", document.render(format)?.trim_end()).into_bytes(),
        None if choice == Choice::Gif => document.film()?,
        None => write_pack(&inputs.runs)?,
    };
    let exit = exit_of(&document, args.check);
    let path = match args.file() {
        Some(file) => context.cwd.join(file),
        None if args.open => home_of(&document, &project).join(choice.file_name()),
        None => return print(&content, choice, context).map(|()| exit),
    };
    write(&path, &content)?;
    let ids: Vec<_> = document.runs.iter().map(|run| &run.record.id).collect();
    let receipt = json!({ "path": path.to_string_lossy(), "status": document.status(), "runIds": ids });
    context.console.result(&receipt, || plain(short_path(&path, &context.cwd).display()));
    if args.open
        && let Err(why) = context.launcher.open(&path).await
    {
        context.console.progress(&warning_text(&format!("the report was not opened: {why}")));
    }
    Ok(exit)
}

fn exit_of(document: &Document, check: bool) -> Exit {
    match document.status() {
        RunState::Failed if check => Exit::Failed,
        RunState::Verified | RunState::Checked => Exit::Success,
        _ if check || !document.missing.is_empty() => Exit::NoResult,
        _ => Exit::Success,
    }
}

fn print(content: &[u8], choice: Choice, context: &Context) -> Result<(), Problem> {
    let hint = &format!("pass --output, as in `--output run.{}`", choice.extensions()[0]);
    let what = if choice == Choice::Gif { "film" } else { "pack" };
    if choice.format().is_some() {
        context.console.print(String::from_utf8_lossy(content).trim_end());
        Ok(())
    } else if std::io::stdout().is_terminal() {
        Err(Problem::new(Code::Usage, format!("a {what} is not text, so it is not written to a terminal"), hint))
    } else {
        let unwritten = |error| Problem::new(Code::Output, format!("the {what} was not written whole: {error}"), hint);
        context.console.print_bytes(content).map_err(unwritten)
    }
}

/// Where a report may lie that was given no place: out of git, and deleted with its run.
fn home_of(document: &Document, project: &Project) -> PathBuf {
    let runs = project.runs_folder();
    document.runs.iter().map(|run| &run.folder).find(|folder| folder.starts_with(&runs)).cloned().unwrap_or(runs)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    // A link or a device, such as /dev/stdout, is written through rather than replaced.
    let written = match path.symlink_metadata() {
        Ok(found) if !found.is_file() => std::fs::write(path, bytes),
        _ => path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| write_atomically(path, bytes)),
    };
    written.map_err(|error| {
        let message = format!("cannot write {}: {error}", path.display());
        Problem::new(Code::FileUnwritable, message, "give --output a file in a folder that you may write to")
    })
}
