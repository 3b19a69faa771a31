//! What the baseline gave in earlier attempts and runs, so that what is already broken is tried there only once.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use elenchos_base::sha256_hex;
use elenchos_evidence::{Observation, Status};
use elenchos_project::{Project, StoredFile};
use serde::{Deserialize, Serialize};

/// A result also rests on what no key can hold: the date, the data, other servers.
const KEPT_FOR: Duration = Duration::from_secs(6 * 60 * 60);

pub(super) struct Cache {
    file: StoredFile,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    results: BTreeMap<String, Observation>,
}

impl Cache {
    /// It lies in `.elenchos`, which the guard keeps an agent from writing.
    pub fn of(project: &Project, tree: &str) -> Self {
        let settings = &project.settings;
        let entries = fs::read_dir(&project.root).into_iter().flatten().flatten();
        let carried = entries.filter(|it| settings.workspace.carry.matches(Path::new(""), Path::new(&it.file_name())));
        let stamps: BTreeMap<_, _> =
            carried.map(|it| (it.path(), it.metadata().and_then(|it| it.modified()).ok())).collect();
        let terms = (env!("CARGO_PKG_VERSION"), &project.root, tree, settings.covered_by_approval(), stamps);
        let name = format!("{}.json", sha256_hex(format!("{terms:?}")));
        Self { file: StoredFile::at(project.runs_folder().with_file_name("baselines").join(name)) }
    }

    pub fn read(&self) -> BTreeMap<String, Observation> {
        let content: Option<Content> = self.file.read().ok().flatten().filter(|_| !is_old(self.file.path()));
        content.unwrap_or_default().results
    }

    /// A cache that cannot be written only costs time.
    pub fn add(&self, found: impl IntoIterator<Item = (String, Observation)>) {
        let lasting = found.into_iter().filter(|(_, it)| it.status != Status::VerifierError);
        let mut results = self.read();
        results.extend(lasting.map(|(key, it)| (key, Observation { path: None, ..it })));
        let files = self.file.path().parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        files.map(|file| file.path()).filter(|file| is_old(file)).for_each(|file| drop(fs::remove_file(file)));
        // It stays out of git even in a project that never ran `init`.
        let _ = self
            .file
            .write(&Content { results })
            .map(|()| fs::write(self.file.path().with_file_name(".gitignore"), "*\n"));
    }
}

fn is_old(file: &Path) -> bool {
    let age = fs::metadata(file).and_then(|it| it.modified()).map(|at| at.elapsed());
    !matches!(age, Ok(Ok(age)) if age < KEPT_FOR)
}
