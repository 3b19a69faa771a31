//! `elenchos compare`: one sealed contract and one base, given to several agents at once.

use std::path::PathBuf;

use clap::value_parser;
use elenchos_agents::CommandAgent;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Event, RunEvent, RunRecord, interrupted, read_journal};
use elenchos_report::{Candidate, Comparison};
use elenchos_runner::{Base, Sealed};
use elenchos_verifier::{redactor_for, secrets_in};

use super::init::Need;
use super::run::WorkArgs;
use crate::context::Context;
use crate::exit::Exit;
use crate::jobs::at_once;
use crate::running::{execute, seal};

#[derive(clap::Args)]
pub struct Args {
    /// The task's JSON file
    task: PathBuf,
    /// A preset (claude, codex, gemini, opencode, agy), or an entry of `agents` in the settings; once for each agent
    #[arg(long = "agent", value_name = "NAME", required = true)]
    agents: Vec<String>,
    /// Give each agent the task N times, and rank by how often it is verified
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=100))]
    repeat: u16,
    /// How many runs to make at once [default: one for each agent]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=64))]
    jobs: Option<u16>,
    #[command(flatten)]
    work: WorkArgs,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// One run that is to be made.
struct Entrant<'a> {
    name: &'a str,
    agent: &'a CommandAgent,
    /// Tells its progress from that of the agent's other runs.
    label: String,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    if args.agents.len() == 1 && args.repeat == 1 {
        let hint = "add another --agent, or --repeat N; `elenchos run` makes a single run";
        return Err(Problem::new(Code::Usage, "one run cannot be compared with anything", hint));
    }
    let project = context.set_up_project(args.config.as_deref(), Need::Application).await?;
    let sealed = seal(context, &context.path(&args.task), &project)?;
    let agents = args.agents.iter().map(|name| CommandAgent::configured(&project, Some(name)));
    let agents = agents.collect::<Result<Vec<_>, _>>()?;
    let base = Base::take(&context.launcher, &sealed, args.work.include_dirty).await?;

    let entrants = entrants(&args.agents, &agents, args.repeat.into());
    let results = at_once(&entrants, args.jobs.map_or(agents.len(), usize::from), async |entrant: &Entrant| {
        if context.cancel.is_cancelled() {
            return Err(interrupted());
        }
        execute(&context.labelled(&entrant.label), &sealed, Some((entrant.agent, args.work.options(Some(&base))))).await
    });
    if let Some(Err(problem)) = results.first().filter(|_| results.iter().all(Result::is_err)) {
        return Err(problem.clone());
    }

    let candidates = entrants.iter().zip(results).map(|(entrant, result)| candidate(entrant.name, &sealed, result));
    let task = redactor_for(sealed.tests(), &project).scrub_fields(sealed.task()).unwrap_or_default();
    let comparison = Comparison::new(&task, sealed.digest(), base.commit(), candidates.collect());
    context.console.progress("");
    context.console.result(&comparison, || comparison.text(context.console.width()));
    Ok(if context.cancel.is_cancelled() { Exit::Interrupted } else { comparison.status.into() })
}

/// Round by round, so that the agents work under the same conditions.
fn entrants<'a>(names: &'a [String], agents: &'a [CommandAgent], rounds: usize) -> Vec<Entrant<'a>> {
    let mut entrants: Vec<Entrant> = Vec::new();
    for (name, agent) in (0..rounds).flat_map(|_| names.iter().zip(agents)) {
        let is_repeated = rounds > 1 || names.iter().filter(|other| *other == name).count() > 1;
        let number = entrants.iter().filter(|earlier| earlier.name == name).count() + 1;
        let label = if is_repeated { format!("{name} {number}") } else { name.clone() };
        entrants.push(Entrant { name, agent, label });
    }
    entrants
}

fn candidate(name: &str, sealed: &Sealed, result: Result<RunRecord, Problem>) -> Candidate {
    let record = match result {
        Ok(record) => record,
        Err(problem) => return Candidate::refused(name, sealed.task(), problem),
    };
    let patch = record.workspace_evidence.as_ref().and_then(|evidence| std::fs::read(&evidence.patch_path).ok());
    let redactor = redactor_for(sealed.tests(), sealed.project());
    let top = sealed.project().git_root.as_ref().unwrap_or(&sealed.project().root);
    for entry in read_journal(&record.directory).unwrap_or_default() {
        if let Event::Run(RunEvent::WorkspaceReady { carried, .. }) = entry.event {
            redactor.add(carried.iter().flat_map(|path| secrets_in(&top.join(path))).map(|secret| secret.value));
        }
    }
    Candidate::of(name, sealed.task(), &record, &String::from_utf8_lossy(&patch.unwrap_or_default()), &redactor)
}
