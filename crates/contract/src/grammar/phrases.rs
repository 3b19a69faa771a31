//! The sentences that a project defines for itself.

use elenchos_base::Place;

use super::is_core;
use super::names::joined;
use super::tokenizer::tokenize;
use super::tokens::{Kind, Token};
use crate::placeholders;
use crate::sentence::{Action, Check, PageAction, Sentence};

/// The most words that a value without quotes may have.
const LONGEST_VALUE: usize = 6;
const MAX_PARAMETERS: usize = 6;

/// The phrases that are in force for a test.
#[derive(Debug, Default)]
pub struct Phrases(pub(crate) Vec<Phrase>);

#[derive(Debug)]
pub(crate) struct Phrase {
    pub heading: Heading,
    pub place: Place,
    /// With a placeholder for each parameter.
    pub sentences: Vec<Sentence>,
}

#[derive(Debug, Clone)]
pub(crate) struct Heading {
    pub text: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Word(String),
    Parameter(String),
}

pub(super) fn word(token: &Token) -> String {
    if token.kind == Kind::Quoted { format!("\"{}", token.text) } else { token.folded.clone() }
}

impl Heading {
    /// Fails with what is wrong with it.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let mut tokens = tokenize(text);
        tokens.pop_if(|last| last.kind == Kind::Stop);
        let part = |token: &Token| match placeholders::names(&token.text).next() {
            _ if token.kind == Kind::Stop => Err("is more than one sentence"),
            Some(name) if placeholders::is_one(&token.text) => Ok(Part::Parameter(name.to_owned())),
            Some(_) => Err("has a parameter inside a word or a quote"),
            None => Ok(Part::Word(word(token))),
        };
        let heading = Self { text: text.to_owned(), parts: tokens.iter().map(part).collect::<Result<_, _>>()? };
        let is_taken = |sample| is_core(&tokenize(&heading.with(sample)));
        match heading.parts.iter().filter(|part| matches!(part, Part::Parameter(_))).count() {
            count if count == heading.parts.len() => Err("has no words of its own"),
            count if count > MAX_PARAMETERS => Err("has more than six parameters"),
            _ if ["\"x\"", "/x", "1"].into_iter().any(is_taken) => Err("is a core sentence, which keeps its meaning"),
            _ => Ok(heading),
        }
    }

    fn with(&self, value: &str) -> String {
        let show = |part: &Part| match part {
            Part::Word(word) if word.starts_with('"') => format!("{word}\""),
            Part::Word(word) => word.clone(),
            Part::Parameter(_) => value.to_owned(),
        };
        self.parts.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    /// Whether the two differ only in the names of their parameters.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.with("{{}}") == other.with("{{}}")
    }
}

/// The values that make `tokens` fit, if any do.
fn arguments(parts: &[Part], tokens: &[Token]) -> Option<Vec<(String, String)>> {
    match parts.split_first() {
        None => tokens.is_empty().then(Vec::new),
        Some((Part::Word(own), later)) => {
            tokens.split_first().filter(|(first, _)| word(first) == *own).and_then(|(_, rest)| arguments(later, rest))
        }
        Some((Part::Parameter(name), later)) => {
            let is_plain =
                |token: &&Token| token.kind == Kind::Word && !matches!(&*token.folded, "and" | "then" | "not" | "with");
            let longest = if tokens.first()?.kind == Kind::Quoted {
                1
            } else {
                tokens.iter().take(LONGEST_VALUE).take_while(is_plain).count()
            };
            (1..=longest).find_map(|length| {
                let mut found = arguments(later, &tokens[length..])?;
                found.push((name.clone(), joined(&tokens[..length])));
                Some(found)
            })
        }
    }
}

impl Phrases {
    /// The headings, as they were written.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|phrase| phrase.heading.text.as_str())
    }

    /// The index and the sentences of the phrase that the tokens are. Of several, one with more words of its own wins.
    pub(super) fn expand(&self, tokens: &[Token]) -> Option<Result<(usize, Vec<Sentence>), String>> {
        let fitting = self
            .0
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it, arguments(&it.heading.parts, tokens)?)));
        let mut fitting: Vec<_> = fitting.collect();
        let own_words = |phrase: &Phrase| phrase.heading.parts.iter().filter(|it| matches!(it, Part::Word(_))).count();
        fitting.sort_by_key(|(_, phrase, _)| own_words(phrase));
        let (index, phrase, arguments) = fitting.pop()?;
        if let Some((_, other, _)) = fitting.last().filter(|(_, other, _)| own_words(other) == own_words(phrase)) {
            return Some(Err(format!("it fits the phrases at {} and {}", other.place, phrase.place)));
        }
        Some(Ok((
            index,
            phrase.sentences.iter().map(|sentence| with_arguments(sentence.clone(), &arguments)).collect(),
        )))
    }
}

/// In a command, a query, an address or a body, an argument must stay one value, as that of a variable does.
fn with_arguments(mut sentence: Sentence, arguments: &[(String, String)]) -> Sentence {
    let is_code = matches!(
        sentence,
        Sentence::Action(Action::Run(_) | Action::Call(_) | Action::Simulate(_) | Action::Page(PageAction::GoTo(_)))
    ) || matches!(sentence.check(), Some(Check::Effect(effect)) if effect.query().is_some());
    sentence.fill(&mut |text| {
        let is_whole = placeholders::is_one(text);
        let value = |name: &str| match arguments.iter().find(|(own, _)| own == name) {
            Some((_, value)) if is_code && !is_whole => Some(placeholders::as_values(value)),
            Some((_, value)) => Some(value.clone()),
            None => Some(format!("{{{{{name}}}}}")),
        };
        if let Ok(filled) = placeholders::expand(text, value) {
            *text = filled;
        }
    });
    sentence
}
