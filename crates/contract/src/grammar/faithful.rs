//! Whether sentences that someone proposes may stand for a clause which the grammar cannot read.
//!
//! This cannot prove a reading right. It rules out the ways of swapping a claim for whatever is true now.

use super::parser::Parser;
use super::tables::NUMBERS;
use super::tokenizer::tokenize;
use super::tokens::{Kind, Token};
use super::words::{BOUNDING, CLAIMING, NEGATING, SUBORDINATING, Word};
use crate::matching::{Claim, is_currency, occurs};
use crate::placeholders;
use crate::sentence::{
    Action, Check, Comparison, JsonTest, Operator, PageAction, PageCheck, Polarity, Sentence, Simulation,
};

fn is_among(token: &Token, words: &str) -> bool {
    words.split('|').any(|word| word == token.folded)
}

/// Whether the clause may assert something. In `click the row that is red`, the `is` only describes.
pub(crate) fn is_claim(clause: &str) -> bool {
    let tokens = tokenize(clause);
    let mut is_describing = false;
    tokens.iter().any(|token| {
        is_describing = is_among(token, SUBORDINATING) || (is_describing && token.kind != Kind::Mark);
        let (verbs, copulas) = CLAIMING;
        is_among(token, verbs) || (is_among(token, copulas) && !is_describing)
    })
}

/// Whether the clause says "verify" of a quote or a figure, which no mere description does.
pub(crate) fn is_explicit_claim(clause: &str) -> bool {
    let tokens = tokenize(clause);
    let is_value =
        |it: &Token| it.kind == Kind::Quoted || it.text.starts_with(|it: char| it.is_numeric() || is_currency(it));
    Parser::new(&tokens).at(Word::Verify) && tokens.iter().any(is_value)
}

/// Why the sentences cannot stand for the clause, if they cannot.
pub(crate) fn objection(clause: &str, sentences: &[Sentence]) -> Option<String> {
    let tokens = tokenize(clause);
    let has = |words| {
        tokens.iter().any(|token| is_among(token, words) || (words == NEGATING && token.folded.ends_with("n't")))
    };
    let checks = || {
        sentences.iter().filter_map(|sentence| if let Sentence::Check(check) = sentence { Some(check) } else { None })
    };
    let is_claim = is_claim(clause);
    if sentences.is_empty() {
        return Some("there is no sentence".to_owned());
    }
    if let Some(sentence) = sentences.iter().find(|sentence| !is_allowed(sentence, is_claim, clause)) {
        let why = if is_claim {
            "a claim may only look, not act"
        } else {
            "the clause claims nothing, and names no such command or call"
        };
        return Some(format!("`{sentence}` does not belong: {why}"));
    }
    if is_claim {
        if checks().next().is_none() {
            return Some("the clause makes a claim, so it needs a sentence that starts with Verify".to_owned());
        }
        let quoted = || tokens.iter().filter(|token| token.kind == Kind::Quoted);
        let mentions = |check: &Check, value: &Token| occurs(&check.to_string(), &value.text, Claim::Present);
        if !has(NEGATING) && checks().any(is_negative) {
            return Some("the clause denies nothing, so no check may".to_owned());
        }
        // `no message is shown` may become a check of the empty state's own words, but not `"Tea" is not listed`.
        if has(NEGATING)
            && !has(BOUNDING)
            && !checks().any(|it| is_negative(it) || is_nothing(it))
            && quoted().any(|value| checks().any(|it| mentions(it, value)))
        {
            return Some("the clause denies something, and no check does".to_owned());
        }
        if !has(BOUNDING) && checks().any(is_bound) {
            return Some("the clause gives no bound, so a check may not use one".to_owned());
        }
    }
    let carriers = sentences.iter().filter(|sentence| !is_claim || matches!(sentence, Sentence::Check(_)));
    let texts: Vec<String> =
        carriers.flat_map(|sentence| sentence.texts().into_iter().chain([sentence.to_string()])).collect();
    let lost = tokens
        .iter()
        .flat_map(values_of)
        .find(|value| !texts.iter().any(|text| occurs(text, value, Claim::Present)))?;
    Some(format!("{lost:?} is in the clause, and must be in {}", if is_claim { "a check" } else { "a sentence" }))
}

/// What a reading has to keep: quoted text, numbers and placeholders.
fn values_of(token: &Token) -> Vec<String> {
    let text = token.text.trim_matches(['(', ')']);
    match token.kind {
        Kind::Quoted if !text.trim().is_empty() => vec![token.text.clone()],
        Kind::Word if text.contains("{{") => placeholders::names(text).map(|name| format!("{{{{{name}}}}}")).collect(),
        Kind::Word if text.contains(char::is_numeric) && !text.ends_with(char::is_alphabetic) => vec![text.to_owned()],
        // "One" is more often a pronoun than a count.
        Kind::Word => NUMBERS
            .iter()
            .position(|word| *word == token.folded)
            .filter(|it| *it != 1)
            .map(|it| it.to_string())
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}

fn is_allowed(sentence: &Sentence, is_claim: bool, clause: &str) -> bool {
    let Sentence::Action(action) = sentence else { return is_claim };
    match action {
        Action::WaitUntil(_, _) | Action::Store { .. } => true,
        Action::Page(PageAction::Hover(_) | PageAction::ScrollTo(_) | PageAction::ScrollToEdge(..)) => true,
        _ if is_claim => false,
        Action::Run(run) => {
            clause.contains(run.command.as_str()) && run.variables.iter().all(|(name, _)| clause.contains(name))
        }
        // A made-up reply could make any later claim true.
        Action::Simulate(Simulation::Answer(requests, _)) => clause.contains(requests.url.as_str()),
        Action::Call(call) => clause.contains(call.url.as_str()),
        _ => true,
    }
}

fn comparison_of(check: &Check) -> Option<&Comparison> {
    match check {
        Check::Value { comparison, .. }
        | Check::Json { test: JsonTest::Length(comparison), .. }
        | Check::Page(PageCheck::Compare { comparison, .. }) => Some(comparison),
        Check::Effect(effect) => effect.comparison(),
        _ => None,
    }
}

fn is_negative(check: &Check) -> bool {
    check.polarity() == Polarity::Denial
}

fn is_nothing(check: &Check) -> bool {
    comparison_of(check).is_some_and(|it| it.operator == Operator::Equals && matches!(&*it.value, "" | "0"))
}

fn is_bound(check: &Check) -> bool {
    use Operator::*;
    // "At least 1" is how to say that something is there.
    comparison_of(check)
        .is_some_and(|it| matches!(it.operator, Greater | Less | AtMost) || (it.operator == AtLeast && it.value != "1"))
}
