//! Claims whose subject is an element: that it is there, what state it is in, and what it reads.

use super::claims::{count_of, presence, presence_check, record_role, unambiguous, within};
use super::contents::{contents, speaks};
use super::looks;
use super::memory::It;
use super::names::{is_definite, is_identified, label, named};
use super::parser::Parser;
use super::quantities::{attribute_name, bounded_value, comparison, how_many, next_to_label};
use super::tables::STATES;
use super::targets::{counted, is_place, scope, scope_after, target};
use super::tokens::Kind;
use super::words::Word;
use crate::sentence::{Comparison, Look, Name, Operator, PageCheck, Presence, Quantity, Role, State, Target};

/// `"Tea" and "Milk" are visible`, `the "Send" button is visible and enabled`.
pub(super) fn elements(p: &mut Parser) -> Option<Vec<PageCheck>> {
    if p.eat(Word::It) {
        return about_it(p);
    }
    // `{{name}} contains "Tea"` is about the value, and not about an element that it names.
    let is_of_a_value = matches!(p.rest(), [first, second, ..] if first.kind == Kind::Word && first.text.starts_with("{{") && second.folded == "contains");
    (!is_of_a_value).then_some(())?;
    p.eat(Word::Both);
    let subjects = unambiguous(p.series(subject)?)?;
    if subjects.len() > 1 {
        // In `the drawer slides open and the badge shows 1`, the first is a claim.
        let is_loose = |it: &Target| matches!(&it.name, Some(Name::Bare(name)) if it.role.is_none() && name.starts_with(char::is_lowercase) && name.contains(' '));
        (!subjects.iter().any(is_loose)).then_some(())?;
        p.eat(Word::Both);
    }
    let start = p.clone();
    let mut checks = Vec::new();
    for subject in subjects {
        *p = start.clone();
        checks.extend(predicates(p, &subject)?);
    }
    Some(checks)
}

/// `no "Error" is visible`, `neither "Tea" nor "Milk" is shown in the list`.
pub(super) fn none_of(p: &mut Parser) -> Option<Vec<PageCheck>> {
    p.expect(Word::Neither)?;
    let mut subjects = vec![target(p)?];
    while p.eat(Word::Nor) {
        subjects.push(target(p)?);
    }
    (p.eat(Word::Appears) || (p.eat(Word::Is) && p.eat(Word::Visible))).then_some(())?;
    let place = place(p);
    unambiguous(subjects)?.iter().map(|it| presence_check(within(it, place.as_ref()), Presence::NotVisible)).collect()
}

/// In `Verify Welcome is visible`, the capital marks a text.
fn subject(p: &mut Parser) -> Option<Target> {
    let is_marked = !p.taken().is_empty() && !p.at(Word::Article);
    let text = |p: &mut Parser| {
        let text = super::names::capitalised(p).filter(|_| is_marked)?;
        let mut next = p.clone();
        (next.eat(Word::Appears) || (next.eat(Word::Is) && next.eat(Word::Visible))).then(|| named(text))
    };
    let ordinary = p.clone();
    let found = target(p)?;
    Some(if is_identified(&found) { found } else { text(&mut ordinary.clone()).unwrap_or(found) })
}

fn about_it(p: &mut Parser) -> Option<Vec<PageCheck>> {
    let memory = p.memory();
    let of_the_element = |p: &mut Parser| match memory.it.as_ref()? {
        It::Seen(subject) => predicates(p, subject),
        It::Used(subject) => predicates(p, subject).filter(|checks| {
            let is_its_own = |check: &PageCheck| {
                matches!(check, PageCheck::State { .. } | PageCheck::Compare { quantity: Quantity::Value(_), .. })
            };
            checks.iter().all(is_its_own)
        }),
        It::Value { .. } => None,
    };
    p.attempt(of_the_element).or_else(|| {
        let checks = conditions(p, &named(memory.entered.clone()?))?;
        matches!(checks.as_slice(), [PageCheck::Text { scope: Some(_), .. }]).then_some(checks)
    })
}

fn predicates(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let mut checks = predicate(p, subject)?;
    let another = |p: &mut Parser| {
        p.expect(Word::AndOrBut)?;
        p.eat(Word::That);
        p.eat(Word::It);
        // Without a verb, it is the start of another claim.
        (!p.at(Word::Visible) && p.clone().choose(STATES).is_none()).then(|| predicate(p, subject))?
    };
    while let Some(more) = p.attempt(another) {
        checks.extend(more);
    }
    Some(checks)
}

fn predicate(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let rules = [
        chosen,
        conditions,
        looks::position,
        looks::has_colour,
        holds_items,
        has_attribute,
        has_content,
        |p: &mut Parser, subject: &Target| is_place(subject).then(|| contents(p, Some(subject)))?,
    ];
    rules.iter().find_map(|rule| p.complete(|p| rule(p, subject), Parser::at_end_of_claim))
}

/// `"Large" is selected in the "Size" dropdown`.
fn chosen(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let (Some(Name::Quoted(value)), None, None) = (&subject.name, subject.role, &subject.scope) else { return None };
    p.expect(Word::Is)?;
    p.choose(STATES).filter(|state| *state == (State::Selected, true))?;
    let quantity = Quantity::Value(scope(p).filter(|scope| scope.role == Some(Role::Dropdown))?);
    let comparison = Comparison { operator: Operator::Equals, value: value.clone(), bare: false };
    Some(vec![PageCheck::Compare { quantity, comparison }])
}

#[derive(Clone, Copy)]
enum Condition {
    Presence(Presence),
    State((State, bool)),
    Look(Look, bool),
}

/// `is visible and enabled in the dialog`, `appears`, `is gone from the list`.
fn conditions(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let mut found = Vec::new();
    if let Some(presence) = p.attempt(|p| presence_verb(p, subject)) {
        found.push(Condition::Presence(presence));
    } else if p.eat(Word::HasFocus) {
        found.push(Condition::State((State::Focused, true)));
    } else {
        let remains = p.eat(Word::Remains);
        // A list of claims often leaves out the verb: `"Send" button disabled`.
        let affirmed = remains || p.either(Word::Is, Word::IsNot).unwrap_or_else(|| !p.eat(Word::Not));
        p.eat(Word::Both);
        found.push(adjective(p, subject, affirmed, remains)?);
        // "Not visible and enabled" has two meanings.
        let is_plain = affirmed && !p.has_taken("longer");
        let next =
            |p: &mut Parser| (is_plain && p.eat(Word::AndOrBut)).then(|| adjective(p, subject, true, remains))?;
        while let Some(next) = p.attempt(next) {
            found.push(next);
        }
    }
    let is_gone = matches!(found[..], [Condition::Presence(Presence::NotVisible | Presence::NoLongerVisible)]);
    let place = place(p).or_else(|| p.attempt(|p| scope_after(p, Word::From).filter(|_| is_gone)));
    let subject = within(subject, place.as_ref());
    let check = |condition| match condition {
        Condition::Presence(presence) => presence_check(subject.clone(), presence),
        Condition::State((state, holds)) => {
            is_identified(&subject).then(|| PageCheck::State { target: subject.clone(), state, holds })
        }
        Condition::Look(look, holds) => {
            is_identified(&subject).then(|| PageCheck::Looks { target: subject.clone(), look, holds })
        }
    };
    let mut checks: Vec<PageCheck> = found.into_iter().map(check).collect::<Option<_>>()?;
    if !is_gone && subject.role.is_some_and(|role| role != Role::Heading) && p.at(Word::With) {
        checks.extend(contents(p, Some(&subject))?);
    }
    Some(checks)
}

fn presence_verb(p: &mut Parser, subject: &Target) -> Option<Presence> {
    let time = p.either(Word::Still, Word::NoLonger);
    let is_dialog = subject.role == Some(Role::Dialog);
    if p.eat(Word::Disappears) || (is_dialog && p.eat(Word::Closes)) {
        return time.is_none().then_some(Presence::NoLongerVisible);
    }
    let appears =
        p.either(Word::Appears, Word::AppearsNot).or_else(|| (is_dialog && p.eat(Word::Opens)).then_some(true))?;
    presence(time, appears)
}

fn adjective(p: &mut Parser, subject: &Target, affirmed: bool, remains: bool) -> Option<Condition> {
    let time = if remains { Some(true) } else { p.either(Word::Still, Word::NoLonger) };
    (affirmed || time.is_none()).then_some(())?;
    if let Some((state, holds)) = p.choose(STATES).or_else(|| p.attempt(|p| switched(p, subject))) {
        // "No longer" claims an earlier state, which nothing has recorded.
        return (time != Some(false)).then_some(Condition::State((state, holds == affirmed)));
    }
    if let Some(look) = p.attempt(looks::look) {
        return time.is_none().then_some(Condition::Look(look, affirmed));
    }
    if affirmed && time.is_none() && p.eat(Word::Removed) {
        return Some(Condition::Presence(Presence::NoLongerVisible));
    }
    let has_verb = p.taken().last().is_some_and(|last| last.kind == super::tokens::Kind::Word);
    let visible = (p.either(Word::Visible, Word::Hidden))
        .or_else(|| (subject.role == Some(Role::Dialog)).then(|| p.either(Word::Open, Word::Closed))?)
        // `is in the list`.
        .or_else(|| {
            (has_verb && (p.at(Word::OnPage) || (p.at(Word::In) && scope(&mut p.clone()).is_some()))).then_some(true)
        })?;
    presence(time, visible == affirmed).map(Condition::Presence)
}

/// `is on`, as against `is on the page`.
fn switched(p: &mut Parser, subject: &Target) -> Option<(State, bool)> {
    let is_on = p.either(Word::SwitchedOn, Word::SwitchedOff)?;
    let may_be_switched = matches!(subject.role, None | Some(Role::Switch | Role::Checkbox | Role::Button));
    (may_be_switched && (p.at_end_of_claim() || p.at(Word::In))).then_some((State::Checked, is_on))
}

/// `on the page`, which is no scope, or `in the list`.
pub(super) fn place(p: &mut Parser) -> Option<Target> {
    let mut whole_page = p.clone();
    let is_whole_page = whole_page.eat(Word::OnPage);
    // `in the page header` is a scope all the same, but `in the page too` is none.
    let found = p.attempt(|p| scope(p).filter(|it| !is_whole_page || it.role.is_some()));
    if found.is_none() {
        *p = whole_page;
    }
    found
}

/// `has 3 items`, `is empty`.
fn holds_items(p: &mut Parser, container: &Target) -> Option<Vec<PageCheck>> {
    let is_collection = record_role(container).is_some();
    p.eat(Word::Still);
    if p.eat(Word::Is) {
        p.eat(Word::Still);
        p.expect(Word::Empty)?;
        return Some(vec![count_of(container, 0)?]);
    }
    // `The cart shows 1 item` may be about those words.
    let counts = p.eat(Word::Has) || p.eat(Word::Contains) || (is_definite(container) && p.eat(Word::Shows));
    let comparison = how_many(p).filter(|_| counts && is_place(container))?;
    let records = |p: &mut Parser| {
        p.expect(Word::Records).filter(|()| is_collection)?;
        Some(Target { role: record_role(container), ..Target::default() })
    };
    let items = p.attempt(counted).or_else(|| records(p)).filter(|items| items.scope.is_none())?;
    let is_words = !is_collection && items.role == Some(Role::Item) && p.has_taken("shows");
    let quantity = Quantity::Count(within(&items, Some(container)));
    (!is_words).then(|| vec![PageCheck::Compare { quantity, comparison }])
}

/// `has the attribute "href" set to "/docs"`, `has placeholder "Name"`.
fn has_attribute(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    p.expect(Word::Has).filter(|()| is_identified(subject))?;
    let quantity = Quantity::Attribute { name: attribute_name(p)?, target: subject.clone() };
    if p.at_end_of_claim() {
        return Some(vec![PageCheck::Exists { quantity, exists: true }]);
    }
    let _ = p.eat(Word::Assigned) || p.eat(Word::Of);
    Some(vec![PageCheck::Compare { quantity, comparison: bounded_value(p)? }])
}

/// `has value "Tea"`, `reads exactly "Cart"`, `starts with "A"`, and of a label `shows $66.00, not $60.00`.
fn has_content(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let is_control = subject.role.is_some_and(Role::holds_a_value);
    let still = p.eat(Word::Still);
    if p.attempt(|p| p.expect(Word::Has).and_then(|()| p.expect(Word::Value))).is_some() {
        p.eat(Word::Of);
        let quantity = if is_identified(subject) { Quantity::Value(subject.clone()) } else { next_to_label(subject)? };
        return Some(vec![PageCheck::Compare { quantity, comparison: bounded_value(p)? }]);
    }
    let shows_whole = |p: &mut Parser| {
        p.expect(Word::Shows)?;
        let is_amount = label(subject).is_some() && bounded_value(&mut p.clone()).is_some_and(|value| value.bare);
        ((is_control && subject.role != Some(Role::Editor)) || is_amount || p.at(Word::Exactly)).then_some(())
    };
    let reads_whole = |p: &mut Parser| {
        let is_part = speaks(subject) && p.at(Word::Says);
        p.expect(Word::Reads).filter(|()| !is_part || p.at(Word::Exactly))
    };
    let is_at =
        |p: &mut Parser| p.expect(Word::IsAt).filter(|()| is_control && bounded_value(&mut p.clone()).is_some());
    let is_bound =
        comparison(&mut p.clone()).is_some_and(|it| matches!(it.operator, Operator::AtLeast | Operator::AtMost));
    let whole = p.attempt(shows_whole).or_else(|| p.attempt(reads_whole)).is_some()
        || (!is_bound && p.attempt(is_at).is_some());
    let comparison = if whole { bounded_value(p)? } else { comparison(p)? };
    // Elsewhere "contains" is about visible text, and in a dropdown it may be about the options.
    let is_partial = matches!(comparison.operator, Operator::Contains | Operator::Lacks);
    if (is_partial && !matches!(subject.role, Some(Role::Field | Role::Editor))) || (still && is_partial && !is_control)
    {
        return None;
    }
    let quantity = match subject.role {
        _ if is_control => Quantity::Value(subject.clone()),
        // `the Shipping row shows exactly $5` is about its value, not its label.
        Some(Role::Row) if comparison.bare => next_to_label(&Target { role: None, ..subject.clone() })?,
        _ if is_definite(subject) => Quantity::Text(subject.clone()),
        // `The cart is empty` is about items. After `Store … as total`, "the total" may be either.
        _ if comparison.value.is_empty() => return None,
        _ if p.memory().stored.contains(label(subject)?) && !comparison.value.contains("{{") => return None,
        _ => next_to_label(subject)?,
    };
    let mut comparisons = vec![comparison];
    let denial = |p: &mut Parser| {
        p.expect(Word::ButNot)?;
        bounded_value(p).filter(|denied| denied.operator == Operator::Equals)
    };
    while let Some(denied) = p.attempt(denial) {
        comparisons.push(Comparison { operator: Operator::Differs, ..denied });
    }
    let check = |comparison| PageCheck::Compare { quantity: quantity.clone(), comparison };
    Some(comparisons.into_iter().map(check).collect())
}
