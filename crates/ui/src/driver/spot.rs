//! Where a sentence's target is in a screenshot.

use std::ops::Range;
use std::time::Duration;

use elenchos_contract::sentence::Sentence;
use elenchos_evidence::{Area, ImageHeader, Spot};

use super::{Driver, needs};
use crate::check::Subject;
use crate::view::{Handle, Rect, Sight, View};

const MOST_AREAS: usize = 20;
const READ_LIMIT: Duration = Duration::from_secs(2);

impl Driver {
    /// Finds the target of the last sentence in a `picture` that has just been taken. `None` if the sentence names
    /// nothing on the screen, or if there is no telling where it is.
    pub async fn spot(&mut self, sentence: &Sentence, picture: ImageHeader) -> Option<Spot> {
        let subject = Subject::of(sentence)?;
        let mut view = self.timeline.latest()?.clone();
        // A message may have gone, or a panel moved, since the sentence was decided.
        if !view.page.is_calm() {
            let request = needs::of_targets(subject.target());
            view = tokio::time::timeout(READ_LIMIT, self.peek(&request)).await.ok()?.ok()??;
        }
        let (frame, scale) = self.framing(&view, picture)?;
        let (found, places) = subject.locate(&view);
        let areas = places.iter().filter_map(|nodes| Some(in_pixels(place_of(&view, nodes, frame)?, frame, scale)));
        Some(Spot { found, areas: areas.take(MOST_AREAS).collect() })
    }

    /// Where a node is in a picture of the last view, unless the surface has `measured` that anew.
    pub(super) fn area_in(&self, picture: ImageHeader, node: Option<Handle>, measured: Option<Rect>) -> Option<Area> {
        let view = self.timeline.latest()?;
        let (frame, scale) = self.framing(view, picture)?;
        let as_read =
            || place_of(view, &view.subtree(view.all().find(|it| Some(view.node(*it).handle) == node)?), frame);
        Some(in_pixels(measured.map_or_else(as_read, |rect| frame.overlap(rect))?, frame, scale))
    }

    /// What the picture covers, and how many of its pixels make one of the page's, as they do on a phone.
    fn framing(&self, view: &View, picture: ImageHeader) -> Option<(Rect, f64)> {
        let frame = pictured_part(view, picture, self.surface.window_in_picture())?;
        let scale =
            view.page.window.filter(|_| !view.page.url.is_empty()).map_or(1.0, |window| frame.width / window.width);
        let scale = if scale > 1.1 { scale } else { 1.0 };
        Some((Rect { width: frame.width / scale, height: frame.height / scale, ..frame }, scale))
    }
}

/// What the picture covers, in the view's coordinates. That of a desktop program is only known if it is one window.
fn pictured_part(view: &View, picture: ImageHeader, unframed: Option<Rect>) -> Option<Rect> {
    let picture = Rect::of_picture(picture);
    if !view.page.url.is_empty() {
        return Some(picture);
    }
    let has_size = |index: &usize| view.node(*index).rect.width > 0.0;
    let mut windows =
        view.all().filter(|index| has_size(index) && !view.lineage(*index).skip(1).any(|it| has_size(&it)));
    let window = view.node(windows.next()?).rect;
    // Some toolkits count the frame as part of their window, and some do not.
    let is_as_large = |it: &Rect| (it.width, it.height) == (window.width, window.height);
    let place = [picture].into_iter().chain(unframed).find(is_as_large).filter(|_| windows.next().is_none())?;
    Some(Rect { x: window.x - place.x, y: window.y - place.y, ..picture })
}

/// The part of the picture in which these nodes can be seen.
fn place_of(view: &View, nodes: &Range<usize>, frame: Rect) -> Option<Rect> {
    let outermost = nodes.clone().filter(|it| view.node(*it).parent.is_none_or(|parent| parent < nodes.start));
    let drawn =
        outermost.filter(|it| view.node(*it).sight > Sight::Offered).filter_map(|it| view.shown_part(it, frame));
    drawn.reduce(Rect::hull)
}

fn in_pixels(Rect { x, y, width, height }: Rect, frame: Rect, scale: f64) -> Area {
    let [x, y, width, height] = [x - frame.x, y - frame.y, width, height].map(|it| (it * scale).round() as u32);
    Area { x, y, width, height }
}
