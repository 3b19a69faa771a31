//! The one writer of a store.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::ops::Deref;
use std::path::Path;

use elenchos_base::{Code, Problem};
use elenchos_evidence::record_time;
use serde_json::json;

use super::{FORMAT_VERSION, Head, Link, Record, Store, unwritable};
use crate::graph::{Cid, Draft, Op};
use crate::stream::{Next, Stop, Stream};

/// The system frees the lock of a process that dies. The file names its holder until that lets go in good order.
const LOCK_FILE: &str = "lock";

pub struct Writer {
    store: Store,
    pub(super) lock: File,
    is_changed: bool,
}

/// Writes a file whole or not at all, and syncs it to the disk before anything can refer to it.
pub fn write_durably(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Stop> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let temporary = folder.join(format!(".tmp{:016x}", fastrand::u64(..)));
        let mut file = File::create_new(&temporary)?;
        let written = file.write_all(bytes.as_ref()).and_then(|()| file.sync_data());
        drop(file);
        written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| _ = fs::remove_file(&temporary))
    };
    write().map_err(|error| unwritable(path, error))
}

impl Store {
    pub fn into_writer(self, stream: &Stream) -> Result<Writer, Stop> {
        // Asked with the lock held, since only its holder can open a rebase.
        let writer = self.into_rebasing_writer(stream)?;
        if writer.fence_path().exists() {
            let next = Next::new(["context", "sync"], "finish the rebase");
            return Err(rebase_pending("a rebase is open, and nothing else can write to the store").then([next]));
        }
        Ok(writer)
    }

    /// Takes the lock for writing, even while a rebase is open.
    pub(crate) fn into_rebasing_writer(mut self, stream: &Stream) -> Result<Writer, Stop> {
        let path = self.folder.join(LOCK_FILE);
        let failed = |error| unwritable(&path, error);
        let mut lock =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(failed)?;
        let attempt = lock.try_lock();
        let mut holder = String::new();
        let _ = lock.read_to_string(&mut holder);
        match attempt {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                let holder = if holder.is_empty() { "another command" } else { &holder };
                return Err(Stop::refusal(
                    Code::ExtractLocked,
                    format!("{holder} is writing to the store"),
                    "try again when it has ended",
                ));
            }
        }
        let by = format!("process {}", std::process::id());
        lock.set_len(0).and_then(|()| lock.rewind()).and_then(|()| lock.write_all(by.as_bytes())).map_err(failed)?;
        if !holder.is_empty() {
            let payload = json!({ "key": "store", "stale_owner": holder, "by": by, "ts": record_time() });
            stream.progress(
                "lock_steal",
                payload,
                format!("took over the store's lock from {holder}, which has ended"),
            );
        }
        // Another writer may have added records, or replaced some, since these were read.
        if self.head.seq > 0 && !self.link(self.head.seq).is_ok_and(|link| link.hash == self.head.hash) {
            (self.head, self.graph) = Default::default();
        }
        let mut writer = Writer { store: self, lock, is_changed: false };
        writer.store.catch_up()?;
        Ok(writer)
    }
}

impl Writer {
    /// Makes `links`, which have been checked, all that follows record `after`. Other records go from the last one down,
    /// so a kill leaves a whole chain; the caller has a backup of them.
    pub(crate) fn adopt(&mut self, after: u64, links: &[Link]) -> Result<(), Stop> {
        let is_there = |link: &&Link| self.link(link.record.seq).is_ok_and(|it| it.hash == link.hash);
        let kept = links.iter().take_while(is_there).count();
        for seq in (after + kept as u64 + 1..=self.head.seq).rev() {
            let path = self.record_path(seq);
            fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
            (self.store.head, self.store.graph) = Default::default();
        }
        links[kept..].iter().try_for_each(|link| write_durably(&self.record_path(link.record.seq), &link.bytes))?;
        self.store.catch_up()?;
        self.is_changed = true;
        Ok(())
    }

    pub fn put_blob(&self, bytes: &[u8]) -> Result<Cid, Stop> {
        let cid = Cid::of(bytes);
        if self.blob(&cid).is_err() {
            write_durably(&self.blob_path(&cid), bytes)?;
        }
        Ok(cid)
    }

    /// Appends the draft as one record, and returns its number. `None` for a draft with no changes.
    pub fn commit(&mut self, draft: Draft, verb: &str, note: &str) -> Result<Option<u64>, Stop> {
        if draft.basis != self.head.hash {
            return Err(Stop::refusal(Code::StaleBasis, "the store has changed meanwhile", "run the command again"));
        }
        let (graph, ops) = draft.into_parts();
        if ops.is_empty() {
            return Ok(None);
        }
        for op in &ops {
            if let Op::Add { node, .. } = op {
                node.blobs().into_iter().try_for_each(|cid| self.blob(cid).map(drop))?;
            }
        }
        let (seq, previous) = (self.head.seq + 1, self.head.hash.clone());
        let record = Record {
            format_version: FORMAT_VERSION,
            seq,
            previous,
            at: record_time(),
            verb: verb.into(),
            note: note.into(),
            ops,
        };
        let path = self.record_path(seq);
        let link = Link::seal(record).map_err(|error| unwritable(&path, error))?;
        write_durably(&path, &link.bytes)?;
        (self.store.head, self.store.graph, self.is_changed) = (Head { seq, hash: link.hash }, graph, true);
        Ok(Some(seq))
    }
}

impl Deref for Writer {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Without a cache the next command only reads more.
        if self.is_changed {
            let _ = self.save_cache();
        }
        let _ = self.lock.set_len(0);
        // Closing is not enough while a child that is being started shares the file.
        let _ = self.lock.unlock();
    }
}

pub(crate) fn rebase_pending(message: impl Into<String>) -> Stop {
    let hint = "finish it with `elenchos context sync`, or see `elenchos context sync doctor`";
    Stop::of_sync(Problem::new(Code::SyncRebasePending, message, hint), 2)
}
