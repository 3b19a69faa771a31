//! Runs of several agents on one contract and base: their metrics, their ranking, and both side by side.

mod diffs;
mod ranking;
mod text;

use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_contract::Task;
use elenchos_evidence::{CriterionStatus, Redactor, RunError, RunId, RunRecord, RunState};
use ranking::Standing;
use serde::Serialize;

use super::{elapsed_ms, failure, last_attempt_stands};
use crate::document::diff::{Diff, FileDiff};

/// One run of one agent.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// The name that was given to `--agent`.
    agent: String,
    status: RunState,
    /// `None` if no run began.
    run_id: Option<RunId>,
    #[serde(flatten)]
    metrics: Metrics,
    verified_tree: Option<String>,
    patch_path: Option<PathBuf>,
    reason: Option<String>,
    #[serde(flatten)]
    error: Option<RunError>,
    #[serde(skip)]
    criteria: Vec<(String, CriterionStatus)>,
    #[serde(skip)]
    files: Vec<FileDiff>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    criteria_passed: usize,
    criteria_total: usize,
    repairs: usize,
    /// `None` unless every call of the agent reported one.
    cost_usd: Option<f64>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    agent_duration_ms: u64,
    /// Of the whole run, which may have waited for others.
    duration_ms: u64,
    files_changed: usize,
    lines_added: usize,
    lines_removed: usize,
}

impl Candidate {
    pub fn refused(agent: &str, task: &Task, problem: Problem) -> Self {
        Self { error: Some(problem.into()), ..Self::unproven(agent, task) }
    }

    /// `patch` is the run's change, as it is stored: with any secrets in it.
    pub fn of(agent: &str, task: &Task, record: &RunRecord, patch: &str, redactor: &Redactor) -> Self {
        let mut criteria = Self::unproven(agent, task).criteria;
        if let Some(attempt) = record.attempts.last().filter(|_| last_attempt_stands(record)) {
            for (id, status) in &mut criteria {
                let found = attempt.verification.criteria.iter().find(|criterion| criterion.id == *id);
                *status = found.map_or(*status, |criterion| criterion.status);
            }
        }
        let Diff { files } = Diff::parse(patch, redactor);
        let total = record.agent_total.unwrap_or_default();
        let mut calls = record.implementation.iter().chain(record.repairs.iter().map(|repair| &repair.work));
        let is_cost_whole = calls.all(|call| call.usage.cost_usd.is_some());
        let metrics = Metrics {
            criteria_passed: criteria.iter().filter(|(_, status)| *status == CriterionStatus::Pass).count(),
            criteria_total: criteria.len(),
            repairs: record.repairs.len(),
            cost_usd: total.usage.cost_usd.filter(|_| is_cost_whole),
            input_tokens: total.usage.input_tokens,
            output_tokens: total.usage.output_tokens,
            agent_duration_ms: total.duration_ms,
            duration_ms: elapsed_ms(record).unwrap_or_default(),
            files_changed: record.snapshot.as_ref().map_or(0, |snapshot| snapshot.changed_files.len()),
            lines_added: files.iter().map(|file| file.added).sum(),
            lines_removed: files.iter().map(|file| file.removed).sum(),
        };
        Self {
            agent: agent.to_owned(),
            status: record.status,
            run_id: Some(record.id.clone()),
            metrics,
            verified_tree: record.verified_tree.clone(),
            patch_path: record.workspace_evidence.as_ref().map(|evidence| evidence.patch_path.clone()),
            reason: failure(record),
            error: record.error.clone(),
            criteria,
            files,
        }
    }

    fn unproven(agent: &str, task: &Task) -> Self {
        let criteria = &task.acceptance_criteria;
        Self {
            agent: agent.to_owned(),
            status: RunState::Error,
            run_id: None,
            metrics: Metrics { criteria_total: criteria.len(), ..Metrics::default() },
            verified_tree: None,
            patch_path: None,
            reason: None,
            error: None,
            criteria: criteria.iter().map(|it| (it.id.clone(), CriterionStatus::Unverified)).collect(),
            files: Vec::new(),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Of the best candidate.
    pub status: RunState,
    winner: Option<String>,
    task_id: String,
    #[serde(skip)]
    title: String,
    contract_digest: String,
    /// The commit that every candidate started from.
    base: String,
    /// Best first, as are `agents`.
    candidates: Vec<Candidate>,
    agents: Vec<Standing>,
}

impl Comparison {
    pub fn new(task: &Task, contract_digest: String, base: &str, mut candidates: Vec<Candidate>) -> Self {
        let agents = ranking::rank(&mut candidates);
        let best = candidates.first();
        Self {
            status: best.map_or(RunState::Error, |best| best.status),
            winner: best.filter(|best| best.status == RunState::Verified).map(|best| best.agent.clone()),
            task_id: task.id.clone(),
            title: task.title.clone(),
            contract_digest,
            base: base.to_owned(),
            candidates,
            agents,
        }
    }
}
