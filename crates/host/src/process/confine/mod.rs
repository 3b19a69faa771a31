//! Isolation: a launcher whose children see, and may write, only what they were granted.

mod container;
mod entry;
mod private;
mod sandbox;
mod view;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

pub use container::Container;
use elenchos_base::paths;
use entry::Entry;
use private::PrivateFolder;
pub use view::Access;
use view::{Rule, Source};

use super::{Child, Command, LaunchError, Launcher, Outcome, Stream};

/// Where a confined process finds its private temporary folder.
const TEMPORARY: &str = "/tmp";
/// The limit on setting up a sandbox or container.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(3);
/// Enough for an isolator to say why it failed.
const LEAST_CAPTURE: usize = 4096;

/// Tools that give up when their cache is read-only. A shared one would let one run alter the next.
const CACHES: [&str; 6] =
    ["GOCACHE", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "UV_CACHE_DIR", "YARN_CACHE_FOLDER", "npm_config_cache"];

/// The program that does the confining.
#[derive(Debug, Clone)]
pub enum Isolator {
    /// The absolute path of `bwrap`.
    Sandbox(PathBuf),
    Container(Container),
}

impl Isolator {
    /// Confines a command that does nothing, which shows whether this machine allows it.
    pub async fn try_out(&self, readable: &[PathBuf]) -> Result<(), LaunchError> {
        let mut confinement = Confinement::new(self.clone()).map_err(unprepared)?;
        readable.iter().for_each(|path| confinement.set(path, Access::Read));
        let launcher = Launcher::confined(confinement);
        match launcher.run(Command::new(["/bin/sh", "-c", ":"]).cwd("/").timeout(PATIENCE)).await? {
            finished if finished.outcome.is_success() => Ok(()),
            finished => Err(refused(finished.outcome, &finished.stderr.text())),
        }
    }
}

/// What some processes may see and write. They share one temporary folder, which goes when the last has ended.
#[derive(Debug)]
pub struct Confinement {
    isolator: Isolator,
    rules: Vec<Rule>,
    env: Vec<(OsString, Option<OsString>)>,
    private: PrivateFolder,
}

impl Confinement {
    /// In a sandbox the rest of the machine can be read. In a container it is not there.
    pub fn new(isolator: Isolator) -> io::Result<Self> {
        let private = PrivateFolder::create()?;
        let caches = CACHES.map(|name| (name.into(), Some(format!("{TEMPORARY}/.cache/{name}").into())));
        let env = caches.into_iter().chain([("TMPDIR".into(), Some(TEMPORARY.into()))]).collect();
        let mut confinement = Self { isolator, rules: Vec::new(), env, private };
        confinement.substitute(Path::new(TEMPORARY))?;
        match (&confinement.isolator, env::home_dir()) {
            (Isolator::Sandbox(_), _) => sandbox::doors().for_each(|door| confinement.set(&door, Access::Hidden)),
            (Isolator::Container(_), Some(home)) if home.parent().is_some() => {
                confinement.substitute(&home)?;
                confinement.env.push(("HOME".into(), Some(paths::resolve(&home)?.into())));
            }
            (Isolator::Container(_), _) => confinement.env.push(("HOME".into(), Some(TEMPORARY.into()))),
        }
        Ok(confinement)
    }

    pub fn isolator(&self) -> &Isolator {
        &self.isolator
    }

    /// Holds for all below `path` that has no rule of its own. Of two rules for one path, the stricter holds.
    pub fn set(&mut self, path: &Path, access: Access) {
        let path = paths::resolve(path).unwrap_or_else(|_| path.to_owned());
        self.rules.push(Rule { path, source: Source::Host(access) });
    }

    /// Puts a new private folder in the place of `path`.
    fn substitute(&mut self, path: &Path) -> io::Result<()> {
        let folder = self.private.folder()?.keep();
        self.rules.push(Rule { path: paths::resolve(path)?, source: Source::Private(folder) });
        Ok(())
    }

    /// Gives a container those of our variables that `is_wanted` picks. A sandbox inherits them all.
    pub fn pass_env(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let wanted = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(&is_wanted));
        self.env.extend(wanted.map(|(name, value)| (name, Some(value))));
    }

    /// The variables that its processes get without being given them.
    pub(super) fn inherited(&self) -> Vec<(OsString, OsString)> {
        match self.isolator {
            Isolator::Sandbox(_) => env::vars_os().collect(),
            Isolator::Container(_) => self.env.iter().cloned().filter_map(|(name, it)| Some((name, it?))).collect(),
        }
    }

    /// Returns once the program itself has started, so that no failure of the isolator passes for its exit code.
    pub(super) async fn spawn(self: &Arc<Self>, mut command: Command) -> Result<Child, LaunchError> {
        let (program, is_server) = (command.argv[0].to_string_lossy().into_owned(), command.may_daemonize);
        let entry = self.wrap(&mut command).map_err(unprepared)?;
        let unstarted = |error: LaunchError| LaunchError::Isolation(error.to_string());
        let mut child = super::start(command).await.map_err(unstarted)?;
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let ending = child.ended();
            match (entry.result(&program), ending) {
                (Some(result), _) => break result?,
                (None, Some(Outcome::Cancelled | Outcome::TimedOut)) => return Ok(child),
                (None, Some(ending)) => return Err(refused(ending, &child.output(Stream::Stderr).text())),
                (None, None) if tokio::time::Instant::now() > deadline => return Err(refused(Outcome::TimedOut, "")),
                (None, None) => tokio::time::sleep(POLL).await,
            }
        }
        if let Isolator::Container(container) = &self.isolator
            && is_server
            && let Some(pid) = container.first_process(&entry).await
        {
            child.trace_from(pid);
        }
        Ok(child)
    }

    /// Turns `command` into one that has the isolator run it.
    fn wrap(self: &Arc<Self>, command: &mut Command) -> io::Result<Entry> {
        let is_container = matches!(self.isolator, Isolator::Container(_));
        let entry = Entry::write(self.private.folder()?.keep(), command, &self.env, is_container)?;
        let mut rules = self.rules.clone();
        rules.push(entry.rule());
        if let Some(scratch) = &command.scratch {
            rules.push(Rule { path: paths::resolve(scratch.path())?, source: Source::Host(Access::Read) });
        }
        if !is_container {
            let named = sandbox::named_by(command, &rules);
            rules.extend(named.into_iter().map(|path| Rule { path, source: Source::Host(Access::Read) }));
        }
        rules.retain(|rule| matches!(rule.source, Source::Private(_)) || rule.path.exists());
        let mounts = view::prepare(&view::arrange(rules, !is_container), &self.private)?;
        let folder = command.cwd.clone().map_or_else(env::current_dir, |folder| paths::resolve(&folder))?;
        command.argv = match &self.isolator {
            Isolator::Sandbox(program) => sandbox::command_line(program, &mounts, &folder, &entry),
            Isolator::Container(container) => {
                command.finally = container.removal(&entry);
                container.command_line(&mounts, &folder, &entry)
            }
        };
        // The isolator itself is not confined, so nothing that was meant for the program may steer it.
        command.env.retain(|(_, value)| value.is_none());
        command.cwd = Some("/".into());
        command.capture = command.capture.max(LEAST_CAPTURE);
        command.short_lived = false;
        command.confinement = Some(Arc::clone(self));
        Ok(entry)
    }
}

fn unprepared(error: io::Error) -> LaunchError {
    LaunchError::Isolation(error.to_string())
}

fn refused(ending: Outcome, stderr: &str) -> LaunchError {
    LaunchError::Isolation(if stderr.trim().is_empty() { format!("it {ending}") } else { stderr.trim().to_owned() })
}
