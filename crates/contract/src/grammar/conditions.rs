//! `If …` and `Fail if …`. A condition may skip an action, and never a check.

use super::actions::on_the_page;
use super::checks::claims;
use super::claims::presence_check;
use super::clauses;
use super::learning::subject;
use super::memory::{It, Memory};
use super::names::named;
use super::parser::Parser;
use super::words::Word;
use crate::sentence::{Action, Check, Operator, PageAction, PageCheck, Presence, Qualifier, Sentence, Target};

pub(super) fn conditional(p: &mut Parser) -> Option<Vec<Sentence>> {
    let sentence = p.whole(fail_if).or_else(|| p.whole(condition_first)).or_else(|| p.whole(condition_last))?;
    Some(vec![sentence])
}

fn one_claim(p: &mut Parser) -> Option<PageCheck> {
    match p.whole(claims)?.as_slice() {
        [Check::Page(check)] if !check.has(Qualifier::Never) => Some(check.clone()),
        _ => None,
    }
}

/// `If "Accept" is visible, click it`.
fn condition_first(p: &mut Parser) -> Option<Sentence> {
    p.expect(Word::If)?;
    let rest = p.rest();
    let (end, body) = (0..rest.len()).find_map(|at| {
        let mut body = Parser::new(&rest[at..]);
        ((body.eat(Word::Then) || body.eat(Word::Comma)) && body.at_verb()).then(|| (at, body.rest()))
    })?;
    let condition = one_claim(&mut p.over(&rest[..end]))?;
    // What follows a later "then" may or may not depend on the condition.
    if Parser::new(body).holds(Word::Then) {
        return None;
    }
    let mut memory = subject(&condition).map(|it| Memory::about(It::Seen(it))).unwrap_or_default();
    let mut then = Vec::new();
    for piece in clauses::split(body, |_| false) {
        then.extend(on_the_page(&mut Parser::remembering(piece.tokens, &memory))?);
        memory = Memory::default();
    }
    p.advance(rest.len());
    Some(Sentence::Action(Action::If { condition, then }))
}

/// `Click "Accept" if it is visible`, `Click "Accept" if present`.
fn condition_last(p: &mut Parser) -> Option<Sentence> {
    let rest = p.rest();
    let at = (0..rest.len()).find(|at| Parser::new(&rest[*at..]).at(Word::If))?;
    let then = on_the_page(&mut p.over(clauses::without_final_comma(&rest[..at])))?;
    let object = match then.as_slice() {
        [PageAction::Click(_, target) | PageAction::SetChecked { target, .. }] => Some(target.clone()),
        _ => None,
    };
    let memory = object.clone().map(|it| Memory::about(It::Seen(it))).unwrap_or_default();
    let mut tail = Parser::remembering(&rest[at..], &memory);
    tail.expect(Word::If)?;
    let condition = match tail.whole(|p| p.expect(Word::Visible)) {
        Some(()) => presence_check(object?, Presence::Visible)?,
        None => one_claim(&mut tail)?,
    };
    p.advance(rest.len());
    Some(Sentence::Action(Action::If { condition, then }))
}

fn fail_if(p: &mut Parser) -> Option<Sentence> {
    p.expect(Word::FailIf)?;
    let check = match p.whole(claims)?.as_slice() {
        [Check::Page(check)] => Check::Page(opposite(check.clone())?),
        [Check::Value { value, comparison }] => {
            let mut comparison = comparison.clone();
            comparison.operator = inverse(comparison.operator)?;
            Check::Value { value: value.clone(), comparison }
        }
        _ => return None,
    };
    Some(Sentence::Check(check))
}

fn opposite(check: PageCheck) -> Option<PageCheck> {
    let flipped = |presence| match presence {
        Presence::Visible | Presence::StillVisible => Presence::NotVisible,
        Presence::NotVisible | Presence::NoLongerVisible => Presence::Visible,
    };
    match check {
        PageCheck::Text { text, scope, presence } => {
            presence_check(Target { scope: scope.map(Box::new), ..named(text) }, flipped(presence))
        }
        PageCheck::Element { target, presence } => presence_check(target, flipped(presence)),
        PageCheck::State { target, state, holds } => Some(PageCheck::State { target, state, holds: !holds }),
        PageCheck::Exists { quantity, exists } => Some(PageCheck::Exists { quantity, exists: !exists }),
        PageCheck::Compare { quantity, mut comparison } => {
            comparison.operator = inverse(comparison.operator)?;
            Some(PageCheck::Compare { quantity, comparison })
        }
        PageCheck::Qualified(qualifier @ (Qualifier::OnScreen | Qualifier::Exact), check) => {
            Some(PageCheck::Qualified(qualifier, Box::new(opposite(*check)?)))
        }
        _ => None,
    }
}

fn inverse(operator: Operator) -> Option<Operator> {
    use Operator::*;
    let pairs = [(Equals, Differs), (Contains, Lacks), (Matches, Mismatches), (Greater, AtMost), (Less, AtLeast)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(a, _)| *a == operator).map(|(_, b)| b)
}
