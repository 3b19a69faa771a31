//! The lines of a step to clauses: takes off Markdown's layout, and hands each paragraph to the grammar.

use std::path::Path;

use elenchos_base::Place;
use unicode_normalization::UnicodeNormalization;

use super::document::Line;
use crate::grammar::Reader;
use crate::{Clause, Phrases};

/// The most bytes into a line at which a place still has a column.
const LONGEST_LINE: usize = 10_000;

/// Folds what editors put in unasked: odd spaces, invisible characters and decomposed accents.
pub(crate) fn plain_spaces(text: &str) -> String {
    let plain = |c| match c {
        '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' => Some(' '),
        '\u{2028}' | '\u{2029}' => Some('\n'),
        c => Some(c),
    };
    text.nfc().filter_map(plain).collect()
}

/// A line without its indent, bullet, number or tick box, and whether it had one of the last three.
pub(super) fn without_marker(line: &str) -> (&str, bool) {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_bullet = matches!(first, "-" | "*" | "+" | "•" | "◦" | "▪" | "·" | "–" | "—");
    let is_number = first.trim_start_matches('(').strip_suffix(['.', ')']).is_some_and(|number| {
        number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c.is_ascii_digit() || c == '.')
    });
    if !(is_bullet || (is_number && !rest.trim().is_empty())) {
        return (line, false);
    }
    let rest = rest.trim_start();
    (["[ ]", "[x]", "[X]"].iter().find_map(|tick| rest.strip_prefix(tick)).unwrap_or(rest).trim_start(), true)
}

/// Blank lines, rules and sub-headings, which only separate.
pub(super) fn is_layout(line: &str) -> bool {
    let line = line.trim();
    let is_rule = line.chars().all(|c| "-*_= >".contains(c));
    is_rule || (line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace))
}

#[derive(Default)]
struct Paragraph {
    text: String,
    /// For each line: its offset in `text`, its number, and the column at which it starts.
    lines: Vec<(usize, usize, usize)>,
}

impl Paragraph {
    fn push(&mut self, line: &Line, content: &str) {
        let column = line.text[..line.text.len() - content.len()].chars().count() + 1;
        self.lines.push((self.text.len(), line.number, column));
        let content = content.trim_end();
        self.text.push_str(content.strip_suffix(" \\").or(content.strip_suffix("<br>")).unwrap_or(content).trim_end());
        self.text.push('\n');
    }

    fn place(&self, offset: usize, file: &Path) -> Place {
        let (start, line, column) = self.lines[self.lines.partition_point(|(start, ..)| *start <= offset) - 1];
        // Counting afresh for each clause of an enormous line would take quadratic time.
        let column = if offset - start > LONGEST_LINE { 0 } else { column + self.text[start..offset].chars().count() };
        Place { file: file.into(), line, column }
    }
}

pub(crate) fn clauses(lines: &[Line], file: &Path, reader: &mut Reader) -> Vec<Clause> {
    let mut paragraphs = Vec::new();
    let mut current = Paragraph::default();
    for line in lines {
        let (content, is_item) = without_marker(&line.text);
        if is_item || is_layout(&line.text) {
            paragraphs.push(std::mem::take(&mut current));
        }
        if !is_layout(&line.text) {
            current.push(line, content);
        }
    }
    paragraphs.push(current);

    let mut clauses = Vec::new();
    for paragraph in &paragraphs {
        clauses.extend(reader.read(&paragraph.text).into_iter().map(|reading| Clause {
            pinned: false,
            text: reading.text,
            place: paragraph.place(reading.offset, file),
            meaning: reading.meaning,
        }));
    }
    clauses
}

impl Clause {
    /// Reads sentences that come from no file.
    pub fn read(text: &str) -> Vec<Self> {
        Self::read_with(text, &Phrases::default())
    }

    pub fn read_with(text: &str, phrases: &Phrases) -> Vec<Self> {
        let line = |(index, text): (usize, &str)| Line { number: index + 1, text: text.to_owned() };
        clauses(
            &plain_spaces(text).lines().enumerate().map(line).collect::<Vec<_>>(),
            Path::new(""),
            &mut Reader::with(phrases),
        )
    }
}
