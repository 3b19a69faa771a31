//! `run` and `verify` over many tasks, with one summary and one exit code.

mod list;
mod plan;

use std::path::{Path, PathBuf};

use clap::value_parser;
use elenchos_contract::Problem;
use elenchos_evidence::{RunId, RunKind, RunStore, Shard, ShardRecord};
use elenchos_report::BatchSummary;
use plan::{Job, Planner};

use super::run::WorkArgs;
use crate::context::Context;
use crate::exit::Exit;
use crate::jobs::at_once;

#[derive(clap::Args)]
pub(super) struct TaskArgs {
    /// Tasks' JSON files, or folders of them
    #[arg(value_name = "TASK")]
    tasks: Vec<PathBuf>,
    /// Take the tasks from this JSON or YAML list of {repo, task}
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// How many tasks may go on at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=64))]
    jobs: u16,
    /// Skip tasks that are already VERIFIED on the same contract and base
    #[arg(long)]
    pub resume: bool,
    /// Take only the Kth of N parts of the tasks
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl TaskArgs {
    /// The command line decides, not the number of tasks found, so a script knows which document it will get.
    pub fn is_batch(&self, context: &Context) -> bool {
        let is_folder = self.first(context).is_some_and(|path| path.is_dir());
        is_folder || self.tasks.len() > 1 || self.batch.is_some() || self.shard.is_some()
    }

    pub fn first(&self, context: &Context) -> Option<PathBuf> {
        self.tasks.first().map(|task| context.path(task))
    }
}

/// What `run` asks of each task, and `verify` does not.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub agent: Option<&'a str>,
    pub args: &'a WorkArgs,
}

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Run(Work<'a>),
    Verify { in_place: bool },
}

pub(super) async fn run(args: &TaskArgs, mode: Mode<'_>, context: &Context) -> Result<Exit, Problem> {
    let (kind, work, in_place) = match mode {
        Mode::Run(work) => (RunKind::Run, Some(work), false),
        Mode::Verify { in_place } => (RunKind::Verify, None, in_place),
    };
    let all = list::gather(args, context)?;
    let repositories = list::repositories(&all);
    let (listed, shard) = match args.shard {
        Some(shard) => {
            let (part, record) = shard.take(all, |task| task.name.clone());
            (part, Some(record))
        }
        None => (all, None),
    };
    let mut planner = Planner::new(args, work, in_place, context);
    let mut jobs = Vec::new();
    for (index, task) in listed.into_iter().enumerate() {
        let repository = repositories.iter().position(|it| *it == task.repository).unwrap_or_default();
        jobs.push(planner.plan(task, shard.as_ref().map(|shard| shard.for_item(index, repository))).await?);
    }

    let lanes = if work.is_some() { (0..jobs.len()).map(|index| vec![index]).collect() } else { by_checkout(&jobs) };
    if args.jobs > 1 && lanes.iter().any(|lane| lane.len() > 1) {
        context.console.progress("the tasks of one repository are verified in turn, since they share its files");
    }
    let done = at_once(&lanes, args.jobs.into(), async |lane: &Vec<usize>| {
        let mut results = Vec::new();
        for index in lane {
            results.push((*index, jobs[*index].carry_out(work, context).await));
        }
        results
    });
    let mut results: Vec<_> = done.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);

    let mut summary = BatchSummary::new(kind, results.into_iter().map(|(_, result)| result).collect(), args.shard);
    summary.run_id =
        shard.filter(ShardRecord::is_empty).map(|it| record_empty(&it, kind, args, context)).transpose()?;
    context.console.progress("");
    context.console.result(&summary, || summary.text(&context.cwd));
    Ok(if context.cancel.is_cancelled() { Exit::Interrupted } else { summary.status.into() })
}

/// Groups the jobs whose files are the same, or lie within each other's. They run their applications in those.
fn by_checkout(jobs: &[Job]) -> Vec<Vec<usize>> {
    let mut lanes: Vec<(Option<&Path>, Vec<usize>)> = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let around = |top: &&Path| job.checkout().is_some_and(|own| own.starts_with(top));
        let outermost = jobs.iter().filter_map(Job::checkout).filter(around).min();
        match lanes.iter_mut().find(|(top, _)| top.is_some() && *top == outermost) {
            Some((_, lane)) => lane.push(index),
            None => lanes.push((outermost, vec![index])),
        }
    }
    lanes.into_iter().map(|(_, lane)| lane).collect()
}

fn record_empty(shard: &ShardRecord, kind: RunKind, args: &TaskArgs, context: &Context) -> Result<RunId, Problem> {
    let project = context.project(args.config.as_deref())?;
    Ok(RunStore::new(project.runs_folder()).record_empty_shard(kind, &project.config_path, shard)?.id)
}
