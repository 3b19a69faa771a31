//! A picture for every action: what is kept, the report that steps through it, and the film.

use std::collections::HashSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::shop::assert_all_in;
use crate::support::{BINARY, Sandbox};

const JOINING: &str = r#"---
wait: 0.5
variables:
  password: {value: s3cret-word, secret: true}
---
## Join
Go to /. Click "Join". Type "Kim" into "Name". Type "{{password}}" into "Password". Click "Join".
Verify "Kim" is visible. Verify "Free" is visible.

## Leave
Click "Remove". Dismiss the dialog. Click "Far". Click "Far". Click "Missing".
"#;

pub fn members() -> Sandbox {
    let sandbox = Sandbox::new();
    let start = [BINARY, "serve", ".", "--port", "{{port}}"];
    sandbox.settings(&json!({ "application": { "start": start, "url": "http://127.0.0.1:{{port}}" } }));
    sandbox.write("index.html", include_str!("fixtures/members.html"));
    sandbox
}

fn traced() -> (Sandbox, Value) {
    let sandbox = members();
    sandbox.write("index.html", sandbox.read("index.html") + "<button style='top: 3000px'>Far</button>");
    sandbox.write("a_test.md", JOINING);
    let document = sandbox.test(&["--trace"], 1);
    (sandbox, document)
}

#[test]
fn each_action_has_a_picture_with_its_target_and_what_came_of_it() {
    let (sandbox, document) = traced();
    let frames = document["tests"][0]["trace"].as_array().unwrap();
    let texts: Vec<&str> = frames.iter().map(|frame| frame["text"].as_str().unwrap()).collect();
    let expected = [
        r#"Click "Join""#,
        r#"Type "Kim" into "Name""#,
        r#"Type "[REDACTED]" into "Password""#,
        r#"Click "Join""#,
        r#"Verify "Free" is visible"#,
        r#"Click "Remove""#,
        "Dismiss the dialog",
        r#"Click "Far""#,
        r#"Click "Far""#,
        r#"Click "Missing""#,
    ];
    assert_eq!(texts[1..], expected);
    assert_eq!(frames[1]["spot"]["areas"], json!([{ "x": 20, "y": 180, "width": 200, "height": 30 }]));
    assert_eq!(frames[1]["errors"], json!(["console error: wrong password"]));
    assert_all_in(&["+ ", "Kim", "Remove"], &frames[4]["changes"].to_string());
    assert_all_in(&["GET 200", "/?joined"], &frames[4]["requests"].to_string());
    assert!(frames[4]["errors"].is_null() && frames[2]["requests"].is_null());
    assert!(frames[8]["spot"]["areas"][0]["y"].as_u64().is_some_and(|y| y < 720), "it is scrolled to first");

    let folder = std::path::Path::new(document["directory"].as_str().unwrap());
    let of = |key: &str| frames.iter().map(|it| it["picture"][key].as_str().unwrap()).collect::<HashSet<_>>();
    assert!(of("path").len() == of("sha256").len() && of("path").len() < frames.len());
    sandbox.run(&["audit", "latest"]).expect_code(0);
    fs::write(folder.join(frames[1]["picture"]["path"].as_str().unwrap()), "").unwrap();
    sandbox.run(&["audit", "latest"]).expect_code(1);
    assert!(sandbox.test(&[], 1)["tests"][0]["trace"].is_null());
}

#[test]
fn a_session_types_the_secret_variables_of_the_project_and_never_shows_them() {
    let sandbox = members();
    sandbox.write(
        ".testmuai/variables/own.json",
        json!({ "word": { "value": "s3cret-word", "secret": true } }).to_string(),
    );
    sandbox.write("index.html", sandbox.read("index.html") + "<p style='top: 500px'>It is s3cret-word");
    let joining =
        r#"Type "Kim" into "Name". Type "{{word}}" into "Password". Click "Join". Verify the list shows "Kim""#;
    let shown = sandbox.run(&["try", joining, "--look", "--end"]).expect_code(0).stdout;
    assert!(shown.contains("It is [REDACTED]") && !shown.contains("s3cret"), "{shown}");
}

#[test]
fn the_report_steps_through_them_by_keyboard_and_a_film_has_them_all() {
    let (sandbox, document) = traced();
    let frames = document["tests"][0]["trace"].as_array().unwrap();
    sandbox.run(&["report", "-o", "film.gif"]).expect_code(0);
    let film = fs::read(sandbox.root.join("film.gif")).unwrap();
    let scenes = film.windows(3).filter(|it| *it == [0x21, 0xf9, 4]).count();
    assert!(film.starts_with(b"GIF89a") && scenes > frames.len(), "{scenes}");

    sandbox.run(&["report", "-o", "report.html"]).expect_code(0);
    let pictures: HashSet<_> = frames.iter().map(|frame| frame["picture"]["sha256"].to_string()).collect();
    assert_eq!(sandbox.read("report.html").matches(";base64,").count(), pictures.len());
    let review = r#"Go to /report.html. Verify "Its target was not on the screen" is visible. Click "picture 2".
        Verify "Just before it" is visible. Verify "Errors" is visible. Verify "What changed on the page" is not visible.
        Press ArrowRight 3 times. Verify "What changed on the page" is visible. Verify "Requests" is visible.
        Click the element matching ":checked + * + figure .turn :last-child".
        Verify "Requests" is not visible. Resize the window to 390x844.
        Verify the page does not scroll sideways. Verify there are no console errors."#;
    sandbox.test_file("b", review).test(&["b_test.md"], 0);
}
