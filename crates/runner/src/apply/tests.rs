//! Random changes to random folders, with a fault at each write in turn.

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use elenchos_base::Code;
use fastrand::Rng;
use tempfile::TempDir;

use super::plan::After;
use super::*;

const SEEDS: u64 = 8;
const EDIT: &str = "saved by the user";

#[derive(Debug, Clone, PartialEq, Eq)]
enum Node {
    File(String, u32),
    Link(PathBuf),
    Folder,
}

type Tree = BTreeMap<PathBuf, Node>;

/// With so few names, files, links and folders often take each other's places.
fn grow(rng: &mut Rng, folder: &Path, modes: &[u32], tree: &mut Tree) {
    for path in ["a", "b", "c"].map(|name| folder.join(name)) {
        let node = match rng.u8(..7) {
            0 => continue,
            1 => Node::Link(["a", "b", "."][rng.usize(..3)].into()),
            2 | 3 if folder.components().count() < 2 => {
                let size = tree.len();
                grow(rng, &path, modes, tree);
                if tree.len() == size {
                    continue;
                }
                Node::Folder
            }
            _ => Node::File(rng.u32(..).to_string(), modes[rng.usize(..modes.len())]),
        };
        tree.insert(path, node);
    }
}

fn write(top: &Path, tree: &Tree) {
    for (path, node) in tree {
        let path = top.join(path);
        match node {
            Node::Folder => fs::create_dir(path),
            Node::Link(target) => symlink(target, path),
            Node::File(text, mode) => {
                fs::write(&path, text).and_then(|()| fs::set_permissions(path, PermissionsExt::from_mode(*mode)))
            }
        }
        .unwrap();
    }
}

fn read(top: &Path) -> Tree {
    let (mut tree, mut pending) = (Tree::new(), vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let node = if metadata.is_dir() {
                pending.push(path.clone());
                Node::Folder
            } else if metadata.is_symlink() {
                Node::Link(fs::read_link(&path).unwrap())
            } else {
                Node::File(fs::read_to_string(&path).unwrap(), metadata.permissions().mode() & 0o777)
            };
            tree.insert(path.strip_prefix(top).unwrap().to_owned(), node);
        }
    }
    tree
}

struct Case {
    folder: TempDir,
    before: Tree,
    staged: Tree,
}

type Hook<'a> = &'a (dyn Fn() -> io::Result<()> + Sync);

impl Case {
    fn new(seed: u64) -> Self {
        let (mut rng, mut before, mut staged) = (Rng::with_seed(seed), Tree::new(), Tree::new());
        grow(&mut rng, Path::new(""), &[0o600, 0o640, 0o750], &mut before);
        grow(&mut rng, Path::new(""), &[0o644], &mut staged);
        let case = Self { folder: tempfile::tempdir().unwrap(), before, staged };
        ["top", "git"].iter().for_each(|name| fs::create_dir(case.folder.path().join(name)).unwrap());
        write(&case.top(), &case.before);
        case
    }

    fn top(&self) -> PathBuf {
        self.folder.path().join("top")
    }

    /// The staged files, with the permissions of those that they replace.
    fn after(&self) -> Tree {
        let mut after = self.staged.clone();
        for (path, node) in &mut after {
            if let (Node::File(_, mode), Some(Node::File(_, old))) = (node, self.before.get(path)) {
                *mode = *old;
            }
        }
        after
    }

    fn transaction<'a>(&self, before_write: Hook<'a>) -> Transaction<'a> {
        Transaction { top: self.top(), git_folder: self.folder.path().join("git"), before_write }
    }

    fn apply(&self, before_write: Hook<'_>) -> Result<(), Problem> {
        let has = |tree: &Tree, path: &PathBuf| tree.get(path).is_some_and(|node| *node != Node::Folder);
        let paths: std::collections::BTreeSet<_> = self.before.keys().chain(self.staged.keys()).collect();
        let edit = |path: &PathBuf| Edit {
            path: path.clone(),
            before: Content::at(&self.top(), path).unwrap().filter(|_| has(&self.before, path)),
            after: if has(&self.staged, path) { After::Written } else { After::Deleted },
        };
        let edits: Vec<Edit> =
            paths.into_iter().filter(|it| has(&self.before, it) || has(&self.staged, it)).map(edit).collect();
        let transaction = self.transaction(before_write);
        transaction.begin().inspect_err(|_| transaction.discard())?;
        write(&transaction.staging(), &self.staged);
        let plan = Plan::of(&self.top(), &transaction.staging(), &edits).inspect_err(|_| transaction.discard())?;
        transaction.carry_out(&plan)
    }

    fn recover(&self) -> Option<Undone> {
        self.transaction(&|| Ok(())).recover().unwrap()
    }

    /// Saves over one of the files that are in the working tree now, and returns its path.
    fn edit_a_file(&self, choice: usize) -> Option<PathBuf> {
        let is_users =
            |(path, node): &(PathBuf, Node)| matches!(node, Node::File(..)) && !path.starts_with(transaction::FOLDER);
        let files: Vec<_> = read(&self.top()).into_iter().filter(is_users).collect();
        let (path, _) = files.get(choice.checked_rem(files.len())?)?;
        fs::write(self.top().join(path), EDIT).unwrap();
        Some(path.clone())
    }

    /// Each file from before is in its place, or where the user is told that it is.
    fn assert_nothing_lost(&self, edited: &Path, told: &str) {
        let now = read(&self.top());
        assert!(matches!(now.get(edited), Some(Node::File(text, _)) if text == EDIT), "{told}: {now:?}");
        for (path, node) in
            self.before.iter().filter(|(path, node)| **node != Node::Folder && now.get(*path) != Some(node))
        {
            let is_kept = now
                .iter()
                .any(|(kept, it)| it == node && kept.ends_with(path) && told.contains(kept.to_str().unwrap()));
            let is_overwritten_by_user = path == edited && !told.contains("edited meanwhile");
            assert!(is_kept || is_overwritten_by_user, "{path:?}: {told}: {now:?}");
        }
    }
}

/// A hook that calls `action` with the number of each write.
fn counting(action: impl Fn(usize) -> io::Result<()> + Sync) -> impl Fn() -> io::Result<()> + Sync {
    let count = AtomicUsize::new(0);
    move || action(count.fetch_add(1, Ordering::Relaxed))
}

fn failing(fails: impl Fn(usize) -> bool + Sync) -> impl Fn() -> io::Result<()> + Sync {
    counting(move |at| if fails(at) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) })
}

/// Nothing is written after a kill.
fn killed_at(kill: usize) -> impl Fn() -> io::Result<()> + Sync {
    failing(move |at| at >= kill)
}

/// Calls `check` with a fresh case for each write of each seed's change.
fn at_every_write(check: impl Fn(&Case, usize)) {
    for seed in 0..SEEDS {
        let (case, writes) = (Case::new(seed), AtomicUsize::new(0));
        let count = || {
            writes.fetch_add(1, Ordering::Relaxed);
            Ok(())
        };
        case.apply(&count).unwrap();
        assert_eq!(read(&case.top()), case.after(), "seed {seed}");
        (0..writes.into_inner()).for_each(|at| check(&Case::new(seed), at));
    }
}

#[test]
fn a_failure_at_any_write_leaves_all_or_nothing_and_says_which() {
    at_every_write(|case, fault| match case.apply(&failing(|at| at == fault)) {
        Ok(()) => {
            assert!(case.recover().is_none());
            assert_eq!(read(&case.top()), case.after());
        }
        Err(problem) => {
            assert!(problem.message.ends_with("nothing was changed"), "{}", problem.message);
            assert_eq!(read(&case.top()), case.before);
            assert_eq!(read(&case.folder.path().join("git")), Tree::new());
        }
    });
}

#[test]
fn a_kill_at_any_write_is_taken_back_even_if_that_is_killed_at_each_of_its_own() {
    at_every_write(|case, kill| {
        let result = case.apply(&killed_at(kill));
        if result.as_ref().is_err_and(|problem| problem.message.contains("nothing was changed")) {
            assert!(case.recover().is_none());
        }
        // Each try gets one write further than the last.
        assert!((0..1000).any(|writes| case.transaction(&killed_at(writes)).recover().is_ok()));
        case.recover();
        assert_eq!(read(&case.top()), if result.is_ok() { case.after() } else { case.before.clone() });
    });
}

#[test]
fn an_edit_after_a_kill_stays_and_so_does_the_version_from_before() {
    at_every_write(|case, kill| {
        let is_applied = case.apply(&killed_at(kill)).is_ok();
        let Some(edited) = case.edit_a_file(kill).filter(|_| !is_applied) else { return };
        case.assert_nothing_lost(&edited, &case.recover().map(|undone| undone.to_string()).unwrap_or_default());
    });
}

#[test]
fn an_edit_that_is_saved_at_any_write_stays() {
    at_every_write(|case, moment| {
        let edited = std::sync::OnceLock::new();
        let result = case.apply(&counting(|at| {
            if at == moment {
                edited.set(case.edit_a_file(moment)).unwrap();
            }
            Ok(())
        }));
        let Some(edited) = edited.into_inner().flatten() else { return };
        match result {
            Ok(()) => assert_eq!(fs::read_to_string(case.top().join(edited)).unwrap(), EDIT),
            Err(problem) => case.assert_nothing_lost(&edited, &problem.message),
        }
    });
}

#[test]
fn a_plan_in_a_newer_format_is_left_alone() {
    let is_stuck =
        |(case, kill): &(Case, usize)| case.apply(&killed_at(*kill)).is_err_and(|it| it.code == Code::ApplyUnfinished);
    let (case, _) = (0..100).map(|kill| (Case::new(1), kill)).filter(is_stuck).nth(1).unwrap();
    let (plan, files) = (case.folder.path().join("git/elenchos-apply.json"), read(&case.top()));
    fs::write(&plan, fs::read_to_string(&plan).unwrap().replace(r#""formatVersion":1"#, r#""formatVersion":2"#))
        .unwrap();
    assert_eq!(case.transaction(&|| Ok(())).recover().unwrap_err().code, Code::ApplyUnfinished);
    assert_eq!(read(&case.top()), files);
}
