//! `context view`: the graph as one page, which has no script and loads nothing.

mod template;

use std::collections::HashMap;
use std::path::Path;

use elenchos_evidence::Redactor;
use serde_json::json;
use template::Html;

use crate::CommandEnv;
use crate::graph::{Entry, Freshness, Graph, Kind, Relation, Trust};
use crate::store::write_durably;
use crate::stream::{Done, Stop};
use crate::upkeep::{Row, word};

const HEADINGS: [(Kind, &str); 6] = [
    (Kind::Source, "Sources"),
    (Kind::Usecase, "Use-cases"),
    (Kind::Ac, "Criteria"),
    (Kind::Scenario, "Scenarios"),
    (Kind::Test, "Tests"),
    (Kind::Gap, "Gaps"),
];

pub async fn view(env: &CommandEnv<'_>, out: Option<&Path>, opens: bool) -> Result<Done, Stop> {
    let store = env.store()?;
    let (graph, seq) = (store.graph(), store.head().seq);
    let freshness = store.freshness(graph)?;
    let current = graph.entries().iter().filter(|entry| entry.is_current());
    let mut rows: Vec<Row> = current.map(|entry| Row::of(entry, graph, &freshness)).collect();
    // An edit does not move a node.
    rows.sort_by_key(|row| (row.kind, row.id.len(), row.id));
    let mut page = Page { inside: HashMap::new(), redactor: env.stream.redactor() };
    rows.iter().for_each(|row| page.inside.entry(use_case_of(graph, row.entry)).or_default().push(row));
    let project = env.project.root.file_name().unwrap_or_default().to_string_lossy();
    let path = out.map_or_else(|| store.folder().join("view.html"), |out| env.cwd.join(out));
    write_durably(&path, page.whole(&project, seq, &rows).into_string())?;
    let shown = path.display().to_string();
    env.stream.result("view", json!({ "path": shown, "seq": seq, "nodes": rows }), shown);
    if opens && let Err(why) = env.launcher.open(&path).await {
        env.stream.warn(format!("the page was not opened: {why}"));
    }
    Ok(Done::complete())
}

/// The id of the use-case that a node is shown in.
fn use_case_of<'a>(graph: &'a Graph, entry: &'a Entry) -> Option<&'a str> {
    let is_upward = |relation| matches!(relation, Relation::ScopedTo | Relation::BelongsTo | Relation::Automates);
    let parent = |entry: &'a Entry| graph.get(&entry.node.edges.iter().find(|edge| is_upward(edge.relation))?.to);
    let owner = std::iter::successors(parent(entry), |it| parent(it)).find(|it| it.node.kind() == Kind::Usecase)?;
    graph.current(&owner.id).filter(|_| entry.node.kind() != Kind::Usecase).map(|it| it.id.as_str())
}

fn is_open(row: &Row) -> bool {
    row.kind != Kind::Source && !matches!(row.trust, Trust::Trusted | Trust::Archived)
}

fn has_drifted(row: &Row) -> bool {
    row.freshness != Freshness::Fresh
}

struct Page<'a> {
    /// By the id of their use-case.
    inside: HashMap<Option<&'a str>, Vec<&'a Row<'a>>>,
    redactor: &'a Redactor,
}

impl Page<'_> {
    fn text(&self, text: &str) -> Html {
        Html::text(&self.redactor.scrub(text))
    }

    fn whole(&self, project: &str, seq: u64, rows: &[Row]) -> Html {
        let count = |test: &dyn Fn(&Row) -> bool| Html::text(&rows.iter().filter(|row| test(row)).count().to_string());
        let counts = HEADINGS.into_iter().map(|(kind, label)| {
            let live = count(&|row| row.kind == kind && row.entry.is_live());
            Html::part("count", &[("count", live), ("label", Html::text(label))])
        });
        let slots = [
            ("project", self.text(project)),
            ("seq", Html::text(&seq.to_string())),
            ("counts", counts.collect()),
            ("open", count(&is_open)),
            ("drift", count(&has_drifted)),
            ("sections", self.by_kind("section", None)),
        ];
        Html::part("page", &slots)
    }

    fn by_kind(&self, part: &str, use_case: Option<&str>) -> Html {
        let rows = self.inside.get(&use_case).map_or(&[][..], Vec::as_slice);
        let present = HEADINGS.into_iter().filter(|(kind, _)| rows.iter().any(|row| row.kind == *kind));
        present
            .map(|(kind, heading)| {
                let nodes = rows.iter().filter(|row| row.kind == kind).map(|row| self.node(row));
                Html::part(part, &[("heading", Html::text(heading)), ("nodes", nodes.collect())])
            })
            .collect()
    }

    fn node(&self, row: &Row) -> Html {
        let link = |id: &str| Html::part("link", &[("id", Html::text(id))]);
        let fact = |label: &str, text| Html::part("fact", &[("label", Html::text(label)), ("text", text)]);
        let details = row.details().into_iter().chain(row.slug.map(|slug| ("name", slug)));
        let edges = row.edges.iter().filter(|edge| !matches!(edge.relation, Relation::ScopedTo | Relation::BelongsTo));
        let facts = (details.map(|(label, text)| fact(label, self.text(text))))
            .chain(edges.map(|edge| fact(&word(edge.relation).replace('_', " "), link(edge.id))));
        let quotes = row.citations.iter().map(|it| {
            let slots =
                [("quote", self.text(it.quote)), ("source", link(it.source_id)), ("anchor", Html::text(it.anchor))];
            Html::part("quote", &slots)
        });
        let badges = match row.kind {
            Kind::Source if has_drifted(row) => vec!["retired".to_owned()],
            Kind::Source => Vec::new(),
            _ => vec![word(row.trust), word(row.freshness)],
        };
        let marks = [is_open(row).then_some("open"), has_drifted(row).then_some("drift")];
        let inside = self.inside.contains_key(&Some(row.id)).then(|| self.by_kind("group", Some(row.id)));
        let slots = [
            ("marks", Html::text(&marks.into_iter().flatten().collect::<Vec<_>>().join(" "))),
            ("id", Html::text(row.id)),
            ("title", self.text(row.title)),
            ("badges", badges.iter().map(|word| Html::part("badge", &[("word", Html::text(word))])).collect()),
            ("facts", facts.collect()),
            ("quotes", quotes.collect()),
            ("inside", inside.map(|groups| Html::part("inside", &[("groups", groups)])).unwrap_or_default()),
        ];
        Html::part("node", &slots)
    }
}
