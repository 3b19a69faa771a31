//! Finds the test files, or the task files, under folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem, text};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use crate::load::real_path;
use crate::task::is_meant_as_task;

/// Designed tests and tasks are in its `tests` and `tasks` folders.
pub const DESIGN_FOLDER: &str = ".testmuai";

/// How the name of every test file ends.
pub const TEST_SUFFIX: &str = "_test.md";

/// Whether a path names a test file, judged by its name alone.
pub fn is_test(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().ends_with(TEST_SUFFIX))
}

/// The tests that `paths` name, each once; with no paths, those under the working directory. A folder stands for the
/// tests in it, sorted. Anything else is passed on, so that loading it says what is wrong. Finding none is an error.
pub fn find_tests(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() { walk(path, "tests", is_test, &mut found)? } else { found.push(path.clone()) }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(real_path(path)));
    if found.is_empty() {
        let folders = paths.iter().map(|path| real_path(path).display().to_string()).collect::<Vec<_>>().join(", ");
        let hint = "write a file whose name ends in _test.md, or name the folder that holds your tests";
        return Err(Problem::new(Code::NoTests, format!("there are no tests in {folders}"), hint));
    }
    Ok(found.into_iter().map(|path| path.strip_prefix(".").map_or_else(|_| path.clone(), Path::to_owned)).collect())
}

/// The JSON files under a folder, sorted.
#[derive(Debug)]
pub struct FoundTasks {
    /// The task files, including broken ones, so that loading them says what is wrong.
    pub tasks: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

/// Finding no task is an error.
pub fn find_tasks(folder: &Path) -> Result<FoundTasks, Problem> {
    let mut found = Vec::new();
    walk(folder, "tasks", |path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")), &mut found)?;
    let (tasks, others): (Vec<_>, _) = found.into_iter().partition(|path| may_be_task(path));
    if tasks.is_empty() {
        let hint = "name a task's JSON file, or the folder that holds your tasks";
        return Err(Problem::new(Code::NoTasks, format!("there are no tasks in {}", folder.display()), hint));
    }
    Ok(FoundTasks { tasks, others })
}

/// Whether a file is a test, a task or a part of either, as far as it shows by itself.
pub fn is_of_a_contract(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_task = || crate::Task::load(path).is_ok();
    is_test(path) || name.ends_with(crate::PHRASES_SUFFIX) || (name.ends_with(".json") && is_task())
}

/// Only a file that is known to be something else may be left out. Other programs allow comments in their JSON.
fn may_be_task(path: &Path) -> bool {
    match text::read(path, "task file") {
        Ok(file) => {
            let document = CstRootNode::parse(&file.text, &ParseOptions::default()).ok();
            document.and_then(|it| it.to_serde_value()).is_none_or(|document| is_meant_as_task(&document))
        }
        Err(problem) => problem.code != Code::FileTooLarge,
    }
}

/// `kind` names what is looked for, and its folder among the designed files.
fn walk(folder: &Path, kind: &str, is_wanted: fn(&Path) -> bool, found: &mut Vec<PathBuf>) -> Result<(), Problem> {
    // Skipping it would let a suite pass without some of its tests.
    let unreadable = |error| {
        let hint = format!("check its permissions, or name the folders that hold {kind}");
        Problem::new(Code::FileUnreadable, format!("the folder cannot be read: {error}"), hint).at(Place::file(folder))
    };
    let mut entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(unreadable)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        // Links to folders are not followed, so there are no cycles.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if name == DESIGN_FOLDER && entry.path().join(kind).is_dir() {
                walk(&entry.path().join(kind), kind, is_wanted, found)?;
            } else if !(name.starts_with('.') || name.starts_with("output-") || name == "node_modules") {
                walk(&entry.path(), kind, is_wanted, found)?;
            }
        } else if is_wanted(&entry.path()) && !name.starts_with('.') {
            found.push(entry.path());
        }
    }
    Ok(())
}
