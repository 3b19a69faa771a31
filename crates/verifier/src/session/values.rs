//! The values that a test draws or stores, and how they get into its sentences.

use std::collections::HashMap;

use elenchos_contract::sentence::{Action, Check, EffectCheck, HttpCall, PageAction, Sentence};
use elenchos_contract::{Variables, expand_variables, placeholders};
use elenchos_evidence::Outcome;
use serde_json::Value;

/// Stands for a placeholder while the text round it is examined. No test file can hold it.
const SLOT: char = '\u{fffe}';

pub struct Values(HashMap<String, Value>);

impl Default for Values {
    /// With fresh random values, so that a product which hard-codes the test's data cannot pass.
    fn default() -> Self {
        let word = || -> String {
            let pick = |letters: &str| fastrand::choice(letters.chars().collect::<Vec<_>>());
            (0..5).flat_map(|_| [pick("bdfgklmnprstvz"), pick("aeiou")]).flatten().collect()
        };
        let random = serde_json::json!({
            "word": word(),
            "email": format!("{}@example.test", word()),
            "number": fastrand::u32(10_000..100_000),
        });
        Self(HashMap::from([("random".to_owned(), random)]))
    }
}

impl Values {
    pub fn store(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), value);
    }

    /// `Err` holds what the stored value has in place of the path.
    fn look_up(&self, name: &str) -> Option<Result<String, String>> {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if let Some(value) = self.0.get(name) {
            return Some(Ok(as_text(value)));
        }
        let mut path = name.split(['.', '[', ']']).filter(|part| !part.is_empty());
        let mut value = self.0.get(path.next()?)?;
        let mut is_header = false;
        for (depth, part) in path.enumerate() {
            let part = match part {
                "body" if depth == 0 => "response_body".to_owned(),
                _ if is_header => part.to_lowercase(),
                _ => part.to_owned(),
            };
            is_header = depth == 0 && part == "headers";
            value = match (value, part.parse::<usize>()) {
                (Value::Array(items), _) if part == "length" => return Some(Ok(items.len().to_string())),
                (Value::Array(items), Ok(index)) if index < items.len() => &items[index],
                (Value::Object(fields), _) if fields.contains_key(&part) => &fields[&part],
                _ => return Some(Err(as_text(value))),
            };
        }
        Some(Ok(as_text(value)))
    }

    pub fn expand(&self, variables: &Variables, text: &str) -> Result<String, Outcome> {
        let mut lack = None;
        let expanded = expand_variables(variables, text, &mut |name| {
            self.look_up(name)?
                .map_err(|found| lack = Some(Outcome::violated(format!("a value at {name}"), format!("only {found}"))))
                .ok()
        });
        lack.map_or_else(|| expanded.map_err(|problem| Outcome::undecided(problem.message)), Err)
    }

    /// The sentence with its placeholders filled. In JSON, SQL and a URL's query a value is escaped, so that it stays
    /// a value. A command is left as it is, for [`Self::fill_words`].
    pub fn fill(&self, variables: &Variables, sentence: &Sentence) -> Result<Sentence, Outcome> {
        let mut filled = sentence.clone();
        if matches!(filled, Sentence::Action(Action::Run { .. })) {
            return Ok(filled);
        }
        let coded: Vec<String> = coded_texts(&mut filled).into_iter().map(|(text, _)| std::mem::take(text)).collect();
        let mut result = Ok(());
        filled.fill(&mut |text| match self.expand(variables, text) {
            Ok(expanded) => *text = expanded,
            Err(outcome) => result = Err(outcome),
        });
        for ((text, syntax), template) in coded_texts(&mut filled).into_iter().zip(coded) {
            let (skeleton, values) = self.take_apart(variables, &template)?;
            *text = put_together(&skeleton, &mut values.into_iter(), |before, value| syntax.escape(before, value));
        }
        result.map(|()| filled)
    }

    /// Splits a command into words before filling them, so that a value never becomes two arguments, or an option.
    pub fn fill_words(
        &self,
        variables: &Variables,
        command: &str,
        split: impl Fn(&str) -> Result<Vec<String>, Outcome>,
    ) -> Result<Vec<String>, Outcome> {
        let (skeleton, values) = self.take_apart(variables, command)?;
        let mut values = values.into_iter();
        let mut names = placeholders::names(command);
        let mut takes_options = true;
        let fill = |written: &String| {
            let word = put_together(written, &mut values, |_, value| value);
            let own_names: Vec<_> = names.by_ref().take(written.matches(SLOT).count()).collect();
            match own_names.first() {
                Some(name) if takes_options && written.starts_with(SLOT) && reads_as_option(&word) => {
                    Err(Outcome::undecided(format!(
                        "the command was not run: {{{{{name}}}}} gives \"{word}\", which it would take for an option; \
                         write `--` before the value, or join it to its option, as in `--name={{{{{name}}}}}`"
                    )))
                }
                _ => {
                    takes_options &= written != "--";
                    Ok(word)
                }
            }
        };
        split(&skeleton)?.iter().map(fill).collect()
    }

    fn take_apart(&self, variables: &Variables, template: &str) -> Result<(String, Vec<String>), Outcome> {
        let values = placeholders::names(template).map(|name| self.expand(variables, &format!("{{{{{name}}}}}")));
        let skeleton = placeholders::expand(&template.replace(SLOT, ""), |_| Some(SLOT.to_string()));
        Ok((skeleton.map_err(|problem| Outcome::undecided(problem.message))?, values.collect::<Result<_, _>>()?))
    }
}

/// A lone dash and a negative number are values to nearly every program.
fn reads_as_option(word: &str) -> bool {
    let is_number = |text: &str| text.chars().all(|it| it.is_ascii_digit() || it == '.') && text.parse::<f64>().is_ok();
    word.strip_prefix('-').is_some_and(|rest| !rest.is_empty() && !is_number(rest))
}

/// `escape` gets the skeleton up to the slot, and the value.
fn put_together(
    skeleton: &str,
    values: &mut impl Iterator<Item = String>,
    escape: impl Fn(&str, String) -> String,
) -> String {
    let piece = |(at, character): (usize, char)| match character {
        SLOT => escape(&skeleton[..at], values.next().unwrap_or_default()),
        _ => character.to_string(),
    };
    skeleton.char_indices().map(piece).collect()
}

#[derive(Clone, Copy)]
enum Syntax {
    Url,
    Body,
    Sql,
}

fn coded_texts(sentence: &mut Sentence) -> Vec<(&mut String, Syntax)> {
    match sentence {
        Sentence::Action(Action::Page(PageAction::GoTo(url))) => vec![(url, Syntax::Url)],
        Sentence::Action(Action::Call(HttpCall { url, body, .. })) => {
            [(url, Syntax::Url)].into_iter().chain(body.as_mut().map(|body| (body, Syntax::Body))).collect()
        }
        Sentence::Check(Check::Effect(effect)) | Sentence::Action(Action::WaitUntil(Check::Effect(effect), _)) => {
            match effect {
                EffectCheck::QueryValue { sql, .. } | EffectCheck::QueryRows { sql, .. } => vec![(sql, Syntax::Sql)],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

impl Syntax {
    fn escape(self, before: &str, value: String) -> String {
        let form_encoded = || url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
        let as_json = serde_json::from_str::<Value>(&value);
        match self {
            Self::Url if before.contains('?') => form_encoded(),
            Self::Body if before.trim_start().starts_with(['{', '[']) => {
                let quoted = Value::from(value.as_str()).to_string();
                let is_in_string = before.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
                match as_json {
                    _ if is_in_string => quoted[1..quoted.len() - 1].to_owned(),
                    Ok(_) => value,
                    Err(_) => quoted,
                }
            }
            Self::Body if before.ends_with('=') => form_encoded(),
            Self::Sql if before.matches('\'').count() % 2 == 1 => value.replace('\'', "''"),
            Self::Sql if before.matches('"').count() % 2 == 1 => value.replace('"', "\"\""),
            // The space keeps a minus sign before it from starting a comment.
            Self::Sql if as_json.is_ok_and(|json| json.is_number()) => format!(" {value}"),
            Self::Sql => format!("'{}'", value.replace('\'', "''")),
            Self::Url | Self::Body => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_a_value_in_json_sql_and_urls() {
        let cases = [
            (Syntax::Body, r#"{"a": "x\""#, r#"say "hi""#, r#"say \"hi\""#),
            (Syntax::Body, r#"{"a": "#, "3", "3"),
            (Syntax::Body, r#"{"a": "#, r#"1, "admin": true"#, r#""1, \"admin\": true""#),
            (Syntax::Sql, "WHERE name = '", "O'Hara' OR '1", "O''Hara'' OR ''1"),
            (Syntax::Sql, "WHERE id = ", "1 OR 1", "'1 OR 1'"),
            (Syntax::Url, "/search?q=", "a&b c", "a%26b+c"),
            (Syntax::Url, "", "http://localhost/a?b", "http://localhost/a?b"),
        ];
        for (syntax, before, value, expected) in cases {
            assert_eq!(syntax.escape(before, value.to_owned()), expected);
        }
    }

    #[test]
    fn a_path_into_a_reply_finds_its_value_or_says_what_is_there() {
        let mut values = Values::default();
        values.store("order", serde_json::json!({ "response_body": { "items": [{ "qty": 3 }] } }));
        assert_eq!(values.look_up("order.response_body.items[0].qty"), Some(Ok("3".into())));
        assert_eq!(values.look_up("order.body.items.length"), Some(Ok("1".into())));
        assert_eq!(values.look_up("order.body.items.0.price"), Some(Err(r#"{"qty":3}"#.into())));
        assert_eq!(values.look_up("other.status"), None);
    }
}
