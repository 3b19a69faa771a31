//! A command that has paused on questions.
//!
//! It keeps no state but its [`Session`]. To resume is to run it again with the answers so far.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Code;
use elenchos_evidence::record_time;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Answer, Question, ask, read_answers};
use crate::graph::Risk;
use crate::store::{Store, write_durably};
use crate::stream::{Done, Next, Status, Stop, Warning};
use crate::{CommandEnv, Mode};

const FORMAT_VERSION: u32 = 1;
const LIFETIME: SignedDuration = SignedDuration::from_hours(24);

/// A stored format: add to it, and rename nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub format_version: u32,
    pub sid: String,
    /// The words that resume it, such as `design tests`.
    pub command: Vec<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    /// The command's own: its arguments, and any work that is not to be done twice.
    pub state: Value,
    pub pending_questions: Vec<Question>,
    pub answers: BTreeMap<String, Answer>,
    /// From `--message`.
    pub messages: Vec<String>,
}

impl Session {
    /// Nothing is stored until it pauses, or is saved.
    pub fn new(command: &[&str]) -> Self {
        let created_at = record_time();
        Self {
            format_version: FORMAT_VERSION,
            sid: format!("s-{:012x}", fastrand::u64(..1 << 48)),
            command: command.iter().map(|word| (*word).to_owned()).collect(),
            created_at,
            expires_at: created_at.saturating_add(LIFETIME).unwrap_or(created_at),
            state: Value::Null,
            pending_questions: Vec::new(),
            answers: BTreeMap::new(),
            messages: Vec::new(),
        }
    }

    /// Reads every session, oldest first, including expired ones.
    pub fn all(store: &Store) -> Vec<Self> {
        let mut sessions: Vec<Self> = Self::files(store).filter_map(|path| Self::read(&path)).collect();
        sessions.retain(|it| it.sid.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-'));
        sessions.sort_by_key(|session| session.created_at);
        sessions
    }

    /// The files that [`Self::all`] passes over, or their folder if that cannot be listed.
    pub fn unreadable(store: &Store) -> Vec<PathBuf> {
        let folder = store.folder().join("sessions");
        if folder.exists() && fs::read_dir(&folder).is_err() {
            return vec![folder];
        }
        Self::files(store).filter(|path| Self::read(path).is_none()).collect()
    }

    fn files(store: &Store) -> impl Iterator<Item = PathBuf> {
        let files = fs::read_dir(store.folder().join("sessions")).into_iter().flatten().flatten();
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|it| it == "json"))
    }

    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    /// A paused session of `command`, with the `ID=REPLY` of each `--answer` and any `--message` taken in.
    pub fn resume(
        env: &CommandEnv,
        store: &Store,
        command: &[&str],
        sid: &str,
        answers: &[String],
        message: Option<&str>,
    ) -> Result<Self, Stop> {
        let listed = "`elenchos context sessions` lists those that can be resumed";
        let found = Self::all(store).into_iter().find(|session| session.sid == sid && !session.is_expired());
        let mut session = found.ok_or_else(|| {
            Stop::refusal(Code::SessionMissing, format!("there is no session `{sid}`, or it has expired"), listed)
        })?;
        if session.format_version > FORMAT_VERSION {
            return Err(Stop::refusal(
                Code::BindingMismatch,
                "a later release paused that session",
                "upgrade Elenchos",
            ));
        }
        if session.command != command {
            let message = format!("that is a session of `{}`", session.command.join(" "));
            return Err(
                Stop::refusal(Code::WrongVerb, message, "resume it with that command").then([session.resumption()])
            );
        }
        let replies = read_answers(&session.pending_questions, answers)?;
        replies
            .keys()
            .for_each(|id| env.stream.signal("panel_resolved", json!({ "id": id, "by": "user", "via": "answer" })));
        session.answers.extend(replies);
        if let Some(message) = message {
            env.stream.signal("message_sent", json!({ "sid": sid, "chars": message.chars().count() }));
            session.messages.push(message.to_owned());
        }
        Ok(session)
    }

    /// The command's own state. `hint` says how to start again.
    pub fn job<T: DeserializeOwned>(&self, hint: &str) -> Result<T, Stop> {
        serde_json::from_value(self.state.clone()).map_err(|error| {
            Stop::refusal(Code::BindingMismatch, format!("that session cannot be read: {error}"), hint)
        })
    }

    pub fn is_expired(&self) -> bool {
        self.expires_at < Timestamp::now()
    }

    pub fn resumption(&self) -> Next {
        let words = self.command.iter().map(String::as_str).chain(["--resume", &self.sid, "--mode", "agent"]);
        Next::new(words, "go on; add --answer ID=NUMBER for each question, or --message")
    }

    fn path(&self, store: &Store) -> PathBuf {
        store.folder().join("sessions").join(format!("{}.json", self.sid))
    }

    pub fn save(&self, store: &Store) -> Result<(), Stop> {
        write_durably(&self.path(store), json!(self).to_string())
    }

    pub fn discard(&self, store: &Store) {
        let _ = fs::remove_file(self.path(store));
    }

    pub fn complete(self, env: &CommandEnv, store: &Store) {
        self.discard(store);
        env.stream.signal("session_complete", json!({ "sid": self.sid }));
    }

    /// An answer to each question, in order, as the mode provides them; or the pause or failure that ends the command.
    pub async fn settle(
        &mut self,
        env: &CommandEnv<'_>,
        store: &Store,
        questions: &[Question],
    ) -> Result<Vec<Answer>, Stop> {
        let mode = env.require_mode()?;
        self.pending_questions.clear();
        for question in questions.iter().filter(|question| !self.answers.contains_key(&question.id)).collect::<Vec<_>>()
        {
            let answer = match mode {
                Mode::Agent => None,
                Mode::Interactive if !self.pending_questions.is_empty() => None,
                Mode::Interactive => ask(env, question).await,
                Mode::Ci if question.risk == Risk::High => {
                    let message = format!("a question of high risk needs a person: {}", question.text);
                    return Err(Stop::failure(Code::HighRiskCi, message, "run it on a terminal, or with --mode agent"));
                }
                Mode::Ci | Mode::Override => {
                    let label = question.options.get(question.recommended_index).map_or("", |option| &option.label);
                    env.stream.emit(&Warning {
                        message: format!("assumed `{label}`: {}", question.text),
                        code: Some(Code::AssumedDefault),
                    });
                    Some(Answer::Chosen(question.recommended_index))
                }
            };
            match answer {
                Some(answer) => _ = self.answers.insert(question.id.clone(), answer),
                None => self.pending_questions.push(question.clone()),
            }
        }
        if self.pending_questions.is_empty() {
            return Ok(questions.iter().filter_map(|question| self.answers.get(&question.id).cloned()).collect());
        }
        self.expires_at = record_time().saturating_add(LIFETIME).unwrap_or(self.expires_at);
        self.save(store)?;
        let next = self.resumption();
        let Self { sid, expires_at, pending_questions: pending, .. } = self;
        let payload = json!({ "sid": sid, "resume": next.cmd, "expires_at": expires_at, "pending_questions": pending });
        let text = pending.iter().map(Question::text).collect::<Vec<_>>().join("\n");
        env.stream.progress("session_paused", payload, text);
        Err(Stop::with(Done::new(Status::Paused, 3).then([next])))
    }
}
