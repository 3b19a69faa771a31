//! The commands that make a fresh checkout of a project ready to run.

use std::path::{Path, PathBuf};

use super::migrations::{self, Withheld};
use super::variables::Variables;
use super::{Detection, Folder, imports, node, python};
use crate::{CommandLine, Environment, WorkspaceSettings};

/// Dependencies and local settings that git often ignores, besides those that are carried by default.
const ALSO_NEEDED: [&str; 17] = [
    ".npmrc",
    ".yarn",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".dev.vars",
    ".flaskenv",
    "instance/config.py",
    "local_settings.py",
    ".bundle",
    "vendor/bundle",
    "config/master.key",
    "config/credentials/development.key",
    "config/database.yml",
    "config/secrets.yml",
    "config/application.yml",
    "config/settings.local.yml",
    "auth.json",
];

/// What a worktree of the project needs before the application can start there.
pub(crate) struct Upkeep {
    /// `None` where the default will do.
    pub carry: Option<Vec<String>>,
    pub setup: Vec<String>,
    pub prepare: Vec<String>,
    /// Variables of the `.env*` files that name the application's own address, with `{{port}}` for its usual port.
    pub own_addresses: Vec<(String, String)>,
    /// The migration, if it is not in `prepare`.
    pub withheld: Option<Withheld>,
}

impl Upkeep {
    /// `files` are those that git does not ignore, and `env` is what the settings give the application.
    pub fn of(
        root: &Path,
        detection: &Detection,
        start: Option<&CommandLine>,
        env: &Environment,
        files: &[PathBuf],
    ) -> Self {
        let (folder, launch) = (Folder(root), start.and_then(|start| detection.launch_of(start)));
        let variables = Variables::of(folder, env);
        let (migration, withheld) = match migrations::command(folder, &variables) {
            Ok(command) => (command, None),
            Err(withheld) => (None, Some(withheld)),
        };
        let build = launch.and_then(|launch| launch.build.clone());
        Self {
            carry: carried(folder, files),
            setup: setup_commands(folder),
            prepare: migrations::client_generation(folder, &variables)
                .into_iter()
                .chain(migration)
                .chain(build)
                .collect(),
            own_addresses: launch.map(|launch| variables.naming_own_address(&launch.usual_ports)).unwrap_or_default(),
            withheld,
        }
    }
}

fn carried(folder: Folder, files: &[PathBuf]) -> Option<Vec<String>> {
    let mut needed: Vec<String> = ALSO_NEEDED.map(str::to_owned).into();
    needed.extend(folder.has("composer.json").then(|| "vendor".into()));
    needed.extend(folder.has("env/pyvenv.cfg").then(|| "env".into()));
    needed.extend(imports::reached_from(folder, python::django_settings(folder)));
    // A folder always counts: only what is ignored in it will be carried. Outside a repository there are no files.
    let is_ignored = |path: &str| !files.is_empty() && !files.iter().any(|file| file == Path::new(path));
    let mut patterns = WorkspaceSettings::default().carry.patterns();
    let usual = patterns.len();
    for path in needed.iter().filter(|path| folder.has(path) && is_ignored(path)) {
        let pattern = format!("./{path}");
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    (patterns.len() > usual).then_some(patterns)
}

/// None of them rewrites a lock file, or installs into the system's Python.
fn setup_commands(folder: Folder) -> Vec<String> {
    let mut commands = Vec::from_iter(node::install_command(folder).map(str::to_owned));
    let python = [("uv.lock", "uv sync --frozen"), ("poetry.lock", "poetry install"), ("Pipfile.lock", "pipenv sync")];
    let environment = python::ENVIRONMENTS.into_iter().find(|name| folder.has(&format!("{name}/bin/python")));
    if let Some((_, command)) = python.into_iter().find(|(file, _)| folder.has(file)) {
        commands.push(command.into());
    } else if let Some(name) = environment.filter(|_| folder.has("requirements.txt")) {
        commands.push(format!("{name}/bin/python -m pip install -r requirements.txt"));
    }
    let others = [("Gemfile.lock", "bundle install"), ("composer.lock", "composer install")];
    commands.extend(others.into_iter().filter(|(file, _)| folder.has(file)).map(|(_, command)| command.into()));
    commands
}
