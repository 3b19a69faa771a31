//! `{{name}}` in a text.

use std::collections::BTreeMap;

use elenchos_base::{Code, Problem};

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
