//! A run that is being recorded.

use std::fs::File;
use std::path::{Path, PathBuf};

use elenchos_base::paths::write_atomically;
use elenchos_base::{Code, Problem};

use super::store::{LOCK_FILE, RECORD_FILE, STORAGE_HINT, storage_problem};
use super::{
    ApplicationRecord, Attempt, Companion, Proof, Revision, RunKind, RunRecord, RunState, Transition, Verification,
    record_time,
};
use crate::audit::last_state;
use crate::{Entry, Event, Journal, RunEvent, RunVerdict, SessionJudgement, interrupted, judge_run, judge_session};

/// Keeps a run's record and its journal in step. Made by [`RunStore::begin`](super::RunStore::begin).
pub struct OpenRun {
    pub record: RunRecord,
    pub(super) journal: Journal,
    /// Where the signing key is, or why the run is not to be signed.
    pub(super) key_folder: Result<PathBuf, &'static str>,
    /// Locked for as long as this process lives, which tells a reader that the run is still going.
    pub(super) _alive: File,
}

impl OpenRun {
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn folder(&self) -> &Path {
        self.journal.folder()
    }

    /// `attempts/NN`, which may not exist yet.
    pub fn attempt_folder(&self, number: u32) -> PathBuf {
        self.folder().join(Attempt::folder(number))
    }

    pub fn note(&self, event: RunEvent) {
        self.journal.record(Event::Run(event));
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Problem> {
        self.journal.entries().map_err(|error| storage_problem(self.folder(), error))
    }

    pub fn warn(&mut self, message: &str) {
        self.record.warnings.push(self.journal.redactor().scrub(message));
        self.note(RunEvent::Warned { message: message.to_owned() });
    }

    /// Rules out any verdict but ERROR. The first problem is the one that is reported.
    pub fn halt(&self, problem: Problem) {
        self.note(RunEvent::Halted { problem });
    }

    /// Moves to a state that is not final; only [`Self::conclude`] ends a run.
    pub fn enter(&mut self, to: RunState, detail: &str) -> Result<(), Problem> {
        if to.is_final() || !self.record.status.successors().contains(&to) {
            return Err(illegal_move(self.record.status, to));
        }
        self.move_to(to, detail);
        self.save()?;
        // What the journal cannot record must not happen, or nobody could tell later what the worktree holds.
        self.entries().map(drop)
    }

    /// Records that the worktree is the agent's from now until the next snapshot.
    pub fn hand_to_agent(&self) -> Result<(), Problem> {
        self.note(RunEvent::AgentStarted);
        self.entries().map(drop)
    }

    /// Whether an agent may have done something that is in no snapshot.
    pub fn has_unsaved_work(&self) -> bool {
        let Ok(entries) = self.entries() else { return true };
        let last_word = entries.iter().rev().find_map(|entry| match entry.event {
            Event::Run(RunEvent::AgentStarted) => Some(true),
            Event::Run(RunEvent::SnapshotTaken { .. }) => Some(false),
            _ => None,
        });
        last_word.unwrap_or(false)
    }

    /// Ends an adopted run that has no result, as interrupted. Of one that a full disk ended, it completes the journal.
    pub fn interrupt(&mut self) {
        if !self.record.status.is_final() {
            self.halt(interrupted());
            self.end_with(interrupted());
        } else if let (Some(error), Some(last)) = (&self.record.error, self.record.events.last())
            && self.entries().is_ok_and(|entries| last_state(&entries) != Some(RunState::Error))
            && error.code == Code::StorageFailed
        {
            self.halt(Problem::new(Code::StorageFailed, &error.message, STORAGE_HINT));
            self.note(RunEvent::StateChanged { from: last.from, to: last.to, detail: last.detail.clone() });
        }
    }

    /// Says that no later command has anything to do for this run.
    pub fn settle(&self) {
        // If it stays, the next command finds that out for itself.
        let _ = std::fs::remove_file(self.folder().join(LOCK_FILE));
    }

    /// Records the verification that the journal holds last as the next attempt.
    pub fn add_attempt(
        &mut self,
        application: Option<ApplicationRecord>,
        implementation_ref: Option<Revision>,
    ) -> Result<&mut Attempt, Problem> {
        let entries = self.entries()?;
        // An attempt whose set-up failed never started, and must not be given the verification before it.
        let start = entries.iter().rposition(|entry| {
            matches!(
                entry.event,
                Event::Run(RunEvent::AttemptStarted { .. } | RunEvent::StateChanged { to: RunState::StartingApp, .. })
            )
        });
        let mut verification = Verification::of(&entries[start.unwrap_or(0)..], self.folder());
        Proof::of(&entries).iter().for_each(|proof| verification.compare_with(&proof.baseline));
        let application = self.journal.redactor().scrub_fields(&application).unwrap_or_default();
        let index = self.record.attempts.len();
        let (number, at) = (index as u32 + 1, record_time());
        let attempt = Attempt { number, at, verification, application, implementation_ref, effects: Vec::new() };
        self.record.attempts.push(attempt);
        Ok(&mut self.record.attempts[index])
    }

    /// Ends a run of test files alone, whose one verification is in the journal.
    pub fn conclude_test(mut self, application: Option<ApplicationRecord>) -> Result<RunRecord, Problem> {
        if self.entries()?.iter().any(|entry| matches!(entry.event, Event::VerificationStarted { .. })) {
            self.add_attempt(application, None)?;
        }
        self.conclude()
    }

    /// Ends a session, whose last event is in the journal. Its `companions` are written and signed with it.
    pub fn conclude_session(
        mut self,
        companions: impl FnOnce(&RunRecord, &SessionJudgement) -> Vec<Companion>,
    ) -> Result<(RunRecord, SessionJudgement), Problem> {
        let judgement = judge_session(&self.entries()?);
        self.record.session = Some(judgement.clone());
        Ok((self.conclude_with(|record| companions(record, &judgement))?, judgement))
    }

    /// Ends the run with the verdict of its journal, and signs it.
    pub fn conclude(self) -> Result<RunRecord, Problem> {
        self.conclude_with(|_| Vec::new())
    }

    fn conclude_with(mut self, companions: impl FnOnce(&RunRecord) -> Vec<Companion>) -> Result<RunRecord, Problem> {
        let from = self.record.status;
        let unfinished = self.record.clone();
        let is_journal_whole = self.entries().is_ok();
        self.record.proof = self.entries().ok().and_then(|entries| Proof::of(&entries));
        let may_become = |to| from.successors().contains(&to);
        let (state, detail) = match self.entries().map_or_else(RunVerdict::Error, |entries| judge_run(&entries)) {
            RunVerdict::Verified { .. } if !may_become(RunState::Verified) => {
                self.fail_with(illegal_move(from, RunState::Verified))
            }
            RunVerdict::Failed { .. } if !may_become(RunState::Failed) => {
                self.fail_with(illegal_move(from, RunState::Failed))
            }
            RunVerdict::Verified { tree } => {
                let last = self.record.attempts.last();
                self.record.verified_tree = tree;
                self.record.verified_revision = last.and_then(|attempt| attempt.implementation_ref.clone());
                (RunState::Verified, last.map(|attempt| attempt.verification.one_liner.clone()).unwrap_or_default())
            }
            RunVerdict::Checked => (
                RunState::Checked,
                self.record.attempts.last().map(|it| it.verification.one_liner.clone()).unwrap_or_default(),
            ),
            RunVerdict::Failed { reason } => (RunState::Failed, reason),
            RunVerdict::Error(problem) => self.fail_with(problem),
        };
        let signer = self.prepare_signing();
        self.move_to(state, &detail);
        self.record.completed_at = Some(record_time());
        if let Err(problem) = self.sign_and_save(signer, companions) {
            // A verdict that cannot be stored whole is none.
            self.record = RunRecord { session: None, proof: self.record.proof.take(), ..unfinished };
            self.halt(problem.clone());
            self.end_with(problem.clone());
            self.save_unsigned()?;
            // A caller may have drawn a verdict from the journal while it was whole.
            return if is_journal_whole { Err(problem) } else { Ok(self.record) };
        }
        let lacks_patch = self.record.kind == RunKind::Run
            && self.record.snapshot.is_some()
            && self.record.workspace_evidence.is_none();
        if !lacks_patch && !self.has_unsaved_work() {
            self.settle();
        }
        Ok(self.record)
    }

    pub fn save(&mut self) -> Result<(), Problem> {
        self.record.journal_head = self.journal.head();
        let path = self.folder().join(RECORD_FILE);
        let json = self.record_text().map_err(|error| storage_problem(&path, error))?;
        write_atomically(&path, json).map_err(|error| storage_problem(&path, error))
    }

    pub(super) fn record_text(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string_pretty(&self.record)? + "\n")
    }

    fn end_with(&mut self, problem: Problem) {
        let (state, detail) = self.fail_with(problem);
        self.move_to(state, &detail);
        self.record.completed_at = Some(record_time());
    }

    fn fail_with(&mut self, problem: Problem) -> (RunState, String) {
        let detail = problem.message.clone();
        self.record.cancelled = problem.code == interrupted().code;
        self.record.error = Some(problem.into());
        (RunState::Error, detail)
    }

    fn move_to(&mut self, to: RunState, detail: &str) {
        let from = std::mem::replace(&mut self.record.status, to);
        let detail = self.journal.redactor().scrub(detail);
        self.record.events.push(Transition { at: record_time(), from, to, detail: detail.clone() });
        self.note(RunEvent::StateChanged { from, to, detail });
    }
}

fn illegal_move(from: RunState, to: RunState) -> Problem {
    Problem::new(
        Code::Internal,
        format!("a run cannot go from {from} to {to}"),
        "this is a bug in Elenchos; please report it",
    )
}
