//! What waits for a review.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::edit::is_edited_on_disk;
use crate::CommandEnv;
use crate::graph::{Cid, Entry, Freshness, Freshnesses, Kind, Trust};
use crate::store::{FORMAT_VERSION, Store, write_durably};
use crate::stream::Stop;

// The variants have plain comments, since doc comments would appear in `--help`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Queue {
    // Nodes on which no person has decided.
    #[default]
    Derived,
    // Undecided nodes that a reviewer has passed over.
    Skipped,
    // Rejected nodes, whether archived or waiting for that.
    Archived,
    // Nodes whose source or test file has changed or gone.
    Drift,
}

impl Queue {
    pub(super) fn entries<'a>(self, env: &CommandEnv, store: &'a Store, freshness: &Freshnesses) -> Vec<&'a Entry> {
        let skipped = Skipped::read(store).cids;
        let is_open = |entry: &Entry| !matches!(entry.trust, Trust::Trusted | Trust::Archived);
        let has_drifted = |entry: &Entry| {
            freshness.get(&entry.cid) != Freshness::Fresh || is_edited_on_disk(&env.project.root, &entry.node)
        };
        let entries = store.graph().entries().iter();
        entries
            .filter(|entry| entry.is_current() && entry.node.kind() != Kind::Source)
            .filter(|entry| match self {
                Self::Derived => is_open(entry),
                Self::Skipped => is_open(entry) && skipped.contains(&entry.cid),
                Self::Archived => entry.trust.is_rejected(),
                Self::Drift => entry.is_live() && has_drifted(entry),
            })
            .collect()
    }
}

/// A reviewer's bookmarks. They decide nothing, so they are not in the chain.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Skipped {
    format_version: u32,
    cids: BTreeSet<Cid>,
}

impl Skipped {
    fn path(store: &Store) -> PathBuf {
        store.folder().join("skipped.json")
    }

    fn read(store: &Store) -> Self {
        std::fs::read(Self::path(store)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(super) fn add(store: &Store, mut cids: BTreeSet<Cid>) -> Result<(), Stop> {
        if cids.is_empty() {
            return Ok(());
        }
        cids.extend(Self::read(store).cids);
        write_durably(&Self::path(store), serde_json::json!(Self { format_version: FORMAT_VERSION, cids }).to_string())
    }
}
