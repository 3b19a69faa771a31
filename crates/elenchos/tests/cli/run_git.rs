//! The agent's git is not the user's, with a guard or without.

use serde_json::json;

use crate::support::task::{FIX, TaskProject};

#[test]
fn stashes_branches_and_settings_stay_the_agents_own() {
    let agent = format!(
        "git stash; git stash pop || echo none > \"$NOTES/stash\"; git stash clear\n\
         git config user.name Agent; git config core.editor ed; git checkout -qb mine; git tag mine; git branch -qD theirs\n\
         {FIX}; git stash -q; git stash pop -q; git commit -qam Open; git gc -q --prune=now; echo 1 > staged.log; git add -f staged.log"
    );
    for project in [TaskProject::new(&agent), TaskProject::new(&agent).unguarded()] {
        project.write("old.txt", "stashed\n").write(".git/info/exclude", ".elenchos\n");
        project.git(&["stash"]);
        project.git(&["branch", "theirs"]);
        let refs = ["for-each-ref", "refs/heads", "refs/tags", "refs/stash"];
        let state = || (project.git(&refs), project.git(&["stash", "list"]), project.read(".git/config"));
        let before = state();
        let record = project.run_task(0);
        assert_eq!((state(), project.note("stash")), (before, "none\n".into()));
        assert_eq!(record["snapshot"]["changedFiles"], json!(["index.html", "staged.log"]));
        let log = project.git(&["log", "--format=%s", record["snapshot"]["commit"].as_str().unwrap()]);
        assert_eq!(log, "Open the shop\nOpen\nChange");
        project.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_worktree_that_is_kept_is_one_of_the_users_repository() {
    let project = TaskProject::new(FIX).set("verification", "retainWorkspace", json!(true));
    let record = project.run_task(0);
    let worktree = record["repository"]["workspace"].as_str().unwrap();
    project.git(&["-C", worktree, "branch", "kept"]);
    assert_eq!(project.git(&["rev-parse", "kept"]), record["snapshot"]["commit"]);
}
