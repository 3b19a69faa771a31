//! The project's test files that are no part of a task's contract.

use std::path::{Path, PathBuf};

use elenchos_base::paths::relative_within;
use elenchos_base::{Code, Problem};
use elenchos_contract::{LoadOptions, TestFile, find_tests};
use elenchos_project::{Globs, Project};
use elenchos_verifier::TestInput;

/// Every path here starts at the project's root, or at its twin in a worktree.
#[derive(Debug, Clone)]
pub(crate) struct OtherTests {
    of_contract: Vec<PathBuf>,
    selection: Option<Globs>,
    options: LoadOptions,
}

impl OtherTests {
    pub fn besides<'a>(tests: impl Iterator<Item = &'a TestFile>, project: &Project, options: LoadOptions) -> Self {
        let paths = tests.flat_map(|test| [&test.path].into_iter().chain(test.sources.first().map(|it| &it.path)));
        let of_contract = paths.filter_map(|path| relative_within(&project.root, path)).collect();
        Self { of_contract, selection: project.settings.verification.other_tests.clone(), options }
    }

    /// Those that `elenchos test` would find in `root`.
    pub fn find(&self, root: &Path) -> Result<Vec<PathBuf>, Problem> {
        let found = match find_tests(&[root.to_owned()]) {
            Err(problem) if problem.code == Code::NoTests => Vec::new(),
            found => found?,
        };
        let is_selected = |path: &Path| self.selection.as_ref().is_none_or(|it| it.matches(Path::new(""), path));
        let paths = found.iter().filter_map(|path| path.strip_prefix(root).ok());
        Ok(paths
            .filter(|path| is_selected(path) && !self.of_contract.iter().any(|it| it == path))
            .map(Into::into)
            .collect())
    }

    /// Neither `file` nor what it imports may lie outside `top`.
    pub fn load(&self, file: &Path, top: &Path) -> TestInput {
        TestInput::load(file, &self.options_within(top))
    }

    /// As [`Self::load`] for each of `paths`, which start at `root`.
    pub fn load_all(&self, root: &Path, paths: &[PathBuf], top: &Path) -> Vec<TestInput> {
        let files: Vec<PathBuf> = paths.iter().map(|path| root.join(path)).collect();
        TestInput::load_all(&files, &self.options_within(top))
    }

    fn options_within(&self, top: &Path) -> LoadOptions {
        LoadOptions { within: Some(top.to_owned()), ..self.options.clone() }
    }
}
