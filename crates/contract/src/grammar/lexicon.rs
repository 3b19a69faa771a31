//! An index of `words` by first word. Each token is looked up once, so that trying a rule costs next to nothing.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::tables;
use super::words::{VERBS, Word};

/// The known phrases that start with one word.
#[derive(Debug)]
pub(super) struct Entry {
    /// Indexed by [`Word`].
    pub of_words: Vec<Vec<Phrase>>,
    /// The phrases of tables, each with the list of phrases in its row.
    pub of_tables: Vec<(&'static str, Phrase)>,
    pub words: Vec<Word>,
    pub may_start_verb: bool,
}

#[derive(Debug)]
pub(super) struct Phrase {
    pub takes_article: bool,
    /// What follows the first word.
    pub rest: Vec<&'static str>,
}

static BY_FIRST_WORD: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let mut index = HashMap::new();
    let of_words = Word::ALL.iter().map(|word| (word.phrases(), Some(*word)));
    for (list, word) in of_words.chain(tables::table_lists().map(|list| (list, None))) {
        for phrase in list.split('|') {
            let after_article = phrase.strip_prefix("the ");
            let mut parts = after_article.unwrap_or(phrase).split(' ');
            let entry = index.entry(parts.next().unwrap_or_default()).or_insert_with(Entry::new);
            let phrase = Phrase { takes_article: after_article.is_some(), rest: parts.collect() };
            match word {
                Some(word) => entry.add(word, phrase),
                None => entry.of_tables.push((list, phrase)),
            }
        }
    }
    index
});

impl Entry {
    fn new() -> Self {
        Self { of_words: Vec::new(), of_tables: Vec::new(), words: Vec::new(), may_start_verb: false }
    }

    fn add(&mut self, word: Word, phrase: Phrase) {
        // Words arrive in the order of their indexes.
        self.of_words.resize_with(word as usize + 1, Vec::new);
        self.of_words[word as usize].push(phrase);
        self.words.push(word);
        self.words.dedup();
        self.may_start_verb |= VERBS.contains(&word);
    }

    pub(super) fn starts(&self, word: Word) -> bool {
        (word as usize) < self.of_words.len() && !self.of_words[word as usize].is_empty()
    }
}

pub(super) fn entry(word: &str) -> Option<&'static Entry> {
    BY_FIRST_WORD.get(word)
}
