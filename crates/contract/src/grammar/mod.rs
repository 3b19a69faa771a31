//! Reads English into sentences: text to tokens, tokens to clauses, and each clause to a meaning.
//!
//! A clause is understood whole or not at all. Another way to say a known sentence is a row of `paraphrases.txt`. A
//! new kind of sentence has its words in `words`, and a rule in the module for its kind. Both get a row in
//! `tests/readings.txt`.

mod actions;
mod checks;
mod claims;
mod clauses;
mod conditions;
mod contents;
mod described;
mod editing;
mod elements;
mod entry;
mod faithful;
mod goals;
mod keys;
mod learning;
mod lexicon;
mod looks;
mod lookup;
mod memory;
mod names;
mod notes;
mod outside;
mod paraphrases;
mod parser;
mod phrases;
mod qualifiers;
mod quantities;
mod shape;
mod simulations;
mod suggestions;
mod sums;
mod tables;
mod targets;
mod time;
mod tokenizer;
mod tokens;
mod words;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use crate::Meaning;
use crate::sentence::{Action, Check, ClickKind, Name, PageAction, PageCheck, Role, Sentence, Target};
use clauses::Piece;
use elenchos_base::text::single_spaced;
pub(crate) use faithful::{is_claim, is_explicit_claim, objection};
use memory::{LastAction, Memory};
use parser::Parser;
pub use phrases::Phrases;
pub(crate) use phrases::{Heading, Phrase};
pub(crate) use tokenizer::{as_block, json_length, without_blocks};
use tokens::Kind;
use tokens::Token;
use words::Word;

/// No sentence is this long, and the limit keeps the parser's recursion and backtracking small.
const MAX_TOKENS: usize = 150;

/// How long a state or value must last to be "still" so.
const STILL: Duration = Duration::from_secs(1);

/// A clause, and the byte of the paragraph at which it starts.
pub(crate) struct Reading {
    pub offset: usize,
    pub text: String,
    pub meaning: Meaning,
}

/// The most clauses that one phrase may look like.
const LONGEST_PHRASE: usize = 6;

static NO_PHRASES: Phrases = Phrases(Vec::new());

/// What earlier clauses leave for later ones. One reader goes through one test.
#[derive(Debug, Clone)]
pub(crate) struct Reader<'a> {
    phrases: &'a Phrases,
    /// The indexes of the phrases that were read.
    pub used: BTreeSet<usize>,
    /// The names of the variables that are in force.
    pub variables: Rc<BTreeSet<String>>,
    /// From `In the header, …`; lasts to the end of that sentence.
    scope: Option<Target>,
    /// Whether an action has been read since the scope was named.
    acted: bool,
    /// The last clause, in the same sentence, opened a menu.
    is_in_menu: bool,
    memory: Memory,
}

impl Default for Reader<'_> {
    fn default() -> Self {
        Self::with(&NO_PHRASES)
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn with(phrases: &'a Phrases) -> Self {
        let (used, variables, memory) = Default::default();
        Self { phrases, used, variables, scope: None, acted: false, is_in_menu: false, memory }
    }

    /// Reads a paragraph or list item, whose line breaks are still in it.
    pub(crate) fn read(&mut self, paragraph: &str) -> Vec<Reading> {
        let tokens = tokenizer::tokenize(paragraph);
        let is_whole = |tokens: &[Token]| {
            self.is_phrase(tokens)
                || paraphrases::read(self, &self.memory.with_placeholders(tokens)).is_some_and(|(it, _)| !it.is_empty())
        };
        let pieces = self.with_phrases_whole(&tokens, &clauses::split(&tokens, is_whole));
        let read = |Piece { tokens, starts_sentence }| {
            if starts_sentence {
                (self.scope, self.is_in_menu) = (None, false);
                self.memory.last_action.take_if(|last| *last == LastAction::Click);
            }
            let (start, end) = (tokens.first()?.span.start, tokens.last()?.span.end);
            let text = without_blocks(&single_spaced(&paragraph[start..end]));
            Some(Reading { offset: start, text, meaning: self.meaning(tokens) })
        };
        pieces.into_iter().filter_map(read).collect()
    }

    /// Joins the pieces that are one phrase with an "and" or a comma in it.
    fn with_phrases_whole<'t>(&self, tokens: &'t [Token], mut pieces: &[Piece<'t>]) -> Vec<Piece<'t>> {
        let index = |token: &Token| tokens.partition_point(|it| it.span.start < token.span.start);
        let mut joined = Vec::new();
        while let [first, ..] = pieces {
            let whole =
                |count: usize| Some(&tokens[index(first.tokens.first()?)..=index(pieces[count - 1].tokens.last()?)]);
            let mut longer =
                (2..=pieces.len().min(LONGEST_PHRASE)).rev().filter_map(|count| Some((count, whole(count)?)));
            let (count, tokens) = longer.find(|(_, tokens)| self.is_phrase(tokens)).unwrap_or((1, first.tokens));
            joined.push(Piece { tokens, starts_sentence: first.starts_sentence });
            pieces = &pieces[count..];
        }
        joined
    }

    fn is_phrase(&self, tokens: &[Token]) -> bool {
        self.phrase(tokens).is_some()
    }

    fn phrase(&self, tokens: &[Token]) -> Option<Result<(usize, Vec<Sentence>), String>> {
        if self.phrases.0.is_empty() || tokens.len() > MAX_TOKENS {
            return None;
        }
        let tokens: Vec<Token> = tokens.iter().filter(|it| it.kind != Kind::CriterionTag).cloned().collect();
        let mut rest = Parser::new(&tokens);
        while rest.eat(Word::Opening) || rest.eat(Word::Comma) || rest.eat(Word::Given) {}
        self.phrases.expand(&tokens).or_else(|| self.phrases.expand(rest.rest())).filter(|_| !is_core(&tokens))
    }

    fn meaning(&mut self, tokens: &[Token]) -> Meaning {
        let read = match self.phrase(tokens) {
            _ if tokens.len() > MAX_TOKENS => Err(Some("it is too long to be one instruction".to_owned())),
            Some(Ok(_)) if self.scope.is_some() => {
                Err(Some("a phrase cannot be confined to a part of the page".to_owned()))
            }
            Some(expansion) => expansion.map_err(Some).map(|(index, sentences)| {
                self.used.insert(index);
                self.memory.learn(&sentences);
                sentences
            }),
            None if notes::is_note(tokens) => {
                self.memory.learn(&[]);
                Ok(Vec::new())
            }
            None => match paraphrases::read(self, &self.memory.with_placeholders(tokens)) {
                Some((sentences, after)) => {
                    *self = after;
                    Ok(sentences)
                }
                None => Err(self.clone().by_the_rules(tokens).err().flatten()),
            },
        };
        match read {
            Ok(sentences) if sentences.is_empty() => Meaning::Note,
            Ok(sentences) => Meaning::Read(sentences),
            Err(why) => {
                let meaning = suggestions::unread(
                    why,
                    &self.memory.with_placeholders(&tokens[..tokens.len().min(MAX_TOKENS)]),
                    &self.memory,
                );
                self.memory.learn(&[]);
                meaning
            }
        }
    }

    /// Reads a clause as it stands, and remembers it. The error is the reason, where a rule fitted and is not safe.
    fn by_the_rules(&mut self, tokens: &[Token]) -> Result<Vec<Sentence>, Option<String>> {
        let tokens = self.memory.with_placeholders(tokens);
        let (scope, mut sentences) = parse(&mut Parser::remembering(&tokens, &self.memory)).ok_or(None)?;
        described::look_up(&mut sentences, [&self.variables, &self.memory.stored])?;
        let whole = Parser::new(&tokens);
        if (scope.is_some() || self.scope.is_some()) && (whole.holds(Word::It) || whole.holds(Word::Its)) {
            return Err(Some("`it` may be the scope or something in it; name it".into()));
        }
        if let Some(name) = sentences.iter().find_map(|sentence| self.stored_name_as_text(sentence)) {
            return Err(Some(format!(
                "\"{name}\" may be that word or the stored value; write {{{{{name}}}}} for the value"
            )));
        }
        let is_in_menu = std::mem::take(&mut self.is_in_menu);
        match &mut sentences[..] {
            // A menu is often drawn far from the part that holds its button.
            [Sentence::Action(Action::Page(PageAction::Click(_, entry)))]
                if is_in_menu && names::label(entry).is_some() && entry.scope.is_none() =>
            {
                entry.role = Some(Role::MenuItem)
            }
            [Sentence::Action(Action::Page(PageAction::Click(..)))] => {
                self.is_in_menu = tokens.last().is_some_and(|last| last.folded == "menu") && !whole.holds(Word::From);
                self.apply_scope(&mut sentences, scope)?;
            }
            _ => self.apply_scope(&mut sentences, scope)?,
        }
        if whole.holds(Word::Still) || whole.holds(Word::Remains) {
            sentences = lasting(sentences);
        }
        self.memory.learn(&sentences);
        Ok(sentences)
    }

    fn stored_name_as_text<'s>(&self, sentence: &'s Sentence) -> Option<&'s str> {
        match sentence {
            Sentence::Check(Check::Page(PageCheck::Text { text, .. })) if self.memory.stored.contains(text) => {
                Some(text)
            }
            _ => None,
        }
    }

    fn apply_scope(&mut self, sentences: &mut [Sentence], named_here: Option<Target>) -> Result<(), String> {
        let inherited = named_here.is_none();
        if !inherited {
            (self.scope, self.acted) = (named_here, false);
        }
        let Some(scope) = &self.scope else { return Ok(()) };
        for sentence in sentences {
            let applies = match sentence {
                Sentence::Action(Action::Page(
                    PageAction::Type { target: target @ None, .. }
                    | PageAction::Edit { target: target @ None, .. }
                    | PageAction::Press { target: target @ None, .. },
                )) if matches!(scope.role, Some(Role::Field | Role::Editor)) => {
                    *target = Some(scope.clone());
                    true
                }
                Sentence::Action(Action::Page(action)) if scope.role == Some(Role::Dropdown) => {
                    let PageAction::Click(ClickKind::Single, Target { name: Some(Name::Quoted(option)), .. }) = action
                    else {
                        return Err(format!("only an option can be chosen in {scope}"));
                    };
                    *action = PageAction::Select { options: vec![option.clone()], target: scope.clone() };
                    true
                }
                _ => sentence.narrow_to(scope),
            };
            let is_check = matches!(sentence, Sentence::Check(_) | Sentence::Action(Action::WaitUntil(..)));
            if !applies && !inherited {
                return Err(format!("nothing in it can be looked for in {scope}"));
            }
            // What an action causes may show anywhere. Either guess could give the wrong verdict.
            if applies && is_check && self.acted {
                return Err(format!("it may or may not mean \"in {scope}\"; make it a sentence of its own"));
            }
            self.acted |= !is_check;
        }
        Ok(())
    }
}

/// Whether a clause is a sentence as Elenchos itself writes it.
fn is_core(tokens: &[Token]) -> bool {
    let words = |tokens: &[Token]| tokens.iter().filter(|it| !it.is_article).map(phrases::word).collect::<Vec<_>>();
    parse(&mut Parser::new(tokens)).is_some_and(|(_, sentences)| match &sentences[..] {
        [sentence] => words(&tokenizer::tokenize(&sentence.to_string())) == words(tokens),
        _ => false,
    })
}

/// The scope that a clause starts with, and its sentences.
fn parse(p: &mut Parser) -> Option<(Option<Target>, Vec<Sentence>)> {
    while p.eat(Word::Opening) {
        p.eat(Word::Comma);
    }
    let scope = p.attempt(targets::leading_scope);
    let sentences = (time::with_limit(p, checks::verification))
        .or_else(|| checks::verification(p))
        .or_else(|| actions::action(p))
        .or_else(|| conditions::conditional(p))?;
    Some((scope, sentences))
}

/// "Still" of a state or a value: it holds now, and again a moment later. Presence has its own "still".
fn lasting(mut sentences: Vec<Sentence>) -> Vec<Sentence> {
    let is_momentary = |it: &&Sentence| {
        matches!(it, Sentence::Check(Check::Page(PageCheck::State { .. } | PageCheck::Compare { .. })))
    };
    let again: Vec<Sentence> = sentences.iter().filter(is_momentary).cloned().collect();
    if !again.is_empty() {
        sentences.push(Sentence::Action(Action::Wait(STILL)));
        sentences.extend(again);
    }
    sentences
}
