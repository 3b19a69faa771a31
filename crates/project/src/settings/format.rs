//! The ways in which a value is written in a settings file.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::schema::{anything, either, list, map, scalar, text, with};
use elenchos_base::{Json, Problem};
use serde_json::{Value, json};

use crate::{AppUrl, CommandLine, Environment, Globs};

pub(super) trait Format<T> {
    fn read(json: &Json) -> Result<T, Problem>;

    /// Puts what a stronger file says over what is there.
    fn lay_over(to: &mut T, json: &Json) -> Result<(), Problem> {
        Self::read(json).map(|value| *to = value)
    }

    fn schema() -> Value;

    /// The value in one spelling. Approvals store its digest, so that spelling must never change.
    fn write(value: &T) -> Value;
}

/// Implements [`Format`] for a value that a stronger file replaces whole.
macro_rules! format_of {
    ($type:ty as $format:ty, schema: $schema:expr, read: $read:expr, write: $write:expr $(,)?) => {
        impl Format<$type> for $format {
            fn read(json: &Json) -> Result<$type, Problem> {
                let read: fn(&Json) -> Result<$type, Problem> = $read;
                read(json)
            }

            fn schema() -> Value {
                $schema
            }

            fn write(value: &$type) -> Value {
                let write: fn(&$type) -> Value = $write;
                write(value)
            }
        }
    };
}

/// The way in which a type is written unless its key says otherwise.
pub(super) struct Usual;
pub(super) struct Milliseconds;
pub(super) struct Seconds;
/// A list of texts, numbers and booleans, such as arguments.
pub(super) struct Words;
/// A path whose backslashes count as slashes.
pub(super) struct PortablePath;
/// A list, or a single item without the brackets.
pub(super) struct OneOrMore<Item = Usual>(PhantomData<Item>);
/// One of an enum's variants, by name.
pub(super) struct Choice;

format_of!(() as Usual, schema: anything(), read: |_| Ok(()), write: |()| Value::Null);
format_of!(bool as Usual, schema: json!({ "type": "boolean" }), read: |it| it.get("true or false"), write: |it| json!(it));
format_of!(String as Usual, schema: text(), read: |it| it.text(), write: |it| json!(it));
format_of!(PathBuf as Usual, schema: text(), read: |it| Ok(it.text()?.into()), write: |it| json!(it.to_string_lossy()));
format_of!(usize as Usual, schema: positive_schema(), read: |it| Ok(positive(it)? as usize), write: |it| json!(it));
format_of! {
    PathBuf as PortablePath,
    schema: text(),
    read: |it| Ok(it.text()?.replace('\\', "/").into()),
    write: Usual::write,
}
format_of! {
    Duration as Milliseconds,
    schema: positive_schema(),
    read: |it| Ok(Duration::from_millis(positive(it)?.into())),
    write: |it| json!(it.as_millis() as u64),
}
format_of! {
    Duration as Seconds,
    schema: positive_schema(),
    read: |it| Ok(Duration::from_secs(positive(it)?.into())),
    write: |it| json!(it.as_secs_f64()),
}
format_of! {
    Vec<String> as Words,
    schema: list(scalar()),
    read: |it| it.items()?.iter().map(Json::scalar).collect(),
    write: |it| json!(it),
}
// Whether it may be remote is judged last, since another file may be the one that allows it.
format_of! {
    AppUrl as Usual,
    schema: text(),
    read: |it| AppUrl::parse(&it.text()?, true).map_err(|problem| problem.at(it.place())),
    write: |it| json!(it.as_str()),
}
format_of! {
    CommandLine as Usual,
    schema: either(text(), with(list(scalar()), json!({ "minItems": 1 }))),
    read: command_line,
    write: |it| json!(it.words()),
}
format_of! {
    Vec<CommandLine> as Usual,
    schema: either(text(), list(<Usual as Format<CommandLine>>::schema())),
    read: <OneOrMore>::read,
    write: <OneOrMore>::write,
}
format_of!(Globs as Usual, schema: either(text(), list(text())), read: globs, write: |it| json!(it.patterns()));

impl<T, F: Format<T>> Format<Option<T>> for F {
    fn read(json: &Json) -> Result<Option<T>, Problem> {
        <F as Format<T>>::read(json).map(Some)
    }

    fn schema() -> Value {
        <F as Format<T>>::schema()
    }

    fn write(value: &Option<T>) -> Value {
        value.as_ref().map_or(Value::Null, <F as Format<T>>::write)
    }
}

impl<T, Item: Format<T>> Format<Vec<T>> for OneOrMore<Item> {
    fn read(json: &Json) -> Result<Vec<T>, Problem> {
        one_or_more(json)?.iter().map(Item::read).collect()
    }

    fn schema() -> Value {
        either(Item::schema(), list(Item::schema()))
    }

    fn write(items: &Vec<T>) -> Value {
        items.iter().map(Item::write).collect()
    }
}

/// An enum whose variants a settings file names.
pub(super) trait Named: strum::VariantNames + std::str::FromStr + std::fmt::Display {}

impl<T: Named> Format<T> for Choice {
    fn read(json: &Json) -> Result<T, Problem> {
        let mut names: Vec<String> = T::VARIANTS.iter().map(|name| format!("\"{name}\"")).collect();
        let last = names.pop().unwrap_or_default();
        json.text()?.parse().map_err(|_| json.must_be(&format!("{} or {last}", names.join(", "))))
    }

    fn schema() -> Value {
        json!({ "enum": T::VARIANTS })
    }

    fn write(value: &T) -> Value {
        value.to_string().into()
    }
}

/// A stronger file adds its variables to those that are there.
impl Format<Environment> for Usual {
    fn read(json: &Json) -> Result<Environment, Problem> {
        let variable = |(name, value): (String, Json)| match name.is_empty() || name.contains(['=', '\0']) {
            true => Err(value.problem(format!("`{name}` cannot name an environment variable"), "use a name like PORT")),
            false => Ok((name, value.scalar()?)),
        };
        json.members()?.into_iter().map(variable).collect()
    }

    fn lay_over(to: &mut Environment, json: &Json) -> Result<(), Problem> {
        Self::read(json).map(|more: Environment| to.extend(more))
    }

    fn schema() -> Value {
        with(map(scalar()), json!({ "propertyNames": { "pattern": "^[^=]+$" } }))
    }

    fn write(value: &Environment) -> Value {
        json!(value)
    }
}

fn one_or_more<'a>(json: &Json<'a>) -> Result<Vec<Json<'a>>, Problem> {
    if json.is_array() { json.items() } else { Ok(vec![json.clone()]) }
}

fn command_line(json: &Json) -> Result<CommandLine, Problem> {
    let parsed = if json.is_array() {
        CommandLine::from_words(Words::read(json)?)
    } else {
        CommandLine::parse(&json.get::<String>("a command, as text or as a list of words")?)
    };
    parsed.map_err(|problem| problem.at(json.place()))
}

fn globs(json: &Json) -> Result<Globs, Problem> {
    let mut globs = Globs::default();
    for item in one_or_more(json)? {
        let hint = "write a path, or a pattern such as tests/**/*.js";
        globs.push(&item.text()?).map_err(|why| item.problem(format!("`{}` is no pattern: {why}", item.name), hint))?;
    }
    Ok(globs)
}

/// The number may be written in quotes.
pub(super) fn whole_number(json: &Json, least: u32, most: u32) -> Result<u32, Problem> {
    let number = json.scalar().ok().and_then(|text| text.trim().parse::<f64>().ok());
    let number = number.filter(|it| it.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(it));
    number.map(|it| it as u32).ok_or_else(|| json.must_be(&format!("a whole number from {least} to {most}")))
}

pub(super) fn whole_number_schema(least: u32, most: u32) -> Value {
    json!({ "type": ["integer", "string"], "minimum": least, "maximum": most, "pattern": r"^\s*[0-9]+\s*$" })
}

pub(super) fn positive(json: &Json) -> Result<u32, Problem> {
    whole_number(json, 1, u32::MAX)
}

fn positive_schema() -> Value {
    whole_number_schema(1, u32::MAX)
}
