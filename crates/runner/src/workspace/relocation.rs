//! Points paths into the user's checkout at the worktree. Left alone, they would run the user's code and not the
//! snapshot's: through an activated virtual environment, a `PYTHONPATH`, or an editable install.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use elenchos_host::Redirect;

const PYTHONPATH: &str = "PYTHONPATH";
const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

#[derive(Debug)]
pub(crate) struct Relocation {
    checkout: String,
    worktree: PathBuf,
    /// Paths of the checkout that the user has opened to a run, and so means as they are.
    shared: Vec<PathBuf>,
    /// An agent's arguments stay: they hold its prompt, and may name a script that it must not be able to edit.
    moves_arguments: bool,
    /// The worktree's copies of what Python environments outside the checkout import from it.
    python_folders: Vec<String>,
}

impl Relocation {
    /// `programs` are those that will be started, any of which may belong to a Python environment.
    pub fn new(checkout: &Path, worktree: &Path, shared: Vec<PathBuf>, programs: &[PathBuf]) -> Self {
        let mut relocation = Self {
            checkout: checkout.to_string_lossy().into_owned(),
            worktree: worktree.to_owned(),
            shared,
            moves_arguments: true,
            python_folders: Vec::new(),
        };
        let folders = site_packages(programs).into_iter().filter(|folder| !folder.starts_with(checkout));
        let found: BTreeSet<String> = folders.flat_map(|folder| relocation.editable_installs(&folder)).collect();
        relocation.python_folders = found.into_iter().collect();
        relocation
    }

    #[must_use]
    pub fn of_variables_only(self) -> Self {
        Self { moves_arguments: false, ..self }
    }

    /// Each path of `text` that lies in the checkout and that the worktree has too, as its offset and that copy.
    fn copies(&self, text: &str) -> Vec<(usize, PathBuf)> {
        let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let copy_at = |at: usize| {
            let after = &text[at + self.checkout.len()..];
            let rest = &after[..after.find([':', ';', ',', '"', '\'', '\n', ' ']).unwrap_or(after.len())];
            let is_whole = !text[..at].ends_with(in_name) && !rest.starts_with(in_name);
            let (original, inner) =
                (&text[at..at + self.checkout.len() + rest.len()], rest.trim_start_matches(['/', '\\']));
            let copy = if inner.is_empty() { self.worktree.clone() } else { self.worktree.join(inner) };
            // A checkout may be the home folder, and `..` may lead out of it.
            let stays = self.shared.iter().any(|path| Path::new(original).starts_with(path))
                || env::home_dir().is_some_and(|home| home == Path::new(original))
                || inner.contains("..");
            (is_whole && !stays && copy.exists()).then_some((at, copy))
        };
        text.match_indices(&self.checkout).filter_map(|(at, _)| copy_at(at)).collect()
    }

    fn moved(&self, text: &str) -> String {
        let mut moved = text.to_owned();
        for (at, _) in self.copies(text).into_iter().rev() {
            moved.replace_range(at..at + self.checkout.len(), &self.worktree.to_string_lossy());
        }
        moved
    }

    /// A `.pth` file names folders to search. The module that an installer may write instead names the packages.
    fn editable_installs(&self, site_packages: &Path) -> Vec<String> {
        let mut folders = Vec::new();
        for file in fs::read_dir(site_packages).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let names_packages = name.contains("editable") && name.ends_with(".py");
            if !names_packages && !name.ends_with(".pth") {
                continue;
            }
            for (_, copy) in self.copies(&fs::read_to_string(file.path()).unwrap_or_default()) {
                let package = if copy.ends_with("__init__.py") { copy.parent().unwrap_or(&copy) } else { &copy };
                let folder = if names_packages { package.parent().unwrap_or(package) } else { package };
                folders.extend(folder.starts_with(&self.worktree).then(|| folder.to_string_lossy().into_owned()));
            }
        }
        folders
    }
}

/// Those of every Python that could be started: the active environment's, the user's own, and those on the PATH.
fn site_packages(programs: &[PathBuf]) -> BTreeSet<PathBuf> {
    let on_path: Vec<PathBuf> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    let bins = on_path.iter().map(PathBuf::as_path).chain(programs.iter().filter_map(|program| program.parent()));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let prefixes = bins.filter_map(Path::parent).map(Path::to_owned).chain(active);
    let prefixes: BTreeSet<PathBuf> = prefixes.chain(env::home_dir().map(|home| home.join(".local"))).collect();
    let libraries = prefixes.iter().filter(|prefix| prefix.is_absolute()).flat_map(|prefix| {
        let versions = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
        let versions = versions.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"python"));
        versions.map(|version| version.path()).chain([prefix.join("Lib")])
    });
    libraries.flat_map(|library| ["site-packages", "dist-packages"].map(|name| library.join(name))).collect()
}

impl Redirect for Relocation {
    fn text(&self, text: &str) -> String {
        if self.moves_arguments { self.moved(text) } else { text.to_owned() }
    }

    fn variable(&self, name: &str, value: &str) -> String {
        let more = self.python_folders.iter().filter(|_| name == PYTHONPATH).cloned();
        Vec::from_iter([self.moved(value)].into_iter().chain(more)).join(LIST_SEPARATOR)
    }

    fn additions(&self) -> Vec<(String, String)> {
        let folders = Some(&self.python_folders).filter(|folders| !folders.is_empty());
        Vec::from_iter(folders.map(|folders| (PYTHONPATH.to_owned(), folders.join(LIST_SEPARATOR))))
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_that_the_worktree_has_too_are_moved() {
        let worktree = tempfile::tempdir().unwrap();
        ["src", "data"].iter().for_each(|name| fs::create_dir(worktree.path().join(name)).unwrap());
        let relocation = Relocation::new(Path::new("/app"), worktree.path(), vec!["/app/data".into()], &[]);
        let moved = relocation.moved("/app/src:/app:/app/target/bin:/app2/src:/srv/app/src:/app/data:/app/../app/src");
        let expected = "W/src:W:/app/target/bin:/app2/src:/srv/app/src:/app/data:/app/../app/src";
        assert_eq!(moved.replace(worktree.path().to_str().unwrap(), "W"), expected);
    }
}
