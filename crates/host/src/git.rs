//! Calls to the `git` program, so that the user's configuration, filters and LFS behave as they always do.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths::Canonical;

use crate::{Command, LaunchError, Launcher, Outcome};

/// Enough for a checkout of a very large repository; the limit is there for a filter that hangs.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// These run the user's filters, which may hang, so they get a supervisor. `apply` does too, but is better left to finish.
const FILTERING: &[&str] = &["add", "cat-file", "checkout-index", "hash-object", "read-tree", "status", "update-index"];

/// Hooks and file monitors are the user's own automation, and a monitor could hide a change.
const SETTINGS: [&str; 3] = ["core.fsmonitor=false", "core.untrackedCache=false", "core.ignoreStat=false"];

/// Names a place that can hold no hook. On Windows, git-lfs would make `/dev/null` as a folder in the checkout.
fn no_hooks(is_windows: bool) -> String {
    let file = std::env::current_exe().ok().filter(|_| is_windows);
    format!("core.hooksPath={}", file.as_deref().unwrap_or(Path::new("/dev/null")).display())
}

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed, or not on the PATH")]
    NotInstalled,
    #[error(transparent)]
    Launch(LaunchError),
    #[error("`git {subcommand}` {outcome}: {stderr}")]
    Failed { subcommand: String, outcome: Outcome, stderr: String },
}

/// Git, run in one folder.
#[derive(Debug, Clone)]
pub struct Git {
    launcher: Launcher,
    folder: PathBuf,
    env: Vec<(OsString, OsString)>,
    settings: Vec<String>,
}

impl Git {
    pub fn new(launcher: &Launcher, folder: impl Into<PathBuf>) -> Self {
        // A worktree's paths are longer than the project's own, and may pass the 260 characters of Windows.
        let long_paths = cfg!(windows).then_some("core.longpaths=true");
        let settings =
            SETTINGS.into_iter().chain(long_paths).map(str::to_owned).chain([no_hooks(cfg!(windows))]).collect();
        Self { launcher: launcher.clone(), folder: folder.into(), env: Vec::new(), settings }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    #[must_use]
    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().to_owned()));
        self
    }

    /// Overrides one key of the configuration, given as `key=value`.
    #[must_use]
    pub fn with_setting(mut self, setting: &str) -> Self {
        self.settings.push(setting.to_owned());
        self
    }

    /// Prepares `git <args>`.
    pub fn call(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Call {
        let args: Vec<OsString> = args.into_iter().map(|word| word.as_ref().to_owned()).collect();
        let subcommand = args.first().map(|word| word.to_string_lossy().into_owned()).unwrap_or_default();
        let command = Command::new(["git"])
            .args(self.settings.iter().flat_map(|setting| ["-c", setting]))
            .args(args)
            .cwd(&self.folder)
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0"), ("GIT_LITERAL_PATHSPECS", "1")])
            .envs(self.env.iter().map(|(name, value)| (name, value)))
            .capture(usize::MAX)
            .timeout(TIMEOUT);
        let command = if FILTERING.contains(&subcommand.as_str()) { command } else { command.short_lived() };
        Call { launcher: self.launcher.clone(), subcommand, command }
    }

    /// The top of the working tree that holds the folder, if one does.
    pub async fn top_level(&self) -> Result<Option<PathBuf>, GitError> {
        let english = self.clone().with_env("LC_ALL", "C");
        match english.call(["rev-parse", "--show-toplevel"]).path().await {
            Err(GitError::Failed { stderr, .. }) if stderr.contains("not a git repository") => Ok(None),
            // Git for Windows writes `C:/a`, and may keep the spelling by which the folder was reached.
            result => result.map(|top| Some(top.canonical().unwrap_or(top))),
        }
    }
}

#[must_use]
pub struct Call {
    launcher: Launcher,
    subcommand: String,
    command: Command,
}

impl Call {
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        Self { command: self.command.args([arg]), ..self }
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { command: self.command.stdin(bytes), ..self }
    }

    /// All of the output. Any exit code but 0 is an error.
    pub async fn bytes(self) -> Result<Vec<u8>, GitError> {
        let finished = self.launcher.run(self.command).await.map_err(|error| match error {
            LaunchError::NotFound { .. } => GitError::NotInstalled,
            other => GitError::Launch(other),
        })?;
        if finished.outcome.is_success() {
            return Ok(finished.stdout.into_bytes());
        }
        let stderr = finished.stderr.text().trim().to_owned();
        Err(GitError::Failed { subcommand: self.subcommand, outcome: finished.outcome, stderr })
    }

    pub async fn run(self) -> Result<(), GitError> {
        self.bytes().await.map(drop)
    }

    /// The output without its last line break.
    pub async fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).trim_end_matches('\n').to_owned())
    }

    /// Like [`Self::text`], for a query that says "none" by exit code 1.
    pub async fn optional_text(self) -> Result<Option<String>, GitError> {
        match self.text().await {
            Err(GitError::Failed { outcome: Outcome::Exited(1), .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    /// The one path that the call prints.
    pub async fn path(self) -> Result<PathBuf, GitError> {
        let bytes = self.bytes().await?;
        Ok(path_from_bytes(bytes.strip_suffix(b"\n").unwrap_or(&bytes)))
    }

    /// The paths that a call with `-z` prints.
    pub async fn paths(self) -> Result<Vec<PathBuf>, GitError> {
        Ok(self.bytes().await?.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(path_from_bytes).collect())
    }
}

/// A path as git prints it with `-z`, which on Unix need not be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
