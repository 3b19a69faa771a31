//! `cover`: every criterion, from its quote through its test to the run and the commit.

use std::fmt::Write;
use std::slice;

use elenchos_base::Code;
use elenchos_base::text::single_spaced;
use serde::Serialize;

use super::ledger::{CriterionRow, Rollup, Share, State, UseCaseRow};
use super::pending::{pending, suggestions};
use super::proofs::{Age, Outcome};
use super::with_ledger;
use crate::CommandEnv;
use crate::graph::Trust;
use crate::stream::{Done, Event, Status, Stop, Warning};

pub struct CoverOptions {
    /// Count only this run, instead of the newest run of each test.
    pub from: Option<String>,
    pub rollup: Rollup,
    /// In percent.
    pub fail_under: Option<f64>,
}

#[derive(Serialize)]
struct Coverage<'a> {
    summary: Summary,
    usecases: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Summary {
    proven_pct: usize,
    /// The number of criteria, including promises that are not criteria yet.
    criteria: usize,
    designed: usize,
    proven: usize,
    failing: usize,
    stale: usize,
    owed: usize,
    on_older_commit: usize,
    unreviewed: usize,
    usecases: usize,
    undesigned_usecases: usize,
    rollup: Rollup,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    use_case: &'a UseCaseRow<'a>,
    status: &'static str,
}

impl Event for Coverage<'_> {
    const TYPE: &'static str = "coverage";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let Summary { proven_pct, criteria, proven, failing, stale, owed, usecases, undesigned_usecases, .. } =
            self.summary;
        let mut text = format!(
            "{proven_pct}% proven: {proven} of {criteria} criteria; {failing} failing, {stale} stale, {owed} owed. \
             {undesigned_usecases} of {usecases} use-cases undesigned."
        );
        for (count, remark) in
            [(self.summary.on_older_commit, "proven on an older commit"), (self.summary.unreviewed, "not reviewed yet")]
        {
            text.extend((count > 0).then(|| format!(" {count} {remark}.")));
        }
        for Row { use_case, status } in &self.usecases {
            let _ = write!(text, "\n\n{}  {}  ({status})", use_case.id, use_case.title);
            use_case.criteria.iter().for_each(|row| text += &line(row));
            if use_case.undesigned > 0 {
                let _ = write!(text, "\n  {:8}  {} not designed yet", "owed", use_case.undesigned);
            }
        }
        Some(text)
    }
}

fn line(row: &CriterionRow) -> String {
    let state = format!("{:?}", row.state).to_lowercase();
    let tests = row.tests.iter().map(|test| format!("{}{}", test.id, if test.edited { " (edited)" } else { "" }));
    let evidence = row.evidence.map(|proof| {
        let commit = proof
            .commit
            .as_deref()
            .map(|commit| format!(" at {}", commit.get(..8).unwrap_or(commit)))
            .unwrap_or_default();
        let age = match proof.age {
            Age::OlderCommit => " (an older commit)",
            Age::Uncommitted => " (the agent's work, not committed here)",
            Age::Current | Age::Unknown => "",
        };
        format!("{}{commit}{age}", proof.run)
    });
    let chain: Vec<String> = row.quoted_from.clone().into_iter().chain(tests).chain(evidence).collect();
    let text = single_spaced(row.text);
    format!("\n  {state:8}  {}  {text}\n            {}", row.id, chain.join(" > "))
}

pub async fn cover(env: &CommandEnv<'_>, options: &CoverOptions) -> Result<Done, Stop> {
    with_ledger(env, options.from.as_deref(), |use_cases| {
        let coverage = coverage(&use_cases, options.rollup);
        env.stream.emit(&coverage);
        let next = suggestions(&use_cases.iter().flat_map(pending).collect::<Vec<_>>());
        let percent = coverage.summary.proven_pct;
        match options.fail_under.filter(|least| (percent as f64) < *least) {
            Some(least) => {
                // Not an `error` event, so that `--json` stays one document.
                env.stream.emit(&Warning {
                    message: format!("{percent}% is proven, which is under {least}%"),
                    code: Some(Code::CoverageUnder),
                });
                Ok(Done::new(Status::Error, 1).then(next))
            }
            None => Ok(Done::complete().then(next)),
        }
    })
    .await
}

fn coverage<'a>(use_cases: &'a [UseCaseRow<'a>], rollup: Rollup) -> Coverage<'a> {
    let count = |counts: &dyn Fn(&CriterionRow) -> bool| Share::of(use_cases, counts).count;
    let proven = Share::of(use_cases, |row| row.is_proven(rollup));
    let summary = Summary {
        proven_pct: proven.percent(),
        criteria: proven.of,
        designed: count(&|row| row.is_designed()),
        proven: proven.count,
        failing: count(&|row| row.state == State::Failing),
        stale: count(&|row| row.state == State::Stale),
        owed: count(&|row| row.state == State::Owed) + use_cases.iter().map(|row| row.undesigned).sum::<usize>(),
        on_older_commit: count(&|row| {
            row.is_proven(rollup) && row.evidence.is_some_and(|it| it.age == Age::OlderCommit)
        }),
        unreviewed: count(&|row| row.trust != Trust::Trusted),
        usecases: use_cases.len(),
        undesigned_usecases: use_cases.iter().filter(|row| row.criteria.is_empty()).count(),
        rollup,
    };
    let row = |use_case: &'a UseCaseRow<'a>| {
        let status = match Share::of(slice::from_ref(use_case), |row| row.is_proven(rollup)) {
            share if share.is_whole() => "covered",
            share if share.count > 0 => "partial",
            _ if use_case.criteria.iter().any(|row| row.status == Outcome::Blocked) => "blocked",
            _ => "uncovered",
        };
        Row { use_case, status }
    };
    Coverage { summary, usecases: use_cases.iter().map(row).collect() }
}
