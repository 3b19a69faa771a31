//! What `run --prove` found, on the terminal.

use elenchos_base::text::count;
use elenchos_evidence::{Baseline, CriterionStatus, Hunk, HunkResult, Proof};

use crate::style::{FAINT, GOOD, STRONG, UNSURE, paint, plain};

const HUNKS_SHOWN: usize = 20;
const LINES_SHOWN: usize = 4;
const LINE_WIDTH: usize = 100;

/// What follows a criterion.
pub(super) fn baseline_remark(baseline: CriterionStatus) -> String {
    match baseline {
        CriterionStatus::Pass => paint(UNSURE, "(already held before the change, so it proves nothing about it)"),
        CriterionStatus::Fail => paint(FAINT, "(failed before the change)"),
        CriterionStatus::Unverified => paint(FAINT, "(no result before the change)"),
    }
}

pub(super) fn baseline_line(baseline: &Baseline) -> String {
    let results: Vec<String> = baseline.criteria.iter().map(|it| format!("{} {}", it.id, it.status)).collect();
    let results = if results.is_empty() { baseline.reason.clone().unwrap_or_default() } else { results.join(", ") };
    format!("{}: {}", paint(STRONG, "Without the change"), plain(results))
}

/// `None` for one that was not tried: there may be thousands.
pub(super) fn hunk_line(hunk: &Hunk) -> Option<String> {
    let mark = match hunk.result {
        HunkResult::Noticed => paint(GOOD, "noticed  "),
        HunkResult::Unnoticed => paint(UNSURE, "unnoticed"),
        HunkResult::Inconclusive => paint(UNSURE, "unsure   "),
        HunkResult::NotTried => return None,
    };
    Some(format!("  {mark}  {}", plain(hunk.place())))
}

/// `None` if no hunk was reverted.
pub(super) fn hunks_text(proof: &Proof) -> Option<String> {
    let number = |result| proof.hunks_that_are(result).count();
    let all = count(Some(proof.hunks.len()).filter(|all| *all > 0)?, "hunk");
    let mut summary = format!("The checks noticed {} of {all} being reverted.", number(HunkResult::Noticed));
    if let unsure @ 1.. = number(HunkResult::Inconclusive) {
        summary += &format!(" No result: {unsure}.");
    }
    if let left @ 1.. = number(HunkResult::NotTried) {
        summary += &format!(" Not tried within `verification.proveBudgetSeconds`: {left}.");
    }
    let mut lines = vec![summary];
    let unnoticed = number(HunkResult::Unnoticed);
    lines.extend((unnoticed > 0).then(|| paint(UNSURE, "No check noticed these, so review them yourself:")));
    for hunk in proof.hunks_that_are(HunkResult::Unnoticed).take(HUNKS_SHOWN) {
        lines.push(format!("  {}", plain(hunk.place())));
        let shown = hunk.diff.lines().take(LINES_SHOWN).map(|line| line.chars().take(LINE_WIDTH).collect::<String>());
        lines.extend(shown.map(|line| format!("    {}", paint(FAINT, line))));
    }
    lines.extend((unnoticed > HUNKS_SHOWN).then(|| format!("  and {} more, in run.json", unnoticed - HUNKS_SHOWN)));
    Some(lines.join("\n"))
}
