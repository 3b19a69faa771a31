//! The list of what a process has made, from which another can drop it after a crash.
//!
//! `ledgers/<id>` holds one JSON object on each line, and is locked while its owner lives. `files/<id>/` holds the
//! owner's dumps and SQLite files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::{Code, Place, Problem, paths};
use elenchos_host::Launcher;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::server::{Client, Failure, Login, Throwaway};

const VERSION: u32 = 1;
/// How long a copy is remembered while it cannot be dropped. Its server may be gone for good.
const MEMORY: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    login: Login,
    database: Throwaway,
}

pub struct Ledger {
    file: File,
    path: PathBuf,
    folder: PathBuf,
    entries: Vec<Entry>,
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started holds the descriptor too.
        let _ = self.file.unlock();
    }
}

pub fn default_root() -> Option<PathBuf> {
    Some(paths::cache_folder()?.join("databases"))
}

impl Ledger {
    pub fn create(root: &Path) -> io::Result<Self> {
        paths::create_private_folder(&root.join("ledgers"))?;
        loop {
            let id = format!("{:016x}", fastrand::u64(..));
            let path = root.join("ledgers").join(&id);
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let file = options.write(true).create_new(true).open(&path)?;
            file.lock()?;
            // A sweep may have removed it before it was locked.
            if path.try_exists()? {
                return Ok(Self { file, path, folder: root.join("files").join(id), entries: Vec::new() });
            }
        }
    }

    /// `None` while its owner lives, and for one that a later release wrote.
    fn abandoned(root: &Path, path: PathBuf) -> Option<Self> {
        let file = File::options().read(true).write(true).open(&path).ok()?;
        file.try_lock().ok()?;
        let folder = root.join("files").join(path.file_name()?);
        let mut ledger = Self { file, path, folder, entries: Vec::new() };
        let mut bytes = Vec::new();
        ledger.file.read_to_end(&mut bytes).ok()?;
        // A line that was cut short names nothing that was made.
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            ledger.entries.push(serde_json::from_slice(line).ok().filter(|entry: &Entry| entry.version == VERSION)?);
        }
        Some(ledger)
    }

    /// For files, which go when the ledger does. It is not made until it is needed.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A name for a new database, which is on disk before the database can exist.
    pub fn reserve(&mut self, login: &Login, original: &str) -> io::Result<Throwaway> {
        let database = Throwaway::after(original);
        let entry = Entry { version: VERSION, login: login.clone(), database: database.clone() };
        self.file.write_all((serde_json::to_string(&entry)? + "\n").as_bytes())?;
        self.file.sync_data()?;
        self.entries.push(entry);
        Ok(database)
    }

    pub async fn discard(self, launcher: &Launcher) -> Vec<Problem> {
        self.drop_all(launcher).await.into_iter().map(|(_, problem)| problem).collect()
    }

    async fn drop_all(self, launcher: &Launcher) -> Vec<(Failure, Problem)> {
        let mut left = Vec::new();
        let mut note = |what: String, failure: Failure| {
            let message = format!("the throwaway {what} could not be removed: {failure}");
            let problem =
                Problem::new(Code::DatabaseNotDropped, message, "later commands try again; you may remove it yourself");
            left.push((failure, problem.at(Place::file(&self.path))));
        };
        for Entry { login, database, .. } in &self.entries {
            let client = Client { login, launcher, cancel: &CancellationToken::new() };
            if let Err(failure) = client.drop_database(database).await {
                note(format!("database `{database}`"), failure);
            }
        }
        if let Err(error) = paths::remove_tree(&self.folder) {
            note(format!("folder {}", self.folder.display()), error.into());
        }
        let age = self.file.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
        if left.is_empty() || age.is_some_and(|age| age > MEMORY) {
            let _ = fs::remove_file(&self.path);
        }
        left
    }
}

/// Drops what dead processes left behind. A server that is not running is tried again next time, without a word.
pub async fn sweep() -> Vec<Problem> {
    match default_root() {
        Some(root) => sweep_in(&root).await,
        None => Vec::new(),
    }
}

/// [`sweep`] for the folder that [`Stores::seed_in`](crate::Stores::seed_in) was given.
pub async fn sweep_in(root: &Path) -> Vec<Problem> {
    let mut problems = Vec::new();
    for entry in fs::read_dir(root.join("ledgers")).into_iter().flatten().flatten() {
        if let Some(ledger) = Ledger::abandoned(root, entry.path()) {
            let left = Box::pin(ledger.drop_all(&Launcher::new())).await.into_iter();
            problems
                .extend(left.filter(|(why, _)| !matches!(why, Failure::NotListening(_))).map(|(_, problem)| problem));
        }
    }
    problems
}
