//! One frozen copy of each database, and the fresh copies that are made from those.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use elenchos_base::{Code, Place, Problem, paths};
use elenchos_host::{Launcher, Redirect};
use tokio_util::sync::CancellationToken;

use crate::database::{Database, Identity};
use crate::ledger::{self, Ledger};
use crate::rewrite::{Rewriter, Target};
use crate::server::{self, Failure};
use crate::stores::{Findings, Plan, Store};
use crate::{Stores, sqlite};

enum Seed {
    Server(server::Seed),
    /// The file is missing if the original is.
    File(PathBuf),
}

/// Each database as it was when the run began. Without [`Seeds::discard`], it is left to [`sweep`](crate::sweep).
pub struct Seeds {
    findings: Arc<Findings>,
    /// By the index of the store.
    seeds: Vec<(usize, Seed)>,
    blocked: Vec<Problem>,
    ledger: Ledger,
    root: PathBuf,
    launcher: Launcher,
    cancel: CancellationToken,
}

/// A fresh copy of each database. Without [`Copies::discard`], it is left to [`sweep`](crate::sweep).
pub struct Copies {
    findings: Arc<Findings>,
    targets: BTreeMap<Identity, Target>,
    rewriter: Arc<Rewriter>,
    ledger: Ledger,
    launcher: Launcher,
}

impl fmt::Debug for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seeds").finish_non_exhaustive()
    }
}

impl fmt::Debug for Copies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Copies").finish_non_exhaustive()
    }
}

fn storage_failed(path: &Path, error: &io::Error) -> Problem {
    let message = format!("a file for the throwaway databases cannot be written: {error}");
    Problem::new(Code::StorageFailed, message, "check the folder's permissions and the free space")
        .at(Place::file(path))
}

fn refusal(findings: &Findings, store: &Store, failure: &Failure) -> Problem {
    match failure {
        Failure::Interrupted => {
            Problem::new(Code::Interrupted, "interrupted while copying a database", "run the command again")
        }
        _ => findings.refusal(&store.mentions[0], &failure.to_string()),
    }
}

impl Stores {
    /// Freezes each database. The launcher runs the servers' client programs, so it must not confine or redirect.
    pub async fn seed(&self, launcher: &Launcher, cancel: &CancellationToken) -> Result<Seeds, Problem> {
        let no_home =
            || Problem::new(Code::StorageFailed, "there is no cache folder", "set `ELENCHOS_HOME` to a folder");
        self.seed_in(&ledger::default_root().ok_or_else(no_home)?, launcher, cancel).await
    }

    /// [`Stores::seed`], with its ledgers and files in `root` in place of the cache folder.
    pub async fn seed_in(
        &self,
        root: &Path,
        launcher: &Launcher,
        cancel: &CancellationToken,
    ) -> Result<Seeds, Problem> {
        let mut seeds = Seeds {
            findings: Arc::clone(&self.0),
            seeds: Vec::new(),
            blocked: Vec::new(),
            ledger: Ledger::create(root).map_err(|error| storage_failed(root, &error))?,
            root: root.into(),
            launcher: launcher.clone(),
            cancel: cancel.clone(),
        };
        for (index, store) in self.0.stores.iter().enumerate() {
            match &store.plan {
                Plan::Chosen(_) => {}
                Plan::Block(problem) => seeds.blocked.push(problem.clone()),
                Plan::Copy => match Box::pin(seeds.freeze(index, store)).await {
                    Ok(seed) => seeds.seeds.push((index, seed)),
                    Err(failure) if store.is_needed() || matches!(failure, Failure::Interrupted) => {
                        seeds.discard().await;
                        return Err(refusal(&self.0, store, &failure));
                    }
                    Err(failure) => seeds.blocked.push(refusal(&self.0, store, &failure)),
                },
            }
        }
        Ok(seeds)
    }
}

impl Seeds {
    async fn freeze(&mut self, index: usize, store: &Store) -> Result<Seed, Failure> {
        let folder = self.ledger.folder().join(index.to_string());
        paths::create_private_folder(&folder)?;
        let Database::File(original) = store.database().clone() else {
            let spellings = store.mentions.iter().filter_map(|mention| mention.database.hosted()).collect();
            let seed = server::Seed::make(spellings, &folder, &mut self.ledger, &self.launcher, &self.cancel).await?;
            return Ok(Seed::Server(seed));
        };
        let seed = folder.join(original.file_name().unwrap_or_default());
        if original.try_exists()? {
            let seed = seed.clone();
            tokio::task::spawn_blocking(move || sqlite::snapshot(&original, &seed))
                .await
                .map_err(io::Error::other)??;
        }
        Ok(Seed::File(seed))
    }

    /// Why some databases that the application may not use at all have no copy. Their addresses reach nothing.
    pub fn blocked(&self) -> &[Problem] {
        &self.blocked
    }

    pub async fn copy(&self) -> Result<Copies, Problem> {
        let mut ledger = Ledger::create(&self.root).map_err(|error| storage_failed(&self.root, &error))?;
        let mut targets = BTreeMap::new();
        for (index, seed) in &self.seeds {
            let store = &self.findings.stores[*index];
            match Box::pin(self.copy_one(*index, seed, &mut ledger)).await {
                Ok(name) => targets.insert(store.identity.clone(), Target::Copy(name)),
                Err(failure) => {
                    Box::pin(ledger.discard(&self.launcher)).await;
                    return Err(refusal(&self.findings, store, &failure));
                }
            };
        }
        let rewriter = Arc::new(Rewriter::new(&self.findings, &targets)?);
        Ok(Copies { findings: Arc::clone(&self.findings), targets, rewriter, ledger, launcher: self.launcher.clone() })
    }

    async fn copy_one(&self, index: usize, seed: &Seed, ledger: &mut Ledger) -> Result<String, Failure> {
        match seed {
            Seed::Server(seed) => Ok(seed.copy(ledger, &self.launcher, &self.cancel).await?.to_string()),
            Seed::File(seed) => {
                let folder = ledger.folder().join(index.to_string());
                paths::create_private_folder(&folder)?;
                let copy = folder.join(seed.file_name().unwrap_or_default());
                if seed.try_exists()? {
                    tokio::fs::copy(seed, &copy).await?;
                }
                // Windows takes forward slashes too, and they need no escaping in a URL or a quoted value.
                Ok(copy.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
            }
        }
    }

    pub async fn discard(self) -> Vec<Problem> {
        Box::pin(self.ledger.discard(&self.launcher)).await
    }
}

impl Copies {
    pub fn redirect(&self) -> Arc<dyn Redirect> {
        self.rewriter.clone()
    }

    /// Writes `copy` from the carried file `original`, with its addresses rewritten. Does nothing if it holds none.
    pub fn rewrite_file(&self, original: &Path, copy: &Path) -> Result<(), Problem> {
        let Some(bytes) = self.rewritten(original)? else { return Ok(()) };
        let write = || {
            let (original, copy) = (&std::path::absolute(original)?, &std::path::absolute(copy)?);
            let (folder, name) = copy.parent().zip(copy.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
            let own_entry =
                paths::resolve(original.parent().unwrap_or(original))?.join(original.file_name().unwrap_or_default());
            if [own_entry, paths::resolve(original)?].contains(&paths::resolve(folder)?.join(name)) {
                return Err(io::Error::other("it is your own file, reached through a link"));
            }
            fs::create_dir_all(folder)?;
            // Replaced rather than opened, since the copy may be a link to the user's file.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&bytes)?;
            file.as_file().set_permissions(original.metadata()?.permissions())?;
            file.persist(copy)?;
            Ok(())
        };
        write().map_err(|error| storage_failed(copy, &error))
    }

    fn rewritten(&self, original: &Path) -> Result<Option<Vec<u8>>, Problem> {
        if self.findings.sources.is_current(original)? {
            return Ok(self.rewriter.file(original));
        }
        let mut mentions = self.findings.input.clone();
        mentions.carried_files.retain(|path| path != original);
        mentions.carried_files.push(original.into());
        let Stores(now) = Stores::find(&mentions, &self.findings.choices)?;
        let is_new = |store: &&Store| {
            store.plan == Plan::Copy && store.is_needed() && !self.targets.contains_key(&store.identity)
        };
        if let Some(store) = now.stores.iter().find(is_new) {
            return Err(now.refusal(&store.mentions[0], "it was named only after this run had begun"));
        }
        Ok(Rewriter::new(&now, &self.targets)?.file(original))
    }

    /// Holds the copies of SQLite files, if there are any.
    pub fn folder(&self) -> Option<&Path> {
        Some(self.ledger.folder()).filter(|folder| folder.is_dir())
    }

    pub async fn discard(self) -> Vec<Problem> {
        Box::pin(self.ledger.discard(&self.launcher)).await
    }
}
