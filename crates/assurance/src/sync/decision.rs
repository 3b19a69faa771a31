//! A conflict that only a person can settle.

use serde::{Deserialize, Serialize};

use crate::graph::Entry;
use crate::upkeep::word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    KeepTheirs,
    ApplyMine,
    ApplyMineAsNew,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conflict {
    Edit,
    Review,
    Name,
    Source,
}

#[derive(Debug, Clone, Serialize)]
pub struct Offer {
    pub answer: Answer,
    pub consequence: &'static str,
}

#[derive(Debug, Clone, Serialize)]
pub struct Decision {
    pub decision_id: String,
    pub kind: Conflict,
    pub intent: &'static str,
    /// The local record's number, in the backup.
    pub seq: u64,
    pub label: String,
    pub mine: String,
    pub theirs: String,
    pub answers: Vec<Offer>,
}

impl Decision {
    pub fn new(kind: Conflict, entry: &Entry, seq: u64, mine: String, theirs: String) -> Self {
        let kept = "their version is kept; yours stays in the history, and what depends on it may be stale";
        let (prefix, intent, consequences): (_, _, &[_]) = match kind {
            Conflict::Edit => (
                "edit",
                "edit the node",
                &[kept, "your version supersedes theirs", "both are kept, and yours gets a new id"],
            ),
            Conflict::Source => ("source", "ingest a version", &[kept, "your version supersedes theirs"]),
            Conflict::Review => ("review", "review the node", &["it stays as they left it", "your review stands"]),
            Conflict::Name => {
                ("name", "name the node", &["their name is kept", "your name is kept, and theirs is dropped"])
            }
        };
        let answers = [Answer::KeepTheirs, Answer::ApplyMine, Answer::ApplyMineAsNew].into_iter().zip(consequences);
        let answers = answers.map(|(answer, consequence)| Offer { answer, consequence }).collect();
        // From the cid, since an id can shift with the answer to another decision.
        let decision_id = format!("{prefix}-{}", &entry.cid.hex()[..8]);
        let label = format!("{}: {}", entry.id, entry.node.title());
        Self { decision_id, kind, intent, seq, label, mine, theirs, answers }
    }

    /// An offered answer, by its word or its number.
    pub fn read(&self, reply: &str) -> Option<Answer> {
        let is_meant = |(number, offer): &(usize, &Offer)| {
            word(offer.answer) == reply.trim() || number.to_string() == reply.trim()
        };
        (1..).zip(&self.answers).find(is_meant).map(|(_, offer)| offer.answer)
    }

    pub fn text(&self) -> String {
        let Self { decision_id, label, mine, theirs, .. } = self;
        let offers =
            (1..).zip(&self.answers).map(|(n, it)| format!("\n  {n}. {}: {}", word(it.answer), it.consequence));
        format!(
            "decision {decision_id}, on {label}\n  mine:   {mine}\n  theirs: {theirs}{}",
            offers.collect::<String>()
        )
    }
}
