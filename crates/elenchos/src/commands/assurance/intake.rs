//! `context ingest`, `extract` and `aside`.

use std::io::Read;

use elenchos_assurance::{CommandEnv, extract, ingest, sources};
use elenchos_base::{Code, Problem};

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take a snapshot of requirements documents, and propose their use-cases
    Ingest {
        /// Markdown, text, Gherkin, HTML, JSON, YAML, PDF or DOCX files, or URLs
        #[arg(required = true, value_name = "SOURCE")]
        sources: Vec<String>,
        /// The id of the one source [default: its file's name]
        #[arg(long = "as", value_name = "ID")]
        id: Option<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Propose use-cases from the sources that have none yet
    Extract {
        /// Only this source
        #[arg(long = "source", value_name = "ID")]
        sources: Vec<String>,
        #[command(flatten)]
        flags: Flags,
        /// Go on with a paused session
        #[arg(long, value_name = "SID")]
        resume: Option<String>,
        /// Answer one of its questions, by an option's number or in words
        #[arg(long = "answer", value_name = "ID=REPLY")]
        answers: Vec<String>,
        /// Tell the model something, in place of an answer
        #[arg(long, value_name = "WORDS")]
        message: Option<String>,
        /// Have the model read this file, URL or source before it asks again
        #[arg(long = "with-source", value_name = "SOURCE")]
        with_sources: Vec<String>,
    },
    /// List the text that was not treated as a requirement, and why
    Aside {
        /// Only this source
        source: Option<String>,
        /// Make a promise of what has this id
        #[arg(long, value_name = "ID", num_args = 1..)]
        keep: Vec<String>,
    },
}

#[derive(clap::Args)]
pub struct Flags {
    /// Show the use-cases, and commit none
    #[arg(long)]
    plan: bool,
    /// Extract a source again although it has not changed
    #[arg(long)]
    force: bool,
    /// With `hold`, use-cases cannot be used before a review [default: auto]
    #[arg(long, value_name = "auto|hold")]
    trust: Option<String>,
}

impl From<Flags> for extract::Flags {
    fn from(Flags { plan, force, trust }: Flags) -> Self {
        Self { plan, force, trust }
    }
}

pub async fn run(command: Command, common: &Common, context: &Context) -> Result<Exit, Problem> {
    match command {
        Command::Ingest { sources, id, flags } => {
            let only_snapshots = common.mode(context).is_ok_and(|mode| !ingest::extracts(mode));
            let about = About { verb: "extract", uses_model: !only_snapshots };
            common.run(about, context, async |env| ingest::run(env, &sources, id.as_deref(), &flags.into()).await).await
        }
        Command::Aside { source, keep } => {
            let (about, source) = (About { verb: "aside", uses_model: false }, source.as_deref());
            let work = async |env: &CommandEnv| match keep[..] {
                [] => extract::aside::list(env, source),
                _ => extract::aside::keep(env, source, &keep),
            };
            common.run(about, context, work).await
        }
        Command::Extract { sources, flags, resume, answers, message, with_sources } => {
            let options = extract::Options { flags: flags.into(), sources, resume, answers, message, with_sources };
            let about = About { verb: "extract", uses_model: true };
            common.run(about, context, async |env| extract::run(env, &options).await).await
        }
    }
}

/// The child process in which a PDF is parsed.
pub fn read_pdf(context: &Context) -> Result<Exit, Problem> {
    let mut bytes = Vec::new();
    let unread = |error: std::io::Error| Problem::new(Code::PdfUnreadable, error.to_string(), "pipe a PDF in");
    std::io::stdin().read_to_end(&mut bytes).map_err(unread)?;
    context.console.print_json_line(&sources::pdf::answer(&bytes));
    Ok(Exit::Success)
}
