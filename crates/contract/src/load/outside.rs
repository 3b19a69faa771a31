//! Variables that come from outside the test file.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Json, Problem, text};

use super::{Definitions, LoadOptions};
use crate::Variable;

/// Where to look, weakest first.
#[derive(Debug, Clone, Copy, Default)]
pub struct VariableSources<'a> {
    /// Holds `.testmuai/kaneai/variables/*.json`.
    pub home: Option<&'a Path>,
    /// Holds `.testmuai/variables/*.json`.
    pub working_directory: Option<&'a Path>,
    pub file: Option<&'a Path>,
    pub json: Option<&'a str>,
}

impl LoadOptions {
    /// Adds the variables of `sources`, and returns a warning for each file in the two folders that was skipped.
    /// What the user named must be readable.
    pub fn add_variables(&mut self, sources: &VariableSources) -> Result<Vec<String>, Problem> {
        let folders = [
            sources.home.map(|home| home.join(".testmuai/kaneai/variables")),
            sources.working_directory.map(|folder| folder.join(".testmuai/variables")),
        ];
        let mut all = self.definitions();
        let mut warnings = Vec::new();
        for path in folders.iter().flatten().flat_map(|folder| json_files(folder)) {
            match from_file(&path) {
                Ok(definitions) => all.overlay(&definitions),
                Err(problem) => warnings.push(format!("{} is skipped: {problem}", path.display())),
            }
        }
        if let Some(path) = sources.file {
            all.overlay(&from_file(path)?);
        }
        if let Some(json) = sources.json {
            all.overlay(&from_json(json, Path::new("--variables"))?);
        }
        (self.variables, self.syntaxes) = (all.variables, all.syntaxes);
        Ok(warnings)
    }
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = entries.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    paths.sort();
    paths
}

fn from_file(path: &Path) -> Result<Definitions, Problem> {
    from_json(&text::read(path, "variables file")?.text, path)
}

fn from_json(text: &str, path: &Path) -> Result<Definitions, Problem> {
    let mut definitions = Definitions::default();
    for (name, entry) in Json::parse(text, path, Code::VariablesInvalid)?.members()? {
        let (mut value, mut secret, mut syntax) = (None, false, None);
        if entry.is_object() {
            for (key, field) in entry.members()? {
                match key.as_str() {
                    "value" => value = Some(field.scalar()?),
                    "secret" => secret = field.get("true or false")?,
                    "syntax" => syntax = Some(field.scalar()?),
                    // Ignoring it would print the secret.
                    _ if text::nearest(&key, ["secret"]).is_some() => return Err(field.unknown_key(&key, &["secret"])),
                    _ => {}
                }
            }
        } else {
            value = Some(entry.scalar()?);
        }
        if let Some(value) = value {
            definitions.define(&name, Variable { value, secret }, syntax);
        }
    }
    Ok(definitions)
}
