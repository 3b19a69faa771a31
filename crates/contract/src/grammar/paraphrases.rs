//! Reads a clause by rewriting it, with the rows of `paraphrases.txt`, into sentences that the rules know.
//!
//! No row comes before another. Of the readings that take the fewest rewrites, there must be only one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use super::Reader;
use super::memory::LastAction;
use super::shape::{Pattern, Template};
use super::tokens::{Kind, Token};
use crate::sentence::Sentence;

/// Limits that keep the search small, whatever the clause.
const MAX_TOKENS: usize = 50;
const MAX_REWRITES: usize = 5;
const MAX_TRIES: usize = 300;

/// When the rows under a heading apply. All but the usual ones come before the rules, which would take their words
/// for a label on the page.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
enum Section {
    #[strum(disabled)]
    Usual,
    #[strum(serialize = "[first]")]
    First,
    #[strum(serialize = "[after a call]")]
    AfterCall,
    #[strum(serialize = "[after a command]")]
    AfterCommand,
    #[strum(serialize = "[after filling in]")]
    AfterFilling,
}

impl Section {
    fn comes_first(self, last_action: Option<&LastAction>) -> bool {
        matches!(
            (self, last_action),
            (Self::First, _)
                | (Self::AfterCall, Some(LastAction::Call { .. }))
                | (Self::AfterCommand, Some(LastAction::Command))
                | (Self::AfterFilling, Some(LastAction::Filling))
        )
    }
}

struct Row {
    pattern: Pattern,
    template: Template,
    section: Section,
}

struct Rows {
    all: Vec<Row>,
    by_keyword: HashMap<&'static str, Vec<usize>>,
}

fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("paraphrases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn row(line: &'static str, section: Section) -> Option<Row> {
    let (pattern, template) = line.split_once("=>")?;
    Some(Row { pattern: Pattern::parse(pattern)?, template: Template::parse(template.trim()), section })
}

static ROWS: LazyLock<Rows> = LazyLock::new(|| {
    let (mut rows, mut section) = (Rows { all: Vec::new(), by_keyword: HashMap::new() }, Section::Usual);
    for line in lines() {
        section = line.parse().unwrap_or(section);
        let Some(row) = row(line, section) else { continue };
        for keyword in row.pattern.keywords().unwrap_or_default() {
            rows.by_keyword.entry(keyword).or_default().push(rows.all.len());
        }
        rows.all.push(row);
    }
    rows
});

fn rewrites(clause: &[Token], applies: impl Fn(Section) -> bool) -> Vec<Vec<Token>> {
    if clause.len() > MAX_TOKENS {
        return Vec::new();
    }
    let candidates: BTreeSet<usize> =
        clause.iter().filter_map(|it| ROWS.by_keyword.get(&*it.folded)).flatten().copied().collect();
    let rows = candidates.into_iter().map(|index| &ROWS.all[index]).filter(|row| applies(row.section));
    rows.flat_map(|row| row.pattern.fits(clause).into_iter().map(|caught| row.template.fill(&caught))).collect()
}

/// The sentences of a clause, none for a note, and the reader as they leave it.
pub(super) fn read<'a>(reader: &Reader<'a>, clause: &[Token]) -> Option<(Vec<Sentence>, Reader<'a>)> {
    let (mut level, mut tried) = (vec![clause.to_vec()], HashSet::new());
    for _ in 0..=MAX_REWRITES {
        let (mut readings, mut next) = (Vec::new(), Vec::new());
        for text in level {
            if !tried.insert(text.iter().map(|it| (it.kind == Kind::Quoted, it.text.clone())).collect::<Vec<_>>()) {
                continue;
            }
            (tried.len() <= MAX_TRIES).then_some(())?;
            match attempt(reader.clone(), &text) {
                Ok(reading) => readings.push(reading),
                Err(rewritten) => next.extend(rewritten),
            }
        }
        if let Some(reading) = readings.pop() {
            return readings.iter().all(|other| other.0 == reading.0).then_some(reading);
        }
        level = next;
    }
    None
}

/// Reads each sentence of a text, or gives the ways to rewrite the first that has no reading.
fn attempt<'a>(mut reader: Reader<'a>, text: &[Token]) -> Result<(Vec<Sentence>, Reader<'a>), Vec<Vec<Token>>> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for part in text.split(|token| token.kind == Kind::Stop) {
        let (before, after) = (&text[..start], &text[start + part.len()..]);
        let in_place = |parts: Vec<Vec<Token>>| parts.iter().map(|part| [before, part, after].concat()).collect();
        start += part.len() + 1;
        let first = rewrites(part, |section| section.comes_first(reader.memory.last_action.as_ref()));
        if !first.is_empty() {
            return Err(in_place(first));
        }
        if !part.is_empty() {
            let rewritten = |_| in_place(rewrites(part, |section| section == Section::Usual));
            sentences.extend(reader.by_the_rules(part).map_err(rewritten)?);
        }
    }
    Ok((sentences, reader))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_well_formed_and_can_be_found() {
        for line in lines().filter(|line| line.parse::<Section>().is_err()) {
            assert!(row(line, Section::Usual).and_then(|row| row.pattern.keywords()).is_some(), "{line}");
        }
    }
}
