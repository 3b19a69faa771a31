//! Where the work in a checkout left the default branch.

use elenchos_base::Problem;

use super::{Checkout, OrProblem, Snapshot};

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

pub(crate) enum Fork {
    /// The merge base. On the default branch itself, the last commit that was pushed.
    At { branch: String, snapshot: Snapshot },
    /// There is nothing to merge into, as on a default branch with no remote.
    None,
    /// The history that would say is not there, as in the clone of one branch that CI makes.
    Unknown,
}

impl Fork {
    pub async fn of(checkout: &Checkout) -> Result<Self, Problem> {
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
            let others: Vec<&str> = tips.iter().filter(|tip| Some(*tip) != own.as_ref()).map(String::as_str).collect();
            if others.is_empty() {
                return Ok(Self::None);
            }
            let Some(commit) = ask(&[&["merge-base", "HEAD"], &others[..]].concat()).await? else { break };
            let found = checkout.history().lookup(&commit).await?;
            return Ok(found.map_or(Self::Unknown, |snapshot| Self::At { branch: name.to_owned(), snapshot }));
        }
        let is_clone_of_part = own.is_none()
            || ask(&["rev-parse", "--is-shallow-repository"]).await?.as_deref() == Some("true")
            || ask(&["config", "remote.origin.fetch"]).await?.is_some_and(|fetched| !fetched.contains('*'));
        Ok(if is_clone_of_part { Self::Unknown } else { Self::None })
    }
}
