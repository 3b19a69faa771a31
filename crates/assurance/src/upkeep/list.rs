//! `context list`, and the row that stands for a node wherever one is shown.

use elenchos_base::text::single_spaced;
use serde::Serialize;
use serde_json::{Value, json};

use super::{say, word};
use crate::graph::{Body, Cid, Citation, Entry, Freshness, Freshnesses, Graph, Kind, Relation, Trust};
use crate::stream::{Done, Stop};
use crate::{CommandEnv, Mode};

pub struct Filter {
    pub kind: Option<Kind>,
    /// Only what nobody has reviewed.
    pub inferred: bool,
    /// Only what is stale or orphaned.
    pub stale: bool,
    /// Superseded versions too.
    pub all: bool,
}

#[derive(Serialize)]
pub struct Row<'a> {
    pub id: &'a str,
    pub cid: &'a Cid,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub title: &'a str,
    pub trust: Trust,
    pub freshness: Freshness,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<&'a str>,
    pub seq: u64,
    /// The rest of the node's body.
    #[serde(flatten)]
    fields: Value,
    pub citations: Vec<Quote<'a>>,
    pub edges: Vec<EdgeRow<'a>>,
    #[serde(skip)]
    pub entry: &'a Entry,
}

#[derive(Serialize, PartialEq)]
pub struct Quote<'a> {
    pub source_id: &'a str,
    source_cid: &'a Cid,
    pub anchor: &'a str,
    pub quote: &'a str,
}

#[derive(Serialize)]
pub struct EdgeRow<'a> {
    pub relation: Relation,
    pub id: &'a str,
    cid: &'a Cid,
}

impl<'a> Row<'a> {
    pub fn of(entry: &'a Entry, graph: &'a Graph, freshness: &Freshnesses) -> Self {
        let mut fields = json!(entry.node.body);
        fields.as_object_mut().into_iter().for_each(|it| it.retain(|name, _| name != "type" && name != "title"));
        if let Body::Usecase(use_case) = &entry.node.body {
            fields["criteria"] = use_case.criteria.iter().map(|hint| hint.text.as_str()).collect();
        }
        let mut quotes = Vec::new();
        for Citation { source_id, source_cid, anchor, quote, .. } in entry.node.all_citations() {
            let quote = Quote { source_id, source_cid, anchor, quote };
            quotes.extend((!quotes.contains(&quote)).then_some(quote));
        }
        let edges = entry.node.edges.iter();
        Self {
            id: &entry.id,
            cid: &entry.cid,
            kind: entry.node.kind(),
            title: entry.node.title(),
            trust: entry.trust,
            freshness: freshness.get(&entry.cid),
            slug: graph.slug_of(&entry.id),
            seq: entry.seq,
            fields,
            citations: quotes,
            edges: edges
                .filter_map(|edge| {
                    Some(EdgeRow { relation: edge.relation, id: &graph.get(&edge.to)?.id, cid: &edge.to })
                })
                .collect(),
            entry,
        }
    }

    fn line(&self, id_width: usize) -> String {
        let title = single_spaced(self.title);
        let slug = self.slug.map(|slug| format!(" ({slug})")).unwrap_or_default();
        let trust = if self.kind == Kind::Source { "-".into() } else { word(self.trust) };
        format!("{:id_width$}  {:8}  {trust:8}  {:8}  {title}{slug}", self.id, word(self.kind), word(self.freshness))
    }

    /// What else a person needs in order to judge it, as labels and texts.
    pub fn details(&self) -> Vec<(&'static str, &'a str)> {
        let own: Vec<(&str, &str)> = match &self.entry.node.body {
            Body::Usecase(it) => vec![("description", &it.description), ("value", &it.value)],
            Body::Scenario(it) => vec![("case", &it.case_type), ("intent", &it.intent), ("notes", &it.technique_notes)],
            Body::Test(it) => vec![("file", &it.path)],
            Body::Source(it) => vec![("format", &it.format)],
            Body::Ac(it) => vec![("kind", &it.kind)],
            Body::Gap(it) => vec![("kind", &it.kind)],
        };
        let own = own.into_iter().chain([("risk", risk(&self.fields)), ("why", &*self.entry.node.rationale)]);
        own.filter(|(_, text)| !text.is_empty()).collect()
    }

    /// Describes the node for a person: its line, its details and its quotes.
    pub fn card(&self) -> String {
        let details = self.details().into_iter().map(|(label, text)| format!("  {label}: {text}"));
        let edges = self.edges.iter().map(|edge| format!("  {}: {}", word(edge.relation).replace('_', " "), edge.id));
        let quotes = self
            .citations
            .iter()
            .map(|it| format!("  > {}  ({} {})", it.quote.replace('\n', "\n  > "), it.source_id, it.anchor));
        [self.line(0)].into_iter().chain(details).chain(edges).chain(quotes).collect::<Vec<_>>().join("\n")
    }
}

fn risk(fields: &Value) -> &'static str {
    ["low", "med", "high"].into_iter().find(|risk| fields["risk"] == *risk).unwrap_or_default()
}

pub fn list(env: &CommandEnv, filter: &Filter) -> Result<Done, Stop> {
    let store = env.store()?;
    let (graph, freshness) = (store.graph(), store.freshness(store.graph())?);
    let is_unreviewed = |it: &Entry| it.node.kind() != Kind::Source && matches!(it.trust, Trust::Derived | Trust::Held);
    let entries: Vec<&Entry> = (graph.entries().iter())
        .filter(|it| !it.is_withdrawn && (filter.all || it.is_current()))
        .filter(|it| filter.kind.is_none_or(|kind| it.node.kind() == kind))
        .filter(|it| !filter.inferred || is_unreviewed(it))
        .filter(|it| !filter.stale || matches!(freshness.get(&it.cid), Freshness::Stale | Freshness::Orphaned))
        .collect();
    let id_width = entries.iter().map(|entry| entry.id.chars().count()).max().unwrap_or(0);
    for row in entries.iter().map(|entry| Row::of(entry, graph, &freshness)) {
        match env.mode {
            Some(Mode::Agent) => env.stream.relay(&word(row.kind), json!(row), None),
            _ => env.stream.bare(&row, &row.line(id_width)),
        }
    }
    if entries.is_empty() {
        say(env, "Nothing in the store matches.");
    }
    Ok(Done::complete())
}
