//! The hints in a table, and in a scenario of Given, When and Then.

use std::ops::Range;

use super::blocks::{Block, Shape, cells};
use super::wording::{self, Column, Keyword, StepWord, plain, step_word};
use crate::graph::{Document, Hint};

/// `context` is other text that gives it its meaning, such as a table's header: an edit there makes it stale, too.
pub fn hint(document: &Document, text: String, quote: Range<usize>, context: &[Range<usize>]) -> Option<Hint> {
    let mut citation = document.cite(quote)?;
    citation.passages.extend(context.iter().filter_map(|it| document.cite(it.clone())).flat_map(|it| it.passages));
    Some(Hint { text, citation, steps: Vec::new(), scenario: None })
}

/// Makes a hint of each row after the header.
pub fn of_table(document: &Document, rows: &[Block]) -> Vec<Hint> {
    let Some((header, rows)) = rows.split_first() else { return Vec::new() };
    let names = cells(&document.text[header.range.clone()]);
    let columns: Vec<Column> = names.iter().map(|name| wording::column(name)).collect();
    let of_row = |row: &Block| {
        let cells = cells(&document.text[row.range.clone()]);
        let filled = || cells.iter().zip(&names).zip(&columns).filter(|((cell, _), _)| !cell.is_empty());
        let under = |wanted| filled().filter(move |(_, column)| **column == wanted).map(|((cell, _), _)| cell.clone());
        let stated = |cell: &String| wording::is_promise(cell) || wording::inline_scenario(cell).is_some();
        let is_about_the_page = columns.contains(&Column::AboutThePage)
            || rows
                .iter()
                .take(3)
                .any(|row| wording::column(&self::cells(&document.text[row.range.clone()])[0]) == Column::AboutThePage);
        let promised: Vec<String> = match columns.contains(&Column::Promise) {
            true => under(Column::Promise).collect(),
            false => cells.iter().filter(|cell| stated(cell)).cloned().collect(),
        };
        let text = match promised[..] {
            [] if is_about_the_page || columns.contains(&Column::Promise) => return None,
            [] => filled().map(|((cell, name), _)| format!("{name}: {cell}")).collect::<Vec<_>>().join("; "),
            _ => promised.join("; "),
        };
        let (steps, text) = wording::inline_scenario(&text).unwrap_or_else(|| (under(Column::Step).collect(), text));
        let hint = hint(document, text, row.range.clone(), std::slice::from_ref(&header.range))?;
        Some(Hint { steps, scenario: under(Column::Name).next(), ..hint }).filter(|hint| !hint.text.is_empty())
    };
    rows.iter().filter_map(of_row).collect()
}

#[derive(Clone)]
pub struct Step {
    pub is_outcome: bool,
    pub text: String,
    pub range: Range<usize>,
}

/// Gherkin lets `*` stand for a step's word. It is told from a bullet by the line just above it.
fn is_starred_step(document: &Document, block: &Block, follows_step: bool) -> bool {
    let mut lines = document.text[..block.range.start].lines().rev().map(str::trim);
    let opens_steps = |line| matches!(wording::gherkin_title(line), Some((Keyword::Scenario | Keyword::Background, _)));
    lines.next() == Some("*")
        && lines.next().is_some_and(|above| follows_step && !above.is_empty() || opens_steps(above))
        && !wording::is_promise(&document.text[block.range.clone()])
}

/// The steps at the start of `blocks`, and how many blocks they are.
pub fn steps(document: &Document, blocks: &[Block]) -> (Vec<Step>, usize) {
    let mut steps: Vec<Step> = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let text = plain(&document.text[block.range.clone()]);
        let after_outcome = steps.last().is_some_and(|step| step.is_outcome);
        let starred = is_starred_step(document, block, !steps.is_empty()).then_some((StepWord::And, &*text));
        match (block.shape, step_word(&text).or(starred), steps.last_mut()) {
            (Shape::Row, _, Some(step)) => {
                step.text.extend([" ", &text]);
                step.range.end = block.range.end;
            }
            (Shape::Heading(_) | Shape::Row, ..) | (_, None, _) => return (steps, at),
            (_, Some(_), _) if wording::inline_scenario(&text).is_some() => return (steps, at),
            // Another scenario, which has no name.
            (..) if after_outcome && text.to_lowercase().starts_with("given") => return (steps, at),
            (_, Some((word, rest)), _) => {
                let is_outcome = word == StepWord::Then || word == StepWord::And && after_outcome;
                steps.push(Step { is_outcome, text: rest.trim_end_matches(',').into(), range: block.range.clone() });
            }
        }
    }
    (steps, blocks.len())
}

pub struct Scenario<'a> {
    pub name: Option<String>,
    pub range: Range<usize>,
    pub background: &'a [Step],
    pub steps: &'a [Step],
    /// Tables, each with its header.
    pub examples: Vec<&'a [Block]>,
}

impl Scenario<'_> {
    /// Makes a hint of each outcome, for each example.
    pub fn hints(&self, document: &Document) -> Vec<Hint> {
        let tables = self.examples.iter().filter_map(|table| table.split_first());
        let examples = tables.flat_map(|(header, rows)| rows.iter().map(move |row| [&header.range, &row.range]));
        match self.examples[..] {
            [] => self.filled(document, None),
            _ => examples.flat_map(|example| self.filled(document, Some(example))).collect(),
        }
    }

    fn filled(&self, document: &Document, example: Option<[&Range<usize>; 2]>) -> Vec<Hint> {
        let [names, values] = example.map(|it| it.map(|row| cells(&document.text[row.clone()]))).unwrap_or_default();
        let fill = |text: &str| {
            names
                .iter()
                .zip(&values)
                .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("<{name}>"), value))
        };
        let scenario = match example {
            Some(_) => Some(format!("{} ({})", fill(self.name.as_deref().unwrap_or("Example")), values.join(", "))),
            None => self.name.clone(),
        };
        let context = self.background.iter().map(|step| &step.range).chain(example.into_iter().flatten());
        let context: Vec<Range<usize>> = context.cloned().collect();
        let (mut done, mut hints) = (Vec::new(), Vec::new());
        for step in self.background.iter().chain(self.steps) {
            if !step.is_outcome {
                done.push(fill(&step.text));
            } else if let Some(hint) = hint(document, fill(&step.text), self.range.clone(), &context) {
                hints.push(Hint { steps: done.clone(), scenario: scenario.clone(), ..hint });
            }
        }
        hints
    }
}
