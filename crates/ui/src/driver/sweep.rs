//! Lists that draw only some rows, and parts that are built when they are reached: scrolling through them before
//! something is called missing, absent or counted.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{PageCheck, Presence, Quantity, Target};
use elenchos_evidence::Outcome;
use tokio::time::Instant;

use super::settle::Patience;
use super::timeline::{Purpose, SHORT_WORK, is_denial_of_sight, presence_of};
use super::{Driver, needs};
use crate::check::{self, Length, Subject};
use crate::find::{find_all, find_scope};
use crate::surface::ReadRequest;
use crate::view::{Handle, Sight, View};

/// A list that has not ended after this long, or after growing this often, has no end.
const LONGEST_SWEEP: Duration = Duration::from_secs(20);
const MOST_GROWTHS: usize = 30;

/// A sentence looks for what is not drawn yet once it has failed for this long.
pub const BEFORE_SWEEPING: Duration = Duration::from_millis(700);

const NO_END: &str = "the list has no end that scrolling reaches";

pub(super) enum Swept<T> {
    /// Nothing was left to be drawn.
    Still,
    Ended,
    Endless,
    Found(T),
}

impl Driver {
    /// Shows `look` the page at each stop, until it finds something. If it `stays`, the page is left there.
    pub(super) async fn sweep<T>(
        &mut self,
        request: &ReadRequest,
        (within, stays): (Option<Handle>, bool),
        wait: Duration,
        mut look: impl FnMut(&Self, &Arc<View>) -> Option<T>,
    ) -> Result<Swept<T>, Outcome> {
        let (began, mut swept, mut growths) = (Instant::now(), Ok(Swept::Still), 0);
        let mut size = self.timeline.latest().map_or(0, |view| view.all().end);
        while matches!(swept, Ok(Swept::Still | Swept::Ended)) && self.surface.sweep_on(within).await {
            swept = self.stop_of_sweep(request, wait).await.map(|view| {
                growths += usize::from(view.all().end > size);
                size = size.max(view.all().end);
                let is_endless = began.elapsed() > LONGEST_SWEEP || growths > MOST_GROWTHS;
                look(self, &view).map_or(if is_endless { Swept::Endless } else { Swept::Ended }, Swept::Found)
            });
        }
        self.surface.end_sweep(within, stays && matches!(swept, Ok(Swept::Found(_)))).await;
        if !matches!(swept, Ok(Swept::Still)) {
            self.recent = None;
        }
        swept
    }

    /// The page once what the scrolling asked for has come.
    async fn stop_of_sweep(&mut self, request: &ReadRequest, wait: Duration) -> Result<Arc<View>, Outcome> {
        let began = Instant::now();
        loop {
            let view = self.settled_with(request, wait, Patience::ForContent).await?;
            if check::signs_of_work(&view).next().is_none() || view.page.is_calm() || began.elapsed() > SHORT_WORK {
                return Ok(view);
            }
        }
    }

    /// What is left of a check that holds on `view` once all that it is about has been drawn.
    pub(super) async fn confirm_throughout(
        &mut self,
        check: &PageCheck,
        view: &View,
        held: Outcome,
        wait: Duration,
    ) -> Result<Outcome, Outcome> {
        if let Some(outcome) = self.judge_count(check, view, wait).await? {
            self.timeline.drop_last_claim();
            return Ok(outcome);
        }
        let against = |driver: &Self, stop: &Arc<View>| {
            if !is_denial_of_sight(check) {
                return Some(driver.evaluate(check, stop))
                    .filter(|it| matches!(check, PageCheck::Every { .. }) && !it.is_held());
            }
            // A link back to the top comes with the scrolling, and is not part of the list.
            let content = stop.dimmed(|_, node| if node.pinned { Sight::Hidden } else { Sight::Visible });
            let seen = driver.timeline.sighting(check, &content)?;
            Some(Outcome::violated(check::expectation(check), format!("{seen}, on scrolling")))
        };
        if matches!(check, PageCheck::Compare { .. }) {
            return Ok(held);
        }
        let part = Subject::of_check(check).and_then(|subject| subject.scope_in(view));
        let undrawn = check::undrawn_series(view, &part.unwrap_or_else(|| view.all()));
        let has_gone = presence_of(check) == Some(Presence::NoLongerVisible);
        let outcome =
            match (self.sweep(&needs::of_check(check), (part_of(check, view), false), wait, against).await?, undrawn) {
                (Swept::Found(outcome), _) => outcome,
                (Swept::Endless, _) | (Swept::Still, Some(Length::Endless)) if !has_gone => {
                    Outcome::undecided(format!("{NO_END}, so what it does not show proves nothing"))
                }
                (Swept::Still, Some(Length::Known(length))) if !has_gone => {
                    Outcome::undecided(format!("a list has {length} entries, and scrolling does not show them all"))
                }
                _ => return Ok(held),
            };
        self.timeline.drop_last_claim();
        Ok(outcome)
    }

    /// Looks for what would make a failing check hold.
    pub(super) async fn look_throughout(
        &mut self,
        check: &PageCheck,
        view: &View,
        wait: Duration,
    ) -> Result<Swept<Outcome>, Outcome> {
        if let Some(outcome) = self.judge_count(check, view, wait).await? {
            return Ok(Swept::Found(outcome));
        }
        if check.polarity().rests_on_absence() {
            return Ok(Swept::Still);
        }
        let holding =
            |driver: &Self, stop: &Arc<View>| driver.evaluate(check, stop).is_held().then(|| Arc::clone(stop));
        let Swept::Found(stop) =
            self.sweep(&needs::of_check(check), (part_of(check, view), true), wait, holding).await?
        else {
            return Ok(Swept::Still);
        };
        let outcome = self.evaluate_in_pixels(check, &stop).await;
        if outcome.is_held() {
            self.timeline.held(check, &stop, Purpose::Proof, wait, &self.surface.history());
        }
        Ok(Swept::Found(outcome))
    }

    /// `None` unless the check is of a count that scrolling changes.
    async fn judge_count(
        &mut self,
        check: &PageCheck,
        view: &View,
        wait: Duration,
    ) -> Result<Option<Outcome>, Outcome> {
        let PageCheck::Compare { quantity: quantity @ Quantity::Count(target), comparison } = check else {
            return Ok(None);
        };
        let judged = |total: usize| {
            let expected = format!("{quantity} to be {}", comparison.expectation());
            Outcome::decided(comparison.judge(&total.to_string()), expected, format!("{total}, on scrolling"))
        };
        Ok(self.count_throughout(target, view, wait).await?.map(|total| total.map_or_else(|unknown| unknown, judged)))
    }

    /// How many there are in all, if that is not how many `view` has.
    pub(super) async fn count_throughout(
        &mut self,
        target: &Target,
        view: &View,
        wait: Duration,
    ) -> Result<Option<Result<usize, Outcome>>, Outcome> {
        if matches!(check::declared_count(view, target), Some(Length::Known(_))) {
            return Ok(None);
        }
        let mut tally = Tally::default();
        tally.add(view, target);
        let (drawn, within) = (tally.most, handle_of(view, target.scope.as_deref()));
        let add = |_: &Self, stop: &Arc<View>| {
            tally.add(stop, target);
            None::<()>
        };
        let unknown = |why: &str| Some(Err(Outcome::undecided(format!("{why}, so it cannot be counted"))));
        Ok(match (self.sweep(&needs::of_targets([target]), (within, false), wait, add).await?, tally.total()) {
            (_, Some(total)) if total == drawn => None,
            (Swept::Endless, _) => unknown(NO_END),
            (_, Some(total)) => Some(Ok(total)),
            (_, None) => unknown("the list draws only some of its entries, and several read alike"),
        })
    }
}

/// Counts the entries of a list across the stops of a sweep, telling them apart by their text.
#[derive(Default)]
struct Tally {
    texts: HashSet<String>,
    /// The most that were drawn at once.
    most: usize,
    has_twins: bool,
}

impl Tally {
    fn add(&mut self, view: &View, target: &Target) {
        let mut found = find_all(view, target, Claim::Present).unwrap_or_default();
        found.retain(|it| view.node(it.node).sight != Sight::Empty);
        let texts: HashSet<String> = found.iter().map(|it| view.text_in(&it.nodes).to_owned()).collect();
        self.has_twins |= texts.len() < found.len();
        self.most = self.most.max(found.len());
        self.texts.extend(texts);
    }

    fn total(&self) -> Option<usize> {
        if self.texts.len() <= self.most { Some(self.most) } else { (!self.has_twins).then_some(self.texts.len()) }
    }
}

fn part_of(check: &PageCheck, view: &View) -> Option<Handle> {
    handle_of(view, Subject::of_check(check)?.scope())
}

/// The element that holds all of a scope.
pub(super) fn handle_of(view: &View, scope: Option<&Target>) -> Option<Handle> {
    let nodes = find_scope(view, Some(scope?)).ok().filter(|nodes| !nodes.is_empty())?;
    view.lineage(nodes.start).find(|it| view.subtree(*it).end >= nodes.end).map(|it| view.node(it).handle)
}
