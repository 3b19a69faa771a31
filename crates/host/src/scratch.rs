//! Temporary folders that do not pile up when Elenchos is killed: each is locked, and a later process removes the rest.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;

use elenchos_base::paths::{create_private_folder, remove_tree};

const PREFIX: &str = "elenchos-scratch-";
const LOCK: &str = "lock";

/// An empty folder for this user's eyes only, which goes when this is dropped.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    /// Holds `path`, and the file of `lock`.
    holder: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    /// In the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        remove_abandoned();
        Self::create(&std::env::temp_dir())
    }

    pub fn new_in(parent: &Path) -> io::Result<Self> {
        remove_abandoned_in(parent);
        Self::create(parent)
    }

    fn create(parent: &Path) -> io::Result<Self> {
        loop {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let holder = builder.prefix(PREFIX).tempdir_in(parent)?.keep();
            let mut scratch = Self { path: holder.join("files"), holder, lock: None };
            // Until it is locked, another process may take it for abandoned.
            match File::create(scratch.holder.join(LOCK)).and_then(|file| file.lock().map(|()| file)) {
                Ok(lock) if scratch.holder.join(LOCK).exists() => scratch.lock = Some(lock),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => continue,
            }
            create_private_folder(&scratch.path)?;
            return Ok(scratch);
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove_tree(&self.holder);
    }
}

/// Removes those that dead processes left in the system's temporary folder. Only the first call looks.
pub fn remove_abandoned() {
    static DONE: Once = Once::new();
    DONE.call_once(|| remove_abandoned_in(&std::env::temp_dir()));
}

fn remove_abandoned_in(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX) && is_own_folder(it)) {
        if let Ok(lock) = File::create(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
        {
            let _ = remove_tree(&entry.path());
        }
    }
}

/// Anyone may put a link or a folder of that name there.
fn is_own_folder(entry: &fs::DirEntry) -> bool {
    #[cfg(unix)]
    let is_own = |it: &fs::Metadata| std::os::unix::fs::MetadataExt::uid(it) == rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    let is_own = |_: &fs::Metadata| true;
    entry.metadata().is_ok_and(|metadata| metadata.is_dir() && is_own(&metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_that_nobody_holds_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let [abandoned, foreign] = [&format!("{PREFIX}old/files"), "other/files"].map(|it| parent.path().join(it));
        let held = Scratch::new_in(parent.path()).unwrap();
        [&abandoned, &foreign].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        drop(Scratch::new_in(parent.path()).unwrap());
        assert!(held.path().is_dir() && foreign.is_dir() && !abandoned.exists());
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 2);
    }
}
