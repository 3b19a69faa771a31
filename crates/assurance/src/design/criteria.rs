//! Makes a use-case's criteria agree with what its source promises, and touches none that already does.

use std::collections::HashSet;

use super::Target;
use super::claim::Claim;
use super::nodes::{drop_node, edge, place};
use super::phrasing::{Reader, causes_and_outcomes};
use crate::graph::{Body, Cid, Citation, Criterion, Draft, Entry, Graph, Hint, Kind, Node, Relation, Risk};
use crate::stream::Stop;

/// Below this similarity, a changed sentence counts as another promise and not as a rewording.
const LEAST_SIMILARITY: f64 = 0.4;

/// A live criterion, with what its source says has to be done first.
#[derive(Debug, Clone)]
pub struct Promise {
    pub id: String,
    pub cid: Cid,
    /// The criterion's text, which a person may have edited.
    pub text: String,
    pub risk: Risk,
    pub citation: Citation,
    pub steps: Vec<String>,
    pub scenario: Option<String>,
}

/// The current criteria of a use-case, including archived ones.
pub fn criteria_of<'a>(graph: &'a Graph, use_case: &'a str) -> impl Iterator<Item = &'a Entry> {
    graph.linking_current(use_case, Relation::ScopedTo).filter(|it| it.node.kind() == Kind::Ac)
}

fn is_made_from(graph: &Graph, criterion: &Entry, hint: &Hint) -> bool {
    criterion.node.citations.first().is_some_and(|it| it.passages == hint.citation.passages)
        && graph.versions(&criterion.id).any(|version| version.node.title() == hint.text)
}

/// Whether each promise has its criterion, and each live criterion its promise.
pub fn are_up_to_date(graph: &Graph, target: &Target) -> bool {
    let (criteria, hints): (Vec<_>, _) = (criteria_of(graph, &target.id).collect(), &target.use_case.criteria);
    hints.iter().all(|hint| criteria.iter().any(|it| is_made_from(graph, it, hint)))
        && criteria.iter().all(|it| !it.is_live() || hints.iter().any(|hint| is_made_from(graph, it, hint)))
}

pub fn bring_up_to_date(draft: &mut Draft, target: &Target) -> Result<(), Stop> {
    let (graph, hints) = (draft.graph(), &target.use_case.criteria);
    let criteria: Vec<&Entry> = criteria_of(graph, &target.id).collect();
    let is_left = |it: &&&Entry| it.is_live() && !hints.iter().any(|hint| is_made_from(graph, it, hint));
    let left: Vec<Entry> = criteria.iter().filter(is_left).map(|it| (*it).clone()).collect();
    let mut seen = HashSet::new();
    let new = hints.iter().filter(|hint| !criteria.iter().any(|it| is_made_from(graph, it, hint)));
    let new: Vec<&Hint> = new.filter(|hint| seen.insert((&hint.text, &hint.citation.passages))).collect();
    let earlier = rewordings(&new, &left);
    for (hint, earlier) in new.iter().zip(&earlier) {
        place(draft, criterion(target, hint), earlier.as_ref())?;
    }
    let mut gone = left.iter().filter(|it| !earlier.contains(&Some(it.cid.clone())));
    gone.try_for_each(|entry| drop_node(draft, entry, "the source no longer promises it"))
}

/// For each hint, the criterion that it is a new wording of. The closest pairs are made first.
fn rewordings(hints: &[&Hint], criteria: &[Entry]) -> Vec<Option<Cid>> {
    let mut pairs = Vec::new();
    for (at, hint) in hints.iter().enumerate() {
        pairs.extend(criteria.iter().map(|it| (strsim::sorensen_dice(&hint.text, it.node.title()), at, &it.cid)));
    }
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut earlier, mut taken) = (vec![None; hints.len()], HashSet::new());
    for (_, at, cid) in pairs.into_iter().take_while(|(similarity, ..)| *similarity >= LEAST_SIMILARITY) {
        if earlier[at].is_none() && taken.insert(cid) {
            earlier[at] = Some(cid.clone());
        }
    }
    earlier
}

pub fn claim_of(text: &str) -> Option<Claim> {
    let outcomes = causes_and_outcomes(text).into_iter().map(|(_, outcome)| outcome);
    let read = [text.to_owned()].into_iter().chain(outcomes).find_map(|it| Reader::default().promise(&it).ok());
    Claim::of(read?.last()?)
}

fn criterion(target: &Target, hint: &Hint) -> Node {
    let claim = claim_of(&hint.text);
    let criterion = Criterion {
        text: hint.text.clone(),
        kind: claim.as_ref().map_or("absolute", |it| it.kind).into(),
        risk: target.use_case.risk,
        expected_answer: claim.map(|it| it.expectation),
    };
    Node {
        citations: vec![hint.citation.clone()],
        edges: vec![edge(Relation::ScopedTo, &target.cid)],
        rationale: "the source promises it in the words that are quoted".into(),
        ..Node::new(Body::Ac(criterion))
    }
}

/// Lists the use-case's criteria in the source's order, without those that a reviewer has rejected.
pub fn promises(graph: &Graph, target: &Target) -> Vec<Promise> {
    let criteria: Vec<&Entry> = criteria_of(graph, &target.id).filter(|it| !it.trust.is_rejected()).collect();
    let promise = |hint: &Hint| {
        let entry = criteria.iter().find(|it| is_made_from(graph, it, hint))?;
        let Body::Ac(criterion) = &entry.node.body else { return None };
        Some(Promise {
            id: entry.id.clone(),
            cid: entry.cid.clone(),
            text: criterion.text.clone(),
            risk: criterion.risk,
            citation: hint.citation.clone(),
            steps: hint.steps.clone(),
            scenario: hint.scenario.clone(),
        })
    };
    target.use_case.criteria.iter().filter_map(promise).collect()
}
