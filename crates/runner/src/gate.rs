//! Stands between an agent in its own loop and the end of its turn: the task that the user chose has to pass first,
//! or with none, the check of its change.

mod base;
mod check;
mod finding;

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_evidence::RunState;
use elenchos_host::Launcher;
use elenchos_project::{Project, StoredFile, VerificationSettings};
use finding::{Finding, Pass};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::Watcher;
use crate::workspace::Checkout;

/// Claude Code gives up after eight, and then says nothing of why.
const MOST_RETURNS: u32 = 7;
const SESSIONS_REMEMBERED: usize = 50;

/// An agent's wish to finish.
#[derive(Debug, Default)]
pub struct Stop {
    pub session: String,
    /// Whether it has been sent back already in this turn, by its own client's account.
    pub was_sent_back: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    SendBack {
        to_agent: String,
        to_user: String,
    },
    /// It may finish, which is not to say that it passed.
    LetStop {
        to_user: String,
    },
}

/// It is kept outside the repository, so that no edit there can point it at another task.
pub struct Gate {
    folder: PathBuf,
    file: StoredFile,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    root: PathBuf,
    /// With none, the change is only checked.
    task: Option<PathBuf>,
    /// Without a task there is no approval, so this digest keeps the agent from changing what `check` runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settings: Option<String>,
    /// HEAD when the hook was connected, or when it last passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    last_pass: Option<Pass>,
    /// The latest is last.
    sessions: Vec<Returns>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Returns {
    session: String,
    count: u32,
    gave_up: bool,
}

impl Returns {
    /// The number of this return, if another is allowed. The count starts again with the user's next turn.
    fn next(&mut self, stop: &Stop, allowed: u32) -> Option<u32> {
        if self.gave_up && !stop.was_sent_back {
            self.count = 0;
        }
        self.gave_up = self.count >= allowed;
        self.count += u32::from(!self.gave_up);
        (!self.gave_up).then_some(self.count)
    }
}

impl Gate {
    /// The gate of agents that start in `folder`, whether or not it has a task.
    pub fn at(folder: &Path) -> Result<Self, Problem> {
        let key = sha256_hex(folder.as_os_str().as_encoded_bytes());
        Ok(Self { folder: folder.to_owned(), file: StoredFile::in_data_folder(format!("hooks/{key}.json"))? })
    }

    /// The nearest one upwards that has a task, within the same checkout.
    pub fn find(start: &Path) -> Result<Option<Self>, Problem> {
        for folder in start.ancestors() {
            let gate = Self::at(folder)?;
            if gate.file.path().exists() {
                return Ok(Some(gate));
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(None)
    }

    pub async fn set_task(&self, project: &Project, task: Option<&Path>, launcher: &Launcher) -> Result<(), Problem> {
        let start = Checkout::open(launcher, &project.root).await.ok().and_then(|it| it.head).map(|head| head.commit);
        let _lock = self.file.lock()?;
        let (root, settings) = (project.root.clone(), task.is_none().then(|| check::digest_of(project)));
        self.file.write(&State {
            root,
            task: task.map(Path::to_owned),
            settings,
            start,
            last_pass: None,
            sessions: Vec::new(),
        })
    }

    pub fn remove(&self) -> Result<(), Problem> {
        self.file.remove().map(drop)
    }

    /// An error is Elenchos's own, and no reason to hold the agent.
    pub async fn rule(
        &self,
        stop: &Stop,
        launcher: &Launcher,
        cancel: &CancellationToken,
        watcher: Watcher<'_>,
    ) -> Result<Ruling, Problem> {
        let state = self.state()?;
        let project = Project::locate(&self.folder, None, None);
        let allowed = match &project {
            Ok(project) => project.settings.verification.max_repair_attempts,
            Err(_) => VerificationSettings::default().max_repair_attempts,
        };
        // If git cannot read the checkout, the run says so.
        let checkout = Checkout::open(launcher, &state.root).await.ok();
        let base = match &checkout {
            Some(checkout) => base::choose(checkout, &state).await?,
            None => None,
        };
        let finding = match &state.task {
            Some(task) => finding::examine(project, &state, task, base, launcher, cancel, watcher).await,
            None => check::examine(project, &state, base, launcher, cancel, watcher).await,
        };

        // Another session may have been here while this one was verifying.
        let _lock = self.file.lock()?;
        let mut state = self.state()?;
        if matches!(finding, Finding::Passed { .. }) {
            state.start = checkout.and_then(|it| it.head).map(|head| head.commit);
        }
        let ruling = state.rule(finding, stop, allowed.min(MOST_RETURNS));
        self.file.write(&state)?;
        Ok(ruling)
    }

    fn state(&self) -> Result<State, Problem> {
        let hint = "run `elenchos connect claude` with --task FILE or --hook";
        self.file.read()?.ok_or_else(|| Problem::new(Code::NotApproved, "no task is connected", hint))
    }
}

impl State {
    fn rule(&mut self, finding: Finding, stop: &Stop, allowed: u32) -> Ruling {
        let known = self.sessions.iter().position(|it| it.session == stop.session);
        let mut returns = known.map(|at| self.sessions.remove(at)).unwrap_or_default();
        returns.session.clone_from(&stop.session);
        let ruling = match finding {
            Finding::Passed { summary, pass } => {
                self.last_pass = pass;
                let word = if self.task.is_some() { RunState::Verified } else { RunState::Checked };
                return Ruling::LetStop { to_user: format!("Elenchos: {word}. {summary}") };
            }
            Finding::NoResult(why) => Ruling::LetStop { to_user: format!("Elenchos: NOT verified. {why}") },
            Finding::Wanting { summary, account } => {
                self.last_pass = None;
                match returns.next(stop, allowed) {
                    Some(number) => Ruling::SendBack {
                        to_agent: format!("{}\n\nThis is repair {number} of at most {allowed}.", account.trim_end()),
                        to_user: format!("Elenchos: NOT verified. {summary} Sent back, {number} of {allowed}."),
                    },
                    None => Ruling::LetStop {
                        to_user: format!("Elenchos: NOT verified. {summary} No repairs are left ({allowed} allowed)."),
                    },
                }
            }
        };
        self.sessions.push(returns);
        self.sessions.drain(..self.sessions.len().saturating_sub(SESSIONS_REMEMBERED));
        ruling
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_are_bounded_whatever_the_client_says_and_start_again_with_a_new_turn() {
        let mut returns = Returns::default();
        let numbers = [false, false, false, true, false, true, true]
            .map(|was_sent_back| returns.next(&Stop { was_sent_back, ..Stop::default() }, 2));
        assert_eq!(numbers, [Some(1), Some(2), None, None, Some(1), Some(2), None]);
        assert_eq!(Returns::default().next(&Stop::default(), 0), None);
    }
}
