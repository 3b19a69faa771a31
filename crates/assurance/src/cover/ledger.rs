//! How each criterion and use-case stands, as a pure function of the graph, the tests' files and the runs.

use std::collections::HashSet;

use serde::Serialize;

use super::proofs::{Outcome, Proof, Proofs};
use crate::graph::{Body, Entry, Freshness, Freshnesses, Graph, Kind, Relation, Risk, Test, Trust, UseCase};

/// Whether a pass still counts after its requirement has changed: only a lenient rollup counts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Rollup {
    Lenient,
    Strict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Proven,
    Failing,
    /// The criterion's requirement has changed, or its test has been edited.
    Stale,
    /// The criterion has a test, but no result yet.
    Designed,
    /// The criterion has no test.
    Owed,
}

#[derive(Debug, Serialize)]
pub struct CriterionRow<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub risk: Risk,
    pub trust: Trust,
    pub state: State,
    pub status: Outcome,
    /// `source#L3-L3`.
    pub quoted_from: Option<String>,
    pub quote: Option<&'a str>,
    pub tests: Vec<TestRow<'a>>,
    pub evidence: Option<&'a Proof>,
    /// Design has tried it, and would come to the same gap again.
    #[serde(skip)]
    pub needs_steps: bool,
}

#[derive(Debug, Serialize)]
pub struct TestRow<'a> {
    pub id: &'a str,
    pub path: &'a str,
    /// The test's file is missing or differs from the design, so no run of it counts.
    pub edited: bool,
}

#[derive(Debug, Serialize)]
pub struct UseCaseRow<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub risk: Risk,
    pub trust: Trust,
    pub freshness: Freshness,
    /// What the source promises and no criterion has been made of. At least one, if there is no criterion.
    pub undesigned: usize,
    pub criteria: Vec<CriterionRow<'a>>,
    #[serde(skip)]
    pub gaps: Vec<&'a Entry>,
    /// The current version of the source that it was extracted from.
    #[serde(skip)]
    pub source: Option<&'a Entry>,
}

/// The inputs from which coverage is computed.
pub struct Facts<'a> {
    pub graph: &'a Graph,
    pub freshness: &'a Freshnesses,
    pub proofs: &'a Proofs,
    pub is_intact: &'a dyn Fn(&Test) -> bool,
}

impl<'a> Facts<'a> {
    /// Lists the live use-cases, except those of a retired source.
    pub fn use_cases(&self) -> Vec<UseCaseRow<'a>> {
        let live = self.graph.live(Kind::Usecase).filter(|entry| self.freshness.get(&entry.cid) != Freshness::Orphaned);
        let rows = live.filter_map(|entry| match &entry.node.body {
            Body::Usecase(use_case) => Some(self.use_case(entry, use_case)),
            _ => None,
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| (row.id.len(), row.id));
        rows
    }

    fn use_case(&self, entry: &'a Entry, use_case: &'a UseCase) -> UseCaseRow<'a> {
        let within = |kind| self.graph.linking(&entry.id, Relation::ScopedTo).filter(move |it| it.node.kind() == kind);
        let mut criteria: Vec<_> = within(Kind::Ac).filter_map(|criterion| self.criterion(criterion)).collect();
        criteria.sort_by_key(|row| (row.id.len(), row.id));
        // A criterion that a person rejected has been dealt with.
        let all = self.graph.linking_current(&entry.id, Relation::ScopedTo).filter(|it| it.node.kind() == Kind::Ac);
        let quoted: HashSet<&Vec<String>> = all.flat_map(|it| &it.node.citations).map(|it| &it.passages).collect();
        let unquoted = use_case.criteria.iter().filter(|hint| !quoted.contains(&hint.citation.passages));
        // An edited promise is owed once: as its stale criterion.
        let stale = criteria.iter().filter(|row| row.state == State::Stale).count();
        UseCaseRow {
            id: &entry.id,
            title: &use_case.title,
            risk: use_case.risk,
            trust: entry.trust,
            freshness: self.freshness.get(&entry.cid),
            undesigned: unquoted.count().saturating_sub(stale).max(usize::from(criteria.is_empty())),
            criteria,
            gaps: within(Kind::Gap).collect(),
            source: entry.node.citations.first().and_then(|it| self.graph.current(&it.source_id)),
        }
    }

    fn criterion(&self, entry: &'a Entry) -> Option<CriterionRow<'a>> {
        let Body::Ac(criterion) = &entry.node.body else { return None };
        let is_changed = |entry: &Entry| self.freshness.get(&entry.cid) != Freshness::Fresh;
        let (mut tests, mut results, mut is_stale) = (Vec::new(), Vec::new(), is_changed(entry));
        for designed in self.graph.linking(&entry.id, Relation::Verifies) {
            let Body::Test(test) = &designed.node.body else { continue };
            let edited = !(self.is_intact)(test);
            is_stale |= edited || is_changed(designed);
            let (outcome, proof) = self.proofs.last(test, &entry.id).filter(|_| !edited).unzip();
            results.push((outcome.unwrap_or(Outcome::NotRun), proof));
            tests.push(TestRow { id: &designed.id, path: &test.path, edited });
        }
        let (status, evidence) =
            results.into_iter().max_by_key(|(outcome, _)| *outcome).unwrap_or((Outcome::NotRun, None));
        let state = match status {
            _ if is_stale => State::Stale,
            _ if tests.is_empty() => State::Owed,
            Outcome::Passed => State::Proven,
            Outcome::Failed => State::Failing,
            Outcome::NotRun | Outcome::Blocked => State::Designed,
        };
        let citation = entry.node.citations.first();
        Some(CriterionRow {
            id: &entry.id,
            text: &criterion.text,
            risk: criterion.risk,
            trust: entry.trust,
            state,
            status,
            quoted_from: citation.map(|it| format!("{}#{}", it.source_id, it.anchor)),
            quote: citation.map(|it| &*it.quote),
            tests,
            evidence,
            needs_steps: (self.graph.linking(&entry.id, Relation::DependsOn))
                .any(|it| matches!(&it.node.body, Body::Gap(gap) if gap.kind != "budget-evicted")),
        })
    }
}

impl CriterionRow<'_> {
    pub fn is_designed(&self) -> bool {
        !self.tests.is_empty()
    }

    pub fn is_proven(&self, rollup: Rollup) -> bool {
        self.status == Outcome::Passed && (self.state == State::Proven || rollup == Rollup::Lenient)
    }
}

/// Some of the criteria of some use-cases. What is undesigned is in the whole, so it keeps a share below 100%.
#[derive(Debug, Clone, Copy, Default)]
pub struct Share {
    pub count: usize,
    pub of: usize,
    weight: usize,
    whole_weight: usize,
}

impl Share {
    pub fn of(use_cases: &[UseCaseRow], counts: impl Fn(&CriterionRow) -> bool) -> Self {
        let weight = |risk: Risk| risk as usize + 1;
        let mut share = Self::default();
        for use_case in use_cases {
            share.of += use_case.undesigned + use_case.criteria.len();
            share.whole_weight += use_case.undesigned * weight(use_case.risk);
            for criterion in &use_case.criteria {
                share.whole_weight += weight(criterion.risk);
                if counts(criterion) {
                    share.count += 1;
                    share.weight += weight(criterion.risk);
                }
            }
        }
        share
    }

    /// The share weighted by risk and rounded down, so that only a whole is 100. An empty share is 0.
    pub fn percent(self) -> usize {
        100 * self.weight / self.whole_weight.max(1)
    }

    pub fn is_whole(self) -> bool {
        self.of > 0 && self.count == self.of
    }

    pub fn ratio(self) -> String {
        format!("{}/{}", self.count, self.of)
    }
}
