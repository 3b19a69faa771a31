//! The text that a person takes for a field's label where markup gives it none.

use crate::view::{Kind, View, Widget};

/// The texts that may label the field, if nothing else does.
pub fn labels_near(view: &View, field: usize) -> Vec<&str> {
    let node = view.node(field);
    if !(node.kind.is_field() || node.has_popup || node.is(Widget::Meter) || node.is(Widget::Slider))
        || !node.labels.is_empty()
    {
        return Vec::new();
    }
    let is_other_field = |index: usize| !view.subtree(field).contains(&index) && view.node(index).kind.is_field();
    let is_label = |text: &usize| {
        let (rect, holder) = (view.node(*text).rect, view.closest(*text, Kind::is_control));
        // A dropdown may show its prompt or its choice under its input.
        let is_under = node.kind == Kind::Dropdown && rect.shares_line(node.rect) && rect.shares_column(node.rect);
        let is_in_same_entry = holder.is_some_and(|it| it != field && view.subtree(it).contains(&field));
        !is_under && (holder.is_none_or(|it| view.node(it).kind == Kind::Link) || is_in_same_entry)
    };
    let texts_in = |holder: usize| view.of_kind(view.subtree(holder), Kind::Text).filter(is_label);
    let Some(holder) = view.lineage(field).skip(1).take(4).find(|holder| texts_in(*holder).next().is_some()) else {
        return Vec::new();
    };
    let is_ticked = matches!(node.kind, Kind::Checkbox | Kind::Radio);
    let is_record = matches!(view.node(holder).kind, Kind::Row | Kind::Item);
    let texts: Vec<usize> = if is_record && !view.subtree(holder).any(is_other_field) {
        texts_in(holder).collect()
    } else {
        let before = texts_in(holder).rfind(|text| *text < field).filter(|text| !(*text..field).any(is_other_field));
        let after = texts_in(holder).find(|text| *text > field).filter(|text| !(field..*text).any(is_other_field));
        let beside = after.filter(|text| is_ticked && view.node(*text).rect.shares_line(node.rect));
        beside.or(before).into_iter().collect()
    };
    // A label may be made of several pieces of text, as in `Name <b>*</b>`.
    let whole =
        |text: usize| view.node(text).parent.filter(|parent| !view.subtree(*parent).contains(&field)).unwrap_or(text);
    texts.into_iter().map(|text| view.text(whole(text))).collect()
}
