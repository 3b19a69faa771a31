//! Edits JSON settings in place, so that comments, order and layout stay as they are.

use elenchos_base::{JSON_SYNTAX, Problem};
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::client::HookFormat;
use super::edit::{Change, Found};
use super::{NAME, Server};

/// Puts `entry` among the servers under `key`; with none, takes ours out.
pub fn set_server(file: &Found, key: &str, entry: Option<Value>) -> Result<Change, Problem> {
    edit(file, |top| {
        let Some(Value::Object(entry)) = entry else {
            top.object_value(key).and_then(|servers| servers.get(NAME)).into_iter().for_each(|ours| ours.remove());
            return Ok(());
        };
        let ours = object(&object(top, key)?, NAME)?;
        for (key, wanted) in entry {
            let found = value_of(&ours, &key);
            set(&ours, &key, &reconciled(&key, wanted, found));
        }
        Ok(())
    })
}

/// What the user has added to an entry stays: a timeout of their own, and arguments after `mcp`.
fn reconciled(key: &str, mut wanted: Value, found: Value) -> Value {
    if key == "timeout" && !found.is_null() {
        return found;
    }
    if let (Some(wanted), Some(found)) = (wanted.as_array_mut(), found.as_array())
        && found.get(wanted.len().saturating_sub(1)) == wanted.last()
    {
        wanted.extend(found.iter().skip(wanted.len()).cloned());
    }
    wanted
}

/// With no `server`, takes the hook out.
pub fn set_stop_hook(file: &Found, format: HookFormat, server: Option<&Server>) -> Result<Change, Problem> {
    edit(file, |top| {
        let ours = our_hooks(top, format);
        let Some(server) = server else {
            for (group, hook) in ours {
                hook.remove();
                let is_empty = |it: &CstObject| it.array_value("hooks").is_some_and(|it| it.elements().is_empty());
                group.filter(is_empty).into_iter().for_each(CstObject::remove);
            }
            return Ok(());
        };
        let program = shlex::try_quote(&server.program).map_err(|error| error.to_string())?;
        let command = json!(format!("{program} hook stop"));
        let timeout = json!(u64::from(server.timeout_seconds) * format.timeout_units_per_second);
        if !format.is_grouped && top.get("version").is_none() {
            set(top, "version", &json!(1));
        }
        let entries = list(&object(top, "hooks")?, format.event)?;
        if ours.is_empty() {
            entries.append(input(&match format.is_grouped {
                true => json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }),
                false => json!({ "command": command, "timeout": timeout }),
            }));
        }
        for (_, hook) in ours {
            set(&hook, "command", &command);
            if value_of(&hook, "timeout").as_f64() < timeout.as_f64() {
                set(&hook, "timeout", &timeout);
            }
        }
        Ok(())
    })
}

/// Finds our hooks, each with the group that holds it.
fn our_hooks(top: &CstObject, format: HookFormat) -> Vec<(Option<CstObject>, CstObject)> {
    let objects =
        |list: Option<CstArray>| list.into_iter().flat_map(|it| it.elements()).filter_map(|it| it.as_object());
    let is_ours = |hook: &CstObject| {
        let words = value_of(hook, "command").as_str().and_then(shlex::split).unwrap_or_default();
        matches!(&words[..], [program, hook, stop] if program.contains(NAME) && hook == "hook" && stop == "stop")
    };
    let entries = objects(top.object_value("hooks").and_then(|hooks| hooks.array_value(format.event)));
    let hooks = entries.flat_map(|entry| match format.is_grouped {
        true => objects(entry.array_value("hooks")).map(|hook| (Some(entry.clone()), hook)).collect(),
        false => vec![(None, entry)],
    });
    hooks.filter(|(_, hook)| is_ours(hook)).collect()
}

fn edit(file: &Found, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Result<Change, Problem> {
    let text = file.text.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let root =
        CstRootNode::parse(text, &JSON_SYNTAX).map_err(|error| file.refuse(error.kind(), Some(error.range().start)))?;
    let top = root.object_value_or_create().ok_or_else(|| file.refuse("the file holds no object", None))?;
    let before = root.to_string();
    change(&top).map_err(|why| file.refuse(why, None))?;
    let after = root.to_string();
    Ok(if after == before { Change::None } else { file.becomes(after) })
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    require_once(parent, key)?;
    parent.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))
}

fn list(parent: &CstObject, key: &str) -> Result<CstArray, String> {
    require_once(parent, key)?;
    parent.array_value_or_create(key).ok_or_else(|| format!("`{key}` is not a list"))
}

/// Refuses a key that is given twice: the client would read the last, and we would edit the first.
fn require_once(parent: &CstObject, key: &str) -> Result<(), String> {
    let names = parent.properties().into_iter().filter_map(|property| property.name()?.decoded_value().ok());
    if names.filter(|name| name == key).count() > 1 { Err(format!("`{key}` is given twice")) } else { Ok(()) }
}

fn value_of(object: &CstObject, key: &str) -> Value {
    object.get(key).and_then(|property| property.value()?.to_serde_value()).unwrap_or_default()
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(_) if value_of(object, key) == *value => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(members.iter().map(|(k, v)| (k.clone(), input(v))).collect()),
    }
}
