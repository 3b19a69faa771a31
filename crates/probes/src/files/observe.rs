//! What is at a path, as a record for an agent to read.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::Path;

use elenchos_base::text::decode_lossy;
use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_evidence::Redactor;
use serde::Serialize;

use super::{LARGEST_FILE, is_missing};
use crate::excerpt::Excerpt;

const LONGEST_TEXT: usize = 8000;
const BYTES_DECODED: u64 = 1024 * 1024;
const ENTRIES_SHOWN: usize = 200;
const ENTRIES_COUNTED: usize = 100_000;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    pub exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// Of a file, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// Of a file of up to 64 MB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified: Option<jiff::Timestamp>,
    /// The start of a file that is not binary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Of a folder, by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<Vec<Entry>>,
    /// There is more text, or there are more entries.
    pub truncated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device. It is never opened.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

impl From<FileType> for Kind {
    fn from(found: FileType) -> Self {
        match found {
            _ if found.is_file() => Self::File,
            _ if found.is_dir() => Self::Folder,
            _ if found.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

/// Follows no link at the end of `path`, which a scope has resolved already. Text is scrubbed before it is cut.
pub fn observe(path: &Path, redactor: &Redactor) -> Result<Observation, Problem> {
    match look(path, redactor) {
        Err(error) if is_missing(&error) => Ok(Observation::default()),
        result => result.map_err(|error| {
            let name = path.file_name().unwrap_or_default().display();
            Problem::new(Code::FileUnreadable, format!("\"{name}\" cannot be read: {error}"), "check its permissions")
        }),
    }
}

fn look(path: &Path, redactor: &Redactor) -> io::Result<Observation> {
    let found = fs::symlink_metadata(path)?;
    let kind = Kind::from(found.file_type());
    let content = match kind {
        Kind::File => read_file(path, redactor)?,
        Kind::Folder => list(path, redactor)?,
        Kind::Link | Kind::Other => Observation::default(),
    };
    let modified = found.modified().ok().and_then(|time| time.try_into().ok());
    Ok(Observation { exists: true, kind: Some(kind), modified, ..content })
}

fn read_file(path: &Path, redactor: &Redactor) -> io::Result<Observation> {
    let file = open(path)?;
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("it was replaced while it was being read"));
    }
    let is_hashed = found.len() <= LARGEST_FILE;
    let mut bytes = Vec::new();
    file.take(if is_hashed { LARGEST_FILE } else { BYTES_DECODED }).read_to_end(&mut bytes)?;
    let size = if is_hashed { bytes.len() as u64 } else { found.len() };
    let sha256 = is_hashed.then(|| sha256_hex(&bytes));
    bytes.truncate(BYTES_DECODED as usize);
    let text = decode_lossy(&bytes);
    let excerpt = if size > BYTES_DECODED { Excerpt::of_start } else { Excerpt::of };
    let excerpt = (!text.contains('\0')).then(|| excerpt(&text, LONGEST_TEXT, redactor));
    let truncated = excerpt.as_ref().is_some_and(|excerpt| excerpt.is_cut);
    Ok(Observation { size: Some(size), sha256, text: excerpt.map(|it| it.text), truncated, ..Observation::default() })
}

/// Neither waits for a pipe nor follows a link that has just taken the file's place.
#[cfg(unix)]
fn open(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

fn list(folder: &Path, redactor: &Redactor) -> io::Result<Observation> {
    let mut found = fs::read_dir(folder)?.take(ENTRIES_COUNTED).collect::<io::Result<Vec<_>>>()?;
    found.sort_by_cached_key(fs::DirEntry::file_name);
    // An entry's metadata is that of a link itself. One that has gone meanwhile has none.
    let describe = |entry: &fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        let name = redactor.scrub(&entry.file_name().to_string_lossy());
        Some(Entry { name, kind: metadata.file_type().into(), size: metadata.is_file().then_some(metadata.len()) })
    };
    let entries = found.iter().take(ENTRIES_SHOWN).filter_map(describe).collect();
    Ok(Observation { entries: Some(entries), truncated: found.len() > ENTRIES_SHOWN, ..Observation::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(path: &Path) -> Observation {
        observe(path, &Redactor::default()).unwrap()
    }

    #[test]
    fn a_file_has_a_digest_of_all_of_it_and_text_from_its_start() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        assert_eq!(serde_json::to_string(&seen(&path)).unwrap(), r#"{"exists":false,"truncated":false}"#);
        let long = "é".repeat(LONGEST_TEXT);
        let cases: [(&[u8], _, _); 4] = [
            (b"\xef\xbb\xbfTea", Some("Tea"), false),
            (b"\xff\xfeT\0e\0a\0", Some("Tea"), false),
            (b"\x89PNG\0\0", None, false),
            (long.as_bytes(), Some(&long[..LONGEST_TEXT]), true),
        ];
        for (bytes, text, truncated) in cases {
            fs::write(&path, bytes).unwrap();
            let file = seen(&path);
            assert_eq!((file.text.as_deref(), file.truncated), (text, truncated));
            assert_eq!((file.size, file.sha256), (Some(bytes.len() as u64), Some(sha256_hex(bytes))));
            assert!(file.modified.is_some());
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_pipe_is_not_opened_and_a_listing_follows_no_link() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("a-pipe");
        rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
        std::os::unix::fs::symlink("file-0", folder.path().join("b-link")).unwrap();
        (0..ENTRIES_SHOWN).for_each(|number| fs::write(folder.path().join(format!("file-{number}")), "x").unwrap());
        assert_eq!(seen(&pipe).kind, Some(Kind::Other));
        let listing = seen(folder.path());
        let entries: Vec<_> = listing.entries.unwrap().iter().map(|entry| (entry.kind, entry.size)).collect();
        assert_eq!(entries[..3], [(Kind::Other, None), (Kind::Link, None), (Kind::File, Some(1))]);
        assert!(listing.truncated && entries.len() == ENTRIES_SHOWN);
    }
}
