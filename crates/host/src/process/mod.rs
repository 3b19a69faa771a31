//! The launcher that starts every child, and ends its whole tree on every path.

mod capture;
mod child;
mod command;
mod confine;
mod guard;
#[cfg(any(windows, test))]
mod program;
mod redirect;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

pub use capture::{Capture, Gap};
pub use child::{Child, Finished};
pub use command::{Command, Sink, Stream};
pub use confine::{Access, Confinement, Container, Isolator};
pub use guard::{Guard, GuardMeans};
pub use redirect::Redirect;
use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

/// The first argument of a supervisor.
pub(crate) const SUPERVISE: &str = "__supervise";

pub type Reader = Box<dyn AsyncRead + Send + Sync + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Sync + Unpin>;

/// Our ends of the two extra pipes of [`Command::extra_pipes`].
pub struct Pipes {
    /// The child reads this as descriptor 3.
    pub to_child: Writer,
    /// The child writes this as descriptor 4.
    pub from_child: Reader,
}

/// How a child ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    Cancelled,
    /// We ended it, by [`Child::stop`] or [`Child::kill`].
    Stopped,
    /// Its supervisor was killed, so nobody saw how it ended.
    Lost,
}

impl Outcome {
    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }

    pub fn code(self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(code),
            _ => None,
        }
    }
}

/// Completes a sentence such as "the application …".
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // How Windows reports a crash, and how people look it up.
            Self::Exited(code @ ..-1) => write!(f, "exited with code {code:#X}"),
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(signal) => write!(f, "was ended by signal {signal}"),
            Self::TimedOut => f.write_str("ran out of time"),
            Self::Cancelled => f.write_str("was interrupted"),
            Self::Stopped => f.write_str("was stopped"),
            Self::Lost => f.write_str("lost its supervisor"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("the command is empty")]
    Empty,
    #[error("the program `{program}` was not found")]
    NotFound { program: String },
    #[error("the folder {} does not exist", .0.display())]
    NoFolder(PathBuf),
    #[error("`{program}` could not be started: {source}")]
    Failed { program: String, source: io::Error },
    #[error("isolation failed: {0}")]
    Isolation(String),
    #[error("the guard cannot be set: {0}")]
    Guard(io::Error),
}

/// Becomes a child's supervisor, and never returns, if this process was started as one.
///
/// `main` calls this before anything else. In a program that does not, such as a crate's unit tests, children get
/// a process group only, which a daemon can leave.
pub fn supervise_if_asked() {
    platform::supervise_if_asked();
}

/// Starts children, as the user, guarded or confined.
#[derive(Debug, Clone, Default)]
pub struct Launcher {
    confinement: Option<Arc<Confinement>>,
    guard: Option<Arc<Guard>>,
    redirects: Vec<Arc<dyn Redirect>>,
}

impl Launcher {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn confined(confinement: Confinement) -> Self {
        Self { confinement: Some(Arc::new(confinement)), ..Self::default() }
    }

    pub fn guarded(guard: Guard) -> Self {
        Self { guard: Some(Arc::new(guard)), ..Self::default() }
    }

    #[must_use]
    pub fn redirecting(mut self, redirect: Arc<dyn Redirect>) -> Self {
        self.redirects.push(redirect);
        self
    }

    /// What its children find at the place that `path` names.
    pub fn redirected(&self, path: PathBuf) -> PathBuf {
        let Some(text) = path.to_str() else { return path };
        self.redirects.iter().fold(text.to_owned(), |text, redirect| redirect.text(&text)).into()
    }

    /// The variables that a child gets which is given these.
    pub fn redirected_env(
        &self,
        mut variables: std::collections::BTreeMap<String, String>,
    ) -> std::collections::BTreeMap<String, String> {
        for redirect in &self.redirects {
            variables.iter_mut().for_each(|(name, value)| *value = redirect.variable(name, value));
            for (name, value) in redirect.additions() {
                variables.entry(name).or_insert(value);
            }
        }
        variables
    }

    pub fn confinement(&self) -> Option<&Confinement> {
        self.confinement.as_deref()
    }

    pub async fn spawn(&self, mut command: Command) -> Result<Child, LaunchError> {
        if command.argv.is_empty() {
            return Err(LaunchError::Empty);
        }
        // The system reports a missing folder just as it does a missing program.
        if let Some(folder) = command.cwd.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(LaunchError::NoFolder(folder.clone()));
        }
        for redirect in &self.redirects {
            let inherited = self.confinement().map_or_else(|| std::env::vars_os().collect(), Confinement::inherited);
            redirect::apply(&**redirect, &mut command, inherited);
        }
        command.guard.clone_from(&self.guard);
        match &self.confinement {
            // Boxed, or every future that starts a child would grow by this one.
            Some(confinement) => Box::pin(confinement.spawn(command)).await,
            None => start(command).await,
        }
    }

    /// Runs a command until its whole tree has ended.
    pub async fn run(&self, command: Command) -> Result<Finished, LaunchError> {
        Ok(self.spawn(command).await?.finish().await)
    }
}

async fn start(mut command: Command) -> Result<Child, LaunchError> {
    let program = command.argv.first().ok_or(LaunchError::Empty)?.to_string_lossy().into_owned();
    match platform::start(&mut command).await {
        Ok(started) => Ok(Child::watch(started, command)),
        Err(source) if source.kind() == io::ErrorKind::NotFound => Err(LaunchError::NotFound { program }),
        Err(source) => {
            Err(guard::cause_of(&source).map_or(LaunchError::Failed { program, source }, LaunchError::Guard))
        }
    }
}

/// Runs a command's `finally`, if it has one.
async fn tidy_up(words: &[OsString]) {
    const LIMIT: Duration = Duration::from_secs(30);
    let Some((program, args)) = words.split_first() else { return };
    let mut process = tokio::process::Command::new(program);
    process.args(args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    let _ = tokio::time::timeout(LIMIT, process.status()).await;
}

/// A child that the platform has just started.
struct Started {
    pid: u32,
    /// The process from which all of the tree descends.
    root: u32,
    tree: platform::Tree,
    stdin: Option<Writer>,
    stdout: Reader,
    stderr: Reader,
    pipes: Option<Pipes>,
}

/// What a platform's process tree reports.
enum Change {
    /// The process that we started has ended. Its descendants may live on.
    LeaderEnded(Outcome),
    AllEnded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Force {
    /// A polite signal, the grace period, and then a kill.
    Polite,
    Kill,
}
