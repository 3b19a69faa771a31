//! The part of a page that a heading names.

use std::ops::Range;

use elenchos_contract::matching::Claim;

use super::Found;
use crate::view::{Kind, Sight, View, Widget};

/// Everything from a heading to the next of its rank, within the element that holds both it and its content.
pub fn part_under(view: &View, heading: usize) -> Found {
    let level = view.node(heading).level.unwrap_or(u32::MAX);
    let is_heading = |it: usize| {
        let is_its_like = view.node(it).is(Widget::Title) && view.node(it).is_like(view.node(heading));
        view.node(it).kind == Kind::Heading || is_its_like
    };
    let mut title = heading;
    while let Some(parent) = view.node(title).parent.filter(|parent| is_title_bar(view, *parent, title)) {
        title = parent;
    }
    let ends_part = |sibling: &usize| {
        let first_heading = view.subtree(*sibling).find(|it| is_heading(*it));
        let is_apart = matches!(view.node(*sibling).kind, Kind::Footer | Kind::Dialog | Kind::Sidebar | Kind::Main);
        let holder_is_region = view.node(title).parent.is_some_and(|parent| is_own_region(view.node(parent).kind));
        (is_apart && !holder_is_region) || first_heading.is_some_and(|it| view.node(it).level.unwrap_or(0) <= level)
    };
    let Some(holder) = view.node(title).parent else { return Found::element(view, title) };
    let next = view.following(title).find(ends_part);
    let is_first = !(holder..title).any(is_heading);
    let owns_holder = is_first && (is_own_region(view.node(holder).kind) || view.text_in(&(holder..title)).is_empty());
    match next {
        None if owns_holder => Found::element(view, holder),
        _ => Found { node: title, nodes: title..next.unwrap_or(view.subtree(holder).end) },
    }
}

/// An item of a tree with the items under it, which markup either nests in it or lists after it at a deeper level.
pub fn branch_under(view: &View, item: usize) -> Range<usize> {
    let level = view.node(item).level;
    let deeper = view.following(item).take_while(|it| level.is_some() && view.node(*it).level > level);
    item..view.subtree(deeper.last().unwrap_or(item)).end
}

/// Whether it is plain text that is set like a heading, on a line of its own.
pub fn looks_like_heading(view: &View, index: usize) -> bool {
    let stands_alone =
        || view.search(view.text(index), &view.subtree(index), Claim::Present).iter().any(|it| it.is_whole_line);
    view.node(index).is(Widget::Title)
        && view.closest(index, |it| it.is_control() || it == Kind::Heading).is_none()
        && stands_alone()
}

fn is_own_region(kind: Kind) -> bool {
    (kind.is_region() && kind != Kind::Main) || kind == Kind::Item
}

/// Whether `wrapper` holds only the title and what stands beside it, so that the content comes after it.
fn is_title_bar(view: &View, wrapper: usize, title: usize) -> bool {
    let node = view.node(wrapper);
    let is_beside = |child: usize| {
        child == title
            || (view.node(child).sight > Sight::Empty && view.node(child).rect.shares_line(view.node(title).rect))
    };
    let has_content_after =
        node.parent.is_some_and(|parent| !matches!(view.node(parent).tag.as_str(), "body" | "html"));
    let is_called_so = node.kind == Kind::Header || node.is_called(&["header", "head", "title", "heading"]);
    has_content_after && (is_called_so || (node.kind == Kind::Generic && view.children(wrapper).all(is_beside)))
}

/// Of the elements that `fits` accepts, those that the heading names: the one that it opens, else those under it
/// that have no name of their own.
pub fn named_by(view: &View, heading: usize, scope: &Range<usize>, fits: impl Fn(usize) -> bool) -> Vec<usize> {
    let opens = |holder: &usize| view.of_kind(*holder..heading, Kind::Heading).next().is_none();
    let holder = view.lineage(heading).skip(1).take_while(opens).find(|holder| fits(*holder) && scope.contains(holder));
    if let Some(holder) = holder {
        return vec![holder];
    }
    let mut under = Vec::new();
    let part = part_under(view, heading).nodes;
    let mut next = view.subtree(heading).end;
    while next < part.end.min(scope.end) && view.node(next).kind != Kind::Heading {
        if fits(next) {
            under.extend(view.node(next).names.is_empty().then_some(next));
            next = view.subtree(next).end;
        } else {
            next += 1;
        }
    }
    under
}
