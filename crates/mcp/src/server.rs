//! What every tool is handed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elenchos_base::{Code, Problem, paths};
use elenchos_evidence::Redactor;
use elenchos_host::{Launcher, env};
use elenchos_project::{LOCAL_SETTINGS, Project, Settings};
use elenchos_verifier::redactor_for;
use tokio::runtime::Handle;

use crate::Consent;
use crate::scrub::{PathMasks, Scrubber};
use crate::sessions::Sessions;

pub struct Server {
    launcher: Launcher,
    /// The working directory, or `--repo`.
    start: PathBuf,
    /// Found at first use, so that the handshake waits for no disk.
    root: OnceLock<PathBuf>,
    masks: OnceLock<PathMasks>,
    redactor: Redactor,
    pub(crate) sessions: Sessions,
    /// Its caller has a shell, and so could start the application itself.
    is_for_shell: bool,
}

impl Server {
    pub fn new(launcher: Launcher, start: PathBuf) -> Self {
        let (root, masks) = Default::default();
        Self {
            launcher,
            start,
            root,
            masks,
            redactor: Redactor::default(),
            sessions: Sessions::default(),
            is_for_shell: false,
        }
    }

    pub(crate) fn for_shell(launcher: Launcher, start: PathBuf) -> Self {
        Self { is_for_shell: true, ..Self::new(launcher, start) }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    /// The project root, where relative paths in arguments and replies start.
    pub fn root(&self) -> &Path {
        self.root.get_or_init(|| match self.project() {
            Ok(project) => project.root,
            Err(_) => Project::root_from(&paths::resolve(&self.start).unwrap_or_else(|_| self.start.clone())),
        })
    }

    /// The top of the checkout; with no git, the project root.
    pub fn repository(&self) -> &Path {
        self.root().ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(self.root())
    }

    /// Reads the project afresh, so that a change of settings needs no restart.
    pub fn project(&self) -> Result<Project, Problem> {
        Project::locate(&self.start, None, None)
    }

    /// The project as the settings file that an agent named describes it.
    pub fn project_with(&self, config_path: &str) -> Result<Project, Problem> {
        let project = Project::locate(&self.start, None, Some(&self.repository_path(config_path)?))?;
        if project.root.starts_with(self.repository()) {
            return Ok(project);
        }
        let message = "`repository` in those settings leads out of this repository";
        Err(Problem::new(Code::OutsideRepository, message, "leave that key out"))
    }

    /// Reads the user's consent afresh, so that it can be taken back.
    pub fn consent(&self) -> Consent {
        let grants = Project::mcp_grants(&self.launcher, &self.start);
        let grants = tokio::task::block_in_place(|| Handle::current().block_on(grants));
        Consent::new(grants, self.is_for_shell || env::switch("MCP_VERIFY_ENABLED"))
    }

    /// Where an agent's path leads, with links followed. It need not exist, and must lie in the repository.
    pub fn repository_path(&self, path: &str) -> Result<PathBuf, Problem> {
        let real = paths::resolve(&self.root().join(path)).ok();
        real.filter(|real| real.starts_with(self.repository())).ok_or_else(|| {
            let name = if Path::new(path).has_root() { "that path".into() } else { format!("`{path}`") };
            let hint = "give a path inside the repository, from the project root; links are followed";
            Problem::new(Code::OutsideRepository, format!("{name} leads outside the repository"), hint)
        })
    }

    /// A secret that is added here is masked in every later reply. Those of the settings, the environment and
    /// `.env` files are masked without it.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub(crate) fn scrubber(&self) -> Scrubber {
        let project = self.project().unwrap_or_else(|_| Project {
            root: self.root().into(),
            git_root: Some(self.repository().into()),
            config_path: self.root().join(LOCAL_SETTINGS),
            sources: Vec::new(),
            settings: Settings::default(),
        });
        let masks = self.masks.get_or_init(|| PathMasks::of_this_machine(self.root(), self.repository()));
        self.redactor.absorb(&redactor_for([], &project));
        Scrubber::new(self.redactor.clone(), masks.clone())
    }
}
