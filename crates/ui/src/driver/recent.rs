//! Spares an action the reading of a page that has just been read. A check always reads for itself.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Driver;
use crate::surface::ReadRequest;
use crate::view::{Kind, View};

/// Some changes cannot be noticed, such as that of a field's value. They must have had next to no time.
const OLDEST: Duration = Duration::from_millis(100);

/// The last view, if no request was open while it was read.
pub(super) struct Recent {
    view: Arc<View>,
    selectors: Vec<String>,
    at: Instant,
    generation: u64,
    actions: usize,
}

impl Driver {
    /// `generation` is the traffic's from before the reading.
    pub(super) fn note_reading(&mut self, view: &Arc<View>, request: &ReadRequest, generation: u64) {
        // The surface vouches for the outermost document only.
        let is_whole = view.of_kind(view.all(), Kind::Frame).next().is_none();
        self.recent = (view.page.is_calm() && is_whole && self.is_quiet_since(generation)).then(|| Recent {
            view: Arc::clone(view),
            selectors: request.selectors.clone(),
            at: Instant::now(),
            generation,
            actions: self.timeline.actions(),
        });
    }

    /// The last view, if it will do for `request`. After an input it does only for an action that looks for nothing.
    pub(super) async fn recent_view(&mut self, request: &ReadRequest, is_blind: bool) -> Option<Arc<View>> {
        let recent = self.recent.take()?;
        let fits = is_blind || (recent.actions == self.timeline.actions() && recent.selectors == request.selectors);
        let is_current = fits && recent.at.elapsed() < OLDEST && self.surface.is_still().await;
        (is_current && self.is_quiet_since(recent.generation)).then_some(recent.view)
    }

    fn is_quiet_since(&self, generation: u64) -> bool {
        let traffic = self.surface.traffic();
        traffic.generation == generation && traffic.pending.is_empty() && !self.surface.has_dialog()
    }
}
