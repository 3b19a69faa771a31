//! Deletes old runs, with their refs and worktrees, and the spare worktrees.

use std::time::Duration;

use elenchos_base::Problem;
use elenchos_evidence::{RunId, RunKind, RunState, RunStore, record_time, storage_problem};
use elenchos_host::Launcher;
use elenchos_project::Project;

use crate::workspace::{BuildCaches, Checkout, OrProblem, Remains, Spares};

const DEFAULT_KEEP: usize = 10;
/// Verified work may not have been applied yet.
const VERIFIED_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Which runs to keep. A live run always is.
#[derive(Debug, Clone, Copy)]
pub enum Retention {
    Nothing,
    Recent { newest: Option<usize>, younger_than: Option<Duration> },
}

/// Why a run stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spared {
    Live,
    Recent,
    Verified,
    Unsaved,
    Unreadable,
}

#[derive(Debug, Clone, Copy)]
enum Standing {
    Live,
    Unsaved,
    Unreadable,
    Ended { age: Duration, is_verified_work: bool },
}

impl Retention {
    /// `rank` is 0 for the newest run.
    fn spares(self, rank: usize, standing: Standing) -> Option<Spared> {
        match (self, standing) {
            (_, Standing::Live) => Some(Spared::Live),
            (Self::Nothing, _) => None,
            (_, Standing::Unsaved) => Some(Spared::Unsaved),
            (_, Standing::Unreadable) => Some(Spared::Unreadable),
            (Self::Recent { newest, younger_than: Some(limit) }, Standing::Ended { age, .. }) => {
                (rank < newest.unwrap_or(0) || age < limit).then_some(Spared::Recent)
            }
            (Self::Recent { newest, .. }, _) if rank < newest.unwrap_or(DEFAULT_KEEP) => Some(Spared::Recent),
            (_, Standing::Ended { age, is_verified_work }) => {
                (is_verified_work && age < VERIFIED_KEPT_FOR).then_some(Spared::Verified)
            }
        }
    }
}

pub struct Pruning {
    pub removed: Vec<RunId>,
    pub kept: Vec<(RunId, Spared)>,
}

impl Pruning {
    /// Changes nothing.
    pub fn plan(project: &Project, retention: Retention) -> Self {
        let store = RunStore::new(project.runs_folder());
        let unsettled = store.unsettled();
        let mut plan = Self { removed: Vec::new(), kept: Vec::new() };
        for (rank, id) in store.ids().into_iter().enumerate() {
            let standing = match store.load(&id) {
                _ if store.is_live(&id) => Standing::Live,
                Err(_) => Standing::Unreadable,
                Ok(record) if record.kind == RunKind::Run && unsettled.contains(&id) => Standing::Unsaved,
                Ok(record) => Standing::Ended {
                    age: record_time()
                        .duration_since(record.completed_at.unwrap_or(record.started_at))
                        .try_into()
                        .unwrap_or_default(),
                    is_verified_work: record.kind == RunKind::Run && record.status == RunState::Verified,
                },
            };
            match retention.spares(rank, standing) {
                Some(why) => plan.kept.push((id, why)),
                None => plan.removed.push(id),
            }
        }
        plan.removed.extend(store.unrecorded());
        plan
    }

    /// `removing` is told of each run before it goes.
    pub async fn carry_out(
        &self,
        launcher: &Launcher,
        project: &Project,
        removing: impl Fn(&RunId) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let store = RunStore::new(project.runs_folder());
        let checkout = match project.git_root {
            Some(_) if !self.removed.is_empty() => Some(Checkout::open(launcher, &project.root).await?),
            _ => None,
        };
        for id in &self.removed {
            removing(id)?;
            Remains::find(checkout.as_ref(), id.as_str()).await?.remove()?;
            Remains::remove_side_worktrees(checkout.as_ref(), id).await?;
            if let Some(checkout) = &checkout {
                checkout.git.call(["update-ref", "--no-deref", "-d", &id.git_ref()]).run().await.or_problem()?;
            }
            // Last, since the record is how the rest is found.
            store.remove(id)?;
        }
        if let Some(caches) = project.git_root.as_deref().and_then(BuildCaches::of) {
            let removed = tokio::task::block_in_place(|| elenchos_base::paths::remove_tree(caches.folder()));
            removed.map_err(|error| storage_problem(caches.folder(), error))?;
        }
        let Some(spares) = project.git_root.as_deref().and_then(Spares::of) else { return Ok(()) };
        tokio::task::block_in_place(|| spares.remove()).map_err(|error| storage_problem(spares.folder(), error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_runs_go_and_verified_work_lasts_longer() {
        let default = Retention::Recent { newest: None, younger_than: None };
        let ended =
            |days: u64, is_verified_work| Standing::Ended { age: Duration::from_secs(days * 86_400), is_verified_work };
        assert_eq!(default.spares(9, ended(99, false)), Some(Spared::Recent));
        assert_eq!(default.spares(10, ended(0, false)), None);
        assert_eq!(default.spares(10, ended(29, true)), Some(Spared::Verified));
        assert_eq!(default.spares(10, ended(30, true)), None);
        assert_eq!(default.spares(10, Standing::Unsaved), Some(Spared::Unsaved));
    }
}
