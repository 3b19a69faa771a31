//! The shapes of sentences that claim something. Every part of a compound claim becomes a check of its own.

use elenchos_base::text::straighten_quotes;

use super::claims::within;
use super::contents::{every, page_shows};
use super::elements::{elements, none_of, place};
use super::memory::It;
use super::parser::{Parser, Rule, whole_number};
use super::qualifiers::qualified;
use super::quantities::{address, bounded_value, comparison, how_many, quantity, request, stored_name};
use super::targets::{counted, scope};
use super::words::{ROLES, Word};
use crate::placeholders;
use crate::sentence::{
    Check, Comparison, EffectCheck, FileTest, Operator, PageCheck, Qualifier, Quantity, Sentence, Shade,
};

const ABOUT_THE_BROWSER: &[Rule<PageCheck>] =
    &[health, response, background, download, order, measured, there_are, are_visible, arrival];
const ABOUT_EFFECTS: &[Rule<EffectCheck>] = &[file, query, process];
const ABOUT_CONTENT: &[Rule<Vec<PageCheck>>] = &[loaded, page_shows, every, none_of, elements];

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
    fn first<T>(p: &mut Parser, rules: &[Rule<T>]) -> Option<T> {
        rules.iter().find_map(|rule| p.complete(rule, Parser::at_end_of_claim))
    }
    let single = first(p, ABOUT_THE_BROWSER)
        .map(Check::Page)
        .or_else(|| first(p, ABOUT_EFFECTS).map(Check::Effect))
        .or_else(|| first(p, &[variable]));
    match single {
        Some(check) => Some(vec![check]),
        None => Some(first(p, ABOUT_CONTENT)?.into_iter().map(Check::Page).collect()),
    }
}

fn health(p: &mut Parser) -> Option<PageCheck> {
    let console = p.either(Word::NoConsoleErrors, Word::NoFailedRequests)?;
    Some(if console { PageCheck::NoConsoleErrors } else { PageCheck::NoFailedRequests })
}

fn loaded(p: &mut Parser) -> Option<Vec<PageCheck>> {
    p.expect(Word::Page)?;
    p.expect(Word::Loaded)?;
    Some(
        [PageCheck::Loaded]
            .into_iter()
            .chain(p.eat(Word::WithoutErrors).then_some(PageCheck::NoConsoleErrors))
            .collect(),
    )
}

/// `the user is redirected to /login`. Equality, since `/login?next=/cart` contains `/cart`.
fn arrival(p: &mut Parser) -> Option<PageCheck> {
    p.expect(Word::Arrives)?;
    let comparison = Comparison { operator: Operator::Equals, value: address(p)?, bare: false };
    Some(PageCheck::Compare { quantity: Quantity::Url, comparison })
}

/// `3 rows are visible in the table`.
fn are_visible(p: &mut Parser) -> Option<PageCheck> {
    let comparison = how_many(p).filter(|_| !p.has_taken("no"))?;
    let items = counted(p)?;
    (p.eat(Word::Appears) || (p.eat(Word::Is) && p.eat(Word::Visible))).then_some(())?;
    Some(PageCheck::Compare { quantity: Quantity::Count(within(&items, place(p).as_ref())), comparison })
}

fn response(p: &mut Parser) -> Option<PageCheck> {
    let (method, url) = request(p)?;
    p.expect(Word::Returns)?;
    p.eat(Word::Status);
    let status = u16::try_from(whole_number(p)?).ok().filter(|status| (100..600).contains(status))?;
    Some(PageCheck::Request { method, url, status })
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
    if matches!(quantity, Quantity::Cookie(_) | Quantity::Storage(..) | Quantity::Attribute { .. })
        && let Some(exists) = p.either(Word::Exists, Word::ExistsNot)
    {
        return Some(PageCheck::Exists { quantity, exists });
    }
    let comparison = match quantity {
        Quantity::Count(_) => p.expect(Word::Is).and_then(|()| how_many(p))?,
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

fn file(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::File)?;
    let path = p.name()?;
    let test = (p.either(Word::Exists, Word::ExistsNot).map(FileTest::Exists))
        .or_else(|| p.either(Word::Changed, Word::Unchanged).map(FileTest::Changed))
        .or_else(|| comparison(p).map(FileTest::Content))?;
    Some(EffectCheck::File { path, test })
}

fn query(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::Query)?;
    let sql = straighten_quotes(&p.name()?);
    p.expect(Word::On)?;
    let database = p.name()?;
    p.expect(Word::Returns)?;
    Some(match p.attempt(|p| how_many(p).filter(|_| p.eat(Word::Rows))) {
        Some(comparison) => EffectCheck::QueryRows { sql, database, comparison },
        None => EffectCheck::QueryValue { sql, database, comparison: bounded_value(p)? },
    })
}

fn process(p: &mut Parser) -> Option<EffectCheck> {
    if p.eat(Word::ExitCode) {
        return comparison(p).map(EffectCheck::ExitCode);
    }
    let is_log = p.either(Word::Log, Word::Output)?;
    comparison(p).map(if is_log { EffectCheck::Log } else { EffectCheck::Output })
}

fn variable(p: &mut Parser) -> Option<Check> {
    let value = match &p.memory().it {
        Some(It::Value { name, .. }) if p.eat(Word::It) || p.eat(Word::ThatValue) => format!("{{{{{name}}}}}"),
        _ => stored_name(p).or_else(|| {
            p.quoted().or_else(|| p.word(|_| true)).filter(|text| placeholders::names(text).next().is_some())
        })?,
    };
    // A stored value cannot change, so "still" would be a claim about the page.
    (!p.holds(Word::Still) && !p.holds(Word::Remains)).then_some(())?;
    let comparison = comparison(p).filter(|comparison| comparison.value != value)?;
    Some(Check::Value { value, comparison })
}
