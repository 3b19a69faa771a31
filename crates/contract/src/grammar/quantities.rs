//! Things that can be read off a page, the values that they are compared with, and the comparisons.

use super::memory::It;
use super::names::{capitalised, ends_in, is_definite, is_identified, is_noun, joined, label, name_length};
use super::parser::{Parser, whole_number};
use super::sums;
use super::tables::{BOUNDS, METHODS, STATES, STORAGE};
use super::targets::{counted, owner, scope, target};
use super::words::Word;
use crate::matching::pattern;
use crate::placeholders;
use crate::sentence::{Comparison, Operator, Quantity, Target};

pub(super) fn quantity(p: &mut Parser) -> Option<Quantity> {
    [sum, next_to, labelled_value, content, attribute, count, stored, page_property]
        .iter()
        .find_map(|rule| p.attempt(rule))
}

/// A quantity, or an element or label that stands for its content: `the heading`, `the order number`, `it`.
pub(super) fn readable(p: &mut Parser) -> Option<Quantity> {
    if let (true, Some(It::Value { quantity, .. })) = (p.at(Word::It), &p.memory().it) {
        return p.expect(Word::It).map(|()| quantity.clone());
    }
    p.complete(quantity, |p| p.at_end() || p.at_any(&[Word::As, Word::Into])).or_else(|| {
        let is_quote = p.clone().quoted().is_some();
        let target = target(p)?;
        let has_text = p.eat(Word::Text);
        match target.role {
            Some(role) if role.holds_a_value() => Some(Quantity::Value(target)),
            _ if is_definite(&target) => Some(Quantity::Text(target)),
            // `Store "Tea" as drink` may mean those very letters.
            _ => next_to_label(&target).filter(|_| !is_quote && !has_text && !p.has_taken("it")),
        }
    })
}

/// The value that goes with a target that is only a label.
pub(super) fn next_to_label(target: &Target) -> Option<Quantity> {
    let label = label(target).filter(|label| !ends_in(target, Word::Unseen) && !is_figure(label))?;
    Some(Quantity::NextTo { label: label.to_owned(), scope: target.scope.as_deref().cloned() })
}

fn sum(p: &mut Parser) -> Option<Quantity> {
    p.expect(Word::SumOf)?;
    sums::column(p).map(|(column, scope)| Quantity::Sum { column, scope })
}

fn next_to(p: &mut Parser) -> Option<Quantity> {
    p.expect(Word::Amount)?;
    (p.eat(Word::NextTo) || p.eat(Word::For) || p.eat(Word::Under)).then_some(())?;
    p.eat(Word::Article);
    let label = p.name().or_else(|| capitalised(p))?;
    p.eat(Word::Caption);
    Some(Quantity::NextTo { label, scope: p.attempt(scope) })
}

/// `the "Total" value`.
fn labelled_value(p: &mut Parser) -> Option<Quantity> {
    p.eat(Word::Article);
    let label = p.name().or_else(|| capitalised(p))?;
    p.expect(Word::Value)?;
    Some(Quantity::NextTo { label, scope: p.attempt(scope) })
}

/// `the "href" attribute`, `attribute data-state`, `placeholder`.
pub(super) fn attribute_name(p: &mut Parser) -> Option<String> {
    p.eat(Word::Article);
    let is_announced = p.eat(Word::Attribute);
    let name = p.name().or_else(|| p.word(|word| word.chars().all(|c| c.is_ascii_lowercase() || c == '-')))?;
    let is_known = Word::KnownAttribute.has(&name) || name.starts_with("data-") || name.starts_with("aria-");
    (is_announced || p.eat(Word::Attribute) || is_known).then_some(name)
}

fn content(p: &mut Parser) -> Option<Quantity> {
    let is_its = p.eat(Word::Its);
    let is_text = p.either(Word::Text, Word::Value)?;
    let target = if is_its {
        owner(p)?
    } else {
        p.eat(Word::Visible);
        (p.eat(Word::Of) || p.eat(Word::From)).then(|| target(p))??
    };
    if !is_identified(&target) {
        return next_to_label(&target).filter(|_| !is_text);
    }
    Some(if is_text { Quantity::Text(target) } else { Quantity::Value(target) })
}

fn attribute(p: &mut Parser) -> Option<Quantity> {
    if p.eat(Word::Its) {
        return Some(Quantity::Attribute { name: attribute_name(p)?, target: owner(p)? });
    }
    p.attempt(|p| p.expect(Word::Value).and_then(|()| p.expect(Word::Of)));
    let name = attribute_name(p)?;
    (p.eat(Word::Of) || p.eat(Word::From) || p.eat(Word::Upon)).then_some(())?;
    Some(Quantity::Attribute { name, target: target(p).filter(is_identified)? })
}

fn count(p: &mut Parser) -> Option<Quantity> {
    p.expect(Word::NumberOf)?;
    p.attempt(counted).map(Quantity::Count).or_else(|| {
        let words = &p.rest()[..name_length(p.rest())];
        p.advance(words.len());
        is_noun(words).then(|| Quantity::Things { noun: joined(words), scope: p.attempt(scope) })
    })
}

fn stored(p: &mut Parser) -> Option<Quantity> {
    if p.eat(Word::Cookie) {
        return p.name().map(Quantity::Cookie);
    }
    let name_first = |p: &mut Parser| {
        p.eat(Word::Article);
        p.name().filter(|_| p.eat(Word::Cookie))
    };
    if let Some(name) = p.attempt(name_first) {
        return Some(Quantity::Cookie(name));
    }
    let area = p.choose(STORAGE)?;
    p.eat(Word::StorageKey);
    Some(Quantity::Storage(area, p.name()?))
}

fn page_property(p: &mut Parser) -> Option<Quantity> {
    if p.eat(Word::Clipboard) {
        return Some(Quantity::Clipboard);
    }
    if p.eat(Word::Download) {
        return Some(Quantity::Download);
    }
    Some(if p.either(Word::Url, Word::Title)? { Quantity::Url } else { Quantity::Title })
}

/// `is "Shop"`, `is at least 3`, `does not contain "x"`, `is empty`.
pub(super) fn comparison(p: &mut Parser) -> Option<Comparison> {
    p.eat(Word::Still);
    if let Some(affirmed) = p.either(Word::Matches, Word::MatchesNot) {
        return matched_with(p, affirmed);
    }
    let operator =
        if let Some(affirmed) = p.eat(Word::Remains).then_some(true).or_else(|| p.either(Word::Is, Word::IsNot)) {
            if affirmed {
                p.eat(Word::Still);
            }
            let plain = if affirmed { Operator::Equals } else { Operator::Differs };
            if p.eat(Word::Empty) {
                return Some(Comparison { operator: plain, value: String::new(), bare: false });
            }
            match p.choose(BOUNDS) {
                None | Some(Operator::Equals) => plain,
                Some(bound) => affirmed.then_some(bound)?,
            }
        } else if let Some(affirmed) = p.either(Word::Equals, Word::EqualsNot) {
            if affirmed { Operator::Equals } else { Operator::Differs }
        } else if let Some(affirmed) = p.either(Word::Contains, Word::ContainsNot) {
            if affirmed { Operator::Contains } else { Operator::Lacks }
        } else if p.either(Word::StartsWith, Word::EndsWith)? {
            Operator::StartsWith
        } else {
            Operator::EndsWith
        };
    compared_with(p, operator)
}

/// After `matches`, a regular expression is searched for, and any other value is the whole of it.
fn matched_with(p: &mut Parser, affirmed: bool) -> Option<Comparison> {
    let is_announced = p.eat(Word::Pattern);
    let plain = compared_with(p, if affirmed { Operator::Equals } else { Operator::Differs })?;
    let is_pattern = !plain.bare && (is_announced || pattern::is_pattern(&plain.value));
    if placeholders::names(&plain.value).next().is_some() {
        // A variable's value must stay text.
        return (!is_pattern).then_some(plain);
    }
    if plain.bare || (affirmed && !is_pattern) {
        return Some(plain);
    }
    if plain.value.is_empty() || (is_pattern && pattern::compile(&plain.value).is_none()) {
        return None;
    }
    Some(Comparison { operator: if affirmed { Operator::Matches } else { Operator::Mismatches }, ..plain })
}

/// `"Tea"`, `exactly 3`, `at least 1`: a comparison whose verb has been read.
pub(super) fn bounded_value(p: &mut Parser) -> Option<Comparison> {
    let operator = p.choose(BOUNDS).unwrap_or(Operator::Equals);
    compared_with(p, operator)
}

fn compared_with(p: &mut Parser, operator: Operator) -> Option<Comparison> {
    p.eat(Word::Colon);
    let stored = p.attempt(sums::of_numbers).or_else(|| stored_name(p));
    let is_stored = stored.is_some();
    let (value, bare) = match stored.or_else(|| p.quoted()) {
        Some(value) => (value, is_stored),
        None if p.at(Word::Literal) => (p.word(|_| true)?, true),
        None => match p.word(|word| is_figure(word) || word.starts_with('/') || word.contains("://")) {
            Some(figure) => (figure, true),
            None if p.clone().choose(STATES).is_some() || p.at(Word::Empty) => return None,
            None => (capitalised(p)?, false),
        },
    };
    let can_fail = match operator {
        Operator::Equals | Operator::Differs | Operator::Matches | Operator::Mismatches => true,
        Operator::Contains | Operator::Lacks | Operator::StartsWith | Operator::EndsWith => !value.trim().is_empty(),
        Operator::Greater | Operator::Less | Operator::AtLeast | Operator::AtMost => is_figure(&value),
    };
    can_fail.then_some(Comparison { operator, value, bare })
}

/// `total` or `'total'`, after something was stored under that name.
pub(super) fn stored_name(p: &mut Parser) -> Option<String> {
    let stored = &p.memory().stored;
    let name = p.attempt(|p| p.quoted().or_else(|| p.word(|_| true)).filter(|name| stored.contains(name)))?;
    Some(format!("{{{{{name}}}}}"))
}

/// `3`, `at least one`, `no`: the number before the thing that is counted.
pub(super) fn how_many(p: &mut Parser) -> Option<Comparison> {
    let bound = p.choose(BOUNDS);
    let value = if bound.is_none() && p.eat(Word::No) {
        "0".to_owned()
    } else {
        (p.attempt(sums::of_numbers))
            .or_else(|| whole_number(p).map(|number| number.to_string()))
            .or_else(|| p.word(placeholders::is_one))
            .or_else(|| stored_name(p))?
    };
    Some(Comparison { operator: bound.unwrap_or(Operator::Equals), value, bare: true })
}

/// Whether an unquoted word can only be a value: `44`, `$7.50`, `SAVE25`, `{{total}}`.
pub(super) fn is_figure(word: &str) -> bool {
    !word.starts_with(['(', '['])
        && (word.contains(|c: char| c.is_ascii_digit()) || placeholders::names(word).next().is_some())
}

/// A URL or a path, quoted or not. `"Settings"` is neither.
pub(super) fn address(p: &mut Parser) -> Option<String> {
    let fits = |text: &str| {
        let one_word = !text.contains(char::is_whitespace) && !text.starts_with(['(', '[']);
        text.starts_with(['/', '#', '?'])
            || text.starts_with("{{")
            || text.contains("://")
            || (one_word && (text.starts_with("localhost") || text.contains(['.', '/'])))
    };
    let unwrapped = |text: String| match text.strip_prefix('<').and_then(|text| text.strip_suffix('>')) {
        Some(inner) if inner.contains("://") => inner.to_owned(),
        _ => text,
    };
    p.attempt(|p| p.name().filter(|text| fits(text)))
        .or_else(|| p.word(|text| fits(text) && !text.starts_with('[')))
        .map(unwrapped)
}

/// `POST /api/orders`, `a GET request to /api/orders`.
pub(super) fn request(p: &mut Parser) -> Option<(String, String)> {
    p.eat(Word::Article);
    let method = p.word(|word| METHODS.iter().any(|method| method.eq_ignore_ascii_case(word)))?;
    p.eat(Word::Request);
    Some((method.to_uppercase(), address(p)?))
}
