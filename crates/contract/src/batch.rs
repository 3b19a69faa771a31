//! The file of `--batch`: a list of repositories and their tasks, in JSON or YAML.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Json, Place, Problem, text};

use crate::load::yaml::{self, Node, Value};

const CODE: Code = Code::BatchInvalid;
const SHAPE: &str = r#"write a list such as [{"repo": "../shop", "task": "tasks/login.json"}]"#;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BatchEntry {
    pub repository: PathBuf,
    /// A task's file, or a folder of them.
    pub task: PathBuf,
}

/// A repository's path starts at the file's folder, and a task's at its repository. Neither need exist.
pub fn read_batch(file: &Path) -> Result<Vec<BatchEntry>, Problem> {
    let reader = Reader { file, folder: file.parent().unwrap_or(file) };
    let root = reader.parse(&text::read(file, "batch file")?.text)?;
    let entries = reader.list(&root)?.iter().map(|node| reader.entry(node)).collect::<Result<Vec<_>, _>>()?;
    if entries.is_empty() {
        return Err(Problem::new(Code::NoTasks, "the batch file lists no task", SHAPE).at(Place::file(file)));
    }
    Ok(entries)
}

struct Reader<'a> {
    file: &'a Path,
    folder: &'a Path,
}

impl Reader<'_> {
    fn parse(&self, document: &str) -> Result<Node, Problem> {
        let is_named_json = self.file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        match Json::parse(document, self.file, CODE) {
            Ok(json) => node_of(&json),
            Err(problem) if is_named_json => Err(problem),
            Err(_) => {
                // A tab stands for the two characters of `- `, under which an entry's second key has to line up.
                let document = document.replace('\t', "  ").replace(":\u{a0}", ": ");
                yaml::parse(&document.lines().collect::<Vec<_>>(), 1, self.file)
                    .map_err(|problem| Problem { code: CODE, ..problem })
            }
        }
    }

    fn list<'n>(&self, root: &'n Node) -> Result<&'n [Node], Problem> {
        let list = match &root.value {
            Value::Map(_) => {
                let [list, version] = self.members(root, [&["tasks"], &["formatVersion"]])?;
                if let Some(version) = version.filter(|version| version.text() != Some("1")) {
                    return Err(self.problem(version, "this release reads only `formatVersion` 1", "upgrade Elenchos"));
                }
                list
            }
            _ => Some(root),
        };
        match list.map(|list| &list.value) {
            Some(Value::List(entries)) => Ok(entries),
            None | Some(Value::Null) => Ok(&[]),
            Some(_) => Err(self.problem(list.unwrap_or(root), "this is not a list of tasks", SHAPE)),
        }
    }

    fn entry(&self, node: &Node) -> Result<BatchEntry, Problem> {
        let [repository, task] = match &node.value {
            Value::Text(_) => [None, Some(node)],
            _ => self.members(node, [&["repo", "repository"], &["task"]])?,
        };
        let task = self.path(task.ok_or_else(|| self.problem(node, "this entry has no `task`", SHAPE))?)?;
        let repository = self.folder.join(repository.map(|it| self.path(it)).transpose()?.unwrap_or_default());
        let (inside, from_file) = (repository.join(&task), self.folder.join(&task));
        // Some write the whole way, as in `repo: shop` with `task: shop/task.json`.
        let is_whole_way = !inside.exists() && from_file.exists() && from_file.starts_with(&repository);
        let task = if is_whole_way { from_file } else { inside };
        Ok(BatchEntry { repository: repository.components().collect(), task: task.components().collect() })
    }

    /// The value of each key, which may have several spellings. Any other key is refused.
    fn members<'n, const N: usize>(
        &self,
        node: &'n Node,
        keys: [&[&str]; N],
    ) -> Result<[Option<&'n Node>; N], Problem> {
        let Value::Map(members) = &node.value else {
            return Err(self.problem(node, "this entry names no repository and task", SHAPE));
        };
        let mut values = [None; N];
        for (key, value) in members {
            let name = key.text().unwrap_or_default();
            let Some(index) = keys.iter().position(|spellings| spellings.contains(&name)) else {
                let hint = text::unknown_key_hint(name, &keys.concat());
                return Err(self.problem(key, &format!("unknown key `{name}`"), &hint));
            };
            if values[index].replace(value).is_some() {
                return Err(self.problem(key, &format!("`{name}` is given twice"), "give each task its own entry"));
            }
        }
        Ok(values)
    }

    fn path(&self, node: &Node) -> Result<PathBuf, Problem> {
        let text = node.text().map(str::trim).filter(|text| !text.is_empty());
        let text = text.ok_or_else(|| self.problem(node, "this must be one path", SHAPE))?;
        Ok(text.replace('\\', "/").into())
    }

    fn problem(&self, node: &Node, message: &str, hint: &str) -> Problem {
        Problem::new(CODE, message, hint).at(node.place(self.file))
    }
}

/// So that one reader serves both notations. A key is given the place of its value.
fn node_of(json: &Json) -> Result<Node, Problem> {
    let Place { line, column, .. } = json.place();
    let value = if json.is_array() {
        Value::List(json.items()?.iter().map(node_of).collect::<Result<_, _>>()?)
    } else if json.is_object() {
        let member =
            |(key, value): (String, Json)| node_of(&value).map(|node| (Node { value: Value::Text(key), ..node }, node));
        Value::Map(json.members()?.into_iter().map(member).collect::<Result<_, _>>()?)
    } else if json.is_null() {
        Value::Null
    } else {
        Value::Text(json.scalar()?)
    };
    Ok(Node { line, column, value })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, text: &str) -> Result<Vec<[PathBuf; 2]>, Problem> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let short = |path: PathBuf| path.strip_prefix(folder.path()).unwrap().to_owned();
        Ok(read_batch(&folder.path().join(name))?.into_iter().map(|it| [it.repository, it.task].map(short)).collect())
    }

    #[test]
    fn every_shape_gives_the_same_list() {
        for (name, text) in [
            ("b.json", r#"[{"repo": "shop", "task": "t/a.json"}, "b.json"]"#),
            (
                "b",
                "\u{feff}{\"tasks\": [\r\n{\"repository\": \"shop\", \"task\": \"t\\\\a.json\"}, {\"task\": \"b.json\"}]}",
            ),
            ("b.yml", "# Nightly\r\n- repo: ./shop\r\n\ttask:\u{a0}t/a.json\r\n- b.json\r\n"),
            ("b.yaml", "formatVersion: 1\ntasks:\n  - {repository: shop, task: t/a.json}\n  - task: b.json"),
        ] {
            let expected = [["shop", "shop/t/a.json"], ["", "b.json"]].map(|paths| paths.map(PathBuf::from));
            assert_eq!(read(name, text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (name, text, said) in [
            ("b.json", "[\n{\"repo\": \"a\"}]", "no `task`"),
            ("b.json", "[\n{\"task\": \"a\" \"repo\": \"b\"}]", "expected comma"),
            ("b.yml", "- task: a\n  repos: b", "unknown key `repos`"),
            ("b.yml", "- repo: a\n  repository: b", "given twice"),
            ("b.yml", "- repo: a\n  task: [b, c]", "one path"),
            ("b.yml", "tasks: []\nformatVersion: 2", "formatVersion"),
        ] {
            let problem = read(name, text).unwrap_err();
            assert!(problem.message.contains(said), "{text}: {problem}");
            assert_eq!((problem.code, problem.place.unwrap().line), (CODE, 2), "{text}");
        }
        assert!(read("b.yml", "```yaml\n- task: a\n```").unwrap_err().hint.contains("Markdown"));
        assert_eq!(read("b.json", "[]").unwrap_err().code, Code::NoTasks);
    }
}
