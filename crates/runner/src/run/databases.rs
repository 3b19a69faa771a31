//! A run's throwaway databases: frozen once, and copied afresh for each call of the agent and each attempt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_base::paths::resolve;
use elenchos_base::{Code, Problem, env_file};
use elenchos_databases::{Choice, Copies, Mentions, Seeds, Stores, Variable};
use elenchos_evidence::{RunEvent, WorkspaceKind};
use elenchos_host::Launcher;
use elenchos_project::{Environment, Role, SHARE_DATABASE, Settings};

use super::{Run, Runner};
use crate::workspace::{OrProblem, Relocation, Worktree};

/// The default is that of a project which names none.
#[derive(Clone, Default)]
pub(super) struct Databases {
    seeds: Option<Arc<Seeds>>,
    are_copied: bool,
}

/// The use of a worktree, with fresh copies of the databases.
pub(super) struct Lease {
    /// Whatever it starts is isolated, and reaches only those copies and the worktree's files.
    pub launcher: Launcher,
    copies: Option<Copies>,
}

impl Run<'_> {
    /// Comes before the agent and the application, so that a database which cannot be copied stops the run early.
    pub(super) async fn seed_databases(&mut self, worktree: &Worktree) -> Result<(), Problem> {
        let settings = &self.runner.project.settings;
        let stores = Stores::find(&self.mentions(worktree), &choices(settings))?;
        if stores.is_empty() {
            return Ok(());
        }
        let names = stores.names();
        // In place, the copies are only for the gates.
        let is_in_place = self.open.record.repository.as_ref().is_some_and(|it| it.kind == WorkspaceKind::Current);
        if let Some(name) = names.first().filter(|_| settings.application.is_external() && !is_in_place) {
            let message = format!("the application is external, so it cannot be given a copy of {name}");
            let hint = format!(
                "to let the agent and the tests change it, set `workspace.databases` to {{\"*\": \"{SHARE_DATABASE}\"}}"
            );
            return Err(Problem::new(Code::DatabaseNotCopied, message, hint));
        }
        self.refuse_sourcing(&stores).await?;
        let are_copied = !names.is_empty();
        if are_copied {
            self.open.note(RunEvent::CopyingDatabases { names });
        }
        let seeds = stores.seed(&self.checkout.launcher, self.runner.cancel).await?;
        for blocked in seeds.blocked() {
            self.open.warn(&format!("{}. It seems unused, so its address is made to reach nothing", blocked.message));
        }
        self.databases = Databases { seeds: Some(Arc::new(seeds)), are_copied };
        Ok(())
    }

    /// A variable overrides a tracked `.env` file for its loaders, but not for a script that reads it as shell code.
    async fn refuse_sourcing(&self, stores: &Stores) -> Result<(), Problem> {
        for (file, refusal) in stores.tracked_mentions("git tracks this file, and a script reads it with `source`") {
            let name = file.file_name().unwrap_or_default().to_string_lossy().replace('.', "\\.");
            let sourcing = format!("(^|[;&\"[:space:]])(source|\\.|-?include) +[\"']?([^ ]*/)?{name}($|[^.[:alnum:]])");
            let git = self.checkout.git.clone().with_env("GIT_LITERAL_PATHSPECS", "0");
            let grep = git.call(["grep", "-qIE", &sourcing, "--", ":!*.md", ":!*.rst", ":!*.txt"]);
            if grep.optional_text().await.or_problem()?.is_some() {
                return Err(refusal);
            }
        }
        Ok(())
    }

    fn mentions(&self, worktree: &Worktree) -> Mentions {
        let (settings, top) = (&self.runner.project.settings, self.checkout.top());
        let carried_files: Vec<PathBuf> = worktree.carried_settings().iter().map(|path| top.join(path)).collect();
        let upkeep =
            settings.workspace.setup.iter().chain(&settings.workspace.prepare).chain(self.runner.checks).cloned();
        let lines = settings.commands().map(|(_, line)| line).chain(upkeep);

        // A loader reads those of the folder that it runs in. Any others are fixtures, or another program's.
        let root = self.checkout.project_in(worktree.top());
        let servers =
            settings.application.servers().into_iter().map(|server| root.join(server.cwd).components().collect());
        let mut folders: Vec<PathBuf> = servers.chain([worktree.top().to_owned()]).collect();
        folders.sort();
        folders.dedup();
        let files = folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let originals = files.filter_map(|file| Some(top.join(file.strip_prefix(worktree.top()).ok()?)));
        let tracked_env_files =
            originals.filter(|it| env_file::is_env_file(it) && !carried_files.contains(it)).collect();

        let commands = lines.flat_map(|line| line.words().to_vec()).collect();
        Mentions { variables: variables(settings), commands, carried_files, tracked_env_files }
    }
}

fn variables(settings: &Settings) -> Vec<Variable> {
    let inherited = std::env::vars_os().filter_map(|(name, it)| name.into_string().ok().zip(it.into_string().ok()));
    let inherited: Environment = inherited.collect();
    let services =
        settings.application.services.iter().map(|it| (format!("the `env` of the service `{}`", it.name), &it.env));
    let agents = settings.agents.iter().map(|(name, agent)| (format!("`agents.{name}.env`"), &agent.env));
    let own = [
        (Variable::ENVIRONMENT, &inherited),
        ("`application.env`", &settings.application.env),
        ("`verification.env`", &settings.verification.env),
    ];
    let own = own.into_iter().chain(settings.agent.as_ref().map(|agent| ("`agent.env`", &agent.env)));
    let mut variables = Vec::new();
    for (origin, environment) in own.map(|(origin, it)| (origin.to_owned(), it)).chain(services).chain(agents) {
        let pairs = environment.clone().into_iter();
        variables.extend(pairs.map(|(name, value)| Variable { origin: origin.clone(), name, value }));
    }
    variables
}

fn choices(settings: &Settings) -> BTreeMap<String, Choice> {
    let choice = |text: &String| if text == SHARE_DATABASE { Choice::Share } else { Choice::Use(text.clone()) };
    settings.workspace.databases.iter().map(|(name, text)| (name.clone(), choice(text))).collect()
}

impl Databases {
    pub fn are_copied(&self) -> bool {
        self.are_copied
    }

    /// `worktree` has just been restored, so its carried files are as the user has them. They are rewritten here.
    pub async fn lease(&self, runner: Runner<'_>, worktree: &Worktree, role: Role) -> Result<Lease, Problem> {
        let copies = match &self.seeds {
            Some(seeds) => Some(seeds.copy().await?),
            None => None,
        };
        match launcher_for(runner, worktree, role, copies.as_ref()) {
            Ok(launcher) => Ok(Lease { launcher: launcher.redirecting(relocation(runner, worktree, role)), copies }),
            Err(problem) => {
                // What cannot be dropped now is left to the next command.
                discard(copies).await;
                Err(problem)
            }
        }
    }

    /// Says what could not be dropped. If a clone is still there, all is left to the next command.
    pub async fn discard(self) -> Vec<Problem> {
        match self.seeds.and_then(Arc::into_inner) {
            Some(seeds) => seeds.discard().await,
            None => Vec::new(),
        }
    }
}

fn launcher_for(
    runner: Runner<'_>,
    worktree: &Worktree,
    role: Role,
    copies: Option<&Copies>,
) -> Result<Launcher, Problem> {
    let private = worktree.private_folder();
    let own: Vec<&Path> = copies.and_then(Copies::folder).into_iter().chain([&*private]).collect();
    let launcher = runner.isolation.launcher(worktree.top(), &own, role)?;
    let Some(copies) = copies else { return Ok(launcher) };
    for path in worktree.carried_settings() {
        // A snapshot may have put a link in the folder's place that leads anywhere.
        let copy = worktree.top().join(&path);
        if copy.parent().is_some_and(|folder| resolve(folder).is_ok_and(|real| real == folder)) {
            copies.rewrite_file(&runner.isolation.checkout().join(&path), &copy)?;
        }
    }
    Ok(launcher.redirecting(copies.redirect()))
}

fn relocation(runner: Runner<'_>, worktree: &Worktree, role: Role) -> Arc<Relocation> {
    let Runner { isolation, project, .. } = runner;
    let lines = project.settings.commands().map(|(_, line)| line).chain(runner.checks.iter().cloned());
    let programs: Vec<PathBuf> = lines.map(|line| line.program().into()).collect();
    let relocation = Relocation::new(isolation.checkout(), worktree.top(), isolation.opened_paths(), &programs);
    Arc::new(if role == Role::Application { relocation } else { relocation.of_variables_only() })
}

impl Lease {
    /// Says what could not be dropped.
    pub async fn end(self) -> Vec<Problem> {
        discard(self.copies).await
    }
}

async fn discard(copies: Option<Copies>) -> Vec<Problem> {
    match copies {
        Some(copies) => copies.discard().await,
        None => Vec::new(),
    }
}
