//! Finds the script files on whose word a test or a check relies, as opposed to the program that it is about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elenchos_base::paths::relative_within;
use elenchos_base::text;

use super::invocations::{program_name, simple_commands};
use super::scripts::{self, Package};

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "pwsh", "powershell"];
const INTERPRETERS: [&str; 11] =
    ["node", "python", "python3", "py", "ruby", "perl", "php", "deno", "bun", "tsx", "ts-node"];
/// After one of these, a file is an interpreter's input and is not run.
const NOT_RUNNING: [&str; 8] = ["-c", "-e", "-m", "-n", "-l", "-p", "--check", "--eval"];
const OF_CHECKING: [&str; 12] =
    ["test", "check", "verif", "spec", "lint", "smoke", "valid", "assert", "e2e", "ci", "accept", "makefile"];

/// What is asked of a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// It is one of `verification.checks`.
    Check,
    /// A test runs it, and at most asks that it succeeds.
    Helper,
    /// A test judges what it prints or writes.
    Subject,
}

/// Commands start in `folder`. That, the repository's `files` and the result are relative to `top`.
pub(super) fn relied_on(
    commands: &[(Vec<String>, Use)],
    folder: &Path,
    top: &Path,
    files: &[PathBuf],
    task_text: &str,
) -> BTreeSet<PathBuf> {
    let (mut relied, mut subjects) = (BTreeSet::new(), BTreeSet::new());
    for (words, purpose) in commands {
        let mut pending = vec![(folder.to_owned(), words.clone(), true)];
        for script in scripts::run_by([(folder.to_owned(), words.clone())].into_iter(), top, files) {
            let text = Package::read(&top.join(&script.manifest)).scripts.remove(&script.name).unwrap_or_default();
            pending
                .extend(simple_commands(&text).into_iter().map(|it| (script.manifest.with_file_name(""), it, false)));
        }
        let mut seen = BTreeSet::new();
        while let Some((start, words, is_named)) = pending.pop() {
            let found =
                scripts_in(&words).into_iter().filter_map(|it| relative_within(top, &top.join(&start).join(it)));
            for file in found.filter(|file| files.contains(file) && seen.insert(file.clone())) {
                let text = text::read(&top.join(&file), "script").map(|file| file.text).unwrap_or_default();
                let is_shell = is_shell_script(&file, &text);
                let is_in_task = file.file_name().is_some_and(|name| task_text.contains(&*name.to_string_lossy()));
                match purpose {
                    _ if is_about_checking(&file) => relied.insert(file),
                    Use::Check if is_named => relied.insert(file),
                    _ if is_in_task => continue,
                    _ if is_shell => relied.insert(file),
                    Use::Helper if is_named => relied.insert(file),
                    Use::Subject => subjects.insert(file),
                    Use::Check | Use::Helper => continue,
                };
                let calls = simple_commands(if is_shell { &text } else { "" });
                pending.extend(calls.into_iter().map(|words| (start.clone(), words, false)));
            }
        }
    }
    &relied - &subjects
}

/// The program itself if it is a path, and what an interpreter among the words is given to run.
fn scripts_in(words: &[String]) -> Vec<String> {
    let mut found = Vec::from_iter(words.first().filter(|program| program.contains(['/', '\\'])).cloned());
    for (at, word) in words.iter().enumerate() {
        let (program, rest) = (program_name(word), &words[at + 1..]);
        let flags = rest.iter().take_while(|it| it.starts_with('-') || *it == "run").count();
        let (flags, Some(first)) = (&rest[..flags], rest.get(flags)) else { continue };
        let is_shell = SHELLS.contains(&program) || ["source", "."].contains(&word.as_str());
        if is_shell && flags.iter().any(|flag| flag.ends_with('c')) {
            found.extend(simple_commands(first).iter().flat_map(|words| scripts_in(words)));
        } else if is_shell || (INTERPRETERS.contains(&program) && !flags.iter().any(|it| NOT_RUNNING.contains(&&**it)))
        {
            found.push(first.clone());
        }
    }
    found.extend(words.first().filter(|program| *program == "make").map(|_| "Makefile".to_owned()));
    found
}

fn is_shell_script(file: &Path, text: &str) -> bool {
    let is_named_so =
        file.extension().is_some_and(|it| ["sh", "bash", "zsh", "ps1", "bat", "cmd"].iter().any(|name| it == *name));
    is_named_so || text.lines().next().is_some_and(|line| line.starts_with("#!") && line.trim_end().ends_with("sh"))
}

fn is_about_checking(file: &Path) -> bool {
    let path = file.to_string_lossy().to_lowercase();
    let fits = |word: &str, stem: &str| {
        word.strip_prefix(stem).is_some_and(|rest| ["", "s", "y", "er", "ier", "ate", "ator", "ance"].contains(&rest))
            || (stem.len() > 3 && word.trim_end_matches('s').ends_with(stem) && !word.starts_with("la"))
    };
    path.split(|c: char| !c.is_alphanumeric()).any(|word| OF_CHECKING.iter().any(|stem| fits(word, stem)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_is_run_is_a_script() {
        for (command, expected) in [
            ("sh -e check.sh app.js", "check.sh"),
            ("./bin/tool a.csv", "./bin/tool"),
            ("uv run python -u probe.py", "probe.py"),
            ("bash -lc 'cd x; node a.js'", "a.js"),
            ("node --check app.js", ""),
            ("python3 -m py_compile app.py", ""),
            ("eslint src/app.js", ""),
            ("make lint", "Makefile"),
        ] {
            assert_eq!(scripts_in(&simple_commands(command)[0]).join(" "), expected, "{command}");
        }
    }

    #[test]
    fn a_name_says_whether_a_script_checks() {
        let named = |names: [&str; 4]| names.map(|name| is_about_checking(Path::new(name)));
        assert_eq!(named(["check.py", "scripts/runtests.js", "ci/all.js", "Verify-Totals.rb"]), [true; 4]);
        assert_eq!(named(["checkout.py", "city.js", "latest.js", "special.rb"]), [false; 4]);
    }
}
