//! Ignored files that an application needs in order to run, copied from the user's checkout.
//!
//! They are copies, never links, so that nothing done in the worktree reaches the originals. Where the file system
//! can clone files, a copy takes no space.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use elenchos_base::paths::{Canonical, remove_tree, resolve};
use elenchos_base::{Code, Problem};
use elenchos_evidence::{interrupted, storage_problem};
use elenchos_project::Globs;
use tokio_util::sync::CancellationToken;

use super::ignored::is_of_a_tool;
use super::stamp::Stamp;
use super::{Checkout, OrProblem, Submodule, is_ours};

/// Larger files in a virtual environment's `bin` are programs, not scripts.
const LARGEST_SCRIPT: u64 = 256 * 1024;
/// A folder with more entries than this holds data.
const MOST_SETTINGS_IN_A_FOLDER: usize = 50;
/// The user's own tools rewrite these at any time, and can do without them.
const CACHES: [&str; 4] = [".cache", ".vite", ".tmp", "__pycache__"];

pub(super) struct Carried {
    /// Relative to both tops.
    pub paths: Vec<PathBuf>,
    /// For each path, where it really is and what it held when the run began.
    originals: Vec<(PathBuf, Node)>,
    copier: Copier,
}

/// Only what is listed here is ever copied, so an agent gains nothing by writing into the checkout.
enum Node {
    Folder(BTreeMap<OsString, Node>),
    /// A file or a link. `copy` is as we left it.
    Leaf {
        original: Stamp,
        copy: Option<Stamp>,
        /// Whether the copy would be right in a worktree at another path too.
        is_portable: bool,
    },
}

struct Copier {
    checkout: PathBuf,
    worktree: PathBuf,
}

impl Carried {
    pub(super) async fn find(
        checkout: &Checkout,
        tree: &str,
        wanted: &Globs,
        worktree: &Path,
    ) -> Result<Self, Problem> {
        let submodules = Submodule::all_of(checkout, tree).await?.into_iter().map(|it| (it.path, it.git));
        let mut pending = Vec::new();
        for (folder, git) in submodules.chain([(PathBuf::new(), checkout.git.clone())]) {
            let list = git.call(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]);
            pending.extend(list.paths().await.or_problem()?.iter().map(|path| folder.join(path)));
        }
        let mut paths: Vec<PathBuf> = Vec::new();
        while let Some(path) = pending.pop() {
            let full = checkout.top().join(&path);
            if is_ours(&path) || !full.exists() {
                continue;
            }
            if wanted.matches(&checkout.project, &path) {
                paths.push(path.components().collect());
            } else if wanted.leads_into(&checkout.project, &path) {
                pending.extend(fs::read_dir(full).into_iter().flatten().flatten().map(|it| path.join(it.file_name())));
            }
        }
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        let hidden: Vec<PathBuf> = checkout.hidden.iter().map(|file| checkout.top().join(file)).collect();
        let list = |path: &PathBuf| {
            let real = checkout.top().join(path).canonical().ok()?;
            Some((path.clone(), (real.clone(), Node::list(&real, &hidden)?)))
        };
        let (paths, originals) = tokio::task::block_in_place(|| paths.iter().filter_map(list).unzip());
        let copier = Copier { checkout: checkout.top().to_owned(), worktree: worktree.to_owned() };
        Ok(Self { paths, originals, copier })
    }

    /// The files that may hold settings, from the top: those carried by name, and those in folders that no tool fills.
    pub(super) fn settings_files(&self) -> Vec<PathBuf> {
        let mut pending: Vec<_> = self.paths.iter().cloned().zip(self.originals.iter().map(|it| &it.1)).collect();
        let mut files = Vec::new();
        while let Some((path, node)) = pending.pop() {
            match node {
                Node::Leaf { .. } => files.push(path),
                Node::Folder(children) if children.len() <= MOST_SETTINGS_IN_A_FOLDER && !is_of_a_tool(&path) => {
                    pending.extend(children.iter().map(|(name, child)| (path.join(name), child)));
                }
                Node::Folder(_) => {}
            }
        }
        files.sort();
        files
    }

    /// The stamps of each original and its copy, for a later worktree that begins with these files.
    pub(super) fn copies(&mut self) -> Vec<(Stamp, Stamp)> {
        let mut copies = Vec::new();
        for (_, node) in &mut self.originals {
            node.each_portable(&mut |original, copy| copies.extend(copy.map(|copy| (original, copy))));
        }
        copies
    }

    /// Changes whenever the user's packages or environment files do.
    pub(super) fn dependencies_stamp(&self) -> u64 {
        let is_one = |path: &Path| path.ends_with("node_modules") || path.to_string_lossy().contains(".env");
        let mut hasher = DefaultHasher::new();
        let wanted = self.paths.iter().zip(&self.originals).filter(|(path, _)| is_one(path));
        let mut pending: Vec<&Node> = wanted.map(|(_, (_, node))| node).collect();
        while let Some(node) = pending.pop() {
            match node {
                Node::Leaf { original, .. } => original.hash(&mut hasher),
                Node::Folder(children) => pending.extend(children.iter().filter(|it| !is_cache(it.0)).map(|it| it.1)),
            }
        }
        hasher.finish()
    }

    pub(super) fn inherit(&mut self, copies: Vec<(Stamp, Stamp)>) {
        let copies: HashMap<Stamp, Stamp> = copies.into_iter().collect();
        for (_, node) in &mut self.originals {
            node.each_portable(&mut |original, copy| *copy = copies.get(&original).copied());
        }
    }

    /// Makes the copies match the originals, copying only what is missing or was touched.
    pub(super) fn refresh(&mut self, cancel: &CancellationToken) -> Result<(), Problem> {
        for (path, (original, node)) in self.paths.iter().zip(&mut self.originals) {
            let copy = self.copier.worktree.join(path);
            let Some(folder) = copy.parent() else { continue };
            // A snapshot may have put a link in the folder's place that leads anywhere.
            if resolve(folder).is_ok_and(|real| real == folder) && fs::create_dir_all(folder).is_ok() {
                self.copier.mirror(node, original, &copy, cancel)?;
            }
        }
        Ok(())
    }
}

impl Node {
    /// `None` for what cannot be copied, such as a socket, or must not be.
    fn list(path: &Path, hidden: &[PathBuf]) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok().filter(|_| !hidden.iter().any(|file| file == path))?;
        if metadata.is_dir() {
            // What the user's own Vite has bundled may be out of date.
            let entries = fs::read_dir(path).ok()?.flatten().filter(|it| !it.path().ends_with("node_modules/.vite"));
            return Some(Self::Folder(
                entries.filter_map(|it| Some((it.file_name(), Self::list(&it.path(), hidden)?))).collect(),
            ));
        }
        let original = Stamp::of(path).filter(|_| metadata.is_file() || metadata.is_symlink())?;
        Some(Self::Leaf { original, copy: None, is_portable: metadata.is_file() && !may_name_the_checkout(path) })
    }

    fn each_portable(&mut self, visit: &mut impl FnMut(Stamp, &mut Option<Stamp>)) {
        match self {
            Self::Folder(children) => children.values_mut().for_each(|child| child.each_portable(visit)),
            Self::Leaf { original, copy, is_portable: true } => visit(*original, copy),
            Self::Leaf { .. } => {}
        }
    }
}

impl Copier {
    fn mirror(&self, node: &mut Node, from: &Path, to: &Path, cancel: &CancellationToken) -> Result<(), Problem> {
        if cancel.is_cancelled() {
            return Err(interrupted());
        }
        let unwritable = |error| storage_problem(to, error);
        match node {
            Node::Folder(children) => {
                make_folder_with_only(to, children).map_err(unwritable)?;
                children.iter_mut().try_for_each(|(name, it)| self.mirror(it, &from.join(name), &to.join(name), cancel))
            }
            Node::Leaf { copy: Some(copy), .. } if copy.still_fits(to) => Ok(()),
            Node::Leaf { original, copy, .. } => {
                remove(to).map_err(unwritable)?;
                if !original.still_fits(from) {
                    return self.do_without(from);
                }
                self.copy(from, to).map_err(unwritable)?;
                *copy = Stamp::of(to);
                Ok(())
            }
        }
    }

    fn do_without(&self, original: &Path) -> Result<(), Problem> {
        let path = original.strip_prefix(&self.checkout).unwrap_or(original);
        if path.iter().any(is_cache) {
            return Ok(());
        }
        Err(Problem::new(
            Code::TreeChanged,
            format!("{} changed in your checkout during the run, so it cannot be carried as it was", path.display()),
            "check that the change is yours, then run again",
        ))
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        if let Ok(target) = fs::read_link(from) {
            // A relative link out of the project, as npm makes for `file:../library`, would lead nowhere from here.
            let leads_to = |link: &Path| resolve(&link.with_file_name("").join(&target));
            let leaves = target.starts_with("..") && leads_to(to).is_ok_and(|it| !it.starts_with(&self.worktree));
            return link(from, &self.moved(if leaves { leads_to(from)? } else { target }), to);
        }
        let size = fs::copy(from, to)?;
        if size <= LARGEST_SCRIPT && may_name_the_checkout(to) { self.rewrite(to) } else { Ok(()) }
    }

    fn moved(&self, target: PathBuf) -> PathBuf {
        target.strip_prefix(&self.checkout).map(|inner| self.worktree.join(inner)).unwrap_or(target)
    }

    fn rewrite(&self, file: &Path) -> io::Result<()> {
        let (Ok(text), Some(old), Some(new)) =
            (fs::read_to_string(file), self.checkout.to_str(), self.worktree.to_str())
        else {
            return Ok(());
        };
        let rewritten = replace_path(&text, old, new);
        if rewritten == text {
            return Ok(());
        }
        let permissions = fs::metadata(file)?.permissions();
        fs::remove_file(file)?;
        fs::write(file, rewritten)?;
        fs::set_permissions(file, permissions)
    }
}

fn is_cache(name: &OsStr) -> bool {
    CACHES.iter().any(|cache| name == *cache)
}

fn make_folder_with_only(folder: &Path, kept: &BTreeMap<OsString, Node>) -> io::Result<()> {
    if !fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()) {
        return remove(folder).and_then(|()| fs::create_dir(folder));
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !kept.contains_key(&entry.file_name()) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Installers write absolute paths into launch scripts and editable installs. Left alone, those would run the
/// checkout's code, and install into the checkout.
fn may_name_the_checkout(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let in_scripts = file.parent().is_some_and(|folder| folder.ends_with("bin") || folder.ends_with(".bin"));
    in_scripts || name.ends_with(".pth") || name.ends_with(".egg-link") || name.starts_with("__editable__")
}

/// Replaces `old` where it is a whole path or the start of one, and not part of another name.
fn replace_path(text: &str, old: &str, new: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let mut replaced = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices(old) {
        if !text[..at].ends_with(in_name) && !text[at + old.len()..].starts_with(in_name) {
            replaced.extend([&text[done..at], new]);
            done = at + old.len();
        }
    }
    replaced + &text[done..]
}

/// Removes a file, a link or a folder, without following links.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => remove_tree(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

#[cfg(unix)]
fn link(_original: &Path, target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Most users may not make symbolic links here. Anyone may make a junction, which is what npm and pnpm do.
#[cfg(windows)]
fn link(original: &Path, target: &Path, at: &Path) -> io::Result<()> {
    if original.is_dir() {
        junction::create(std::path::absolute(at.parent().unwrap_or(at).join(target))?, at)
    } else {
        std::os::windows::fs::symlink_file(target, at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_replaced() {
        let text = "#!/app/.venv/bin/python\n/app\n/app2 /srv/app/x";
        assert_eq!(replace_path(text, "/app", "/w"), "#!/w/.venv/bin/python\n/w\n/app2 /srv/app/x");
    }
}
