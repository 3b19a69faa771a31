//! The shapes of claims about how things are drawn.

use super::names::{is_identified, label};
use super::parser::Parser;
use super::tables::{DIRECTIONS, HUES, PAINTED, STYLES};
use super::targets::target;
use super::words::Word;
use crate::sentence::{Direction, Look, PageCheck, Target};

/// After "is": `red`, `shown in red`, `struck through`.
pub(super) fn look(p: &mut Parser) -> Option<Look> {
    p.choose(STYLES).or_else(|| {
        p.eat(Word::Coloured);
        // With a capital it is a value, as in `the Colour is Red`.
        let is_a_name = p.rest().first().is_some_and(|it| it.is_capitalised());
        p.choose(HUES).filter(|_| !is_a_name).map(|hue| Look::Colour(hue, None))
    })
}

/// `has a red border`.
pub(super) fn has_colour(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    let holds = p.either(Word::Has, Word::HasNot).filter(|_| is_identified(subject))?;
    p.eat(Word::Article);
    let look = Look::Colour(p.choose(HUES)?, Some(p.choose(PAINTED)?));
    Some(vec![PageCheck::Looks { target: subject.clone(), look, holds }])
}

/// `is to the right of the "Cancel" button`.
pub(super) fn position(p: &mut Parser, subject: &Target) -> Option<Vec<PageCheck>> {
    if !p.eat(Word::Appears) {
        p.expect(Word::Is)?;
        p.eat(Word::Visible);
    }
    let (direction, other) = (p.choose(DIRECTIONS)?, target(p).filter(is_identified)?);
    // Two texts above each other are a claim of order.
    let is_an_order =
        matches!(direction, Direction::Above | Direction::Below) && label(subject).and(label(&other)).is_some();
    (is_identified(subject) && !is_an_order)
        .then(|| vec![PageCheck::Position { target: subject.clone(), direction, other }])
}

pub(super) fn uncovered(p: &mut Parser) -> Option<PageCheck> {
    let is_said = p.eat(Word::NothingCovers);
    let target = target(p).filter(is_identified)?;
    (is_said || (p.eat(Word::IsNot) && p.eat(Word::Covered))).then_some(PageCheck::Uncovered(target))
}

pub(super) fn looks_like(p: &mut Parser) -> Option<PageCheck> {
    let whole_page = p.attempt(|p| p.expect(Word::Page).filter(|()| p.at(Word::LooksLike)));
    let target = if whole_page.is_some() { None } else { Some(target(p).filter(is_identified)?) };
    p.expect(Word::LooksLike)?;
    Some(PageCheck::LooksLike { target, picture: p.name().filter(|name| name.to_lowercase().ends_with(".png"))? })
}
