//! A change to one of the user's files, worked out before anything is written.

use std::path::{Path, PathBuf};
use std::{fs, io};

use elenchos_base::paths::{resolve, write_atomically};
use elenchos_base::{Code, Place, Problem, text};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Edit {
    pub what: &'static str,
    pub path: PathBuf,
    pub change: Change,
}

pub enum Change {
    None,
    KeptAsTheUsers,
    Create(String),
    Update(String),
    Delete,
}

impl Change {
    pub fn word(&self) -> &'static str {
        match self {
            Self::None => "unchanged",
            Self::KeptAsTheUsers => "kept",
            Self::Create(_) => "created",
            Self::Update(_) => "updated",
            Self::Delete => "deleted",
        }
    }
}

/// A file as it was found.
pub struct Found<'a> {
    path: &'a Path,
    /// `None` if there is no file. Lines end in `\n`.
    pub text: Option<String>,
    has_mark: bool,
    has_crlf: bool,
}

impl Found<'_> {
    /// The file gets this text, with the line endings and the byte-order mark that it had.
    pub fn becomes(&self, text: String) -> Change {
        match &self.text {
            None => Change::Create(text),
            Some(old) if *old == text => Change::None,
            Some(_) => {
                let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
                Change::Update(if self.has_mark { BYTE_ORDER_MARK.to_owned() + &text } else { text })
            }
        }
    }

    /// `offset` is in bytes of the text.
    pub fn refuse(&self, why: impl std::fmt::Display, offset: Option<usize>) -> Problem {
        let text = self.text.as_deref().unwrap_or_default();
        let offset = offset.filter(|offset| text.is_char_boundary(*offset));
        let place = offset.map_or_else(|| Place::file(self.path), |offset| text::place_at(self.path, text, offset));
        let hint = "fix the file, then run this again; nothing was changed";
        Problem::new(Code::ClientConfigInvalid, format!("the agent's settings cannot be read: {why}"), hint).at(place)
    }
}

impl Edit {
    pub fn plan(
        what: &'static str,
        path: &Path,
        change: impl FnOnce(&Found) -> Result<Change, Problem>,
    ) -> Result<Self, Problem> {
        let text = match text::read(path, "file") {
            Err(problem) if problem.code == Code::FileNotFound => None,
            read => Some(read?.text),
        };
        let bytes = text.as_ref().and_then(|_| fs::read(path).ok()).unwrap_or_default();
        let has_crlf = bytes.windows(2).any(|pair| pair == b"\r\n");
        let found = Found { path, text, has_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()), has_crlf };
        Ok(Self { what, path: path.to_owned(), change: change(&found)? })
    }

    /// As [`Self::plan`], for a file that this edit may change first.
    pub fn then(
        &self,
        what: &'static str,
        path: &Path,
        change: impl FnOnce(&Found) -> Result<Change, Problem>,
    ) -> Result<Self, Problem> {
        Self::plan(what, path, |found| match &self.change {
            Change::Create(text) | Change::Update(text) if path == self.path => {
                let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
                change(&Found { text: Some(text), ..*found })
            }
            _ => change(found),
        })
    }

    pub fn apply(&self) -> Result<(), Problem> {
        self.write().map_err(|error| {
            let hint = "check the folder's permissions, then run this again";
            Problem::new(Code::FileUnwritable, format!("the file cannot be written: {error}"), hint)
                .at(Place::file(&self.path))
        })
    }

    fn write(&self) -> io::Result<()> {
        match &self.change {
            Change::None | Change::KeptAsTheUsers => Ok(()),
            Change::Create(text) | Change::Update(text) => {
                // A link, as into a folder of dotfiles, stays a link.
                let path = resolve(&self.path)?;
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                write_atomically(&path, text)
            }
            Change::Delete => {
                fs::remove_file(&self.path)?;
                // Fails, as it should, if the user keeps something else there.
                let _ = self.path.parent().map(fs::remove_dir);
                Ok(())
            }
        }
    }
}
