//! Gherkin in other languages than English, as the `gherkin` crate reads it.

use std::ops::Range;

use gherkin::{Feature, GherkinEnv, Span, StepType};

use super::blocks::{Block, Shape};
use super::promises::{Scenario, Step};
use crate::graph::{Document, Hint};

/// Tried where no `# language:` line names one.
const LANGUAGES: &str = "de fr es pt it nl sv da no fi pl cs ru uk tr ja ko zh-CN zh-TW id vi ar he hi";

pub fn parse(text: &str) -> Option<Feature> {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '@']))?;
    let is_foreign = first.contains(':') && !first.starts_with("Feature:");
    let parse = |language| Feature::parse(text, GherkinEnv::new(language).ok()?).ok();
    let has_scenarios = |it: &Feature| !it.scenarios.is_empty() || !it.rules.is_empty();
    is_foreign.then(|| LANGUAGES.split(' ').filter_map(parse).find(has_scenarios))?
}

/// The name of the feature that stands in `range`, the place of its title, and its promises.
pub fn read(document: &Document, range: &Range<usize>) -> Option<(String, Range<usize>, Vec<Hint>)> {
    let text = &document.text[range.clone()];
    let feature = parse(text)?;
    let place = |span: Span| {
        let own = text.get(span.start..span.end.min(text.len())).unwrap_or_default();
        let start = range.start + span.start + own.len() - own.trim_start().len();
        start..start + own.trim().len()
    };
    let lines = |span: Span| -> Vec<Range<usize>> {
        let (whole, mut at) = (place(span), place(span).start);
        let line = |line: &str| {
            at += line.len();
            let start = at - line.trim_start().len();
            start..start + line.trim().len()
        };
        document.text.get(whole).unwrap_or_default().split_inclusive('\n').map(line).collect()
    };
    let steps = |steps: &[gherkin::Step]| -> Vec<Step> {
        let step = |it: &gherkin::Step| {
            let rows = it.table.iter().flat_map(|table| &table.rows).map(|row| format!("| {} |", row.join(" | ")));
            let words: Vec<String> = [it.value.clone()].into_iter().chain(it.docstring.clone()).chain(rows).collect();
            Step { is_outcome: it.ty == StepType::Then, text: words.join(" "), range: place(it.span) }
        };
        steps.iter().map(step).collect()
    };
    let of_rules = feature.rules.iter().map(|rule| (rule.background.as_ref(), &rule.scenarios));
    let mut hints = Vec::new();
    for (own, scenarios) in [(None, &feature.scenarios)].into_iter().chain(of_rules) {
        let background: Vec<Step> = feature.background.iter().chain(own).flat_map(|it| steps(&it.steps)).collect();
        for scenario in scenarios {
            let rows = |table: &gherkin::Table| -> Vec<Block> {
                let rows = lines(table.span).into_iter().filter(|line| document.text[line.clone()].starts_with('|'));
                rows.map(|range| Block { shape: Shape::Row, range }).collect()
            };
            let tables: Vec<_> = scenario.examples.iter().filter_map(|it| it.table.as_ref()).map(rows).collect();
            let (name, steps) = (Some(scenario.name.clone()).filter(|it| !it.is_empty()), steps(&scenario.steps));
            let range = place(scenario.span).start..steps.last().map_or(place(scenario.span).end, |it| it.range.end);
            let examples = tables.iter().map(Vec::as_slice).collect();
            hints.extend(Scenario { name, range, background: &background, steps: &steps, examples }.hints(document));
        }
    }
    Some((feature.name.clone(), lines(feature.span).into_iter().next()?, hints))
}
