//! One extraction, from its first source to its end or its pause. Each source is a record of its own.

use std::collections::HashSet;

use elenchos_base::Code;
use serde_json::json;

use super::events::*;
use super::merge::{Change, Merged, merge};
use super::model::{self, Brief};
use super::{Job, account, with_rules};
use crate::CommandEnv;
use crate::graph::{Body, Document, Graph, Kind, Node, Op, Trust};
use crate::questions::{Question, Session};
use crate::store::Writer;
use crate::stream::{Done, Error, Next, Status, Stop, Warning};

/// The most rounds of questions about one source. After them the model has to propose.
const MOST_ROUNDS: usize = 3;

pub struct Run<'a> {
    pub env: &'a CommandEnv<'a>,
    pub writer: Writer,
    pub job: Job,
    pub session: Session,
    pub is_resumed: bool,
}

impl Run<'_> {
    pub async fn finish(mut self) -> Result<Done, Stop> {
        let stream = self.env.stream;
        let (sources, skipped) = self.corpus()?;
        self.job.require_one_to_hold(sources.len())?;
        stream.signal("run_start", json!({ "mode": self.env.require_mode()? }));
        let skipped_ids: Vec<&String> = skipped.iter().map(|it| &it.source_id).collect();
        stream.signal("corpus", json!({ "sources": sources, "skipped": skipped_ids }));
        skipped.iter().for_each(|skipped| stream.emit(skipped));
        for (at, source) in sources.iter().enumerate() {
            // Rules never wait, so Ctrl-C gets its turn here.
            tokio::task::yield_now().await;
            self.job.sources = sources[at..].iter().map(|it| it.source_id.clone()).collect();
            let resumed = self.is_resumed && at == 0;
            let (id, index, total) = (&source.source_id, at + 1, sources.len());
            let payload = json!({ "source_id": id, "index": index, "total": total, "resumed": resumed });
            stream.progress("source_start", payload, format!("extracting {id} ({index} of {total})"));
            match self.extract(source).await {
                Ok(()) => {}
                Err(Stop { problem: Some(problem), done }) if done.status == Status::Error => {
                    stream.emit(&Error::from(*problem));
                    self.job.has_failed = true;
                }
                Err(stop) => return Err(stop),
            }
            (self.job.asked_about, self.job.questions, self.job.rounds) = (None, Vec::new(), 0);
        }
        self.job.sources.clear();
        self.end()
    }

    fn corpus(&self) -> Result<(Vec<Version>, Vec<SourceSkipped>), Stop> {
        let (graph, mut seen) = (self.writer.graph(), HashSet::new());
        let (mut sources, mut skipped) = (Vec::new(), Vec::new());
        for name in &self.job.sources {
            let source = graph.resolve(name).filter(|it| it.node.kind() == Kind::Source && it.is_current());
            let source = source.ok_or_else(|| {
                let hint = "`elenchos context list --type source` shows them";
                Stop::refusal(Code::SourceMissing, format!("there is no source `{name}`"), hint)
            })?;
            let source_id = source.id.clone();
            if !seen.insert(&source.id) {
                continue;
            } else if graph.is_retired(&source_id) {
                skipped.push(SourceSkipped { source_id, reason: "retired" });
            } else if graph.is_extracted(&source.cid) && !self.job.force {
                skipped.push(SourceSkipped { source_id, reason: "already extracted" });
            } else {
                sources.push(Version { source_id, cid: source.cid.clone() });
            }
        }
        if let Some(asked_about) = &self.job.asked_about
            && graph.successor(asked_about).is_none_or(|current| current.cid != *asked_about)
        {
            let message = "the source has changed since these questions were asked";
            return Err(Stop::refusal(Code::StaleBasis, message, "start a new extraction, without --resume"));
        }
        Ok((sources, skipped))
    }

    async fn extract(&mut self, source: &Version) -> Result<(), Stop> {
        let documents = [&source.cid].into_iter().chain(&self.job.references);
        let documents = documents.filter_map(|cid| self.writer.graph().get(cid)).map(|it| self.writer.document(it));
        let documents: Vec<Document> = documents.collect::<Result<_, _>>()?;
        let Some((document, references)) = documents.split_first() else { return Ok(()) };
        let proposed = with_rules(self.ask_model(document, references).await?, self.writer.graph(), document);
        let set_aside = account::asides(document, proposed.iter()).len();
        if proposed.is_empty() {
            let message = format!(
                "found no use-case in `{}`; `elenchos context aside` says why its text was set aside",
                source.source_id
            );
            self.env.stream.emit(&Warning { message, code: Some(Code::ZeroUseCases) });
        }
        self.commit(source, proposed, set_aside)
    }

    async fn ask_model(&mut self, document: &Document, references: &[Document]) -> Result<Option<Vec<Node>>, Stop> {
        let Some(model) = self.env.model else { return Ok(None) };
        self.job.asked_about = Some(document.cid.clone());
        loop {
            self.session.state = json!(self.job);
            let answers = self.session.settle(self.env, &self.writer, &self.job.questions).await?;
            let answered = self.job.questions.iter().zip(answers).map(|(question, answer)| question.with(answer));
            let notes = answered.chain(self.session.messages.iter().cloned()).collect();
            let brief = Brief { may_ask: self.job.rounds < MOST_ROUNDS, notes, references };
            let proposal = model::propose(self.env, model, document, &brief).await?;
            if proposal.questions.is_empty() {
                return Ok(Some(proposal.use_cases));
            }
            self.job.rounds += 1;
            for question in proposal.questions {
                self.job.questions_asked += 1;
                self.job.questions.push(Question { id: format!("q-{}", self.job.questions_asked), ..question });
            }
        }
    }

    fn commit(
        &mut self,
        Version { source_id, cid }: &Version,
        proposed: Vec<Node>,
        set_aside: usize,
    ) -> Result<(), Stop> {
        let (stream, mut draft) = (self.env.stream, self.writer.draft());
        let merged = merge(&mut draft, proposed)?;
        let rows: Vec<Row> = merged.into_iter().filter_map(|it| row(draft.graph(), it)).collect();
        if self.job.plan {
            let text = listing(format!("use-cases of {source_id}, not committed:"), &rows, set_aside);
            stream.result("plan", json!({ "source_id": source_id, "use_cases": rows, "set_aside": set_aside }), text);
            return Ok(());
        }
        let left = left_behind(draft.graph(), source_id, &rows);
        let (unchanged, minted): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|it| it.change == Change::Unchanged);
        let held = if self.job.hold { &minted[..] } else { &[] };
        held.iter().try_for_each(|row| draft.set_trust(&row.cid, Trust::Held))?;
        if !draft.graph().is_extracted(cid) {
            draft.push(Op::Extracted { cid: cid.clone(), extracted: true })?;
        }
        self.writer.commit(draft, "extract", source_id)?;
        let targets: Vec<&str> =
            minted.iter().filter(|it| it.change == Change::Superseded).map(|it| it.logical_id.as_str()).collect();
        stream.emit(&Commit {
            source_id,
            derived: minted.len() - held.len(),
            held: held.len(),
            superseded: targets.len(),
            unchanged: unchanged.len(),
            set_aside,
            minted: &minted,
            proposal_id: &format!("record-{}", self.writer.head().seq),
        });
        if !held.is_empty() {
            self.job.held.extend(held.iter().map(|row| row.cid.clone()));
            stream.signal("held", json!({ "source_id": source_id, "count": held.len(), "reason": "--trust hold" }));
            if !targets.is_empty() {
                stream.signal("update_held", json!({ "count": targets.len(), "targets": targets }));
            }
        }
        if !left.is_empty() {
            let ids = left.join(", ");
            stream
                .warn(format!("`{source_id}` no longer yields {ids}; `elenchos maintain reconcile` can archive that"));
        }
        Ok(())
    }

    fn end(mut self) -> Result<Done, Stop> {
        let graph = self.writer.graph();
        let review = Next::new(["context", "review"], "approve or reject the use-cases");
        let held =
            self.job.held.iter().filter_map(|cid| graph.successor(cid)).filter(|it| it.trust == Trust::Held).count();
        if held > 0 {
            (self.session.state, self.session.pending_questions) = (json!(self.job), Vec::new());
            self.session.save(&self.writer)?;
            let resume = Next { why: "finish, once they are reviewed".into(), ..self.session.resumption() };
            let payload = json!({ "sid": self.session.sid, "resume": resume.cmd, "held": held });
            self.env.stream.progress("session_paused", payload, format!("{held} held for review"));
            return Ok(Done::new(Status::Paused, 3).then([review, resume]));
        }
        if self.job.has_failed {
            self.session.discard(&self.writer);
            let again = Next::new(["context", "extract", "--mode", "agent"], "try the sources that failed again");
            return Ok(Done::new(Status::Error, 1).then([again]));
        }
        self.session.complete(self.env, &self.writer);
        let awaits_review = graph.live(Kind::Usecase).any(|it| matches!(it.trust, Trust::Derived | Trust::Held));
        Ok(Done::complete().then(awaits_review.then_some(review)))
    }
}

fn row(graph: &Graph, Merged { change, cid, id }: Merged) -> Option<Row> {
    let Body::Usecase(use_case) = &graph.get(&cid)?.node.body else { return None };
    let criteria = use_case.criteria.iter().map(|hint| hint.text.clone()).collect();
    Some(Row { logical_id: id, cid, change, title: use_case.title.clone(), risk: use_case.risk, criteria })
}

/// The ids of use-cases that an earlier version of the source gave, and this one does not.
fn left_behind(graph: &Graph, source_id: &str, rows: &[Row]) -> Vec<String> {
    let kept: HashSet<&str> = rows.iter().map(|row| row.logical_id.as_str()).collect();
    let own = graph.live(Kind::Usecase).filter(|it| it.node.citations.iter().any(|it| it.source_id == source_id));
    own.filter(|it| !kept.contains(it.id.as_str())).map(|it| it.id.clone()).collect()
}
