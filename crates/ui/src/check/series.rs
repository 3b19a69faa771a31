//! Series that the page does not draw whole: how long markup says that they are.

use std::ops::Range;

use crate::view::{Kind, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Known(usize),
    /// The page itself does not know.
    Endless,
}

/// The length of the series that `record` is in, if it is longer than what is drawn. One that is turned page by page is
/// as long as its page.
pub fn declared_length(view: &View, record: usize) -> Option<Length> {
    let (total, furniture, drawn) = match view.node(record).kind {
        Kind::Item => {
            let total = view.node(record).total?;
            let list = view.closest(record, |kind| kind == Kind::List).or(view.node(record).parent)?;
            (total, 0, view.of_kind(view.subtree(list), Kind::Item).count())
        }
        Kind::Row => {
            let table = view.closest(record, |kind| kind == Kind::Table)?;
            let rows = || view.of_kind(view.subtree(table), Kind::Row);
            (view.node(table).total?, rows().filter(|row| view.node(*row).furniture).count(), rows().count())
        }
        _ => return None,
    };
    let length = match usize::try_from(total) {
        Ok(total) => (total > drawn).then(|| Length::Known(total - furniture))?,
        Err(_) => Length::Endless,
    };
    let is_pager = |it: usize| view.node(it).kind.is_control() && view.name(it).to_lowercase().contains("next");
    (!view.all().any(is_pager)).then_some(length)
}

/// The length of the first series among these nodes that is not drawn whole.
pub fn undrawn_series(view: &View, nodes: &Range<usize>) -> Option<Length> {
    let first_record =
        |holder: usize| view.subtree(holder).find(|it| matches!(view.node(*it).kind, Kind::Row | Kind::Item));
    let holders = nodes.clone().filter(|it| matches!(view.node(*it).kind, Kind::Table | Kind::List));
    holders.filter_map(first_record).find_map(|record| declared_length(view, record))
}
