//! YAML as a small tree that remembers its lines and keeps scalars as they were written: `007` stays `007`.

use std::collections::BTreeMap;
use std::path::Path;

use elenchos_base::text::{MAX_BYTES, straighten_quotes};
use elenchos_base::{Code, Place, Problem};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

const MAX_DEPTH: usize = 32;
/// What a node counts for against the limit on size, beside its text.
const NODE_COST: usize = 16;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub line: usize,
    pub column: usize,
    pub value: Value,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn place(&self, file: &Path) -> Place {
        Place { file: file.into(), line: self.line, column: self.column }
    }
}

/// A list or map whose end has not come yet.
struct Open {
    node: Node,
    children: Vec<Node>,
    anchor: usize,
    size_before: usize,
}

/// Parses lines that start at `first_line` of `file`.
pub(crate) fn parse(lines: &[&str], first_line: usize, file: &Path) -> Result<Node, Problem> {
    let text: String = lines.iter().map(|line| tidy(line) + "\n").collect();
    let invalid = |line: usize, column: usize, cause: &str| {
        let hint = if lines.get(line - first_line).is_some_and(|it| it.starts_with("```")) {
            "remove the backticks; this must be YAML alone, not a Markdown code block"
        } else {
            "write `key: value` lines, indent with spaces, and quote values that hold `:` or `#`"
        };
        Problem::new(Code::TestInvalid, format!("this is not valid YAML: {cause}"), hint).at(Place {
            file: file.into(),
            line,
            column,
        })
    };
    let mut anchors: BTreeMap<usize, (Node, usize)> = BTreeMap::new();
    let mut open: Vec<Open> = Vec::new();
    let mut root = None;
    let mut size = 0;
    for event in Parser::new_from_str(&text) {
        let (event, span) = event.map_err(|error| {
            invalid(
                first_line + error.marker().line().clamp(1, lines.len().max(1)) - 1,
                error.marker().col() + 1,
                &error.info(),
            )
        })?;
        let (line, column) = (first_line + span.start.line().max(1) - 1, span.start.col() + 1);
        let here = |value| Node { line, column, value };
        let size_before = size;
        size += NODE_COST;
        let (node, anchor, size_before) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                size += value.len();
                let is_null = matches!(style, ScalarStyle::Plain { .. }) && matches!(&*value, "" | "~" | "null");
                (here(if is_null { Value::Null } else { Value::Text(value.into_owned()) }), anchor_id, size_before)
            }
            Event::Alias { anchor_id, .. } => {
                let (node, cost) =
                    anchors.get(&anchor_id).ok_or_else(|| invalid(line, column, "an alias holds itself"))?;
                size += cost;
                (node.clone(), 0, size_before)
            }
            Event::SequenceStart { anchor_id: anchor, .. } | Event::MappingStart { anchor_id: anchor, .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(invalid(line, column, "it is nested too deeply"));
                }
                let is_map = matches!(event, Event::MappingStart { .. });
                let node = here(if is_map { Value::Map(Vec::new()) } else { Value::List(Vec::new()) });
                open.push(Open { node, children: Vec::new(), anchor, size_before });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(Open { node, children, anchor, size_before }) => (close(node, children), anchor, size_before),
                None => continue,
            },
            Event::UnresolvedAlias { .. } => return Err(invalid(line, column, "an alias has no anchor")),
            _ => continue,
        };
        if size as u64 > 2 * MAX_BYTES {
            let problem = invalid(line, column, "it grows too large when its aliases are expanded");
            return Err(Problem { hint: "write the values out without aliases".into(), ..problem });
        }
        if anchor > 0 {
            anchors.insert(anchor, (node.clone(), size - size_before));
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if root.is_some() => return Err(invalid(line, column, "it holds a second document")),
            None => root = Some(node),
        }
    }
    Ok(root.unwrap_or(Node { line: first_line, column: 1, value: Value::Null }))
}

fn close(node: Node, children: Vec<Node>) -> Node {
    let mut children = children.into_iter();
    let value = match node.value {
        Value::Map(_) => Value::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect()),
        _ => Value::List(children.collect()),
    };
    Node { value, ..node }
}

/// Fixes what editors and habit do to a line, and YAML would refuse or misread: tabs, curly quotes round a value,
/// and an unquoted `{{name}}`.
fn tidy(line: &str) -> String {
    let content = line.trim_start_matches([' ', '\t']);
    let indent = line[..line.len() - content.len()].replace('\t', "    ");
    let content = content.replacen(":\t", ": ", 1);
    let (key, value) = content.split_at(content.find(": ").or_else(|| content.find("- ")).map_or(0, |at| at + 2));
    let value = value.trim();
    let inside = |open, close| value.strip_prefix(open)?.strip_suffix(close);
    let value = match inside('“', '”').or_else(|| inside('‘', '’')) {
        Some(text) => format!("'{}'", text.replace('\'', "''")),
        None if value.starts_with("{{") => format!("'{}'", value.replace('\'', "''")),
        None if value.starts_with(['[', '{', '“', '‘']) && !value.contains(['"', '\'']) => straighten_quotes(value),
        None => value.to_owned(),
    };
    format!("{indent}{key}{value}")
}
