//! Whether a node still rests on what the sources say today. It is independent of trust.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Body, Cid, Citation, Document, Entry, Graph, Relation, Trust};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Freshness {
    Fresh,
    /// A sentence that it quotes has changed, or a node that it was made from has.
    Stale,
    /// No live source, or no live use-case, supports it.
    Orphaned,
    Superseded,
}

pub struct Freshnesses(HashMap<Cid, Freshness>);

impl Freshnesses {
    /// `documents` has, by id, the current text of each source that has several versions.
    pub fn of(graph: &Graph, documents: &HashMap<String, Document>) -> Self {
        let mut known = Self(HashMap::with_capacity(graph.entries().len()));
        // An edge only ever leads to an earlier entry.
        for entry in graph.entries() {
            let freshness = if entry.is_current() {
                of_quotes(entry, graph, documents).max(known.of_edges(entry, graph))
            } else {
                Freshness::Superseded
            };
            known.0.insert(entry.cid.clone(), freshness);
        }
        known
    }

    pub fn get(&self, cid: &Cid) -> Freshness {
        self.0.get(cid).copied().unwrap_or(Freshness::Orphaned)
    }

    /// A use-case's own changes do not reach what is in it, so one edited sentence makes only its own tests stale.
    fn of_edges(&self, entry: &Entry, graph: &Graph) -> Freshness {
        let of_edge = |edge: &super::Edge| {
            let owner_is_gone = || graph.successor(&edge.to).is_none_or(|it| it.trust == Trust::Archived);
            match (edge.relation, self.get(&edge.to)) {
                (_, Freshness::Orphaned) => Freshness::Orphaned,
                (Relation::ScopedTo | Relation::BelongsTo, _) if owner_is_gone() => Freshness::Orphaned,
                (Relation::ScopedTo | Relation::BelongsTo, _) => Freshness::Fresh,
                (_, Freshness::Fresh) if !owner_is_gone() => Freshness::Fresh,
                _ => Freshness::Stale,
            }
        };
        entry.node.edges.iter().map(of_edge).max().unwrap_or(Freshness::Fresh)
    }
}

fn of_quotes(entry: &Entry, graph: &Graph, documents: &HashMap<String, Document>) -> Freshness {
    if matches!(&entry.node.body, Body::Source(source) if graph.is_retired(&source.source_id)) {
        return Freshness::Orphaned;
    }
    let citations: Vec<&Citation> = entry.node.all_citations().collect();
    let is_supported = |it: &&&Citation| !graph.is_retired(&it.source_id) && graph.current(&it.source_id).is_some();
    let mut supported = citations.iter().filter(is_supported).peekable();
    if !citations.is_empty() && supported.peek().is_none() {
        Freshness::Orphaned
    } else if supported.all(|it| documents.get(&it.source_id).is_none_or(|document| document.upholds(it))) {
        Freshness::Fresh
    } else {
        Freshness::Stale
    }
}
