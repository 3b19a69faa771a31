//! Dates as pages write them, so that their order can be told.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;

const DAYS: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%m/%d/%Y", "%d/%m/%Y"];
const TIMES: [&str; 4] = ["", " %H:%M", " %H:%M:%S", " %I:%M %p"];
const MONTHS: [&str; 2] = ["%b %Y", "%B %Y"];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const OTHER_WORDS: &str = "january february march april may june july august september october november december \
                           today yesterday tomorrow";

/// For each way of writing dates that fits all the texts, the moments that they stand for.
pub fn readings(texts: &[&str]) -> Vec<Vec<DateTime>> {
    let plain: Vec<String> = texts.iter().map(|text| without_trimmings(text)).collect();
    let formats = DAYS.iter().flat_map(|day| TIMES.map(|time| format!("{day}{time}"))).chain(MONTHS.map(String::from));
    let read = |format: String| -> Option<Vec<DateTime>> {
        texts.iter().zip(&plain).map(|(text, plain)| moment(plain, &format).or_else(|| text.parse().ok())).collect()
    };
    formats.filter_map(read).collect()
}

/// Whether it begins as a date does, or is a short word and a year, as in another language.
pub fn may_be_a_date(text: &str) -> bool {
    let words: Vec<&str> = text.split([' ', ',']).filter(|it| !it.is_empty()).collect();
    let is_year = |it: &str| it.len() == 4 && (it.starts_with("19") || it.starts_with("20"));
    match words[..] {
        [word, .., last] if word.ends_with('.') && is_year(last) => true,
        [word, ..] => is_among(word, WEEKDAYS) || is_among(word, OTHER_WORDS),
        [] => false,
    }
}

fn is_among(word: &str, names: &str) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    word.len() >= 3 && names.split(' ').any(|name| name.starts_with(&word))
}

fn without_trimmings(text: &str) -> String {
    let words = text.split(|it: char| it == ',' || it.is_whitespace());
    let words = words.filter(|it| !it.is_empty() && *it != "at" && !is_among(it, WEEKDAYS));
    Vec::from_iter(words.map(|it| it.trim_end_matches('.').replace('.', "/"))).join(" ")
}

fn moment(text: &str, format: &str) -> Option<DateTime> {
    let mut parts = strtime::parse(format, text).ok()?;
    parts.set_day(parts.day().or(Some(1))).ok()?;
    Some(parts.to_date().ok()?.to_datetime(parts.to_time().unwrap_or(Time::midnight())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_in_the_order_of_time_and_not_of_their_letters() {
        for pair in [
            ["Mon 1 Apr 2024", "Fri 3 May 2024"],
            ["Mon, Apr 1, 2024", "Fri, May 3, 2024"],
            ["Jan 2024", "Feb 2024"],
            ["Feb. 1, 2024, 9:00 AM", "Feb. 1, 2024, 1:00 PM"],
            ["13.01.2024", "01.02.2024"],
        ] {
            let found = readings(&pair);
            assert!(!found.is_empty() && found.iter().all(|it| it[0] < it[1]), "{pair:?}");
        }
        assert!(["Apr 3", "January", "Dez. 2024"].into_iter().all(may_be_a_date));
        assert!(!["Apricot", "Report 2024"].into_iter().any(may_be_a_date));
    }
}
