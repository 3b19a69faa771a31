//! Symbolic links that lead out of the tree. A pass that rested on one would not survive delivery.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use elenchos_base::paths::{relative_within, resolve};
use elenchos_base::{Code, Problem};

use super::listing::Listing;
use super::{Change, ChangeKind, Stamps, name_some};

/// A link may lead to a whole disk.
const MOST_WATCHED: usize = 20_000;

/// Refuses a change that adds such a link.
pub(crate) fn refuse_links_out(top: &Path, changes: &[Change]) -> Result<(), Problem> {
    for link in changes.iter().filter(|change| change.kind == ChangeKind::Symlink) {
        let path = top.join(&link.path);
        let Ok(target) = fs::read_link(&path) else { continue };
        if climbs_out(&link.path.with_file_name(&target)) || relative_within(top, &path).is_none() {
            let message =
                format!("{} is a new link that leaves the project: {}", link.path.display(), target.display());
            return Err(Problem::new(
                Code::LinkOutside,
                message,
                "the files belong in the repository; say so in the task",
            ));
        }
    }
    Ok(())
}

/// Also if it comes back in, which it would not do in a folder of another name.
fn climbs_out(path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_none()
}

/// The files behind the links out that a project has of its own.
#[derive(Default)]
pub(super) struct BehindLinks {
    targets: Vec<PathBuf>,
    files: BTreeSet<PathBuf>,
    stamps: Stamps,
    is_partial: bool,
}

impl BehindLinks {
    pub fn watch(top: &Path, listing: &Listing) -> Self {
        let links = listing.entries().filter(|entry| entry.is_link());
        let targets = links.filter_map(|link| resolve(&top.join(link.path())).ok());
        let targets: Vec<PathBuf> = targets.filter(|target| !target.starts_with(top)).collect();
        let (files, is_partial) = files_at(&targets, MOST_WATCHED);
        Self { stamps: Stamps::take(top, files.clone()), targets, files, is_partial }
    }

    /// What the user has to be told, if there is too much to watch.
    pub fn caveat(&self) -> Option<String> {
        self.is_partial.then(|| {
            format!(
                "only {MOST_WATCHED} files and folders behind links are watched, so a change to the others is not \
                 noticed: {}",
                name_some(&self.targets)
            )
        })
    }

    pub fn require_untouched(&self) -> Result<(), Problem> {
        let mut touched = self.stamps.touched();
        touched.extend(files_at(&self.targets, MOST_WATCHED).0.difference(&self.files).cloned());
        if touched.is_empty() {
            return Ok(());
        }
        let message = format!("files behind a link changed while the agent worked: {}", name_some(&touched));
        Err(Problem::new(Code::LinkOutside, message, "they are outside the repository, so no commit can deliver them"))
    }
}

/// The files among the first `most` entries, and whether there are more.
fn files_at(targets: &[PathBuf], most: usize) -> (BTreeSet<PathBuf>, bool) {
    let (mut found, mut pending) = (BTreeSet::new(), targets.to_vec());
    for _ in 0..most {
        let Some(path) = pending.pop() else { break };
        match fs::symlink_metadata(&path) {
            Ok(it) if it.is_dir() => {
                pending.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path()))
            }
            Ok(it) if it.is_file() => drop(found.insert(path)),
            _ => {}
        }
    }
    (found, !pending.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_that_is_cut_short_says_so() {
        let folder = tempfile::tempdir().unwrap();
        ["a", "b"].iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
        let walks = [2, 3].map(|most| files_at(&[folder.path().to_owned()], most));
        assert_eq!(walks.map(|(files, is_partial)| (files.len(), is_partial)), [(1, true), (2, false)]);
    }
}
