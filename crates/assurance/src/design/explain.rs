//! `design explain`: why a part of a design is as it is, from its quote to its test.

use serde::Serialize;

use super::Target;
use crate::CommandEnv;
use crate::graph::{Entry, Kind, Relation};
use crate::stream::{Done, Event, Stop};
use crate::upkeep::{Row, find};

const RELATIONS: [Relation; 6] = [
    Relation::ScopedTo,
    Relation::BelongsTo,
    Relation::Exercises,
    Relation::Automates,
    Relation::Verifies,
    Relation::DependsOn,
];

#[derive(Serialize)]
struct Rationale<'a> {
    id: &'a str,
    use_case: Option<String>,
    rationale: &'a str,
    node: Row<'a>,
    /// The nodes that this one was made from.
    made_from: Vec<Row<'a>>,
    /// The nodes that were made from this one.
    leads_to: Vec<Row<'a>>,
}

impl Event for Rationale<'_> {
    const TYPE: &'static str = "explanation";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let mut parts = vec![self.node.card()];
        for (heading, rows) in [("Made from", &self.made_from), ("Leads to", &self.leads_to)] {
            parts.extend((!rows.is_empty()).then(|| format!("\n{heading}")));
            parts.extend(rows.iter().map(Row::card));
        }
        Some(parts.join("\n"))
    }
}

pub fn explain(env: &CommandEnv, reference: &str) -> Result<Done, Stop> {
    let store = env.store()?;
    let (graph, freshness) = (store.graph(), store.freshness(store.graph())?);
    let entry = find(graph, reference)?;
    let row = |it| Row::of(it, graph, &freshness);
    let mut following: Vec<&Entry> =
        RELATIONS.into_iter().flat_map(|relation| graph.linking(&entry.id, relation)).collect();
    let scenarios =
        following.iter().filter(|it| it.node.kind() == Kind::Scenario && entry.node.kind() == Kind::Usecase);
    following.extend(scenarios.flat_map(|it| graph.linking(&it.id, Relation::Automates)).collect::<Vec<_>>());
    following.sort_by_key(|it| it.node.kind());
    env.stream.emit(&Rationale {
        id: &entry.id,
        use_case: Target::owning(graph, entry).map(|it| it.id),
        rationale: &entry.node.rationale,
        node: row(entry),
        made_from: entry.node.edges.iter().filter_map(|edge| graph.get(&edge.to)).map(row).collect(),
        leads_to: following.into_iter().map(row).collect(),
    });
    Ok(Done::complete())
}
