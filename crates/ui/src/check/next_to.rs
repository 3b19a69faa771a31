//! The value that goes with a label: the one that markup pairs with it, else the nearest to its right or below.

use std::ops::Range;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::Target;
use elenchos_evidence::Outcome;

use crate::find::{Tier, Wanted, find_scope};
use crate::view::{Join, Kind, Rect, Sight, View, words_of};

pub fn value_next_to(view: &View, label: &str, scope: Option<&Target>) -> Result<String, Outcome> {
    let nodes = find_scope(view, scope)?;
    let wanted = Wanted::new(label, true);
    let mut labels = [Tier::Equal, Tier::Plain].map(|tier| labels_in(view, &wanted, tier, &nodes)).into_iter();
    let labels = labels.find(|labels| !labels.is_empty()).unwrap_or_default();
    // A column's header or a heading of the same name gives way to a label in the content.
    let is_title = |label: &usize| {
        view.closest(*label, |it| it.is_control() || matches!(it, Kind::ColumnHeader | Kind::Heading)).is_some()
    };
    let (titles, plain): (Vec<usize>, Vec<usize>) = labels.into_iter().partition(is_title);
    let paired = |labels: Vec<usize>| {
        labels.into_iter().filter_map(|label| paired_value(view, label, &nodes)).collect::<Vec<_>>()
    };
    let mut values = [paired(plain), values_on_the_line(view, &wanted, &nodes)].concat();
    if values.is_empty() {
        let remarked = labels_with_remark(view, &wanted, &nodes);
        values = remarked.iter().flat_map(|label| value_next_to(view, label, scope)).collect();
    }
    if values.is_empty() {
        values = paired(titles);
    }
    if values.is_empty() {
        values = column_values(view, &wanted, &nodes);
    }
    if values.is_empty() {
        values = values_called(view, &wanted, &nodes);
    }
    values.dedup();
    match &values[..] {
        [] => {
            Err(Outcome::violated(format!("a value next to \"{label}\""), format!("none in {}", view.excerpt(&nodes))))
        }
        [value] => Ok(value.clone()),
        [first, second, ..] => Err(Outcome::undecided(format!(
            "\"{label}\" labels several values, such as \"{first}\" and \"{second}\"; add a scope"
        ))),
    }
}

/// Such as `Tax (10%)` for `Tax`.
fn labels_with_remark(view: &View, wanted: &Wanted, nodes: &Range<usize>) -> Vec<String> {
    let label_in = |text: &str| {
        let (name, rest) = text.split_once('(')?;
        let (inside, _) = rest.split_once(')')?;
        let label = &text[..name.len() + inside.len() + 2];
        (name.trim().eq_ignore_ascii_case(&wanted.text) && is_remark(&label[name.len()..])).then(|| label.to_owned())
    };
    let shown = view.of_kind(nodes.clone(), Kind::Text).filter(|it| view.node(*it).sight == Sight::Visible);
    let starts_so = |text: &&str| words_of(text).starts_with(&words_of(&wanted.text));
    // Beside `Total due`, `Total (before tax)` need not be the one that is meant.
    let labels: Option<Vec<String>> = shown.map(|text| view.text(text)).filter(starts_so).map(label_in).collect();
    let mut labels = labels.unwrap_or_default();
    labels.dedup();
    labels
}

/// `(10%)` or `(3 items)`, but not the negative amount `(5.00)`.
fn is_remark(text: &str) -> bool {
    let inside = text.trim_end_matches(':').strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inside.is_some_and(|it| {
        it.contains(|letter: char| letter == '%' || letter.is_lowercase()) || !it.contains(char::is_numeric)
    })
}

/// The outermost elements whose whole text is the label.
fn labels_in(view: &View, wanted: &Wanted, tier: Tier, nodes: &Range<usize>) -> Vec<usize> {
    let is_label = |index: &usize| view.is_in_sight(*index) && wanted.reads(view, *index, tier);
    let is_outermost =
        |index: &usize| view.node(*index).parent.is_none_or(|parent| view.text(parent) != view.text(*index));
    // A row whose value is empty has the label as its whole text, but is not the label.
    let own_part = |outer: usize| {
        let is_part =
            |it: &usize| matches!(view.node(*it).kind, Kind::Cell | Kind::ColumnHeader | Kind::Term | Kind::Label);
        let has_neighbour = |it: &usize| view.following(*it).next().is_some();
        let mut inside = view.subtree(outer).filter(|it| view.text(*it) == view.text(outer));
        inside.find(|it| is_part(it) || (*it != outer && has_neighbour(it))).unwrap_or(outer)
    };
    let starts_phrase = |label: &usize| {
        let first = view.of_kind(view.subtree(*label), Kind::Text).next();
        let before = first.and_then(|first| view.of_kind(nodes.start..first, Kind::Text).next_back());
        // `Sub<b>total</b>` is not the label `total`.
        before.is_none()
            || first.is_some_and(|first| {
                !view.search(&wanted.text, &(first..view.subtree(*label).end), Claim::Absent).is_empty()
            })
    };
    nodes.clone().filter(is_outermost).filter(is_label).map(own_part).filter(starts_phrase).collect()
}

fn paired_value(view: &View, label: usize, nodes: &Range<usize>) -> Option<String> {
    let node = view.node(label);
    if let Some(field) = nodes.clone().find(|it| view.node(*it).labels.contains(&node.handle)) {
        return view.node(field).value.clone();
    }
    let siblings = || view.following(label).take_while(|sibling| nodes.contains(sibling));
    match node.kind {
        Kind::ColumnHeader if siblings().next().is_none_or(|next| view.node(next).kind != Kind::Cell) => return None,
        Kind::Cell | Kind::ColumnHeader => {
            return Some(
                siblings().map(|cell| content(view, &view.subtree(cell))).find(|it| !it.is_empty()).unwrap_or_default(),
            );
        }
        Kind::Term => {
            return siblings().find(|it| view.node(*it).kind != Kind::Term).map(|it| content(view, &view.subtree(it)));
        }
        _ => {}
    }
    let rect = first_line(view, label)?;
    let mut filled = siblings().filter(|it| !content(view, &view.subtree(*it)).trim_matches([':', ' ']).is_empty());
    let first = filled.next();
    let remark = first.filter(|it| is_remark(view.text(*it)));
    if let (Some(_), Some(whole)) = (remark, node.parent.filter(|it| nodes.contains(it) && filled.next().is_none())) {
        // The label and its remark share an element, and the value follows that.
        let is_label_alone = view.text_in(&(whole..label)).is_empty();
        let beside = view.following(whole).next().and_then(|it| first_line(view, it)).filter(|it| it.shares_line(rect));
        if is_label_alone && (beside.is_some() || matches!(view.node(whole).kind, Kind::Term | Kind::Cell)) {
            return paired_value(view, whole, nodes);
        }
    }
    let after_remark =
        remark.and_then(|it| view.following(it).find(|next| !view.text(*next).trim_matches([':', ' ']).is_empty()));
    let Some(next) =
        after_remark.filter(|it| first_line(view, *it).is_some_and(|line| line.shares_line(rect))).or(first)
    else {
        // The value is missing from its place, or stands above its label as on a dashboard.
        let before = node.parent.filter(|parent| nodes.contains(parent)).map(|parent| parent + 1..label);
        let before =
            before.map(|before| content(view, &before)).filter(|text| !text.is_empty() && !text.contains('\n'));
        let beside = to_the_right(view, rect, nodes)
            .filter(|_| before.as_ref().is_some_and(|it| !it.contains(char::is_numeric)));
        let before = beside.or(before);
        return if siblings().next().is_some() {
            Some(before.unwrap_or_default())
        } else {
            before.or_else(|| nearest(view, rect, nodes))
        };
    };
    let next_rect = first_line(view, next).unwrap_or(view.node(next).rect);
    if next_rect.shares_line(rect) {
        // The value may be made of several pieces, as in `$<b>44</b>.00`.
        let is_glued = |sibling: &usize| {
            let first = view.of_kind(view.subtree(*sibling), Kind::Text).next();
            first.is_some_and(|it| view.node(it).join == Join::Glued && view.closest(it, Kind::is_control).is_none())
        };
        let last = view.following(next).take_while(is_glued).last().unwrap_or(next);
        return Some(content(view, &(next..view.subtree(last).end)).trim_start_matches([':', ' ']).to_owned());
    }
    let below = content(view, &view.subtree(next));
    let has_digit = |text: &str| text.contains(char::is_numeric);
    let is_next_label = view.node(next).is_like(node) && !has_digit(&below);
    let beside = to_the_right(view, rect, nodes).filter(|beside| is_next_label && has_digit(beside));
    let has_empty_place =
        siblings().next().is_some_and(|first| first != next && view.node(first).rect.x >= rect.right());
    beside.or(Some(if has_empty_place { String::new() } else { below }))
}

/// `Total: $44.00`, where label and value are one piece of text.
fn values_on_the_line(view: &View, wanted: &Wanted, nodes: &Range<usize>) -> Vec<String> {
    let label = wanted.text.trim_end_matches(':');
    let value_in = |part: &str| {
        let rest = part
            .trim()
            .get(label.len()..)
            .filter(|_| part.trim().get(..label.len()).is_some_and(|it| it.eq_ignore_ascii_case(label)))?;
        let after_colon = rest.trim_start().strip_prefix([':', '=']);
        let value = after_colon.or_else(|| {
            rest.strip_prefix(' ').filter(|it| !it.starts_with(|first: char| first.is_alphabetic() || first == '('))
        })?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let is_line = |text: &usize| view.node(*text).sight == Sight::Visible && view.text(*text).len() > label.len() + 1;
    let lines = view
        .of_kind(nodes.clone(), Kind::Text)
        .filter(is_line)
        .filter(|text| view.closest(*text, Kind::is_control).is_none());
    let whole = |text: usize| {
        let is_glued = |sibling: &usize| {
            view.of_kind(view.subtree(*sibling), Kind::Text).next().is_some_and(|it| view.node(it).join == Join::Glued)
        };
        view.text_in(&(text..view.subtree(view.following(text).take_while(is_glued).last().unwrap_or(text)).end))
    };
    let values_at = |text: usize| {
        let mut values = Vec::from_iter(whole(text).split(['|', '·', '•', '\n']).filter_map(value_in));
        // In a cell, `Tax 10%` may as well be the label of the next one.
        let cell = view.closest(text, |it| matches!(it, Kind::Cell | Kind::Term));
        let is_rate = values.iter().any(|it| it.ends_with('%')) && !whole(text).contains(':');
        values
            .extend(cell.filter(|_| is_rate).and_then(|it| paired_value(view, it, nodes)).filter(|it| !it.is_empty()));
        values
    };
    lines.flat_map(values_at).collect()
}

/// Where no label is shown: the elements that are called so, by an accessible name, an id, a test id or a class.
fn values_called(view: &View, wanted: &Wanted, nodes: &Range<usize>) -> Vec<String> {
    let words = words_of(&wanted.text);
    let is_called_so = |index: &usize| {
        let node = view.node(*index);
        let mut identifiers =
            [&node.id, &node.test_id, &node.classes].into_iter().flatten().flat_map(|it| it.split_whitespace());
        (node.kind.is_field() || !node.kind.is_control())
            && (wanted.labels(view, *index, Tier::Plain) || identifiers.any(|it| words_of(it) == words))
    };
    nodes.clone().filter(is_called_so).map(|index| content(view, &view.subtree(index))).collect()
}

/// The cells under a column's header, in the rows of the scope.
fn column_values(view: &View, wanted: &Wanted, nodes: &Range<usize>) -> Vec<String> {
    let table = (!nodes.is_empty()).then(|| view.closest(nodes.start, |kind| kind == Kind::Table)).flatten();
    let searched = table.map_or(nodes.clone(), |table| view.subtree(table));
    let headers = view.of_kind(searched, Kind::ColumnHeader).filter(|header| wanted.reads(view, *header, Tier::Plain));
    let cells = headers.flat_map(|header| cells_under(view, header)).filter(|cell| nodes.contains(cell));
    cells.map(|cell| content(view, &view.subtree(cell))).collect()
}

pub(super) fn cells_under(view: &View, header: usize) -> impl Iterator<Item = usize> {
    let column = view.node(header).rect;
    let middle = Rect { x: column.x + column.width / 2.0, width: 0.1, ..column };
    let cells = view.closest(header, |kind| kind == Kind::Table).map_or(0..0, |table| view.subtree(table));
    view.of_kind(cells, Kind::Cell).filter(move |cell| view.node(*cell).rect.shares_column(middle))
}

/// The readable text of these nodes, or else the value of a field among them.
pub(super) fn content(view: &View, nodes: &Range<usize>) -> String {
    let is_readable = view.of_kind(nodes.clone(), Kind::Text).all(|text| view.node(text).sight == Sight::Visible);
    match view.text_in(nodes) {
        "" => nodes.clone().find_map(|index| view.node(index).value.clone()).unwrap_or_default(),
        text if is_readable => text.to_owned(),
        _ => String::new(),
    }
}

fn first_line(view: &View, index: usize) -> Option<Rect> {
    view.of_kind(view.subtree(index), Kind::Text).next().map(|text| view.node(text).rect)
}

fn to_the_right(view: &View, label: Rect, nodes: &Range<usize>) -> Option<String> {
    closest_text(view, nodes, |rect| (rect.shares_line(label) && rect.x >= label.right() - 1.0).then_some(rect.x))
}

fn nearest(view: &View, label: Rect, nodes: &Range<usize>) -> Option<String> {
    let is_just_below =
        |rect: Rect| rect.shares_column(label) && (-1.0..3.0 * label.height).contains(&(rect.y - label.bottom()));
    to_the_right(view, label, nodes).or_else(|| closest_text(view, nodes, |rect| is_just_below(rect).then_some(rect.y)))
}

fn closest_text(view: &View, nodes: &Range<usize>, distance: impl Fn(Rect) -> Option<f64>) -> Option<String> {
    let texts =
        view.of_kind(nodes.clone(), Kind::Text).filter_map(|text| Some((distance(view.node(text).rect)?, text)));
    let (_, text) = texts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let starts_with_it =
        |holder: &usize| view.text_in(&(*holder..text)).is_empty() && !view.text(*holder).contains('\n');
    Some(content(view, &view.subtree(view.lineage(text).take_while(starts_with_it).last()?)))
}
