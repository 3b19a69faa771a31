//! The project's phrases, and those that are given in answer to a question.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use elenchos_base::Problem;
use elenchos_base::text::{self, single_spaced};
use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Clause, DESIGN_FOLDER, Meaning, PHRASES_SUFFIX, Phrases};
use elenchos_host::scratch::Scratch;

use crate::store::write_durably;
use crate::stream::{Stop, Stream};

#[derive(Default)]
pub struct Vocabulary {
    files: Vec<Phrases>,
    given: HashMap<String, Vec<Sentence>>,
}

/// Words that differ only in letter case, spacing or a full stop are one phrase.
pub fn key_of(words: &str) -> String {
    single_spaced(words).trim_end_matches('.').to_lowercase()
}

impl Vocabulary {
    pub fn of(root: &Path) -> Result<Self, Problem> {
        let (own, _) = Phrases::load(&root.join(DESIGN_FOLDER).join("tests"), Some(root)).map_err(Problem::first_of)?;
        Ok(Self { files: vec![own, Phrases::of_project(root)?], given: HashMap::new() })
    }

    /// With the first set of phrases that gives all of it a reading.
    pub fn read(&self, text: &str) -> Vec<Clause> {
        let is_whole = |clauses: &Vec<Clause>| !clauses.iter().any(|it| matches!(it.meaning, Meaning::Unread { .. }));
        self.files.iter().map(|it| Clause::read_with(text, it)).find(is_whole).unwrap_or_else(|| Clause::read(text))
    }

    /// The sentences of the phrase that the words are.
    pub fn phrase(&self, words: &str) -> Option<Vec<Sentence>> {
        let meanings = |clauses: Vec<Clause>| clauses.into_iter().map(|it| it.meaning).collect::<Vec<_>>();
        self.given.get(&key_of(words)).cloned().or_else(|| match &meanings(self.read(words))[..] {
            own @ [Meaning::Read(sentences)] if *own != meanings(Clause::read(words)) => Some(sentences.clone()),
            _ => None,
        })
    }

    pub fn define(&mut self, words: &str, sentences: Vec<Sentence>) {
        self.given.insert(key_of(words), sentences);
    }
}

/// Adds a phrase to the file that design keeps, unless that would spoil the file.
pub fn save(root: &Path, words: &str, sentences: &[Sentence], stream: &Stream) -> Result<(), Stop> {
    let name = format!("{DESIGN_FOLDER}/tests/setup{PHRASES_SUFFIX}");
    let path = root.join(&name);
    let earlier = if path.exists() { text::read(&path, "file of phrases")?.text + "\n" } else { String::new() };
    let steps: String = sentences.iter().map(|sentence| format!("- {sentence}\n")).collect();
    let text = format!("{earlier}## {}\n{steps}", single_spaced(words).trim_end_matches('.'));
    let reads_back = || {
        let folder = Scratch::new().ok()?;
        fs::write(folder.path().join(path.file_name()?), &text).ok()?;
        let (phrases, _) = Phrases::load(folder.path(), Some(folder.path())).ok()?;
        Vocabulary { files: vec![phrases], ..Vocabulary::default() }.phrase(words).filter(|it| it == sentences)
    };
    if reads_back().is_none() {
        stream.warn(format!("“{words}” cannot be a phrase, so its steps are used in this design only"));
        return Ok(());
    }
    write_durably(&path, text)?;
    stream.progress(
        "phrase_saved",
        serde_json::json!({ "phrase": words, "path": name }),
        format!("“{words}” is now a phrase in {name}"),
    );
    Ok(())
}
