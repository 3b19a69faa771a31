//! Performs page sentences on any surface: waits, finds, acts, and tries again until the deadline.

mod act;
mod goals;
mod look;
mod needs;
mod plan;
mod recent;
mod scope;
mod settle;
mod spot;

use std::sync::Arc;
use std::time::{Duration, Instant};

use elenchos_contract::sentence::{PageCheck, Quantity};
use elenchos_evidence::{Happening, ImageFormat, Outcome, Redactor, Tier};
pub use look::Look;
use recent::Recent;
use settle::Lingered;

use crate::check::{Lifespan, Observed, evaluate, latest_exchange, lifespan_of, read_quantity};
use crate::surface::{Exchange, Pulse, ReadRequest, Surface};
use crate::view::View;

/// How long a retry waits for the page to change before it looks again anyway.
const RETRY_PATIENCE: Duration = Duration::from_millis(100);

/// How many earlier views are kept for "no longer".
const MOST_EARLIER_VIEWS: usize = 30;

pub struct Driver {
    surface: Box<dyn Surface>,
    /// The last settled view.
    latest: Option<Arc<View>>,
    recent: Option<Recent>,
    earlier: Vec<Arc<View>>,
    /// A view that held while the page's timers ran out with no request. A message that has gone by then can still
    /// be checked by the sentences that directly follow.
    glimpse: Option<Arc<View>>,
    /// A view from while the last action's requests were still open.
    in_flight: Option<Arc<View>>,
    failures_before_action: usize,
    /// The traffic's generation when the last settled view was read.
    settled_at: u64,
    /// How much longer the last action's timers may be waited for.
    linger_left: Duration,
    /// Each request that a check has used, and the number of actions before that check.
    proofs: Vec<(u64, usize)>,
    actions: usize,
    reported_happenings: usize,
    notes: Vec<String>,
    spares_dialog: bool,
}

/// What kept a check from being judged at all, such as a crash or a page that never settles.
struct PageLost(Outcome);

impl Driver {
    pub fn new(surface: Box<dyn Surface>) -> Self {
        Self {
            surface,
            latest: None,
            recent: None,
            earlier: Vec::new(),
            glimpse: None,
            in_flight: None,
            failures_before_action: 0,
            settled_at: 0,
            linger_left: Duration::ZERO,
            proofs: Vec::new(),
            actions: 0,
            reported_happenings: 0,
            notes: Vec::new(),
            spares_dialog: false,
        }
    }

    /// Judges a check on the settled page, again and again until it holds or `wait` is over.
    pub async fn check(&mut self, check: &PageCheck, wait: Duration) -> Outcome {
        match self.try_check(check, wait).await {
            Ok(outcome) => self.within_scope(outcome, Some(check)).await,
            Err(PageLost(outcome)) => outcome,
        }
    }

    async fn try_check(&mut self, check: &PageCheck, wait: Duration) -> Result<Outcome, PageLost> {
        let mut request = needs::of_check(check);
        let is_momentary = lifespan_of(check) == Lifespan::Momentary;
        if let Some(glimpse) = self.glimpse.take().filter(|_| is_momentary && request.selectors.is_empty()) {
            let outcome = self.evaluate(check, &glimpse);
            // The glimpse may be from before the timers fired.
            if outcome.is_held() && !self.may_be_withdrawn(check) {
                self.glimpse = Some(glimpse);
                return Ok(outcome);
            }
        }
        let mut deadline = None;
        loop {
            // Under load a read can take long. Only one that began after the deadline may be the last.
            let is_last = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let view = self.settled_watching(&request, wait, is_momentary).await.map_err(PageLost)?;
            let outcome = self.evaluate(check, &view);
            if !outcome.is_held() {
                if is_last {
                    return Ok(outcome);
                }
                deadline.get_or_insert_with(|| Instant::now() + wait);
                request.patience = RETRY_PATIENCE;
                continue;
            }
            let must_last = !is_momentary || self.may_be_withdrawn(check);
            match self.linger(&view, settle::FOR_CHECKS, must_last).await.map_err(PageLost)? {
                Lingered::NotAtAll => {}
                Lingered::Quietly if !must_last => {}
                Lingered::Quietly => continue,
                Lingered::UntilTraffic => {
                    self.in_flight = Some(view);
                    continue;
                }
            }
            self.use_up_proof(check);
            self.remember(Arc::clone(&view));
            self.glimpse = Some(view);
            return Ok(outcome);
        }
    }

    /// Waits for a check to hold. It proves nothing, so a sight of something will do even while the page is busy.
    pub async fn wait_until(&mut self, check: &PageCheck, wait: Duration) -> Outcome {
        let (began, mut request) = (Instant::now(), needs::of_check(check));
        while lifespan_of(check) == Lifespan::Momentary
            && let Ok(Some(view)) = self.peek(&request).await
        {
            let outcome = self.evaluate(check, &view);
            if outcome.is_held() {
                self.remember(view);
                return outcome;
            }
            if self.surface.traffic().pending.is_empty() || began.elapsed() >= wait {
                break;
            }
            request.patience = RETRY_PATIENCE;
        }
        self.check(check, wait).await
    }

    /// Whether a check holds once the page is at rest, with no retry.
    pub async fn holds_now(&mut self, check: &PageCheck, wait: Duration) -> Result<bool, Outcome> {
        let view = self.at_rest(&needs::of_check(check), wait, settle::FOR_CHECKS).await?;
        match self.evaluate(check, &view) {
            Outcome::Held { .. } => Ok(true),
            Outcome::Violated { .. } => Ok(false),
            unknown => Err(unknown),
        }
    }

    /// Reads a value off the settled page, waiting until there is one.
    pub async fn read(&mut self, quantity: &Quantity, wait: Duration) -> Result<String, Outcome> {
        let mut request = needs::of_quantity(quantity);
        let mut deadline = None;
        loop {
            let view = self.at_rest(&request, wait, settle::FOR_ACTIONS).await?;
            let value = read_quantity(&view, quantity);
            if value.is_ok() || Instant::now() >= *deadline.get_or_insert_with(|| Instant::now() + wait) {
                return scope::value_within_view(&view, value, quantity);
            }
            request.patience = RETRY_PATIENCE;
        }
    }

    /// Lets the page finish what it is doing, before something outside it is done or looked at.
    pub async fn settle(&mut self, wait: Duration) -> Result<(), Outcome> {
        self.at_rest(&ReadRequest::default(), wait, settle::FOR_CHECKS).await.map(drop)
    }

    /// Says that time has passed or something has been done outside the page, so that no old view is used.
    pub fn forget_view(&mut self) {
        (self.glimpse, self.recent) = (None, None);
    }

    fn evaluate(&self, check: &PageCheck, view: &View) -> Outcome {
        let mut history = self.surface.history();
        // A request that proved an earlier action cannot prove a later one as well.
        history
            .exchanges
            .retain(|it| !self.proofs.iter().any(|(number, at)| it.number <= *number && *at < self.actions));
        let outcome = evaluate(check, Observed { view, earlier: &self.earlier, history: &history });
        scope::within_view(view, outcome, Some(check))
    }

    /// Whether a request has failed, and the check was not seen to be unmet before that.
    fn may_be_withdrawn(&self, check: &PageCheck) -> bool {
        self.failed_requests() > self.failures_before_action
            && self.in_flight.as_ref().is_none_or(|view| self.evaluate(check, view).is_held())
    }

    fn failed_requests(&self) -> usize {
        self.surface.history().happenings.iter().filter(|it| matches!(it, Happening::FailedRequest { .. })).count()
    }

    fn use_up_proof(&mut self, check: &PageCheck) {
        if let PageCheck::Request { method, url, .. } = check {
            let history = self.surface.history();
            self.proofs.extend(latest_exchange(&history, method, url).map(|it| (it.number, self.actions)));
        }
    }

    fn remember(&mut self, view: Arc<View>) {
        if self.earlier.len() == MOST_EARLIER_VIEWS {
            self.earlier.remove(0);
        }
        self.earlier.push(view);
    }

    /// Caveats since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// What the application has done of its own accord since the last call.
    pub fn take_happenings(&mut self) -> Vec<Happening> {
        let fresh: Vec<Happening> =
            self.surface.history().happenings.into_iter().skip(self.reported_happenings).collect();
        self.reported_happenings += fresh.len();
        fresh
    }

    /// The origins of the servers that the page has sent anything to.
    pub fn servers(&self) -> Vec<String> {
        self.surface.servers()
    }

    /// Every request so far, a line each: the method, the status or `-`, and the address.
    pub fn requests(&self) -> Vec<String> {
        let line = |it: &Exchange| {
            format!("{} {} {}", it.method, it.status.map_or_else(|| "-".to_owned(), |code| code.to_string()), it.url)
        };
        self.surface.history().exchanges.iter().map(line).collect()
    }

    /// The address, controls and text of the last view.
    pub fn outline(&self) -> Option<String> {
        self.latest.as_ref().map(|view| view.outline())
    }

    /// The settled page as a compact tree of at most about `budget` bytes.
    pub async fn inspect(&mut self, budget: usize, wait: Duration) -> Result<String, Outcome> {
        Ok(self.at_rest(&ReadRequest::default(), wait, settle::FOR_CHECKS).await?.inspect(budget))
    }

    pub fn url(&self) -> Option<&str> {
        self.latest.as_ref().map(|view| view.page.url.as_str()).filter(|url| !url.is_empty())
    }

    /// For the page as it was last seen. A PNG of a photograph or a texture is several times as large, and slow to make.
    pub fn fitting_format(&self) -> ImageFormat {
        let background = self.latest.as_ref().map_or(&[][..], |view| &view.page.lightness);
        let pictured = background.iter().filter(|it| it.is_none()).count();
        if 2 * pictured > background.len() { ImageFormat::Jpeg } else { ImageFormat::Png }
    }

    /// With all that `redactor` would mask painted over.
    pub async fn screenshot(&self, wanted: ImageFormat, redactor: &Redactor) -> Option<Vec<u8>> {
        self.surface.screenshot(wanted, redactor).await
    }

    /// For just before a check that a screenshot will follow.
    pub async fn expect_screenshot(&self, wanted: ImageFormat) {
        self.surface.expect_screenshot(wanted).await;
    }

    pub fn blind_spot(&self) -> Option<String> {
        self.surface.blind_spot().map(|lack| lack.summary())
    }

    pub fn keep_to_tier(&self, tier: Option<Tier>) {
        self.surface.keep_to_tier(tier);
    }

    pub fn take_tier(&self) -> Option<Tier> {
        self.surface.take_tier()
    }

    pub fn pulse(&self) -> Pulse {
        self.surface.pulse()
    }

    pub async fn close(self) {
        self.surface.close().await;
    }
}
