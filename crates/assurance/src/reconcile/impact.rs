//! What a change of a source does to the designs that rest on it.

use std::collections::HashSet;

use serde::Serialize;

use crate::graph::{Cid, Entry, Freshness, Graph, Relation};
use crate::store::Store;
use crate::stream::Stop;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Impact {
    /// The number of stale criteria, scenarios, tests and gaps.
    pub stale: usize,
    /// How many of the stale nodes quote the source themselves.
    pub direct: usize,
}

pub fn stale(store: &Store) -> Result<HashSet<Cid>, Stop> {
    let freshness = store.freshness(store.graph())?;
    let live = store.graph().entries().iter().filter(|entry| entry.is_live());
    Ok(live.filter(|it| freshness.get(&it.cid) == Freshness::Stale).map(|it| it.cid.clone()).collect())
}

/// All that was designed from a use-case.
pub fn design<'a>(graph: &'a Graph, use_case: &'a str) -> impl Iterator<Item = &'a Entry> {
    let scenarios = move || graph.linking(use_case, Relation::BelongsTo);
    let tests = scenarios().flat_map(|scenario| graph.linking(&scenario.id, Relation::Automates));
    graph.linking(use_case, Relation::ScopedTo).chain(scenarios()).chain(tests)
}

impl Impact {
    pub fn of(graph: &Graph, stale: &HashSet<Cid>, use_case: &str) -> Self {
        let hit = || design(graph, use_case).filter(|entry| stale.contains(&entry.cid));
        Self { stale: hit().count(), direct: hit().filter(|entry| !entry.node.citations.is_empty()).count() }
    }
}
