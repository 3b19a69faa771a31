//! Requests as lines that two versions of a page can be compared by.

use std::collections::BTreeSet;

use elenchos_evidence::clip;
use elenchos_ui::Sent;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::reading::without_incidentals;

const MOST_FIELDS: usize = 40;
/// In characters.
const LONGEST_VALUE: usize = 80;
/// The value of a field with one of these in its name is not kept.
const PRIVATE: [&str; 8] = ["token", "csrf", "xsrf", "nonce", "secret", "password", "key", "auth"];

/// Such as `POST /api/orders`. `None` for what a framework asks on its own account.
pub(super) fn label_of(sent: &Sent, is_own: impl Fn(&Url) -> bool) -> Option<String> {
    let url = Url::parse(&sent.url).ok()?;
    let is_of_framework = ["/_", "/@"].iter().any(|it| url.path().starts_with(it))
        || url.path().contains("hot-update")
        || url.query_pairs().any(|(name, _)| name == "_rsc");
    let host = if is_own(&url) { "" } else { url.host_str().unwrap_or_default() };
    (!is_of_framework || (sent.is_held && !url.path().starts_with("/__")))
        .then(|| without_incidentals(&format!("{} {host}{}", sent.method, url.path())))
}

/// They are sorted, since requests that are made together come in any order.
pub(super) fn lines_of(all: &[Sent], is_own: impl Fn(&Url) -> bool) -> Vec<String> {
    let mut lines = BTreeSet::new();
    for (sent, label) in all.iter().filter_map(|sent| Some((sent, label_of(sent, &is_own)?))) {
        let query = Url::parse(&sent.url).map(|url| url.query_pairs().into_owned().collect()).unwrap_or_default();
        for (name, value) in [query, fields_of(&sent.body)].concat().into_iter().take(MOST_FIELDS) {
            let is_private = PRIVATE.iter().any(|word| name.to_lowercase().contains(word));
            let value = if is_private { "…".to_owned() } else { without_incidentals(&value) };
            // A cut could halve a secret, and so hide it from the redactor.
            let value = if value.chars().count() > LONGEST_VALUE { "…" } else { &value };
            lines.insert(format!("{label} with {} = {value}", clip(&name, LONGEST_VALUE)));
        }
        lines.insert(label);
    }
    lines.into_iter().collect()
}

fn fields_of(body: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    if let Ok(json) = serde_json::from_str(body) {
        flatten("", &json, &mut fields);
    } else if body.starts_with("--") {
        let field = |part: &str| {
            let (head, value) = part.split_once("\r\n\r\n")?;
            Some((head.split_once("name=\"")?.1.split('"').next()?.to_owned(), value.to_owned()))
        };
        fields.extend(body.split("\r\n--").filter_map(field));
    } else {
        fields.extend(form_urlencoded::parse(body.as_bytes()).into_owned());
    }
    fields
}

fn flatten(path: &str, json: &Value, fields: &mut Vec<(String, String)>) {
    let mut inner = |name: &str, value| flatten(format!("{path}.{name}").trim_start_matches('.'), value, fields);
    match json {
        Value::Object(members) => members.iter().for_each(|(name, value)| inner(name, value)),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, value)| inner(&index.to_string(), value)),
        Value::String(text) => fields.push((path.to_owned(), text.clone())),
        other => fields.push((path.to_owned(), other.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_fields_give_the_same_lines_however_they_are_encoded() {
        let multipart = "--x1\r\nContent-Disposition: form-data; name=\"qty\"\r\n\r\n2\r\n\
                         --x1\r\nContent-Disposition: form-data; name=\"csrf\"\r\n\r\nk9\r\n--x1--\r\n";
        for body in [r#"{"csrf": "a1", "qty": 2}"#, "qty=2&csrf=b2", multipart] {
            let sent = Sent {
                method: "POST".into(),
                url: "http://localhost:1/orders".into(),
                body: body.into(),
                ..Sent::default()
            };
            let lines = lines_of(&[sent], |_| true);
            assert_eq!(lines, ["POST /orders", "POST /orders with csrf = …", "POST /orders with qty = 2"]);
        }
    }
}
