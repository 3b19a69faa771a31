//! The values that a test draws or stores, and how they get into its sentences.

use std::borrow::Cow;
use std::collections::HashMap;

use elenchos_base::text;
use elenchos_contract::sentence::{
    Action, Check, EffectCheck, HttpCall, JsonTest, JsonType, PageAction, Query, Run, Sentence, Simulation, Treatment,
};
use elenchos_contract::{Variables, expand_variables, placeholders};
use elenchos_evidence::Outcome;
use serde_json::Value;

/// Stands for a placeholder while the text round it is examined. No test file can hold it.
const SLOT: char = Query::SLOT;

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
    fn find(&self, name: &str) -> Option<Result<Cow<'_, Value>, &Value>> {
        if let Some(value) = self.0.get(name) {
            return Some(Ok(Cow::Borrowed(value)));
        }
        let mut path = name.split(['.', '[', ']']).filter(|part| !part.is_empty());
        let mut value = self.0.get(path.next()?).filter(|_| !name.contains(' '))?;
        let mut is_header = false;
        for (depth, part) in path.enumerate() {
            let part = match part {
                "body" if depth == 0 => "response_body".to_owned(),
                _ if is_header => part.to_lowercase(),
                _ => part.to_owned(),
            };
            is_header = depth == 0 && part == "headers";
            value = match (value, part.parse::<usize>()) {
                (Value::Array(items), _) if part == "length" => return Some(Ok(Cow::Owned(items.len().into()))),
                (Value::Array(items), Ok(index)) if index < items.len() => &items[index],
                (Value::Object(fields), _) if fields.contains_key(&part) => &fields[&part],
                _ => return Some(Err(value)),
            };
        }
        Some(Ok(Cow::Borrowed(value)))
    }

    fn look_up(&self, name: &str) -> Option<Result<String, String>> {
        Some(self.find(name)?.map(|value| as_text(&value)).map_err(as_text))
    }

    pub fn check(&self, variables: &Variables, name: &str, test: &JsonTest) -> Result<String, Outcome> {
        let expected = format!("that {name} {test}");
        if matches!(test, JsonTest::Type(_)) && !name.contains('.') {
            return Err(Outcome::undecided(format!("{name} is stored as text; only a part of a response has a type")));
        }
        let value = match self.find(name) {
            Some(Ok(value)) => value,
            None => Cow::Owned(self.expand(variables, &format!("{{{{{name}}}}}"))?.into()),
            // Anything is absent from an error page, and from a part that is not there itself.
            Some(Err(found)) => {
                let holder =
                    name.trim_end_matches(']').rsplit_once(['.', '[']).and_then(|(holder, _)| self.find(holder));
                // A list has no fields, though its items may have that one.
                let is_index = name.trim_end_matches(']').ends_with(|it: char| it.is_ascii_digit());
                let is_lacking = matches!(holder, Some(Ok(_))) && (found.is_object() || (found.is_array() && is_index));
                return Outcome::decided(
                    is_lacking && *test == JsonTest::Exists(false),
                    expected,
                    format!("only {}", as_text(found)),
                )
                .into_result();
            }
        };
        let length = value.as_array().map(Vec::len);
        let is_empty = length == Some(0)
            || value.as_str().is_some_and(|it| it.trim().is_empty())
            || value.as_object().is_some_and(|it| it.is_empty());
        let holds = match test {
            JsonTest::Exists(wanted) => *wanted,
            JsonTest::Null(wanted) => value.is_null() == *wanted,
            JsonTest::Empty(wanted) => is_empty == *wanted && !value.is_null(),
            JsonTest::Type(JsonType::Number) => value.is_number(),
            JsonTest::Type(JsonType::String) => value.is_string(),
            JsonTest::Type(JsonType::Boolean) => value.is_boolean(),
            JsonTest::Type(JsonType::Array) => value.is_array(),
            JsonTest::Type(JsonType::Object) => value.is_object(),
            JsonTest::Length(comparison) => length.is_some_and(|length| comparison.holds(&length.to_string())),
        };
        let seen =
            length.map(|length| format!("{}: ", text::count(length, "item"))).unwrap_or_default() + &value.to_string();
        Outcome::decided(holds, expected, seen).into_result()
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

    /// The sentence with its placeholders filled. In JSON and a URL's query a value is escaped, and in SQL it is a
    /// parameter, so that it stays a value. A command is left as it is, for [`Self::fill_words`].
    pub fn fill(&self, variables: &Variables, sentence: &Sentence) -> Result<Sentence, Outcome> {
        let mut filled = sentence.clone();
        let coded: Vec<String> = coded_texts(&mut filled).into_iter().map(|(text, _)| std::mem::take(text)).collect();
        let (mut result, mut parameters) = (Ok(()), Vec::new());
        filled.fill(&mut |text| match self.expand(variables, text) {
            Ok(expanded) => *text = expanded,
            Err(outcome) => result = Err(outcome),
        });
        for ((text, syntax), template) in coded_texts(&mut filled).into_iter().zip(coded) {
            let (skeleton, values) = self.take_apart(variables, &template)?;
            *text = match syntax {
                Syntax::Command => template,
                Syntax::Sql => with_parameters(&skeleton, values, &mut parameters)?,
                _ => put_together(&skeleton, &mut values.into_iter(), |before, value| syntax.escape(before, value)),
            };
        }
        query_of(&mut filled).into_iter().for_each(|query| query.values = std::mem::take(&mut parameters));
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

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A statement with a slot for each value. A text in quotes that holds values is one value, and keeps its quotes.
fn with_parameters(skeleton: &str, values: Vec<String>, parameters: &mut Vec<String>) -> Result<String, Outcome> {
    // A doubled quote is part of its text. The slot's neighbour is in no test either.
    const QUOTE: &str = "\u{ffff}";
    let (mut values, mut sql, mut pieces) = (values.into_iter(), String::new(), Vec::<String>::new());
    for (index, piece) in skeleton.split('\'').enumerate() {
        match &mut pieces[..] {
            [.., text, gap] if index % 2 == 1 && gap.is_empty() => {
                *text += &format!("{QUOTE}{piece}");
                pieces.pop();
            }
            _ => pieces.push(piece.to_owned()),
        }
    }
    for (index, piece) in pieces.iter().enumerate() {
        sql += if index > 0 { "'" } else { "" };
        if index % 2 == 1 && piece.contains(SLOT) {
            parameters.push(put_together(&piece.replace(QUOTE, "'"), &mut values, |_, value| value));
            sql.push(SLOT);
        } else if piece.split('"').skip(1).step_by(2).any(|name| name.contains(SLOT)) {
            return Err(Outcome::undecided("a value cannot be a name in a query; for a text, use single quotes"));
        } else {
            parameters.extend(values.by_ref().take(piece.matches(SLOT).count()));
            sql += &piece.replace(QUOTE, "''");
        }
    }
    Ok(sql)
}

fn query_of(sentence: &mut Sentence) -> Option<&mut Query> {
    let (Sentence::Check(check) | Sentence::Action(Action::WaitUntil(check, _))) = sentence else { return None };
    if let Check::Effect(EffectCheck::QueryValue(query, _) | EffectCheck::QueryRows(query, _)) = check {
        Some(query)
    } else {
        None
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
    Command,
}

fn coded_texts(sentence: &mut Sentence) -> Vec<(&mut String, Syntax)> {
    match sentence {
        Sentence::Action(Action::Page(PageAction::GoTo(url))) => vec![(url, Syntax::Url)],
        Sentence::Action(Action::Call(HttpCall { url, body, .. })) => {
            [(url, Syntax::Url)].into_iter().chain(body.as_mut().map(|body| (body, Syntax::Body))).collect()
        }
        Sentence::Action(Action::Simulate(Simulation::Answer(_, Treatment::Reply { body: Some(body), .. }))) => {
            vec![(body, Syntax::Body)]
        }
        Sentence::Action(Action::Run(Run { command, .. })) => vec![(command, Syntax::Command)],
        other => Vec::from_iter(query_of(other).map(|query| (&mut query.sql, Syntax::Sql))),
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
            _ => value,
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
            (Syntax::Url, "/search?q=", "a&b c", "a%26b+c"),
            (Syntax::Url, "", "http://localhost/a?b", "http://localhost/a?b"),
        ];
        for (syntax, before, value, expected) in cases {
            assert_eq!(syntax.escape(before, value.to_owned()), expected);
        }
        let (mut parameters, values) = (Vec::new(), ["O'Hara' OR '1", "1 OR 1"].map(str::to_owned));
        let sql = with_parameters(
            &"a = '' AND b LIKE 'it''s §%' AND id = §".replace('§', &SLOT.to_string()),
            values.into(),
            &mut parameters,
        );
        assert_eq!(sql.unwrap().replace(SLOT, "?"), "a = '' AND b LIKE '?' AND id = ?");
        assert_eq!(parameters, ["it's O'Hara' OR '1%", "1 OR 1"]);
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
