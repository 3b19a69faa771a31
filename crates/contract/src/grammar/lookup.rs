//! Which known phrase a run of tokens starts with.

use super::lexicon::Phrase;
use super::tables::Table;
use super::tokens::Token;
use super::words::Word;

/// How many tokens the word's longest phrase takes from the start.
pub(super) fn longest(tokens: &[Token], word: Word) -> Option<usize> {
    let [first, rest @ ..] = tokens else { return None };
    match (first.is_article, longest_from(tokens, word, false)) {
        (true, None) => longest_from(rest, word, true).map(|length| length + 1),
        (_, length) => length,
    }
}

fn longest_from(tokens: &[Token], word: Word, after_article: bool) -> Option<usize> {
    let [Token { entry: Some(entry), .. }, rest @ ..] = tokens else { return None };
    if !entry.starts(word) {
        return None;
    }
    let mut best = None;
    for phrase in &entry.of_words[word as usize] {
        if let Some(length) = phrase.length(rest, after_article) {
            best = best.max(Some(length));
        }
    }
    best
}

/// Whether the tokens start with any of the words.
pub(super) fn starts_with_any(tokens: &[Token], words: &[Word]) -> bool {
    match tokens {
        [Token { is_article: true, .. }, ..] => words.iter().any(|word| longest(tokens, *word).is_some()),
        [Token { entry: Some(entry), .. }, ..] => {
            entry.words.iter().any(|word| is_among(*word, words) && longest(tokens, *word).is_some())
        }
        _ => false,
    }
}

fn is_among(word: Word, mut words: &[Word]) -> bool {
    while let [first, rest @ ..] = words {
        if *first as usize == word as usize {
            return true;
        }
        words = rest;
    }
    false
}

/// The length and the value of the table's longest phrase that the tokens start with.
pub(super) fn longest_of<T: Copy>(tokens: &[Token], table: Table<T>) -> Option<(usize, T)> {
    let skipped = usize::from(tokens.first()?.is_article);
    let [Token { entry: Some(entry), .. }, rest @ ..] = &tokens[skipped..] else { return None };
    let mut best = None;
    for (list, phrase) in &entry.of_tables {
        if let Some(length) = phrase.length(rest, skipped > 0).map(|length| length + skipped)
            && best.is_none_or(|(longest, _)| length > longest)
            && let Some((_, value)) = table.iter().find(|row| row.0 == *list)
        {
            best = Some((length, *value));
        }
    }
    best
}

impl Phrase {
    /// How many tokens the phrase takes, counting its first word, which `rest` follows.
    fn length(&self, rest: &[Token], after_article: bool) -> Option<usize> {
        if after_article && !self.takes_article {
            return None;
        }
        let mut at = 0;
        for word in &self.rest {
            match rest.get(at) {
                next if *word == "the" => at += usize::from(next.is_some_and(|token| token.is_article)),
                Some(next) if next.folded == *word => at += 1,
                _ => return None,
            }
        }
        Some(at + 1)
    }
}
