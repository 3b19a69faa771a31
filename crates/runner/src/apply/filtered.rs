//! A clean filter may keep part of a file from git, such as a notebook's outputs. A merge knows nothing of that part.

use std::path::{Path, PathBuf};

use elenchos_base::{Problem, sha256_hex};
use elenchos_host::git::path_from_bytes;

use super::content::Content;
use super::plan::Edit;
use crate::workspace::{Checkout, OrProblem, nul_separated};

/// The files that `edits` replace and that git could not bring back from `current`, the tree of the user's files.
pub(super) async fn beyond_git(checkout: &Checkout, current: &str, edits: &[Edit]) -> Result<Vec<PathBuf>, Problem> {
    let ask = checkout.git.call(["check-attr", "-z", "--stdin", "filter"]);
    let answer = ask.stdin(nul_separated(edits.iter().map(|edit| &edit.path))).bytes().await.or_problem()?;
    let fields: Vec<&[u8]> = answer.split(|byte| *byte == 0).collect();
    let mut found = Vec::new();
    for (edit, attribute) in edits.iter().zip(fields.chunks_exact(3)) {
        let is_filtered = ![&b"unspecified"[..], b"unset", b"lfs"].contains(&attribute[2]);
        let Some(Content::File { sha256, .. }) = edit.before.as_ref().filter(|_| is_filtered) else { continue };
        let object = path_from_bytes(&[current.as_bytes(), b":", attribute[0]].concat());
        let restored = checkout.git.call([Path::new("cat-file"), Path::new("--filters"), &object]).bytes().await;
        if sha256_hex(restored.or_problem()?) != *sha256 {
            found.push(edit.path.clone());
        }
    }
    Ok(found)
}
