//! Reads what a test runner, compiler or linter printed into single defects.

mod json;
mod junit;
mod lines;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::LazyLock;

use elenchos_base::text::single_spaced;
use elenchos_evidence::{Defect, clip};
use regex::Regex;

const MOST_DEFECTS: usize = 2000;
/// In characters.
const LONGEST_NAME: usize = 300;
const LONGEST_DETAIL: usize = 1500;
const DETAIL_LINES: usize = 25;

/// Stack frames of other people's code, rulers, and what a package manager adds.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*$|^\s*(at|❯) .*(node_modules|node:|<anonymous>)|node:internal|^\s*[-=_⎯─]{5,}(\[.*\]⎯*)?\s*$|^\s*(---|\.\.\.)$",
        r"|^\s*(duration_ms|type|failureType):|^npm (error|ERR!|warn|notice)|^> \S|ELIFECYCLE|^error Command failed|^info Visit",
    ))
});
/// What passed, and totals, which change whenever anything else does.
static NO_COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\s*(ok|pass(ed)?)\b|^\s*[✓✔√]|(^|[(,:;|=] ?|found |✖ )\s*\d+ (\w+ )?(fail|error|problem|pass|offen)|(fail\w*|errors?)[:= ]+\d+\W*$",
    )
});
static ALARM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)error|fail|not ok|assert|expected|exception|panic|fatal|[✗✖✘×❌]"));
static PASSED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^\s*Test (?:Files|Suites).*|(\d+) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)|"numPassedTests":(\d+)"#)
});
static RAN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^Ran (\d+) tests? in|^(\d+) (?:runs|examples?), |^(?i:no tests (?:ran|found))()"));

static SKIPPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)\b[1-9]\d* (?:skipped|pending|ignored|skips)\b|^[#ℹ] skipped [1-9]|skipped=[1-9]"));
/// TypeScript spells out the type of an object, which changes with any of its fields.
static OBJECT_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"type '[^']*\{[^']*'"));

/// The patterns are constants, and the tests use each.
#[allow(clippy::expect_used)]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// What is wrong, by the `output` of a command that failed and the JUnit `reports` that it wrote. Where no format is
/// known, each line that looks like a complaint is a defect.
pub fn defects(output: &str, reports: &[String]) -> Vec<Defect> {
    let output = output.replace("\r\n", "\n");
    let mut found = lines::defects(&output);
    found.extend(json::defects(&output));
    if found.is_empty() {
        found.extend(reports.iter().chain([&output]).flat_map(|xml| junit::defects(xml)));
    }
    if found.is_empty() {
        found = complaints(&output);
    }
    capped(found)
}

/// For a command that failed with no word that looks like a complaint.
pub fn each_line(output: &str) -> Vec<Defect> {
    capped(telling_lines(output).into_iter().map(|line| defect(line, line, "")).collect())
}

fn telling_lines(output: &str) -> Vec<&str> {
    output.lines().filter(|line| !NOISE.is_match(line) && !NO_COMPLAINT.is_match(line)).collect()
}

fn capped(mut found: Vec<Defect>) -> Vec<Defect> {
    if found.len() > MOST_DEFECTS {
        let rest: Vec<String> = found.drain(MOST_DEFECTS..).map(|defect| defect.digest).collect();
        found.push(Defect::new(&rest.join("x"), format!("{} more", rest.len()), ""));
    }
    found
}

/// How many tests passed, if the output says.
pub fn passed(output: &str) -> Option<usize> {
    let sum = |pattern: &Regex| {
        let numbers = pattern.captures_iter(output).filter_map(|found| found.iter().skip(1).flatten().next());
        numbers.map(|number| number.as_str().parse().unwrap_or(0)).reduce(usize::saturating_add)
    };
    // pytest names no passed tests if all were skipped.
    sum(&PASSED).or_else(|| sum(&RAN)).or_else(|| has_skips(output).then_some(0))
}

pub fn has_skips(output: &str) -> bool {
    SKIPPED.is_match(output)
}

/// The lines that say why a command failed, within about `limit` characters.
pub fn explanation(output: &str, limit: usize) -> String {
    let (mut seen, output) = (HashSet::new(), &output.replace("\r\n", "\n"));
    let known = [lines::defects(output), json::defects(output), junit::defects(output)].concat();
    let told = known
        .iter()
        .flat_map(|it| [&it.name].into_iter().filter(|name| !it.detail.contains(*name)).chain([&it.detail]));
    let mut text: String = told.filter(|it| !it.is_empty() && seen.insert(*it)).map(|it| format!("{it}\n")).collect();
    if text.is_empty() {
        let all: Vec<&str> = output.lines().filter(|line| !NOISE.is_match(line)).collect();
        let is_near_alarm = |at: usize| all[at.saturating_sub(2)..=at].iter().any(|line| ALARM.is_match(line));
        let kept = (0..all.len()).filter(|at| at + 8 >= all.len() || is_near_alarm(*at));
        text = kept.map(|at| format!("{}\n", all[at])).collect();
    }
    clip(text.trim_end(), limit)
}

fn complaints(output: &str) -> Vec<Defect> {
    let all = telling_lines(output);
    let places = (0..all.len()).filter(|at| ALARM.is_match(all[*at]));
    let after = |at: usize| all[at + 1..].iter().take(4).take_while(|line| !ALARM.is_match(line));
    places.map(|at| defect(all[at], all[at], &after(at).copied().collect::<Vec<_>>().join("\n"))).collect()
}

fn defect(identity: &str, name: &str, detail: &str) -> Defect {
    let lines: Vec<&str> = detail.lines().filter(|line| !NOISE.is_match(line)).take(DETAIL_LINES).collect();
    Defect::new(
        &OBJECT_TYPE.replace_all(identity, "type"),
        clip(&single_spaced(name), LONGEST_NAME),
        clip(&lines.join("\n"), LONGEST_DETAIL),
    )
}
