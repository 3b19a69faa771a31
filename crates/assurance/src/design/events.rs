//! What design says as it goes.

use serde::Serialize;

use super::Phase;

use crate::graph::{Cid, Kind};
use crate::stream::Event;
use crate::upkeep::word;

#[derive(Clone, Serialize)]
pub struct Minted {
    pub cid: Cid,
    pub logical_id: String,
    pub kind: Kind,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// Lists the new nodes for a person. `None` if there are none.
pub fn lines(minted: &[Minted]) -> Option<String> {
    let line =
        |it: &Minted| format!("{:7} {:9} {}", it.logical_id, word(it.kind), it.path.as_ref().unwrap_or(&it.title));
    (!minted.is_empty()).then(|| minted.iter().map(line).collect::<Vec<_>>().join("\n"))
}

#[derive(Serialize)]
pub struct Commit<'a> {
    pub phase: Phase,
    pub derived: usize,
    pub archived: usize,
    pub minted: &'a [Minted],
}

impl Event for Commit<'_> {
    const TYPE: &'static str = "commit";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        lines(self.minted)
    }
}

#[derive(Serialize)]
pub struct Receipt<'a> {
    /// The number of the phase's record. It is absent if the phase changed nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit_n: Option<u64>,
    pub phase: Phase,
    pub committed: &'a [Minted],
    pub reused: usize,
    /// What the design no longer has.
    pub rejected: &'a [String],
    pub warnings: &'a [String],
    pub next: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parity: Option<Parity>,
}

#[derive(Serialize)]
pub struct Parity {
    pub scenarios: usize,
    pub tests: usize,
}

impl Event for Receipt<'_> {
    const TYPE: &'static str = "receipt";

    fn text(&self) -> Option<String> {
        (!self.rejected.is_empty()).then(|| format!("no longer in the design: {}", self.rejected.join(", ")))
    }
}
