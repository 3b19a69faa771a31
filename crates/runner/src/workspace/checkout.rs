//! The user's own checkout. A run never changes its files, index or branches.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_contract::is_of_a_contract;
use elenchos_host::Launcher;
use elenchos_host::git::{Git, path_from_bytes};
use elenchos_verifier::is_verifier_output;

use super::{Files, History, OrProblem, ScratchIndex, Snapshot, Submodule, is_ours, name_some};

#[derive(Clone)]
pub(crate) struct Checkout {
    pub launcher: Launcher,
    pub git: Git,
    /// The project's root, relative to the top.
    pub project: PathBuf,
    /// `None` before the first commit.
    pub head: Option<Snapshot>,
    /// Files that git does not track, and that get into no snapshot and no worktree. Relative to the top.
    pub hidden: Vec<PathBuf>,
    /// The files of the task and its test, which need not be committed. Relative to the top.
    pub contract: Vec<PathBuf>,
}

/// Git with nothing switched on that would make a commit's files differ from the commit.
pub(super) fn plain_git(launcher: &Launcher, folder: &Path) -> Git {
    let settings =
        ["core.sparseCheckout=false", "core.splitIndex=false", "core.safecrlf=false", "submodule.recurse=false"];
    settings.into_iter().fold(Git::new(launcher, folder), Git::with_setting).with_env("GIT_NO_REPLACE_OBJECTS", "1")
}

impl Checkout {
    pub async fn open(launcher: &Launcher, project_root: &Path) -> Result<Self, Problem> {
        let top = Git::new(launcher, project_root).top_level().await.or_problem()?.ok_or_else(|| {
            let message = format!("{} is not in a git repository", project_root.display());
            Problem::new(
                Code::NotARepository,
                message,
                "run `git init` and commit, or use `elenchos test`, which needs no git",
            )
        })?;
        let project = elenchos_base::paths::relative_within(&top, project_root).unwrap_or_default();
        let git = plain_git(launcher, &top);
        let head = History::new(git.clone()).lookup("HEAD").await?;
        Ok(Self { launcher: launcher.clone(), git, project, head, hidden: Vec::new(), contract: Vec::new() })
    }

    pub fn top(&self) -> &Path {
        self.git.folder()
    }

    /// The twin of the project's root in a copy of the repository at `top`.
    pub fn project_in(&self, top: &Path) -> PathBuf {
        top.join(&self.project).components().collect()
    }

    pub fn history(&self) -> History {
        History::new(self.git.clone())
    }

    pub fn files(&self) -> Files {
        Files::of_checkout(self.git.clone(), self.hidden.clone())
    }

    /// The tree of the files as they are. `None` if a submodule has edits, which no tree holds.
    pub async fn whole_tree(&self) -> Result<Option<String>, Problem> {
        let tree = self.files().capture().await?;
        for submodule in Submodule::all_of(self, &tree).await? {
            if !submodule.edits().await?.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(tree))
    }

    /// Source files that no snapshot holds, and that are not among the `carried` paths.
    pub async fn ignored_sources(&self, carried: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
        let mut found = super::ignored::ignored_sources(&self.git, &[carried, &self.hidden].concat()).await?;
        found.retain(|path| path.starts_with(&self.project));
        Ok(found)
    }

    /// `snapshot` with the files of the contract as the user has them.
    pub async fn with_contract(&self, snapshot: &Snapshot, message: &str) -> Result<Snapshot, Problem> {
        let history = self.history();
        let changes = history.changes(&snapshot.tree, &self.files().capture().await?).await?;
        let own = changes.iter().filter(|change| self.contract.contains(&change.path));
        let index = ScratchIndex::holding(&self.git, &snapshot.tree).await?;
        index.set(own.map(|it| (&*it.mode, &*it.object, &it.path))).await?;
        history.commit(index.write_tree().await?, Some(snapshot), message).await
    }

    pub async fn has_uncommitted_contract(&self) -> Result<bool, Problem> {
        let paths = self.contract.iter().map(|path| path.as_os_str().to_owned());
        let words = ["status", "--porcelain", "--untracked-files=all", "--"].map(Into::into).into_iter().chain(paths);
        Ok(!self.contract.is_empty() && !self.git.call(words).bytes().await.or_problem()?.is_empty())
    }

    /// HEAD, provided that the files are just what it holds, apart from contracts.
    pub async fn clean_head(&self) -> Result<Snapshot, Problem> {
        let head = self.head.clone().ok_or_else(|| {
            Problem::new(Code::NoCommits, "the repository has no commit to start from", "commit the project")
        })?;
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let status = Git::new(&self.launcher, self.top()).call(status).bytes().await.or_problem()?;
        let dirty: Vec<PathBuf> = status
            .split(|byte| *byte == 0)
            .filter_map(|line| Some((line.starts_with(b"??"), path_from_bytes(line.get("XY ".len()..)?))))
            // That of another task is no part of this run.
            .filter(|(is_new, path)| {
                !(self.contract.contains(path) || (*is_new && is_of_a_contract(&self.top().join(path))))
            })
            .map(|(_, path)| path)
            .filter(|path| !is_ours(path) && !is_verifier_output(self.top(), path) && !self.hidden.contains(path))
            .collect();
        if dirty.is_empty() {
            return Ok(head);
        }
        Err(Problem::new(
            Code::DirtyTree,
            format!("the working tree has uncommitted changes: {}", name_some(&dirty)),
            "commit or stash them, or pass --include-dirty to start from the files as they are",
        ))
    }
}
