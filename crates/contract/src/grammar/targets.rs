//! Phrases that point at an element.

use elenchos_base::text::straighten_quotes;

use super::memory::It;
use super::names::{
    bare, containing, ends_in, is_definite, is_record, jointed_name_length, label, name_length, named, split_role,
};
use super::parser::{Parser, whole_number};
use super::tables::{ORDINALS, ROLES};
use super::tokens::{Kind, Token};
use super::words::Word;
use crate::sentence::{Name, Position, Role, Target};

/// `the first "Remove" button in the row containing "Tea"`.
pub(super) fn target(p: &mut Parser) -> Option<Target> {
    phrase(p, &[hooked, name_then_role, role_then_name])
}

/// Where a quote that follows is a value, and not the name: `the status "Paid"`.
pub(super) fn plain_target(p: &mut Parser) -> Option<Target> {
    phrase(p, &[hooked, name_then_role])
}

/// What is clicked, which may be called by its looks: `the "Dark mode" switch`.
pub(super) fn control(p: &mut Parser) -> Option<Target> {
    let by_its_looks = |p: &mut Parser| {
        let name = p.name().map(Name::Quoted).or_else(|| {
            let (_, words) = p.rest()[..name_length(p.rest())].split_last()?;
            p.advance(words.len());
            // `Clear filter` is a whole name.
            let is_described = p.has_taken("the") || !words.first()?.text.starts_with(char::is_uppercase);
            bare(words).filter(|_| split_role(words).is_none() && is_described)
        })?;
        p.expect(Word::Control).filter(|()| p.clone().choose(ROLES).is_none())?;
        Some(Target { name: Some(name), ..Target::default() })
    };
    let mut target = phrase(p, &[by_its_looks, hooked, name_then_role, role_then_name])?;
    if target.scope.is_none() && matches!(target.role, None | Some(Role::Button | Role::Link | Role::Checkbox)) {
        target.scope = p.attempt(beside).map(Box::new);
    }
    Some(target)
}

fn phrase(p: &mut Parser, forms: &[super::parser::Rule<Target>]) -> Option<Target> {
    if let Some(earlier) = p.attempt(pronoun) {
        return Some(earlier);
    }
    let owner = if p.eat(Word::Its) { Some(owner(p)?) } else { None };
    let is_indefinite = p.at(Word::Indefinite);
    let has_article = p.eat(Word::Article) || owner.is_some();
    let position = p.attempt(position);
    let mut target = forms.iter().find_map(|form| p.attempt(form)).or_else(|| {
        if position.is_some() && p.clone().word(|word| Word::Record.has(word)).is_some() && name_length(p.rest()) == 1 {
            p.advance(1);
            return Some(Target { role: Some(Role::Item), ..Target::default() });
        }
        // `a product` is any product.
        p.attempt(|p| unquoted(p, has_article || position.is_some()).filter(|it| it.role.is_some() || !is_indefinite))
    })?;
    target.position = position;
    let mut target = finish(p, target)?;
    owner.iter().for_each(|owner| target.narrow_to(owner));
    Some(target)
}

/// `it`, `that row`.
fn pronoun(p: &mut Parser) -> Option<Target> {
    if p.eat(Word::It) {
        let (It::Seen(target) | It::Used(target)) = p.memory().it.as_ref()? else { return None };
        return Some(target.clone());
    }
    p.expect(Word::Same)?;
    let role = p.choose(ROLES).or_else(|| p.eat(Word::Record).then_some(Role::Item))?;
    p.memory().record.clone().filter(|record| record.role == Some(role))
}

/// What "its" stands for: the record or element that the previous clause was about.
pub(super) fn owner(p: &Parser) -> Option<Target> {
    let It::Seen(target) = p.memory().it.as_ref()? else { return None };
    is_definite(target).then(|| target.clone())
}

/// `next to "Tea"`, `for the "Tea" row`: the record that a control belongs to.
fn beside(p: &mut Parser) -> Option<Target> {
    p.expect(Word::Beside)?;
    as_record(target(p)?)
}

fn as_record(target: Target) -> Option<Target> {
    match &target.name {
        Some(Name::Quoted(text)) if label(&target).is_some() => {
            Some(Target { scope: target.scope.clone(), ..containing(Role::Row, text.clone()) })
        }
        _ => is_record(&target).then_some(target),
    }
}

/// `"Remove" buttons`, `rows containing "Tea" in the "Orders" table`: what a count counts.
pub(super) fn counted(p: &mut Parser) -> Option<Target> {
    let target = p.attempt(hooked).or_else(|| {
        let name = p.name().map(Name::Quoted);
        let role = if p.eat(Word::Element) { None } else { Some(plural_role(p)?) };
        Some(Target { name, role, ..Target::default() })
    })?;
    finish(p, target)
}

fn finish(p: &mut Parser, mut target: Target) -> Option<Target> {
    target.containing = p.attempt(|p| {
        let is_unnamed_record = is_record(&target) && target.name.is_none();
        let introduced = p.eat(Word::Containing)
            || (is_unnamed_record && (p.eat(Word::For) || p.eat(Word::With)))
            || (matches!(target.role, Some(Role::Alert | Role::Dialog | Role::Tooltip)) && p.eat(Word::Saying));
        introduced.then(|| p.name().or_else(|| p.word(crate::placeholders::is_one)))?
    });
    // In `the heading containing "Tea" and "Milk"`, the second text may belong to it or stand by itself.
    let mut ahead = p.clone();
    if target.containing.is_some() && ahead.eat(Word::And) && ahead.quoted().is_some() && ahead.at(Word::Is) {
        return None;
    }
    let part_of =
        |p: &mut Parser| scope_after(p, Word::Of).filter(|whole| target.role.is_some() && whole.role.is_some());
    target.scope = p.attempt(scope).or_else(|| p.attempt(part_of)).map(Box::new);
    (target.name.is_some() || target.role.is_some() || target.containing.is_some()).then_some(target)
}

/// `in the "Cart" section`, `in the cart`, `on the "Tea" card`.
pub(super) fn scope(p: &mut Parser) -> Option<Target> {
    (p.attempt(|p| scope_after(p, Word::In)))
        .or_else(|| p.attempt(under))
        .or_else(|| scope_after(p, Word::Upon).filter(|scope| scope.role.is_some()))
}

/// `under "Notebook"`, `under the "Notebook" heading`: the part that it names. Under a field or a button is no part of it.
fn under(p: &mut Parser) -> Option<Target> {
    let part = scope_after(p, Word::Under).filter(|part| matches!(part.name, Some(Name::Quoted(_))))?;
    match part.role {
        Some(Role::Heading) => Some(Target { role: Some(Role::Section), ..part }),
        None | Some(Role::Section | Role::Item | Role::Menu) => Some(part),
        Some(_) => None,
    }
}

pub(super) fn scope_after(p: &mut Parser, joint: Word) -> Option<Target> {
    p.expect(joint)?;
    // `in stock` and `in Spanish` are no places.
    let has_article = p.at(Word::Article) && !p.at(Word::Indefinite);
    target(p).filter(|scope| is_place(scope) && (has_article || super::names::is_identified(scope)))
}

/// Whether something can be looked for in it.
pub(super) fn is_place(target: &Target) -> bool {
    match target.role {
        Some(Role::Tab) => !ends_in(target, Word::New) && target.name.is_some(),
        Some(_) => true,
        None => !ends_in(target, Word::Unseen),
    }
}

/// `In the header, …`, `For "Tea", …`.
pub(super) fn leading_scope(p: &mut Parser) -> Option<Target> {
    let scope = p
        .attempt(scope)
        .or_else(|| p.attempt(beside))
        .or_else(|| p.attempt(|p| scope_after(p, Word::ScopeFirst).filter(is_definite)))
        .or_else(|| scope_after(p, Word::From).filter(is_definite))?;
    (p.eat(Word::Comma) || p.eat(Word::Colon) || p.at_verb()).then_some(scope)
}

fn position(p: &mut Parser) -> Option<Position> {
    let [first, next, ..] = p.rest() else { return None };
    let before_a_name = next.kind == Kind::Word && Parser::new(&p.rest()[1..]).choose(ROLES).is_none();
    // `the Last login field`.
    if p.at(Word::Compound) || (first.is_title_case() && before_a_name) {
        return None;
    }
    if p.eat(Word::Last) {
        return Some(Position::Last);
    }
    p.take(Kind::Word, |token| {
        let in_figures =
            || ["st", "nd", "rd", "th"].iter().find_map(|end| token.folded.strip_suffix(end)?.parse().ok());
        let number = ORDINALS.iter().position(|word| *word == token.folded).map(|index| index + 1).or_else(in_figures);
        number.filter(|number| *number > 0).map(Position::Nth)
    })
}

/// `element with test id "total"`, `button matching ".pay"`.
fn hooked(p: &mut Parser) -> Option<Target> {
    let role = if p.eat(Word::Element) { None } else { Some(plural_role(p)?) };
    let name = if p.eat(Word::TestId) {
        Name::TestId(p.name().or_else(|| p.word(|word| !Word::Is.has(word)))?)
    } else if let Some(id) = p.attempt(written_as_markup) {
        Name::TestId(id)
    } else {
        p.expect(Word::Matching)?;
        Name::Selector(straighten_quotes(&p.name()?))
    };
    Some(Target { name: Some(name), role, ..Target::default() })
}

/// `with data-testid="total"`.
fn written_as_markup(p: &mut Parser) -> Option<String> {
    p.expect(Word::With)?;
    let id = |token: &Token| {
        let id = token.text.strip_prefix("data-testid=")?.trim_matches(['"', '\'', '“', '”']);
        (!id.is_empty()).then(|| id.to_owned())
    };
    p.take(Kind::Word, id).or_else(|| p.take(Kind::Quoted, id))
}

fn name_then_role(p: &mut Parser) -> Option<Target> {
    let name = p.name()?;
    let role = role_beside_quote(p);
    let role = role.or_else(|| p.eat(Word::Window).then_some(Role::Section));
    if role.is_none() && !p.at(Word::Article) {
        let _ = p.eat(Word::Element) || p.eat(Word::Caption);
    }
    Some(Target { role, ..named(name) })
}

/// In `the "Closed" badge` and `the toast "Saved"`, the quote is a text, wherever it is shown.
fn role_beside_quote(p: &mut Parser) -> Option<Role> {
    let is_caption = p.at(Word::Caption);
    let role = p.attempt(|p| p.choose(ROLES).filter(|role| !(is_caption && role.is_notice())));
    role.or_else(|| p.eat(Word::Record).then_some(Role::Item))
}

/// `button labelled "Close"`, `heading "Cart"`, `text "Saved"`.
fn role_then_name(p: &mut Parser) -> Option<Target> {
    if p.eat(Word::Element) && p.at(Word::Containing) {
        return Some(Target::default());
    }
    let role = role_beside_quote(p);
    if role == Some(Role::Item) && p.at(Word::Containing) {
        return Some(Target { role, ..Target::default() });
    }
    let is_caption = role.is_none() && p.eat(Word::Caption);
    if is_caption || matches!(role, Some(Role::Button | Role::Link | Role::Heading)) {
        p.eat(Word::Saying);
    }
    let labelled = p.eat(Word::Labelled);
    let name = match p.name() {
        Some(name) => Name::Quoted(name),
        None if labelled && role.is_some() => {
            let words = &p.rest()[..name_length(p.rest())];
            // It is printed before its role, where it has to read the same.
            let plain = split_role(words).is_none() && position(&mut p.clone()).is_none();
            p.advance(words.len());
            bare(words).filter(|_| plain)?
        }
        None => return None,
    };
    Some(Target { name: Some(name), role, ..Target::default() })
}

/// `Promo code field`, `dialog`, `Save`.
fn unquoted(p: &mut Parser, has_article: bool) -> Option<Target> {
    // `2 items` is a count or a text.
    if !has_article && whole_number(&mut p.clone()).is_some() {
        return None;
    }
    // What shows something is a part of the page, and no button.
    let is_holder =
        || [Word::Shows, Word::ShowsNot, Word::Contains, Word::ContainsNot].into_iter().any(|it| p.holds(it));
    let is_command = !has_article && p.at(Word::Purpose) && !is_holder();
    let rest = p.rest();
    let words = &rest[..jointed_name_length(rest).unwrap_or_else(|| name_length(rest))];
    p.advance(words.len());
    let (name, role) = match split_role(words) {
        Some(([], _)) if !has_article && words[0].is_capitalised() => (bare(words), None),
        Some(([], role)) => (None, Some(role)),
        // `Add item` is a whole name, and `Copy link` may be.
        Some((_, role))
            if is_command && !matches!(role, Role::Button | Role::Field | Role::Checkbox | Role::Dropdown) =>
        {
            (Some(bare(words).filter(|_| !matches!(role, Role::Link | Role::Tab))?), None)
        }
        // By itself, `the message` is any text.
        Some(([word], Role::Field)) if word.folded == "message" => {
            (Some(Name::Bare(word.text.clone())), Some(Role::Field))
        }
        // `The cart badge` is found by its id.
        Some((_, Role::Toast | Role::Badge)) | None => (Some(bare(words)?), None),
        Some((name, role)) => (Some(bare(name)?), Some(role)),
    };
    Some(Target { name, role, ..Target::default() })
}

fn plural_role(p: &mut Parser) -> Option<Role> {
    p.skip_fillers();
    let singular = |token: &Token| {
        let stem = token.folded.strip_suffix("xes").map(|stem| format!("{stem}x"));
        let folded = stem.unwrap_or_else(|| token.folded.strip_suffix('s').unwrap_or(&token.folded).to_owned());
        Token::new(token.kind, &folded, token.span.clone())
    };
    let tokens: Vec<Token> = p.rest().iter().take(2).map(singular).collect();
    let mut ahead = Parser::new(&tokens);
    let role = ahead.choose(ROLES)?;
    p.advance(tokens.len() - ahead.rest().len());
    Some(role)
}
