//! Cuts a source's text into headings, paragraphs, items and rows, apart from its code and comments.

use std::ops::Range;

use super::foreign;
use super::reasons::Reason;
use super::wording::{self, step_word};

const GHERKIN_FENCES: [&str; 3] = ["gherkin", "feature", "cucumber"];
/// The most words in a line that counts as a heading without any markup.
const LONGEST_BARE_HEADING: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Heading(usize),
    Paragraph,
    Item {
        indent: usize,
        is_checkbox: bool,
    },
    Row,
    /// Gherkin in another language than English.
    Feature,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub shape: Shape,
    /// The block's place in the text, without its bullet, number or `#`.
    pub range: Range<usize>,
}

/// The shape that a line starts, and the length of its marks.
fn opening(line: &str, indent: usize) -> Option<(Shape, usize)> {
    if line.starts_with('|') {
        return Some((Shape::Row, 0));
    }
    let (first, rest) = line.split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    if first.len() <= 6 && first.bytes().all(|it| it == b'#') {
        return Some((Shape::Heading(first.len()), line.len() - rest.len()));
    }
    let is_number = first.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
    let ticked = ["[ ] ", "[x] ", "[X] "].iter().find_map(|mark| rest.strip_prefix(mark));
    let shape = Shape::Item { indent, is_checkbox: ticked.is_some() };
    (is_number || matches!(first, "-" | "*" | "+" | "•")).then(|| (shape, line.len() - ticked.unwrap_or(rest).len()))
}

fn is_rule(line: &str, marks: &str) -> bool {
    line.len() >= 3 && line.chars().all(|it| marks.contains(it))
}

pub fn is_header_rule(line: &str) -> bool {
    line.contains('|') && is_rule(line.trim(), "|-: ")
}

fn after_front_matter(text: &str) -> usize {
    let has_key = |rest: &&str| rest.lines().next().is_some_and(|line| line.contains(':'));
    text.strip_prefix("---\n").filter(has_key).and_then(|rest| rest.find("\n---\n")).map_or(0, |end| end + 9)
}

/// Where the code ends that a fence opens, in the `rest` of the text. One that is never closed ends at a blank line.
fn end_of_code(rest: &str, fence: &str) -> usize {
    let lines = rest.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    let mut fences = lines.filter(|(_, line)| line.trim_start_matches(['>', ' ', '\t']).starts_with(fence));
    // What looks like its end may open the next piece of code.
    let closing = fences.next().filter(|(at, line)| {
        let has_language = line.contains(char::is_alphanumeric);
        let opens_the_next = rest[..*at].contains("\n\n## ") && fences.count() % 2 == 1;
        !(has_language || opens_the_next)
    });
    closing.map(|(at, line)| at + line.len()).or_else(|| rest.find("\n\n")).unwrap_or(0)
}

/// The blocks, and the ranges that hold no prose.
pub fn of(text: &str) -> (Vec<Block>, Vec<(Range<usize>, Reason)>) {
    if foreign::parse(text).is_some() {
        return (vec![Block { shape: Shape::Feature, range: 0..text.len() }], Vec::new());
    }
    let mut meaningful = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '@']));
    let is_feature_file = meaningful.next().is_some_and(|line| line.starts_with("Feature:"));
    let (mut blocks, mut at, mut is_open) = (Vec::<Block>::new(), after_front_matter(text), false);
    let mut skipped = Vec::from_iter((at > 0).then_some((0..at, Reason::AboutDocument)));
    // Where the lines end that are being skipped, and those of Gherkin that are being read.
    let (mut skip_until, mut gherkin_until) = (0, 0);
    for whole in text[at..].split_inclusive('\n') {
        let unquoted = whole.trim_start_matches(|it: char| it == '>' || it.is_whitespace());
        let (line, indent) = (unquoted.trim_end(), whole.len() - unquoted.len());
        let (start, end) = (at + indent, at + indent + line.len());
        let was_open = std::mem::take(&mut is_open);
        at += whole.len();
        let is_gherkin = is_feature_file || start < gherkin_until;
        let fence = &line[..line.len() - line.trim_start_matches(['`', '~', '"']).len()];
        let is_fence =
            ["```", "~~~", "\"\"\""].iter().any(|it| fence.starts_with(it)) && !line[fence.len()..].contains('`');
        match blocks.last_mut() {
            _ if start < skip_until => {}
            _ if is_fence && at == gherkin_until => {}
            _ if is_fence && GHERKIN_FENCES.contains(&line[fence.len()..].trim()) => {
                gherkin_until = at + end_of_code(&text[at..], fence);
                let inner = text[at..gherkin_until].trim_end().trim_end_matches(['`', '~']);
                if foreign::parse(inner).is_some() {
                    blocks.push(Block { shape: Shape::Feature, range: at..at + inner.len() });
                    skip_until = gherkin_until;
                }
            }
            // A step's doc string is a part of what it promises.
            Some(step) if is_fence && is_gherkin => {
                skip_until = at + end_of_code(&text[at..], fence);
                step.range.end = text[..skip_until].trim_end().len();
            }
            _ if is_fence && !fence.starts_with('"') => {
                skip_until = at + end_of_code(&text[at..], fence);
                skipped.push((start..text[..skip_until].trim_end().len(), Reason::Code));
            }
            _ if line.starts_with("<!--") => {
                let close = text[start..].split("\n<!--").next().and_then(|rest| rest.find("-->"));
                let after = close.map_or(end, |close| start + close + 3);
                skipped.push((start..after, Reason::Comment));
                // Text may follow on the comment's last line.
                let rest = text[after..].lines().next().unwrap_or_default();
                let prose = after + rest.len() - rest.trim_start().len()..after + rest.trim_end().len();
                blocks.extend((!prose.is_empty()).then_some(Block { shape: Shape::Paragraph, range: prose }));
                skip_until = after;
            }
            Some(above)
                if was_open && above.shape == Shape::Paragraph && (is_rule(line, "=") || is_rule(line, "-")) =>
            {
                above.shape = Shape::Heading(if line.starts_with('=') { 1 } else { 2 })
            }
            // The line under a header that has no outer bars.
            Some(above) if was_open && is_header_rule(line) => above.shape = Shape::Row,
            _ if line.is_empty() || is_rule(line, "|-:*_= ") || is_gherkin && line.starts_with(['#', '@']) => {}
            last => {
                let is_row = last.as_ref().is_some_and(|it| it.shape == Shape::Row) && line.contains(" | ");
                let opened = opening(line, indent).or(is_row.then_some((Shape::Row, 0)));
                let plain = wording::plain(line);
                let stands_alone = wording::gherkin_title(&plain).is_some() || wording::is_label(line);
                match (opened, last) {
                    (None, Some(last)) if was_open && !stands_alone && step_word(&plain).is_none() => {
                        last.range.end = end
                    }
                    _ => {
                        let (shape, marks) = opened.unwrap_or((Shape::Paragraph, 0));
                        blocks.push(Block { shape, range: start + marks..end });
                    }
                }
                is_open = !stands_alone && !matches!(opened, Some((Shape::Heading(_) | Shape::Row, _)));
            }
        }
    }
    if !is_feature_file && !blocks.iter().any(|block| matches!(block.shape, Shape::Heading(2..))) {
        mark_bare_headings(text, &mut blocks);
    }
    (blocks, skipped)
}

/// In plain text, a heading is a short line after a blank one that is no sentence.
fn mark_bare_headings(text: &str, blocks: &mut [Block]) {
    let mut seen = 0;
    for block in blocks.iter_mut().filter(|block| block.shape == Shape::Paragraph) {
        let (before, line) =
            (&text[seen..block.range.start], text[block.range.clone()].lines().next().unwrap_or_default());
        let plain = wording::plain(line);
        let is_apart = block.range.start == 0 || before.trim_end_matches(' ').ends_with("\n\n");
        seen = block.range.start;
        if is_apart
            && line.len() == block.range.len()
            && plain.split(' ').count() <= LONGEST_BARE_HEADING
            && !plain.contains([':', '=', '<'])
            && plain.ends_with(char::is_alphanumeric)
            && !wording::is_promise(&plain)
            && !wording::is_acceptance(&plain)
            && step_word(&plain).is_none()
            && wording::story(&plain).is_none()
            && wording::topic(&plain) != wording::Topic::Part
        {
            block.shape = Shape::Heading(2);
        }
    }
}

pub fn sentences(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let content = &text[block.clone()];
    let (mut sentences, mut start, mut is_quoted, mut is_struck) = (Vec::new(), 0, false, false);
    for (at, character) in content.char_indices() {
        is_quoted ^= matches!(character, '"' | '“' | '”' | '`');
        let end = at + character.len_utf8();
        is_struck ^= character == '~' && content[..at].ends_with('~');
        let ends_sentence = || match character {
            '.' | '!' | '?' => true,
            // The full stop may stand inside a quote, a bracket or emphasis.
            '~' | '*' | '"' | '”' | ')' => {
                content[..at].trim_end_matches(['~', '*']).ends_with(['.', '!', '?'])
                    && content[end..].trim_start().starts_with(char::is_uppercase)
            }
            _ => false,
        };
        let is_stop = content[end..].starts_with(char::is_whitespace) && !is_struck && ends_sentence();
        let is_abbreviation = || ["e.g.", "i.e.", " vs.", " approx."].iter().any(|it| content[..end].ends_with(it));
        if end == content.len() || character == '。' || is_stop && !is_quoted && !is_abbreviation() {
            sentences.push(block.start + start..block.start + end);
            start = content.len() - content[end..].trim_start().len();
        }
    }
    sentences
}

pub fn cells(row: &str) -> Vec<String> {
    cells_as_written(row).iter().map(|cell| wording::plain(cell)).collect()
}

pub fn cells_as_written(row: &str) -> Vec<String> {
    let row = row.replace("\\|", "\0");
    let inner = row.strip_prefix('|').unwrap_or(&row);
    inner.strip_suffix('|').unwrap_or(inner).split('|').map(|cell| cell.replace('\0', "|")).collect()
}
