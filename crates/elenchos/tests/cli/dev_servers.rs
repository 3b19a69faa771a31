//! Vite with a cold cache, as every run meets it.
#![cfg(unix)]

use serde_json::json;

use crate::support::Sandbox;
use crate::support::shop::{assert_mentions, assert_results, in_repository};

/// Vite cannot foresee the second import. Bundling it changes what it shares with the first, so the page is reloaded.
const PAGE: &str = r#"<!doctype html><input aria-label=Name id=field><button id=greet>Greet</button><p id=out></p>
<script type=module>
import "react";
const late = "/late.js";
greet.onclick = () => import(/* @vite-ignore */ late).then(() => (out.textContent = `Hello ${field.value}`));
</script>"#;

fn cold_project(expected: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(in_repository("node_modules"), sandbox.root.join("node_modules")).unwrap();
    sandbox.write("index.html", PAGE).write("late.js", "import 'react-dom/client';");
    sandbox.write("vite.config.mjs", "export default { cacheDir: '.cache' };");
    let start = "node node_modules/vite/bin/vite.js --host 127.0.0.1 --strictPort --port {{port}}";
    sandbox.settings(&json!({ "application": { "start": start, "url": "http://127.0.0.1:{{port}}" } }));
    sandbox.test_file(
        "greet",
        &format!(r#"Type "Ada" into the "Name" field. Click "Greet". Verify "{expected}" is visible."#),
    );
    sandbox
}

#[test]
fn a_test_that_the_reload_has_cut_short_is_begun_again() {
    let document = cold_project("Hello Ada").test(&["--strict"], 0);
    assert_results(&document, "greet PASS");
    assert_mentions(&json!(document.to_string()), "the development server reloaded the page");
}

#[test]
fn a_real_failure_after_the_reload_names_it() {
    let document = cold_project("Goodbye Ada").test(&[], 1);
    assert_mentions(&document["tests"][0]["reason"], "Hello Ada");
    assert_mentions(&document["tests"][0]["reason"], "the development server reloaded the page");
}
