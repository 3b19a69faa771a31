//! How the settings of the browser are written.

use std::str::FromStr;

use elenchos_base::schema::text;
use elenchos_base::{Json, Problem};
use elenchos_contract::{HttpCredentials, Locale, Permission, TimeZone};
use serde_json::{Value, json};
use strum::VariantNames;

use super::format::{Format, Usual};
use super::section::{Keys, Section};

fn parsed<T: FromStr<Err = String>>(json: &Json) -> Result<T, Problem> {
    json.text()?.parse().map_err(|expected: String| json.must_be(&expected))
}

format_of!(TimeZone as Usual, schema: text(), read: parsed, write: |it| json!(it.0));
format_of!(Locale as Usual, schema: text(), read: parsed, write: |it| json!(it.as_str()));
format_of!(Permission as Usual, schema: json!({ "enum": Permission::VARIANTS }), read: parsed, write: |it| json!(it.to_string()));

section! {
    struct Written {
        /// May hold a test's variable, as in {{user}}.
        "username" free username: Option<String>,
        /// May hold a test's variable, as in {{password}}.
        "password" free password: Option<String>,
    }
}

format_of! {
    HttpCredentials as Usual,
    schema: Written::schema_requiring(&["username", "password"]),
    read: credentials,
    write: |_| Value::Null,
}

fn credentials(json: &Json) -> Result<HttpCredentials, Problem> {
    let Written { username: Some(username), password: Some(password) } = Keys::read(json)? else {
        let hint = r#"as in {"username": "kim", "password": "{{password}}"}"#;
        return Err(json.problem("`httpCredentials` needs a `username` and a `password`", hint));
    };
    Ok(HttpCredentials { username, password })
}
