//! Applications that were not written for our tests, and the example that we ship.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::shop::{assert_mentions, assert_results, in_repository};
use crate::support::task::{TaskProject, unused_port};
use crate::support::{BINARY, Done, Sandbox};

const FRAMEWORKS: [&str; 8] =
    ["angularjs", "backbone", "emberjs", "knockoutjs", "mithril", "react", "vanillajs", "vue"];

const TODO_STEPS: &str = r#"
Type "Tea" into the "What needs to be done?" field and press Enter.
Type "Milk" into the "What needs to be done?" field and press Enter.
Type "{{random.word}}" into the "What needs to be done?" field and press Enter.
Verify the page shows "3 items left". Verify "Tea" appears before "Milk".

## Tick, filter and clear
Check the checkbox in the item containing "Milk". Verify the page shows "2 items left".
Click the "Active" link. Verify "Milk" is no longer visible. Verify the todo list has 2 items.
Click the "All" link. Click "Clear completed". Verify "Milk" is not visible.

## Edit
Double-click "Tea". Type "Green tea". Press Enter. Reload the page. Verify "Green tea" is visible.
"#;

const DJANGO_SIGN_IN: &str = r#"## Sign in
Go to /admin/. Type "clerk" into the "Username" field. Type "{{password}}" into the "Password" field. Click "Log in".
Verify the "Site administration" heading is visible.
"#;

const DJANGO_ADD: &str = r#"## Add a group
Go to /admin/. Click the "Groups" link. Click the "Add group" link.
Type "{{random.word}}" into the "Name" field and click "Save".
Verify "was added successfully" is visible.

## It is in the database
Verify the query "SELECT name FROM auth_group" on "db.sqlite3" returns "{{random.word}}".
"#;

/// `start` gets the port as its last word.
fn set_application(project: &Sandbox, start: &[&str], mut settings: Value) {
    let port = unused_port().to_string();
    settings["application"] =
        json!({ "start": ([start, &[&port]].concat()), "url": format!("http://127.0.0.1:{port}") });
    project.settings(&settings);
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

#[track_caller]
fn edit(project: &Sandbox, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} lacks {old}");
    project.write(file, text.replace(old, new));
}

#[test]
fn todomvc_passes_in_eight_frameworks() {
    let project = Sandbox::new();
    set_application(
        &project,
        &[BINARY, "serve", in_repository("node_modules/todomvc").to_str().unwrap(), "--port"],
        json!({}),
    );
    for name in FRAMEWORKS {
        project.write(format!("{name}_test.md"), format!("## Add\nGo to /examples/{name}/{TODO_STEPS}"));
    }
    assert_results(&project.test(&["--jobs", "2"], 0), &FRAMEWORKS.map(|name| format!("{name} PASS")).join(", "));
}

#[test]
fn a_todomvc_that_counts_finished_items_as_left_fails() {
    let project = Sandbox::new();
    copy_folder(&in_repository("node_modules/todomvc/examples/vanillajs"), &project.root);
    edit(&project, "js/controller.js", "'updateElementCount', todos.active", "'updateElementCount', todos.total");
    set_application(&project, &[BINARY, "serve", ".", "--port"], json!({}));
    let document = project.write("todo_test.md", format!("## Add{TODO_STEPS}")).test(&[], 1);
    assert_mentions(&document["tests"][0]["reason"], "2 items left");
}

#[test]
fn the_django_admin_signs_in_adds_a_record_and_stores_it() {
    let (project, python) = (Sandbox::new(), in_repository("target/python/bin/python"));
    let python = python.to_str().unwrap();
    for arguments in [
        "-m django startproject office .",
        "manage.py migrate",
        "manage.py createsuperuser --no-input --username clerk --email clerk@example.test",
    ] {
        let mut command = project.program(python);
        command.args(arguments.split(' ')).env("DJANGO_SUPERUSER_PASSWORD", "tea-for-two");
        Done::from(command.output().unwrap()).expect_code(0);
    }
    let settings = json!({ "verification": { "setupTest": "sign_in_test.md" } });
    set_application(&project, &[python, "manage.py", "runserver", "--noreload"], settings);
    project.write("sign_in_test.md", DJANGO_SIGN_IN).write("group_test.md", DJANGO_ADD);
    let run = |password: &str, code| {
        project.test(&["--variables", &json!({ "password": { "value": password, "secret": true } }).to_string()], code)
    };
    assert_results(&run("tea-for-two", 0), "sign_in PASS, group PASS");
    assert_results(&run("tea-for-one", 1), "sign_in FAIL, group INCONCLUSIVE");
}

#[test]
fn what_init_writes_runs_a_django_project_with_a_database_of_its_own() {
    let (project, python) = (TaskProject::new("echo Shop > README"), in_repository("target/python/bin"));
    let path = format!("{}:{}", python.display(), std::env::var("PATH").unwrap());
    let call = |program: &str, arguments: &str| {
        let mut command = project.program(program);
        Done::from(command.args(arguments.split(' ')).env("PATH", &path).output().unwrap()).expect_code(0)
    };
    call("python3", "-m django startproject office .");
    let test = "## Sign in (AC-1, AC-2)\nGo to /admin/. Type \"a\" into the \"Username\" field. \
        Type \"b\" into the \"Password\" field. Click \"Log in\". Verify \"Please enter the correct\" is visible.";
    project.write("shop_test.md", test).write(".gitignore", "db.sqlite3\n__pycache__\n");
    project.commit();

    let settings = |project: &Sandbox| serde_json::from_str::<Value>(&project.read(".elenchos/config.json")).unwrap();
    let agent = settings(&project)["agent"].take();
    call(BINARY, "init --force");
    let mut written = settings(&project);
    assert_eq!(written["application"]["url"], "http://localhost:{{port}}");
    written["agent"] = agent;
    project.write(".elenchos/config.json", written.to_string());
    call(BINARY, "run task.json");
    assert!(!project.root.join("db.sqlite3").exists());
}

#[test]
fn only_the_query_catches_the_bug_of_the_example() {
    let project = Sandbox::new();
    for name in ["app.py", "page.html", "row.html", "elenchos.json", "cancel_test.md"] {
        project.write(name, fs::read(in_repository("examples/orders").join(name)).unwrap());
    }
    edit(&project, "elenchos.json", "8137", &unused_port().to_string());
    let document = project.test(&[], 1);
    assert_eq!([0, 1, 2].map(|step| &document["tests"][0]["steps"][step]["status"]), ["PASS", "PASS", "FAIL"]);
    edit(&project, "app.py", "# The bug:", "self.database.commit()  #");
    project.test(&[], 0);
}
