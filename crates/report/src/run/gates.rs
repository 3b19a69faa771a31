//! The gates on the terminal.

use std::path::Path;

use anstyle::Style;
use elenchos_evidence::{GateItem, GateKind, GateStatus, GatesVerdict, Trial, TrialResult, Verification};

use super::status_style;
use crate::gates::{GateFinding, baseline_remark, summaries};
use crate::style::{BAD, FAINT, GOOD, UNSURE, duration, hanging, one_line, paint, plain, short_path};

const MOST_FINDINGS: usize = 10;
const MOST_LINES: usize = 30;

fn style(status: GateStatus) -> Style {
    match status {
        GateStatus::Pass => GOOD,
        GateStatus::Fail => BAD,
        GateStatus::NotRun => FAINT,
        GateStatus::AlreadyBroken | GateStatus::Flaky | GateStatus::Inconclusive => UNSURE,
    }
}

/// The run's files are in `folder`.
pub(super) fn gates_text(verification: &Verification, folder: &Path, cwd: &Path) -> Option<String> {
    let gates = verification.gates.as_ref().filter(|_| verification.have_tests_passed())?;
    let mut lines = Vec::new();
    for gate in summaries(verification) {
        lines.push(format!("  {}  {}: {}", paint(style(gate.status), gate.status), gate.kind, gate.gist));
        lines.extend(gate.findings.iter().take(MOST_FINDINGS).map(|finding| finding_text(finding, folder, cwd)));
        let more = gate.findings.len().saturating_sub(MOST_FINDINGS);
        lines.extend((more > 0).then(|| format!("    and {more} more")));
    }
    lines.extend(crate::pages::pages_text(gates, folder, cwd));
    lines.extend(baseline_remark(gates).map(|remark| format!("  {}", paint(FAINT, one_line(remark)))));
    let hint = gates.hint.as_ref().filter(|_| verification.error.is_none());
    lines.extend(hint.map(|hint| format!("  {} {hint}", paint(FAINT, "hint:"))));
    lines.extend(edits_text(gates));
    Some(lines.join("\n"))
}

fn finding_text(finding: &GateFinding, folder: &Path, cwd: &Path) -> String {
    let mut lines: Vec<String> = finding.text().lines().take(MOST_LINES).map(plain).collect();
    let evidence =
        finding.evidence.filter(|_| finding.status >= GateStatus::Inconclusive).map(|file| folder.join(file));
    lines.extend(evidence.map(|file| paint(FAINT, format!("see {}", plain(short_path(&file, cwd).display())))));
    let title = format!("{}  {}", paint(style(finding.status), finding.status), one_line(&finding.name));
    format!("    {}", hanging(&format!("{title}\n{}", lines.join("\n")), 6))
}

fn edits_text(gates: &GatesVerdict) -> impl Iterator<Item = String> {
    gates.test_edits.iter().enumerate().map(|(index, edit)| {
        let changed = edit.diff.lines().filter(|line| line.starts_with(['+', '-']));
        let shown = changed.take(if index < MOST_FINDINGS { MOST_FINDINGS } else { 0 });
        let lines: String = shown.map(|line| format!("\n      {}", plain(line))).collect();
        format!("  {}  the change edits or deletes {}{lines}", paint(UNSURE, "NOTE"), one_line(&edit.path))
    })
}

/// A line of progress. Health that is as it should be gets none.
pub(super) fn trial_line(item: &GateItem, trial: Trial, found: &TrialResult, is_cached: bool) -> Option<String> {
    let TrialResult::Ran(found) = found else { return None };
    if item.kind == GateKind::Health && found.defects.is_empty() {
        return None;
    }
    let what = if item.kind == GateKind::Health { "errors during " } else { "" };
    let mark = if found.defects.is_empty() { "ok    " } else { "failed" };
    let time = if is_cached { "from an earlier try".to_owned() } else { duration(found.duration_ms) };
    let time = if item.kind == GateKind::Health { String::new() } else { format!("  {}", paint(FAINT, time)) };
    Some(format!(
        "  {}  {what}{}{}{time}",
        paint(status_style(found.status), mark),
        one_line(&item.name),
        trial_remark(trial)
    ))
}

pub(crate) fn trial_remark(trial: Trial) -> &'static str {
    match trial {
        Trial::First => "",
        Trial::Second => ", second try",
        Trial::Baseline => ", on the baseline",
    }
}

pub(crate) fn exploring(trial: Trial) -> &'static str {
    match trial {
        Trial::First => "exploring the pages with the change",
        Trial::Baseline => "exploring the pages without it",
        Trial::Second => "replaying what differs",
    }
}
