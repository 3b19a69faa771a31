//! Follows each guide on a small application: a block with `file=NAME` is saved, and each line of an `sh` block is run.
//! It must exit with 0, or as `exit=CODE` says.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::shop::in_repository;
use crate::support::{BINARY, Done, Sandbox};

fn notes() -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = json!({
        "application": { "start": "python3 app.py {{port}}", "url": "http://127.0.0.1:{{port}}" },
        "workspace": { "prepare": ["python3 app.py migrate"] },
        "agent": { "command": "sed", "args": ["-i", "s/CAN_DELETE = False/CAN_DELETE = True/", "app.py"] },
    });
    sandbox.write("app.py", include_str!("fixtures/notes.py")).write("elenchos.json", settings.to_string());
    sandbox
        .write(".gitignore", "notes.db\n.testmuai/variables\n")
        .write("home_test.md", "Verify \"Notes\" is visible.");
    let tools = sandbox.home.join("tools");
    fs::create_dir_all(&tools).unwrap();
    symlink(BINARY, tools.join("elenchos")).unwrap();
    symlink("/bin/true", tools.join("xdg-open")).unwrap();
    shell(&sandbox, "python3 app.py migrate && git init && git add . && git -c user.name=T -c user.email=t@localhost commit -m Start")
        .expect_code(0);
    sandbox
}

fn shell(sandbox: &Sandbox, line: &str) -> Done {
    let path = format!("{}:{}", sandbox.home.join("tools").display(), std::env::var("PATH").unwrap());
    sandbox.program("sh").args(["-c", line]).env("PATH", path).output().unwrap().into()
}

fn follow(sandbox: &Sandbox, guide: &str) {
    let text = fs::read_to_string(in_repository(&format!("docs/guides/{guide}.md"))).unwrap();
    assert!(text.contains("```sh"));
    for (label, block) in text.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap()) {
        match label.split_once(" file=") {
            Some((_, file)) => _ = sandbox.write(file, block),
            None => {
                let code = label.strip_prefix("sh").unwrap().strip_prefix(" exit=").map_or(0, |it| it.parse().unwrap());
                block.lines().for_each(|line| drop(shell(sandbox, line).expect_code(code)));
            }
        }
    }
}

#[test]
fn check_a_change_and_in_ci() {
    let sandbox = notes();
    sandbox.write("app.py", sandbox.read("app.py").replace("<h1>Notes", "<h1>My Notes"));
    follow(&sandbox, "check-a-change");
    follow(&sandbox, "in-ci");
    assert!(sandbox.read("comment.md").contains("My Notes"));
}

#[test]
fn first_test() {
    let sandbox = notes();
    follow(&sandbox, "first-test");
    sandbox.run(&["test", "tea_test.md"]).expect_code(0);
}

#[test]
fn task_for_an_agent() {
    let sandbox = notes();
    follow(&sandbox, "task-for-an-agent");
    assert!(sandbox.read("app.py").contains("CAN_DELETE = True"));
}

#[test]
fn in_the_agents_window() {
    follow(&notes(), "in-the-agents-window");
}

#[test]
fn database_and_sign_in() {
    follow(&notes(), "database-and-sign-in");
}

#[test]
fn why_a_test_failed() {
    follow(&notes(), "why-a-test-failed");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept =
            heading.trim_start_matches('#').trim().chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let files = ["", "docs", "docs/guides"].into_iter().flat_map(|it| fs::read_dir(in_repository(it)).unwrap());
    let mut broken = Vec::new();
    for page in files.map(|it| it.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|it| Some(it.split_once(')')?.0)).filter(|it| !it.contains(':'))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                || fs::read_to_string(&target).unwrap().lines().any(|it| it.starts_with('#') && anchor(it) == wanted);
            if !target.exists() || !(wanted.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
