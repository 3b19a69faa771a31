//! Looking at a page that no sentence is about, in order to compare it with another version of itself.

use std::time::{Duration, Instant};

use elenchos_evidence::Outcome;
use futures_util::FutureExt;

use super::look::Spared;
use super::timeline::SHORT_WORK;
use super::{Driver, Look, RETRY_PATIENCE};
use crate::explore::{Screen, controls};
use crate::surface::{ReadRequest, Sent};
use crate::view::ChoreKind;

const MOST_CONTROLS: usize = 60;

/// What only measuring shows.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    pub broken_pictures: Vec<String>,
    /// The controls that a click reaches.
    pub reachable: Vec<String>,
    /// Each control that lies under something, and what that is.
    pub covered: Vec<(String, String)>,
    /// By how many pixels the page can be scrolled sideways.
    pub overflow: f64,
}

impl Driver {
    /// The screen with its storage, once short timers, animations and the answers of sockets have had their time.
    pub async fn survey(&mut self, wait: Duration) -> Result<Look, Outcome> {
        let (began, mut request) = (Instant::now(), ReadRequest { stores: true, ..ReadRequest::default() });
        loop {
            let view = Spared::new(self).0.at_rest(&request, wait, SHORT_WORK).await;
            if let Some(message) = self.surface.dialog() {
                return Ok(Look::Dialog(message));
            }
            let view = view?;
            let is_moving = view.page.has(ChoreKind::Animation) || view.page.has(ChoreKind::Answer);
            if !is_moving || began.elapsed() > SHORT_WORK {
                return Ok(Look::Screen(Screen(view)));
            }
            request.patience = RETRY_PATIENCE;
        }
    }

    /// Stops what would differ from one screenshot to the next, for good.
    pub async fn hold_still(&self) {
        if let Ok(gauge) = self.gauge() {
            gauge.hold_still().await;
        }
    }

    /// The pictures and the width, without the controls.
    pub async fn rough_layout(&self, Screen(view): &Screen) -> Result<Layout, Outcome> {
        let gauge = self.gauge()?;
        let pictures = gauge.pictures(&Vec::from_iter(view.all().take(1).map(|it| view.node(it).handle))).await?;
        Ok(Layout { broken_pictures: pictures.broken, overflow: gauge.sideways_overflow().await?, ..Layout::default() })
    }

    /// It scrolls, so it comes after any screenshot.
    pub async fn layout(&self, screen: &Screen) -> Result<Layout, Outcome> {
        let (gauge, view, mut layout) = (self.gauge()?, &screen.0, self.rough_layout(screen).await?);
        let measure = |(index, name): (usize, String)| gauge.obstacle_to(view.node(index).handle).map(|it| (name, it));
        let measured = futures_util::future::join_all(controls(view).into_iter().take(MOST_CONTROLS).map(measure));
        for (name, obstacle) in measured.await {
            match obstacle {
                Ok(None) => layout.reachable.push(name),
                Ok(Some(cover)) => layout.covered.push((name, cover)),
                Err(_) => {}
            }
        }
        Ok(layout)
    }

    /// The requests for pages and data so far, if the surface is under a restraint.
    pub fn sent(&self) -> Vec<Sent> {
        self.surface.sent()
    }
}
