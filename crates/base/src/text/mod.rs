//! Text from people and for people: reading their files, guessing at their typos, and wording.

mod file;
mod spelling;

pub use file::{MAX_BYTES, NOT_TEXT, TextFile, decode, decode_lossy, place_at, read, read_up_to};
pub use spelling::{nearest, unknown_key_hint};

/// Undoes an editor's curly quotes.
pub fn straighten_quotes(text: &str) -> String {
    text.replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'")
}

/// Drops the colours and other escape codes that programs print, which would otherwise split `12 passed`.
pub fn without_escapes(text: &str) -> String {
    anstream::adapter::strip_str(text).collect()
}

/// On one line, with one space between words and none around them.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
