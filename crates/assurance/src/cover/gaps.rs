//! `cover gaps`: how much is designed, how much is proven, and what to do about the rest.

use std::fmt::Write;
use std::slice;

use elenchos_base::Code;
use serde::Serialize;

use super::ledger::{CriterionRow, Rollup, Share, State, UseCaseRow};
use super::pending::{Pending, pending, suggestions};
use super::proofs::Outcome;
use super::with_ledger;
use crate::CommandEnv;
use crate::graph::Risk;
use crate::stream::{Done, Event, Stop};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Design,
    Cover,
    All,
}

pub struct GapsOptions {
    pub use_case: Option<String>,
    pub stage: Stage,
    /// Only this many use-cases are listed, the riskiest of those with work left. The totals are of all.
    pub top: Option<usize>,
    pub rollup: Rollup,
}

#[derive(Serialize)]
struct Gaps<'a> {
    stage: Stage,
    design_completeness: Design,
    /// Absent, not zero, until something has been run.
    #[serde(skip_serializing_if = "Option::is_none")]
    proven: Option<Proven>,
    usecases: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Design {
    pct: usize,
    acs_designed: String,
    usecases_complete: String,
    ucs_needing_scenarios: usize,
}

#[derive(Serialize)]
struct Proven {
    pct: usize,
    acs_proven: String,
    failing: usize,
    blocked: usize,
    not_run: usize,
    config: Config,
}

#[derive(Serialize)]
struct Config {
    rollup: Rollup,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    title: &'a str,
    risk: Risk,
    design_completeness: Progress,
    stale_acs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    proven: Option<Progress>,
    pending: Vec<Pending<'a>>,
}

#[derive(Serialize)]
struct Progress {
    pct: usize,
    status: &'static str,
}

impl Progress {
    /// `words` holds the status for a share of none, of some and of all.
    fn of(share: Share, words: [&'static str; 3]) -> Self {
        Self { pct: share.percent(), status: words[usize::from(share.count > 0) + usize::from(share.is_whole())] }
    }
}

impl Event for Gaps<'_> {
    const TYPE: &'static str = "gaps";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let Design { pct, acs_designed, usecases_complete, ucs_needing_scenarios } = &self.design_completeness;
        let mut text = format!(
            "Designed: {pct}% ({acs_designed} criteria; {usecases_complete} use-cases complete, {ucs_needing_scenarios} undesigned)"
        );
        if let Some(Proven { pct, acs_proven, failing, blocked, not_run, .. }) = &self.proven {
            let _ = write!(
                text,
                "\nProven:   {pct}% ({acs_proven} criteria; {failing} failing, {blocked} blocked, {not_run} not run)"
            );
        }
        for row in self.usecases.iter().filter(|row| !row.pending.is_empty()) {
            let _ = write!(text, "\n\n{}  {}", row.id, row.title);
            row.pending.iter().for_each(|it| _ = write!(text, "\n  {:8} {}", it.reference, it.why));
        }
        Some(text)
    }
}

pub async fn gaps(env: &CommandEnv<'_>, options: &GapsOptions) -> Result<Done, Stop> {
    let wanted = match &options.use_case {
        Some(reference) => {
            Some(env.store()?.graph().resolve(reference).map_or_else(|| reference.clone(), |entry| entry.id.clone()))
        }
        None => None,
    };
    with_ledger(env, None, |mut use_cases| {
        if let Some(id) = wanted {
            use_cases.retain(|row| row.id == id);
            if use_cases.is_empty() {
                return Err(Stop::refusal(
                    Code::Usage,
                    format!("`{id}` is no live use-case"),
                    "`elenchos context list` shows them",
                ));
            }
        }
        let report = report(&use_cases, options);
        env.stream.emit(&report);
        Ok(Done::complete().then(suggestions(report.usecases.iter().flat_map(|row| &row.pending))))
    })
    .await
}

fn report<'a>(use_cases: &[UseCaseRow<'a>], &GapsOptions { stage, top, rollup, .. }: &GapsOptions) -> Gaps<'a> {
    let criteria = || use_cases.iter().flat_map(|row| &row.criteria);
    let shows_proof = stage != Stage::Design && criteria().any(|row| row.evidence.is_some());
    let designed = |rows: &[UseCaseRow]| Share::of(rows, |row| row.is_designed());
    let proven = |rows: &[UseCaseRow]| Share::of(rows, |row| row.is_proven(rollup));
    let with_status =
        |status| criteria().filter(|row: &&CriterionRow| row.is_designed() && row.status == status).count();
    let row = |use_case: &UseCaseRow<'a>| Row {
        id: use_case.id,
        title: use_case.title,
        risk: use_case.risk,
        design_completeness: Progress::of(designed(slice::from_ref(use_case)), ["undesigned", "partial", "complete"]),
        stale_acs: use_case.criteria.iter().filter(|row| row.state == State::Stale).count(),
        proven: shows_proof
            .then(|| Progress::of(proven(slice::from_ref(use_case)), ["uncovered", "partial", "covered"])),
        pending: pending(use_case).into_iter().filter(|it| stage == Stage::All || it.stage == stage).collect(),
    };
    let mut rows: Vec<Row> = use_cases.iter().map(row).collect();
    let complete = rows.iter().filter(|row| row.design_completeness.status == "complete").count();
    rows.sort_by_key(|row| (row.pending.is_empty(), std::cmp::Reverse(row.risk)));
    rows.truncate(top.unwrap_or(usize::MAX));
    let (all_designed, all_proven) = (designed(use_cases), proven(use_cases));
    Gaps {
        stage,
        design_completeness: Design {
            pct: all_designed.percent(),
            acs_designed: all_designed.ratio(),
            usecases_complete: format!("{complete}/{}", use_cases.len()),
            ucs_needing_scenarios: use_cases
                .iter()
                .filter(|row| !row.criteria.iter().any(CriterionRow::is_designed))
                .count(),
        },
        proven: shows_proof.then(|| Proven {
            pct: all_proven.percent(),
            acs_proven: all_proven.ratio(),
            failing: with_status(Outcome::Failed),
            blocked: with_status(Outcome::Blocked),
            not_run: with_status(Outcome::NotRun),
            config: Config { rollup },
        }),
        usecases: rows,
    }
}
