//! Goes through a plan. Each row is a record of its own, so that it can be reverted alone.

use std::collections::HashSet;
use std::path::Path;

use elenchos_base::{Code, Problem};
use serde_json::json;

use super::events::*;
use super::impact::{self, Impact};
use super::plan::{Change, Plan, Row};
use super::use_cases_of;
use crate::graph::{Cid, Op, Risk, Trust};
use crate::questions::{self, Answer, Choice, Question};
use crate::store::Writer;
use crate::stream::{Done, Error, Next, Status, Stop};
use crate::{CommandEnv, Mode};

const VERB: &str = "reconcile";
const CHOICES: [(&str, &str, Outcome); 3] = [
    ("apply", "record it", Outcome::Applied),
    ("skip", "leave the store as it is", Outcome::Skipped),
    ("defer", "decide later, with --apply", Outcome::Deferred),
];

pub struct Run<'a> {
    pub env: &'a CommandEnv<'a>,
    pub mode: Mode,
    pub writer: Writer,
    pub plan: &'a Plan,
    pub path: &'a Path,
    pub is_preview: bool,
    pub stale_before: HashSet<Cid>,
}

impl Run<'_> {
    pub async fn finish(mut self) -> Result<Done, Stop> {
        let (stream, Plan { source_id, rows, .. }) = (self.env.stream, self.plan);
        let plan_path = &*self.path.strip_prefix(self.env.cwd).unwrap_or(self.path).to_string_lossy();
        let archive = rows.iter().filter(|row| row.change.proposal().is_none()).map(Shown::of).collect();
        stream.emit(&Planned { source_id, plan_path, rows: rows.iter().map(Shown::of).collect(), archive });
        let outcomes = self.walk().await?;
        let ended = || rows.iter().zip(&outcomes);
        let is_open = |outcome| !matches!(outcome, &(Outcome::Applied | Outcome::AppliedBefore | Outcome::Skipped));
        if !self.is_preview && !ended().any(|(row, outcome)| row.change.proposal().is_some() && is_open(outcome)) {
            self.mark_extracted()?;
        }
        let stale = impact::stale(&self.writer)?;
        let mut summary = Summary { stale_created: stale.difference(&self.stale_before).count(), ..Summary::default() };
        outcomes.iter().for_each(|outcome| summary.count(outcome));
        let apply = Next::new(["maintain", "reconcile", "--apply", plan_path], "decide what is left, on a terminal");
        let mut next = Vec::from_iter(outcomes.iter().any(is_open).then_some(apply));
        next.extend(self.follow_ups(&stale));
        let pending = ended().filter(|(_, outcome)| **outcome == Outcome::Paused).map(|(row, _)| Shown::of(row));
        if summary.paused > 0 {
            stream
                .signal("reconcile_paused", json!({ "plan_path": plan_path, "pending": pending.collect::<Vec<_>>() }));
        }
        let done = match (summary.failed, summary.paused) {
            (0, 0) => Done::complete(),
            (0, _) if self.mode == Mode::Ci => {
                let hint = format!("apply the plan {plan_path} on a terminal");
                stream.emit(&Error::from(Problem::new(Code::HighRiskCi, "only a person can archive a use-case", hint)));
                Done::new(Status::Refused, 2)
            }
            (0, _) => Done::new(Status::Paused, 3),
            _ => Done::new(Status::Error, 1),
        };
        stream.emit(&summary);
        Ok(done.then(next))
    }

    async fn walk(&mut self) -> Result<Vec<Outcome>, Stop> {
        let (stale, mut outcomes) = (impact::stale(&self.writer)?, Vec::new());
        for row in &self.plan.rows {
            // Nothing else here waits without a person, so Ctrl-C gets its turn.
            tokio::task::yield_now().await;
            let (kind, graph) = (row.change.kind(), self.writer.graph());
            // A skipped row or a rebase may have changed the numbers since the plan was made.
            let id = match &row.change {
                Change::Add { node } | Change::Modify { node } => self.writer.draft().id_for(node),
                Change::Archive { cid } => graph.get(cid).map_or(&row.reference, |it| &it.id).clone(),
            };
            let impact = (!matches!(row.change, Change::Add { .. })).then(|| Impact::of(graph, &stale, &id));
            self.env.stream.emit(&RowStart { kind, reference: &id, impact });
            let outcome = match self.mode {
                _ if row.change.is_done(graph) => Outcome::AppliedBefore,
                _ if self.is_preview => Outcome::PlanOnly,
                // The person has left.
                Mode::Interactive if outcomes.contains(&Outcome::Paused) => Outcome::Paused,
                Mode::Interactive => self.ask(row, &id).await,
                _ if row.change.proposal().is_some() => Outcome::Applied,
                _ => Outcome::Paused,
            };
            let outcome = match (outcome == Outcome::Applied).then(|| self.commit(row)) {
                Some(Err(Stop { problem, done })) => {
                    Outcome::Failed { exit_code: done.exit_code, why: problem.map(|it| it.message).unwrap_or_default() }
                }
                _ => outcome,
            };
            self.env.stream.emit(&RowEnd::new(kind, &id, &outcome));
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    async fn ask(&self, row: &Row, id: &str) -> Outcome {
        let is_archive = row.change.proposal().is_none();
        let mut rationale = row.why.clone();
        if is_archive {
            let designed = impact::design(self.writer.graph(), id).count();
            rationale += &format!("; criteria, scenarios, tests and gaps that go with it: {designed}");
        }
        let question = Question {
            id: id.into(),
            text: format!("{} {}?", row.change.kind(), row.title),
            risk: if is_archive { Risk::High } else { Risk::Low },
            rationale,
            options: CHOICES.map(|(label, detail, _)| Choice::new(label, detail)).into(),
            // An empty line never archives.
            recommended_index: if is_archive { CHOICES.len() - 1 } else { 0 },
            allow_free_text: false,
        };
        match questions::ask(self.env, &question).await {
            Some(Answer::Chosen(at)) => CHOICES[at].2.clone(),
            _ => Outcome::Paused,
        }
    }

    fn commit(&mut self, row: &Row) -> Result<(), Stop> {
        let mut draft = self.writer.draft();
        match &row.change {
            Change::Add { node } | Change::Modify { node } => _ = draft.add(node.clone())?,
            Change::Archive { cid } => draft.set_trust(cid, Trust::Archived)?,
        }
        self.writer.commit(draft, VERB, &format!("{}: {}", self.plan.source_id, row.why)).map(drop)
    }

    fn mark_extracted(&mut self) -> Result<(), Stop> {
        let (mut draft, cid) = (self.writer.draft(), self.plan.source_cid.clone());
        if !draft.graph().is_extracted(&cid) {
            draft.push(Op::Extracted { cid, extracted: true })?;
        }
        self.writer.commit(draft, VERB, &self.plan.source_id).map(drop)
    }

    /// Reviews come first, since nothing is designed from a use-case that nobody has approved.
    fn follow_ups(&self, stale: &HashSet<Cid>) -> Vec<Next> {
        let (graph, source_id) = (self.writer.graph(), &self.plan.source_id);
        let proposed: HashSet<Cid> =
            self.plan.rows.iter().filter_map(|row| Some(row.change.proposal()?.cid())).collect();
        let (mut awaits_review, mut designs) = (false, Vec::new());
        for entry in use_cases_of(graph, source_id) {
            let (id, is_proposed) = (entry.id.as_str(), proposed.contains(&entry.cid));
            awaits_review |= is_proposed && entry.trust == Trust::Derived;
            if stale.contains(&entry.cid) {
                if self.plan.rows.iter().all(|row| row.reference != id) {
                    let warning =
                        format!("`{source_id}` no longer yields {id}, yet some of its quotes are still there");
                    self.env.stream.warn(warning);
                    let words = ["context", "review", "--queue", "drift"];
                    designs.push(Next::new(words, format!("reject {id}, if it is no longer wanted")));
                }
            } else if Impact::of(graph, stale, id).stale > 0 {
                designs.push(Next::new(["maintain", "evolve", id], "redesign what is stale"));
            } else if is_proposed && impact::design(graph, id).next().is_some() {
                let because = format!("{source_id} has changed");
                designs.push(Next::new(["maintain", "evolve", id, "--because", &because], "design what is new in it"));
            } else if is_proposed {
                designs.push(Next::new(["design", "tests", "--use-case", id], "design its tests"));
            }
        }
        let review = Next::new(["context", "review"], "approve or reject the new and changed use-cases");
        awaits_review.then_some(review).into_iter().chain(designs).collect()
    }
}
