//! Commits and trees in the repository's object store.

use std::path::{Path, PathBuf};

use elenchos_base::{Problem, sha256_hex};
use elenchos_evidence::Revision;
use elenchos_host::git::{Call, Git, path_from_bytes};

use super::OrProblem;
use super::listing::Listing;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Snapshot {
    pub commit: String,
    pub tree: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Whether nothing was at its path before.
    pub is_new: bool,
    /// The new mode, as git writes it, and the new content's object id. Both are zeros for what was deleted.
    pub mode: String,
    pub object: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    File,
    Symlink,
    Submodule,
    Deleted,
}

pub(crate) struct History {
    pub(super) git: Git,
}

impl History {
    pub(super) fn new(git: Git) -> Self {
        Self { git }
    }

    pub async fn lookup(&self, revision: &str) -> Result<Option<Snapshot>, Problem> {
        let Some(commit) = self.object(&format!("{revision}^{{commit}}")).await? else { return Ok(None) };
        Ok(self.object(&format!("{commit}^{{tree}}")).await?.map(|tree| Snapshot { commit, tree }))
    }

    async fn object(&self, name: &str) -> Result<Option<String>, Problem> {
        self.git.call(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).optional_text().await.or_problem()
    }

    pub async fn descends(&self, later: &Snapshot, earlier: &Snapshot) -> Result<bool, Problem> {
        let call = self.git.call(["merge-base", "--is-ancestor", &earlier.commit, &later.commit]);
        Ok(call.optional_text().await.or_problem()?.is_some())
    }

    /// The last commit that both have, if there is one.
    pub async fn merge_base(&self, one: &Snapshot, other: &Snapshot) -> Result<Option<String>, Problem> {
        self.git.call(["merge-base", &one.commit, &other.commit]).optional_text().await.or_problem()
    }

    /// A commit of `tree` on top of `parent`, or `parent` itself if that holds the same. It needs no identity or key.
    pub async fn commit(&self, tree: String, parent: Option<&Snapshot>, message: &str) -> Result<Snapshot, Problem> {
        if let Some(parent) = parent.filter(|parent| parent.tree == tree) {
            return Ok(parent.clone());
        }
        let mut git = self.git.clone().with_setting("user.useConfigOnly=true");
        for role in ["AUTHOR", "COMMITTER"] {
            if git.call(["var", &format!("GIT_{role}_IDENT")]).run().await.is_err() {
                git = git.with_env(&format!("GIT_{role}_NAME"), "Elenchos");
                git = git.with_env(&format!("GIT_{role}_EMAIL"), "elenchos@localhost");
            }
        }
        let parent = parent.into_iter().flat_map(|parent| ["-p", &parent.commit]);
        let call = git.call(["commit-tree", "--no-gpg-sign", &tree].into_iter().chain(parent));
        let commit = call.stdin(message.replace('\0', "")).text().await.or_problem()?;
        Ok(Snapshot { commit, tree })
    }

    pub async fn set_ref(&self, name: &str, to: &Snapshot) -> Result<(), Problem> {
        self.git.call(["update-ref", "--no-deref", name, &to.commit]).run().await.or_problem()
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>, Problem> {
        Ok(parse_changes(&self.raw_diff(from, to).await?))
    }

    /// The files, links and submodules of `tree`.
    pub async fn listing(&self, tree: &str) -> Result<Listing, Problem> {
        self.git.call(["ls-tree", "-r", "-z", "--full-tree", tree]).bytes().await.map(Listing::new).or_problem()
    }

    /// The folders and submodules of `tree`.
    pub(super) async fn folders(&self, tree: &str) -> Result<Listing, Problem> {
        self.git.call(["ls-tree", "-r", "-d", "-z", "--full-tree", tree]).bytes().await.map(Listing::new).or_problem()
    }

    /// The files that git writes whenever HEAD moves.
    pub async fn head_files(&self) -> Result<[PathBuf; 2], Problem> {
        let folder = self.git.call(["rev-parse", "--absolute-git-dir"]).path().await.or_problem()?;
        Ok(["HEAD", "logs/HEAD"].map(|name| folder.join(name)))
    }

    async fn empty_tree(&self) -> Result<String, Problem> {
        self.git.call(["mktree"]).text().await.or_problem()
    }

    async fn raw_diff(&self, from: &str, to: &str) -> Result<Vec<u8>, Problem> {
        self.diff(from, to).arg("-z").bytes().await.or_problem()
    }

    /// A patch that `git apply` takes, binary files included.
    pub async fn patch(&self, from: &str, to: &str) -> Result<Vec<u8>, Problem> {
        self.diff(from, to).arg("--patch").arg("--binary").arg("--full-index").bytes().await.or_problem()
    }

    /// How the file at `path` differs, without the patch's header.
    pub async fn hunks_of(&self, from: &str, to: &str, path: &Path) -> Result<String, Problem> {
        let patch = self.diff(from, to).arg("--patch").arg("--").arg(path).bytes().await.or_problem()?;
        let patch = String::from_utf8_lossy(&patch);
        Ok(patch.find("\n@@").map(|start| patch[start + 1..].to_owned()).unwrap_or_default())
    }

    /// Whether a line that the regular expression finds was added or removed.
    pub async fn touches(&self, from: &str, to: &str, pattern: &str) -> Result<bool, Problem> {
        Ok(!self.diff(from, to).arg("--name-only").arg(format!("-G{pattern}")).bytes().await.or_problem()?.is_empty())
    }

    /// The old and the new path of each file that was moved.
    pub async fn renames(&self, from: &str, to: &str) -> Result<Vec<[PathBuf; 2]>, Problem> {
        let call = self.diff(from, to).arg("--find-renames").arg("--diff-filter=R").arg("--name-status").arg("-z");
        let listed = call.bytes().await.or_problem()?;
        let fields: Vec<&[u8]> = listed.split(|byte| *byte == 0).collect();
        Ok(fields.chunks_exact(3).map(|it| [path_from_bytes(it[1]), path_from_bytes(it[2])]).collect())
    }

    /// Plumbing, so that no setting of the user's alters the output.
    pub(super) fn diff(&self, from: &str, to: &str) -> Call {
        self.git.call(["diff-tree", "-r", "--no-renames", "--ignore-submodules=none", from, to])
    }

    pub async fn link_target(&self, link: &Change) -> Result<PathBuf, Problem> {
        Ok(path_from_bytes(&self.blob(&link.object).await?))
    }

    pub(super) async fn blob(&self, object: &str) -> Result<Vec<u8>, Problem> {
        self.git.call(["cat-file", "blob", object]).bytes().await.or_problem()
    }

    /// Describes `snapshot`, whose files are at `root`, by how it differs from `base`.
    pub async fn revision(
        &self,
        root: &Path,
        base: Option<&Snapshot>,
        snapshot: &Snapshot,
    ) -> Result<(Revision, Vec<Change>), Problem> {
        let base_tree = match base {
            Some(base) => base.tree.clone(),
            None => self.empty_tree().await?,
        };
        let raw = self.raw_diff(&base_tree, &snapshot.tree).await?;
        let changes = parse_changes(&raw);
        let revision = Revision {
            root: root.to_owned(),
            head: base.map(|base| base.commit.clone()),
            tree_hash: base.map(|base| base.tree.clone()),
            dirty: !changes.is_empty(),
            changed_files: changes.iter().map(|change| change.path.to_string_lossy().into_owned()).collect(),
            diff_hash: sha256_hex(raw),
            commit: snapshot.commit.clone(),
            tree: snapshot.tree.clone(),
        };
        Ok((revision, changes))
    }
}

/// Each change is `:<old mode> <new mode> <old id> <new id> <status>`, then its path, each ended by a NUL.
fn parse_changes(raw: &[u8]) -> Vec<Change> {
    let fields: Vec<&[u8]> = raw.split(|byte| *byte == 0).collect();
    let change = |pair: &[&[u8]]| {
        let header = String::from_utf8_lossy(pair[0]);
        let mut words = header.split(' ');
        let (is_new, mode) = (words.next()? == ":000000", words.next()?);
        let kind = match mode {
            "000000" => ChangeKind::Deleted,
            "120000" => ChangeKind::Symlink,
            "160000" => ChangeKind::Submodule,
            _ => ChangeKind::File,
        };
        Some(Change {
            path: path_from_bytes(pair[1]),
            kind,
            is_new,
            mode: mode.to_owned(),
            object: words.nth(1)?.to_owned(),
        })
    };
    fields.chunks_exact(2).filter_map(change).collect()
}
