//! What `audit` says of a run whose disk filled up, on a small file system in a mount namespace of the test's own.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::task::TaskProject;
use crate::support::{BINARY, Done};

/// Prints the exit code of the command, and then each audit's: of a pack and of the run while the disk is full, of the
/// run once there is room, and of that run after an edit.
const SCRIPT: &str = r#"limit=$1; runs=.elenchos/runs; shift
mkdir -p $runs && mount -t tmpfs -o "$limit" tmpfs $runs || exit 1
"$0" "$@" >&2; echo $?
ls $runs/*/run.json >&2 || exit 0
audit() { "$0" audit "$@" >&2; echo $?; }
rm -f "$ELENCHOS_HOME/run.zip"
if "$0" report latest --format pack --output "$ELENCHOS_HOME/run.zip" >&2; then audit "$ELENCHOS_HOME/run.zip"; else echo 2; fi
audit latest
mount -o remount,size=8m,nr_inodes=1000 tmpfs $runs
audit latest
sed -i 's/"configPath": "/&x/' $runs/*/run.json; touch "$(dirname $runs/*/run.json)/lock"
audit latest"#;

/// Returns the command's exit codes.
fn sweep(project: &TaskProject, args: &[&str], limits: impl Iterator<Item = String>) -> BTreeSet<u8> {
    let run = |limit: String| {
        let mut command = project.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", SCRIPT, BINARY, &limit]).args(args);
        let done = Done::from(command.output().unwrap()).expect_code(0);
        let codes: Vec<u8> = done.stdout.lines().map(|line| line.parse().unwrap()).collect();
        assert!(matches!(codes[..], [2] | [2, 0 | 2, 0 | 2, 0, 1] | [0, 0, 0, 0, 1]), "{limit}: {done}");
        codes[0]
    };
    limits.map(run).collect()
}

fn project() -> TaskProject {
    let project = TaskProject::new("echo work > new");
    project.write("shop_test.md", "## There (AC-1, AC-2)\nRun \"touch seen\". Verify the file \"seen\" exists.\n");
    project.commit();
    project.set("application", "start", Value::Null).set("application", "url", Value::Null)
}

fn pages(most: u32) -> impl Iterator<Item = String> {
    (2..=most).map(|pages| format!("size={}k", pages * 4))
}

#[test]
fn a_run_that_found_no_room_is_never_altered_and_an_edit_of_it_is() {
    assert_eq!(sweep(&project(), &["run", "task.json"], pages(16)), [0, 2].into());
}

#[test]
fn nor_is_a_test_run_that_found_no_room_or_could_make_no_more_files() {
    let limits = pages(9).chain((4..12).map(|files| format!("nr_inodes={files}")));
    assert_eq!(sweep(&project(), &["test"], limits), [0, 2].into());
}
