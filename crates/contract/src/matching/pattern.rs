//! The regular expression after `matches`.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

/// What nobody writes in a plain text.
static SYNTAX: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let signs = [
        // An escape, an anchor, a repetition, a range, a count and a choice.
        r"\\.|^\^|[^\d\s]\$$|[.\])][*+]|\[[^\]]*\w-\w[^\]]*\]|\{\d+(,\d*)?\}|\S\|\S",
        // An optional letter, which is no query.
        r"^[^=/]*[a-z]\?[a-z][^=]*$",
        // What is meant as one and is wrong: a look-ahead, a shell's wildcard and an open bracket.
        r"\(\?|^\*\.|\[[^\]]*$|\w\([^)]*$",
    ];
    Regex::new(&signs.join("|")).ok()
});

/// Whether the text is meant as a regular expression, and not as itself.
pub fn is_pattern(text: &str) -> bool {
    SYNTAX.as_ref().is_some_and(|syntax| syntax.is_match(text))
}

pub fn compile(text: &str) -> Option<Regex> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build().ok()
}

/// What may be a plain text or a pattern, as `a+` may, is looked for in both ways.
pub(super) fn finds(pattern: &str, text: &str) -> bool {
    (!is_pattern(pattern) && text.contains(pattern)) || compile(pattern).is_some_and(|it| it.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_pattern_is_found_in_either_reading_and_a_wrong_one_is_known_for_a_pattern() {
        for (pattern, text) in [("colou?r", "color"), ("a+", "aaa"), ("[abc]", "b"), ("1+1", "1+1"), ("(a)", "(a)")] {
            assert!(finds(pattern, text), "{pattern}");
        }
        for wrong in ["a(?=b)", "a(", "[a-", "*.txt"] {
            assert!(is_pattern(wrong) && compile(wrong).is_none(), "{wrong}");
        }
        assert!(!["Are you sure?", "/find?q=tea", "C++", "Tea (2)", "Sorry :("].into_iter().any(is_pattern));
    }
}
