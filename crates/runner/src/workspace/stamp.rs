//! Tells that a file was touched without reading it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_host::parallel;
use serde::{Deserialize, Serialize};

/// A file's size, inode and time of last status change, which unlike the modification time cannot be set back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub(crate) struct Stamp {
    identity: (u64, u64, i64, i64),
    changed: (i64, i64),
    is_shared: bool,
}

/// How a stamp is stored, by the ten thousand.
type Row = ((u64, u64, i64, i64), (i64, i64), bool);

impl From<Row> for Stamp {
    fn from((identity, changed, is_shared): Row) -> Self {
        Self { identity, changed, is_shared }
    }
}

impl From<Stamp> for Row {
    fn from(stamp: Stamp) -> Self {
        (stamp.identity, stamp.changed, stamp.is_shared)
    }
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().as_ref().map(Self::of_metadata)
    }

    #[cfg(unix)]
    pub fn of_metadata(metadata: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            identity: (metadata.len(), metadata.ino(), metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            is_shared: metadata.nlink() > 1,
        }
    }

    #[cfg(windows)]
    pub fn of(path: &Path) -> Option<Self> {
        let status = elenchos_host::FileStatus::of(path).ok()?;
        Some(Self {
            identity: (status.length, status.id, status.written, 0),
            changed: (status.changed, 0),
            is_shared: status.links > 1,
        })
    }

    /// That of a new file in `folder`, once its file system's clock has ticked or a moment has passed.
    ///
    /// A file that was written within the present tick could be written again, and keep its stamp.
    pub fn of_next_tick(folder: &Path) -> Option<Self> {
        const TRIES: usize = 25;
        let now = || Self::of(tempfile::NamedTempFile::new_in(folder).ok()?.path());
        let first = now()?;
        for _ in 0..TRIES {
            if let Some(later) = now().filter(|later| first.is_before(*later)) {
                return Some(later);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Some(first)
    }

    pub fn is_before(self, other: Self) -> bool {
        self.changed < other.changed
    }

    /// A file of a package store changes status whenever another project links to it, so that alone does not count.
    pub fn still_fits(self, path: &Path) -> bool {
        Self::of(path)
            .is_some_and(|now| now.identity == self.identity && (self.is_shared || now.changed == self.changed))
    }
}

/// The stamps of files below one folder. `None` is a file that was absent.
#[derive(Default)]
pub(crate) struct Stamps {
    folder: PathBuf,
    files: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
}

impl Stamps {
    pub fn take(folder: &Path, files: impl IntoIterator<Item = PathBuf>) -> Self {
        let files: Vec<PathBuf> = files.into_iter().collect();
        Self { folder: folder.to_owned(), stamps: parallel::map(&files, |file| Stamp::of(&folder.join(file))), files }
    }

    pub fn known(folder: &Path, files: impl IntoIterator<Item = (PathBuf, Option<Stamp>)>) -> Self {
        let (files, stamps) = files.into_iter().unzip();
        Self { folder: folder.to_owned(), files, stamps }
    }

    pub fn touched(&self) -> Vec<PathBuf> {
        let stamped: Vec<_> = self.files.iter().zip(&self.stamps).collect();
        let is_touched = parallel::map(&stamped, |(file, stamp)| {
            let path = self.folder.join(file);
            stamp.map_or_else(|| Stamp::of(&path).is_some(), |stamp| !stamp.still_fits(&path))
        });
        self.files.iter().zip(is_touched).filter(|(_, is_touched)| *is_touched).map(|(file, _)| file.clone()).collect()
    }
}
