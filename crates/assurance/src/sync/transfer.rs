//! Records and blobs on their way to and from a location.

use std::collections::BTreeSet;

use elenchos_base::Code;
use serde::Serialize;

use super::fault::fault;
use super::location::{BLOBS, Location, Object, blob_key, record_key};
use super::survey::{self, Relation};
use super::test_files;
use crate::graph::{Cid, Graph, Op};
use crate::store::{Head, Link, Store, Writer};
use crate::stream::{Event, Stop, Stream};

#[derive(Serialize)]
pub struct PullDone {
    pub name: String,
    pub imported: u64,
    pub from: u64,
    pub to: u64,
    pub blobs: usize,
    /// Always 0: a proposal is a node in a record here, and no object of its own.
    pub proposals: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
}

impl Event for PullDone {
    const TYPE: &'static str = "sync_pull_done";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let into = self.dir.as_ref().map(|dir| format!(" into {dir}")).unwrap_or_default();
        Some(format!("pulled {} from {}{into}", survey::records(self.imported), self.name))
    }
}

#[derive(Serialize)]
pub struct PushDone {
    name: String,
    from: u64,
    to: u64,
    pushed: u64,
    blobs: usize,
    proposals: u64,
    already_there: u64,
}

impl Event for PushDone {
    const TYPE: &'static str = "sync_push_done";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        Some(format!("pushed {} to {}", survey::records(self.pushed), self.name))
    }
}

/// A chain, in memory, from its first record on.
#[derive(Clone, Default)]
pub struct Chain {
    pub head: Head,
    pub graph: Graph,
}

impl Chain {
    pub fn follow(&mut self, links: &[Link]) -> Result<(), String> {
        for Link { record, hash, .. } in links {
            let seq = self.head.seq + 1;
            if record.seq != seq || record.previous != self.head.hash {
                return Err(format!("record {seq} does not follow from the one before"));
            }
            let applied = record.ops.iter().try_for_each(|op| self.graph.apply(seq, op));
            applied.map_err(|why| format!("record {seq} does not fit: {why}"))?;
            self.head = Head { seq, hash: hash.clone() };
        }
        Ok(())
    }
}

pub fn blobs_of(links: &[Link]) -> BTreeSet<&Cid> {
    let ops = links.iter().flat_map(|link| &link.record.ops);
    ops.flat_map(|op| if let Op::Add { node, .. } = op { node.blobs() } else { Vec::new() }).collect()
}

/// What a location has beyond some record, all of it checked, and none of it stored.
pub struct Incoming {
    pub links: Vec<Link>,
    blobs: Vec<Vec<u8>>,
    /// The chain after `links` have been added to it.
    chain: Chain,
}

impl Incoming {
    pub async fn fetch(
        location: &dyn Location,
        mut chain: Chain,
        to: u64,
        store: Option<&Store>,
    ) -> Result<Self, Stop> {
        let links = survey::links(location, chain.head.seq + 1..=to).await?;
        chain.follow(&links).map_err(|why| fault(Code::SyncRemoteChainBroken, format!("the location's {why}")))?;
        // Blobs that were lost here come back too.
        let known = chain.graph.entries().iter().flat_map(|entry| entry.node.blobs());
        let wanted: BTreeSet<&Cid> = known.filter(|cid| store.is_none_or(|it| it.blob(cid).is_err())).collect();
        let objects = location.read(&wanted.iter().copied().map(blob_key).collect::<Vec<_>>()).await?;
        let (needed, mut blobs) = (blobs_of(&links), Vec::new());
        for (cid, bytes) in wanted.into_iter().zip(objects) {
            match bytes {
                Some(bytes) if Cid::of(&bytes) == *cid => blobs.push(bytes),
                _ if !needed.contains(cid) => {}
                Some(_) => return Err(fault(Code::SyncObjectCorrupt, format!("the location's blob {cid} is damaged"))),
                None => return Err(fault(Code::SyncRemoteHole, format!("the location lacks the blob {cid}"))),
            }
        }
        Ok(Self { links, blobs, chain })
    }

    pub fn store_blobs(&self, writer: &Writer) -> Result<usize, Stop> {
        self.blobs.iter().try_for_each(|bytes| writer.put_blob(bytes).map(drop)).map(|()| self.blobs.len())
    }

    /// The records come last, so that the next pull makes up for a kill.
    pub fn land(self, writer: &mut Writer, name: &str, stream: &Stream) -> Result<PullDone, Stop> {
        let (from, to) = (writer.head().seq, self.chain.head.seq);
        let blobs = self.store_blobs(writer)?;
        test_files::bring_back(writer, writer.graph(), &self.chain.graph, stream)?;
        writer.adopt(from, &self.links)?;
        Ok(PullDone { name: name.into(), imported: to - from, from, to, blobs, proposals: 0, dir: None })
    }
}

pub async fn send(store: &Store, location: &dyn Location, name: &str, relation: &Relation) -> Result<PushDone, Stop> {
    let (from, to) = (relation.storage_seq(), store.head().seq);
    let mut done =
        PushDone { name: name.into(), from, to, pushed: to - from, blobs: 0, proposals: 0, already_there: from };
    if from == to {
        return Ok(done);
    }
    let links = store.links(from + 1..=to)?;
    // The cache may have hidden damage, which must not spread.
    let mut previous = relation.storage.clone().unwrap_or_default().hash;
    for (seq, link) in (from + 1..).zip(&links) {
        if link.record.seq != seq || link.record.previous != std::mem::replace(&mut previous, link.hash.clone()) {
            return Err(fault(
                Code::SyncLocalRecordCorrupt,
                format!("record {seq} does not follow from the one before"),
            ));
        }
    }
    let (there, mut objects) = (location.names(BLOBS).await?, Vec::new());
    for cid in blobs_of(&links).into_iter().filter(|cid| !there.contains(cid.hex())) {
        objects.push(Object { key: blob_key(cid), bytes: store.blob(cid)? });
    }
    done.blobs = objects.len();
    objects.extend(links.into_iter().map(|link| Object { key: record_key(link.record.seq), bytes: link.bytes }));
    location.create(objects).await.map(|()| done)
}
