//! Notices any change to what defines a run: the contract, the settings, protected files and package scripts.

mod inventory;
mod invocations;
mod script_files;
mod scripts;

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use elenchos_base::paths::resolve;
use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_contract::Source;
pub(crate) use inventory::{Grounds, companions};
pub(crate) use scripts::Package;

/// How much of a file is sealed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    /// One script of a `package.json`.
    Script(String),
    /// The lines of an `.npmrc` that say what runs scripts.
    ScriptShell,
    /// What a `package.json`, `pyproject.toml` or `setup.cfg` says to a test runner.
    RunnerSettings,
}

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Contract,
    /// A task may lift this.
    Protected,
    /// Protected from the agent, but listed in `application.writes`.
    ProtectedButWritten,
}

#[derive(Clone)]
struct Watched {
    path: PathBuf,
    part: Part,
    /// `None` for what must stay absent.
    state: Option<String>,
    ground: Ground,
    /// How a message names it.
    name: String,
    is_twin: bool,
}

pub(crate) struct Seal {
    /// The top of the checkout.
    top: PathBuf,
    watched: Vec<Watched>,
    known: HashSet<(OsString, Part)>,
}

impl Seal {
    /// Watches the very bytes that were read.
    pub fn new<'a>(sources: impl Iterator<Item = &'a Source>, top: &Path) -> Self {
        let mut seal = Self { top: top.to_owned(), watched: Vec::new(), known: HashSet::new() };
        for source in sources {
            seal.add(source.path.clone(), Part::Whole, Ground::Contract, Some(source.sha256.clone()));
        }
        seal
    }

    /// Watches something as it is now.
    fn watch(&mut self, path: PathBuf, part: Part, ground: Ground) {
        let state = part.read(&path);
        self.add(path, part, ground, state);
    }

    fn add(&mut self, path: PathBuf, part: Part, ground: Ground, state: Option<String>) {
        if !self.known.insert((path.clone().into(), part.clone())) {
            return;
        }
        let file = path.strip_prefix(&self.top).unwrap_or(&path).display();
        let name = match &part {
            Part::Whole => file.to_string(),
            Part::Script(script) => format!("the script \"{script}\" of {file}"),
            Part::RunnerSettings => format!("the test runner's settings in {file}"),
            Part::ScriptShell => format!("`script-shell` of {file}"),
        };
        self.watched.push(Watched { path, part, state, ground, name, is_twin: false });
    }

    /// Also watches each file's twin in a worktree, as it is now: git may have converted its line endings.
    pub fn add_twins(&mut self, top: &Path, worktree: &Path) {
        let twin = |file: &Watched| {
            let folder = resolve(file.path.parent()?).ok()?;
            let path = worktree.join(folder.strip_prefix(top).ok()?).join(file.path.file_name()?);
            Some(Watched { state: file.part.read(&path), path, is_twin: true, ..file.clone() })
        };
        let twins: Vec<Watched> = self.watched.iter().filter_map(twin).collect();
        self.watched.extend(twins);
    }

    /// What the agent has to leave alone besides the contract: scripts first, then files.
    pub fn protected(&self) -> Vec<&str> {
        let listed =
            self.watched.iter().filter(|it| it.ground != Ground::Contract && !it.is_twin && it.state.is_some());
        listed.map(|it| it.name.as_str()).collect()
    }

    /// A digest of each thing by its name, except what the application writes.
    pub fn states(&self) -> BTreeMap<String, Option<String>> {
        let lasting = self.watched.iter().filter(|it| it.ground != Ground::ProtectedButWritten);
        lasting.map(|it| (it.name.clone(), it.state.as_ref().map(sha256_hex))).collect()
    }

    pub fn check(&self) -> Result<(), Problem> {
        require_unchanged(self.watched.iter())
    }

    /// Like [`Self::check`], for when the application has run.
    pub fn check_allowing_writes(&self) -> Result<(), Problem> {
        require_unchanged(self.watched.iter().filter(|it| it.ground != Ground::ProtectedButWritten))
    }
}

fn require_unchanged<'a>(watched: impl Iterator<Item = &'a Watched>) -> Result<(), Problem> {
    let changed: Vec<&Watched> = watched.filter(|it| it.part.read(&it.path) != it.state).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let name = |it: &&Watched| format!("{}{}", it.name, if it.is_twin { " in the worktree" } else { "" }).into();
    let names = crate::workspace::name_some(&changed.iter().map(name).collect::<Vec<_>>());
    let hint = if changed.iter().any(|it| it.ground == Ground::Contract) {
        "the task, its test and the settings are sealed when a run begins; make any change first, then run again"
    } else {
        "if the task needs this change, list the file or the script's name under `verification.allowChanges` in the task"
    };
    Err(Problem::new(Code::ContractChanged, format!("the contract changed during the run: {names}"), hint))
}

fn runner_settings(path: &Path) -> Option<String> {
    let text = elenchos_base::text::read(path, "manifest").ok()?.text;
    if let Ok(package) = serde_json::from_str::<serde_json::Value>(&text) {
        let settings = ["jest", "mocha", "ava", "tap"].iter().filter_map(|key| package.get(key));
        return Some(settings.map(ToString::to_string).collect());
    }
    let mut is_of_pytest = false;
    let lines = text.lines().map(str::trim).filter(|line| {
        if line.starts_with('[') && line.ends_with(']') && !line.contains(['"', ',']) {
            is_of_pytest = line.starts_with("[tool.pytest") || line.starts_with("[tool:pytest");
        }
        is_of_pytest
    });
    Some(lines.collect())
}

impl Part {
    fn read(&self, path: &Path) -> Option<String> {
        // Reading a named pipe would never end.
        if !path.is_file() {
            return None;
        }
        match self {
            Self::Whole => elenchos_base::sha256_of_file(path).ok(),
            Self::Script(name) => scripts::Package::parse(&std::fs::read(path).ok()?).scripts.remove(name),
            Self::RunnerSettings => runner_settings(path).filter(|settings| !settings.is_empty()),
            Self::ScriptShell => {
                let bytes = std::fs::read(path).ok()?;
                let text = String::from_utf8_lossy(&bytes);
                text.lines().rfind(|line| line.contains("script-shell")).map(str::to_owned)
            }
        }
    }
}
