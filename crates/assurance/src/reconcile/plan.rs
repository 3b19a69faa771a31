//! What a reconcile means to do. A stored format: add to it, and rename nothing.
//!
//! A plan keeps no progress. The graph tells which rows are done, so applying one again is harmless.

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, text};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{is_added, suggestion};
use crate::extract;
use crate::graph::{Cid, Entry, Graph, Kind, Node, Trust};
use crate::store::{Store, Version, write_durably};
use crate::stream::Stop;

const FORMAT_VERSION: u32 = 1;
const FOLDER: &str = "plans";
const LARGEST_FILE: u64 = 256 << 20;
const AFRESH: &str = "make a new plan with --from FILE --source-id ID";

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    format_version: u32,
    created_at: Timestamp,
    pub source_id: String,
    /// The version that it was made for.
    pub source_cid: Cid,
    pub is_by_model: bool,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub change: Change,
    /// For an `ADD`, the id that it gets if nothing else is added first.
    #[serde(rename = "ref")]
    pub reference: String,
    pub title: String,
    pub why: String,
    /// The promises that the change removes, and below, those that it adds.
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
pub enum Change {
    Add { node: Node },
    Modify { node: Node },
    Archive { cid: Cid },
}

impl Change {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Add { .. } => "ADD",
            Self::Modify { .. } => "MODIFY",
            Self::Archive { .. } => "ARCHIVE",
        }
    }

    pub fn proposal(&self) -> Option<&Node> {
        match self {
            Self::Add { node } | Self::Modify { node } => Some(node),
            Self::Archive { .. } => None,
        }
    }

    pub fn is_done(&self, graph: &Graph) -> bool {
        match self {
            Self::Add { node } | Self::Modify { node } => is_added(graph, &node.cid()),
            Self::Archive { cid } => graph.get(cid).is_some_and(|it| it.trust == Trust::Archived),
        }
    }

    fn fits(&self, graph: &Graph) -> bool {
        let stands = |cid| graph.get(cid).is_some_and(|it| it.is_current() && it.node.kind() == Kind::Usecase);
        match self {
            Self::Add { node } => node.supersedes.is_none() && extract::counterpart(graph, node).is_none(),
            Self::Modify { node } => node.supersedes.as_ref().is_some_and(stands),
            Self::Archive { cid } => stands(cid),
        }
    }
}

impl Plan {
    pub fn new(source: &Entry, rows: Vec<Row>, is_by_model: bool) -> Self {
        let (source_id, source_cid) = (source.id.clone(), source.cid.clone());
        Self { format_version: FORMAT_VERSION, created_at: Timestamp::now(), source_id, source_cid, is_by_model, rows }
    }

    /// The path of the plan for this version of a source.
    pub fn path(store: &Store, source: &Entry) -> PathBuf {
        store.folder().join(FOLDER).join(format!("{}.json", &source.cid.hex()[..16]))
    }

    pub fn save(&self, path: &Path) -> Result<(), Stop> {
        write_durably(path, format!("{:#}\n", serde_json::json!(self)))
    }

    pub fn read(path: &Path) -> Result<Self, Stop> {
        if !path.exists() {
            return Err(Stop::refusal(Code::PlanMissing, format!("there is no plan {}", path.display()), AFRESH));
        }
        let text = text::read_up_to(LARGEST_FILE, path, "plan")?.text;
        let invalid =
            |error| Stop::refusal(Code::PlanInvalid, format!("{} is not a plan: {error}", path.display()), AFRESH);
        if serde_json::from_str::<Version>(&text).map_err(invalid)?.format_version > FORMAT_VERSION {
            return Err(Stop::refusal(Code::BindingMismatch, "a later release made that plan", "upgrade Elenchos"));
        }
        serde_json::from_str(&text).map_err(invalid)
    }

    /// Finds the newest plan, preferring those that have something left to do.
    pub fn newest(store: &Store, source_id: Option<&str>) -> Result<PathBuf, Stop> {
        let paths = fs::read_dir(store.folder().join(FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
        let plans = paths.filter_map(|path| Some((Self::read(&path).ok()?, path)));
        let is_open = |plan: &Self| plan.open_rows(store.graph()).next().is_some() && plan.check(store).is_ok();
        plans
            .filter(|(plan, _)| source_id.is_none_or(|id| plan.source_id == id))
            .max_by_key(|(plan, _)| (is_open(plan), plan.created_at))
            .map(|(_, path)| path)
            .ok_or_else(|| Stop::refusal(Code::PlanMissing, "there is no plan to apply", AFRESH))
    }

    fn open_rows<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(|row| !row.change.is_done(graph))
    }

    pub fn has_open_proposals(&self, graph: &Graph) -> bool {
        self.open_rows(graph).any(|row| row.change.proposal().is_some())
    }

    /// Whether all that is left of it can be applied. Changes to the store that touch none of its rows do not matter.
    pub fn check(&self, store: &Store) -> Result<(), Stop> {
        let (graph, id) = (store.graph(), &self.source_id);
        let current = graph.current(id).filter(|_| !graph.is_retired(id));
        let outdated = |what: &str| {
            Stop::refusal(Code::StaleBasis, format!("{what} has changed since this plan was made"), AFRESH)
                .then(current.map(|source| suggestion(source.node.title(), id)))
        };
        let source = current.filter(|it| it.cid == self.source_cid).ok_or_else(|| outdated(&format!("`{id}`")))?;
        let document = store.document(source)?;
        let is_quoted = |node: &Node| {
            node.kind() == Kind::Usecase
                && !node.citations.is_empty()
                && node.all_citations().all(|it| it.source_cid == source.cid && document.text.contains(&it.quote))
        };
        for row in self.open_rows(graph) {
            if !row.change.proposal().is_none_or(is_quoted) {
                let message = format!("the plan's {} does not quote `{id}` verbatim", row.reference);
                return Err(Stop::refusal(Code::CiteUnverified, message, AFRESH));
            }
            if !row.change.fits(graph) {
                return Err(outdated(&format!("the use-case `{}`", row.title)));
            }
        }
        Ok(())
    }
}
