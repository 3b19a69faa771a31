//! The entries of a tree or an index, kept as git printed them: a large repository has too many to copy apart.

use std::path::PathBuf;
use std::sync::Arc;

use elenchos_host::git::path_from_bytes;
use memchr::{memchr, memchr_iter, memrchr_iter};

/// The output of `ls-tree -r -z` or of `ls-files --stage -z`, both of which are in the order of the names' bytes.
#[derive(Default, Clone)]
pub(crate) struct Listing(Arc<Vec<u8>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry<'a> {
    pub(super) mode: &'a [u8],
    object: &'a [u8],
    /// From the top, with `/` between its parts.
    pub name: &'a [u8],
}

impl Listing {
    pub(super) fn new(printed: Vec<u8>) -> Self {
        Self(Arc::new(printed))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut start = 0;
        memchr_iter(0, &self.0)
            .filter_map(move |end| Entry::parse(&self.0[std::mem::replace(&mut start, end + 1)..end]))
    }

    /// Links too.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.entries().filter(|entry| !entry.is_submodule()).map(|entry| entry.path())
    }
}

impl<'a> Entry<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let (head, name) = line.split_at(memchr(b'\t', line)?);
        let (mode, rest) = first_word(head)?;
        let (second, third) = first_word(rest)?;
        // A tree has the object's type before it, and an index has a stage after it.
        let object = if second.len() > third.len() { second } else { third };
        Some(Self { mode, object, name: &name[1..] })
    }

    pub fn path(self) -> PathBuf {
        path_from_bytes(self.name)
    }

    /// The names of those that it lies in, the innermost first.
    pub fn folders(self) -> impl Iterator<Item = &'a [u8]> {
        memrchr_iter(b'/', self.name).map(move |at| &self.name[..at])
    }

    pub fn object(self) -> String {
        String::from_utf8_lossy(self.object).into_owned()
    }

    /// What takes it out of an index.
    pub(super) fn removal(self) -> Self {
        Self { mode: b"0", ..self }
    }

    pub fn is_link(self) -> bool {
        self.mode == b"120000"
    }

    pub fn is_submodule(self) -> bool {
        self.mode == b"160000"
    }
}

fn first_word(words: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr(b' ', words).map(|at| (&words[..at], &words[at + 1..]))
}

/// Names as git's `-z --stdin` reads them.
pub(super) fn names<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Vec<u8> {
    let mut names = Vec::new();
    for entry in entries {
        names.extend_from_slice(entry.name);
        names.push(0);
    }
    names
}

/// Entries as `update-index -z --index-info` reads them.
pub(super) fn index_info(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut info = Vec::new();
    for part in entries.iter().flat_map(|entry| [entry.mode, b" ", entry.object, b"\t", entry.name, &[0]]) {
        info.extend_from_slice(part);
    }
    info
}

/// Whether `entry` is one of `entries`, which are in a listing's order.
pub(super) fn is_among(entry: &Entry<'_>, entries: &[Entry<'_>]) -> bool {
    entries.binary_search_by_key(&entry.name, |other| other.name).is_ok_and(|at| entries[at] == *entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_and_an_index_give_the_same_entry() {
        let object = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
        let listing =
            Listing::new(format!("100644 blob {object}\ta b/c\td\x00100644 {object} 0\ta b/c\td\0").into_bytes());
        let entries: Vec<Entry> = listing.entries().collect();
        assert_eq!(entries[0], entries[1]);
        assert_eq!((entries[0].name, entries[0].object()), (&b"a b/c\td"[..], object.to_owned()));
    }
}
