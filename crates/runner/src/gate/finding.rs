//! How the files stand to the approved contract, and whose business that is.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Attempt, RunRecord, RunState, clip};
use elenchos_host::Launcher;
use elenchos_project::{APPLICATION_NAME, Approval, ApprovalSlot, Project};
use elenchos_verifier::redactor_for;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::State;
use crate::prompt::{self, Setback};
use crate::run::is_start_failure;
use crate::workspace::name_some;
use crate::{Sealed, VerifyOptions, Watcher, recover_quietly};

/// In characters.
const SUMMARY: usize = 600;
/// The causes of a run without a result that an agent may have brought about, and can remove.
const MENDABLE: [Code; 7] = [
    Code::PortInUse,
    Code::TreeChanged,
    Code::LinkOutside,
    Code::HiddenEdit,
    Code::SubmoduleMissing,
    Code::ContractChanged,
    Code::Inconclusive,
];

pub(super) enum Finding {
    /// `pass` is `None` if the same tree might not pass again.
    Passed { summary: String, pass: Option<Pass> },
    /// The agent can fix this. `summary` is for the user, and `account` for the agent.
    Wanting { summary: String, account: String },
    /// Not the agent's doing, as far as anyone can tell.
    NoResult(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pass {
    pub run: String,
    pub tree: String,
    pub terms: String,
}

pub(super) async fn examine(
    project: Result<Project, Problem>,
    state: &State,
    file: &Path,
    base: Option<String>,
    launcher: &Launcher,
    cancel: &CancellationToken,
    watcher: Watcher<'_>,
) -> Finding {
    let task = file.strip_prefix(&state.root).unwrap_or(file);
    let project = match project {
        Ok(project) if project.root == state.root => project,
        Ok(_) => return changed("`repository`", task),
        Err(problem) => return changed(&unreadable(&problem, &state.root), task),
    };
    let slot = match ApprovalSlot::of(&project, file) {
        Ok(slot) if slot.is_given() => slot,
        Ok(_) => {
            return Finding::NoResult(format!("The task is not approved: run `elenchos approve {}`.", task.display()));
        }
        Err(problem) => return no_result(&problem.code, &problem.message, &problem.hint),
    };
    let sealed = match Sealed::load(&project, file) {
        Ok(sealed) => sealed.verifying(VerifyOptions { base, ..VerifyOptions::default() }),
        Err(problem) => {
            return changed(&redactor_for([], &project).scrub(&unreadable(&problem, &state.root)), task);
        }
    };
    let trial = Trial { sealed: &sealed, slot, task, launcher };
    trial.make(state.last_pass.as_ref(), cancel, watcher).await.unwrap_or_else(|problem| {
        no_result(&problem.code, &redactor_for(sealed.tests(), &project).scrub(&problem.message), &problem.hint)
    })
}

struct Trial<'a> {
    sealed: &'a Sealed,
    slot: ApprovalSlot,
    /// From the project's root.
    task: &'a Path,
    launcher: &'a Launcher,
}

impl Trial<'_> {
    async fn make(
        &self,
        last_pass: Option<&Pass>,
        cancel: &CancellationToken,
        watcher: Watcher<'_>,
    ) -> Result<Finding, Problem> {
        recover_quietly(self.launcher, self.sealed.project()).await;
        let terms = match self.approved_terms().await? {
            Ok(terms) => terms,
            Err(finding) => return Ok(finding),
        };
        if let Some(pass) = last_pass.filter(|pass| pass.terms == terms)
            && self.files_are(&pass.tree).await?
        {
            let summary = format!("The files are unchanged since run {} passed.", pass.run);
            return Ok(Finding::Passed { summary, pass: Some(pass.clone()) });
        }
        let record = self.sealed.verify(self.launcher, cancel, watcher).await?;
        // The run sealed package scripts and protected files as it found them, a moment after they were compared.
        Ok(self.approved_terms().await?.map_or_else(|finding| finding, |_| self.judged(&record, terms)))
    }

    /// The digest of the terms, or else why they are not the approved ones.
    async fn approved_terms(&self) -> Result<Result<String, Finding>, Problem> {
        let terms = self.sealed.terms(self.launcher).await?;
        Ok(match self.slot.compare(&terms) {
            Approval::Approved => Ok(terms.digest()),
            Approval::Missing => Err(Finding::NoResult("The approval was revoked.".into())),
            Approval::Changed(names) => {
                Err(changed(&name_some(&names.iter().map(PathBuf::from).collect::<Vec<_>>()), self.task))
            }
        })
    }

    async fn files_are(&self, tree: &str) -> Result<bool, Problem> {
        let checkout = self.sealed.checkout(self.launcher).await?;
        Ok(checkout.whole_tree().await?.as_deref() == Some(tree))
    }

    fn judged(&self, record: &RunRecord, terms: String) -> Finding {
        let settings = &self.sealed.project().settings;
        let result = record.attempts.last().map(|attempt| clip(&attempt.verification.summary, SUMMARY));
        let summary = format!("{} (run {}).", result.unwrap_or_default().trim_end_matches('.'), record.id);
        match (record.status, &record.error) {
            (RunState::Verified, _) => {
                let is_ours = !settings.application.servers().iter().any(|server| server.is_external());
                let tree = record.verified_tree.clone().filter(|_| is_ours);
                Finding::Passed { summary, pass: tree.map(|tree| Pass { run: record.id.to_string(), tree, terms }) }
            }
            (RunState::Failed, _) => {
                let log = application_log(record);
                let failure = Setback::last_of(record, &log).map(|it| prompt::failure(&it)).unwrap_or_default();
                Finding::Wanting { summary, account: self.account(record, &failure) }
            }
            (_, Some(error)) if is_start_failure(&error.code) => {
                let summary = format!("The application does not start (run {}).", record.id);
                Finding::Wanting { summary, account: self.account(record, &prompt::failure_to_start(&error.message)) }
            }
            (_, Some(error)) if MENDABLE.contains(&error.code) => {
                let summary = format!("There is no result ({}): {}.", error.code, clip(&error.message, SUMMARY));
                Finding::Wanting { summary, account: self.account(record, &prompt::no_result(error)) }
            }
            (_, Some(error)) => no_result(&error.code, &error.message, &error.hint),
            (_, None) => Finding::NoResult(summary),
        }
    }

    fn account(&self, record: &RunRecord, failure: &str) -> String {
        let ignored: Vec<PathBuf> = record.ignored_sources.iter().map(PathBuf::from).collect();
        let ignored = (!ignored.is_empty()).then(|| {
            format!(
                "\nVerification uses a copy of the files, and git ignores these source files: {}.\n",
                name_some(&ignored)
            )
        });
        let text = format!(
            "Elenchos verified your work against the contract that the user approved, and it failed. Find the cause \
             and fix it. Leave the task, its test and Elenchos's settings alone.\n\n{}\n{failure}{}",
            self.sealed.task().brief(),
            ignored.unwrap_or_default()
        );
        redactor_for(self.sealed.tests(), self.sealed.project()).scrub(&text)
    }
}

fn changed(what: &str, task: &Path) -> Finding {
    let fact = format!("The contract has changed since it was approved: {what}.");
    Finding::Wanting {
        summary: format!("{fact} If you want that change, run `elenchos approve {}`.", task.display()),
        account: format!(
            "{fact} Elenchos verifies only the contract as the user approved it, so nothing has passed. If you made \
             that change, undo it. If you did not, or the task needs it, leave it and tell the user: only they may \
             approve it."
        ),
    }
}

fn unreadable(problem: &Problem, root: &Path) -> String {
    let file = problem.place.as_ref().map(|place| place.file.strip_prefix(root).unwrap_or(&place.file));
    file.map(|file| format!("{}: ", file.display())).unwrap_or_default() + &clip(&problem.message, SUMMARY)
}

pub(super) fn no_result(code: &Code, message: &str, hint: &str) -> Finding {
    Finding::NoResult(format!("There is no result ({code}): {}\nNext: {hint}", clip(message, SUMMARY)))
}

/// As it was stored, with secrets scrubbed. Nothing, if it could show what a hidden test asked for.
fn application_log(record: &RunRecord) -> String {
    if record.attempts.iter().flat_map(|attempt| &attempt.verification.tests).any(|test| test.hidden) {
        return String::new();
    }
    let folder = record.directory.join(Attempt::folder(record.attempts.len() as u32));
    let read = |stream| std::fs::read(folder.join(format!("{APPLICATION_NAME}.{stream}.log"))).unwrap_or_default();
    String::from_utf8_lossy(&["stdout", "stderr"].map(read).concat()).into_owned()
}
