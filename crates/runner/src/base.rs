//! The files that a run starts from. Taken once, they are the same for many runs, whatever the user does meanwhile.

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;
use elenchos_project::Project;

use crate::Sealed;
use crate::workspace::{Checkout, Snapshot};

#[derive(Debug, Clone)]
pub struct Base {
    pub(crate) snapshot: Snapshot,
    /// Then the commit is our own, and another is made of the same files each time.
    is_uncommitted: bool,
}

impl Base {
    /// HEAD, or with `include_dirty` the files as they are. It serves every task of the project of `sealed`.
    pub async fn take(launcher: &Launcher, sealed: &Sealed, include_dirty: bool) -> Result<Self, Problem> {
        Self::of(&sealed.checkout(launcher).await?, include_dirty).await
    }

    /// For a task that has no contract yet.
    pub async fn of_project(launcher: &Launcher, project: &Project, include_dirty: bool) -> Result<Self, Problem> {
        Self::take(launcher, &Sealed::without_task(project)?, include_dirty).await
    }

    pub(crate) async fn of(checkout: &Checkout, include_dirty: bool) -> Result<Self, Problem> {
        match checkout.clean_head().await {
            Err(problem) if include_dirty && matches!(problem.code, Code::DirtyTree | Code::NoCommits) => {
                let tree = checkout.files().capture().await?;
                let snapshot = checkout.history().commit(tree, checkout.head.as_ref(), "Uncommitted work\n").await?;
                Ok(Self { snapshot, is_uncommitted: true })
            }
            head => Ok(Self { snapshot: head?, is_uncommitted: false }),
        }
    }

    pub fn commit(&self) -> &str {
        &self.snapshot.commit
    }

    /// Whether a run that began on `commit` had this base.
    pub(crate) async fn is(&self, checkout: &Checkout, commit: &str) -> Result<bool, Problem> {
        if !self.is_uncommitted {
            return Ok(commit == self.snapshot.commit);
        }
        Ok(checkout.history().lookup(commit).await?.is_some_and(|other| other.tree == self.snapshot.tree))
    }
}
