//! Works out what the files will be, in git's object store alone.

use std::collections::HashSet;
use std::path::PathBuf;

use elenchos_base::{Code, Problem};
use elenchos_host::git::{Git, GitError};

use crate::workspace::{Change, Checkout, OrProblem, ScratchIndex, name_some};

/// The tree `current` with what it still lacks of `wanted`, the changes that lead from `base` to `verified`.
pub(super) async fn with_the_rest(
    checkout: &Checkout,
    current: &str,
    [base, verified]: [&str; 2],
    wanted: &[Change],
) -> Result<String, Problem> {
    let differing = checkout.history().changes(current, verified).await?;
    let differing: HashSet<&PathBuf> = differing.iter().map(|change| &change.path).collect();
    let present = wanted.iter().filter(|change| !differing.contains(&change.path));
    let index = ScratchIndex::holding(&checkout.git, base).await?;
    index.set(present.map(|change| (&*change.mode, &*change.object, &change.path))).await?;
    merged_tree(checkout, current, &index.write_tree().await?, verified).await
}

/// The tree `onto` with the change between two others. It is made in an index of its own, so a conflict leaves no mark.
pub(crate) async fn merged_tree(checkout: &Checkout, onto: &str, from: &str, to: &str) -> Result<String, Problem> {
    let index = ScratchIndex::holding(&checkout.git, onto).await?;
    if from != to {
        apply(&index.git, &["--cached", "--3way"], checkout.history().patch(from, to).await?).await?;
    }
    index.write_tree().await
}

/// How git says that it could not store the result, which is no conflict.
const WRITE_ERRORS: [&str; 4] = ["No space left", "quota exceeded", "File too large", "insufficient permission"];

async fn apply(git: &Git, flags: &[&str], patch: Vec<u8>) -> Result<(), Problem> {
    let english = git.clone().with_env("LC_ALL", "C");
    let call = english.call(["apply", "--whitespace=nowarn", "--no-ignore-whitespace"].iter().chain(flags));
    let stderr = match call.stdin(patch).run().await {
        Err(GitError::Failed { stderr, .. }) if !WRITE_ERRORS.iter().any(|it| stderr.contains(it)) => stderr,
        result => return result.or_problem(),
    };
    let mut files: Vec<PathBuf> = stderr.lines().filter_map(file_in_conflict).map(PathBuf::from).collect();
    files.dedup();
    let place = if files.is_empty() { stderr } else { name_some(&files) };
    Err(conflict(&place))
}

pub(super) fn conflict(place: &str) -> Problem {
    let message = format!("the change conflicts with your files, so nothing was changed: {place}");
    Problem::new(Code::ApplyConflict, message, "use `--branch NAME`, and merge that branch")
}

/// From `U path` or `error: path: why`.
fn file_in_conflict(line: &str) -> Option<&str> {
    let from_error = || Some(line.strip_prefix("error: ")?.rsplit_once(": ")?.0);
    line.strip_prefix("U ").or_else(from_error).filter(|path| *path != "patch failed")
}
