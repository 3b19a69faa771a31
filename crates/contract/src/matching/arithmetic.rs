//! Sums and products of amounts as a page writes them, and their order.

use std::cmp::Ordering;

use super::number::{Amount, Notation};
use super::{fold, is_currency};
use crate::sentence::Operation;

/// Beyond this, a result is no longer exact to its decimals.
const LARGEST: f64 = 1e12;
const DECIMALS: usize = 6;

/// The result as a plain number, or why there is none. Products are worked out before sums.
pub fn calculate(terms: &[(Operation, String)], notation: Notation) -> Result<String, String> {
    let (mut sum, mut product, mut currency) = (0.0, 0.0, None);
    for (operation, written) in terms {
        let read = |notation| Amount::read(&fold(written), notation);
        let amount = read(notation).ok_or_else(|| format!("\"{written}\" is not one plain number"))?;
        let is_open = notation == Notation::Unstated && written.ends_with('€');
        if is_open && read(Notation::Comma).is_some_and(|other| other.number != amount.number) {
            return Err(format!("\"{written}\" may be either of two numbers, as a dot or comma is read"));
        }
        if let Some(own) = amount.unit.chars().find(|it| is_currency(*it))
            && *currency.get_or_insert(own) != own
        {
            return Err(format!("\"{written}\" is in another currency than the rest"));
        }
        let is_factor = matches!(operation, Operation::Times | Operation::DividedBy);
        let number = amount.number.approximate() / if amount.unit == "%" && is_factor { 100.0 } else { 1.0 };
        if amount.unit == "%" && !is_factor && terms.iter().any(|(_, other)| !other.contains('%')) {
            return Err(format!("it is not said what \"{written}\" is a share of; multiply by it"));
        }
        if *operation == Operation::Minus && number < 0.0 {
            return Err(format!("\"{written}\" is shown as negative, so taking it away would add it; say `plus`"));
        }
        (sum, product) = match operation {
            Operation::Plus => (sum + product, number),
            Operation::Minus => (sum + product, -number),
            Operation::Times => (sum, product * number),
            Operation::DividedBy => (sum, product / number),
        };
    }
    Some(sum + product)
        .filter(|it| it.abs() < LARGEST)
        .map(|it| written(it, DECIMALS))
        .ok_or("the result is too large".into())
}

fn written(number: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    // Half a cent is rounded up, though its binary form may lie just below.
    (((number * scale * (1.0 + 1e-13)).round() + 0.0) / scale).to_string()
}

/// A result rounded to cents, if `shown` has them.
pub fn rounded_like(result: &str, shown: &str) -> String {
    let last_group = shown.rsplit(['.', ',']).next().filter(|_| shown.contains(['.', ',']));
    let has_cents = last_group.is_some_and(|it| it.bytes().take_while(u8::is_ascii_digit).count() == 2);
    result.parse().ok().filter(|_| has_cents).map_or_else(|| result.to_owned(), |number| written(number, 2))
}

/// How each text compares with the next, if all are amounts in one unit.
pub fn steps_as_amounts(texts: &[&str], notation: Notation) -> Option<Vec<Ordering>> {
    let amounts: Vec<Amount> = texts.iter().map(|text| Amount::read(&fold(text), notation)).collect::<Option<_>>()?;
    let unit = |amount: &Amount| amount.unit.trim_end_matches('s').to_owned();
    let step = |pair: &[Amount]| (unit(&pair[0]) == unit(&pair[1])).then(|| pair[0].number.cmp(&pair[1].number));
    amounts.windows(2).map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(formula: &str) -> Result<String, String> {
        let words: Vec<&str> = std::iter::once("+").chain(formula.split(' ')).collect();
        let terms = words.chunks(2).map(|it| (it[0].parse().unwrap(), it[1].to_owned()));
        calculate(&Vec::from_iter(terms), Notation::Point)
    }

    #[test]
    fn amounts_are_added_exactly_and_products_come_first() {
        let cases = [
            ("$0.10 + $0.20", "0.3"),
            ("$1,200.00 - $5 * 2", "1190"),
            ("$40 * 8.25%", "3.3"),
            ("5 - 5", "0"),
            ("$5 + ($7.00)", "-2"),
        ];
        for (formula, expected) in cases {
            assert_eq!(result(formula).as_deref(), Ok(expected), "{formula}");
        }
        for formula in ["$4 + €4", "4 + none", "4 / 0", "$40 + 10%", "$50 - -$5"] {
            assert!(result(formula).is_err(), "{formula}");
        }
        assert_eq!([rounded_like("1.005", "$1.01"), rounded_like("1.4", "1")], ["1.01", "1.4"]);
    }
}
