//! A cursor over the tokens of one clause. Rules are functions of it that return `None` when they do not fit.

use super::lookup::{longest, longest_of, starts_with_any};
use super::memory::{BLANK, Memory};
use super::tables::{CLICKS, NUMBERS, Table};
use super::tokens::{Kind, Token};
use super::words::{VERBS, Word};

pub(super) type Rule<T> = fn(&mut Parser) -> Option<T>;

#[derive(Clone)]
pub(super) struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    memory: &'a Memory,
    /// How many tokens from the start made a sentence, which is where a clause with no reading went wrong.
    understood: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(tokens: &'a [Token]) -> Self {
        Self::remembering(tokens, &BLANK)
    }

    pub(super) fn remembering(tokens: &'a [Token], memory: &'a Memory) -> Self {
        Self { tokens, at: 0, memory, understood: 0 }
    }

    /// A parser for a part of the clause.
    pub(super) fn over(&self, tokens: &'a [Token]) -> Self {
        Self::remembering(tokens, self.memory)
    }

    pub(super) fn memory(&self) -> &'a Memory {
        self.memory
    }

    pub(super) fn taken(&self) -> &'a [Token] {
        &self.tokens[..self.at]
    }

    pub(super) fn has_taken_any(&self, words: &[Word]) -> bool {
        words.iter().any(|word| Parser::new(self.taken()).holds(*word))
    }

    /// Whether the word is anywhere in the rest.
    pub(super) fn holds(&self, word: Word) -> bool {
        (self.at..self.tokens.len()).any(|at| longest(&self.tokens[at..], word).is_some())
    }

    /// One or more items, joined by commas and "and".
    pub(super) fn series<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![self.attempt(&mut item)?];
        while let Some(next) = self.attempt(|p| p.expect(Word::And).and_then(|()| item(p))) {
            items.push(next);
        }
        Some(items)
    }

    pub(super) fn at_end_of_claim(&self) -> bool {
        self.at_end() || self.at(Word::AndOrBut)
    }

    pub(super) fn skip_fillers(&mut self) {
        self.advance(self.fillers());
    }

    pub(super) fn understood(&self) -> usize {
        self.understood
    }

    pub(super) fn rest(&self) -> &'a [Token] {
        &self.tokens[self.at..]
    }

    /// Whether this word is among those taken so far.
    pub(super) fn has_taken(&self, word: &str) -> bool {
        self.tokens[..self.at].iter().any(|token| token.folded == word)
    }

    pub(super) fn advance(&mut self, count: usize) {
        self.at = (self.at + count).min(self.tokens.len());
    }

    /// Runs a rule, and goes back to where it started if it does not fit.
    pub(super) fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = rule(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    /// Runs a rule that must reach the end of the clause.
    pub(super) fn whole<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.complete(rule, Self::at_end)
    }

    /// Runs a rule for a sentence, after which the clause must be where `ends` says.
    pub(super) fn complete<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Option<T>,
        ends: fn(&Self) -> bool,
    ) -> Option<T> {
        self.attempt(|p| {
            let found = rule(p)?;
            p.understood = p.understood.max(p.at);
            ends(p).then_some(found)
        })
    }

    pub(super) fn at_end(&self) -> bool {
        self.fillers() == self.rest().len()
    }

    pub(super) fn at(&self, word: Word) -> bool {
        self.longest(word).is_some()
    }

    pub(super) fn at_any(&self, words: &[Word]) -> bool {
        starts_with_any(self.ahead(), words)
    }

    pub(super) fn at_verb(&self) -> bool {
        let may = matches!(self.ahead(), [Token { entry: Some(entry), .. }, ..] if entry.may_start_verb);
        (may && self.at_any(VERBS)) || longest_of(self.ahead(), CLICKS).is_some()
    }

    /// Takes the word if it is next.
    pub(super) fn eat(&mut self, word: Word) -> bool {
        self.longest(word).map(|length| self.advance(length)).is_some()
    }

    pub(super) fn expect(&mut self, word: Word) -> Option<()> {
        self.eat(word).then_some(())
    }

    /// Takes either of two opposite words, and says whether it was the first.
    pub(super) fn either(&mut self, yes: Word, no: Word) -> Option<bool> {
        // The negative first, since "is not" starts with "is".
        if self.eat(no) { Some(false) } else { self.eat(yes).then_some(true) }
    }

    /// Takes the longest phrase of a table.
    pub(super) fn choose<T: Copy>(&mut self, table: Table<T>) -> Option<T> {
        let (length, value) = longest_of(self.ahead(), table)?;
        self.advance(self.fillers() + length);
        Some(value)
    }

    /// Takes the next token if it is of this kind and `read` makes something of it.
    pub(super) fn take<T>(&mut self, kind: Kind, read: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        let skipped = self.fillers();
        let found = self.rest().get(skipped).filter(|token| token.kind == kind).and_then(read)?;
        self.advance(skipped + 1);
        Some(found)
    }

    pub(super) fn quoted(&mut self) -> Option<String> {
        self.take(Kind::Quoted, |token| Some(token.text.clone()))
    }

    /// A quote with something in it. Every page "shows" the empty text.
    pub(super) fn name(&mut self) -> Option<String> {
        self.take(Kind::Quoted, |token| (!token.text.trim().is_empty()).then(|| token.text.clone()))
    }

    /// An unquoted word that `fits`. One with a stray quote in it never does.
    pub(super) fn word(&mut self, fits: impl FnOnce(&str) -> bool) -> Option<String> {
        self.take(Kind::Word, |token| (!has_stray_quote(token) && fits(&token.text)).then(|| token.text.clone()))
    }

    /// The rest, without leading fillers.
    fn ahead(&self) -> &'a [Token] {
        let mut rest = self.tokens.split_at(self.at).1;
        while let [Token { is_filler: true, .. }, after @ ..] = rest {
            rest = after;
        }
        rest
    }

    fn fillers(&self) -> usize {
        self.tokens.len() - self.at - self.ahead().len()
    }

    fn longest(&self, word: Word) -> Option<usize> {
        let ahead = self.ahead();
        let length = longest(ahead, word)?;
        let is_a_name = length == 1 && ahead[0].folded == "a" && !ahead[0].is_article;
        (!is_a_name).then_some(self.fillers() + length)
    }
}

pub(super) fn has_stray_quote(token: &Token) -> bool {
    token.kind == Kind::Word
        && (token.text.contains(['"', '“', '”', '`', '„', '«', '»']) || token.text.starts_with(['\'', '‘', '’', '*']))
}

pub(super) fn whole_number(p: &mut Parser) -> Option<usize> {
    p.take(Kind::Word, |token| NUMBERS.iter().position(|word| *word == token.folded).or(token.text.parse().ok()))
}
