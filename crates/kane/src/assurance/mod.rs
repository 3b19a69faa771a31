//! A tolerant reader of the stream of Kane's assurance commands. It runs nothing, whatever the stream suggests.

mod describe;
mod ending;
#[cfg(test)]
mod tests;

pub use describe::describe;
pub use ending::{Ending, Suggestion};
use serde::Serialize;
use serde_json::Value;

use crate::stream::text;

/// A coverage document is one line.
const LONGEST_LINE: usize = 16 << 20;
const PROSE_KEPT: usize = 2000;

/// What a command may print in place of a stream that ends in `done`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Strict,
    /// `context review`: bare rows, and only its exit code.
    Review,
    /// `context list` and `sessions`: bare JSON when they succeed.
    Listing,
    /// `context ingest`: prose, when an old release cannot land a source.
    Ingest,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Line {
    /// Any event but `done`, unchanged.
    Event { kind: String, fields: Value },
    /// JSON with no envelope.
    Row(Value),
}

/// What has to be known of a run, however it ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Tally {
    pub total_credits: Option<f64>,
    /// The events that tell of something stored.
    pub writes: Vec<Value>,
    pub pauses: Vec<Value>,
    pub warnings: Vec<String>,
    pub rejected: Vec<Value>,
    pub held: u64,
    /// Declared, and waiting for a value.
    pub variables: Vec<String>,
    /// The number of lines that could not be read, including those that were too long.
    pub malformed_lines: usize,
    /// Every `done`, as it came.
    pub done: Vec<Value>,
}

#[derive(Debug, Default)]
pub struct Reader {
    dialect: Dialect,
    line: Vec<u8>,
    has_begun: bool,
    has_events: bool,
    /// The start of what came before the stream.
    prose: String,
    tally: Tally,
}

impl Reader {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// The lines that this piece of standard output completes.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let room = (LONGEST_LINE + 1).saturating_sub(self.line.len());
            self.line.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                lines.extend(self.flush());
            }
        }
        lines
    }

    /// Takes what has come since the last line feed as a line.
    pub fn flush(&mut self) -> Option<Line> {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        let parsed = serde_json::from_str::<Value>(line).ok().filter(|_| bytes.len() <= LONGEST_LINE);
        let parsed = parsed.filter(|it| it.is_object() || it.is_array() && self.has_rows());
        self.has_begun |= line.starts_with('{') || parsed.is_some();
        match parsed {
            Some(value) => return self.take(value),
            None if line.is_empty() => {}
            None if self.has_begun => self.tally.malformed_lines += 1,
            None => self.prose.extend(line.chars().chain(['\n']).take(PROSE_KEPT.saturating_sub(self.prose.len()))),
        }
        None
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn prose(&self) -> &str {
        &self.prose
    }

    fn has_rows(&self) -> bool {
        matches!(self.dialect, Dialect::Review | Dialect::Listing)
    }

    fn take(&mut self, value: Value) -> Option<Line> {
        // A row's `type` is that of its node.
        let is_event =
            |kind: &&str| !self.has_rows() || value.get("verb").is_some() || matches!(*kind, "done" | "error");
        match text(&value["type"]).filter(is_event).map(str::to_owned) {
            None => Some(Line::Row(value)),
            Some(kind) if kind == "done" => {
                self.tally.done.push(value);
                None
            }
            Some(kind) => {
                self.has_events = true;
                self.tally.add(&kind, &value);
                Some(Line::Event { kind, fields: value })
            }
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, and anything else as JSON.
fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn decimal(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

impl Tally {
    fn add(&mut self, kind: &str, event: &Value) {
        match kind {
            "usage" => {
                let summed = decimal(&event["credits"]).map(|credits| credits + self.total_credits.unwrap_or(0.0));
                self.total_credits = decimal(&event["total_credits"]).or(summed).or(self.total_credits);
            }
            "ingested" if event["status"] == "unchanged" => {}
            "reconcile_row_end" if event["outcome"] != "applied" => {}
            "ingested"
            | "commit"
            | "reconcile_row_end"
            | "sync_pull_done"
            | "sync_push_done"
            | "sync_rebase_started" => {
                self.writes.push(event.clone());
            }
            "session_paused" | "reconcile_paused" | "evolve_paused" | "sync_rebase_decision" => {
                self.pauses.push(event.clone());
            }
            "warning" => self.warnings.push(shown(&event["message"])),
            "receipt" => {
                self.writes.extend((!items(&event["committed"]).is_empty()).then(|| event.clone()));
                self.warnings.extend(items(&event["warnings"]).iter().map(shown));
                self.rejected.extend_from_slice(items(&event["rejected"]));
            }
            "held" | "update_held" => self.held = self.held.saturating_add(event["count"].as_u64().unwrap_or(0)),
            "variables_declared" | "variables_summary" => {
                for name in items(&event["variables"]).iter().filter_map(|variable| text(&variable["name"])) {
                    if !self.variables.iter().any(|known| known == name) {
                        self.variables.push(name.to_owned());
                    }
                }
            }
            _ => {}
        }
    }
}
