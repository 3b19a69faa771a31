//! Failing early, overlapping tests and keeping builds warm, none of which may change a result.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use serde_json::json;

use crate::support::shop::assert_results;
use crate::support::{Sandbox, serve_in_background};

#[test]
fn a_failure_is_final_once_nothing_could_change_the_page() {
    let page = "<h1>Shop</h1><script>setInterval(() => {}, 3600000)</script>";
    let (url, _server) = serve_in_background(Router::new().route("/", get(Html(page))));
    let project = Sandbox::new();
    // A sentence that sat out its wait would overrun the limit, and have no result.
    project.settings(&json!({ "verification": { "timeoutSeconds": 90 } }));
    for (name, sentence) in
        [("check", r#"Verify "Tea" is visible"#), ("click", r#"Click "Buy". Verify "Shop" is visible"#)]
    {
        project.write(format!("{name}_test.md"), format!("---\nwait: 300\n---\n## Step\n{sentence}\n"));
    }
    assert_results(&project.test(&["--url", &url], 1), "check FAIL, click FAIL");
}

/// What tells a file from a page that a program makes.
const AS_A_FILE: [(&str, &str); 2] =
    [("last-modified", "Thu, 01 Jan 2026 00:00:00 GMT"), ("cache-control", "no-store")];

#[test]
fn tests_that_only_read_overlap() {
    let meeting = Arc::new(tokio::sync::Barrier::new(2));
    let meet = move || async move {
        meeting.wait().await;
        [("content-type", "text/javascript")]
    };
    let page = "<script>location.hash && document.write('<script src=/meet.js><\\/script>')</script><h1>Shop</h1>";
    let router = Router::new().route("/", get((AS_A_FILE, Html(page)))).route("/meet.js", get(meet));
    let ((url, _server), project) = (serve_in_background(router), Sandbox::new());
    for (name, path) in [("a", "/"), ("b", "/#meet"), ("c", "/#meet")] {
        project.test_file(name, &format!(r#"Go to {path}. Verify "Shop" is visible."#));
    }
    let document = project.test(&["--url", &url], 0);
    assert_results(&document, "a PASS, b PASS, c PASS");
}

#[test]
fn a_page_that_writes_as_it_opens_is_opened_once_by_each_test_in_turn() {
    let visits = Arc::new(AtomicUsize::new(0));
    let count = move || async move { Html(format!("Visitor {}", visits.fetch_add(1, Ordering::SeqCst) + 1)) };
    let router = Router::new().route("/", get((AS_A_FILE, Html("Shop")))).route("/shop", get(count));
    let ((url, _server), project) = (serve_in_background(router), Sandbox::new());
    project.test_file("a", r#"Verify "Shop" is visible."#);
    for (number, wait) in [(1, "Wait 1 second."), (2, "Wait 1 second."), (3, ""), (4, "")] {
        project
            .test_file(&format!("b{number}"), &format!(r#"{wait} Go to /shop. Verify "Visitor {number}" is visible."#));
    }
    assert_results(&project.test(&["--url", &url], 0), "a PASS, b1 PASS, b2 PASS, b3 PASS, b4 PASS");
}

#[test]
fn a_write_happens_once_and_just_the_later_tests_see_it() {
    let (total, order) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(Vec::new())));
    let write = |name: &'static str| {
        let (total, order) = (Arc::clone(&total), Arc::clone(&order));
        move || async move {
            total.fetch_add(1, Ordering::SeqCst);
            order.lock().unwrap().push(name);
            Html("Saved")
        }
    };
    let shown = Arc::clone(&total);
    let page = move || async move {
        let controls = "<form method=post action=/form><button>Send</button></form><a href=/link>Follow</a>\
            <button onclick=\"new Image().src = '/pixel'; this.textContent = 'Saved'\">Count</button>";
        (AS_A_FILE, Html(format!("<p>Total {}</p>{controls}", shown.load(Ordering::SeqCst))))
    };
    let router =
        Router::new().route("/", get(page)).route("/form", post(write("form"))).route("/pixel", get(write("pixel")));
    let (url, _server) =
        serve_in_background(router.route("/link", get(write("link"))).route("/seed", get(write("seed"))));
    let project = Sandbox::new();
    let (mut number, add) = (0, |number: usize, text: &str| _ = project.test_file(&format!("t{number:02}"), text));
    for (total, deed) in
        [r#"Click "Send""#, r#"Click "Follow""#, "Go to /seed", r#"Click "Count""#].into_iter().enumerate()
    {
        add(number, &format!(r#"Verify "Total {total}" is visible."#));
        add(number + 1, &format!(r#"Wait 1 second. Reload the page. Verify "Total {total}" is visible."#));
        add(number + 2, &format!(r#"{deed}. Verify "Saved" is visible."#));
        number += 3;
    }
    add(number, r#"Verify "Total 4" is visible."#);
    let document = project.test(&["--url", &url], 0);
    assert_eq!(document["tests"].as_array().unwrap().len(), 13);
    assert_eq!(*order.lock().unwrap(), ["form", "link", "seed", "pixel"]);
    project.run(&["audit", document["runId"].as_str().unwrap()]).expect_code(0);
}

#[cfg(unix)]
#[test]
fn only_a_verification_s_own_build_cache_reaches_the_next() {
    use crate::support::task::{FIX, TaskProject};

    const CACHE: &str = ".next/dev/cache/turbopack";
    let agent = format!("[ ! -e {CACHE} ]; mkdir -p {CACHE}; echo agent > {CACHE}/log; [ $CALL = 1 ] || {FIX}");
    let application = format!(
        "mkdir -p {CACHE} .next/cache/fetch-cache; for it in {CACHE} .next/cache/fetch-cache; do echo built >> $it/log; done
        cat {CACHE}/log > \"$NOTES/cache\"; cat .next/cache/fetch-cache/log > \"$NOTES/data\""
    );
    let project = TaskProject::new(&agent).before_serving(&application);
    project.write("package.json", "{}").write(".gitignore", ".next\n").write(format!("{CACHE}/log"), "user\n");
    project.commit();
    let builds = || (project.note("cache").lines().map(str::to_owned).collect::<Vec<_>>(), project.note("data"));
    project.run_task(0);
    assert_eq!(builds(), (vec!["built".to_owned(); 2], "built\n".to_owned()));
    project.run_task(0);
    assert_eq!(builds().0.len(), 3);

    project.write("next.config.js", "");
    project.commit();
    project.run_task(0);
    assert_eq!(builds().0.len(), 1, "the settings have changed");
    project.run(&["clean"]).expect_code(0);
    project.run_task(0);
    assert_eq!(builds().0.len(), 1);
}
