//! Whatever points into the user's checkout leads to the snapshot instead.
#![cfg(unix)]

use std::path::Path;

use serde_json::json;

use crate::support::task::{FIX, TaskProject, attempts};
use crate::support::{Done, symlink};

/// The agent breaks a module that the test imports from `src`.
fn python_project() -> TaskProject {
    let project = TaskProject::new("echo 1/0 > src/till.py").set("verification", "maxRepairAttempts", json!(0));
    let test = "## Till (AC-1, AC-2)\nRun \"python3 -B -c 'import till'\". Verify the exit code is 0.\n";
    project.write("src/till.py", "").write("shop_test.md", test).write(".gitignore", ".venv\n");
    project.commit();
    project
}

/// Makes a virtual environment with this file in it, and returns a `PATH` on which it is active.
fn activated(project: &TaskProject, folder: &Path, name: &str, content: String) -> String {
    Done::from(project.program("python3").args(["-m", "venv", "--without-pip"]).arg(folder).output().unwrap())
        .expect_code(0);
    let library = folder.join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
    project.write(library.join("site-packages").join(name), content);
    format!("{}/bin:{}", folder.display(), std::env::var("PATH").unwrap())
}

#[test]
fn the_users_own_python_source_never_stands_in_for_the_agents() {
    let project = python_project();
    let source = project.root.join("src").display().to_string();
    let (inside, outside) = (project.root.join(".venv"), project.home.join("venv"));
    let mapping = format!("MAPPING = {{'till': '{source}/till.py'}}");
    for (name, value) in [
        ("PYTHONPATH", source.clone()),
        ("PATH", activated(&project, &inside, "till.pth", source.clone())),
        ("PATH", activated(&project, &outside, "till.pth", source.clone())),
        ("PATH", activated(&project, &outside.with_extension("flat"), "__editable___till_finder.py", mapping)),
    ] {
        let run = |command| Done::from(project.command(&[command, "task.json"]).env(name, &value).output().unwrap());
        run("verify").expect_code(0);
        assert!(run("run").expect_code(1).stdout.contains("ZeroDivisionError"), "{value}");
    }
}

#[test]
fn a_start_command_that_names_the_checkout_serves_the_snapshot() {
    let project = TaskProject::new(FIX);
    let start = json!([crate::support::BINARY, "serve", project.root, "--port", project.port.to_string()]);
    assert_eq!(attempts(&project.set("application", "start", start).run_task(0)), ["PASS"]);
}

#[test]
fn a_dependency_that_is_linked_from_beside_the_project_is_there() {
    let project = TaskProject::new(FIX).before_serving("cat node_modules/library/index.js > \"$NOTES/seen\"");
    project.write("../library/index.js", "shared").write("node_modules/other.js", "");
    symlink("../../library", project.root.join("node_modules/library")).unwrap();
    project.run_task(0);
    assert_eq!(project.note("seen"), "shared");
}
