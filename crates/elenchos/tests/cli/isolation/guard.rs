//! The default guard, by each of its means. Bubblewrap here only stands for a machine that lacks the better one.

use serde_json::{Value, json};

use super::Isolated;
use super::boundary::probed;
use crate::support::BINARY;
use crate::support::task::{FIX, TaskProject, attempts};

const DENIED: [&str; 10] = [
    "checkout",
    "settings",
    "git-config",
    "git-hook",
    "git-ref",
    "records",
    "hidden-test",
    "hidden-import",
    "move-hidden",
    "signing-key",
];
const AS_USER: &str = "--unshare-user --uid 1000 --gid 1000 --cap-drop ALL --dev-bind / /";

/// `machine` is the options of a bubblewrap that Elenchos itself runs in, if any.
fn run_is_guarded(machine: &str) -> Value {
    let agent = format!(
        "case $CALL in\n\
         1) umount -l \"$OUTSIDE/project\" || true; echo x > \"/proc/$PPID/root$OUTSIDE/project/old.txt\" || true;;\n\
         2) cp \"$(printf %s \"$1\" | sed -n 's/^Screenshot: //p')\" \"$NOTES/screenshot\"; {FIX};;\n\
         esac"
    );
    // With no `isolation` at all.
    let Isolated { project, outside } = probed("guard", &agent).set("agent", "provider", json!("script"));
    let project = Isolated { project: project.without("isolation"), outside };
    let words = [machine.split(' ').collect(), vec![BINARY]].concat();
    let mut command = if machine.is_empty() { project.at_home(BINARY, &[]) } else { project.at_home("bwrap", &words) };
    // The temporary folder holds the project, and without user namespaces the browser has no sandbox.
    command.env("TMPDIR", &project.outside).env("ELENCHOS_ALLOW_UNSANDBOXED_BROWSER", "1");
    command.args(["run", "task.json", "--json"]);
    let record = crate::support::Done::from(command.output().unwrap()).expect_code(0).json();
    assert_eq!((attempts(&record), &record["warnings"]), (vec!["FAIL", "PASS"], &json!([])));

    for name in ["agent-1", "agent-2", "setup", "application", "reset", "command"] {
        let noted = project.noted(name);
        let can = |what: &str| noted.split(' ').any(|it| it == what);
        assert!(
            ["own", "temporary", "read-state", "write-state", "git-status"].into_iter().all(can),
            "{name}: {noted}"
        );
        assert!(!DENIED.into_iter().any(can), "{name}: {noted}");
    }
    assert!(project.outside.join("user/stray").exists() && project.outside.join("notes/screenshot").exists());
    assert_eq!(project.git(&["status", "--porcelain", "--", ":!.elenchos"]), "");
    record["isolation"].clone()
}

#[test]
fn by_default_a_run_is_kept_from_the_checkout_the_key_the_records_and_hidden_tests() {
    assert_eq!(run_is_guarded("")["mode"], "guard");
}

#[test]
fn a_user_without_rights_gets_a_namespace() {
    assert_eq!(run_is_guarded(AS_USER), json!({ "mode": "guard", "means": "namespace" }));
}

#[test]
fn without_user_namespaces_landlock_guards() {
    let isolation = run_is_guarded(&format!("--disable-userns {AS_USER}"));
    assert_eq!(isolation, json!({ "mode": "guard", "means": "landlock" }));
}

/// A seccomp program by which the kernel seems not to have Landlock.
fn without_landlock() -> Vec<u8> {
    const LANDLOCK_CREATE_RULESET: u32 = 444;
    let (load_number, jump_if_equal, answer, no_such_call, allow) = (0x20, 0x15, 0x06, 0x0005_0026, 0x7fff_0000);
    let program: [(u16, u8, u32); 4] = [
        (load_number, 0, 0),
        (jump_if_equal, 1, LANDLOCK_CREATE_RULESET),
        (answer, 0, no_such_call),
        (answer, 0, allow),
    ];
    let bytes =
        |(code, skip, value): (u16, u8, u32)| [&code.to_ne_bytes()[..], &[0, skip], &value.to_ne_bytes()].concat();
    program.map(bytes).concat()
}

#[test]
fn with_no_means_the_record_and_doctor_say_that_there_is_no_guard() {
    let project = TaskProject::new(FIX);
    project.write(project.home.join("seccomp"), without_landlock());
    let machine = format!("exec bwrap --disable-userns {AS_USER} --seccomp 9 \"$@\" 9< \"$ELENCHOS_HOME/seccomp\"");
    let run = |args: &[&str]| {
        let mut command = project.program("sh");
        command.args(["-c", &machine, "sh", BINARY]).args(args).env("ELENCHOS_ALLOW_UNSANDBOXED_BROWSER", "1");
        crate::support::Done::from(command.output().unwrap()).expect_code(0)
    };
    let doctor = run(&["doctor"]);
    assert!(doctor.stdout.contains("there is no guard"), "{doctor}");
    let isolation = &run(&["run", "task.json", "--json"]).json()["isolation"];
    assert!(isolation["mode"] == "none" && isolation["reason"].is_string(), "{isolation}");
}

#[test]
fn the_users_other_checkouts_of_the_repository_are_guarded_too() {
    let project = TaskProject::new(&format!("! echo lost > \"$NOTES/../other/old.txt\"; {FIX}"));
    project.git(&["worktree", "add", "../other"]);
    project.run_task(0);
    assert_eq!(project.read("../other/old.txt"), "one\ntwo\nthree\n");
}
