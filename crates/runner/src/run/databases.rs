use elenchos_contract::Problem;
use elenchos_host::Launcher;
use elenchos_project::Role;

use super::{Run, Runner};
use crate::workspace::Worktree;

#[derive(Clone, Default)]
pub(super) struct Databases {}

pub(super) struct Lease {
    pub launcher: Launcher,
}

impl Run<'_> {
    pub(super) async fn seed_databases(&mut self, _worktree: &Worktree) -> Result<(), Problem> {
        Ok(())
    }
}

impl Databases {
    pub fn are_copied(&self) -> bool {
        false
    }

    pub async fn lease(&self, runner: Runner<'_>, worktree: &Worktree, role: Role) -> Result<Lease, Problem> {
        Ok(Lease { launcher: runner.isolation.launcher(worktree.top(), &[&worktree.private_folder()], role)? })
    }

    pub async fn discard(self) -> Vec<Problem> {
        Vec::new()
    }
}

impl Lease {
    pub async fn end(self) -> Vec<Problem> {
        Vec::new()
    }
}
