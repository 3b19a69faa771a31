//! Whether a file exists, what it holds, and whether it has changed.

mod observe;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use elenchos_base::sha256_hex;
use elenchos_base::text::{NOT_TEXT, decode_lossy};
use elenchos_contract::sentence::{Comparison, FileTest};
use elenchos_evidence::Outcome;

use crate::output::{Output, rests_on_absence};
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
    if name.contains(['*', '?']) && !path.exists() {
        return Err(Outcome::undecided(format!("\"{name}\" is a pattern, and a check reads one file; write its name")));
    }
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
            Some(bytes) => check_content(&bytes, &subject, comparison),
            None => Outcome::violated(format!("{subject} to be {}", comparison.expectation()), lack(path, siblings)),
        },
    };
    outcome.into_result()
}

/// Words in a document, an archive or another encoding may be there without being among its bytes.
fn check_content(bytes: &[u8], subject: &str, comparison: &Comparison) -> Outcome {
    let text = decode_lossy(bytes).into_owned();
    let is_text = !text.contains(['\0', char::REPLACEMENT_CHARACTER]) && !text.starts_with("%PDF-");
    let outcome = Output { text, is_cut: false }.check(subject, comparison);
    if !is_text && rests_on_absence(comparison, outcome.is_held()) {
        return Outcome::undecided(format!("{subject} {NOT_TEXT}, so what cannot be found in it may still be there"));
    }
    outcome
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

#[cfg(test)]
mod tests {
    use elenchos_contract::sentence::Operator;

    use super::*;

    #[test]
    fn bytes_that_are_not_text_prove_presence_and_nothing_else() {
        let judged = |bytes: &[u8], operator, value: &str| {
            check_content(bytes, "it", &Comparison { operator, value: value.into(), bare: false })
        };
        for bytes in [&b"Tea Caf\xe9"[..], b"PK\x03\x04\0 Tea", b"%PDF-1.7 Tea"] {
            assert!(matches!(judged(bytes, Operator::Lacks, "Café"), Outcome::Undecided { .. }));
            assert!(matches!(judged(bytes, Operator::Contains, "Café"), Outcome::Undecided { .. }));
            assert!(matches!(judged(bytes, Operator::Lacks, "Tea"), Outcome::Violated { .. }));
            assert!(judged(bytes, Operator::Contains, "Tea").is_held());
        }
        assert!(judged(b"\xff\xfeT\0e\0a\0", Operator::Lacks, "Café").is_held());
    }

    #[test]
    fn a_pattern_is_not_taken_for_a_missing_file() {
        let absent = check(Path::new("out/*.csv"), "out/*.csv", &FileTest::Exists(false), None, Siblings::Named);
        assert!(matches!(absent, Err(Outcome::Undecided { .. })));
    }
}
