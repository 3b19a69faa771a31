//! The shapes of sentences that change a part of a text, or mark one.

use super::entry::{field, value};
use super::names::is_definite;
use super::parser::{Parser, Rule};
use super::targets::scope;
use super::words::Word;
use crate::sentence::{Edit, Keys, Modifier, PageAction, Role, Target};

pub(super) const RULES: &[Rule<Vec<PageAction>>] = &[append, paste, replace_all, replace_part, select_text, select_all];

/// The field after a joint, or with no joint the focused one.
fn destination(p: &mut Parser, joint: Word) -> Option<Option<Target>> {
    if p.eat(joint) { field(p).map(Some) } else { Some(None) }
}

/// `Append "!" to the "Title" field`, `Type "!" at the end of the editor`.
fn append(p: &mut Parser) -> Option<Vec<PageAction>> {
    let is_appending = p.eat(Word::Append);
    (is_appending || p.eat(Word::Type) || p.eat(Word::Add)).then_some(())?;
    let text = value(p)?;
    let target = if p.at(Word::AtTheEnd) {
        destination(p, Word::AtTheEnd)?.filter(|field| is_appending || is_definite(field)).map(Some)?
    } else {
        destination(p, Word::Into).filter(|_| is_appending)?
    };
    Some(vec![PageAction::Edit { edit: Edit::Append, text, target }])
}

fn paste(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Paste)?;
    let text = value(p)?;
    Some(vec![PageAction::Edit { edit: Edit::Paste, text, target: destination(p, Word::Into)? }])
}

/// `Replace the text with "Tea"`, `Replace the content of the editor with "Tea"`.
fn replace_all(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Replace)?;
    p.expect(Word::Content)?;
    let target = destination(p, if p.at(Word::Of) { Word::Of } else { Word::In })?;
    p.expect(Word::With)?;
    Some(vec![PageAction::Edit { edit: Edit::Replace, text: value(p)?, target }])
}

/// `Replace "Tea" with "Milk" in the editor`, `Replace the word "Tea" with "Milk"`.
fn replace_part(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Replace)?;
    let is_a_passage = p.eat(Word::Passage);
    let old = p.name()?;
    let earlier = p.attempt(scope);
    p.expect(Word::With)?;
    let text = p.name()?;
    let scope = earlier.or_else(|| p.attempt(scope));
    let is_in_a_field = scope.as_ref().is_some_and(|it| matches!(it.role, Some(Role::Field | Role::Editor)));
    let actions = vec![PageAction::SelectText { text: old, scope }, PageAction::Type { text, target: None }];
    (is_a_passage || is_in_a_field).then_some(actions)
}

/// `Select the word "world"`, `Highlight "world" in the editor`.
fn select_text(p: &mut Parser) -> Option<Vec<PageAction>> {
    let is_highlighting = p.eat(Word::Highlight);
    (is_highlighting || p.eat(Word::Select)).then_some(())?;
    let is_a_passage = p.eat(Word::Passage);
    let (text, scope) = (p.name()?, p.attempt(scope));
    let is_in_an_editor = scope.as_ref().is_some_and(|it| it.role == Some(Role::Editor));
    (is_highlighting || is_a_passage || is_in_an_editor).then(|| vec![PageAction::SelectText { text, scope }])
}

/// `Select all the text in the editor`.
fn select_all(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Select)?;
    p.expect(Word::Content)?;
    let target = destination(p, Word::In)?.filter(is_definite)?;
    let keys = Keys { modifiers: vec![Modifier::Control], key: "a".into() };
    Some(vec![PageAction::Press { keys, target: Some(target) }])
}
