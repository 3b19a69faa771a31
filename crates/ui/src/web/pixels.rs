//! Whether a text shows in the pixels, and in which colours: a screenshot with its ink is held against one without.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::Range;

use elenchos_host::Locked;
use serde_json::{Value, json};

use super::tabs::{Tabs, Trouble};
use crate::surface::Paint;
use crate::view::{Handle, Rect};

/// The least step in a channel, from one pixel to the next, that makes the edge of a letter. A blur leaves none.
const SHARP_EDGE: u8 = 12;

/// Where a text is now, and where it can be scrolled to. A bar hides nothing that scrolling moves out from under it.
const PLACES: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];

/// In lines: how far above and below a text the box of a badge or a message may reach.
const BOX_MARGIN: f64 = 2.0;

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
        let mut tried: Vec<Rect> = Vec::new();
        for block in places {
            let Some(line) = self.ask::<Option<Rect>>("placeText", text, json!(block)).await? else { return Ok(None) };
            if tried.contains(&line) {
                continue;
            }
            tried.push(line);
            let pictures = self.with_and_without_ink(text, line).await?;
            match pictures.map(|(with_ink, without)| is_legible(&with_ink, &without, line)) {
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
            let line = self.ask::<Option<Rect>>("placeText", text, json!("center")).await.ok()??;
            let margin = BOX_MARGIN * line.height;
            let band = Rect { y: (line.y - margin).max(0.0).floor(), ..line };
            let band = Rect { height: line.bottom() + margin - band.y, ..band };
            let (with_ink, without) = self.with_and_without_ink(text, band).await.ok()??;
            paint(&with_ink, &without, Rect { y: line.y - band.y, ..line })
        };
        let paint = measuring.await;
        let _ = self.ask::<()>("scrollBack", text, Value::Null).await;
        paint
    }

    async fn with_and_without_ink(&self, text: Handle, band: Rect) -> Result<Option<(Pixels, Pixels)>, Trouble> {
        let with_ink = self.raw_picture().await?;
        self.ask::<()>("removeInk", text, Value::Null).await?;
        let without = self.raw_picture().await;
        self.ask::<()>("restoreInk", text, Value::Null).await?;
        Ok(with_ink.zip(without?).and_then(|(a, b)| Pixels::of(&a, band).zip(Pixels::of(&b, band))))
    }
}

/// The rows of a picture that a line of text lies in.
struct Pixels {
    rows: Vec<Vec<u8>>,
    samples: usize,
}

impl Pixels {
    fn of(png: &[u8], line: Rect) -> Option<Self> {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
        let (samples, mut rows) = (reader.output_color_type().0.samples(), Vec::new());
        for y in 0..line.bottom().max(0.0) as usize {
            let Some(row) = reader.next_row().ok()? else { break };
            rows.extend((y as f64 >= line.y).then(|| row.data().to_vec()));
        }
        Some(Self { rows, samples })
    }

    fn at(&self, (x, y): (usize, usize)) -> Option<[u8; 3]> {
        self.rows.get(y)?.get(x * self.samples..)?.first_chunk().copied()
    }
}

/// `None` if the text shows no ink, or lies on more than one colour.
fn paint(with_ink: &Pixels, without: &Pixels, line: Rect) -> Option<Paint> {
    let (columns, rows) = (line.x as usize..line.right() as usize, line.y as usize..line.bottom() as usize);
    let points = columns.clone().flat_map(|x| rows.clone().map(move |y| (x, y)));
    let pairs = Vec::from_iter(points.filter_map(|point| with_ink.at(point).zip(without.at(point))));
    let mut counts = HashMap::<[u8; 3], usize>::new();
    pairs.iter().for_each(|(_, behind)| *counts.entry(*behind).or_default() += 1);
    let (ground, _) = counts.into_iter().find(|(_, count)| 10 * count >= 7 * pairs.len())?;
    let change = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
    let most = pairs.iter().map(change).max().filter(|most| *most >= SHARP_EDGE.into())?;
    let ends_in = |mut rows: Range<usize>| rows.any(|y| without.at((columns.start, y)) != Some(ground));
    Some(Paint {
        strokes: pairs.iter().filter(|pair| 5 * change(pair) >= 4 * most).map(|(stroke, _)| *stroke).collect(),
        ground,
        is_boxed: ends_in(0..rows.start + 1) && ends_in(rows.end.saturating_sub(1)..without.rows.len()),
    })
}

/// Whether the ink makes sharp edges along most of the line.
fn is_legible(with_ink: &Pixels, without: &Pixels, line: Rect) -> bool {
    let has_edge = |x: usize| {
        with_ink.rows.iter().zip(&without.rows).any(|(a, b)| {
            let ink = |at: usize| Some(a.get(at)?.abs_diff(*b.get(at)?));
            let step = |at: usize| Some(ink(at)?.abs_diff(ink(at + with_ink.samples)?));
            (0..3).any(|channel| step(x * with_ink.samples + channel).is_some_and(|step| step >= SHARP_EDGE))
        })
    };
    let width = with_ink.rows.first().map_or(0, |row| row.len() / with_ink.samples);
    let columns: Vec<usize> = (line.x.max(0.0) as usize..(line.right().max(0.0) as usize).min(width)).collect();
    let parts = columns.chunks((line.height as usize).max(8));
    2 * parts.clone().filter(|part| part.iter().any(|x| has_edge(*x))).count() > parts.len()
}
