//! The conditions that a test makes, and what they mean for its checks.

use std::time::Duration;

use elenchos_contract::sentence::{PageCheck, Presence, Role, Simulation, State};
use elenchos_evidence::Outcome;

use super::plan::Plan;
use super::timeline::Purpose;
use super::{Driver, RETRY_PATIENCE, needs};
use crate::check::{Subject, wording};
use crate::surface::Input;

/// How long after an action the request that is to be delayed may still begin.
const REQUEST_LAG: Duration = Duration::from_millis(400);

/// What a check came to while a reply was being delayed.
pub(super) enum DuringDelay {
    NoDelay,
    Held(Outcome),
    NotHeld,
}

impl Driver {
    pub async fn simulate(&mut self, simulation: &Simulation, wait: Duration) -> Result<String, Outcome> {
        let input = Input::Simulate(simulation);
        if self.is_blank() || matches!(simulation, Simulation::Answer(..)) {
            self.forget_view();
            return self.surface.deliver(input).await.map(|_| "that it is so from now on".to_owned());
        }
        self.begin_take(simulation);
        self.attempt([], wait, |_| Plan::untargeted(input, "the page")).await
    }

    /// Whether it has gone nowhere yet.
    pub fn is_blank(&self) -> bool {
        self.timeline.actions() == 0
    }

    /// The requests that got a success which the test made up.
    pub fn made_up_successes(&self) -> Vec<String> {
        let exchanges = self.surface.history().exchanges;
        let successes = exchanges.iter().filter(|it| it.is_made_up && it.status.is_some_and(|status| status < 400));
        let path = |url: &str| url::Url::parse(url).map(|it| it.path().to_owned()).unwrap_or_default();
        let labels: std::collections::BTreeSet<String> =
            successes.map(|it| format!("{} {}", it.method, path(&it.url))).collect();
        labels.into_iter().collect()
    }

    /// The requests that were to be failed, held or delayed, and that the page has not made.
    pub fn unmet_requests(&self) -> Vec<String> {
        self.surface.history().unmet.iter().map(ToString::to_string).collect()
    }

    /// A test whose rule met no request has shown nothing about the fault or the reply that it made up.
    pub fn require_faults_met(&self) -> Result<(), Outcome> {
        let history = self.surface.history();
        let Some(rule) = history.unmet.first() else { return Ok(()) };
        let near = history.exchanges.iter().find(|it| rule.resemble(&it.method, &it.url));
        let advice = near.map_or_else(
            || "put the rule before the action that sends it, or remove it".to_owned(),
            |sent| format!("it sent {} {}", sent.method, sent.url),
        );
        Err(Outcome::undecided(format!("the page never sent {rule} while the test's rule for it held; {advice}")))
    }

    pub(super) async fn during_delay(&mut self, check: &PageCheck, wait: Duration) -> Result<DuringDelay, Outcome> {
        let (mut request, mut result) = (needs::of_check(check), DuringDelay::NoDelay);
        loop {
            let traffic = self.surface.traffic();
            let is_delayed = |driver: &Self| driver.surface.traffic().pending.iter().any(|work| !work.delay.is_zero());
            let may_begin = self.timeline.since_action() < REQUEST_LAG
                || traffic
                    .pending
                    .iter()
                    .any(|it| it.since.elapsed() < REQUEST_LAG && self.timeline.since_action() < wait);
            if !traffic.has_delays || self.surface.has_dialog() || !(is_delayed(self) || may_begin) {
                return Ok(result);
            }
            if is_delayed(self) {
                result = DuringDelay::NotHeld;
            }
            if let Some(view) = self.peek(&request).await?
                && let outcome = self.evaluate(check, &view)
                && outcome.is_held()
                && is_delayed(self)
            {
                if is_about_being_busy(check) {
                    self.timeline.held(check, &view, Purpose::Wait, wait, &self.surface.history());
                }
                return Ok(DuringDelay::Held(outcome));
            }
            request.patience = RETRY_PATIENCE;
        }
    }
}

/// Whether the check is meant for the time before a reply. Any other must hold after it.
pub(super) fn is_about_being_busy(check: &PageCheck) -> bool {
    let names_work =
        || Subject::of_check(check).is_some_and(|it| it.words().iter().any(|word| wording::names_work(word)));
    match check.plain() {
        PageCheck::State { state: State::Enabled, holds, .. } => !holds,
        PageCheck::Element { target, presence: Presence::Visible } => target.role == Some(Role::Meter) || names_work(),
        PageCheck::Text { presence: Presence::Visible, .. } => names_work(),
        PageCheck::Compare { comparison, .. } => {
            !check.polarity().rests_on_absence() && wording::names_work(&comparison.value)
        }
        _ => false,
    }
}
