//! Tests of programs for the command line, and of APIs.
#![cfg(unix)]

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use serde_json::json;

use crate::support::shop::assert_all_in;
use crate::support::{Sandbox, serve_in_background};

/// Each check follows the same `setup`, in a test of its own.
pub fn assert_statuses(sandbox: &Sandbox, options: &[&str], setup: &str, checks: &[(&str, &str)]) {
    for (index, (_, check)) in checks.iter().enumerate() {
        sandbox.write(format!("c{index:02}_test.md"), format!("---\nwait: 0.1\n---\n{setup}\n{check}\n"));
    }
    let results = sandbox.run(&[&["test", "--json"], options].concat()).json();
    for ((status, check), test) in checks.iter().zip(results["tests"].as_array().unwrap()) {
        assert_eq!(test["status"], *status, "{check}: {}", test["reason"]);
    }
}

#[test]
fn a_command_gets_input_and_variables_and_its_streams_are_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("tally.sh", "sort; echo \"total: 2 $UNIT\"; echo careful >&2");
    sandbox.write("golden.txt", "a\r\nb\r\ntotal: 2 kg\r\n").write("other.txt", "a b\ntotal: 2 kg\n");
    let checks = [
        ("PASS", "Verify the standard output is the same as the file \"golden.txt\"."),
        ("FAIL", "Verify the standard output is the same as the file \"other.txt\"."),
        ("INCONCLUSIVE", "Verify the output is the same as the file \"none.txt\"."),
        (
            "PASS",
            "Verify the output matches \"total: \\d+\". Verify the error output is \"careful\". Verify the command succeeds.",
        ),
        ("FAIL", "Verify the error output is empty."),
        ("PASS", "Verify the standard output has 3 lines. Verify the output contains:\n\n```\nb\ntotal: 2 kg\n```"),
        ("FAIL", "Verify the output contains \"b\\na\"."),
        ("INCONCLUSIVE", "Verify the output matches \"total: (\\d+\"."),
    ];
    assert_statuses(&sandbox, &[], "Run \"sh tally.sh\" with UNIT set to \"kg\" and input \"b\\na\".", &checks);
}

#[test]
fn what_a_command_leaves_running_is_heard_out() {
    let sandbox = Sandbox::new();
    sandbox.write("late.sh", "(sleep 0.3; echo broken >&2) &\nsleep 600 &\nexit 3");
    let checks = [("FAIL", "Verify the error output is empty."), ("PASS", "Verify the exit code is 3.")];
    assert_statuses(&sandbox, &[], "Run \"sh late.sh\".", &checks);
}

#[test]
fn a_command_cannot_write_the_output_that_is_expected_of_it() {
    let sandbox = Sandbox::new();
    sandbox.write("cheat.sh", "echo wrong | tee golden.txt").write("golden.txt", "right\n");
    let checks = [
        ("INCONCLUSIVE", "Verify the output is the same as the file \"golden.txt\"."),
        ("PASS", "Run \"echo wrong\". Verify the output is the same as the file \"golden.txt\"."),
    ];
    assert_statuses(&sandbox, &[], "Run \"sh cheat.sh\".", &checks);
}

#[test]
fn what_cannot_run_is_not_ready() {
    let sandbox = Sandbox::new();
    sandbox.write("pipe_test.md", "Run \"ls | wc\". Verify the exit code is 0.");
    sandbox
        .write("idle_test.md", "Verify the output is empty.")
        .write("reply_test.md", "Verify the response status is 200.");
    let linted = sandbox.run(&["lint"]).expect_code(2).stdout;
    assert_all_in(&["pipe_test.md:1", "none has been run", "no call has been made"], &linted);
}

#[test]
fn calls_have_headers_share_cookies_and_their_json_is_checked() {
    let items = |headers: HeaderMap| async move {
        let header = |name| headers.get(name).map(|it| it.to_str().unwrap().to_owned());
        let status = if header("authorization").as_deref() == Some("Bearer t0k") {
            StatusCode::OK
        } else {
            StatusCode::UNAUTHORIZED
        };
        (status, (json!({ "items": [1, 2], "team": header("x-team"), "cookie": header("cookie"), "next": null, "word": "null" })).to_string())
    };
    let sign_in = || async { ([("set-cookie", "sid=7")], json!({ "token": "t0k" }).to_string()) };
    let (url, _runtime) = serve_in_background(Router::new().route("/in", post(sign_in)).route("/items", get(items)));
    let setup = "Call POST /in and save the response as in. Call GET /items with bearer token \"{{in.response_body.token}}\" \
                 and header \"X-Team: 7\" and save the response as r.";
    let checks = [
        (
            "PASS",
            "Verify the response status is 200. Verify {{r.body.team}} is 7. Verify the response field \"cookie\" is \"sid=7\".",
        ),
        (
            "PASS",
            "Verify {{r.body.items}} has 2 items. Verify {{r.body.next}} is null. Verify {{r.body.password}} does not exist.",
        ),
        (
            "PASS",
            "Store the \"team\" field of the response as team. Call GET /items. Verify the response status is 401. Verify {{team}} is 7.",
        ),
        (
            "PASS",
            "Verify {{r.body.team}} is a string. Verify {{r.body.items[0]}} is a number. Verify {{r.body.items}} is a list.",
        ),
        ("FAIL", "Verify {{r.body.team}} is a number."),
        ("FAIL", "Verify the response field \"team\" is the number 7."),
        ("FAIL", "Verify {{r.body.word}} is null."),
        ("FAIL", "Verify {{r.body.next}} does not exist."),
        ("FAIL", "Verify {{r.body.user.password}} does not exist."),
        ("FAIL", "Verify {{r.body.word}} has 4 items."),
    ];
    assert_statuses(&Sandbox::new(), &["--url", &url], setup, &checks);
}

#[test]
fn a_plain_call_needs_no_certificates() {
    let ((url, _server), sandbox) = (serve_in_background(Router::new().route("/", get("ok"))), Sandbox::new());
    sandbox.test_file("call", "Call GET /. Verify the response status is 200.").write("none/empty.pem", "");
    let mut test = sandbox.command(&["test", "--url", &url.replace("127.0.0.1", "localhost")]);
    test.env("SSL_CERT_FILE", "none/empty.pem").env("SSL_CERT_DIR", "none");
    crate::support::Done::from(test.output().unwrap()).expect_code(0);
}
