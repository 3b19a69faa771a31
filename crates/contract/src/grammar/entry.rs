//! The shapes of sentences that fill in fields and make choices.

use super::names::{self, capitalised, is_identified, joined, name_length};
use super::parser::{Parser, Rule};
use super::quantities::is_figure;
use super::targets::{control, plain_target, target};
use super::tokens::{Kind, Token};
use super::words::Word;
use crate::sentence::{ClickKind, Name, PageAction, Role, Target};

pub(super) const RULES: &[Rule<Vec<PageAction>>] =
    &[type_into, fill, set, slide, select_suggestion, select, select_by_label];

/// `Type "Ada" into Name and "Oslo" into City`.
fn type_into(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Type)?;
    p.eat(Word::Exactly);
    let into_a_field = |p: &mut Parser| {
        let text = value(p)?;
        p.eat(Word::Exactly);
        // In `Enter First Name as John`, the field comes first.
        let is_named_after =
            (p.taken().last().is_some_and(is_surely_a_value) || p.holds(Word::Article)) && p.eat(Word::As);
        (is_named_after || p.eat(Word::Into) || p.eat(Word::For)).then_some(())?;
        Some(put(text, field(p)?))
    };
    p.attempt(|p| p.series(into_a_field)).or_else(|| {
        let is_literal = !p.at(Word::Value) && p.clone().word(|word| !is_figure(word)).is_none();
        let text = p.attempt(value).filter(|_| is_literal)?;
        Some(vec![PageAction::Type { text, target: None }])
    })
}

/// `Fill in the form with Name "Ada", City "Oslo"`, `Enter the password "x"`, `Replace "Amount" with 100`.
fn fill(p: &mut Parser) -> Option<Vec<PageAction>> {
    (p.eat(Word::Fill) || p.eat(Word::Type)).then_some(())?;
    let form = p.attempt(|p| {
        let form = plain_target(p).filter(|form| form.role == Some(Role::Form))?;
        (p.eat(Word::With) | p.eat(Word::Colon)).then_some(form)
    });
    p.eat(Word::Colon);
    p.series(|p| {
        let (mut target, text) = p.attempt(field_with_value).or_else(|| label_then_value(p))?;
        form.iter().filter(|form| form.name.is_some()).for_each(|form| target.narrow_to(form));
        Some(put(text, target))
    })
}

fn field_with_value(p: &mut Parser) -> Option<(Target, String)> {
    let is_replacing = p.has_taken("replace");
    let target = field(p)?;
    // In `Enter John as First Name`, nothing says which is the field.
    let is_either_way = p.at(Word::As) && target.role.is_none() && !p.rest().get(1).is_some_and(is_surely_a_value);
    let is_joined = p.eat(Word::With) || (!is_either_way && p.eat(Word::Assigned));
    // `Replace "Tea" with "Milk"` may be about a field's content.
    let is_clear = (is_joined || p.clone().quoted().is_some()) && (!is_replacing || target.role.is_some());
    Some((target, value(p).filter(|_| is_clear)?))
}

/// `Email ada@example.com`, `quantity 2`.
fn label_then_value(p: &mut Parser) -> Option<(Target, String)> {
    p.eat(Word::Article);
    let words = &p.rest()[..name_length(p.rest())];
    let (last, label) = words.split_last().filter(|(last, _)| is_literal(&last.text))?;
    // `Enter 4242 4242` and `Type Room 12` are values.
    let is_label = !label.iter().any(|word| is_literal(&word.text)) && (p.has_taken("fill") || p.has_taken("the"));
    let target = Parser::new(label).whole(field).filter(|_| is_label)?;
    p.advance(words.len());
    Some((target, last.text.clone()))
}

fn set(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Set)?;
    p.series(|p| {
        let target = field(p).filter(|target| !names::ends_in(target, Word::Unseen) || p.has_taken("title"))?;
        p.expect(Word::To)?;
        // `Change "Tea" to "Milk"` renames something, and `Set Alerts to On` is about a switch.
        let is_amount = p.clone().word(is_figure).is_some();
        let renames = target.role.is_none() && is_identified(&target) && !p.has_taken("set") && !is_amount;
        (!renames && !p.at(Word::Switched)).then_some(())?;
        Some(put(value(p)?, target))
    })
}

/// `Drag the "Volume" slider to 70`.
fn slide(p: &mut Parser) -> Option<Vec<PageAction>> {
    (p.eat(Word::Move) || p.eat(Word::Drag)).then_some(())?;
    let target = target(p).filter(|target| target.role == Some(Role::Slider))?;
    p.expect(Word::To)?;
    Some(vec![put(value(p)?, target)])
}

/// `Choose "Germany" from the suggestions`.
fn select_suggestion(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Select)?;
    let name = Some(Name::Quoted(value(p)?));
    p.expect(Word::From)?;
    p.expect(Word::Suggestions)?;
    Some(vec![PageAction::Click(ClickKind::Single, Target { name, role: Some(Role::Option), ..Target::default() })])
}

fn put(text: String, target: Target) -> PageAction {
    match target.role {
        Some(Role::Dropdown) => PageAction::Select { options: vec![text], target },
        _ => PageAction::Type { text, target: Some(target) },
    }
}

fn select(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Select)?;
    let from_a_list = |p: &mut Parser| {
        let _ = p.eat(Word::Option) || p.eat(Word::Article);
        let options = p.attempt(|p| p.series(Parser::name)).or_else(|| Some(vec![value(p)?]))?;
        p.eat(Word::Option);
        // In `Select Role as "Admin"`, the field comes first.
        let is_quoted = p.taken().last().is_some_and(|last| last.kind == Kind::Quoted);
        (p.eat(Word::From)
            || (is_quoted && p.eat(Word::As))
            || (p.at(Word::As) && p.holds(Word::Article) && p.eat(Word::As))
            || p.eat(Word::For))
        .then_some(())?;
        Some(PageAction::Select { options, target: target(p).filter(takes_options)? })
    };
    p.attempt(|p| p.series(from_a_list)).or_else(|| {
        let target = control(p).filter(is_identified)?;
        Some(vec![match target.role {
            Some(Role::Radio | Role::Checkbox | Role::Switch) => PageAction::SetChecked { target, checked: true },
            // `Select the text "Tea"` marks it.
            _ if p.has_taken("text") || target.scope.as_deref().is_some_and(takes_options) => return None,
            _ => PageAction::Click(ClickKind::Single, target),
        }])
    })
}

/// `Choose Size "Large"`.
fn select_by_label(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Select)?;
    p.series(|p| {
        let target = plain_target(p).filter(|target| takes_options(target) && !names::ends_in(target, Word::Record))?;
        p.eat(Word::Assigned);
        Some(PageAction::Select { options: vec![p.name()?], target })
    })
}

fn takes_options(target: &Target) -> bool {
    matches!(target.role, None | Some(Role::Dropdown | Role::Field | Role::List | Role::Menu))
}

fn is_surely_a_value(token: &Token) -> bool {
    token.kind == Kind::Quoted || is_literal(&token.text)
}

fn is_literal(word: &str) -> bool {
    // A script without capitals cannot be an English description.
    let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
    is_figure(word) || word.contains('@') || word.starts_with(is_caseless)
}

/// What is typed or chosen. An unquoted `something` or `password` describes a value, so it is not taken for one.
pub(super) fn value(p: &mut Parser) -> Option<String> {
    let introduced = |p: &mut Parser| {
        (p.eat(Word::Text) || p.eat(Word::Value)).then_some(())?;
        p.quoted().or_else(|| p.word(is_literal))
    };
    // `Type Buy milk into …`: the capital and the word after it mark both ends.
    let phrase = |p: &mut Parser| {
        let words = &p.rest()[..name_length(p.rest())];
        p.advance(words.len());
        let is_marked = words.first()?.is_capitalised() && (p.at(Word::Into) || p.at(Word::From));
        let is_text = Parser::new(&words[1..]).at_end() || words.last()?.folded != "option";
        (is_marked && is_text && names::bare(words).is_some()).then(|| joined(words))
    };
    (p.quoted())
        .or_else(|| p.attempt(introduced))
        .or_else(|| p.attempt(phrase))
        .or_else(|| p.word(is_literal))
        .or_else(|| p.attempt(capitalised))
}

pub(super) fn field(p: &mut Parser) -> Option<Target> {
    let is_field = |target: &Target| target.role.is_none_or(|role| role == Role::Cell || role.holds_a_value());
    p.attempt(|p| target(p).filter(|target| target.role.is_some()).filter(is_field))
        .or_else(|| plain_target(p).filter(is_field))
}
