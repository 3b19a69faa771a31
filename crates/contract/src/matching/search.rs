//! Finds a text inside another, respecting the boundaries of words and numbers.

use std::ops::Range;

use super::{fold, fold_case, is_word_character};

/// Which way a search will be used. A doubtful match counts against either claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Present,
    Absent,
}

/// With a hyphen after them, these make another word: `Non-refundable` is not `refundable`.
const NEGATING_PREFIXES: &[&str] = &["anti", "de", "dis", "ex", "in", "no", "non", "not", "pre", "semi", "un"];

/// Whether `needle` is in `text`, neither being folded yet. A claim of absence ignores case.
pub fn occurs(text: &str, needle: &str, claim: Claim) -> bool {
    let prepare = |text| if claim == Claim::Absent { fold_case(&fold(text)) } else { fold(text) };
    occurrences(&prepare(text), &prepare(needle), claim).next().is_some()
}

/// Every place where `needle` stands whole in `text`. Both are folded already. An empty needle is nowhere.
pub fn occurrences<'a>(text: &'a str, needle: &'a str, claim: Claim) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut from = 0;
    let candidates = std::iter::from_fn(move || {
        let step = needle.chars().next()?.len_utf8();
        let start = from + text.get(from..)?.find(needle)?;
        from = start + step;
        Some(start..start + needle.len())
    });
    candidates.filter(move |found| {
        let (before, after) = (&text[..found.start], &text[found.end..]);
        let is_part = continues_left(before, needle) || (continues_right(needle, after) && !is_ending(after, claim));
        !is_part && (claim == Claim::Absent || !may_be_part(before, needle, after))
    })
}

pub fn is_currency(character: char) -> bool {
    matches!(character, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}')
}

/// Korean writes a particle on to its word. Any ending may be one, so against absence all count.
fn is_ending(after: &str, claim: Claim) -> bool {
    const PARTICLES: &str = "이 가 은 는 을 를 의 에 에서 에게 도 만 과 와 로 으로 부터 까지 님 입니다";
    let is_hangul = |it: char| matches!(it, '가'..='힣');
    let ending = &after[..after.find(|it| !is_hangul(it)).unwrap_or(after.len())];
    !ending.is_empty() && (claim == Claim::Absent || PARTICLES.split(' ').any(|it| it == ending))
}

fn is_digit(character: Option<char>) -> bool {
    character.is_some_and(char::is_numeric)
}

fn continues_left(before: &str, needle: &str) -> bool {
    let mut back = before.chars().rev();
    let (Some(previous), Some(first)) = (back.next(), needle.chars().next()) else { return false };
    if is_word_character(previous) && is_word_character(first) {
        return true;
    }
    let earlier = back.next();
    let is_amount = is_currency(first) && is_digit(needle.chars().skip(1).find(|character| *character != ' '));
    match previous {
        '.' if first.is_numeric() => !earlier.is_some_and(|it| it.is_alphabetic() || it == '.'),
        ',' | ':' | '\'' if first.is_numeric() => is_digit(earlier),
        '-' | '–' if first.is_numeric() => !earlier.is_some_and(char::is_alphanumeric),
        '-' | '–' if is_amount => !is_digit(earlier),
        _ => is_currency(previous) && first.is_numeric() && matches!(earlier, Some('-' | '–')),
    }
}

fn continues_right(needle: &str, after: &str) -> bool {
    let mut ahead = after.chars();
    let (Some(next), Some(last)) = (ahead.next(), needle.chars().next_back()) else { return false };
    (is_word_character(next) && is_word_character(last))
        || (last.is_numeric() && matches!(next, '.' | ',' | ':' | '\'') && is_digit(ahead.next()))
}

/// Whether the match could be part of something longer, though it need not be.
fn may_be_part(before: &str, needle: &str, after: &str) -> bool {
    let leading_digits = |text: &str| text.chars().take_while(char::is_ascii_digit).count();
    let trailing_digits = |text: &str| text.chars().rev().take_while(char::is_ascii_digit).take(4).count();
    let are_thousands = |left, right| (1..=3).contains(&trailing_digits(left)) && leading_digits(right) == 3;
    let are_joined = |left, right| trailing_digits(left) > 0 && leading_digits(right) > 0;
    let is_address = needle.contains('@');
    let negated = before.strip_suffix('-').is_some_and(|rest| {
        let prefix = rest.rsplit(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
        NEGATING_PREFIXES.iter().any(|negating| negating.eq_ignore_ascii_case(prefix))
    });
    negated
        || (needle.ends_with('n') && after.starts_with("'t"))
        || before.strip_suffix(' ').is_some_and(|rest| are_thousands(rest, needle))
        || after.strip_prefix(' ').is_some_and(|rest| are_thousands(needle, rest))
        || before.strip_suffix('-').is_some_and(|rest| are_joined(rest, needle))
        || (is_address && before.strip_suffix(['.', '+', '-']).is_some_and(|rest| rest.ends_with(is_word_character)))
        || (is_address && after.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(is_word_character)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presence_respects_words_and_numbers() {
        let found = [
            ("1 task left", "1 task"),
            ("Fee: $7.", "$7"),
            ("Fee: $7", "7"),
            ("Tea - $7", "$7"),
            ("Ada’s list", "Ada"),
            ("It’s 6\u{a0}€", "It's 6 €"),
            ("Cre\u{300}me", "Crème"),
            ("本日の抹茶ケーキ", "抹茶"),
            ("合計3件", "3件"),
            ("11 1 1", "1 1"),
            ("Order ORD-7", "7"),
            ("Saving…", "Saving..."),
            ("오류가 발생했습니다", "오류"),
        ];
        let not_found = [
            ("11 tasks", "1 task"),
            ("1 tasks", "1 task"),
            ("$7.50", "$7"),
            ("$7.50", "50"),
            ("$7,000", "$7"),
            ("−$7", "$7"),
            ("-$7", "7"),
            ("-7 °C", "7 °C"),
            ("1 234 €", "234 €"),
            ("12:30", "30"),
            ("Unpaid", "paid"),
            ("paid", "Paid"),
            ("Non-refundable", "refundable"),
            ("You can't edit", "You can"),
            ("合計13件", "3件"),
            ("10²", "102"),
            ("성공률", "성공"),
            ("x.ada@example.test", "ada@example.test"),
            ("anything", " "),
        ];
        for (text, needle) in found {
            assert!(occurs(text, needle, Claim::Present), "{needle:?} in {text:?}");
        }
        for (text, needle) in not_found {
            assert!(!occurs(text, needle, Claim::Present), "{needle:?} in {text:?}");
        }
    }

    #[test]
    fn absence_counts_any_case_and_doubtful_matches() {
        assert!(occurs("PAYMENT FAILED", "Payment failed", Claim::Absent));
        assert!(occurs("STRASSE", "straße", Claim::Absent));
        assert!(occurs("Pack of 1 250 g", "250 g", Claim::Absent));
        assert!(occurs("İPTAL EDİLDİ", "iptal edildi", Claim::Absent));
        assert!(occurs("BAŞARISIZ", "başarısız", Claim::Absent));
        assert!(occurs("실패했습니다", "실패", Claim::Absent));
        assert!(!occurs("Unpaid", "Paid", Claim::Absent));
    }
}
