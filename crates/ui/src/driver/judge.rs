//! Checks and waits: reading again and again until they hold, and seeing through the work that could take them back.

use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{PageCheck, Polarity, Presence, Qualifier, Quantity};
use elenchos_evidence::Outcome;
use tokio::time::{Instant, sleep, timeout};

use super::settle::{LONGEST_WORK, Patience};
use super::simulate::{DuringDelay, is_about_being_busy};
use super::sweep::{BEFORE_SWEEPING, Swept};
use super::timeline::{Pace, Pause, Purpose, SHORT_WORK, presence_of};
use super::{Driver, RETRY_PATIENCE, Retraction, needs, scope, settle};
use crate::check::{Subject, read_quantity};
use crate::surface::ReadRequest;
use crate::view::{Kind, Sight, View};
use crate::widget::native_dialog;

/// How often the screen is read while a test only waits.
const GLANCE: Duration = Duration::from_millis(250);
/// Reading the page takes time too.
const LATENESS_FORGIVEN: Duration = Duration::from_millis(500);
const MOST_PLACES_PICTURED: usize = 6;

impl Driver {
    /// Judges a check on the settled page, again and again until it holds or `wait` is over. Work that is still to come
    /// may take it back: see [`Self::follow_up`].
    pub async fn check(&mut self, check: &PageCheck, wait: Duration) -> Outcome {
        self.timeline.begin_check();
        let early = match self.during_delay(check, wait).await {
            Ok(DuringDelay::Held(early)) if is_about_being_busy(check) => return early,
            Ok(early) => early,
            Err(page_lost) => return page_lost,
        };
        match (early, self.decide(check, wait, Purpose::Proof).await) {
            (DuringDelay::Held(_), Outcome::Violated { .. }) if !check.polarity().rests_on_absence() => {
                Outcome::undecided(
                    "it held only until the delayed reply came; to check the page before a reply, `Hold` the request",
                )
            }
            (DuringDelay::NotHeld, Outcome::Held { .. }) if is_about_being_busy(check) => Outcome::undecided(
                "it held only after the delayed reply came, not while the page waited; if that is what you mean, \
                 write `Wait for the page to load` before it",
            ),
            (_, outcome) => outcome,
        }
    }

    /// Waits for a check to hold. It proves nothing, so a sight of something will do even while the page is busy.
    pub async fn wait_until(&mut self, check: &PageCheck, wait: Duration) -> Outcome {
        let (began, mut request) = (Instant::now(), needs::of_check(check));
        let is_sight = presence_of(check) == Some(Presence::Visible)
            || matches!(check, PageCheck::State { holds: false, .. })
            || matches!(check, PageCheck::Compare { quantity: Quantity::Text(_), .. } if check.polarity() == Polarity::Presence);
        while is_sight && let Ok(Some(view)) = self.peek(&request).await {
            let outcome = self.evaluate(check, &view);
            if outcome.is_held() {
                self.timeline.held(check, &view, Purpose::Wait, wait, &self.surface.history());
                return outcome;
            }
            if self.surface.traffic().pending.is_empty() || began.elapsed() >= wait {
                break;
            }
            request.patience = RETRY_PATIENCE;
        }
        self.decide(check, wait, Purpose::Wait).await
    }

    /// As [`Self::wait_until`], but what comes later than `limit` is a failure, even if a request was open until then.
    pub async fn wait_within(&mut self, check: &PageCheck, limit: Duration) -> Outcome {
        // An input that the page took long to handle has used some of the time already.
        let began = Instant::now() - self.timeline.handling_time();
        match self.wait_until(check, limit).await {
            Outcome::Held { .. } if began.elapsed() > limit + LATENESS_FORGIVEN => Outcome::violated(
                format!("that {check} within {} s", limit.as_secs_f32()),
                format!("it only after {:.1} s", began.elapsed().as_secs_f32()),
            ),
            outcome => outcome,
        }
    }

    async fn decide(&mut self, check: &PageCheck, wait: Duration, purpose: Purpose) -> Outcome {
        match self.try_to_decide(check, wait, purpose).await {
            Ok(outcome) => self.within_scope(outcome, Some(check)).await,
            Err(page_lost) => page_lost,
        }
    }

    /// The error is what kept the check from being judged at all, such as a crash.
    async fn try_to_decide(&mut self, check: &PageCheck, wait: Duration, purpose: Purpose) -> Result<Outcome, Outcome> {
        let mut request = needs::of_check(check);
        let is_proof = purpose == Purpose::Proof;
        let needs_all = is_proof && needs::whole_page(check);
        let patience = if needs_all { Patience::ForContent } else { Patience::Usual };
        if check.has(Qualifier::Never) {
            self.watch_for_breach(check, wait).await?;
        } else if presence_of(check) == Some(Presence::NoLongerVisible) {
            // What is to go may be there only while the action's request is open.
            self.peek(&request).await?;
        } else if needs::is_measured(check) {
            // No later view can take it back, so what is about to happen is waited for.
            self.at_rest(&request, wait, SHORT_WORK).await?;
        }
        let (began, mut failing_since, mut has_swept) = (Instant::now(), None::<Instant>, !needs::may_scroll(check));
        loop {
            // Under load a read can take long. Only one that began after the deadline may be the last.
            let failed_for = failing_since.map(|since| since.elapsed());
            let is_stuck = !needs::awaits_download(check) && self.is_stuck(failing_since, wait).await;
            let is_last = failed_for.is_some_and(|time| time >= wait) || (is_stuck && has_swept);
            let Some(view) = self.settled_unless_asked(&request, wait, patience).await? else {
                match self.judge_on_dialog(check) {
                    Some(outcome) => return Ok(outcome),
                    None if began.elapsed() > 2 * LONGEST_WORK => return Err(settle::never_settled()),
                    None => self.dismiss_dialog().await?,
                }
                continue;
            };
            let intrusion = self.timeline.intrusion(check, &view, &self.surface.history());
            if let Some(intrusion) = intrusion.filter(|_| is_proof || check.has(Qualifier::Never)) {
                return Ok(intrusion);
            }
            let mut outcome = self.evaluate_in_pixels(check, &view).await;
            let busyness = self.timeline.busyness(check, &view).filter(|_| needs_all && outcome.is_held());
            match busyness {
                Some(busy) if busy.is_streaming && self.timeline.since_action() < LONGEST_WORK => {}
                Some(_) if !is_last && !is_stuck => {}
                Some(busy) if busy.is_telling => {
                    return Ok(Outcome::undecided(format!("the page is still busy, since {}", busy.sign)));
                }
                _ if outcome.is_held() => {
                    self.timeline.held(check, &view, purpose, wait, &self.surface.history());
                    if needs_all && needs::may_scroll(check) {
                        outcome = self.confirm_throughout(check, &view, outcome, wait).await?;
                    }
                    return Ok(outcome);
                }
                _ => {
                    if !has_swept && (is_last || is_stuck || failed_for.is_some_and(|time| time >= BEFORE_SWEEPING)) {
                        has_swept = true;
                        match self.look_throughout(check, &view, wait).await? {
                            Swept::Found(found) => return Ok(found),
                            Swept::Still | Swept::Ended | Swept::Endless => {}
                        }
                    }
                    if is_last {
                        return Ok(outcome);
                    }
                }
            }
            failing_since.get_or_insert_with(Instant::now);
            request.patience = RETRY_PATIENCE;
        }
    }

    /// `None` if the open native dialog does not decide the check.
    fn judge_on_dialog(&mut self, check: &PageCheck) -> Option<Outcome> {
        let view = Arc::new(native_dialog::view_of(&self.surface.dialog()?));
        let outcome = self.timeline.evaluate(check, &view, self.surface.history());
        let is_seen_in_it = outcome.is_held() && needs::reads_content(check) && *check.plain() != PageCheck::Loaded;
        let decides = native_dialog::is_subject_of(check) || (is_seen_in_it && !check.polarity().rests_on_absence());
        decides.then(|| self.timeline.saw_dialog(view)).map(|()| outcome)
    }

    /// Reads the screen, settled or not, until `wait` is over or it goes against the check.
    async fn watch_for_breach(&mut self, check: &PageCheck, wait: Duration) -> Result<(), Outcome> {
        let (began, mut request) = (Instant::now(), needs::of_check(check));
        loop {
            match self.peek(&request).await? {
                Some(view) if self.timeline.breach(check, &view).is_some() => return Ok(()),
                None if self.surface.has_dialog() => self.dismiss_dialog().await?,
                _ => {}
            }
            if began.elapsed() >= wait {
                return Ok(());
            }
            request.patience = RETRY_PATIENCE;
        }
    }

    pub(super) fn evaluate(&self, check: &PageCheck, view: &View) -> Outcome {
        scope::within_view(view, self.timeline.evaluate(check, view, self.surface.history()), Some(check))
    }

    /// Where styles leave doubt whether what makes the check hold can be seen, the pixels decide.
    pub(super) async fn evaluate_in_pixels(&self, check: &PageCheck, view: &View) -> Outcome {
        if needs::is_measured(check) {
            return self.measure(check, view).await.into();
        }
        let outcome = self.evaluate(check, view);
        let is_doubtful = |text: &usize| view.node(*text).doubtful && view.node(*text).sight == Sight::Visible;
        let subject = Subject::of_check(check).filter(|_| outcome.is_held() && needs::reads_text(check));
        let places = subject.map(|subject| subject.places(view)).unwrap_or_default();
        let texts = |place: &std::ops::Range<usize>| {
            Vec::from_iter(view.of_kind(place.clone(), Kind::Text).filter(is_doubtful))
        };
        let doubts: Vec<Vec<usize>> = places.iter().map(texts).filter(|texts| !texts.is_empty()).collect();
        let mut unproven: Vec<usize> = doubts.concat();
        let without = |texts: &[usize]| {
            let most = |index: usize, _: &_| if texts.contains(&index) { Sight::Obscured } else { Sight::Visible };
            self.evaluate(check, &view.dimmed(most))
        };
        if unproven.is_empty() || without(&unproven).is_held() {
            return outcome;
        }
        for texts in doubts.iter().take(MOST_PLACES_PICTURED) {
            if self.surface.is_legible(view.node(texts[0]).handle, !check.has(Qualifier::OnScreen)).await != Some(false)
            {
                unproven.retain(|it| !texts.contains(it));
                if without(&unproven).is_held() {
                    return outcome;
                }
            }
        }
        without(&unproven)
    }

    /// Whether a check holds once the page is at rest, with no retry.
    pub async fn holds_now(&mut self, check: &PageCheck, wait: Duration) -> Result<bool, Outcome> {
        let view = self.at_rest(&needs::of_check(check), wait, SHORT_WORK).await?;
        match self.evaluate_in_pixels(check, &view).await {
            Outcome::Held { .. } => Ok(true),
            Outcome::Violated { .. } => Ok(false),
            unknown => Err(unknown),
        }
    }

    /// Reads a value off the settled page, waiting until there is one.
    pub async fn read(&mut self, quantity: &Quantity, wait: Duration) -> Result<String, Outcome> {
        let mut request = needs::of_quantity(quantity);
        let mut failing_since = None::<Instant>;
        loop {
            let is_stuck = !request.download && self.is_stuck(failing_since, wait).await;
            let view = self.at_rest(&request, wait, settle::FOR_ACTIONS).await?;
            let mut value = read_quantity(&view, quantity);
            if let (Ok(_), Quantity::Count(target)) = (&value, quantity)
                && let Some(total) = self.count_throughout(target, &view, wait).await?
            {
                value = total.map(|total| total.to_string());
            }
            if value.is_ok() || is_stuck || failing_since.get_or_insert_with(Instant::now).elapsed() >= wait {
                return scope::value_within_view(&view, value, quantity);
            }
            request.patience = RETRY_PATIENCE;
        }
    }

    /// Lets time pass, with an eye on the screen.
    pub async fn pause(&mut self, duration: Duration) {
        let watching = async {
            loop {
                if self.surface.has_dialog()
                    || (!self.surface.is_still().await && self.peek(&ReadRequest::default()).await.is_err())
                {
                    return std::future::pending::<()>().await;
                }
                sleep(GLANCE).await;
            }
        };
        let _ = timeout(duration, watching).await;
        self.recent = None;
    }

    /// How many checks have been made.
    pub fn checks_made(&self) -> usize {
        self.timeline.checks()
    }

    /// Whether some check has held that work which is still to come could take back.
    pub fn has_standing_checks(&self) -> bool {
        self.timeline.standing_checks().next().is_some()
    }

    /// Sees that work through, and returns the checks that it takes back. To be called before anything else is done.
    pub async fn follow_up(&mut self, pace: Pace) -> Result<Vec<Retraction>, Outcome> {
        let request = needs::of_checks(self.timeline.standing_checks());
        let reloads = self.surface.reloads().by_dev_server;
        let (began, wait, mut skipped, mut retractions) =
            (Instant::now(), self.timeline.horizon(), Duration::ZERO, Vec::new());
        while self.has_standing_checks() && retractions.is_empty() {
            let view: Arc<View> = self.settled(&request, wait).await?;
            // What a development server wipes away, the action has not taken back.
            if self.surface.reloads().by_dev_server > reloads {
                self.timeline.drop_claims();
            }
            let pause = self.timeline.next_pause(&view, pace, began.elapsed(), skipped);
            retractions = self.timeline.review(&view, &self.surface.history(), pause.is_none().then_some(pace));
            match pause.filter(|_| retractions.is_empty()) {
                None => break,
                Some(Pause::Wait(span)) => self.surface.traffic_change(self.settled_at, span).await,
                Some(Pause::Skip(span)) => {
                    self.surface.skip(span).await;
                    skipped += span;
                }
            }
        }
        self.linger_left = self.linger_left.saturating_sub(began.elapsed());
        Ok(retractions)
    }
}
