//! An assurance command's events, as NDJSON for an agent or as text for a person.

use elenchos_assurance::stream::Sink;
use elenchos_report::style::plain;
use serde_json::{Map, Value, json};

use crate::console::Console;

pub struct Output {
    pub console: Console,
    pub is_agent: bool,
}

impl Sink for Output {
    fn event(&mut self, line: &Map<String, Value>, text: Option<&str>, is_result: bool) {
        let field = |name: &str| line.get(name).unwrap_or(&Value::Null);
        match text {
            _ if self.is_agent => self.console.print_json_line(line),
            _ if self.console.is_json() && field("type") == "error" => {
                let error = json!({ "code": field("code"), "message": field("message"), "hint": field("hint") });
                self.console.print_json_line(&json!({ "error": error }));
            }
            Some(_) if self.console.is_json() && field("type") == "sync_error" => {
                let error = json!({ "code": field("code"), "message": field("detail"), "hint": field("remedy") });
                self.console.print_json_line(&json!({ "error": error }));
            }
            _ if self.console.is_json() && is_result => {
                let payload = line.iter().filter(|(name, _)| !matches!(name.as_str(), "type" | "v" | "verb"));
                self.console.print_json_line(
                    &payload.map(|(name, value)| (name.clone(), value.clone())).collect::<Map<_, _>>(),
                );
            }
            Some(text) if is_result => self.console.print(&plain(text)),
            Some(text) => self.console.progress(&plain(text)),
            None => {}
        }
    }

    fn bare(&mut self, document: &Value, text: &str) {
        if self.is_agent || self.console.is_json() {
            self.console.print_json_line(document)
        } else {
            self.console.print(&plain(text))
        }
    }
}
