//! Coverage: run records joined to criteria, by the digest of the test that verifies each.

mod gaps;
mod ledger;
mod pending;
mod proofs;
mod table;

use std::path::Path;

use elenchos_evidence::{RunRecord, RunStore};
use elenchos_host::git::Git;
pub use gaps::{GapsOptions, Stage, gaps};
pub use ledger::Rollup;
use ledger::{Facts, UseCaseRow};
use proofs::{Checkout, Proofs};
pub use table::{CoverOptions, cover};

use crate::CommandEnv;
use crate::graph::{Cid, Test};
use crate::stream::Stop;

/// Computes the coverage rows, from all runs or from the one that `from` names, and passes them to `read`.
async fn with_ledger<T>(
    env: &CommandEnv<'_>,
    from: Option<&str>,
    read: impl FnOnce(Vec<UseCaseRow>) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let store = env.store()?;
    let (runs, checkout) = (RunStore::new(env.project.runs_folder()), checkout(env).await);
    let proofs = match from {
        Some(name) => Proofs::of([named_run(&runs, name)?], checkout.as_ref()),
        None => {
            let readable = |id| runs.load(&id).inspect_err(|problem| env.stream.warn(&problem.message)).ok();
            Proofs::of(runs.ids().into_iter().filter_map(readable), checkout.as_ref())
        }
    };
    let is_intact = |test: &Test| {
        let path = env.project.root.join(&test.path);
        path.is_file() && std::fs::read(path).is_ok_and(|bytes| Cid::of(bytes) == test.blob)
    };
    let freshness = store.freshness(store.graph())?;
    read(Facts { graph: store.graph(), freshness: &freshness, proofs: &proofs, is_intact: &is_intact }.use_cases())
}

/// Loads a run by its id, or by the path of its folder.
fn named_run(runs: &RunStore, name: &str) -> Result<RunRecord, Stop> {
    let folder = Path::new(name).file_name().and_then(|it| it.to_str()).unwrap_or(name);
    Ok(runs.load(&runs.find(folder)?)?)
}

async fn checkout(env: &CommandEnv<'_>) -> Option<Checkout> {
    let git = Git::new(env.launcher, env.project.git_root.as_ref()?);
    let names = git.call(["rev-parse", "HEAD", "HEAD^{tree}"]).text().await.ok()?;
    names.split_once('\n').map(|(commit, tree)| Checkout { commit: commit.into(), tree: tree.into() })
}
