//! What extraction says as it goes.

use elenchos_base::text::count;
use serde::Serialize;

use super::merge::Change;
use crate::Mode;
use crate::graph::{Cid, Risk};
use crate::stream::Event;

#[derive(Serialize)]
pub struct RunStart {
    pub mode: Mode,
}

impl Event for RunStart {
    const TYPE: &'static str = "run_start";
}

#[derive(Serialize)]
pub struct Version {
    pub source_id: String,
    pub cid: Cid,
}

#[derive(Serialize)]
pub struct Corpus<'a> {
    pub sources: &'a [Version],
    pub skipped: Vec<&'a str>,
}

impl Event for Corpus<'_> {
    const TYPE: &'static str = "corpus";
}

#[derive(Serialize)]
pub struct SourceStart<'a> {
    pub source_id: &'a str,
    /// From 1.
    pub index: usize,
    pub total: usize,
    pub resumed: bool,
}

impl Event for SourceStart<'_> {
    const TYPE: &'static str = "source_start";

    fn text(&self) -> Option<String> {
        Some(format!("extracting {} ({} of {})", self.source_id, self.index, self.total))
    }
}

#[derive(Serialize)]
pub struct SourceSkipped {
    pub source_id: String,
    pub reason: &'static str,
}

impl Event for SourceSkipped {
    const TYPE: &'static str = "source_skipped";

    fn text(&self) -> Option<String> {
        Some(format!("skipped {}: {}", self.source_id, self.reason))
    }
}

#[derive(Serialize)]
pub struct Row {
    pub logical_id: String,
    pub cid: Cid,
    pub change: Change,
    pub title: String,
    pub risk: Risk,
    pub criteria: Vec<String>,
}

fn listing(summary: String, rows: &[Row]) -> Option<String> {
    let line = |row: &Row| {
        let change = match row.change {
            Change::Added => "new",
            Change::Superseded => "changed",
            Change::Unchanged => "unchanged",
        };
        let promises = count(row.criteria.len(), "promise");
        format!("\n  {}  {} ({change}, {promises})", row.logical_id, row.title)
    };
    Some(summary + &rows.iter().map(line).collect::<String>())
}

#[derive(Serialize)]
pub struct Plan<'a> {
    pub source_id: &'a str,
    pub use_cases: &'a [Row],
}

impl Event for Plan<'_> {
    const TYPE: &'static str = "plan";

    fn text(&self) -> Option<String> {
        listing(format!("use-cases of {}, not committed:", self.source_id), self.use_cases)
    }

    fn is_result(&self) -> bool {
        true
    }
}

#[derive(Serialize)]
pub struct Commit<'a> {
    pub source_id: &'a str,
    pub derived: usize,
    pub held: usize,
    pub superseded: usize,
    pub unchanged: usize,
    pub minted: &'a [Row],
    pub proposal_id: &'a str,
}

impl Event for Commit<'_> {
    const TYPE: &'static str = "commit";

    fn text(&self) -> Option<String> {
        let (source, proposed) = (self.source_id, self.minted.len());
        listing(format!("use-cases of {source}: {proposed} proposed, {} unchanged", self.unchanged), self.minted)
    }

    fn is_result(&self) -> bool {
        true
    }
}

#[derive(Serialize)]
pub struct Held<'a> {
    pub source_id: &'a str,
    pub count: usize,
    pub reason: &'static str,
}

impl Event for Held<'_> {
    const TYPE: &'static str = "held";
}

#[derive(Serialize)]
pub struct UpdateHeld<'a> {
    pub count: usize,
    pub targets: Vec<&'a str>,
}

impl Event for UpdateHeld<'_> {
    const TYPE: &'static str = "update_held";
}

#[derive(Serialize)]
pub struct PausedForReview<'a> {
    pub sid: &'a str,
    pub resume: &'a str,
    pub held: usize,
}

impl Event for PausedForReview<'_> {
    const TYPE: &'static str = "session_paused";

    fn text(&self) -> Option<String> {
        Some(format!("{} held for review", self.held))
    }
}

#[derive(Serialize)]
pub struct AskDeferred<'a> {
    pub source_id: &'a str,
    pub cid: &'a Cid,
    pub questions: usize,
}

impl Event for AskDeferred<'_> {
    const TYPE: &'static str = "ask_deferred";
}
