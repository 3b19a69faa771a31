//! An agent as a model. It is asked to change nothing, and sees only a copy of the project in case it does.

use std::fs;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Redactor, Usage, storage_problem};
use elenchos_host::Launcher;
use elenchos_host::git::{Git, GitError};
use elenchos_host::scratch::Scratch;
use elenchos_project::{Isolation, Project, Role};
use tokio_util::sync::CancellationToken;

use crate::presets::Access;
use crate::{Agent, Assignment, CommandAgent, Model};

pub struct ReadOnlyAgent {
    agent: CommandAgent,
    launcher: Launcher,
    project: Project,
    redactor: Redactor,
}

impl ReadOnlyAgent {
    pub fn find(launcher: &Launcher, project: &Project, redactor: Redactor) -> Result<Self, Problem> {
        let mut settings = project.settings.required_agent()?.clone();
        let users_tree = project.git_root.as_ref().unwrap_or(&project.root);
        settings
            .launch_cwd
            .take_if(|path| path.is_absolute() && path.canonical().is_ok_and(|it| it.starts_with(users_tree)));
        let mut agent = CommandAgent::find(settings, project)?;
        let timeout = project.settings.verification.authoring_timeout;
        (agent.access, agent.timeout) = (Access::ReadOnly, timeout);
        Ok(Self { agent, launcher: launcher.clone(), project: project.clone(), redactor })
    }

    /// Makes `copy` a repository, which some agents insist on, and lists the project's files that are not ignored.
    async fn list_files(&self, copy: &Path) -> Result<Vec<PathBuf>, GitError> {
        Git::new(&self.launcher, copy).call(["init"]).run().await?;
        let mut git = Git::new(&self.launcher, &self.project.root);
        if self.project.git_root.is_none() {
            git = git.with_env("GIT_DIR", copy.join(".git")).with_env("GIT_WORK_TREE", &self.project.root);
        }
        git.call(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=.elenchos"]).paths().await
    }

    async fn copy_project(&self, copy: &Path) -> Result<(), Problem> {
        for path in self.list_files(copy).await.map_err(|error| storage_problem(copy, error))? {
            let (from, to) = (self.project.root.join(&path), copy.join(&path));
            // A link could lead back to the user's files.
            if from.symlink_metadata().is_ok_and(|it| it.is_file()) {
                let copied = fs::create_dir_all(to.parent().unwrap_or(copy)).and_then(|()| fs::copy(&from, &to));
                copied.map_err(|error| storage_problem(&from, error))?;
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Model for ReadOnlyAgent {
    fn name(&self) -> &str {
        self.agent.provider()
    }

    async fn answer(&self, prompt: &str) -> Result<String, Problem> {
        let copy = Scratch::new();
        let copy = copy.map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
        self.copy_project(copy.path()).await?;
        let isolation = Isolation::open(&self.project).await?;
        let assignment = Assignment {
            launcher: &isolation.launcher(copy.path(), &[], Role::Agent(self.agent.kind()))?,
            prompt,
            folder: copy.path(),
            conversation: None,
            spent: Usage::default(),
            redactor: &self.redactor,
            on_activity: &|_| {},
            cancel: &CancellationToken::new(),
        };
        let work = self.agent.work(assignment).await?;
        match work.problem {
            None => Ok(work.answer.unwrap_or(work.stdout)),
            Some(problem) if problem.code == Code::AgentTimedOut => {
                Err(Problem { hint: "raise `verification.authoringTimeoutMs`".into(), ..problem })
            }
            Some(problem) => Err(problem),
        }
    }
}
