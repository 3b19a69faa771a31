//! What is to be done for each task. All is settled before the first one starts: contracts, bases and what to skip.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_agents::CommandAgent;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{RunRecord, Shard, ShardRecord, WorkspaceKind, interrupted};
use elenchos_host::Launcher;
use elenchos_project::Project;
use tokio_util::sync::CancellationToken;

use super::{ListedTask, TaskList};
use crate::{Base, Precedents, RunOptions, Sealed, VerifyOptions};

/// What the user asks of every task.
pub struct Batch<'a> {
    /// `None` to verify the files as they are.
    pub agent: Option<AgentChoice<'a>>,
    pub verify_options: VerifyOptions,
    /// Skip tasks that are already verified.
    pub resume: bool,
    pub shard: Option<Shard>,
    /// Whether tasks may name projects of their own. If so, a project's problem is only that of its tasks.
    pub has_many_projects: bool,
}

#[derive(Clone, Copy)]
pub struct AgentChoice<'a> {
    /// `None` for each project's own agent.
    pub name: Option<&'a str>,
    pub options: RunOptions<'a>,
}

/// What planning needs from the command that it serves.
pub trait PlanningHost {
    fn launcher(&self) -> &Launcher;
    fn cancel(&self) -> &CancellationToken;
    /// The project in `repository`, or else the one that the command was given in.
    fn project(&self, repository: Option<&Path>) -> impl Future<Output = Result<Project, Problem>>;
    fn seal(&self, task: &ListedTask, project: &Project) -> Result<Sealed, Problem>;
}

pub struct Job {
    pub listed: ListedTask,
    /// The project's root, as far as it is known.
    pub root: Option<PathBuf>,
    pub plan: Result<Plan, Problem>,
}

pub struct Plan {
    pub sealed: Sealed,
    /// The earlier run that stands for this one.
    pub precedent: Option<RunRecord>,
    project: Arc<PreparedProject>,
}

/// What the tasks of one project share.
#[derive(Default)]
struct PreparedProject {
    agent: Option<(CommandAgent, Base)>,
    precedents: Option<Precedents>,
}

impl Batch<'_> {
    /// The jobs of this machine's shard. Fails only for what is wrong with every task alike.
    pub async fn plan(
        &self,
        list: TaskList,
        host: &impl PlanningHost,
    ) -> Result<(Vec<Job>, Option<ShardRecord>), Problem> {
        let repositories = list.repositories();
        let (tasks, shard) = match self.shard {
            Some(shard) => {
                let (part, record) = shard.take(list.tasks, |task| task.name.clone());
                (part, Some(record))
            }
            None => (list.tasks, None),
        };
        let (mut projects, mut prepared, mut jobs) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (index, listed) in tasks.into_iter().enumerate() {
            if host.cancel().is_cancelled() {
                return Err(interrupted());
            }
            let repository = repositories.iter().position(|it| *it == listed.repository).unwrap_or_default();
            let project = match projects.get(&repository) {
                Some(known) => Result::clone(known),
                None => project_of(&listed, host).await,
            };
            projects.insert(repository, project.clone());
            let root = project.as_ref().ok().map(|project| project.root.clone()).or(listed.repository.clone());
            let sealed = self.unless_fatal(project)?.and_then(|project| match &listed.problem {
                Some(problem) => Err(problem.clone()),
                None => host.seal(&listed, &project),
            });
            let shard = shard.as_ref().map(|shard| shard.for_item(index, repository));
            let plan = match sealed.map(|sealed| sealed.in_shard(shard).verifying(self.verify_options.clone())) {
                Ok(sealed) => self.plan_task(sealed, &mut prepared, host.launcher()).await?,
                Err(problem) => Err(problem),
            };
            jobs.push(Job { listed, root, plan });
        }
        Ok((jobs, shard))
    }

    /// The problem of the only project ends the whole batch.
    fn unless_fatal<T>(&self, of_project: Result<T, Problem>) -> Result<Result<T, Problem>, Problem> {
        if self.has_many_projects { Ok(of_project) } else { of_project.map(Ok) }
    }

    async fn plan_task(
        &self,
        sealed: Sealed,
        prepared: &mut BTreeMap<PathBuf, Result<Arc<PreparedProject>, Problem>>,
        launcher: &Launcher,
    ) -> Result<Result<Plan, Problem>, Problem> {
        let root = sealed.project().root.clone();
        if !prepared.contains_key(&root) {
            prepared.insert(root.clone(), self.prepare(&sealed, launcher).await.map(Arc::new));
        }
        Ok(match self.unless_fatal(prepared[&root].clone())? {
            Ok(project) => Plan::new(sealed, project).await,
            Err(problem) => Err(problem),
        })
    }

    async fn prepare(&self, sealed: &Sealed, launcher: &Launcher) -> Result<PreparedProject, Problem> {
        let mut prepared = PreparedProject::default();
        if let Some(AgentChoice { name, options }) = self.agent {
            let agent = CommandAgent::configured(sealed.project(), name)?;
            prepared.agent = Some((agent, Base::take(launcher, sealed, options.include_dirty).await?));
        }
        if self.resume {
            let precedents = Precedents::read(launcher, sealed, prepared.agent.as_ref().map(|(_, base)| base)).await?;
            prepared.precedents = Some(precedents.needing_proof(self.agent.is_some_and(|agent| agent.options.prove)));
        }
        Ok(prepared)
    }
}

async fn project_of(listed: &ListedTask, host: &impl PlanningHost) -> Result<Project, Problem> {
    if let Some(folder) = listed.repository.as_ref().filter(|folder| !folder.is_dir()) {
        let message = format!("there is no folder at {}", folder.display());
        return Err(Problem::new(Code::FolderNotFound, message, "a batch file's paths start at its own folder"));
    }
    host.project(listed.repository.as_deref()).await
}

impl Plan {
    async fn new(sealed: Sealed, project: Arc<PreparedProject>) -> Result<Self, Problem> {
        let precedent = match &project.precedents {
            Some(precedents) => precedents.verified(&sealed).await?,
            None => None,
        };
        Ok(Self { sealed, precedent, project })
    }

    /// Who does the task, and the files that all tasks of its project start from.
    pub fn agent(&self) -> Option<&(CommandAgent, Base)> {
        self.project.agent.as_ref()
    }
}

impl Job {
    /// The indices of the jobs, grouped so that those of one group run in turn: they verify the same files in place,
    /// or files that lie within each other's.
    pub fn lanes(jobs: &[Self]) -> Vec<Vec<usize>> {
        let mut lanes: Vec<(Option<&Path>, Vec<usize>)> = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            let around = |top: &&Path| job.checkout().is_some_and(|own| own.starts_with(top));
            let outermost = jobs.iter().filter_map(Self::checkout).filter(around).min();
            match lanes.iter_mut().find(|(top, _)| top.is_some() && *top == outermost) {
                Some((_, lane)) => lane.push(index),
                None => lanes.push((outermost, vec![index])),
            }
        }
        lanes.into_iter().map(|(_, lane)| lane).collect()
    }

    /// The top of the files that the job would verify in place. `None` if it will not run there.
    fn checkout(&self) -> Option<&Path> {
        let sealed = &self.plan.as_ref().ok().filter(|plan| plan.precedent.is_none() && plan.agent().is_none())?.sealed;
        let project = Some(sealed.project()).filter(|_| sealed.place_of_verify() == WorkspaceKind::Current)?;
        Some(project.git_root.as_ref().unwrap_or(&project.root))
    }
}
