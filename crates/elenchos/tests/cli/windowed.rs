//! `record` and `test --debug`, in a real window and with real input.

#![cfg(target_os = "linux")]

use std::cell::RefCell;
use std::io::Write;
use std::process::Stdio;

use crate::support::display::UsersDisplay;
use crate::support::servers::Background;
use crate::support::shop::assert_all_in;
use crate::support::task::eventually;
use crate::support::{Done, Sandbox};
use crate::traces::members;

const CHECK: [i32; 2] = [1150, 686];
const DONE: [i32; 2] = [1225, 686];

/// Someone at the mouse and keyboard.
struct Person<'a> {
    sandbox: &'a Sandbox,
    elenchos: Background,
    display: UsersDisplay,
    /// Where the page's corner is on the screen.
    origin: [i32; 2],
}

impl<'a> Person<'a> {
    fn starts(sandbox: &'a Sandbox, args: &[&str], awaited: &str) -> Self {
        let (display, mut command) = (UsersDisplay::start(), sandbox.command(args));
        std::fs::create_dir_all(&sandbox.home).unwrap();
        let elenchos = sandbox.in_background("run", command.env("DISPLAY", &display.name).stdin(Stdio::piped()));
        elenchos.await_progress(awaited);
        let mut person = Self { sandbox, elenchos, display, origin: [0, 0] };
        eventually("the window", || {
            person.does("mousemove 701 600 sleep 0.1 mousemove 700 600 sleep 0.3");
            !person.does("search --name ^at.[0-9]").is_empty()
        });
        let title = person.does("search --name ^at.[0-9] getwindowname");
        let place: Vec<i32> = title.split(' ').filter_map(|word| word.parse().ok()).collect();
        person.origin = [700 - place[0], 600 - place[1]];
        person
    }

    fn does(&self, words: &str) -> String {
        let mut xdotool = self.sandbox.program("xdotool");
        String::from_utf8(xdotool.env("DISPLAY", &self.display.name).args(words.split(' ')).output().unwrap().stdout)
            .unwrap()
    }

    /// No person is quicker than the page's window is drawn.
    fn clicks(&self, [x, y]: [i32; 2]) -> &Self {
        self.does(&format!("mousemove {} {} sleep 0.1 click 1 sleep 0.3", self.origin[0] + x, self.origin[1] + y));
        self
    }

    fn types(&self, text: &str) -> &Self {
        self.does(&format!("type {text}"));
        self
    }

    fn presses(&self, key: &str) -> &Self {
        self.does(&format!("key {key}"));
        self
    }

    fn leaves(mut self) -> Done {
        let elenchos = RefCell::new(&mut self.elenchos);
        eventually("Elenchos ends", || !elenchos.borrow_mut().is_running());
        self.elenchos.finish()
    }

    fn says(&mut self, line: &str, awaited: &str) {
        writeln!(self.elenchos.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.elenchos.await_progress(awaited);
    }
}

#[test]
fn what_a_person_does_becomes_a_test_that_passes_and_holds_no_password() {
    let sandbox = members();
    sandbox.program("git").args(["init", "-q"]).status().unwrap();
    let person = Person::starts(&sandbox, &["record", "joining_test.md"], "Recording.");
    person.clicks([100, 35]).types("Kimm").presses("BackSpace").presses("Tab").types("s3cret-word");
    person.presses("Tab").presses("Down").clicks([100, 150]).clicks([100, 195]);
    person.clicks([100, 35]).types("Ada").clicks([100, 75]).types("s3cret-word").presses("Return");
    person.clicks(CHECK).clicks([250, 250]).clicks([500, 300]);
    eventually("the dialog to be answered", || {
        person.presses("Return").does("sleep 0.5");
        person.elenchos.progress().contains("Remove")
    });
    person.clicks(CHECK).clicks([30, 250]).clicks(DONE);
    let done = person.leaves().expect_code(0);
    let expected = r#"# joining

## Step 1

- Type "Kim" into the "Name" field
- Type "{{password}}" into the "Password" field
- Select "Team" from the "Plan" dropdown
- Check the "Newsletter" checkbox
- Click the "Join" button
- Type "Ada" into the "Name" field
- Type "{{password}}" into the "Password" field
- Press Enter
- Verify "Team with news" is visible in the item containing "Kim"

## Step 2

- Click the "Remove" button in the item containing "Ada"
- Accept the dialog
- Verify "Kim" is visible
"#;
    assert_eq!(sandbox.read("joining_test.md"), expected);
    assert!(!(done.stdout + &done.stderr).contains("s3cret"));
    let found = sandbox.program("git").args(["grep", "--untracked", "-l", "s3cret"]).output().unwrap().stdout;
    assert_eq!(found, b"index.html\n");
    sandbox.run(&["test"]).expect_code(0);
    assert_all_in(&["there already"], &sandbox.run(&["record", "joining_test.md"]).expect_code(2).stderr);
}

#[test]
fn a_recording_that_does_not_replay_is_kept_as_a_draft() {
    let sandbox = members();
    let page =
        sandbox.read("index.html") + "<p id=n style='top: 400px'></p><script>n.append(crypto.randomUUID())</script>";
    sandbox.write("index.html", page);
    let person = Person::starts(&sandbox, &["record"], "Recording.");
    person.clicks(CHECK).clicks([40, 408]).clicks(DONE);
    assert_all_in(&["FAIL", "recorded.draft.md"], &person.leaves().expect_code(1).stdout);
    assert!(sandbox.read("recorded.draft.md").contains("Verify") && !sandbox.root.join("recorded_test.md").exists());
}

#[test]
fn the_debugger_stops_at_a_failure_and_nothing_done_there_changes_the_result() {
    let sandbox = members();
    sandbox.write(
        "a_test.md",
        "---\nwait: 0.5\n---\n## Join\nType \"Kim\" into \"Name\". Verify the list shows \"Kim\".\n",
    );
    let mut person = Person::starts(&sandbox, &["test", "--debug"], "a_test.md stopped at Verify the list shows");
    person.clicks([100, 75]).types("s3cret-word");
    person.says("Frob it", "cannot be read");
    person.says("look", "Newsletter");
    person.says("Click \"Join\"", "+ ");
    person.says("retry", "PASS  Verify \"Kim\" is visible in the list");
    person.says("done", "");
    assert_all_in(&["FAIL"], &person.leaves().expect_code(1).stdout);
}
