//! Which files stand for "without the change".

use elenchos_base::{Code, Problem};
use elenchos_evidence::GateBaseline;

use crate::workspace::{Checkout, OrProblem, Snapshot};

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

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

    /// HEAD if `current` differs from it, and else the commit at which it left the default branch.
    pub async fn of_verify(checkout: &Checkout, current: &Snapshot) -> Result<Self, Problem> {
        let Some(head) = &checkout.head else { return Ok(Self::Empty) };
        let at_head = Self::Commit { name: "HEAD".to_owned(), snapshot: head.clone() };
        if head.tree != current.tree {
            return Ok(at_head);
        }
        let ask = async |words: &[&str]| checkout.git.call(words).optional_text().await.or_problem();
        let own = ask(&["symbolic-ref", "--quiet", "HEAD"]).await?;
        let of_remote = ask(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).await?;
        let of_remote = of_remote.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let configured = ask(&["config", "init.defaultBranch"]).await?;
        for name in of_remote.into_iter().chain(configured.as_deref()).chain(USUAL_BRANCHES) {
            let mut tips = Vec::new();
            for reference in [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")] {
                tips.extend(checkout.history().lookup(&reference).await?.map(|_| reference));
            }
            if tips.is_empty() {
                continue;
            }
            // On the default branch itself, the change is what has not been pushed.
            let others: Vec<&str> = tips.iter().filter(|tip| Some(*tip) != own.as_ref()).map(String::as_str).collect();
            if others.is_empty() {
                return Ok(at_head);
            }
            let Some(commit) = ask(&[&["merge-base", "HEAD"], &others[..]].concat()).await? else { break };
            let found = checkout.history().lookup(&commit).await?;
            return Ok(found.map_or(Self::Unknown, |snapshot| Self::Commit {
                name: format!("the merge base with {name}"),
                snapshot,
            }));
        }
        // A clone of one branch, as CI makes, would excuse every failure if it were its own baseline.
        let is_clone_of_part = own.is_none()
            || ask(&["rev-parse", "--is-shallow-repository"]).await?.as_deref() == Some("true")
            || ask(&["config", "remote.origin.fetch"]).await?.is_some_and(|fetched| !fetched.contains('*'));
        Ok(if is_clone_of_part { Self::Unknown } else { at_head })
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
