//! What every format says of a run. None of it gives a hidden test away.

use std::collections::BTreeSet;

use elenchos_base::text::count;
use elenchos_evidence::{
    Attempt, CriterionStatus, Frame, GatesVerdict, HEALED, HunkResult, PageComparison, Proof, RunKind, RunState,
    Severity, Status, TestEdit, TestVerdict, Verification, clip,
};

use super::{ReportedRun, Tone, Verdict};
use crate::gates::{GateSummary, baseline_remark, summaries};
use crate::run::{dollars, last_attempt_stands, subject, verdict};
use crate::session::meaning;
use crate::style::{duration, one_line};

/// Of each kind.
const MOST_REMARKS: usize = 5;

pub(super) const FIGURES: [&str; 6] = ["Passed", "Repairs", "Agent", "Cost", "Time", "Change"];

pub(super) struct Criterion<'a> {
    pub id: &'a str,
    pub description: &'a str,
    pub status: CriterionStatus,
    pub observed: String,
    pub baseline: Option<CriterionStatus>,
    /// The journal entry that decided it.
    pub seq: Option<usize>,
}

impl Criterion<'_> {
    pub fn verdict(&self) -> Verdict {
        self.status.into()
    }

    /// What its result on the baseline says of the change.
    pub fn before(&self) -> Option<Verdict> {
        Some(match (self.baseline?, self.status) {
            (CriterionStatus::Pass, CriterionStatus::Fail) => {
                Verdict::new(Tone::Bad, "held before: the change broke it")
            }
            (CriterionStatus::Pass, _) => Verdict::new(Tone::Unsure, "already held: proves nothing about the change"),
            (CriterionStatus::Fail, _) => Verdict::new(Tone::Quiet, "failed before the change"),
            (CriterionStatus::Unverified, _) => Verdict::new(Tone::Quiet, "not judged before the change"),
        })
    }
}

impl ReportedRun {
    pub(super) fn verdict(&self) -> Verdict {
        Verdict::new(self.record.status.into(), verdict(&self.record).1)
    }

    pub(super) fn title(&self) -> String {
        match &self.record.task {
            Some(task) => one_line(format!("{} ({})", task.title, task.id)),
            None => subject(&self.record),
        }
    }

    pub(super) fn agent(&self) -> Option<&str> {
        self.record.agent_name.as_deref().or(self.record.agent.as_deref()).filter(|_| self.record.kind == RunKind::Run)
    }

    /// The last attempt, unless its result was thrown out.
    pub(super) fn standing_attempt(&self) -> Option<&Attempt> {
        self.record.attempts.last().filter(|_| last_attempt_stands(&self.record))
    }

    pub(super) fn tests(&self) -> &[TestVerdict] {
        self.standing_attempt().map(|attempt| &attempt.verification.tests[..]).unwrap_or_default()
    }

    pub(super) fn gates(&self) -> Option<&GatesVerdict> {
        self.standing_attempt()?.verification.gates.as_ref()
    }

    pub(super) fn gate_summaries(&self) -> Vec<GateSummary<'_>> {
        self.standing_attempt().map(|attempt| summaries(&attempt.verification)).unwrap_or_default()
    }

    pub(super) fn pages(&self) -> Option<&PageComparison> {
        self.gates()?.pages.as_ref()
    }

    /// Those of the other tests that did not pass, and of the findings on pages.
    pub(super) fn traces_of_gates(&self) -> Vec<&[Frame]> {
        let of_tests = self.gates().into_iter().flat_map(|gates| &gates.results).map(|it| &it.trace[..]);
        let of_pages = self.pages().into_iter().flat_map(|pages| &pages.findings).map(|it| &it.trace[..]);
        of_tests.chain(of_pages).filter(|trace| !trace.is_empty()).collect()
    }

    /// What the gates do not say and a reviewer must know, each with a label.
    pub(super) fn remarks(&self) -> Vec<(&'static str, String)> {
        let changed = self.pages().into_iter().flat_map(|pages| pages.of(Severity::Changed));
        let changed = changed.map(|it| format!("{}: {}", it.url, it.message.lines().next().unwrap_or_default()));
        let open = self.tests().iter().filter(|test| !test.hidden);
        let results = open.flat_map(|test| &test.steps).flat_map(|step| &step.sentences).flat_map(|it| &it.result);
        let made_up: BTreeSet<String> = results.flat_map(|result| result.made_up.clone()).collect();
        let lists: [(_, Vec<String>); 3] = [
            ("changed elsewhere", changed.collect()),
            ("tests that the change edits", self.test_edits().iter().map(|edit| edit.path.clone()).collect()),
            ("made-up replies that checks rest on", made_up.into_iter().collect()),
        ];
        let shortened = |mut lines: Vec<String>| {
            let more = lines.split_off(lines.len().min(MOST_REMARKS)).len();
            lines.extend((more > 0).then(|| format!("and {more} more")));
            lines.join("\n")
        };
        lists
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(label, lines)| (label, shortened(lines)))
            .collect()
    }

    pub(super) fn coverage_lines(&self) -> Vec<String> {
        let lines = self.pages().map(|pages| crate::pages::coverage_lines(&pages.coverage)).unwrap_or_default();
        lines.iter().map(|line| sentence(line)).collect()
    }

    pub(super) fn baseline_remark(&self) -> Option<String> {
        self.gates().and_then(baseline_remark).map(|remark| sentence(&remark))
    }

    pub(super) fn test_edits(&self) -> &[TestEdit] {
        self.gates().map(|gates| &gates.test_edits[..]).unwrap_or_default()
    }

    pub(super) fn why(&self) -> String {
        let record = &self.record;
        if let Some(session) = &record.session {
            return format!("{} {}", meaning(session.verdict), sentence(&session.reason));
        }
        let last = record.attempts.last().map(|attempt| &attempt.verification);
        match (record.status, &record.error, last) {
            (_, Some(error), _) => format!("There is no result ({}). {}", error.code, sentence(&error.message)),
            (state, ..) if !state.is_final() => "This run is still going on, so it has no result yet.".to_owned(),
            (RunState::Verified, _, Some(last)) if record.repairs.is_empty() => sentence(&last.one_liner),
            (RunState::Verified, _, Some(last)) => {
                format!("{}, after {}.", last.one_liner, count(record.repairs.len(), "repair"))
            }
            _ => record.events.last().map(|ending| sentence(&ending.detail)).unwrap_or_default(),
        }
    }

    /// What to do about a run with no result, or one that a gate failed.
    pub(super) fn hint(&self) -> Option<String> {
        let hint = self.record.error.as_ref().map(|error| &error.hint).or_else(|| self.gates()?.hint.as_ref());
        hint.filter(|hint| !hint.is_empty()).map(|hint| sentence(hint))
    }

    pub(super) fn criteria(&self) -> Vec<Criterion<'_>> {
        let judged = self.standing_attempt().map(|it| &it.verification.criteria).filter(|it| !it.is_empty());
        if let Some(judged) = judged {
            let rows = judged.iter().map(|it| Criterion {
                id: &it.id,
                description: &it.description,
                status: it.status,
                observed: it.observed.clone()
                    + &elenchos_evidence::made_up_remark(&it.made_up).map(|it| format!(" ({it})")).unwrap_or_default(),
                baseline: it.baseline,
                seq: it.evidence.event_id,
            });
            return rows.collect();
        }
        // A session has checks instead, and a record of Elenchos 0.1 keeps only its verdict.
        let task =
            self.record.task.iter().filter(|_| self.record.kind != RunKind::Session && self.record.format_version > 0);
        let rows = task.flat_map(|task| &task.acceptance_criteria).map(|it| Criterion {
            id: &it.id,
            description: &it.description,
            status: CriterionStatus::Unverified,
            observed: "no attempt gave it a result that stands".to_owned(),
            baseline: None,
            seq: None,
        });
        rows.collect()
    }

    /// The values of [`FIGURES`]. What is not known is left out, and is not zero.
    pub(super) fn figures(&self) -> [Option<String>; FIGURES.len()] {
        let record = &self.record;
        [
            self.score(),
            (record.kind == RunKind::Run).then(|| record.repairs.len().to_string()),
            self.agent().map(str::to_owned),
            record.agent_total.and_then(|total| total.usage.cost_usd).map(dollars),
            self.duration_ms().map(duration),
            self.diff.as_ref().map(|diff| diff.size()),
        ]
    }

    pub(super) fn known_figures(&self) -> Vec<(&'static str, String)> {
        FIGURES.into_iter().zip(self.figures()).filter_map(|(label, value)| Some((label, value?))).collect()
    }

    pub(super) fn duration_ms(&self) -> Option<u64> {
        crate::run::elapsed_ms(&self.record)
    }

    fn score(&self) -> Option<String> {
        let criteria = self.criteria();
        let (nouns, passes): (_, Vec<bool>) = match &self.record.session {
            Some(session) => (["check", "checks"], session.checks.iter().map(|it| it.result == Status::Pass).collect()),
            None if criteria.is_empty() => {
                (["test", "tests"], self.tests().iter().map(|it| it.status == Status::Pass).collect())
            }
            None => (["criterion", "criteria"], criteria.iter().map(|it| it.status == CriterionStatus::Pass).collect()),
        };
        let (passed, all) = (passes.iter().filter(|it| **it).count(), passes.len());
        (all > 0).then(|| format!("{passed} of {all} {}", nouns[usize::from(all > 1)]))
    }

    /// What a reviewer should know before trusting the verdict.
    pub(super) fn caveats(&self) -> Vec<String> {
        let record = &self.record;
        let last = record.attempts.last();
        let has = |test: fn(&Verification) -> bool| last.is_some_and(|attempt| test(&attempt.verification));
        let is_external = last.and_then(|it| it.application.as_ref()).is_some_and(|it| it.external);
        let criteria = self.criteria();
        let fixed = [
            (
                record.kind == RunKind::Check,
                "this compares the change with its base, and does not show that it does what it is for",
            ),
            (!self.test_edits().is_empty(), "the change edits existing tests or their settings"),
            (has(|it| it.judged_by_model), "Kane judged this run, and Kane judges by a model"),
            (has(|it| it.kane.as_ref().is_some_and(|kane| kane.healed)), HEALED),
            (
                is_external && record.kind != RunKind::Test,
                "Elenchos did not start the server, so nothing shows that it ran these files",
            ),
            (
                !criteria.is_empty()
                    && criteria.iter().all(|it| [Some(it.status), it.baseline] == [Some(CriterionStatus::Pass); 2]),
                "every criterion held before the change, so this run proves nothing about it",
            ),
        ];
        let fixed = fixed.into_iter().filter_map(|(applies, text)| applies.then_some(text));
        fixed.chain(record.warnings.iter().chain(&record.cleanup_error).map(String::as_str)).map(sentence).collect()
    }

    /// What the verdict is about, for finding it again.
    pub(super) fn identifiers(&self) -> Vec<(&'static str, String)> {
        let record = &self.record;
        let uncommitted = record.snapshot.as_ref().filter(|_| matches!(record.kind, RunKind::Verify | RunKind::Check));
        let facts = [
            ("Run", Some(record.id.to_string())),
            ("Started", Some(record.started_at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string())),
            ("Continued from", record.continued_from.as_ref().map(ToString::to_string)),
            ("Run of the contract", record.session.as_ref().and_then(|it| Some(it.contract_run.as_ref()?.id.clone()))),
            ("Isolation", record.isolation.summary()),
            ("Verifier", record.attempts.last().map(|attempt| attempt.verification.verifier.clone())),
            ("Logic", record.logic.as_ref().map(|logic| format!("{} is {}", logic.file, logic.status))),
            ("Base commit", record.repository.as_ref().and_then(|it| it.baseline.head.clone())),
            ("Uncommitted files", uncommitted.map(|snapshot| clip(&snapshot.changed_files.join(", "), 2_000))),
            ("Verified tree", record.verified_tree.clone()),
            ("Contract", record.contract.as_ref().map(|contract| contract.contract_digest.clone())),
            ("Journal's last hash", Some(record.journal_head.clone())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value.filter(|it| !it.is_empty())?))).collect()
    }
}

/// What came of reverting the change hunk by hunk, if that was done.
pub(super) fn proof_summary(proof: &Proof) -> Option<String> {
    let parts = [
        (HunkResult::Noticed, "noticed"),
        (HunkResult::Unnoticed, "that no check noticed"),
        (HunkResult::Inconclusive, "with no result"),
        (HunkResult::NotTried, "not tried within the budget"),
    ];
    let parts = parts.map(|(result, words)| (proof.hunks_that_are(result).count(), words));
    let parts: Vec<String> =
        parts.iter().filter(|it| it.0 > 0).map(|(number, words)| format!("{number} {words}")).collect();
    let all = count(proof.hunks.len(), "hunk");
    (!parts.is_empty()).then(|| format!("Does a check fail when one hunk is reverted? Of {all}: {}.", parts.join(", ")))
}

/// Our messages begin in lower case and have no full stop. A first word that may be a name is left as it is.
fn sentence(text: &str) -> String {
    let mut text = text.trim().to_owned();
    let is_word = text.split(' ').next().is_some_and(|word| word.bytes().all(|it| it.is_ascii_lowercase()));
    if let Some(first) = text.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    if !text.is_empty() && !text.ends_with(['.', '!', '?']) && !text.contains('\n') {
        text.push('.');
    }
    text
}
