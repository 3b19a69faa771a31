//! Where a run's files are, and how they become commits.

mod build_caches;
mod carry;
mod checkout;
mod contents;
mod conversions;
mod files;
mod fork;
mod history;
mod hunks;
mod ignored;
mod ledger;
mod links;
mod listing;
mod objects;
mod private_git;
mod relocation;
mod remains;
mod scratch_index;
mod spares;
mod stamp;
mod submodules;
mod verbatim;
mod worktree;

use std::path::{Path, PathBuf};

pub(crate) use build_caches::BuildCaches;
pub(crate) use checkout::Checkout;
use elenchos_base::{Code, Problem};
use elenchos_host::git::GitError;
pub(crate) use files::Files;
pub(crate) use fork::Fork;
pub(crate) use history::{Change, ChangeKind, History, Snapshot};
pub(crate) use hunks::Piece;
pub(crate) use ignored::may_be_built;
pub(crate) use ledger::Ledger;
pub(crate) use links::refuse_links_out;
use listing::Listing;
pub(crate) use private_git::private_folder;
pub(crate) use relocation::Relocation;
pub(crate) use remains::Remains;
pub(crate) use scratch_index::ScratchIndex;
pub(crate) use spares::Spares;
pub(crate) use stamp::Stamps;
pub(crate) use submodules::Submodule;
pub(crate) use worktree::{Purpose, Worktree};

/// Turns git's failures into the user's problems.
pub(crate) trait OrProblem<T> {
    fn or_problem(self) -> Result<T, Problem>;
}

impl<T> OrProblem<T> for Result<T, GitError> {
    fn or_problem(self) -> Result<T, Problem> {
        self.map_err(git_problem)
    }
}

pub fn git_problem(error: GitError) -> Problem {
    match error {
        GitError::NotInstalled => Problem::new(Code::GitNotFound, error.to_string(), "install git 2.32 or newer"),
        _ => Problem::new(Code::GitFailed, error.to_string(), "fix what git reports, then try again"),
    }
}

/// Elenchos's own local files, which are never part of a project even where git does not ignore them.
fn is_ours(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == ".elenchos")
}

/// Paths as git's `-z --stdin` reads them.
pub(crate) fn nul_separated<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    let bytes = paths.into_iter().flat_map(|path| path.as_os_str().as_encoded_bytes().iter().copied().chain([0]));
    bytes.map(|byte| if cfg!(windows) && byte == b'\\' { b'/' } else { byte }).collect()
}

/// The first few paths, for a message.
pub(crate) fn name_some(paths: &[PathBuf]) -> String {
    const SHOWN: usize = 10;
    let named: Vec<String> = paths.iter().take(SHOWN).map(|path| path.display().to_string()).collect();
    match paths.len().saturating_sub(SHOWN) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
