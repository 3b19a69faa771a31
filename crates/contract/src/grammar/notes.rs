//! Clauses that run nothing. Whatever might be a claim is not one of them: skipping it could give a false pass.

use super::names::{bare, name_length};
use super::parser::Parser;
use super::tokenizer::is_criterion_id;
use super::tokens::{Kind, Token};
use super::words::{CLAIM_VERBS, Word};

pub(super) fn is_note(tokens: &[Token]) -> bool {
    [prohibition, remark, report, criterion_list, lead_in].iter().any(|rule| rule(&mut Parser::new(tokens)).is_some())
}

fn positions(tokens: &[Token]) -> impl Iterator<Item = Parser<'_>> {
    (0..tokens.len()).map(|at| Parser::new(&tokens[at..]))
}

fn sounds_like_a_claim(p: &Parser) -> bool {
    p.at_any(CLAIM_VERBS) || p.at_any(&[Word::Claim, Word::Verify])
}

/// `Do not click "Pay"`. Not `Do not show errors`, nor `Do not click "Pay", click "Cancel"`.
fn prohibition(p: &mut Parser) -> Option<()> {
    p.eat(Word::Opening);
    p.expect(Word::DoNot)?;
    let forbids_a_deed =
        (p.at_verb() || p.at(Word::Deed)) && !p.at_any(&[Word::Accept, Word::Verify, Word::Read, Word::Locate]);
    let rest = p.rest();
    let is_break = |token: &Token| {
        token.kind == Kind::Mark
            || token.starts_line
            || matches!(
                &*token.folded,
                "and" | "but" | "then" | "instead" | "since" | "because" | "as" | "so" | "which" | "-" | "–" | "—"
            )
            || token.folded.starts_with('(')
    };
    let tail = &rest[rest.iter().skip(1).position(is_break).map_or(rest.len(), |at| at + 1)..];
    let is_one_list = positions(tail).any(|p| p.at(Word::Or));
    let goes_on = positions(tail).any(|p| sounds_like_a_claim(&p) || (p.at_verb() && !is_one_list));
    let asks = positions(rest).any(|p| p.at(Word::Verify) && !p.at(Word::Tick));
    (forbids_a_deed && !goes_on && !asks && rest.last()?.kind != Kind::Mark).then_some(())
}

/// `This step prepares the cart`, `Note: slow on a cold start`. No list of verbs could catch every claim, so only
/// what is known to be about the test itself is a remark.
fn remark(p: &mut Parser) -> Option<()> {
    p.expect(Word::Remark)?;
    if p.eat(Word::Prepares) {
        return noun_alone(p);
    }
    while p.eat(Word::Harmless) || p.take(Kind::CriterionTag, Some).is_some() {}
    p.at_end().then_some(())
}

/// `Take a screenshot`, `Report the total`: asked of a person, and answered by the evidence.
fn report(p: &mut Parser) -> Option<()> {
    while p.eat(Word::Opening) || p.eat(Word::Comma) {}
    if p.eat(Word::Aside) {
        return p.at_end().then_some(());
    }
    // `Report the post` may be an action.
    p.expect(Word::Report).filter(|()| p.holds(Word::Finding))?;
    if p.eat(Word::Finding) && p.at_end() { Some(()) } else { noun_alone(p) }
}

fn noun_alone(p: &mut Parser) -> Option<()> {
    p.eat(Word::Article);
    let words = &p.rest()[..name_length(p.rest())];
    bare(words).filter(|_| words.len() <= 2 && !words.iter().any(|word| word.text.contains(char::is_numeric)))?;
    p.advance(words.len());
    p.take(Kind::CriterionTag, Some);
    p.at_end().then_some(())
}

/// `Covers AC-1 and AC-2`.
fn criterion_list(p: &mut Parser) -> Option<()> {
    let mut named = false;
    while !p.at_end() {
        if p.word(is_criterion_id).is_some() || p.take(Kind::CriterionTag, Some).is_some() {
            named = true;
        } else {
            p.expect(Word::Covers)?;
        }
    }
    named.then_some(())
}

/// `Verify the following:`, above a list of claims that are each read by themselves.
fn lead_in(p: &mut Parser) -> Option<()> {
    p.expect(Word::Verify)?;
    let _ = p.eat(Word::That) || p.eat(Word::Following);
    let colon = p.eat(Word::Colon);
    (colon && p.at_end()).then_some(())
}
