//! What is left of a worktree whose run is over. Any part of it may be missing.

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::paths::Canonical;
use elenchos_base::{Problem, paths};
use elenchos_evidence::{RunId, storage_problem};
use elenchos_host::git::{Git, path_from_bytes};
use elenchos_host::{Launcher, leftovers};

use super::checkout::plain_git;
use super::private_git;
use super::worktree::commit_files;
use super::{Checkout, Files, History, OrProblem, Purpose, Snapshot};

pub(crate) struct Remains {
    /// The folder that is named after the run, and holds the worktree.
    pub holder: Option<PathBuf>,
    /// The worktree's top, and its entry in the repository.
    registered: Option<(PathBuf, PathBuf)>,
}

impl Remains {
    /// The repository is asked first, since the run may have had another `ELENCHOS_HOME`.
    pub async fn find(checkout: Option<&Checkout>, name: &str) -> Result<Self, Problem> {
        let place = Path::new("workspaces").join(name);
        let mut registered = None;
        if let Some(checkout) = checkout {
            let common = checkout.git.call(["rev-parse", "--git-common-dir"]).path().await.or_problem()?;
            let entries = fs::read_dir(checkout.top().join(common).join("worktrees")).into_iter().flatten().flatten();
            registered = entries
                .filter_map(|entry| Some((top_of(&entry.path())?, entry.path())))
                .find(|(top, _)| top.parent().is_some_and(|holder| holder.ends_with(name)));
        }
        let holder = registered.as_ref().and_then(|(top, _)| top.parent().map(Path::to_owned));
        let holder = holder.or_else(|| Some(paths::cache_folder()?.join(place)));
        Ok(Self { holder: holder.and_then(|holder| holder.canonical().ok()), registered })
    }

    pub async fn remove_side_worktrees(checkout: Option<&Checkout>, id: &RunId) -> Result<(), Problem> {
        for name in Purpose::ALL.map(|purpose| purpose.worktree_name(id)) {
            if let Some(holder) = Self::find(checkout, &name).await?.holder {
                leftovers::await_folder(&holder).await;
            }
            Self::find(checkout, &name).await?.remove()?;
        }
        Ok(())
    }

    /// As `Worktree::adopt_commits`.
    pub async fn adopt_commits(&self, checkout: &Checkout, agent: &Launcher, start: &Snapshot) -> Result<(), Problem> {
        let Some(git) = self.git(checkout) else { return Ok(()) };
        private_git::adopt_commits(&git, agent, start).await
    }

    fn git(&self, checkout: &Checkout) -> Option<Git> {
        let (top, entry) = self.registered.as_ref().filter(|(top, _)| top.is_dir())?;
        Some(plain_git(&checkout.launcher, top).with_env("GIT_DIR", entry).with_env("GIT_WORK_TREE", top))
    }

    /// Commits the files as `Worktree::snapshot` would. `None` if they are gone, or the repository has forgotten them.
    pub async fn snapshot(
        &self,
        checkout: &Checkout,
        carried: &[PathBuf],
        base_and_previous: [&Snapshot; 2],
        message: &str,
    ) -> Result<Option<Snapshot>, Problem> {
        let Some(git) = self.git(checkout) else { return Ok(None) };
        let (files, history) = (Files::new(git.clone(), carried.to_vec()), History::new(git.clone()));
        commit_files(git.folder(), files, &[], history, base_and_previous, message).await.map(Some)
    }

    /// As `Worktree::hand_over`.
    pub fn hand_over(&self) -> Result<(), Problem> {
        let Some((top, entry)) = self.registered.as_ref().filter(|(top, _)| top.is_dir()) else { return Ok(()) };
        private_git::point_at(top, entry).map_err(|error| storage_problem(top, error))
    }

    pub fn remove(&self) -> Result<(), Problem> {
        let mut folders = self.holder.iter().chain(self.registered.iter().map(|(_, entry)| entry));
        let remove = |folder: &PathBuf| paths::remove_tree(folder).map_err(|error| storage_problem(folder, error));
        tokio::task::block_in_place(|| folders.try_for_each(remove))
    }
}

fn top_of(entry: &Path) -> Option<PathBuf> {
    let git_file = entry.join(path_from_bytes(fs::read(entry.join("gitdir")).ok()?.trim_ascii_end()));
    paths::resolve(git_file.parent()?).ok()
}
