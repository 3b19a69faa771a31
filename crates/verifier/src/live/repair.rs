//! Notices that the agent has edited the project since a check did not hold.

use std::hash::{DefaultHasher, Hash, Hasher};

use elenchos_base::Problem;
use elenchos_evidence::{SessionEvent, Status};
use ignore::WalkBuilder;

use super::Live;

const MOST_FILES: usize = 200_000;

impl Live {
    /// To be called before a check, which may then stand in for its own earlier failure.
    pub fn notice_repair(&mut self) -> Result<(), Problem> {
        if self.sources_at_failure.is_some_and(|then| then != self.sources()) {
            self.sources_at_failure = None;
            self.record(SessionEvent::FilesChanged)?;
        }
        Ok(())
    }

    pub(super) fn note_result(&mut self, result: Status) {
        if result != Status::Pass {
            self.sources_at_failure = Some(self.sources());
        }
    }

    /// A digest of the files' names, sizes and times. What is hidden, ignored or in scope as data does not count.
    fn sources(&self) -> u64 {
        let data = self.bounds.paths.granted().to_vec();
        let mut walk = WalkBuilder::new(&self.project.root);
        walk.require_git(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(move |entry| !data.iter().any(|path| entry.path().starts_with(path)));
        let mut hasher = DefaultHasher::new();
        for entry in walk.build().flatten().take(MOST_FILES) {
            if let Some(file) = entry.metadata().ok().filter(|it| it.is_file()) {
                (entry.path(), file.len(), file.modified().ok()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
