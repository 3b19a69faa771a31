//! Runs as a comment on a pull request. Agents read those, so of a hidden test it has only the result.

use elenchos_base::text::count;
use elenchos_evidence::{HunkResult, Proof, Status, TestVerdict, clip};

use super::comparison::{Comparison, Overview};
use super::summary::proof_summary;
use super::{Document, ReportedRun, Tone, Verdict};
use crate::markup::{escape, fenced};
use crate::pages::steps_line;
use crate::session;
use crate::style::duration;

/// A comment on GitHub holds 65,536 characters.
const BUDGET: usize = 60_000;
const MOST_ROWS: usize = 50;
const LONGEST_TEXT: usize = 400;
const MOST_HUNKS: usize = 10;

pub(super) fn text(document: &Document) -> String {
    let mut blocks = vec![format!("## {}: {}", marked(&document.verdict()), cell(&document.title()))];
    if let Some(run) = document.only_run() {
        blocks.extend(run_blocks(run));
    } else {
        blocks.extend(document.missing.iter().map(|what| format!("> **Incomplete:** {}", cell(what))));
        blocks.extend(overview(document.overview()));
        blocks.extend(document.comparisons().iter().flat_map(comparison));
        let mut runs: Vec<_> = document.runs.iter().collect();
        runs.sort_by_key(|run| run.verdict().tone == Tone::Good);
        blocks.extend(runs.into_iter().map(run_section));
    }
    let mut length = 0;
    let fitting = blocks.iter().take_while(|block| {
        length += block.len() + 2;
        length <= BUDGET
    });
    let fitting = fitting.count();
    if fitting < blocks.len() {
        blocks.truncate(fitting);
        blocks.push("The rest is too long for a comment. The HTML report has it all.".to_owned());
    }
    blocks.join("\n\n")
}

fn overview(Overview { labels, rows }: Overview) -> Option<String> {
    let head: Vec<&str> = ["Result", "Run"].into_iter().chain(labels.iter().map(String::as_str)).collect();
    let rows = rows.iter().map(|(run, values)| {
        [marked(&run.verdict()), cell(&run.title())].into_iter().chain(values.iter().map(|it| cell(it))).collect()
    });
    table(&head, rows)
}

fn comparison(comparison: &Comparison) -> Vec<String> {
    let names: Vec<String> = comparison.runs.iter().map(|run| cell(&comparison.name_of(run))).collect();
    let head: Vec<&str> = std::iter::once("").chain(names.iter().map(String::as_str)).collect();
    let row = |label: &str, cells: Vec<Option<String>>| {
        std::iter::once(cell(label)).chain(cells.into_iter().map(|it| it.unwrap_or_else(|| "–".to_owned()))).collect()
    };
    let mut rows: Vec<Vec<String>> =
        vec![row("Result", comparison.runs.iter().map(|run| Some(marked(&run.verdict()))).collect())];
    for (label, cells) in comparison.figures() {
        rows.push(row(&label, cells.iter().map(|it| it.as_deref().map(cell)).collect()));
    }
    for (label, cells) in comparison.criteria() {
        rows.push(row(&label, cells.iter().map(|it| it.as_ref().map(marked)).collect()));
    }
    let title = format!("### {}", cell(&comparison.title()));
    [Some(title), comparison.caveat().map(|it| format!("> {it}")), table(&head, rows)].into_iter().flatten().collect()
}

/// The run's title stays out of the `summary` element, in which Markdown's escapes mean nothing.
fn run_section(run: &ReportedRun) -> String {
    let open = if run.verdict().tone == Tone::Good { "" } else { " open" };
    let (summary, title) = (format!("{} {}", marked(&run.verdict()), run.record.id), cell(&run.title()));
    format!(
        "<details{open}><summary>{summary}</summary>\n\n### {title}\n\n{}\n\n</details>",
        run_blocks(run).join("\n\n")
    )
}

fn run_blocks(run: &ReportedRun) -> Vec<String> {
    let mut blocks = vec![escape(&clip(&run.why(), 3 * LONGEST_TEXT))];
    blocks.extend(run.hint().map(|hint| format!("**Next:** {}", cell(&hint))));
    let figures: Vec<_> =
        run.known_figures().iter().map(|(label, value)| format!("**{label}:** {}", cell(value))).collect();
    blocks.push(figures.join(" · "));
    blocks.extend(run.caveats().iter().map(|caveat| format!("> **Note:** {}", cell(caveat))));
    blocks.extend(criteria(run));
    blocks.extend(tests(run));
    blocks.extend(gates(run));
    if let Some(judgement) = &run.record.session {
        blocks.extend(session::table("Checks", &judgement.checks));
        blocks.extend(session::table("Actions that were not executed", &judgement.not_executed));
    }
    blocks.extend(run.record.proof.iter().flat_map(proof));
    blocks.extend(attempts(run).map(|table| folded(&count(run.record.attempts.len(), "attempt"), &table)));
    blocks.extend(changed_files(run).map(|table| folded("Changed files", &table)));
    let facts: Vec<_> = run.identifiers().iter().map(|(label, value)| format!("- {label}: {}", cell(value))).collect();
    blocks.push(folded("Record", &facts.join("\n")));
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn criteria(run: &ReportedRun) -> Option<String> {
    let criteria = run.criteria();
    let has_baseline = criteria.iter().any(|it| it.baseline.is_some());
    let head = &["Result", "Criterion", "Observed", "Baseline"][..3 + usize::from(has_baseline)];
    let rows = criteria.iter().map(|it| {
        let what = format!("**{}** {}", cell(it.id), cell(it.description));
        let before = has_baseline.then(|| it.before().map(|before| before.word).unwrap_or_default());
        [marked(&it.verdict()), what, cell(&it.observed)].into_iter().chain(before).collect()
    });
    table(head, rows)
}

/// Left out where the criteria say it all.
fn tests(run: &ReportedRun) -> Option<String> {
    let mut tests: Vec<&TestVerdict> = run.tests().iter().collect();
    if matches!(tests[..], [only] if only.status == Status::Pass) && !run.criteria().is_empty() {
        return None;
    }
    tests.sort_by_key(|test| std::cmp::Reverse(test.status));
    let rows = tests.into_iter().map(|test| {
        let name = if test.hidden { "a hidden test".into() } else { run.short_path(&test.path).to_string_lossy() };
        let step = test.failure().filter(|_| !test.hidden).map(|it| format!("In \"{}\": ", it.step.heading));
        let why = step.unwrap_or_default() + &test.open_reason().unwrap_or_default();
        vec![marked(&test.status.into()), cell(&name), duration(test.duration_ms), cell(&why)]
    });
    table(&["Result", "Test", "Time", "Why"], rows)
}

fn gates(run: &ReportedRun) -> Vec<String> {
    let gates = run.gate_summaries();
    let rows = gates.iter().map(|it| vec![marked(&it.status.into()), it.kind.to_string(), cell(&it.gist)]);
    let mut blocks = Vec::from_iter(table(&["Result", "Gate", "Found"], rows));
    for finding in gates.iter().flat_map(|gate| gate.findings.iter().take(MOST_HUNKS)) {
        let lines = fenced("text", &clip(&finding.text(), 4 * LONGEST_TEXT));
        blocks.push(format!("{} {}:\n\n{lines}", marked(&finding.status.into()), cell(&finding.name)));
    }
    let on_pages = run.pages().into_iter().flat_map(|pages| &pages.findings).map(|it| {
        let lines: Vec<String> = it.message.lines().take(MOST_HUNKS).map(cell).collect();
        vec![marked(&it.severity.into()), cell(&it.url), lines.join("<br>"), cell(&steps_line(it).unwrap_or_default())]
    });
    blocks.extend(table(&["", "Page", "What", "To see it"], on_pages));
    blocks.push(escape(&run.coverage_lines().join(" ")));
    blocks.extend(run.baseline_remark().map(|remark| cell(&remark)));
    for (index, edit) in run.test_edits().iter().enumerate() {
        let diff = if index < MOST_HUNKS { format!(":\n\n{}", fenced("diff", &edit.diff)) } else { ".".to_owned() };
        blocks.push(format!("The change edits {}{diff}", cell(&edit.path)));
    }
    blocks
}

fn proof(proof: &Proof) -> Vec<String> {
    let mut blocks = Vec::from_iter(proof_summary(proof));
    let unnoticed: Vec<_> = proof.hunks_that_are(HunkResult::Unnoticed).collect();
    for hunk in unnoticed.iter().take(MOST_HUNKS) {
        blocks.push(format!("No check noticed {}:\n\n{}", cell(&hunk.place()), fenced("diff", &hunk.diff)));
    }
    blocks.extend((unnoticed.len() > MOST_HUNKS).then(|| format!("And {} more.", unnoticed.len() - MOST_HUNKS)));
    blocks
}

fn attempts(run: &ReportedRun) -> Option<String> {
    let attempts = Some(&run.record.attempts).filter(|attempts| attempts.len() > 1)?;
    let rows = attempts
        .iter()
        .map(|it| vec![it.number.to_string(), marked(&it.verification.status.into()), cell(&it.verification.summary)]);
    table(&["Attempt", "Result", "Found"], rows)
}

fn changed_files(run: &ReportedRun) -> Option<String> {
    let rows = run
        .diff
        .as_ref()?
        .files
        .iter()
        .map(|file| vec![cell(&file.path), format!("+{} −{}", file.added, file.removed), file.remarks.join(", ")]);
    table(&["File", "Lines", ""], rows)
}

fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Option<String> {
    let rows: Vec<String> = rows.into_iter().map(|cells| format!("\n| {} |", cells.join(" | "))).collect();
    let (shown, more) = rows.split_at(rows.len().min(MOST_ROWS));
    let more = if more.is_empty() { String::new() } else { format!("\n\nAnd {} more.", more.len()) };
    (!rows.is_empty())
        .then(|| format!("| {} |\n|{}{}{more}", head.join(" | "), "---|".repeat(head.len()), shown.concat()))
}

fn folded(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{content}\n\n</details>")
}

fn cell(text: &str) -> String {
    escape(&clip(text, LONGEST_TEXT))
}

fn marked(Verdict { tone, word }: &Verdict) -> String {
    let sign = match tone {
        Tone::Good => "✅",
        Tone::Bad => "❌",
        Tone::Unsure => "⚠️",
        Tone::Quiet => "⏳",
    };
    format!("{sign} {word}")
}
