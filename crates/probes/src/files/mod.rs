//! Whether a file exists, what it holds, and whether it has changed.

mod observe;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use elenchos_base::sha256_hex;
use elenchos_base::text::decode_lossy;
use elenchos_contract::sentence::FileTest;
use elenchos_evidence::Outcome;

use crate::output::Output;
pub use observe::{Entry, Kind, Observation, observe};

const LARGEST_FILE: u64 = 64 * 1024 * 1024;

/// What a file held at one moment. Its times are left out: writing the same bytes again is no change.
/// The default is that of a file which does not exist.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fingerprint(Option<String>);

/// Whether the report of a missing file may say what its folder holds instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Siblings {
    Named,
    /// The folder is outside a session's scope.
    Withheld,
}

pub fn fingerprint(path: &Path) -> Result<Fingerprint, Outcome> {
    Ok(Fingerprint(read(path)?.map(sha256_hex)))
}

/// `name` is the path as the sentence has it. `before` is the file as it was when the test began.
pub fn check(
    path: &Path,
    name: &str,
    test: &FileTest,
    before: Option<&Fingerprint>,
    siblings: Siblings,
) -> Result<String, Outcome> {
    let subject = format!("the file \"{name}\"");
    let not = |wanted: bool| if wanted { "" } else { "not " };
    let outcome = match test {
        FileTest::Exists(wanted) => {
            let seen = match fs::metadata(path) {
                Ok(found) if found.is_dir() && *wanted => {
                    return Err(Outcome::violated(subject, "a folder of that name"));
                }
                Ok(found) => Some(format!("a file of {} bytes", found.len())),
                Err(error) if is_missing(&error) => None,
                Err(error) => return Err(unreadable(path, &error)),
            };
            let expected = format!("{subject} {}to exist", not(*wanted));
            Outcome::decided(seen.is_some() == *wanted, expected, seen.unwrap_or_else(|| lack(path, siblings)))
        }
        FileTest::Changed(wanted) => {
            let unknown = || Outcome::undecided(format!("what {subject} held when the test began is not known"));
            let (before, now) = (before.ok_or_else(unknown)?, fingerprint(path)?);
            let expected = format!("{subject} {}to have changed", not(*wanted));
            match now {
                Fingerprint(None) => Outcome::violated(expected, lack(path, siblings)),
                _ if now == *before => Outcome::decided(!wanted, expected, "the same content as when the test began"),
                _ => Outcome::decided(*wanted, expected, "other content than when the test began"),
            }
        }
        FileTest::Content(comparison) => match read(path)? {
            Some(bytes) => {
                Output { text: decode_lossy(&bytes).into_owned(), is_cut: false }.check(&subject, comparison)
            }
            None => Outcome::violated(format!("{subject} to be {}", comparison.expectation()), lack(path, siblings)),
        },
    };
    outcome.into_result()
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, Outcome> {
    match fs::metadata(path) {
        Err(error) if is_missing(&error) => return Ok(None),
        // Opening a pipe or a device could block for ever.
        Ok(found) if !found.is_file() => {
            return Err(Outcome::violated(format!("a file at {}", path.display()), "something else"));
        }
        _ => {}
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Outcome::undecided(format!(
            "{} is over {} MB, too large to check",
            path.display(),
            LARGEST_FILE >> 20
        )));
    }
    Ok(Some(bytes))
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn unreadable(path: &Path, error: &io::Error) -> Outcome {
    Outcome::undecided(format!("{} cannot be read: {error}", path.display()))
}

pub(crate) fn lack(path: &Path, siblings: Siblings) -> String {
    if siblings == Siblings::Withheld {
        return "no such file".to_owned();
    }
    let Some(entries) = path.parent().and_then(|folder| fs::read_dir(folder).ok()) else {
        return "no such file, nor its folder".to_owned();
    };
    let mut names: Vec<String> =
        entries.flatten().take(200).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names.truncate(12);
    if names.is_empty() {
        "no such file, in an empty folder".to_owned()
    } else {
        format!("no such file, beside {}", names.join(", "))
    }
}
