//! The hints in a scenario of Given, When and Then.

use std::ops::Range;

use super::blocks::{Block, Shape, cells};
use super::wording::{self, Keyword, StepWord, plain, step_word};
use crate::graph::{Document, Hint};

/// `context` is other text that gives it its meaning, such as a table's header: an edit there makes it stale, too.
pub fn hint(document: &Document, text: String, quote: Range<usize>, context: &[Range<usize>]) -> Option<Hint> {
    let mut citation = document.cite(quote)?;
    citation.passages.extend(context.iter().filter_map(|it| document.cite(it.clone())).flat_map(|it| it.passages));
    Some(Hint { text, citation, steps: Vec::new(), scenario: None, is_kept: false })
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
        let (count, has_outcome) =
            (self.background.len() + self.steps.len(), self.steps.iter().any(|it| it.is_outcome));
        for (number, step) in (1..).zip(self.background.iter().chain(self.steps)) {
            // A scenario with no Then promises at least that its last step can be done.
            if !step.is_outcome && (has_outcome || number < count) {
                done.push(fill(&step.text));
            } else if let Some(hint) = hint(document, fill(&step.text), self.range.clone(), &context) {
                hints.push(Hint { steps: done.clone(), scenario: scenario.clone(), ..hint });
            }
        }
        hints
    }
}
