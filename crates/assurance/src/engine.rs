//! `--engine kane`: the same command through Kane, whose events become ours. Our own store is never opened.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use elenchos_base::Code;
use elenchos_evidence::clip;
use elenchos_host::{Finished, Outcome};
use elenchos_kane::Kane;
use elenchos_kane::assurance::{Dialect, Ending, Line, Reader, Tally, describe};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::stream::{Done, Next, Status, Stop, Stream, Warning};

/// How long Kane has to store its session after Ctrl-C.
const GRACE: Duration = Duration::from_secs(5);
const SAID_SHOWN: usize = 2000;
/// The events that hold what a command was run for.
const DOCUMENTS: [&str; 8] =
    ["coverage", "gaps", "plan", "reconcile_plan", "evolve_diff", "sync_status", "sync_locations", "sync_doctor"];

pub struct Relay<'a> {
    pub kane: &'a Kane,
    pub stream: &'a Stream,
    /// Whether our own output is NDJSON.
    pub is_agent: bool,
    pub cancel: &'a CancellationToken,
}

#[derive(Serialize)]
struct Summary<'a> {
    /// False after a crash.
    outcome_known: bool,
    #[serde(flatten)]
    tally: &'a Tally,
}

impl Summary<'_> {
    fn text(&self) -> Option<String> {
        let tally = self.tally;
        let listed =
            |label: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{label}: {}", items.join("; ")));
        let lines = [
            listed("Kane wrote", tally.writes.iter().filter_map(describe).collect()),
            listed("Rejected", tally.rejected.iter().map(Value::to_string).collect()),
            listed("Variables to fill in", tally.variables.clone()),
            (tally.held > 0).then(|| format!("Held for review: {}", tally.held)),
            tally.total_credits.map(|credits| format!("Credits spent: {credits}")),
        ];
        Some(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }
}

fn dialect(words: &[OsString]) -> Dialect {
    match words.get(1).filter(|_| words[0] == "context").and_then(|word| word.to_str()) {
        Some("review") => Dialect::Review,
        Some("list" | "sessions") => Dialect::Listing,
        Some("ingest") => Dialect::Ingest,
        _ => Dialect::Strict,
    }
}

impl Relay<'_> {
    /// `words` are the command without any `--mode`. It watches `cancel` itself, to hear Kane's last events.
    pub async fn run(&self, mut words: Vec<OsString>) -> Result<Done, Stop> {
        let dialect = dialect(&words);
        let flags_end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(flags_end..flags_end, ["--mode".into(), "agent".into()]);
        let (sender, mut chunks) = mpsc::unbounded_channel();
        let command = self.kane.command(words).cancel_on(self.cancel.clone()).grace(GRACE);
        let mut running = std::pin::pin!(self.kane.run(command.sink(Arc::new(move |stream, bytes| {
            if stream == elenchos_host::Stream::Stdout {
                let _ = sender.send(bytes.to_vec());
            }
        }))));
        let (mut reader, mut has_result) = (Reader::new(dialect), false);
        let mut show = |lines: Vec<Line>| lines.into_iter().for_each(|line| has_result |= self.show(line, dialect));
        let finished = loop {
            tokio::select! {
                Some(chunk) = chunks.recv() => show(reader.push(&chunk)),
                finished = &mut running => break finished?,
            }
        };
        while let Ok(chunk) = chunks.try_recv() {
            show(reader.push(&chunk));
        }
        show(reader.flush().into_iter().collect());
        self.end(&reader, &finished, dialect, has_result)
    }

    /// Shows one line of Kane's, and returns whether it was the command's result or its error.
    fn show(&self, line: Line, dialect: Dialect) -> bool {
        match line {
            Line::Row(row) if self.is_agent && dialect != Dialect::Review => {
                let kind = row["type"].as_str().unwrap_or("row").to_owned();
                self.stream.relay(&kind, if row.is_object() { row } else { json!({ "rows": row }) }, None);
            }
            Line::Row(row) => self.stream.bare(&row, &row.to_string()),
            Line::Event { kind, mut fields } if !self.is_agent && DOCUMENTS.contains(&&*kind) => {
                fields
                    .as_object_mut()
                    .into_iter()
                    .for_each(|it| it.retain(|name, _| !matches!(&**name, "type" | "v" | "verb")));
                self.stream.bare(&fields, &format!("{fields:#}"));
            }
            Line::Event { kind, fields } => {
                let is_known = ["run_start", "usage", "corpus", "session_complete"].contains(&&*kind);
                let text = describe(&fields).or_else(|| (!is_known).then(|| clip(&fields.to_string(), SAID_SHOWN)));
                self.stream.relay(&kind, fields, text);
                return kind == "error";
            }
        }
        true
    }

    fn end(&self, reader: &Reader, finished: &Finished, dialect: Dialect, has_result: bool) -> Result<Done, Stop> {
        let (tally, stderr) = (reader.tally(), finished.stderr.text());
        let ending = match finished.outcome {
            Outcome::Cancelled => Ending::Interrupted,
            outcome => reader.ending(outcome.code(), &stderr),
        };
        if tally.malformed_lines > 0 {
            let message = format!("lines of Kane's stream that could not be read: {}", tally.malformed_lines);
            self.stream.emit(&Warning { message, code: Some(Code::KaneMalformedLines) });
        }
        if !matches!(ending, Ending::Bare { .. } | Ending::Prose { .. }) {
            let outcome_known = !matches!(ending, Ending::Unknown { .. });
            let summary = Summary { outcome_known, tally };
            self.stream.pass_on("kane_summary", json!(summary), summary.text(), outcome_known && !has_result);
        }
        match ending {
            // A process has one `done`, so its word may be leaked.
            Ending::Done { status, exit_code, next } => Ok(Done::new(Status::Foreign(status.leak()), ours(exit_code))
                .then(next.into_iter().map(|it| Next { cmd: it.cmd, why: it.why }))),
            Ending::Bare { exit_code } => {
                if exit_code != 0 && !stderr.trim().is_empty() {
                    self.stream.warn(format!("Kane said: {}", clip(stderr.trim(), SAID_SHOWN)));
                }
                Ok(Done { is_bare: dialect == Dialect::Review, ..Done::new(Status::Complete, ours(exit_code)) })
            }
            Ending::Prose { exit_code, said } => {
                let stop = if exit_code == 2 { Stop::refusal } else { Stop::failure };
                Err(stop(Code::KaneRefused, format!("Kane said: {}", clip(&said, SAID_SHOWN)), "see `kane-cli --help`"))
            }
            Ending::Interrupted => Ok(Done::new(Status::Interrupted, 130)),
            Ending::Unknown { why } => {
                let said = clip(format!("{}{stderr}", reader.prose()).trim(), SAID_SHOWN);
                let message = format!("Kane crashed, and the outcome is unknown: {why}\n{said}");
                let hint = "find out what was saved before you run it again, since that may spend credits twice";
                let look = |command, why| Next::new(["context", command, "--engine", "kane"], why);
                Err(Stop::failure(Code::KaneCrashed, message.trim_end(), hint)
                    .then([look("list", "see what landed"), look("sessions", "see what can be resumed")]))
            }
        }
    }
}

/// Any code outside our table is a failure.
fn ours(exit_code: i32) -> u8 {
    u8::try_from(exit_code).ok().filter(|code| matches!(code, 0..=3 | 130)).unwrap_or(1)
}
