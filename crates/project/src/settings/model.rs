//! The `model` section. A file replaces it whole, so that one file's key never goes to another's address.

use elenchos_base::{Json, Problem};
use serde_json::Value;

use super::format::{Format, Usual};
use super::section::{Keys, Section};
use crate::AppUrl;

/// An OpenAI-compatible endpoint, for `author` and `resolve`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelSettings {
    pub url: url::Url,
    pub name: String,
    /// The key itself is never in the settings.
    pub key_env: Option<String>,
}

section! {
    struct Written {
        /// The endpoint, such as http://localhost:11434/v1.
        "url" free url: Option<AppUrl>,
        /// The model's name there.
        "name" free name: Option<String>,
        /// The environment variable that holds the key.
        "keyEnv" free key_env: Option<String>,
    }
}

format_of!(ModelSettings as Usual, schema: Written::schema_requiring(&["url", "name"]), read: model, write: |_| Value::Null);

fn model(json: &Json) -> Result<ModelSettings, Problem> {
    let Written { url: Some(url), name: Some(name), key_env } = Keys::read(json)? else {
        let hint = r#"as in {"url": "http://localhost:11434/v1", "name": "qwen3"}"#;
        return Err(json.problem("`model` needs a `url` and a `name`", hint));
    };
    Ok(ModelSettings { url: url.url().clone(), name, key_env })
}
