//! A `_test.md` file. After a line `=====` comes `part.md`, which it may import.
//!
//! A refusal gives a reason, a test that may run checks something, and line endings change nothing.

use std::fs;
use std::path::Path;

use elenchos_base::Problem;
use elenchos_contract::{LoadOptions, TestFile};

use crate::Reach;

const DIVIDER: &[u8] = b"\n=====\n";

pub fn run(input: &[u8]) -> Reach {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (test, part) = match input.windows(DIVIDER.len()).position(|it| it == DIVIDER) {
        Some(at) => (&input[..=at], &input[at + DIVIDER.len()..]),
        None => (input, &[][..]),
    };
    fs::write(folder.path().join("part.md"), part).expect("room for a file");
    let loaded = load(folder.path(), test);
    if let Ok(text) = str::from_utf8(test)
        && !text.contains(['\r', '\0'])
    {
        let from_windows = load(folder.path(), format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes());
        assert_eq!(from_windows.as_ref().map(|it| &it.steps), loaded.as_ref().map(|it| &it.steps));
    }
    match loaded {
        Ok(test) if test.obstacles().is_empty() => {
            assert!(!test.checking_steps().is_empty());
            Reach::Result
        }
        Ok(_) => Reach::Refusal,
        Err(problems) => {
            assert!(!problems.is_empty() && problems.iter().all(|it| !it.message.is_empty() && !it.hint.is_empty()));
            Reach::Refusal
        }
    }
}

fn load(folder: &Path, bytes: &[u8]) -> Result<TestFile, Vec<Problem>> {
    let path = folder.join("a_test.md");
    fs::write(&path, bytes).expect("room for a file");
    TestFile::load(&path, &LoadOptions { within: Some(folder.to_owned()), ..LoadOptions::default() })
}
