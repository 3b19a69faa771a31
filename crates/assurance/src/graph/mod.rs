//! What the records add up to. Everything here is a pure function of them.

mod document;
mod draft;
mod freshness;
mod node;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use document::Document;
pub use draft::Draft;
pub use freshness::{Freshness, Freshnesses};
pub use node::*;
use serde::{Deserialize, Serialize};

/// One version of a node, and how it stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub cid: Cid,
    /// Such as `uc-1`. All versions of a node share it.
    pub id: String,
    pub node: Node,
    pub trust: Trust,
    /// The record that added it.
    pub seq: u64,
    pub is_withdrawn: bool,
    pub is_superseded: bool,
}

impl Entry {
    pub fn is_current(&self) -> bool {
        !self.is_withdrawn && !self.is_superseded
    }

    /// Current, and not archived.
    pub fn is_live(&self) -> bool {
        self.is_current() && self.trust != Trust::Archived
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// In the order in which they were added.
    entries: Vec<Entry>,
    /// Slug to id.
    names: BTreeMap<String, String>,
    retired: BTreeSet<String>,
    extracted: BTreeSet<Cid>,
    #[serde(skip)]
    index: Index,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct Index {
    by_cid: HashMap<Cid, usize>,
    /// By a node's id, the positions of its versions, oldest first.
    versions: HashMap<String, Vec<usize>>,
    /// By a node's id, the entries that have an edge to some version of it.
    linking: HashMap<String, Vec<usize>>,
    /// The greatest number in an id. None is ever used again.
    last_numbers: BTreeMap<Kind, u64>,
}

impl Graph {
    /// Builds the index again, which a graph that was read from the cache lacks.
    pub(crate) fn reindex(&mut self) {
        self.index = Index::default();
        (0..self.entries.len()).for_each(|at| self.index_entry(at));
    }

    fn index_entry(&mut self, at: usize) {
        let (entry, index) = (&self.entries[at], &mut self.index);
        index.by_cid.insert(entry.cid.clone(), at);
        index.versions.entry(entry.id.clone()).or_default().push(at);
        for target in entry.node.edges.iter().filter_map(|edge| index.by_cid.get(&edge.to)) {
            let linking = index.linking.entry(self.entries[*target].id.clone()).or_default();
            linking.extend((linking.last() != Some(&at)).then_some(at));
        }
        let number = entry.id.rsplit_once('-').and_then(|(_, number)| number.parse().ok()).unwrap_or(0);
        let last = index.last_numbers.entry(entry.node.kind()).or_default();
        *last = number.max(*last);
    }

    /// An error says why the change does not fit this graph, which is then as it was.
    pub fn apply(&mut self, seq: u64, op: &Op) -> Result<(), String> {
        match op {
            Op::Add { cid, id, node } => self.add(seq, cid, id, node)?,
            Op::Withdraw { cid } => {
                let at = self.position(cid)?;
                if !self.entries[at].is_current() {
                    return Err(format!("{} has changed since", self.entries[at].id));
                }
                self.entries[at].is_withdrawn = true;
                if let Some(earlier) =
                    self.entries[at].node.supersedes.as_ref().and_then(|cid| self.index.by_cid.get(cid))
                {
                    self.entries[*earlier].is_superseded = false;
                }
            }
            Op::Trust { cid, trust } => {
                let at = self.position(cid)?;
                self.entries[at].trust = *trust;
            }
            Op::Name { cid, slug } => {
                let id = self.entries[self.position(cid)?].id.clone();
                if let Some(owner) = slug.as_deref().and_then(|slug| self.resolve(slug)).filter(|owner| owner.id != id)
                {
                    return Err(format!("that name is {}'s", owner.id));
                }
                self.names.retain(|_, named| *named != id);
                self.names.extend(slug.clone().map(|slug| (slug, id)));
            }
            Op::Retire { source_id, retired: true } => _ = self.retired.insert(source_id.clone()),
            Op::Retire { source_id, retired: false } => _ = self.retired.remove(source_id),
            Op::Extracted { cid, extracted: true } => _ = self.extracted.insert(cid.clone()),
            Op::Extracted { cid, extracted: false } => _ = self.extracted.remove(cid),
        }
        Ok(())
    }

    fn add(&mut self, seq: u64, cid: &Cid, id: &str, node: &Node) -> Result<(), String> {
        let cited = node.citations.iter().map(|citation| &citation.source_cid);
        node.edges.iter().map(|edge| &edge.to).chain(cited).try_for_each(|target| self.position(target).map(drop))?;
        let current = self.current(id);
        if current.map(|entry| &entry.cid) != node.supersedes.as_ref()
            || current.is_some_and(|it| it.node.kind() != node.kind())
        {
            return Err(format!("{id} is not the version that this change was made for"));
        }
        let known = self.index.by_cid.get(cid).copied();
        if let Some(other) = known.map(|at| &self.entries[at]).filter(|it| !it.is_withdrawn || it.id != id) {
            return Err(format!("the same node is there already, as {}", other.id));
        }
        if let Some(earlier) = node.supersedes.as_ref().and_then(|cid| self.index.by_cid.get(cid)) {
            self.entries[*earlier].is_superseded = true;
        }
        match known {
            Some(at) => self.entries[at].is_withdrawn = false,
            None => {
                let (cid, id, node) = (cid.clone(), id.to_owned(), node.clone());
                self.entries.push(Entry {
                    cid,
                    id,
                    node,
                    trust: Trust::Derived,
                    seq,
                    is_withdrawn: false,
                    is_superseded: false,
                });
                self.index_entry(self.entries.len() - 1);
            }
        }
        Ok(())
    }

    fn position(&self, cid: &Cid) -> Result<usize, String> {
        self.index.by_cid.get(cid).copied().ok_or_else(|| format!("there is no node {cid}"))
    }

    /// Every version of everything, withdrawn ones too.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, cid: &Cid) -> Option<&Entry> {
        self.index.by_cid.get(cid).map(|at| &self.entries[*at])
    }

    /// Every version of the node `id`, oldest first.
    pub fn versions(&self, id: &str) -> impl DoubleEndedIterator<Item = &Entry> + use<'_> {
        self.index.versions.get(id).into_iter().flatten().map(|at| &self.entries[*at])
    }

    pub fn current(&self, id: &str) -> Option<&Entry> {
        self.versions(id).rfind(|entry| entry.is_current())
    }

    /// The current version of the node that `cid` is a version of.
    pub fn successor(&self, cid: &Cid) -> Option<&Entry> {
        self.current(&self.get(cid)?.id)
    }

    /// Finds the node that a user names by a cid, an id or a slug.
    pub fn resolve(&self, reference: &str) -> Option<&Entry> {
        let by_cid = || self.get(&Cid::try_from(reference.to_owned()).ok()?);
        self.current(reference).or_else(|| self.current(self.names.get(reference)?)).or_else(by_cid)
    }

    pub fn live(&self, kind: Kind) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.node.kind() == kind && entry.is_live())
    }

    /// The live nodes that have such an edge to any version of `id`.
    pub fn linking<'a>(&'a self, id: &'a str, relation: Relation) -> impl Iterator<Item = &'a Entry> {
        self.linking_current(id, relation).filter(|entry| entry.is_live())
    }

    /// Like [`Self::linking`], but including archived nodes.
    pub fn linking_current<'a>(&'a self, id: &'a str, relation: Relation) -> impl Iterator<Item = &'a Entry> {
        let linking = self.index.linking.get(id).into_iter().flatten().map(|at| &self.entries[*at]);
        linking.filter(move |entry| {
            entry.is_current() && entry.node.linked(relation).any(|to| self.get(to).is_some_and(|it| it.id == id))
        })
    }

    pub fn slug_of(&self, id: &str) -> Option<&str> {
        self.names.iter().find(|(_, named)| *named == id).map(|(slug, _)| slug.as_str())
    }

    pub fn is_retired(&self, source_id: &str) -> bool {
        self.retired.contains(source_id)
    }

    pub fn is_extracted(&self, source: &Cid) -> bool {
        self.extracted.contains(source)
    }

    /// The id that the next new node of this kind gets.
    pub fn next_id(&self, kind: Kind) -> String {
        let last = self.index.last_numbers.get(&kind).copied().unwrap_or(0);
        let ids = (last.saturating_add(1)..).map(|number| format!("{}-{number}", kind.prefix()));
        ids.into_iter()
            .find(|id| !self.index.versions.contains_key(id) && !self.names.contains_key(id))
            .unwrap_or_default()
    }

    /// What would undo `op`, if that were applied to this graph.
    pub fn inverse(&self, op: &Op) -> Option<Op> {
        Some(match op {
            Op::Add { cid, .. } => Op::Withdraw { cid: cid.clone() },
            Op::Withdraw { cid } => {
                self.get(cid).map(|it| Op::Add { cid: cid.clone(), id: it.id.clone(), node: it.node.clone().into() })?
            }
            Op::Trust { cid, .. } => Op::Trust { cid: cid.clone(), trust: self.get(cid)?.trust },
            Op::Name { cid, .. } => {
                Op::Name { cid: cid.clone(), slug: self.slug_of(&self.get(cid)?.id).map(Into::into) }
            }
            Op::Retire { source_id, .. } => {
                Op::Retire { source_id: source_id.clone(), retired: self.is_retired(source_id) }
            }
            Op::Extracted { cid, .. } => Op::Extracted { cid: cid.clone(), extracted: self.is_extracted(cid) },
        })
    }
}
