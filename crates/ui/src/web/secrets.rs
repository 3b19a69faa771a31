//! Where a tab shows secrets. The page's text is searched here, so no secret goes into the browser.

use std::ops::Range;

use elenchos_evidence::Redactor;
use serde::Deserialize;
use serde_json::json;

use super::read::{DEEPEST_FRAME, Frame};
use super::tabs::{Tabs, Trouble};
use crate::cover::secrets_in;
use crate::view::{Handle, Rect};

/// One document, as `shown.js` reports it. Each rectangle is in fractions of its viewport.
#[derive(Deserialize)]
struct Shown {
    text: String,
    frames: Vec<ShownFrame>,
}

#[derive(Deserialize)]
struct ShownFrame {
    id: Handle,
    /// The part of the element that can be seen.
    area: Rect,
    /// `None` if the frame is not upright.
    viewport: Option<Rect>,
}

impl Tabs {
    /// In fractions of the viewport, which hold at any device scale.
    pub(super) async fn secret_areas(&self, redactor: &Redactor) -> Result<Vec<Rect>, Trouble> {
        self.secret_areas_in(Frame::top(self.tab()?), redactor).await
    }

    async fn secret_areas_in(&self, frame: Frame, redactor: &Redactor) -> Result<Vec<Rect>, Trouble> {
        let (document, Shown { text, frames }) =
            self.run_in_frame(&frame.id, &frame.session, frame.owner, "shownText", json!([])).await?;
        let secrets = in_utf16(&text, &secrets_in(&text, redactor));
        let mut areas = Vec::new();
        if !secrets.is_empty() {
            areas = self.run(&document, "placesOfText", json!([secrets])).await?;
        }
        for ShownFrame { id, area, viewport } in frames {
            let within = match self.frame_in(document.handle(id), None, frame.depth + 1).await? {
                None => continue,
                Some(inner) if inner.depth > DEEPEST_FRAME => None,
                Some(inner) => Box::pin(self.secret_areas_in(inner, redactor)).await.ok(),
            };
            match (within, viewport) {
                (Some(within), _) if within.is_empty() => {}
                (Some(within), Some(viewport)) => {
                    areas.extend(within.into_iter().filter_map(|it| viewport.part(it).overlap(area)));
                }
                _ => areas.push(area),
            }
        }
        Ok(areas)
    }
}

/// Ranges of bytes, which are in order, as a script counts them.
fn in_utf16(text: &str, ranges: &[Range<usize>]) -> Vec<[usize; 2]> {
    let (mut bytes, mut units) = (0, 0);
    let mut advance = |to: usize| {
        units += text[std::mem::replace(&mut bytes, to)..to].encode_utf16().count();
        units
    };
    ranges.iter().map(|range| [advance(range.start), advance(range.end)]).collect()
}
