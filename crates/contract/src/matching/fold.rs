//! Removes the differences between texts that a reader would not notice.

use elenchos_base::text::single_spaced;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Folds white space, typographic quotes and Unicode form, and trims.
pub fn fold(text: &str) -> String {
    single_spaced(&fold_characters(text))
}

/// Like [`fold`], but each kind of white space becomes a space and none is removed.
pub fn fold_characters(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '‘' | '’' | '‚' | '‛' | 'ʼ' => folded.push('\''),
            '“' | '”' | '„' | '‟' => folded.push('"'),
            '−' | '‐' | '‑' => folded.push('-'),
            // Soft hyphens, zero-width characters, direction marks and variation selectors draw nothing.
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {}
            '\u{fe0e}' | '\u{fe0f}' | '\u{feff}' => {}
            // Not all of NFKC, which would turn 10² into 102.
            '…' | '\u{fb00}'..='\u{fb06}' | '\u{ff01}'..='\u{ffee}' => {
                decompose_compatible(character, |part| folded.push(part));
            }
            _ if character.is_whitespace() => folded.push(' '),
            _ => folded.push(character),
        }
    }
    if folded.is_ascii() { folded } else { folded.nfc().collect() }
}

/// Lower case that does not depend on a letter's place in its word, and in which `STRASSE` is `straße` and
/// the four Turkish letters I are one.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.replace('İ', "i").chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Whether the character continues a word. Scripts written without spaces have no words to continue.
pub fn is_word_character(character: char) -> bool {
    let unspaced = matches!(character,
        '\u{0e00}'..='\u{0fff}' // Thai, Lao, Tibetan
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{9fff}' // kana and Han
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}');
    !unspaced && (character.is_alphanumeric() || character == '_' || is_combining_mark(character))
}

/// Only the letters and digits, in one case.
pub fn letters(text: &str) -> String {
    fold_case(text).replace(|it: char| !it.is_alphanumeric(), "")
}
