//! The moves that turn the user's files into the result, all decided before the first is made.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use elenchos_base::{Code, Problem};
use serde::{Deserialize, Serialize};

use super::content::{Content, files_in, has_real_parents, is_real_folder, parents};
use super::transaction::FOLDER;
use crate::workspace::{Change, ChangeKind, name_some};

pub(super) const FORMAT_VERSION: u32 = 1;
/// The search for files in the way of one path ends after so many.
const MOST_OBSTACLES: usize = 10;

/// What is to become of one path.
pub(super) struct Edit {
    pub path: PathBuf,
    /// What the merge took to be there.
    pub before: Option<Content>,
    pub after: After,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    Deleted,
    /// It is in the staging folder.
    Written,
    /// The same, and the change turns the executable bit on or off.
    WrittenWithMode {
        is_executable: bool,
    },
}

impl Edit {
    /// `earlier` is the change that would undo `change`, and `seen` is what was at the path before the merge.
    pub fn of(change: &Change, earlier: &Change, seen: Option<Content>) -> Result<Self, Problem> {
        let before = match (earlier.kind, seen) {
            (ChangeKind::Deleted, _) => None,
            (ChangeKind::Submodule, Some(Content::Other)) => {
                return Err(in_the_way(std::slice::from_ref(&change.path)));
            }
            (_, None | Some(Content::Other)) => return Err(edited_meanwhile(&change.path)),
            (_, seen) => seen,
        };
        let after = match change.kind {
            ChangeKind::Deleted => After::Deleted,
            _ if change.mode == earlier.mode => After::Written,
            _ => After::WrittenWithMode { is_executable: change.mode == "100755" },
        };
        Ok(Self { path: change.path.clone(), before, after })
    }
}

/// It is stored while it is carried out, so that the next command can take it back.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Plan {
    pub format_version: u32,
    /// Names the folder for files that cannot be put back.
    pub id: String,
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub direction: Direction,
    #[serde(with = "hex_path")]
    pub path: PathBuf,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Direction {
    /// Out of the working tree, to be kept until the end.
    Out,
    In,
}

impl Plan {
    /// Also gives each staged file the permissions of the one that it replaces.
    pub fn of(top: &Path, staging: &Path, edits: &[Edit]) -> Result<Self, Problem> {
        let mut planner = Planner::new(top);
        let (deleted, written): (Vec<&Edit>, Vec<&Edit>) = edits.iter().partition(|edit| edit.after == After::Deleted);
        for edit in &deleted {
            planner.move_out(&edit.path, edit.before.clone());
        }
        let needed: HashSet<&Path> = written.iter().flat_map(|edit| parents(&edit.path)).collect();
        let folders: BTreeSet<&Path> = deleted.iter().flat_map(|edit| parents(&edit.path)).collect();
        for folder in folders.into_iter().rev().filter(|folder| !needed.contains(folder)) {
            planner.drop_if_emptied(folder).map_err(|error| failure(folder, &error))?;
        }
        for edit in written {
            planner.write(edit, &staging.join(&edit.path)).map_err(|error| failure(&edit.path, &error))?;
        }
        if !planner.obstacles.is_empty() {
            return Err(in_the_way(&Vec::from_iter(planner.obstacles)));
        }
        let id = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis().to_string();
        Ok(Self { format_version: FORMAT_VERSION, id, steps: planner.steps })
    }
}

struct Planner<'a> {
    top: &'a Path,
    steps: Vec<Step>,
    ignores_case: bool,
    /// The keys of what the steps so far have moved out.
    gone: HashSet<PathBuf>,
    made: HashSet<PathBuf>,
    obstacles: BTreeSet<PathBuf>,
}

impl<'a> Planner<'a> {
    /// The transaction's folder exists by now, and so shows whether the file system ignores case.
    fn new(top: &'a Path) -> Self {
        let (steps, gone, made, obstacles) = Default::default();
        Self { top, steps, ignores_case: top.join(FOLDER.to_uppercase()).exists(), gone, made, obstacles }
    }

    /// Where the file system ignores case, `README` is free once `Readme` has gone.
    fn key(&self, path: &Path) -> PathBuf {
        let path = path.strip_prefix(self.top).unwrap_or(path);
        if self.ignores_case { path.to_string_lossy().to_lowercase().into() } else { path.to_owned() }
    }

    fn move_out(&mut self, path: &Path, content: Option<Content>) {
        if let Some(content) = content {
            self.gone.insert(self.key(path));
            self.steps.push(Step { direction: Direction::Out, path: path.to_owned(), content });
        }
    }

    fn is_gone(&self, path: &Path) -> bool {
        self.gone.contains(&self.key(path))
    }

    fn is_free(&self, path: &Path) -> bool {
        self.is_gone(path)
            || parents(path).any(|parent| self.made.contains(parent))
            || !has_real_parents(self.top, path)
            || self.top.join(path).symlink_metadata().is_err()
    }

    /// Like git, this spares the folder that the user's shell is in.
    fn drop_if_emptied(&mut self, folder: &Path) -> io::Result<()> {
        let whole = self.top.join(folder);
        let entries: Vec<fs::DirEntry> = fs::read_dir(&whole)?.collect::<io::Result<_>>()?;
        let is_in_use = std::env::current_dir().is_ok_and(|cwd| cwd.starts_with(&whole));
        if !is_in_use && entries.iter().all(|entry| self.is_gone(&entry.path())) {
            self.move_out(folder, Some(Content::EmptyFolder));
        }
        Ok(())
    }

    fn write(&mut self, edit: &Edit, staged: &Path) -> io::Result<()> {
        let (path, whole) = (&edit.path, self.top.join(&edit.path));
        if path.starts_with(FOLDER) {
            self.obstacles.insert(FOLDER.into());
            return Ok(());
        }
        self.make_parents(path);
        if matches!(edit.before, Some(Content::File { .. })) && staged.symlink_metadata()?.is_file() {
            inherit_permissions(&whole, staged, edit.after)?;
        }
        let content = Content::of(staged)?.ok_or(io::ErrorKind::NotFound)?;
        if edit.before.is_some() || self.is_free(path) {
            self.move_out(path, edit.before.clone());
        } else if is_real_folder(&whole) {
            let left = files_in(&whole, MOST_OBSTACLES, &|file| !self.is_gone(file))?;
            self.obstacles.extend(left.iter().filter_map(|file| Some(file.strip_prefix(self.top).ok()?.to_owned())));
            self.move_out(path, Some(Content::EmptyFolder));
        } else if Content::of(&whole)?.is_some_and(|ignored| ignored.is_like(&content)) {
            return Ok(());
        } else {
            self.obstacles.insert(path.clone());
        }
        self.steps.push(Step { direction: Direction::In, path: path.clone(), content });
        Ok(())
    }

    fn make_parents(&mut self, path: &Path) {
        for parent in Vec::from_iter(parents(path)).into_iter().rev() {
            if self.made.contains(parent) {
                continue;
            }
            if self.is_free(parent) {
                self.made.insert(parent.to_owned());
                self.steps.push(Step {
                    direction: Direction::In,
                    path: parent.to_owned(),
                    content: Content::EmptyFolder,
                });
            } else if !is_real_folder(&self.top.join(parent)) {
                self.obstacles.insert(parent.to_owned());
            }
        }
    }
}

fn inherit_permissions(old: &Path, staged: &Path, after: After) -> io::Result<()> {
    let (old, file) = (fs::metadata(old)?, fs::File::options().write(true).open(staged)?);
    file.set_permissions(adopt(&file, &old, after))?;
    // The file that it replaces will be deleted, so this one must survive a power cut.
    file.sync_all()
}

/// Gives `file` the owner of `old`, and returns the permissions that are due.
#[cfg(unix)]
fn adopt(file: &fs::File, old: &fs::Metadata, after: After) -> fs::Permissions {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    // Only root may give a file away, and only a member may choose its group.
    let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    let mode = old.mode() & 0o777;
    fs::Permissions::from_mode(match after {
        After::WrittenWithMode { is_executable: true } => mode | 0o100 | (mode & 0o044) >> 2,
        After::WrittenWithMode { is_executable: false } => mode & !0o111,
        After::Written | After::Deleted => mode,
    })
}

#[cfg(not(unix))]
fn adopt(_: &fs::File, old: &fs::Metadata, _: After) -> fs::Permissions {
    old.permissions()
}

fn in_the_way(paths: &[PathBuf]) -> Problem {
    let message =
        format!("files of yours that git does not track are in the way, so nothing was changed: {}", name_some(paths));
    Problem::new(Code::ApplyConflict, message, "move or delete them and apply again, or use `--branch NAME`")
}

fn edited_meanwhile(path: &Path) -> Problem {
    let message = format!("{} was edited while `apply` worked, so nothing was changed", path.display());
    Problem::new(Code::ApplyConflict, message, "apply again")
}

/// For an error before the first move.
pub(super) fn failure(path: &Path, error: &io::Error) -> Problem {
    let message = format!("{}: {error}, so nothing was changed", path.display());
    Problem::new(Code::ApplyFailed, message, "check the free space and the permissions, then apply again")
}

/// A path need not be UTF-8, as JSON must be.
mod hex_path {
    use std::path::{Path, PathBuf};

    use elenchos_host::git::path_from_bytes;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(path.as_os_str().as_encoded_bytes()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        hex::decode(String::deserialize(deserializer)?).map(|bytes| path_from_bytes(&bytes)).map_err(de::Error::custom)
    }
}
