//! Where a name without quotes ends, and whether it is a name at all or only a description.

use super::lookup::{longest, starts_with_any};
use super::parser::{Parser, has_stray_quote};
use super::tables::{ROLES, STATES};
use super::tokenizer::tokenize;
use super::tokens::{Kind, Token};
use super::words::{CLAIM_VERBS, JOINTS, Word};
use crate::placeholders;
use crate::sentence::{Name, Role, Target};

/// Longer runs of unquoted words describe something; they do not name it.
const MAX_NAME_WORDS: usize = 6;

pub(super) fn named(text: String) -> Target {
    Target { name: Some(Name::Quoted(text)), ..Target::default() }
}

pub(super) fn containing(role: Role, text: String) -> Target {
    Target { role: Some(role), containing: Some(text), ..Target::default() }
}

/// Whether it says what kind of element it is.
pub(super) fn is_definite(target: &Target) -> bool {
    target.role.is_some() || matches!(target.name, Some(Name::TestId(_) | Name::Selector(_)))
}

/// Has quotes or a role word. `an error` describes something, and must not be met by the word "error".
pub(super) fn is_identified(target: &Target) -> bool {
    target.role.is_some() || !matches!(target.name, Some(Name::Bare(_)))
}

pub(super) fn is_record(target: &Target) -> bool {
    matches!(target.role, Some(Role::Row | Role::Item | Role::Card))
}

/// The name of a target that has no more to it than a name and a scope.
pub(super) fn label(target: &Target) -> Option<&str> {
    match target {
        Target {
            name: Some(Name::Quoted(name) | Name::Bare(name)),
            role: None,
            position: None,
            containing: None,
            ..
        } => Some(name),
        _ => None,
    }
}

/// Whether the target's name has no quotes, and ends in this word.
pub(super) fn ends_in(target: &Target, word: Word) -> bool {
    let Some(Name::Bare(name)) = &target.name else { return false };
    let tokens = tokenize(name);
    (0..tokens.len()).any(|at| longest(&tokens[at..], word) == Some(tokens.len() - at))
}

pub(super) fn joined(words: &[Token]) -> String {
    words.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub(super) fn bare(words: &[Token]) -> Option<Name> {
    let text = joined(words);
    let is_all = |word: Word| longest(words, word) == Some(words.len());
    let describes = |at: usize| !words[at].is_capitalised() && longest(&words[at..], Word::Vague).is_some();
    if [Word::Page, Word::Element, Word::Text].into_iter().any(is_all) || (0..words.len()).any(describes) {
        return None;
    }
    // In `button Add new`, the first word is no part of the name.
    if matches!(words, [role, name, ..] if matches!(&*role.text, "button" | "link" | "tab" | "menu" | "field" | "checkbox" | "dropdown") && name.is_capitalised())
    {
        return None;
    }
    // Markdown's line breaks are no part of a name.
    if text.contains("<br>") || text.ends_with('\\') {
        return None;
    }
    match words.len() {
        1 if placeholders::is_one(&text) => Some(Name::Quoted(text)),
        1..=MAX_NAME_WORDS => Some(Name::Bare(text)),
        _ => None,
    }
}

/// Whether the words say only what kind of thing something is: `recipe`, `search results`, but not `overdue tasks`.
pub(super) fn is_noun(words: &[Token]) -> bool {
    let [before @ .., last] = words else { return false };
    let is_plain = last.text.chars().all(|c| c.is_lowercase() || c == '-')
        && name_length(words) == words.len()
        && bare(words).is_some();
    let is_other = [Word::Unseen, Word::Uncounted, Word::Unnamed].iter().any(|it| it.has(&last.text))
        && !Word::Thing.has(&last.text);
    is_plain
        && !is_other
        && split_role(words).is_none()
        && (before.is_empty()
            || (words.len() == 2 && words.iter().all(|it| Word::Thing.has(it.text.trim_end_matches('s')))))
}

/// `New York`, `SHIPPED`: words that their capitals mark as a text.
pub(super) fn capitalised(p: &mut Parser) -> Option<String> {
    p.skip_fillers();
    let rest = p.rest();
    let is_part = |at: &usize| rest[*at].is_capitalised() && (*at == 0 || !rest[*at].starts_line);
    let words = &rest[..(0..name_length(rest)).take_while(is_part).count()];
    bare(words)?;
    p.advance(words.len());
    Some(joined(words))
}

/// The words before the role that ends them.
pub(super) fn split_role(words: &[Token]) -> Option<(&[Token], Role)> {
    (0..words.len()).find_map(|at| Some((&words[..at], Parser::new(&words[at..]).whole(|p| p.choose(ROLES))?)))
}

/// How many tokens from the start could be part of an unquoted name.
pub(super) fn name_length(tokens: &[Token]) -> usize {
    let mut at = 0;
    while let Some(token) = tokens.get(at).filter(|token| token.kind == Kind::Word && at <= MAX_NAME_WORDS + 2) {
        match longest(&tokens[at..], Word::Compound) {
            Some(length) => at += length,
            None if has_stray_quote(token) || ends_name(&tokens[..at], &tokens[at..]) => break,
            None => at += 1,
        }
    }
    at
}

fn ends_name(name: &[Token], rest: &[Token]) -> bool {
    let token = &rest[0];
    let is = |words: &[Word]| starts_with_any(rest, words);
    if token.text.contains(['(', ')', '[', ']'])
        || matches!(&*token.text, "-" | "–" | "—" | "=" | ">" | "->" | "→" | "»")
    {
        return true;
    }
    if token.entry.is_none() || (token.is_title_case() && is(&[Word::Quantifier, Word::AlsoNoun, Word::Filler])) {
        return false;
    }
    let is_grammar = (is(JOINTS) && token.folded != "a")
        || token.is_article
        || is(CLAIM_VERBS)
        || is(&[Word::Reserved, Word::Filler, Word::Pronoun, Word::Quantifier]);
    let mut next = Parser::new(rest);
    let goes_on = !token.is_capitalised()
        && (next.at_verb() || next.at_any(&[Word::Open, Word::AllShow]) || next.clone().choose(STATES).is_some())
        && next.choose(ROLES).is_none();
    is_grammar || (goes_on && split_role(name).is_some())
}

/// `Add to cart button`: the role at its end shows that the small words belong to the name.
pub(super) fn jointed_name_length(tokens: &[Token]) -> Option<usize> {
    let first = name_length(tokens);
    let second = first + longest(&tokens[first..], Word::NameJoint)?;
    if first == 0 || split_role(&tokens[..first]).is_some() {
        return None;
    }
    let end = second + name_length(&tokens[second..]);
    let (_, role) = split_role(&tokens[second..end])?;
    matches!(role, Role::Button | Role::Link | Role::Checkbox | Role::Field | Role::Heading).then_some(end)
}
