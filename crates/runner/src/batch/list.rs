//! From files, folders and a batch file to one list of tasks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_base::paths::resolve;
use elenchos_contract::{find_tasks, read_batch};

pub struct TaskList {
    /// Each task once, in the order given.
    pub tasks: Vec<ListedTask>,
    /// JSON files among them that are no tasks. One that is too broken to be recognised must not go unmentioned.
    pub others: Vec<PathBuf>,
}

pub struct ListedTask {
    /// `None` for the project that the command was given in.
    pub repository: Option<PathBuf>,
    pub task: PathBuf,
    /// Its path from the folder that holds all of the list, and so the same on every machine.
    pub name: String,
    /// Of a folder that gave no task.
    pub problem: Option<Problem>,
}

impl ListedTask {
    pub fn label(&self) -> &str {
        self.name.strip_suffix(".json").unwrap_or(&self.name)
    }
}

impl TaskList {
    pub fn gather(paths: Vec<PathBuf>, batch_file: Option<&Path>) -> Result<Self, Problem> {
        let entries = batch_file.map(read_batch).transpose()?.unwrap_or_default();
        let named = paths.into_iter().map(|path| (None, path));
        let (mut list, mut others) = (Vec::new(), Vec::new());
        for (repository, path) in named.chain(entries.into_iter().map(|it| (Some(real(&it.repository)), it.task))) {
            let listed =
                |task, problem| ListedTask { repository: repository.clone(), task, name: String::new(), problem };
            match path.is_dir().then(|| find_tasks(&path)) {
                None => list.push(listed(path, None)),
                Some(Ok(found)) => {
                    others.extend(found.others);
                    list.extend(found.tasks.into_iter().map(|task| listed(task, None)));
                }
                Some(Err(problem)) => list.push(listed(path, Some(problem))),
            }
        }
        if let [ListedTask { problem: Some(problem), .. }] = &list[..] {
            return Err(problem.clone());
        }
        let mut seen = BTreeSet::new();
        list.retain(|it| seen.insert((it.repository.clone(), real(&it.task))));
        let names = short_names(&list.iter().map(|it| real(&it.task)).collect::<Vec<_>>());
        Ok(Self {
            tasks: list.into_iter().zip(names).map(|(listed, name)| ListedTask { name, ..listed }).collect(),
            others,
        })
    }

    /// Each repository once, in the order of their tasks' names, which is the same on every machine.
    pub(super) fn repositories(&self) -> Vec<Option<PathBuf>> {
        let mut by_name: Vec<&ListedTask> = self.tasks.iter().collect();
        by_name.sort_by_key(|listed| &listed.name);
        let mut seen = BTreeSet::new();
        by_name.into_iter().map(|listed| &listed.repository).filter(|it| seen.insert(*it)).cloned().collect()
    }
}

fn real(path: &Path) -> PathBuf {
    resolve(path).unwrap_or_else(|_| path.to_owned())
}

fn short_names(paths: &[PathBuf]) -> Vec<String> {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder) && path != folder);
    let shared = paths.first().and_then(|first| first.ancestors().find(holds_all)).unwrap_or(Path::new(""));
    let name = |path: &PathBuf| {
        path.strip_prefix(shared)
            .unwrap_or(path)
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    };
    paths.iter().map(name).collect()
}
