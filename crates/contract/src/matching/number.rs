//! Reads the one number in a text such as `$1,234.50` or `120 in stock`.

use std::cmp::Ordering;

use super::search::is_currency;

/// Which mark stands between the whole and the fraction. It decides only `1.250` and `1,250`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Unstated,
    Point,
    Comma,
}

impl Notation {
    /// For a tag such as `de-AT`.
    pub fn of_language(tag: &str) -> Self {
        const WITH_COMMA: &str = "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb \
                                  nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi";
        const EXCEPTIONS: &str = "de-ch de-li it-ch es-mx es-us es-419 es-pe es-do es-gt es-pr";
        let tag = tag.trim().to_ascii_lowercase().replace('_', "-");
        let language = tag.split('-').next().unwrap_or_default();
        let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
        match language {
            "" => Self::Unstated,
            _ if is_among(WITH_COMMA, language) && !is_among(EXCEPTIONS, &tag) => Self::Comma,
            _ => Self::Point,
        }
    }
}

/// A decimal kept as digits, so that long ids do not round into each other.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Number {
    negative: bool,
    whole: String,
    fraction: String,
}

/// A number and the text round it, such as a currency or a unit.
pub(super) struct Amount {
    pub number: Number,
    pub unit: String,
}

impl Amount {
    /// `None` unless the folded text holds exactly one number with one plain meaning.
    pub fn read(text: &str, notation: Notation) -> Option<Self> {
        let text = with_cents_lowered(text);
        let first = text.find(|character: char| character.is_ascii_digit())?;
        let end = text.rfind(|character: char| character.is_ascii_digit())? + 1;
        let start = if text[..first].ends_with('.') && !text[..first - 1].ends_with(char::is_alphabetic) {
            first - 1
        } else {
            first
        };
        let (before, after) = (&text[..start], &text[end..]);
        let suffix = after.trim_start().split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
        let is_scaled = ["k", "K", "M", "B", "bn", "thousand", "million", "billion"].contains(&suffix);
        if is_scaled || before.trim_end_matches('-').ends_with(char::is_alphabetic) {
            return None;
        }
        let (whole, fraction) = split_digits(&text[start..end], notation)?;
        let is_bracketed = is_in_brackets(before, after) && (text.contains(is_currency) || fraction.len() == 2);
        let (whole, fraction) = (whole.trim_start_matches('0').to_owned(), fraction.trim_end_matches('0').to_owned());
        let negative = (is_bracketed || has_minus(before, after)) && !(whole.is_empty() && fraction.is_empty());
        let is_sign = |it: &char| matches!(it, ' ' | '-' | '–' | '+') || (is_bracketed && matches!(it, '(' | ')'));
        let unit = before.chars().chain(after.chars()).filter(|it| !is_sign(it)).collect();
        Some(Self { number: Number { negative, whole, fraction }, unit })
    }

    /// Whether this is in the unit that a sentence gives, if it gives one. `$ USD` is in `$`.
    pub fn is_in(&self, unit: &str) -> bool {
        let code = self.unit.strip_prefix(unit).or_else(|| self.unit.strip_suffix(unit));
        unit.is_empty() || code.is_some_and(|code| code.is_empty() || is_currency_code(code))
    }
}

fn is_currency_code(text: &str) -> bool {
    text.len() == 3 && text.chars().all(|it| it.is_ascii_uppercase())
}

/// What stands beside a number, without spaces and the currency.
fn marks(side: &str) -> String {
    let words = side.split(' ').filter(|word| !is_currency_code(word.trim_matches(['(', ')'])) || word.len() > 3);
    words.flat_map(str::chars).filter(|it| !is_currency(*it) && !it.is_ascii_uppercase()).collect()
}

/// As accountants write a debt.
fn is_in_brackets(before: &str, after: &str) -> bool {
    marks(before) == "(" && marks(after) == ")"
}

/// `-$5`, `- $5` and `5.00-`, but not `Tea - $5`.
fn has_minus(before: &str, after: &str) -> bool {
    let is_minus = |side: &str| matches!(&*marks(side), "-" | "–");
    before.rsplit(' ').next().is_some_and(|word| word.contains(['-', '–']))
        || (before.starts_with(['-', '–']) && is_minus(before))
        || (is_minus(after) && !after.starts_with(" -"))
}

/// `$19⁹⁹` as `$19.99`.
fn with_cents_lowered(text: &str) -> String {
    let lowered = |raised: char| char::from_digit("⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|it| it == raised)? as u32, 10);
    let cents: String = text.chars().filter_map(lowered).collect();
    match text.find(|it| lowered(it).is_some()).filter(|_| cents.len() == 2 && text.contains(is_currency)) {
        Some(at) => {
            let rest = text[at..].trim_start_matches(|it| lowered(it).is_some());
            format!("{}.{cents}{rest}", text[..at].trim_end_matches(['.', ',']))
        }
        None => text.to_owned(),
    }
}

/// A lone grouping mark before exactly three digits groups thousands; any other last mark that occurs once is the point.
fn split_digits(text: &str, notation: Notation) -> Option<(String, &str)> {
    let (grouping, decimal) = if notation == Notation::Comma { (".", ',') } else { (",", '.') };
    let point = text.rfind(['.', ',']).filter(|at| {
        let (mark, rest) = (&text[*at..=*at], &text[at + 1..]);
        let groups = mark == grouping && rest.len() == 3 && !text.contains([decimal, ' ']);
        text.matches(mark).count() == 1 && (!groups || text.starts_with(['0', '.']))
    });
    let (whole, fraction) = point.map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
    let groups: Vec<_> = whole.split([',', '.', ' ', '\'']).collect();
    let well_grouped = groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    let whole = groups.concat();
    (well_grouped && whole.chars().chain(fraction.chars()).all(|it| it.is_ascii_digit())).then_some((whole, fraction))
}

impl Number {
    pub fn approximate(&self) -> f64 {
        format!("{}0{}.{}0", if self.negative { "-" } else { "" }, self.whole, self.fraction)
            .parse()
            .unwrap_or(f64::NAN)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let size =
            (self.whole.len(), &self.whole, &self.fraction).cmp(&(other.whole.len(), &other.whole, &other.fraction));
        other.negative.cmp(&self.negative).then(if self.negative { size.reverse() } else { size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
