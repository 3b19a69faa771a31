//! A pass rests only on what is delivered, and that stays as it is while it is verified.

use serde_json::{Value, json};

use crate::run_refusals::{refused, refused_naming};
use crate::support::task::{FIX, TaskProject, attempts};

const OPEN_PAGE: &str = "<h1>Shop</h1><p>Open today</p>";

#[track_caller]
fn verify(project: &TaskProject, exit_code: i32) -> Value {
    project.run(&["verify", "task.json", "--json"]).expect_code(exit_code).json()
}

#[test]
fn nothing_undelivered_is_there_when_the_application_starts() {
    let agent = format!(
        "{FIX}; touch a.log b c ../d node_modules/e \"$NOTES/../project/node_modules/f\"; echo b >> .gitignore\n\
         echo c >> \"$(git rev-parse --git-path info/exclude)\"; echo B=2 > \"$NOTES/../project/.env\""
    );
    let look = "{ ls a.log b c ../d node_modules/*; cat .env; } > \"$NOTES/seen\"";
    let project = TaskProject::new(&agent).before_serving(look).unguarded();
    project.write(".env", "A=1\n").write("node_modules/mine", "");
    // The agent's own excludes are not the user's, so `c` is delivered.
    assert_eq!(project.run_task(0)["snapshot"]["changedFiles"], json!([".gitignore", "c", "index.html"]));
    assert_eq!(project.note("seen"), "c\nnode_modules/mine\nA=1\n");
}

#[test]
fn a_carried_file_cannot_be_swapped_through_the_checkout() {
    let project = TaskProject::new(&format!("{FIX}; rm .env; echo B=2 > \"$NOTES/../project/.env\"")).unguarded();
    project.write(".env", "A=1\n");
    refused_naming(&project, "TREE_CHANGED", ".env");
}

#[test]
fn git_may_not_be_set_to_check_out_other_files_than_it_stores() {
    let filter = |git: &str| {
        let settings = "filter.x.smudge 'sed s/Closed/Open\\ today/'|filter.x.clean 'sed s/Open\\ today/Closed/'";
        let commands: String = settings.split('|').map(|setting| format!("{git} config {setting}; ")).collect();
        TaskProject::new(&format!("{commands} echo 'index.html filter=x' > .gitattributes; echo $CALL > try.txt"))
    };
    // In its own repository that has no effect.
    assert_eq!(attempts(&filter("git").set("verification", "maxRepairAttempts", json!(0)).run_task(1)), ["FAIL"]);
    refused_naming(&filter("git -C \"$NOTES/../project\"").unguarded(), "CONTRACT_CHANGED", "filter.x");
    let project = TaskProject::new("echo '* ident' > \"$NOTES/../project/.git/info/attributes\"").unguarded();
    refused_naming(&project, "CONTRACT_CHANGED", "info/attributes");
}

#[test]
fn a_hidden_edit_is_delivered_by_run_and_refused_by_verify() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let project = TaskProject::new(&format!("git update-index {flag} index.html; {FIX}"));
        assert_eq!(project.run_task(0)["snapshot"]["changedFiles"], json!(["index.html"]));
        project.git(&["update-index", flag, "index.html"]);
        project.write("index.html", OPEN_PAGE);
        assert_eq!(verify(&project, 2)["errorCode"], "HIDDEN_EDIT");
    }
}

#[test]
fn links_may_not_bring_in_what_is_outside() {
    refused(&TaskProject::new(&format!("{FIX}; ln -s ../repository/old.txt new.txt")), "LINK_OUTSIDE");

    let project = TaskProject::new(FIX);
    let outside = project.home.join("page.html");
    std::fs::rename(project.root.join("index.html"), &outside).unwrap();
    crate::support::symlink(outside, project.root.join("index.html")).unwrap();
    assert_eq!(verify(&project, 2)["errorCode"], "LINK_OUTSIDE");
    project.commit();
    refused_naming(&project, "LINK_OUTSIDE", "page.html");
}

#[test]
fn a_change_that_is_undone_during_verification_still_counts() {
    let there_and_back = "cp -p old.txt old.log; echo >> old.txt; cp -p old.log old.txt";
    refused_naming(&TaskProject::new(FIX).before_serving(there_and_back), "TREE_CHANGED", "old.txt");
    let there_and_back = "at=$(git rev-parse HEAD); git update-ref HEAD HEAD~; git update-ref HEAD $at";
    refused_naming(&TaskProject::new(FIX).before_serving(there_and_back), "TREE_CHANGED", "HEAD");
}

#[test]
fn files_that_the_application_may_write_are_never_delivered() {
    let project = TaskProject::new(&format!("if [ $CALL = 1 ]; then touch new.txt; else {FIX}; fi"))
        .before_serving("grep -q four old.txt && exit 9; echo four >> old.txt")
        .set("application", "writes", json!(["old.txt"]))
        .set("verification", "protect", json!(["old.txt"]));
    let record = project.run_task(0);
    assert_eq!(attempts(&record), ["FAIL", "PASS"]);
    assert_eq!(record["attempts"][1]["effects"], json!(["old.txt"]));
    assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html", "new.txt"]));
}

#[test]
fn verify_lets_the_application_rewrite_its_own_output_but_not_new_source() {
    let project = TaskProject::new("exit 1").before_serving("echo >> orders.json; echo >> shop.db");
    project.write("index.html", OPEN_PAGE).write("shop.db", "").write("new.js", "");
    verify(&project, 0);
    assert_eq!(verify(&project, 0)["attempts"][0]["effects"], json!(["orders.json", "shop.db"]));
    assert_eq!(verify(&project.before_serving("echo >> new.js"), 2)["errorCode"], "TREE_CHANGED");
}

#[test]
fn source_under_an_ignored_path_is_named_to_the_agent_and_to_the_user() {
    let write = "mkdir -p lib dist node_modules/a; touch lib/cart.js dist/app.js node_modules/a/index.js notes.log";
    let project = TaskProject::new(&format!("{write}; [ $CALL = 1 ] || {FIX}"));
    project.write(".gitignore", "*.log\nnode_modules/\nlib/\ndist/\n");
    project.commit();
    let record = project.run_task(0);
    assert!(
        project.note("prompt-2").contains("are gone: lib/cart.js, dist/app.js. If"),
        "{}",
        project.note("prompt-2")
    );
    let warning = "git ignores these source files, so they were not verified or delivered: lib/cart.js";
    assert_eq!(record["warnings"], json!([warning]));
}
