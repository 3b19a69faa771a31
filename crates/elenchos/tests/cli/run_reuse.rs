//! A large worktree's files are kept for the next run. Nothing of one run may reach another that way.
#![cfg(unix)]

use std::fs;

use serde_json::json;

use crate::support::task::{FIX, TaskProject};

/// Notes every file with its checksum, and the inodes of two that nobody changes.
const SURVEY: &str = "find . -path ./.git -prune -o -type f -exec cksum {} + | sort -k 3 > \"$NOTES/files\"
    ls -i src/0/0.txt node_modules/kept.js > \"$NOTES/inodes\"";

fn large_project(agent: &str) -> TaskProject {
    let project = TaskProject::new(agent);
    for number in 0..600 {
        project.write(format!("src/{}/{number}.txt", number / 100), format!("{number:03}\n"));
    }
    project.commit();
    project.write("node_modules/kept.js", "kept").write("node_modules/edited.js", "mine").write(".env", "A=1");
    project
}

fn spares(project: &TaskProject) -> Vec<std::path::PathBuf> {
    fs::read_dir(project.home.join("spares")).into_iter().flatten().map(|it| it.unwrap().path()).collect()
}

#[test]
fn a_second_run_finds_just_what_a_fresh_checkout_has() {
    let meddle = "forge() { cp -p $1 \"$NOTES/time\"; printf $2 1<>$1; touch -r \"$NOTES/time\" $1; }
        forge src/1/100.txt XXX; forge node_modules/edited.js evil; chmod +x src/1/101.txt; rm src/1/102.txt
        echo new > src/1/new.txt; echo log > src/1/a.log; echo more > node_modules/more.js
        mv src/2 src/moved; ln -s moved src/2; git update-index --assume-unchanged src/3/300.txt; forge src/3/300.txt YYY";
    let project =
        large_project(&format!("{SURVEY}; git diff-index --quiet HEAD; [ $CALL != 1 ] || {{ {meddle}; }}; {FIX}"))
            .before_serving("cat node_modules/edited.js > \"$NOTES/served\"; echo data > src/4/written.db");
    let first = project.run_task(0);
    let (files, inodes) = (project.note("files"), project.note("inodes"));
    let changed =
        project.git(&["diff", "--name-only", "--no-renames", "HEAD", first["snapshot"]["commit"].as_str().unwrap()]);
    let changed: Vec<&str> =
        changed.lines().filter(|it| !it.starts_with("src/2/") && !it.starts_with("src/moved/")).collect();
    let in_one = ["src/1/100.txt", "src/1/101.txt", "src/1/102.txt", "src/1/new.txt"];
    assert_eq!(changed, [&["index.html"][..], &in_one, &["src/2", "src/3/300.txt"]].concat());
    assert_eq!(project.note("served"), "mine");
    assert_eq!(first["repository"]["cleanedUp"], true);
    let kept = spares(&project).remove(0).join("repository");
    assert!(!kept.join(".env").exists() && !kept.join("src/4/written.db").exists());
    // Held open, so that no new file can get their inodes.
    let _held = ["src/0/0.txt", "node_modules/kept.js"].map(|file| fs::File::open(kept.join(file)).unwrap());

    fs::write(kept.join("src/5/500.txt"), "ZZZ\n").unwrap();
    let second = project.run_task(0);
    assert_eq!((project.note("files"), project.note("inodes")), (files, inodes));
    assert_eq!(second["snapshot"]["changedFiles"], json!(["index.html"]));
    assert_eq!((project.worktrees().len(), project.git(&["worktree", "list"]).lines().count()), (0, 1));

    project.run(&["clean"]).expect_code(0);
    let project = project.set("workspace", "reuse", json!(false));
    project.run_task(0);
    assert!(spares(&project).is_empty());
}

#[test]
fn a_file_that_git_would_write_again_is_no_change() {
    let project = large_project(FIX);
    project.run_task(0);
    // As where a file system reports other times than git saw while it wrote.
    let blank = project.home.join("index");
    project.git(&["read-tree", &format!("--index-output={}", blank.display()), "HEAD"]);
    fs::copy(blank, spares(&project)[0].join("index")).unwrap();
    assert_eq!(project.run_task(0)["snapshot"]["changedFiles"], json!(["index.html"]));
}

#[test]
fn new_attributes_rewrite_files_whose_content_is_the_same() {
    let project = large_project(FIX).before_serving("cp src/0/0.txt \"$NOTES/served\"");
    project.write("odd.dat", "stored with\r\n");
    project.commit();
    project.run_task(0);
    assert_eq!((project.note("served"), spares(&project).len()), ("000\n".into(), 1));

    // Git would not store `odd.dat` as it is any more, so it is part of every change.
    project.write(".gitattributes", "*.txt eol=crlf\n*.dat text\n");
    project.git(&["add", ".gitattributes"]);
    project.git(&["commit", "--message", "Attributes"]);
    project.git(&["update-index", "--assume-unchanged", "odd.dat"]);
    for _ in 0..2 {
        assert_eq!(project.run_task(0)["snapshot"]["changedFiles"], json!(["index.html", "odd.dat"]));
        assert_eq!(project.note("served"), "000\r\n");
    }
}
