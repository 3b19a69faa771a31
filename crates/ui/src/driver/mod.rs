//! Performs page sentences on any surface: waits, finds, acts, and tries again until the deadline.

mod act;
mod glimpse;
mod goals;
mod interests;
mod judge;
mod look;
mod looks;
mod needs;
pub(crate) mod plan;
mod recent;
mod scope;
mod settle;
mod simulate;
mod spot;
mod standing;
mod suggest;
mod survey;
mod sweep;
#[cfg(test)]
mod tests;
mod timeline;
mod trace;

use std::collections::HashSet;
use std::time::Duration;

use elenchos_evidence::{Happening, ImageFormat, Outcome, Redactor, Tier};
pub use interests::Interests;
pub use look::Look;
use recent::Recent;
pub use standing::Retraction;
pub use survey::Layout;
pub use timeline::Pace;
use timeline::{SHORT_WORK, Timeline};
pub use trace::Take;
use trace::Tracer;

use crate::explore::Gesture;
use crate::surface::{Pulse, ReadRequest, Reloads, Surface};

/// How long a retry waits for the page to change before it looks again anyway.
const RETRY_PATIENCE: Duration = Duration::from_millis(100);

pub struct Driver {
    surface: Box<dyn Surface>,
    timeline: Timeline,
    recent: Option<Recent>,
    /// The traffic's generation when the last settled view was read.
    settled_at: u64,
    /// How much longer the last action's timers may be waited for.
    linger_left: Duration,
    /// The GETs that have stayed open for longer than `wait`.
    outwaited: HashSet<String>,
    reported_happenings: usize,
    notes: Vec<String>,
    spares_dialog: bool,
    earlier_reloads: Reloads,
    tracer: Option<Tracer>,
    interests: Option<Interests>,
}

impl Driver {
    pub fn new(surface: Box<dyn Surface>) -> Self {
        let (recent, settled_at, linger_left, outwaited, reported_happenings, notes, spares_dialog) =
            Default::default();
        let timeline = Timeline::new();
        Self {
            surface,
            timeline,
            recent,
            settled_at,
            linger_left,
            outwaited,
            reported_happenings,
            notes,
            spares_dialog,
            earlier_reloads: Reloads::default(),
            tracer: None,
            interests: None,
        }
    }

    /// For a driver that will be given no other sentences than those which the interests are of.
    #[must_use]
    pub fn with_interests(self, interests: Option<Interests>) -> Self {
        Self { interests, ..self }
    }

    /// Lets the page finish what it is doing, before something outside it is done or looked at.
    pub async fn settle(&mut self, wait: Duration) -> Result<(), Outcome> {
        self.at_rest(&ReadRequest::default(), wait, SHORT_WORK).await.map(drop)
    }

    /// Says that something has been done outside the page, so that no old view is used.
    pub fn forget_view(&mut self) {
        self.recent = None;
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

    /// Since the test last went to a page itself.
    pub fn reloads(&self) -> Reloads {
        let (all, earlier) = (self.surface.reloads(), self.earlier_reloads);
        Reloads { by_dev_server: all.by_dev_server - earlier.by_dev_server, by_page: all.by_page - earlier.by_page }
    }

    /// The origins of the servers that the page has sent anything to.
    pub fn servers(&self) -> Vec<String> {
        self.surface.servers()
    }

    /// Every request so far, a line each: the method, the status or `-`, and the address.
    pub fn requests(&self) -> Vec<String> {
        self.surface.history().exchanges.iter().map(ToString::to_string).collect()
    }

    /// The address, controls and text of the last view, and the messages that have gone since the last action.
    pub fn outline(&self) -> Option<String> {
        let gone: String = self.timeline.messages_gone().iter().take(20).map(|text| format!("- {text}\n")).collect();
        let heading = if gone.is_empty() { "" } else { "Shown for a moment:\n" };
        self.timeline.latest().map(|view| format!("{}{heading}{gone}", view.outline()))
    }

    /// The settled page as a compact tree of at most about `budget` bytes.
    pub async fn inspect(&mut self, budget: usize, wait: Duration) -> Result<String, Outcome> {
        Ok(self.at_rest(&ReadRequest::default(), wait, SHORT_WORK).await?.inspect(budget))
    }

    pub fn url(&self) -> Option<&str> {
        self.timeline.latest().map(|view| view.page.url.as_str()).filter(|url| !url.is_empty())
    }

    /// For the page as it was last seen. A PNG of a photograph or a texture is several times as large, and slow to make.
    pub fn fitting_format(&self) -> ImageFormat {
        let background = self.timeline.latest().map_or(&[][..], |view| &view.page.lightness);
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

    /// Waits a moment for what a person does in the window. `None` once they have finished.
    pub async fn gestures(&self) -> Option<Vec<Gesture>> {
        self.surface.gestures().await
    }

    pub fn pulse(&self) -> Pulse {
        self.surface.pulse()
    }

    pub async fn close(self) {
        self.surface.close().await;
    }
}
