//! Finds what a [`Target`] names in a view.

pub mod goals;
mod headed;
mod miss;
mod name;
mod nearby;
mod records;
mod role;
mod search;

use std::ops::Range;

use elenchos_contract::matching::{Claim, fold_case, occurs};
use elenchos_contract::sentence::{Name, Position, Role, Target};
use elenchos_evidence::Outcome;
pub use miss::{missing, nearest};
pub use name::{Tier, Wanted};
pub use records::repeats;
pub use role::is_marked_as;
use search::Search;

use crate::view::{Kind, Occurrence, View, Widget};
use crate::widget::editor;

/// An element, or a stretch of siblings such as all that is under a heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// The element, or the first of the stretch.
    pub node: usize,
    pub nodes: Range<usize>,
}

impl Found {
    pub fn element(view: &View, node: usize) -> Self {
        Self { node, nodes: view.subtree(node) }
    }

    fn holds(&self, other: &Self) -> bool {
        self != other && self.nodes.start <= other.nodes.start && other.nodes.end <= self.nodes.end
    }
}

/// The one thing that the target names. None is the product's failing; several are the contract's.
pub fn find_one(view: &View, target: &Target) -> Result<Found, Outcome> {
    only(view, target, find_all(view, target, Claim::Present)?)
}

/// The nodes that a scope covers; with no scope, all. One that is not found is never widened.
pub fn find_scope(view: &View, scope: Option<&Target>) -> Result<Range<usize>, Outcome> {
    let Some(scope) = scope else { return Ok(view.all()) };
    let is_just_a_name = scope.role.is_none() && matches!(scope.name, Some(Name::Quoted(_) | Name::Bare(_)));
    if is_just_a_name {
        // `in "Cart"` means the part that is called so, not the word.
        let parts = find_all(view, &Target { role: Some(Role::Section), ..scope.clone() }, Claim::Present)?;
        if !parts.is_empty() {
            return Ok(only(view, scope, parts)?.nodes);
        }
    }
    let found = find_one(view, scope)?;
    let node = view.node(found.node);
    // A word on the page is no place: nothing else could ever be in it, so everything would be absent from it.
    let is_only_the_word = match &scope.name {
        Some(Name::Quoted(name) | Name::Bare(name)) if is_just_a_name => {
            node.kind.is_control() || Wanted::new(name, true).reads(view, found.node, Tier::Plain)
        }
        _ => false,
    };
    let item = view.closest(found.node, Kind::is_record).filter(|it| view.node(*it).is(Widget::TreeItem));
    if let Some(item) = item.filter(|_| is_only_the_word) {
        return Ok(headed::branch_under(view, item));
    }
    if scope.role == Some(Role::Editor) {
        return Ok(view.subtree(editor::with_toolbar(view, found.node)));
    }
    if is_only_the_word {
        return Err(Outcome::violated(
            format!("a part of the page called {scope}"),
            format!("only {}", view.describe(found.node)),
        ));
    }
    Ok(found.nodes)
}

fn only(view: &View, target: &Target, mut found: Vec<Found>) -> Result<Found, Outcome> {
    if *target == (Target { role: Some(Role::Heading), scope: target.scope.clone(), ..Target::default() }) {
        // "The heading" is the main one.
        let top = found.iter().filter_map(|it| view.node(it.node).level).min();
        found.retain(|it| view.node(it.node).level == top);
    }
    let address = |it: &Found| view.node(view.closest(it.node, |kind| kind == Kind::Link)?).href.as_ref();
    if found.iter().all(|it| address(it).is_some() && address(it) == address(&found[0])) {
        // One of them may be under a dialog or a menu.
        found.sort_by_key(|it| !view.is_in_sight(it.node));
        found.truncate(1);
    }
    match found.len() {
        0 => Err(missing(view, target)),
        1 => Ok(found.swap_remove(0)),
        _ => Err(miss::ambiguous(view, target, &found)),
    }
}

/// All that the target names. For a claim of absence, a doubtful match counts as one.
pub fn find_all(view: &View, target: &Target, claim: Claim) -> Result<Vec<Found>, Outcome> {
    find_among(view, target, find_scope(view, target.scope.as_deref())?, claim)
}

/// As [`find_all`], with these nodes in place of the target's scope.
pub fn find_among(view: &View, target: &Target, scope: Range<usize>, claim: Claim) -> Result<Vec<Found>, Outcome> {
    if target.role == Some(Role::Lane) {
        let is_of_a_table = |name: &str| {
            view.of_kind(scope.clone(), Kind::ColumnHeader)
                .any(|it| Wanted::new(name, true).reads(view, it, Tier::Plain))
        };
        if matches!(&target.name, Some(Name::Quoted(name) | Name::Bare(name)) if is_of_a_table(name)) {
            return Err(Outcome::undecided(format!("{target} is part of a table; name the row, or say `every row`")));
        }
        return find_among(view, &Target { role: Some(Role::Section), ..target.clone() }, scope, claim);
    }
    let search = Search { view, scope, is_scoped: target.scope.is_some(), role: target.role, claim };
    let mut found = match (&target.name, &target.containing) {
        (Some(Name::TestId(id)), _) => search.elements(|index| view.node(index).test_id.as_ref() == Some(id)),
        (Some(Name::Selector(css)), _) => search.elements(|index| view.node(index).selectors.contains(css)),
        (Some(Name::Quoted(name)), _) => search.named(&Wanted::new(name, true)),
        (Some(Name::Bare(name)), _) => search.named(&Wanted::new(name, false)),
        (None, Some(text)) => search.showing(text),
        (None, None) => search.of_role().ok_or_else(|| miss::uncountable(target))?,
    };
    if let (Some(Name::Quoted(name) | Name::Bare(name)), Claim::Absent, true) = (&target.name, claim, found.is_empty())
    {
        found = search.named_alike(&Wanted::new(name, true));
    }
    if let (Some(_), Some(text)) = (&target.name, &target.containing) {
        found.retain(|it| !view.search(text, &it.nodes, claim).is_empty());
    }
    Ok(match target.position {
        None => found,
        Some(Position::Last) => in_reading_order(view, found).pop().into_iter().collect(),
        Some(Position::Nth(nth)) => {
            in_reading_order(view, found).into_iter().skip(nth.saturating_sub(1)).take(1).collect()
        }
    })
}

/// Whether a text is only a part of what some control is called, as `Shipped` is of `Mark Shipped`.
/// A control that holds the whole scope does not count.
pub fn is_part_of_a_control(view: &View, occurrence: &Occurrence, needle: &str, scope: &Range<usize>) -> bool {
    let names_a_control = |index: &usize| {
        let node = view.node(*index);
        (node.kind.is_control() && node.kind != Kind::TextField)
            || (node.kind == Kind::Label && scope.clone().any(|it| view.node(it).labels.contains(&node.handle)))
    };
    let control = occurrence.nodes.first().and_then(|text| view.lineage(*text).find(names_a_control));
    control.filter(|control| *control > scope.start).is_some_and(|control| {
        let (wanted, own) = (Wanted::new(needle, true), view.subtree(control));
        let stays_inside = occurrence.nodes.iter().all(|text| own.contains(text));
        // A link may be a whole card, with lines that stand for themselves.
        let is_own_line = || {
            view.node(control).kind == Kind::Link && view.text(control).lines().any(|line| wanted.is(line, Tier::Plain))
        };
        let is_all_of_it = wanted.reads(view, control, Tier::Plain) || is_own_line();
        let is_longer = |name: &String| !wanted.is(name, Tier::Plain) && occurs(name, needle, Claim::Absent);
        let is_told_more =
            view.node(control).kind == Kind::Button && view.node(control).names.first().is_some_and(is_longer);
        stays_inside
            && (is_told_more || !is_all_of_it && fold_case(view.text(control)).len() > fold_case(&wanted.text).len())
    })
}

/// Line by line, as the screen shows them. Styling can make that differ from the document's order.
fn in_reading_order(view: &View, mut found: Vec<Found>) -> Vec<Found> {
    let rect = |it: &Found| view.node(it.node).rect;
    found.sort_by(|a, b| rect(a).y.total_cmp(&rect(b).y));
    for line in found.chunk_by_mut(|a, b| rect(a).shares_line(rect(b))) {
        line.sort_by(|a, b| rect(a).x.total_cmp(&rect(b).x));
        if let [first, .., last] = line
            && view.is_right_to_left(first.node, last.node)
        {
            line.reverse();
        }
    }
    found
}
