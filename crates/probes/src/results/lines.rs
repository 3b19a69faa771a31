//! The text that runners and compilers print by default, and TAP.

use std::collections::HashMap;
use std::sync::LazyLock;

use elenchos_evidence::Defect;
use regex::Regex;

use super::{defect, pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    /// A failing test. A runner may name it twice, once with the reason.
    Test,
    /// An error that is reported once, so that two alike are two errors.
    Diagnostic,
    /// Names the file of the rows after it that name none.
    File,
    /// Begins the explanation of a test that a later row names in full.
    Explanation,
    /// Ends the explanation before it.
    End,
}

/// Each begins a line. The first that fits wins.
const ROWS: &[(Row, &str)] = &[
    // Vitest
    (Row::Test, r" FAIL  (?<name>\S.* (?:>|\[) .+)"),
    (Row::Diagnostic, r"⎯+ (?:Unhandled \w+|Uncaught Exception) ⎯+\n(?<name>.+)"),
    (Row::End, r"⎯+ Failed | Test Files |Test Suites: |Summary of all failing tests"),
    // Jest
    (Row::File, r" ?FAIL +(?<file>\S.*?\.\w+)(?: \([\d.]+ m?s.*\))?$"),
    (Row::End, r" ?PASS +\S|  ● Console$"),
    (Row::Test, r"  ● (?<name>.+)(?<within>)"),
    // TAP, and Node's and Bun's own
    (
        Row::End,
        r" *not ok .*# (?i:todo|skip).*| *ok \d+| *# Subtest| *1\.\.\d+$| *[ℹ✔▶] |✖ (?:failing tests:|\d+ problems?)",
    ),
    (Row::Diagnostic, r" *not ok(?: \d+)?(?: -)? (?<name>.+)"),
    (Row::Test, r" *✖ (?<name>.+) \([\d.]+ms\)$"),
    (Row::Test, r"\(fail\) (?<name>.+?)(?: \[[\d.]+ms\])?$"),
    // Mocha
    (Row::Test, r"  \d+\) (?<name>(?:.+\n {4,}){1,6}?.+):$"),
    // pytest
    (Row::Explanation, r"_+ (?:ERROR (?:at \w+ of|collecting) )?(?<name>[^_ ].*) _+$"),
    (Row::Test, r"(?:FAILED|ERROR) (?<name>\S+\.py(?:::.+?)?)(?: - .*)?$"),
    (Row::End, r"=+ .+ =+$"),
    // unittest and Django
    (Row::Test, r"(?:FAIL|ERROR): (?<name>\S+ \(\S+\).*)"),
    (Row::End, r"Ran \d+ tests? in"),
    // Go
    (Row::Test, r" *--- FAIL: (?<name>\S+)"),
    (Row::Test, r"FAIL\t(?<name>\S+(?: \[.+\])?)"),
    (Row::End, r"FAIL$|ok  \t"),
    // Cargo
    (Row::Test, r"test (?<name>.+) \.\.\. FAILED$"),
    (Row::Test, r"---- (?<name>.+) stdout ----$"),
    (Row::End, r"failures:$|test result: |test .+ \.\.\. |warning: "),
    // rustc and Ruff
    (
        Row::Diagnostic,
        r"(?<name>(?:error(?:\[\w+\])?:|[A-Z]+\d+|invalid-syntax:) .+)\n *--> (?<file>[^:\n]+)(?<at>:[\d:]+)",
    ),
    // Minitest and RSpec
    (Row::Test, r"(?: +\d+\) )?(?:Failure|Error):\n(?<name>\S+#.+?)(?: \[.+\])?:$"),
    (Row::Explanation, r"  \d+\) (?<name>.+)\n +Failure/Error"),
    (Row::Test, r"rspec '?(?<file>[^:\[\n]+)\S+ # (?<name>.+)"),
    (Row::End, r"Finished in |\d+ runs, "),
    // TypeScript and Next.js
    (Row::Diagnostic, r"(?<file>\S.*?)(?<at>\(\d+,\d+\)|:\d+:\d+)(?::| -) (?<name>error TS\d+: .+)"),
    (Row::Diagnostic, r"(?<file>\S+?)(?<at>:\d+:\d+)\n(?<name>Type error: .+)"),
    // ESLint
    (Row::File, r"(?<file>[^\s:]+\.\w+)$"),
    (Row::Diagnostic, r" *(?<at>\d+:\d+) +(?<name>(?:error|Error:) .+)(?<within>)"),
    (Row::End, r" *\d+:\d+ +[wW]arning|\S+: (?:warning|note)\b|Found \d+ errors?"),
    // Most other compilers and linters
    (Row::Diagnostic, r"(?:vet: )?(?<file>[^\s:]+\.\w+)(?<at>:\d+:\d+|:\d+): (?<name>.+ .+)"),
];

static PATTERNS: LazyLock<Vec<(Row, Regex)>> =
    LazyLock::new(|| ROWS.iter().map(|(row, text)| (*row, pattern(&format!(r"\A(?m:{text})")))).collect());

/// A line longer than this is data, not a report.
const LONGEST_ROW: usize = 4000;

struct Section<'a> {
    row: Row,
    file: &'a str,
    at: &'a str,
    name: &'a str,
    body: std::ops::Range<usize>,
}

pub(super) fn defects(output: &str) -> Vec<Defect> {
    let sections = sections(output);
    let explanations = sections.iter().filter(|it| it.row == Row::Explanation);
    let explanations: HashMap<&str, &str> = explanations.map(|it| (it.name, &output[it.body.clone()])).collect();
    let (mut found, mut tests): (Vec<Defect>, HashMap<String, usize>) = Default::default();
    for Section { row, file, at, name, body } in sections {
        let own_name = name.split_once("::").map_or(name.to_owned(), |(_, test)| test.replace("::", "."));
        let detail = explanations.get(own_name.as_str()).copied().unwrap_or(&output[body]);
        let at = if at.starts_with(|c: char| c.is_ascii_digit()) { format!(":{at}") } else { at.to_owned() };
        let defect = defect(&format!("{file} {name}"), &format!("{file}{at} {name}"), detail);
        match (row, tests.get(&defect.digest)) {
            (Row::Test, Some(&known)) if found[known].detail.len() < defect.detail.len() => found[known] = defect,
            (Row::Test, None) => {
                tests.insert(defect.digest.clone(), found.len());
                found.push(defect);
            }
            (Row::Diagnostic, _) => found.push(defect),
            _ => {}
        }
    }
    found
}

fn sections(output: &str) -> Vec<Section<'_>> {
    let (mut sections, mut current_file, mut start, mut taken_to): (Vec<Section>, _, _, _) = (Vec::new(), "", 0, 0);
    for line in output.split_inclusive('\n') {
        let rest = &output[start..];
        let window = &rest[..(0..=LONGEST_ROW.min(rest.len())).rfind(|at| rest.is_char_boundary(*at)).unwrap_or(0)];
        let fitting = PATTERNS.iter().filter(|_| start >= taken_to).find(|(_, pattern)| pattern.is_match(window));
        if let Some((row, found)) = fitting.and_then(|(row, pattern)| Some((*row, pattern.captures(window)?))) {
            let group = |name| found.name(name).map_or("", |it| it.as_str());
            // A traceback names places in the same way as a compiler.
            let is_in_traceback = sections.last().is_some_and(|last| last.row == Row::Explanation);
            if !(is_in_traceback && matches!(row, Row::Diagnostic | Row::File)) {
                taken_to = start + found[0].len();
                current_file = if row == Row::File { group("file") } else { current_file };
                let file = if found.name("within").is_some() { current_file } else { group("file") };
                sections.last_mut().into_iter().for_each(|last| last.body.end = start);
                sections.push(Section {
                    row,
                    file,
                    at: group("at"),
                    name: group("name"),
                    body: taken_to..output.len(),
                });
            }
        }
        start += line.len();
    }
    sections
}
