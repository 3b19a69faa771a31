//! JSON and YAML to Markdown: an object is a section, and a list is a list or a table.

use elenchos_base::Code;
use serde_json::{Map, Value};

use super::ReadError;
use super::layout::Layout;

const TITLE_KEYS: [&str; 4] = ["title", "name", "feature", "summary"];
/// Their values are prose, which needs no label.
const PROSE_KEYS: [&str; 6] = ["description", "story", "user story", "text", "requirement", "body"];
const STEP_KEYS: [&str; 3] = ["Given", "When", "Then"];

fn invalid(format: &str, error: &dyn std::fmt::Display) -> ReadError {
    let cause = format!("is not valid {format}: {}", error.to_string().lines().next().unwrap_or_default());
    ReadError::new(Code::IngestFailed, cause, "fix it, or give it the extension .txt to have it read as text")
}

pub fn from_json(text: &str) -> Result<String, ReadError> {
    Ok(convert(&[serde_json::from_str(text).map_err(|error| invalid("JSON", &error))?]))
}

pub fn from_yaml(text: &str) -> Result<String, ReadError> {
    Ok(convert(&serde_saphyr::from_multiple(text).map_err(|error| invalid("YAML", &error))?))
}

fn convert(documents: &[Value]) -> String {
    let mut layout = Layout::default();
    documents.iter().for_each(|document| section(&mut layout, 1, None, document));
    layout.finish()
}

/// `acceptanceCriteria` and `acceptance_criteria` are both `acceptance criteria`.
fn label(key: &str) -> String {
    let mut label = String::new();
    for character in key.chars() {
        if character.is_uppercase() && label.ends_with(char::is_lowercase) && !key.contains(' ') {
            label.push(' ');
            label.extend(character.to_lowercase());
        } else {
            label.push(if character == '_' { ' ' } else { character });
        }
    }
    label
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Null => Some(String::new()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn title(fields: &Map<String, Value>) -> Option<(&str, &str)> {
    TITLE_KEYS.iter().find_map(|key| Some((*key, fields.get(*key)?.as_str()?)))
}

/// Whether the items make a table: objects that have the same plain fields and no title.
fn is_table(items: &[Value]) -> bool {
    let Some(first) = items.first().and_then(Value::as_object) else { return false };
    let fits = |it: &Map<String, Value>| it.keys().eq(first.keys()) && it.values().all(|it| scalar(it).is_some());
    first.len() > 1 && title(first).is_none() && items.iter().all(|item| item.as_object().is_some_and(fits))
}

fn section(layout: &mut Layout, level: usize, key: Option<&str>, value: &Value) {
    let own_title = value.as_object().and_then(title);
    let heading = own_title.map(|(_, title)| title.to_owned()).or(key.map(label));
    heading.iter().for_each(|heading| layout.heading(level, heading));
    let level = level + usize::from(heading.is_some());
    match value {
        Value::Array(items) if is_table(items) => {
            let rows = || items.iter().filter_map(Value::as_object);
            rows().take(1).for_each(|row| layout.row(&row.keys().map(|key| label(key)).collect::<Vec<_>>()));
            rows().for_each(|row| layout.row(&row.values().filter_map(scalar).collect::<Vec<_>>()));
            layout.end_table();
        }
        Value::Array(items) => items.iter().for_each(|item| match scalar(item) {
            Some(text) => layout.item(0, &text),
            None => section(layout, level, None, item),
        }),
        Value::Object(fields) => {
            let fields = || fields.iter().filter(|(key, _)| own_title.is_none_or(|(used, _)| used != key.as_str()));
            // Plain fields come first, or they would stand under the heading of a nested one.
            let nested: Vec<_> = fields().filter(|(key, value)| !field(layout, key, value)).collect();
            nested.into_iter().for_each(|(key, value)| section(layout, level, Some(key), value));
        }
        _ => layout.paragraph(&scalar(value).unwrap_or_default()),
    }
}

/// Writes a plain field. Returns false for a field that needs a section of its own.
fn field(layout: &mut Layout, key: &str, value: &Value) -> bool {
    if let Some(word) = STEP_KEYS.iter().find(|word| word.eq_ignore_ascii_case(key)) {
        for step in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            layout.paragraph(&format!("{word} {}", scalar(step).unwrap_or_else(|| step.to_string())));
        }
        return true;
    }
    let (Some(text), label) = (scalar(value), label(key)) else { return false };
    if text.trim().contains('\n') {
        layout.paragraph(&format!("{label}:"));
        layout.lines(&text);
    } else if PROSE_KEYS.contains(&label.to_lowercase().as_str()) {
        layout.paragraph(&text);
    } else {
        layout.paragraph(&format!("{label}: {text}"));
    }
    true
}
