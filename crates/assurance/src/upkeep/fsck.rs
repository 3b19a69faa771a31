//! `context fsck`: reads everything, trusts no cache, changes nothing, and goes on past damage.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Serialize;

use crate::CommandEnv;
use crate::graph::{Body, Cid, Graph, Node, Op};
use crate::store::{Head, Link, Store, Unreadable, record_numbers};
use crate::stream::{Done, Event, Next, Status, Stop};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Chain,
    Cid,
    Blob,
    Quote,
    Cache,
}

#[derive(Serialize)]
struct Damage {
    kind: Part,
    message: String,
}

#[derive(Default, Serialize)]
struct Report {
    ok: bool,
    records: u64,
    nodes: usize,
    blobs: usize,
    quotes: usize,
    damage: Vec<Damage>,
}

impl Event for Report {
    const TYPE: &'static str = "fsck";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let Self { records, nodes, blobs, quotes, .. } = self;
        let verdict = if self.ok { "whole" } else { "damaged" };
        let summary = format!(
            "The store is {verdict}. Records: {records}, nodes: {nodes}, snapshots: {blobs}, quotes: {quotes}."
        );
        let lines = self.damage.iter().map(|it| format!("{}: {}", super::word(it.kind), it.message));
        Some(lines.chain([summary]).collect::<Vec<_>>().join("\n"))
    }
}

/// Each node that a readable record adds, with its id.
type Nodes = BTreeMap<Cid, (String, Node)>;

pub fn fsck(env: &CommandEnv) -> Result<Done, Stop> {
    let store = Store::unread(&env.project.root)?;
    let mut report = Report::default();
    let nodes = report.check_chain(&store)?;
    report.check_contents(&store, &nodes);
    report.ok = report.damage.is_empty();
    env.stream.emit(&report);
    let is_cache_alone = report.damage.iter().all(|damage| damage.kind == Part::Cache);
    let rebuild = is_cache_alone.then(|| Next::new(["context", "rebuild"], "make the cache again from the records"));
    Ok(if report.ok { Done::complete() } else { Done::new(Status::Error, 1).then(rebuild) })
}

impl Report {
    fn note(&mut self, kind: Part, message: String) {
        self.damage.push(Damage { kind, message });
    }

    fn check_chain(&mut self, store: &Store) -> Result<Nodes, Stop> {
        // Before the records are listed: a writer saves it after them.
        let (has_cache, cached) = (store.cache_path().exists(), store.cached());
        if has_cache && cached.is_none() {
            self.note(Part::Cache, "the cache cannot be read".into());
        }
        // After damage there is no graph to hold later records against, and after a hole no hash.
        let (mut graph, mut previous) = (Some(Graph::default()), Some(String::new()));
        let (mut nodes, mut last) = (Nodes::new(), 0);
        for seq in record_numbers(store.folder()) {
            if seq > last + 1 {
                self.note_missing(last + 1, seq - 1);
                (graph, previous) = (None, None);
            }
            (last, self.records) = (seq, self.records + 1);
            let Some(Link { record, hash, .. }) = self.read(store, seq)? else {
                (graph, previous) = (None, None);
                continue;
            };
            if record.seq != seq || previous.is_some_and(|previous| previous != record.previous) {
                self.note(Part::Chain, format!("record {seq} does not follow from the one before"));
                graph = None;
            }
            if let Some(Err(why)) =
                graph.as_mut().map(|graph| record.ops.iter().try_for_each(|op| graph.apply(seq, op)))
            {
                self.note(Part::Chain, format!("record {seq} does not fit: {why}"));
                graph = None;
            }
            if let Some((head, cached)) = cached.as_ref().filter(|(head, _)| head.seq == seq)
                && (head.hash != hash || graph.as_ref().is_some_and(|graph| graph != cached))
            {
                self.note(Part::Cache, format!("the cache is not what the records up to {seq} add up to"));
            }
            previous = Some(hash);
            for op in record.ops {
                if let Op::Add { cid, id, node } = op {
                    if node.cid() != cid {
                        self.note(Part::Cid, format!("{id} in record {seq} does not match its cid"));
                    }
                    nodes.insert(cid, (id, *node));
                }
            }
        }
        // Only the cache knows that the chain was once longer.
        if let Some((Head { seq, .. }, _)) = cached.filter(|(head, _)| head.seq > last) {
            self.note_missing(last + 1, seq);
        }
        Ok(nodes)
    }

    fn note_missing(&mut self, first: u64, last: u64) {
        let which = if first == last { format!("record {first} is") } else { format!("records {first} to {last} are") };
        self.note(Part::Chain, format!("{which} missing"));
    }

    fn read(&mut self, store: &Store, seq: u64) -> Result<Option<Link>, Stop> {
        let why = match fs::read(store.record_path(seq)).map(Link::read) {
            Ok(Ok(link)) => return Ok(Some(link)),
            Ok(Err(Unreadable::TooNew)) => return store.link(seq).map(Some),
            Ok(Err(Unreadable::Damaged(why))) => why,
            Err(error) => format!("cannot be read: {error}"),
        };
        self.note(Part::Chain, format!("record {seq} {why}"));
        Ok(None)
    }

    fn check_contents(&mut self, store: &Store, nodes: &Nodes) {
        let (mut blobs, mut texts) = (BTreeSet::new(), BTreeMap::new());
        for (cid, (id, node)) in nodes {
            for blob in node.blobs().into_iter().filter(|blob| blobs.insert(*blob)) {
                if let Some(problem) = store.blob(blob).err().and_then(|stop| stop.problem) {
                    self.note(Part::Blob, format!("{} ({id})", problem.message));
                }
            }
            if let Body::Source(source) = &node.body {
                texts.insert(cid, store.blob(&source.text).ok().map(|it| String::from_utf8_lossy(&it).into_owned()));
            }
        }
        for (id, node) in nodes.values() {
            for citation in node.all_citations() {
                self.quotes += 1;
                let is_false = match texts.get(&citation.source_cid) {
                    Some(text) => text.as_ref().is_some_and(|text| !text.contains(&citation.quote)),
                    None => nodes.contains_key(&citation.source_cid),
                };
                if is_false {
                    self.note(
                        Part::Quote,
                        format!("{id} quotes `{}`, which is not in {}", citation.quote, citation.source_id),
                    );
                }
            }
        }
        (self.nodes, self.blobs) = (nodes.len(), blobs.len());
    }
}
