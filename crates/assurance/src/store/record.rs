//! One link of the chain. A stored format: add to it, and rename nothing.
//!
//! Its file is `{"hash": H, "record": R}`, where `H` is the SHA-256 of the bytes of `R`.

use elenchos_base::sha256_hex;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{FORMAT_VERSION, Head, Version};
use crate::graph::Op;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format_version: u32,
    /// From 1.
    pub seq: u64,
    /// The hash of the record before; empty in the first.
    pub previous: String,
    pub at: Timestamp,
    /// The command that wrote it, such as `extract` or `review`.
    pub verb: String,
    /// What it did, or why, in a line.
    pub note: String,
    pub ops: Vec<Op>,
}

/// A record with the very bytes that its hash covers.
#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    pub record: Record,
    pub hash: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Damaged(String),
    /// A later release wrote it.
    TooNew,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    hash: &'a str,
    #[serde(borrow)]
    record: &'a RawValue,
}

impl Link {
    pub fn head(&self) -> Head {
        Head { seq: self.record.seq, hash: self.hash.clone() }
    }

    pub fn seal(record: Record) -> serde_json::Result<Self> {
        let stored = serde_json::value::to_raw_value(&record)?;
        let hash = sha256_hex(stored.get());
        let bytes = (serde_json::to_string(&Envelope { hash: &hash, record: &stored })? + "\n").into_bytes();
        Ok(Self { record, hash, bytes })
    }

    pub fn read(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let damaged = |error: serde_json::Error| Unreadable::Damaged(format!("cannot be read: {error}"));
        let Envelope { hash, record } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if sha256_hex(record.get()) != hash {
            return Err(Unreadable::Damaged("does not match its hash".into()));
        }
        if serde_json::from_str::<Version>(record.get()).map_err(damaged)?.format_version > FORMAT_VERSION {
            return Err(Unreadable::TooNew);
        }
        Ok(Self { record: serde_json::from_str(record.get()).map_err(damaged)?, hash: hash.to_owned(), bytes })
    }
}
