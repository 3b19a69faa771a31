//! The shapes of sentences that claim something. Every part of a compound claim becomes a check of its own.

use super::claims::within;
use super::contents::{every, page_shows};
use super::elements::{elements, none_of, place};
use super::memory::LastAction;
use super::outside::{ABOUT_EFFECTS, variable};
use super::parser::{Parser, Rule, whole_number};
use super::qualifiers::qualified;
use super::quantities::{address, bounded_value, comparison, how_many, quantity, request};
use super::tables::ROLES;
use super::targets::{counted, scope};
use super::words::Word;
use super::{looks, sums};
use crate::sentence::{Check, Comparison, HttpCall, Operator, PageCheck, Qualifier, Quantity, Sentence, Shade};

/// The claims that are nothing but words.
const FIXED: &[(&[Word], &[PageCheck])] = &[
    (&[Word::NoConsoleErrors], &[PageCheck::NoConsoleErrors]),
    (&[Word::NoFailedRequests], &[PageCheck::NoFailedRequests]),
    (&[Word::NoBrokenImages], &[PageCheck::NoBrokenImages]),
    (&[Word::Page, Word::Loaded], &[PageCheck::Loaded]),
    (&[Word::Page, Word::Loaded, Word::WithoutErrors], &[PageCheck::Loaded, PageCheck::NoConsoleErrors]),
    (&[Word::Page, Word::ScrollsSideways], &[PageCheck::ScrollsSideways(true)]),
    (&[Word::Page, Word::ScrollsNotSideways], &[PageCheck::ScrollsSideways(false)]),
];

#[rustfmt::skip]
const ABOUT_THE_BROWSER: &[Rule<PageCheck>] = &[
    background, download, order, measured, there_are, are_visible, arrival, which_page, looks::uncovered, looks::looks_like,
    sums::sorted,
];
const ABOUT_CONTENT: &[Rule<Vec<PageCheck>>] = &[fixed, page_shows, every, none_of, elements];

/// A whole clause of claims. The verb may be left out: `"Saved" should be visible`.
pub(super) fn verification(p: &mut Parser) -> Option<Vec<Sentence>> {
    p.whole(|p| {
        if p.eat(Word::Verify) {
            p.eat(Word::Colon);
            if !points_back(p) {
                p.eat(Word::That);
            }
        } else if p.at_verb() {
            return None;
        }
        Some(claims(p)?.into_iter().map(Sentence::Check).collect())
    })
}

/// In `Verify that row shows "Paid"`, "that" belongs to the row.
fn points_back(p: &Parser) -> bool {
    let mut ahead = p.clone();
    ahead.eat(Word::That)
        && ahead.choose(ROLES).is_some()
        && ahead.at_any(super::words::CLAIM_VERBS)
        && p.memory().record.is_some()
}

pub(super) fn claims(p: &mut Parser) -> Option<Vec<Check>> {
    let mut checks = claim(p)?;
    while p.eat(Word::AndOrBut) {
        p.eat(Word::That);
        // From here on, a pronoun could point into this clause as well as at an earlier one.
        if p.holds(Word::It) || p.holds(Word::Its) || (p.holds(Word::Same) && p.memory().record.is_some()) {
            return None;
        }
        checks.extend(claim(p)?);
    }
    Some(checks)
}

fn claim(p: &mut Parser) -> Option<Vec<Check>> {
    let start = p.taken().len();
    let checks = unqualified_claim(p)?;
    qualified(&Parser::new(&p.taken()[start..]), checks)
}

fn unqualified_claim(p: &mut Parser) -> Option<Vec<Check>> {
    claim_rules().find_map(|rule| p.complete(rule, Parser::at_end_of_claim))
}

type ClaimRule = Box<dyn Fn(&mut Parser) -> Option<Vec<Check>>>;

/// Of those that read a whole clause, no two may read it differently. A test holds them to that.
pub(super) fn claim_rules() -> impl Iterator<Item = ClaimRule> {
    fn of<T: 'static>(rules: &'static [Rule<T>], wrap: fn(T) -> Vec<Check>) -> impl Iterator<Item = ClaimRule> {
        rules.iter().map(move |rule| Box::new(move |p: &mut Parser| rule(p).map(wrap)) as ClaimRule)
    }
    (of(ABOUT_THE_BROWSER, |check| vec![Check::Page(check)]))
        .chain(of(ABOUT_EFFECTS, |check| vec![Check::Effect(check)]))
        .chain(of(&[variable, response], |check| vec![check]))
        .chain(of(ABOUT_CONTENT, |checks| checks.into_iter().map(Check::Page).collect()))
        .chain(of(&[sums::calculated], |check| vec![Check::Page(check)]))
}

fn fixed(p: &mut Parser) -> Option<Vec<PageCheck>> {
    let says = |p: &mut Parser, words: &[Word]| words.iter().try_for_each(|word| p.expect(*word));
    FIXED
        .iter()
        .find_map(|(words, checks)| p.complete(|p| says(p, words), Parser::at_end_of_claim).map(|()| checks.to_vec()))
}

/// `the user is redirected to /login`. Equality, since `/login?next=/cart` contains `/cart`.
fn arrival(p: &mut Parser) -> Option<PageCheck> {
    p.expect(Word::Arrives)?;
    let comparison = Comparison { operator: Operator::Equals, value: address(p)?, bare: false };
    Some(PageCheck::Compare { quantity: Quantity::Url, comparison })
}

/// `this is the "Settings" page`.
fn which_page(p: &mut Parser) -> Option<PageCheck> {
    p.expect(Word::ThisIs)?;
    p.eat(Word::Article);
    p.name().filter(|_| p.eat(Word::View)).map(PageCheck::Named)
}

/// `3 rows are visible in the table`.
fn are_visible(p: &mut Parser) -> Option<PageCheck> {
    let comparison = how_many(p).filter(|_| !p.has_taken("no"))?;
    let items = counted(p)?;
    (p.eat(Word::Appears) || (p.eat(Word::Is) && p.eat(Word::Visible))).then_some(())?;
    Some(PageCheck::Compare { quantity: Quantity::Count(within(&items, place(p).as_ref())), comparison })
}

fn response(p: &mut Parser) -> Option<Check> {
    let (method, url) = request(p)?;
    p.expect(Word::Returns)?;
    p.eat(Word::Status);
    let status = u16::try_from(whole_number(p)?).ok().filter(|status| (100..600).contains(status))?;
    // The test's own call is none of the page's requests.
    if matches!(&p.memory().last_action, Some(LastAction::Call { method: own, url: to }) if (own, to) == (&method, &url))
    {
        let comparison = Comparison { operator: Operator::Equals, value: status.to_string(), bare: true };
        return Some(Check::Value { value: format!("{{{{{}.status}}}}", HttpCall::LAST_RESPONSE), comparison });
    }
    Some(Check::Page(PageCheck::Request { method, url, status }))
}

fn background(p: &mut Parser) -> Option<PageCheck> {
    p.expect(Word::Background)?;
    (p.eat(Word::Is) || p.eat(Word::Turns)).then_some(())?;
    p.eat(Word::Indefinite);
    let shade = if p.either(Word::Dark, Word::Light)? { Shade::Dark } else { Shade::Light };
    p.eat(Word::Colour);
    Some(PageCheck::Background(shade))
}

fn download(p: &mut Parser) -> Option<PageCheck> {
    p.eat(Word::File);
    let name = p.name()?;
    p.expect(Word::Downloaded).map(|()| PageCheck::Downloaded { name })
}

fn order(p: &mut Parser) -> Option<PageCheck> {
    let one = p.name()?;
    if !p.eat(Word::Appears) {
        p.expect(Word::Is)?;
        p.eat(Word::Visible);
    }
    let in_order = p.either(Word::Before, Word::After)?;
    let is_vertical = p.taken().last().is_some_and(|word| matches!(&*word.folded, "above" | "below"));
    let other = p.name()?;
    let (first, second) = if in_order { (one, other) } else { (other, one) };
    let check = PageCheck::Order { first, second, scope: p.attempt(scope) };
    Some(if is_vertical { PageCheck::Qualified(Qualifier::Above, Box::new(check)) } else { check })
}

fn measured(p: &mut Parser) -> Option<PageCheck> {
    let quantity = quantity(p)?;
    if matches!(quantity, Quantity::Cookie(_) | Quantity::Storage(..) | Quantity::Attribute { .. } | Quantity::Download)
        && let Some(exists) = p.complete(|p| p.either(Word::Exists, Word::ExistsNot), Parser::at_end_of_claim)
    {
        return Some(PageCheck::Exists { quantity, exists });
    }
    let comparison = match quantity {
        Quantity::Count(_) | Quantity::Things { .. } => p.expect(Word::Is).and_then(|()| how_many(p))?,
        _ if p.eat(Word::Reads) => bounded_value(p)?,
        _ => comparison(p)?,
    };
    Some(PageCheck::Compare { quantity, comparison })
}

fn there_are(p: &mut Parser) -> Option<PageCheck> {
    if !p.eat(Word::There) {
        p.expect(Word::Page)?;
        // `The page shows 2 items` may be about those words.
        (p.eat(Word::Has) || p.eat(Word::Contains) || (p.eat(Word::Shows) && !p.holds(Word::Items))).then_some(())?;
    }
    let comparison = how_many(p)?;
    let quantity = Quantity::Count(counted(p)?);
    p.eat(Word::OnPage);
    Some(PageCheck::Compare { quantity, comparison })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::tokenizer::tokenize;

    #[test]
    fn no_two_rules_read_one_claim_differently() {
        let rows = include_str!("../../tests/readings.txt")
            .lines()
            .flat_map(|row| row.split(" => "))
            .flat_map(|it| it.split("; "));
        for claim in rows.filter_map(|sentence| sentence.strip_prefix("Verify ")) {
            let tokens = tokenize(claim);
            let readings: Vec<_> = claim_rules().filter_map(|rule| Parser::new(&tokens).whole(rule)).collect();
            assert!(readings.windows(2).all(|pair| pair[0] == pair[1]), "{claim}: {readings:#?}");
        }
    }
}
