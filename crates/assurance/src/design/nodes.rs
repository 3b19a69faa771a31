//! Adds, replaces and finds the nodes of a design.

use crate::graph::{Cid, Draft, Edge, Entry, Freshness, Freshnesses, Graph, Node, Relation, Test, Trust};
use crate::stream::Stop;

pub fn edge(relation: Relation, to: &Cid) -> Edge {
    Edge { relation, to: to.clone() }
}

/// Adds `node`, as the next version of `earlier` if that says something else.
pub fn place(draft: &mut Draft, node: Node, earlier: Option<&Cid>) -> Result<(Cid, String), Stop> {
    let graph = draft.graph();
    // What was dropped once and is wanted again goes on under its old id.
    let earlier = earlier.and_then(|cid| graph.get(cid)).or_else(|| graph.successor(&node.cid()));
    match earlier {
        Some(same) if (Node { supersedes: None, ..same.node.clone() }) == node => {
            Ok((same.cid.clone(), same.id.clone()))
        }
        _ => {
            let supersedes = earlier.map(|it| it.cid.clone());
            draft.add(Node { supersedes, ..node })
        }
    }
}

/// Archives a node as a last version with no quotes and no edges, which tells it from one that a person rejected.
pub fn drop_node(draft: &mut Draft, entry: &Entry, why: &str) -> Result<(), Stop> {
    let last =
        Node { supersedes: Some(entry.cid.clone()), rationale: why.into(), ..Node::new(entry.node.body.clone()) };
    let (cid, _) = draft.add(last)?;
    draft.set_trust(&cid, Trust::Archived)
}

/// A scenario, and its test if it has come to one. Either may be archived.
#[derive(Clone)]
pub struct Pair {
    pub scenario: Entry,
    pub test: Option<Entry>,
}

impl Pair {
    pub fn all(graph: &Graph, use_case: &str) -> Vec<Self> {
        let pair = |scenario: &Entry| Self {
            scenario: scenario.clone(),
            test: graph.linking_current(&scenario.id, Relation::Automates).last().cloned(),
        };
        graph.linking_current(use_case, Relation::BelongsTo).map(pair).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::once(&self.scenario).chain(&self.test)
    }

    pub fn is_fresh(&self, freshness: &Freshnesses) -> bool {
        self.test.is_some() && self.entries().all(|it| freshness.get(&it.cid) == Freshness::Fresh)
    }

    pub fn is_rejected(&self) -> bool {
        self.entries().any(|it| it.trust.is_rejected())
    }

    pub fn file(&self) -> Option<&Test> {
        self.test.as_ref()?.node.test()
    }

    /// The ids of the criteria that the pair covers.
    pub fn verifies<'a>(&self, graph: &'a Graph) -> Vec<&'a String> {
        let cids: Vec<&Cid> = match &self.test {
            Some(test) => test.node.linked(Relation::Verifies).collect(),
            None => self.scenario.node.linked(Relation::Exercises).collect(),
        };
        cids.into_iter().filter_map(|cid| graph.get(cid)).map(|it| &it.id).collect()
    }
}

/// The live tests of a use-case.
pub fn tests_of<'a>(graph: &'a Graph, use_case: &'a str) -> impl Iterator<Item = (&'a Entry, &'a Test)> {
    let tests = graph.linking(use_case, Relation::BelongsTo).flat_map(|it| graph.linking(&it.id, Relation::Automates));
    tests.filter_map(|entry| Some((entry, entry.node.test()?)))
}
