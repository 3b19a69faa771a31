//! Whether the runs of some shards add up to their whole list.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::{RunRecord, Shard, ShardRecord};

/// Why some runs are not the whole. With any, they are no pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gap {
    /// `list` is the start of the list's digest and its command, where the runs are of several lists.
    Shard { shard: Shard, list: Option<String> },
    /// A task that fell to a shard, and has no run.
    Task { shard: Shard, task: String },
    /// The shards of one list ran on different commits of a repository.
    Commits { commits: Vec<String> },
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shard { shard, list: None } => write!(f, "shard {shard} is missing"),
            Self::Shard { shard, list: Some(list) } => {
                write!(f, "shard {shard} is missing from the list {list}; the shards are of different lists")
            }
            Self::Task { shard, task } => write!(f, "{task} is missing from shard {shard}"),
            Self::Commits { commits } => write!(f, "the shards ran on different commits: {}", commits.join(", ")),
        }
    }
}

/// Each list has to be whole by itself, for each command and each way of splitting it. A part that is there twice fills
/// no other's place.
pub fn gaps<'a>(records: impl Iterator<Item = &'a RunRecord>) -> Vec<Gap> {
    let mut lists: BTreeMap<_, Vec<(&ShardRecord, &RunRecord)>> = BTreeMap::new();
    for (shard, record) in records.filter_map(|record| Some((record.shard.as_ref()?, record))) {
        lists.entry((&shard.list_digest, shard.part.count(), record.kind.command())).or_default().push((shard, record));
    }
    let mut gaps = Vec::new();
    for ((digest, _, command), runs) in &lists {
        let list = (lists.len() > 1).then(|| format!("{digest:.12} of `{command}`"));
        for shard in runs.first().into_iter().flat_map(|(first, _)| first.part.siblings()) {
            let own: Vec<&ShardRecord> = runs.iter().map(|run| run.0).filter(|it| it.part == shard).collect();
            let Some(first) = own.first() else {
                gaps.push(Gap::Shard { shard, list: list.clone() });
                continue;
            };
            let has_run = |index: usize| own.iter().any(|it| it.item.is_none_or(|item| item == index));
            let without = first.items.iter().enumerate().filter(|(index, _)| !has_run(*index));
            gaps.extend(without.map(|(_, task)| Gap::Task { shard, task: task.clone() }));
        }
        for repository in runs.iter().map(|(shard, _)| shard.repository).collect::<BTreeSet<_>>() {
            let own = runs.iter().filter(|(shard, _)| shard.repository == repository);
            gaps.extend(other_commits(&own.map(|run| run.1).collect::<Vec<_>>()));
        }
    }
    gaps
}

/// Trees alone cannot decide: what the application wrote for one task is in the tree that the next `verify` finds.
fn other_commits(runs: &[&RunRecord]) -> Option<Gap> {
    let baselines = || runs.iter().filter_map(|record| Some(&record.repository.as_ref()?.baseline));
    let of_tests = runs.iter().filter_map(|record| record.head.clone());
    let commits: BTreeSet<_> = of_tests.chain(baselines().filter_map(|it| it.head.clone())).collect();
    let have_the_same_files = baselines().map(|it| &it.tree).collect::<BTreeSet<_>>().len() == 1;
    (commits.len() > 1 && !have_the_same_files).then(|| Gap::Commits { commits: commits.into_iter().collect() })
}
