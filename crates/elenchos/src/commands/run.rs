//! `elenchos run` and `elenchos verify`, which differ only in whether an agent takes part.

use clap::ArgGroup;
use elenchos_agents::CommandAgent;
use elenchos_base::text::single_spaced;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{RunRecord, RunStore};
use elenchos_project::Project;
use elenchos_report::run_text;
use elenchos_runner::batch::AgentChoice;
use elenchos_runner::{Base, Precedents, RunOptions, Sealed, VerifyOptions};

use super::batch::{self, TaskArgs};
use super::init::Need;
use super::sentence;
use crate::context::Context;
use crate::exit::Exit;
use crate::running::{execute, seal};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("what").args(["tasks", "batch"]).multiple(true).required(true))]
pub struct VerifyArgs {
    #[command(flatten)]
    tasks: TaskArgs,
    /// Run the application in your own folder and on your own databases, not in a worktree
    #[arg(long)]
    in_place: bool,
    /// Do not count failures that also happen on this commit [default: the merge base with the default branch, or else HEAD]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("what").args(["tasks", "batch", "earlier"]).multiple(true).required(true))]
pub struct Args {
    #[command(flatten)]
    tasks: TaskArgs,
    /// Continue from where a FAILED or ERROR run stopped. You can leave out the task
    #[arg(long = "continue", value_name = "RUN", conflicts_with_all = ["batch", "resume", "shard"])]
    earlier: Option<String>,
    /// Use this preset (claude, codex, gemini, opencode, agy), or this entry of `agents` in the settings
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Accept the test that is drafted for a sentence without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    work: WorkArgs,
}

/// How an agent is set to work.
#[derive(clap::Args)]
pub(super) struct WorkArgs {
    /// Advice to add to the agent's prompts
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    hint: Option<String>,
    /// Start from the working tree as it is, uncommitted changes included
    #[arg(long)]
    pub include_dirty: bool,
    /// Also test the code without the change, and then without each of its hunks
    #[arg(long)]
    pub prove: bool,
}

impl WorkArgs {
    pub fn options<'a>(&'a self, base: Option<&'a Base>) -> RunOptions<'a> {
        let Self { hint, include_dirty, prove } = self;
        RunOptions {
            include_dirty: *include_dirty,
            base,
            hint: hint.as_deref(),
            prove: *prove,
            ..RunOptions::default()
        }
    }
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let Args { tasks, earlier, agent, yes, work } = args;
    if tasks.is_batch(context) {
        if earlier.is_some() {
            return Err(Problem::new(Code::Usage, "--continue goes on with one task", "name one task's file, or none"));
        }
        return batch::run(
            &tasks,
            Some(AgentChoice { name: agent.as_deref(), options: work.options(None) }),
            VerifyOptions::default(),
            context,
        )
        .await;
    }
    let sentence = tasks.sentence(context).filter(|_| earlier.is_none());
    sentence.map_or(Ok(()), |_| sentence::require_someone_to_ask(yes, context))?;
    let project = context.set_up_project(tasks.config.as_deref(), Need::of_run(agent.as_deref())).await?;
    if let Some(sentence) = sentence {
        return run_sentence(sentence, &project, (agent.as_deref(), &work), yes, context).await;
    }
    let earlier = earlier.map(|name| RunStore::new(project.runs_folder()).load_agent_run(&name)).transpose()?;
    let task = tasks.first(context).or_else(|| Some(earlier.as_ref()?.task.as_ref()?.source.clone()));
    let task = task.ok_or_else(|| {
        Problem::new(Code::CannotContinue, "that run has no task", "name a run that `elenchos run` made")
    })?;
    let contract = seal(context, &task, &project)?;
    let agent = CommandAgent::configured(&project, agent.as_deref())?;
    if tasks.resume {
        let base = Base::take(&context.launcher, &contract, work.include_dirty).await?;
        let precedents = Precedents::read(&context.launcher, &contract, Some(&base)).await?.needing_proof(work.prove);
        if let Some(exit) = report_precedent(context, &contract, &precedents).await? {
            return Ok(exit);
        }
    }
    let options = RunOptions { earlier: earlier.as_ref(), ..work.options(None) };
    Ok(report(context, &execute(context, &contract, Some((&agent, options))).await?))
}

async fn run_sentence(
    sentence: &str,
    project: &Project,
    (name, work): (Option<&str>, &WorkArgs),
    is_confirmed: bool,
    context: &Context,
) -> Result<Exit, Problem> {
    let agent = CommandAgent::configured(project, name)?;
    // Looking at the application may leave files behind, so the base is taken first.
    let base = Base::of_project(&context.launcher, project, work.include_dirty).await?;
    let mut drafting = project.clone();
    if let Some(name) = name {
        drafting.settings.agent = Some(project.settings.agent_named(name)?);
    }
    let contract = seal(context, &sentence::write_test(sentence, &drafting, is_confirmed, context).await?, project)?;
    // The test's title is the sentence, unless its form left no room for one.
    let is_told = contract.task().title == single_spaced(sentence);
    let advice = [Some(sentence).filter(|_| !is_told), work.hint.as_deref()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n");
    let options = RunOptions {
        must_fail_first: true,
        hint: Some(&*advice).filter(|it| !it.is_empty()),
        ..work.options(Some(&base))
    };
    Ok(report(context, &execute(context, &contract, Some((&agent, options))).await?))
}

pub async fn verify(VerifyArgs { tasks, in_place, base }: VerifyArgs, context: &Context) -> Result<Exit, Problem> {
    let options = VerifyOptions { in_place, base, needs_approval: false };
    let Some(task) = tasks.first(context).filter(|_| !tasks.is_batch(context)) else {
        return batch::run(&tasks, None, options, context).await;
    };
    let project = context.set_up_project(tasks.config.as_deref(), Need::Application).await?;
    let contract = seal(context, &task, &project)?.verifying(options);
    if tasks.resume {
        let precedents = Precedents::read(&context.launcher, &contract, None).await?;
        if let Some(exit) = report_precedent(context, &contract, &precedents).await? {
            return Ok(exit);
        }
    }
    Ok(report(context, &execute(context, &contract, None).await?))
}

/// Shows the earlier run that stands for this one, if there is one.
async fn report_precedent(context: &Context, sealed: &Sealed, earlier: &Precedents) -> Result<Option<Exit>, Problem> {
    Ok(earlier.verified(sealed).await?.map(|record| {
        context.console.progress(&format!("skipped: already verified by {}", record.id));
        report(context, &record)
    }))
}

pub(super) fn report(context: &Context, record: &RunRecord) -> Exit {
    context.console.progress("");
    context.console.result(record, || run_text(record, &context.cwd));
    record.into()
}
