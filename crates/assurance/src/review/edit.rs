//! An edit is a new version, made against the current versions of what the node rests on.

use std::path::Path;

use elenchos_base::{Code, Problem};
use elenchos_contract::{LoadOptions, TestFile};
use serde_json::{Map, Value, json};

use super::misused;
use super::verdict::Verdict;
use crate::graph::{Body, Cid, Draft, Edge, Entry, Graph, Kind, Node, Relation, Test};
use crate::store::Writer;
use crate::stream::Stop;

/// The field that is a node's one line.
pub fn headline_field(kind: Kind) -> &'static str {
    editable(kind)[0]
}

/// The fields that a review may edit. Quotes and digests are only ever taken from files.
fn editable(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Usecase => &["title", "description", "summary", "actors", "value", "risk"],
        Kind::Ac => &["text", "kind", "risk", "expected_answer"],
        Kind::Scenario => &["title", "intent", "case_type", "technique_notes", "parameters"],
        Kind::Gap => &["question", "kind", "risk"],
        Kind::Test | Kind::Source => &["title"],
    }
}

pub fn is_edited_on_disk(root: &Path, node: &Node) -> bool {
    matches!(&node.body, Body::Test(test) if !load(root, test).is_ok_and(|file| file.digest() == test.definition_id))
}

fn load(root: &Path, test: &Test) -> Result<TestFile, Problem> {
    let options = LoadOptions { within: Some(root.to_owned()), ..LoadOptions::default() };
    TestFile::load(&root.join(&test.path), &options).map_err(Problem::first_of)
}

/// Returns the cid of the edited node, which is `entry`'s own if the edit changes nothing.
pub fn apply(root: &Path, writer: &Writer, draft: &mut Draft, entry: &Entry, verdict: &Verdict) -> Result<Cid, Stop> {
    let mut node = entry.node.clone();
    match verdict.edit.as_ref().filter(|fields| !fields.is_empty()) {
        Some(fields) => node.body = with_fields(entry, fields)?,
        None if node.kind() == Kind::Test => {}
        None => return Err(misused(format!("{} is `edited`, and has no `edit`", entry.id), "give the new fields")),
    }
    if node.title().trim().is_empty() {
        let field = headline_field(node.kind());
        return Err(misused(format!("the edit leaves {} with no {field}", entry.id), "give it one"));
    }
    for edge in &mut node.edges {
        edge.to = draft.graph().successor(&edge.to).map_or(&edge.to, |current| &current.cid).clone();
    }
    if let Body::Test(test) = &mut node.body {
        let file = load(root, test)?;
        let verified = verified_by(&file, draft.graph());
        if verified.is_empty() {
            let message = format!("no required step of {} both checks something and names a criterion", test.path);
            return Err(misused(message, "put `@verifies` and the criterion's id in the heading of such a step"));
        }
        let bytes = std::fs::read(&file.path).map_err(|error| {
            Stop::refusal(
                Code::FileUnreadable,
                format!("{} cannot be read: {error}", test.path),
                "check its permissions",
            )
        })?;
        (test.blob, test.definition_id) = (writer.put_blob(&bytes)?, file.digest());
        node.edges.retain(|edge| edge.relation != Relation::Verifies || verified.contains(edge));
        let added: Vec<Edge> = verified.into_iter().filter(|edge| !node.edges.contains(edge)).collect();
        node.edges.extend(added);
    }
    if node == entry.node {
        return Ok(entry.cid.clone());
    }
    Ok(draft.add(Node { supersedes: Some(entry.cid.clone()), ..node })?.0)
}

/// The criteria that the file verifies now, so that a check which was taken out no longer proves one.
fn verified_by(file: &TestFile, graph: &Graph) -> Vec<Edge> {
    let steps = file.checking_steps();
    let named = graph.live(Kind::Ac).filter(|criterion| steps.iter().any(|step| step.names(&criterion.id)));
    named.map(|criterion| Edge { relation: Relation::Verifies, to: criterion.cid.clone() }).collect()
}

fn with_fields(entry: &Entry, fields: &Map<String, Value>) -> Result<Body, Stop> {
    let known = editable(entry.node.kind());
    let refuse =
        |why: String| misused(format!("the edit of {}: {why}", entry.id), format!("it may set {}", known.join(", ")));
    let mut body = json!(entry.node.body);
    // That was read from the earlier words.
    if fields.get("text").is_some_and(|text| *text != body["text"]) {
        body["expected_answer"] = Value::Null;
    }
    for (name, value) in fields {
        if !known.contains(&name.as_str()) {
            return Err(refuse(format!("`{name}` cannot be edited")));
        }
        body[name] = value.clone();
    }
    serde_json::from_value(body).map_err(|error| refuse(error.to_string()))
}
