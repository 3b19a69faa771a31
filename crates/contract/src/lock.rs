//! `<stem>_test.lock`: readings that the user has pinned for clauses which the grammar cannot read.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem, text};

use crate::grammar::{self, Reader};
use crate::matching::fold;
use crate::sentence::Sentence;
use crate::{Meaning, Source, Step};

const VERSION: &str = "1";

const PREFACE: &str = "\
# Readings for clauses that the grammar cannot read. This file is part of the contract: commit it.
# Each `reading` is a core sentence, and may be edited. An entry lapses when its step's heading or its clause changes.
";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lock {
    pub pins: Vec<Pin>,
}

/// A clause and sentences that may stand for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    step: String,
    clause: String,
    sentences: Vec<Sentence>,
}

impl Pin {
    /// Reads `lines` as the clause's meaning, or says why they cannot be that.
    pub fn new<'a>(step: &str, clause: &str, lines: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut sentences = Vec::new();
        let mut reader = Reader::default();
        for reading in lines.into_iter().flat_map(|line| reader.read(line)) {
            match reading.meaning {
                Meaning::Read(read) => sentences.extend(read),
                Meaning::Note => return Err(format!("`{}` is commentary, not a sentence", reading.text)),
                Meaning::Unread { why, .. } => return Err(format!("cannot read `{}`: {why}", reading.text)),
            }
        }
        grammar::objection(clause, &sentences)
            .map_or(Ok(Self { step: fold(step), clause: fold(clause), sentences }), Err)
    }

    /// Whether the clause may assert something, and so needs a check.
    pub fn needs_check(clause: &str) -> bool {
        grammar::is_claim(clause)
    }

    pub fn is_for(&self, step: &str, clause: &str) -> bool {
        self.step == fold(step) && self.clause == fold(clause)
    }

    pub fn clause(&self) -> &str {
        &self.clause
    }

    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }
}

impl Lock {
    pub fn path_for(test: &Path) -> PathBuf {
        test.with_extension("lock")
    }

    /// The lock of a test, with the digest of its file. `None` if it has none.
    pub fn load(test: &Path) -> Result<Option<(Self, Source)>, Problem> {
        let path = Self::path_for(test);
        if !path.exists() {
            return Ok(None);
        }
        let file = text::read(&path, "lock file")?;
        let lock = Self::parse(&file.text).map_err(|(line, message)| {
            let hint = "correct the entry, or delete it and run `elenchos resolve` again";
            Problem::new(Code::LockInvalid, message, hint).at(Place { file: path.clone(), line, column: 0 })
        })?;
        Ok(Some((lock, Source { path: crate::load::real_path(&path), sha256: file.sha256 })))
    }

    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let mut fields = lines
            .map(|(line, number)| {
                let (key, value) = line.split_once(':').unwrap_or((line, ""));
                (key.trim().to_lowercase(), value.trim(), number)
            })
            .peekable();
        match fields.next() {
            Some((key, VERSION, _)) if key == "version" => {}
            Some((key, other, line)) if key == "version" => {
                return Err((line, format!("this lock has version {other}, from a newer release")));
            }
            first => {
                return Err((first.map_or(0, |(.., line)| line), format!("a lock starts with `version: {VERSION}`")));
            }
        }
        let mut pins = Vec::new();
        while let Some((key, step, line)) = fields.next() {
            let clause = fields.next_if(|(next, ..)| key == "step" && next == "clause");
            let (_, clause, _) =
                clause.ok_or((line, "an entry is `step:`, `clause:`, and then one or more `reading:`".to_owned()))?;
            let readings =
                std::iter::from_fn(|| fields.next_if(|(key, ..)| key == "reading")).map(|(_, reading, _)| reading);
            let pin =
                Pin::new(step, clause, readings).map_err(|why| (line, format!("this reading cannot stand: {why}")))?;
            if pins.iter().any(|other: &Pin| other.is_for(step, clause)) {
                return Err((line, "this clause is pinned twice".to_owned()));
            }
            pins.push(pin);
        }
        Ok(Self { pins })
    }

    /// Gives clauses their pinned readings, and returns the pins that fit none. A pin also wins over the grammar, so
    /// that a release which reads more does not change what the test means.
    pub(crate) fn apply(&self, steps: &mut [Step]) -> Vec<&Pin> {
        let fits_none = |pin: &&Pin| {
            let mut is_stale = true;
            for step in steps.iter_mut() {
                for clause in step.clauses.iter_mut().filter(|clause| pin.is_for(&step.heading, &clause.text)) {
                    (clause.meaning, clause.pinned, is_stale) = (Meaning::Read(pin.sentences.clone()), true, false);
                }
            }
            is_stale
        };
        self.pins.iter().filter(fits_none).collect()
    }
}

/// The file's text.
impl Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{PREFACE}version: {VERSION}")?;
        for Pin { step, clause, sentences } in &self.pins {
            writeln!(f, "\nstep: {step}\nclause: {clause}")?;
            sentences.iter().try_for_each(|sentence| writeln!(f, "reading: {sentence}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_must_be_true_to_its_clause() {
        let total = r#"Verify the "Total" line adds up to $44.00"#;
        let cases = [
            (total, r#"Verify the value next to "Total" is "$44.00""#, ""),
            (total, r#"Verify the value next to "Total" is "$40.00""#, "$44.00"),
            (total, r#"Verify "$44.00" is visible"#, "Total"),
            (total, r#"Verify the value next to "Total" is not "$44.00""#, "denies nothing"),
            (total, r#"Verify the value next to "Total" is at most $44.00"#, "no bound"),
            (total, r#"Wait until the value next to "Total" is "$44.00""#, "starts with Verify"),
            (total, r#"Type "$44.00" into "Total". Verify "Total" is visible"#, "may only look"),
            (total, r#"Verify the sum looks right"#, "cannot read"),
            (total, r#"Do not click "Total""#, "commentary"),
            (total, "", "no sentence"),
            (r#""Tea" isn't among the favourites"#, r#"Verify "Tea" is visible"#, "no check does"),
            (r#""Tea" isn't among the favourites"#, r#"Verify "Tea" is not visible in the "Liked" list"#, ""),
            ("Verify three things are stacked up", "Verify the list has 2 items", "\"3\""),
            ("An error is shown", r#"Verify "Name is required" is visible"#, ""),
            ("Sign in as {{user}}", r#"Type "ada" into "User""#, "{{user}}"),
            ("Pick whichever size is first", r#"Select "Small" from "Size""#, ""),
            ("Pick any size", r#"Verify "Small" is visible"#, "claims nothing"),
            ("Pick any size", r#"Run "rm -r data""#, "does not belong"),
        ];
        for (clause, reading, objection) in cases {
            let found = Pin::new("Step", clause, [reading]).err().unwrap_or_default();
            assert!(
                found.contains(objection) && found.is_empty() == objection.is_empty(),
                "{clause} / {reading}: {found}"
            );
        }
    }

    #[test]
    fn a_lock_reads_back_and_its_faults_have_a_line() {
        let pin =
            Pin::new("Pay: step #1", "Sign in as\n\"Ada\"", ["Type \"Ada\" into \"User\"", "Press Enter"]).unwrap();
        let lock = Lock { pins: vec![pin] };
        let text = lock.to_string();
        assert_eq!(Lock::parse(&text), Ok(lock));
        assert_eq!(Lock::parse(&text.replace("version: 1", "version: 2")).unwrap_err().0, 3);
        assert_eq!(Lock::parse(&text.replace("Type \"Ada\"", "Type \"Bo\"")).unwrap_err().0, 5);
        assert_eq!(Lock::parse(&format!("{text}raeding: Press Tab\n")).unwrap_err().0, 9);
    }
}
