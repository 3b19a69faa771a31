//! Hands a verified change to the user: all of it, or nothing.

mod content;
mod filtered;
mod merge;
mod plan;
mod sparse;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod transaction;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use content::Content;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{RunKind, RunRecord, RunState, RunVerdict, judge_run, read_journal};
use elenchos_host::Launcher;
use elenchos_host::git::GitError;
use elenchos_project::Project;
pub(crate) use merge::merged_tree;
use merge::{conflict, with_the_rest};
use plan::{Edit, Plan, failure};
use tokio_util::sync::CancellationToken;
use transaction::Transaction;
pub use transaction::Undone;

use crate::workspace::{Change, ChangeKind, Checkout, OrProblem, ScratchIndex, Snapshot, name_some, nul_separated};

/// A run's change, checked against its record and journal.
pub struct VerifiedChange {
    checkout: Checkout,
    base_tree: String,
    snapshot: Snapshot,
}

pub struct Applied {
    /// Empty if the working tree had the change already.
    pub changed_files: Vec<PathBuf>,
    /// Whether the files are now just those that were verified, with no other change among them.
    pub is_verified_tree: bool,
    /// Copies of replaced files that held more than git stores of them.
    pub kept: Vec<PathBuf>,
}

impl VerifiedChange {
    pub async fn of(launcher: &Launcher, project_root: &Path, record: &RunRecord) -> Result<Self, Problem> {
        let id = &record.id;
        if record.kind != RunKind::Run {
            let message = format!("{id} only checked files that were there already, so it has no change to apply");
            return Err(Problem::new(Code::NothingToApply, message, "name a run that `elenchos run` made"));
        }
        if record.status == RunState::Verified && record.verified_tree.is_none() {
            let message = format!("{id} was verified by Elenchos 0.1, which did not keep the files that it verified");
            let hint = format!("run the task again; `elenchos status {id}` shows what that run left");
            return Err(Problem::new(Code::NothingToApply, message, hint));
        }
        let (RunState::Verified, Some(tree), Some(repository)) =
            (record.status, &record.verified_tree, &record.repository)
        else {
            let hint = match &record.snapshot {
                Some(snapshot) => format!("its unverified work is at {}", snapshot.reference),
                None => format!("`elenchos status {id}` shows what happened"),
            };
            return Err(Problem::new(
                Code::NotVerified,
                format!("{id} has no verified tree: it is {}", record.status),
                hint,
            ));
        };
        let altered = |what: String| Problem::new(Code::RunAltered, what, "run the task again");
        let entries = read_journal(&record.directory).map_err(|error| altered(format!("{id}: {error}")))?;
        if judge_run(&entries) != (RunVerdict::Verified { tree: Some(tree.clone()) }) {
            return Err(altered(format!("the journal of {id} does not match its record")));
        }
        let checkout = Checkout::open(launcher, project_root).await?;
        match checkout.history().lookup(&id.git_ref()).await? {
            Some(snapshot) if snapshot.tree == *tree => {
                Ok(Self { checkout, base_tree: repository.baseline.tree.clone(), snapshot })
            }
            Some(other) => {
                Err(altered(format!("{} holds the tree {}, not the verified {tree}", id.git_ref(), other.tree)))
            }
            None => Err(altered(format!("{} no longer exists", id.git_ref()))),
        }
    }

    pub fn commit(&self) -> &str {
        &self.snapshot.commit
    }

    /// Makes a branch at the verified commit, without switching to it.
    pub async fn to_branch(&self, name: &str) -> Result<(), Problem> {
        match self.checkout.git.call(["branch", "--no-track", "--", name, self.commit()]).run().await {
            Err(GitError::Failed { stderr, .. }) => {
                let cause = stderr.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
                Err(Problem::new(
                    Code::BranchRefused,
                    format!("the branch was not made: {cause}"),
                    "choose another name",
                ))
            }
            result => result.or_problem(),
        }
    }

    /// Merges the change into the working files. The index and HEAD stay as they are. `say` gets news for the user.
    pub async fn to_working_tree(&self, cancel: &CancellationToken, say: impl Fn(&str)) -> Result<Applied, Problem> {
        let transaction = Transaction::of(&self.checkout).await?;
        let waiting = || say("Waiting for another `elenchos apply` in this checkout");
        let _lock = cancel.run_until_cancelled(transaction.lock(waiting)).await.ok_or_else(interrupted)??;
        if let Some(undone) = transaction.recover()? {
            say(&undone.to_string());
        }
        let prepared = cancel.run_until_cancelled(self.prepare(&transaction)).await;
        let (plan, applied) = prepared.unwrap_or_else(|| Err(interrupted())).inspect_err(|_| transaction.discard())?;
        tokio::task::block_in_place(|| transaction.carry_out(&plan))?;
        Ok(applied)
    }

    /// Writes the new files into the staging folder, and touches none of the user's.
    async fn prepare(&self, transaction: &Transaction<'_>) -> Result<(Plan, Applied), Problem> {
        let (checkout, history) = (&self.checkout, self.checkout.history());
        let wanted = history.changes(&self.base_tree, &self.snapshot.tree).await?;
        // Read before git reads them, so that an edit which the merge has missed cannot go unnoticed.
        let mut seen = HashMap::new();
        for Change { path, .. } in &wanted {
            seen.insert(path, Content::at(checkout.top(), path).map_err(|error| failure(path, &error))?);
        }
        let current = checkout.files().capture().await?;
        let merged = with_the_rest(checkout, &current, [&self.base_tree, &self.snapshot.tree], &wanted).await?;
        let (changes, reverse) =
            tokio::try_join!(history.changes(&current, &merged), history.changes(&merged, &current))?;
        refuse_uncommittable(checkout, &changes).await?;

        let earlier: HashMap<&PathBuf, &Change> = reverse.iter().map(|change| (&change.path, change)).collect();
        let mut edits = Vec::new();
        for change in &changes {
            let (Some(content), Some(earlier)) = (seen.remove(&change.path), earlier.get(&change.path)) else {
                return Err(conflict(&change.path.display().to_string()));
            };
            edits.push(Edit::of(change, earlier, content)?);
        }
        let beyond_git = filtered::beyond_git(checkout, &current, &edits).await?;
        transaction.begin()?;
        stage(checkout, &merged, &changes, &transaction.staging()).await?;
        let plan = tokio::task::block_in_place(|| Plan::of(checkout.top(), &transaction.staging(), &edits))?;
        let touched: HashSet<&Path> = plan.steps.iter().map(|step| &*step.path).collect();
        let changed_files = edits.into_iter().map(|edit| edit.path).filter(|path| touched.contains(&**path)).collect();
        let keep = |path: &PathBuf| transaction.keep_copy(&plan, path).map_err(|error| failure(path, &error));
        let kept = beyond_git.iter().map(keep).collect::<Result<_, _>>()?;
        Ok((plan, Applied { changed_files, is_verified_tree: merged == self.snapshot.tree, kept }))
    }
}

/// Takes back an `apply` that was killed half way. With none, it costs one look at the disk.
pub async fn recover_apply(launcher: &Launcher, project: &Project) -> Result<Option<Undone>, Problem> {
    if !project.git_root.as_deref().is_some_and(Transaction::has_begun_in) {
        return Ok(None);
    }
    let transaction = Transaction::of(&Checkout::open(launcher, &project.root).await?).await?;
    // An `apply` that holds the lock is alive.
    let Some(_lock) = transaction.try_lock()? else { return Ok(None) };
    transaction.recover()
}

/// Has git write the changed files of `tree` into `folder`, with its filters and line endings.
async fn stage(checkout: &Checkout, tree: &str, changes: &[Change], folder: &Path) -> Result<(), Problem> {
    let index = ScratchIndex::holding(&checkout.git, tree).await?;
    let write = ["checkout-index", "-z", "--stdin"];
    let call = if changes.iter().any(|change| change.path.ends_with(".gitattributes")) {
        // Git prefers the attributes of the working tree to those of the index, so it is given an empty one.
        index.git.clone().with_env("GIT_WORK_TREE", folder).call(write)
    } else {
        // A filter may be a script of the project, which git finds only from the real top.
        index.git.call(write).arg("--prefix").arg(folder.join(""))
    };
    let written = changes.iter().filter(|change| change.kind != ChangeKind::Deleted).map(|change| &change.path);
    call.stdin(nul_separated(written)).run().await.map_err(|error| {
        let message = format!("the new files cannot be written, so nothing was changed: {error}");
        Problem::new(Code::ApplyFailed, message, "fix that, then apply again")
    })
}

/// Refuses what the user's next commit would not hold, although it was written.
async fn refuse_uncommittable(checkout: &Checkout, changes: &[Change]) -> Result<(), Problem> {
    if let Some(link) = changes.iter().find(|change| change.kind == ChangeKind::Submodule) {
        return Err(conflict(&format!("the submodule {}, which only a merge can move", link.path.display())));
    }
    let outside = sparse::outside(checkout, changes).await?;
    if outside.is_empty() {
        return Ok(());
    }
    Err(Problem::new(
        Code::ApplyOutsideCheckout,
        format!("the change has files that your checkout leaves out, so nothing was changed: {}", name_some(&outside)),
        "use `--branch NAME` and merge that branch, or take them in with `git sparse-checkout add` and apply again",
    ))
}

fn interrupted() -> Problem {
    Problem::new(Code::Interrupted, "`apply` was interrupted, so nothing was changed", "apply again")
}
