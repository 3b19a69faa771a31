//! `elenchos lint`.

use serde_json::json;

use crate::support::Sandbox;

const GOOD: &str = "## Save\nDo not reload. Tap “Save”, then verify \"Saved\" is visible.\n";

#[test]
fn every_clause_has_its_reading() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/a_test.md", GOOD);
    let report = sandbox.run(&["lint", "--json", "--url", "localhost:1", "--start", "npm start"]).expect_code(0).json();
    assert_eq!((&report["files"][0]["path"], &report["files"][0]["ok"]), (&json!("tests/a_test.md"), &json!(true)));
    let clauses = json!([
        {"text": "Do not reload", "reading": null, "note": true},
        {"text": "Tap “Save”", "reading": "Click \"Save\"", "note": false},
        {"text": "verify \"Saved\" is visible", "reading": "Verify \"Saved\" is visible", "note": false},
    ]);
    assert_eq!(report["files"][0]["steps"], json!([{"heading": "Save", "clauses": clauses}]));
    let done = sandbox.run(&["lint", "tests"]).expect_code(0);
    assert!(done.stdout.contains("2 Tap “Save”\n         = Click \"Save\"\n"), "{done}");
}

#[test]
fn one_bad_file_does_not_hide_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("a_test.md", "---\nwiat: 1\n---\n").write("b_test.md", GOOD);
    sandbox.write("c_test.md", "## Look\nGo back.\nVerify \"Saved\" is visible and pretty.\n");
    let report = sandbox.run(&["lint", "--json", ".", "d_test.md"]).expect_code(2).json();
    let ok: Vec<_> = report["files"].as_array().unwrap().iter().map(|file| file["ok"] == true).collect();
    assert_eq!(ok, [false, true, false, false]);
    let done = sandbox.run(&["lint"]).expect_code(2);
    for said in ["a_test.md:2:1", "did you mean `wait`?", "c_test.md:3:1", "the part `and pretty`", "1 of 3 tests"] {
        assert!(done.stdout.contains(said), "{said}\n{done}");
    }
}

#[test]
fn finding_no_tests_is_no_success() {
    assert_eq!(Sandbox::new().run(&["lint", "--json"]).expect_code(2).json()["error"]["code"], "NO_TESTS");
}
