//! These run without a supervisor, which needs the real binary; its tests are among the command line's.
#![cfg(unix)]

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::*;

fn shell(script: &str) -> Command {
    Command::new(["sh", "-c", script])
}

async fn run(command: Command) -> Finished {
    Launcher::new().run(command).await.unwrap()
}

#[tokio::test]
async fn each_way_to_end_has_its_own_outcome() {
    assert_eq!(run(shell("exit 3")).await.outcome, Outcome::Exited(3));
    assert_eq!(run(shell("kill -9 $$")).await.outcome, Outcome::Signalled(9));
    assert_eq!(run(shell("exec sleep 600").timeout(Duration::from_millis(10))).await.outcome, Outcome::TimedOut);
    let cancel = CancellationToken::new();
    cancel.cancel();
    assert_eq!(run(shell("exec sleep 600").cancel_on(cancel)).await.outcome, Outcome::Cancelled);
    let missing = Launcher::new().run(Command::new(["no-such-program-anywhere"])).await;
    assert!(matches!(missing, Err(LaunchError::NotFound { .. })));
    let nowhere = Launcher::new().run(shell("true").cwd("/no/such/folder")).await;
    assert!(matches!(nowhere, Err(LaunchError::NoFolder(_))));
}

#[tokio::test]
async fn input_folder_and_environment_arrive() {
    let folder = tempfile::tempdir().unwrap();
    let finished = run(shell("cat; echo \"$A $PWD\" >&2").stdin("in").env("A", "$b").cwd(folder.path())).await;
    assert_eq!(finished.stdout.text(), "in");
    assert_eq!(finished.stderr.text(), format!("$b {}\n", folder.path().display()));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_batched_program_gets_the_batch_policy_unless_the_user_chose_another() {
    let policy = async |batched| {
        let printed = run(shell("cut -d ' ' -f 41 /proc/self/stat").batched(batched)).await.stdout.text();
        printed.trim().parse::<i32>().unwrap()
    };
    let ours = policy(false).await;
    assert_eq!(policy(true).await, if ours == libc::SCHED_OTHER { libc::SCHED_BATCH } else { ours });
}

#[tokio::test]
async fn a_flood_keeps_its_head_and_tail() {
    let text = run(shell("echo first; yes flood | head -n 500000; echo last").capture(64)).await.stdout.text();
    assert!(text.starts_with("first\n") && text.ends_with("last\n") && text.len() < 128, "{text}");
    assert!(text.lines().all(|line| ["first", "flood", "last", ""].contains(&line) || line.ends_with("left out]")));
}

#[tokio::test]
async fn a_grandchild_that_holds_the_pipe_and_ignores_the_signal_does_not_block() {
    let finished = run(shell("trap '' TERM; sleep 600 & echo done").grace(Duration::from_millis(20))).await;
    assert_eq!((finished.outcome, finished.stdout.text().as_str()), (Outcome::Exited(0), "done\n"));
}

#[tokio::test]
async fn extra_pipes_carry_both_ways_and_the_scratch_folder_goes() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().to_owned();
    let mut child = Launcher::new().spawn(shell("exec cat <&3 >&4").extra_pipes().scratch(scratch)).await.unwrap();
    let mut pipes = child.take_pipes().unwrap();
    pipes.to_child.write_all(b"x").await.unwrap();
    assert_eq!(pipes.from_child.read_u8().await.unwrap(), b'x');
    assert!(path.exists());
    assert_eq!(child.kill().await, Outcome::Stopped);
    assert!(!path.exists());
}

#[tokio::test]
async fn dropping_the_handle_ends_the_child() {
    let mut child = Launcher::new().spawn(shell("exec sleep 600").extra_pipes()).await.unwrap();
    let mut pipes = child.take_pipes().unwrap();
    drop(child);
    assert_eq!(pipes.from_child.read(&mut [0]).await.unwrap(), 0);
}
