//! Looking at the screen for an agent, who decides what comes next only afterwards.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elenchos_evidence::Outcome;

use super::Driver;
use super::settle::Patience;
use crate::explore::Screen;
use crate::surface::{Input, ReadRequest, Reading};
use crate::view::View;

/// How long two reads are given to match.
const SETTLE_LIMIT: Duration = Duration::from_secs(6);
/// The part of that which may go to requests that are still open.
const TRAFFIC_LIMIT: Duration = Duration::from_secs(2);

pub enum Look {
    Screen(Screen),
    /// A native dialog with this message holds everything up, and is left open for the next sentence.
    Dialog(String),
}

impl Driver {
    /// The screen as the next action would find it.
    pub async fn look(&mut self, wait: Duration) -> Result<Look, Outcome> {
        Ok(match self.rested_unless_asked(wait).await? {
            Some(view) => Look::Screen(Screen(view)),
            None => Look::Dialog(self.surface.dialog().unwrap_or_default()),
        })
    }

    /// `None` if a native dialog is in the way, which is left open.
    pub(crate) async fn rested_unless_asked(&mut self, wait: Duration) -> Result<Option<Arc<View>>, Outcome> {
        let view = Spared::new(self).0.rested(wait).await;
        if self.surface.has_dialog() { Ok(None) } else { view.map(Some) }
    }

    /// As [`Self::rested_unless_asked`], for a check.
    pub(super) async fn settled_unless_asked(
        &mut self,
        request: &ReadRequest,
        wait: Duration,
        patience: Patience,
    ) -> Result<Option<Arc<View>>, Outcome> {
        let view = Spared::new(self).0.settled_with(request, wait, patience).await;
        if view.is_err() && self.surface.has_dialog() { Ok(None) } else { view.map(Some) }
    }

    /// The screen, and whether two reads of it, `gap` apart, matched in time.
    pub async fn look_twice(&mut self, gap: Duration, wait: Duration) -> Result<(Look, bool), Outcome> {
        let began = Instant::now();
        let mut last = match tokio::time::timeout(TRAFFIC_LIMIT, self.look(wait)).await {
            Ok(Ok(Look::Screen(screen))) => Some(screen),
            Ok(Err(defect @ Outcome::Violated { .. })) => return Err(defect),
            _ => None,
        };
        loop {
            if last.is_some() {
                tokio::time::sleep(gap).await;
            }
            let is_late = |began: Instant| began.elapsed() + gap > SETTLE_LIMIT;
            match self.surface.read(&ReadRequest::default()).await? {
                Reading::View(view) => {
                    let screen = Screen(Arc::from(view));
                    self.timeline.saw(&screen.0);
                    self.recent = None;
                    let is_settled =
                        last.is_some_and(|last| last.looks_like(&screen)) && began.elapsed() <= SETTLE_LIMIT;
                    if is_settled || is_late(began) {
                        return Ok((Look::Screen(screen), is_settled));
                    }
                    last = Some(screen);
                }
                Reading::Dialog => return Ok((Look::Dialog(self.surface.dialog().unwrap_or_default()), false)),
                Reading::Loading if is_late(began) => return Err(Outcome::undecided("the page is still loading")),
                Reading::Loading => last = None,
            }
        }
    }

    /// The last screen that was read.
    pub fn last_screen(&self) -> Option<Screen> {
        self.timeline.latest().cloned().map(Screen)
    }

    /// Gets a dialog that no sentence answered out of the way, unless it is being spared.
    pub(super) async fn dismiss_dialog(&mut self) -> Result<(), Outcome> {
        if self.spares_dialog {
            return Err(Outcome::undecided("a dialog is open"));
        }
        self.surface.deliver(Input::DismissUnanswered).await.map(drop)
    }
}

/// Spares dialogs until it is dropped, which a cancelled look does too.
pub(super) struct Spared<'a>(pub &'a mut Driver);

impl<'a> Spared<'a> {
    pub fn new(driver: &'a mut Driver) -> Self {
        driver.spares_dialog = true;
        Self(driver)
    }
}

impl Drop for Spared<'_> {
    fn drop(&mut self) {
        self.0.spares_dialog = false;
    }
}
