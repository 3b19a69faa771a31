//! Toasts, tooltips and badges. Pages seldom mark them as what they are, so they are also known by where and how large they are.

use super::popup;
use crate::view::{Kind, View, Widget};

const TALLEST_TOAST: f64 = 200.0;
const TALLEST_BADGE: f64 = 40.0;
const LONGEST_BADGE: usize = 30;

fn is_in_page_furniture(view: &View, index: usize) -> bool {
    use Kind::*;
    view.closest(index, |kind| matches!(kind, Header | Footer | Navigation | Sidebar | Dialog | Menu | Form)).is_some()
}

/// A line in the page that is announced passes for a toast only where there is no real one.
pub fn is_toast(view: &View, index: usize) -> bool {
    let is_announced = view.node(index).kind == Kind::Alert || view.node(index).is(Widget::Live);
    let is_apart = |other: &usize| !view.subtree(index).contains(other) && !view.subtree(*other).contains(&index);
    let gives_way = || {
        !view.lineage(index).any(|it| view.node(it).pinned)
            && view.all().filter(is_apart).any(|it| view.node(it).pinned && is_drawn_as_toast(view, it))
    };
    is_drawn_as_toast(view, index) || (is_announced && !view.text(index).is_empty() && !gives_way())
}

fn is_drawn_as_toast(view: &View, index: usize) -> bool {
    let node = view.node(index);
    let has_come_over_page = || {
        let is_small = node.rect.height < TALLEST_TOAST && node.boxed && node.pinned && !node.kind.is_control();
        let holds_choices =
            || view.subtree(index).any(|it| view.node(it).kind.is_field() || view.node(it).is(Widget::Tooltip));
        is_small && popup::holds(view, index) && !is_in_page_furniture(view, index) && !holds_choices()
    };
    !view.text(index).is_empty() && (node.is_called(&["toast", "snackbar", "notification"]) || has_come_over_page())
}

/// A small box of plain text that has come over the page.
pub fn looks_like_tooltip(view: &View, index: usize) -> bool {
    let node = view.node(index);
    let is_plain =
        || view.subtree(index).all(|it| matches!(view.node(it).kind, Kind::Generic | Kind::Text | Kind::Image));
    let has_come = || node.floats && node.rect.height < TALLEST_TOAST && view.page.popups.contains(&node.handle);
    !view.text(index).is_empty() && (node.is_called(&["tooltip"]) || (has_come() && is_plain()))
}

pub fn is_badge(view: &View, index: usize) -> bool {
    view.node(index).kind != Kind::Text && view.node(index).is_called(&["badge"])
}

/// A word or a number in a small box of its own.
pub fn looks_like_badge(view: &View, index: usize) -> bool {
    let node = view.node(index);
    let is_small = node.rect.height <= TALLEST_BADGE && node.rect.width < 8.0 * node.rect.height;
    matches!(node.kind, Kind::Generic | Kind::Alert)
        && node.boxed
        && is_small
        && (1..=LONGEST_BADGE).contains(&view.text(index).len())
}
