//! Waiting for the page: first for its requests, and then for the short timers that might start more.

use std::sync::Arc;
use std::time::Duration;

use elenchos_evidence::Outcome;
use tokio::time::Instant;

use super::Driver;
use crate::surface::{ReadRequest, Reading, Work};
use crate::view::{ChoreKind, View};

/// How long a navigation, or a request that changes something, may take.
pub const LONGEST_WORK: Duration = Duration::from_secs(30);

/// A GET is never taken for a long poll sooner than this, however short `wait` is.
const SHORTEST_LONG_POLL: Duration = Duration::from_secs(1);

/// The longest timer that an action waits for. A longer one may be what hides the very thing to be clicked.
pub const FOR_ACTIONS: Duration = Duration::from_millis(500);

/// The browser's own small jobs, such as decoding a picture, cannot be watched. They are over within this time.
const QUIET_BEFORE_GIVING_UP: Duration = Duration::from_millis(250);

/// How long a GET is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// For `wait`.
    Usual,
    /// As long as a write, since what it brings may be the very thing that is denied.
    ForContent,
}

pub fn never_settled() -> Outcome {
    Outcome::undecided("the page never settled: it kept loading, asking or opening dialogs")
}

impl Driver {
    /// A view during whose reading no request was open, started or ended.
    pub(super) async fn settled(&mut self, request: &ReadRequest, wait: Duration) -> Result<Arc<View>, Outcome> {
        self.settled_with(request, wait, Patience::Usual).await
    }

    pub(super) async fn settled_with(
        &mut self,
        request: &ReadRequest,
        wait: Duration,
        patience: Patience,
    ) -> Result<Arc<View>, Outcome> {
        let began = Instant::now();
        loop {
            let mut generation = self.quiet(wait, began, patience).await?;
            // A new document asks for its scripts and styles meanwhile, which would spoil the reading.
            self.surface.prepare_to_read().await;
            if self.surface.traffic().generation != generation {
                generation = self.quiet(wait, began, patience).await?;
            }
            match self.read_once(request, generation).await? {
                Some(view) if self.surface.traffic().generation == generation => {
                    self.settled_at = generation;
                    if self.has_standing_checks() {
                        self.timeline.saw_settled(&view, &self.surface.history());
                    }
                    return Ok(view);
                }
                None if self.surface.has_dialog() => self.dismiss_dialog().await?,
                _ => {}
            }
            if began.elapsed() > 2 * LONGEST_WORK {
                return Err(never_settled());
            }
        }
    }

    /// A settled view, once timers of up to `longest` have fired too.
    pub(super) async fn at_rest(
        &mut self,
        request: &ReadRequest,
        wait: Duration,
        longest: Duration,
    ) -> Result<Arc<View>, Outcome> {
        let mut view = self.settled(request, wait).await?;
        loop {
            let timers = view.page.chores.iter().filter(|it| matches!(it.kind, ChoreKind::Timer | ChoreKind::Job));
            let due_in = timers.filter(|timer| timer.delay <= longest).map(|timer| timer.due_in).max();
            let Some(due_in) = due_in.filter(|_| !self.linger_left.is_zero()) else { return Ok(view) };
            let began = Instant::now();
            self.surface.traffic_change(self.settled_at, due_in.min(self.linger_left)).await;
            let later = self.peek(request).await?;
            self.linger_left = self.linger_left.saturating_sub(began.elapsed());
            view = match later.filter(|_| self.surface.traffic().generation == self.settled_at) {
                // The next sentence may answer it.
                _ if self.surface.has_dialog() => return Ok(view),
                Some(later) => later,
                None => self.settled(request, wait).await?,
            };
        }
    }

    /// The screen as it is, settled or not. `None` while it is loading or behind a dialog, which stays open.
    pub(super) async fn peek(&mut self, request: &ReadRequest) -> Result<Option<Arc<View>>, Outcome> {
        self.read_once(request, self.surface.traffic().generation).await
    }

    /// `generation` is the traffic's from before the reading.
    async fn read_once(&mut self, request: &ReadRequest, generation: u64) -> Result<Option<Arc<View>>, Outcome> {
        let request = &ReadRequest { interests: self.interests.clone(), ..request.clone() };
        let Reading::View(mut view) = self.surface.read(request).await? else { return Ok(None) };
        view.page.popups = self.timeline.popups_in(&view);
        let view = Arc::from(view);
        self.timeline.saw(&view);
        self.note_reading(&view, request, generation);
        Ok(Some(view))
    }

    /// Whether something that has been failing since then would fail just so for the rest of `wait`.
    pub(super) async fn is_stuck(&self, failing_since: Option<Instant>, wait: Duration) -> bool {
        let Some(time) = failing_since.map(|since| since.elapsed()) else { return false };
        let is_open_ended = |view: &Arc<View>| view.page.has(ChoreKind::Refresh) || view.page.has(ChoreKind::Job);
        let goes_on = self.timeline.latest().is_none_or(is_open_ended);
        time >= QUIET_BEFORE_GIVING_UP
            && !goes_on
            && self.surface.is_inert(QUIET_BEFORE_GIVING_UP, wait.saturating_sub(time)).await
            && self.surface.traffic().generation == self.settled_at
    }

    /// Whether a navigation, or a request that changes something, is under way.
    pub(super) fn is_saving(&self) -> bool {
        self.surface.traffic().pending.iter().any(|work| !work.only_reads && work.since.elapsed() < LONGEST_WORK)
    }

    /// Waits until no work is pending, and returns the traffic's generation at that moment.
    async fn quiet(&mut self, wait: Duration, began: Instant, patience: Patience) -> Result<u64, Outcome> {
        let long_poll = wait.max(SHORTEST_LONG_POLL);
        loop {
            let traffic = self.surface.traffic();
            let is_of_action = |work: &Work| work.since.elapsed() <= self.timeline.since_action() + SHORTEST_LONG_POLL;
            let is_needed = |work: &Work| {
                work.is_own_code || (patience == Patience::ForContent && work.brings_content && is_of_action(work))
            };
            let allowance = |work: &Work| {
                work.delay + if work.only_reads && !is_needed(work) { long_poll } else { LONGEST_WORK.max(long_poll) }
            };
            let left = |work: &&Work| allowance(work).saturating_sub(work.since.elapsed());
            let awaited = traffic.pending.iter().filter(|work| is_needed(work) || !self.outwaited.contains(&work.id));
            let Some(work) = awaited.min_by_key(left) else { return Ok(traffic.generation) };
            let (left, allowance, is_needed) = (left(&work), allowance(work), is_needed(work));
            if left.is_zero() && work.only_reads && (!is_needed || self.timeline.follows_navigation()) {
                let (label, seconds) = (&work.label, allowance.as_secs_f32());
                self.notes.push(format!("{label} was still open after {seconds} s, and was taken for a long poll"));
                if is_needed || !work.brings_content {
                    self.surface.abandon(work);
                }
                self.outwaited.insert(work.id.clone());
            } else if left.is_zero() || began.elapsed() > 2 * LONGEST_WORK.max(long_poll) {
                self.surface.abandon(work);
                return Err(Outcome::undecided(format!(
                    "{} had not ended after {} s",
                    work.label,
                    allowance.as_secs()
                )));
            } else {
                tracing::debug!("waiting for {}", work.label);
                self.surface.traffic_change(traffic.generation, left).await;
                if self.surface.has_dialog() {
                    self.dismiss_dialog().await?;
                }
            }
        }
    }
}
