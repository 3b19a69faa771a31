//! Which use-cases a version of a source adds, modifies and has dropped.

use std::collections::HashSet;

use super::plan::{Change, Row};
use super::use_cases_of;
use crate::CommandEnv;
use crate::extract::{self, Merged};
use crate::graph::{Citation, Document, Entry, Freshness, Hint, Node, Trust};
use crate::store::Store;
use crate::stream::Stop;

pub async fn rows(env: &CommandEnv<'_>, store: &Store, source: &Entry) -> Result<Vec<Row>, Stop> {
    let (graph, document, freshness) = (store.graph(), store.document(source)?, store.freshness(store.graph())?);
    let (mut dropped, mut has_changed) = (Vec::new(), !graph.is_extracted(&source.cid));
    for entry in use_cases_of(graph, &source.id).filter(|it| freshness.get(&it.cid) == Freshness::Stale) {
        if has_vanished(&entry.node, &document) && !is_supported_elsewhere(store, &entry.node, &source.id)? {
            dropped.push(entry);
        } else {
            has_changed = true;
        }
    }
    let proposed = if has_changed { extract::propose(env, graph, &document).await? } else { Vec::new() };
    let mut draft = store.draft();
    let merged = extract::merge(&mut draft, proposed.clone())?;
    let (mut rows, mut evidenced) = (Vec::new(), HashSet::new());
    for (node, Merged { change, id, .. }) in proposed.into_iter().zip(merged) {
        match graph.current(&id) {
            None if change == extract::Change::Unchanged => {}
            None => rows.push(row(id.clone(), None, Change::Add { node })),
            Some(earlier) if change == extract::Change::Superseded || has_returned(store, earlier, &source.id)? => {
                let node = Node { supersedes: Some(earlier.cid.clone()), ..node };
                rows.push(row(id.clone(), Some(earlier), Change::Modify { node }));
            }
            Some(_) => {}
        }
        evidenced.insert(id);
    }
    let dropped = dropped.into_iter().filter(|entry| !evidenced.contains(&entry.id));
    rows.extend(dropped.map(|it| row(it.id.clone(), Some(it), Change::Archive { cid: it.cid.clone() })));
    Ok(rows)
}

/// A promise that has only moved has not vanished. A heading's words may turn up anywhere, so they count only in place.
fn has_vanished(node: &Node, document: &Document) -> bool {
    let is_own = |citation: &&Citation| citation.source_id == document.source_id;
    let mut promises = node.hints().iter().map(|hint| &hint.citation).filter(is_own);
    !node.all_citations().filter(is_own).any(|it| document.upholds(it))
        && !promises.any(|it| document.text.contains(&it.quote))
}

fn is_supported_elsewhere(store: &Store, node: &Node, source_id: &str) -> Result<bool, Stop> {
    let others: HashSet<&str> = node.all_citations().map(|it| it.source_id.as_str()).collect();
    let others = others.into_iter().filter(|id| *id != source_id && !store.graph().is_retired(id));
    for other in others.filter_map(|id| store.graph().current(id)) {
        if !has_vanished(node, &store.document(other)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether an archived use-case was missing from some later version of the source, and so is owed again now.
fn has_returned(store: &Store, entry: &Entry, source_id: &str) -> Result<bool, Stop> {
    if entry.trust == Trust::Archived {
        for version in store.graph().versions(source_id).filter(|it| it.seq > entry.seq && !it.is_withdrawn) {
            if has_vanished(&entry.node, &store.document(version)?) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn row(reference: String, earlier: Option<&Entry>, change: Change) -> Row {
    let promises = |node: Option<&Node>| -> Vec<String> {
        let line = |hint: &Hint| hint.steps.iter().chain([&hint.text]).cloned().collect::<Vec<_>>().join("; ");
        node.into_iter().flat_map(Node::hints).map(line).collect()
    };
    let (before, after) = (earlier.map(|it| &it.node), change.proposal());
    let only_in = |one, other| {
        let other = promises(other);
        promises(one).into_iter().filter(|it| !other.contains(it)).collect::<Vec<_>>()
    };
    let (removed, added) = (only_in(before, after), only_in(after, before));
    let title = after.or(before).map_or("", Node::title).to_owned();
    let why = match (earlier, after) {
        (None, _) => "it is new in the source".into(),
        (_, None) => "all of its quotes have gone from the source".into(),
        (Some(earlier), _) if earlier.trust == Trust::Archived => {
            "it is archived, and the source states it again".into()
        }
        _ if !removed.is_empty() || !added.is_empty() => "its promises have changed".into(),
        (Some(earlier), _) if earlier.node.title() != title => format!("it was called `{}`", earlier.node.title()),
        _ => "its wording has changed".into(),
    };
    Row { change, reference, title, why, removed, added }
}
