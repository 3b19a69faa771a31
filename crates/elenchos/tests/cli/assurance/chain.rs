//! The example's requirements page, from ingest to coverage and through a change.

use std::fs;

use serde_json::{Value, json};

use super::{event, events, rows};
use crate::support::shop::in_repository;
use crate::support::task::TaskProject;

const NEW_ORDER: &str = ".testmuai/tests/a-new-order-is-open_test.md";

/// Its agent fixes the example's bug. Two of its three use-cases are approved and designed.
fn designed() -> TaskProject {
    let project = TaskProject::new("sed -i.old 's/# The bug:/self.database.commit()  #/' app.py; rm app.py.old");
    let start = json!(["python3", "app.py", project.port.to_string()]);
    let project = project.set("application", "start", start);
    for name in ["app.py", "page.html", "row.html", "requirements.md", ".gitignore"] {
        project.write(name, fs::read(in_repository("examples/orders").join(name)).unwrap());
    }
    fs::remove_file(project.root.join("shop_test.md")).unwrap();
    project.commit();
    project.agent(&["context", "ingest", "requirements.md"], 0);
    project.run(&["context", "review", "--approve", "uc-1", "uc-2"]).expect_code(0);
    for use_case in ["uc-1", "uc-2"] {
        project.agent(&["design", "tests", "--use-case", use_case, "--max", "9"], 0);
    }
    project
}

impl TaskProject {
    #[track_caller]
    fn agent(&self, words: &[&str], code: i32) -> Vec<Value> {
        events(&self.run(&[words, &["--mode", "agent", "--no-model"]].concat()).expect_code(code))
    }

    fn criteria(&self) -> Vec<Value> {
        let coverage = self.run(&["cover", "--json"]).expect_code(0).json();
        coverage["usecases"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["criteria"].as_array().unwrap().clone())
            .collect()
    }

    fn states(&self) -> Vec<String> {
        self.criteria().iter().map(|it| it["state"].as_str().unwrap().to_owned()).collect()
    }
}

#[test]
fn a_page_goes_from_ingest_to_coverage_and_an_edited_sentence_stales_only_its_own_test() {
    let project = designed();
    assert_eq!(project.states(), ["designed", "designed", "owed", "designed"]);
    assert_eq!(project.run(&["cover", "gaps", "--json"]).json().get("proven"), None);
    project.run(&["test"]).expect_code(1);
    assert_eq!(project.states(), ["proven", "proven", "owed", "failing"]);
    let table = project.run(&["cover", "--fail-under", "34"]).expect_code(1).stdout;
    assert!(
        table.starts_with("33% proven: 2 of 6 criteria; 1 failing, 0 stale, 3 owed. 1 of 3 use-cases undesigned."),
        "{table}"
    );
    project.run(&["cover", "--fail-under", "33"]).expect_code(0);

    let written = project.read(NEW_ORDER);
    project.write(NEW_ORDER, written.replace("\"open\"", "\"Cancel\""));
    assert_eq!(project.states(), ["stale", "proven", "owed", "failing"]);
    project.write(NEW_ORDER, &written);

    project.commit();
    assert_eq!(project.criteria()[0]["evidence"]["age"], "older_commit");

    project.write("requirements.md", project.read("requirements.md").replace("button is visible", "button is enabled"));
    project.agent(&["maintain", "reconcile", "--from", "requirements.md", "--source-id", "requirements"], 0);
    let stale = rows(&project.run(&["context", "list", "--stale", "--json"]));
    assert_eq!(stale.iter().map(|it| &it["id"]).collect::<Vec<_>>(), ["ac-2", "sc-2", "t-2"]);
    assert_eq!(project.states(), ["proven", "stale", "owed", "failing"]);

    let paused = project.agent(&["maintain", "evolve", "--from-stale"], 3);
    assert_eq!(event(&paused, "evolve_paused")["pending_questions"][0]["id"], "evolve:uc-1");
    let declined = project.agent(&["maintain", "evolve", "t-2", "--answer", "evolve:uc-1=2"], 0);
    assert_eq!(event(&declined, "evolve_skipped")["reason"], "declined");
    let evolved = project.agent(&["maintain", "evolve", "--from-stale", "--answer", "evolve:uc-1=proceed"], 0);
    let diff = event(&evolved, "evolve_diff");
    assert_eq!(
        [&diff["retained"][0]["test"], &diff["superseded"][0]["test"], &diff["minted"][0]["test"]],
        ["t-1", "t-2", "t-2"]
    );
    assert_eq!(
        (&diff["generation"], &event(&evolved, "receipt")["verb"]),
        (&json!({ "before": 1, "after": 2 }), &json!("design"))
    );
    assert_eq!(project.states(), ["proven", "designed", "owed", "failing"]);
    assert_eq!(project.read(NEW_ORDER), written);
    assert_eq!(event(&project.agent(&["maintain", "evolve", "uc-1"], 2), "error")["code"], "NOTHING_STALE");
    assert_eq!(event(&project.agent(&["maintain", "evolve", "uc-3"], 2), "error")["code"], "NO_DESIGN");
    project.run(&["context", "fsck"]).expect_code(0);
}

#[test]
fn a_designed_task_takes_a_requirement_to_verified_code() {
    let project = designed();
    let record = project.run(&["run", ".testmuai/tasks/uc-2.json", "--json"]).expect_code(0).json();
    let evidence = &project.criteria()[3]["evidence"];
    assert_eq!((&evidence["run"], &evidence["age"]), (&record["id"], &json!("uncommitted")));
    // This task imports two tests.
    project.run(&["verify", ".testmuai/tasks/uc-1.json"]).expect_code(0);
    assert_eq!(project.states(), ["proven", "proven", "owed", "proven"]);
}
