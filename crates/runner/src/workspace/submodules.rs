//! Submodules, read from the objects that the user's checkout has. Nothing is fetched, and nothing is written there.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_host::git::Git;

use super::checkout::plain_git;
use super::{Checkout, Files, History, Listing, OrProblem, ScratchIndex};

pub(crate) struct Submodule {
    /// From the top of the outermost repository.
    pub path: PathBuf,
    tree: String,
    /// Run in the checkout's copy of it.
    pub(super) git: Git,
}

impl Submodule {
    /// Those of `tree` that the user has checked out, each before the ones inside it.
    pub async fn all_of(checkout: &Checkout, tree: &str) -> Result<Vec<Self>, Problem> {
        Self::all_in(checkout, &checkout.history().folders(tree).await?).await
    }

    /// As [`Self::all_of`], for a tree that has been listed.
    pub async fn all_in(checkout: &Checkout, listing: &Listing) -> Result<Vec<Self>, Problem> {
        let mut found = Vec::new();
        let mut pending = vec![(PathBuf::new(), listing.clone())];
        while let Some((parent, listing)) = pending.pop() {
            for link in listing.entries().filter(|entry| entry.is_submodule()) {
                let (path, commit) = (parent.join(link.path()), link.object());
                if !checkout.top().join(&path).join(".git").exists() {
                    continue;
                }
                let git = plain_git(&checkout.launcher, &checkout.top().join(&path)).with_env("GIT_NO_LAZY_FETCH", "1");
                let history = History::new(git.clone());
                let tree = history.lookup(&commit).await?.ok_or_else(|| missing(&path, &commit))?.tree;
                pending.push((path.clone(), history.folders(&tree).await?));
                found.push(Self { path, tree, git });
            }
        }
        Ok(found)
    }

    /// Writes its files below `top`. They get no `.git`, through which the user's copy could be altered.
    pub(super) async fn fill(&self, checkout: &Checkout, top: &Path) -> Result<(), Problem> {
        let git_folder = self.git.call(["rev-parse", "--absolute-git-dir"]).path().await.or_problem()?;
        let folder = top.join(&self.path);
        let git = plain_git(&checkout.launcher, &folder).with_env("GIT_DIR", git_folder);
        let index = ScratchIndex::holding(&git.with_env("GIT_WORK_TREE", &folder), &self.tree).await?;
        index.git.call(["checkout-index", "--all", "--force"]).run().await.or_problem()
    }

    /// From the top of the outermost repository.
    pub async fn files(&self) -> Result<Vec<PathBuf>, Problem> {
        let listing = History::new(self.git.clone()).listing(&self.tree).await?;
        Ok(listing.files().map(|file| self.path.join(file)).collect())
    }

    /// The tracked files in the user's copy that are not as its commit has them.
    pub async fn edits(&self) -> Result<Vec<PathBuf>, Problem> {
        let listing = History::new(self.git.clone()).listing(&self.tree).await?;
        let edited = Files::of_checkout(self.git.clone(), Vec::new()).differing_from(&listing).await?;
        Ok(edited.into_iter().map(|file| self.path.join(file)).collect())
    }
}

fn missing(path: &Path, commit: &str) -> Problem {
    let message = format!("your copy of the submodule {} does not have the commit {commit}", path.display());
    Problem::new(Code::SubmoduleMissing, message, "run `git fetch` in that submodule; Elenchos fetches nothing")
}
