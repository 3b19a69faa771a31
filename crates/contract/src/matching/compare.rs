//! Decides a [`Comparison`].

use std::cmp::Ordering;

use elenchos_base::Truth;

use super::number::{Amount, Notation};
use super::{Claim, fold, letters, occurrences, occurs, pattern};
use crate::sentence::{Comparison, Operator};

const NEARLY_THE_SAME: Truth = Truth::Unknown("differs only in letter case, punctuation or unit");
const NOT_ONE_NUMBER: Truth = Truth::Unknown("is not one plain number");
const WRONG_PATTERN: Truth = Truth::Unknown("cannot be matched, since the pattern is not a regular expression");
const TWO_NUMBERS: Truth = Truth::Unknown("may be either of two numbers, as a dot or comma is read");

impl Comparison {
    /// For a value that comes with no language.
    pub fn judge(&self, actual: &str) -> Truth {
        self.judge_in(actual, Notation::Unstated)
    }

    pub fn holds(&self, actual: &str) -> bool {
        self.judge(actual) == Truth::True
    }

    pub fn judge_in(&self, written: &str, notation: Notation) -> Truth {
        let (actual, wanted) = (fold(written), fold(&self.value));
        let ordered = |is_wanted| order(&actual, &wanted, notation, is_wanted);
        let is_number = self.bare && Amount::read(&wanted, notation).is_some();
        let equal = || match ordered(Ordering::is_eq) {
            _ if actual == wanted => Truth::True,
            NOT_ONE_NUMBER => Truth::False,
            as_numbers => as_numbers.and(is_number.into()),
        };
        let mut places = occurrences(&actual, &wanted, Claim::Present);
        let matches = || match () {
            () if actual == wanted => Truth::True,
            // The grammar refuses such a pattern, but cannot see one that a variable or a phrase brings.
            () if pattern::is_pattern(&self.value) && pattern::compile(&self.value).is_none() => WRONG_PATTERN,
            () => pattern::finds(&self.value, written).into(),
        };
        match self.operator {
            Operator::Equals => equal(),
            Operator::Differs => (!equal()).and(differs_in_substance(&actual, &wanted, notation, is_number)),
            Operator::Contains => places.next().is_some().into(),
            Operator::Lacks => (!wanted.is_empty() && !occurs(&actual, &wanted, Claim::Absent)).into(),
            Operator::StartsWith => places.any(|place| place.start == 0).into(),
            Operator::EndsWith => places.any(|place| place.end == actual.len()).into(),
            Operator::Matches => matches(),
            Operator::Mismatches => !matches(),
            Operator::Greater => ordered(Ordering::is_gt),
            Operator::Less => ordered(Ordering::is_lt),
            Operator::AtLeast => ordered(Ordering::is_ge),
            Operator::AtMost => ordered(Ordering::is_le),
        }
    }

    /// What is wanted, to follow "to be" or "expected".
    pub fn expectation(&self) -> String {
        let relation = match self.operator {
            Operator::Equals => "",
            Operator::Differs => "anything but ",
            Operator::Contains => "text with ",
            Operator::Lacks => "text without ",
            Operator::StartsWith => "text that starts with ",
            Operator::EndsWith => "text that ends with ",
            Operator::Matches => "text that matches ",
            Operator::Mismatches => "text that does not match ",
            Operator::Greater => "more than ",
            Operator::Less => "less than ",
            Operator::AtLeast => "at least ",
            Operator::AtMost => "at most ",
        };
        if self.bare { format!("{relation}{}", self.value) } else { format!("{relation}\"{}\"", self.value) }
    }
}

/// Whether two texts that are not equal differ in more than the way in which they are written.
fn differs_in_substance(actual: &str, wanted: &str, notation: Notation, is_number: bool) -> Truth {
    let is_amount = |it: &Amount| it.unit.chars().filter(|it| it.is_alphabetic()).count() <= 3;
    match (Amount::read(actual, notation), Amount::read(wanted, notation)) {
        (Some(a), Some(b)) if a.number != b.number => Truth::True,
        (Some(_), Some(b)) if is_number || is_amount(&b) => NEARLY_THE_SAME,
        (None, Some(_)) if is_number && actual.contains(|it: char| it.is_ascii_digit()) => NOT_ONE_NUMBER,
        _ if !letters(wanted).is_empty() && letters(actual) == letters(wanted) => NEARLY_THE_SAME,
        _ => Truth::True,
    }
}

/// Compares as numbers. A unit that the sentence gives must be the one that was seen.
fn order(actual: &str, wanted: &str, notation: Notation, is_wanted: fn(Ordering) -> bool) -> Truth {
    // `$44.00 (incl. $4.00 tax)` is the amount before the remark.
    let remarked = actual.strip_suffix(')').and_then(|it| it.split_once(" (incl").or_else(|| it.split_once(" (excl")));
    let actual = remarked.map_or(actual, |(amount, _)| amount);
    let read_as = |of_actual, of_wanted| match (Amount::read(actual, of_actual), Amount::read(wanted, of_wanted)) {
        (Some(a), Some(b)) => Truth::from(a.is_in(&b.unit) && is_wanted(a.number.cmp(&b.number))),
        (None, Some(_)) if actual.contains(|it: char| it.is_ascii_digit()) => NOT_ONE_NUMBER,
        _ => Truth::False,
    };
    let has_unit = Amount::read(wanted, notation).is_some_and(|it| !it.unit.is_empty());
    let (one, other) = match notation {
        // A bare number in a sentence may be written as the page writes it, or as English does.
        Notation::Comma if !has_unit => (read_as(notation, notation), read_as(notation, Notation::Point)),
        Notation::Unstated if actual.ends_with('€') && !actual.contains(',') => {
            (read_as(notation, notation), read_as(Notation::Comma, if has_unit { Notation::Comma } else { notation }))
        }
        _ => return read_as(notation, notation),
    };
    if one == other { one } else { TWO_NUMBERS }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use Operator::*;

    fn comparison(operator: Operator, value: &str) -> Comparison {
        Comparison { operator, value: value.trim_matches('"').into(), bare: !value.starts_with('"') }
    }

    #[test]
    fn comparisons_read_numbers_as_people_write_them() {
        let cases = [
            ("$44.00", Equals, "44", true),
            ("$44.00", Equals, "\"44\"", false),
            ("$44.00", Equals, "$44", true),
            ("$44.00 (incl. $4.00 tax)", Equals, "$44", true),
            ("$44.00 USD", Equals, "$44", true),
            ("€44.00", Equals, "$44", false),
            ("-$44", Equals, "44", false),
            ("($5.00)", Less, "0", true),
            ("$(5.00)", Equals, "-$5", true),
            ("(5.00)", Equals, "-5", true),
            ("(3)", Equals, "3", true),
            ("- $5", Less, "0", true),
            ("Tea - $5", Equals, "5", true),
            ("5.00-", Equals, "-5", true),
            ("5,- €", Equals, "5", true),
            ("$19⁹⁹", Equals, "19.99", true),
            ("1.234,50 €", Equals, "1234.5", true),
            ("1,234", Greater, "999", true),
            ("7,50", Less, "8", true),
            (".5", Less, "1", true),
            ("120 in stock", Greater, "40", true),
            ("9", Greater, "40", false),
            ("-9", Greater, "-40", true),
            ("none", AtMost, "3", false),
            ("9007199254740993", Equals, "9007199254740992", false),
            ("/undone", Contains, "\"done\"", false),
            ("Error: no", Lacks, "\"error\"", false),
            ("/orders/12", EndsWith, "\"2\"", false),
            ("Hello, Ada", StartsWith, "\"Hello\"", true),
            ("4.0", Differs, "4", false),
            ("$0.00 USD", Differs, "$0.00", false),
            ("1.5", Differs, "15", true),
            ("5 apples", Differs, "\"5 pears\"", true),
            ("+", Differs, "\"-\"", true),
            ("total: 12", Matches, "\"total: \\d+\"", true),
            ("total: 12", Mismatches, "\"\\d+\"", false),
            ("total: none", Mismatches, "\"\\d+\"", true),
        ];
        for (actual, operator, value, expected) in cases {
            assert_eq!(comparison(operator, value).judge(actual), expected.into(), "{actual} {operator:?} {value}");
        }
    }

    #[test]
    fn what_cannot_be_told_is_not_known() {
        let cases = [
            ("FAILED", Differs, "\"Failed\""),
            ("Failed.", Differs, "\"Failed\""),
            ("0,00 €", Differs, "$0.00"),
            ("$0.00 USD", Differs, "\"$0.00\""),
            ("total: 12", Matches, "\"total: (\\d+\""),
            ("total: 12", Mismatches, "\"total: (\\d+\""),
            ("1.2k", Differs, "1200"),
            ("1.2k", Less, "40"),
            ("3 of 50", AtLeast, "3"),
            ("1.2.3", AtLeast, "1"),
            ("1.250 €", Less, "100"),
        ];
        for (actual, operator, value) in cases {
            let truth = comparison(operator, value).judge(actual);
            assert!(matches!(truth, Truth::Unknown(_)), "{actual} {operator:?} {value}: {truth:?}");
        }
    }

    #[test]
    fn the_language_decides_what_a_dot_means() {
        let judged = |language, value| comparison(Less, value).judge_in("1.250 €", Notation::of_language(language));
        assert_eq!(["de", "de-CH", "en-GB"].map(|it| judged(it, "100")), [Truth::False, Truth::True, Truth::True]);
        assert_eq!([judged("de", "1.300 €"), judged("de", "1.300")], [Truth::True, TWO_NUMBERS]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_comparison_and_its_denial_never_both_hold(
            actual in "[-($€ aA0-3.,)]{0,7}", value in "[-$aA0-3.,]{1,5}", bare: bool,
        ) {
            for pair in [[Equals, Differs], [Contains, Lacks], [Matches, Mismatches], [Greater, AtMost], [Less, AtLeast]] {
                let held = pair.map(|operator| Comparison { operator, value: value.clone(), bare }.holds(&actual));
                prop_assert_ne!(held, [true, true]);
            }
        }
    }
}
