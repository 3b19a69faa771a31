//! What it means for observed text to match a sentence's text, wherever it was observed.

mod compare;
mod fold;
mod number;
pub(crate) mod pattern;
mod search;

pub use fold::{fold, fold_case, fold_characters, is_word_character, letters};
pub use number::Notation;
pub use search::{Claim, is_currency, occurrences, occurs};
