//! What is at a path, in a form that shows any later edit and survives a move.

use std::path::{Path, PathBuf};
use std::{fs, io};

use elenchos_base::{sha256_hex, sha256_of_file};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Content {
    File {
        sha256: String,
        mode: u32,
    },
    Link {
        sha256: String,
    },
    /// It holds nothing but other such folders.
    EmptyFolder,
    /// A folder with files in it, a socket or the like.
    Other,
}

impl Content {
    /// `None` if nothing is there. What is reached through a link is not there.
    pub fn at(top: &Path, path: &Path) -> io::Result<Option<Self>> {
        if has_real_parents(top, path) { Self::of(&top.join(path)) } else { Ok(None) }
    }

    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        let metadata = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            result => result?,
        };
        Ok(Some(if metadata.is_file() {
            Self::File { sha256: sha256_of_file(path)?, mode: mode_of(&metadata) }
        } else if metadata.is_symlink() {
            Self::Link { sha256: sha256_hex(fs::read_link(path)?.as_os_str().as_encoded_bytes()) }
        } else if metadata.is_dir() && files_in(path, 1, &|_| true)?.is_empty() {
            Self::EmptyFolder
        } else {
            Self::Other
        }))
    }

    /// Whether git would store the two alike.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { sha256, mode }, Self::File { sha256: other, mode: other_mode }) => {
                sha256 == other && mode & 0o100 == other_mode & 0o100
            }
            _ => self == other,
        }
    }
}

pub(super) fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

pub(super) fn has_real_parents(top: &Path, path: &Path) -> bool {
    parents(path).all(|parent| is_real_folder(&top.join(parent)))
}

/// The folders that a relative path lies in, the innermost first.
pub(super) fn parents(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty())
}

/// Up to `most` of the files and links below `folder` that `counts` takes. No link is followed.
pub(super) fn files_in(folder: &Path, most: usize, counts: &dyn Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            } else if counts(&entry.path()) {
                found.push(entry.path());
                if found.len() == most {
                    return Ok(found);
                }
            }
        }
    }
    Ok(found)
}

#[cfg(unix)]
fn mode_of(metadata: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(not(unix))]
fn mode_of(metadata: &fs::Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o666 }
}
