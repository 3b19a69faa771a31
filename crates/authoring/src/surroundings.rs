//! What a model is shown besides the task: the application's pages, and the project's own phrases and fragments.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elenchos_base::paths::resolve;
use elenchos_base::text;
use elenchos_contract::{PHRASES_SUFFIX, Phrases, Task, TestFile, find_tests, is_test};
use elenchos_evidence::Redactor;
use elenchos_host::git::Git;
use elenchos_project::routes_in;
use elenchos_verifier::{Rehearsal, TestInput, Verifier};

use crate::Authoring;
use crate::draft::DraftPlace;

/// Besides the start page.
const MOST_PAGES: usize = 3;
const MOST_FILES: usize = 8;
const MOST_TESTS_READ: usize = 100;
const LARGEST_FILE: u64 = 8000;

#[derive(Default)]
pub struct Surroundings {
    /// The start page comes first.
    pub pages: Vec<String>,
    pub is_signed_in: bool,
    /// The text of each file of phrases that is in force.
    pub phrases: Vec<String>,
    /// What other tests import: its path from the draft's folder, and its text.
    pub fragments: Vec<(String, String)>,
}

impl Authoring<'_> {
    pub(crate) async fn surroundings(
        self,
        task: &Task,
        place: &DraftPlace<'_>,
        (verifier, setup): (&Verifier, Option<&TestInput>),
        redactor: &Redactor,
    ) -> Surroundings {
        (self.progress)("looking at the application");
        let pages = self.pages(task, verifier, setup, redactor).await;
        let pages = pages.inspect_err(|why| (self.warn)(&format!("the model gets no page: {why}"))).unwrap_or_default();
        let folder = place.path.parent().unwrap_or(Path::new(""));
        let phrase_files = Phrases::load(folder, place.options.within.as_deref()).map(|it| it.1).unwrap_or_default();
        let fragment = |file: PathBuf| Some((path_between(&resolve(folder).ok()?, &file), read(&file)?));
        Surroundings {
            pages,
            is_signed_in: setup.is_some(),
            phrases: phrase_files.iter().filter_map(|file| read(&file.path)).take(MOST_FILES).collect(),
            fragments: self.imported(place).into_iter().filter_map(fragment).take(MOST_FILES).collect(),
        }
    }

    async fn pages(
        self,
        task: &Task,
        verifier: &Verifier,
        setup: Option<&TestInput>,
        redactor: &Redactor,
    ) -> Result<Vec<String>, String> {
        let opened = Rehearsal::open(verifier, self.project, None, setup, redactor.clone(), self.cancel).await;
        let mut rehearsal = opened.map_err(|problem| problem.message)?;
        let mut pages = rehearsal.page(None).await.map(|start| vec![start]).map_err(|lack| lack.summary());
        if let Ok(pages) = &mut pages {
            let files = Git::new(self.launcher, &self.project.root).call(["ls-files", "-z"]).paths().await;
            let routes = routes_in(&self.project.root, &files.unwrap_or_default());
            let words =
                task.acceptance_criteria.iter().map(|it| &*it.description).chain([&*task.title, &task.description]);
            pages.extend(rehearsal.pages_about(&Vec::from_iter(words).join("\n"), &routes, MOST_PAGES).await);
        }
        rehearsal.close().await;
        pages
    }

    /// Hidden tests are left out, and so is all that only they import.
    fn imported(self, place: &DraftPlace<'_>) -> BTreeSet<PathBuf> {
        let (root, hidden) = (&self.project.root, &self.project.settings.verification.hidden_tests);
        let mut tests = find_tests(std::slice::from_ref(root)).unwrap_or_default();
        tests.retain(|test| !hidden.iter().any(|it| test.starts_with(root.join(it))));
        let loaded = tests.iter().take(MOST_TESTS_READ).flat_map(|path| TestFile::load(path, &place.options));
        let is_fragment = |path: &PathBuf| {
            let name = path.to_string_lossy();
            name.ends_with(".md") && !name.ends_with(PHRASES_SUFFIX) && !is_test(path)
        };
        loaded.flat_map(|test| test.sources).map(|source| source.path).filter(is_fragment).collect()
    }
}

fn read(file: &Path) -> Option<String> {
    text::read_up_to(LARGEST_FILE, file, "file").ok().map(|file| file.text)
}

/// As an import spells it.
fn path_between(folder: &Path, file: &Path) -> String {
    let shared = folder.iter().zip(file).take_while(|(a, b)| a == b).count();
    let (up, down) =
        (folder.iter().skip(shared).map(|_| "..".into()), file.iter().skip(shared).map(|it| it.to_string_lossy()));
    up.chain(down).collect::<Vec<_>>().join("/")
}
