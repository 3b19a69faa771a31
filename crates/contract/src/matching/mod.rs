//! What it means for observed text to match a sentence's text, wherever it was observed.

mod arithmetic;
mod compare;
mod fold;
mod number;
pub(crate) mod pattern;
mod search;

pub use arithmetic::{calculate, rounded_like, steps_as_amounts};
pub use fold::{fold, fold_case, fold_characters, is_word_character, letters};
pub use number::Notation;
pub use search::{Claim, is_currency, occurrences, occurs};
