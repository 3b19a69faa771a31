//! What extraction says as it goes.

use elenchos_base::text::count;
use serde::Serialize;

use super::merge::Change;

use crate::graph::{Cid, Risk};
use crate::stream::Event;

#[derive(Serialize)]
pub struct Version {
    pub source_id: String,
    pub cid: Cid,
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

pub fn listing(summary: String, rows: &[Row], set_aside: usize) -> String {
    let line = |row: &Row| {
        let change = match row.change {
            Change::Added => "new",
            Change::Superseded => "changed",
            Change::Unchanged => "unchanged",
        };
        let promises = count(row.criteria.len(), "promise");
        format!("\n  {}  {} ({change}, {promises})", row.logical_id, row.title)
    };
    let aside = (set_aside > 0).then(|| {
        format!("\n  set aside: {}; `elenchos context aside` says why, and can keep one", count(set_aside, "passage"))
    });
    summary + &rows.iter().map(line).chain(aside).collect::<String>()
}

#[derive(Serialize)]
pub struct Commit<'a> {
    pub source_id: &'a str,
    pub derived: usize,
    pub held: usize,
    pub superseded: usize,
    pub unchanged: usize,
    pub set_aside: usize,
    pub minted: &'a [Row],
    pub proposal_id: &'a str,
}

impl Event for Commit<'_> {
    const TYPE: &'static str = "commit";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let (source, proposed) = (self.source_id, self.minted.len());
        let summary = format!("use-cases of {source}: {proposed} proposed, {} unchanged", self.unchanged);
        Some(listing(summary, self.minted, self.set_aside))
    }
}
