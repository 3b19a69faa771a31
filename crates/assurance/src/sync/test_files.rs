//! The files of designed tests, which follow the records into the project. What a location says is not trusted with
//! any other path, and a file whose content the store does not hold is a person's.

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::paths::relative_within;
use elenchos_contract::TEST_SUFFIX;

use crate::graph::{Cid, Graph, Kind, Test};
use crate::store::{FOLDER, Store, unwritable, write_durably};
use crate::stream::{Stop, Stream};

fn live(graph: &Graph) -> impl Iterator<Item = &Test> {
    graph.live(Kind::Test).filter_map(|entry| entry.node.test())
}

/// The live tests of `graph` whose very file `other` does not have.
pub fn only_in<'a>(graph: &'a Graph, other: &Graph) -> Vec<&'a Test> {
    let others: std::collections::HashSet<_> = live(other).map(|test| (&test.path, &test.blob)).collect();
    live(graph).filter(|test| !others.contains(&(&test.path, &test.blob))).collect()
}

/// `None` for a path that is no test's, or leads out of the project.
pub fn safe_path(store: &Store, path: &str) -> Option<PathBuf> {
    let root = store.folder().parent()?;
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.ends_with(['.', ' '])
            && !part.contains(|it: char| it.is_control() || "\\:~".contains(it))
            && ![".git", FOLDER].iter().any(|name| part.eq_ignore_ascii_case(name))
    };
    let is_unlinked = || relative_within(root, &root.join(path)).is_some_and(|real| real == Path::new(path));
    (path.ends_with(TEST_SUFFIX) && path.split('/').all(is_plain) && is_unlinked()).then(|| root.join(path))
}

/// The blob that the file is, though git may have changed its line ends.
pub fn blob_of(store: &Store, path: &Path) -> Option<Cid> {
    let text = fs::read_to_string(path).ok()?;
    [Cid::of(&text), Cid::of(text.replace("\r\n", "\n"))].into_iter().find(|cid| store.blob(cid).is_ok())
}

pub fn bring_back(store: &Store, before: &Graph, after: &Graph, stream: &Stream) -> Result<(), Stop> {
    for test in only_in(after, before) {
        let Some(path) = safe_path(store, &test.path) else {
            stream.warn(format!("{} is not a safe place for a test, and was not written", test.path));
            continue;
        };
        match blob_of(store, &path) {
            Some(blob) if blob == test.blob => {}
            None if path.exists() => {
                stream.warn(format!("{} was edited, and was not replaced by the store's version", test.path));
            }
            _ => write_durably(&path, store.blob(&test.blob)?)?,
        }
    }
    Ok(())
}

/// Moves into `folder` the files of tests that have been renumbered or overruled.
pub fn quarantine(store: &Store, tests: &[&Test], folder: &Path, stream: &Stream) -> Result<(), Stop> {
    for test in tests {
        let Some(path) = safe_path(store, &test.path).filter(|path| path.is_file()) else { continue };
        match blob_of(store, &path) {
            Some(blob) if blob == test.blob => {
                write_durably(&folder.join(&test.path), store.blob(&blob)?)?;
                fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
            }
            Some(_) => {}
            None => stream.warn(format!("{} was edited and is kept, but its ids may be outdated", test.path)),
        }
    }
    Ok(())
}
