//! What an agent's output says, read as it arrives.

mod claude;
pub(crate) mod codex;
mod gemini;
mod opencode;
#[cfg(test)]
mod tests;

use elenchos_evidence::Usage;
use elenchos_project::AgentKind;
use serde_json::Value;

use crate::failure::FailureKind;

/// How many refused sign-ins end a call. A single one may be a token that is about to be renewed.
const AUTHENTICATION_TRIES: u32 = 2;
/// How many rate limits in a row end a call. A short limit passes within the first few.
const RATE_LIMIT_TRIES: u32 = 4;

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// What the agent did since this was last emptied. Not redacted.
    pub activity: Vec<String>,
    pub has_acted: bool,
    pub has_events: bool,
    pub session: Option<String>,
    /// Figures of this call alone.
    pub usage: Usage,
    /// Figures that count from the start of the conversation.
    pub running_totals: Usage,
    /// Its last message.
    pub answer: Option<String>,
    /// Why it gave up, by its own account.
    pub failure: Option<(FailureKind, String)>,
    /// An edit that it was not allowed to make.
    pub refused_edit: Option<String>,
    /// The request that it is trying again, and how often in a row that has failed in this way.
    retrying: Option<(FailureKind, String, u32)>,
    /// A message that is still arriving in pieces.
    unfinished: String,
}

impl Transcript {
    /// Says whether the text was an event, or a list of them.
    pub(crate) fn read(&mut self, kind: AgentKind, text: &str) -> bool {
        let events = match serde_json::from_str(text) {
            Ok(Value::Array(events)) => events,
            Ok(event @ Value::Object(_)) => vec![event],
            _ => return false,
        };
        for event in &events {
            self.has_events |= event["type"].is_string();
            match kind {
                AgentKind::Claude => claude::read(self, event),
                AgentKind::Codex => codex::read(self, event),
                AgentKind::Gemini | AgentKind::Agy => gemini::read(self, event),
                AgentKind::OpenCode => opencode::read(self, event),
            }
        }
        true
    }

    pub(crate) fn read_stderr(&mut self, kind: AgentKind, line: &str) {
        match kind {
            AgentKind::Codex => codex::notice_refusal(self, line),
            AgentKind::Gemini => gemini::read_stderr(self, line),
            AgentKind::OpenCode => opencode::read_stderr(self, line),
            AgentKind::Claude | AgentKind::Agy => {}
        }
    }

    /// The failure that more waiting will not cure. Left alone, some agents try again for minutes.
    pub(crate) fn hopeless(&self) -> Option<(FailureKind, String)> {
        let (kind, message, tries) = self.retrying.as_ref()?;
        matches!(
            (kind, *tries),
            (FailureKind::Authentication, AUTHENTICATION_TRIES..) | (FailureKind::RateLimit, RATE_LIMIT_TRIES..)
        )
        .then(|| (*kind, message.clone()))
    }

    /// Keeps the session's id if it is a plain name, since it later becomes an argument.
    fn set_session(&mut self, id: &Value) {
        let is_name = |id: &&str| {
            id.starts_with(|it: char| it.is_ascii_alphanumeric())
                && id.len() <= 200
                && id.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
        };
        if let Some(id) = id.as_str().filter(is_name) {
            self.session = Some(id.to_owned());
        }
    }

    fn act(&mut self, activity: String) {
        (self.has_acted, self.retrying) = (true, None);
        self.activity.push(activity);
    }

    fn say(&mut self, message: &str) {
        if !message.trim().is_empty() {
            self.answer = Some(message.to_owned());
            self.act(message.to_owned());
        }
    }

    fn use_tool(&mut self, name: &Value, input: &Value) {
        let keys = ["file_path", "filePath", "command", "pattern", "path", "url", "query", "description"];
        let subject = keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
        self.act(format!("{} {subject}", text(name)));
    }

    fn retry(&mut self, status: Option<u64>, message: &str) {
        let kind = FailureKind::of_status(status).unwrap_or_else(|| FailureKind::of_message(message));
        let earlier = self.retrying.take().filter(|(it, ..)| *it == kind).map_or(0, |(.., tries)| tries);
        self.retrying = Some((kind, message.to_owned(), earlier + 1));
        self.activity.push(format!("a request failed: {message}"));
    }

    fn fail(&mut self, status: Option<u64>, message: &str) {
        let kind = FailureKind::of_status(status).unwrap_or_else(|| FailureKind::of_message(message));
        self.failure = Some((kind, message.to_owned()));
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn sum<const N: usize>(figures: [&Value; N]) -> Option<u64> {
    figures.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add)
}

fn dollars(value: &Value) -> Option<f64> {
    value.as_f64().filter(|amount| (0.0..1e9).contains(amount))
}
