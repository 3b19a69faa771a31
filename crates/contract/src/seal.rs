//! A task with its test, and the digests of every file that they were read from.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem, sha256_hex, text};

use crate::load::{outside, real_path};
use crate::{Criterion, LoadOptions, Source, Step, Task, TestFile, is_test};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contract {
    pub task: Task,
    pub test: TestFile,
    /// These must pass too, and no agent is shown them.
    pub hidden: Vec<TestFile>,
    /// The task file, the test file, its imports, and then any that were attached. Paths are absolute, with links resolved.
    pub sources: Vec<Source>,
}

impl Contract {
    /// Reads a task and its test. The test's path, the task's own or else `default_test_file`, starts at
    /// `project_root`. No file may lie outside `repo_root`. A test file is a task of its own.
    pub fn seal(
        task_path: &Path,
        default_test_file: Option<&Path>,
        project_root: &Path,
        repo_root: &Path,
        options: &LoadOptions,
    ) -> Result<Self, Vec<Problem>> {
        let (repo_root, real_task) = (real_path(repo_root), real_path(task_path));
        if task_path.exists() && !real_task.starts_with(&repo_root) {
            return Err(vec![outside("task file", task_path, &repo_root)]);
        }
        let options = LoadOptions { within: Some(repo_root), ..options.clone() };
        if is_test(task_path) {
            let mut test = TestFile::load(task_path, &options)?;
            return Ok(Self::of(Task::of_test(&mut test), real_task, test));
        }
        let task = Task::load(task_path).map_err(|problem| vec![problem])?;
        let named = task.test_file();
        let Some(test_path) = named.as_deref().or(default_test_file) else {
            let hint = r#"add "verification": {"testFile": "tests/name_test.md"} to the task"#;
            return Err(vec![
                Problem::new(Code::NoTestFile, "the task names no test", hint).at(Place::file(task_path)),
            ]);
        };
        let test_file: PathBuf = project_root.join(test_path).components().collect();
        if test_file.try_exists().is_ok_and(|exists| !exists) {
            let beside = real_task.with_file_name(test_path);
            return Err(vec![no_test_yet(&test_file, &beside, &real_path(project_root))]);
        }
        Ok(Self::of(task, real_task, TestFile::load(&test_file, &options)?))
    }

    fn of(task: Task, real_task: PathBuf, test: TestFile) -> Self {
        let sources = [&[Source { path: real_task, sha256: task.sha256.clone() }], &test.sources[..]].concat();
        Self { task, test, hidden: Vec::new(), sources }
    }

    /// Makes files that another reader has read, such as the task's logic, part of the contract.
    pub fn attach(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.sources.extend(sources);
    }

    pub fn attach_hidden(&mut self, test: TestFile) {
        self.attach(test.sources.clone());
        self.hidden.push(test);
    }

    /// The task's own test, then the hidden ones.
    pub fn tests(&self) -> impl Iterator<Item = &TestFile> {
        [&self.test].into_iter().chain(&self.hidden)
    }

    /// One digest for the task, the test, all that it imports and all that is attached.
    pub fn digest(&self) -> String {
        let attached = self.sources.iter().skip(1 + self.test.sources.len());
        let attached: String = attached.flat_map(|source| [&source.sha256, "\n"]).collect();
        sha256_hex(format!("{}\n{}\n{attached}", self.task.sha256, self.test.digest()))
    }

    /// Of the bytes of the test file alone.
    pub fn test_hash(&self) -> &str {
        self.test.sources.first().map_or("", |source| &source.sha256)
    }

    /// The criteria that no run could prove, because no required step both names them and checks something.
    pub fn uncovered(&self) -> Vec<&Criterion> {
        self.uncovered_by(TestFile::checking_steps)
    }

    /// As [`Self::uncovered`], for a verifier that has its own idea of which steps check something.
    pub fn uncovered_by(&self, checking_steps: impl Fn(&TestFile) -> Vec<&Step>) -> Vec<&Criterion> {
        let steps: Vec<&Step> = self.tests().flat_map(checking_steps).collect();
        let criteria = self.task.acceptance_criteria.iter();
        criteria.filter(|criterion| !steps.iter().any(|step| step.names(&criterion.id))).collect()
    }
}

/// `beside` is where the test would be if its path started at the task.
fn no_test_yet(path: &Path, beside: &Path, project_root: &Path) -> Problem {
    let hint = match beside.strip_prefix(project_root).ok().filter(|_| beside.is_file()) {
        Some(meant) => format!("`testFile` starts at the project root, so write \"{}\"", meant.display()),
        None => "write it, or have `elenchos author TASK` draft it; `testFile` starts at the project root".to_owned(),
    };
    Problem::new(Code::FileNotFound, "the test file does not exist", hint).at(Place::file(path))
}

impl Source {
    /// Whether the file at `path`, this one or a copy, holds exactly the bytes that were read.
    pub fn matches(&self, path: &Path) -> bool {
        text::read(path, "file").is_ok_and(|file| file.sha256 == self.sha256)
    }
}
