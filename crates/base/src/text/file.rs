//! The one place where a user's file becomes text, however their editor saved it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

use crate::{Code, Place, Problem, sha256_hex};

/// Files that people write are far smaller than this.
pub const MAX_BYTES: u64 = 1024 * 1024;

/// What a file is that [`decode`] refuses.
pub const NOT_TEXT: &str = "is neither UTF-8 text, nor UTF-16 with a byte-order mark";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextFile {
    /// Without a byte-order mark, and with `\n` ending every line.
    pub text: String,
    /// Of the bytes as they were on disk.
    pub sha256: String,
}

/// Reads a file that messages call `what`, such as "task file".
pub fn read(path: &Path, what: &str) -> Result<TextFile, Problem> {
    read_up_to(MAX_BYTES, path, what)
}

/// For a kind of file that programs write, too. `limit` is in bytes.
pub fn read_up_to(limit: u64, path: &Path, what: &str) -> Result<TextFile, Problem> {
    let refuse =
        |code, cause: &str, hint: &str| Problem::new(code, format!("the {what} {cause}"), hint).at(Place::file(path));
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => refuse(Code::FileNotFound, "does not exist", "check the path, or create the file"),
        _ => refuse(Code::FileUnreadable, &format!("cannot be read: {error}"), "check the path and its permissions"),
    };
    // Asked before opening, since opening a named pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(refuse(Code::FileUnreadable, "is not a regular file", "name a file, not a folder or a device"));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(refuse(
            Code::FileTooLarge,
            &format!("is larger than {} MB", limit >> 20),
            "check that this is the right file, or split it",
        ));
    }
    match decode(&bytes) {
        Ok(text) => Ok(TextFile { text, sha256: sha256_hex(&bytes) }),
        Err(line) => {
            Err(refuse(Code::FileNotText, NOT_TEXT, "save it again as UTF-8").at(Place { line, ..Place::file(path) }))
        }
    }
}

/// UTF-8, or UTF-16 with its byte-order mark. The mark is dropped, and what is not text becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// As [`decode_lossy`], with `\n` ending every line. Fails with the line of the first character that is not text.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|it| it == '\0' || (is_malformed && it == char::REPLACEMENT_CHARACTER)) {
        Some(offset) => Err(1 + text[..offset].matches('\n').count()),
        None => Ok(text),
    }
}

/// The place of a byte offset in a file's text.
pub fn place_at(file: &Path, text: &str, offset: usize) -> Place {
    let before = text.get(..offset).unwrap_or(text);
    let line_start = before.rfind('\n').map_or(0, |index| index + 1);
    Place {
        file: file.into(),
        line: before.matches('\n').count() + 1,
        column: before[line_start..].chars().count() + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let units = || "\u{feff}a é\r\nb".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &big, "\u{feff}a é\rb".as_bytes()] {
            assert_eq!(decode(bytes).as_deref(), Ok("a é\nb"));
        }
        assert_eq!(decode(b"ok\ncaf\xe9"), Err(2));
        assert_eq!(decode(&little[2..]), Err(1));
    }

    #[test]
    fn what_is_not_a_small_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big");
        assert_eq!(read(&path, "file").unwrap_err().code, Code::FileNotFound);
        assert_eq!(read(folder.path(), "file").unwrap_err().code, Code::FileUnreadable);
        std::fs::write(&path, vec![b'a'; MAX_BYTES as usize + 1]).unwrap();
        assert_eq!(read(&path, "file").unwrap_err().code, Code::FileTooLarge);
    }
}
