//! Isolation: whether this machine has the one that the settings ask for, and what it grants to whom.

mod agent_state;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem, paths};
use elenchos_contract::Lock;
use elenchos_evidence::{IsolationRecord, signing_key_file};
use elenchos_host::git::Git;
use elenchos_host::{Access, Confinement, Container, Guard, GuardMeans, Isolator, LaunchError, Launcher};

use crate::project::LOCAL_FOLDER;
use crate::{AGENT_PRESETS, AgentKind, IsolationMode, IsolationSettings, Project};

/// Whom a confinement is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// With its kind, if it is a known one.
    Agent(Option<AgentKind>),
    /// Also its services, its set-up and the commands of a test.
    Application,
}

/// What stands between a project's processes and the rest of the machine.
#[derive(Debug, Clone)]
enum Barrier {
    /// With the reason, if that is for want of the means to guard.
    None(Option<String>),
    Guard(GuardMeans),
    Isolator(Isolator),
}

/// A project's isolation, known to work on this machine.
#[derive(Debug, Clone)]
pub struct Isolation {
    barrier: Barrier,
    project: Project,
    /// The repository's own folder, which need not lie in the checkout, and the user's other checkouts of it.
    of_repository: Vec<PathBuf>,
    also_hidden: Vec<PathBuf>,
}

impl Isolation {
    /// Fails if a sandbox or container was asked for and is not to be had. Only the guard may be done without.
    pub async fn open(project: &Project) -> Result<Self, Problem> {
        let barrier = match project.settings.isolation.mode {
            IsolationMode::Guard => GuardMeans::find().await.map_or_else(|it| Barrier::None(Some(it)), Barrier::Guard),
            _ => return Self::open_for_tests(project).await,
        };
        Ok(Self::with(barrier, project).await)
    }

    /// For `test` and sessions, which run the user's own files in the user's own folder, and so have no guard.
    pub async fn open_for_tests(project: &Project) -> Result<Self, Problem> {
        let settings = &project.settings.isolation;
        let barrier = match settings.mode {
            IsolationMode::None | IsolationMode::Guard => Barrier::None(None),
            mode if !cfg!(target_os = "linux") => {
                return Err(unavailable(
                    mode,
                    "it needs Linux",
                    "run Elenchos on Linux, as in WSL or a virtual machine",
                ));
            }
            IsolationMode::Sandbox => Barrier::Isolator(sandbox().await?),
            IsolationMode::Container => Barrier::Isolator(container(settings, &project.root).await?),
        };
        Ok(Self::with(barrier, project).await)
    }

    async fn with(barrier: Barrier, project: &Project) -> Self {
        let mut of_repository = Vec::new();
        if let Some(top) = project.git_root.as_ref().filter(|_| !matches!(barrier, Barrier::None(_))) {
            let git = Git::new(&Launcher::new(), top);
            let list = git.call(["worktree", "list", "--porcelain"]).text();
            let (folder, list) = tokio::join!(git.call(["rev-parse", "--git-common-dir"]).path(), list);
            let checkouts = list.iter().flat_map(|it| it.lines()).filter_map(|line| line.strip_prefix("worktree "));
            let is_of_a_run =
                |path: &PathBuf| paths::cache_folder().is_some_and(|it| paths::relative_within(&it, path).is_some());
            let others = checkouts.map(PathBuf::from).filter(|path| path != top && !is_of_a_run(path));
            of_repository = others.chain(folder.map(|folder| top.join(folder))).collect();
        }
        Self { barrier, project: project.clone(), of_repository, also_hidden: Vec::new() }
    }

    /// Whether processes run in a sandbox or a container.
    pub fn confines(&self) -> bool {
        matches!(self.barrier, Barrier::Isolator(_))
    }

    pub fn record(&self) -> IsolationRecord {
        match &self.barrier {
            Barrier::None(reason) => IsolationRecord::None { reason: reason.clone() },
            Barrier::Guard(means) => (*means).into(),
            Barrier::Isolator(isolator) => isolator.into(),
        }
    }

    /// Why processes of `role` are not guarded, although others are.
    pub fn caveat(&self, role: Role) -> Option<&'static str> {
        let is_landlock = matches!(self.barrier, Barrier::Guard(GuardMeans::Landlock));
        (is_landlock && role == Role::Agent(Some(AgentKind::Codex))).then_some(
            "Codex's own sandbox cannot start under Landlock, so Codex has that sandbox and no guard: it can read \
             your signing key, records and hidden tests",
        )
    }

    #[must_use]
    pub fn hiding(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        self.also_hidden.extend(files);
        self
    }

    /// The top of the user's own files.
    pub fn checkout(&self) -> &Path {
        self.project.git_root.as_ref().unwrap_or(&self.project.root)
    }

    /// The paths that the settings let a run write.
    pub fn opened_paths(&self) -> Vec<PathBuf> {
        self.located(&self.project.settings.isolation.writable).collect()
    }

    /// For an application that runs in the user's own files.
    pub fn in_checkout(&self) -> Result<Launcher, Problem> {
        self.launcher(self.checkout(), &[], Role::Application)
    }

    /// For processes that work in `folder`. They may write that, and the further folders that are their `own`.
    pub fn launcher(&self, folder: &Path, own: &[&Path], role: Role) -> Result<Launcher, Problem> {
        let launcher = match &self.barrier {
            Barrier::None(_) => Ok(Launcher::new()),
            Barrier::Guard(_) if self.caveat(role).is_some() => Ok(Launcher::new()),
            Barrier::Guard(means) => self.guard(*means, folder, own, role).map(Launcher::guarded),
            Barrier::Isolator(isolator) => {
                self.confinement(isolator.clone(), folder, own, role).map(Launcher::confined)
            }
        };
        let hint = "check the paths under `isolation`, and that Elenchos's cache folder can be written";
        launcher.map_err(|error| unavailable(self.project.settings.isolation.mode, error, hint))
    }

    fn guard(&self, means: GuardMeans, folder: &Path, own: &[&Path], role: Role) -> io::Result<Guard> {
        let mut guard = Guard::new(means);
        let mut rules = self.rules(folder, own, role)?;
        rules.extend(signing_key_file().map(|key| (key, Access::Hidden)));
        // It may lie in the checkout.
        rules.push((std::env::temp_dir(), Access::Write));
        rules.iter().for_each(|(path, access)| guard.set(path, *access));
        Ok(guard)
    }

    fn confinement(&self, isolator: Isolator, folder: &Path, own: &[&Path], role: Role) -> io::Result<Confinement> {
        let settings = &self.project.settings.isolation;
        let mut confinement = Confinement::new(isolator)?;
        let prefixes = if let Role::Agent(Some(kind)) = role { agent_state::variables(kind) } else { &[] };
        confinement.pass_env(|name| {
            settings.pass_env.iter().any(|it| it == name) || prefixes.iter().any(|it| name.starts_with(it))
        });
        let mut rules = self.rules(folder, own, role)?;
        let readable = self.located(&settings.readable).chain([folder.join(".git")]);
        rules.extend(readable.map(|path| (path, Access::Read)));
        for path in [paths::data_folder(), paths::cache_folder()].into_iter().flatten() {
            create_if_missing(&path)?;
            rules.push((path, Access::Hidden));
        }
        // What an agent left in its state is no part of its work, and its credentials are no business of the product's.
        let agents = AGENT_PRESETS.iter().filter(|_| role == Role::Application);
        rules.extend(agents.flat_map(|preset| self.state_of(Some(preset.kind))).map(|path| (path, Access::Hidden)));
        rules.iter().for_each(|(path, access)| confinement.set(path, *access));
        Ok(confinement)
    }

    /// What holds in every mode but `none`.
    fn rules(&self, folder: &Path, own: &[&Path], role: Role) -> io::Result<Vec<(PathBuf, Access)>> {
        let (project, settings) = (&self.project, &self.project.settings.isolation);
        let state = if let Role::Agent(kind) = role { self.state_of(kind) } else { Vec::new() };
        let own = own.iter().chain([&folder]).map(PathBuf::from);
        let writable: Vec<PathBuf> = self.located(&settings.writable).chain(state).chain(own).collect();

        let checkout = Some(self.checkout().to_owned()).filter(|top| top != folder);
        let of_settings = project.sources.iter().map(|it| it.path.clone()).chain([project.root.join(LOCAL_FOLDER)]);
        let readable = checkout.into_iter().chain(self.of_repository.clone()).chain(of_settings);

        let tests = project.settings.verification.hidden_tests.iter().map(|test| project.root.join(test));
        let tests = tests.flat_map(|test| [Lock::path_for(&test), test]);
        let hidden = self.located(&settings.hidden).chain(tests).chain(self.also_hidden.clone());

        // Only what exists can be given a rule, and these may be filled while a process runs.
        let folders = writable.iter().filter(|path| path.extension().is_none_or(|extension| extension != "json"));
        folders.chain([&project.runs_folder()]).try_for_each(|folder| create_if_missing(folder))?;

        let rules = writable.into_iter().map(|path| (path, Access::Write));
        let rules = rules.chain(readable.map(|path| (path, Access::Read)));
        Ok(rules.chain(hidden.chain([project.runs_folder()]).map(|path| (path, Access::Hidden))).collect())
    }

    fn state_of(&self, kind: Option<AgentKind>) -> Vec<PathBuf> {
        let named = self.located(&self.project.settings.isolation.agent_state);
        kind.into_iter().flat_map(agent_state::paths).chain(named).collect()
    }

    fn located<'a>(&'a self, paths: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + 'a {
        paths.iter().map(|path| locate(path, &self.project.root))
    }
}

fn locate(path: &Path, root: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => root.join(path),
    }
}

fn create_if_missing(folder: &Path) -> io::Result<()> {
    let created = if folder.exists() { Ok(()) } else { paths::create_private_folder(folder) };
    created.map_err(|error| io::Error::other(format!("{}: {error}", folder.display())))
}

async fn sandbox() -> Result<Isolator, Problem> {
    let mode = IsolationMode::Sandbox;
    let hint = "install bubblewrap; on Debian and Ubuntu, `sudo apt-get install bubblewrap`";
    let isolator =
        Isolator::Sandbox(which::which("bwrap").map_err(|_| unavailable(mode, "`bwrap` was not found", hint))?);
    let hint = "let bubblewrap make user namespaces on this machine, or use the mode `container`";
    isolator.try_out(&[]).await.map_err(|error| unavailable(mode, reason(error), hint))?;
    Ok(isolator)
}

async fn container(settings: &IsolationSettings, root: &Path) -> Result<Isolator, Problem> {
    let mode = IsolationMode::Container;
    let image = settings.image.clone().ok_or_else(|| {
        let hint = "set `isolation.image` to one that has the agent and all that the application needs";
        unavailable(mode, "the settings have no `isolation.image`", hint)
    })?;
    let words = settings.engine.as_ref().map(|engine| engine.words()).unwrap_or_default();
    let names = words.first().map_or(vec!["podman", "docker"], |name| vec![name]);
    let find = |name: &&str| which::which_in(name, std::env::var_os("PATH"), root).ok();
    let program = names.iter().find_map(find).ok_or_else(|| {
        let why = format!("`{}` was not found", names.join("` or `"));
        unavailable(mode, why, "install Podman or Docker, or correct `isolation.engine`")
    })?;
    let hint = format!("see that {} works, and pull or build `{image}`; Elenchos pulls nothing", program.display());
    let engine = [program.into_os_string()].into_iter().chain(words.iter().skip(1).map(OsString::from)).collect();
    let found = Container::find(engine, settings.engine_args.clone(), image).await;
    let isolator = Isolator::Container(found.map_err(|error| unavailable(mode, reason(error), &hint))?);
    let hint = "the image needs /bin/sh; options that the engine needs go in `isolation.engineArgs`";
    let readable: Vec<PathBuf> = settings.readable.iter().map(|path| locate(path, root)).collect();
    isolator.try_out(&readable).await.map_err(|error| unavailable(mode, reason(error), hint))?;
    Ok(isolator)
}

fn reason(error: LaunchError) -> String {
    match error {
        LaunchError::Isolation(reason) => reason,
        other => other.to_string(),
    }
}

fn unavailable(mode: IsolationMode, why: impl std::fmt::Display, hint: &str) -> Problem {
    Problem::new(Code::IsolationUnavailable, format!("the isolation `{mode}` is not available: {why}"), hint)
}

/// Through its display and session bus, a program could type into other windows and have commands run.
pub fn desktop_cannot_be_isolated() -> Problem {
    let hint = "set `isolation.mode` to \"guard\" for tests of desktop programs";
    Problem::new(Code::IsolationUnavailable, "a desktop program cannot be isolated", hint)
}
