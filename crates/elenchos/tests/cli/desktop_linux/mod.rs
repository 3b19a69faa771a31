//! Real GTK and Qt programs, through AT-SPI.
#![cfg(target_os = "linux")]

mod sessions;
mod tiers;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::shop::{assert_mentions, assert_results};
use crate::support::task::TaskProject;

/// The toolkits' bindings belong to the system's own Python.
const GTK3: &str = "/usr/bin/python3 order_gtk.py 3";
const GTK4: &str = "/usr/bin/python3 order_gtk.py 4";
const QT: &str = "/usr/bin/python3 order_qt.py";
const MOUSEPAD: &str = "mousepad --disable-server note.txt";

const TYPE: &str = r#"Type "{{random.word}}" into the text field."#;
const SAVE: &str = r#"Click the "File" menu. Click the "Save" menu item."#;
const IS_SAVED: &str = r#"Verify the file "note.txt" contains "{{random.word}}"."#;

fn program(start: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("order_gtk.py", include_str!("../fixtures/order_gtk.py"))
        .write("order_qt.py", include_str!("../fixtures/order_qt.py"));
    sandbox.write("note.txt", "").write("elenchos.json", json!({ "application": { "start": start } }).to_string());
    sandbox
}

fn desktop_test(sentences: &str) -> String {
    format!("---\ntarget: desktop\nwait: 1\n---\n## Step (AC-1, AC-2)\n{sentences}\n")
}

/// Runs each case as a test of its own. Names must be in alphabetical order.
#[track_caller]
fn assert_cases(start: &str, cases: &[(&str, &str, &str)]) -> (Sandbox, Value) {
    let sandbox = program(start);
    for (name, _, sentences) in cases {
        sandbox.write(format!("{name}_test.md"), desktop_test(sentences));
    }
    let document = sandbox.run(&["test", "--json"]).json();
    let expected: Vec<String> = cases.iter().map(|(name, status, _)| format!("{name} {status}")).collect();
    assert_results(&document, &expected.join(", "));
    (sandbox, document)
}

fn editor_saves_only_when_told(start: &str) {
    let (saved, unsaved) = (format!("{TYPE} {SAVE} {IS_SAVED}"), format!("{TYPE} {IS_SAVED}"));
    let by_keys = format!("Verify the window title contains \"note.txt\". {TYPE} Press Control+S. {IS_SAVED}");
    let closed =
        r#"Verify the "Save" menu item is not visible. Click the "File" menu. Verify the "Save" menu item is visible."#;
    let cases = [
        ("closed", "PASS", closed),
        ("keys", "PASS", &by_keys),
        ("saved", "PASS", &saved),
        ("unsaved", "FAIL", &unsaved),
    ];
    let (sandbox, document) = assert_cases(start, &cases);
    let run = sandbox.root.join(".elenchos/runs").join(document["runId"].as_str().unwrap());
    assert!(std::fs::read(run.join("attempts/01/03-saved-end.png")).unwrap().starts_with(b"\x89PNG"));
    crate::crashes::await_no_descendants(&sandbox);
}

#[test]
fn a_gtk_editor_passes_by_its_file_and_fails_without_saving() {
    editor_saves_only_when_told(MOUSEPAD);
}

#[test]
fn a_qt_editor_passes_by_its_file_and_fails_without_saving() {
    editor_saves_only_when_told("featherpad -s note.txt");
}

const FORM: &str = r#"Type "Zoë" into the "Name" field. Check the "Gift" checkbox. Select "Large" from the dropdown.
Click "Send". Verify "Sent Zoë True Large" is visible. Verify the "Refund" button is disabled.
Press Enter in the "Name" field. Verify "Hello Zoë" is visible.
Click "Delete". Verify "Really?" is visible in the dialog. Click "Yes". Verify "Confirmed" is visible.
Verify "Really?" is not visible."#;

const SIGHT: &str = r#"Verify "Front page" is visible. Verify "Top card" is visible. Verify "Back page" is not visible.
Verify "Bottom card" is not visible. Verify "Secret" is not visible.
Click the "Second" tab. Verify "Back page" is visible. Verify "Front page" is not visible."#;

const TABLE: &str = r#"Verify the row containing "Tea" shows "Paid". Verify the row containing "Milk" does not show "Paid".
Double-click "Milk". Verify "Opened Milk" is visible."#;

const BEHIND_A_DIALOG: &str = r#"Click "Delete". Click "Send". Verify "Really?" is visible."#;

#[test]
fn a_gtk3_form_is_read_and_driven() {
    let cases = [
        ("form", "PASS", FORM),
        ("modal", "FAIL", BEHIND_A_DIALOG),
        ("sight", "PASS", SIGHT),
        ("table", "PASS", TABLE),
    ];
    assert_cases(GTK3, &cases);
}

#[test]
fn a_gtk4_form_is_read_and_driven() {
    assert_cases(GTK4, &[("form", "PASS", FORM), ("modal", "FAIL", BEHIND_A_DIALOG), ("sight", "PASS", SIGHT)]);
}

#[test]
fn a_slider_is_set_and_a_text_is_appended_as_on_a_page() {
    let append =
        r#"Type "Zo" into the "Name" field. Append "ë" to the "Name" field. Verify the "Name" field has value "Zoë"."#;
    let slide =
        r#"Set the "Volume" slider to 70. Verify the "Volume" slider is at 70. Verify the progress bar has value 0.7."#;
    for start in [GTK3, GTK4] {
        assert_cases(&format!("{start} values"), &[("append", "PASS", append), ("slide", "PASS", slide)]);
    }
}

#[test]
fn a_widget_whose_text_cannot_be_read_proves_no_absence() {
    assert_cases(&format!("{GTK4} old"), &[("mute", "INCONCLUSIVE", "Verify \"Small\" is not visible.")]);
}

#[test]
fn a_qt_form_is_read_and_driven() {
    let cases = [
        ("form", "PASS", FORM),
        ("modal", "FAIL", BEHIND_A_DIALOG),
        ("sight", "PASS", SIGHT),
        ("table", "PASS", TABLE),
    ];
    assert_cases(QT, &cases);
}

#[test]
fn a_crash_or_a_hang_fails_even_a_check_of_absence() {
    let after = |button: &str| format!("Click \"{button}\". Verify \"Error\" is not visible.");
    let cases =
        [("crash", "FAIL", &*after("Crash")), ("hang", "FAIL", &after("Freeze")), ("next", "PASS", &after("Send"))];
    let (_, document) = assert_cases(GTK3, &cases);
    assert_mentions(&document["tests"][0]["reason"], "keep running");
    assert_mentions(&document["tests"][1]["reason"], "hung");
}

#[test]
fn a_sentence_for_a_browser_is_refused_before_anything_starts() {
    let (sandbox, document) =
        assert_cases("touch started", &[("web", "INCONCLUSIVE", "Verify the URL contains \"/a\".")]);
    assert_mentions(&document["tests"][0]["reason"], "a window has no address");
    assert!(!sandbox.root.join("started").exists());
}

#[test]
fn doctor_names_the_packages_that_are_missing() {
    let output = program(QT).command(&["doctor", "--json"]).env("PATH", "").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_mentions(&report["desktop"]["action"], "xvfb openbox dbus");
}

#[test]
fn the_loop_repairs_and_verifies_a_desktop_program() {
    let agent = "[ $CALL = 1 ] && touch tried || sed -i s/Closed/Ready/ order_gtk.py";
    let project =
        TaskProject::new(agent).set("application", "start", GTK3.into()).set("application", "url", Value::Null);
    project.write("order_gtk.py", include_str!("../fixtures/order_gtk.py").replace("Ready", "Closed"));
    project.write("shop_test.md", desktop_test("Verify \"Ready\" is visible."));
    project.commit();
    assert_eq!(project.run_task(0)["attempts"].as_array().unwrap().len(), 2);
    assert!(project.note("prompt-2").contains("Closed"));
}
