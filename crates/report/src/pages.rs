//! What exploring the pages found, on the terminal and as the result of `check`.

use std::path::Path;

use elenchos_base::text::count;
use elenchos_evidence::{
    Coverage, FindingKind, GateKind, GateStatus, GatesVerdict, PageComparison, PageFinding, RunRecord, Severity,
};
use serde_json::{Value, json};

use crate::style::{BAD, FAINT, UNSURE, duration, hanging, one_line, paint, plain, short_path};

/// On the terminal. The report has them all.
const MOST_CHANGES: usize = 10;

/// The document of `check --json`. A gate that failed is a finding too.
pub fn check_json(record: &RunRecord) -> Value {
    let verification = record.attempts.last().map(|attempt| &attempt.verification);
    let gates = verification.and_then(|it| it.gates.as_ref());
    let pages = gates.and_then(|gates| gates.pages.clone()).unwrap_or_default();
    let others = || gates.iter().flat_map(|gates| &gates.results).filter(|it| it.gate != GateKind::Pages);
    let failed = others().filter(|it| it.status == GateStatus::Fail).map(|it| it.summary());
    let of_secret = verification.filter(|it| it.is_for_secret()).map(|it| it.summary.clone());
    let of_gates = failed.chain(of_secret).map(|message| PageFinding::of_application(FindingKind::Gate, message));
    let finding = |it: PageFinding| {
        let [before, after] =
            [it.before, it.after].map(|file| file.map(|it| record.directory.join(it.path).display().to_string()));
        json!({ "severity": it.severity, "kind": it.kind, "url": it.url, "message": it.message, "steps": it.steps, "before": before, "after": after })
    };
    let gate = |it: &elenchos_evidence::GateVerdict| json!({ "gate": it.gate, "name": it.name, "status": it.status, "reason": it.reason });
    json!({
        "status": record.status,
        "runId": record.id,
        "directory": record.directory.to_string_lossy(),
        "base": gates.map(|gates| &gates.baseline),
        "coverage": pages.coverage,
        "findings": of_gates.chain(pages.findings).map(finding).collect::<Value>(),
        "gates": gates.iter().flat_map(|gates| &gates.results).map(gate).collect::<Value>(),
        "warnings": record.warnings,
        "error": record.error.as_ref().map(|it| json!({ "code": it.code, "message": it.message, "hint": it.hint })),
    })
}

/// A sentence for what was covered, and one for each thing that was left.
pub(crate) fn coverage_lines(coverage: &Coverage) -> Vec<String> {
    let covered = format!(
        "compared {} ({} on a phone too) and {}{} in {}",
        count(coverage.pages, "page"),
        coverage.phone_pages,
        count(coverage.actions, "action"),
        if coverage.signed_in { ", signed in," } else { "" },
        duration(coverage.duration_ms),
    );
    std::iter::once(covered).chain(coverage.left.iter().map(|what| format!("left out: {what}"))).collect()
}

pub(crate) fn steps_line(finding: &PageFinding) -> Option<String> {
    (!finding.steps.is_empty()).then(|| format!("{}.", finding.steps.join(". ")))
}

/// The run's files are in `folder`.
pub(crate) fn pages_text(gates: &GatesVerdict, folder: &Path, cwd: &Path) -> Vec<String> {
    let Some(pages @ PageComparison { coverage, .. }) = &gates.pages else { return Vec::new() };
    let text = |finding: &PageFinding| {
        let is_broken = finding.severity == Severity::Broke;
        let mut lines = vec![format!(
            "{}  {}",
            paint(if is_broken { BAD } else { UNSURE }, finding.severity),
            one_line(&finding.url)
        )];
        lines.extend(finding.message.lines().take(12).map(plain));
        lines.extend(steps_line(finding).filter(|_| finding.steps.len() > 1).map(|steps| paint(FAINT, plain(steps))));
        let picture = finding.after.iter().filter(|_| is_broken).map(|file| folder.join(&file.path));
        lines.extend(picture.map(|file| paint(FAINT, format!("see {}", plain(short_path(&file, cwd).display())))));
        format!("    {}", hanging(&lines.join("\n"), 6))
    };
    let mut lines: Vec<String> =
        pages.of(Severity::Broke).chain(pages.of(Severity::Changed).take(MOST_CHANGES)).map(text).collect();
    let more = pages.of(Severity::Changed).count().saturating_sub(MOST_CHANGES);
    lines.extend((more > 0).then(|| format!("    and {more} more, which `elenchos report --open` shows")));
    lines.extend(coverage_lines(coverage).into_iter().map(|line| format!("    {}", paint(FAINT, one_line(line)))));
    lines
}
