//! Screenshots. The last one of a test is begun while its last check still reads the page.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use elenchos_evidence::{ImageFormat, ImageHeader, Redactor};
use elenchos_host::Locked;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::devtools::CallError;
use super::devtools::commands::{CaptureArea, CaptureScreenshot, Screenshot};
use super::tabs::{Tabs, Trouble};
use crate::cover;
use crate::surface::{Shot, Surface};
use crate::view::Rect;

/// Some changes cannot be noticed, such as that of a canvas. They must have had next to no time.
const OLDEST: Duration = Duration::from_millis(100);

/// For a picture during which no secret moves and no document is replaced.
const MOST_TRIES: usize = 3;

const JPEG_QUALITY: u8 = 90;

type Capture = BoxFuture<'static, Result<Screenshot, CallError>>;

/// A screenshot that is under way before anyone has asked for it.
pub(super) struct Early {
    capture: Capture,
    format: ImageFormat,
    at: Instant,
    generation: u64,
}

/// A picture that is to be taken once the pointer is on an input's target.
#[derive(Default)]
pub(super) struct Order {
    pub wanted: Option<(ImageFormat, Redactor)>,
    pub taken: Option<Shot>,
}

impl Tabs {
    /// Does nothing on a page that is about to change.
    pub(super) async fn begin_picture(&self, format: ImageFormat) {
        let (traffic, at) = (self.traffic(), Instant::now());
        if traffic.pending.is_empty() && self.dialog().is_none() && self.affirms("beginPicture").await {
            *self.early.locked() =
                self.capture(format).ok().map(|capture| Early { capture, format, at, generation: traffic.generation });
        }
    }

    /// `None` also if there is no telling where its secrets are.
    pub(super) async fn picture(&self, format: ImageFormat, redactor: &Redactor) -> Option<Vec<u8>> {
        let is_fresh = |it: &Early| it.at.elapsed() < OLDEST && it.generation == self.traffic().generation;
        let is_good_enough = |it: &Early| it.format == format || it.format == ImageFormat::Png;
        let mut early = self.early.locked().take().filter(|it| is_good_enough(it) && is_fresh(it));
        if early.is_none() {
            // On a still page, one search for secrets will do, and it can run while the picture is taken.
            self.begin_picture(format).await;
            early = self.early.locked().take();
        }
        for tries_left in (0..MOST_TRIES).rev() {
            match self.try_picture(early.take(), format, redactor).await {
                Ok((_, before, after)) if before != after && tries_left > 0 => {}
                Ok((picture, before, after)) => return covered(picture?, cover::between(before, after)),
                Err(Trouble::Changed(_)) => {}
                Err(_) => break,
            }
        }
        None
    }

    /// A picture, and where secrets were before and after it was taken.
    async fn try_picture(
        &self,
        early: Option<Early>,
        format: ImageFormat,
        redactor: &Redactor,
    ) -> Result<(Option<Vec<u8>>, Vec<Rect>, Vec<Rect>), Trouble> {
        let before = self.secret_areas(redactor).await?;
        if let Some(early) = early.filter(|_| before.is_empty())
            && self.affirms("isAsPictured").await
        {
            return Ok((decoded(self.reply_to(early.capture).await?), Vec::new(), Vec::new()));
        }
        // Only a PNG can be painted on.
        let format = if before.is_empty() { format } else { ImageFormat::Png };
        let picture = decoded(self.reply_to(self.capture(format)?).await?);
        Ok((picture, before, self.secret_areas(redactor).await?))
    }

    /// A PNG of a part of the page that is in the window. Nothing is covered, so it must not be kept.
    pub(super) async fn raw_picture(&self, part: Rect) -> Result<Option<Vec<u8>>, Trouble> {
        let command = CaptureArea { clip: clip_of(part), capture_beyond_viewport: false, optimize_for_speed: true };
        Ok(decoded(self.call(&self.tab()?.session, command).await?))
    }

    fn capture(&self, format: ImageFormat) -> Result<Capture, Trouble> {
        let command = match format {
            ImageFormat::Png => CaptureScreenshot { format: "png", quality: None, optimize_for_speed: true },
            ImageFormat::Jpeg => {
                CaptureScreenshot { format: "jpeg", quality: Some(JPEG_QUALITY), optimize_for_speed: false }
            }
        };
        Ok(self.connection.call(&self.tab()?.session, command).boxed())
    }
}

pub(super) fn clip_of(Rect { x, y, width, height }: Rect) -> Value {
    json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 })
}

pub(super) fn decoded(reply: Screenshot) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(reply.data?).ok()
}

/// `shares` are in fractions of the picture.
fn covered(picture: Vec<u8>, shares: Vec<Rect>) -> Option<Vec<u8>> {
    if shares.is_empty() {
        return Some(picture);
    }
    let whole = Rect::of_picture(ImageHeader::of(&picture)?);
    cover::paint(&picture, &shares.into_iter().map(|share| whole.part(share)).collect::<Vec<_>>())
}
