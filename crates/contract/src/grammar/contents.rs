//! Claims about what the page or a part of it shows: texts, elements, and values paired with labels.

use super::claims::{count_of, presence, presence_check, record_role, unambiguous, within};
use super::names::{self, bare, capitalised, is_identified, is_record, joined, label, name_length, named};
use super::parser::Parser;
use super::quantities::{bounded_value, is_figure, next_to_label};
use super::targets::{counted, plain_target, target};
use super::words::Word;
use crate::sentence::{Comparison, PageCheck, Presence, Role, Target};

enum Shown {
    Thing(Target),
    /// `Tax $4`.
    Pair(Target, Comparison),
}

/// `the page shows "Tea"`, `you should see "Tea"`, `there is a "Save" button`.
pub(super) fn page_shows(p: &mut Parser) -> Option<Vec<PageCheck>> {
    let checks = match p.either(Word::Sees, Word::SeesNot).or_else(|| p.eat(Word::There).then_some(true)) {
        Some(affirmed) => listed(p, None, presence(None, affirmed)?)?,
        None => p.expect(Word::Page).and_then(|()| contents(p, None))?,
    };
    p.eat(Word::OnPage);
    Some(checks)
}

/// `every row shows "Paid"`.
pub(super) fn every(p: &mut Parser) -> Option<Vec<PageCheck>> {
    p.expect(Word::Every)?;
    let target = counted(p)?;
    (p.eat(Word::Shows) || p.eat(Word::Contains) || p.eat(Word::AllShow)).then_some(())?;
    let is_text = !target.role.is_some_and(Role::holds_a_value);
    let texts = p.series(|p| text(p).filter(|_| is_text && p.at_end_of_claim()))?;
    Some(texts.into_iter().map(|text| PageCheck::Every { target: target.clone(), text }).collect())
}

/// `shows "Tea" and "Paid"`.
pub(super) fn contents(p: &mut Parser, container: Option<&Target>) -> Option<Vec<PageCheck>> {
    let is_exhaustive = p.at(Word::Only);
    p.eat(Word::Only);
    let time = p.either(Word::Still, Word::NoLonger);
    let affirmed = (p.either(Word::Shows, Word::ShowsNot))
        .or_else(|| p.either(Word::Contains, Word::ContainsNot))
        .or_else(|| p.either(Word::Has, Word::HasNot))
        .or_else(|| (container.is_some_and(speaks) && p.eat(Word::Says)).then_some(true))
        .or_else(|| {
            (p.has_taken_any(&[Word::Visible, Word::Appears, Word::Opens]) && p.eat(Word::With)).then_some(true)
        })?;
    let presence = presence(time, affirmed)?;
    if is_exhaustive || p.eat(Word::Only) {
        return exhaustive(p, container?).filter(|_| presence == Presence::Visible);
    }
    listed(p, container, presence)
}

/// Whether it has a title, an icon or buttons beside what it says, so that "says" is not about all of its text.
pub(super) fn speaks(target: &Target) -> bool {
    target.role.is_some_and(|role| role.is_notice() || role == Role::Dialog)
}

/// `only "Tea" and "Milk"`: an item for each, and no other.
fn exhaustive(p: &mut Parser, container: &Target) -> Option<Vec<PageCheck>> {
    record_role(container)?;
    let is_ordered = p.eat(Word::InOrder);
    p.eat(Word::Colon);
    let texts = p.series(|p| p.name().filter(|_| ends_item(p)))?;
    let shown = |text: &String| presence_check(within(&named(text.clone()), Some(container)), Presence::Visible);
    let mut checks: Vec<PageCheck> = texts.iter().map(shown).collect::<Option<_>>()?;
    if is_ordered || p.eat(Word::InOrder) {
        checks.extend(ordered(&checks)?);
    }
    checks.push(count_of(container, texts.len())?);
    Some(checks)
}

fn listed(p: &mut Parser, container: Option<&Target>, presence: Presence) -> Option<Vec<PageCheck>> {
    p.eat(Word::Both);
    p.eat(Word::Colon);
    let (mut presence, mut checks, mut things) = (presence, Vec::new(), Vec::new());
    let is_affirmed = !presence.polarity().rests_on_absence();
    let mut joint = None;
    loop {
        let item = p.attempt(|p| {
            let is_denied = match joint {
                None => is_affirmed && !p.rest().first()?.is_capitalised() && p.eat(Word::No),
                Some(_) if is_affirmed && p.eat(Word::ButNot) => true,
                // After "not", "or" rules out both; after "but not", "and" could go either way.
                Some(Presence::NotVisible | Presence::NoLongerVisible) => {
                    (p.eat(Word::Nor) || (!is_affirmed && p.eat(Word::And))).then_some(false)?
                }
                Some(_) => p.expect(Word::And).map(|()| false)?,
            };
            let is_absent = is_denied || presence.polarity().rests_on_absence();
            if is_absent {
                p.eat(Word::Any);
            }
            Some((is_denied, shown(p, container)?))
        });
        let Some((is_denied, item)) = item else { break };
        if is_denied {
            presence = Presence::NotVisible;
        }
        joint = Some(presence);
        checks.push(match item {
            Shown::Thing(thing) => {
                things.push(thing.clone());
                presence_check(within(&thing, container), presence)?
            }
            Shown::Pair(label, comparison) if !presence.polarity().rests_on_absence() => {
                PageCheck::Compare { quantity: next_to_label(&within(&label, container))?, comparison }
            }
            Shown::Pair(..) => return None,
        });
    }
    let is_scoped = unambiguous(things.clone())?.iter().any(|thing| thing.scope.is_some());
    if checks.is_empty() || (is_scoped && things.len() < checks.len()) {
        return None;
    }
    if p.eat(Word::InOrder) {
        checks.extend(ordered(&checks)?);
    }
    Some(checks)
}

/// What `in that order` adds to a list of texts.
fn ordered(checks: &[PageCheck]) -> Option<Vec<PageCheck>> {
    let order = |pair: &[PageCheck]| match pair {
        [
            PageCheck::Text { text: first, scope, presence: Presence::Visible },
            PageCheck::Text { text: second, presence: Presence::Visible, .. },
        ] => Some(PageCheck::Order { first: first.clone(), second: second.clone(), scope: scope.clone() }),
        _ => None,
    };
    checks.windows(2).map(order).collect::<Option<_>>().filter(|_| checks.len() > 1)
}

/// An item that goes on into a claim of its own is left for that claim.
fn ends_item(p: &Parser) -> bool {
    p.at_end_of_claim() || p.at_any(&[Word::Nor, Word::InOrder, Word::OnPage])
}

fn shown(p: &mut Parser, container: Option<&Target>) -> Option<Shown> {
    let is_row = container.is_some_and(is_record);
    let thing = |p: &mut Parser| {
        let is_indefinite = p.at(Word::Indefinite);
        // `shows the "Tea" row` is about an element, and `shows a row` about any.
        let fits = |it: &Target| is_identified(it) || (!is_indefinite && names::ends_in(it, Word::Widget));
        target(p).filter(fits).map(Shown::Thing)
    };
    (p.complete(|p| in_column(p).filter(|_| is_row), ends_item))
        .or_else(|| p.complete(thing, ends_item))
        .or_else(|| p.complete(pair, ends_item))
        .or_else(|| p.complete(|p| text(p).map(named).map(Shown::Thing), ends_item))
}

/// `"Paid" in the "Status" column`.
fn in_column(p: &mut Parser) -> Option<Shown> {
    let comparison = bounded_value(p)?;
    p.expect(Word::In)?;
    p.eat(Word::Article);
    let column = p.name().or_else(|| capitalised(p))?;
    p.expect(Word::Column).map(|()| Shown::Pair(named(column), comparison))
}

/// `Tax $4`, `a Total of $44`, `"Owner": "Ada"`. Not `Order 1042`, which is one text.
fn pair(p: &mut Parser) -> Option<Shown> {
    let joined_by_a_word = |p: &mut Parser| {
        if p.at(Word::Indefinite) {
            p.eat(Word::Article);
        }
        let name = plain_target(p).filter(|name| label(name).is_some())?;
        // `shows "Tea" as "Paid"` and `shows 2 of 3` are no pairs.
        let is_label = !is_figure(label(&name)?) && !p.at(Word::As);
        let is_joined = p.eat(Word::Of) || p.eat(Word::Assigned);
        let value = bounded_value(p).filter(|value| is_label && (is_joined || value.bare || !is_identified(&name)))?;
        let is_named = is_joined || names::ends_in(&name, Word::Measure) || is_identified(&name);
        (is_named && (value.bare || p.taken().last()?.kind == super::tokens::Kind::Quoted))
            .then_some(Shown::Pair(name, value))
    };
    p.complete(joined_by_a_word, ends_item).or_else(|| {
        p.eat(Word::Article);
        let (amount, words) = p.rest()[..name_length(p.rest())].split_last()?;
        let name = Target { name: Some(bare(words)?), ..Target::default() };
        let has_unit = amount.text.contains(['$', '€', '£', '¥', '₹', '%']);
        let is_pair = (has_unit || names::ends_in(&name, Word::Measure)) && !is_figure(&joined(words));
        p.advance(words.len());
        bounded_value(p).filter(|value| is_pair && value.bare).map(|value| Shown::Pair(name, value))
    })
}

/// A quote, a figure, words with capitals, `No orders` or `2 items left`.
fn text(p: &mut Parser) -> Option<String> {
    // In `Error 404`, the first word is part of the text.
    p.attempt(|p| p.expect(Word::Caption).filter(|()| p.taken().last().is_some_and(|last| !last.is_capitalised())));
    let rest = p.rest();
    let phrase = |p: &mut Parser| {
        let (first, others) = rest.split_first()?;
        let length = 1 + name_length(others);
        let is_a_count = is_figure(&first.text) && Word::Left.has(&rest[length - 1].text);
        let is_text = length > 1 && (first.text == "No" || is_a_count) && bare(&rest[..length]).is_some();
        p.advance(length);
        is_text.then(|| joined(&rest[..length]))
    };
    p.name().or_else(|| p.attempt(phrase)).or_else(|| p.word(is_figure)).or_else(|| p.attempt(capitalised))
}
