//! Reads English into sentences: text to tokens, tokens to clauses, and each clause to a meaning.
//!
//! A clause is understood whole or not at all. To add a shape, put its words in `words`, a rule in the module
//! for its kind of sentence, and a row in `tests/readings.txt`.

mod actions;
mod checks;
mod claims;
mod clauses;
mod conditions;
mod contents;
mod editing;
mod elements;
mod entry;
mod faithful;
mod goals;
mod keys;
mod learning;
mod lexicon;
mod memory;
mod names;
mod notes;
mod parser;
mod phrases;
mod qualifiers;
mod quantities;
mod suggestions;
mod targets;
mod time;
mod tokenizer;
mod tokens;
mod words;

use std::time::Duration;

use crate::Meaning;
use crate::sentence::{Action, Check, ClickKind, Name, PageAction, PageCheck, Role, Sentence, Target};
use clauses::Piece;
use elenchos_base::text::single_spaced;
pub(crate) use faithful::{is_claim, is_explicit_claim, objection};
use memory::Memory;
use parser::Parser;
pub(crate) use tokenizer::json_length;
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

/// What earlier clauses leave for later ones. One reader goes through one test.
#[derive(Debug, Default)]
pub(crate) struct Reader {
    /// From `In the header, …`; lasts to the end of that sentence.
    scope: Option<Target>,
    /// Whether an action has been read since the scope was named.
    acted: bool,
    memory: Memory,
}

impl Reader {
    /// Reads a paragraph or list item, whose line breaks are still in it.
    pub(crate) fn read(&mut self, paragraph: &str) -> Vec<Reading> {
        let tokens = tokenizer::tokenize(paragraph);
        let is_whole = |tokens: &[Token]| {
            let tokens = self.memory.with_placeholders(tokens);
            parse(&mut Parser::remembering(&tokens, &self.memory)).is_some()
        };
        let pieces = clauses::split(&tokens, is_whole);
        let read = |Piece { tokens, starts_sentence }| {
            if starts_sentence {
                self.scope = None;
            }
            let (start, end) = (tokens.first()?.span.start, tokens.last()?.span.end);
            let text = single_spaced(&paragraph[start..end]);
            let meaning = self.meaning(tokens);
            self.memory.learn(if let Meaning::Read(sentences) = &meaning { sentences } else { &[] });
            Some(Reading { offset: start, text, meaning })
        };
        pieces.into_iter().filter_map(read).collect()
    }

    fn meaning(&mut self, tokens: &[Token]) -> Meaning {
        if tokens.len() > MAX_TOKENS {
            return suggestions::unread("it is too long to be one instruction".into(), &tokens[..MAX_TOKENS]);
        }
        if notes::is_note(tokens) {
            return Meaning::Note;
        }
        let tokens = self.memory.with_placeholders(tokens);
        let mut parser = Parser::remembering(&tokens, &self.memory);
        let Some((scope, mut sentences)) = parse(&mut parser) else {
            return suggestions::unread(suggestions::why(&tokens, parser.understood()), &tokens);
        };
        let whole = Parser::new(&tokens);
        if (scope.is_some() || self.scope.is_some()) && (whole.holds(Word::It) || whole.holds(Word::Its)) {
            return suggestions::unread("`it` may be the scope or something in it; name it".into(), &tokens);
        }
        if let Some(name) = sentences.iter().find_map(|sentence| self.stored_name_as_text(sentence)) {
            let why = format!("\"{name}\" may be that word or the stored value; write {{{{{name}}}}} for the value");
            return suggestions::unread(why, &tokens);
        }
        match self.apply_scope(&mut sentences, scope) {
            Ok(()) if whole.holds(Word::Still) || whole.holds(Word::Remains) => Meaning::Read(lasting(sentences)),
            Ok(()) => Meaning::Read(sentences),
            Err(why) => suggestions::unread(why, &tokens),
        }
    }

    fn stored_name_as_text<'a>(&self, sentence: &'a Sentence) -> Option<&'a str> {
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
