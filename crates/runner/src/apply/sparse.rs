//! Which paths a sparse checkout leaves out. `git add` passes them over, so a change there would miss the commit.

use std::collections::HashSet;
use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_evidence::storage_problem;
use elenchos_host::git::Git;
use elenchos_host::scratch::Scratch;

use crate::workspace::{Change, Checkout, OrProblem, ScratchIndex};

/// The paths of `changes` that are absent on purpose, or that the sparse patterns do not take in.
pub(super) async fn outside(checkout: &Checkout, changes: &[Change]) -> Result<Vec<PathBuf>, Problem> {
    let mut outside = checkout.files().skipped().await?;
    let setting = Git::new(&checkout.launcher, checkout.top()).call(["config", "--bool", "core.sparseCheckout"]);
    if setting.optional_text().await.or_problem()?.as_deref() == Some("true") {
        outside.extend(unmatched(&checkout.git, changes).await?);
    }
    Ok(changes.iter().map(|change| &change.path).filter(|path| outside.contains(*path)).cloned().collect())
}

/// Has git check out empty files of these names elsewhere, since `sparse-checkout check-rules` needs git 2.41.
async fn unmatched(git: &Git, changes: &[Change]) -> Result<HashSet<PathBuf>, Problem> {
    let empty = git.call(["hash-object", "-w", "--stdin"]).text().await.or_problem()?;
    let names = ScratchIndex::empty(git)?;
    names.set(changes.iter().map(|change| ("100644", &*empty, &change.path))).await?;
    let tree = names.write_tree().await?;

    let folder = Scratch::new().map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
    let trial = ScratchIndex::empty(&git.clone().with_env("GIT_WORK_TREE", folder.path()))?;
    let sparse = trial.git.clone().with_setting("core.sparseCheckout=true").with_setting("index.sparse=false");
    sparse.call(["read-tree", "--reset", "-u", &tree]).run().await.or_problem()?;
    trial.marked_to_skip().await
}
