//! A project whose application is `fixtures/shop.py`, and ways to read the results of `elenchos test`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Sandbox;
use super::task::unused_port;

/// A file of this repository.
pub fn in_repository(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    assert!(path.exists(), "{} is missing; scripts/test installs it", path.display());
    path
}

impl Sandbox {
    pub fn shop() -> Self {
        let (sandbox, port) = (Self::new(), unused_port());
        sandbox
            .write("shop.py", include_str!("../fixtures/shop.py"))
            .write("shop.html", include_str!("../fixtures/shop.html"));
        let application =
            json!({ "start": format!("python3 shop.py {port}"), "url": format!("http://127.0.0.1:{port}") });
        sandbox.write("elenchos.json", json!({ "application": application }).to_string());
        sandbox
    }

    pub fn settings(&self, settings: &Value) -> &Self {
        self.write(".elenchos/config.json", settings.to_string())
    }

    /// Writes `NAME_test.md` with one step. Its checks are not retried for long, since many are meant to fail.
    pub fn test_file(&self, name: &str, sentences: &str) -> &Self {
        self.write(format!("{name}_test.md"), format!("---\nwait: 2\n---\n## Step\n{sentences}\n"))
    }

    /// The document of `elenchos test --json`.
    #[track_caller]
    pub fn test(&self, args: &[&str], exit_code: i32) -> Value {
        self.run(&[&["test", "--json"], args].concat()).expect_code(exit_code).json()
    }
}

/// Asserts each test's name and status, as in `a PASS, b FAIL`.
#[track_caller]
pub fn assert_results(document: &Value, expected: &str) {
    let tests = document["tests"].as_array().unwrap();
    let result = |test: &Value| {
        format!("{} {}", test["path"].as_str().unwrap().trim_end_matches("_test.md"), test["status"].as_str().unwrap())
    };
    let reasons: Vec<&Value> = tests.iter().map(|test| &test["reason"]).collect();
    assert_eq!(tests.iter().map(result).collect::<Vec<_>>().join(", "), expected, "{reasons:#?}");
}

#[track_caller]
pub fn assert_mentions(value: &Value, text: &str) {
    assert!(value.as_str().unwrap_or_default().contains(text), "{value} lacks {text}");
}

pub fn assert_all_in(parts: &[&str], text: &str) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{text} lacks {part}"));
}
