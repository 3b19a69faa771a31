//! A task file: what the agent is asked to do, and the criteria that it is judged by.

mod of_test;
mod schema;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Json, Problem, sha256_hex, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::schema::task_schema;
use crate::TEST_SUFFIX;

const KEYS: &[&str] =
    &["id", "title", "description", "setup", "preconditions", "acceptanceCriteria", "criteria", "verification"];
const VERIFICATION_KEYS: &[&str] = &["testFile", "logic", "allowChanges"];
/// For editors. It is no part of the task.
const SCHEMA_KEY: &str = "$schema";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub description: String,
    /// Any JSON. It is shown to the agent and never executed.
    pub setup: Value,
    pub preconditions: Value,
    pub acceptance_criteria: Vec<Criterion>,
    /// Kept as written, because it is part of the task's hash.
    pub verification: Map<String, Value>,
    /// The absolute path of the file.
    pub source: PathBuf,
    /// Of the file's bytes.
    #[serde(skip)]
    pub sha256: String,
    /// Keys that were dropped although they look like misspellings.
    #[serde(skip)]
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    pub id: String,
    pub description: String,
}

impl Task {
    /// The task in Markdown, as an agent or a model is shown it.
    pub fn brief(&self) -> String {
        let mut text = format!("# Task {}: {}\n", self.id, self.title);
        if !self.description.trim().is_empty() {
            let _ = writeln!(text, "\n{}", self.description.trim());
        }
        for (heading, value) in [("Setup", &self.setup), ("Preconditions", &self.preconditions)] {
            let _ = match value {
                Value::Null => Ok(()),
                Value::String(words) => writeln!(text, "\n## {heading}\n\n{words}"),
                json => writeln!(text, "\n## {heading}\n\n{json:#}"),
            };
        }
        text.push_str("\n## Acceptance criteria\n\n");
        for criterion in &self.acceptance_criteria {
            let _ = writeln!(text, "- {}: {}", criterion.id, criterion.description);
        }
        text
    }

    pub fn load(path: &Path) -> Result<Self, Problem> {
        let file = text::read(path, "task file")?;
        let root = Json::parse(&file.text, path, Code::TaskInvalid)?;
        let source = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let mut task = Self { source, sha256: file.sha256.clone(), ..Self::default() };
        let mut misspelt = None;
        for (key, value) in root.members()? {
            match key.as_str() {
                "id" => task.id = value.scalar()?.trim().to_owned(),
                "title" => task.title = value.text()?,
                "description" => task.description = value.scalar()?,
                "setup" => task.setup = value.get("JSON")?,
                "preconditions" => task.preconditions = value.get("JSON")?,
                "acceptanceCriteria" | "criteria" if !task.acceptance_criteria.is_empty() => {
                    let message = "the task has both `acceptanceCriteria` and `criteria`";
                    return Err(value.problem(message, "put them all under `acceptanceCriteria`"));
                }
                "acceptanceCriteria" | "criteria" => task.acceptance_criteria = criteria(&value)?,
                "verification" => task.verification = verification(&value)?,
                _ if text::nearest(&key, KEYS.iter().copied()).is_some() => {
                    let problem = value.unknown_key(&key, KEYS);
                    task.notices.push(format!("{}: {problem} is ignored; {}", value.place(), problem.hint));
                    misspelt = Some(problem);
                }
                _ => {}
            }
        }
        let required = [
            (task.id.is_empty(), "id", r#""add-login""#),
            (task.title.is_empty(), "title", r#""Add a login form""#),
            (task.acceptance_criteria.is_empty(), "acceptanceCriteria", r#"["A wrong password shows an error"]"#),
        ];
        match required.into_iter().find(|(missing, ..)| *missing) {
            Some((_, key, example)) => Err(misspelt.unwrap_or_else(|| {
                root.problem(format!("the task has no `{key}`"), format!("add it, as in \"{key}\": {example}"))
            })),
            None => Ok(task),
        }
    }

    /// `taskHash`: of the task's content, whatever the layout of its file.
    pub fn hash(&self) -> String {
        let content = json!({
            "id": self.id,
            "title": self.title,
            "description": self.description,
            "setup": self.setup,
            "preconditions": self.preconditions,
            "acceptanceCriteria": self.acceptance_criteria,
            "verification": self.verification,
        });
        sha256_hex(content.to_string())
    }

    /// `verification.testFile`, whichever slashes it was written with.
    pub fn test_file(&self) -> Option<PathBuf> {
        Some(self.verification.get("testFile")?.as_str()?.trim().replace('\\', "/").into())
    }

    /// `verification.logic`, as written.
    pub fn logic_file(&self) -> Option<&str> {
        self.verification.get("logic").and_then(Value::as_str).map(str::trim)
    }

    /// `verification.allowChanges`: names of package scripts, and paths or patterns of protected files.
    pub fn allowed_changes(&self) -> impl Iterator<Item = &str> {
        let entries = self.verification.get("allowChanges").and_then(Value::as_array);
        entries.into_iter().flatten().filter_map(Value::as_str).map(str::trim)
    }
}

/// Whether a document was meant as a task, however many mistakes it has.
pub(crate) fn is_meant_as_task(document: &Value) -> bool {
    let Some(object) = document.as_object() else { return false };
    let keys = object.keys().filter(|key| *key != SCHEMA_KEY);
    let meant: Vec<Option<&str>> = keys.map(|key| text::nearest(key, KEYS.iter().copied())).collect();
    let has = |key| meant.contains(&Some(key));
    let names_test = object.get("verification").is_some_and(|it| it.get("testFile").is_some());
    let is_named = object.contains_key("id") || object.contains_key("title");
    has("acceptanceCriteria")
        || (has("criteria") && names_test)
        || (is_named && (has("criteria") || names_test || !meant.contains(&None)))
}

fn criteria(list: &Json) -> Result<Vec<Criterion>, Problem> {
    let mut ids = BTreeSet::new();
    let mut criteria = Vec::new();
    for (index, item) in list.items()?.iter().enumerate() {
        let criterion = criterion(item, format!("AC-{:03}", index + 1))?;
        // Steps name ids in either letter case, so two that differ only in case could not be told apart.
        if !ids.insert(criterion.id.to_lowercase()) {
            let hint = "give each criterion its own id; one without an id gets AC-001, AC-002… by its position";
            return Err(item.problem(format!("two criteria have the id `{}`", criterion.id), hint));
        }
        criteria.push(criterion);
    }
    if criteria.is_empty() {
        return Err(
            list.problem("the task has no criteria", "list at least one thing that must be true when it is done")
        );
    }
    Ok(criteria)
}

fn criterion(item: &Json, mut id: String) -> Result<Criterion, Problem> {
    if !item.is_object() {
        return Ok(Criterion { id, description: item.text()? });
    }
    let mut description = None;
    for (key, value) in item.members()? {
        match key.as_str() {
            "id" if !value.scalar()?.trim().is_empty() => id = value.scalar()?.trim().to_owned(),
            "description" => description = Some(value.text()?),
            _ => {}
        }
    }
    let missing = || item.problem(format!("criterion `{id}` has no `description`"), "say in words what must be true");
    Ok(Criterion { description: description.ok_or_else(missing)?, id })
}

fn verification(object: &Json) -> Result<Map<String, Value>, Problem> {
    for (key, value) in object.members()? {
        if key == "testFile" {
            if !value.text()?.ends_with(TEST_SUFFIX) {
                return Err(value.must_be("a path that ends in _test.md"));
            }
        } else if key == "logic" {
            if !value.text()?.trim().ends_with(".vrf") {
                return Err(value.must_be("a path that ends in .vrf"));
            }
        } else if key == "allowChanges" {
            value.items()?.iter().try_for_each(|entry| entry.text().map(drop))?;
        } else if text::nearest(&key, VERIFICATION_KEYS.iter().copied()).is_some() {
            // Ignoring it would have the task judged by the project's default test.
            return Err(value.unknown_key(&key, VERIFICATION_KEYS));
        }
    }
    object.get("an object")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Task, Problem> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("task.json"), text).unwrap();
        Task::load(&folder.path().join("task.json"))
    }

    #[test]
    fn the_hash_covers_the_normalised_content_in_a_fixed_order() {
        let task = load(r#"{"criteria": ["a", {"id": "X", "description": "b"}], "$schema": 1, "title": "T", "id": 7}"#);
        let expected = concat!(
            r#"{"id":"7","title":"T","description":"","setup":null,"preconditions":null,"acceptanceCriteria":"#,
            r#"[{"id":"AC-001","description":"a"},{"id":"X","description":"b"}],"verification":{}}"#
        );
        assert_eq!(task.unwrap().hash(), sha256_hex(expected));
    }

    #[test]
    fn a_broken_task_is_told_from_other_json() {
        let is_task = |text| is_meant_as_task(&serde_json::from_str(text).unwrap());
        for text in [
            r#"{"$schema": "a", "id": "a"}"#,
            r#"{"acceptance_criteria": []}"#,
            r#"{"id": 1, "criteria": 2, "owner": 3}"#,
        ] {
            assert!(is_task(text), "{text}");
        }
        for text in [
            r#"{"name": "shop", "description": "A shop"}"#,
            r#"{"verification": {"testFile": "a_test.md"}}"#,
            r#"{"id": 1, "title": "A post", "body": ""}"#,
            r#"[{"repo": "a", "task": "task.json"}]"#,
        ] {
            assert!(!is_task(text), "{text}");
        }
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (rest, said) in [
            (r#""criteria": ["a", {"id": "ac-001", "description": "b"}]"#, "two criteria have the id"),
            (r#""criteria": []"#, "no criteria"),
            (r#""criteria": [{"id": "A"}]"#, "no `description`"),
            (r#""criteria": ["a"] "id": "b""#, "expected comma"),
            (r#""criteria": ["a"], "id": "again""#, "given twice"),
            (r#""acceptance_criteria": ["a"]"#, "unknown key `acceptance_criteria`"),
            (r#""criteria": ["a"], "verification": {"testfile": "a_test.md"}"#, "unknown key"),
            (r#""criteria": ["a"], "verification": {"testFile": "a.md"}"#, "ends in _test.md"),
        ] {
            let problem = load(&format!("{{\"id\": \"a\", \"title\": \"T\",\n{rest}}}")).unwrap_err();
            assert!(problem.message.contains(said), "{rest}: {problem}");
            assert_eq!(problem.place.unwrap().line, 2, "{rest}");
        }
    }
}
