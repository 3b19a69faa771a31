//! `.context/`: an append-only chain of records, the blobs that they name, and a cache that can be rebuilt.
//!
//! Every file appears whole or not at all, and a record only after its blobs, so a kill at any point loses at most the
//! record that was being written. Readers take no lock.

mod cache;
mod record;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Code;
use elenchos_evidence::storage_problem;
pub use record::{Link, Record, Unreadable};
use serde::{Deserialize, Serialize};
pub(crate) use writer::rebase_pending;
pub use writer::{Writer, write_durably};

use crate::graph::{Body, Cid, Document, Draft, Entry, Freshnesses, Graph, Kind};
use crate::stream::{Next, Stop};

pub const FOLDER: &str = ".context";
pub const FORMAT_VERSION: u32 = 1;
/// Tells our store from Kane's, which has the same folder.
pub(crate) const MARKER: &str = "elenchos.json";

/// All that the marker file holds, and what is read first of a record or a plan.
#[derive(Serialize, Deserialize)]
pub(crate) struct Version {
    pub format_version: u32,
}

/// The last record; with none, zero and an empty hash.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

pub struct Store {
    folder: PathBuf,
    head: Head,
    graph: Graph,
}

pub fn unwritable(path: &Path, cause: impl Display) -> Stop {
    Stop::failed(storage_problem(path, cause))
}

/// The numbers of the record files in a store or a backup. There may be gaps, and a stray file may have any number.
pub(crate) fn record_numbers(folder: &Path) -> BTreeSet<u64> {
    let files = fs::read_dir(folder.join("records")).into_iter().flatten().flatten();
    files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect()
}

fn damaged(what: String) -> Stop {
    let hint = "restore the file from a backup or a clone; `elenchos context fsck` lists all damage";
    Stop::failure(Code::StoreCorrupt, what, hint)
}

fn too_new() -> Stop {
    Stop::refusal(Code::StoreTooNew, "a later release of Elenchos wrote this store", "upgrade Elenchos")
}

impl Store {
    /// The store of the project at `root`.
    pub fn open(root: &Path) -> Result<Self, Stop> {
        let mut store = Self::unread(root)?;
        store.take_cache();
        store.catch_up()?;
        Ok(store)
    }

    /// Opens the store without reading any record, for `fsck` and `rebuild`, which do not trust the cache.
    pub fn unread(root: &Path) -> Result<Self, Stop> {
        let folder = root.join(FOLDER);
        let Ok(bytes) = fs::read(folder.join(MARKER)) else {
            Self::require_vacant(&folder)?;
            let next = Next::new(["context", "ingest", "FILE"], "make one from a requirements document");
            return Err(Stop::refusal(
                Code::NoStore,
                "this project has no requirements store",
                "ingest a source first",
            )
            .then([next]));
        };
        let marker: Version =
            serde_json::from_slice(&bytes).map_err(|error| damaged(format!("{MARKER} cannot be read: {error}")))?;
        if marker.format_version > FORMAT_VERSION {
            return Err(too_new());
        }
        Ok(Self { folder, head: Head::default(), graph: Graph::default() })
    }

    /// Opens it, and makes it first if there is none.
    pub fn create(root: &Path) -> Result<Self, Stop> {
        let folder = root.join(FOLDER);
        if !folder.join(MARKER).exists() {
            Self::require_vacant(&folder)?;
            write_durably(
                &folder.join(MARKER),
                serde_json::json!(Version { format_version: FORMAT_VERSION }).to_string(),
            )?;
        }
        // Git cannot merge a chain; `context sync` shares it.
        if !folder.join(".gitignore").exists() {
            write_durably(&folder.join(".gitignore"), "*\n")?;
        }
        Self::open(root)
    }

    fn require_vacant(folder: &Path) -> Result<(), Stop> {
        let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        // A kill may have left half of a marker.
        if names.all(|name| name.to_string_lossy().starts_with(".tmp") || name == MARKER) {
            return Ok(());
        }
        let message = format!(
            "{FOLDER} holds a store of Kane's, or something else that Elenchos did not write; it is left untouched"
        );
        Err(Stop::refusal(Code::ForeignStore, message, "pass --engine kane to work on it, or move it away"))
    }

    /// Reads the records after the head, checking each.
    fn catch_up(&mut self) -> Result<(), Stop> {
        for seq in self.head.seq + 1..=self.last_seq() {
            let link = self.link(seq)?;
            self.follow(&link).map_err(|why| damaged(format!("record {seq} {why}")))?;
        }
        Ok(())
    }

    /// Makes `link` the head of what is in memory. After an error the graph may hold a part of it.
    fn follow(&mut self, Link { record, hash, .. }: &Link) -> Result<(), String> {
        if record.seq != self.head.seq + 1 || record.previous != self.head.hash {
            return Err("does not follow from the one before".into());
        }
        record
            .ops
            .iter()
            .try_for_each(|op| self.graph.apply(record.seq, op))
            .map_err(|why| format!("does not fit: {why}"))?;
        self.head = Head { seq: record.seq, hash: hash.clone() };
        Ok(())
    }

    /// The greatest number that a record's file has, so that a missing one is a hole and not the end.
    pub fn last_seq(&self) -> u64 {
        record_numbers(&self.folder).pop_last().unwrap_or(0)
    }

    pub fn record_path(&self, seq: u64) -> PathBuf {
        self.folder.join("records").join(format!("{seq:08}.json"))
    }

    pub fn link(&self, seq: u64) -> Result<Link, Stop> {
        let bytes = fs::read(self.record_path(seq))
            .map_err(|error| damaged(format!("record {seq} cannot be read: {error}")))?;
        Link::read(bytes).map_err(|why| match why {
            Unreadable::Damaged(why) => damaged(format!("record {seq} {why}")),
            Unreadable::TooNew => too_new(),
        })
    }

    pub fn links(&self, seqs: std::ops::RangeInclusive<u64>) -> Result<Vec<Link>, Stop> {
        seqs.map(|seq| self.link(seq)).collect()
    }

    /// The path of the file that exists while a rebase is open, and keeps other writers out.
    pub fn fence_path(&self) -> PathBuf {
        self.folder.join("sync").join("rebase.json")
    }

    pub fn blob_path(&self, cid: &Cid) -> PathBuf {
        self.folder.join("blobs").join(cid.hex())
    }

    pub fn blob(&self, cid: &Cid) -> Result<Vec<u8>, Stop> {
        let missing = |why: &str| {
            Stop::failure(Code::BlobMissing, format!("the snapshot {cid} {why}"), "ingest its source again, or pull")
        };
        let bytes = fs::read(self.blob_path(cid)).map_err(|_| missing("is missing"))?;
        if Cid::of(&bytes) == *cid { Ok(bytes) } else { Err(missing("is damaged")) }
    }

    /// The text of one version of a source.
    pub fn document(&self, source: &Entry) -> Result<Document, Stop> {
        let Body::Source(body) = &source.node.body else {
            return Err(Stop::refusal(
                Code::SourceMissing,
                format!("{} is no source", source.id),
                "`elenchos context list` shows the sources",
            ));
        };
        let text = String::from_utf8_lossy(&self.blob(&body.text)?).into_owned();
        Ok(Document::new(body.source_id.clone(), source.cid.clone(), text))
    }

    /// Computes the freshness of every node in this store's graph, or in a draft's.
    pub fn freshness(&self, graph: &Graph) -> Result<Freshnesses, Stop> {
        let sources = graph.entries().iter().filter(|entry| entry.node.kind() == Kind::Source && entry.is_current());
        let changed = sources.filter(|source| graph.versions(&source.id).nth(1).is_some());
        let documents = changed.map(|source| Ok((source.id.clone(), self.document(source)?)));
        Ok(Freshnesses::of(graph, &documents.collect::<Result<HashMap<_, _>, Stop>>()?))
    }

    pub fn draft(&self) -> Draft {
        Draft::new(self.graph.clone(), self.head.hash.clone(), self.head.seq + 1)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}
