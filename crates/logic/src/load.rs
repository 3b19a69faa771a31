//! A program and all that it imports, each file once.

use std::borrow::Cow;

use elenchos_base::Code;
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::budget::Budget;
use crate::names::{Name, Names};
use crate::syntax::{self, Body, Dialect, Statement};
use crate::{Failure, Invalid};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// The name that reports show. Imports start at its folder.
    pub name: String,
    /// The same for one file by whichever path it is reached.
    pub identity: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let name = name.into();
        Self { identity: fold_path(&name), name, text: text.into() }
    }
}

/// Where imports come from.
pub trait Files {
    /// `path` is folded, with `/` between its parts. An error says why it cannot be read.
    fn read(&self, path: &str) -> Result<Source, String>;
}

impl<F: Fn(&str) -> Result<Source, String>> Files for F {
    fn read(&self, path: &str) -> Result<Source, String> {
        self(path)
    }
}

pub struct File {
    pub name: String,
    /// None in a program with no domains.
    pub domain: Name,
    pub statements: Vec<Statement>,
    pub imports: Vec<Import>,
}

pub struct Import {
    /// Always an earlier file.
    pub file: usize,
    pub alias: Name,
    pub line: u32,
}

struct Opened {
    file: File,
    identity: String,
    /// The imports that are still to be followed, last first.
    pending: Vec<(String, Name, u32)>,
}

/// Depth first: imports in written order come before their importer.
pub fn load(program: Source, sources: &dyn Files, names: &mut Names, budget: &Budget) -> Result<Vec<File>, Failure> {
    let dialect = dialect_of(&program.text);
    let mut files = Vec::new();
    // `None` while a file is still open.
    let mut places: FxHashMap<String, Option<usize>> = FxHashMap::from_iter([(program.identity.clone(), None)]);
    let mut stack = vec![open(program, dialect, names)?];
    while let Some(mut top) = stack.pop() {
        budget.check()?;
        let Some((path, alias, line)) = top.pending.pop() else {
            places.insert(top.identity, Some(files.len()));
            if let Some(import) = stack.last_mut().and_then(|importer| importer.file.imports.last_mut()) {
                import.file = files.len();
            }
            files.push(top.file);
            continue;
        };
        let refuse =
            |code, message: String, hint| Failure::from(Invalid::new(code, message, hint).at(&top.file.name, line));
        let source = sources.read(&beside(&top.file.name, &path)).map_err(|why| {
            refuse(
                Code::ImportUnreadable,
                format!("cannot import \"{path}\": {why}"),
                "a path starts at the importing file's folder",
            )
        })?;
        let imported = match places.get(&source.identity) {
            Some(None) => {
                return Err(refuse(
                    Code::ImportCircular,
                    format!("\"{path}\" leads back to this file"),
                    "move what they share to a third file",
                ));
            }
            Some(Some(file)) => Ok(*file),
            None if dialect_of(&source.text) != dialect => {
                let lacking = if dialect == Dialect::Domains { &source.name } else { &top.file.name };
                return Err(refuse(
                    Code::DomainMissing,
                    format!("{lacking} has no DOMAIN"),
                    "give every file of a program one, or none",
                ));
            }
            None => Err(source),
        };
        top.file.imports.push(Import { file: *imported.as_ref().unwrap_or(&0), alias, line });
        stack.push(top);
        if let Err(source) = imported {
            places.insert(source.identity.clone(), None);
            stack.push(open(source, dialect, names)?);
        }
    }
    Ok(files)
}

fn dialect_of(text: &str) -> Dialect {
    if syntax::declares_domain(text) { Dialect::Domains } else { Dialect::Flat }
}

/// An accent that was typed apart from its letter makes the same name.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

pub fn statements(source: &Source, dialect: Dialect, names: &mut Names) -> Result<Vec<Statement>, Failure> {
    let text = composed(source.text.trim_start_matches('\u{feff}'));
    syntax::parse(&text, dialect, names).map_err(|errors| Failure::Syntax { source: source.name.clone(), errors })
}

fn open(source: Source, dialect: Dialect, names: &mut Names) -> Result<Opened, Failure> {
    let statements = statements(&source, dialect, names)?;
    let (mut domain, mut pending) = (Name::NONE, Vec::new());
    for Statement { line, body } in &statements {
        match body {
            Body::Domain(_) if domain != Name::NONE => {
                let repeated = Invalid::new(
                    Code::DomainRepeated,
                    "a file has only one DOMAIN",
                    "move the rest to a file of its own",
                );
                return Err(repeated.at(&source.name, *line).into());
            }
            Body::Domain(name) => domain = *name,
            Body::Import { path, alias } => pending.push((path.clone(), *alias, *line)),
            _ => {}
        }
    }
    pending.reverse();
    Ok(Opened {
        file: File { name: source.name, domain, statements, imports: Vec::new() },
        identity: source.identity,
        pending,
    })
}

fn beside(importer: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let folder = importer.rfind(['/', '\\']).filter(|_| !is_absolute).map_or("", |end| &importer[..=end]);
    fold_path(&format!("{folder}{path}"))
}

/// Normalises a path: `/` between its parts, and no `.` or `..` except at its start.
pub fn fold_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    let root = path.chars().take(2).take_while(|it| matches!(it, '/' | '\\')).count();
    "/".repeat(root) + &parts.join("/")
}
