//! Starting and ending process trees on Unix.

mod descriptors;
mod group;
mod protocol;
#[cfg(target_os = "linux")]
mod scheduling;
mod supervised;
mod supervisor;

use std::io;
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::process::ExitStatusExt;

use group::Group;
use supervised::Supervised;
pub(super) use supervisor::supervise_if_asked;
use tokio::net::unix::pipe;

use super::{Change, Command, Force, Outcome, Pipes, Started, Writer};

const CHILD_READS: RawFd = 3;
const CHILD_WRITES: RawFd = 4;
/// The supervisor's end of its connection to us.
const CONTROL: RawFd = 5;

pub(super) enum Tree {
    Supervised(Supervised),
    Group(Group),
}

impl Tree {
    /// Safe to cancel.
    pub(super) async fn next_change(&mut self) -> Change {
        match self {
            Self::Supervised(tree) => tree.next_change().await,
            Self::Group(tree) => tree.next_change().await,
        }
    }

    /// Begins to end the tree.
    pub(super) async fn end(&mut self, force: Force) {
        match self {
            Self::Supervised(tree) => tree.end(force).await,
            Self::Group(tree) => tree.end(force),
        }
    }
}

pub(super) async fn start(command: &mut Command) -> io::Result<Started> {
    let supervisor = supervisor::program().filter(|_| !command.short_lived);
    let mut process = match supervisor {
        Some(program) => {
            let mut process = tokio::process::Command::new(program);
            process.arg0("elenchos").arg(supervisor::ARGUMENT);
            process
        }
        None => {
            let (program, args) = command.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
            let mut process = tokio::process::Command::new(program);
            process.args(args).process_group(0);
            process
        }
    };
    command.configure(&mut process);
    #[cfg(target_os = "linux")]
    if command.batched {
        scheduling::use_batch_policy(&mut process);
    }
    #[cfg(target_os = "linux")]
    if let Some(guard) = &command.guard {
        guard.impose(&mut process, command.cwd.as_deref())?;
    }

    let mut handed = Vec::new();
    let pipes = command.extra_pipes.then(|| extra_pipes(&mut handed)).transpose()?;
    let control = supervisor.map(|_| supervised::connection(&mut handed)).transpose()?;
    descriptors::hand_over(&mut process, handed)?;
    let mut child = process.spawn()?;
    // This closes our copies of the child's ends, so that we see the end of each pipe.
    drop(process);

    let stdin = child.stdin.take().map(|pipe| Box::new(pipe) as Writer);
    let (Some(root), Some(stdout), Some(stderr)) = (child.id(), child.stdout.take(), child.stderr.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (pid, tree) = match control {
        Some(control) => {
            let (pid, tree) = Supervised::launch(control, command).await?;
            (pid, Tree::Supervised(tree))
        }
        None => (root, Tree::Group(Group::new(child, root, command.grace))),
    };
    Ok(Started { pid, root, tree, stdin, stdout: Box::new(stdout), stderr: Box::new(stderr), pipes })
}

fn extra_pipes(handed: &mut Vec<(RawFd, OwnedFd)>) -> io::Result<Pipes> {
    let (child_reads, we_write) = io::pipe()?;
    let (we_read, child_writes) = io::pipe()?;
    handed.extend([(CHILD_READS, child_reads.into()), (CHILD_WRITES, child_writes.into())]);
    Ok(Pipes {
        to_child: Box::new(pipe::Sender::from_owned_fd(we_write.into())?),
        from_child: Box::new(pipe::Receiver::from_owned_fd(we_read.into())?),
    })
}

fn to_pid(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(id).ok()?)
}

fn outcome_of(status: std::process::ExitStatus) -> Outcome {
    status.code().map(Outcome::Exited).or(status.signal().map(Outcome::Signalled)).unwrap_or(Outcome::Lost)
}
