//! Carries out a [`Plan`], or takes it back.
//!
//! Each step is one rename that overwrites nothing, between the working tree and a slot in [`FOLDER`]. The slots show
//! which steps were made, so taking back needs no log and no free space, and may itself be cut short and repeated. The
//! change counts as applied from the moment that the stored plan is deleted.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths::{create_private_folder, remove_tree};
use elenchos_base::{Code, Problem};

use super::content::{Content, has_real_parents};
use super::plan::{Direction, FORMAT_VERSION, Plan, Step, failure};
use crate::workspace::{Checkout, OrProblem};

/// At the top of the working tree, since a rename cannot leave a file system.
pub(super) const FOLDER: &str = ".elenchos-apply";
/// These two are in git's folder, where no commit can put a file.
const PLAN: &str = "elenchos-apply.json";
const LOCK: &str = "elenchos-apply.lock";
/// For earlier versions whose place the user has filled since.
const KEPT: &str = ".elenchos/kept";

pub(super) struct Transaction<'a> {
    pub top: PathBuf,
    pub git_folder: PathBuf,
    /// Called before every write. Tests fail, stop or edit files here.
    pub before_write: &'a (dyn Fn() -> io::Result<()> + Sync),
}

/// An `apply` that was taken back. It prints as a sentence for the user.
#[derive(Debug, Default)]
pub struct Undone {
    /// Files that the user has edited since and that stay so, each with the place of its version from before.
    pub(super) edited: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Undone {
    fn exceptions(&self) -> String {
        let describe = |(path, earlier): (&PathBuf, &Option<PathBuf>)| match earlier {
            Some(earlier) => format!("{} (its version from before is {})", path.display(), earlier.display()),
            None => path.display().to_string(),
        };
        let files: Vec<String> = self.edited.iter().map(describe).collect();
        format!("what you have edited meanwhile stays as it is, and may hold part of the change: {}", files.join(", "))
    }
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an `apply` was interrupted, and has been undone")?;
        if self.edited.is_empty() { Ok(()) } else { write!(f, "; {}", self.exceptions()) }
    }
}

/// Why a plan was not carried to its end.
enum Halt {
    Edited(PathBuf),
    Failed(PathBuf, io::Error),
}

impl Transaction<'_> {
    pub async fn of(checkout: &Checkout) -> Result<Self, Problem> {
        let git_folder = checkout.git.call(["rev-parse", "--absolute-git-dir"]).path().await.or_problem()?;
        Ok(Self { top: checkout.top().to_owned(), git_folder, before_write: &|| Ok(()) })
    }

    pub fn has_begun_in(top: &Path) -> bool {
        top.join(FOLDER).exists()
    }

    /// The lock lasts as long as the file is open. `None` if another process has it.
    pub fn try_lock(&self) -> Result<Option<File>, Problem> {
        let path = self.git_folder.join(LOCK);
        let file = File::create(&path).map_err(|error| failure(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failure(&path, &error)),
        }
    }

    pub async fn lock(&self, on_wait: impl FnOnce()) -> Result<File, Problem> {
        let mut on_wait = Some(on_wait);
        loop {
            if let Some(lock) = self.try_lock()? {
                return Ok(lock);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Where the new files go, under their own paths.
    pub fn staging(&self) -> PathBuf {
        self.folder().join("new")
    }

    /// Makes the staging folder.
    pub fn begin(&self) -> Result<(), Problem> {
        let made = self.make_ignored(&self.folder()).and_then(|()| self.write(|| fs::create_dir(self.staging())));
        made.map_err(|error| failure(&self.folder(), &error))
    }

    /// For when no plan is stored. If it fails, the next command tries again.
    pub fn discard(&self) {
        let _ = self.write(|| remove_tree(&self.folder()));
    }

    pub fn carry_out(&self, plan: &Plan) -> Result<(), Problem> {
        if let Err(error) = self.store(plan) {
            self.discard();
            return Err(failure(&self.plan_path(), &error));
        }
        let (code, cause, hint) = match self.make_steps(plan) {
            Ok(()) => {
                self.discard();
                return Ok(());
            }
            Err(Halt::Edited(path)) => {
                (Code::ApplyConflict, format!("{} was edited while `apply` worked", path.display()), "apply again")
            }
            Err(Halt::Failed(path, error)) => (
                Code::ApplyFailed,
                format!("{}: {error}", path.display()),
                "check the free space and the permissions, then apply again",
            ),
        };
        let outcome = match self.take_back(plan) {
            Ok(undone) if undone.edited.is_empty() => "nothing was changed".to_owned(),
            Ok(undone) => format!("the change was undone; {}", undone.exceptions()),
            Err(stuck) => return Err(Problem { message: format!("{cause}; {}", stuck.message), ..stuck }),
        };
        Err(Problem::new(code, format!("{cause}, so {outcome}"), hint))
    }

    /// Clears up after a process that was killed. `None` if it had changed nothing, or everything.
    pub fn recover(&self) -> Result<Option<Undone>, Problem> {
        let path = self.plan_path();
        let stored = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.discard();
                return Ok(None);
            }
            stored => stored.map_err(|error| self.stuck(&path, &error))?,
        };
        if !Self::has_begun_in(&self.top) {
            // The user has cleared the folder away, and with it all that could be put back.
            return self.write(|| fs::remove_file(&path)).map(|()| None).map_err(|error| failure(&path, &error));
        }
        let plan = serde_json::from_slice::<Plan>(&stored).ok().filter(|plan| plan.format_version == FORMAT_VERSION);
        let plan = plan.ok_or_else(|| self.stuck(&path, &"it is damaged, or from a newer Elenchos"))?;
        self.take_back(&plan).map(Some)
    }

    fn store(&self, plan: &Plan) -> io::Result<()> {
        for (at, step) in plan.steps.iter().enumerate() {
            if step.direction == Direction::In && step.content == Content::EmptyFolder {
                self.write(|| fs::create_dir(self.slot(at, step)))?;
            }
        }
        let draft = self.plan_path().with_extension("new");
        let stored = self.write(|| {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(plan)?)?;
            file.sync_all()
        });
        stored.and_then(|()| self.write(|| fs::rename(&draft, self.plan_path()))).inspect_err(|_| {
            let _ = self.write(|| fs::remove_file(&draft));
        })
    }

    fn make_steps(&self, plan: &Plan) -> Result<(), Halt> {
        let halt_unless = |step: &Step, went_well: io::Result<bool>| match went_well {
            Ok(true) => Ok(()),
            Ok(false) => Err(Halt::Edited(step.path.clone())),
            Err(error) => Err(Halt::Failed(step.path.clone(), error)),
        };
        for (at, step) in plan.steps.iter().enumerate() {
            let moved = match step.direction {
                Direction::Out => self.move_out(step, &self.slot(at, step)),
                Direction::In => self.move_in(&self.slot(at, step), &step.path),
            };
            halt_unless(step, moved)?;
        }
        // A program that had a file open has written to it where it is now.
        for (at, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.direction == Direction::Out) {
            halt_unless(step, holds(&self.slot(at, step), step))?;
        }
        self.write(|| fs::remove_file(self.plan_path())).map_err(|error| Halt::Failed(self.plan_path(), error))
    }

    fn take_back(&self, plan: &Plan) -> Result<Undone, Problem> {
        let mut undone = Undone::default();
        for (at, step) in plan.steps.iter().enumerate().rev() {
            let slot = self.slot(at, step);
            let result = match step.direction {
                Direction::In => self.withdraw(step, &slot, &mut undone),
                Direction::Out => self.put_back(step, &slot, &Path::new(KEPT).join(&plan.id), &mut undone),
            };
            result.map_err(|error| self.stuck(&step.path, &error))?;
        }
        self.write(|| fs::remove_file(self.plan_path())).map_err(|error| self.stuck(&self.plan_path(), &error))?;
        self.discard();
        Ok(undone)
    }

    /// Takes out what a step has brought in, unless the user has edited it.
    fn withdraw(&self, step: &Step, slot: &Path, undone: &mut Undone) -> io::Result<()> {
        if slot.symlink_metadata().is_err() {
            self.move_out(step, slot)?;
            if slot.symlink_metadata().is_err() {
                if matches!(Content::at(&self.top, &step.path)?, Some(Content::File { .. } | Content::Link { .. })) {
                    undone.edited.insert(step.path.clone(), None);
                }
                return Ok(());
            }
        }
        // It was edited at the very moment of the move.
        if !holds(slot, step)? && self.move_in(slot, &step.path)? {
            undone.edited.insert(step.path.clone(), None);
        }
        Ok(())
    }

    /// Returns what a step has moved out. If its place is taken, it goes below `kept`.
    fn put_back(&self, step: &Step, slot: &Path, kept: &Path, undone: &mut Undone) -> io::Result<()> {
        let kept = kept.join(&step.path);
        if let Some(earlier) = Content::of(slot)?
            && !self.move_in(slot, &step.path)?
        {
            if earlier == Content::EmptyFolder {
                return Ok(());
            }
            if earlier != Content::Other && Content::at(&self.top, &step.path)? == Some(earlier) {
                undone.edited.remove(&step.path);
                return Ok(());
            }
            let place = self.top.join(&kept);
            self.make_ignored(&self.top.join(KEPT))?;
            self.write(|| place.parent().map_or(Ok(()), fs::create_dir_all))?;
            self.write(|| rename_new(slot, &place))?;
        }
        if step.content != Content::EmptyFolder && self.top.join(&kept).symlink_metadata().is_ok() {
            undone.edited.insert(step.path.clone(), Some(kept));
        }
        Ok(())
    }

    /// `false` if the path does not hold what the step expects.
    fn move_out(&self, step: &Step, slot: &Path) -> io::Result<bool> {
        if Content::at(&self.top, &step.path)?.as_ref() != Some(&step.content) {
            return Ok(false);
        }
        self.write(|| fs::rename(self.top.join(&step.path), slot)).map(|()| true)
    }

    /// `false` if the place is taken, or its folder has gone.
    fn move_in(&self, slot: &Path, path: &Path) -> io::Result<bool> {
        if !has_real_parents(&self.top, path) {
            return Ok(false);
        }
        match self.write(|| rename_new(slot, &self.top.join(path))) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Where the step's file is while it is not in the working tree.
    fn slot(&self, at: usize, step: &Step) -> PathBuf {
        match (step.direction, &step.content) {
            (Direction::In, Content::File { .. } | Content::Link { .. }) => self.staging().join(&step.path),
            _ => self.folder().join(at.to_string()),
        }
    }

    /// Returns where the copy of the user's file is, from the top.
    pub fn keep_copy(&self, plan: &Plan, path: &Path) -> io::Result<PathBuf> {
        let copy = Path::new(KEPT).join(&plan.id).join(path);
        let place = self.top.join(&copy);
        self.make_ignored(&self.top.join(KEPT))?;
        self.write(|| place.parent().map_or(Ok(()), fs::create_dir_all))?;
        self.write(|| fs::copy(self.top.join(path), &place).map(drop)).map(|()| copy)
    }

    fn make_ignored(&self, folder: &Path) -> io::Result<()> {
        self.write(|| create_private_folder(folder))?;
        self.write(|| fs::write(folder.join(".gitignore"), "*\n"))
    }

    fn write(&self, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        (self.before_write)().and_then(|()| write())
    }

    fn folder(&self) -> PathBuf {
        self.top.join(FOLDER)
    }

    fn plan_path(&self) -> PathBuf {
        self.git_folder.join(PLAN)
    }

    fn stuck(&self, path: &Path, cause: &dyn fmt::Display) -> Problem {
        Problem::new(
            Code::ApplyUnfinished,
            format!("a change is partly applied, and cannot be undone yet: {}: {cause}", path.display()),
            format!("fix that, and run `elenchos status`; until then {} holds your files", self.folder().display()),
        )
    }
}

fn holds(slot: &Path, step: &Step) -> io::Result<bool> {
    Ok(Content::of(slot)?.as_ref() == Some(&step.content))
}

/// Renames, unless something is at `to`.
fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // Some file systems, such as NFS, lack the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            result => return Ok(result?),
        }
    }
    if to.symlink_metadata().is_ok() { Err(io::ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
}
