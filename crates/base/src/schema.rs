//! Parts of the JSON Schemas for files that are read through [`Json`](crate::Json). Each allows what its namesake
//! there accepts. The draft is 7, the one that every editor knows.

use serde_json::{Map, Value, json};

/// A key of an object, its schema, and what an editor says about it.
pub type Member = (&'static str, Value, &'static str);

/// Makes `schema` a file of its own.
pub fn document(title: &str, schema: Value) -> Value {
    with(json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title }), schema)
}

/// Allows no other keys. A key that is null counts as left out, so only those not `required` may be.
pub fn object(required: &[&str], members: impl IntoIterator<Item = Member>) -> Value {
    let property = |(key, schema, description): Member| {
        let schema = if required.contains(&key) { schema } else { or_null(schema) };
        (key.to_owned(), with(json!({ "description": description }), schema))
    };
    let properties: Map<_, _> = members.into_iter().map(property).collect();
    let object = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if required.is_empty() { object } else { with(object, json!({ "required": required })) }
}

/// An object whose keys are the user's to choose.
pub fn map(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": or_null(value) })
}

pub fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub fn either(first: Value, second: Value) -> Value {
    json!({ "anyOf": [first, second] })
}

pub fn anything() -> Value {
    json!({})
}

pub fn scalar() -> Value {
    json!({ "type": ["string", "number", "boolean"] })
}

pub fn text() -> Value {
    matching(r"\S")
}

pub fn matching(pattern: &str) -> Value {
    json!({ "type": "string", "pattern": pattern })
}

/// `schema`, with the keywords of `more`.
pub fn with(mut schema: Value, more: Value) -> Value {
    if let (Value::Object(keywords), Value::Object(more)) = (&mut schema, more) {
        keywords.extend(more);
    }
    schema
}

fn or_null(mut schema: Value) -> Value {
    for (keyword, none) in [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({ "type": "null" }))] {
        match schema.get_mut(keyword) {
            Some(Value::Array(choices)) => choices.push(none),
            Some(only) => *only = json!([only.take(), none]),
            None => {}
        }
    }
    schema
}
