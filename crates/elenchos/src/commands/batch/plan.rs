//! What is to be done for each task. All is settled before the first one starts: contracts, bases and what to skip.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_agents::{Agent, CommandAgent};
use elenchos_contract::Problem;
use elenchos_evidence::{RunRecord, ShardRecord, WorkspaceKind, interrupted};
use elenchos_project::Project;
use elenchos_report::TaskResult;
use elenchos_runner::{Base, Precedents, Sealed};

use super::list::Listed;
use super::{TaskArgs, Work};
use crate::context::Context;
use crate::running::{configured_agent, execute, seal};

pub(super) struct Job {
    listed: Listed,
    /// The project's root, as far as it is known.
    root: PathBuf,
    plan: Result<Plan, Problem>,
}

struct Plan {
    sealed: Sealed,
    site: Arc<Site>,
    /// The earlier run that stands for this one.
    precedent: Option<RunRecord>,
}

/// What the tasks of one project share.
struct Site {
    agent: Option<CommandAgent>,
    base: Option<Base>,
    precedents: Option<Precedents>,
}

pub(super) struct Planner<'a> {
    args: &'a TaskArgs,
    work: Option<Work<'a>>,
    in_place: bool,
    context: &'a Context,
    projects: BTreeMap<Option<PathBuf>, Result<Project, Problem>>,
    sites: BTreeMap<PathBuf, Result<Arc<Site>, Problem>>,
}

impl<'a> Planner<'a> {
    pub fn new(args: &'a TaskArgs, work: Option<Work<'a>>, in_place: bool, context: &'a Context) -> Self {
        Self { args, work, in_place, context, projects: BTreeMap::new(), sites: BTreeMap::new() }
    }

    /// Fails only for what is wrong with every task alike. A task's own problem goes into its job.
    pub async fn plan(&mut self, listed: Listed, shard: Option<ShardRecord>) -> Result<Job, Problem> {
        if self.context.cancel.is_cancelled() {
            return Err(interrupted());
        }
        let is_only_project = self.args.batch.is_none();
        let project = match self.project(&listed.repository).await {
            Ok(project) => project,
            Err(problem) if is_only_project => return Err(problem),
            Err(problem) => {
                let root = listed.repository.clone().unwrap_or_else(|| self.context.cwd.clone());
                return Ok(Job { listed, root, plan: Err(problem) });
            }
        };
        let sealed = match &listed.problem {
            Some(problem) => Err(problem.clone()),
            None => seal(&self.context.labelled(listed.label()), &listed.task, &project),
        };
        let plan = match sealed {
            Ok(sealed) => match self.site(&sealed).await {
                Ok(site) => Plan::new(sealed.in_shard(shard).in_place(self.in_place), site).await,
                Err(problem) if is_only_project => return Err(problem),
                Err(problem) => Err(problem),
            },
            Err(problem) => Err(problem),
        };
        Ok(Job { listed, root: project.root, plan })
    }

    async fn project(&mut self, repository: &Option<PathBuf>) -> Result<Project, Problem> {
        if let Some(known) = self.projects.get(repository) {
            return known.clone();
        }
        let project = match repository {
            Some(folder) if !folder.is_dir() => {
                let message = format!("there is no folder at {}", folder.display());
                Err(Problem::new("FOLDER_NOT_FOUND", message, "a batch file's paths start at its own folder"))
            }
            _ => {
                let repo = repository.clone().or_else(|| self.context.repo.clone());
                Context { repo, ..self.context.clone() }.recovered_project(self.args.config.as_deref()).await
            }
        };
        self.projects.entry(repository.clone()).or_insert(project).clone()
    }

    async fn site(&mut self, sealed: &Sealed) -> Result<Arc<Site>, Problem> {
        let root = &sealed.project().root;
        if let Some(known) = self.sites.get(root) {
            return known.clone();
        }
        let site = self.new_site(sealed).await.map(Arc::new);
        self.sites.entry(root.clone()).or_insert(site).clone()
    }

    async fn new_site(&self, sealed: &Sealed) -> Result<Site, Problem> {
        let (launcher, mut site) = (&self.context.launcher, Site { agent: None, base: None, precedents: None });
        if let Some(Work { agent, args }) = self.work {
            site.agent = Some(configured_agent(sealed.project(), agent)?);
            site.base = Some(Base::take(launcher, sealed, args.include_dirty).await?);
        }
        if self.args.resume {
            let precedents = Precedents::read(launcher, sealed, site.base.as_ref()).await?;
            site.precedents = Some(precedents.needing_proof(self.work.is_some_and(|work| work.args.prove)));
        }
        Ok(site)
    }
}

impl Plan {
    async fn new(sealed: Sealed, site: Arc<Site>) -> Result<Self, Problem> {
        let precedent = match &site.precedents {
            Some(precedents) => precedents.verified(&sealed).await?,
            None => None,
        };
        Ok(Self { sealed, site, precedent })
    }

    async fn execute(&self, work: Option<Work<'_>>, context: &Context) -> Result<RunRecord, Problem> {
        if context.cancel.is_cancelled() {
            return Err(interrupted());
        }
        let agent = self.site.agent.as_ref().zip(work);
        let agent = agent.map(|(agent, work)| (agent as &dyn Agent, work.args.options(self.site.base.as_ref())));
        execute(context, &self.sealed, agent).await
    }
}

impl Job {
    /// The top of the files that it would verify in place. `None` if it will not run there.
    pub fn checkout(&self) -> Option<&Path> {
        let sealed = &self.plan.as_ref().ok().filter(|plan| plan.precedent.is_none())?.sealed;
        let project = Some(sealed.project()).filter(|_| sealed.place_of_verify() == WorkspaceKind::Current)?;
        Some(project.git_root.as_ref().unwrap_or(&project.root))
    }

    pub async fn carry_out(&self, work: Option<Work<'_>>, context: &Context) -> TaskResult {
        let context = context.labelled(self.listed.label());
        let result = match &self.plan {
            Err(problem) => self.result(Err(problem)),
            Ok(Plan { precedent: Some(record), .. }) => self.result(Ok(record)).skipped(),
            Ok(plan) => self.result(plan.execute(work, &context).await.as_ref()),
        };
        if !context.cancel.is_cancelled() {
            context.console.progress(&result.verdict_text());
        }
        result
    }

    fn result(&self, outcome: Result<&RunRecord, &Problem>) -> TaskResult {
        let task = self.plan.as_ref().ok().map(|plan| plan.sealed.task());
        TaskResult::new(self.listed.label(), [&self.root, &self.listed.task], task, outcome)
    }
}
