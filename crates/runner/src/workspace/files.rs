//! Reads a working tree as it really is.
//!
//! Each file is hashed afresh: by [`verbatim`], or through a new index that has no flags and no cached times.
//! Neither `skip-worktree`, `assume-unchanged` nor a forged modification time can hide an edit. Only files that a
//! [`Ledger`] finds intact may be passed over, and in the user's checkout those that a sparse checkout leaves out.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_host::git::{Git, path_from_bytes};
use elenchos_host::parallel;
use futures_util::future::try_join_all;

use super::contents::Contents;
use super::ledger::Ledger;
use super::listing::{Entry, Listing, is_among};
use elenchos_verifier::is_verifier_output;

use super::{History, OrProblem, ScratchIndex, Stamps, is_ours, nul_separated, verbatim};

/// Hashing fewer files than this is not worth a git of its own.
const FEWEST_IN_A_SHARE: usize = 1000;

pub(crate) struct Files {
    git: Git,
    /// Carried paths and hidden tests. They are never part of a snapshot, ignored or not.
    left_out: Vec<PathBuf>,
    /// Only there does a verifier write, and only there may files be left out. In a worktree, a file with a name like
    /// a verifier's is the agent's work, and a missing file was deleted.
    is_checkout: bool,
    written: Option<Arc<Contents>>,
}

impl Files {
    pub(super) fn new(git: Git, left_out: Vec<PathBuf>) -> Self {
        Self { git, left_out, is_checkout: false, written: None }
    }

    pub(super) fn of_checkout(git: Git, left_out: Vec<PathBuf>) -> Self {
        Self { git, left_out, is_checkout: true, written: None }
    }

    /// Spares git the listing of a tree that it has written already.
    pub(super) fn knowing(self, contents: &Arc<Contents>) -> Self {
        Self { written: contents.tree.is_some().then(|| Arc::clone(contents)), ..self }
    }

    pub fn is_verifier_output(&self, path: &Path) -> bool {
        self.is_checkout && is_verifier_output(self.git.folder(), path)
    }

    /// Stores every tracked file and every new one that is not ignored. Returns their tree.
    pub async fn capture(&self) -> Result<String, Problem> {
        self.store_new(self.store_tracked(&[]).await?).await
    }

    /// The first half of [`Self::capture`]. Written files that are `intact` are not read.
    pub(super) async fn store_tracked(&self, intact: &[Entry<'_>]) -> Result<ScratchIndex, Problem> {
        let (listing, skipped) = tokio::try_join!(staged(&self.git), self.skipped())?;
        let mut tracked: Vec<Entry> = listing.entries().filter(|entry| !self.is_left_out(&entry.path())).collect();
        // A file with a conflict has several.
        tracked.dedup_by_key(|entry| entry.name);
        let Some(written) = &self.written else { return ScratchIndex::of_files(&self.git, &tracked, &skipped).await };
        let touched: Vec<Entry> = tracked.extract_if(.., |entry| !is_among(entry, intact)).collect();
        let hashed = staged(&ScratchIndex::of_files(&self.git, &touched, &skipped).await?.git).await?;
        // In the index as it was written, git knows the tree of each folder in which nothing has changed.
        let index = ScratchIndex::copy_of(&self.git, &written.index)?;
        let outdated = written.ledger.listing.entries().filter(|entry| !is_among(entry, &tracked)).map(Entry::removal);
        index.enter(&outdated.chain(hashed.entries()).collect::<Vec<_>>()).await?;
        Ok(index)
    }

    /// The second half. Returns the tree of all files.
    pub(super) async fn store_new(&self, index: ScratchIndex) -> Result<String, Problem> {
        let new = self.others(&index.git, &[]).await?;
        index.add_new(nul_separated(new.iter().filter(|path| !is_folder(path)))).await?;
        index.write_tree().await
    }

    /// Every tracked file, and every new one that is not ignored.
    pub async fn list(&self) -> Result<Vec<PathBuf>, Problem> {
        let (mut tracked, untracked) = tokio::try_join!(self.tracked(), self.untracked())?;
        tracked.extend(untracked);
        Ok(tracked)
    }

    pub async fn tracked(&self) -> Result<Vec<PathBuf>, Problem> {
        self.git.call(["ls-files", "-z"]).paths().await.or_problem()
    }

    pub async fn untracked(&self) -> Result<Vec<PathBuf>, Problem> {
        self.others(&self.git, &[]).await
    }

    /// The tracked files that are absent on purpose: `skip-worktree` marks them, as in a sparse checkout.
    pub async fn skipped(&self) -> Result<HashSet<PathBuf>, Problem> {
        if !self.is_checkout {
            return Ok(HashSet::new());
        }
        let mut marked = marked_to_skip(&self.git).await?;
        let found = |path: &PathBuf| self.git.folder().join(path).symlink_metadata();
        marked.retain(|path| found(path).is_err_and(|error| error.kind() == ErrorKind::NotFound));
        Ok(marked)
    }

    /// The files of `tree` with an edit that `skip-worktree` or `assume-unchanged` keeps out of a commit.
    pub async fn hidden_edits(&self, tree: &str) -> Result<Vec<PathBuf>, Problem> {
        let listed = self.git.call(["ls-files", "-v", "-z"]).bytes().await.or_problem()?;
        let flagged = listed.split(|byte| *byte == 0).filter_map(|line| match line {
            [b'S' | b'a'..=b'z', b' ', path @ ..] => Some(path_from_bytes(path)),
            _ => None,
        });
        let flagged: BTreeSet<PathBuf> = flagged.collect();
        if flagged.is_empty() {
            return Ok(Vec::new());
        }
        // Deleted files are left out, since a sparse checkout marks all that it lacks.
        let differing = self.git.call(["diff-index", "--cached", "--name-only", "--diff-filter=MT", "-z", tree]);
        Ok(differing.paths().await.or_problem()?.into_iter().filter(|path| flagged.contains(path)).collect())
    }

    /// The files of `listing` that are not as it says. Each is hashed.
    pub async fn differing_from(&self, listing: &Listing) -> Result<Vec<PathBuf>, Problem> {
        let files = listing.entries().map(|entry| (entry, None)).collect();
        let doubted = tokio::task::block_in_place(|| verbatim::in_doubt(self.git.folder(), files));
        self.differing_among(&doubted.into_iter().map(|(entry, _)| entry).collect::<Vec<_>>()).await
    }

    /// The files of `tree` with their stamps: as git left them if that is known, or else as they are now.
    pub async fn ledger_of(&self, tree: &str) -> Result<Ledger, Problem> {
        let mut ledger = match self.written_as(tree) {
            Some(written) => written.ledger.clone(),
            None => Ledger::of(self.listing_of(tree).await?),
        };
        tokio::task::block_in_place(|| ledger.stamp_the_rest(self.git.folder()));
        Ok(ledger)
    }

    /// Takes what [`Self::ledger_of`] gave. Stamps show a change that was undone; hashing shows the rest.
    pub async fn changed_since(&self, ledger: &Ledger) -> Result<Vec<PathBuf>, Problem> {
        let top = self.git.folder();
        let (stamped, mut doubted): (Vec<_>, Vec<_>) = ledger.files().partition(|(_, stamp)| stamp.is_some());
        doubted.extend(tokio::task::block_in_place(|| verbatim::in_doubt(top, stamped)));
        let differing = self.differing_among(&doubted.iter().map(|(entry, _)| *entry).collect::<Vec<_>>()).await?;
        let files = doubted.into_iter().filter(|(entry, _)| !entry.is_submodule());
        let touched = Stamps::known(top, files.map(|(entry, stamp)| (entry.path(), stamp.copied()))).touched();
        Ok([differing, touched].concat())
    }

    /// Those of `entries` that git would not store as they are listed.
    pub(super) async fn differing_among(&self, entries: &[Entry<'_>]) -> Result<Vec<PathBuf>, Problem> {
        let size = entries.len().div_ceil(parallel::shares(entries.len(), FEWEST_IN_A_SHARE)).max(1);
        let skipped = self.skipped().await?;
        Ok(try_join_all(entries.chunks(size).map(|share| self.differing_in_share(share, &skipped))).await?.concat())
    }

    async fn differing_in_share(
        &self,
        share: &[Entry<'_>],
        skipped: &HashSet<PathBuf>,
    ) -> Result<Vec<PathBuf>, Problem> {
        let index = ScratchIndex::of_files(&self.git, share, skipped).await?;
        let now = staged(&index.git).await?;
        let now: Vec<Entry> = now.entries().collect();
        Ok(share.iter().filter(|entry| !is_among(entry, &now)).map(|entry| entry.path()).collect())
    }

    pub async fn index_of(&self, tree: &str) -> Result<ScratchIndex, Problem> {
        match self.written_as(tree) {
            Some(written) => ScratchIndex::copy_of(&self.git, &written.index),
            None => ScratchIndex::holding(&self.git, tree).await,
        }
    }

    pub async fn listing_of(&self, tree: &str) -> Result<Listing, Problem> {
        match self.written_as(tree) {
            Some(written) => Ok(written.ledger.listing.clone()),
            None => History::new(self.git.clone()).listing(tree).await,
        }
    }

    fn written_as(&self, tree: &str) -> Option<&Contents> {
        self.written.as_deref().filter(|written| written.tree.as_deref() == Some(tree))
    }

    /// What is there besides the files of `index`. A folder that is ignored as a whole is one entry.
    pub async fn besides(&self, index: &ScratchIndex) -> Result<BTreeSet<PathBuf>, Problem> {
        let (new, ignored) =
            tokio::try_join!(self.others(&index.git, &[]), self.others(&index.git, &["--ignored", "--directory"]))?;
        let all: Vec<PathBuf> = new.into_iter().chain(ignored).collect::<BTreeSet<_>>().into_iter().collect();
        // Git also lists each folder that holds nothing but ignored files.
        let is_parent = |at: usize| all.get(at + 1).is_some_and(|next| next.starts_with(&all[at]));
        Ok((0..all.len()).filter(|at| !is_parent(*at)).map(|at| all[at].clone()).collect())
    }

    /// Those of `paths` that git would not ignore.
    pub async fn not_ignored(&self, mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Problem> {
        let check = self.git.clone().with_env("GIT_LITERAL_PATHSPECS", "0").call([
            "check-ignore",
            "--no-index",
            "-z",
            "--stdin",
        ]);
        let ignored = check.stdin(nul_separated(&paths)).optional_text().await.or_problem()?.unwrap_or_default();
        paths.retain(|path| !ignored.split('\0').any(|it| Path::new(it) == path));
        Ok(paths)
    }

    /// New folders that have a `.git` of their own. Git will not look inside them.
    pub async fn nested_repositories(&self) -> Result<Vec<PathBuf>, Problem> {
        Ok(self.others(&self.git, &[]).await?.into_iter().filter(|path| is_folder(path)).collect())
    }

    async fn others(&self, git: &Git, flags: &[&str]) -> Result<Vec<PathBuf>, Problem> {
        let call = git.call(["ls-files", "--others", "--exclude-standard", "-z"].iter().chain(flags));
        let mut paths = call.paths().await.or_problem()?;
        paths.retain(|path| !is_ours(path) && !self.is_left_out(path) && !self.is_verifier_output(path));
        Ok(paths)
    }

    fn is_left_out(&self, path: &Path) -> bool {
        self.left_out.iter().any(|left_out| path.starts_with(left_out))
    }
}

async fn staged(git: &Git) -> Result<Listing, Problem> {
    git.call(["ls-files", "--stage", "-z"]).bytes().await.map(Listing::new).or_problem()
}

/// The paths that have `skip-worktree` in the index of `git`.
pub(super) async fn marked_to_skip(git: &Git) -> Result<HashSet<PathBuf>, Problem> {
    let listed = git.call(["ls-files", "-t", "-z"]).bytes().await.or_problem()?;
    Ok(listed.split(|byte| *byte == 0).filter_map(|line| line.strip_prefix(b"S ")).map(path_from_bytes).collect())
}

/// Git ends a folder's name with a slash.
fn is_folder(listed: &Path) -> bool {
    listed.as_os_str().as_encoded_bytes().ends_with(b"/")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use elenchos_host::Launcher;

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_file_that_was_missing_or_was_replaced_has_changed_although_its_bytes_are_right() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str| fs::write(folder.path().join(name), "same").unwrap();
        ["kept", "missing", "replaced"].into_iter().for_each(write);
        let git = Git::new(&Launcher::default(), folder.path());
        git.call(["init"]).run().await.unwrap();
        let files = Files::new(git, Vec::new());
        let tree = files.capture().await.unwrap();

        fs::remove_file(folder.path().join("missing")).unwrap();
        let ledger = files.ledger_of(&tree).await.unwrap();
        ["missing", "other"].into_iter().for_each(write);
        fs::rename(folder.path().join("other"), folder.path().join("replaced")).unwrap();
        assert_eq!(files.changed_since(&ledger).await.unwrap(), ["missing", "replaced"].map(Path::new));
    }
}
