//! A guard made with Landlock, for systems that give users no namespace.
//!
//! Landlock can only allow. So a path is denied by allowing all that lies beside it, and beside each folder above it.
#![allow(unsafe_code, reason = "calls to the system")]

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{FileType, Mode, OFlags};

use super::namespace::checked;
use super::{Access, own_error};

const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
/// To make, remove and move entries of every kind.
const CHANGE_FOLDER: u64 = (1 << 14) - (1 << 4);
const TRUNCATE: u64 = 1 << 14;

const ASK_VERSION: u32 = 1;
const PATH_BENEATH: libc::c_int = 1;

#[repr(C, packed)]
struct PathBeneath {
    rights: u64,
    descriptor: RawFd,
}

pub(super) fn impose(process: &mut tokio::process::Command, rules: &[(PathBuf, Access)]) -> io::Result<()> {
    let writing = WRITE_FILE | CHANGE_FOLDER | rights_of_version()?;
    let ruleset = Ruleset::new(writing | READ_FILE)?;
    for (rights, least_denied) in [(writing, Access::Read), (READ_FILE, Access::Hidden)] {
        let denied: Vec<&Path> = rules.iter().filter(|rule| rule.1 >= least_denied).map(|rule| &*rule.0).collect();
        let opened = rules.iter().filter(|rule| rule.1 < least_denied).map(|rule| &*rule.0);
        opened.chain([Path::new("/")]).for_each(|top| ruleset.allow_all_but(top, &denied, rights));
    }
    // SAFETY: `enter` allocates nothing and makes only system calls, which is allowed between `fork` and `exec`.
    unsafe { process.pre_exec(move || ruleset.enter().map_err(own_error)) };
    Ok(())
}

/// Those that not every usable version has.
fn rights_of_version() -> io::Result<u64> {
    // SAFETY: with this flag the call reads nothing.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    match checked(version).map(|()| version)? {
        // The first forbids every move between folders.
        1 => Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP)),
        2 => Ok(0),
        _ => Ok(TRUNCATE),
    }
}

struct Ruleset(OwnedFd);

impl Ruleset {
    fn new(handled: u64) -> io::Result<Self> {
        // SAFETY: the kernel's attributes begin with these rights, and it reads only the size that is given.
        let made = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, &raw const handled, size_of::<u64>(), 0) };
        // SAFETY: the descriptor is new, so nothing else owns it.
        checked(made).map(|()| Self(unsafe { OwnedFd::from_raw_fd(made as RawFd) }))
    }

    fn allow_all_but(&self, path: &Path, denied: &[&Path], rights: u64) {
        if !denied.iter().any(|it| it.starts_with(path)) {
            // What has gone meanwhile, or cannot be reached, needs no rule.
            let _ = self.allow(path, rights);
        } else if !denied.contains(&path) {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.for_each(|entry| self.allow_all_but(&entry.path(), denied, rights));
        }
    }

    fn allow(&self, path: &Path, rights: u64) -> io::Result<()> {
        let opened = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
        let is_folder = FileType::from_raw_mode(rustix::fs::fstat(&opened)?.st_mode) == FileType::Directory;
        let rights = if is_folder { rights } else { rights & !CHANGE_FOLDER };
        let rule = PathBeneath { rights, descriptor: opened.as_raw_fd() };
        // SAFETY: `rule` has the kernel's layout, and outlives the call.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_add_rule, self.0.as_raw_fd(), PATH_BENEATH, &raw const rule, 0)
        })
    }

    fn enter(&self) -> io::Result<()> {
        // SAFETY: both calls concern this process alone.
        unsafe {
            checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize).into())?;
            checked(libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0))
        }
    }
}
