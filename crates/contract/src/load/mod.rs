//! Reads a `_test.md` file and all that it imports into a [`TestFile`].

mod document;
mod imports;
mod keys;
mod outside;
mod phrases;
mod prose;
mod strays;
pub(crate) mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use document::{Line, invalid};
use elenchos_base::{Code, Place, Problem, sha256_hex, text};
use imports::{File, Importer, Spliced};
pub(crate) use imports::{outside, real_path};
pub use outside::VariableSources;
pub use phrases::PHRASES_SUFFIX;

use crate::grammar::{Reader, without_blocks};
use crate::{Lock, Meaning, Phrases, Pin, Source, Step, TestFile, Variable, Variables, discover, placeholders};

pub const DEFAULT_WAIT: Duration = Duration::from_secs(5);
/// The limit on the text and variables of all steps together, after imports.
const MAX_SPLICED_BYTES: usize = 8 * text::MAX_BYTES as usize;

/// What [`Phrases::load`] gave for each folder.
type PhraseCache = BTreeMap<PathBuf, Result<(Phrases, Vec<Source>), Vec<Problem>>>;

#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Variables from outside, which the file's own override.
    pub variables: Variables,
    /// Custom placeholders of those variables, each with the name that it stands for.
    pub syntaxes: BTreeMap<String, String>,
    /// A folder that the file and its imports may not leave.
    pub within: Option<PathBuf>,
}

impl LoadOptions {
    fn definitions(&self) -> Definitions {
        Definitions { variables: self.variables.clone(), syntaxes: self.syntaxes.clone() }
    }
}

#[derive(Debug, Clone, Default)]
struct Definitions {
    variables: Variables,
    syntaxes: BTreeMap<String, String>,
}

impl Definitions {
    fn define(&mut self, name: &str, variable: Variable, syntax: Option<String>) {
        self.variables.insert(name.to_owned(), variable);
        self.syntaxes.extend(syntax.filter(|syntax| !syntax.trim().is_empty()).map(|syntax| (syntax, name.to_owned())));
    }

    /// A name that was once secret stays so, whoever gives it its value.
    fn overlay(&mut self, stronger: &Self) {
        for (name, variable) in &stronger.variables {
            let secret = variable.secret || self.variables.get(name).is_some_and(|weaker| weaker.secret);
            self.variables.insert(name.clone(), Variable { value: variable.value.clone(), secret });
        }
        self.syntaxes.extend(stronger.syntaxes.clone());
    }

    fn size(&self) -> usize {
        let variables = self.variables.iter().map(|(name, variable)| name.len() + variable.value.len());
        variables.chain(self.syntaxes.keys().map(String::len)).sum()
    }
}

impl TestFile {
    /// Fails with everything that is wrong with the files. Clauses with no reading are not among that: see
    /// [`TestFile::obstacles`].
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Self, Vec<Problem>> {
        Self::load_with(path, options, &mut PhraseCache::default())
    }

    /// As [`Self::load`] for each path, in order. A folder is searched for phrases once, however many tests it holds.
    pub fn load_all(paths: &[impl AsRef<Path>], options: &LoadOptions) -> Vec<Result<Self, Vec<Problem>>> {
        let mut cache = PhraseCache::default();
        paths.iter().map(|path| Self::load_with(path.as_ref(), options, &mut cache)).collect()
    }

    fn load_with(path: &Path, options: &LoadOptions, cache: &mut PhraseCache) -> Result<Self, Vec<Problem>> {
        if path.is_file() && !discover::is_test(path) {
            let hint = "name a file that ends in _test.md; other Markdown files are fragments, for `@import`";
            return Err(vec![Problem::new(Code::NotATest, "this is not a test file", hint).at(Place::file(path))]);
        }
        let mut importer = Importer::new(options.within.as_deref());
        let root = importer.open(path, "test file").map_err(|problem| vec![problem])?;
        Self::read(importer, &root, options, cache)
    }

    /// Reads a text as if it were saved at `path`, with the imports and phrases that it would have there.
    pub fn of_draft(path: &Path, text: &str, options: &LoadOptions) -> Result<Self, Vec<Problem>> {
        let mut importer = Importer::new(options.within.as_deref());
        let root = importer.admit(path, text, sha256_hex(text));
        Self::read(importer, &root, options, &mut PhraseCache::default())
    }

    fn read(
        mut importer: Importer,
        root: &Rc<File>,
        options: &LoadOptions,
        cache: &mut PhraseCache,
    ) -> Result<Self, Vec<Problem>> {
        let path = root.path.as_path();
        let stopped = importer.splice(root, &[]).err();
        let Importer { files, mut sources, steps, mut problems, .. } = importer;
        problems.extend(stopped);
        if !problems.is_empty() {
            problems.sort_by_key(|problem| problem.place.as_ref().map(|place| (place.file.clone(), place.line)));
            return Err(problems);
        }

        let mut defaults = options.definitions();
        files.iter().rev().for_each(|file| defaults.overlay(&file.document.keys.definitions));
        let mut settings = root.document.keys.settings.clone();
        settings.url = settings.url.map(|url| placeholders::standardise(&url, &defaults.syntaxes));
        let folder = path.parent().unwrap_or(Path::new(""));
        let loaded = cache.entry(folder.into()).or_insert_with(|| Phrases::load(folder, options.within.as_deref()));
        let (phrases, phrase_files) = loaded.as_ref().map_err(Vec::clone)?;
        let mut reader = Reader::with(phrases);
        let mut steps = build_steps(&steps, root, &defaults, &mut reader).map_err(|problem| vec![problem])?;
        // A test that uses no phrase keeps its digest, and with it its approvals.
        sources.extend(phrase_files.iter().filter(|_| !reader.used.is_empty()).cloned());
        let strays: Vec<Problem> = files.iter().flat_map(|file| strays::stray_claims(file, &steps)).collect();
        if !strays.is_empty() {
            return Err(strays);
        }
        let mut notices = notices(&files, &steps);
        if let Some((lock, source)) = Lock::load(path).map_err(|problem| vec![problem])? {
            let lapsed = |pin: &Pin| {
                format!("the reading pinned for `{}` is stale: the test no longer has that clause", pin.clause())
            };
            notices.extend(lock.apply(&mut steps).into_iter().map(lapsed));
            sources.push(source);
        }
        let title =
            root.document.preamble.iter().find_map(|line| line.text.trim().strip_prefix("# ")).map(text::single_spaced);
        Ok(Self { path: path.into(), title, settings, steps, sources, notices })
    }
}

fn build_steps(
    spliced: &[Spliced],
    root: &File,
    defaults: &Definitions,
    reader: &mut Reader,
) -> Result<Vec<Step>, Problem> {
    let mut size = 0;
    let mut defined = Vec::new();
    for Spliced { via, step } in spliced {
        let mut definitions = defaults.clone();
        for link in via.iter().chain([step]).rev() {
            definitions.overlay(&link.file.document.keys.definitions);
        }
        definitions.overlay(&step.section().keys.definitions);
        size += definitions.size() + step.section().body.iter().map(|line| line.text.len() + 1).sum::<usize>();
        if size > MAX_SPLICED_BYTES {
            let message = "the test is larger than 8 MB with its imports and variables in place";
            return Err(invalid(&step.file.path, step.section().line, message, "split it, or import less"));
        }
        defined.push(definitions);
    }
    Ok(spliced
        .iter()
        .zip(defined)
        .map(|(spliced, definitions)| build_step(spliced, root, definitions, reader))
        .collect())
}

fn build_step(Spliced { via, step }: &Spliced, root: &File, definitions: Definitions, reader: &mut Reader) -> Step {
    let (section, file_keys) = (step.section(), &root.document.keys);
    let standard =
        |line: &Line| Line { number: line.number, text: placeholders::standardise(&line.text, &definitions.syntaxes) };
    let lines: Vec<Line> = section.body.iter().map(standard).collect();
    reader.variables = Rc::new(definitions.variables.keys().cloned().collect());
    Step {
        heading: section.heading.clone(),
        body: lines
            .iter()
            .map(|line| without_blocks(line.text.trim_end()))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned(),
        imported_by: via.iter().map(|link| link.section().heading.clone()).collect(),
        place: Place { file: step.file.path.clone(), line: section.line, column: 1 },
        optional: via.iter().chain([step]).any(|link| link.section().keys.optional),
        wait: section.keys.wait.or(file_keys.wait).unwrap_or(DEFAULT_WAIT),
        timeout: section.keys.timeout.or(file_keys.timeout),
        clauses: prose::clauses(&lines, &step.file.path, reader),
        variables: definitions.variables,
        criterion: None,
    }
}

fn notices(files: &[Rc<File>], steps: &[Step]) -> Vec<String> {
    let listed = |keys: BTreeSet<&String>| keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
    let mut notices = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let (path, document) = (file.path.display(), &file.document);
        let fences = document.sections.iter().map(|section| &section.keys);
        let unused: BTreeSet<_> = fences.chain([&document.keys]).flat_map(|keys| &keys.unused).collect();
        let ignored: BTreeSet<_> =
            document.keys.given.iter().filter(|key| *key != "variables" && !unused.contains(key)).collect();
        if !unused.is_empty() {
            notices.push(format!("{path}: unused, since only Kane reads them: {}", listed(unused)));
        }
        if index > 0 && !ignored.is_empty() {
            notices.push(format!("{path}: unused, since the file is imported: {}", listed(ignored)));
        }
        let stray = prose::clauses(&document.preamble, &file.path, &mut Reader::default());
        if let Some(clause) = stray.iter().find(|clause| matches!(clause.meaning, Meaning::Read(_))) {
            notices.push(format!("{}: text above the first `## ` heading is not run", clause.place));
        }
    }
    let empty = steps.iter().filter(|step| step.clauses.is_empty());
    notices.extend(empty.map(|step| format!("{}: this step has no sentences, and a heading is not run", step.place)));
    notices
}
