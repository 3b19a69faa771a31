//! `context sessions`: the commands that have paused.

use elenchos_base::Code;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::say;
use crate::CommandEnv;
use crate::questions::{Question, Session};
use crate::stream::{Done, Event, Stop};

#[derive(Serialize)]
struct Shown<'a> {
    sid: &'a str,
    command: String,
    created_at: Timestamp,
    expires_at: Timestamp,
    expired: bool,
    resume: String,
    pending_questions: &'a [Question],
    #[serde(skip)]
    is_in_full: bool,
}

impl<'a> Shown<'a> {
    fn of(session: &'a Session) -> Self {
        Self {
            sid: &session.sid,
            command: session.command.join(" "),
            created_at: session.created_at,
            expires_at: session.expires_at,
            expired: session.is_expired(),
            resume: session.resumption().cmd,
            pending_questions: &session.pending_questions,
            is_in_full: false,
        }
    }
}

impl Event for Shown<'_> {
    const TYPE: &'static str = "session";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let Self { sid, command, expires_at, pending_questions, .. } = self;
        let ends = if self.expired { "expired" } else { "expires" };
        let mut lines =
            vec![format!("{sid}  {command}  open questions: {}  {ends} {expires_at:.0}", pending_questions.len())];
        if self.is_in_full {
            lines.extend(pending_questions.iter().map(Question::text));
            lines.extend((!self.expired).then(|| format!("resume: {}", self.resume)));
        }
        Some(lines.join("\n"))
    }
}

fn missing(sid: &str) -> Stop {
    let hint = "`elenchos context sessions --all` lists them";
    Stop::refusal(Code::SessionMissing, format!("there is no session `{sid}`"), hint)
}

/// Lists the paused sessions; with `all`, expired ones too.
pub fn list_sessions(env: &CommandEnv, all: bool) -> Result<Done, Stop> {
    let mut sessions = Session::all(&env.store()?);
    sessions.retain(|session| all || !session.is_expired());
    sessions.iter().for_each(|session| env.stream.emit(&Shown::of(session)));
    if sessions.is_empty() {
        say(env, "No command is paused.");
    }
    Ok(Done::complete())
}

pub fn show_session(env: &CommandEnv, sid: &str) -> Result<Done, Stop> {
    let session = Session::all(&env.store()?).into_iter().find(|it| it.sid == sid).ok_or_else(|| missing(sid))?;
    env.stream.emit(&Shown { is_in_full: true, ..Shown::of(&session) });
    Ok(Done::complete())
}

/// Removes the session that is named; otherwise every session with `all`, and the expired ones without it.
pub fn clean_sessions(env: &CommandEnv, sid: Option<&str>, all: bool) -> Result<Done, Stop> {
    let store = env.store()?;
    let mut sessions = Session::all(&store);
    sessions.retain(|session| sid.map_or_else(|| all || session.is_expired(), |sid| session.sid == sid));
    if let Some(sid) = sid.filter(|_| sessions.is_empty()) {
        return Err(missing(sid));
    }
    sessions.iter().for_each(|session| session.discard(&store));
    let removed: Vec<&str> = sessions.iter().map(|session| session.sid.as_str()).collect();
    let text =
        if removed.is_empty() { "Nothing to remove.".into() } else { format!("Removed {}.", removed.join(", ")) };
    env.stream.result("sessions_cleaned", json!({ "removed": removed }), text);
    Ok(Done::complete())
}
