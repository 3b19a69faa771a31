//! A running child: the handle, and the task that watches over it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::command::Input;
use super::platform::Tree;
use super::{Capture, Change, Command, Force, Outcome, Pipes, Reader, Sink, Started, Stream, Writer};
use crate::Locked;

/// How long to wait for the end of the output, which a process outside the tree can hold open for ever.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Finished {
    pub outcome: Outcome,
    pub stdout: Capture,
    pub stderr: Capture,
}

/// A process and all that it starts. Dropping this ends them.
pub struct Child {
    pid: u32,
    root: u32,
    requests: mpsc::UnboundedSender<Force>,
    ended: watch::Receiver<Option<Outcome>>,
    stdout: Arc<Mutex<Capture>>,
    stderr: Arc<Mutex<Capture>>,
    stdin: Option<Writer>,
    pipes: Option<Pipes>,
}

impl Child {
    pub(super) fn watch(started: Started, mut command: Command) -> Self {
        let Started { pid, root, tree, mut stdin, stdout, stderr, pipes } = started;
        // Unquoted, since a secret with escapes in it would not be masked.
        let words = || Vec::from_iter(command.argv.iter().map(|word| word.to_string_lossy())).join(" ");
        tracing::debug!(
            pid,
            folder = command.cwd.as_ref().map(|it| tracing::field::display(it.display())),
            "started {}",
            words()
        );
        let mut transfers = JoinSet::new();
        let [stdout, stderr] = [(Stream::Stdout, stdout), (Stream::Stderr, stderr)].map(|(stream, reader)| {
            let capture = Arc::new(Mutex::new(Capture::new(command.capture)));
            transfers.spawn(drain(stream, reader, Arc::clone(&capture), command.sink.clone()));
            capture
        });
        if let Input::Bytes(bytes) = std::mem::replace(&mut command.input, Input::Nothing)
            && let Some(mut writer) = stdin.take()
        {
            transfers.spawn(async move {
                // A child is free not to read its input.
                let _ = writer.write_all(&bytes).await;
            });
        }
        let (requests, inbox) = mpsc::unbounded_channel();
        let (announce, ended) = watch::channel(None);
        tokio::spawn(async move {
            let outcome = oversee(tree, &command, inbox).await;
            tracing::debug!(pid, "the process {outcome}");
            if outcome == Outcome::Lost {
                super::tidy_up(&command.finally).await;
            }
            let _ = tokio::time::timeout(DRAIN_LIMIT, transfers.join_all()).await;
            drop(command);
            announce.send_replace(Some(outcome));
        });
        Self { pid, root, requests, ended, stdout, stderr, stdin, pipes }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The process from which all of the tree descends, orphans included.
    pub fn tree_root(&self) -> u32 {
        self.root
    }

    /// For a child that only stands in for the process `pid`, as a container engine's client does.
    pub(super) fn trace_from(&mut self, pid: u32) {
        (self.pid, self.root) = (pid, pid);
    }

    pub fn take_pipes(&mut self) -> Option<Pipes> {
        self.pipes.take()
    }

    /// What it has printed so far.
    pub fn output(&self, stream: Stream) -> Capture {
        match stream {
            Stream::Stdout => self.stdout.locked().clone(),
            Stream::Stderr => self.stderr.locked().clone(),
        }
    }

    /// How it ended, once its whole tree has.
    pub fn ended(&self) -> Option<Outcome> {
        *self.ended.borrow()
    }

    /// Waits until the whole tree has ended and its output has been read.
    pub async fn wait(&self) -> Outcome {
        let mut ended = self.ended.clone();
        ended.wait_for(Option::is_some).await.ok().and_then(|outcome| *outcome).unwrap_or(Outcome::Lost)
    }

    /// Asks the tree to end, kills it after the grace period, and waits.
    pub async fn stop(&self) -> Outcome {
        let _ = self.requests.send(Force::Polite);
        self.wait().await
    }

    /// Kills the tree at once, and waits.
    pub async fn kill(&self) -> Outcome {
        let _ = self.requests.send(Force::Kill);
        self.wait().await
    }

    pub async fn finish(mut self) -> Finished {
        drop(self.stdin.take());
        let outcome = self.wait().await;
        let take = |capture: &Mutex<Capture>| std::mem::replace(&mut *capture.locked(), Capture::new(0));
        Finished { outcome, stdout: take(&self.stdout), stderr: take(&self.stderr) }
    }
}

async fn drain(stream: Stream, mut reader: Reader, capture: Arc<Mutex<Capture>>, sink: Option<Sink>) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(length @ 1..) = reader.read(&mut buffer).await {
        capture.locked().push(&buffer[..length]);
        if let Some(sink) = &sink {
            sink(stream, &buffer[..length]);
        }
    }
}

/// Waits for the tree to end. The outcome is the first reason that it had to.
async fn oversee(mut tree: Tree, command: &Command, mut requests: mpsc::UnboundedReceiver<Force>) -> Outcome {
    let deadline = tokio::time::sleep(command.timeout.unwrap_or(Duration::MAX));
    tokio::pin!(deadline);
    let mut reason = None;
    // How the program ended, while its descendants are left to run on.
    let mut exit = None;
    let mut is_lingering = false;
    let mut handle_alive = true;
    loop {
        let (why, force) = tokio::select! {
            biased;
            change = tree.next_change() => match change {
                Change::AllEnded => return reason.or(exit).unwrap_or(Outcome::Lost),
                Change::LeaderEnded(outcome) if command.may_daemonize && outcome.is_success() => {
                    exit = Some(outcome);
                    continue;
                }
                Change::LeaderEnded(outcome) if reason.is_none() && !command.linger.is_zero() => {
                    (exit, is_lingering) = (Some(outcome), true);
                    deadline.as_mut().reset(tokio::time::Instant::now() + command.linger);
                    continue;
                }
                Change::LeaderEnded(outcome) => (outcome, Force::Polite),
            },
            () = command.cancel.cancelled(), if reason.is_none() => (Outcome::Cancelled, Force::Polite),
            () = &mut deadline, if reason.is_none() => {
                (exit.filter(|_| is_lingering).unwrap_or(Outcome::TimedOut), Force::Polite)
            }
            request = requests.recv(), if handle_alive => {
                handle_alive = request.is_some();
                (Outcome::Stopped, request.unwrap_or(Force::Polite))
            }
        };
        reason.get_or_insert(why);
        tree.end(force).await;
    }
}
