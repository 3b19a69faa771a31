//! `context aside`: lists what of the sources is no promise, and takes back what a person says is one.

use std::collections::HashSet;

use elenchos_base::Code;
use elenchos_base::text::single_spaced;
use elenchos_evidence::clip;
use serde::Serialize;

use super::account::{asides, completed, use_cases_of};
use super::merge::{Change, merge};
use super::reasons::Reason;
use super::rules::{self, Aside};
use crate::CommandEnv;
use crate::graph::{Body, Document, Kind, Node, Trust};
use crate::store::Store;
use crate::stream::{Done, Event, Next, Stop};

const LONGEST_QUOTE: usize = 100;

#[derive(Serialize)]
pub struct Row {
    id: String,
    source_id: String,
    anchor: String,
    quote: String,
    reason: Reason,
    why: String,
}

impl From<Aside> for Row {
    fn from(Aside { citation, reason }: Aside) -> Self {
        let (id, why) = (citation.key(), reason.to_string());
        Self { id, source_id: citation.source_id, anchor: citation.anchor, quote: citation.quote, reason, why }
    }
}

#[derive(Serialize)]
struct Listing {
    set_aside: Vec<Row>,
}

impl Event for Listing {
    const TYPE: &'static str = "set_aside";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let line = |it: &Row| {
            let quote = clip(&single_spaced(&it.quote), LONGEST_QUOTE).replace('\n', " ");
            format!("{}  {}#{}  {}\n  {quote}", it.id, it.source_id, it.anchor, it.why)
        };
        let lines: Vec<String> = self.set_aside.iter().map(line).collect();
        Some(if lines.is_empty() { "Nothing is set aside.".to_owned() } else { lines.join("\n") })
    }
}

/// The live sources that have been extracted, or the one that is named.
fn documents(store: &Store, wanted: Option<&str>) -> Result<Vec<Document>, Stop> {
    let graph = store.graph();
    let sources =
        graph.live(Kind::Source).filter(|it| !graph.is_retired(&it.id) && wanted.is_none_or(|id| id == it.id));
    let documents: Vec<Document> = sources.map(|source| store.document(source)).collect::<Result<_, _>>()?;
    match wanted.filter(|_| documents.is_empty()) {
        Some(id) => {
            let hint = "`elenchos context list --type source` shows them";
            Err(Stop::refusal(Code::SourceMissing, format!("there is no source `{id}`"), hint))
        }
        None => Ok(documents),
    }
}

fn asides_in(store: &Store, document: &Document) -> Vec<Aside> {
    let use_cases: Vec<&Node> = use_cases_of(store.graph(), &document.source_id).map(|it| &it.node).collect();
    asides(document, use_cases.into_iter())
}

pub fn list(env: &CommandEnv<'_>, source: Option<&str>) -> Result<Done, Stop> {
    let store = env.store()?;
    let set_aside: Vec<Row> =
        documents(&store, source)?.iter().flat_map(|it| asides_in(&store, it)).map(Row::from).collect();
    env.stream.emit(&Listing { set_aside });
    Ok(Done::complete())
}

/// A use-case that gains a promise in this way keeps its approval.
pub fn keep(env: &CommandEnv<'_>, source: Option<&str>, ids: &[String]) -> Result<Done, Stop> {
    let mut writer = env.writer()?;
    let (mut draft, mut open, mut changed) = (writer.draft(), ids.iter().collect::<HashSet<_>>(), Vec::new());
    for document in documents(&writer, source)? {
        let keys = asides_in(&writer, &document).into_iter().map(|aside| aside.citation.key());
        let wanted: HashSet<String> = keys.filter(|key| ids.contains(key)).collect();
        open.retain(|id| !wanted.contains(*id));
        let mut additions = rules::extract(&document, &wanted).use_cases;
        for node in &mut additions {
            if let Body::Usecase(use_case) = &mut node.body {
                use_case.criteria.retain(|hint| wanted.contains(&hint.citation.key()));
            }
        }
        let live = use_cases_of(writer.graph(), &document.source_id).filter(|entry| entry.is_live());
        let nodes = completed(live.map(|entry| Node { supersedes: None, ..entry.node.clone() }).collect(), additions);
        for merged in merge(&mut draft, nodes)?.into_iter().filter(|it| it.change != Change::Unchanged) {
            let was_trusted = writer.graph().current(&merged.id).is_some_and(|it| it.trust == Trust::Trusted);
            if was_trusted {
                draft.set_trust(&merged.cid, Trust::Trusted)?;
            }
            changed.push((merged.id, was_trusted));
        }
    }
    if let Some(id) = open.into_iter().min() {
        let message = format!("nothing that is set aside has the id `{id}`");
        return Err(Stop::refusal(Code::StructuredTargetUnknown, message, "`elenchos context aside` shows the ids"));
    }
    writer.commit(draft, "aside", &format!("kept {}", ids.join(", ")))?;
    let use_cases: Vec<&str> = changed.iter().map(|(id, _)| id.as_str()).collect();
    let text = format!("kept in {}", use_cases.join(", "));
    env.stream.result("kept", serde_json::json!({ "ids": ids, "use_cases": use_cases }), text);
    Ok(Done::complete().then(changed.iter().map(|(id, is_trusted)| match is_trusted {
        true => Next::new(["design", "tests", "--use-case", id, "--force"], "make a criterion of it"),
        false => Next::new(["context", "review", "--approve", id], "once a person has read it"),
    })))
}
