//! A guard made of mounts, in a namespace that the child gets for itself.
//!
//! All but [`impose`] runs between `fork` and `exec`, and so allocates nothing and only calls the system.
#![allow(unsafe_code, reason = "calls to the system")]

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null;

use libc::{CLONE_NEWNS, CLONE_NEWUSER, MS_BIND, MS_REC};
use rustix::fs::{Mode, OFlags};
use rustix::process::{getegid, geteuid};

use super::{Access, own_error};

const CAP_SYS_PTRACE: libc::c_ulong = 19;

enum Mount {
    Writable,
    ReadOnly,
    EmptyFolder,
    ClosedFile,
}

struct Plan {
    mounts: Vec<(CString, Mount)>,
    /// For a user namespace in which the user and the group are themselves.
    user_map: String,
    group_map: String,
    folder: CString,
}

pub(super) fn impose(
    process: &mut tokio::process::Command,
    rules: &[(PathBuf, Access)],
    folder: Option<&Path>,
) -> io::Result<()> {
    let name = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let mut mounts = Vec::new();
    for (path, access) in rules {
        let mount = match access {
            Access::Write => Mount::Writable,
            Access::Read => Mount::ReadOnly,
            Access::Hidden if path.is_dir() => Mount::EmptyFolder,
            Access::Hidden => Mount::ClosedFile,
        };
        mounts.push((name(path)?, mount));
    }
    let [user_map, group_map] = [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
    let folder = name(&folder.map_or_else(std::env::current_dir, |folder| Ok(folder.to_owned()))?)?;
    let plan = Plan { mounts, user_map, group_map, folder };
    // SAFETY: `enter` allocates nothing and makes only system calls, which is allowed between `fork` and `exec`.
    unsafe { process.pre_exec(move || plan.enter().map_err(own_error)) };
    Ok(())
}

impl Plan {
    fn enter(&self) -> io::Result<()> {
        // Only root may have a mount namespace alone.
        if unshare(CLONE_NEWNS).is_err() {
            unshare(CLONE_NEWUSER | CLONE_NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &self.user_map)?;
            write(c"/proc/self/gid_map", &self.group_map)?;
        }
        // The machine's later mounts still come in, and none of ours gets out.
        mount(c"none", c"/", None, MS_REC | libc::MS_SLAVE)?;
        self.mounts.iter().try_for_each(|(path, mount)| mount.make(path))?;
        if geteuid().is_root() {
            restrain_root()?;
        }
        // The working directory would still lie below the mounts.
        Ok(rustix::process::chdir(&*self.folder)?)
    }
}

impl Mount {
    fn make(&self, path: &CStr) -> io::Result<()> {
        let bind = |from: &CStr, set, clear| {
            mount(from, path, None, MS_BIND | MS_REC).and_then(|()| set_attributes(path, set, clear))
        };
        match self {
            Self::Writable => bind(path, 0, libc::MOUNT_ATTR_RDONLY),
            Self::ReadOnly => bind(path, libc::MOUNT_ATTR_RDONLY, 0),
            Self::EmptyFolder => mount(c"none", path, Some(c"tmpfs"), libc::MS_RDONLY),
            // Not even root can open a device on such a mount.
            Self::ClosedFile => bind(c"/dev/null", libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NODEV, 0),
        }
    }
}

/// Root keeps its rights when its program starts, so it could undo the mounts, or look past them through `/proc`.
///
/// Linux locks mounts that are copied for another user namespace, and they stay locked when they are copied back.
fn restrain_root() -> io::Result<()> {
    // SAFETY: with no stack given, `clone` is a `fork`. The new process only waits to be killed.
    unsafe {
        let flags = (CLONE_NEWUSER | CLONE_NEWNS | libc::SIGCHLD) as libc::c_ulong;
        let holder = libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) as libc::pid_t;
        if holder == 0 {
            libc::sleep(10);
            libc::_exit(0);
        }
        // Where user namespaces are switched off, the mounts hold without the lock.
        if holder > 0 {
            let handle = libc::syscall(libc::SYS_pidfd_open, holder, 0) as libc::c_int;
            libc::setns(handle, CLONE_NEWNS);
            libc::close(handle);
            libc::kill(holder, libc::SIGKILL);
            libc::waitpid(holder, std::ptr::null_mut(), 0);
        }
        libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_PTRACE, 0, 0, 0);
    }
    unshare(CLONE_NEWNS)
}

fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: it concerns this process alone, which has one thread.
    checked(unsafe { libc::unshare(flags) }.into())
}

fn mount(from: &CStr, at: &CStr, kind: Option<&CStr>, flags: libc::c_ulong) -> io::Result<()> {
    // SAFETY: each pointer is null or a C string that outlives the call.
    checked(unsafe { libc::mount(from.as_ptr(), at.as_ptr(), kind.map_or(null(), CStr::as_ptr), flags, null()) }.into())
}

/// Of the mount at `path` and all below it.
fn set_attributes(path: &CStr, set: u64, clear: u64) -> io::Result<()> {
    // The kernel's `mount_attr`: what to set, what to clear, and two fields that are left alone.
    let attributes: [u64; 4] = [set, clear, 0, 0];
    let (pointer, size) = (attributes.as_ptr(), size_of_val(&attributes));
    // SAFETY: both pointers outlive the call, and `size` is that of the array.
    checked(unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), libc::AT_RECURSIVE, pointer, size)
    })
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    Ok(rustix::io::write(file, text.as_bytes()).map(drop)?)
}

pub(super) fn checked(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
