//! The graph as of some record, so that a long chain need not be read again. It is never the only copy of anything.

use std::borrow::Cow;
use std::path::PathBuf;

use elenchos_base::sha256_hex;
use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, Head, Store, write_durably};
use crate::graph::Graph;
use crate::stream::Stop;

/// Its file is the digest of this JSON, a line feed, and the JSON.
#[derive(Serialize, Deserialize)]
struct Cache<'a> {
    format_version: u32,
    head: Head,
    graph: Cow<'a, Graph>,
}

impl Store {
    pub fn cache_path(&self) -> PathBuf {
        self.folder.join("cache").join("graph")
    }

    /// What the cache holds. `None` if there is none, or it is damaged.
    pub fn cached(&self) -> Option<(Head, Graph)> {
        let text = std::fs::read_to_string(self.cache_path()).ok()?;
        let (_, json) = text.split_once('\n').filter(|(digest, json)| sha256_hex(json) == *digest)?;
        let cache: Cache =
            serde_json::from_str(json).ok().filter(|cache: &Cache| cache.format_version == FORMAT_VERSION)?;
        let mut graph = cache.graph.into_owned();
        graph.reindex();
        Some((cache.head, graph))
    }

    pub(super) fn take_cache(&mut self) {
        if let Some((head, graph)) =
            self.cached().filter(|(head, _)| self.link(head.seq).is_ok_and(|link| link.hash == head.hash))
        {
            (self.head, self.graph) = (head, graph);
        }
    }

    pub fn save_cache(&self) -> Result<(), Stop> {
        let cache =
            Cache { format_version: FORMAT_VERSION, head: self.head.clone(), graph: Cow::Borrowed(&self.graph) };
        let json = serde_json::to_string(&cache).map_err(|error| super::unwritable(&self.cache_path(), error))?;
        write_durably(&self.cache_path(), format!("{}\n{json}", sha256_hex(&json)))
    }
}
