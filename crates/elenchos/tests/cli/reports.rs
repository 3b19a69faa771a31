//! `elenchos report`, whose page Elenchos itself checks in a browser.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::mcp_sessions::Agent;
use crate::support::task::{FIX, TaskProject};
use crate::support::{BINARY, Done, Sandbox, symlink};

/// Markup of every format, and commands of a terminal.
const RUDE: &str = "</title><script>alert(1)</script> | `x` [a](b) @ada \u{1b}[2J\u{9b}1A\u{202e}\u{ffff}\r]]>";

#[track_caller]
fn report(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.run(&[&["report"], args].concat()).expect_code(0).stdout
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece} in {}", elenchos_evidence::clip(text, 6000));
    }
}

#[track_caller]
fn assert_is_only_text(text: &str) {
    let found = text.find(['\u{1b}', '\u{9b}', '\u{202e}', '\u{ffff}', '\r']);
    assert_eq!(found, None, "{}", elenchos_evidence::clip(text, 6000).escape_debug());
}

/// The numbers of failures and errors, as a real XML parser counts them.
#[track_caller]
fn problems_in(sandbox: &Sandbox, file: &str) -> String {
    let script = "import sys, xml.etree.ElementTree as E; r = E.parse(sys.argv[1]); \
        print(len(r.findall('.//failure')), len(r.findall('.//error')), end='')";
    Done::from(sandbox.program("python3").args(["-c", script, file]).output().unwrap()).expect_code(0).stdout
}

fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    let start = [BINARY, "serve", ".", "--port", "{{port}}"];
    let settings = json!({ "application": { "start": start, "url": "http://127.0.0.1:{{port}}" } });
    sandbox.write("elenchos.json", settings.to_string());
    sandbox
}

const REVIEW: &str = r#"## The verdict, and what proves nothing
Go to /one.html. Verify the heading contains "VERIFIED". Verify "Expected" is not visible. Verify "2 of 2 criteria passed, after 1 repair." is visible.
Verify "<script>alert(1)</script>" is visible. Verify the item containing "It has a name" shows "proves nothing about the change".

## An earlier attempt unfolds
Verify "Sundays too" is visible. Verify "Its target was not on the screen" is not visible.
Click "Attempt 1". Verify "Its target was not on the screen" is visible. Verify "hidden test: keep it from agents" is visible.

## The keyboard reaches the parts
Reload the page. Press Tab. Verify the "Criteria" link is focused. Press Enter. Verify the URL contains "-criteria".

## The change
Verify "has a hunk that no check noticed" is visible. Verify "+unrelated token=[REDACTED]" is visible.
Verify there are no console errors. Verify there are no failed requests.

## Two runs of the task
Go to /two.html. Verify the heading contains "1 of 2 runs passed". Verify the row containing "AC-2 It is open" shows "FAIL".
"#;

#[test]
fn every_format_tells_a_repaired_run_and_keeps_foreign_text_as_text() {
    let agent = format!(
        "cat \"$NOTES/rude\"\n\
         case $CALL in 1) cat .env; echo unrelated token=hunter2shaped >> old.txt; cp \"$NOTES/rude\" .;;\n\
         2) {FIX}; echo '<p>Sundays too' >> index.html; rm rude;; esac"
    );
    let project = TaskProject::new(&agent).set("verification", "hiddenTests", json!([".elenchos/xyzzy_test.md"]));
    let hidden = "## Xyzzy (AC-2)\n```yaml\nwait: 0.1\n```\nGo to /. Verify \"Sundays too\" is visible.\n";
    let mut task: Value = serde_json::from_str(&project.read("task.json")).unwrap();
    task["title"] = RUDE.into();
    project.write("task.json", task.to_string()).write(".elenchos/xyzzy_test.md", hidden);
    project
        .write(project.home.join("rude"), RUDE)
        .write("index.html", format!("<meta charset=utf-8><h1>Shop</h1><xmp>{RUDE}"));
    project.commit();
    project.write(".env", "SHOP_TOKEN=hunter2hunter2\n");

    let verified = project.run(&["verify", "task.json", "--json"]).expect_code(1);
    let failed = verified.json()["id"].as_str().unwrap().to_owned();
    let ran = project.run(&["run", "task.json", "--prove"]).expect_code(0);
    for done in [verified, ran, project.run(&["show"]), project.run(&["status"]), project.run(&["status", &failed])] {
        assert_is_only_text(&done.to_string());
    }

    for file in ["one.html", "one.md", "one.svg", "one.json", "one.xml"] {
        assert_eq!(report(&project, &["latest", "--output", file]).trim_end(), file);
    }
    for file in ["two.html", "two.md", "two.svg", "two.json", "two.xml"] {
        report(&project, &["latest", &failed, "latest", "-o", file]);
        for text in [project.read(file), project.read(file.replace("two", "one"))] {
            assert_is_only_text(&text);
            assert!(!text.contains("hunter2") && (file == "two.json" || !text.contains("<script")), "{file}");
        }
    }
    assert_eq!(report(&project, &[]), project.read("one.html"));
    assert!(!project.read("one.html").contains(project.root.to_str().unwrap()));
    let [markdown, junit] = ["two.md", "two.xml"].map(|file| project.read(file));
    assert_has(&markdown, &["## ❌ FAILED: 1 of 2 runs passed", "| ❌ FAIL | a hidden test |", r"\| \`x\` \[a\](b) @"]);
    assert_has(
        &project.read("one.md"),
        &["already held: proves nothing", "No check noticed old.txt", "| index.html |"],
    );
    assert!(!markdown.contains("@ada"), "{markdown}");
    for text in [&markdown, &junit] {
        assert!(!text.to_lowercase().contains("xyzzy") && !text.contains("Sundays"), "{text}");
    }
    assert_eq!(["one.xml", "two.xml", "one.svg"].map(|file| problems_in(&project, file)), ["0 0", "3 0", "0 0"]);
    assert_has(&(project.read("one.svg") + &project.read("two.svg")), &["elenchos: VERIFIED", "elenchos: FAILED"]);
    let both: Value = serde_json::from_str(&project.read("two.json")).unwrap();
    assert_eq!(
        [&both["status"], &both["runs"][0]["status"], &both["runs"][1]["task"]["title"]],
        ["FAILED", "VERIFIED", RUDE]
    );

    let reviewer = site();
    reviewer.write("one.html", project.read("one.html")).write("two.html", project.read("two.html"));
    reviewer.write("phone_test.md", format!("---\nviewport: 375x700\n---\n{REVIEW}")).run(&["test"]).expect_code(0);
}

const PAGE: &str = r#"<!doctype html><body style="margin: 0">
<button disabled style="position: absolute; left: 100px; top: 50px; width: 80px; height: 30px">Pay</button>
<ul aria-label="Cart" style="position: absolute; margin: 0; left: 300px; top: 0; width: 160px; height: 40px; overflow: auto">
<li style="height: 200px">Tea<li>Sugar</ul>
<script>console.error("Till jammed"); fetch("/prices")</script>"#;

#[test]
fn a_screenshot_marks_only_what_it_shows_and_a_doubtful_record_is_no_pass() {
    let sandbox = site();
    sandbox.write("index.html", PAGE);
    let sentences = [
        ("a", r#"Click "Pay". Verify "Tea" is visible."#),
        ("b", r#"Verify "Milk" is visible in the "Cart" list."#),
        ("c", r#"Verify "Sugar" is visible."#),
    ];
    for (name, sentences) in sentences {
        sandbox.write(format!("{name}_test.md"), format!("---\nwait: 0.1\n---\n## Step\n{sentences}\n"));
    }
    let tested = sandbox.run(&["test", "--json"]).expect_code(1).json();
    let screenshot = |test: usize| {
        tested["tests"][test]["artifacts"].as_array().unwrap().iter().find(|it| it["kind"] == "screenshot").unwrap()
    };
    let spots = [0, 1, 2].map(|test| json!([screenshot(test)["mark"]["found"], screenshot(test)["mark"]["areas"]]));
    assert_eq!(spots[0], json!(["target", [{ "x": 100, "y": 50, "width": 80, "height": 30 }]]));
    assert_eq!(spots[1], json!(["scope", [{ "x": 300, "y": 0, "width": 200, "height": 40 }]]));
    assert_eq!(spots[2], json!(["target", []]));
    let page = report(&sandbox, &["--format", "html"]);
    assert_has(
        &page,
        &[r#"<rect x="95" y="45" width="90" height="40""#, "The area that was searched", "is outside this picture"],
    );
    assert_has(&page, &["console error: Till jammed", "200 GET http://127.0.0.1", "/prices"]);
    assert_eq!(page.matches("data:image/png").count(), 3);

    // The right bytes behind a link that leaves the run's folder, and other bytes in the right place.
    let folder = std::path::Path::new(tested["directory"].as_str().unwrap());
    let [first, second] = [0, 1].map(|test| folder.join(screenshot(test)["path"].as_str().unwrap()));
    fs::rename(&first, sandbox.root.join("outside.png")).unwrap();
    symlink(sandbox.root.join("outside.png"), &first).unwrap();
    fs::write(&second, [fs::read(&second).unwrap(), vec![0]].concat()).unwrap();
    assert_eq!(report(&sandbox, &[]).matches("data:image/png").count(), 1);

    let record = sandbox.read(folder.join("run.json"));
    sandbox.write(folder.join("run.json"), record.replacen("\"FAILED\"", "\"VERIFIED\"", 1));
    assert_has(&report(&sandbox, &["-f", "markdown"]), &["ERROR: 3 tests", "RUN_ALTERED"]);
    sandbox.write(folder.join("run.json"), record.replacen("\"FAILED\"", "\"VERIFYING\"", 1));
    assert_has(&report(&sandbox, &["-f", "junit"]), &[r#"type="INTERRUPTED""#]);
}

#[test]
fn a_session_is_reported_and_opened_and_mistakes_are_named() {
    let sandbox = site();
    sandbox.write("index.html", "<h1>Shop</h1>");
    let refusal = |args: &[&str]| sandbox.run(&[&["report", "--json"], args].concat()).expect_code(2).json();
    assert_eq!(refusal(&[])["error"]["code"], "RUN_NOT_FOUND");

    let mut agent = Agent::begin(&sandbox, json!({}));
    agent.launch();
    agent.check("Verify \"Shop\" is visible", "PASS");
    assert_has(&report(&sandbox, &["-f", "markdown"]), &["still going on"]);
    agent.finalize("UNATTESTED");
    report(&sandbox, &["-o", "out/junit.xml"]);
    assert_eq!(problems_in(&sandbox, "out/junit.xml"), "0 1");
    for (args, code) in
        [(["-o", "report.txt"], "USAGE"), (["-f", "html"], "USAGE"), (["-o", "index.html/a.md"], "FILE_UNWRITABLE")]
    {
        assert_eq!(refusal(&args)["error"]["code"], code);
    }

    for opener in ["bin/xdg-open", "bin/open"] {
        sandbox.write(opener, "#!/bin/sh\ncp \"$1\" \"$SHOWN\"");
        fs::set_permissions(sandbox.root.join(opener), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", sandbox.root.join("bin").display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(&["report", "--open"]);
    let done = Done::from(command.env("PATH", path).env("SHOWN", sandbox.root.join("shown")).output().unwrap());
    assert_eq!(done.expect_code(0).stdout.trim_end(), agent.file("report.html"));
    assert_has(&sandbox.read("shown"), &["<title>UNATTESTED", "authority: agent", "who supplied each entry"]);
}

#[test]
fn only_a_pass_on_a_pictured_background_has_a_lossy_screenshot() {
    let sandbox = site();
    let page = r#"<h1>Open</h1><button onclick="document.body.style.background = 'linear-gradient(red, blue)'">Paint"#;
    sandbox.write("index.html", page);
    sandbox.test_file("a", r#"Click "Paint". Verify "Paint" is visible. Verify "Open" is visible."#);
    sandbox.write("b_test.md", "---\nwait: 0.1\n---\n## Step\nClick \"Paint\". Verify \"Open\" is not visible.");
    sandbox.test_file("c", r#"Verify "Paint" is visible. Verify "Open" is visible."#);
    let tested = sandbox.test(&[], 1);
    let folder = std::path::Path::new(tested["directory"].as_str().unwrap());
    for (test, ending, signature) in [(0, ".jpg", &b"\xff\xd8"[..]), (1, ".png", b"\x89PNG"), (2, ".png", b"\x89PNG")] {
        let artifacts = tested["tests"][test]["artifacts"].as_array().unwrap();
        let screenshot = artifacts.iter().find(|it| it["kind"] == "screenshot").unwrap();
        let path = screenshot["path"].as_str().unwrap();
        assert!(path.ends_with(ending) && fs::read(folder.join(path)).unwrap().starts_with(signature), "{path}");
        assert_eq!(screenshot["mark"]["areas"].as_array().unwrap().len(), 1, "{path}");
    }
    let page = report(&sandbox, &["--format", "html"]);
    assert_has(
        &page,
        &[r#"width="1280" height="720" src="data:image/jpeg;base64,/9j/"#, "data:image/png;base64,iVBOR"],
    );
}
