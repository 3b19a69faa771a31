//! `elenchos lint`: says how each sentence of a test is read, without running anything.

use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_contract::{Clause, Meaning, Step, TestFile, find_tests};
use elenchos_project::{AppUrl, CommandLine};
use elenchos_report::problem_text;
use elenchos_report::style::{BAD, FAINT, GOOD, STRONG, paint, plain, short_path};
use serde_json::{Value, json};

use crate::context::Context;
use crate::exit::Exit;
use crate::variables::VariableArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Test files, or folders to search for *_test.md [default: the working directory]
    paths: Vec<PathBuf>,
    /// Checked but not visited, so that `lint` takes the arguments of `test`
    #[arg(long)]
    url: Option<String>,
    /// Checked but not run
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    #[command(flatten)]
    variables: VariableArgs,
}

struct Linted {
    path: PathBuf,
    /// `None` if the file could not be loaded.
    test: Option<TestFile>,
    problems: Vec<Problem>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    if let Some(url) = &args.url {
        AppUrl::parse(url, context.project(None)?.settings.application.allow_remote_url)?;
    }
    args.start.as_deref().map(CommandLine::parse).transpose()?;
    let cwd = &context.cwd;
    let options = args.variables.load(context, cwd)?;

    let paths = if args.paths.is_empty() { vec![PathBuf::from(".")] } else { args.paths };
    let found = find_tests(&paths.iter().map(|path| context.path(path)).collect::<Vec<_>>())?;
    let found: Vec<&Path> = found.iter().map(|path| short_path(path, cwd)).collect();
    let loaded = found.iter().zip(TestFile::load_all(&found, &options));
    let files: Vec<Linted> = loaded.map(|(path, test)| lint(path, test)).collect();
    let document = json!({ "files": files.iter().map(file_json).collect::<Vec<_>>() });
    context.console.result(&document, || text(&files, cwd));
    Ok(if files.iter().all(|file| file.problems.is_empty()) { Exit::Success } else { Exit::NoResult })
}

fn lint(path: &Path, loaded: Result<TestFile, Vec<Problem>>) -> Linted {
    match loaded {
        Ok(test) => Linted { path: path.into(), problems: elenchos_verifier::lint(&test), test: Some(test) },
        Err(problems) => Linted { path: path.into(), problems, test: None },
    }
}

impl Linted {
    fn steps(&self) -> &[Step] {
        self.test.as_ref().map_or(&[], |test| &test.steps)
    }

    fn notices(&self) -> &[String] {
        self.test.as_ref().map_or(&[], |test| &test.notices)
    }
}

fn file_json(file: &Linted) -> Value {
    let clause = |clause: &Clause| {
        let mut json = json!({ "text": clause.text, "reading": clause.meaning.reading(), "note": clause.meaning == Meaning::Note });
        if clause.pinned {
            json["pinned"] = true.into();
        }
        json
    };
    let step = |step: &Step| json!({ "heading": step.heading, "clauses": step.clauses.iter().map(clause).collect::<Vec<_>>() });
    json!({
        "path": file.path.to_string_lossy(),
        "ok": file.problems.is_empty(),
        "steps": file.steps().iter().map(step).collect::<Vec<_>>(),
        "problems": file.problems.iter().map(|problem| serde_json::to_value(problem).ok()).collect::<Vec<_>>(),
        "notices": file.notices(),
    })
}

fn text(files: &[Linted], cwd: &Path) -> String {
    let mut lines = Vec::new();
    for file in files {
        lines.push(paint(STRONG, file.path.display()));
        for step in file.steps() {
            lines.push(format!("  {}{}", plain(&step.heading), if step.optional { " (optional)" } else { "" }));
            lines.extend(step.clauses.iter().map(clause_text));
        }
        lines.extend(file.notices().iter().map(|notice| format!("note: {}", plain(notice))));
        lines.extend(file.problems.iter().map(|problem| problem_text(problem, cwd)));
        lines.push(String::new());
    }
    let ready = files.iter().filter(|file| file.problems.is_empty()).count();
    let noun = if files.len() == 1 { "test is" } else { "tests are" };
    lines.push(paint(
        if ready == files.len() { GOOD } else { BAD },
        format!("{ready} of {} {noun} ready to run", files.len()),
    ));
    lines.join("\n")
}

/// The clause as it was written, and under it what it was taken for, where that differs.
fn clause_text(clause: &Clause) -> String {
    let written = format!("{} {}", paint(FAINT, format!("{:6}", clause.place.line)), plain(&clause.text));
    let readings = match &clause.meaning {
        Meaning::Read(sentences) if clause.pinned => {
            sentences.iter().map(|it| format!("{} {}", plain(it), paint(FAINT, "(pinned)"))).collect()
        }
        Meaning::Read(_) if clause.meaning.reading().as_ref() == Some(&clause.text) => Vec::new(),
        Meaning::Read(sentences) => sentences.iter().map(plain).collect(),
        Meaning::Note => vec![paint(FAINT, "a note: nothing runs")],
        Meaning::Unread { .. } => vec![paint(BAD, "no reading")],
    };
    readings.iter().fold(written, |text, reading| format!("{text}\n         = {reading}"))
}
