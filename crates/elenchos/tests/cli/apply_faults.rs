//! `apply` is all or nothing, whatever is in its way.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::task::{FIX, TaskProject, eventually};
use crate::support::{BINARY, Done, symlink};

/// The mode and content of all that the user has.
fn files(project: &TaskProject) -> BTreeMap<PathBuf, (u32, String)> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![project.root.clone()]);
    while let Some(folder) = pending.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            if path.ends_with(".git") || path.ends_with(".elenchos") {
                continue;
            }
            pending.extend(metadata.is_dir().then(|| path.clone()));
            let content =
                fs::read_link(&path).map(|to| to.display().to_string()).or_else(|_| fs::read_to_string(&path));
            found.insert(path, (metadata.permissions().mode(), content.unwrap_or_default()));
        }
    }
    found
}

fn apply(project: &TaskProject) -> Done {
    project.run(&["apply", "latest", "--json"])
}

#[test]
fn files_folders_and_links_trade_places_unless_an_ignored_file_is_in_the_way() {
    let project = TaskProject::new(&format!(
        "{FIX}; printf 'one\\ntwo\\nTHREE\\n' > old.txt; mv lib core; ln -s core lib; rm -r conf; echo 1 > conf
         rm link note; mkdir link note; echo 1 > link/a; echo 1 > note/a; echo 1 > built.log; git add -f built.log
         mv Utils/a utils/b; rmdir Utils"
    ));
    project.write("lib/a.py", "a").write("conf/a", "a").write("note", "a").write("elsewhere/a", "a");
    project.write("Utils/a", "a").write("utils/c", "c").write(".gitignore", "__pycache__\n*.log\n");
    symlink("elsewhere", project.root.join("link")).unwrap();
    project.commit();
    let record = project.run_task(0);

    project.write("old.txt", "ONE\ntwo\nthree\n");
    for obstacle in ["lib/__pycache__/a.pyc", "conf/a.log", "built.log"] {
        project.write(obstacle, "mine");
        let before = files(&project);
        let error = &apply(&project).expect_code(2).json()["error"];
        assert!(error["code"] == "APPLY_CONFLICT" && error["message"].as_str().unwrap().ends_with(obstacle), "{error}");
        assert_eq!(files(&project), before);
        fs::remove_file(project.root.join(obstacle)).unwrap();
    }
    apply(&project).expect_code(0);
    assert_eq!(project.read("old.txt"), "ONE\ntwo\nTHREE\n");
    project.write("old.txt", "one\ntwo\nTHREE\n");
    project.git(&["add", "--force", "built.log"]);
    project.commit();
    assert_eq!(record["verifiedTree"], project.git(&["rev-parse", "HEAD^{tree}"]));
}

#[test]
fn a_file_keeps_its_permissions() {
    let project = TaskProject::new(&format!("{FIX}; chmod +x old.txt"));
    project.run_task(0);
    for (name, mode) in [("index.html", 0o600), ("old.txt", 0o640)] {
        fs::set_permissions(project.root.join(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    apply(&project).expect_code(0);
    let modes = ["index.html", "old.txt"].map(|name| files(&project)[&project.root.join(name)].0 & 0o777);
    assert_eq!(modes, [0o600, 0o750]);
}

#[test]
fn a_file_that_cannot_be_written_in_full_changes_nothing() {
    let project = TaskProject::new(&format!("{FIX}; rm old.txt; head -c 4000000 /dev/zero > zeros"));
    project.run_task(0);
    let before = files(&project);
    let limited = ["-c", "ulimit -f 1000; trap '' XFSZ; exec \"$0\" apply latest --json", BINARY];
    let done = Done::from(project.program("sh").args(limited).output().unwrap()).expect_code(2);
    assert_eq!(done.json()["error"]["code"], "APPLY_FAILED", "{done}");
    assert_eq!(files(&project), before);
    assert_eq!(apply(&project).expect_code(0).json()["isVerifiedTree"], true);
}

#[test]
fn two_at_once_both_arrive() {
    let project = TaskProject::new(&format!("{FIX}; sed -i.log \"$((CALL * 2 - 1))s/$/!/\" old.txt"));
    let records = [project.run_task(0), project.run_task(0)];
    // Both are held at the lock, so that they set out together.
    let lock = fs::File::create(project.root.join(".git/elenchos-apply.lock")).unwrap();
    lock.lock().unwrap();
    let children = records.map(|record| {
        let id = record["id"].as_str().unwrap();
        let said = fs::File::create(project.home.join(id)).unwrap();
        let child = project.command(&["apply", id]).stdout(Stdio::null()).stderr(said).spawn().unwrap();
        eventually("it waits", || project.note(id).contains("Waiting for another"));
        child
    });
    lock.unlock().unwrap();
    assert_eq!(children.map(|mut child| child.wait().unwrap().code()), [Some(0); 2]);
    assert_eq!(project.read("old.txt"), "one!\ntwo\nthree!\n");
}

/// Kills an `apply` once it has brought in `first`, and before it has ended.
fn kill_half_way(project: &TaskProject, first: &Path) {
    for _ in 0..20 {
        let mut child = project.command(&["apply", "latest"]).stdout(Stdio::null()).spawn().unwrap();
        while !project.root.join(first).exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if project.root.join(".git/elenchos-apply.json").exists() {
            return;
        }
        project.git(&["clean", "-dfx", "--exclude=.elenchos"]);
        project.git(&["checkout", "."]);
    }
    panic!("it always ended before it was killed");
}

#[test]
fn the_next_command_takes_back_one_that_was_killed_and_spares_later_edits() {
    let many = "mkdir many; for N in $(seq 1000 2500); do echo same > many/$N; done";
    let project = TaskProject::new(&format!("{FIX}; rm old.txt; {many}"));
    project.run_task(0);
    let before = files(&project);
    kill_half_way(&project, Path::new("many"));
    assert!(project.run(&["status"]).stderr.contains("has been undone"));
    assert_eq!(files(&project), before);

    kill_half_way(&project, Path::new("many"));
    project.write("index.html", "mine");
    let said = project.run(&["status"]).stderr;
    assert_eq!((project.read("index.html"), project.read("old.txt")), ("mine".into(), "one\ntwo\nthree\n".into()));
    let kept = said.split_once("its version from before is ").unwrap().1.split(')').next().unwrap();
    assert_eq!(project.read(kept), before[&project.root.join("index.html")].1);
    assert!(!project.root.join("many").exists());
}

#[test]
fn what_a_clean_filter_keeps_from_git_is_not_lost() {
    let project = TaskProject::new(&format!("echo three >> notes.nb; echo two >> plain.nb; {FIX}"));
    project.git(&["config", "filter.strip.clean", "grep -v ^OUTPUT"]);
    project.write(".gitattributes", "*.nb filter=strip\n").write("plain.nb", "one\n");
    project.write("notes.nb", "one\nOUTPUT hours of work\ntwo\n");
    project.commit();
    project.run_task(0);
    let applied = project.run(&["apply", "latest", "--json"]).expect_code(0).json();
    let [kept] = &applied["keptCopies"].as_array().unwrap()[..] else { panic!("{applied}") };
    assert_eq!(project.read(kept.as_str().unwrap()), "one\nOUTPUT hours of work\ntwo\n");
    assert_eq!(project.read("notes.nb"), "one\ntwo\nthree\n");
}
