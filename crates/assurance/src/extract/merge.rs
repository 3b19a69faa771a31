//! Fits proposed use-cases into the graph, so that extracting again makes no duplicates.

use std::collections::HashSet;

use super::account::use_cases_of;
use crate::graph::{Body, Cid, Draft, Entry, Graph, Node, Trust};
use crate::stream::Stop;

/// The use-cases that quote the node's source, archived ones included, so that none is proposed again.
fn of_same_source<'a>(graph: &'a Graph, node: &Node) -> impl Iterator<Item = &'a Entry> {
    use_cases_of(graph, node.citations.first().map_or("", |it| &it.source_id))
}

/// The current use-case of the same source that has this title, or had it before a person's edit.
pub fn counterpart<'a>(graph: &'a Graph, node: &Node) -> Option<&'a Entry> {
    let title = node.title().to_lowercase();
    let has_title = |entry: &Entry| entry.node.title().to_lowercase() == title;
    let renamed = || of_same_source(graph, node).find(|entry| graph.versions(&entry.id).any(has_title));
    of_same_source(graph, node).find(|entry| has_title(entry)).or_else(renamed)
}

/// Whether two nodes say the same, wherever their quotes stand and in whichever version of the source.
pub fn says_the_same(one: &Node, other: &Node) -> bool {
    let (Body::Usecase(a), Body::Usecase(b)) = (&one.body, &other.body) else { return one.body == other.body };
    let hints = || a.criteria.iter().zip(&b.criteria);
    (&a.title, &a.description, &a.summary) == (&b.title, &b.description, &b.summary)
        && (&a.actors, &a.value, a.risk, a.criteria.len()) == (&b.actors, &b.value, b.risk, b.criteria.len())
        && hints().all(|(a, b)| (&a.text, &a.steps, &a.scenario) == (&b.text, &b.steps, &b.scenario))
        && quotes_the_same(one, other)
}

fn quotes_the_same(one: &Node, other: &Node) -> bool {
    let (one, other) = (one.all_citations(), other.all_citations());
    one.map(|it| (&it.source_id, &it.passages)).eq(other.map(|it| (&it.source_id, &it.passages)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Superseded,
    Unchanged,
}

pub struct Merged {
    pub change: Change,
    pub cid: Cid,
    pub id: String,
}

/// Adds the proposals to the draft, and returns what became of each, in order.
pub fn merge(draft: &mut Draft, proposed: Vec<Node>) -> Result<Vec<Merged>, Stop> {
    let mut claimed: HashSet<String> =
        proposed.iter().filter_map(|node| counterpart(draft.graph(), node)).map(|it| it.id.clone()).collect();
    let mut merged: Vec<Merged> = Vec::new();
    for node in proposed {
        let graph = draft.graph();
        let promises =
            |node: &Node| -> Vec<String> { node.hints().iter().map(|it| it.citation.quote.clone()).collect() };
        let under_other_heading = |entry: &&Entry| {
            !claimed.contains(&entry.id) && promises(&entry.node) == promises(&node) && !promises(&node).is_empty()
        };
        let earlier = counterpart(graph, &node).filter(|it| merged.iter().all(|done| done.id != it.id));
        let earlier = earlier.or_else(|| of_same_source(graph, &node).find(under_other_heading));
        // A person's verdict or edit stands until the source says something else.
        let stands = |it: &&Entry| {
            says_the_same(&it.node, &node) || it.trust != Trust::Derived && quotes_the_same(&it.node, &node)
        };
        let (change, (cid, id)) = match earlier.filter(stands) {
            Some(same) => (Change::Unchanged, (same.cid.clone(), same.id.clone())),
            None => {
                let supersedes = earlier.map(|it| it.cid.clone());
                let change = if supersedes.is_some() { Change::Superseded } else { Change::Added };
                (change, draft.add(Node { supersedes, ..node })?)
            }
        };
        claimed.insert(id.clone());
        merged.push(Merged { change, cid, id });
    }
    Ok(merged)
}
