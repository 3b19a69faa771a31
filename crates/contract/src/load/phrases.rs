//! Finds and reads the `*_phrases.md` files that are in force in a folder.

use std::path::{Path, PathBuf};

use elenchos_base::{Place, Problem, text};

use super::document::{Document, Line, invalid};
use super::imports::{outside, real_path};
use super::prose;
use crate::grammar::{Heading, Phrase, Reader};
use crate::{Meaning, Phrases, Source};

/// How the name of every file of phrases ends.
pub const PHRASES_SUFFIX: &str = "_phrases.md";

const TEST_FOLDERS: [&str; 4] = ["tests", "test", "e2e", ".testmuai/tests"];

const MAX_PHRASES: usize = 500;
/// A few phrases that each use the next one twice make billions of sentences.
const MAX_SENTENCES: usize = 500;

struct Definition {
    heading: Heading,
    file: PathBuf,
    line: usize,
    body: Vec<Line>,
}

impl Definition {
    fn problem(&self, what: &str, hint: &str) -> Problem {
        invalid(&self.file, self.line, format!("the phrase `{}` {what}", self.heading.text), hint)
    }
}

impl Phrases {
    /// For sentences that are in no file: those of a project's root, and of the first of its usual folders for tests.
    pub fn of_project(root: &Path) -> Result<Self, Problem> {
        let has_some = |folder: &PathBuf| files(folder, Some(root)).len() > files(root, Some(root)).len();
        let folder = TEST_FOLDERS.iter().map(|it| root.join(it)).find(has_some).unwrap_or_else(|| root.to_owned());
        Self::load(&folder, Some(root)).map(|(phrases, _)| phrases).map_err(|mut problems| problems.swap_remove(0))
    }

    /// Those of a folder and of the folders above it, up to `within`, the repository's root or the working directory.
    pub fn load(folder: &Path, within: Option<&Path>) -> Result<(Self, Vec<Source>), Vec<Problem>> {
        let (mut definitions, mut sources, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for path in files(folder, within) {
            if let Some(within) = within.map(real_path).filter(|within| !real_path(&path).starts_with(within)) {
                return Err(vec![outside("file of phrases", &path, &within)]);
            }
            let read = text::read(&path, "file of phrases").map_err(|problem| vec![problem])?;
            define(&path, &read.text, &mut definitions, &mut problems);
            sources.push(Source { path: real_path(&path), sha256: read.sha256 });
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok((read_bodies(&definitions)?, sources))
    }
}

fn files(folder: &Path, within: Option<&Path>) -> Vec<PathBuf> {
    let here = real_path(Path::new("."));
    let folder = real_path(&here.join(folder));
    let repository = || folder.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned);
    let top = within.map(real_path).or_else(repository).unwrap_or_else(|| here.clone());
    let folders = folder.ancestors().enumerate().take_while(|(depth, it)| *depth == 0 || it.starts_with(&top));
    let entries = folders.filter_map(|(_, it)| it.read_dir().ok()).flatten().flatten();
    let is_wanted = |name: &str| name.ends_with(PHRASES_SUFFIX) && !name.starts_with('.');
    let paths = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = paths.map(|path| path.strip_prefix(&here).unwrap_or(&path).to_owned()).collect();
    paths.sort();
    paths
}

fn define(file: &Path, text: &str, definitions: &mut Vec<Definition>, problems: &mut Vec<Problem>) {
    for section in Document::parse(text, file, problems).sections {
        let mut refuse = |what: &str, hint| {
            problems.push(invalid(file, section.line, format!("the phrase `{}` {what}", section.heading), hint))
        };
        if definitions.len() == MAX_PHRASES {
            return refuse(
                &format!("is one more than the limit of {MAX_PHRASES}"),
                "keep phrases in the folders that use them",
            );
        }
        match Heading::parse(&section.heading) {
            Err(why) => refuse(why, "use other words, as in `## The shop front says {{words}}`"),
            Ok(_) if !section.keys.given.is_empty() => refuse("has settings", "put them in the test's own step"),
            Ok(heading) => match definitions.iter().find(|it| it.heading.is_like(&heading)) {
                Some(first) => refuse(
                    &format!("is defined at {}:{} too", first.file.display(), first.line),
                    "remove or reword one",
                ),
                None => definitions.push(Definition {
                    heading,
                    file: file.to_owned(),
                    line: section.line,
                    body: section.body,
                }),
            },
        }
    }
}

/// Reads each phrase after those that it uses.
fn read_bodies(definitions: &[Definition]) -> Result<Phrases, Vec<Problem>> {
    let unfilled = |it: &Definition| Phrase {
        heading: it.heading.clone(),
        place: Place { file: it.file.clone(), line: it.line, column: 1 },
        sentences: Vec::new(),
    };
    let mut phrases = Phrases(definitions.iter().map(unfilled).collect());
    let uses_of = |it: &Definition| {
        let mut reader = Reader::with(&phrases);
        prose::clauses(&it.body, &it.file, &mut reader);
        reader.used
    };
    let mut waiting: Vec<_> = definitions.iter().map(uses_of).enumerate().collect();
    while let Some((first, _)) = waiting.first() {
        let is_waiting = |index: &usize| waiting.iter().any(|(other, _)| other == index);
        let Some(ready) = waiting.iter().position(|(_, uses)| !uses.iter().any(is_waiting)) else {
            // Following what waits for long enough ends inside the cycle.
            let next = |at| {
                waiting
                    .iter()
                    .find(|(index, _)| *index == at)
                    .and_then(|(_, uses)| uses.iter().copied().find(is_waiting))
            };
            let inside = waiting.iter().fold(*first, |at, _| next(at).unwrap_or(at));
            return Err(vec![
                definitions[inside].problem("uses itself, directly or through others", "write its steps out"),
            ]);
        };
        let (index, _) = waiting.remove(ready);
        let definition = &definitions[index];
        let clauses = prose::clauses(&definition.body, &definition.file, &mut Reader::with(&phrases));
        if clauses.iter().any(|it| matches!(it.meaning, Meaning::Unread { .. })) {
            return Err(clauses.iter().filter_map(crate::Clause::problem).collect());
        }
        let sentences: Vec<_> = clauses.iter().flat_map(|it| it.sentences().to_vec()).collect();
        match sentences.len() {
            0 => return Err(vec![definition.problem("has no sentences", "write its steps under the heading")]),
            1..=MAX_SENTENCES => phrases.0[index].sentences = sentences,
            _ => {
                return Err(vec![definition.problem(&format!("runs more than {MAX_SENTENCES} sentences"), "split it")]);
            }
        }
    }
    Ok(phrases)
}
