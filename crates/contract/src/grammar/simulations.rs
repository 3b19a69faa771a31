//! The shapes of sentences that make a condition for the page.

use super::outside::body;
use super::parser::{Parser, Rule, whole_number};
use super::quantities::{address, request};
use super::time::{duration, span};
use super::tokens::Kind;
use super::words::Word;
use crate::sentence::{Action, Requests, Shade, Simulation, Treatment};
use crate::{Viewport, placeholders};

const RULES: &[Rule<Simulation>] = &[make, delay, hold, network, set_clock, advance_clock, resize, scheme];

pub(super) fn simulation(p: &mut Parser) -> Option<Action> {
    RULES.iter().find_map(|rule| p.whole(rule)).map(Action::Simulate)
}

fn requests(p: &mut Parser) -> Option<Requests> {
    if p.eat(Word::RequestsTo) {
        return Some(Requests { method: None, url: address(p)? });
    }
    let of_a_method = p.attempt(request).map(|(method, url)| Requests { method: Some(method), url });
    of_a_method.or_else(|| Some(Requests { method: None, url: address(p)? })).inspect(|_| _ = p.eat(Word::Request))
}

fn make(p: &mut Parser) -> Option<Simulation> {
    p.expect(Word::Make)?;
    let requests = requests(p)?;
    let treatment = (p.whole(|p| p.expect(Word::Fail).map(|()| Treatment::Break)))
        .or_else(|| p.whole(|p| p.expect(Word::WorkAgain).map(|()| Treatment::Pass)))
        .or_else(|| reply(p))?;
    Some(Simulation::Answer(requests, treatment))
}

/// `fail with 500`, `return []`, `return 201 with body {"id": 1}`.
fn reply(p: &mut Parser) -> Option<Treatment> {
    let fails = p.either(Word::FailWith, Word::Return)?;
    let status = p.attempt(|p| {
        let _ = p.eat(Word::Status) || p.eat(Word::Article);
        let status = u16::try_from(whole_number(p)?).ok().filter(|status| (200..600).contains(status))?;
        let _ = p.eat(Word::Error) || p.eat(Word::Status);
        Some(status)
    });
    let body = p.attempt(|p| {
        (status.is_none() || p.eat(Word::With) || p.eat(Word::And)).then_some(())?;
        p.eat(Word::JsonBody);
        body(p)
    });
    let status = status.or(body.as_ref().map(|_| 200)).filter(|status| !fails || *status >= 400)?;
    Some(Treatment::Reply { status, body })
}

fn delay(p: &mut Parser) -> Option<Simulation> {
    p.expect(Word::Delay)?;
    let requests = requests(p)?;
    (p.eat(Word::By) || p.eat(Word::For)).then_some(())?;
    Some(Simulation::Answer(requests, Treatment::Delay(duration(p)?)))
}

fn hold(p: &mut Parser) -> Option<Simulation> {
    let holds = p.either(Word::Hold, Word::Release)?;
    requests(p).map(|it| if holds { Simulation::Answer(it, Treatment::Hold) } else { Simulation::Release(it) })
}

fn network(p: &mut Parser) -> Option<Simulation> {
    p.either(Word::GoOffline, Word::GoOnline).map(Simulation::Offline)
}

fn set_clock(p: &mut Parser) -> Option<Simulation> {
    p.expect(Word::SetClock)?;
    let written = p.name().or_else(|| {
        let day = p.word(|_| true)?;
        let time = p.attempt(|p| {
            p.eat(Word::At);
            p.word(|_| true)
        });
        Some(time.map_or_else(|| day.clone(), |time| format!("{day} {time:0>5}")))
    })?;
    let is_a_time = written.parse::<jiff::civil::DateTime>().is_ok() || written.parse::<jiff::Timestamp>().is_ok();
    (placeholders::is_one(&written) || (is_a_time && written.contains('-'))).then_some(Simulation::SetClock(written))
}

fn advance_clock(p: &mut Parser) -> Option<Simulation> {
    p.expect(Word::AdvanceClock)?;
    Some(Simulation::AdvanceClock(p.series(span)?.into_iter().sum()))
}

fn resize(p: &mut Parser) -> Option<Simulation> {
    p.expect(Word::Resize)?;
    let words = p.rest().iter().filter(|it| it.kind == Kind::Word && !matches!(&*it.folded, "px" | "pixels"));
    let size = words.map(|word| word.folded.trim_end_matches("px")).collect::<String>().replace("by", "x");
    let (width, height) = size.split_once(['x', '×']).filter(|_| p.rest().iter().all(|it| it.kind == Kind::Word))?;
    p.advance(p.rest().len());
    Viewport::of(width, height).map(Simulation::Resize)
}

fn scheme(p: &mut Parser) -> Option<Simulation> {
    let is_dark = p.either(Word::PreferDark, Word::PreferLight)?;
    Some(Simulation::ColorScheme(if is_dark { Shade::Dark } else { Shade::Light }))
}
