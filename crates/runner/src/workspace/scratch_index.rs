//! Git with a temporary index, which leaves the real one alone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use elenchos_base::Problem;
use elenchos_evidence::storage_problem;
use elenchos_host::git::Git;
use elenchos_host::scratch::Scratch;

use super::listing::{Entry, index_info, names};
use super::{OrProblem, nul_separated};

const FILE: &str = "index";

pub(crate) struct ScratchIndex {
    pub git: Git,
    folder: Scratch,
}

impl ScratchIndex {
    pub fn empty(git: &Git) -> Result<Self, Problem> {
        let folder = Scratch::new().map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
        let git = git.clone().with_env("GIT_INDEX_FILE", folder.path().join(FILE));
        Ok(Self { git: git.with_setting("index.skipHash=true"), folder })
    }

    pub(super) fn copy_of(git: &Git, bytes: &[u8]) -> Result<Self, Problem> {
        let index = Self::empty(git)?;
        let path = index.folder.path().join(FILE);
        fs::write(&path, bytes).map_err(|error| storage_problem(&path, error))?;
        Ok(index)
    }

    pub async fn holding(git: &Git, tree: &str) -> Result<Self, Problem> {
        let index = Self::empty(git)?;
        index.git.call(["read-tree", tree]).run().await.or_problem()?;
        Ok(index)
    }

    /// For commands that do not depend on whether the files in the index have changed.
    fn unconcerned_git(&self) -> &Git {
        // It only saves time, and a new index has no file yet.
        let _ = postdate(&self.folder.path().join(FILE));
        &self.git
    }

    pub async fn write_tree(&self) -> Result<String, Problem> {
        self.unconcerned_git().call(["write-tree"]).text().await.or_problem()
    }

    /// Holds the files of `entries` as they are now. Those that are `skipped` stay as they are listed.
    pub(super) async fn of_files(
        git: &Git,
        entries: &[Entry<'_>],
        skipped: &HashSet<PathBuf>,
    ) -> Result<Self, Problem> {
        let index = Self::empty(git)?;
        if entries.is_empty() {
            return Ok(index);
        }
        index.enter(entries).await?;
        let (absent, present): (Vec<Entry>, Vec<Entry>) =
            entries.iter().partition(|entry| !skipped.is_empty() && skipped.contains(&entry.path()));
        // With the flag, git also reads a `.gitattributes` or `.gitignore` among them from the index.
        index.update("--skip-worktree", names(absent)).await?;
        // `add` is kept out of submodules. It would run `git status` there, and so the filters of whatever `.git` it found.
        let links = names(present.into_iter().filter(|entry| entry.is_submodule()));
        index.update("--assume-unchanged", links.clone()).await?;
        index.git.call(["add", "--update"]).run().await.or_problem()?;
        index.update("--no-assume-unchanged", links.clone()).await?;
        index.update("--remove", links).await?;
        Ok(index)
    }

    /// Reads no file.
    pub(super) async fn enter(&self, entries: &[Entry<'_>]) -> Result<(), Problem> {
        if entries.is_empty() {
            return Ok(());
        }
        self.unconcerned_git()
            .call(["update-index", "-z", "--index-info"])
            .stdin(index_info(entries))
            .run()
            .await
            .or_problem()
    }

    /// Gives each path a mode and an object, and reads no file. A mode of zeros removes the path.
    pub async fn set<'a>(&self, files: impl Iterator<Item = (&'a str, &'a str, &'a PathBuf)>) -> Result<(), Problem> {
        let mut info = Vec::new();
        for (mode, object, path) in files {
            info.extend(format!("{mode} {object}\t").bytes().chain(nul_separated([path])));
        }
        self.unconcerned_git().call(["update-index", "-z", "--index-info"]).stdin(info).run().await.or_problem()
    }

    pub async fn marked_to_skip(&self) -> Result<HashSet<PathBuf>, Problem> {
        super::files::marked_to_skip(&self.git).await
    }

    /// Hashes files that it does not hold yet.
    pub(super) async fn add_new(&self, names: Vec<u8>) -> Result<(), Problem> {
        if names.is_empty() {
            return Ok(());
        }
        let add = self.unconcerned_git().call(["update-index", "--add", "--remove", "-z", "--stdin"]);
        add.stdin(names).run().await.or_problem()
    }

    async fn update(&self, flag: &str, input: Vec<u8>) -> Result<(), Problem> {
        if input.is_empty() {
            return Ok(());
        }
        self.git.call(["update-index", flag, "-z", "--stdin"]).stdin(input).run().await.or_problem()
    }
}

/// Whenever git writes an index, it reads each file that is no older than the index was, which takes long just after a
/// checkout. This spares it that.
pub(super) fn postdate(index: &Path) -> io::Result<()> {
    fs::File::options().write(true).open(index)?.set_modified(SystemTime::now() + Duration::from_secs(2))
}
