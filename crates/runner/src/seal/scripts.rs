//! Follows commands to the package scripts that they run, and those to the scripts that they call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use elenchos_base::paths::relative_within;
use elenchos_project::Globs;
use serde_json::Value;

use super::invocations::{self, Invocation};

const MANIFEST: &str = "package.json";

/// It need not exist: a `pretest` that appears changes what `npm test` does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Script {
    /// From the top of the repository.
    pub manifest: PathBuf,
    pub name: String,
}

#[derive(Default)]
pub(crate) struct Package {
    name: String,
    pub scripts: BTreeMap<String, String>,
}

impl Package {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let scripts = json["scripts"].as_object().into_iter().flatten();
        Self {
            name: json["name"].as_str().unwrap_or_default().to_owned(),
            scripts: scripts.filter_map(|(name, text)| Some((name.clone(), text.as_str()?.to_owned()))).collect(),
        }
    }

    pub fn read(path: &Path) -> Self {
        std::fs::read(path).map(|bytes| Self::parse(&bytes)).unwrap_or_default()
    }
}

/// Each command comes with the folder that it starts in. That and the repository's `files` are relative to `top`.
pub(super) fn run_by(
    commands: impl Iterator<Item = (PathBuf, Vec<String>)>,
    top: &Path,
    files: &[PathBuf],
) -> BTreeSet<Script> {
    let mut pending: Vec<(PathBuf, Invocation)> = Vec::new();
    for (folder, words) in commands {
        pending.extend(invocations::in_words(&words).into_iter().map(|call| (folder.clone(), call)));
    }
    let mut found = BTreeSet::new();
    while let Some((start, invocation)) = pending.pop() {
        let Some(folder) = relative_within(top, &top.join(start).join(&invocation.folder)) else { continue };
        for manifest in manifests(top, &folder, &invocation.packages, files) {
            let package = Package::read(&top.join(&manifest));
            let mut names = vec![invocation.script.clone()];
            if invocation.script.contains('*') {
                let pattern = Globs::lenient([&invocation.script]);
                let fits = |name: &&String| pattern.matches(Path::new(""), Path::new(name));
                names = package.scripts.keys().filter(fits).cloned().collect();
            }
            for name in names.iter().flat_map(|name| ["pre", "", "post"].map(|when| format!("{when}{name}"))) {
                let text = package.scripts.get(&name);
                if found.insert(Script { manifest: manifest.clone(), name }) {
                    let calls = text.into_iter().flat_map(|text| invocations::in_shell_text(text));
                    pending.extend(calls.map(|call| (manifest.with_file_name(""), call)));
                }
            }
        }
    }
    found
}

fn manifests(top: &Path, folder: &Path, packages: &[String], files: &[PathBuf]) -> Vec<PathBuf> {
    if packages.is_empty() {
        // A package manager searches upwards, so one that appears on the way would be used instead.
        let upwards: Vec<PathBuf> = folder.ancestors().map(|folder| folder.join(MANIFEST)).collect();
        let nearest = upwards.iter().position(|manifest| top.join(manifest).is_file()).unwrap_or(0);
        return upwards.into_iter().take(nearest + 1).collect();
    }
    let all = || files.iter().filter(|file| file.ends_with(MANIFEST)).cloned();
    let selected = |selector: &String| {
        let is_meant = |manifest: &PathBuf| {
            *manifest == folder.join(selector.trim_start_matches("./")).join(MANIFEST)
                || Package::read(&top.join(manifest)).name == *selector
        };
        let named: Vec<PathBuf> = all().filter(is_meant).collect();
        if named.is_empty() { all().collect() } else { named }
    };
    packages.iter().flat_map(selected).collect()
}
