//! Sparse checkouts: what is left out is unchanged, and a run has all of it.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::support::task::{BROKEN_PAGE, FIX, TaskProject};

const CONE: &[&str] = &["--cone", "src"];
const KINDS: [&[&str]; 3] = [CONE, &["--cone", "--sparse-index", "src"], &["--no-cone", "/*", "!/docs/", "!/old.txt"]];

fn whole(agent: &str) -> TaskProject {
    let project = TaskProject::new(agent).set("verification", "protect", json!(["*.test.js"]));
    project.write("src/a.js", "a").write("docs/guide.md", "guide").write("docs/deep/a.test.js", "test");
    project.write("docs/.gitignore", "*.tmp\n").write("docs/.gitattributes", "*.md text\n");
    project.commit();
    project
}

fn sparse(agent: &str, kind: &[&str]) -> TaskProject {
    let project = whole(agent);
    project.git(&[&["sparse-checkout", "set"], kind].concat());
    assert!(!project.root.join("docs").exists());
    project
}

fn changes(project: &TaskProject, to: &str) -> String {
    project.git(&["diff-tree", "-r", "--name-status", "HEAD", to])
}

fn run_dirty(project: &TaskProject) -> Value {
    project.run(&["run", "task.json", "--include-dirty", "--json"]).expect_code(0).json()
}

#[test]
fn a_run_has_every_file_and_delivers_no_deletion_of_those_left_out() {
    for kind in KINDS {
        let agent =
            format!("cat docs/guide.md; git reset -q --hard; cat docs/guide.md; test -z \"$(git status -s)\"; {FIX}");
        let project = sparse(&agent, kind).before_serving("test -f docs/guide.md || exit");
        project.write("src/new.js", "mine");
        fs::remove_file(project.root.join("src/a.js")).unwrap();
        let index = project.git(&["ls-files", "--sparse", "--stage", "-t"]);
        let record = run_dirty(&project);

        project.run(&["apply", "latest", "--branch", "shop"]).expect_code(0);
        assert_eq!(changes(&project, "shop"), "M\tindex.html\nD\tsrc/a.js\nA\tsrc/new.js", "{kind:?}");
        let applied = project.run(&["apply", "latest", "--json"]).expect_code(0).json();
        assert_eq!((&applied["changedFiles"], &applied["isVerifiedTree"]), (&json!(["index.html"]), &json!(true)));
        assert!(!project.root.join("docs").exists());
        assert_eq!(project.git(&["ls-files", "--sparse", "--stage", "-t"]), index);
        project.git(&["add", "index.html", "src"]);
        assert_eq!(record["verifiedTree"], project.git(&["write-tree"]));
    }
}

#[test]
fn verify_names_a_tree_that_has_what_is_left_out() {
    for kind in KINDS {
        let project = sparse("", kind);
        project.write("index.html", "<h1>Shop</h1>Open today");
        let record = project.run(&["verify", "task.json", "--json"]).expect_code(0).json();
        assert_eq!(changes(&project, record["verifiedTree"].as_str().unwrap()), "M\tindex.html", "{kind:?}");
    }
}

#[test]
fn a_file_that_the_user_has_written_outside_the_cone_counts() {
    let project = sparse(FIX, CONE);
    project.write("docs/guide.md", "mine").write("docs/draft.tmp", "ignored");
    let record = run_dirty(&project);
    assert_eq!(changes(&project, record["verifiedTree"].as_str().unwrap()), "M\tdocs/guide.md\nM\tindex.html");
}

#[test]
fn a_change_outside_the_checkout_is_applied_only_once_that_is_taken_in() {
    let edits = ["echo new > docs/guide.md", "rm docs/guide.md", "echo new > docs/new.md"];
    for (kind, edit) in KINDS.into_iter().zip(edits) {
        let project = sparse(&format!("{FIX}; {edit}"), kind);
        let record = project.run_task(0);
        let refusal = project.run(&["apply", "latest", "--json"]).expect_code(2).json();
        assert_eq!(refusal["error"]["code"], "APPLY_OUTSIDE_CHECKOUT", "{edit}");
        assert_eq!(project.read("index.html"), BROKEN_PAGE);

        project.git(&["sparse-checkout", "add", "docs"]);
        project.run(&["apply", "latest"]).expect_code(0);
        project.commit();
        assert_eq!(record["verifiedTree"], project.git(&["rev-parse", "HEAD^{tree}"]));
    }
}

#[test]
fn a_protected_file_outside_the_cone_is_still_protected() {
    let project = sparse(&format!("{FIX}; echo weaker > docs/deep/a.test.js"), CONE);
    let done = project.run(&["run", "task.json", "--json"]).expect_code(2);
    assert!(done.stdout.contains("CONTRACT_CHANGED"), "{done}");
}

#[test]
fn a_partial_clone_runs_with_files_that_it_has_never_fetched() {
    let project = whole(&format!("cat docs/guide.md; {FIX}"));
    let [origin, clone] = ["origin", "clone"].map(|name| project.home.join(name).display().to_string());
    project.git(&["clone", "--bare", ".", &origin]);
    project.git(&["-C", &origin, "config", "uploadpack.allowFilter", "true"]);
    project.git(&["clone", "--sparse", "--filter=blob:none", &format!("file://{origin}"), &clone]);
    project.write(format!("{clone}/.elenchos/config.json"), project.read(".elenchos/config.json"));
    project.write(format!("{clone}/new.txt"), "mine");
    project.run(&["--repo", &clone, "run", "task.json", "--include-dirty"]).expect_code(0);
    project.run(&["--repo", &clone, "apply", "latest", "--branch", "shop"]).expect_code(0);
    assert_eq!(project.git(&["-C", &clone, "diff", "--name-status", "HEAD", "shop"]), "M\tindex.html\nA\tnew.txt");
}
