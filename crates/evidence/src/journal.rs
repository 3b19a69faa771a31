//! The append-only record of a run, one JSON object a line.
//!
//! A line is `{"hash": H, "entry": E}`, where `H` is the SHA-256 of the bytes of `E`, and `E` holds the hash of the
//! line before it. Hashing the stored bytes means that no canonical form of JSON is needed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use elenchos_base::sha256_hex;
use elenchos_host::Locked;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::trace::PICTURES;
use crate::{Artifact, ArtifactKind, Event, FileDigest, ImageHeader, Mark, Redactor, RunEvent};

pub const JOURNAL_FILE: &str = "journal.ndjson";
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub format_version: u32,
    /// Counted from 1.
    pub seq: usize,
    pub at: Timestamp,
    /// The hash of the entry before; empty in the first.
    pub previous: String,
    pub event: Event,
}

impl Entry {
    pub(crate) fn run_event(&self) -> Option<&RunEvent> {
        match &self.event {
            Event::Run(event) => Some(event),
            _ => None,
        }
    }
}

/// Which entry something became, and when.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Stamp {
    pub seq: usize,
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    hash: &'a str,
    #[serde(borrow)]
    entry: &'a RawValue,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum JournalError {
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: String },
    #[error("line {line} of the journal {why}")]
    Broken { line: usize, why: String },
    #[error("line {line} of the journal may come from a newer release: {why}")]
    Newer { line: usize, why: String },
}

impl JournalError {
    fn io(path: &Path, cause: &io::Error) -> Self {
        Self::Io { path: path.to_owned(), cause: cause.to_string() }
    }
}

type Listener = Box<dyn FnMut(&Entry) + Send>;

/// A handle to a journal that is being written. Clones write to the same one.
#[derive(Clone)]
pub struct Journal {
    folder: Arc<Path>,
    redactor: Redactor,
    writer: Arc<Mutex<Writer>>,
    /// Set if what is recorded is held back until [`Journal::commit`].
    draft: Option<Arc<Mutex<Vec<Drafted>>>>,
}

enum Drafted {
    Event(Box<Event>),
    File { path: PathBuf, bytes: Vec<u8>, sha256: String },
}

struct Writer {
    file: File,
    head: String,
    entries: Vec<Entry>,
    listeners: Vec<Listener>,
    failure: Option<JournalError>,
    /// The paths of the files that it has saved, by their digests.
    saved: HashMap<String, PathBuf>,
}

impl Journal {
    /// Starts a journal in an existing folder that has none.
    pub fn create(folder: &Path, redactor: Redactor) -> Result<Self, JournalError> {
        let path = folder.join(JOURNAL_FILE);
        let file = File::create_new(&path).map_err(|error| JournalError::io(&path, &error))?;
        let writer = Writer::new(file, String::new(), Vec::new());
        Ok(Self { folder: folder.into(), redactor, writer: Arc::new(Mutex::new(writer)), draft: None })
    }

    /// Goes on with a journal whose writer is gone, after its last whole line.
    pub(crate) fn reopen(folder: &Path, redactor: Redactor) -> Result<Self, JournalError> {
        let (path, entries) = (folder.join(JOURNAL_FILE), read_journal(folder)?);
        let open = || {
            let mut bytes = fs::read(&path)?;
            bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
            // Windows does not let a file that is open for appending be cut.
            File::options().write(true).open(&path)?.set_len(bytes.len() as u64)?;
            let file = File::options().append(true).open(&path)?;
            let last = bytes.split_inclusive(|byte| *byte == b'\n').next_back();
            let head = last.map(serde_json::from_slice::<Line>).transpose()?.map(|line| line.hash.to_owned());
            io::Result::Ok((file, head.unwrap_or_default()))
        };
        let (file, head) = open().map_err(|error| JournalError::io(&path, &error))?;
        let writer = Writer::new(file, head, entries);
        Ok(Self { folder: folder.into(), redactor, writer: Arc::new(Mutex::new(writer)), draft: None })
    }

    /// A handle whose events and files reach this journal only if it is committed.
    #[must_use]
    pub fn draft(&self) -> Self {
        Self { draft: Some(Arc::default()), ..self.clone() }
    }

    pub fn commit(mut self) {
        let drafted = self.draft.take().map(|draft| std::mem::take(&mut *draft.locked()));
        for it in drafted.into_iter().flatten() {
            match it {
                Drafted::Event(event) => self.record(*event),
                Drafted::File { path, bytes, sha256 } => drop(self.write(&path, &bytes, &sha256)),
            }
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Calls `listener` with every later entry, in order and already redacted. It must not use the journal.
    pub fn listen(&self, listener: impl FnMut(&Entry) + Send + 'static) {
        self.writer().listeners.push(Box::new(listener));
    }

    /// Redacts and appends an event. A failure to write is kept for [`Journal::entries`], which every verdict needs.
    pub fn record(&self, event: Event) {
        let _ = self.stamp(event);
    }

    /// As [`Journal::record`], for a caller that has to say which entry it was. In a draft, that is number 0.
    pub fn stamp(&self, event: Event) -> Result<Stamp, JournalError> {
        if let Some(draft) = &self.draft {
            draft.locked().push(Drafted::Event(Box::new(event)));
            return Ok(Stamp { seq: 0, at: Timestamp::now() });
        }
        let event = self.redactor.scrub_fields(&event);
        let mut writer = self.writer();
        if let Some(failure) = &writer.failure {
            return Err(failure.clone());
        }
        let appended = event.map_err(io::Error::other).and_then(|event| writer.append(event));
        appended
            .map_err(|error| writer.failure.insert(JournalError::io(&self.folder.join(JOURNAL_FILE), &error)).clone())
    }

    /// Writes a file at `path` within the journal's folder, and records its digest.
    pub fn save_artifact(&self, test: usize, kind: ArtifactKind, path: &Path, bytes: &[u8]) {
        self.save_marked(test, kind, path, bytes, None);
    }

    /// As [`Journal::save_artifact`], for a picture in which a target may be marked.
    pub fn save_marked(&self, test: usize, kind: ArtifactKind, path: &Path, bytes: &[u8], mark: Option<Mark>) {
        let sha256 = sha256_hex(bytes);
        if let Some(path) = self.write(path, bytes, &sha256) {
            self.record(Event::ArtifactSaved { test, artifact: Artifact { kind, path, sha256, mark } });
        }
    }

    /// Writes a frame's picture, unless the same has been saved before.
    pub fn save_picture(&self, bytes: &[u8]) -> Option<FileDigest> {
        let (sha256, extension) = (sha256_hex(bytes), ImageHeader::of(bytes)?.format.extension());
        let known = self.writer().saved.get(&sha256).cloned();
        let own = Path::new(PICTURES).join(format!("{sha256:.16}.{extension}"));
        let path = known.or_else(|| self.write(&own, bytes, &sha256))?;
        Some(FileDigest { path: path.to_string_lossy().replace('\\', "/"), sha256 })
    }

    /// Returns the path from the journal's folder.
    fn write(&self, path: &Path, bytes: &[u8], sha256: &str) -> Option<PathBuf> {
        let file = self.folder.join(path);
        let path = file.strip_prefix(&self.folder).unwrap_or(&file).to_owned();
        if let Some(draft) = &self.draft {
            draft.locked().push(Drafted::File { path: path.clone(), bytes: bytes.into(), sha256: sha256.into() });
            return Some(path);
        }
        if let Err(error) = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, bytes)) {
            self.writer().failure.get_or_insert(JournalError::io(&file, &error));
            return None;
        }
        let saved = &mut self.writer().saved;
        saved.retain(|_, earlier| *earlier != path);
        saved.insert(sha256.to_owned(), path.clone());
        Some(path)
    }

    /// Everything recorded so far, or why some of it is not on disk.
    pub fn entries(&self) -> Result<Vec<Entry>, JournalError> {
        let writer = self.writer();
        writer.failure.clone().map_or_else(|| Ok(writer.entries.clone()), Err)
    }

    /// The hash of the last entry, which vouches for all before it.
    pub fn head(&self) -> String {
        self.writer().head.clone()
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.locked()
    }
}

impl Writer {
    fn new(file: File, head: String, entries: Vec<Entry>) -> Self {
        Self { file, head, entries, listeners: Vec::new(), failure: None, saved: HashMap::new() }
    }

    fn append(&mut self, event: Event) -> io::Result<Stamp> {
        let entry = Entry {
            format_version: FORMAT_VERSION,
            seq: self.entries.len() + 1,
            at: Timestamp::now(),
            previous: self.head.clone(),
            event,
        };
        let stored = serde_json::value::to_raw_value(&entry)?;
        let hash = sha256_hex(stored.get());
        let mut line = serde_json::to_vec(&Line { hash: &hash, entry: &stored })?;
        line.push(b'\n');
        let length = self.file.metadata()?.len();
        // A full disk may take half of the line.
        self.file.write_all(&line).inspect_err(|_| drop(self.file.set_len(length)))?;
        self.head = hash;
        self.listeners.iter_mut().for_each(|listener| listener(&entry));
        let stamp = Stamp { seq: entry.seq, at: entry.at };
        self.entries.push(entry);
        Ok(stamp)
    }
}

/// Reads the journal in `folder` and checks its chain. A last line that a crash cut short was never recorded.
pub fn read_journal(folder: &Path) -> Result<Vec<Entry>, JournalError> {
    read_chain(folder).map(|(entries, _)| entries)
}

/// As [`read_journal`], with the hash of the last entry.
pub(crate) fn read_chain(folder: &Path) -> Result<(Vec<Entry>, String), JournalError> {
    let path = folder.join(JOURNAL_FILE);
    let bytes = fs::read(&path).map_err(|error| JournalError::io(&path, &error))?;
    let mut head = "";
    let mut entries = Vec::new();
    for text in bytes.split_inclusive(|byte| *byte == b'\n').filter(|text| text.ends_with(b"\n")) {
        let number = entries.len() + 1;
        let broken = |why: String| JournalError::Broken { line: number, why };
        let line: Line = serde_json::from_slice(text).map_err(|error| broken(format!("is unreadable: {error}")))?;
        if sha256_hex(line.entry.get()) != line.hash {
            return Err(broken("does not match its hash".into()));
        }
        let newer = |why: String| JournalError::Newer { line: number, why };
        let entry: Entry = serde_json::from_str(line.entry.get()).map_err(|error| newer(error.to_string()))?;
        if entry.format_version > FORMAT_VERSION {
            return Err(newer(format!("its format is {}", entry.format_version)));
        }
        if entry.previous != head || entry.seq != number {
            return Err(broken("does not follow the line before it".into()));
        }
        head = line.hash;
        entries.push(entry);
    }
    Ok((entries, head.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Outcome;

    fn written(redactor: Redactor) -> (tempfile::TempDir, Journal) {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::create(folder.path(), redactor).unwrap();
        journal.record(Event::TestStarted { test: 0 });
        journal.record(Event::TestHalted { test: 0, outcome: Outcome::violated("violated", "hunter2") });
        journal.record(Event::TestEnded { test: 0, duration_ms: 1, final_url: None });
        (folder, journal)
    }

    fn read_after(edit: impl Fn(&str) -> String) -> Result<Vec<Entry>, JournalError> {
        let (folder, _) = written(Redactor::default());
        let path = folder.path().join(JOURNAL_FILE);
        fs::write(&path, edit(&fs::read_to_string(&path).unwrap())).unwrap();
        read_journal(folder.path())
    }

    #[test]
    fn what_is_written_reads_back() {
        let (folder, journal) = written(Redactor::default());
        assert_eq!(read_journal(folder.path()).unwrap(), journal.entries().unwrap());
    }

    #[test]
    fn an_edited_or_removed_line_breaks_the_chain() {
        let edited = read_after(|text| text.replace("hunter2", "hunter3"));
        assert!(matches!(edited, Err(JournalError::Broken { line: 2, .. })));
        let removed = read_after(|text| text.split_inclusive('\n').filter(|line| !line.contains("hunter2")).collect());
        assert!(matches!(removed, Err(JournalError::Broken { line: 2, .. })));
    }

    #[test]
    fn a_line_cut_short_is_left_out() {
        assert_eq!(read_after(|text| text[..text.len() - 9].to_owned()).unwrap().len(), 2);
    }

    #[test]
    fn secrets_are_masked_without_harming_the_format() {
        let redactor = Redactor::default();
        redactor.add(["hunter2", "violated"]);
        let (folder, _) = written(redactor);
        let outcome = Outcome::violated("[REDACTED]", "[REDACTED]");
        assert_eq!(read_journal(folder.path()).unwrap()[1].event, Event::TestHalted { test: 0, outcome });
    }

    #[test]
    fn an_artifact_that_cannot_be_written_spoils_the_journal() {
        let (_folder, journal) = written(Redactor::default());
        journal.save_artifact(0, ArtifactKind::PageText, &Path::new(JOURNAL_FILE).join("page.txt"), b"");
        assert!(matches!(journal.entries(), Err(JournalError::Io { .. })));
    }
}
