//! What the shell text of a package script runs.

/// Programs that run the command which follows them, and hand it their last arguments.
const WRAPPERS: [&str; 11] =
    ["cross-env", "env", "env-cmd", "dotenv", "dotenvx", "npx", "bunx", "bun", "pnpm", "yarn", "exec"];
const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "out", ".output"];

#[derive(Clone, Copy)]
pub(super) struct Script<'a>(pub &'a str);

impl<'a> Script<'a> {
    /// The words after the last `&&`.
    pub fn last_words(self) -> Vec<&'a str> {
        self.0.rsplit("&&").next().unwrap_or_default().split_whitespace().collect()
    }

    /// The program that gets the arguments which a package manager adds to the script.
    pub fn program(self) -> Option<&'a str> {
        let words = self.last_words();
        if words.iter().any(|word| word.contains(['&', '|', ';', '>', '#'])) {
            return None;
        }
        let is_wrapped = words.iter().find(|word| !word.contains('=')).is_some_and(|word| WRAPPERS.contains(word));
        let after_dashes = words.iter().position(|word| *word == "--").filter(|_| is_wrapped).map_or(0, |at| at + 1);
        let is_preamble = |word: &&str| word.contains('=') || word.starts_with(['-', '.']) || WRAPPERS.contains(word);
        words.into_iter().skip(after_dashes).find(|word| !is_preamble(word))
    }

    /// Whether it needs the output of a build that it does not run itself.
    pub fn serves_a_build(self) -> bool {
        let words = self.last_words();
        let is_production = |pair: &[&str]| matches!(pair, ["next", "start"] | [_, "preview"] | ["nuxt", "start"]);
        let is_output =
            |word: &&str| word.split('/').find(|part| *part != ".").is_some_and(|it| BUILD_FOLDERS.contains(&it));
        let builds =
            self.0.rsplit_once("&&").is_some_and(|(before, _)| before.contains("build") || before.contains("tsc"));
        !builds && (words.windows(2).any(is_production) || words.iter().any(is_output))
    }
}
