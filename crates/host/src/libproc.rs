//! What macOS says about processes.
#![allow(unsafe_code, reason = "calls to the system")]

use std::mem::MaybeUninit;

/// More than the system allows at once.
const MOST_PROCESSES: usize = 100_000;
/// The system's `ARG_MAX`.
const LONGEST_ARGUMENTS: usize = 1 << 20;

pub(crate) struct Process {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    pub session: Option<u32>,
    /// In seconds since 1970.
    pub started: u64,
}

/// The living processes that this user may look at.
pub(crate) fn processes() -> Vec<Process> {
    let mut pids = vec![0_i32; MOST_PROCESSES];
    // SAFETY: the buffer has the size that is given, in bytes.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32) };
    pids.truncate(usize::try_from(count).unwrap_or(0));
    let describe = |pid: i32| {
        let info = info(pid)?;
        // SAFETY: it takes no pointer.
        let session = u32::try_from(unsafe { libc::getsid(pid) }).ok();
        Some(Process {
            pid: info.pbi_pid,
            parent: info.pbi_ppid,
            group: info.pbi_pgid,
            session,
            started: info.pbi_start_tvsec,
        })
    };
    pids.into_iter().filter(|pid| *pid > 0).filter_map(describe).collect()
}

pub(crate) fn process_name(pid: u32) -> Option<String> {
    let name = info(i32::try_from(pid).ok()?)?.pbi_comm.map(i8::cast_unsigned);
    Some(String::from_utf8_lossy(name.split(|byte| *byte == 0).next()?).into_owned())
}

pub(crate) fn start_of(pid: u32) -> Option<u64> {
    Some(info(i32::try_from(pid).ok()?)?.pbi_start_tvsec)
}

/// As the process was given them. Empty for one of another user.
pub(crate) fn arguments_and_environment(pid: u32) -> Vec<u8> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()];
    let (mut strings, mut size) = (vec![0_u8; LONGEST_ARGUMENTS], LONGEST_ARGUMENTS);
    // SAFETY: the name and the buffer have the sizes that are given, and nothing is set.
    let failed = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, strings.as_mut_ptr().cast(), &raw mut size, std::ptr::null_mut(), 0)
    };
    strings.truncate(if failed == 0 { size } else { 0 });
    strings
}

fn info(pid: i32) -> Option<libc::proc_bsdinfo> {
    let mut info = MaybeUninit::<libc::proc_bsdinfo>::uninit();
    let size = size_of::<libc::proc_bsdinfo>() as i32;
    // SAFETY: the buffer has the size that is given, and is read only if all of it was written.
    unsafe {
        let written = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, info.as_mut_ptr().cast(), size);
        (written == size).then(|| info.assume_init())
    }
}
