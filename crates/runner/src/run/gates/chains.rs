//! A package script such as `tsc && vitest`, in which an old failure of one part hides whatever the next would find.

use std::path::Path;

use crate::seal::Package;

/// The commands that run each part of the script which `words` run in `folder`. None unless it is a plain chain.
pub(super) fn parts(words: &[String], folder: &Path) -> Vec<Vec<String>> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (["npm" | "pnpm" | "yarn", "run", name] | ["npm" | "pnpm" | "yarn", name]) = words[..] else {
        return Vec::new();
    };
    let script = Package::read(&folder.join("package.json")).scripts.remove(name).unwrap_or_default();
    let command = |part: &str| ["npm", "exec", "--no", "--call", part].map(str::to_owned).into();
    split(&script).into_iter().map(command).collect()
}

fn split(script: &str) -> Vec<&str> {
    let parts: Vec<&str> = script.split("&&").map(str::trim).collect();
    let stands_alone = |part: &&str| {
        let is_whole = ['"', '\''].iter().all(|quote| part.matches(*quote).count().is_multiple_of(2));
        let sets_the_scene = ["cd ", "export ", "source ", ". ", "set "].iter().any(|start| part.starts_with(start));
        is_whole && !sets_the_scene && !part.contains([';', '(', '`']) && !part.contains("||")
    };
    if parts.len() > 1 && parts.iter().all(stands_alone) { parts } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_parts_that_can_run_by_themselves_are_taken_apart() {
        assert_eq!(split("tsc --noEmit && mocha 'test/*.js'"), ["tsc --noEmit", "mocha 'test/*.js'"]);
        for script in ["mocha", "cd web && mocha", "sh -c 'a && b'", "a && b || c"] {
            assert!(split(script).is_empty(), "{script}");
        }
    }
}
