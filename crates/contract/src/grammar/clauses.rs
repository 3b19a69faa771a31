//! Where one instruction ends and the next begins.

use super::MAX_TOKENS;
use super::lookup::longest;
use super::parser::Parser;
use super::tokens::{Kind, Token};
use super::words::{JOINTS, Word};

pub(super) struct Piece<'a> {
    pub tokens: &'a [Token],
    pub starts_sentence: bool,
}

/// `is_whole` says whether tokens have a reading, which tells a sentence on a line of its own from a wrapped one.
pub(super) fn split(tokens: &[Token], is_whole: impl Fn(&[Token]) -> bool) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let stops = tokens.iter().filter(|token| token.kind == Kind::Stop);
    let after_semicolon = std::iter::once(false).chain(stops.map(|stop| stop.text == ";"));
    for (sentence, goes_on) in tokens.split(|token| token.kind == Kind::Stop).zip(after_semicolon) {
        let (mut start, mut at, mut starts_sentence) = (0, 1, !goes_on);
        while at < sentence.len() && at - start <= MAX_TOKENS {
            let (before, after) = (&sentence[start..at], &sentence[at..sentence.len().min(at + MAX_TOKENS)]);
            let joint = joint(before, after);
            if joint.is_some() || line_starts_sentence(before, after, &is_whole) {
                pieces.push(Piece { tokens: without_final_comma(before), starts_sentence });
                (start, starts_sentence) = (at + joint.unwrap_or(0), joint.is_none());
                at = start;
            }
            at += 1;
        }
        pieces.push(Piece { tokens: without_final_comma(&sentence[start..]), starts_sentence });
    }
    pieces
}

pub(super) fn without_final_comma(tokens: &[Token]) -> &[Token] {
    match tokens {
        [rest @ .., last] if last.folded == "," => rest,
        _ => tokens,
    }
}

/// The length of the `then`, `and` or comma that joins two instructions here.
fn joint(before: &[Token], after: &[Token]) -> Option<usize> {
    let then = longest(after, Word::Then);
    let length = then.or_else(|| longest(after, Word::And))?;
    let first = after.get(length)?;
    let next = Parser::new(&after[length..]);
    let mut head = Parser::new(before);
    while head.take(Kind::CriterionTag, Some).is_some() || head.eat(Word::Opening) || head.eat(Word::Comma) {}

    // A condition governs the rest of its sentence, and so may a prohibition.
    let governed = head.at_any(&[Word::Condition, Word::FailIf]) || (head.at(Word::DoNot) && !next.at(Word::Verify));
    let only_scope =
        head.at_any(&[Word::ScopeFirst, Word::LeadIn]) && !(0..before.len()).any(|at| follows_scope(before, at));
    // In `Fill in Name "Ada", Type "Gift"`, Type is a label.
    let is_label = head.at(Word::Fill) && then.is_none() && first.text == "Type" && !next.holds(Word::Into);
    let is_addition = head.at(Word::Run) && then.is_none() && next.at(Word::Input);
    if head.at_end() || is_addition || is_label || governed || only_scope || next.at(Word::SaveResponse) {
        return None;
    }
    // `Click Save and Refresh` may name one button.
    let in_name = before.last().is_some_and(|last| last.kind == Kind::Word && last.is_capitalised())
        && first.is_capitalised()
        && !first.starts_line
        && after.len() == length + 1;
    let starts_instruction = next.at_verb() || next.at(Word::DoNot);
    (then.is_some() || (starts_instruction && !in_name)).then_some(length)
}

/// Whether the instruction after `In the header` has begun at this token.
fn follows_scope(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    (token.kind == Kind::Mark && !Parser::new(&tokens[at + 1..]).at(Word::ScopeFirst))
        || (!token.is_capitalised() && token.folded != "input" && Parser::new(&tokens[at..]).at_verb())
}

fn line_starts_sentence(before: &[Token], after: &[Token], is_whole: impl Fn(&[Token]) -> bool) -> bool {
    let [first, ..] = after else { return false };
    if !first.starts_line {
        return false;
    }
    if first.kind == Kind::CriterionTag {
        return after.len() > 1 && !after[1].starts_line;
    }
    let next = Parser::new(after);
    let last = Parser::new(&before[before.len() - 1..]);
    let dangles = (last.at_any(JOINTS) || last.at_any(&[Word::Colon, Word::Reserved, Word::DoNot]) || last.at_verb())
        && !Parser::new(&before[before.len() - 1..]).at(Word::Submit);
    let looks_like_a_start = first.is_capitalised() && (next.at_verb() || next.at(Word::Starter));
    if looks_like_a_start && !dangles {
        return true;
    }
    if !is_whole(before) {
        return false;
    }
    // A lower-case verb may be the wrapped end of a name, as in `the Name⏎input`.
    let line = 1 + after[1..].iter().take_while(|token| !token.starts_line).count();
    looks_like_a_start
        || ((first.kind == Kind::Quoted || first.is_capitalised()) && is_whole(&after[..line]))
        || (next.at_verb() && (is_whole(&after[..line]) || !is_whole(&[before, &after[..1]].concat())))
}
