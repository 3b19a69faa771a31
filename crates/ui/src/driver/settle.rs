//! Waiting for the page: first for its requests, and then for the short timers that might start more.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elenchos_evidence::Outcome;

use super::Driver;
use crate::surface::{ReadRequest, Reading, Work};
use crate::view::View;

/// How long a navigation, or a request that changes something, may take.
const LONGEST_WORK: Duration = Duration::from_secs(30);

/// A GET is never taken for a long poll sooner than this, however short `wait` is.
const SHORTEST_LONG_POLL: Duration = Duration::from_secs(1);

/// The longest timer that an action waits for. A longer one may be what hides the very thing to be clicked.
pub const FOR_ACTIONS: Duration = Duration::from_millis(500);
pub const FOR_CHECKS: Duration = Duration::from_millis(1500);

/// How long one action's timers are waited for in all.
pub const LINGER_BUDGET: Duration = Duration::from_secs(3);

pub enum Lingered {
    /// Nothing was about to happen.
    NotAtAll,
    /// Timers fired, and started no request.
    Quietly,
    UntilTraffic,
}

impl Driver {
    /// A view during whose reading no request was open, started or ended.
    pub(super) async fn settled(&mut self, request: &ReadRequest, wait: Duration) -> Result<Arc<View>, Outcome> {
        self.settled_watching(request, wait, false).await
    }

    /// As [`Self::settled`]. If it `watches`, it also reads the page once while a request is open.
    pub(super) async fn settled_watching(
        &mut self,
        request: &ReadRequest,
        wait: Duration,
        watches: bool,
    ) -> Result<Arc<View>, Outcome> {
        let began = Instant::now();
        loop {
            let watched = |driver: &Self| (watches && driver.in_flight.is_none()).then_some(request);
            let mut generation = self.quiet(wait, began, watched(self)).await?;
            // A new document asks for its scripts and styles meanwhile, which would spoil the reading.
            self.surface.prepare_to_read().await;
            if self.surface.traffic().generation != generation {
                generation = self.quiet(wait, began, watched(self)).await?;
            }
            match self.surface.read(request).await? {
                Reading::View(view) => {
                    let view = Arc::<View>::from(view);
                    self.latest = Some(Arc::clone(&view));
                    self.note_reading(&view, request, generation);
                    if self.surface.traffic().generation == generation {
                        self.settled_at = generation;
                        return Ok(view);
                    }
                    self.in_flight = Some(view);
                }
                Reading::Dialog => self.dismiss_dialog().await?,
                Reading::Loading => {}
            }
            if began.elapsed() > 2 * LONGEST_WORK {
                return Err(Outcome::undecided("the page never settled: it kept loading, asking or opening dialogs"));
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
        loop {
            let view = self.settled(request, wait).await?;
            if matches!(self.linger(&view, longest, false).await?, Lingered::NotAtAll) {
                return Ok(view);
            }
        }
    }

    /// The screen as it is, settled or not. `None` while it is loading or behind a dialog, which stays open.
    pub(super) async fn peek(&mut self, request: &ReadRequest) -> Result<Option<Arc<View>>, Outcome> {
        let generation = self.surface.traffic().generation;
        let Reading::View(view) = self.surface.read(request).await? else { return Ok(None) };
        let view = Arc::from(view);
        self.note_reading(&view, request, generation);
        Ok(Some(view))
    }

    /// Whether a navigation, or a request that changes something, is under way.
    pub(super) fn is_saving(&self) -> bool {
        self.surface.traffic().pending.iter().any(|work| !work.only_reads && work.since.elapsed() < LONGEST_WORK)
    }

    /// Waits until no work is pending, and returns the traffic's generation at that moment.
    async fn quiet(
        &mut self,
        wait: Duration,
        began: Instant,
        mut watched: Option<&ReadRequest>,
    ) -> Result<u64, Outcome> {
        let long_poll = wait.max(SHORTEST_LONG_POLL);
        loop {
            let traffic = self.surface.traffic();
            if let Some(request) = watched.take_if(|_| traffic.pending.iter().any(|work| !work.is_navigation)) {
                self.in_flight = self.peek(request).await?;
                continue;
            }
            let allowance = |only_reads| if only_reads { long_poll } else { LONGEST_WORK };
            let left = |work: &&Work| allowance(work.only_reads).saturating_sub(work.since.elapsed());
            let Some(work) = traffic.pending.iter().min_by_key(left) else { return Ok(traffic.generation) };
            if left(&work).is_zero() && work.only_reads {
                self.notes.push(format!(
                    "{} was still open after {} s, and was taken for a long poll",
                    work.label,
                    long_poll.as_secs_f32()
                ));
                self.surface.abandon(work);
            } else if left(&work).is_zero() || began.elapsed() > 2 * LONGEST_WORK.max(long_poll) {
                self.surface.abandon(work);
                return Err(Outcome::undecided(format!(
                    "{} had not ended after {} s",
                    work.label,
                    LONGEST_WORK.as_secs()
                )));
            } else {
                tracing::debug!("waiting for {}", work.label);
                self.surface.traffic_change(traffic.generation, left(&work)).await;
                if self.surface.has_dialog() {
                    self.dismiss_dialog().await?;
                }
            }
        }
    }

    /// Waits for what `view` says is about to happen: timers of up to `longest`, and if asked, animations.
    pub(super) async fn linger(
        &mut self,
        view: &View,
        longest: Duration,
        animations_too: bool,
    ) -> Result<Lingered, Outcome> {
        let upcoming = |view: &View| {
            let timers = view.page.timers.iter().filter(|timer| timer.delay <= longest).map(|timer| timer.due_in);
            timers.chain(view.page.animations.iter().copied().filter(|left| animations_too && *left <= longest)).max()
        };
        let generation = self.settled_at;
        let mut lingered = Lingered::NotAtAll;
        let mut next = upcoming(view);
        while let Some(due_in) = next.filter(|_| !self.linger_left.is_zero()) {
            let began = Instant::now();
            self.surface.traffic_change(generation, due_in.min(self.linger_left)).await;
            let view = self.peek(&ReadRequest::default()).await?;
            self.linger_left = self.linger_left.saturating_sub(began.elapsed());
            if self.surface.traffic().generation != generation {
                return Ok(Lingered::UntilTraffic);
            }
            if self.surface.has_dialog() {
                // The next sentence may answer it.
                return Ok(Lingered::NotAtAll);
            }
            lingered = Lingered::Quietly;
            next = view.as_deref().and_then(upcoming);
        }
        Ok(lingered)
    }
}
