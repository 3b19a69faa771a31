//! Follows `@import`, reading each file once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Place, Problem, text};

use super::document::{Document, Line, Section, invalid};
use super::prose::is_layout;
use crate::Source;

const MAX_DEPTH: usize = 32;
/// Counts imports too, since a few files that each import the next one twice make billions.
const MAX_SECTIONS: usize = 5000;

pub(super) struct File {
    /// As the user would write it.
    pub path: PathBuf,
    pub document: Document,
}

/// A section of a file.
#[derive(Clone)]
pub(super) struct Link {
    pub file: Rc<File>,
    index: usize,
}

impl Link {
    pub(super) fn section(&self) -> &Section {
        &self.file.document.sections[self.index]
    }
}

/// A section of prose, and the import steps that lead to it, outermost first.
pub(super) struct Spliced {
    pub via: Vec<Link>,
    pub step: Link,
}

#[derive(Default)]
pub(super) struct Importer {
    pub within: Option<PathBuf>,
    /// In the order of `sources`.
    pub files: Vec<Rc<File>>,
    pub sources: Vec<Source>,
    pub steps: Vec<Spliced>,
    pub problems: Vec<Problem>,
    by_real_path: BTreeMap<PathBuf, Rc<File>>,
    visited: usize,
}

impl Importer {
    pub(super) fn new(within: Option<&Path>) -> Self {
        Self { within: within.map(real_path), ..Self::default() }
    }

    pub(super) fn open(&mut self, path: &Path, what: &str) -> Result<Rc<File>, Problem> {
        let real = real_path(path);
        if let Some(file) = self.by_real_path.get(&real) {
            return Ok(file.clone());
        }
        if let Some(within) = self.within.as_ref().filter(|within| path.exists() && !real.starts_with(within)) {
            return Err(outside(what, path, within));
        }
        let read = text::read(path, what)?;
        Ok(self.admit(path, &read.text, read.sha256))
    }

    /// Takes `text` for the content of the file at `path`.
    pub(super) fn admit(&mut self, path: &Path, text: &str, sha256: String) -> Rc<File> {
        let real = real_path(path);
        let file = Rc::new(File { path: path.into(), document: Document::parse(text, path, &mut self.problems) });
        if let Some(line) = file.document.preamble.iter().find(|line| line.import().is_some()) {
            self.problems.push(invalid(
                path,
                line.number,
                "this import is outside any step",
                "put a `## ` heading above it",
            ));
        }
        self.sources.push(Source { path: real.clone(), sha256 });
        self.by_real_path.insert(real, file.clone());
        self.files.push(file.clone());
        file
    }

    /// Fails only when there is no point in going on; other problems are collected.
    pub(super) fn splice(&mut self, file: &Rc<File>, via: &[Link]) -> Result<(), Problem> {
        for (index, section) in file.document.sections.iter().enumerate() {
            self.visited += 1;
            if self.visited > MAX_SECTIONS {
                let message = format!("the test has more than {MAX_SECTIONS} steps, counting imported ones");
                return Err(invalid(&file.path, section.line, message, "split it, or import less"));
            }
            let step = Link { file: file.clone(), index };
            let Some(line) = section.body.iter().find(|line| line.import().is_some()) else {
                self.steps.push(Spliced { via: via.to_vec(), step });
                continue;
            };
            let via = [via, &[step]].concat();
            match self.import(file, section, line, &via) {
                Ok(imported) => self.splice(&imported, &via)?,
                Err(problem) if self.problems.contains(&problem) => {}
                Err(problem) => self.problems.push(problem),
            }
        }
        Ok(())
    }

    fn import(&mut self, from: &File, section: &Section, line: &Line, via: &[Link]) -> Result<Rc<File>, Problem> {
        let refuse = |message: &str, hint| Err(invalid(&from.path, line.number, message, hint));
        let written = line.import().unwrap_or_default();
        if section.body.iter().filter(|line| !is_layout(&line.text)).count() > 1 {
            return refuse("a step with an import can hold nothing else", "give the import a `## ` heading of its own");
        }
        if written.is_empty() {
            return refuse("this import names no file", "write a path after it, as in `@import ./sign-in.md`");
        }
        if let Some(key) = section.keys.given.iter().find(|key| *key != "optional") {
            return refuse(&format!("an import step cannot set `{key}`"), "set it in the imported file's own steps");
        }
        if via.len() > 1 && !section.keys.given.is_empty() {
            return refuse("only the file that is run can make an import optional", "remove this step's fence");
        }
        if via.len() > MAX_DEPTH {
            return refuse(&format!("imports are nested more than {MAX_DEPTH} deep"), "import the files side by side");
        }
        let relative = written.replace('\\', "/");
        let path = from.path.parent().unwrap_or(Path::new("")).join(relative.trim_start_matches("./"));
        let imported = self.open(&path, &format!("imported file {written}")).map_err(|problem| {
            let hint = match problem.code {
                Code::FileNotFound => "check the path, which starts from the folder of the importing file".into(),
                _ => problem.hint.clone(),
            };
            Problem { hint, ..problem }.at(Place { file: from.path.clone(), line: line.number, column: 1 })
        })?;
        if via.iter().any(|link| Rc::ptr_eq(&link.file, &imported)) {
            return refuse(&format!("importing {written} makes a cycle"), "remove one of the imports in the cycle");
        }
        if imported.document.sections.is_empty() {
            return refuse(&format!("{written} has no steps"), "start each of its steps with a `## ` heading");
        }
        Ok(imported)
    }
}

pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonical().unwrap_or_else(|_| path.into())
}

pub(crate) fn outside(what: &str, path: &Path, within: &Path) -> Problem {
    let message = format!("the {what} is outside the repository at {}", within.display());
    Problem::new(Code::OutsideRepository, message, "move it into the repository; a link that leads out does not count")
        .at(Place::file(path))
}
