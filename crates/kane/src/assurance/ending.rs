//! How a run ended, from its stream and its exit code together.

use serde_json::Value;

use super::{Dialect, Reader, items};
use crate::stream::{number, text};

/// A command that Kane suggests. It is shown, and never run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suggestion {
    pub cmd: String,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// One `done` that the exit code bears out. Its status may be one that we do not know.
    Done {
        status: String,
        exit_code: i32,
        next: Vec<Suggestion>,
    },
    /// A command that has no `done`.
    Bare {
        exit_code: i32,
    },
    /// No stream began: a bad command line, or a source that did not land.
    Prose {
        exit_code: i32,
        said: String,
    },
    Interrupted,
    /// A crash, after which anything may or may not have landed.
    Unknown {
        why: String,
    },
}

impl Reader {
    /// Judges the run, after the last [`flush`](Self::flush). `exit_code` is `None` if the process was killed.
    pub fn ending(&self, exit_code: Option<i32>, stderr: &str) -> Ending {
        let unknown = |why: &str| Ending::Unknown { why: why.to_owned() };
        let Some(exit_code) = exit_code else { return unknown("it did not exit by itself") };
        let is_whole = self.tally.malformed_lines == 0;
        let prose = || Ending::Prose { exit_code, said: format!("{}{stderr}", self.prose).trim().to_owned() };
        let is_bad_usage = !self.has_begun && self.prose.is_empty() && stderr.trim().lines().count() == 1;
        match (&self.tally.done[..], self.dialect, exit_code) {
            ([done], ..) => confirmed(done, exit_code).unwrap_or_else(|why| unknown(&why)),
            ([_, _, ..], ..) => unknown("its stream has more than one `done`"),
            (_, _, 130) => Ending::Interrupted,
            (_, _, 2) if is_bad_usage => prose(),
            (_, Dialect::Ingest, 1 | 2) if !self.has_begun && !self.prose.is_empty() => prose(),
            (_, Dialect::Review, 0..=2) => Ending::Bare { exit_code },
            (_, Dialect::Listing, 0) if is_whole && !self.has_events => Ending::Bare { exit_code },
            _ => unknown(&format!("it exited with code {exit_code}, and its stream has no `done`")),
        }
    }
}

fn confirmed(done: &Value, exit_code: i32) -> Result<Ending, String> {
    let status = text(&done["status"]).ok_or("its `done` has no status")?;
    let is_borne_out = match status {
        _ if !done["exit_code"].is_null() && number(&done["exit_code"]) != u64::try_from(exit_code).ok() => false,
        "complete" => exit_code == 0,
        "error" | "refused" | "interrupted" => exit_code != 0,
        _ => true,
    };
    if !is_borne_out {
        return Err(format!("it exited with code {exit_code}, which contradicts its `done` ({status})"));
    }
    Ok(Ending::Done { status: status.to_owned(), exit_code, next: suggestions(&done["next"]) })
}

pub(super) fn suggestions(next: &Value) -> Vec<Suggestion> {
    let read = |it: &Value| {
        let why = text(&it["why"]).or(text(&it["title"])).unwrap_or("Kane suggests it").to_owned();
        Some(Suggestion { cmd: text(it).or(text(&it["cmd"]))?.to_owned(), why })
    };
    items(next).iter().filter_map(read).collect()
}
