//! One design, phase by phase. Each phase is a record of its own, and a kill between two loses nothing.

use std::collections::HashSet;

use elenchos_base::Code;
use elenchos_base::text::single_spaced;
use serde_json::json;

use super::criteria::{self, Promise};
use super::events::*;
use super::nodes::{Pair, tests_of};
use super::outline::{Case, GapReason, Outline};
use super::{Job, Phase, Target, files};
use crate::graph::{Draft, Op, Relation, Test, Trust};
use crate::questions::Session;
use crate::store::Writer;
use crate::stream::{Done, Next, Stop};
use crate::{CommandEnv, Mode};

pub struct Run<'a> {
    pub env: &'a CommandEnv<'a>,
    pub writer: Writer,
    pub target: Target,
    pub job: Job,
    pub session: Session,
    /// The changes of the current phase. Under `--plan` they are never committed.
    pub draft: Draft,
}

impl<'a> Run<'a> {
    pub fn new(env: &'a CommandEnv<'a>, writer: Writer, target: Target, job: Job, session: Session) -> Self {
        Self { env, draft: writer.draft(), writer, target, job, session }
    }

    pub async fn resume(
        env: &'a CommandEnv<'a>,
        writer: Writer,
        session: Session,
        message: Option<&str>,
    ) -> Result<Done, Stop> {
        let job: Job = session.job("start a new design")?;
        let current = job.use_case.as_ref().and_then(|cid| writer.graph().get(cid)).filter(|it| it.is_current());
        let target = current.and_then(Target::of).ok_or_else(|| {
            let message = "the use-case has changed since these questions were asked";
            Stop::refusal(Code::StaleBasis, message, "start a new design, without --resume")
        })?;
        target.require_grounds(&writer)?;
        let mut run = Self::new(env, writer, target, job, session);
        message.into_iter().for_each(|message| run.take_message(message));
        run.finish().await
    }

    pub async fn finish(mut self) -> Result<Done, Stop> {
        self.require_earlier_phases()?;
        self.env.stream.signal("run_start", json!({ "mode": self.env.require_mode()?, "use_case": self.target.id }));
        let most = self.budget().await?;
        self.commit(Phase::Grounding, 0, &[])?;
        criteria::bring_up_to_date(&mut self.draft, &self.target)?;
        let promises = criteria::promises(self.draft.graph(), &self.target);
        self.commit(Phase::Acs, promises.len(), &[])?;

        let freshness = self.writer.freshness(self.draft.graph())?;
        let is_anew = self.job.because.is_some() && self.env.model.is_some();
        let stands = |pair: &Pair| pair.is_fresh(&freshness) && (!is_anew || pair.is_rejected());
        let (standing, outdated): (Vec<_>, _) =
            Pair::all(self.draft.graph(), &self.target.id).into_iter().partition(stands);
        let (rejected, kept): (Vec<_>, Vec<_>) = standing.into_iter().partition(Pair::is_rejected);
        let tested: HashSet<&String> = kept.iter().flat_map(|pair| pair.verifies(self.draft.graph())).collect();
        let open: Vec<Promise> = promises.iter().filter(|it| !tested.contains(&it.id)).cloned().collect();
        let room = most.map(|most| most.saturating_sub(kept.len()));
        let mut outline = match self.env.model {
            Some(model) if !open.is_empty() && self.job.criterion.is_none() => {
                self.outline_by_model(model, (&promises, &open), room).await?
            }
            _ => self.outline_by_rules(&open).await?,
        };
        trim(&mut outline, &rejected, room);

        let (placed, dropped) = self.place_scenarios(std::mem::take(&mut outline.cases), outdated)?;
        self.commit(Phase::Scenarios, kept.len() + placed.len(), &outline.warnings)?;
        let gaps = self.place_gaps(&open, &outline, &placed)?;
        self.commit(Phase::Wiring, gaps, &[])?;
        let variables = self.place_tests(&placed)?;
        variables.iter().for_each(|it| self.env.stream.signal("variables_declared", it.clone()));
        self.commit(Phase::Tests, kept.len() + placed.len(), &[])?;
        if !self.job.plan {
            dropped.iter().filter_map(Pair::file).try_for_each(|it| self.remove_unless_live(it))?;
        }
        self.end(variables)
    }

    fn require_earlier_phases(&self) -> Result<(), Stop> {
        let (graph, id, phase) = (self.writer.graph(), self.target.id.as_str(), self.job.entry);
        let done = [
            (Phase::Acs, criteria::are_up_to_date(graph, &self.target)),
            (Phase::Scenarios, !Pair::all(graph, id).is_empty() || self.target.is_designed(graph)),
        ];
        let missing: Vec<Phase> =
            done.into_iter().filter(|(it, is_done)| *it < phase && !is_done).map(|it| it.0).collect();
        match missing.first() {
            None => {}
            Some(_) if self.env.mode == Some(Mode::Override) => {
                self.env.stream.signal("phase_entry_override", json!({ "phase": phase, "missing": missing }))
            }
            Some(first) => {
                let message = format!("{id} has not been through the phase {}", json!(first));
                let whole = Next::new(["design", "tests", "--use-case", id, "--force"], "run every phase");
                return Err(Stop::refusal(Code::PhaseOrder, message, "leave --phase out").then([whole]));
            }
        }
        Ok(())
    }

    fn remove_unless_live(&self, test: &Test) -> Result<(), Stop> {
        let is_live = tests_of(self.writer.graph(), &self.target.id).any(|(_, live)| live.path == test.path);
        if is_live { Ok(()) } else { files::remove_test(&self.writer, test, self.env.stream) }
    }

    /// What the draft adds, and the ids of what it drops.
    fn changes(&self) -> (Vec<Minted>, Vec<String>) {
        let added = self.draft.ops().iter().filter_map(|op| match op {
            Op::Add { cid, .. } => self.draft.graph().get(cid),
            _ => None,
        });
        let (dropped, minted): (Vec<_>, Vec<_>) = added.partition(|it| it.trust == Trust::Archived);
        let minted = minted.into_iter().map(|it| Minted {
            cid: it.cid.clone(),
            logical_id: it.id.clone(),
            kind: it.node.kind(),
            title: single_spaced(it.node.title()),
            path: it.node.test().map(|test| test.path.clone()),
        });
        (minted.collect(), dropped.into_iter().map(|it| it.id.clone()).collect())
    }

    /// `total` counts the phase's nodes, new or not.
    fn commit(&mut self, phase: Phase, total: usize, warnings: &[String]) -> Result<(), Stop> {
        let stream = self.env.stream;
        warnings.iter().for_each(|warning| stream.warn(warning));
        if self.job.plan || phase < self.job.entry && self.draft.ops().is_empty() {
            return Ok(());
        }
        let (minted, dropped) = self.changes();
        let draft = std::mem::replace(&mut self.draft, self.writer.draft());
        let note = format!("{} {}", self.target.id, crate::upkeep::word(phase));
        let commit_n = self.writer.commit(draft, "design", &note)?;
        self.draft = self.writer.draft();
        if commit_n.is_some() {
            stream.emit(&Commit { phase, derived: minted.len(), archived: dropped.len(), minted: &minted });
        }
        let (graph, id) = (self.writer.graph(), &self.target.id);
        let parity =
            || Parity { scenarios: graph.linking(id, Relation::BelongsTo).count(), tests: tests_of(graph, id).count() };
        stream.emit(&Receipt {
            commit_n,
            phase,
            committed: &minted,
            reused: total.saturating_sub(minted.len()),
            rejected: &dropped,
            warnings,
            next: if phase == Phase::Tests { "review the design, and run its tests" } else { "the next phase follows" },
            parity: (phase == Phase::Tests).then(parity),
        });
        Ok(())
    }

    fn end(self, variables: Option<serde_json::Value>) -> Result<Done, Stop> {
        let (stream, id) = (self.env.stream, self.target.id.as_str());
        if self.job.plan {
            let (nodes, _) = self.changes();
            let text =
                lines(&nodes).map_or("Nothing would change.".into(), |it| format!("Would add, without --plan:\n{it}"));
            stream.result("plan", json!({ "use_case": id, "nodes": nodes }), text);
            self.session.complete(self.env, &self.writer);
            return Ok(Done::complete());
        }
        let mut next = vec![Next::new(["context", "review"], "approve or reject what was designed")];
        if let Some(task) = files::write_task(&self.writer, &self.env.project.root, &self.target, stream)? {
            stream.result(
                "task_written",
                json!({ "use_case": id, "path": task }),
                format!("{id:7} {:9} {task}", "task"),
            );
            let tests = tests_of(self.writer.graph(), id).map(|(_, test)| test.path.as_str());
            next.push(Next::new(std::iter::once("test").chain(tests), "see what holds today"));
            next.push(Next::new(["run", &task], "have the agent make it hold"));
        }
        next.push(Next::new(["cover", "gaps", id], "see what is still missing"));
        self.session.complete(self.env, &self.writer);
        variables.into_iter().for_each(|it| stream.signal("variables_summary", it));
        Ok(Done::complete().then(next))
    }
}

/// Leaves out what a reviewer has rejected, and then what is over the budget.
fn trim(outline: &mut Outline, rejected: &[Pair], room: Option<usize>) {
    let was_rejected = |case: &Case| rejected.iter().any(|pair| pair.scenario.node.title() == case.scenario.title);
    outline.evict(&GapReason { kind: "incomplete", why: "its test was rejected in a review".into() }, was_rejected);
    let (lack, mut count) =
        (GapReason { kind: "budget-evicted", why: "its scenario was over the limit of --max".into() }, 0);
    outline.evict(&lack, |_| {
        count += 1;
        room.is_some_and(|room| count > room)
    });
}
