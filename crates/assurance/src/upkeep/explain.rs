//! `context explain`: a node, and every record that has touched it.

use jiff::Timestamp;
use serde::Serialize;

use super::{Row, find, word};
use crate::CommandEnv;
use crate::graph::{Cid, Graph, Op};
use crate::stream::{Done, Event, Stop};

#[derive(Serialize)]
struct Explanation<'a> {
    id: &'a str,
    cid: &'a Cid,
    node: Row<'a>,
    /// Oldest first.
    versions: Vec<&'a Cid>,
    /// The live nodes that quote it, or have an edge to it.
    dependants: Vec<&'a str>,
    history: Vec<HistoryEntry>,
}

#[derive(Serialize)]
struct HistoryEntry {
    seq: u64,
    at: Timestamp,
    verb: String,
    note: String,
    changes: Vec<String>,
}

impl Event for Explanation<'_> {
    const TYPE: &'static str = "explanation";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let mut lines = vec![self.node.card(), format!("  cid: {}", self.cid)];
        lines.extend((!self.dependants.is_empty()).then(|| format!("  resting on it: {}", self.dependants.join(", "))));
        lines.push("History".into());
        for HistoryEntry { seq, at, verb, note, changes } in &self.history {
            let note = if note.is_empty() { String::new() } else { format!(" ({note})") };
            lines.push(format!("  record {seq}  {at:.0}  {verb}: {}{note}", changes.join(", ")));
        }
        Some(lines.join("\n"))
    }
}

pub fn explain(env: &CommandEnv, reference: &str) -> Result<Done, Stop> {
    let store = env.store()?;
    let graph = store.graph();
    let entry = find(graph, reference)?;
    let id = entry.id.as_str();
    let mut history = Vec::new();
    for seq in graph.versions(id).next().map_or(1, |first| first.seq)..=store.head().seq {
        let record = store.link(seq)?.record;
        let changes: Vec<String> = record.ops.iter().filter_map(|op| change(graph, id, op)).collect();
        if !changes.is_empty() {
            history.push(HistoryEntry { seq, at: record.at, verb: record.verb, note: record.note, changes });
        }
    }
    let dependants = graph.entries().iter().filter(|it| it.is_live()).filter(|it| {
        it.node.edges.iter().any(|edge| graph.get(&edge.to).is_some_and(|target| target.id == id))
            || it.node.all_citations().any(|citation| citation.source_id == id)
    });
    env.stream.emit(&Explanation {
        id,
        cid: &entry.cid,
        node: Row::of(entry, graph, &store.freshness(graph)?),
        versions: graph.versions(id).map(|version| &version.cid).collect(),
        dependants: dependants.map(|it| it.id.as_str()).collect(),
        history,
    });
    Ok(Done::complete())
}

/// What `op` did to the node `id`, if anything.
fn change(graph: &Graph, id: &str, op: &Op) -> Option<String> {
    let (cid, what) = match op {
        Op::Retire { source_id, retired } => {
            return (source_id == id).then(|| if *retired { "retired" } else { "no longer retired" }.into());
        }
        Op::Add { cid, node, .. } if node.supersedes.is_some() => (cid, format!("new version `{}`", node.title())),
        Op::Add { cid, node, .. } => (cid, format!("added `{}`", node.title())),
        Op::Withdraw { cid } => (cid, "withdrawn".into()),
        Op::Trust { cid, trust } => (cid, word(trust)),
        Op::Name { cid, slug: Some(slug) } => (cid, format!("named {slug}")),
        Op::Name { cid, slug: None } => (cid, "name taken away".into()),
        Op::Extracted { cid, extracted } => (cid, if *extracted { "extracted" } else { "to be extracted" }.into()),
    };
    graph.get(cid).filter(|entry| entry.id == id).map(|_| what)
}
