//! `run` and `verify` over many tasks, with one summary and one exit code.

use std::path::{Path, PathBuf};

use clap::value_parser;
use elenchos_agents::Agent;
use elenchos_base::Problem;
use elenchos_evidence::{RunKind, RunRecord, RunStore, Shard, interrupted};
use elenchos_host::Launcher;
use elenchos_project::Project;
use elenchos_report::style::{FAINT, paint, short_path};
use elenchos_report::{BatchSummary, TaskResult};
use elenchos_runner::batch::{AgentChoice, Batch, Job, ListedTask, Plan, PlanningHost, TaskList};
use elenchos_runner::{RunOptions, Sealed, VerifyOptions};
use tokio_util::sync::CancellationToken;

use super::init::Need;
use super::sentence::is_sentence;
use crate::context::Context;
use crate::exit::Exit;
use crate::jobs::at_once;
use crate::running::{execute, seal};

const OTHERS_NAMED: usize = 10;

#[derive(clap::Args)]
pub(super) struct TaskArgs {
    /// Tasks' JSON files, folders of them, or test files. `run` also takes one sentence in quotes
    #[arg(value_name = "TASK")]
    tasks: Vec<PathBuf>,
    /// Take the tasks from this JSON or YAML list of {repo, task}
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// How many tasks to run at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=64))]
    jobs: u16,
    /// Skip tasks that are already VERIFIED with the same test and starting commit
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

    /// The one argument, if it is no path.
    pub fn sentence(&self, context: &Context) -> Option<&str> {
        self.tasks.first().filter(|it| !self.is_batch(context) && is_sentence(it, context))?.to_str()
    }

    pub fn first(&self, context: &Context) -> Option<PathBuf> {
        self.tasks.first().map(|task| context.path(task))
    }
}

struct Host<'a> {
    context: &'a Context,
    config: Option<&'a Path>,
}

impl PlanningHost for Host<'_> {
    fn launcher(&self) -> &Launcher {
        &self.context.launcher
    }

    fn cancel(&self) -> &CancellationToken {
        &self.context.cancel
    }

    async fn project(&self, repository: Option<&Path>) -> Result<Project, Problem> {
        let repo = repository.map(Path::to_owned).or_else(|| self.context.repo.clone());
        Context { repo, ..self.context.clone() }.recovered_project(self.config).await
    }

    fn seal(&self, task: &ListedTask, project: &Project) -> Result<Sealed, Problem> {
        seal(&self.context.labelled(task.label()), &task.task, project)
    }
}

pub(super) async fn run(
    args: &TaskArgs,
    agent: Option<AgentChoice<'_>>,
    verify_options: VerifyOptions,
    context: &Context,
) -> Result<Exit, Problem> {
    if args.batch.is_none() {
        context
            .set_up_project(args.config.as_deref(), agent.map_or(Need::Application, |it| Need::of_run(it.name)))
            .await?;
    }
    let paths = args.tasks.iter().map(|task| context.path(task)).collect();
    let list = TaskList::gather(paths, args.batch.as_ref().map(|file| context.path(file)).as_deref())?;
    mention_others(&list.others, context);
    let batch = Batch {
        agent,
        verify_options,
        resume: args.resume,
        shard: args.shard,
        has_many_projects: args.batch.is_some(),
    };
    let (jobs, shard) = batch.plan(list, &Host { context, config: args.config.as_deref() }).await?;

    let lanes = Job::lanes(&jobs);
    if args.jobs > 1 && lanes.iter().any(|lane| lane.len() > 1) {
        context.console.progress("the tasks of one repository are verified in turn, since they share its files");
    }
    let options = agent.map(|agent| agent.options).unwrap_or_default();
    let done = at_once(&lanes, args.jobs.into(), async |lane: &Vec<usize>| {
        let mut results = Vec::new();
        for index in lane {
            results.push((*index, carry_out(&jobs[*index], options, context).await));
        }
        results
    });
    let mut results: Vec<_> = done.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);

    let kind = if agent.is_some() { RunKind::Run } else { RunKind::Verify };
    let mut summary = BatchSummary::new(kind, results.into_iter().map(|(_, result)| result).collect(), args.shard);
    if let Some(shard) = shard.filter(|shard| shard.is_empty()) {
        let project = context.project(args.config.as_deref())?;
        summary.run_id =
            Some(RunStore::new(project.runs_folder()).record_empty_shard(kind, &project.config_path, &shard)?.id);
    }
    context.console.progress("");
    context.console.result(&summary, || summary.text(&context.cwd));
    Ok(if context.cancel.is_cancelled() { Exit::Interrupted } else { summary.status.into() })
}

async fn carry_out(Job { listed, root, plan }: &Job, options: RunOptions<'_>, context: &Context) -> TaskResult {
    let context = context.labelled(listed.label());
    let (paths, task) =
        ([root.as_ref().unwrap_or(&context.cwd), &listed.task], plan.as_ref().ok().map(|it| it.sealed.task()));
    let result_of = |outcome: Result<&RunRecord, &Problem>| {
        TaskResult::new(listed.label(), paths.map(PathBuf::as_path), task, outcome)
    };
    let result = match plan {
        Err(problem) => result_of(Err(problem)),
        Ok(Plan { precedent: Some(record), .. }) => result_of(Ok(record)).skipped(),
        Ok(_) if context.cancel.is_cancelled() => result_of(Err(&interrupted())),
        Ok(plan) => {
            let agent =
                plan.agent().map(|(agent, base)| (agent as &dyn Agent, RunOptions { base: Some(base), ..options }));
            result_of(execute(&context, &plan.sealed, agent).await.as_ref())
        }
    };
    if !context.cancel.is_cancelled() {
        context.console.progress(&result.verdict_text());
    }
    result
}

fn mention_others(others: &[PathBuf], context: &Context) {
    let name = |path: &PathBuf| short_path(path, &context.cwd).display().to_string();
    let more = (others.len() > OTHERS_NAMED).then(|| format!("and {} more", others.len() - OTHERS_NAMED));
    let names: Vec<String> = others.iter().take(OTHERS_NAMED).map(name).chain(more).collect();
    if !names.is_empty() {
        context.console.progress(&paint(FAINT, format!("not tasks: {}", names.join(", "))));
    }
}
