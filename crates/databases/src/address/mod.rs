//! Finds whole addresses of databases in a text.

mod pairs;
mod path;
mod url;

use std::ops::Range;

use crate::database::Database;

/// Stands in for the host of a database that is neither copied nor shared. No resolver knows such a name.
pub const DEAD_HOST: &str = "not-copied-by-elenchos.invalid";
pub const DEAD_NAME: &str = "not_copied_by_elenchos";

pub struct Address {
    pub database: Database,
    pub span: Range<usize>,
    /// Where the database's name or the file's path stands. It is empty where a URL leaves the name out.
    pub name: Range<usize>,
    /// An address in the same notation that reaches nothing.
    pub dead: String,
}

/// In the order of the text, and without overlaps.
pub fn find(text: &str) -> Vec<Address> {
    let mut found = std::collections::BTreeMap::<usize, Address>::new();
    // An earlier notation wins, since a later one may match a piece of it.
    for notation in [url::go_dsns, url::urls, pairs::with_semicolons, pairs::with_spaces, path::paths] {
        for address in notation(text) {
            let before = found.range(..address.span.end).next_back();
            if before.is_none_or(|(_, it)| it.span.end <= address.span.start) {
                found.insert(address.span.start, address);
            }
        }
    }
    // A port such as `{{port}}` is given to a server that Elenchos starts, which is not the user's.
    let is_ours = |it: &Address| matches!(&it.database, Database::Unreadable(text) if text.contains("{{"));
    found.into_values().filter(|address| !is_ours(address)).collect()
}

/// Replaces ranges of a text. One that overlaps an earlier one is left out.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in edits {
        if range.start >= done {
            result.extend([&text[done..range.start], &new]);
            done = range.end;
        }
    }
    result + &text[done..]
}

fn given(text: &str) -> Option<String> {
    Some(text.to_owned()).filter(|text| !text.is_empty())
}

fn decoded(text: &str) -> Option<String> {
    given(&percent_encoding::percent_decode_str(text).decode_utf8_lossy())
}

/// `None` unless the text is one host with at most one port.
fn host_and_port(text: &str) -> Option<(Option<String>, Option<u16>)> {
    let parts = pattern!(r"^(?:\[([0-9A-Fa-f:.]+)\]|([0-9A-Za-z_.%-]*))(?::([0-9]*))?$").captures(text)?;
    let port = parts.get(3).filter(|port| !port.is_empty()).map(|port| port.as_str().parse()).transpose().ok()?;
    Some((decoded(parts.get(1).or(parts.get(2))?.as_str()), port))
}
