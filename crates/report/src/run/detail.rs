//! One run in full: the verdict, why, where the work is, and what to do next.

use std::fmt::Display;
use std::path::Path;

use elenchos_base::text::count;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{
    CriterionStatus, HEALED, RunError, RunKind, RunRecord, RunState, Status, Verification, made_up_remark,
};

use super::gates::gates_text;
use super::proof::{baseline_remark, hunks_text};
use super::{criterion_style, elapsed_ms, warning_text};
use super::{short_hash, spending, status_style, subject, verdict};
use crate::problem_text;
use crate::style::{BAD, FAINT, STRONG, duration, hanging, one_line, paint, plain, short_path};

const LABEL_WIDTH: usize = 10;
const FILES_SHOWN: usize = 8;

pub fn run_text(record: &RunRecord, cwd: &Path) -> String {
    let (style, word) = verdict(record);
    let mut blocks = vec![format!("{}  {}", paint(style, word), paint(STRONG, subject(record)))];
    if let Some(attempt) = record.attempts.last().filter(|_| last_attempt_stands(record)) {
        blocks.push(findings(&attempt.verification, cwd).join("\n"));
        blocks.extend(gates_text(&attempt.verification, &record.directory, cwd));
    }
    blocks.extend(record.proof.as_ref().and_then(hunks_text));
    blocks.extend(record.session.as_ref().map(crate::session::findings_text));
    blocks.push(facts(record, cwd).join("\n"));
    let tests = record.attempts.last().into_iter().flat_map(|attempt| &attempt.verification.tests);
    let tests = tests.filter(|test| !test.hidden);
    let pinned: Vec<String> = tests.flat_map(crate::tests_text::pinned_clauses).map(plain).collect();
    blocks.extend((!pinned.is_empty()).then(|| pinned.join("\n")));
    blocks.extend(record.warnings.iter().map(|warning| warning_text(warning)));
    let kane = record.attempts.last().and_then(|attempt| attempt.verification.kane.as_ref());
    blocks.extend(kane.filter(|kane| kane.healed).map(|_| warning_text(HEALED)));
    if let Some(error) = record.error.as_ref().filter(|_| record.session.is_none()) {
        let problem = Problem::new(error.code.clone(), &error.message, &error.hint);
        blocks.push(problem_text(&problem, cwd));
    }
    let has_change = record.snapshot.as_ref().is_some_and(|snapshot| !snapshot.changed_files.is_empty());
    if record.kind == RunKind::Run && record.status == RunState::Verified && has_change {
        blocks.push(format!("Take the change: {}", paint(STRONG, format!("elenchos apply {}", record.id))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

/// A pass that was then refused must not be shown as one.
pub(crate) fn last_attempt_stands(record: &RunRecord) -> bool {
    let passed = record.attempts.last().is_some_and(|attempt| attempt.verification.have_tests_passed());
    let is_its_result = |error: &RunError| matches!(error.code, Code::Inconclusive | Code::Unattested);
    record.error.as_ref().is_none_or(is_its_result) || !(passed || record.cancelled)
}

fn findings(verification: &Verification, cwd: &Path) -> Vec<String> {
    let with_reason = |line: String, reason: Option<&str>| match reason {
        Some(reason) => format!("{line}\n    {}", hanging(&plain(reason), 4)),
        None => line,
    };
    if verification.is_for_secret() {
        return vec![with_reason(format!("  {}  the change", paint(BAD, "FAIL")), verification.reason.as_deref())];
    }
    if verification.criteria.is_empty() {
        let tests = verification.tests.iter().map(|test| {
            let path = plain(short_path(&test.path, cwd).display());
            with_reason(format!("  {}  {path}", paint(status_style(test.status), test.status)), test.reason.as_deref())
        });
        return tests.collect();
    }
    let criteria = verification.criteria.iter().map(|criterion| {
        let mark = paint(criterion_style(criterion.status), criterion.status);
        let remark = criterion.baseline.map(|it| format!("  {}", baseline_remark(it))).unwrap_or_default();
        let remark = remark
            + &made_up_remark(&criterion.made_up)
                .map(|it| format!("  {}", paint(STRONG, format!("({})", one_line(&it)))))
                .unwrap_or_default();
        let description = hanging(&plain(&criterion.description), 4);
        let line = format!("  {mark}  {}  {description}{remark}", one_line(&criterion.id));
        with_reason(line, (criterion.status != CriterionStatus::Pass).then_some(&criterion.observed))
    });
    let mut lines: Vec<String> = criteria.collect();
    let explained = verification.criteria.iter().any(|criterion| criterion.status == CriterionStatus::Fail);
    if verification.status == Status::Fail && !explained && !verification.have_tests_passed() {
        lines.push(with_reason(format!("  {}  the test", paint(BAD, "FAIL")), verification.reason.as_deref()));
    }
    if verification.tests.iter().any(|test| test.hidden && test.status != Status::Pass) {
        lines.push(paint(FAINT, "  `elenchos show` has the steps of hidden tests."));
    }
    lines
}

fn facts(record: &RunRecord, cwd: &Path) -> Vec<String> {
    let path = |path: &Path| short_path(path, cwd).display().to_string();
    let last = record.attempts.last();
    let work = record.snapshot.as_ref().filter(|it| record.kind == RunKind::Run && !it.changed_files.is_empty());
    let elapsed = elapsed_ms(record).map(|ms| format!(", {}", duration(ms))).unwrap_or_default();
    let failing = last.filter(|attempt| !attempt.verification.have_tests_passed());
    let retained = record.repository.as_ref().filter(|repository| repository.cleaned_up == Some(false));
    let kane = || record.attempts.iter().filter_map(|attempt| attempt.verification.kane.as_ref());
    let facts = [
        ("run", Some(format!("{}{elapsed}", record.id))),
        ("attempts", (record.kind == RunKind::Run && last.is_some()).then(|| attempts(record))),
        ("agent", agent(record)),
        ("verifier", last.map(|attempt| verifier(&attempt.verification)).filter(|name| !name.is_empty())),
        ("isolation", record.isolation.summary()),
        ("credits", kane().filter_map(|kane| kane.credits).reduce(|sum, it| sum + it).map(|sum| format!("{sum:.2}"))),
        ("link", kane().next_back().and_then(|kane| kane.test_url.clone())),
        ("logic", record.logic.as_ref().map(|logic| format!("{} is {}", logic.file, logic.status))),
        ("tree", record.verified_tree.as_deref().map(|tree| short_hash(tree).to_owned())),
        ("changed", work.map(|snapshot| some_of(snapshot.changed_files.iter()))),
        ("work", work.map(|snapshot| snapshot.reference.clone())),
        ("patch", work.and(record.workspace_evidence.as_ref()).map(|evidence| path(&evidence.patch_path))),
        (
            "effects",
            last.filter(|it| !it.effects.is_empty()).map(|it| some_of(it.effects.iter().map(|it| it.display()))),
        ),
        ("screenshot", failing.and_then(|attempt| attempt.verification.screenshot_path.as_deref()).map(path)),
        ("worktree", retained.map(|repository| path(&repository.workspace))),
        ("clean-up", record.cleanup_error.clone()),
        ("evidence", Some(path(&record.directory))),
    ];
    let line = |(label, value): (&str, Option<String>)| {
        Some(format!(
            "  {}  {}",
            paint(FAINT, format!("{label:LABEL_WIDTH$}")),
            hanging(&plain(value?), LABEL_WIDTH + 4)
        ))
    };
    facts.into_iter().filter_map(line).collect()
}

fn agent(record: &RunRecord) -> Option<String> {
    let (name, total) = record.agent_name.as_ref().or(record.agent.as_ref()).zip(record.agent_total)?;
    Some(format!("{name}: {}, {}", count(total.calls as usize, "call"), spending(total.duration_ms, &total.usage)))
}

fn verifier(verification: &Verification) -> String {
    let remark = if verification.judged_by_model { " (Kane judges by a model)" } else { "" };
    format!("{}{remark}", verification.verifier)
}

fn attempts(record: &RunRecord) -> String {
    let results: Vec<String> = record.attempts.iter().map(|attempt| attempt.verification.status.to_string()).collect();
    format!("{} ({})", results.join(", "), count(record.repairs.len(), "repair"))
}

fn some_of(names: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = names.len().saturating_sub(FILES_SHOWN);
    let shown = names.take(FILES_SHOWN).map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
