//! Which files stand for "without the change".

use elenchos_base::{Code, Problem};
use elenchos_evidence::GateBaseline;

use crate::workspace::{Change, Checkout, Fork, Snapshot};

#[derive(Debug, Clone)]
pub(in crate::run) enum Baseline {
    Commit {
        name: String,
        snapshot: Snapshot,
    },
    /// Before the first commit, when everything is new.
    Empty,
    /// The history that would say is not there.
    Unknown,
}

impl Baseline {
    pub const WHY_UNKNOWN: &str = "this checkout lacks the default branch's history; fetch it, or pass --base";

    pub fn of_run(base: &Snapshot) -> Self {
        Self::Commit { name: "the run's base".to_owned(), snapshot: base.clone() }
    }

    pub async fn named(checkout: &Checkout, revision: Option<&str>) -> Result<Option<Self>, Problem> {
        let Some(revision) = revision else { return Ok(None) };
        let snapshot = checkout.history().lookup(revision).await?.ok_or_else(|| {
            let hint = "name a branch, a tag or a commit; a shallow clone has to fetch it first";
            Problem::new(Code::Usage, format!("--base: git does not know the commit `{revision}`"), hint)
        })?;
        Ok(Some(Self::Commit { name: revision.to_owned(), snapshot }))
    }

    /// The commit at which the work left the default branch, since a merge would bring all of it. `changes` are those
    /// that are not committed.
    pub async fn of_verify(checkout: &Checkout, changes: &[Change]) -> Result<Self, Problem> {
        let Some(head) = &checkout.head else { return Ok(Self::Empty) };
        Ok(match Fork::of(checkout).await? {
            Fork::At { branch, snapshot } => Self::Commit { name: format!("the merge base with {branch}"), snapshot },
            // Files that are only new may be no more than what a CI job has written.
            Fork::Unknown if changes.iter().all(|change| change.is_new) => Self::Unknown,
            Fork::Unknown | Fork::None => Self::Commit { name: "HEAD".to_owned(), snapshot: head.clone() },
        })
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        match self {
            Self::Commit { snapshot, .. } => Some(snapshot),
            Self::Empty | Self::Unknown => None,
        }
    }

    pub fn record(&self, change: &Snapshot) -> GateBaseline {
        let name = match self {
            Self::Commit { name, .. } => name,
            Self::Empty => "no commit",
            Self::Unknown => "unknown",
        };
        let (commit, is_same) = self.snapshot().map(|it| (it.commit.clone(), it.tree == change.tree)).unzip();
        GateBaseline { name: name.to_owned(), commit, is_same: is_same.unwrap_or(false) }
    }
}
