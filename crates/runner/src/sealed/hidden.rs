//! Hidden tests: part of every contract, and kept out of all that an agent is given.
//!
//! An agent may be the one who reads an error, so none of these quotes a test.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{Contract, LoadOptions, TestFile, find_tests};
use elenchos_project::Project;

use super::Sealed;
use crate::seal::companions;
use crate::workspace::Checkout;

/// They may lie anywhere, and are safest outside the repository.
pub(super) fn load(project: &Project, options: &LoadOptions) -> Result<Vec<TestFile>, Problem> {
    let options = LoadOptions { within: None, ..options.clone() };
    let mut tests: Vec<TestFile> = Vec::new();
    for listed in &project.settings.verification.hidden_tests {
        let listed: PathBuf = project.root.join(listed).components().collect();
        let found = find_tests(std::slice::from_ref(&listed)).ok().filter(|_| listed.exists());
        let found = found.ok_or_else(|| missing(&listed))?;
        for (path, loaded) in found.iter().zip(TestFile::load_all(&found, &options)) {
            let test = loaded.map_err(|all| unusable(path, Problem::first_of(all)))?;
            if !tests.iter().any(|known| known.sources == test.sources) {
                tests.push(test);
            }
        }
    }
    Ok(tests)
}

fn missing(path: &Path) -> Problem {
    let hint = "correct `verification.hiddenTests`, whose paths start at the project's root";
    Problem::new(Code::HiddenTestInvalid, format!("there is no hidden test at {}", path.display()), hint)
}

/// Takes the place of `problem` in the hidden test at `path`.
pub(crate) fn unusable(path: &Path, problem: Problem) -> Problem {
    let Some(place) = problem.place else { return problem };
    let message = format!("a hidden test cannot be run as it is written ({}, line {})", problem.code, place.line);
    Problem::new(Code::HiddenTestInvalid, message, "`elenchos lint` on that file says why").at(Place::file(path))
}

impl Sealed {
    /// The user's checkout, in which hidden tests count as not there.
    pub(crate) async fn checkout(&self, launcher: &elenchos_host::Launcher) -> Result<Checkout, Problem> {
        let mut checkout = Checkout::open(launcher, &self.project.root).await?;
        let top = checkout.top().to_owned();
        let within = |path: &Path| path.strip_prefix(&top).ok().map(Path::to_owned);
        let files: Vec<PathBuf> = only_hidden(&self.contract, self.setup()).filter_map(within).collect();
        let open_tests = self.setup().into_iter().chain([self.test()]);
        let beside = open_tests.flat_map(|test| companions(test, &self.project.root));
        let contract = self.contract.sources.iter().map(|source| source.path.clone()).chain(beside);
        checkout.contract = contract.filter_map(|path| within(&path)).filter(|path| !files.contains(path)).collect();
        if files.is_empty() {
            return Ok(checkout);
        }
        let tracked = checkout.files().tracked().await?;
        let own_files = self.contract.hidden.iter().filter_map(|test| within(&test.sources.first()?.path));
        if let Some(exposed) = own_files.into_iter().find(|file| tracked.contains(file)) {
            let hint = "move it under .elenchos/ or out of the repository; git's history still holds this version";
            let message = "this hidden test is in git, where an agent can read it";
            return Err(
                Problem::new(Code::HiddenTestExposed, message, hint).at(Place::file(checkout.top().join(exposed)))
            );
        }
        checkout.hidden = files.into_iter().filter(|file| !tracked.contains(file)).collect();
        Ok(checkout)
    }
}

/// The files of hidden tests, but for imports that an open test has too.
pub(super) fn only_hidden<'a>(contract: &'a Contract, setup: Option<&'a TestFile>) -> impl Iterator<Item = &'a Path> {
    let is_open = move |path: &Path| {
        setup.into_iter().chain([&contract.test]).any(|test| test.sources.iter().any(|source| source.path == path))
    };
    let sources = contract.hidden.iter().flat_map(|test| &test.sources);
    sources.map(|source| source.path.as_path()).filter(move |path| !is_open(path))
}
