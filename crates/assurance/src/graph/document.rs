//! The text of one version of a source, cut into sentences, so that an edit touches only what quotes that sentence.

use std::collections::HashSet;
use std::ops::Range;

use elenchos_base::sha256_hex;

use super::{Cid, Citation};

const DIGEST_LENGTH: usize = 16;
const SCENARIO_WORDS: [&str; 6] = ["Feature:", "Rule:", "Background:", "Scenario:", "Scenario Outline:", "Example:"];
const STEP_WORDS: [&str; 6] = ["Given ", "When ", "Then ", "And ", "But ", "Examples:"];

pub struct Document {
    pub source_id: String,
    pub cid: Cid,
    pub text: String,
    /// The sentences in order. Each digest covers a sentence and its heading, but not wrapping or numbering.
    passages: Vec<(Range<usize>, String)>,
    digests: HashSet<String>,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(source_id: String, cid: Cid, text: String) -> Self {
        let passages = passages(&text);
        let digests = passages.iter().map(|(_, digest)| digest.clone()).collect();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { source_id, cid, text, passages, digests, line_starts }
    }

    /// Cites a range of the text, or returns `None` if the range touches no sentence.
    pub fn cite(&self, range: Range<usize>) -> Option<Citation> {
        let quote = self.text.get(range.clone())?.to_owned();
        let first = self.passages.partition_point(|(passage, _)| passage.end <= range.start);
        let touched = self.passages[first..].iter().take_while(|(passage, _)| passage.start < range.end);
        let passages: Vec<String> = touched.map(|(_, digest)| digest.clone()).collect();
        let line = |at: usize| self.line_starts.partition_point(|start| *start <= at);
        let anchor = format!("L{}-L{}", line(range.start), line(range.end.saturating_sub(1)));
        let (source_id, source_cid) = (self.source_id.clone(), self.cid.clone());
        (!passages.is_empty() && !quote.trim().is_empty()).then_some(Citation {
            source_id,
            source_cid,
            anchor,
            quote,
            passages,
        })
    }

    /// Cites a quote, or returns `None` if the text does not hold it verbatim.
    pub fn quote(&self, quote: &str) -> Option<Citation> {
        self.text.find(quote).and_then(|start| self.cite(start..start + quote.len()))
    }

    /// Whether a citation of any version of the source holds for this one.
    pub fn upholds(&self, citation: &Citation) -> bool {
        citation.source_cid == self.cid || citation.passages.iter().all(|digest| self.digests.contains(digest))
    }
}

/// The length of a line's bullet or number, with its space, if it starts an item.
fn marker_length(line: &str) -> Option<usize> {
    let (first, rest) = line.split_once(char::is_whitespace)?;
    let is_number =
        first.strip_suffix(['.', ')']).is_some_and(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()));
    (is_number || matches!(first, "-" | "*" | "+" | "•")).then_some(line.len() - rest.len())
}

/// Paragraphs, items, rows and steps, and whether each is a heading.
fn blocks(text: &str) -> Vec<(Range<usize>, bool)> {
    let (mut blocks, mut at, mut is_open): (Vec<(Range<usize>, bool)>, _, _) = (Vec::new(), 0, false);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim();
        let start = at + whole.len() - whole.trim_start().len();
        at += whole.len();
        let starts_with = |words: &[&str]| words.iter().any(|word| line.starts_with(word));
        let (is_heading, marker) = (line.starts_with('#') || starts_with(&SCENARIO_WORDS), marker_length(line));
        let stands_alone = is_heading || line.starts_with('|');
        match blocks.last_mut() {
            _ if line.is_empty() => {}
            Some((block, _)) if is_open && !stands_alone && marker.is_none() && !starts_with(&STEP_WORDS) => {
                block.end = start + line.len()
            }
            _ => blocks.push((start + marker.unwrap_or(0)..start + line.len(), is_heading)),
        }
        is_open = !line.is_empty() && !stands_alone;
    }
    blocks
}

fn passages(text: &str) -> Vec<(Range<usize>, String)> {
    let (mut passages, mut heading) = (Vec::new(), "");
    for (block, is_heading) in blocks(text) {
        let content = &text[block.clone()];
        heading = if is_heading { content } else { heading };
        let (mut start, mut is_quoted) = (0, false);
        for (at, character) in content.char_indices() {
            is_quoted ^= matches!(character, '"' | '“' | '”' | '`');
            let end = at + character.len_utf8();
            let is_stop = matches!(character, '.' | '!' | '?') && content[end..].starts_with(char::is_whitespace)
                || character == '。';
            if end == content.len() || is_stop && !is_quoted && !content.starts_with('|') {
                let words: Vec<&str> =
                    heading.split_whitespace().chain(["\n"]).chain(content[start..end].split_whitespace()).collect();
                passages.push((
                    block.start + start..block.start + end,
                    sha256_hex(words.join(" "))[..DIGEST_LENGTH].to_owned(),
                ));
                start = content.len() - content[end..].trim_start().len();
            }
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(text: &str) -> Document {
        Document::new("page".into(), Cid::of(text), text.into())
    }

    #[test]
    fn a_quote_stands_until_its_own_sentence_changes() {
        let first = document("# Cart\nIt shows a total. It can be emptied.\n\n1. Tea costs 3\n");
        let citations =
            ["It shows a total.", "It can be emptied.", "Tea costs 3"].map(|quote| first.quote(quote).unwrap());
        assert_eq!(citations[2].anchor, "L4-L4");
        let upheld = |text: &str| citations.each_ref().map(|citation| document(text).upholds(citation));
        assert_eq!(
            upheld("# Cart\n\nIt shows\na total.  It can be emptied.\n1. New\n2. Tea costs 3"),
            [true, true, true]
        );
        assert_eq!(upheld("# Cart\nIt shows no total. It can be emptied.\n\n1. Tea costs 30\n"), [false, true, false]);
        assert!(first.quote("It shows a sum.").is_none());
    }
}
