//! Reads a user's JSON one value at a time, so that every complaint can say where the value stands.

use std::collections::BTreeSet;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::DeserializeOwned;

use crate::{Code, Place, Problem, text};

/// JSON with comments and trailing commas.
pub const JSON_SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A value inside a well-formed document.
#[derive(Debug, Clone)]
pub struct Json<'a> {
    file: &'a Path,
    document: &'a str,
    /// The code of complaints about this document.
    code: Code,
    value: Value<'a>,
    /// The offset of the value's key, if it has one.
    key_offset: usize,
    /// The way here from the top, such as `application.env`.
    pub name: String,
}

impl<'a> Json<'a> {
    /// Checks the syntax of a whole document. Complaints about it will carry `code`.
    pub fn parse(document: &'a str, file: &'a Path, code: Code) -> Result<Self, Problem> {
        let (cause, hint, offset) = match parse_to_ast(document, &CollectOptions::default(), &JSON_SYNTAX) {
            Ok(parsed) => match parsed.value {
                Some(value) => return Ok(Self { file, document, code, value, key_offset: 0, name: String::new() }),
                None => ("there is no value".to_owned(), "the file is empty; write a JSON object in it", 0),
            },
            Err(error) => (error.kind().to_string().to_lowercase(), syntax_hint(&error, document), error.range().start),
        };
        let place = text::place_at(file, document, offset);
        Err(Problem::new(code, format!("this is not valid JSON: {cause}"), hint).at(place))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::NullKeyword(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, Value::Array(_))
    }

    /// The value as a `T`, or a complaint that it must be `expected`.
    pub fn get<T: DeserializeOwned>(&self, expected: &str) -> Result<T, Problem> {
        serde_json::from_value(self.value.clone().into()).map_err(|_| self.must_be(expected))
    }

    /// A string, or a number or boolean as it was written.
    pub fn scalar(&self) -> Result<String, Problem> {
        match &self.value {
            Value::StringLit(text) => Ok(text.value.to_string()),
            Value::NumberLit(_) | Value::BooleanLit(_) => Ok(self.value.text(self.document).to_owned()),
            _ => Err(self.must_be("text")),
        }
    }

    /// A string that is not blank, trimmed.
    pub fn text(&self) -> Result<String, Problem> {
        let text = self.get::<String>("text in double quotes")?.trim().to_owned();
        if text.is_empty() { Err(self.must_be("text that is not empty")) } else { Ok(text) }
    }

    pub fn items(&self) -> Result<Vec<Self>, Problem> {
        let array = self.value.as_array().ok_or_else(|| self.must_be("a list in [ ]"))?;
        let named = |(index, item)| self.child(format!("{}[{index}]", self.name), item, 0);
        Ok(array.elements.iter().enumerate().map(named).collect())
    }

    /// An object's members, leaving out those that are null. A key that stands twice is refused.
    pub fn members(&self) -> Result<Vec<(String, Self)>, Problem> {
        let object = self.value.as_object().ok_or_else(|| self.must_be("an object in { }"))?;
        let mut seen = BTreeSet::new();
        let mut found = Vec::new();
        for member in &object.properties {
            let key = member.name.as_str();
            let name = if self.name.is_empty() { key.to_owned() } else { format!("{}.{key}", self.name) };
            let value = self.child(name, &member.value, member.range.start);
            if !seen.insert(key) {
                return Err(value.key_problem(format!("`{}` is given twice", value.name), "keep one of the two"));
            }
            if !value.is_null() {
                found.push((key.to_owned(), value));
            }
        }
        Ok(found)
    }

    pub fn place(&self) -> Place {
        text::place_at(self.file, self.document, self.value.start())
    }

    pub fn problem(&self, message: impl Into<String>, hint: impl Into<String>) -> Problem {
        Problem::new(self.code.clone(), message, hint).at(self.place())
    }

    pub fn must_be(&self, expected: &str) -> Problem {
        let subject = if self.name.is_empty() { "the file".to_owned() } else { format!("`{}`", self.name) };
        self.problem(format!("{subject} must be {expected}"), format!("write {expected} here"))
    }

    /// The complaint about this member, whose `key` is not one of `known`.
    pub fn unknown_key(&self, key: &str, known: &[&str]) -> Problem {
        self.key_problem(format!("unknown key `{}`", self.name), text::unknown_key_hint(key, known))
    }

    fn key_problem(&self, message: String, hint: impl Into<String>) -> Problem {
        self.problem(message, hint).at(text::place_at(self.file, self.document, self.key_offset))
    }

    fn child(&self, name: String, value: &Value<'a>, key_offset: usize) -> Self {
        Self { name, value: value.clone(), key_offset, code: self.code.clone(), ..*self }
    }
}

fn syntax_hint(error: &ParseError, document: &str) -> &'static str {
    let found = document.get(error.range().start..).and_then(|rest| rest.chars().next());
    match (error.kind(), found) {
        (ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject, _) => "close every bracket and quote",
        (_, Some('`')) => "remove the backticks; the file must hold JSON alone, not a Markdown code block",
        (_, Some('#')) => "start a comment with //",
        (_, Some('\'' | '“' | '”' | '‘' | '’')) => "JSON needs straight double quotes (\")",
        _ => "fix the JSON here; look for a missing comma, quote or bracket",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(document: &str) -> Result<Json<'_>, Problem> {
        Json::parse(document, Path::new("a.json"), Code::ConfigInvalid)
    }

    #[test]
    fn comments_and_trailing_commas_change_neither_values_nor_places() {
        let members = parse("// \"a\": 0\n{\"a\" /* \"b\" */: [1.50, \"//\",],\n}").unwrap().members().unwrap();
        let [(key, value)] = &members[..] else { unreachable!() };
        assert_eq!(Vec::from_iter(value.items().unwrap().iter().flat_map(Json::scalar)), ["1.50", "//"]);
        assert_eq!(value.unknown_key(key, &[]).place.unwrap().to_string(), "a.json:2:2");
    }

    #[test]
    fn other_liberties_are_refused_with_a_hint() {
        for (document, hint) in [
            ("{'a': 1}", "straight"),
            ("{“a”: 1}", "straight"),
            ("{\"a\": 1", "close"),
            (" ", "empty"),
            ("```json\n{}\n```", "Markdown"),
        ] {
            assert!(parse(document).unwrap_err().hint.contains(hint), "{document}");
        }
    }
}
