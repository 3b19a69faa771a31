//! A command's events, and the one place where it ends: with exactly one `done`, whatever happens.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;

use elenchos_base::{Code, Problem};
use elenchos_evidence::Redactor;
use elenchos_host::Locked;
use futures_util::FutureExt;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

const VERSION: u32 = 1;

/// An event whose fields are its payload. A small one that is sent from one place needs no type: see [`Stream::signal`].
pub trait Event: Serialize {
    const TYPE: &'static str;
    /// Whether the event is what the command was run for, rather than progress.
    const IS_RESULT: bool = false;

    /// The event as a person reads it. `None` for an event that only programs need.
    fn text(&self) -> Option<String> {
        None
    }
}

/// Shows events: as NDJSON, or as text.
pub trait Sink: Send {
    /// `line` is the whole object, with its envelope.
    fn event(&mut self, line: &Map<String, Value>, text: Option<&str>, is_result: bool);

    /// A result that has no envelope, such as a row of `context review` or a document under `--json`.
    fn bare(&mut self, document: &Value, text: &str);
}

/// A command that may follow. Nothing ever runs one by itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Next {
    pub cmd: String,
    pub why: String,
}

impl Next {
    /// `words` follow `elenchos`, and are quoted where a shell would need that.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>, why: impl Into<String>) -> Self {
        let quoted = |word: &str| shlex::try_quote(word).map(Into::into).unwrap_or_default();
        let words = words.into_iter().map(|word| quoted(word.as_ref()));
        Self { cmd: std::iter::once("elenchos".to_owned()).chain(words).collect::<Vec<_>>().join(" "), why: why.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Complete,
    Paused,
    Error,
    Refused,
    Interrupted,
    Aborted,
    /// Kane's own word, which may be none of these.
    #[serde(untagged)]
    Foreign(&'static str),
}

/// The `done` event.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Done {
    pub status: Status,
    pub exit_code: u8,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Next>,
    /// The command has printed bare rows and nothing else, and has no `done`.
    #[serde(skip)]
    pub is_bare: bool,
    /// What stopped the command is a fault of sharing, which has an event of its own.
    #[serde(skip)]
    pub is_of_sync: bool,
}

impl Done {
    pub fn new(status: Status, exit_code: u8) -> Self {
        Self { status, exit_code, next: Vec::new(), is_bare: false, is_of_sync: false }
    }

    pub fn complete() -> Self {
        Self::new(Status::Complete, 0)
    }

    #[must_use]
    pub fn then(mut self, next: impl IntoIterator<Item = Next>) -> Self {
        self.next.extend(next);
        self
    }
}

impl Event for Done {
    const TYPE: &'static str = "done";

    fn text(&self) -> Option<String> {
        let lines: Vec<String> = self.next.iter().map(|next| format!("next: {}  ({})", next.cmd, next.why)).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

/// How a command ends early.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop {
    /// Becomes an `error` event. `None` if other events have said why.
    pub problem: Option<Box<Problem>>,
    pub done: Done,
}

impl Stop {
    /// Refuses a command for wrong usage or an unmet precondition, with exit code 2.
    pub fn refusal(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Problem::new(code, message, hint).into()
    }

    /// A fault of sharing. Exit code 1 means that it went wrong, and any other that it was refused.
    pub(crate) fn of_sync(problem: Problem, exit_code: u8) -> Self {
        let status = if exit_code == 1 { Status::Error } else { Status::Refused };
        Self { problem: Some(problem.into()), done: Done { is_of_sync: true, ..Done::new(status, exit_code) } }
    }

    /// Fails a command that had begun its work, with exit code 1.
    pub fn failure(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::failed(Problem::new(code, message, hint))
    }

    pub fn failed(problem: Problem) -> Self {
        Self { problem: Some(problem.into()), done: Done::new(Status::Error, 1) }
    }

    /// Stops the command without an `error` event.
    pub fn with(done: Done) -> Self {
        Self { problem: None, done }
    }

    #[must_use]
    pub fn then(self, next: impl IntoIterator<Item = Next>) -> Self {
        Self { done: self.done.then(next), ..self }
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self { problem: Some(problem.into()), done: Done::new(Status::Refused, 2) }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Error {
    #[serde(skip_serializing_if = "is_in_message")]
    pub code: Code,
    pub message: String,
    pub hint: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Next>,
}

/// Stands in for the code of an error whose message ends in a tag instead.
pub(crate) const TAGGED: Code = Code::Foreign(String::new());

fn is_in_message(code: &Code) -> bool {
    *code == TAGGED
}

impl From<Problem> for Error {
    fn from(Problem { code, message, hint, place }: Problem) -> Self {
        Self {
            code,
            message: place.map(|place| format!("{place}: ")).unwrap_or_default() + &message,
            hint,
            next: Vec::new(),
        }
    }
}

impl Event for Error {
    const TYPE: &'static str = "error";

    fn text(&self) -> Option<String> {
        let code = if is_in_message(&self.code) { String::new() } else { format!(" [{}]", self.code) };
        Some(format!("error: {}{code}\nhint: {}", self.message, self.hint))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Warning {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
}

impl Event for Warning {
    const TYPE: &'static str = "warning";

    fn text(&self) -> Option<String> {
        Some(format!("warning: {}", self.message))
    }
}

pub struct Stream {
    redactor: Redactor,
    state: Mutex<State>,
}

struct State {
    verb: &'static str,
    /// Taken with `done`, so that nothing can follow it.
    sink: Option<Box<dyn Sink>>,
}

impl Stream {
    pub fn new(verb: &'static str, sink: Box<dyn Sink>) -> Self {
        Self { redactor: Redactor::default(), state: Mutex::new(State { verb, sink: Some(sink) }) }
    }

    /// The redactor whose secrets are masked in every event.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Stamps the events from here on with another verb, and returns the one before.
    pub fn set_verb(&self, verb: &'static str) -> &'static str {
        std::mem::replace(&mut self.state.locked().verb, verb)
    }

    pub fn emit<E: Event>(&self, event: &E) {
        self.pass_on(E::TYPE, json!(event), event.text(), E::IS_RESULT);
    }

    /// Sends an event that only programs need.
    pub fn signal(&self, kind: &str, payload: Value) {
        self.pass_on(kind, payload, None, false);
    }

    /// Sends an event that a person sees as a line of progress.
    pub fn progress(&self, kind: &str, payload: Value, text: String) {
        self.pass_on(kind, payload, Some(text), false);
    }

    /// Sends the event that the command was run for.
    pub fn result(&self, kind: &str, payload: Value, text: String) {
        self.pass_on(kind, payload, Some(text), true);
    }

    /// An event whose type is known only now, such as one of Kane's. It may bring its own verb, and cannot be a `done`.
    pub fn relay(&self, kind: &str, payload: Value, text: Option<String>) {
        if kind != Done::TYPE {
            self.pass_on(kind, payload, text, false);
        }
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.emit(&Warning { message: message.into(), code: None });
    }

    pub fn bare(&self, document: &impl Serialize, text: &str) {
        let (document, text) = (self.redactor.scrub_data(json!(document)), self.redactor.scrub(text));
        self.state.locked().sink.iter_mut().for_each(|sink| sink.bare(&document, &text));
    }

    pub(crate) fn pass_on(&self, kind: &str, payload: Value, text: Option<String>, is_result: bool) {
        let (payload, text) = (self.redactor.scrub_data(payload), text.map(|text| self.redactor.scrub(&text)));
        let State { verb, sink } = &mut *self.state.locked();
        let mut line = Map::from_iter([
            ("type".into(), kind.into()),
            ("v".into(), VERSION.into()),
            ("verb".into(), (*verb).into()),
        ]);
        if let Value::Object(fields) = payload {
            line.extend(fields.into_iter().filter(|(name, _)| name != "type"));
        }
        sink.iter_mut().for_each(|sink| sink.event(&line, text.as_deref(), is_result));
    }

    /// Runs a command to its `done`, and returns the exit code. On cancellation the command is dropped where it waits,
    /// which the store survives as it does a kill.
    pub async fn run(&self, cancel: &CancellationToken, command: impl Future<Output = Result<Done, Stop>>) -> u8 {
        let verb = self.state.locked().verb;
        let ended = cancel.run_until_cancelled(AssertUnwindSafe(command).catch_unwind()).await;
        let Stop { problem, done } = match ended {
            Some(Ok(Ok(done))) => Stop::with(done),
            Some(Ok(Err(stop))) if !cancel.is_cancelled() => stop,
            Some(Err(_)) => {
                Stop::failure(Code::Internal, "the command broke down", "this is a bug in Elenchos; please report it")
            }
            _ => Stop::with(Done::new(Status::Interrupted, 130)),
        };
        self.set_verb(verb);
        if let Some(problem) = problem {
            let error = Error { next: done.next.clone(), ..Error::from(*problem) };
            let is_of_sync = done.is_of_sync;
            // A command that a rebase blocks says so in both ways, since its reader may know only `error`.
            let is_alone = is_of_sync && verb == "sync";
            if is_of_sync {
                let payload = json!({ "code": error.code, "detail": error.message, "remedy": error.hint });
                self.relay("sync_error", payload, error.text().filter(|_| is_alone));
            }
            if !is_alone {
                self.emit(&error);
            }
        }
        if !done.is_bare {
            self.emit(&done);
        }
        self.state.locked().sink = None;
        done.exit_code
    }
}
