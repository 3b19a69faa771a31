//! Ordinary projects in a worktree: dependencies, submodules, LFS, and git as people have it set up.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::run_refusals::refused_naming;
use crate::support::task::{FIX, TaskProject};

#[test]
fn what_is_carried_can_be_chosen() {
    let project = TaskProject::new(FIX)
        .before_serving("find . -type f -name 'x*' -o -name .env | sort > \"$NOTES/seen\"")
        .set("workspace", "carry", json!(["node_modules", "build/cache"]));
    project.write(".gitignore", "node_modules\nbuild\n.env\n");
    project.commit();
    project.write("a b/node_modules/x", "").write("build/cache/x", "").write("build/x", "").write(".env", "");
    project.run_task(0);
    assert_eq!(project.note("seen"), "./a b/node_modules/x\n./build/cache/x\n");
}

#[test]
fn a_virtual_environment_is_the_worktrees_own() {
    let install = ".venv/bin/python -c 'import sys; open(sys.prefix + \"/added\", \"w\")'; test -e .venv/added";
    let project = TaskProject::new(&format!("{install}; {FIX}"))
        .before_serving("test ! -e .venv/added && .venv/bin/tool > \"$NOTES/seen\"");
    assert!(project.program("python3").args(["-m", "venv", "--without-pip", ".venv"]).status().unwrap().success());
    let tool = format!("#!{}/.venv/bin/python\nimport sys; print(sys.prefix)", project.root.display());
    project.write(".venv/.gitignore", "*\n").write(".venv/bin/tool", tool);
    std::fs::set_permissions(project.root.join(".venv/bin/tool"), PermissionsExt::from_mode(0o755)).unwrap();
    let record = project.run_task(0);
    assert_eq!(project.note("seen"), format!("{}/.venv\n", record["repository"]["workspace"].as_str().unwrap()));
    assert!(!project.root.join(".venv/added").exists());
}

#[test]
fn setup_runs_when_a_manifest_changed_or_nothing_is_carried() {
    let install = json!(["mkdir -p node_modules", ["sh", "-c", "echo installed | tee node_modules/a"]]);
    for (edit, is_carried, expected) in
        [("true", true, "mine\n"), ("echo {} > package.json", true, "installed\n"), ("true", false, "installed\n")]
    {
        let project = TaskProject::new(&format!("{FIX}; {edit}"))
            .before_serving("cat node_modules/a > \"$NOTES/seen\"")
            .set("workspace", "setup", install.clone());
        if is_carried {
            project.write("node_modules/a", "mine\n");
        }
        let log = format!("{}/attempts/01/setup.log", project.run_task(0)["directory"].as_str().unwrap());
        assert_eq!(project.note("seen"), expected);
        assert_eq!(std::fs::read_to_string(log).is_ok_and(|log| log.ends_with("\ninstalled\n")), expected != "mine\n");
        assert!(!is_carried || project.read("node_modules/a") == "mine\n");
    }
}

#[test]
fn prepare_runs_although_dependencies_are_carried_and_what_it_makes_is_not_delivered() {
    let project = TaskProject::new(FIX)
        .before_serving("cat node_modules/a made.db > \"$NOTES/seen\"")
        .set("workspace", "setup", json!("false"))
        .set("workspace", "prepare", json!([["sh", "-c", "echo prepared >> made.db"]]));
    project.write("node_modules/a", "mine\n");
    assert_eq!(project.run_task(0)["snapshot"]["changedFiles"], json!(["index.html"]));
    assert_eq!(project.note("seen"), "mine\nprepared\n");
    assert!(!project.root.join("made.db").exists());
    refused_naming(&project.set("workspace", "prepare", json!("false")), "SETUP_FAILED", "workspace.prepare");
}

#[test]
fn setup_may_neither_fail_nor_alter_the_snapshot() {
    let with = |script: &str| TaskProject::new("true").set("workspace", "setup", json!([["sh", "-c", script]]));
    refused_naming(&with("echo no such package >&2; exit 4"), "SETUP_FAILED", "code 4\\nno such package");
    refused_naming(&with("sleep 600").set("workspace", "setupTimeoutMs", json!(100)), "SETUP_FAILED", "sleep 600");
    refused_naming(&with(FIX), "TREE_CHANGED", "index.html");
}

#[test]
fn setup_may_write_a_file_back_as_it_was_but_the_application_may_not() {
    let rewrite = "cp old.txt old.log; rm old.txt; cp old.log old.txt";
    let project = TaskProject::new(FIX).set("workspace", "setup", json!([["sh", "-c", rewrite]]));
    project.run_task(0);
    let project = TaskProject::new(FIX).set("workspace", "setup", json!([["sh", "-c", rewrite]]));
    refused_naming(&project.before_serving(rewrite), "TREE_CHANGED", "old.txt");
}

fn with_submodules(agent: &str) -> TaskProject {
    let project = TaskProject::new(agent).before_serving("cat 'li b/a' 'li b/inner/a' > \"$NOTES/seen\"");
    let [outer, inner] = ["outer", "inner"].map(|name| project.home.join(name).to_str().unwrap().to_owned());
    let submodule = |at: &str, args: &[&str]| {
        project.git(&[&["-C", at, "-c", "protocol.file.allow=always", "submodule"], args].concat());
    };
    for (folder, text) in [(&inner, "inner\n"), (&outer, "outer\n")] {
        project.write(format!("{folder}/a"), text);
        project.git(&["-C", folder, "init"]);
        if *folder == outer {
            submodule(folder, &["add", &inner]);
        }
        project.git(&["-C", folder, "add", "."]);
        project.git(&["-C", folder, "commit", "-m", "Start"]);
    }
    submodule(".", &["add", &outer, "li b"]);
    submodule(".", &["update", "--init", "--recursive"]);
    project.commit();
    [outer, inner].iter().for_each(|origin| std::fs::remove_dir_all(origin).unwrap());
    project
}

#[test]
fn submodules_are_filled_from_the_checkout_and_edits_in_them_do_not_run() {
    let project = with_submodules(&format!("{FIX}; echo edited >> 'li b/inner/a'; git add --all"));
    let record = project.run_task(0);
    assert_eq!(project.note("seen"), "outer\ninner\n");
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html"]));
    assert!(record["warnings"][0].as_str().unwrap().ends_with("li b/inner/a"));
    assert_eq!(project.git(&["status", "--porcelain", "--", ":!.elenchos"]), "");

    project.run(&["apply", "latest"]).expect_code(0);
    project.run(&["verify", "task.json"]).expect_code(0);
    project.write("li b/inner/a", "edited");
    assert_eq!(project.run(&["verify", "task.json", "--json"]).expect_code(2).json()["errorCode"], "HIDDEN_EDIT");
    refused_naming(&with_submodules(FIX).before_serving("echo >> 'li b/a'"), "TREE_CHANGED", "li b/a");
}

#[test]
fn a_submodule_that_lacks_its_commit_is_named() {
    let project = with_submodules(FIX);
    let unknown = "1".repeat(40);
    project.git(&["update-index", "--cacheinfo", &format!("160000,{unknown},li b")]);
    project.git(&["config", "diff.ignoreSubmodules", "all"]);
    project.git(&["commit", "-m", "Move the submodule"]);
    refused_naming(&project, "SUBMODULE_MISSING", "li b");
}

#[test]
fn lfs_files_are_stored_as_pointers_and_run_and_applied_as_content() {
    for more in ["echo new > new.bin", "git lfs track '*.dat'; echo new > new.dat"] {
        let project = TaskProject::new(&format!("{FIX}; echo more >> old.bin; {more}"))
            .before_serving("cat old.bin new.* > \"$NOTES/seen\"");
        project.git(&["lfs", "install", "--local"]);
        project.git(&["lfs", "track", "*.bin"]);
        project.write("old.bin", "old\n");
        project.commit();
        let (record, new) = (project.run_task(0), &more[more.len() - "new.bin".len()..]);
        assert_eq!(project.note("seen"), "old\nmore\nnew\n");
        let stored = project.git(&["show", &format!("{}:{new}", record["verifiedTree"].as_str().unwrap())]);
        assert!(stored.contains("oid sha256:"), "{stored}");
        project.run(&["apply", "latest"]).expect_code(0);
        assert_eq!(project.read("old.bin") + &project.read(new), "old\nmore\nnew\n");
    }
}

#[test]
fn signing_hooks_and_no_identity_do_not_get_in_the_way() {
    let project = TaskProject::new(&format!("{FIX}; echo été > 'crème brûlée.txt'"));
    for (key, value) in [("commit.gpgSign", "true"), ("gpg.program", "false"), ("user.useConfigOnly", "true")] {
        project.git(&["config", key, value]);
    }
    for name in ["pre-commit", "commit-msg", "post-checkout", "reference-transaction", "post-index-change"] {
        let hook = project.root.join(".git/hooks").join(name);
        project.write(&hook, format!("#!/bin/sh\necho {name} >> '{}/hooks'; exit 1", project.home.display()));
        std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
    }
    project.run_task(0);
    project.run(&["apply", "latest"]).expect_code(0);
    project.run(&["apply", "latest", "--branch", "done"]).expect_code(0);
    assert_eq!((project.read("crème brûlée.txt"), project.note("hooks")), ("été\n".into(), String::new()));
}

#[test]
fn a_diff_of_300_000_lines_is_delivered_whole() {
    let project = TaskProject::new(&format!("{FIX}; seq 300000 > numbers.txt"));
    let record = project.run_task(0);
    assert!(project.read(record["workspaceEvidence"]["patchPath"].as_str().unwrap()).ends_with("+300000\n"));
    project.run(&["apply", "latest"]).expect_code(0);
    assert_eq!(project.read("numbers.txt").lines().count(), 300_000);
}
