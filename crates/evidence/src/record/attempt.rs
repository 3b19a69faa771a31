//! One verification in `run.json`: the judge's findings, with the summary fields that scripts read.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::Time;
use super::{Baseline, Revision};
use crate::{
    CriterionStatus, Entry, Event, GatesVerdict, Judgement, KaneDetails, KaneReport, PageComparison, Status,
    StepStatus, TestVerdict, judge,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    /// Counted from 1.
    pub number: u32,
    #[schemars(with = "Time")]
    pub at: Timestamp,
    pub verification: Verification,
    pub application: Option<ApplicationRecord>,
    pub implementation_ref: Option<Revision>,
    /// New files that the application wrote. They are never delivered.
    pub effects: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ApplicationRecord {
    /// Missing for a server that the user runs.
    pub pid: Option<u32>,
    pub url: Option<String>,
    /// Nothing shows that the server which answered ran the files under test.
    #[serde(default)]
    pub external: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<ServiceRecord>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ServiceRecord {
    pub name: String,
    pub pid: Option<u32>,
    pub url: Option<String>,
    pub external: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub status: Status,
    pub verifier: String,
    #[serde(default)]
    pub judged_by_model: bool,
    /// Kane's own, or else what `elenchos test` exits with for this status.
    pub exit_code: i32,
    pub cancelled: bool,
    /// Whether it ran into its time limit. Only a run with a task says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timed_out: Option<bool>,
    pub summary: String,
    pub one_liner: String,
    /// Why it is not a pass.
    pub reason: Option<String>,
    /// The reason, when it is not the product's fault.
    pub error: Option<String>,
    pub criteria: Vec<CriterionRecord>,
    /// In seconds.
    pub duration: f64,
    pub final_url: Option<String>,
    pub screenshot_path: Option<PathBuf>,
    pub steps_taken: usize,
    /// Every step that ran.
    pub actions: Vec<StepRecord>,
    pub failures: Vec<StepRecord>,
    /// The number of the step that stopped the test.
    pub failed_step: Option<usize>,
    pub evidence: Evidence,
    pub tests: Vec<TestVerdict>,
    /// What else had to hold. A run of test files alone has no gates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gates: Option<GatesVerdict>,
    #[serde(flatten)]
    pub kane: Option<KaneDetails>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CriterionRecord {
    pub id: String,
    pub description: String,
    pub status: CriterionStatus,
    /// Its result without the change. Only `run --prove` knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<CriterionStatus>,
    pub observed: String,
    /// The requests before its checks that got a success which the test made up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_up: Vec<String>,
    pub evidence: CriterionEvidence,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CriterionEvidence {
    /// The heading of the step that decided it.
    pub step: Option<String>,
    /// The `seq` of the journal entry that decided it.
    pub event_id: Option<usize>,
    pub screenshot: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StepRecord {
    /// Counted from 1.
    pub step: usize,
    pub status: StepStatus,
    pub text: String,
    /// `step` or `optional_step`.
    #[serde(rename = "type")]
    pub kind: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub available: bool,
    /// Kane's evidence pack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack_path: Option<PathBuf>,
    pub screenshot_path: Option<PathBuf>,
}

impl Attempt {
    /// `attempts/NN`: where the files of an attempt lie in its run's folder.
    pub fn folder(number: u32) -> PathBuf {
        Path::new("attempts").join(format!("{number:02}"))
    }
}

impl Verification {
    /// Marks an attempt in which no test could run.
    pub fn fail_to_start(&mut self, reason: &str) {
        self.status = Status::VerifierError;
        self.one_liner = "the application did not start".to_owned();
        self.summary.clone_from(&self.one_liner);
        (self.reason, self.error) = (Some(reason.to_owned()), Some(reason.to_owned()));
    }

    /// Marks an attempt whose files were not run, because they hold a secret.
    pub fn fail_for_secret(&mut self, reason: &str) {
        (self.status, self.exit_code) = (Status::Fail, 1);
        self.one_liner = "the change holds a secret".to_owned();
        reason.clone_into(&mut self.summary);
        (self.reason, self.error) = (Some(reason.to_owned()), None);
    }

    /// Whether it got as far as its tests or, with no task, its gates.
    pub fn has_run(&self) -> bool {
        !self.tests.is_empty() || self.gates.as_ref().is_some_and(|gates| gates.is_alone)
    }

    /// Whether [`Self::fail_for_secret`] marked it. Nothing else fails without running.
    pub fn is_for_secret(&self) -> bool {
        self.status == Status::Fail && !self.has_run()
    }

    /// Whether the task's own tests passed, whatever the gates say.
    pub fn have_tests_passed(&self) -> bool {
        self.status == Status::Pass || self.gates.as_ref().is_some_and(|gates| gates.obstacle().is_some())
    }

    /// Gives each criterion the result that it had without the change.
    pub fn compare_with(&mut self, baseline: &Baseline) {
        self.criteria.iter_mut().for_each(|criterion| criterion.baseline = Some(baseline.status_of(&criterion.id)));
    }

    /// Judges the last verification in `entries`, whose journal lies in `folder`.
    pub fn of(entries: &[Entry], folder: &Path) -> Self {
        let Judgement { status, reason, tests, criteria, gates } = judge(entries);
        let (verifier, duration) = verifier_and_duration(entries).unwrap_or_default();
        let shown = || tests.iter().filter(|test| !test.hidden);
        let deciding = shown().find(|test| test.status == status).or_else(|| shown().next_back());
        let screenshot_path = deciding.and_then(TestVerdict::screenshot).map(|path| folder.join(path));
        let reports = kane_reports(entries);
        let kane = reports.iter().rfind(|(id, _)| deciding.is_some_and(|test| test.id == *id)).map(|(_, it)| *it);
        let screenshot_path = screenshot_path.or_else(|| kane?.screenshot_path.clone());
        let pack_path = kane.and_then(|kane| kane.pack_path.clone());
        let actions: Vec<_> = shown().flat_map(steps_that_ran).collect();
        let proven = criteria.iter().filter(|criterion| criterion.status == CriterionStatus::Pass).count();
        let of_gates = gates.as_ref().filter(|gates| gates.is_alone);
        let one_liner = match criteria.len() {
            0 if of_gates.is_some() => {
                of_gates.and_then(|it| it.pages.as_ref()).map_or("no page was explored".into(), PageComparison::gist)
            }
            0 => format!(
                "{} of {} tests passed",
                tests.iter().filter(|it| it.status == Status::Pass).count(),
                tests.len()
            ),
            all => format!("{proven} of {all} criteria passed"),
        };
        let criteria = criteria.into_iter().map(|it| CriterionRecord {
            id: it.id,
            description: it.description,
            status: it.status,
            baseline: None,
            observed: it.observed,
            made_up: it.made_up,
            evidence: CriterionEvidence {
                step: it.step,
                event_id: it.seq,
                screenshot: it.screenshot.map(|path| folder.join(path)),
            },
        });
        let exit_code = match status {
            Status::Pass => 0,
            Status::Fail => 1,
            Status::Inconclusive | Status::VerifierError => 2,
        };
        Self {
            status,
            verifier,
            judged_by_model: !reports.is_empty(),
            exit_code: kane.and_then(|kane| kane.exit_code).unwrap_or(exit_code),
            cancelled: false,
            timed_out: kane.map(|kane| kane.timed_out),
            summary: reason.as_ref().map_or_else(|| one_liner.clone(), |reason| format!("{one_liner}. {reason}")),
            one_liner,
            error: reason.clone().filter(|_| status != Status::Fail),
            reason,
            criteria: criteria.collect(),
            duration,
            final_url: deciding.and_then(|test| test.final_url.clone()),
            steps_taken: actions.len(),
            actions,
            failures: shown().flat_map(failures).collect(),
            failed_step: deciding.and_then(TestVerdict::failure).map(|failure| failure.step_index + 1),
            evidence: Evidence {
                available: screenshot_path.is_some() || pack_path.is_some(),
                pack_path,
                screenshot_path: screenshot_path.clone(),
            },
            screenshot_path,
            tests,
            gates,
            kane: kane.map(|kane| KaneDetails {
                healed: reports.iter().any(|(_, report)| report.details.healed),
                credits: reports.iter().filter_map(|(_, report)| report.details.credits).reduce(|sum, it| sum + it),
                ..kane.details.clone()
            }),
        }
    }
}

/// Those of the last verification, each with the id of its test.
fn kane_reports(entries: &[Entry]) -> Vec<(&str, &KaneReport)> {
    let (mut plans, mut reports) = (&[][..], Vec::new());
    for entry in entries {
        match &entry.event {
            Event::VerificationStarted { tests, .. } => (plans, reports) = (&tests[..], Vec::new()),
            Event::KaneReported { test, report } => reports.extend(plans.get(*test).map(|plan| (&*plan.id, &**report))),
            _ => {}
        }
    }
    reports
}

fn verifier_and_duration(entries: &[Entry]) -> Option<(String, f64)> {
    let (verifier, began) = entries.iter().rev().find_map(|entry| match &entry.event {
        Event::VerificationStarted { verifier, .. } => Some((verifier.clone(), entry.at)),
        _ => None,
    })?;
    let ended = entries.iter().rfind(|entry| !matches!(entry.event, Event::Run(_)))?.at;
    Some((verifier, ended.duration_since(began).as_millis() as f64 / 1000.0))
}

fn step_record(index: usize, step: &crate::StepVerdict, text: String) -> StepRecord {
    let kind = if step.optional { "optional_step" } else { "step" }.to_owned();
    StepRecord { step: index + 1, status: step.status, text, kind }
}

fn steps_that_ran(test: &TestVerdict) -> impl Iterator<Item = StepRecord> {
    let ran = test.steps.iter().enumerate().filter(|(_, step)| step.status != StepStatus::Skipped);
    ran.map(|(index, step)| step_record(index, step, step.heading.clone()))
}

fn failures(test: &TestVerdict) -> impl Iterator<Item = StepRecord> {
    test.failures()
        .map(|it| step_record(it.step_index, it.step, format!("{}: {}", it.sentence.text, it.outcome.summary())))
}
