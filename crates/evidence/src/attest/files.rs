//! The files of a run's folder, under names that are the same on every system, and their digests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use elenchos_base::sha256_of_file;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stored format: add to it, and rename nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileDigest {
    /// From the run's folder, with `/`.
    pub path: String,
    pub sha256: String,
}

/// Every regular file below `folder`, by name. Links are not followed, so none of them leads out of it.
pub(crate) fn regular_files(folder: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![(String::new(), folder.to_owned())]);
    while let Some((prefix, folder)) = pending.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().into_string();
            let name = prefix.clone() + &name.unwrap_or_else(|name| name.as_encoded_bytes().escape_ascii().to_string());
            let kind = entry.file_type()?;
            if kind.is_dir() {
                pending.push((name + "/", entry.path()));
            } else if kind.is_file() {
                files.insert(name, entry.path());
            }
        }
    }
    Ok(files)
}

/// Evidence lies in the folders of a run. Beside `run.json` are the files that vouch for it, and reports.
pub(crate) fn is_artifact(name: &str) -> bool {
    name.contains('/')
}

pub(crate) fn artifacts(folder: &Path) -> io::Result<Vec<FileDigest>> {
    let files = regular_files(folder)?.into_iter().filter(|(name, _)| is_artifact(name));
    files.map(|(path, file)| Ok(FileDigest { path, sha256: sha256_of_file(&file)? })).collect()
}
