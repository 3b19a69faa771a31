//! Small pages, each with a test and the verdict that it must get in a real browser.
//!
//! A case in a `.cases` file is `=== VERDICT name`, optionally with `| words of the reason`; then the page's body; then
//! any `--- other-file`; then `--- steps`, a line each. A test that is not to pass must stop on its last line, so that
//! it cannot be right for the wrong reason. `CASE=name,other cargo test pages` runs just those.

mod server;

use std::collections::HashMap;

use server::Server;

use crate::support::Sandbox;
use crate::support::shop::in_repository;

const HEAD: &str = "<!doctype html><title>Case</title><style>body{font:16px sans-serif}</style>\
                    <script>const post = (query) => fetch('/api?' + query, { method: 'POST' })</script><body>";

struct Case<'a> {
    name: &'a str,
    verdict: &'a str,
    reason: &'a str,
    files: HashMap<&'a str, String>,
    steps: &'a str,
}

impl<'a> Case<'a> {
    fn parse(text: &'a str) -> Self {
        let (title, rest) = text.split_once('\n').unwrap();
        let (title, reason) = title.split_once(" | ").unwrap_or((title, ""));
        let (verdict, name) = title.split_once(' ').unwrap();
        let (files, steps) = rest.split_once("--- steps\n").unwrap();
        let mut parts = files.split("\n--- ");
        let mut files = HashMap::from([("index.html", format!("{HEAD}{}", parts.next().unwrap()))]);
        for (file, content) in parts.map(|part| part.split_once('\n').unwrap()) {
            files.insert(file, if file.ends_with(".html") { format!("{HEAD}{content}") } else { content.to_owned() });
        }
        Self { name, verdict, reason, files, steps: steps.trim() }
    }

    /// A failure that is expected is not waited for long.
    fn test_file(&self) -> String {
        let (earlier, last) = self.steps.rsplit_once('\n').unwrap_or(("", self.steps));
        let fence = if self.verdict == "PASS" { "" } else { "```yaml\nwait: 0.3\n```\n" };
        format!(
            "## Earlier\nGo to /{}/\n{earlier}\n\n## Last\n{fence}{last}\n\n## Proof\nVerify the URL contains \"http\"\n",
            self.name
        )
    }
}

fn run_cases(text: &str) {
    run_cases_beside(text, HashMap::new());
}

/// `served` has further files, by their paths on the server.
fn run_cases_beside(text: &str, mut served: HashMap<String, String>) {
    let only = std::env::var("CASE").unwrap_or_default();
    let cases: Vec<Case> = text
        .split("=== ")
        .skip(1)
        .map(Case::parse)
        .filter(|case| only.split(',').any(|name| case.name.contains(name)))
        .collect();
    if cases.is_empty() {
        return;
    }
    let sandbox = Sandbox::new();
    for case in &cases {
        sandbox.write(format!("{}/case_test.md", case.name), case.test_file());
        for (file, content) in &case.files {
            sandbox.write(format!("{}/{file}", case.name), content);
            served.insert(format!("/{}/{file}", case.name), content.clone());
        }
    }
    let server = Server::start(served);
    let results = sandbox.run(&["test", "--url", &server.url, "--json"]).json();
    let tests = results["tests"].as_array().unwrap();
    assert_eq!(tests.len(), cases.len(), "case names must differ");
    let mistakes = cases.iter().filter_map(|case| {
        let test = tests.iter().find(|test| test["path"] == format!("{}/case_test.md", case.name)).unwrap();
        let reason = test["reason"].as_str().unwrap_or_default();
        let is_right = test["status"] == case.verdict
            && test["steps"][1]["status"] == case.verdict
            && reason.contains(case.reason);
        (!is_right).then(|| {
            format!("{}: expected {} {}, got {} {reason}", case.name, case.verdict, case.reason, test["status"])
        })
    });
    let mistakes: Vec<String> = mistakes.collect();
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

#[test]
fn only_text_that_a_person_could_read_is_visible() {
    run_cases(include_str!("visible.cases"));
}

#[test]
fn names_and_scopes_find_what_a_person_means() {
    run_cases(include_str!("names.cases"));
}

#[test]
fn values_counts_and_order_are_read_as_they_are_shown() {
    run_cases(include_str!("values.cases"));
}

#[test]
fn checks_are_judged_on_a_settled_page() {
    run_cases(include_str!("settled.cases"));
}

#[test]
fn work_that_an_action_started_can_take_a_check_back() {
    run_cases(include_str!("time.cases"));
}

#[test]
fn a_check_waits_for_all_that_may_yet_change_the_page() {
    run_cases(include_str!("late.cases"));
}

#[test]
fn whatever_a_person_can_read_counts_against_absence() {
    run_cases(include_str!("sight.cases"));
}

#[test]
fn actions_have_their_effect_or_fail() {
    run_cases(include_str!("actions.cases"));
}

#[test]
fn widgets_are_found_driven_and_read_by_their_roles() {
    run_cases(include_str!("widgets.cases"));
}

#[test]
fn a_test_can_make_faults_and_move_the_clock() {
    run_cases(include_str!("conditions.cases"));
}

#[test]
fn looks_sums_and_order_are_measured() {
    run_cases(include_str!("looks.cases"));
}

#[test]
fn the_widgets_of_real_libraries_work_as_a_person_would_expect() {
    let folder = Sandbox::new();
    let source = |name| in_repository(&format!("crates/elenchos/tests/cli/fixtures/libraries/{name}.jsx"));
    let mut bundler = folder.program(in_repository("node_modules/.bin/esbuild").to_str().unwrap());
    bundler.args(["monaco", "editors", "controls"].map(source));
    bundler.args([
        "--bundle",
        "--minify",
        "--jsx=automatic",
        "--define:global=window",
        "--loader:.ttf=dataurl",
        "--outdir=.",
    ]);
    let bundled = bundler.output().unwrap();
    assert!(bundled.status.success(), "{}", String::from_utf8_lossy(&bundled.stderr));
    let files = ["monaco.js", "monaco.css", "editors.js", "editors.css", "controls.js"];
    let served = files.map(|file| (format!("/libraries/{file}"), folder.read(file)));
    run_cases_beside(include_str!("libraries.cases"), served.into());
}

#[test]
fn frames_tabs_dialogs_and_hostile_pages_do_not_stall_a_test() {
    run_cases(include_str!("frames.cases"));
}

#[test]
fn a_test_whose_rule_meets_no_request_has_no_result() {
    let page = "<button onclick=\"fetch('/api/notes', {method: 'PUT'})\">Save</button><p>Tea";
    let (server, sandbox) = (Server::start([("/notes.html".to_owned(), page.to_owned())].into()), Sandbox::new());
    for (rules, reason) in [
        ("Make POST /api/notes fail with 500", "it sent PUT"),
        ("Make GET /api/tips return []", "never sent GET /api/tips"),
        ("Make PUT /api/notes fail. Make PUT /api/notes work again", "never sent PUT /api/notes"),
    ] {
        sandbox
            .write("notes_test.md", format!("Go to /notes.html. {rules}. Click \"Save\". Verify \"Tea\" is visible"));
        let results = sandbox.run(&["test", "--url", &server.url, "--json"]).expect_code(2).json();
        assert!(results["tests"][0]["reason"].as_str().unwrap().contains(reason), "{results}");
    }
}
