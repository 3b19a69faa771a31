//! One machine's part of a list of tests or tasks, and what a run says of it so that the parts can be put together.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use elenchos_base::{Code, Problem, sha256_hex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OpenRun, RunKind, RunRecord, RunStore};
use crate::{Redactor, RunEvent};

const MOST_SHARDS: usize = 1000;

/// `K/N`, with K from 1 to N.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Counted from 1.
    pub fn index(self) -> usize {
        self.index
    }

    pub fn count(self) -> usize {
        self.count
    }

    /// All N, this one included.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (1..=self.count).map(move |index| Self { index, ..self })
    }

    /// Sorts the whole list by name and deals it out like cards. A name must be the same on every machine, so it is a
    /// relative path with `/`. The part that is returned is in the order of the record's `items`.
    pub fn take<T>(self, list: Vec<T>, name: impl Fn(&T) -> String) -> (Vec<T>, ShardRecord) {
        let mut list: Vec<(String, T)> = list.into_iter().map(|item| (name(&item), item)).collect();
        list.sort_by(|a, b| a.0.cmp(&b.0));
        let list_digest = sha256_hex(list.iter().flat_map(|(name, _)| [name, "\0"]).collect::<String>());
        let list_size = list.len();
        let (items, part) = list.into_iter().skip(self.index - 1).step_by(self.count).unzip();
        (part, ShardRecord { part: self, list_digest, list_size, items, item: None, repository: None })
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) && count <= MOST_SHARDS => Ok(Self { index, count }),
            _ => Err(format!("a shard is K/N, such as 2/4, with K from 1 to N and N at most {MOST_SHARDS}")),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A stored format: add to it, and rename nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShardRecord {
    pub part: Shard,
    /// Of the names of the whole list. Shards that differ in it do not add up to anything.
    pub list_digest: String,
    pub list_size: usize,
    /// The names that fell to this shard.
    pub items: Vec<String>,
    /// Which of them this run is about, counted from 0. A run of tests is about them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
    /// Tells the repositories of a batch apart on every machine: which of them this run's task is in, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<usize>,
}

impl ShardRecord {
    /// For the run of one task of the shard.
    #[must_use]
    pub fn for_item(&self, index: usize, repository: usize) -> Self {
        Self { item: Some(index), repository: Some(repository), ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

impl RunRecord {
    pub fn is_empty_shard(&self) -> bool {
        self.shard.as_ref().is_some_and(ShardRecord::is_empty)
    }
}

impl OpenRun {
    /// Puts the shard into the journal and the record.
    pub fn join_shard(&mut self, shard: &ShardRecord) -> Result<(), Problem> {
        let items = shard.items.iter().map(|name| self.journal.redactor().scrub(name)).collect();
        let shard = ShardRecord { items, ..shard.clone() };
        self.note(RunEvent::Sharded { shard: shard.clone() });
        self.entries()?;
        self.record.shard = Some(shard);
        self.save()
    }
}

impl RunStore {
    /// Records that a shard was there although nothing fell to it. The run is ERROR (`SHARD_EMPTY`), since it shows
    /// nothing; a merge counts the shard as present and leaves that verdict out. The command exits with 0.
    pub fn record_empty_shard(
        &self,
        kind: RunKind,
        config_path: &Path,
        shard: &ShardRecord,
    ) -> Result<RunRecord, Problem> {
        let mut open = self.begin(kind, config_path, Redactor::default())?;
        open.join_shard(shard)?;
        let message = format!("nothing falls to shard {}, of a list of {}", shard.part, shard.list_size);
        open.halt(Problem::new(Code::ShardEmpty, message, "the other shards run everything; use fewer shards"));
        open.conclude()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_k_of_n_is_a_shard() {
        assert_eq!("2/4".parse::<Shard>().unwrap().to_string(), "2/4");
        for text in ["", "2", "0/4", "5/4", "1/0", "-1/4", "1/2/3", "a/b", "1/1001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_parts_make_the_whole_in_whatever_order_it_was_found() {
        let take =
            |shard: &str, list: &str| shard.parse::<Shard>().unwrap().take(list.chars().collect(), char::to_string);
        let [(first, one), (second, two)] = [take("1/2", "cab"), take("2/2", "abc")];
        assert_eq!((first, second), (vec!['a', 'c'], vec!['b']));
        assert_eq!((&one.list_digest, one.list_size), (&two.list_digest, 3));
        assert_ne!(take("2/2", "abd").1.list_digest, two.list_digest);
        assert!(take("4/4", "abc").1.is_empty());
    }
}
