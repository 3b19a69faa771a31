//! The detached worktree in which the agent works and the application runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem, paths};
use elenchos_evidence::{RunId, storage_problem};
use elenchos_host::Launcher;
use elenchos_host::git::{Git, GitError};
use elenchos_project::WorkspaceSettings;
use tokio_util::sync::CancellationToken;

use super::carry::{Carried, remove};
use super::checkout::plain_git;
use super::contents::Contents;
use super::conversions::Conversions;
use super::ledger::{Ground, Ledger, Trust};
use super::links::BehindLinks;
use super::listing::Entry;
use super::private_git::{self, Template};
use super::spares::{self, Knowledge, Spares};
use super::{BuildCaches, Checkout, Files, History, OrProblem, ScratchIndex, Snapshot, Stamps, Submodule};

/// What a run has a further worktree for, beside the one that is named after it. None holds anyone's work.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Proof,
    Gates,
}

impl Purpose {
    pub const ALL: [Self; 2] = [Self::Proof, Self::Gates];

    pub fn worktree_name(self, id: &RunId) -> String {
        match self {
            Self::Proof => format!("{id}.proof"),
            Self::Gates => format!("{id}.gates"),
        }
    }
}

pub(crate) struct Worktree {
    /// Bound to the worktree's entry in the user's repository. Its `.git` file leads to a throwaway one instead.
    git: Git,
    git_folder: PathBuf,
    template: Template,
    /// Ours alone; holds the worktree and its private folder.
    holder: PathBuf,
    carried: Carried,
    conversions: Conversions,
    /// Those of a folder that git has made.
    permissions: fs::Permissions,
    /// Where the files come from and go to, if they are reused.
    spares: Option<Spares>,
    build_caches: Option<BuildCaches>,
    /// Of the stamps in `contents`.
    trust: Trust,
    /// These three are as the last [`Self::restore`] left them.
    contents: Arc<Contents>,
    behind_links: BehindLinks,
    in_submodules: Stamps,
}

impl Worktree {
    /// Registers a worktree, to be filled by [`Self::restore`].
    ///
    /// It lies outside the checkout, so that no tool finds the checkout's modules or settings by searching upwards.
    pub async fn create(
        checkout: &Checkout,
        name: &str,
        start: &Snapshot,
        settings: &WorkspaceSettings,
    ) -> Result<Self, Problem> {
        let cache = paths::cache_folder().ok_or_else(|| {
            Problem::new(Code::StorageFailed, "there is no cache folder for worktrees", "set ELENCHOS_HOME to a folder")
        })?;
        let holder = cache.join("workspaces").join(name);
        let holder = paths::create_private_folder(&holder)
            .and_then(|()| holder.canonical())
            .map_err(|error| storage_problem(&holder, error))?;
        let worktree = Self::register(checkout, holder.clone(), start, settings).await;
        if worktree.is_err() {
            let _ = paths::remove_tree(&holder);
        }
        worktree
    }

    async fn register(
        checkout: &Checkout,
        holder: PathBuf,
        start: &Snapshot,
        settings: &WorkspaceSettings,
    ) -> Result<Self, Problem> {
        let top = holder.join(spares::FILES);
        let carried = Carried::find(checkout, &start.tree, &settings.carry, &top).await?;
        add_worktree(&checkout.git, &top, start).await?;
        let permissions = fs::metadata(&top).map_err(|error| storage_problem(&top, error))?.permissions();
        let git = plain_git(&checkout.launcher, &top);
        let git_folder = git.call(["rev-parse", "--absolute-git-dir"]).path().await.or_problem()?;
        let git = git.with_env("GIT_DIR", &git_folder).with_env("GIT_WORK_TREE", &top);
        let (conversions, template) = tokio::try_join!(Conversions::read(&git), Template::read(&git))?;
        let spares = Spares::of(checkout.top()).filter(|_| settings.reuse);
        let (trust, contents, behind_links, in_submodules) = Default::default();
        let mut worktree = Self {
            git,
            git_folder,
            template,
            holder,
            carried,
            conversions,
            permissions,
            spares,
            build_caches: BuildCaches::of(checkout.top()).filter(|_| settings.reuse),
            trust,
            contents,
            behind_links,
            in_submodules,
        };
        worktree.take_spare().map_err(|error| storage_problem(&top, error))?;
        Ok(worktree)
    }

    fn take_spare(&mut self) -> io::Result<()> {
        let place = self.holder.join("spare");
        let Some(knowledge) = self.spares.as_ref().and_then(|it| it.take(&place, &self.terms())) else { return Ok(()) };
        paths::remove_tree(self.top())?;
        fs::rename(place.join(spares::FILES), self.top())?;
        fs::set_permissions(self.top(), self.permissions.clone())?;
        self.carried.inherit(knowledge.copies);
        self.contents = Arc::new(knowledge.contents);
        Ok(())
    }

    /// What decides how a tree is written out, besides the tree.
    fn terms(&self) -> String {
        format!("{} {:?}", self.conversions.digest(), self.permissions)
    }

    pub fn top(&self) -> &Path {
        self.git.folder()
    }

    pub fn carried(&self) -> &[PathBuf] {
        &self.carried.paths
    }

    /// Those carried files that may hold settings.
    pub fn carried_settings(&self) -> Vec<PathBuf> {
        self.carried.settings_files()
    }

    /// For what its processes need besides their files. [`Self::restore`] empties it.
    pub fn private_folder(&self) -> PathBuf {
        private_git::private_folder(self.top())
    }

    /// The files that git writes when one of its processes moves HEAD.
    pub fn private_head_files(&self) -> Vec<PathBuf> {
        ["HEAD", "logs/HEAD"].map(|name| private_git::repository_of(self.top()).join(name)).into()
    }

    /// Brings in the compilers' caches of earlier verifications, just after [`Self::restore`].
    pub fn borrow_build_caches(&mut self) {
        if let Some(caches) = &mut self.build_caches {
            let (top, listing) = (self.git.folder(), &self.contents.ledger.listing);
            tokio::task::block_in_place(|| caches.lend(top, listing, self.carried.dependencies_stamp()));
        }
    }

    /// Takes them out again once the application has ended, so that no agent ever has them.
    pub fn return_build_caches(&mut self) {
        tokio::task::block_in_place(|| self.build_caches.iter_mut().for_each(BuildCaches::take_back));
    }

    /// Source files that no snapshot will hold.
    pub async fn ignored_sources(&self) -> Result<Vec<PathBuf>, Problem> {
        super::ignored::ignored_sources(&self.git, self.carried()).await
    }

    pub fn files(&self) -> Files {
        Files::new(self.git.clone(), self.carried.paths.clone()).knowing(&self.contents)
    }

    /// An index of `tree` for the checkout's git, which works whatever has become of the worktree.
    pub async fn index_for(&self, checkout: &Checkout, tree: &str) -> Result<ScratchIndex, Problem> {
        checkout.files().knowing(&self.contents).index_of(tree).await
    }

    pub fn history(&self) -> History {
        History::new(self.git.clone())
    }

    /// Commits the files as they are, after the agent's own commits if those follow from `base`.
    ///
    /// Nothing may run in the worktree between this and the next [`Self::restore`].
    pub async fn snapshot(&mut self, base: &Snapshot, previous: &Snapshot, message: &str) -> Result<Snapshot, Problem> {
        let others = self.survey().ok();
        self.trust = if others.is_some() { Trust::JustCompared } else { Trust::MayBeStale };
        let intact = others.map(|others| self.contents.ledger.intact(&others)).unwrap_or_default();
        commit_files(self.top(), self.files(), &intact, self.history(), [base, previous], message).await
    }

    /// For when something has run that may rewrite a file with the same content.
    pub fn forget_touched(&mut self) -> Result<(), Problem> {
        self.survey().map(drop).map_err(|error| storage_problem(self.top(), error))
    }

    fn survey(&mut self) -> io::Result<Vec<PathBuf>> {
        let ground = Ground { top: self.git.folder(), permissions: &self.permissions, spared: &self.carried_in_full() };
        tokio::task::block_in_place(|| Arc::make_mut(&mut self.contents).ledger.survey(ground, Trust::MayBeStale))
    }

    /// Takes over the commits that the `agent`'s processes made after `start`.
    pub async fn adopt_commits(&self, agent: &Launcher, start: &Snapshot) -> Result<(), Problem> {
        private_git::adopt_commits(&self.git, agent, start).await
    }

    /// Files of submodules that were touched since the last [`Self::restore`]. No snapshot can hold them.
    pub fn touched_in_submodules(&self) -> Vec<PathBuf> {
        self.in_submodules.touched()
    }

    /// What [`Self::require_surroundings_unchanged`] cannot notice, if anything.
    pub fn unwatched(&self) -> Option<String> {
        self.behind_links.caveat()
    }

    /// Fails if something outside the worktree, which the next restore cannot undo, now decides what runs.
    pub async fn require_surroundings_unchanged(&self) -> Result<(), Problem> {
        self.behind_links.require_untouched()?;
        self.conversions.require_unchanged(&self.git).await
    }

    /// Leaves the files of `snapshot`, the carried paths as the user has them, and nothing else.
    pub async fn restore(
        &mut self,
        checkout: &Checkout,
        snapshot: &Snapshot,
        cancel: &CancellationToken,
    ) -> Result<(), Problem> {
        let (top, history) = (self.top().to_owned(), self.history());
        let unwritable = |error| storage_problem(&top, error);
        let ((), listing) =
            tokio::try_join!(self.conversions.require_unchanged(&self.git), history.listing(&snapshot.tree))?;
        let submodules = Submodule::all_in(checkout, &listing).await?;
        // Taken out, so that a restore which fails half way vouches for nothing.
        let Contents { ledger, index, .. } = self.take_contents();
        let mut contents = Contents { tree: None, ledger: ledger.moved_to(listing), index };
        tokio::task::block_in_place(|| self.sweep(&mut contents.ledger, &self.carried_in_full()))
            .map_err(unwritable)?;
        self.remove_stale_locks().map_err(unwritable)?;
        contents.fill(&self.git, &self.git_folder, &snapshot.tree, self.conversions.apply_to_any_tree()).await?;
        history.set_ref("HEAD", snapshot).await?;
        let index = fs::read(self.git_folder.join("index")).map_err(unwritable)?;
        self.template.create(&top, snapshot, &index).map_err(unwritable)?;
        let mut in_submodules = Vec::new();
        for submodule in submodules {
            submodule.fill(checkout, &top).await?;
            in_submodules.extend(submodule.files().await?);
        }
        self.in_submodules = Stamps::take(&top, in_submodules);
        tokio::task::block_in_place(|| self.carried.refresh(cancel))?;
        self.behind_links = BehindLinks::watch(&top, &contents.ledger.listing);
        contents.forget_too_recent(&self.holder);
        self.contents = Arc::new(contents);
        Ok(())
    }

    fn take_contents(&mut self) -> Contents {
        Arc::unwrap_or_clone(std::mem::take(&mut self.contents))
    }

    fn carried_in_full(&self) -> Vec<PathBuf> {
        self.carried().iter().map(|path| self.top().join(path)).collect()
    }

    /// Leaves only `spared`, and the files that are intact.
    fn sweep(&mut self, ledger: &mut Ledger, spared: &[PathBuf]) -> io::Result<()> {
        let trust = std::mem::take(&mut self.trust);
        ledger.sweep(Ground { top: self.top(), permissions: &self.permissions, spared }, trust)?;
        if !fs::symlink_metadata(&self.holder)?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        // Tools that search upwards would find what was left beside the worktree.
        let beside: Vec<PathBuf> = fs::read_dir(&self.holder)?.map(|it| Ok(it?.path())).collect::<io::Result<_>>()?;
        beside.iter().filter(|path| *path != self.top()).try_for_each(|path| remove(path))
    }

    fn remove_stale_locks(&self) -> io::Result<()> {
        ["index.lock", "HEAD.lock"].iter().try_for_each(|stale| remove(&self.git_folder.join(stale)))
    }

    /// Leaves it to the user, as an ordinary worktree of their repository.
    pub fn hand_over(self) -> io::Result<()> {
        private_git::point_at(self.top(), &self.git_folder)
    }

    /// As [`Self::remove`], but the files that are worth it are kept for a later run.
    pub fn release(mut self) -> io::Result<()> {
        // If this fails, they are removed with the rest.
        let _ = tokio::task::block_in_place(|| self.leave_spare());
        self.remove()
    }

    fn leave_spare(&mut self) -> io::Result<()> {
        let (mut contents, copies) = (self.take_contents(), self.carried.copies());
        let is_worth_it = contents.ledger.count() + copies.len() >= spares::FEWEST_FILES;
        let Some(spares) = self.spares.take().filter(|_| is_worth_it) else { return Ok(()) };
        // A carried file, unlike a folder, is likely to hold secrets.
        let folders: Vec<PathBuf> = self.carried_in_full().into_iter().filter(|path| path.is_dir()).collect();
        self.sweep(&mut contents.ledger, &folders)?;
        spares.leave(&self.holder, Knowledge { contents, copies }, self.terms())
    }

    pub fn remove(self) -> io::Result<()> {
        // `git worktree prune` would also forget the user's own worktrees on a disk that is not mounted.
        tokio::task::block_in_place(|| paths::remove_tree(&self.holder))?;
        paths::remove_tree(&self.git_folder)?;
        self.build_caches.iter().try_for_each(BuildCaches::remove_bound)
    }
}

/// Git reads the entries of all worktrees as it adds one, and gives up on any that another run is writing or removing.
async fn add_worktree(git: &Git, top: &Path, start: &Snapshot) -> Result<(), Problem> {
    let add = || git.call(["worktree", "add", "--detach", "--no-checkout"]).arg(top).arg(&start.commit).run();
    for pause in [20, 50, 100, 200, 400] {
        match add().await {
            Err(GitError::Failed { stderr, .. }) if stderr.contains("worktrees") => {
                tokio::time::sleep(Duration::from_millis(pause)).await;
            }
            result => return result.or_problem(),
        }
    }
    add().await.or_problem()
}

/// The work of [`Worktree::snapshot`], which a worktree whose run was killed needs too.
pub(super) async fn commit_files(
    top: &Path,
    files: Files,
    intact: &[Entry<'_>],
    history: History,
    [base, previous]: [&Snapshot; 2],
    message: &str,
) -> Result<Snapshot, Problem> {
    let parent = async {
        Ok(match history.lookup("HEAD").await? {
            Some(head) if history.descends(&head, base).await? => head,
            _ => previous.clone(),
        })
    };
    let (tracked, (), parent) =
        tokio::try_join!(files.store_tracked(intact), dissolve_repositories(top, &files), parent)?;
    history.commit(files.store_new(tracked).await?, Some(&parent), message).await
}

/// Project generators run `git init` in the folders that they make, whose files would then be left out.
async fn dissolve_repositories(top: &Path, files: &Files) -> Result<(), Problem> {
    while let nested @ [_, ..] = &files.nested_repositories().await?[..] {
        for git_folder in nested.iter().map(|folder| top.join(folder).join(".git")) {
            let removed = fs::symlink_metadata(&git_folder).and_then(|_| remove(&git_folder));
            removed.map_err(|error| storage_problem(&git_folder, error))?;
        }
    }
    Ok(())
}
