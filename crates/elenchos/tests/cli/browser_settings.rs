//! The time zone, language, permissions and credentials that a test's browser has.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use serde_json::json;

use crate::support::shop::{assert_mentions, assert_results};
use crate::support::{Sandbox, serve_in_background};

const PAGE: &str = r#"<!doctype html><meta charset=utf-8><h1>Shop</h1><p id=a></p><p id=b></p><p id=c></p>
<a href=/ target=_blank>Again</a>
<script>
a.textContent = `${new Date("2030-01-31T23:30Z").toLocaleString()} ${navigator.language}`;
fetch("/language").then((reply) => reply.text()).then((text) => (b.textContent = `Asks for ${text}`));
navigator.permissions.query({ name: "geolocation" }).then(({ state }) => {
  if (state === "granted") navigator.geolocation.getCurrentPosition((it) => (c.textContent = `At ${it.coords.latitude}`));
  else c.textContent = "Nowhere";
});
</script>"#;

fn guarded_shop(verification: serde_json::Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guarded.py", include_str!("fixtures/guarded.py")).write("index.html", PAGE);
    let application = json!({ "start": "python3 guarded.py {{port}}", "url": "https://localhost:{{port}}" });
    sandbox.settings(&json!({ "application": application, "verification": verification }));
    sandbox
}

fn write_test(sandbox: &Sandbox, name: &str, keys: &str, sentences: &str) {
    sandbox.write(format!("{name}_test.md"), format!("---\nwait: 2\n{keys}\n---\n## Step\n{sentences}\n"));
}

#[test]
fn the_defaults_are_the_same_on_every_machine_and_a_test_beats_the_settings() {
    let sandbox = guarded_shop(json!({ "httpCredentials": { "username": "kim", "password": "pä ss" } }));
    let usual = r#"Verify "1/31/2030, 11:30:00 PM en-US", "Asks for en-US,en" and "Nowhere" are visible.
        Call GET /language and save the response as reply. Verify {{reply.status}} is 200."#;
    let german = r#"Verify "1.2.2030, 08:30:00 de-DE", "Asks for de-DE,de" and "At 51.4779" are visible.
        Click "Again". Switch to the new tab. Verify "1.2.2030, 08:30:00 de-DE" is visible."#;
    write_test(&sandbox, "german", "timezone: asia/tokyo\nlocale: de_de\npermissions: [geolocation]", german);
    write_test(&sandbox, "usual", "", usual);
    let wrong = "variables: {secret: other}\nhttpCredentials: {username: kim, password: \"{{secret}}\"}";
    write_test(&sandbox, "wrong", wrong, r#"Verify "Who are you?" is visible."#);
    let mut command = sandbox.command(&["test", "--json"]);
    let output = command.envs([("TZ", "America/Lima"), ("LANG", "fr_FR.UTF-8"), ("LANGUAGE", "fr")]).output().unwrap();
    assert_results(&serde_json::from_slice(&output.stdout).unwrap(), "german PASS, usual PASS, wrong PASS");
}

#[test]
fn credentials_go_to_no_other_server() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let (other, _runtime) = serve_in_background(Router::new().fallback(async move |headers: HeaderMap| {
        listener.lock().unwrap().push(headers.contains_key("authorization"));
        (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")], "Keep out")
    }));
    let sandbox = Sandbox::new();
    let (shop, _shop_runtime) = serve_in_background(Router::new().fallback(async || "Shop"));
    let sentences = format!(r#"Go to {other}. Verify "Keep out" is visible. Call GET {other}/api."#);
    write_test(&sandbox, "other", "httpCredentials: {username: kim, password: letmein}", &sentences);
    assert_results(&sandbox.test(&["--url", &shop], 0), "other PASS");
    let heard = heard.lock().unwrap();
    assert!(heard.len() >= 2 && !heard.contains(&true), "{heard:?}");
}

#[test]
fn a_value_that_cannot_be_used_is_refused_with_an_example() {
    let cases = [
        ("timezone: Tokyo", "such as Asia/Tokyo"),
        ("locale: English", "such as en-GB"),
        ("permissions: [location]", "geolocation"),
        ("httpCredentials: kim:secret", "`username` and a `password`"),
    ];
    for (keys, advice) in cases {
        let sandbox = Sandbox::new();
        write_test(&sandbox, "bad", keys, r#"Verify "Shop" is visible."#);
        let done = sandbox.run(&["lint"]).expect_code(2);
        assert_mentions(&json!(done.to_string()), advice);
    }
}
