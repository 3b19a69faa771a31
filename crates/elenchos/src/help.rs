//! What the help says beyond each command's own arguments: the groups of commands, and the examples.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::{Command, CommandFactory};

use crate::cli::Cli;

const GROUPS: &[(&str, &[&str])] = &[
    ("Set up", &["demo", "init", "install-browser", "doctor", "connect", "serve", "completions", "schema"]),
    ("Write tests", &["record", "author", "lint", "resolve", "approve"]),
    ("Verify", &["check", "try", "test", "verify", "run", "compare"]),
    ("Results", &["status", "show", "report", "apply", "audit", "clean"]),
    ("Agents", &["mcp", "hook", "telemetry"]),
    ("Logic", &["logic"]),
    ("Requirements", &["context", "design", "cover", "maintain"]),
];

/// A command shows the first few that begin with its name, and the list of commands shows the very first.
const EXAMPLES: &str = include_str!("examples.txt");
const MOST_EXAMPLES: usize = 4;
const FIRST_STEPS: [&str; 4] =
    ["elenchos demo", "elenchos check", "elenchos run \"Notes survive a reload\"", "elenchos test --help"];

/// The command line, with all of its help.
pub fn command() -> Command {
    let root = Cli::command();
    let heading = root.get_styles().get_header();
    let mut template = format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{}\n", listing(&root));
    let _ = write!(template, "{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    with_examples(root.help_template(template), "elenchos")
}

/// `path` is a command as it is typed, such as `elenchos context list`.
pub fn examples(path: &str) -> Vec<&'static str> {
    if path == "elenchos" {
        return FIRST_STEPS.into();
    }
    let is_of_path = |line: &&str| line.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    EXAMPLES.lines().filter(is_of_path).take(MOST_EXAMPLES).collect()
}

fn with_examples(command: Command, path: &str) -> Command {
    let (heading, examples) = (*command.get_styles().get_header(), examples(path));
    let mut ending = command.get_after_help().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
    let plural = if examples.len() == 1 { "" } else { "s" };
    let _ = write!(ending, "{heading}Example{plural}:{heading:#}\n  {}", examples.join("\n  "));
    command.after_help(StyledStr::from(ending)).mut_subcommands(|inner| {
        let path = format!("{path} {}", inner.get_name());
        with_examples(inner, &path)
    })
}

/// Clap knows no groups of commands, so it lays out one list, and the titles are put in between.
fn listing(root: &Command) -> String {
    let entry = |name: &&'static str| {
        let about = root.find_subcommand(name)?.get_about()?;
        Some(Command::new(name).about(format!("{about}\n  $ {}", examples(&format!("elenchos {name}")).first()?)))
    };
    let entries = GROUPS.iter().flat_map(|(_, names)| *names).filter_map(entry);
    let list = Command::new("list").disable_help_subcommand(true).help_template("{subcommands}");
    let list = list.subcommands(entries).render_help();

    let heading = root.get_styles().get_header();
    let mut text = String::new();
    for (plain, styled) in list.to_string().lines().zip(list.ansi().to_string().lines()) {
        let name = plain.strip_prefix("  ").and_then(|rest| rest.split(' ').next());
        if let Some((title, _)) = GROUPS.iter().find(|(_, names)| names.first().copied() == name) {
            let _ = writeln!(text, "\n{heading}{title}:{heading:#}");
        }
        let _ = writeln!(text, "{styled}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visible(command: &Command) -> impl Iterator<Item = &Command> {
        command.get_subcommands().filter(|it| !it.is_hide_set())
    }

    #[test]
    fn every_command_is_in_one_group() {
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        let root = Cli::command();
        let mut all: Vec<&str> = visible(&root).map(Command::get_name).collect();
        grouped.sort_unstable();
        all.sort_unstable();
        assert_eq!(grouped, all);
    }

    #[test]
    fn every_help_ends_with_an_example() {
        let mut waiting = vec![("elenchos".to_owned(), command())];
        while let Some((path, mut command)) = waiting.pop() {
            waiting.extend(visible(&command).map(|inner| (format!("{path} {}", inner.get_name()), inner.clone())));
            let help = command.render_long_help().to_string();
            assert!(help.trim_end().lines().last().unwrap().starts_with(&format!("  {path}")), "{path}:\n{help}");
        }
    }

    #[test]
    fn every_example_parses() {
        for example in EXAMPLES.lines().chain(FIRST_STEPS).filter(|line| !line.is_empty()) {
            let words = shlex::split(example).unwrap().into_iter().take_while(|word| word != ">");
            if let Err(error) = Cli::command().try_get_matches_from(words) {
                assert_eq!(error.kind(), clap::error::ErrorKind::DisplayHelp, "{example}\n{error}");
            }
        }
    }
}
