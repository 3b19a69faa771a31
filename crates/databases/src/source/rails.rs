//! The connections in Rails's `database.yml`, as variables.
//!
//! A YAML library would refuse the file's ERB tags, and would not say where a value stands.

use std::collections::HashMap;

use super::Definition;

const KEYS: [&str; 8] = ["adapter", "database", "host", "port", "username", "password", "socket", "url"];

struct Block {
    mode: String,
    anchor: Option<String>,
    definitions: Vec<Definition>,
}

/// Each connection with its mode, such as `development`.
pub fn connections(text: &str) -> Vec<(String, Vec<Definition>)> {
    let line = pattern!(r#"(?m)^( *)([A-Za-z_<]+): *(?:"([^\n]*)"|'([^\n]*)'|([^\s#][^\n]*?))?(?: +#[^\n]*| *)$"#);
    let mut blocks: Vec<Block> = Vec::new();
    let mut anchors = HashMap::new();
    for found in line.captures_iter(text) {
        let (key, value) = (&found[2], found.iter().skip(3).flatten().next());
        let anchor = value.and_then(|value| value.as_str().strip_prefix('&'));
        let is_top = found[1].is_empty();
        if is_top || anchor.is_some() || (value.is_none() && !KEYS.contains(&key) && key != "variables") {
            let mode = blocks.last().filter(|_| !is_top).map_or(key.to_owned(), |block| block.mode.clone());
            anchors.extend(blocks.last().and_then(|it| Some((it.anchor.clone()?, it.definitions.clone()))));
            blocks.push(Block { mode, anchor: anchor.map(String::from), definitions: Vec::new() });
        } else if let (Some(block), Some(value)) = (blocks.last_mut(), value) {
            if key == "<<" {
                let inherited = anchors.get(value.as_str().trim_start_matches('*')).into_iter().flatten();
                // They are written once for all modes, so no single mode may rewrite them.
                let inherited = inherited.map(|it: &Definition| Definition { span: None, ..it.clone() });
                block.definitions.splice(..0, inherited.take(KEYS.len() * 4));
            } else if KEYS.contains(&key) {
                let name = format!("DB_{}", key.to_uppercase());
                let span = Some(value.range()).filter(|_| !value.as_str().contains("<%"));
                block.definitions.push(Definition::new(&name, &without_erb(value.as_str()), span));
            }
        }
    }
    let names_one = |block: &Block| {
        block.definitions.iter().any(|it| ["DB_DATABASE", "DB_URL"].contains(&&*it.name) && it.span.is_some())
    };
    blocks.into_iter().filter(names_one).map(|block| (block.mode, block.definitions)).collect()
}

/// Writes `<%= ENV.fetch("NAME") { "default" } %>` and its like as `${NAME:-default}`.
fn without_erb(value: &str) -> String {
    let tag = pattern!(r#"<%= *ENV(?:\.fetch\(|\[)["']([A-Za-z0-9_]+)["'][\]), {|]*["']?([^"'})%]*?)["']?[ })]*%>"#);
    tag.replace_all(value, "$${$1:-$2}").into_owned()
}
