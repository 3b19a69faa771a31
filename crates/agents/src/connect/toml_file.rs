//! Edits Codex's `config.toml` in place, so that comments, order and layout stay as they are.

use elenchos_base::Problem;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::edit::{Change, Found};
use super::{NAME, Server};

const SERVERS: &str = "mcp_servers";
/// Codex hands a server only a few variables, unless others are named. Without these, approvals would not be found.
const FORWARDED: [&str; 5] =
    ["ELENCHOS_HOME", "ELENCHOS_BROWSER", "ELENCHOS_MCP_VERIFY_ENABLED", "XDG_DATA_HOME", "XDG_CACHE_HOME"];

/// With no `server`, takes ours out.
pub fn set_server(file: &Found, server: Option<&Server>) -> Result<Change, Problem> {
    let parsed = file.text.as_deref().unwrap_or_default().parse::<DocumentMut>();
    let mut document = parsed.map_err(|error| file.refuse(error.message(), error.span().map(|span| span.start)))?;
    let before = document.to_string();
    match server {
        Some(server) => register(&mut document, server).map_err(|why| file.refuse(why, None))?,
        None => drop(document.as_table_mut().get_mut(SERVERS).and_then(|it| it.as_table_like_mut()?.remove(NAME))),
    }
    let after = document.to_string();
    Ok(if after == before { Change::None } else { file.becomes(after) })
}

fn register(document: &mut DocumentMut, server: &Server) -> Result<(), String> {
    let ours = table(table(document.as_table_mut(), SERVERS)?, NAME)?;
    if ours.get("command").and_then(Item::as_str) != Some(&server.program) {
        ours.insert("command", value(&server.program));
    }
    // Arguments after `mcp` are the user's.
    if ours.get("args").and_then(|args| args.get(0)?.as_str()) != Some("mcp") {
        ours.insert("args", value(Array::from_iter(["mcp"])));
    }
    ours.entry("env_vars").or_insert(value(Array::from_iter(FORWARDED)));
    ours.entry("tool_timeout_sec").or_insert(value(i64::from(server.timeout_seconds)));
    Ok(())
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("`{key}` is not a table"))
}
