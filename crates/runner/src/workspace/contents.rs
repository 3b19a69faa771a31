//! Makes a worktree's files those of a tree, writing only what differs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_evidence::storage_problem;
use elenchos_host::git::Git;

use super::carry::remove;
use super::ledger::Ledger;
use super::listing::{Entry, names};
use super::scratch_index::postdate;
use super::stamp::Stamp;
use super::{Files, OrProblem};

/// What is known of the files that git wrote.
#[derive(Default, Clone)]
pub(super) struct Contents {
    /// The one that git has written out in this run, if it has.
    pub tree: Option<String>,
    pub ledger: Ledger,
    /// Git's own, as it was when it had written them. By this the agent's git knows that it need not read them.
    pub index: Vec<u8>,
}

impl Contents {
    /// Writes the files of `tree` that the ledger, which has been swept, lacks.
    pub async fn fill(&mut self, git: &Git, git_folder: &Path, tree: &str, may_convert: bool) -> Result<(), Problem> {
        let index = git_folder.join("index");
        remove(&index).map_err(|error| storage_problem(&index, error))?;
        let on_all_cores = git.clone().with_setting("checkout.workers=0");
        if self.ledger.count() == 0 {
            on_all_cores.call(["read-tree", "--reset", "-u", tree]).run().await.or_problem()?;
        } else {
            self.write_the_rest(&on_all_cores, &index, tree).await?;
        }
        self.index = fs::read(&index).map_err(|error| storage_problem(&index, error))?;
        let fresh = tokio::task::block_in_place(|| self.ledger.stamp_the_rest(git.folder()));
        if !fresh.is_empty() && (may_convert || self.ledger.has_attributes()) {
            self.forget_converted(git, &fresh).await?;
        }
        self.tree = Some(tree.to_owned());
        Ok(())
    }

    /// Forgets the files that could yet be rewritten unnoticed. `beside` is a folder of ours on their file system.
    pub fn forget_too_recent(&mut self, beside: &Path) {
        let now = tokio::task::block_in_place(|| Stamp::of_next_tick(beside));
        self.ledger.forget(|_, stamp| !now.is_some_and(|now| stamp.is_before(now)));
    }

    /// Git is told which files to write. By its own judgement it might replace one that the ledger vouches for.
    async fn write_the_rest(&self, git: &Git, index: &Path, tree: &str) -> Result<(), Problem> {
        let unwritable = |error| storage_problem(index, error);
        fs::write(index, &self.index).and_then(|()| postdate(index)).map_err(unwritable)?;
        git.call(["read-tree", "--reset", tree]).run().await.or_problem()?;
        postdate(index).map_err(unwritable)?;
        let lacking = names(self.ledger.files().filter(|(_, stamp)| stamp.is_none()).map(|(entry, _)| entry));
        git.call(["checkout-index", "--force", "--index", "-z", "--stdin"]).stdin(lacking).run().await.or_problem()
    }

    /// Of the `fresh` files, forgets those that a filter wrote, and those that git would not store as they came.
    async fn forget_converted(&mut self, git: &Git, fresh: &[usize]) -> Result<(), Problem> {
        let entries = self.ledger.listing.entries().enumerate();
        let mut fresh: Vec<Entry> = entries.filter(|(at, _)| fresh.binary_search(at).is_ok()).map(|it| it.1).collect();
        let asked = git.call(["check-attr", "-z", "--stdin", "filter"]).stdin(names(fresh.iter().copied()));
        let answers = asked.bytes().await.or_problem()?;
        let answers: Vec<&[u8]> = answers.split(|byte| *byte == 0).collect();
        let filtered: HashSet<&[u8]> =
            answers.chunks_exact(3).filter(|answer| answer[2] != b"unspecified").map(|answer| answer[0]).collect();
        fresh.retain(|entry| !filtered.contains(entry.name));
        let differing = Files::new(git.clone(), Vec::new()).differing_among(&fresh).await?;
        let differing: HashSet<PathBuf> = differing.into_iter().collect();
        self.ledger.forget(|entry, _| filtered.contains(entry.name) || differing.contains(&entry.path()));
        Ok(())
    }
}
