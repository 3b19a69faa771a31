//! Accounts for every sentence and row of a source: it is a promise of some use-case, or it is set aside for a reason.

use std::collections::HashSet;

use super::reasons::Reason;
use super::rules::{self, Aside};
use crate::graph::{Body, Document, Entry, Graph, Hint, Kind, Node};

/// The current use-cases that quote the source, rejected ones included.
pub fn use_cases_of<'a>(graph: &'a Graph, source_id: &str) -> impl Iterator<Item = &'a Entry> {
    let current = graph.entries().iter().filter(|entry| entry.node.kind() == Kind::Usecase && entry.is_current());
    current.filter(move |entry| entry.node.all_citations().any(|it| it.source_id == source_id))
}

/// The keys of what a person has taken back from being set aside.
pub fn kept(graph: &Graph, source_id: &str) -> HashSet<String> {
    let hints = use_cases_of(graph, source_id).flat_map(|entry| entry.node.hints());
    hints.filter(|hint| hint.is_kept).map(|hint| hint.citation.key()).collect()
}

fn passages_of<'a>(nodes: impl Iterator<Item = &'a Node>) -> HashSet<String> {
    nodes.flat_map(Node::all_citations).flat_map(|it| it.passages.clone()).collect()
}

/// The passages after the first may be a table's header, except in a scenario.
fn is_among(hint: &Hint, quoted: &HashSet<String>) -> bool {
    let own = if hint.citation.quote.contains('\n') { usize::MAX } else { 1 };
    hint.citation.passages.iter().take(own).any(|passage| quoted.contains(passage))
}

/// Adds to `proposed` the promises of `others` that it lacks, each to the use-case of its section.
pub fn completed(mut proposed: Vec<Node>, others: Vec<Node>) -> Vec<Node> {
    let quoted = passages_of(proposed.iter());
    for mut other in others {
        let section = passages_of([&other].into_iter());
        let Body::Usecase(use_case) = &mut other.body else { continue };
        let is_new =
            |hint: &Hint| !proposed.iter().flat_map(Node::hints).any(|it| it.citation.key() == hint.citation.key());
        use_case.criteria.retain(|hint| if hint.is_kept { is_new(hint) } else { !is_among(hint, &quoted) });
        let is_of_section = |node: &&mut Node| {
            node.title().eq_ignore_ascii_case(&use_case.title)
                || node.all_citations().any(|it| it.passages.iter().any(|passage| section.contains(passage)))
        };
        match proposed.iter_mut().find(is_of_section).map(|node| &mut node.body) {
            Some(Body::Usecase(own)) => own.criteria.append(&mut use_case.criteria),
            _ if use_case.criteria.is_empty() => {}
            _ => proposed.push(other),
        }
    }
    proposed
}

/// All of a source that is no promise of these use-cases, in its order.
pub fn asides<'a>(document: &Document, use_cases: impl Iterator<Item = &'a Node> + Clone) -> Vec<Aside> {
    let promised: HashSet<String> = use_cases.clone().flat_map(Node::hints).map(|it| it.citation.key()).collect();
    let (quoted, by_rules) = (passages_of(use_cases), rules::extract(document, &HashSet::new()));
    let passed_over = by_rules.use_cases.iter().flat_map(Node::hints).filter(|hint| !is_among(hint, &quoted));
    let mut asides: Vec<Aside> =
        passed_over.map(|hint| Aside { citation: hint.citation.clone(), reason: Reason::PassedOver }).collect();
    asides.dedup_by(|one, other| one.citation == other.citation);
    asides.extend(by_rules.asides.into_iter().filter(|aside| !promised.contains(&aside.citation.key())));
    asides.sort_by_key(|aside| aside.citation.anchor[1..].split('-').next().and_then(|it| it.parse::<usize>().ok()));
    asides
}
