//! Whether a text shows in the pixels, and in which colours: a screenshot with its ink is held against one without.

use std::collections::HashMap;
use std::ops::Range;

use elenchos_host::Locked;
use image::{Rgb, RgbImage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::tabs::{Tabs, Trouble};
use crate::surface::Paint;
use crate::view::{Handle, Rect};

/// The least step in a channel, from one pixel to the next, that makes the edge of a letter. A blur leaves none.
const SHARP_EDGE: u8 = 12;
/// Even thin letters can be read when one channel differs from their background by this much.
const CLEAR_CONTRAST: u8 = 64;

/// Where a text is now, and where it can be scrolled to. A bar hides nothing that scrolling moves out from under it.
const PLACES: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];

/// As `legibility.js` reports it. The rectangles are in the page's coordinates, and lie in the window.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placed {
    /// The text's first line.
    line: Rect,
    /// The line, with as much above and below it as the box of a badge or a message may take.
    band: Rect,
    /// Where the window is, since a pinned text keeps its place in that.
    window: Rect,
    /// Its ink, if the only doubt is whether the picture behind it has the same colour.
    ink_on_picture: Option<[u8; 3]>,
}

impl Tabs {
    /// `None` where pixels cannot tell, as in a frame.
    pub(super) async fn shows_text(&self, text: Handle, may_scroll: bool) -> Option<bool> {
        self.document_of(text).ok()?.owner.is_none().then_some(())?;
        *self.early.locked() = None;
        let shown = self.shows_at_any(text, if may_scroll { &PLACES } else { &PLACES[..1] }).await;
        let _ = self.ask::<()>("scrollBack", text, Value::Null).await;
        shown.ok()?
    }

    async fn shows_at_any(&self, text: Handle, places: &[Option<&str>]) -> Result<Option<bool>, Trouble> {
        let mut tried = Vec::new();
        for block in places {
            let Some(placed) = self.ask::<Option<Placed>>("placeText", text, json!(block)).await? else {
                return Ok(None);
            };
            if tried.contains(&(placed.line, placed.window)) || placed.line.width.min(placed.line.height) < 1.0 {
                continue;
            }
            tried.push((placed.line, placed.window));
            let Some(with_ink) = self.pixels(placed.line).await? else { return Ok(None) };
            if placed.ink_on_picture.is_some_and(|ink| stands_out(&with_ink, ink)) {
                return Ok(Some(true));
            }
            match self.pixels_without_ink(text, placed.line).await?.map(|without| is_legible(&with_ink, &without)) {
                Some(false) => {}
                shown => return Ok(shown),
            }
        }
        Ok(Some(false))
    }

    pub(super) async fn measure_paint(&self, text: Handle) -> Option<Paint> {
        self.document_of(text).ok()?.owner.is_none().then_some(())?;
        *self.early.locked() = None;
        let measuring = async {
            // In the middle of the window, no fixed bar lies over it.
            let Placed { line, band, .. } =
                self.ask::<Option<Placed>>("placeText", text, json!("center")).await.ok()??;
            (line.width.min(line.height) >= 1.0).then_some(())?;
            let (with_ink, without) =
                (self.pixels(band).await.ok()??, self.pixels_without_ink(text, band).await.ok()??);
            let row = |y: f64| ((y - band.y) / band.height * f64::from(without.height())) as u32;
            paint(&with_ink, &without, row(line.y)..row(line.bottom()))
        };
        let paint = measuring.await;
        let _ = self.ask::<()>("scrollBack", text, Value::Null).await;
        paint
    }

    async fn pixels(&self, part: Rect) -> Result<Option<RgbImage>, Trouble> {
        Ok(self.raw_picture(part).await?.and_then(|png| image::load_from_memory(&png).ok()).map(|it| it.into_rgb8()))
    }

    async fn pixels_without_ink(&self, text: Handle, part: Rect) -> Result<Option<RgbImage>, Trouble> {
        self.ask::<()>("removeInk", text, Value::Null).await?;
        let without = self.pixels(part).await;
        self.ask::<()>("restoreInk", text, Value::Null).await?;
        without
    }
}

fn differences(one: [u8; 3], other: [u8; 3]) -> [u8; 3] {
    [0, 1, 2].map(|channel| one[channel].abs_diff(other[channel]))
}

/// The columns of a line, in stretches of about a letter or two.
fn stretches(line: &RgbImage) -> Vec<Range<u32>> {
    let step = line.height().max(8);
    (0..line.width()).step_by(step as usize).map(|x| x..line.width().min(x + step)).collect()
}

/// Whether, all along the line, what is not the letters themselves is far from their colour.
fn stands_out(line: &RgbImage, ink: [u8; 3]) -> bool {
    stretches(line).into_iter().all(|columns| {
        let all = columns.len() * line.height() as usize;
        let pixels = columns.flat_map(|x| (0..line.height()).map(move |y| line[(x, y)].0));
        let far = pixels.filter(|it| differences(*it, ink).into_iter().any(|step| step >= CLEAR_CONTRAST)).count();
        10 * far >= 7 * all
    })
}

/// Whether the ink makes sharp edges along most of the line.
fn is_legible(with_ink: &RgbImage, without: &RgbImage) -> bool {
    let ink = |x, y| Some(differences(with_ink.get_pixel_checked(x, y)?.0, without.get_pixel_checked(x, y)?.0));
    let is_edge = |x, y| {
        let steps = ink(x, y).zip(ink(x + 1, y)).map(|(here, next)| differences(here, next));
        steps.is_some_and(|steps| steps.into_iter().any(|step| step >= SHARP_EDGE))
    };
    let stretches = stretches(with_ink);
    let has_edge = |columns: &&Range<u32>| Range::clone(columns).any(|x| (0..with_ink.height()).any(|y| is_edge(x, y)));
    2 * stretches.iter().filter(has_edge).count() > stretches.len()
}

/// `rows` are those of the line. `None` if the text shows no ink, or lies on more than one colour.
fn paint(with_ink: &RgbImage, without: &RgbImage, rows: Range<u32>) -> Option<Paint> {
    let points = (0..without.width()).flat_map(|x| rows.clone().map(move |y| (x, y)));
    let pair = |(x, y)| Some((with_ink.get_pixel_checked(x, y)?.0, without.get_pixel_checked(x, y)?.0));
    let pairs = Vec::from_iter(points.filter_map(pair));
    let mut counts = HashMap::<[u8; 3], usize>::new();
    pairs.iter().for_each(|(_, behind)| *counts.entry(*behind).or_default() += 1);
    let (ground, _) = counts.into_iter().find(|(_, count)| 10 * count >= 7 * pairs.len())?;
    let change = |(a, b): &([u8; 3], [u8; 3])| differences(*a, *b).into_iter().map(u32::from).sum::<u32>();
    let most = pairs.iter().map(change).max().filter(|most| *most >= SHARP_EDGE.into())?;
    let ends_in = |mut rows: Range<u32>| rows.any(|y| without.get_pixel_checked(0, y) != Some(&Rgb(ground)));
    Some(Paint {
        strokes: pairs.iter().filter(|pair| 5 * change(pair) >= 4 * most).map(|(stroke, _)| *stroke).collect(),
        ground,
        is_boxed: ends_in(0..rows.start + 1) && ends_in(rows.end.saturating_sub(1)..without.height()),
    })
}
