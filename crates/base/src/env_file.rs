//! `.env` files, read as their loaders read them.

use std::ops::Range;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub value: String,
    /// Where the value is written in the text, without its quotes.
    pub span: Range<usize>,
}

/// `.env`, `.env.local`, `.envrc`, `staging.env` and the like.
pub fn is_env_file(path: &Path) -> bool {
    path.file_name()
        .map(|name| name.to_string_lossy().to_lowercase())
        .is_some_and(|it| it.starts_with(".env") || it.ends_with(".env"))
}

/// The file's text, whatever its size or encoding: the application will read it too.
pub fn read(path: &Path) -> Option<String> {
    let bytes = std::fs::read(Some(path).filter(|path| path.is_file())?).ok()?;
    Some(crate::text::decode(&bytes).unwrap_or_else(|_| crate::text::decode_lossy(&bytes).into()))
}

pub fn entries(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (offset, line) = (text.len() - rest.len(), rest.lines().next().unwrap_or_default());
        let mut taken = line.len();
        if let Some((name, value)) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#')) {
            let value = value.trim_start();
            let start = line.len() - value.len();
            // A quoted value may run over several lines, as a private key does.
            let quote = value.chars().next().filter(|it| "\"'`".contains(*it));
            let (span, value) = match quote.and_then(|quote| rest[start + 1..].split_once(quote)) {
                Some((inside, _)) => (start + 1..start + 1 + inside.len(), inside.replace("\\n", "\n")),
                None => {
                    let bare = value.split(" #").next().unwrap_or_default().trim_end();
                    (start..start + bare.len(), bare.to_owned())
                }
            };
            taken = taken.max(span.end);
            let name = name.trim().trim_start_matches("export ").trim_start().to_owned();
            entries.push(Entry { name, value, span: offset + span.start..offset + span.end });
        }
        rest = rest[taken..].split_once('\n').map_or("", |(_, next)| next);
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_quotes_and_exports_are_read_as_loaders_read_them() {
        let text = "# A=no\nexport B = one # note\nC='x # y'\nD=\"two\nlines\"\nE=\nF=\"é\nG=last";
        let expected = [("B", "one"), ("C", "x # y"), ("D", "two\nlines"), ("E", ""), ("F", "\"é"), ("G", "last")];
        let found = entries(text);
        assert_eq!(Vec::from_iter(found.iter().map(|it| (&*it.name, &*it.value))), expected);
        assert!(found.iter().all(|entry| text[entry.span.clone()] == entry.value));
    }
}
