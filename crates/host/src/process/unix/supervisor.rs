//! The supervisor: this same program, run again to sit between Elenchos and one child.
//!
//! On Linux it adopts every orphan of the child, so nothing leaves the tree by forking twice or by `setsid`. Being
//! a separate process, it is still there to end the tree when Elenchos has been killed.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::io::{Errno, FdFlags};
use rustix::process::{Pid, Signal, WaitOptions};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use super::protocol::{KILL, Orders, Report};
use super::{CHILD_READS, CHILD_WRITES, CONTROL, descriptors, to_pid};

pub(super) const ARGUMENT: &str = crate::process::SUPERVISE;
const POLL: Duration = Duration::from_millis(20);
/// A process of another user, or one stuck in the kernel, cannot be killed.
const GIVE_UP_AFTER: Duration = Duration::from_secs(10);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// The program to run as a supervisor, if this one can be.
pub(super) fn program() -> Option<&'static Path> {
    PROGRAM.get().map(PathBuf::as_path)
}

pub(in crate::process) fn supervise_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        std::process::exit(if supervise().is_ok() { 0 } else { 2 });
    }
    // The link in /proc still works after an upgrade has replaced the file.
    let link = Path::new("/proc/self/exe");
    if let Some(program) = link.exists().then(|| link.to_owned()).or_else(|| std::env::current_exe().ok()) {
        let _ = PROGRAM.set(program);
    }
}

fn supervise() -> io::Result<()> {
    let mut control = std::os::unix::net::UnixStream::from(descriptors::adopt(CONTROL)?);
    rustix::io::fcntl_setfd(&control, FdFlags::CLOEXEC)?;
    // Away from the terminal, Ctrl-C and a hang-up reach only Elenchos, which decides what they mean.
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;

    let orders = Orders::read(&mut control)?;
    let pipes = if orders.extra_pipes { &[CHILD_READS, CHILD_WRITES][..] } else { &[] };
    let pipes = pipes.iter().map(|number| descriptors::adopt(*number)).collect::<io::Result<Vec<_>>>()?;

    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let signals = Signals { child: signal(SignalKind::child())?, terminate: signal(SignalKind::terminate())? };
        let (leader, report) = match spawn(&orders) {
            Ok(pid) => (to_pid(pid), Report::Started { pid }),
            Err(error) => {
                (None, Report::NotStarted { errno: error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error()) })
            }
        };
        drop(pipes);
        // If Elenchos is gone already, the watch below finds the connection closed.
        let _ = control.write_all(report.encode().as_bytes());
        control.set_nonblocking(true)?;
        let mut control = UnixStream::from_std(control)?;
        if let Some(leader) = leader {
            Watch { leader, leader_running: true, control: &mut control, signals }.until_all_ended(orders.grace).await;
        }
        crate::process::tidy_up(&orders.finally).await;
        if let Some(folder) = &orders.scratch {
            let _ = elenchos_base::paths::remove_tree(folder);
        }
        control.write_all(Report::AllEnded.encode().as_bytes()).await
    })
}

fn spawn(orders: &Orders) -> io::Result<u32> {
    let (program, args) = orders.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = std::process::Command::new(program);
    #[cfg(target_os = "macos")]
    if let Some(started) = crate::libproc::start_of(std::process::id()) {
        command.env(crate::tree::marker(std::process::id(), started), "1");
    }
    // In a group of its own, a script's `kill 0` cannot hit the supervisor.
    Ok(command.args(args).process_group(0).spawn()?.id())
}

struct Signals {
    child: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
}

struct Watch<'a> {
    leader: Pid,
    leader_running: bool,
    control: &'a mut UnixStream,
    signals: Signals,
}

impl Watch<'_> {
    async fn until_all_ended(mut self, grace: Duration) {
        let mut kill_at: Option<Instant> = None;
        let mut connected = true;
        while self.reap().await {
            match kill_at.and_then(|at| Instant::now().checked_duration_since(at)) {
                Some(overdue) if overdue > GIVE_UP_AFTER => return,
                Some(_) => self.signal_all(Signal::KILL),
                None => {}
            }
            // Without adoption, no signal tells of a grandchild's end.
            let must_poll = kill_at.is_some() || (!cfg!(target_os = "linux") && !self.leader_running);
            let at_once = tokio::select! {
                _ = self.signals.child.recv() => continue,
                () = tokio::time::sleep(POLL), if must_poll => continue,
                _ = self.signals.terminate.recv() => false,
                order = self.control.read_u8(), if connected => {
                    connected = order.is_ok();
                    order.is_ok_and(|order| order == KILL)
                }
            };
            let now = Instant::now();
            if at_once || grace.is_zero() {
                kill_at = Some(kill_at.map_or(now, |at| at.min(now)));
            } else if kill_at.is_none() {
                self.signal_all(Signal::TERM);
                kill_at = Some(now + grace);
            }
        }
    }

    /// Collects the children that have ended. Returns whether anything of the tree is left.
    async fn reap(&mut self) -> bool {
        loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.leader && self.leader_running => {
                    self.leader_running = false;
                    let report = Report::LeaderEnded { wait_status: status.as_raw() };
                    let _ = self.control.write_all(report.encode().as_bytes()).await;
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return true,
                Err(_) if cfg!(target_os = "linux") => return false,
                Err(_) => return super::group::has_members(self.leader) || others().next().is_some(),
            }
        }
    }

    #[cfg(target_os = "linux")]
    fn signal_all(&self, signal: Signal) {
        if signal == Signal::KILL && self.leader_running {
            let _ = rustix::process::kill_process_group(self.leader, signal);
        }
        for pid in others() {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn signal_all(&self, signal: Signal) {
        // Listed first: a process in a session of its own can be traced only while its parent lives.
        let strays: Vec<Pid> = others().filter(|pid| rustix::process::getpgid(Some(*pid)) != Ok(self.leader)).collect();
        let _ = rustix::process::kill_process_group(self.leader, signal);
        for pid in strays {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }
}

/// The tree without its supervisor.
fn others() -> impl Iterator<Item = Pid> {
    let own = std::process::id();
    crate::tree::members(own).into_iter().filter(move |pid| *pid != own).filter_map(to_pid)
}
