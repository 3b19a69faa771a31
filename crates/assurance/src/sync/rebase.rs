//! A rebase on disk. Both chains are copied into its folder before the fence goes up, and from those and the answers
//! the store can be made again any number of times, with no location at hand.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Code;
use elenchos_evidence::record_time;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::bindings::{self, Bindings};
use super::decision::{Answer, Decision};
use super::events::{Closing, DecisionEvent, RebaseDone, RebaseStarted};
use super::fault::fault;
use super::location::{Location, record_key};
use super::replay::{Outcome, Replay, Replayed};
use super::survey::Relation;
use super::test_files;
use super::transfer::{Chain, Incoming, PullDone};
use crate::CommandEnv;
use crate::store::{Link, Record, Store, Writer, record_numbers, unwritable, write_durably};
use crate::stream::{Done, Next, Status, Stop};
use crate::upkeep::word;

const MINE: &str = "mine";
const THEIRS: &str = "theirs";

/// An open rebase, as it is stored at [`Store::fence_path`].
#[derive(Serialize, Deserialize)]
pub struct Rebase {
    pub id: String,
    /// The name of the location.
    pub name: String,
    /// The last record that both chains have, and the last of each.
    shared: u64,
    mine: u64,
    theirs: u64,
    answers: BTreeMap<String, Answer>,
}

pub struct Plan {
    mine: Chain,
    backup: Vec<Link>,
    incoming: Vec<Link>,
    pub replayed: Replayed,
}

impl Plan {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.replayed.outcomes.iter().filter(|(_, it)| *it == outcome).count()
    }
}

pub fn rebases_folder(store: &Store) -> PathBuf {
    store.folder().join("sync").join("rebases")
}

fn unusable(why: impl std::fmt::Display) -> Stop {
    crate::store::rebase_pending(format!("the open rebase cannot be read: {why}"))
        .then([Next::new(["context", "sync", "doctor", "--abort"], "shelve it")])
}

fn read_links(folder: &Path, seqs: std::ops::RangeInclusive<u64>) -> Result<Vec<Link>, Stop> {
    let read = |path: PathBuf| {
        let link = fs::read(&path).ok().and_then(|bytes| Link::read(bytes).ok());
        link.ok_or_else(|| unusable(format!("{} is missing or damaged", path.display())))
    };
    seqs.map(|seq| read(folder.join(record_key(seq)))).collect()
}

/// The whole local chain as it was before a rebase.
pub fn backup_of(store: &Store, id: &str) -> Result<Vec<Link>, Stop> {
    let folder = rebases_folder(store).join(id).join(MINE);
    let last = record_numbers(&folder).pop_last();
    read_links(&folder, 1..=last.unwrap_or(1)).map_err(|_| fault(Code::SyncLocalRecordCorrupt, "its backup is damaged"))
}

impl Rebase {
    pub fn open(store: &Store) -> Result<Option<Self>, Stop> {
        bindings::load(&store.fence_path())?.transpose().map_err(unusable)
    }

    pub async fn start(
        env: &CommandEnv<'_>,
        writer: &Writer,
        location: &dyn Location,
        name: &str,
        relation: &Relation,
    ) -> Result<Self, Stop> {
        let (shared, mine, theirs) = (relation.shared, relation.local_seq(), relation.storage_seq());
        for (other, binding) in &Bindings::of(writer)?.by_name {
            if binding.seen.seq > shared && writer.link(binding.seen.seq).is_ok_and(|it| it.hash == binding.seen.hash) {
                return Err(fault(
                    Code::SyncResetImported,
                    format!("a rebase would move records that {other} holds too"),
                ));
            }
        }
        let (links, mut base) = (writer.links(1..=mine)?, Chain::default());
        base.follow(&links[..shared as usize]).map_err(|why| fault(Code::SyncLocalRecordCorrupt, why))?;
        let incoming = Incoming::fetch(location, base, theirs, Some(writer)).await?;
        let blobs = incoming.store_blobs(writer)?;
        let id = format!("rb-{}-{:04x}", record_time().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
        let rebase = Self { id, name: name.into(), shared, mine, theirs, answers: BTreeMap::new() };
        let folder = rebase.folder(writer);
        for (side, links) in [(MINE, &links), (THEIRS, &incoming.links)] {
            let save = |link: &Link| write_durably(&folder.join(side).join(record_key(link.record.seq)), &link.bytes);
            links.iter().try_for_each(save)?;
        }
        let plan = rebase.plan(writer)?;
        bindings::save(&writer.fence_path(), &rebase)?;
        let displaced = test_files::only_in(&plan.mine.graph, &plan.replayed.chain.graph);
        env.stream.emit(&RebaseStarted {
            name,
            rebase_id: &rebase.id,
            from: shared + 1,
            backup_path: folder.display().to_string(),
            moved: (shared + 1..=mine).collect(),
            quarantined_tests: displaced.iter().map(|test| test.path.as_str()).collect(),
        });
        let (name, imported) = (name.into(), theirs - shared);
        env.stream.emit(&PullDone { name, imported, from: shared, to: theirs, blobs, proposals: 0, dir: None });
        Ok(rebase)
    }

    fn folder(&self, store: &Store) -> PathBuf {
        rebases_folder(store).join(&self.id)
    }

    pub fn plan(&self, store: &Store) -> Result<Plan, Stop> {
        if !self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(unusable("its id is not a valid name"));
        }
        let (folder, mut base) = (self.folder(store), Chain::default());
        base.follow(&read_links(&folder.join(MINE), 1..=self.shared)?).map_err(unusable)?;
        let backup = read_links(&folder.join(MINE), self.shared + 1..=self.mine)?;
        let incoming = read_links(&folder.join(THEIRS), self.shared + 1..=self.theirs)?;
        let (mut mine, mut theirs) = (base.clone(), base.clone());
        mine.follow(&backup).and_then(|()| theirs.follow(&incoming)).map_err(unusable)?;
        let read_blob = |cid: &_| store.blob(cid).ok();
        let mut replay = Replay::new([&base, &theirs, &mine], &self.answers, &read_blob);
        backup.iter().try_for_each(|link| replay.record(&link.record)).map_err(unusable)?;
        let replayed = replay.result;
        Ok(Plan { mine, backup, incoming, replayed })
    }

    pub fn event<'a>(&'a self, decision: &'a Decision) -> DecisionEvent<'a> {
        DecisionEvent { rebase_id: &self.id, location: &self.name, decision }
    }

    /// Takes every `ID=ANSWER`, or none. One may bring up the decision that another is for.
    fn take_answers(&mut self, store: &Store, given: &[String]) -> Result<Plan, Stop> {
        let mut left: Vec<_> = given.iter().map(|it| it.split_once('=').unwrap_or((it, ""))).collect();
        loop {
            let (plan, count) = (self.plan(store)?, left.len());
            left.retain(|(id, reply)| {
                let open = plan.replayed.open.iter().find(|decision| decision.decision_id == *id);
                match (self.answers.get(*id), open.and_then(|decision| decision.read(reply))) {
                    (Some(earlier), _) => word(earlier) != *reply,
                    (None, Some(answer)) => self.answers.insert((*id).into(), answer).is_some(),
                    (None, None) => true,
                }
            });
            match left.first() {
                _ if left.len() < count => {}
                None => return Ok(plan),
                Some((id, reply)) => {
                    let hint = "`elenchos context sync status` shows the decisions; pass --answer ID=ANSWER";
                    return Err(Stop::refusal(
                        Code::AnswerUsage,
                        format!("no open decision {id} offers `{reply}`"),
                        hint,
                    ));
                }
            }
        }
    }

    /// Applies the answers and goes on with the rebase. It pauses the command if a decision stays open.
    pub async fn advance(mut self, env: &CommandEnv<'_>, writer: &mut Writer, given: &[String]) -> Result<(), Stop> {
        let mut plan = self.take_answers(writer, given)?;
        bindings::save(&writer.fence_path(), &self)?;
        while let (Some(person), Some(decision)) = (env.person, plan.replayed.open.first()) {
            let prompt = format!("{}\nYour answer, or nothing to decide later:", decision.text());
            let Some(reply) = person.reply(&prompt).await.filter(|reply| !reply.trim().is_empty()) else { break };
            if let Some(answer) = decision.read(&reply) {
                self.answers.insert(decision.decision_id.clone(), answer);
                bindings::save(&writer.fence_path(), &self)?;
                plan = self.plan(writer)?;
            }
        }
        let Some(first) = plan.replayed.open.first() else { return self.land(env, writer, &plan, Closing::Complete) };
        self.land(env, writer, &plan, Closing::Paused)?;
        let offers = first.answers.iter().map(|offer| {
            let answer = format!("{}={}", first.decision_id, word(offer.answer));
            Next::new(["context", "sync", &self.name, "--answer", &answer], offer.consequence)
        });
        Err(Stop::with(Done::new(Status::Paused, 3).then(offers)))
    }

    /// Makes the store what the plan says. Unless that is a pause, the fence comes down, as the last step.
    pub fn land(&self, env: &CommandEnv<'_>, writer: &mut Writer, plan: &Plan, status: Closing) -> Result<(), Stop> {
        let Replayed { chain, links, blobs, outcomes, open, warnings } = &plan.replayed;
        blobs.iter().try_for_each(|bytes| writer.put_blob(bytes).map(drop))?;
        writer.adopt(self.shared, &[&plan.incoming[..], links].concat())?;
        if let Some(last) = plan.incoming.last() {
            Bindings::note_seen(writer, &self.name, &last.head())?;
        }
        if status != Closing::Paused {
            let displaced = test_files::only_in(&plan.mine.graph, &chain.graph);
            test_files::quarantine(writer, &displaced, &self.folder(writer).join("tests"), env.stream)?;
            test_files::bring_back(writer, &plan.mine.graph, &chain.graph, env.stream)?;
            let fence = writer.fence_path();
            fs::rename(&fence, self.folder(writer).join("closed.json")).map_err(|error| unwritable(&fence, error))?;
        }
        warnings.iter().for_each(|warning| env.stream.warn(warning));
        for (link, (seq, outcome)) in plan.backup.iter().zip(outcomes) {
            let Record { verb, note, .. } = &link.record;
            let item = json!({ "rebase_id": self.id, "seq": seq, "intent": verb, "label": note, "outcome": outcome });
            env.stream.signal("sync_rebase_item", item);
        }
        open.iter().filter(|_| status == Closing::Paused).for_each(|it| env.stream.emit(&self.event(it)));
        let abandoned = if status == Closing::Aborted { plan.count(Outcome::Pending) } else { 0 };
        env.stream.emit(&RebaseDone {
            rebase_id: &self.id,
            reapplied: plan.count(Outcome::Reapplied),
            already_present: plan.count(Outcome::AlreadyPresent),
            not_reapplied: plan.count(Outcome::NotReapplied) + abandoned,
            decisions_open: open.len(),
            status,
        });
        Ok(())
    }
}
