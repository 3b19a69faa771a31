//! Schemas, as short as they can be: the agent pays for every byte of `tools/list` in every turn.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

const NOISE: [&str; 5] = ["$schema", "title", "format", "default", "additionalProperties"];

pub fn of<Args: JsonSchema>() -> JsonObject {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<Args>().as_object().cloned().unwrap_or_default();
    slim(&mut schema);
    schema.shift_remove("description");
    schema.insert("type".into(), "object".into());
    // Some model providers refuse an object without it.
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// No field is required, since clients hold a refusal to the same schema.
pub fn of_reply(fields: &str) -> JsonObject {
    let typed = fields.split(' ').filter_map(|field| field.split_once(':'));
    let properties: JsonObject = typed.map(|(name, kind)| (name.to_owned(), json!({ "type": kind }))).collect();
    JsonObject::from_iter([("type".to_owned(), "object".into()), ("properties".to_owned(), properties.into())])
}

fn slim(schema: &mut JsonObject) {
    merge_choices(schema);
    schema.retain(|key, value| !(NOISE.contains(&key.as_str()) || key == "minimum" && *value == 0));
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().filter_map(Value::as_object_mut).for_each(slim)
            }
            ("items", Value::Object(item)) => slim(item),
            ("anyOf" | "oneOf", Value::Array(choices)) => {
                choices.iter_mut().filter_map(Value::as_object_mut).for_each(slim)
            }
            ("enum", Value::Array(values)) => values.retain(|value| !value.is_null()),
            ("type", types @ Value::Array(_)) => {
                let real: Vec<Value> =
                    types.as_array().into_iter().flatten().filter(|it| *it != "null").cloned().collect();
                *types = if let [only] = &real[..] { only.clone() } else { real.into() };
            }
            ("description", Value::String(text)) => *text = text.replace('\n', " "),
            _ => {}
        }
    }
}

/// "This or null" becomes this, and a choice among words becomes an `enum`.
fn merge_choices(schema: &mut JsonObject) {
    for key in ["allOf", "anyOf", "oneOf"] {
        let Some(Value::Array(choices)) = schema.get_mut(key) else { continue };
        choices.retain(|choice| choice["type"] != "null");
        let words: Option<Vec<Vec<Value>>> = choices.iter().map(words_of).collect();
        let merged = match (&choices[..], words) {
            (_, Some(words)) => json!({ "type": "string", "enum": words.concat() }),
            ([only], None) => only.clone(),
            _ => continue,
        };
        schema.shift_remove(key);
        for (key, value) in merged.as_object().into_iter().flatten() {
            schema.entry(key).or_insert_with(|| value.clone());
        }
        return merge_choices(schema);
    }
}

fn words_of(choice: &Value) -> Option<Vec<Value>> {
    let words = choice["enum"].as_array().cloned().or_else(|| Some(vec![choice.get("const")?.clone()]))?;
    words.iter().all(Value::is_string).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Kind {
        /// A page.
        Web,
        Process,
    }

    /// Not for the agent.
    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Args {
        /// A field may have a keyword's name.
        title: String,
        limit: Option<u32>,
        kind: Option<Kind>,
        #[serde(default)]
        paths: Vec<String>,
    }

    #[test]
    fn only_what_guides_the_agent_is_left() {
        let properties = json!({
            "title": { "type": "string", "description": "A field may have a keyword's name." },
            "limit": { "type": "integer" },
            "kind": { "type": "string", "enum": ["Process", "Web"] },
            "paths": { "type": "array", "items": { "type": "string" } },
        });
        assert_eq!(
            Value::Object(of::<Args>()),
            json!({ "type": "object", "properties": properties, "required": ["title"] })
        );
    }
}
