//! Changes that are not committed yet, with the graph as they would leave it.

use elenchos_base::Code;

use super::{Body, Cid, Graph, Node, Op, Trust};
use crate::stream::Stop;

/// Uncommitted changes. Dropping a draft changes nothing, which is all that `--plan` needs.
pub struct Draft {
    graph: Graph,
    ops: Vec<Op>,
    /// The hash of the record that it builds on.
    pub(crate) basis: String,
    seq: u64,
}

impl Draft {
    pub(crate) fn new(graph: Graph, basis: String, seq: u64) -> Self {
        Self { graph, ops: Vec::new(), basis, seq }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    pub(crate) fn into_parts(self) -> (Graph, Vec<Op>) {
        (self.graph, self.ops)
    }

    pub fn push(&mut self, op: Op) -> Result<(), Stop> {
        let unfit =
            |why| Stop::refusal(Code::StaleBasis, why, "`elenchos context explain` shows what has happened to it");
        self.graph.apply(self.seq, &op).map_err(unfit)?;
        self.ops.push(op);
        Ok(())
    }

    /// The id that `node` has, or would get.
    pub fn id_for(&self, node: &Node) -> String {
        match (node.supersedes.as_ref().and_then(|cid| self.graph.get(cid)), &node.body) {
            (Some(earlier), _) => earlier.id.clone(),
            (None, Body::Source(source)) => source.source_id.clone(),
            (None, _) => {
                self.graph.get(&node.cid()).map_or_else(|| self.graph.next_id(node.kind()), |known| known.id.clone())
            }
        }
    }

    /// Adds a node and returns its cid and id. A node that is there already stays as it is, trust included.
    pub fn add(&mut self, node: Node) -> Result<(Cid, String), Stop> {
        let (cid, id) = (node.cid(), self.id_for(&node));
        if self.graph.get(&cid).is_none_or(|known| known.is_withdrawn) {
            self.push(Op::Add { cid: cid.clone(), id: id.clone(), node: node.into() })?;
        }
        Ok((cid, id))
    }

    pub fn set_trust(&mut self, cid: &Cid, trust: Trust) -> Result<(), Stop> {
        self.push(Op::Trust { cid: cid.clone(), trust })
    }
}
