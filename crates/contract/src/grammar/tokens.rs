//! The pieces of a clause: words, quotes and marks.

use std::ops::Range;

use elenchos_base::text::straighten_quotes;

use super::lexicon::{self, Entry};
use super::words::Word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    /// An unquoted request body.
    Json,
    /// A comma or a colon.
    Mark,
    /// The end of a sentence, or a semicolon.
    Stop,
    /// `(AC-1)` or `AC-1:`, which tie a step to a criterion and mean nothing else.
    CriterionTag,
}

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub kind: Kind,
    /// Without its quotes.
    pub text: String,
    /// What keywords are compared with. Empty for anything but a word or a mark.
    pub folded: String,
    pub span: Range<usize>,
    pub starts_line: bool,
    pub is_article: bool,
    pub is_filler: bool,
    /// A quote that was a code block, in which a backslash is only that.
    pub is_block: bool,
    /// The known phrases that start with this word.
    pub entry: Option<&'static Entry>,
}

impl Token {
    pub(super) fn new(kind: Kind, text: &str, span: Range<usize>) -> Self {
        let folded = match kind {
            Kind::Word | Kind::Mark if text.is_ascii() => text.to_ascii_lowercase(),
            Kind::Word | Kind::Mark => straighten_quotes(text).to_lowercase(),
            _ => String::new(),
        };
        let entry = lexicon::entry(&folded);
        // A lone capital A is a name, as in `Plan A`.
        let is_article = matches!(&*folded, "a" | "an" | "the") && (text != "A" || span.start == 0);
        // With a capital it may be part of a name, as in `Book Now`.
        let is_filler = entry.is_some_and(|entry| entry.starts(Word::Filler)) && text == folded;
        Self {
            kind,
            text: text.to_owned(),
            folded,
            span,
            starts_line: false,
            is_article,
            is_filler,
            is_block: false,
            entry,
        }
    }

    pub(super) fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub(super) fn is_title_case(&self) -> bool {
        self.is_capitalised() && self.text.ends_with(char::is_lowercase)
    }
}
