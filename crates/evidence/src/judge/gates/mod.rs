//! Decides what the change broke. Only a defect that shows twice, and not on the baseline, counts against it.

#[cfg(test)]
mod tests;
mod verdict;

use std::collections::{HashMap, HashSet};

pub use verdict::{GateStatus, GateVerdict, GatesVerdict};

use crate::{Counting, Defect, GateItem, GateKind, GatePlan, Observation, PageComparison, Status, Trial, TrialResult};

/// The trials of one attempt's gates.
#[derive(Debug, Clone)]
pub struct GateTally {
    plan: GatePlan,
    results: HashMap<(usize, Trial), TrialResult>,
    /// An error that the baseline showed during any test is old in all of them.
    old_symptoms: HashSet<String>,
    pages: Option<PageComparison>,
}

impl GateTally {
    pub fn new(plan: GatePlan) -> Self {
        Self { plan, results: HashMap::new(), old_symptoms: HashSet::new(), pages: None }
    }

    pub fn item(&self, index: usize) -> Option<&GateItem> {
        self.plan.items.get(index)
    }

    /// A later result never replaces an earlier one of the same trial.
    pub fn add(&mut self, item: usize, trial: Trial, result: &TrialResult) {
        let kind = self.item(item).map(|item| item.kind);
        if let (Some(GateKind::Health), Trial::Baseline, TrialResult::Ran(seen)) = (kind, trial, result) {
            self.old_symptoms.extend(seen.defects.iter().map(|defect| defect.digest.clone()));
        }
        self.results.entry((item, trial)).or_insert_with(|| result.clone());
    }

    pub fn add_pages(&mut self, comparison: &PageComparison) {
        self.pages.get_or_insert_with(|| comparison.clone());
    }

    pub fn is_alone(&self) -> bool {
        self.plan.is_alone
    }

    /// Whether a gate that has its result keeps the attempt from passing.
    pub fn has_obstacle(&self) -> bool {
        (0..self.plan.items.len())
            .flat_map(|index| self.decide(index))
            .any(|it| it.status.consequence() != Status::Pass)
    }

    pub fn result(&self, item: usize, trial: Trial) -> Option<&TrialResult> {
        self.results.get(&(item, trial))
    }

    /// The items that cannot be judged without `trial`.
    pub fn awaiting(&self, trial: Trial) -> Vec<usize> {
        (0..self.plan.items.len()).filter(|index| self.decide(*index).err() == Some(trial)).collect()
    }

    /// The gates are only tried once the task's own test has passed.
    pub(super) fn verdict(&self, has_test_passed: bool) -> GatesVerdict {
        let result = |(index, item)| {
            if !has_test_passed {
                return explained(blank(item), GateStatus::NotRun, "the task's own test did not pass");
            }
            self.decide(index).unwrap_or_else(|_| explained(blank(item), GateStatus::Inconclusive, "it was cut short"))
        };
        let results = self.plan.items.iter().enumerate().map(result).collect();
        GatesVerdict::new(&self.plan, results, self.pages.clone())
    }

    /// The error is the trial that is still needed.
    fn decide(&self, index: usize) -> Result<GateVerdict, Trial> {
        let item = &self.plan.items[index];
        if let Some(pages) = self.pages.as_ref().filter(|_| item.kind == GateKind::Pages) {
            let (broken, duration_ms) = (pages.defects(), pages.coverage.duration_ms);
            let status = if broken.is_empty() { GateStatus::Pass } else { GateStatus::Fail };
            return Ok(GateVerdict { status, broken, duration_ms, ..blank(item) });
        }
        let tried = |trial| self.result(index, trial).ok_or(trial);
        let first = match tried(Trial::First)? {
            TrialResult::Ran(first) => first,
            TrialResult::NotRun { reason } => return Ok(explained(blank(item), GateStatus::NotRun, reason)),
            TrialResult::Unavailable { reason } => return Ok(explained(blank(item), GateStatus::Inconclusive, reason)),
        };
        let verdict = GateVerdict {
            duration_ms: first.duration_ms,
            evidence: first.path.clone(),
            trace: first.trace.clone(),
            ..blank(item)
        };
        let unknown = |why: String| {
            explained(GateVerdict { broken: first.defects.clone(), ..verdict.clone() }, GateStatus::Inconclusive, &why)
        };
        let may_have_lost_tests =
            item.counting == Counting::Always || (item.counting == Counting::OnFailure && first.has_skips);
        let is_always_counted = may_have_lost_tests && first.passed.is_some();
        if first.defects.is_empty() && !is_always_counted {
            return Ok(verdict);
        }
        // What is known to have been broken needs no second try.
        if let Ok(TrialResult::Ran(baseline)) = tried(Trial::Baseline) {
            let verdict = self.compare(item, [first, first], Some(baseline), verdict.clone());
            if verdict.status <= GateStatus::AlreadyBroken && tried(Trial::Second).is_err() {
                return Ok(verdict);
            }
        }
        let second = match first.defects.is_empty() {
            true => first,
            false => match tried(Trial::Second)? {
                // A test that stopped earlier did not get to where the error was.
                TrialResult::Ran(second) if item.kind == GateKind::Health && second.passed < first.passed => first,
                TrialResult::Ran(second) => second,
                TrialResult::NotRun { reason } | TrialResult::Unavailable { reason } => {
                    return Ok(unknown(format!("it could not be tried again ({reason})")));
                }
            },
        };
        if second.defects.is_empty() && !is_always_counted {
            return Ok(GateVerdict { status: GateStatus::Flaky, flaky: first.defects.clone(), ..verdict });
        }
        let baseline = match () {
            () if self.plan.baseline.is_same => Some(second),
            () if item.is_new => None,
            () => match tried(Trial::Baseline)? {
                TrialResult::Ran(baseline) => Some(baseline),
                _ if second.defects.is_empty() => None,
                TrialResult::NotRun { reason } | TrialResult::Unavailable { reason } => {
                    return Ok(unknown(format!("the baseline could not be tried ({reason})")));
                }
            },
        };
        Ok(self.compare(item, [first, second], baseline, verdict))
    }

    fn compare(
        &self,
        item: &GateItem,
        [first, second]: [&Observation; 2],
        baseline: Option<&Observation>,
        verdict: GateVerdict,
    ) -> GateVerdict {
        let old = baseline.map(|it| &it.defects[..]).unwrap_or_default();
        let split = |tried: &Observation| match item.kind {
            GateKind::Health if !self.plan.baseline.is_same => {
                tried.defects.iter().cloned().partition(|defect| self.old_symptoms.contains(&defect.digest))
            }
            _ => shared_and_own(&tried.defects, old),
        };
        let ((_, new_at_first), (already_broken, new)) = (split(first), split(second));
        let (mut broken, mut flaky) = shared_and_own(&new, &new_at_first);
        flaky.extend(shared_and_own(&new_at_first, &new).1);
        // It passed before and now fails every time, though never in the same words.
        if broken.is_empty() && old.is_empty() && item.kind != GateKind::Health && !new.is_empty() {
            (broken, flaky) = (new, Vec::new());
        }
        let (now, before) = (first.passed.max(second.passed), baseline.and_then(|it| it.passed));
        if let Some((now, before)) = now.zip(before).filter(|(now, before)| now < before)
            && broken.is_empty()
            && item.counting != Counting::Never
        {
            broken = match item.kind {
                GateKind::Tests => second.defects.clone(),
                _ => vec![Defect::new("fewer", format!("{now} tests pass, and {before} did before"), "")],
            };
        }
        let already_broken =
            if item.kind == GateKind::Tests && !broken.is_empty() { Vec::new() } else { already_broken };
        let status = match () {
            () if !broken.is_empty() => GateStatus::Fail,
            () if !flaky.is_empty() => GateStatus::Flaky,
            () if !already_broken.is_empty() => GateStatus::AlreadyBroken,
            () => GateStatus::Pass,
        };
        let verdict = GateVerdict { status, broken, already_broken, flaky, evidence: second.path.clone(), ..verdict };
        match (status, second.status, baseline.map(|it| it.status)) {
            (GateStatus::Fail, Status::Inconclusive | Status::VerifierError, _) => {
                explained(verdict, GateStatus::Inconclusive, "it now has no result")
            }
            (GateStatus::Fail, _, Some(Status::VerifierError)) => {
                explained(verdict, GateStatus::Inconclusive, "it had no result on the baseline")
            }
            _ => verdict,
        }
    }
}

fn blank(item: &GateItem) -> GateVerdict {
    let (reason, broken, already_broken, flaky, duration_ms, evidence, trace) = Default::default();
    let (gate, name, status) = (item.kind, item.name.clone(), GateStatus::Pass);
    GateVerdict { gate, name, status, reason, broken, already_broken, flaky, duration_ms, evidence, trace }
}

fn explained(verdict: GateVerdict, status: GateStatus, reason: &str) -> GateVerdict {
    GateVerdict { status, reason: Some(reason.to_owned()), ..verdict }
}

/// Those of `defects` that `others` has too, and the rest. One error that is there twice is two.
fn shared_and_own(defects: &[Defect], others: &[Defect]) -> (Vec<Defect>, Vec<Defect>) {
    let mut left: HashMap<&str, usize> = HashMap::new();
    others.iter().for_each(|other| *left.entry(&other.digest).or_default() += 1);
    defects.iter().cloned().partition(|defect| match left.get_mut(&*defect.digest) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    })
}
