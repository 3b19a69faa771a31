//! The regular expression after `matches`.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

/// What nobody writes in a plain text: an escape, an anchor, `.*`, a range, a repeated group, a count or a choice.
static SYNTAX: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\\.|^\^|[^\d\s]\$$|[.\])][*+]|\[[^\]]*\w-\w[^\]]*\]|\{\d+(,\d*)?\}|\S\|\S").ok());

/// Whether the text is meant as a regular expression, and not as itself.
pub fn is_pattern(text: &str) -> bool {
    SYNTAX.as_ref().is_some_and(|syntax| syntax.is_match(text))
}

pub fn compile(text: &str) -> Option<Regex> {
    let source = if is_pattern(text) { text.to_owned() } else { regex::escape(text) };
    RegexBuilder::new(&source).multi_line(true).crlf(true).build().ok()
}

pub(super) fn finds(pattern: &str, text: &str) -> bool {
    compile(pattern).is_some_and(|pattern| pattern.is_match(text))
}
