//! The places that may name a database, read into one shape.

mod expansion;
mod file;
mod rails;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use elenchos_base::{Problem, env_file};
pub use expansion::Piece;
pub use file::File;

use crate::{Mentions, Variable, address};

/// In the order in which one overrides another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Settings,
    Environment,
    Carried,
    Tracked,
    Command,
}

/// A variable or, with no name, a word of a command or a line of a file.
#[derive(Clone, Default)]
pub struct Definition {
    pub name: String,
    /// With its references to other variables filled in.
    pub value: String,
    /// Where it is written in its file.
    pub span: Option<Range<usize>>,
    /// How a value with references is written.
    pub pieces: Vec<Piece>,
}

impl Definition {
    fn new(name: &str, value: &str, span: Option<Range<usize>>) -> Self {
        Self { name: name.into(), value: value.into(), span, pieces: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Source {
    pub origin: Origin,
    /// For messages.
    pub label: String,
    pub file: Option<Arc<File>>,
    /// It is for another mode than development, as `.env.production` is.
    pub is_other_mode: bool,
    /// Its variables join those of other sources in one environment.
    pub is_shared: bool,
    pub definitions: Vec<Definition>,
    /// The last definition of each name.
    last: HashMap<String, usize>,
}

impl Source {
    fn new(origin: Origin, label: &str, definitions: Vec<Definition>) -> Self {
        let last = definitions.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect();
        Self { origin, label: label.into(), file: None, is_other_mode: false, is_shared: true, definitions, last }
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Loaders let a mode's file override the general one, and a local file override both.
    fn rank(&self) -> impl Ord + use<> {
        let words = self.path().map(words_of).unwrap_or_default();
        let depth = self.path().map_or(0, |path| path.components().count());
        let general = (!words.iter().any(|word| word == "local"), usize::MAX - words.len());
        (self.is_other_mode, self.origin.min(Origin::Carried), usize::MAX - depth, general)
    }
}

/// A definition, by the index of its source and its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub usize, pub usize);

/// All sources, with one that overrides before one that it overrides.
#[derive(Clone)]
pub struct Sources(pub Vec<Source>);

impl Sources {
    pub fn read(mentions: &Mentions) -> Result<Self, Problem> {
        let mut sources = Vec::new();
        for group in mentions.variables.chunk_by(|one, next| one.origin == next.origin) {
            let label = &group[0].origin;
            let origin = if label == Variable::ENVIRONMENT { Origin::Environment } else { Origin::Settings };
            let definitions = group.iter().map(|it| Definition::new(&it.name, &it.value, None));
            sources.push(Source::new(origin, label, definitions.collect()));
        }
        let words =
            mentions.commands.iter().flat_map(|word| assignments(word).chain([Definition::new("", word, None)]));
        sources.push(Source { is_shared: false, ..Source::new(Origin::Command, "a command", words.collect()) });
        for (origin, paths) in
            [(Origin::Carried, &mentions.carried_files), (Origin::Tracked, &mentions.tracked_env_files)]
        {
            for path in paths.iter().filter(|path| !is_unused_template(path, &mentions.commands)) {
                sources.extend(read_file(origin, path)?);
            }
        }
        sources.sort_by_cached_key(Source::rank);
        let mut sources = Self(sources);
        expansion::expand(&mut sources);
        Ok(sources)
    }

    /// Whether a carried file would still be read as it was.
    pub fn is_current(&self, path: &Path) -> Result<bool, Problem> {
        let then = self.0.iter().find(|source| source.origin == Origin::Carried && source.path() == Some(path));
        let now = read_file(Origin::Carried, path)?;
        let [then, now] = [then, now.first()].map(|source| Some(&source?.file.as_ref()?.text));
        Ok(then == now)
    }

    pub fn get(&self, Id(source, index): Id) -> &Definition {
        &self.0[source].definitions[index]
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.0.iter().enumerate().flat_map(|(at, source)| (0..source.definitions.len()).map(move |index| Id(at, index)))
    }

    /// The variables of an application in development that reads the source `at`.
    pub fn development_view(&self, at: usize) -> View<'_> {
        let folder = self.0[at].path().and_then(Path::parent);
        let is_read = |source: &Source| match (source.path().and_then(Path::parent), folder) {
            (Some(own), Some(folder)) => folder.starts_with(own),
            _ => true,
        };
        let shared =
            (0..self.0.len()).filter(|it| self.0[*it].is_shared && !self.0[*it].is_other_mode && is_read(&self.0[*it]));
        let own = Some(at).filter(|_| !self.0[at].is_shared);
        View { sources: self, order: own.into_iter().chain(shared).collect() }
    }

    /// The variables of a program to which the source `at` comes first.
    pub fn own_view(&self, at: usize) -> View<'_> {
        let mut view = self.development_view(at);
        view.order.insert(0, at);
        view
    }
}

/// Sources in the order in which they are asked for a variable.
pub struct View<'a> {
    pub sources: &'a Sources,
    pub order: Vec<usize>,
}

impl View<'_> {
    pub fn find(&self, name: &str) -> Option<Id> {
        self.order.iter().find_map(|at| Some(Id(*at, *self.sources.0[*at].last.get(name)?)))
    }

    pub fn value(&self, name: &str) -> Option<String> {
        Some(self.sources.get(self.find(name)?).value.clone()).filter(|value| !value.is_empty())
    }
}

/// The `NAME=value` in a command.
pub fn assignments(text: &str) -> impl Iterator<Item = Definition> {
    let found = pattern!(r#"(?:^|[\s;&(])([A-Z][A-Z0-9_]*)=["']?([^\s"';&]+)"#).captures_iter(text);
    found.map(|it| Definition::new(&it[1], &it[2], it.get(2).map(|value| value.range())))
}

fn words_of(path: &Path) -> Vec<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(['.', '-', '_']).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// A command such as `cp .env.example .env` puts a template to use.
pub fn is_unused_template(path: &Path, commands: &[String]) -> bool {
    const TEMPLATES: [&str; 7] = ["example", "examples", "sample", "template", "tpl", "dist", "schema"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    words_of(path).iter().any(|word| TEMPLATES.contains(&word.as_str()))
        && !commands.iter().any(|word| word.contains(&*name))
}

fn read_file(origin: Origin, path: &Path) -> Result<Vec<Source>, Problem> {
    const DEVELOPMENT: [&str; 6] = ["env", "envrc", "local", "dev", "development", "defaults"];
    const OTHER_MODES: [&str; 7] = ["prod", "production", "staging", "test", "testing", "bak", "backup"];
    let words = words_of(path);
    let has_any = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));

    let is_env = env_file::is_env_file(path) || path.ends_with(".dev.vars") || path.ends_with(".flaskenv");
    let Some(file) = File::read(path, is_env)?.map(Arc::new) else { return Ok(Vec::new()) };
    let source = |definitions, is_other_mode| Source {
        file: Some(Arc::clone(&file)),
        is_other_mode,
        is_shared: is_env,
        ..Source::new(origin, &path.display().to_string(), definitions)
    };
    let text = file.parsable_text();
    if is_env {
        let entries =
            env_file::entries(&text).into_iter().map(|it| Definition::new(&it.name, &it.value, Some(it.span)));
        let is_mode = words.first().is_some_and(|word| word == "env")
            && words.iter().any(|it| !DEVELOPMENT.contains(&it.as_str()));
        return Ok(vec![source(entries.collect(), is_mode || has_any(&OTHER_MODES))]);
    }
    let is_rails = path.ends_with("database.yml");
    let mut sources = vec![source(lines(&text), is_rails || has_any(&OTHER_MODES))];
    if is_rails {
        sources.extend(rails::connections(&text).into_iter().map(|(mode, it)| source(it, mode != "development")));
    }
    sources.retain(|source| !source.definitions.is_empty());
    Ok(sources)
}

/// The lines that hold an address and are not comments.
fn lines(text: &str) -> Vec<Definition> {
    let lines = pattern!(r"(?m)^[ \t]*([^\s#;][^\r\n]*)").captures_iter(text).filter_map(|line| line.get(1));
    let lines = lines.filter(|line| !line.as_str().starts_with("//") && !address::find(line.as_str()).is_empty());
    lines.map(|line| Definition::new("", line.as_str(), Some(line.range()))).collect()
}
