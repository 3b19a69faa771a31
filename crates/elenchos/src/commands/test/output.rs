//! All that `elenchos test` prints and writes: progress, events, the result and the JUnit file.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use elenchos_base::paths::write_atomically;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Event, Journal, RunEvent, RunRecord, Status};
use elenchos_host::Locked;
use elenchos_project::CommandLine;
use elenchos_report::style::plain;
use elenchos_report::{
    Progress, RunProgress, TestProgress, TestStream, junit_xml, problem_json, problem_text, tests_text,
};
use elenchos_verifier::{Question, SuiteResult};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;
use tokio::sync::mpsc::Receiver;

use crate::context::Context;
use crate::exit::Exit;

pub struct Output<'a> {
    context: &'a Context,
    /// Draws only on a terminal.
    spinner: ProgressBar,
    stream: Option<Arc<Mutex<TestStream>>>,
    junit: Option<PathBuf>,
}

impl<'a> Output<'a> {
    pub fn begin(context: &'a Context, ndjson: bool, junit: Option<&Path>) -> Result<Self, Problem> {
        if ndjson && context.console.is_json() {
            return Err(Problem::new(
                Code::Usage,
                "--json and --ndjson both want standard output",
                "leave one of them out",
            ));
        }
        if ndjson {
            context.console.print(&TestStream::start(env!("CARGO_PKG_VERSION")).to_string());
        }
        let style = ProgressStyle::with_template("{spinner} {wide_msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        Ok(Self {
            context,
            spinner,
            stream: ndjson.then(Arc::default),
            junit: junit.map(|path| context.cwd.join(path)),
        })
    }

    pub fn watch(&self, journal: &Journal, starting: Option<&CommandLine>) {
        let console = &self.context.console;
        if let Some(command) = starting {
            console.progress(&format!("starting {}", plain(journal.redactor().scrub(&command.to_string()))));
        }
        if !self.spinner.is_hidden() {
            self.spinner.enable_steady_tick(Duration::from_millis(120));
        }
        let (queue_console, spinner) = (console.clone(), self.spinner.clone());
        journal.listen(move |entry| {
            if let Event::Run(RunEvent::PortAwaited { .. }) = entry.event {
                RunProgress::default().line(entry).inspect(|line| spinner.suspend(|| queue_console.progress(line)));
            }
        });
        if let Some(stream) = self.stream.clone() {
            stream.locked().set_run_id(journal.folder().file_name().unwrap_or_default().to_string_lossy().into_owned());
            let (console, spinner) = (console.clone(), self.spinner.clone());
            journal.listen(move |entry| {
                for event in stream.locked().update(entry) {
                    spinner.suspend(|| console.print(&event.to_string()));
                }
            });
        }
        let (mut progress, console, spinner) =
            (TestProgress::new(&self.context.cwd), console.clone(), self.spinner.clone());
        journal.listen(move |entry| match progress.update(entry) {
            Some(Progress::Status(status)) => spinner.set_message(status),
            Some(Progress::Line(line)) => spinner.suspend(|| console.progress(&line)),
            None => {}
        });
    }

    /// Puts the debugger's questions to the person. It never ends, so that the tests do.
    pub async fn answer(&self, mut questions: Receiver<Question>) -> Infallible {
        while let Some(Question { text, answer }) = questions.recv().await {
            self.spinner.finish_and_clear();
            self.spinner.set_draw_target(ProgressDrawTarget::hidden());
            self.context.console.progress(&plain(text));
            self.context.console.prompt();
            if let Some(line) = self.context.answer().await {
                let _ = answer.send(line);
            }
        }
        std::future::pending().await
    }

    pub fn finish(self, result: Result<SuiteResult, Problem>) -> Result<Exit, Problem> {
        self.spinner.finish_and_clear();
        let Context { console, cwd, cancel, .. } = self.context;
        let suite = result.as_ref().ok();
        let problem = result.as_ref().map_or_else(Some, |suite| suite.problem.as_ref()).cloned();
        let unwritten = self.write_junit(suite, problem.as_ref()).err();
        let problem = problem.or(unwritten);
        if let Some(stream) = &self.stream {
            stream.locked().finish(problem.as_ref()).iter().for_each(|event| console.print(&event.to_string()));
        }
        let Some(SuiteResult { judgement, record, .. }) = suite else { return result.map(|_| Exit::NoResult) };

        let status = if problem.is_some() { Status::VerifierError } else { judgement.status };
        let mut document =
            json!({ "status": status, "runId": record.id, "directory": record.directory, "tests": judgement.tests });
        document["verifier"] = record.attempts.last().map(|attempt| attempt.verification.verifier.clone()).into();
        record.shard.iter().for_each(|shard| document["shard"] = json!(shard));
        let text = || format!("\n{}", tests_text(judgement, &record.directory, cwd));
        match &problem {
            Some(problem) if console.is_json() => {
                document["error"] = problem_json(problem)["error"].take();
                console.result(&document, String::new);
            }
            Some(problem) => console.progress(&problem_text(problem, cwd)),
            None if self.stream.is_some() => console.progress(&text()),
            None => console.result(&document, text),
        }
        Ok(if problem.is_some() && cancel.is_cancelled() { Exit::Interrupted } else { status.into() })
    }

    /// A shard that got no test has done its part, and has shown nothing.
    pub fn finish_empty(self, record: &RunRecord) -> Result<Exit, Problem> {
        self.spinner.finish_and_clear();
        self.write_junit(None, None)?;
        let console = &self.context.console;
        let text = format!("EMPTY  {}", record.error.as_ref().map_or("", |error| &error.message));
        if self.stream.is_some() {
            console.print(&TestStream::empty_shard(record.id.as_str()).to_string());
            console.progress(&text);
        } else {
            let document = json!({ "status": "EMPTY", "runId": record.id, "directory": record.directory, "tests": [], "shard": record.shard });
            console.result(&document, || text);
        }
        Ok(Exit::Success)
    }

    /// Also when nothing ran, so that the file of an earlier run is not taken for this one's.
    fn write_junit(&self, suite: Option<&SuiteResult>, problem: Option<&Problem>) -> Result<(), Problem> {
        let (Some(path), cwd) = (&self.junit, &self.context.cwd) else { return Ok(()) };
        let (tests, folder) = suite.map_or((&[][..], cwd), |it| (&it.judgement.tests, &it.record.directory));
        let xml = junit_xml(tests, problem, folder, cwd)?;
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| write_atomically(path, xml));
        written.map_err(|error| {
            let message = format!("cannot write {}: {error}", path.display());
            Problem::new(Code::FileUnwritable, message, "give --junit a file in a folder that you may write to")
        })
    }
}
