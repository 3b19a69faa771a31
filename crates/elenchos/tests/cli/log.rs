//! The diagnostic log.

use crate::support::Done;
use crate::support::task::{FIX, TaskProject};

#[test]
fn the_log_tells_what_was_started_and_done_and_masks_secrets() {
    let project = TaskProject::new(FIX);
    let test = project.read("shop_test.md") + "\n## Key\nRun \"echo zq-81kd-02mx\". Verify the exit code is 0.\n";
    project.write(".elenchos/key_test.md", test).write(".env", "SHOP_KEY=zq-81kd-02mx\n");
    project.write("index.html", "<h1>Shop</h1><p>Open today</p>");
    let run = |flags: &[&str], filter: &str| {
        let mut command = project.command(&[&["test", ".elenchos/key_test.md", "--json"], flags].concat());
        Done::from(command.env("ELENCHOS_LOG", filter).output().unwrap())
    };

    let verbose = run(&["--verbose"], "").expect_code(0);
    for piece in ["reading the settings in", "started echo [REDACTED]", "Verify \"Open today\" is visible"] {
        assert!(verbose.stderr.contains(piece), "no {piece} in {verbose}");
    }
    assert!(
        verbose.json().is_object() && !verbose.stderr.contains("zq-81") && !verbose.stderr.contains("Page.navigate")
    );

    let of_browser = run(&[], "ui=trace").expect_code(0).stderr;
    assert!(of_browser.contains("sending Page.navigate") && !of_browser.contains("started echo"), "{of_browser}");
    assert!(!run(&[], "").expect_code(0).stderr.contains("DEBUG"));
    assert_eq!(run(&[], "loud").expect_code(2).json()["error"]["code"], "USAGE");
}
