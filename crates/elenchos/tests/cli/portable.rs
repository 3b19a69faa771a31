//! What must hold on every platform, with no shell, git or browser, so that it can run under wine too.

use elenchos_base::paths::Canonical;
use serde_json::json;

use crate::support::mcp::{CONSENT, Client};
use crate::support::shop::assert_results;
use crate::support::task::{eventually, unused_port};
use crate::support::{BINARY, Sandbox};

/// With its drive, which a build on Linux does not know.
fn binary() -> String {
    std::path::Path::new(BINARY).canonical().unwrap().to_str().unwrap().to_owned()
}

#[test]
fn a_mistake_is_shown_at_an_ordinary_path() {
    let sandbox = Sandbox::new();
    sandbox.test_file("good", "Go to /. Verify \"Tea\" is visible.").test_file("sub/bad", "Wiggle it.");
    sandbox.run(&["lint", "good_test.md"]).expect_code(0);
    let said = sandbox.run(&["lint"]).expect_code(2).to_string();
    assert!(said.contains("bad_test.md:5") && !said.contains(r"\\?\"), "{said}");
}

#[test]
fn commands_files_and_calls_are_checked_and_the_server_is_ended() {
    let (sandbox, port) = (Sandbox::new(), unused_port());
    let start = [&binary(), "serve", ".", "--port", &port.to_string()];
    // Wine cannot tell whose the port is.
    let application = json!({ "start": start, "url": format!("http://127.0.0.1:{port}"), "external": true });
    sandbox.settings(&json!({ "application": application })).write("index.html", "Tea").write("out/a.txt", "Tea");
    let run = format!("Run `'{}' --version`.", binary());
    sandbox.test_file("a", &format!("{run} Verify the exit code is 0. Verify the output contains \"elenchos\"."));
    sandbox.test_file("b", &format!("{run} Verify the exit code is 1."));
    sandbox.test_file("c", "Verify the file \"out/a.txt\" contains \"Tea\".");
    sandbox.test_file("d", "Verify the file \"out/a.txt\" contains \"Coffee\".");
    sandbox.test_file("e", "Call GET / and save the response as page. Verify {{page.status}} is 200.");
    assert_results(&sandbox.test(&[], 1), "a PASS, b FAIL, c PASS, d FAIL, e PASS");
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn a_session_keeps_to_its_scope_and_its_program_dies_with_a_killed_server() {
    let (sandbox, port) = (Sandbox::new(), unused_port());
    sandbox.settings(&json!({ "mcp": { "allowLaunch": true } })).write("data/a.txt", "Tea").write("private.txt", "");
    let mut client = Client::start(&sandbox, &[CONSENT]);
    client.call("verify_begin", json!({ "scope_paths": [sandbox.root] })).refused("SCOPE_REFUSED");
    let run = client.call("verify_begin", json!({ "scope_paths": ["data"] })).ok()["run_id"].take();
    let command = [&binary(), "serve", ".", "--port", &port.to_string()];
    let launched = client.call("target_launch", json!({ "run_id": run, "command": command, "kind": "process" })).ok();
    assert_eq!(launched["status"], "EXECUTED", "{launched}");
    let check = |path: &str| json!({ "run_id": run, "check": format!("The file \"{path}\" exists") });
    assert_eq!(client.call("assert_evaluate", check("data/a.txt")).ok()["result"], "PASS");
    client.call("assert_evaluate", check("data/../private.txt")).refused("OUT_OF_SCOPE");

    let listens = || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok();
    eventually("the program listens", listens);
    client.server.kill().unwrap();
    eventually("the program has ended", || !listens());
}
