//! The pointer: aiming, clicking and dragging.

use elenchos_contract::sentence::{ClickKind, Side};
use elenchos_host::Locked;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::devtools::commands::{DispatchDrag, DispatchMouse};
use super::documents::local_id;
use super::input::Event;
use super::keys;
use super::tabs::{Tabs, Trouble};
use crate::surface::{Shot, Surface};
use crate::view::{Handle, Rect};

const DRAG_STEPS: u32 = 8;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Point {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aim {
    point: Point,
    r#box: Option<Rect>,
    is_under_pointer: bool,
    has_scrolled: bool,
}

fn mouse(kind: &'static str, Point { x, y }: Point, button: &'static str, click_count: u32) -> DispatchMouse {
    let buttons = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "right") => 2,
        _ => 1,
    };
    DispatchMouse { r#type: kind, x, y, button, buttons, click_count, modifiers: 0 }
}

pub(super) fn drag_event(kind: &'static str, Point { x, y }: Point, data: &Value) -> Event {
    Event::Drag(DispatchDrag { r#type: kind, x, y, data: data.clone() })
}

impl Tabs {
    async fn send_mouse(&self, kind: &'static str, point: Point, button: &'static str) -> Result<(), Trouble> {
        self.send(vec![Event::Mouse(mouse(kind, point, button, u32::from(kind != "mouseMoved")))]).await
    }

    /// Moves the pointer onto a node that is in view, still and on top.
    pub(super) async fn point_at(&self, node: Handle) -> Result<Point, Trouble> {
        let (point, target) = self.move_to(node).await?;
        let Some((format, redactor)) = self.order.locked().wanted.take() else { return Ok(point) };
        let picture = self.picture(format, &redactor).await;
        self.order.locked().taken = picture.map(|picture| Shot { picture, target });
        // The target may have moved while the picture was taken.
        Ok(self.move_to(node).await?.0)
    }

    /// Also returns the node's box in the window.
    async fn move_to(&self, node: Handle) -> Result<(Point, Option<Rect>), Trouble> {
        let Aim { point: own, r#box, is_under_pointer, has_scrolled } = self.ask("aim", node, Value::Null).await?;
        let point = self.in_tab(node, own).await?;
        // A move waits for the next frame. A frame element may have moved without its document's knowing.
        if !is_under_pointer || self.document_of(node)?.owner.is_some() {
            self.send_mouse("mouseMoved", point, "none").await?;
        }
        self.ask::<()>("confirmAim", node, Value::Null).await?;
        if has_scrolled && self.traffic().pending.iter().any(|work| work.is_own_code) {
            return Err(Trouble::Blocked("the page is still loading its code".to_owned()));
        }
        Ok((point, r#box.map(|it| Rect { x: it.x + point.x - own.x, y: it.y + point.y - own.y, ..it })))
    }

    /// Carries a point in a node's document out through every frame round it.
    pub(super) async fn in_tab(&self, mut node: Handle, mut point: Point) -> Result<Point, Trouble> {
        while let Some(frame) = self.document_of(node)?.owner {
            point = self.ask("throughFrame", frame, json!(point)).await?;
            node = frame;
        }
        Ok(point)
    }

    pub(super) async fn click(&self, kind: ClickKind, point: Point) -> Result<(), Trouble> {
        let button = if kind == ClickKind::Right { "right" } else { "left" };
        let held = if let ClickKind::Holding(modifier) = kind { Some(keys::holding(modifier)) } else { None };
        let modifiers = held.as_ref().map_or(0, |(.., bit)| *bit);
        let press = |count| {
            ["mousePressed", "mouseReleased"]
                .map(|it| Event::Mouse(DispatchMouse { modifiers, ..mouse(it, point, button, count) }))
        };
        let clicks = (1..=if kind == ClickKind::Double { 2 } else { 1 }).flat_map(press);
        let (down, up) = held.map(|(down, up, _)| (Event::Key(down), Event::Key(up))).unzip();
        self.send(down.into_iter().chain(clicks).chain(up).collect()).await
    }

    pub(super) async fn click_outside(&self, node: Handle) -> Result<(), Trouble> {
        let point = self.in_tab(node, self.ask("pointOutside", node, Value::Null).await?).await?;
        self.send_mouse("mouseMoved", point, "none").await?;
        self.click(ClickKind::Single, point).await
    }

    /// Works for the browser's own drag and drop, and for pages that follow the pointer themselves.
    pub(super) async fn drag(&self, from: Handle, to: Handle, side: Option<Side>) -> Result<(), Trouble> {
        let document = self.document_of(from)?;
        let grip = document.handle(self.ask("gripOf", from, Value::Null).await?);
        let start = self.point_at(grip).await?;
        let mark: u64 = self.ask("choreMark", grip, Value::Null).await?;
        self.watcher.state().drag = None;
        self.send_mouse("mousePressed", start, "left").await?;
        let is_in_same_document = document.handle(Handle(local_id(to))) == to;
        let wanted = json!({
            "from": is_in_same_document.then(|| local_id(from)),
            "isAfter": side.map(|side| side == Side::After),
        });
        let carried = async {
            self.ask::<()>("holdOn", grip, mark.into()).await?;
            let lifted = Point { x: start.x + 4.0, y: start.y + 8.0 };
            self.send_mouse("mouseMoved", lifted, "left").await?;
            let end = self.in_tab(to, self.ask("dropPoint", to, wanted).await?).await?;
            self.carry(lifted, end).await.map(|()| end)
        };
        let end = carried.await;
        self.send_mouse("mouseReleased", *end.as_ref().unwrap_or(&start), "left").await?;
        end.map(drop)
    }

    async fn carry(&self, start: Point, end: Point) -> Result<(), Trouble> {
        // The last step is a small one, since a page may work out where the pointer is only on the move after.
        let shares = (1..=DRAG_STEPS).map(|step| f64::from(step) / f64::from(DRAG_STEPS) - 0.005).chain([1.0]);
        for share in shares {
            if self.watcher.state().drag.is_none() {
                let point = Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
                self.send_mouse("mouseMoved", point, "left").await?;
            }
        }
        let data = self.watcher.state().drag.take();
        for (kind, data) in ["dragEnter", "dragOver", "dragOver", "drop"].into_iter().zip(data.iter().cycle()) {
            self.let_frame_pass().await;
            self.send(vec![drag_event(kind, end, data)]).await?;
        }
        self.let_frame_pass().await;
        Ok(())
    }

    /// Any trouble is left for the next reading to find.
    pub(super) async fn let_frame_pass(&self) {
        let _ = self.run_about::<()>(None, "letFramePass", Value::Null).await;
    }
}
