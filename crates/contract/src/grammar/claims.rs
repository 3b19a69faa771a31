//! Builds the checks that claims about elements and about contents both come to.

use super::names::{ends_in, is_identified};
use super::words::Word;
use crate::sentence::{Comparison, Name, Operator, PageCheck, Presence, Quantity, Role, Target};

/// A scope after the last of several may be meant for all of them.
pub(super) fn unambiguous(subjects: Vec<Target>) -> Option<Vec<Target>> {
    let scoped = subjects.iter().filter(|subject| subject.scope.is_some()).count();
    (scoped == 0 || scoped == subjects.len()).then_some(subjects)
}

/// `time` is true for "still" and false for "no longer".
pub(super) fn presence(time: Option<bool>, visible: bool) -> Option<Presence> {
    match (time, visible) {
        (None, true) => Some(Presence::Visible),
        (None, false) => Some(Presence::NotVisible),
        (Some(true), true) => Some(Presence::StillVisible),
        (Some(false), true) => Some(Presence::NoLongerVisible),
        (Some(_), false) => None,
    }
}

pub(super) fn within(subject: &Target, place: Option<&Target>) -> Target {
    let mut subject = subject.clone();
    place.into_iter().for_each(|place| subject.narrow_to(place));
    subject
}

/// A quote by itself is text on the page; with more to it, it is an element.
pub(super) fn presence_check(target: Target, presence: Presence) -> Option<PageCheck> {
    let absent = presence.polarity().rests_on_absence();
    let in_a_field = |scope: &Target| scope.role.is_some_and(Role::holds_a_value);
    match target {
        Target {
            name: Some(Name::Quoted(value)),
            role: None,
            position: None,
            containing: None,
            scope: Some(scope),
        } if scope.role == Some(Role::Editor) => {
            let operator = if absent { Operator::Lacks } else { Operator::Contains };
            let comparison = Comparison { operator, value, bare: false };
            (presence != Presence::NoLongerVisible)
                .then_some(PageCheck::Compare { quantity: Quantity::Value(*scope), comparison })
        }
        // A field's value is not visible text, so that its absence would always hold.
        Target { scope: Some(scope), role: None, .. } if in_a_field(&scope) => None,
        Target { name: Some(Name::Quoted(text)), role: None, position: None, containing: None, scope } => {
            Some(PageCheck::Text { text, scope: scope.map(|scope| *scope), presence })
        }
        // No page has an element that is named "shiny", so that its absence would always hold.
        Target { name: Some(Name::Bare(name)), .. } if absent && name.starts_with(char::is_lowercase) => None,
        // `the cart badge` is found by its id, and no sentence on the page passes for it.
        target => (is_identified(&target) || (!absent && ends_in(&target, Word::Widget)))
            .then_some(PageCheck::Element { target, presence }),
    }
}

pub(super) fn record_role(container: &Target) -> Option<Role> {
    match container.role? {
        Role::List => Some(Role::Item),
        Role::Table => Some(Role::Row),
        _ => None,
    }
}

pub(super) fn count_of(container: &Target, count: usize) -> Option<PageCheck> {
    let comparison = Comparison { operator: Operator::Equals, value: count.to_string(), bare: true };
    Some(PageCheck::Compare { quantity: Quantity::count_in(container.clone(), record_role(container)?), comparison })
}
