//! Lengths of time: pauses, waits, and the limit that a claim may have.

use std::time::Duration;

use super::checks::claims;
use super::claims::presence_check;
use super::parser::{Parser, whole_number};
use super::tables::MILLISECONDS;
use super::targets::target;
use super::tokens::Kind;
use super::words::Word;
use crate::sentence::{Action, Check, PageCheck, Presence, Sentence};

const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const LONGEST_SPAN: Duration = Duration::from_secs(3660 * 86_400);

pub(super) fn pause(p: &mut Parser) -> Option<Action> {
    (p.eat(Word::Wait) || p.eat(Word::Pause)).then_some(())?;
    p.eat(Word::For);
    duration(p).map(Action::Wait)
}

/// A time that may really be waited.
pub(super) fn duration(p: &mut Parser) -> Option<Duration> {
    span(p).filter(|span| *span <= LONGEST_WAIT)
}

pub(super) fn span(p: &mut Parser) -> Option<Duration> {
    let milliseconds = p.attempt(run_together).or_else(|| {
        let amount = whole_number(p)
            .map(|number| number as f64)
            .or_else(|| p.take(Kind::Word, |token| token.text.parse().ok()))
            .or_else(|| p.eat(Word::Article).then_some(1.0))?;
        Some(amount * f64::from(p.choose(MILLISECONDS)?))
    })?;
    let in_range = (0.0..=LONGEST_SPAN.as_millis() as f64).contains(&milliseconds);
    in_range.then(|| Duration::from_millis(milliseconds.round() as u64))
}

/// `500ms` or `2s`, in milliseconds.
fn run_together(p: &mut Parser) -> Option<f64> {
    p.take(Kind::Word, |token| match token.folded.strip_suffix("ms") {
        Some(amount) => amount.parse().ok(),
        None => Some(token.folded.strip_suffix('s')?.parse::<f64>().ok()? * 1000.0),
    })
}

/// `Wait until "Done" is visible`, `Wait up to 30 seconds for "Done"`.
pub(super) fn wait_until(p: &mut Parser) -> Option<Vec<Action>> {
    p.expect(Word::Wait)?;
    let limit = p.attempt(|p| p.expect(Word::UpTo).and_then(|()| duration(p)));
    let may_name_a_thing = p.at(Word::For);
    p.expect(Word::Until)?;
    let checks = p.whole(claims).or_else(|| {
        let target = target(p).filter(|_| may_name_a_thing)?;
        Some(vec![Check::Page(presence_check(target, Presence::Visible)?)])
    })?;
    Some(checks.into_iter().map(|check| wait_for(check, limit)).collect())
}

/// What is waited for may have gone before anyone looked.
fn wait_for(mut check: Check, limit: Option<Duration>) -> Action {
    if let Check::Page(PageCheck::Text { presence, .. } | PageCheck::Element { presence, .. }) = &mut check
        && *presence == Presence::NoLongerVisible
    {
        *presence = Presence::NotVisible;
    }
    Action::WaitUntil(check, limit)
}

/// A clause that ends in `within 30 seconds`: a wait with that limit, and then what `read` makes of the rest.
pub(super) fn with_limit(p: &mut Parser, read: fn(&mut Parser) -> Option<Vec<Sentence>>) -> Option<Vec<Sentence>> {
    let rest = p.rest();
    let limit_at = |at: usize| Parser::new(&rest[at..]).whole(|p| p.expect(Word::Within).and_then(|()| duration(p)));
    let (end, limit) = (rest.len().saturating_sub(7)..rest.len()).find_map(|at| Some((at, limit_at(at)?)))?;
    let mut claim = p.over(&rest[..end]);
    // `It does not appear within 3 seconds` is about all of that time, and not about its end.
    let denials = [Word::Not, Word::IsNot, Word::AppearsNot, Word::ShowsNot, Word::ContainsNot, Word::SeesNot];
    let denies = denials.iter().any(|it| claim.holds(*it)) || (claim.holds(Word::No) && !claim.holds(Word::NoLonger));
    let lasts = [Word::Never, Word::Still, Word::Remains, Word::Neither].iter().any(|it| claim.holds(*it));
    (!denies && (!lasts || claim.holds(Word::NoLonger))).then_some(())?;
    let sentences = read(&mut claim)?;
    let wait = |sentence: &Sentence| match sentence {
        Sentence::Check(check) => Some(Sentence::Action(wait_for(check.clone(), Some(limit)))),
        Sentence::Action(_) => None,
    };
    let waits: Vec<Sentence> = sentences.iter().map(wait).collect::<Option<_>>()?;
    p.advance(rest.len());
    Some([waits, sentences].concat())
}
