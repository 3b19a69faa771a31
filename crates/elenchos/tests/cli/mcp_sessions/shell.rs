//! `elenchos try`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::site;
use crate::support::Sandbox;
use crate::support::task::eventually;

const COUNTER: &str =
    "<button onclick=\"out.textContent = 'Count ' + ++n\">Add</button><p id=out></p><script>n = 0</script>";

fn address_file(sandbox: &Sandbox) -> Option<PathBuf> {
    let files = std::fs::read_dir(sandbox.home.join("sessions")).ok()?.flatten().map(|it| it.path());
    files.into_iter().find(|path| path.extension().is_some_and(|it| it == "json"))
}

#[test]
fn one_session_serves_command_after_command_with_the_exit_codes_of_a_test() {
    let sandbox = site(COUNTER);
    let attempt =
        |args: &[&str], code| sandbox.run(&[&["try", "--idle", "60"], args].concat()).expect_code(code).stdout;
    assert!(attempt(&["Click \"Add\""], 0).contains("+ \"Count 1\""));
    assert!(attempt(&["Click \"Add\". Verify \"Count 2\" is visible"], 0).contains("PASS"));
    assert!(attempt(&["--look", "--shot", "page.png", "--export", "add_test.md"], 0).contains("Count 2"));
    assert!(std::fs::read(sandbox.root.join("page.png")).unwrap().starts_with(b"\x89PNG"));
    attempt(&["--export", "add_test.md"], 2);
    attempt(&["Frobnicate the page"], 2);
    attempt(&["Run \"touch made\""], 2);
    let failed = attempt(&["Verify \"Count 9\" is visible. Click \"Add\""], 1);
    assert!(failed.contains("Count 2") && !failed.contains("Count 3"), "{failed}");

    attempt(&["--end"], 0);
    assert!(attempt(&["--end"], 0).contains("no session is open"));
    sandbox.run(&["audit", "latest"]).expect_code(0);
    sandbox.run(&["test", "add_test.md"]).expect_code(0);
}

#[test]
fn it_answers_nobody_without_its_key_and_ends_when_idle() {
    let sandbox = site(COUNTER);
    sandbox.run(&["try", "--idle", "5", "--look"]).expect_code(0);
    let address: Value = serde_json::from_slice(&std::fs::read(address_file(&sandbox).unwrap()).unwrap()).unwrap();
    let ask = |key: &Value| {
        let mut stream = TcpStream::connect(format!("127.0.0.1:{}", address["port"])).unwrap();
        let request = json!({ "opening": { "scope": [] }, "look": true, "end": false });
        writeln!(stream, "{}", json!([key, request])).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    assert_eq!(ask(&json!("a guess")), "");
    assert!(ask(&address["key"]).contains("Add"));
    eventually("the session ends", || address_file(&sandbox).is_none());
}
