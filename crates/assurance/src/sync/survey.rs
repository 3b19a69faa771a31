//! How a store stands to a location.

use elenchos_base::Code;
use elenchos_base::text::count;
use serde::Serialize;

use super::fault::fault;
use super::location::{Location, RECORDS, record_key};
use crate::store::{Head, Link, Store, Unreadable};
use crate::stream::Stop;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RelationKind {
    UpToDate,
    Behind,
    Ahead,
    Diverged,
    EmptyStorage,
    EmptyLocal,
    ForeignLineage,
}

#[derive(Debug, Clone, Serialize)]
pub struct Relation {
    pub kind: RelationKind,
    pub local: Option<Head>,
    pub storage: Option<Head>,
    /// The first record in which they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    /// The last record that both have.
    #[serde(skip)]
    pub shared: u64,
}

impl Relation {
    pub fn local_seq(&self) -> u64 {
        self.local.as_ref().map_or(0, |head| head.seq)
    }

    pub fn storage_seq(&self) -> u64 {
        self.storage.as_ref().map_or(0, |head| head.seq)
    }

    pub fn describe(&self, name: &str) -> String {
        let (mine, theirs) = (self.local_seq() - self.shared, self.storage_seq() - self.shared);
        match self.kind {
            RelationKind::UpToDate => format!("the store is up to date with {name}, at record {}", self.shared),
            RelationKind::Behind | RelationKind::EmptyLocal => {
                format!("the store is {} behind {name}", records(theirs))
            }
            RelationKind::Ahead => format!("the store is {} ahead of {name}", records(mine)),
            RelationKind::Diverged => format!("both sides have added records: {mine} here, and {theirs} at {name}"),
            RelationKind::EmptyStorage => format!("{name} is empty"),
            RelationKind::ForeignLineage => format!("{name} holds another store: the first records differ"),
        }
    }
}

pub fn records(number: u64) -> String {
    count(number as usize, "record")
}

/// The number of the location's last record, once none before it is missing.
pub async fn length(location: &dyn Location) -> Result<u64, Stop> {
    let number = |name: &String| {
        let seq = name.strip_suffix(".json")?.parse().ok().filter(|seq| *seq > 0)?;
        (record_key(seq) == format!("{RECORDS}/{name}")).then_some(seq)
    };
    let mut seqs: Vec<u64> = location.names(RECORDS).await?.iter().filter_map(number).collect();
    seqs.sort_unstable();
    match (1..).zip(&seqs).find(|(expected, seq)| expected != *seq) {
        Some((missing, _)) => Err(hole(missing)),
        None => Ok(seqs.len() as u64),
    }
}

fn hole(seq: u64) -> Stop {
    fault(Code::SyncRemoteHole, format!("the location lacks record {seq}"))
}

/// Reads records from a location, checking each against its own hash.
pub async fn links(location: &dyn Location, seqs: std::ops::RangeInclusive<u64>) -> Result<Vec<Link>, Stop> {
    let objects = location.read(&seqs.clone().map(record_key).collect::<Vec<_>>()).await?;
    let read = |(seq, bytes): (u64, Option<Vec<u8>>)| {
        Link::read(bytes.ok_or_else(|| hole(seq))?).map_err(|why| match why {
            Unreadable::Damaged(why) => fault(Code::SyncObjectCorrupt, format!("the location's record {seq} {why}")),
            Unreadable::TooNew => {
                fault(Code::SyncClientTooOld, format!("a later release wrote the location's record {seq}"))
            }
        })
    };
    seqs.zip(objects).map(read).collect()
}

async fn hash_at(location: &dyn Location, seq: u64) -> Result<String, Stop> {
    Ok(links(location, seq..=seq).await?.pop().map(|link| link.hash).unwrap_or_default())
}

/// `seen` is a record that the location once held, and must hold still.
pub async fn survey(store: &Store, location: &dyn Location, seen: &Head) -> Result<Relation, Stop> {
    let (mine, theirs) = (store.head().seq, length(location).await?);
    let storage = if theirs == 0 { None } else { Some(Head { seq: theirs, hash: hash_at(location, theirs).await? }) };
    // Two chains that agree on a record agree on all before it. The last is the likeliest, so it is tried first.
    let (mut shared, mut most) = (0, mine.min(theirs));
    let mut seq = most;
    while shared < most {
        if hash_at(location, seq).await? == store.link(seq)?.hash {
            shared = seq;
        } else {
            most = seq - 1;
        }
        seq = (shared + most).div_ceil(2);
    }
    let kind = match (mine > shared, theirs > shared) {
        _ if theirs == 0 => RelationKind::EmptyStorage,
        _ if mine == 0 => RelationKind::EmptyLocal,
        _ if shared == 0 => RelationKind::ForeignLineage,
        (false, false) => RelationKind::UpToDate,
        (false, true) => RelationKind::Behind,
        (true, false) => RelationKind::Ahead,
        (true, true) => RelationKind::Diverged,
    };
    let must_hold = kind != RelationKind::ForeignLineage && seen.seq > 0 && storage.as_ref() != Some(seen);
    if must_hold && (seen.seq > theirs || hash_at(location, seen.seq).await? != seen.hash) {
        return Err(fault(
            Code::SyncRemoteRolledBack,
            format!("the location no longer holds record {} as it did", seen.seq),
        ));
    }
    let at = (mine > shared && theirs > shared).then_some(shared + 1);
    Ok(Relation { kind, local: (mine > 0).then(|| store.head().clone()), storage, at, shared })
}
