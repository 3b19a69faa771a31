//! What a redesign has changed.

use serde::Serialize;

use crate::design::{Pair, criteria_of};
use crate::graph::{Cid, Graph, Relation};
use crate::stream::Event;

#[derive(Serialize)]
pub struct Diff {
    use_case: String,
    generation: Generation,
    superseded: Vec<PairIds>,
    minted: Vec<PairIds>,
    retained: Vec<PairIds>,
    moves: Vec<Move>,
}

/// Counts the records that have given the use-case tests.
#[derive(Serialize)]
struct Generation {
    before: usize,
    after: usize,
}

#[derive(Clone, PartialEq, Serialize)]
struct PairIds {
    scenario: String,
    test: String,
    /// The test's cid, which tells versions apart: a new version keeps the ids.
    cid: Cid,
}

/// The tests that verify a criterion.
#[derive(Serialize)]
struct Move {
    ac: String,
    before: Vec<String>,
    after: Vec<String>,
}

impl Diff {
    pub fn between(before: &Graph, after: &Graph, use_case: &str) -> Self {
        let (old, new) = (pairs(before, use_case), pairs(after, use_case));
        let mut criteria: Vec<&String> =
            [before, after].iter().flat_map(|it| criteria_of(it, use_case)).map(|it| &it.id).collect();
        criteria.sort_by_key(|id| (id.len(), *id));
        criteria.dedup();
        let moved = |ac: &String| {
            let [old, new] = [before, after].map(|graph| graph.linking(ac, Relation::Verifies).collect::<Vec<_>>());
            let ids = |tests: &[&crate::graph::Entry]| tests.iter().map(|it| it.id.clone()).collect();
            (old != new).then(|| Move { ac: ac.clone(), before: ids(&old), after: ids(&new) })
        };
        let (retained, minted) = new.iter().cloned().partition(|it| old.contains(it));
        Self {
            use_case: use_case.into(),
            generation: Generation { before: generation(before, use_case), after: generation(after, use_case) },
            superseded: old.into_iter().filter(|it| !new.contains(it)).collect(),
            minted,
            retained,
            moves: criteria.into_iter().filter_map(moved).collect(),
        }
    }
}

fn pairs(graph: &Graph, use_case: &str) -> Vec<PairIds> {
    let ids =
        |Pair { scenario, test }| test.map(|test| PairIds { scenario: scenario.id, test: test.id, cid: test.cid });
    Pair::all(graph, use_case).into_iter().filter(|pair| !pair.is_rejected()).filter_map(ids).collect()
}

fn generation(graph: &Graph, use_case: &str) -> usize {
    let is_own = |cid: &Cid| {
        graph
            .get(cid)
            .into_iter()
            .flat_map(|it| it.node.linked(Relation::BelongsTo))
            .any(|owner| graph.get(owner).is_some_and(|it| it.id == use_case))
    };
    let mut records: Vec<u64> =
        graph.entries().iter().filter(|it| it.node.linked(Relation::Automates).any(is_own)).map(|it| it.seq).collect();
    records.dedup();
    records.len()
}

impl Event for Diff {
    const TYPE: &'static str = "evolve_diff";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let listed = |ids: Vec<&str>| if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
        let tests = |pairs: &[PairIds]| listed(pairs.iter().map(|it| it.test.as_str()).collect());
        let (superseded, minted, retained) = (tests(&self.superseded), tests(&self.minted), tests(&self.retained));
        let mut text = format!("{}: superseded {superseded}; new {minted}; kept {retained}", self.use_case);
        for Move { ac, before, after } in self.moves.iter().filter(|it| it.before != it.after) {
            let [before, after] = [before, after].map(|ids| listed(ids.iter().map(String::as_str).collect()));
            text += &format!("\n  {ac}: {before} -> {after}");
        }
        Some(text)
    }
}
