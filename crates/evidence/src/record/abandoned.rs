//! Runs whose process is gone: taking them over, and deleting them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::Problem;
use elenchos_base::paths::remove_tree;

use super::store::{LOCK_FILE, RECORD_FILE, read, storage_problem};
use super::{OpenRun, RunId, RunRecord, RunState, RunStore};
use crate::attest::ATTESTATION_FILE;
use crate::{Audit, Journal, PublicKey, Redactor, Standing, Trust};

/// A run makes its folder a moment before it locks it.
const LONGEST_BEGINNING: Duration = Duration::from_secs(60);

pub(crate) fn has_owner(directory: &Path) -> bool {
    File::open(directory.join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

impl RunStore {
    /// The runs that are going on, or that left something to be done.
    pub fn unsettled(&self) -> Vec<RunId> {
        self.recorded(self.folders().filter(|id| self.directory(id).join(LOCK_FILE).exists()))
    }

    /// Whether a process is working on the run.
    pub fn is_live(&self, id: &RunId) -> bool {
        has_owner(&self.directory(id))
    }

    /// Takes over an unsettled run. `None` if another process has it, or its record cannot be read.
    pub fn adopt(&self, id: &RunId, redactor: Redactor) -> Result<Option<OpenRun>, Problem> {
        let directory = self.directory(id);
        let lock = directory.join(LOCK_FILE);
        let alive = File::open(&lock).ok().filter(|file| file.try_lock().is_ok() && lock.exists());
        let Some((alive, mut record)) = alive.and_then(|alive| Some((alive, read(&directory.join(RECORD_FILE)).ok()?)))
        else {
            return Ok(None);
        };
        let key_folder = self.key_folder_for(&record, &directory);
        if key_folder.is_ok() && !matches!(record.status, RunState::Verified | RunState::Checked | RunState::Failed) {
            // Recovery outdates it, and may find no room for a new one.
            let _ = fs::remove_file(directory.join(ATTESTATION_FILE));
        }
        let journal = Journal::reopen(&directory, redactor).map_err(|error| storage_problem(&directory, error))?;
        record.directory = directory;
        Ok(Some(OpenRun { record, journal, key_folder, _alive: alive }))
    }

    /// Anyone can leave a folder that looks unsettled, so a verdict is signed again only if it was ours and is intact,
    /// and an ERROR only if it was not altered after it was signed.
    fn key_folder_for(&self, record: &RunRecord, directory: &Path) -> Result<PathBuf, &'static str> {
        let folder = self.key_folder.clone()?;
        let standing = || {
            let trust = Trust::Keys(PublicKey::in_folder(&folder).into_iter().collect());
            Audit::of(directory, &trust).map(|audit| audit.standing())
        };
        let may_sign = match record.status {
            RunState::Verified | RunState::Checked | RunState::Failed => matches!(standing(), Ok(Standing::Intact)),
            RunState::Error => !matches!(standing(), Ok(Standing::Altered)),
            _ => true,
        };
        if may_sign { Ok(folder) } else { Err("it was not intact when it was recovered") }
    }

    pub fn remove(&self, id: &RunId) -> Result<(), Problem> {
        let directory = self.directory(id);
        // First, so that a crash leaves no record whose evidence is half gone.
        let _ = fs::remove_file(directory.join(RECORD_FILE));
        remove_tree(&directory).map_err(|error| storage_problem(&directory, error))
    }

    /// The folders of runs that died before their first record.
    pub fn unrecorded(&self) -> Vec<RunId> {
        let is_stale = |id: &RunId| {
            let age = fs::metadata(self.directory(id)).and_then(|it| it.modified()).map(|at| at.elapsed());
            matches!(age, Ok(Ok(age)) if age > LONGEST_BEGINNING)
        };
        let unrecorded = self.folders().filter(|id| !self.directory(id).join(RECORD_FILE).exists());
        unrecorded.filter(|id| is_stale(id) && !self.is_live(id)).collect()
    }
}
