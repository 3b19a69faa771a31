//! Whether a run's folder is as Elenchos left it. Nothing in the folder is trusted, and nothing is written.

mod artifacts;
mod judged;
mod signature;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) use artifacts::listed_artifacts;
use elenchos_base::{Code, Place, Problem};
pub(crate) use judged::last_state;
use serde::Serialize;
pub use signature::Trust;

use crate::attest::{ATTESTATION_FILE, Statement, files};
use crate::journal::read_chain;
use crate::record::{LOCK_FILE, RECORD_FILE, has_owner, read_record};
use crate::{Entry, JOURNAL_FILE, JournalError, PublicKey, RunId, RunRecord, RunState};

const MOST_NAMED: usize = 5;

/// Ordered by weight: several together have the greatest of any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Standing {
    Intact,
    /// There is no way to tell.
    Unknown,
    /// The revision that was asked about is not the one that was verified.
    OtherTree,
    Altered,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Intact => "INTACT",
            Self::Unknown => "UNKNOWN",
            Self::OtherTree => "OTHER_TREE",
            Self::Altered => "ALTERED",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct AuditCheck {
    pub name: &'static str,
    pub status: Standing,
    pub detail: String,
}

/// How one check came out, and in what words.
type Found = (Standing, String);

pub struct Audit {
    /// The name of the run's folder.
    pub name: String,
    /// As it is stored. Only the checks say whether it is true.
    pub record: Option<RunRecord>,
    /// Whose signature fits, trusted or not.
    pub signer: Option<PublicKey>,
    pub checks: Vec<AuditCheck>,
}

impl Audit {
    /// An error means that the folder cannot be looked at.
    pub fn of(folder: &Path, trust: &Trust) -> Result<Self, Problem> {
        let files = files::regular_files(folder).map_err(|error| {
            let message = format!("the run's folder cannot be read: {error}");
            Problem::new(Code::RunUnreadable, message, "check its permissions").at(Place::file(folder))
        })?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let record = match files.get(RECORD_FILE).map(|path| read_record(path)) {
            Some(record) => record.map_err(|(why, _)| format!("{RECORD_FILE} {why}")),
            None => Err(format!("{RECORD_FILE} is missing")),
        };
        let mut audit = Self { name, record: record.as_ref().ok().cloned(), signer: None, checks: Vec::new() };
        if let Some(why) = audit.record.as_ref().and_then(|record| never_signed(record, folder, &files)) {
            audit.add("signature", (Standing::Unknown, why.to_owned()));
            return Ok(audit);
        }

        let (entries, chain) = chain(folder, &files, audit.record.as_ref());
        let signed = signature::check(&files, audit.record.as_ref(), entries.as_deref(), trust);
        let no_journal = || (Standing::Unknown, "not checked, because the journal cannot be read".to_owned());
        audit.signer = signed.signer;
        audit.add("chain", chain);
        audit.add("artifacts", entries.as_ref().map_or_else(no_journal, |entries| artifacts::check(&files, entries)));
        audit.add("signature", signed.found);
        let verdict = match (&record, &entries) {
            (Ok(record), _) if RunId::try_from(audit.name.clone()).is_ok_and(|id| id != record.id) => {
                (Standing::Altered, format!("the folder of {} holds the record of {}", audit.name, record.id))
            }
            (Ok(record), Some(entries)) => {
                judged::check(record, entries, signed.statement.as_ref().is_none_or(Statement::is_of_this_release))
            }
            (Ok(_), None) => no_journal(),
            // If it was signed as it is, a newer release wrote it; if not, the signature says so.
            (Err(why), _) => (Standing::Unknown, why.clone()),
        };
        audit.add("verdict", verdict);
        Ok(audit)
    }

    /// Adds the check that `tree`, which is that of `revision`, is the verified one.
    pub fn compare_tree(&mut self, revision: &str, tree: &str) {
        let found = match self.record.as_ref().and_then(|record| record.verified_tree.as_deref()) {
            Some(verified) if verified == tree => (Standing::Intact, format!("{revision} is the verified tree {tree}")),
            Some(verified) => {
                (Standing::OtherTree, format!("{revision} is the tree {tree}, but {verified} was verified"))
            }
            None => (Standing::OtherTree, format!("the run verified no tree, so not that of {revision}")),
        };
        self.add("tree", found);
    }

    pub fn standing(&self) -> Standing {
        self.worst().map_or(Standing::Unknown, |check| check.status)
    }

    /// The first of the checks that decide its standing.
    pub fn worst(&self) -> Option<&AuditCheck> {
        self.checks.iter().rev().max_by_key(|check| check.status)
    }

    fn add(&mut self, name: &'static str, (status, detail): Found) {
        self.checks.push(AuditCheck { name, status, detail });
    }
}

type Files = BTreeMap<String, PathBuf>;

fn never_signed(record: &RunRecord, folder: &Path, files: &Files) -> Option<&'static str> {
    if record.format_version == 0 && !files.contains_key(JOURNAL_FILE) && !files.contains_key(ATTESTATION_FILE) {
        Some("Elenchos 0.1 kept no journal and signed nothing")
    } else if !record.status.is_final() && (has_owner(folder) || !files.contains_key(ATTESTATION_FILE)) {
        Some("the run has not ended")
    } else if record.status == RunState::Error && !files.contains_key(ATTESTATION_FILE) && files.contains_key(LOCK_FILE)
    {
        Some("the run's end could not be written, as on a full disk; it is signed once it has been recovered")
    } else {
        None
    }
}

fn chain(folder: &Path, files: &Files, record: Option<&RunRecord>) -> (Option<Vec<Entry>>, Found) {
    if !files.contains_key(JOURNAL_FILE) {
        return (None, (Standing::Altered, format!("{JOURNAL_FILE} is missing")));
    }
    match read_chain(folder) {
        Ok((entries, head)) if record.is_some_and(|record| record.journal_head != head) => {
            let why =
                format!("the journal's last entry, number {}, is not the one that {RECORD_FILE} names", entries.len());
            (Some(entries), (Standing::Altered, why))
        }
        Ok((entries, _)) => {
            let found = (Standing::Intact, format!("{} entries, each after the one before", entries.len()));
            (Some(entries), found)
        }
        Err(error @ JournalError::Broken { .. }) => (None, (Standing::Altered, error.to_string())),
        Err(error) => (None, (Standing::Unknown, error.to_string())),
    }
}

/// The worst of some faults, with the first few of them named. `None` if there are none.
fn worst_of(faults: &[Found]) -> Option<Found> {
    let standing = faults.iter().map(|fault| fault.0).max()?;
    let mut text = faults.iter().take(MOST_NAMED).map(|fault| &*fault.1).collect::<Vec<_>>().join("; ");
    if faults.len() > MOST_NAMED {
        text += &format!("; and {} more", faults.len() - MOST_NAMED);
    }
    Some((standing, text))
}
