//! What an agent cannot tell from a screen's tree: how it is drawn, and which controls are out of reach.

use std::time::Duration;

use elenchos_evidence::{ImageFormat, Outcome, Redactor};
use futures_util::future::join_all;

use super::{Driver, Look};
use crate::explore::{Covered, Refs, Screen};
use crate::surface::Input;

const MOST_MEASURED: usize = 200;
/// In pixels, round an element.
const MARGIN: f64 = 12.0;

/// A PNG of the window, with its secrets covered.
pub struct Glimpse {
    pub png: Vec<u8>,
    /// The left, top, right and bottom of what was asked for, as shares of the picture.
    pub part: [f64; 4],
}

impl Driver {
    /// A window's controls cannot be measured, so none of them is among these.
    pub async fn covered_controls(&self, Screen(view): &Screen) -> Covered {
        let Ok(gauge) = self.gauge() else { return Covered::default() };
        let controls = view.all().filter(|it| view.node(*it).kind.is_control() && view.is_drawn_in_window(*it));
        let measure = |handle| async move { gauge.is_covered_now(handle).await.unwrap_or(false).then_some(handle) };
        let found = join_all(controls.take(MOST_MEASURED).map(|it| measure(view.node(it).handle))).await;
        Covered(found.into_iter().flatten().collect())
    }

    /// With a ref, its element is first scrolled to.
    pub async fn glimpse(
        &mut self,
        element: Option<(&str, &Refs)>,
        redactor: &Redactor,
        wait: Duration,
    ) -> Result<Glimpse, Outcome> {
        let (mut screen, mut part) = (self.unobstructed(wait).await?, [0.0, 0.0, 1.0, 1.0]);
        if let Some((reference, refs)) = element {
            let find = |screen: &Screen| {
                let index = screen.index_of(reference, refs).map_err(Outcome::undecided)?;
                Ok::<_, Outcome>((screen.0.node(index).handle, screen.0.node(index).rect))
            };
            self.surface.deliver(Input::Reveal(find(&screen)?.0)).await?;
            self.forget_view();
            screen = self.unobstructed(wait).await?;
            if let (Some(window), (_, own)) = (screen.0.page.window, find(&screen)?) {
                let across = |x: f64| (x - window.x) / window.width;
                let down = |y: f64| (y - window.y) / window.height;
                part = [
                    across(own.x - MARGIN),
                    down(own.y - MARGIN),
                    across(own.right() + MARGIN),
                    down(own.bottom() + MARGIN),
                ];
            }
        }
        let png = self.screenshot(ImageFormat::Png, redactor).await;
        Ok(Glimpse {
            png: png.ok_or_else(|| Outcome::undecided("no picture could be taken with its secrets covered"))?,
            part,
        })
    }

    async fn unobstructed(&mut self, wait: Duration) -> Result<Screen, Outcome> {
        match self.look(wait).await? {
            Look::Screen(screen) => Ok(screen),
            Look::Dialog(_) => Err(Outcome::undecided("a dialog is open; accept or dismiss it first")),
        }
    }
}
