//! The folder that holds all that is private to one confinement.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use elenchos_base::paths::{self, Canonical};
use tempfile::TempDir;

use crate::scratch::Scratch;

/// It lies in the cache folder, which every confinement hides.
#[derive(Debug)]
pub(super) struct PrivateFolder(Scratch);

impl PrivateFolder {
    pub fn create() -> io::Result<Self> {
        let cache = paths::cache_folder().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let all = cache.join("isolation");
        paths::create_private_folder(&all)?;
        Scratch::new_in(&all.canonical()?).map(Self)
    }

    /// A new one inside it, with a name that no other has.
    pub fn folder(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("elenchos-").rand_bytes(12).tempdir_in(self.0.path())
    }

    pub fn unreadable_file(&self) -> io::Result<PathBuf> {
        let path = self.folder()?.keep().join("hidden");
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o000);
        options.write(true).create_new(true).open(&path)?;
        Ok(path)
    }
}
