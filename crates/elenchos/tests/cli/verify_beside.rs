//! `verify` checks a snapshot in a worktree, and so leaves the user's folder and their own server alone.

use serde_json::{Value, json};

use crate::support::task::{TaskProject, eventually};

const OPEN_PAGE: &str = "<h1>Shop</h1><p>Open today</p>";

#[track_caller]
fn verify(project: &TaskProject, flags: &[&str], exit_code: i32) -> Value {
    project.run(&[&["verify", "task.json", "--json"], flags].concat()).expect_code(exit_code).json()
}

#[test]
fn uncommitted_files_are_verified_and_the_users_build_is_not_touched() {
    let project = TaskProject::new("").before_serving("cat built.log new.txt > \"$NOTES/seen\"; echo ours > built.log");
    let project = project.set("workspace", "prepare", json!([["sh", "-c", "echo \"in $NOTES\" > built.log"]]));
    project.write("index.html", OPEN_PAGE).write("new.txt", "new\n").write("built.log", "theirs\n");
    let status = project.git(&["status", "--porcelain", "--", ":!.elenchos"]);

    let record = verify(&project, &[], 0);
    assert_eq!(project.note("seen"), format!("in {}\nnew\n", project.home.display()));
    assert_eq!(project.read("built.log"), "theirs\n");
    assert_eq!(
        [&record["repository"]["kind"], &record["repository"]["cleanedUp"]],
        [&json!("git-worktree"), &json!(true)]
    );
    assert_eq!(project.git(&["status", "--porcelain", "--", ":!.elenchos"]), status);
    assert!(project.worktrees().is_empty());
    project.run(&["audit", "latest"]).expect_code(0);

    let in_place = verify(&project, &["--in-place"], 0);
    assert_eq!((project.note("seen"), project.read("built.log")), ("theirs\nnew\n".into(), "ours\n".into()));
    assert_eq!(
        [&in_place["repository"]["kind"], &in_place["verifiedTree"]],
        [&json!("current"), &record["verifiedTree"]]
    );
}

#[test]
fn no_pass_rests_on_an_ignored_file() {
    let project = TaskProject::new("");
    project.write(".gitignore", "open.js\n").write("open.js", "document.write('Open today')");
    project.write("index.html", "<h1>Shop</h1><script src=open.js></script>");
    verify(&project, &["--in-place"], 0);
    let record = verify(&project, &["--resume"], 1);
    assert!(record["warnings"][0].as_str().unwrap().ends_with("not verified or delivered: open.js"), "{record:#}");
}

#[cfg(unix)]
#[test]
fn the_user_may_go_on_editing_and_a_killed_verify_leaves_no_worktree() {
    let wait = "touch \"$NOTES/started\"; until rm \"$NOTES/go\"; do sleep 0.05; done";
    let project = TaskProject::new("").before_serving(wait);
    project.write("index.html", OPEN_PAGE);
    let begin = || {
        let running = project.background("verify", &["verify", "task.json"]);
        eventually("it has started", || std::fs::remove_file(project.home.join("started")).is_ok());
        running
    };
    let running = begin();
    project.write("old.txt", "edited").write(project.home.join("go"), "");
    project.commit();
    running.finish().expect_code(0);

    let running = begin();
    running.signal("KILL");
    running.finish();
    assert_eq!(project.run(&["status", "latest", "--json"]).json()["errorCode"], "INTERRUPTED");
    assert_eq!((project.worktrees().len(), project.git(&["worktree", "list"]).lines().count()), (0, 1));
}

#[test]
fn a_folder_with_a_repository_of_its_own_is_named() {
    let project = TaskProject::new("");
    project.write("web/page.html", "");
    project.git(&["init", "web"]);
    let record = project.run(&["verify", "task.json", "--json"]).expect_code(1).json();
    assert!(record["warnings"][0].as_str().unwrap().ends_with("lack their files: web/"), "{record}");
}
