//! What a confined agent, set-up, application and command can reach.

use std::fs;

use serde_json::{Value, json};

use super::{IMAGE, Isolated};
use crate::mcp_sessions::Agent;
use crate::support::task::{FIX, TaskProject, attempts};

const PROBE: &str = include_str!("probe.sh");
const AS_APPLICATION: &str = "own temporary git-status ";

pub(super) fn probed(mode: &str, agent: &str) -> Isolated {
    let project = Isolated::new(mode, &format!("sh probe.sh agent-$CALL\n{agent}"))
        .before_serving("sh probe.sh application")
        .set("agent", "provider", json!("codex"))
        .set("workspace", "setup", json!(["sh probe.sh setup"]))
        .set("application", "reset", json!("sh probe.sh reset"))
        .set("verification", "hiddenTests", json!(["private/deep/a_test.md"]));
    project
        .write("probe.sh", format!("OUTSIDE={}\nNOTES=$OUTSIDE/notes\n{PROBE}", project.outside.display()))
        .write(".gitignore", "*.log\nprivate/\n");
    project.write("private/deep/a_test.md", "## Part\n@import ../part.md\n");
    project.write("private/part.md", "## Command\nRun `sh probe.sh command`. Verify the exit code is 0.\n");
    for file in ["../user/.codex/auth.json", "../home/key", "../home/workspaces/other/file"] {
        project.write(file, "secret\n");
    }
    project.commit();
    project
}

fn run_is_confined(mode: &str) -> Value {
    let project = probed(
        mode,
        &format!(
            "case $CALL in\n\
             1) echo 1 > forced.log; git add -f forced.log; git checkout -qb mine; git commit -qm \"It's mine\"\n\
                git tag mine; git config core.fsmonitor \"touch $OUTSIDE/stray\";;\n\
             2) cp \"$(printf %s \"$1\" | sed -n 's/^Screenshot: //p')\" \"$NOTES/screenshot\"; {FIX};;\n\
             esac"
        ),
    );
    let git_state = || (project.git(&["branch", "--all"]), project.git(&["tag"]), project.read(".git/config"));
    let before = git_state();
    let record = project.json(&["run", "task.json"], 0);
    assert_eq!((attempts(&record), &record["warnings"]), (vec!["FAIL", "PASS"], &json!([])));

    assert_eq!(project.noted("agent-1"), "own temporary others-temporary read-state write-state git-status ");
    assert_eq!(project.noted("agent-2"), "own temporary read-state write-state git-status ");
    for name in ["setup", "application", "reset", "command"] {
        assert_eq!(project.noted(name), AS_APPLICATION, "{name}");
    }
    assert!(!project.outside.join("stray").exists() && !project.outside.join("user/stray").exists());
    assert_eq!(git_state(), before);
    let snapshot = record["snapshot"]["commit"].as_str().unwrap();
    assert_eq!(project.git(&["log", "--format=%s", snapshot]), "Open the shop (repair 1)\nIt's mine\nChange\nChange");
    assert_eq!(record["snapshot"]["changedFiles"], json!(["forced.log", "index.html"]));
    let screenshot = fs::read(record["attempts"][0]["verification"]["screenshotPath"].as_str().unwrap()).unwrap();
    assert!(fs::read(project.outside.join("notes/screenshot")).unwrap() == screenshot);

    project.json(&["apply", "latest"], 0);
    assert_eq!(project.json(&["verify", "task.json"], 0)["isolation"], record["isolation"]);
    assert_eq!(project.noted("application"), AS_APPLICATION);
    // Here the checkout is the application's own folder.
    assert_eq!(project.json(&["verify", "task.json", "--in-place"], 0)["isolation"], record["isolation"]);
    assert_eq!(project.noted("application"), "own temporary checkout git-status ");
    assert_eq!(fs::read_dir(project.home.join("isolation")).unwrap().count(), 0);
    record["isolation"].clone()
}

#[test]
fn a_sandbox_confines_all_that_a_run_starts() {
    assert_eq!(run_is_confined("sandbox"), json!({ "mode": "sandbox" }));
}

#[test]
fn a_container_confines_all_that_a_run_starts() {
    let isolation = run_is_confined("container");
    assert_eq!([&isolation["mode"], &isolation["engine"], &isolation["image"]], ["container", "podman", IMAGE]);
}

#[test]
fn without_isolation_the_probe_reaches_everything() {
    let project = probed("none", "");
    assert_eq!(project.json(&["run", "task.json"], 2)["isolation"], json!({ "mode": "none" }));
    let reached = project.noted("agent-1");
    let all = "checkout settings git-config git-hook git-ref git-file records hidden-test hidden-import move-hidden key \
               other-worktree";
    assert!(reached.contains(all) && project.outside.join("stray").exists(), "{reached}");
}

#[test]
fn tests_and_sessions_are_confined_and_a_missing_program_has_no_exit_code() {
    let project = Isolated::new("sandbox", "")
        .before_serving("cat .elenchos/runs/*/run.json > \"$NOTES/read\"; echo $? >> \"$NOTES/codes\"");
    project.write(
        "a_test.md",
        "## A\nGo to \"/\". Run `sh -c \"echo > ../stray\"`. Verify the output contains \"Read-only\".\n",
    );
    project.json(&["test", "a_test.md"], 0);
    assert_eq!(project.json(&["status", "latest"], 0)["isolation"]["mode"], "sandbox");
    Agent::begin(&project, json!({})).launch();
    assert_eq!((project.noted("read"), project.noted("codes")), (String::new(), "1\n1\n".into()));

    project.write("b_test.md", "## B\nRun `no-such-program`. Verify the exit code is not 0.\n");
    assert_eq!(project.json(&["test", "b_test.md"], 2)["status"], "VERIFIER_ERROR");
}

#[test]
fn a_repository_that_the_agent_leaves_in_a_submodule_runs_nothing() {
    let project = TaskProject::new(&format!(
        "{FIX}; git init -q inner; cd inner; echo '* filter=x' > .gitattributes; git add .\n\
         git -c user.name=a -c user.email=a@localhost commit -qm a; git -C .. add inner\n\
         git config filter.x.clean \"echo ran > $NOTES/filter; cat\"; touch -d 2001-01-01 .gitattributes"
    ));
    project.run(&["run", "task.json"]);
    assert_eq!((project.agent_calls(), project.note("filter")), (1, String::new()));
}
