//! Measures how the page is drawn.

use async_trait::async_trait;
use elenchos_evidence::Outcome;
use serde_json::{Value, json};

use super::devtools::commands::CaptureArea;
use super::picture::{clip_of, decoded};
use super::tabs::{Tabs, Trouble};
use crate::surface::{Gauge, Paint, Pictures, Style};
use crate::view::{Handle, Rect};

/// The browser draws nothing larger in one piece.
const LONGEST_SIDE: f64 = 16_000.0;

/// Whatever got in the way may be gone at the next try.
fn unmeasured(trouble: Trouble) -> Outcome {
    match trouble {
        Trouble::Stop(outcome) => outcome,
        Trouble::Dialog => Outcome::undecided("a dialog is open"),
        Trouble::Changed(why) => Outcome::undecided(format!("the page changed while it was measured ({why})")),
        Trouble::Blocked(why) => Outcome::violated("something that can be seen", format!("that {why}")),
    }
}

#[async_trait]
impl Gauge for Tabs {
    async fn style_of(&self, node: Handle) -> Result<Style, Outcome> {
        self.ask("styleOf", node, Value::Null).await.map_err(unmeasured)
    }

    async fn paint_of(&self, text: Handle) -> Option<Paint> {
        self.measure_paint(text).await
    }

    async fn cover_of(&self, node: Handle) -> Result<Option<String>, Outcome> {
        self.ask("coverOf", node, Value::Null).await.map_err(unmeasured)
    }

    async fn obstacle_to(&self, control: Handle) -> Result<Option<String>, Outcome> {
        self.ask("obstacleTo", control, Value::Null).await.map_err(unmeasured)
    }

    async fn is_covered_now(&self, control: Handle) -> Result<bool, Outcome> {
        self.ask("isCoveredNow", control, Value::Null).await.map_err(unmeasured)
    }

    async fn pictures(&self, nodes: &[Handle]) -> Result<Pictures, Outcome> {
        let mut all = Pictures::default();
        for document in self.documents_of(nodes) {
            let own: Pictures = self.run(&document, "brokenPictures", json!([])).await.map_err(unmeasured)?;
            all.broken.extend(own.broken);
            all.late.extend(own.late);
        }
        Ok(all)
    }

    async fn sideways_overflow(&self) -> Result<f64, Outcome> {
        self.run_about(None, "sidewaysOverflow", Value::Null).await.map_err(unmeasured)
    }

    async fn hold_still(&self) {
        // A page that cannot be stilled is pictured as it is.
        let _ = self.run_about::<Rect>(None, "beginPortrait", Value::Null).await;
    }

    async fn portrait(&self, part: Option<Rect>) -> Result<Vec<u8>, Outcome> {
        let page: Rect = self.run_about(None, "beginPortrait", Value::Null).await.map_err(unmeasured)?;
        let Rect { x, y, width, height } = part.unwrap_or(page);
        let [x, y, width, height] = [x - page.x, y - page.y, width.max(1.0), height.max(1.0)].map(f64::round);
        let picture = async {
            let too_large =
                || Trouble::Stop(Outcome::undecided("the page is too long for one picture; name a part of it"));
            let clip = clip_of(Rect { x, y, width, height });
            let capture = Some(CaptureArea { clip, capture_beyond_viewport: true, optimize_for_speed: false })
                .filter(|_| width.max(height) <= LONGEST_SIDE);
            decoded(self.call(&self.tab()?.session, capture.ok_or_else(too_large)?).await?).ok_or_else(too_large)
        };
        let picture = picture.await;
        let _ = self.run_about::<()>(None, "endPortrait", Value::Null).await;
        picture.map_err(unmeasured)
    }
}
