//! The repository that the agent and the application find behind their worktree's `.git`.
//!
//! It is a throwaway that borrows the user's objects, so git works in full and alters nothing of theirs. Since a
//! process can put anything in it, only a git that is as confined as that process ever opens it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;
use elenchos_host::git::{Git, GitError};

use super::checkout::plain_git;
use super::{History, OrProblem, Snapshot};

/// Lies beside a worktree, for what its processes need besides their files.
const PRIVATE_FOLDER: &str = "private";
const SHARED_FILES: [&str; 3] = ["shallow", "info/exclude", "info/attributes"];
/// What would need the user's keys, or outlive the process, is off.
const OVERRIDES: &str = "[core]\nbare = false\nfsmonitor = false\nsparseCheckout = false\nsplitIndex = false\n\
                         [commit]\ngpgSign = false\n[tag]\ngpgSign = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn private_folder(top: &Path) -> PathBuf {
    top.with_file_name(PRIVATE_FOLDER)
}

pub(super) fn repository_of(top: &Path) -> PathBuf {
    private_folder(top).join("git")
}

/// Makes `repository` the one that git finds in the worktree at `top`.
pub(super) fn point_at(top: &Path, repository: &Path) -> io::Result<()> {
    let file = top.join(".git");
    super::carry::remove(&file)?;
    fs::write(file, [b"gitdir: ", repository.as_os_str().as_encoded_bytes(), b"\n"].concat())
}

/// What a throwaway repository takes from the user's.
pub(super) struct Template {
    common: PathBuf,
    refs: Vec<u8>,
    author: String,
}

impl Template {
    pub async fn read(git: &Git) -> Result<Self, Problem> {
        let refs = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        let author = git.clone().with_setting("user.useConfigOnly=true").call(["var", "GIT_AUTHOR_IDENT"]);
        let (common, refs, author) = tokio::try_join!(
            git.call(["rev-parse", "--path-format=absolute", "--git-common-dir"]).path(),
            git.call(refs).bytes(),
            async { Ok(author.text().await.unwrap_or_default()) },
        )
        .or_problem()?;
        Ok(Self { common, refs, author })
    }

    /// For the worktree at `top`, which has no private folder yet, and whose files are those of `head` and `index`.
    pub fn create(&self, top: &Path, head: &Snapshot, index: &[u8]) -> io::Result<()> {
        let (common, private) = (&self.common, repository_of(top));
        ["objects/info", "refs", "info"].iter().try_for_each(|folder| fs::create_dir_all(private.join(folder)))?;
        fs::write(private.join("objects/info/alternates"), common.join("objects").as_os_str().as_encoded_bytes())?;
        fs::write(private.join("HEAD"), format!("{}\n", head.commit))?;
        fs::write(private.join("packed-refs"), &self.refs)?;
        fs::write(private.join("config"), self.config(&head.commit))?;
        fs::write(private.join("index"), index)?;
        let mut shared = SHARED_FILES.iter().filter(|name| common.join(name).is_file());
        shared.try_for_each(|name| fs::copy(common.join(name), private.join(name)).map(drop))?;
        point_at(top, &private)
    }

    /// The user's identity is spelt out, since a container lacks their global settings.
    fn config(&self, head: &str) -> String {
        const SHA256_LENGTH: usize = 64;
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
        let identity = self.author.split_once('>').and_then(|(who, _)| who.split_once(" <"));
        let (name, email) = identity.unwrap_or(("Elenchos", "elenchos@localhost"));
        format!(
            "[include]\npath = {}\n[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {}\n\
             [user]\nname = {}\nemail = {}\n{OVERRIDES}",
            quoted(&self.common.join("config").to_string_lossy()),
            if head.len() == SHA256_LENGTH { "sha256" } else { "sha1" },
            quoted(name),
            quoted(email),
        )
    }
}

/// Brings over what the `agent`'s processes committed and staged after `start`, as a fetch would: in a pack that is
/// checked. `git` is ours, bound to the worktree.
pub(super) async fn adopt_commits(git: &Git, agent: &Launcher, start: &Snapshot) -> Result<(), Problem> {
    let (top, private) = (git.folder(), repository_of(git.folder()));
    if !private.is_dir() {
        return Ok(());
    }
    let theirs = plain_git(agent, top).with_env("GIT_DIR", private).with_env("GIT_WORK_TREE", top);
    let export = async {
        let (head, staged) =
            tokio::join!(theirs.call(["rev-parse", "--verify", "HEAD"]).text(), theirs.call(["write-tree"]).text());
        // An index with a conflict in it has no tree.
        let (head, staged) = match (head, staged.ok()) {
            (Err(GitError::NotInstalled), _) => return Ok(None),
            (Ok(head), staged) if head == start.commit && staged.iter().all(|it| *it == start.tree) => return Ok(None),
            (head, staged) => (head?, staged),
        };
        let wanted = format!("{head}\n{}\n^{}\n", staged.as_ref().unwrap_or(&head), start.commit);
        let pack = theirs.call(["pack-objects", "--revs", "--local", "--stdout", "--quiet"]);
        Ok(Some((pack.stdin(wanted).bytes().await?, head, staged)))
    };
    let late = |_| Problem::new(Code::GitFailed, "git did not answer in time", "try again");
    let Some((pack, head, staged)) = tokio::time::timeout(PATIENCE, export).await.map_err(late)?.or_problem()? else {
        return Ok(());
    };
    git.call(["unpack-objects", "--strict", "-q"]).stdin(pack).run().await.or_problem()?;
    let history = History::new(git.clone());
    let Some(head) = history.lookup(&head).await? else { return Ok(()) };
    // A file that git ignores is part of the work once it has been staged.
    git.call(["read-tree", "--", staged.as_ref().unwrap_or(&head.tree)]).run().await.or_problem()?;
    history.set_ref("HEAD", &head).await
}
