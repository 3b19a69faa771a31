//! A run that is killed or fills the disk loses nothing and leaves nothing, and `clean` prunes what is old.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::task::{FIX, TaskProject, eventually};
use crate::support::{BINARY, Done, Sandbox};

const RUN: &[&str] = &["run", "task.json", "--json"];
const HANG: &str = "echo > \"$NOTES/hanging\"; sleep 600";

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The records as they are on disk, oldest first. Each is whole, and so is its journal.
fn stored(project: &TaskProject) -> Vec<Value> {
    let read = |folder: &PathBuf| {
        let record = serde_json::from_slice(&fs::read(folder.join("run.json")).ok()?).unwrap();
        elenchos_evidence::read_journal(folder).unwrap();
        Some(record)
    };
    entries(&project.root.join(".elenchos/runs")).iter().filter_map(read).collect()
}

/// Every descendant inherits the project's `ELENCHOS_HOME`.
fn has_descendants(project: &Sandbox) -> bool {
    let mark = format!("ELENCHOS_HOME={}\0", project.home.display());
    let mut environments = entries(Path::new("/proc")).into_iter().filter_map(|it| fs::read(it.join("environ")).ok());
    environments.any(|environment| String::from_utf8_lossy(&environment).contains(&mark))
}

#[track_caller]
pub fn await_no_descendants(project: &Sandbox) {
    eventually("no descendant is left", || !has_descendants(project));
}

#[track_caller]
fn assert_reclaimed(project: &TaskProject) {
    await_no_descendants(project);
    assert_eq!(project.worktrees(), Vec::<PathBuf>::new());
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[track_caller]
fn assert_saved(project: &TaskProject, record: &Value, file: &str) {
    let reference = record["snapshot"]["ref"].as_str().unwrap_or_else(|| panic!("{record:#}"));
    assert_eq!(project.git(&["rev-parse", reference]), record["snapshot"]["commit"]);
    assert_eq!(project.git(&["diff", "--name-only", "--diff-filter=D", "HEAD", reference]), "");
    let patch = fs::read_to_string(record["workspaceEvidence"]["patchPath"].as_str().unwrap()).unwrap();
    assert!(patch.contains(&format!("b/{file}")), "{patch}");
}

fn kill_when_hanging(project: &TaskProject, signal: &str) {
    let run = project.background("run", RUN);
    eventually("it hangs", || fs::remove_file(project.home.join("hanging")).is_ok());
    run.signal(signal);
    run.finish();
}

#[test]
fn any_next_command_saves_the_work_of_a_killed_run() {
    let project = TaskProject::new(&format!("[ $CALL -lt 6 ] || exit 1; touch new-$CALL; rm .git; {HANG}"));
    let next: [&[&str]; 5] = [&["status"], &["apply", "latest"], &["clean"], &["verify", "none.json"], RUN];
    for (index, command) in next.into_iter().enumerate() {
        kill_when_hanging(&project, "KILL");
        assert_eq!(stored(&project)[index]["status"], "IMPLEMENTING");
        let done = project.run(command);
        assert!(done.stderr.contains("changes.patch"), "{done}");
        let record = &stored(&project)[index];
        assert_eq!([&record["status"], &record["errorCode"]], ["ERROR", "INTERRUPTED"]);
        assert_saved(&project, record, &format!("new-{}", index + 1));
        project.run(&["audit", record["id"].as_str().unwrap()]).expect_code(0);
        assert_reclaimed(&project);
    }
    assert_eq!(project.run(&["status"]).stderr, "");
}

#[test]
fn a_kill_during_a_test_saves_the_agents_work_only_and_leaves_no_temporary_file() {
    let project = TaskProject::new(FIX).before_serving("touch effect");
    project.write("hang.sh", HANG);
    let project = project.testing("Verify \"Shop\" is visible. Run \"sh hang.sh\".");
    let temporary = tempfile::tempdir().unwrap();
    let mut run = project.command(RUN).env("TMPDIR", temporary.path()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it hangs", || project.home.join("hanging").exists());
    assert!(!entries(temporary.path()).is_empty());
    run.kill().unwrap();
    run.wait().unwrap();
    let status = project.command(&["status", "latest", "--json"]).env("TMPDIR", temporary.path()).output().unwrap();
    assert_eq!(Done::from(status).json()["snapshot"]["changedFiles"], json!(["index.html"]));
    assert_reclaimed(&project);
    assert_eq!(entries(temporary.path()), Vec::<PathBuf>::new());
}

#[test]
fn runs_that_are_killed_at_random_moments_lose_nothing() {
    const SEED: u64 = 4;
    const KILLS: u32 = 16;
    // The first call fails the test, so that kills also fall into a repair.
    let agent = "(setsid sleep 600 &); if [ -e first ]; then f=second; else f=first; fi; echo work > $f; echo $f >> \"$NOTES/written\"";
    let project = TaskProject::new(agent).before_serving("(setsid sleep 600 &)");
    let project = project.testing("Call GET \"/\". Run \"test -e second\". Verify the exit code is 0.");
    let began = Instant::now();
    project.run_task(0);
    let span = began.elapsed().min(Duration::from_millis(1500));

    let mut random = fastrand::Rng::with_seed(SEED);
    for kill in 0..KILLS {
        project.run(&["clean", "--all"]).expect_code(0);
        fs::write(project.home.join("written"), "").unwrap();
        let (moment, signal) =
            ((f64::from(kill) + random.f64()) / f64::from(KILLS), ["KILL", "KILL", "HUP"][random.usize(..3)]);
        let run = project.background("run", RUN);
        std::thread::sleep(span.mul_f64(moment));
        run.signal(signal);
        run.finish();
        let before = stored(&project);

        let status = project.run(&["status"]).expect_code(0);
        assert_reclaimed(&project);
        let written = project.note("written");
        let Some(record) = stored(&project).pop() else {
            assert_eq!(written, "");
            continue;
        };
        assert!(
            record["status"] == "VERIFIED" || record["errorCode"] == "INTERRUPTED",
            "SIG{signal} at {moment}: {status}{before:#?}"
        );
        written.lines().for_each(|file| assert_saved(&project, &record, file));
        project.run(&["audit", "latest"]).expect_code(0);
    }
    assert_eq!(project.git(&["status", "--porcelain", "--", ".", ":!.elenchos"]), "");
}

/// Runs with no file able to grow beyond `blocks` of 512 bytes. Going over fails the write, or else kills the writer.
fn run_with_room(project: &TaskProject, blocks: u32, survives: bool) -> Done {
    let script = format!("{} ulimit -S -f {blocks}; exec \"$0\" \"$@\"", if survives { "trap '' XFSZ;" } else { "" });
    project.program("sh").args(["-c", &script, BINARY]).args(RUN).output().unwrap().into()
}

#[test]
fn a_full_disk_gives_no_verdict_and_loses_nothing() {
    let project = TaskProject::new("echo work > new; echo > \"$NOTES/written\"");
    let project = project.testing("Call GET \"/\". Verify the file \"new\" exists.");
    let mut saved = 0;
    for (blocks, survives) in (0..10).map(|blocks| (blocks, blocks % 3 != 2)) {
        let done = run_with_room(&project, blocks, survives);
        assert_eq!(done.code, survives.then_some(2), "{blocks}: {done}");
        let status = project.run(&["status"]).expect_code(0);
        assert!(!status.stderr.contains("cannot"), "{blocks}: {status}");
        assert_reclaimed(&project);
        let records = stored(&project);
        assert!(records.iter().all(|record| record["status"] == "ERROR"));
        for record in &records {
            project.run(&["audit", record["id"].as_str().unwrap()]).expect_code(0);
        }
        if fs::remove_file(project.home.join("written")).is_ok() {
            assert_saved(&project, records.last().unwrap(), "new");
            saved += 1;
        }
    }
    assert!(saved > 0);
}

#[test]
fn work_that_did_not_fit_on_the_disk_is_saved_once_there_is_room() {
    let project = TaskProject::new("ulimit -S -f unlimited; head -c 300000 /dev/urandom > big");
    assert_eq!(run_with_room(&project, 200, true).expect_code(2).json()["status"], "ERROR");
    assert_eq!(project.worktrees().len(), 1);
    assert_saved(&project, &project.run(&["status", "latest", "--json"]).json(), "big");
    assert_reclaimed(&project);
}

#[test]
fn clean_spares_live_recent_and_verified_runs() {
    let project = TaskProject::new(&format!("touch new; case $CALL in 2|3) exit 1;; 4) {HANG};; esac"));
    let project =
        project.testing("Verify the file \"new\" exists.").set("verification", "retainWorkspace", json!(true));
    let [verified, old, recent] = [0, 2, 2].map(|code| project.run_task(code)["id"].clone());
    let clean =
        |flags: &[&str]| project.run(&[&["clean", "--json"], flags].concat()).expect_code(0).json()["removed"].clone();
    let counts = || {
        [
            stored(&project).len(),
            project.worktrees().len(),
            project.git(&["for-each-ref", "refs/elenchos"]).lines().count(),
        ]
    };
    assert_eq!([clean(&[]), clean(&["--older-than", "1h"])], [json!([]), json!([])]);
    assert_eq!((clean(&["--keep", "1", "--dry-run"]), counts()), (json!([old]), [3, 3, 3]));
    assert_eq!((clean(&["--keep", "1"]), counts()), (json!([old]), [2, 2, 2]));

    let live = project.background("run", RUN);
    eventually("it hangs", || project.home.join("hanging").exists());
    assert_eq!((clean(&["--all"]), counts()), (json!([recent, verified]), [1, 1, 0]));
    drop(live);
    clean(&["--older-than", "0s"]);
    assert_eq!(counts(), [0, 0, 0]);
    assert_reclaimed(&project);
    project.run(&["clean", "--older-than", "soon"]).expect_code(2);
}
