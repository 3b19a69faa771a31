//! What every format says of the gates.

use std::collections::HashSet;
use std::path::Path;

use elenchos_evidence::{Defect, Frame, GateKind, GateStatus, GateVerdict, GatesVerdict, PageComparison, Verification};

const MOST_DEFECTS: usize = 10;
/// Worst first.
const WORDS: [(GateStatus, &str); 6] = [
    (GateStatus::Fail, "failed"),
    (GateStatus::Inconclusive, "with no result"),
    (GateStatus::Flaky, "flaky"),
    (GateStatus::AlreadyBroken, "already broken"),
    (GateStatus::NotRun, "not run"),
    (GateStatus::Pass, "passed"),
];

pub(crate) struct GateSummary<'a> {
    pub kind: GateKind,
    pub status: GateStatus,
    /// Such as `1 failed, 19 passed`.
    pub gist: String,
    /// The results that are no pass, worst first.
    pub findings: Vec<GateFinding<'a>>,
}

pub(crate) struct GateFinding<'a> {
    pub status: GateStatus,
    pub name: String,
    /// A line for its reason and for each defect, with the lines that explain what the change broke.
    pub remarks: Vec<(String, &'a str)>,
    /// Relative to the run's folder.
    pub evidence: Option<&'a Path>,
    pub trace: &'a [Frame],
}

/// One for each gate, or none if the attempt has no gates.
pub(crate) fn summaries(verification: &Verification) -> Vec<GateSummary<'_>> {
    let of_gates = verification.gates.iter().filter(|_| verification.has_run());
    of_gates
        .flat_map(|gates| GateKind::ALL.map(|kind| summary(gates, kind, verification.have_tests_passed())))
        .collect()
}

fn summary(gates: &GatesVerdict, kind: GateKind, were_tried: bool) -> GateSummary<'_> {
    let status = gates.of(kind).map(|it| it.status).max().unwrap_or(GateStatus::NotRun);
    let counted = |(status, word): &(GateStatus, &str)| {
        let number = gates.of(kind).filter(|it| it.status == *status).count();
        (number > 0).then(|| format!("{number} {word}"))
    };
    let counts = WORDS.iter().filter_map(counted).collect::<Vec<_>>().join(", ");
    let gist = match (kind, status) {
        (GateKind::Tests, _) if counts.is_empty() => {
            "there are none, or `verification.otherTests` leaves them out".into()
        }
        (GateKind::Checks, _) if counts.is_empty() => "none were found, or `verification.checks` is empty".into(),
        (GateKind::Pages, _) if counts.is_empty() => "there are none, or `verification.explore` is off".into(),
        (GateKind::Health, _) if counts.is_empty() => "no test was run".into(),
        _ if !were_tried => "the task's own test did not pass".into(),
        (GateKind::Health, GateStatus::Pass) => "no uncaught exception, 5xx reply or error overlay".into(),
        (GateKind::Health, _) => format!("by test: {counts}"),
        (GateKind::Pages, _) => {
            let reason = gates.of(kind).find_map(|it| it.reason.clone());
            gates.pages.as_ref().map(PageComparison::gist).or(reason).unwrap_or_default()
        }
        _ => counts,
    };
    // What was found on pages has a form of its own.
    let is_listed = |it: &&GateVerdict| were_tried && it.status != GateStatus::Pass && kind != GateKind::Pages;
    let mut results: Vec<_> = gates.of(kind).filter(is_listed).collect();
    results.sort_by_key(|result| std::cmp::Reverse(result.status));
    // An error on a shared page shows in every test.
    let mut told = HashSet::new();
    results.retain(|result| {
        let is_news = defects(result).fold(false, |is_news, (_, defect)| told.insert(&defect.digest) | is_news);
        kind != GateKind::Health || is_news || result.status == GateStatus::NotRun
    });
    GateSummary { kind, status, gist, findings: results.into_iter().map(finding).collect() }
}

fn defects(result: &GateVerdict) -> impl Iterator<Item = (GateStatus, &Defect)> {
    let lists = [
        (result.status, &result.broken),
        (GateStatus::Flaky, &result.flaky),
        (GateStatus::AlreadyBroken, &result.already_broken),
    ];
    lists.into_iter().flat_map(|(status, defects)| defects.iter().map(move |defect| (status, defect)))
}

pub(crate) fn finding(result: &GateVerdict) -> GateFinding<'_> {
    let mut remarks = Vec::from_iter(result.reason.clone().map(|reason| (reason, "")));
    for (status, defect) in defects(result).take(MOST_DEFECTS) {
        let label = WORDS.iter().find(|it| it.0 == status && status != result.status).map(|it| format!("{}: ", it.1));
        let detail = if status >= GateStatus::Inconclusive { defect.detail.as_str() } else { "" };
        remarks.push((label.unwrap_or_default() + &defect.name, detail));
    }
    let more = defects(result).count().saturating_sub(MOST_DEFECTS);
    remarks.extend((more > 0).then(|| (format!("and {more} more"), "")));
    let name = if result.gate == GateKind::Health { format!("during {}", result.name) } else { result.name.clone() };
    GateFinding { status: result.status, name, remarks, evidence: result.evidence.as_deref(), trace: &result.trace }
}

impl GateFinding<'_> {
    pub fn text(&self) -> String {
        let lines = self.remarks.iter().flat_map(|(remark, detail)| {
            std::iter::once(remark.clone()).chain(detail.lines().map(|line| format!("  {line}")))
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// What "already broken" refers to, where that needs saying.
pub(crate) fn baseline_remark(gates: &GatesVerdict) -> Option<String> {
    let is_used =
        gates.is_alone || gates.results.iter().any(|it| !it.already_broken.is_empty() || it.status == GateStatus::Fail);
    let commit = gates.baseline.commit.as_deref().filter(|_| is_used)?;
    let same = if gates.baseline.is_same { ", which has these very files; `--base` names another" } else { "" };
    Some(format!("the baseline is {} ({}){same}", gates.baseline.name, crate::run::short_hash(commit)))
}
