//! What to run again when files have changed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use elenchos_base::paths::resolve;
use elenchos_contract::{Lock, is_test};

use crate::TestInput;

/// Changed files, each absolute and with its links resolved.
type Changed = BTreeSet<PathBuf>;

#[derive(Debug, PartialEq, Eq)]
pub enum Rerun {
    /// The application or the settings may be different now.
    All,
    /// Only tests have changed. These are the places of those that are to run.
    Tests(Vec<usize>),
}

impl Rerun {
    pub fn after(changed: &Changed, setup: Option<&TestInput>, tests: &[TestInput]) -> Self {
        let (of_setup, of_tests) = (setup.map(files_of).unwrap_or_default(), tests.iter().map(files_of));
        let of_tests: Vec<Changed> = of_tests.collect();
        let is_of_a_test = |file: &PathBuf| is_test(file) || of_tests.iter().any(|files| files.contains(file));
        if !changed.is_disjoint(&of_setup) || !changed.iter().all(is_of_a_test) {
            return Self::All;
        }
        // One that cannot be read may have been broken by a test that it imports.
        let is_affected = |at: &usize| tests[*at].file().is_none() || !of_tests[*at].is_disjoint(changed);
        Self::Tests((0..tests.len()).filter(is_affected).collect())
    }
}

fn files_of(test: &TestInput) -> Changed {
    let sources = test.file().into_iter().flat_map(|file| &file.sources).map(|source| source.path.as_path());
    let texts = sources.chain([test.path()]).filter_map(|path| resolve(path).ok());
    texts.flat_map(|path| [Lock::path_for(&path), path]).collect()
}

/// Tells what the user saves while tests run from what the application writes, which would start rounds without end.
#[derive(Default)]
pub struct Echoes {
    /// Rounds in a row that were started by changes during the round before.
    streak: u8,
    outputs: Changed,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reaction {
    Run,
    /// They are taken for the application's.
    PassOver,
}

impl Echoes {
    const LONGEST_STREAK: u8 = 2;

    /// These changed while nothing ran, so they are the user's.
    pub fn note_saved(&mut self, changed: &Changed) {
        self.streak = 0;
        self.outputs.retain(|file| !changed.contains(file));
    }

    /// These changed while tests ran, or while the application started.
    pub fn judge(&mut self, changed: &Changed) -> Reaction {
        if changed.iter().any(|file| is_test(file)) {
            return Reaction::Run;
        }
        if !changed.is_subset(&self.outputs) && self.streak < Self::LONGEST_STREAK {
            self.streak += 1;
            return Reaction::Run;
        }
        self.outputs.extend(changed.iter().cloned());
        Reaction::PassOver
    }
}

#[cfg(test)]
mod tests {
    use super::Reaction::{PassOver, Run};
    use super::*;

    #[test]
    fn a_file_that_changes_in_every_round_stops_starting_rounds_until_the_user_saves_it() {
        let (mut echoes, one) = (Echoes::default(), |name: &str| Changed::from([name.into()]));
        assert_eq!([(); 3].map(|()| echoes.judge(&one("data.json"))), [Run, Run, PassOver]);
        assert_eq!(echoes.judge(&one("a_test.md")), Run);
        echoes.note_saved(&one("app.js"));
        assert_eq!([echoes.judge(&one("data.json")), echoes.judge(&one("app.js"))], [PassOver, Run]);
        echoes.note_saved(&one("data.json"));
        assert_eq!(echoes.judge(&one("data.json")), Run);
    }
}
