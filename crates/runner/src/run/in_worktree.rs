//! What `run` and `verify` both do with their worktree, from filling it to letting it go.

use std::path::PathBuf;

use elenchos_base::{Code, Problem};
use elenchos_evidence::RunEvent;
use elenchos_verifier::secrets_in;

use super::Run;
use crate::workspace::{Snapshot, Worktree, name_some};

const MOST_IGNORED_SOURCES: usize = 100;

impl Run<'_> {
    /// Fills a new worktree with the files of `start`, and extends the seal and the secrets to it.
    /// What is done in it is measured from `base`.
    pub(super) async fn move_into(
        &mut self,
        worktree: &mut Worktree,
        [base, start]: [&Snapshot; 2],
    ) -> Result<(), Problem> {
        self.open.record.repository.iter_mut().for_each(|it| it.workspace = worktree.top().to_owned());
        self.open.save()?;
        worktree.restore(&self.checkout, start, self.runner.cancel).await?;
        self.seal.add_twins(self.checkout.top(), worktree.top());
        if let Some(caveat) = worktree.unwatched() {
            self.open.warn(&caveat);
        }
        let carried = worktree.carried_settings().into_iter().flat_map(|it| secrets_in(&self.checkout.top().join(it)));
        let values = self.secrets.add(carried.collect(), &self.checkout).await?;
        self.redactor().add(values);
        self.open.note(RunEvent::WorkspaceReady {
            folder: worktree.top().to_owned(),
            commit: base.commit.clone(),
            carried: worktree.carried().to_vec(),
        });
        Ok(())
    }

    pub(super) fn warn_of_ignored(&mut self, files: &[PathBuf]) {
        if !files.is_empty() {
            let message = "git ignores these source files, so they were not verified or delivered";
            self.open.warn(&format!("{message}: {}", name_some(files)));
            let names =
                files.iter().take(MOST_IGNORED_SOURCES).map(|file| self.redactor().scrub(&file.to_string_lossy()));
            self.open.record.ignored_sources = names.collect();
        }
    }

    /// `problem` is what ended the run, if anything did.
    pub(super) fn leave_worktree(&mut self, worktree: Worktree, problem: Option<&Problem>, has_unsaved_work: bool) {
        let retain = has_unsaved_work || self.runner.project.settings.verification.retain_workspace;
        // Files that were not what they seemed must not reach another run.
        let is_suspect = problem.is_some_and(|it| matches!(it.code, Code::TreeChanged | Code::GitFailed));
        let left = match (retain, is_suspect) {
            (true, _) => worktree.hand_over(),
            (false, true) => worktree.remove(),
            (false, false) => worktree.release(),
        };
        let record = &mut self.open.record;
        record.cleanup_error = left.err().map(|error| error.to_string());
        if let Some(repository) = &mut record.repository {
            repository.cleaned_up = Some(!retain && record.cleanup_error.is_none());
        }
    }
}
