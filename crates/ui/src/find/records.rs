//! Rows, items and cards, also where markup does not say which elements they are.

use std::ops::Range;

use elenchos_contract::sentence::Role;

use super::role::is_marked_as;
use crate::view::{Kind, Sight, View};

/// Anything taller that markup does not call a row is a part of the layout.
const TALLEST_ROW: f64 = 120.0;

/// The words that make `No …` or `Nothing …` a notice that a list is empty.
const OF_EMPTINESS: &str = "yet found here available left show display match matches matching data results items \
                            records rows entries tasks todos messages notifications options added selected";

/// The records that markup names, or `None` where the scope has no such structure, not even an empty one.
pub fn marked(view: &View, scope: &Range<usize>, role: Role, is_scoped: bool) -> Option<Vec<usize>> {
    let is_content = |index: &usize| {
        let is_chrome = |kind| matches!(kind, Kind::Navigation | Kind::Header | Kind::Footer);
        view.closest(*index, is_chrome).is_none_or(|chrome| is_scoped && chrome <= scope.start)
    };
    let stand_ins = match role {
        Role::Row => [Role::Row, Role::Item, Role::Card],
        Role::Card => [Role::Card, Role::Item, Role::Item],
        _ => [Role::Item, Role::Row, Role::Card],
    };
    stand_ins.into_iter().find_map(|role| {
        let holder = match role {
            Role::Row => Some(Kind::Table),
            Role::Item => Some(Kind::List),
            _ => None,
        };
        let is_one = |index: &usize| {
            let is_choice =
                role == Role::Item && is_scoped && matches!(view.node(*index).kind, Kind::Option | Kind::MenuItem);
            (is_marked_as(view, *index, role) || is_choice || is_in_disguise(view, *index, role))
                && view.node(*index).sight != Sight::Empty
                && is_content(index)
        };
        let records: Vec<usize> = scope.clone().skip(usize::from(is_scoped)).filter(is_one).collect();
        let has_holder = holder.is_some_and(|holder| view.of_kind(scope.clone(), holder).any(|it| is_content(&it)));
        (has_holder || !records.is_empty()).then_some(records)
    })
}

/// A row or item with another role, as in a list that can be sorted by dragging.
fn is_in_disguise(view: &View, index: usize, role: Role) -> bool {
    let node = view.node(index);
    let is_pressed = matches!(node.kind, Kind::Button | Kind::Link | Kind::Option | Kind::Checkbox);
    let siblings = || node.parent.filter(|it| view.node(*it).kind == Kind::List).map(|list| view.children(list));
    let is_all_there_is = || {
        siblings()
            .is_some_and(|mut all| all.all(|it| view.subtree(it).take(3).all(|it| view.node(it).kind != Kind::Item)))
    };
    match role {
        Role::Row => is_pressed && node.tag == "tr",
        Role::Item => {
            let shows_text = (is_pressed || node.kind == Kind::Generic) && !view.text(index).is_empty();
            shows_text && siblings().is_some() && (node.tag == "li" || (is_pressed && is_all_there_is()))
        }
        _ => false,
    }
}

/// The unmarked record that a text belongs to: the nearest element round it that is laid out as one.
pub fn around(view: &View, text: usize, scope: &Range<usize>, role: Role) -> Option<usize> {
    if view.closest(text, |kind| kind == Kind::Alert).is_some() {
        return None;
    }
    let is_candidate = |index: &usize| {
        let node = view.node(*index);
        *index > scope.start
            && !matches!(node.kind, Kind::Main | Kind::Dialog)
            && !matches!(node.tag.as_str(), "body" | "html")
    };
    let candidates = || view.lineage(text).skip(1).take_while(is_candidate);
    let has_parts = |index: usize| {
        view.subtree(index)
            .filter(|it| view.node(*it).kind == Kind::Text || view.node(*it).kind.is_field())
            .nth(1)
            .is_some()
    };
    let is_whole = |index: &usize| {
        let node = view.node(*index);
        let is_one_line = || {
            let mut children = view.children(*index).map(|child| view.node(child).rect);
            children.next().is_some_and(|first| children.all(|other| first.shares_line(other)))
        };
        has_parts(*index)
            && match role {
                Role::Card => node.boxed || repeats(view, *index),
                _ => {
                    node.rect.height <= TALLEST_ROW
                        && (repeats(view, *index) || is_called_one(view, *index) || is_one_line())
                }
            }
    };
    let is_bare = |index: &usize| !has_parts(*index) && (repeats(view, *index) || is_called_one(view, *index));
    candidates().find(is_whole).or_else(|| candidates().find(is_bare))
}

/// The unmarked records of a container, or `None` if it has content that could be counted in several ways.
pub fn unmarked_in(view: &View, scope: &Range<usize>) -> Option<Vec<usize>> {
    let is_content = |index: &usize| {
        let node = view.node(*index);
        node.sight > Sight::Empty
            && !matches!(node.kind, Kind::Heading | Kind::Header | Kind::Button | Kind::Form | Kind::TextField)
    };
    let called: Vec<usize> = scope.clone().skip(1).filter(|it| is_called_one(view, *it) && is_content(it)).collect();
    if !called.is_empty() {
        return Some(called);
    }
    let mut level: Vec<usize> = if view.subtree(scope.start) == *scope {
        view.children(scope.start).filter(is_content).collect()
    } else {
        view.following(scope.start).take_while(|sibling| *sibling < scope.end).filter(is_content).collect()
    };
    let is_list =
        |index: usize| view.node(index).kind == Kind::List || view.node(index).is_called(&["list", "items", "grid"]);
    let mut holder = scope.start;
    if let [only] = level[..]
        && !is_list(holder)
        && is_list(only)
    {
        (holder, level) = (only, view.children(only).filter(is_content).collect());
    }
    let are_alike = level.windows(2).all(|pair| view.node(pair[0]).is_like(view.node(pair[1])));
    let is_clear = level.len() != 1 || is_list(holder) || is_empty_notice(view, level[0]);
    (are_alike && is_clear).then_some(level)
}

/// `No tasks yet`, standing alone where the records would be.
pub fn is_empty_notice(view: &View, index: usize) -> bool {
    let text = view.text(index).to_lowercase();
    // `No more sugar` is an entry, so what is lacking must be records, or be named elsewhere on the page.
    let lacking = ["no ", "nothing "].iter().find_map(|start| text.strip_prefix(start));
    let is_of_records = |word: &str| {
        let is_named =
            || word.len() > 3 && word.ends_with('s') && names_elsewhere(view, index, &word[..word.len() - 1]);
        OF_EMPTINESS.split(' ').any(|it| it == word) || is_named()
    };
    let says_none = lacking.is_some_and(|rest| rest.split(|it: char| !it.is_alphabetic()).any(is_of_records))
        || ["there are no ", "you have no "].iter().any(|start| text.starts_with(start))
        || text.trim_end_matches('.').ends_with("is empty")
        || matches!(text.trim_end_matches('.'), "none" | "empty");
    let has_control = view.subtree(index).any(|it| view.node(it).kind.is_control());
    view.node(index).is_called(&["empty", "placeholder"]) || (says_none && !has_control && !text.contains('\n'))
}

fn names_elsewhere(view: &View, notice: usize, word: &str) -> bool {
    let around = [0..notice, view.subtree(notice).end..view.all().end];
    let names = view.lineage(notice).flat_map(|it| view.node(it).names.iter().chain(&view.node(it).id));
    around.iter().map(|it| view.text_in(it)).chain(names.map(String::as_str)).any(|it| it.to_lowercase().contains(word))
}

fn is_called_one(view: &View, index: usize) -> bool {
    view.node(index).kind != Kind::Text && view.node(index).is_called(&["row", "item", "entry"])
}

pub fn repeats(view: &View, index: usize) -> bool {
    let node = view.node(index);
    let is_twin = |other: usize| other != index && view.node(other).is_like(node) && !view.text(other).is_empty();
    node.parent.is_some_and(|parent| view.children(parent).any(is_twin))
}
