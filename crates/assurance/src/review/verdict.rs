//! Verdicts, which land as one record or not at all.

use std::collections::BTreeSet;
use std::path::Path;

use elenchos_base::{Code, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::queue::Skipped;
use super::{edit, misused};
use crate::CommandEnv;
use crate::graph::{Cid, Draft, Entry, Graph, Kind, Node, Op, Trust};
use crate::store::Writer;
use crate::stream::Stop;
use crate::upkeep::word;

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Approved,
    Edited,
    Rejected,
    Skipped,
    Supersede,
    #[serde(skip_deserializing)]
    Deferred,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    #[serde(rename = "ref")]
    pub reference: String,
    pub resolution: Resolution,
    pub reason: Option<String>,
    pub edit: Option<Map<String, Value>>,
    pub supersede_target: Option<String>,
    /// A skip that is not even bookmarked.
    #[serde(skip)]
    pub leaves_no_trace: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Archiving {
    Allowed,
    AwaitsPerson,
}

#[derive(Serialize)]
struct Decided<'a> {
    #[serde(rename = "ref")]
    reference: &'a str,
    resolution: Resolution,
    /// The id, cid and trust of the node after the verdict.
    id: String,
    cid: Cid,
    trust: Trust,
}

impl Verdict {
    pub fn new(reference: &str, resolution: Resolution) -> Self {
        let reference = reference.to_owned();
        Self { reference, resolution, reason: None, edit: None, supersede_target: None, leaves_no_trace: false }
    }
}

pub fn read(path: &Path) -> Result<Vec<Verdict>, Stop> {
    serde_json::from_str(&text::read_up_to(LARGEST_FILE, path, "verdicts file")?.text).map_err(|error| {
        let hint = r#"write an array such as [{"ref": "uc-1", "resolution": "approved"}]"#;
        misused(format!("{} cannot be read: {error}", path.display()), hint)
    })
}

pub fn settle(
    env: &CommandEnv,
    writer: &mut Writer,
    verdicts: &[Verdict],
    archiving: Archiving,
    because: Option<&str>,
) -> Result<(), Stop> {
    let (mut draft, mut seen, mut skipped) = (writer.draft(), BTreeSet::new(), BTreeSet::new());
    let (mut rows, mut notes) = (Vec::new(), Vec::from_iter(because.map(str::to_owned)));
    for verdict in verdicts {
        let entry = reviewable(writer.graph(), &verdict.reference)?;
        let target = verdict.supersede_target.as_deref().map(|it| reviewable(writer.graph(), it)).transpose()?;
        if let Some(twice) = [entry].into_iter().chain(target).find(|it| !seen.insert(it.id.clone())) {
            return Err(misused(format!("{} is named twice", twice.id), "give each node one verdict"));
        }
        let resolution = verdict.resolution;
        if verdict.edit.is_some() && resolution != Resolution::Edited {
            return Err(misused(format!("{} has an `edit` that would be lost", entry.id), "resolve it as `edited`"));
        }
        let (cid, trust) = match (resolution, target) {
            (Resolution::Supersede, Some(target)) => (supersede(&mut draft, entry, target)?, Trust::Trusted),
            (Resolution::Supersede, None) | (_, Some(_)) => {
                let message = format!("{}: `supersede` and `supersede_target` go together", entry.id);
                return Err(misused(message, "give both, or neither"));
            }
            (Resolution::Approved, _) => (entry.cid.clone(), Trust::Trusted),
            (Resolution::Edited, _) => {
                (edit::apply(&env.project.root, writer, &mut draft, entry, verdict)?, Trust::Trusted)
            }
            (Resolution::Rejected, _) if archiving == Archiving::Allowed || entry.trust == Trust::Archived => {
                (entry.cid.clone(), Trust::Archived)
            }
            (Resolution::Rejected, _) => (entry.cid.clone(), Trust::PendingArchive),
            (Resolution::Skipped | Resolution::Deferred, _) => (entry.cid.clone(), entry.trust),
        };
        if draft.graph().get(&cid).is_some_and(|it| it.trust != trust) {
            draft.set_trust(&cid, trust)?;
        }
        skipped.extend((resolution == Resolution::Skipped && !verdict.leaves_no_trace).then(|| cid.clone()));
        notes.extend(verdict.reason.iter().map(|reason| format!("{}: {reason}", entry.id)));
        let id = target.unwrap_or(entry).id.clone();
        rows.push(Decided { reference: &verdict.reference, resolution, id, cid, trust });
    }
    writer.commit(draft, "review", &notes.join("; "))?;
    Skipped::add(writer, skipped)?;
    for row in rows {
        env.stream.bare(&row, &format!("{} {}, and is {}", row.id, word(row.resolution), word(row.trust)));
    }
    Ok(())
}

fn reviewable<'a>(graph: &'a Graph, reference: &str) -> Result<&'a Entry, Stop> {
    let why = match graph.resolve(reference) {
        None => "names nothing in the store",
        Some(entry) if !entry.is_current() => "is not the current version",
        Some(entry) if entry.node.kind() == Kind::Source => "is a source, which is not reviewed",
        Some(entry) => return Ok(entry),
    };
    let message = format!("`{reference}` {why}, so no verdict was recorded");
    Err(Stop::refusal(Code::StructuredTargetUnknown, message, "`elenchos context list` shows the ids"))
}

/// The proposal becomes the next version of `target`, which keeps its id and all that hangs on it.
fn supersede(draft: &mut Draft, proposal: &Entry, target: &Entry) -> Result<Cid, Stop> {
    let refuse = |why: &str| {
        misused(format!("{} cannot supersede {}: {why}", proposal.id, target.id), "edit one, and reject the other")
    };
    if proposal.node.kind() != target.node.kind() {
        return Err(refuse("they are not of one type"));
    }
    let rests_on_it = |it: &Entry| it.is_live() && it.node.edges.iter().any(|edge| edge.to == proposal.cid);
    if proposal.node.supersedes.is_some() || draft.graph().entries().iter().any(rests_on_it) {
        return Err(refuse("it has earlier versions, or other nodes depend on it"));
    }
    draft.push(Op::Withdraw { cid: proposal.cid.clone() })?;
    Ok(draft.add(Node { supersedes: Some(target.cid.clone()), ..proposal.node.clone() })?.0)
}
