//! Copies of SQLite files.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use crate::server::Failure;

const PATIENCE: Duration = Duration::from_secs(10);

pub fn has_header(path: &Path) -> bool {
    let mut start = [0; 16];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"SQLite format 3\0"
}

/// Copies the database as of one moment, with what is still in its write-ahead log.
pub fn snapshot(original: &Path, copy: &Path) -> Result<(), Failure> {
    let mut log = original.as_os_str().to_owned();
    log.push("-wal");
    let log = Path::new(&log).metadata().ok();
    Failure::check_size(original.metadata()?.len() + log.as_ref().map_or(0, |log| log.len()))?;
    // On closing, a writer would fold an existing log into the user's file, and a reader would leave a new one behind.
    let access = if log.is_some() { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
    let back_up = || {
        let from = Connection::open_with_flags(original, access)?;
        from.busy_timeout(PATIENCE)?;
        let mut to = Connection::open(copy)?;
        Backup::new(&from, &mut to)?.step(-1)
    };
    match back_up() {
        Ok(StepResult::Done) => Ok(()),
        Ok(_) => Err(Failure::Other("another program keeps it locked".into())),
        Err(error) => Err(Failure::Other(format!("SQLite says: {error}"))),
    }
}
