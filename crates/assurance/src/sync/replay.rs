//! Replays one side's records on top of the other's. It writes nothing, and the same answers give the same records, so
//! a rebase that was killed or paused simply starts again.
//!
//! An edit that loses is added and at once withdrawn. It stays in the history, and what was built on it lands as stale.

use std::collections::BTreeMap;

use elenchos_base::sha256_hex;
use elenchos_contract::TEST_SUFFIX;

use super::decision::{Answer, Conflict, Decision};
use super::renumber::Moves;
use super::transfer::Chain;
use crate::graph::{Body, Cid, Entry, Graph, Kind, Node, Op, Trust};
use crate::store::{Link, Record};
use crate::upkeep::word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    AlreadyPresent,
    Reapplied,
    /// All or part of the record was left out.
    NotReapplied,
    /// Until its decision is answered, it stands as for `keep-theirs`.
    Pending,
}

pub struct Replay<'a> {
    base: &'a Graph,
    theirs: &'a Graph,
    mine: &'a Graph,
    answers: &'a BTreeMap<String, Answer>,
    read_blob: &'a dyn Fn(&Cid) -> Option<Vec<u8>>,
    /// The old number of the record that is being replayed, and its ops so far.
    seq: u64,
    ops: Vec<Op>,
    moves: Moves,
    pub result: Replayed,
}

#[derive(Default)]
pub struct Replayed {
    pub chain: Chain,
    pub links: Vec<Link>,
    /// Test files that were rewritten.
    pub blobs: Vec<Vec<u8>>,
    pub outcomes: Vec<(u64, Outcome)>,
    pub open: Vec<Decision>,
    /// Changes that fit nowhere.
    pub warnings: Vec<String>,
}

fn described(node: &Node) -> String {
    match &node.body {
        Body::Source(source) => format!("{} ({})", source.location, &source.blob.hex()[..12]),
        _ => node.title().into(),
    }
}

fn says_the_same(one: &Node, other: &Node) -> bool {
    match (&one.body, &other.body) {
        (Body::Source(one), Body::Source(other)) => (&one.blob, &one.text) == (&other.blob, &other.text),
        _ => (&one.body, &one.citations, &one.edges) == (&other.body, &other.citations, &other.edges),
    }
}

impl<'a> Replay<'a> {
    pub fn new(
        [base, theirs, mine]: [&'a Chain; 3],
        answers: &'a BTreeMap<String, Answer>,
        read_blob: &'a dyn Fn(&Cid) -> Option<Vec<u8>>,
    ) -> Self {
        let result = Replayed { chain: theirs.clone(), ..Replayed::default() };
        let (base, theirs, mine) = (&base.graph, &theirs.graph, &mine.graph);
        Self { base, theirs, mine, answers, read_blob, seq: 0, ops: Vec::new(), moves: Moves::default(), result }
    }

    pub fn record(&mut self, record: &Record) -> serde_json::Result<()> {
        self.seq = record.seq;
        let mut outcome = Outcome::AlreadyPresent;
        for op in &record.ops {
            outcome = outcome.max(self.op(op).unwrap_or_else(|why| {
                self.result.warnings.push(format!("a change of record {} stays in the backup: {why}", record.seq));
                Outcome::NotReapplied
            }));
        }
        self.result.outcomes.push((record.seq, outcome));
        if !self.ops.is_empty() {
            let (head, ops) = (&mut self.result.chain.head, std::mem::take(&mut self.ops));
            let link = Link::seal(Record { seq: head.seq + 1, previous: head.hash.clone(), ops, ..record.clone() })?;
            *head = link.head();
            self.result.links.push(link);
        }
        Ok(())
    }

    fn graph(&self) -> &Graph {
        &self.result.chain.graph
    }

    fn entry(&self, cid: &Cid) -> Result<Entry, String> {
        self.graph().get(&self.moves.cid(cid)).cloned().ok_or_else(|| format!("there is no node {cid}"))
    }

    fn push(&mut self, op: Op) -> Result<Outcome, String> {
        let Chain { head, graph } = &mut self.result.chain;
        graph.apply(head.seq + 1, &op)?;
        self.ops.push(op);
        Ok(Outcome::Reapplied)
    }

    /// The answer that takes my side, or else what becomes of the change. One answer covers a node's whole conflict.
    fn decide(&mut self, kind: Conflict, entry: &Entry, mine: String, theirs: String) -> Result<Answer, Outcome> {
        let decision = Decision::new(kind, entry, self.seq, mine, theirs);
        match self.answers.get(&decision.decision_id) {
            Some(Answer::KeepTheirs) => Err(Outcome::NotReapplied),
            Some(answer) => Ok(*answer),
            None => {
                match self.result.open.iter_mut().find(|open| open.decision_id == decision.decision_id) {
                    Some(open) => open.mine = decision.mine,
                    None => self.result.open.push(decision),
                }
                Err(Outcome::Pending)
            }
        }
    }

    fn op(&mut self, op: &Op) -> Result<Outcome, String> {
        match op {
            Op::Add { cid, id, node } => self.add(cid, id, node),
            Op::Withdraw { cid } => match self.entry(cid)? {
                entry if entry.is_withdrawn => Ok(Outcome::AlreadyPresent),
                entry if entry.is_superseded => self.reject_edited(&entry, Trust::Archived),
                entry => self.push(Op::Withdraw { cid: entry.cid }),
            },
            Op::Trust { cid, trust } => self.trust(&self.entry(cid)?, *trust),
            Op::Name { cid, slug } => self.name(&self.entry(cid)?, slug.as_deref()),
            Op::Retire { source_id, retired } if self.graph().is_retired(source_id) == *retired => {
                Ok(Outcome::AlreadyPresent)
            }
            Op::Retire { .. } => self.push(op.clone()),
            Op::Extracted { cid, extracted } => match self.moves.cid(cid) {
                cid if self.graph().is_extracted(&cid) == *extracted => Ok(Outcome::AlreadyPresent),
                cid => self.push(Op::Extracted { cid, extracted: *extracted }),
            },
        }
    }

    /// How the other side reviewed this version, if it did.
    fn their_verdict(&self, cid: &Cid) -> Option<Trust> {
        let trust = self.theirs.get(cid)?.trust;
        let is_new = self.base.get(cid).is_none_or(|entry| entry.trust != trust);
        (is_new && !matches!(trust, Trust::Derived | Trust::Held)).then_some(trust)
    }

    fn trust(&mut self, entry: &Entry, trust: Trust) -> Result<Outcome, String> {
        let my_last = self.mine.get(&entry.cid).map_or(trust, |it| it.trust);
        match self.their_verdict(&entry.cid) {
            _ if entry.trust == trust => return Ok(Outcome::AlreadyPresent),
            _ if trust.is_rejected() && entry.is_superseded => return self.reject_edited(entry, trust),
            None => {}
            Some(Trust::PendingArchive) if trust == Trust::Archived => {}
            Some(Trust::Archived) if trust == Trust::PendingArchive => return Ok(Outcome::AlreadyPresent),
            Some(verdict) if trust == Trust::Held || verdict == my_last => return Ok(Outcome::AlreadyPresent),
            Some(verdict) => {
                if let Err(outcome) = self.decide(Conflict::Review, entry, word(trust), word(verdict)) {
                    return Ok(outcome);
                }
            }
        }
        self.push(Op::Trust { cid: entry.cid.clone(), trust })
    }

    fn reject_edited(&mut self, entry: &Entry, trust: Trust) -> Result<Outcome, String> {
        let edit = self.graph().current(&entry.id).cloned().ok_or("its node is gone")?;
        if self.mine.get(&entry.cid).is_some_and(|it| it.is_superseded) {
            return self.push(Op::Trust { cid: entry.cid.clone(), trust });
        }
        match self.decide(Conflict::Review, entry, word(trust), format!("edited: {}", described(&edit.node))) {
            Ok(_) => self.push(Op::Trust { cid: edit.cid, trust }),
            Err(outcome) => Ok(outcome),
        }
    }

    fn name(&mut self, entry: &Entry, slug: Option<&str>) -> Result<Outcome, String> {
        if self.graph().slug_of(&entry.id) == slug {
            return Ok(Outcome::AlreadyPresent);
        }
        let owner = slug.and_then(|slug| self.graph().resolve(slug)).filter(|owner| owner.id != entry.id).cloned();
        let their_slug = self.theirs.slug_of(&entry.id).filter(|it| self.base.slug_of(&entry.id) != Some(it));
        let theirs = owner.as_ref().map(|owner| format!("that is the name of {}", owner.id));
        if let Some(theirs) = theirs.or(their_slug.map(Into::into))
            && let Err(outcome) = self.decide(Conflict::Name, entry, slug.unwrap_or("no name").into(), theirs)
        {
            return Ok(outcome);
        }
        if let Some(owner) = owner.filter(|owner| self.graph().slug_of(&owner.id) == slug) {
            self.push(Op::Name { cid: owner.cid, slug: None })?;
        }
        self.push(Op::Name { cid: entry.cid.clone(), slug: slug.map(Into::into) })
    }

    /// `old` as it has to be under `id` in the new chain, with its cid.
    fn recast(
        &mut self,
        (old_cid, old_id, old): (&Cid, &str, &Node),
        id: &str,
        supersedes: Option<Cid>,
    ) -> (Cid, Node) {
        let mut node = Node { supersedes, ..self.moves.node(old) };
        if let Body::Test(test) = &mut node.body {
            let text = (self.read_blob)(&test.blob).and_then(|bytes| String::from_utf8(bytes).ok());
            let rewritten = text.map(|text| self.moves.test_file(&text, (old_id, id)));
            if let Some(text) = rewritten.filter(|text| Cid::of(text) != test.blob) {
                // The digest of a test file that imports nothing.
                (test.blob, test.definition_id) = (Cid::of(&text), sha256_hex(sha256_hex(&text) + "\n"));
                self.result.blobs.push(text.into());
            }
            let has_path = |it: &Entry| matches!(&it.node.body, Body::Test(other) if other.path == test.path);
            if self.theirs.live(Kind::Test).any(|other| other.id != id && has_path(other)) {
                test.path = format!("{}-{id}{TEST_SUFFIX}", test.path.trim_end_matches(TEST_SUFFIX));
            }
        }
        (if node == *old { old_cid.clone() } else { node.cid() }, node)
    }

    fn id_for(&self, old_cid: &Cid, old_id: &str, node: &Node) -> String {
        let graph = self.graph();
        let twin = || {
            let is_twin = |it: &&Entry| it.node.edges == node.edges && it.node.title() == node.title();
            let tests = (node.kind() == Kind::Test).then(|| self.theirs.live(Kind::Test));
            tests?.filter(|it| self.base.get(&it.cid).is_none()).find(is_twin)
        };
        let known = node.supersedes.as_ref().and_then(|cid| graph.get(cid));
        match known.or_else(|| graph.get(&self.moves.cid(old_cid))).or_else(|| graph.get(&node.cid())).or_else(twin) {
            Some(known) => known.id.clone(),
            None if node.kind() == Kind::Source => old_id.into(),
            None if graph.versions(old_id).next().is_none() && graph.resolve(old_id).is_none() => old_id.into(),
            None => graph.next_id(node.kind()),
        }
    }

    fn add(&mut self, old_cid: &Cid, old_id: &str, old: &Node) -> Result<Outcome, String> {
        let (moved, old) = (self.moves.node(old), (old_cid, old_id, old));
        let mut id = self.id_for(old_cid, old_id, &moved);
        let (mut cid, mut node) = self.recast(old, &id, moved.supersedes);
        let current = self.graph().current(&id).cloned();
        let same = self.graph().get(&cid).filter(|known| !known.is_withdrawn);
        let is_overtaken = current.as_ref().map(|entry| &entry.cid) != node.supersedes.as_ref();
        if let Some(same) = same.or(current.as_ref().filter(|it| is_overtaken && says_the_same(&it.node, &node))) {
            let cid = same.cid.clone();
            self.note(old, cid, id);
            return Ok(Outcome::AlreadyPresent);
        }
        let is_rejected = current.as_ref().and_then(|it| self.their_verdict(&it.cid)).is_some_and(Trust::is_rejected);
        let mut lost = None;
        if is_overtaken || is_rejected {
            let theirs = match &current {
                Some(entry) if is_overtaken => described(&entry.node),
                Some(entry) => word(entry.trust),
                None => "reverted".into(),
            };
            let subject =
                current.as_ref().or(self.graph().versions(&id).next_back()).ok_or("its node is gone")?.clone();
            let kind = if node.kind() == Kind::Source { Conflict::Source } else { Conflict::Edit };
            let mut supersedes = current.map(|entry| entry.cid);
            match self.decide(kind, &subject, described(&node), theirs) {
                Ok(Answer::ApplyMineAsNew) => (id, supersedes) = (self.graph().next_id(node.kind()), None),
                answer => lost = answer.err(),
            }
            (cid, node) = self.recast(old, &id, supersedes);
        }
        self.push(Op::Add { cid: cid.clone(), id: id.clone(), node: node.into() })?;
        if lost.is_some() {
            self.push(Op::Withdraw { cid: cid.clone() })?;
        }
        self.note(old, cid, id);
        Ok(lost.unwrap_or(Outcome::Reapplied))
    }

    fn note(&mut self, (old_cid, old_id, _): (&Cid, &str, &Node), cid: Cid, id: String) {
        self.moves.cids.insert(old_cid.clone(), cid);
        if old_id != id {
            self.moves.ids.insert(old_id.into(), id);
        }
    }
}
