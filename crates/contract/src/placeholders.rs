//! `{{name}}` in a text.

use std::collections::BTreeMap;

use elenchos_base::{Code, Problem};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::sentence::Operation;

const MAX_LENGTH: usize = 200;

/// The values that are drawn afresh for each attempt.
pub const RANDOM: [&str; 3] = ["random.word", "random.email", "random.number"];

/// The name and the length of the placeholder that `text` starts with.
pub(crate) fn at_start(text: &str) -> Option<(&str, usize)> {
    let inside = text.strip_prefix("{{")?;
    let (end, _) = inside.char_indices().take(MAX_LENGTH).find(|(_, c)| matches!(c, '{' | '}' | '"'))?;
    let name = inside[..end].trim();
    (inside[end..].starts_with("}}") && !name.is_empty()).then_some((name, end + 4))
}

/// Whether `text` is one placeholder and nothing else.
pub(crate) fn is_one(text: &str) -> bool {
    at_start(text).is_some_and(|(_, length)| length == text.len())
}

/// Each placeholder's start, name and length.
fn find(text: &str) -> impl Iterator<Item = (usize, &str, usize)> {
    text.match_indices('{')
        .filter_map(|(start, _)| at_start(&text[start..]).map(|(name, length)| (start, name, length)))
}

/// The names that `text` refers to.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    find(text).map(|(_, name, _)| name)
}

/// The terms of a placeholder such as `{{before + 1}}`, each a figure or a placeholder of its own.
pub(crate) fn terms(name: &str) -> Option<Vec<(Operation, String)>> {
    let words: Vec<&str> = std::iter::once("+").chain(name.split_whitespace()).collect();
    let term = |pair: &[&str]| {
        let [operation, word] = pair else { return None };
        let is_name = word.starts_with(|it: char| it.is_alphabetic() || it == '_');
        Some((operation.parse().ok()?, if is_name { format!("{{{{{word}}}}}") } else { (*word).to_owned() }))
    };
    words.chunks(2).map(term).collect::<Option<_>>().filter(|_| words.len() > 2)
}

/// What starts the name of a placeholder that holds its own value.
const LITERAL: &str = "text:";

/// The same text, with all that is not plain in placeholders, so that it is filled in as a variable's value would be.
pub(crate) fn as_values(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        return text.to_owned();
    }
    let literal = |text: &str| -> String {
        let characters: Vec<char> = text.chars().collect();
        let placeholder = |part: &[char]| {
            format!("{{{{{LITERAL}{}}}}}", utf8_percent_encode(&String::from_iter(part), NON_ALPHANUMERIC))
        };
        // A character takes up to twelve when it is encoded.
        characters.chunks(MAX_LENGTH / 13).map(placeholder).collect()
    };
    let (mut written, mut done) = (String::new(), 0);
    for (start, _, length) in find(text) {
        written += &(literal(&text[done..start]) + &text[start..start + length]);
        done = start + length;
    }
    written + &literal(&text[done..])
}

pub(crate) fn literal(name: &str) -> Option<String> {
    Some(percent_decode_str(name.strip_prefix(LITERAL)?).decode_utf8_lossy().into_owned())
}

/// Fills every placeholder in one pass, so a value that looks like one stays as it is.
pub fn expand(text: &str, mut look_up: impl FnMut(&str) -> Option<String>) -> Result<String, Problem> {
    try_expand(text, |name| look_up(name).ok_or_else(|| undefined(name)))
}

pub(crate) fn try_expand(
    text: &str,
    mut look_up: impl FnMut(&str) -> Result<String, Problem>,
) -> Result<String, Problem> {
    let (mut filled, mut done) = (String::new(), 0);
    for (start, name, length) in find(text) {
        filled.push_str(&text[done..start]);
        filled.push_str(&look_up(name)?);
        done = start + length;
    }
    Ok(filled + &text[done..])
}

pub(crate) fn undefined(name: &str) -> Problem {
    let hint = "define it under `variables:` in the frontmatter, or store it in an earlier sentence";
    Problem::new(Code::VariableUndefined, format!("the variable {{{{{name}}}}} is not defined"), hint)
}

/// Rewrites custom placeholders (the keys of `syntaxes`) as ordinary ones, in one pass.
pub(crate) fn standardise(text: &str, syntaxes: &BTreeMap<String, String>) -> String {
    let (mut rewritten, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        let custom =
            syntaxes.iter().filter(|(syntax, _)| rest.starts_with(*syntax)).max_by_key(|(syntax, _)| syntax.len());
        let length = match custom {
            Some((syntax, name)) => {
                rewritten.push_str(&format!("{{{{{name}}}}}"));
                syntax.len()
            }
            None => {
                let length = at_start(rest).map_or(c.len_utf8(), |(_, length)| length);
                rewritten.push_str(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_not_expanded_again() {
        let look_up = |name: &str| (name == "a").then(|| "{{b}}".to_owned());
        assert_eq!(expand(r#"{"x":{"y":{{ a }}}} {{{a}}}"#, look_up).unwrap(), r#"{"x":{"y":{{b}}}} {{{b}}}"#);
        assert!(expand("{{b c}}", look_up).unwrap_err().message.contains("{{b c}}"));
    }
}
