//! Sentences about files, databases, the log, HTTP and commands.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::shop::{assert_mentions, assert_results};
use crate::support::task::{TaskProject, attempts};

const ORDER: &str = r#"Call POST /orders with body {"item": "{{random.word}}"} and save the response as order."#;

/// Runs each check in a test of its own, after `first`, and with no browser to be had.
#[track_caller]
fn assert_checks(project: &Sandbox, first: &str, cases: &[(&str, &str)]) {
    project.settings(&json!({ "verification": { "browser": "/no/browser" } }));
    for (index, (check, status)) in cases.iter().enumerate() {
        let wait = if *status == "PASS" { 5.0 } else { 0.3 };
        project.write(format!("{index:02}_test.md"), format!("---\nwait: {wait}\n---\n## Step\n{first}\n{check}\n"));
    }
    let expected: Vec<_> =
        cases.iter().enumerate().map(|(index, (_, status))| format!("{index:02} {status}")).collect();
    assert_results(&project.test(&[], 1), &expected.join(", "));
}

#[test]
fn files_are_checked_against_what_the_test_did() {
    let cases = [
        (r#"Verify the file "receipt.txt" exists."#, "PASS"),
        (r#"Verify the file "receipt.txt" contains "Sold: {{random.word}}"."#, "PASS"),
        (r#"Verify the file "receipt.txt" has changed."#, "PASS"),
        (r#"Verify the file "invoice.txt" does not exist."#, "PASS"),
        (r#"Verify the file "invoice.txt" exists."#, "FAIL"),
        (r#"Verify the file "receipt.txt" does not exist."#, "FAIL"),
        (r#"Verify the file "receipt.txt" contains "Refund"."#, "FAIL"),
        (r#"Verify the file "receipt.txt" does not contain "Sold"."#, "FAIL"),
        (r#"Verify the file "invoice.txt" does not contain "Sold"."#, "FAIL"),
        (r#"Verify the file "shop.py" has changed."#, "FAIL"),
    ];
    assert_checks(&Sandbox::shop(), ORDER, &cases);
}

#[test]
fn a_query_sees_rows_that_are_still_in_the_log_of_an_open_database() {
    let cases = [
        (r#"Verify the query "SELECT count(*) FROM orders" on "shop.db" returns 1."#, "PASS"),
        (r#"Verify the query "SELECT * FROM orders" on "shop.db" returns 2 rows."#, "PASS"),
        (
            r#"Verify the query "SELECT item FROM orders WHERE rowid = 3" on "shop.db" returns "{{random.word}}"."#,
            "PASS",
        ),
        (
            r#"Verify the query "SELECT * FROM orders WHERE item = '{{random.word}}'" on "shop.db" returns 0 rows."#,
            "FAIL",
        ),
        (r#"Verify the query "SELECT * FROM refunds" on "shop.db" returns 0 rows."#, "FAIL"),
        (r#"Verify the query "SELECT 1" on "other.db" returns 1."#, "FAIL"),
        (r#"Verify the query "DELETE FROM orders RETURNING item" on "shop.db" returns 7 rows."#, "INCONCLUSIVE"),
        (r#"Verify the query "SELECT count(*) FROM orders" on "shop.db" returns 8."#, "PASS"),
    ];
    let shop = Sandbox::shop();
    assert_checks(&shop, ORDER, &cases);
    assert!(shop.root.join("shop.db-wal").metadata().unwrap().len() > 0);
    assert!(!shop.root.join("other.db").exists());
}

#[test]
fn replies_the_log_and_restarts_are_checked() {
    let memory = "Call GET /memory and save the response as kept.";
    let after_restart =
        format!("Restart the application. {memory} Verify {{{{kept.response_body.length}}}} is at least 1.");
    let cases = [
        (r#"Verify {{order.status}} is 201. Verify {{order.headers.X-Shop}} is "tea"."#, "PASS"),
        (r#"Verify {{order.response_body.items[0].name}} is "{{random.word}}"."#, "PASS"),
        ("Verify {{order.status}} is 200.", "FAIL"),
        (r#"Verify {{order.response_body.error}} is not "x"."#, "FAIL"),
        (r#"Verify the application log contains "order created: {{random.word}}"."#, "PASS"),
        (r#"Verify the application log does not contain "Traceback"."#, "PASS"),
        (r#"Verify the application log does not contain "{{random.word}}"."#, "FAIL"),
        (&after_restart, "FAIL"),
        (r#"Restart the application. Verify the query "SELECT * FROM orders" on "shop.db" returns 9 rows."#, "PASS"),
    ];
    assert_checks(&Sandbox::shop(), ORDER, &cases);
}

#[test]
fn what_an_earlier_test_logged_proves_nothing() {
    let (shop, check) = (Sandbox::shop(), r#"Verify the application log contains "order created"."#);
    shop.test_file("a", &format!("{ORDER} {check}")).test_file("b", check);
    assert_results(&shop.test(&[], 1), "a PASS, b FAIL");
}

#[test]
fn a_command_line_program_needs_no_browser_address_or_settings() {
    let project = Sandbox::new();
    project.write("tool.sh", "echo \"12 passed in $# runs\"; echo careful >&2; exit 3");
    let cases = [
        (r#"Verify the exit code is 3. Verify the output contains "12 passed in 1 runs"."#, "PASS"),
        (r#"Verify the output contains "careful"."#, "PASS"),
        (r#"Run "echo hi". Verify the output is "hi". Verify the exit code is 0."#, "PASS"),
        ("Verify the exit code is 0.", "FAIL"),
        (r#"Verify the output contains "2 passed"."#, "FAIL"),
        (r#"Run "./missing". Verify the exit code is not 0."#, "FAIL"),
        (r#"Run "no-such-program". Verify the exit code is not 0."#, "VERIFIER_ERROR"),
        ("Restart the application. Verify the exit code is 3.", "INCONCLUSIVE"),
    ];
    assert_checks(&project, r#"Run "sh tool.sh 'one word'"."#, &cases);
}

#[test]
fn the_effects_of_a_click_are_waited_for() {
    let shop = Sandbox::shop();
    shop.test_file(
        "a",
        r#"Type "Tea" into the "Item" field and click "Order".
        Verify the query "SELECT item FROM orders" on "shop.db" returns "Tea".
        Click the "Report" link. Verify "report.csv" was downloaded."#,
    );
    shop.test_file("b", r#"Type "Milk" into the "Item" field and click "Order". Verify the file "receipt.txt" does not contain "Milk"."#);
    shop.test_file("c", r#"Go to /. Verify "report.csv" was downloaded."#);
    assert_results(&shop.test(&[], 1), "a PASS, b FAIL, c FAIL");
}

#[test]
fn a_crash_fails_its_own_test_and_no_other() {
    let shop = Sandbox::shop();
    shop.test_file("a", r#"Click "Crash". Wait 1 second. Verify "Hello guest" is visible."#);
    shop.test_file("b", &format!("{ORDER} Verify {{{{order.status}}}} is 201."));
    let document = shop.test(&[], 1);
    assert_results(&document, "a FAIL, b PASS");
    assert_mentions(&document["tests"][0]["reason"], "the application to keep running");
}

#[test]
fn a_check_that_held_before_the_first_action_is_flagged() {
    let shop = Sandbox::shop();
    let test = format!(
        r#"{ORDER} Verify the file "receipt.txt" exists. Verify the query "SELECT * FROM orders" on "shop.db" returns at least 1 row."#
    );
    shop.test_file("a", &test).test_file("b", &test);
    let flags = |test: &Value| test.to_string().matches("held already").count();
    assert_eq!(shop.test(&[], 0)["tests"].as_array().unwrap().iter().map(flags).collect::<Vec<_>>(), [0, 2]);
}

fn all_text(folder: &Path) -> String {
    let read = |path: &Path| {
        if path.is_dir() { all_text(path) } else { String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned() }
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn a_secret_that_leaks_is_found_but_never_shown_or_stored() {
    let shop = Sandbox::shop();
    let order = r#"Call POST /orders with body {"item": "{{key}}"} and save the response as order."#;
    let checks = [
        r#"Verify the application log does not contain "{{key}}"."#,
        r#"Verify the file "receipt.txt" does not contain "{{key}}"."#,
        r#"Verify the query "SELECT item FROM orders" on "shop.db" returns "Tea"."#,
        r#"Verify {{order.response_body}} is "x"."#,
        r#"Run "cat receipt.txt". Verify the output contains "Tea"."#,
        r#"Type "{{key}}" into the "Item" field. Verify the "Item" field is empty."#,
    ];
    for (index, check) in checks.iter().enumerate() {
        shop.write(format!("{index}_test.md"), format!("---\nwait: 0.3\n---\n## Leak\n{order}\n{check}"));
    }
    let variables = r#"{"key": {"value": "swordfish-42", "secret": true}}"#;
    for format in ["--json", "--ndjson"] {
        let done =
            shop.run(&["test", format, "--variables", variables, "--junit", ".elenchos/junit.xml"]).expect_code(1);
        assert!(shop.read(".elenchos/junit.xml").contains(r#"failures="6""#), "{done}");
        let everything = format!("{done}{}", all_text(&shop.root.join(".elenchos")));
        assert!(everything.contains("[REDACTED]") && !everything.contains("swordfish"), "{done}");
    }
}

#[test]
fn a_task_needs_no_application_if_its_test_does_not() {
    let agent = "if [ $CALL = 1 ]; then echo 'echo closed' > tool.sh; else echo 'echo open' > tool.sh; fi";
    let project =
        TaskProject::new(agent).set("application", "start", Value::Null).set("application", "url", Value::Null);
    assert_eq!(project.run_task(2)["error"]["code"], "CONFIG_INCOMPLETE");
    project.write("shop_test.md", "## Open (AC-1, AC-2)\nRun \"sh tool.sh\". Verify the output is \"open\".");
    project.commit();
    assert_eq!(attempts(&project.run_task(0)), ["FAIL", "PASS"]);
    project.run(&["verify", "task.json"]).expect_code(1);
    project.write("tool.sh", "echo open").run(&["verify", "task.json"]).expect_code(0);
}

#[test]
#[cfg(unix)]
fn a_value_never_becomes_an_option_of_a_command() {
    let project = Sandbox::new();
    project.write("say", "printf '[%s]' \"$@\"; touch ran");
    let cases = [
        ("--force", "sh say {{it}}", None),
        ("-rf", "sh say a '{{it}}.txt'", None),
        ("--", "sh say {{it}} b", None),
        ("-1x", "sh say --name {{it}}", None),
        ("-x", "sh say {{empty}}{{it}}", None),
        ("-x", "sh say {{it}} --", None),
        ("--force", "sh say -- {{it}}", Some("[--][--force]")),
        ("--force", "sh say --name={{it}} ./{{it}}", Some("[--name=--force][./--force]")),
        ("-4.5", "sh say {{it}}", Some("[-4.5]")),
        ("-", "sh say {{it}}", Some("[-]")),
        ("a -x", "sh say {{it}}", Some("[a -x]")),
    ];
    for (value, command, output) in cases {
        let variables = json!({ "it": value, "empty": "" });
        let check = format!("Verify the output contains \"{}\".", output.unwrap_or("["));
        project.write("a_test.md", format!("---\nvariables: {variables}\n---\n## Step\nRun \"{command}\". {check}\n"));
        let document = project.test(&[], if output.is_some() { 0 } else { 2 });
        assert_eq!(std::fs::remove_file(project.root.join("ran")).is_ok(), output.is_some(), "{command}");
        if output.is_none() {
            assert_results(&document, "a INCONCLUSIVE");
            assert_mentions(&document["tests"][0]["reason"], "would take for an option");
        }
    }
}
