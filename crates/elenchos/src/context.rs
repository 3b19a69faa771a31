//! What every command is handed.

use std::io::{IsTerminal, stderr, stdin};
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;
use elenchos_project::Project;
use elenchos_report::style::short_path;
use elenchos_report::warning_text;
use elenchos_runner::{Recovery, recover, recover_apply};
use tokio_util::sync::CancellationToken;

use crate::commands::init::{self, Need};
use crate::console::Console;

#[derive(Clone)]
pub struct Context {
    pub console: Console,
    pub cwd: PathBuf,
    /// The value of `--repo`.
    pub repo: Option<PathBuf>,
    pub launcher: Launcher,
    /// Cancelled by Ctrl-C or a polite signal. Whatever waits must watch it, since those no longer end the process.
    pub cancel: CancellationToken,
}

impl Context {
    pub fn new(console: Console, repo: Option<PathBuf>, cancel: CancellationToken) -> Result<Self, Problem> {
        let cwd = std::env::current_dir().map_err(|error| {
            Problem::new(
                Code::NoFolder,
                format!("the working directory cannot be read: {error}"),
                "change to a folder that exists",
            )
        })?;
        Ok(Self { console, cwd, repo, launcher: Launcher::new(), cancel })
    }

    /// The same, with each line of progress saying whose it is.
    pub fn labelled(&self, label: &str) -> Self {
        Self { console: self.console.labelled(label), ..self.clone() }
    }

    /// Whether there is a person to answer a question.
    pub fn can_ask(&self) -> bool {
        stdin().is_terminal() && stderr().is_terminal() && !self.console.is_json()
    }

    /// The next line that they type. `None` at the end of input, or on Ctrl-C.
    pub async fn answer(&self) -> Option<String> {
        self.cancel.run_until_cancelled(read_line()).await?
    }

    /// Anything but a yes is a no.
    pub async fn confirm(&self, question: &str) -> Result<bool, Problem> {
        self.console.progress(&format!("{question} [y/N]"));
        let answer = self.answer().await.unwrap_or_default().trim().to_lowercase();
        if self.cancel.is_cancelled() {
            Err(elenchos_evidence::interrupted())
        } else {
            Ok(answer == "y" || answer == "yes")
        }
    }

    /// The project, with its usual settings or those of `--config`.
    pub fn project(&self, config: Option<&Path>) -> Result<Project, Problem> {
        let project = Project::locate(&self.cwd, self.repo.as_deref(), config)?;
        if tracing::dispatcher::has_been_set() {
            // The log has to know the project's secrets before the first command is started.
            elenchos_verifier::redactor_for([], &project);
        }
        Ok(project)
    }

    /// The project, once the runs and the `apply` that a crash left behind have been settled.
    pub async fn recovered_project(&self, config: Option<&Path>) -> Result<Project, Problem> {
        let project = self.project(config)?;
        match recover_apply(&self.launcher, &project).await {
            Ok(None) => {}
            Ok(Some(undone)) => self.console.progress(&warning_text(&undone.to_string())),
            Err(problem) => self.console.progress(&warning_text(&format!("{}; {}", problem.message, problem.hint))),
        }
        for Recovery { id, result } in recover(&self.launcher, &project).await {
            self.console.progress(&warning_text(&match result {
                Ok(None) => format!("{id} was cut short"),
                Ok(Some(patch)) => {
                    format!("{id} was cut short; its work is in {}", short_path(&patch, &self.cwd).display())
                }
                Err(problem) => {
                    format!("{id} was cut short, and cannot be cleaned up yet: {}; {}", problem.message, problem.hint)
                }
            }));
        }
        Ok(project)
    }

    /// As [`Self::recovered_project`]. One with no settings gets them first.
    pub async fn set_up_project(&self, config: Option<&Path>, need: Need) -> Result<Project, Problem> {
        if self.project(config)?.sources.is_empty() {
            init::on_first_use(need, self).await?;
        }
        self.recovered_project(config).await
    }

    /// `--repo`, or else the working directory.
    pub fn start_folder(&self) -> PathBuf {
        self.repo.as_ref().map_or_else(|| self.cwd.clone(), |repo| self.cwd.join(repo))
    }

    /// Where a path on the command line leads: from `--repo` if it is there, else from the working directory.
    pub fn path(&self, argument: &Path) -> PathBuf {
        let in_repo = self.repo.as_ref().map(|repo| self.cwd.join(repo).join(argument)).filter(|path| path.exists());
        in_repo.unwrap_or_else(|| self.cwd.join(argument)).components().collect()
    }
}

/// On a thread of its own, since the runtime would wait for a blocked read when it shuts down.
async fn read_line() -> Option<String> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(stdin().lines().next()));
    receiver.await.ok()??.ok()
}
