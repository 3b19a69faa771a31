//! Checks that held, and are judged again once the action's work has been seen through.

use std::time::{Duration, Instant};

use elenchos_contract::sentence::{Action, EffectCheck, FileTest, PageAction, Sentence};
use elenchos_evidence::{Event, Outcome, SessionEvent, Stamp};
use elenchos_ui::{Pace, Retraction};

use super::{Entry, Session};

/// A log line, a file or a row may come this long after the action that causes it.
const LATE_EFFECTS: Duration = Duration::from_secs(1);

/// A check, as the journal knows it.
#[derive(Clone)]
pub(crate) enum Origin {
    Planned { test: usize, step: usize, sentence: usize },
    Said(String),
}

impl Origin {
    pub(super) fn of(entry: Entry<'_>) -> Option<Self> {
        match entry {
            Entry::Planned { test, step, sentence } => Some(Self::Planned { test, step, sentence }),
            Entry::Check(text) => Some(Self::Said(text.to_owned())),
            Entry::Action(_) | Entry::Wait(_) => None,
        }
    }
}

pub(crate) struct TakenBack {
    pub origin: Origin,
    pub outcome: Outcome,
    pub stamp: Option<Stamp>,
}

#[derive(Default)]
pub(super) struct OpenChecks {
    /// By the driver's numbers.
    pub of_page: Vec<(usize, Origin)>,
    absences: Vec<(EffectCheck, Origin)>,
    pub last_action: Option<Instant>,
    pub last_check: Option<Instant>,
}

impl OpenChecks {
    /// A later check of the same thing says what the test expects of it by then.
    pub fn held(&mut self, check: EffectCheck, origin: Option<Origin>) {
        let is_superseded = |earlier: &EffectCheck| match (earlier, &check) {
            (EffectCheck::Log(earlier), EffectCheck::Log(later)) => later.value.contains(&earlier.value),
            (EffectCheck::File { test: FileTest::Content(earlier_text), .. }, EffectCheck::File { test, .. }) => {
                let is_its_text = matches!(test, FileTest::Content(later) if later.value.contains(&earlier_text.value));
                earlier.path() == check.path() && is_its_text
            }
            _ if earlier.query().is_some() => earlier.query() == check.query(),
            _ => earlier.path() == check.path(),
        };
        let is_open = check.polarity().rests_on_absence()
            && (check.path().or(check.query().map(|it| &*it.sql)).is_some() || matches!(check, EffectCheck::Log(_)));
        self.absences.retain(|(earlier, _)| !is_superseded(earlier));
        self.absences.extend(origin.filter(|_| is_open && self.last_action.is_some()).map(|origin| (check, origin)));
    }
}

/// How earlier checks are to be followed up before this sentence. `None` if it changes nothing.
pub(crate) fn pace_before(sentence: &Sentence) -> Option<Pace> {
    match sentence {
        Sentence::Check(_) => None,
        // The dialog is part of the work of the action before it.
        Sentence::Action(
            Action::Wait(_)
            | Action::WaitUntil(_, _)
            | Action::Store { .. }
            | Action::Keep { .. }
            | Action::Page(PageAction::Dialog(_) | PageAction::Confirm),
        ) => None,
        Sentence::Action(Action::Page(action)) if action.is_navigation() => Some(Pace::Skipping),
        Sentence::Action(Action::StartAfresh) => Some(Pace::Skipping),
        Sentence::Action(
            Action::Page(_)
            | Action::If { .. }
            | Action::Call(_)
            | Action::Run(_)
            | Action::Restart
            | Action::Simulate(_),
        ) => Some(Pace::Real),
    }
}

impl Session {
    pub fn has_open_checks(&self) -> bool {
        !self.state.open.absences.is_empty() || self.state.driver.as_ref().is_some_and(|it| it.has_standing_checks())
    }

    /// Records a second result, a failure, for each check that has been taken back.
    pub async fn follow_up(&mut self, pace: Pace) -> Result<Vec<TakenBack>, Outcome> {
        let mut failed = Vec::new();
        if let Some(driver) = &mut self.state.driver {
            for Retraction { check, outcome } in driver.follow_up(pace).await? {
                let origin = self.state.open.of_page.iter().rfind(|(number, _)| *number == check);
                failed.extend(origin.map(|(_, origin)| (origin.clone(), outcome)));
            }
        }
        let absences = std::mem::take(&mut self.state.open.absences);
        if let Some(at) = self.state.open.last_action.filter(|_| !absences.is_empty()) {
            tokio::time::sleep(LATE_EFFECTS.saturating_sub(at.elapsed())).await;
        }
        for (check, origin) in absences {
            if let Err(Outcome::Violated { expected, seen }) = self.state.effects.look(&self.env, &check).await {
                failed.push((origin, Outcome::violated(expected, format!("{seen} a moment later"))));
            }
        }
        Ok(failed.into_iter().map(|(origin, outcome)| self.take_back(origin, outcome)).collect())
    }

    fn take_back(&mut self, origin: Origin, outcome: Outcome) -> TakenBack {
        let result = outcome.clone().into();
        let event = match origin.clone() {
            Origin::Planned { test, step, sentence } => {
                self.record_happenings(test);
                Event::Performed { test, step, sentence, result }
            }
            Origin::Said(text) => Event::Session(SessionEvent::Checked { text, result }),
        };
        TakenBack { origin, outcome, stamp: self.env.journal.stamp(event).ok() }
    }
}
