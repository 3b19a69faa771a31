//! What to start, and under which limits.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

const DEFAULT_CAPTURE: usize = 64 * 1024;
const DEFAULT_GRACE: Duration = Duration::from_secs(2);

/// Git sets these for its hooks. A child that inherited them would act on that repository, wherever it runs.
const GIT_LOCATION_VARIABLES: [&str; 12] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Receives output as it is read. A chunk may end in the middle of a line or a character.
pub type Sink = Arc<dyn Fn(Stream, &[u8]) + Send + Sync>;

pub(super) enum Input {
    Nothing,
    Bytes(Vec<u8>),
    Piped,
}

/// A program and its arguments. No shell ever reads them.
#[must_use]
pub struct Command {
    pub(super) argv: Vec<OsString>,
    pub(super) cwd: Option<PathBuf>,
    /// Changes to our own environment, in order; `None` removes.
    pub(super) env: Vec<(OsString, Option<OsString>)>,
    pub(super) input: Input,
    pub(super) sink: Option<Sink>,
    pub(super) capture: usize,
    pub(super) timeout: Option<Duration>,
    pub(super) cancel: CancellationToken,
    pub(super) grace: Duration,
    pub(super) extra_pipes: bool,
    #[cfg_attr(unix, allow(dead_code, reason = "descriptors have fixed numbers"))]
    pub(super) pipes_option: Option<&'static str>,
    pub(super) scratch: Option<TempDir>,
    pub(super) may_daemonize: bool,
    pub(super) linger: Duration,
    #[cfg_attr(windows, allow(dead_code, reason = "a job object needs no supervisor"))]
    pub(super) short_lived: bool,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has such a policy"))]
    pub(super) batched: bool,
    /// A command that ends what lies outside the tree. It is run after that, even if this process is killed first.
    pub(super) finally: Vec<OsString>,
    /// Keeps its private folders until the tree has ended.
    pub(super) confinement: Option<Arc<super::Confinement>>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has the means"))]
    pub(super) guard: Option<Arc<super::Guard>>,
}

impl Command {
    pub fn new(argv: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            argv: argv.into_iter().map(|word| word.as_ref().to_owned()).collect(),
            cwd: None,
            env: GIT_LOCATION_VARIABLES.iter().map(|name| (name.into(), None)).collect(),
            input: Input::Nothing,
            sink: None,
            capture: DEFAULT_CAPTURE,
            timeout: None,
            cancel: CancellationToken::new(),
            grace: DEFAULT_GRACE,
            extra_pipes: false,
            pipes_option: None,
            scratch: None,
            may_daemonize: false,
            linger: Duration::ZERO,
            short_lived: false,
            batched: false,
            finally: Vec::new(),
            confinement: None,
            guard: None,
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.argv.extend(args.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    /// Also sets `PWD`, which some programs trust over the real folder.
    pub fn cwd(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        self.cwd = Some(folder.clone());
        self.env("PWD", folder)
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), Some(value.as_ref().to_owned())));
        self
    }

    pub fn envs(self, pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        pairs.into_iter().fold(self, |command, (name, value)| command.env(name, value))
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), None));
        self
    }

    /// Writes these bytes to the child and closes its input. By default the input is empty.
    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Input::Bytes(bytes.into()), ..self }
    }

    /// Leaves the input open, with nothing in it.
    pub fn piped_stdin(self) -> Self {
        Self { input: Input::Piped, ..self }
    }

    pub fn sink(self, sink: Sink) -> Self {
        Self { sink: Some(sink), ..self }
    }

    /// How many bytes of each output to keep: half from its start and half from its end.
    pub fn capture(self, bytes: usize) -> Self {
        Self { capture: bytes, ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub fn cancel_on(self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self }
    }

    /// The time between the polite signal and the kill. Zero skips the polite signal.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Gives the child descriptors 3 and 4; see [`Child::take_pipes`](super::Child::take_pipes).
    pub fn extra_pipes(self) -> Self {
        Self { extra_pipes: true, ..self }
    }

    /// Windows has handles in place of descriptors, so there the child is told of its pipes: `<option>=<read>,<write>`.
    pub fn pipes_option(self, option: &'static str) -> Self {
        Self { pipes_option: Some(option), ..self }
    }

    /// A folder to remove once the tree has ended, even if this process is killed first.
    pub fn scratch(self, folder: TempDir) -> Self {
        Self { scratch: Some(folder), ..self }
    }

    /// Lets descendants run on after the program has exited with code 0, as a server's launcher needs.
    pub fn may_daemonize(self) -> Self {
        Self { may_daemonize: true, ..self }
    }

    /// Gives descendants this long to end by themselves after the program has exited, so that their output is kept.
    pub fn linger(self, linger: Duration) -> Self {
        Self { linger, ..self }
    }

    /// Skips the supervisor process, for a trusted program that ends by itself in a moment.
    pub fn short_lived(self) -> Self {
        Self { short_lived: true, ..self }
    }

    /// Has its threads interrupt each other less, which speeds up a program with many that nobody is watching.
    pub fn batched(self, batched: bool) -> Self {
        Self { batched, ..self }
    }

    /// Passes on the folder, the environment and the standard streams.
    pub(super) fn configure(&self, process: &mut tokio::process::Command) {
        if let Some(folder) = &self.cwd {
            process.current_dir(folder);
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
        let stdin = if matches!(self.input, Input::Nothing) { Stdio::null() } else { Stdio::piped() };
        process.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    }
}
