//! Reads which package scripts a command line asks for. In doubt it names too many, which seals one more script.

use std::path::PathBuf;

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const SHELL_OPERATORS: &str = "&|;()\n`";

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Invocation {
    /// From where the command line starts.
    pub folder: PathBuf,
    /// Workspace packages by name, path or pattern. Empty for the package at `folder`.
    pub packages: Vec<String>,
    /// May hold `*`.
    pub script: String,
}

pub(super) fn in_shell_text(text: &str) -> Vec<Invocation> {
    let mut folder = PathBuf::new();
    let mut found = Vec::new();
    for words in simple_commands(text) {
        match &words[..] {
            [cd, to] if cd == "cd" => folder.push(to),
            _ => {
                found.extend(in_words(&words).into_iter().map(|it| Invocation { folder: folder.join(it.folder), ..it }))
            }
        }
    }
    found
}

/// Any word may start a command, since wrappers such as `cross-env`, `npx` and `sh -c` take one as arguments.
pub(super) fn in_words(words: &[String]) -> Vec<Invocation> {
    let here = |script: &str| Invocation { script: script.to_owned(), ..Invocation::default() };
    let mut found = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let rest = &words[at + 1..];
        let names = rest.iter().filter(|word| !word.starts_with('-')).filter_map(|it| it.split_whitespace().next());
        match program_name(word) {
            _ if word.contains(char::is_whitespace) && !word.starts_with('/') => found.extend(in_shell_text(word)),
            manager if MANAGERS.contains(&manager) => found.extend(of_manager(manager, rest)),
            "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => found.extend(names.map(here)),
            "turbo" | "lerna" => {
                let everywhere = |script| Invocation { packages: vec!["*".into()], ..here(script) };
                found.extend(names.filter(|name| *name != "run").map(everywhere));
            }
            "--run" => found.extend(names.take(1).map(here)),
            // `node --run=build`, and the `npm:build` of concurrently.
            _ => {
                let short = word.split_once([':', '=']).filter(|(it, _)| MANAGERS.contains(it) || *it == "--run");
                found.extend(short.map(|(_, script)| here(script)));
            }
        }
    }
    found
}

pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    match name.split(['.', '@']).next().unwrap_or(name) {
        "yarnpkg" => "yarn",
        name => name,
    }
}

fn of_manager(manager: &str, arguments: &[String]) -> Vec<Invocation> {
    let mut invocation = Invocation::default();
    let mut plain: Vec<&str> = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
    while let Some(word) = arguments.next() {
        // Only npm reads its own options after the script's name.
        if manager != "npm" && !plain.is_empty() {
            break;
        }
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.or_else(|| arguments.next()).unwrap_or_default().to_owned();
        match flag {
            "--prefix" | "-C" | "--dir" | "--cwd" => invocation.folder = value().into(),
            "-w" | "--workspace-root" if manager == "pnpm" => invocation.packages.push("*".into()),
            "-w" | "--workspace" | "workspace" | "--filter" | "-F" => invocation.packages.push(value()),
            "-r" | "--recursive" | "-ws" | "--workspaces" | "workspaces" => invocation.packages.push("*".into()),
            "--loglevel" | "--reporter" | "--registry" | "--env-file" | "--jobs" => drop(value()),
            "run" | "run-script" | "rum" | "urn" | "foreach" => {}
            _ if word.starts_with('-') => {}
            _ => plain.push(word),
        }
    }
    let scripts = match plain.first() {
        Some(&name @ ("t" | "tst" | "it" | "cit" | "install-test")) => vec![name, "test"],
        Some(&"restart") => vec!["restart", "stop", "start"],
        name => Vec::from_iter(name.copied()),
    };
    scripts.into_iter().map(|script| Invocation { script: script.to_owned(), ..invocation.clone() }).collect()
}

/// The words of each command, without their quotes.
pub(super) fn simple_commands(text: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    for c in text.chars().chain(['\n']) {
        match quote {
            Some(open) if c == open => quote = None,
            Some(_) => word.push(c),
            None if c == '"' || c == '\'' => quote = Some(c),
            None if c.is_whitespace() || SHELL_OPERATORS.contains(c) => {
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
                if SHELL_OPERATORS.contains(c) {
                    commands.push(std::mem::take(&mut words));
                }
            }
            None => word.push(c),
        }
    }
    commands.push(words);
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() {
        for (text, expected) in [
            ("npm start", "||start"),
            ("/usr/bin/npm --silent run-script dev -- --prefix x", "||dev"),
            ("npm t", "||t, ||test"),
            ("npm run dev --prefix=web", "web||dev"),
            ("npm -w api run dev", "|api|dev"),
            ("corepack pnpm@9 --filter @shop/web dev --dir x", "|@shop/web|dev"),
            ("pnpm -r run build", "|*|build"),
            ("yarn workspace web build", "|web|build"),
            ("cross-env A=1 bun --bun run dev", "||dev"),
            ("sh -c 'cd web && yarn build; npm start'", "web||build, web||start"),
            ("concurrently \"npm:dev:*\" \"npm run api\"", "||dev:*, ||api"),
            ("run-s -l lint 'unit -- -x' && node --run e2e", "||lint, ||unit, ||e2e"),
            ("node server.js 'it", ""),
        ] {
            let show = |it: &Invocation| {
                format!("{}|{}|{}", it.folder.components().as_path().display(), it.packages.concat(), it.script)
            };
            assert_eq!(in_shell_text(text).iter().map(show).collect::<Vec<_>>().join(", "), expected, "{text}");
        }
    }
}
