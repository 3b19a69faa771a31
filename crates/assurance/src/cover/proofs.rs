//! What the runs on record say of each designed test.

use std::collections::{HashMap, HashSet};

use elenchos_base::Code;
use elenchos_evidence::{RunKind, RunRecord, SentenceKind, StepStatus, StepVerdict, TestVerdict};
use serde::Serialize;

use crate::graph::Test;

/// A run that ended with any other error says nothing, whatever its steps did: its files may have changed under it.
const HARMLESS_ERRORS: [Code; 4] =
    [Code::Inconclusive, Code::VerifierError, Code::CriterionUncovered, Code::LogicDenied];

/// A test's result for one criterion, ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    NotRun,
    /// The test ran, and never came to a result on this criterion.
    Blocked,
    Failed,
}

/// How the files that ran relate to the commit that is checked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Age {
    Current,
    OlderCommit,
    /// An agent's work on this commit, which has not been committed here.
    Uncommitted,
    /// There is no git to ask.
    Unknown,
}

pub struct Checkout {
    pub commit: String,
    pub tree: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Proof {
    pub run: String,
    pub commit: Option<String>,
    pub age: Age,
}

/// One test of one run.
pub struct Trial {
    pub proof: Proof,
    /// By the criterion's id.
    outcomes: HashMap<String, Outcome>,
}

#[derive(Default)]
pub struct Proofs {
    /// Newest first.
    trials: Vec<Trial>,
    /// The newest trial of a test with this digest, and the newest of one that imports a file with this digest.
    by_digest: HashMap<String, usize>,
    by_import: HashMap<String, usize>,
}

impl Proofs {
    /// `records` come newest first.
    pub fn of(records: impl IntoIterator<Item = RunRecord>, checkout: Option<&Checkout>) -> Self {
        let mut proofs = Self::default();
        for record in records {
            let counts = record.error.as_ref().is_none_or(|error| HARMLESS_ERRORS.contains(&error.code));
            let Some(attempt) = record.attempts.last().filter(|_| counts && record.status.is_final()) else { continue };
            let proof = proof_of(&record, checkout);
            for test in &attempt.verification.tests {
                let at = proofs.trials.len();
                proofs.trials.push(Trial { proof: proof.clone(), outcomes: outcomes(test) });
                for digest in &test.import_digests {
                    proofs.by_import.entry(digest.clone()).or_insert(at);
                }
                if let Some(digest) = &test.digest {
                    proofs.by_digest.entry(digest.clone()).or_insert(at);
                }
            }
        }
        proofs
    }

    /// The latest result for a criterion from exactly this test, whether it ran by itself or was imported.
    pub fn last(&self, test: &Test, criterion: &str) -> Option<(Outcome, &Proof)> {
        let newest =
            self.by_digest.get(&test.definition_id).into_iter().chain(self.by_import.get(test.blob.hex())).min()?;
        let trial = &self.trials[*newest];
        Some((trial.outcomes.get(criterion).copied().unwrap_or(Outcome::Blocked), &trial.proof))
    }
}

fn proof_of(record: &RunRecord, checkout: Option<&Checkout>) -> Proof {
    let revision = record.attempts.last().and_then(|attempt| attempt.implementation_ref.as_ref());
    let base = revision.and_then(|it| it.head.as_ref()).or(record.head.as_ref());
    let is_agents = record.kind == RunKind::Run;
    let age = match checkout {
        None => Age::Unknown,
        Some(now) if revision.is_some_and(|it| it.tree == now.tree) => Age::Current,
        Some(now) if base != Some(&now.commit) => Age::OlderCommit,
        Some(_) if is_agents => Age::Uncommitted,
        Some(_) => Age::Current,
    };
    let commit = revision.filter(|it| is_agents || it.dirty).map(|it| &it.commit).or(base).cloned();
    Proof { run: record.id.to_string(), commit, age }
}

fn tags(step: &StepVerdict) -> impl Iterator<Item = String> {
    let list = step.heading.split_once("@verifies").map_or("", |(_, list)| list);
    list.split(|it: char| !it.is_alphanumeric() && it != '-').filter(|id| !id.is_empty()).map(str::to_lowercase)
}

/// A criterion has passed only if all of its steps have, a required one of them checks, and nothing crashed.
fn outcomes(test: &TestVerdict) -> HashMap<String, Outcome> {
    let (mut outcomes, mut checked) = (HashMap::new(), HashSet::new());
    for step in &test.steps {
        let outcome = match step.status {
            StepStatus::Fail => Outcome::Failed,
            StepStatus::Pass if test.halt.is_none() && !test.flaky => Outcome::Passed,
            _ => Outcome::Blocked,
        };
        for id in tags(step) {
            if !step.optional && step.sentences.iter().any(|sentence| sentence.plan.kind == SentenceKind::Check) {
                checked.insert(id.clone());
            }
            outcomes.entry(id).and_modify(|known: &mut Outcome| *known = outcome.max(*known)).or_insert(outcome);
        }
    }
    outcomes.retain(|id, outcome| *outcome != Outcome::Passed || checked.contains(id));
    outcomes
}
