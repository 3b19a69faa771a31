//! Notices that the agent has edited the project since a check did not hold.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use elenchos_base::Problem;
use elenchos_evidence::{SessionEvent, Status};
use ignore::WalkBuilder;

use super::Live;

const MOST_FILES: usize = 200_000;

impl Live {
    /// To be called before a check, which may then stand in for its own earlier failure.
    pub fn notice_repair(&mut self) -> Result<(), Problem> {
        let Some(since) = self.failed_at else { return Ok(()) };
        if is_edited(&self.project.root, self.bounds.paths.granted().to_vec(), since) {
            self.failed_at = None;
            self.record(SessionEvent::FilesChanged)?;
        }
        Ok(())
    }

    pub(super) fn note_result(&mut self, result: Status) {
        if result != Status::Pass {
            self.failed_at = Some(SystemTime::now());
        }
    }
}

/// What is hidden, ignored or the application's `data` is no source.
fn is_edited(root: &Path, data: Vec<PathBuf>, since: SystemTime) -> bool {
    let is_source = move |entry: &ignore::DirEntry| !data.iter().any(|path| entry.path().starts_with(path));
    let files = WalkBuilder::new(root).require_git(false).filter_entry(is_source).build().flatten().take(MOST_FILES);
    let mut times = files.filter_map(|entry| entry.metadata().ok().filter(|it| it.is_file())?.modified().ok());
    times.any(|time| time > since)
}
