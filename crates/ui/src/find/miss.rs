//! What to say when a target names nothing, or too much.

use elenchos_contract::sentence::{Name, Target};
use elenchos_evidence::Outcome;

use super::{Found, Wanted, find_scope, role};
use crate::view::{Kind, Node, Sight, View};

const MOST_NAMED: usize = 4;

/// The nodes in the target's scope that are accepted, those most like it first.
pub fn nearest(view: &View, target: &Target, accepts: impl Fn(&Node) -> bool) -> Vec<usize> {
    ranked(view, target, |index| accepts(view.node(index)))
}

fn ranked(view: &View, target: &Target, accepts: impl Fn(usize) -> bool) -> Vec<usize> {
    let scope = find_scope(view, target.scope.as_deref()).unwrap_or_else(|_| view.all());
    let wanted = match &target.name {
        Some(Name::Quoted(name) | Name::Bare(name)) => Some(Wanted::new(name, true)),
        _ => None,
    };
    let score = |index: usize| {
        let has_role = target.role.is_none_or(|role| role::is_marked_as(view, index, role));
        wanted.as_ref().map_or(0.0, |it| it.likeness(&view.name(index))) + if has_role { 0.3 } else { 0.0 }
    };
    let candidates = scope.filter(|it| view.node(*it).sight > Sight::Offered && accepts(*it));
    let mut scored: Vec<(f64, usize)> = candidates.map(|index| (score(index), index)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, index)| index).collect()
}

/// The product lacks what the contract names. Says what it has instead.
pub fn missing(view: &View, target: &Target) -> Outcome {
    let scope = find_scope(view, target.scope.as_deref()).unwrap_or_else(|_| view.all());
    let fits = |index: usize| {
        let has_role = target.role.is_some_and(|role| role::is_marked_as(view, index, role));
        has_role || view.node(index).kind.is_control() || view.node(index).kind == Kind::Heading
    };
    let mut nearest: Vec<String> = match target.name {
        Some(Name::Quoted(_) | Name::Bare(_)) => {
            ranked(view, target, fits).iter().take(50).map(|it| view.describe(*it)).collect()
        }
        _ => Vec::new(),
    };
    nearest.dedup();
    nearest.truncate(MOST_NAMED);
    let seen = if nearest.is_empty() {
        format!("no such thing, only {}", view.excerpt(&scope))
    } else {
        format!("no such thing; the nearest are {}", nearest.join(", "))
    };
    Outcome::violated(target.to_string(), seen)
}

pub(super) fn ambiguous(view: &View, target: &Target, found: &[Found]) -> Outcome {
    let place = |it: &Found| {
        let own = view.text_in(&it.nodes).len();
        let context = view.lineage(it.node).find(|above| view.text(*above).len() > own).filter(|_| own < 40);
        match context {
            Some(context) if view.text(context).len() < 120 => {
                format!("{} in {}", view.describe(it.node), view.excerpt(&view.subtree(context)))
            }
            _ => view.describe(it.node),
        }
    };
    let places: Vec<String> = found.iter().take(MOST_NAMED).map(place).collect();
    Outcome::undecided(format!(
        "{target} matches {} elements ({}{}); say which, as in `the first …` or `… in the row containing \"…\"`",
        found.len(),
        places.join("; "),
        if found.len() > MOST_NAMED { "; …" } else { "" },
    ))
}

pub(super) fn uncountable(target: &Target) -> Outcome {
    Outcome::undecided(format!(
        "the markup does not say what {target} would be; name them, as in `the element matching \".item\"`"
    ))
}
