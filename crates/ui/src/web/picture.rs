//! Screenshots. The last one of a test is begun while its last check still reads the page.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use elenchos_evidence::ImageFormat;
use elenchos_host::Locked;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::cdp::CallError;
use super::tabs::Tabs;
use crate::surface::Surface;

/// Some changes cannot be noticed, such as that of a canvas. They must have had next to no time.
const OLDEST: Duration = Duration::from_millis(100);

const JPEG_QUALITY: u8 = 90;

type Capture = BoxFuture<'static, Result<Value, CallError>>;

/// A screenshot that is under way before anyone has asked for it.
pub(super) struct Early {
    capture: Capture,
    format: ImageFormat,
    at: Instant,
    generation: u64,
}

impl Tabs {
    /// Does nothing on a page that is about to change.
    pub(super) async fn begin_picture(&self, format: ImageFormat) {
        let (traffic, at) = (self.traffic(), Instant::now());
        if traffic.pending.is_empty() && self.dialog().is_none() && self.affirms("beginPicture").await {
            *self.early.locked() =
                self.capture(format).map(|capture| Early { capture, format, at, generation: traffic.generation });
        }
    }

    pub(super) async fn picture(&self, format: ImageFormat) -> Option<Vec<u8>> {
        let is_fresh = |it: &Early| it.at.elapsed() < OLDEST && it.generation == self.traffic().generation;
        let is_good_enough = |it: &Early| it.format == format || it.format == ImageFormat::Png;
        let early = self.early.locked().take().filter(|it| is_good_enough(it) && is_fresh(it));
        let is_true = early.is_some() && self.affirms("isAsPictured").await;
        let capture = early.filter(|_| is_true).map(|early| early.capture).or_else(|| self.capture(format))?;
        BASE64_STANDARD.decode(self.reply_to(capture).await.ok()?["data"].as_str()?).ok()
    }

    fn capture(&self, format: ImageFormat) -> Option<Capture> {
        let params = match format {
            ImageFormat::Png => json!({ "format": "png", "optimizeForSpeed": true }),
            ImageFormat::Jpeg => json!({ "format": "jpeg", "quality": JPEG_QUALITY }),
        };
        Some(self.connection.call(&self.tab().ok()?.session, "Page.captureScreenshot", params).boxed())
    }
}
