//! Many tasks in one summary.

use std::path::{Path, PathBuf};

use elenchos_base::text::count;
use elenchos_base::{Code, Problem};
use elenchos_contract::Task;
use elenchos_evidence::{RunError, RunId, RunKind, RunRecord, RunState, Shard, clip};
use serde::Serialize;

use super::{dollars, elapsed_ms, failure, state_style};
use crate::columns::{Cell, table};
use crate::style::{FAINT, STRONG, duration, hanging, paint, plain, short_path};

/// In characters.
const REASON_SHOWN: usize = 600;

/// What became of one task.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskResult {
    #[serde(skip)]
    label: String,
    repository: PathBuf,
    task: PathBuf,
    task_id: Option<String>,
    status: RunState,
    /// `None` if no run began.
    run_id: Option<RunId>,
    /// Whether the run is an earlier one, which `--resume` found.
    skipped: bool,
    verified_tree: Option<String>,
    directory: Option<PathBuf>,
    duration_ms: Option<u64>,
    cost_usd: Option<f64>,
    reason: Option<String>,
    #[serde(flatten)]
    error: Option<RunError>,
}

impl TaskResult {
    /// `label` names the task to a person. `read` is the task, if its contract could be read.
    pub fn new(
        label: &str,
        [repository, task]: [&Path; 2],
        read: Option<&Task>,
        result: Result<&RunRecord, &Problem>,
    ) -> Self {
        let record = result.ok();
        Self {
            label: label.to_owned(),
            repository: repository.to_owned(),
            task: task.to_owned(),
            task_id: read.map(|task| task.id.clone()),
            status: record.map_or(RunState::Error, |record| record.status),
            run_id: record.map(|record| record.id.clone()),
            skipped: false,
            verified_tree: record.and_then(|record| record.verified_tree.clone()),
            directory: record.map(|record| record.directory.clone()),
            duration_ms: record.and_then(elapsed_ms),
            cost_usd: record.and_then(|record| record.agent_total?.usage.cost_usd),
            reason: record.and_then(failure),
            error: result.map_or_else(|problem| Some(problem.clone().into()), |record| record.error.clone()),
        }
    }

    #[must_use]
    pub fn skipped(self) -> Self {
        Self { skipped: true, ..self }
    }

    /// For progress.
    pub fn verdict_text(&self) -> String {
        format!("{} {}", paint(state_style(self.status), self.status), paint(FAINT, self.remark()))
    }

    fn remark(&self) -> String {
        if self.skipped {
            return "skipped: already verified".to_owned();
        }
        let code = self.error.as_ref().map(|error| error.code.to_string());
        let parts = [code, self.duration_ms.map(duration), self.cost_usd.map(dollars)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn explanation(&self) -> Option<String> {
        let error = self.error.as_ref().filter(|error| error.code != Code::Interrupted);
        let error = error.map(|error| format!("{}\nhint: {}", clip(&error.message, REASON_SHOWN), error.hint));
        let text = error.or_else(|| Some(clip(self.reason.as_ref()?, REASON_SHOWN)))?;
        Some(format!("    {}", hanging(&plain(text), 4)))
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchSummary {
    pub status: RunState,
    kind: RunKind,
    counts: Counts,
    tasks: Vec<TaskResult>,
    shard: Option<Shard>,
    /// The run that shows a shard with no task to have been there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
}

#[derive(Debug, Serialize)]
struct Counts {
    total: usize,
    /// Skipped ones included.
    verified: usize,
    failed: usize,
    error: usize,
    skipped: usize,
}

impl BatchSummary {
    pub fn new(kind: RunKind, tasks: Vec<TaskResult>, shard: Option<Shard>) -> Self {
        let with = |status| tasks.iter().filter(|task| task.status == status).count();
        let (total, verified, failed) = (tasks.len(), with(RunState::Verified), with(RunState::Failed));
        let skipped = tasks.iter().filter(|task| task.skipped).count();
        let counts = Counts { total, verified, failed, error: total - verified - failed, skipped };
        let status = match counts {
            Counts { failed: 1.., .. } => RunState::Failed,
            Counts { error: 1.., .. } => RunState::Error,
            _ => RunState::Verified,
        };
        Self { status, kind, counts, tasks, shard, run_id: None }
    }

    pub fn text(&self, cwd: &Path) -> String {
        if let Some(shard) = self.shard.filter(|_| self.tasks.is_empty()) {
            return format!("No task falls to shard {shard}.");
        }
        let row = |task: &TaskResult| {
            [
                Cell::new(state_style(task.status), task.status),
                Cell::new(STRONG, &task.label),
                Cell::plain(task.task_id.as_ref().filter(|id| **id != task.label).map_or("", String::as_str)),
                Cell::plain(task.run_id.as_ref().map_or("no run", RunId::as_str)),
                Cell::new(FAINT, task.remark()),
            ]
        };
        let rows = table(&self.tasks.iter().map(row).collect::<Vec<_>>());
        let lines = rows.into_iter().zip(&self.tasks).flat_map(|(row, task)| [Some(row), task.explanation()]);
        let blocks = [Some(lines.flatten().collect::<Vec<_>>().join("\n")), Some(self.totals()), self.next_step(cwd)];
        blocks.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    fn totals(&self) -> String {
        let Counts { total, verified, failed, error, skipped } = self.counts;
        let shard = self.shard.map(|shard| format!(" of shard {shard}")).unwrap_or_default();
        let skipped = if skipped > 0 { format!(" ({skipped} skipped)") } else { String::new() };
        let spent =
            self.tasks.iter().filter(|task| !task.skipped).filter_map(|task| task.cost_usd).reduce(|a, b| a + b);
        let spent = spent.map(|cost| format!("; agents reported {}", dollars(cost))).unwrap_or_default();
        format!(
            "{}  {}{shard}: {verified} verified{skipped}, {failed} failed, {error} with no result{spent}",
            paint(state_style(self.status), self.status),
            count(total, "task")
        )
    }

    fn next_step(&self, cwd: &Path) -> Option<String> {
        let task = self.tasks.iter().find(|task| task.status == RunState::Verified && self.kind == RunKind::Run)?;
        let repository = short_path(&task.repository, cwd).display();
        let place = if cwd.starts_with(&task.repository) { String::new() } else { format!(" --repo {repository}") };
        let command = format!("elenchos apply {}{place}", task.run_id.as_ref()?);
        Some(format!("Take each verified change by its run, as in: {}", paint(STRONG, command)))
    }
}
