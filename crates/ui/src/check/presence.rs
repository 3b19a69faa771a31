//! Visible and not visible.

use std::ops::Range;

use elenchos_contract::matching::{Claim, fold, occurs};
use elenchos_contract::sentence::{Name, Presence, Target};
use elenchos_evidence::Outcome;

use super::Observed;
use super::condition::{loading_notice, require_working_page};
use super::next_to::value_next_to;
use crate::find::{find_all, find_scope, is_part_of_a_control, missing};
use crate::view::{Occurrence, Sight, View};

pub fn of_text(
    observed: Observed<'_>,
    text: &str,
    scope: Option<&Target>,
    presence: Presence,
) -> Result<String, Outcome> {
    if fold(text).is_empty() {
        return Err(Outcome::undecided("the text to look for is empty"));
    }
    let subject = scope.map_or_else(|| format!("\"{text}\""), |scope| format!("\"{text}\" in {scope}"));
    decide(observed, &subject, scope, presence, |view, claim| {
        let nodes = match (find_scope(view, scope), scope.and_then(label_of)) {
            // `the Status shows "Paid"`, where "Status" is a label.
            (Err(lack), Some((label, outer))) if claim == Claim::Present => {
                let value = value_next_to(view, label, outer).map_err(|_| lack)?;
                let seen = format!("\"{value}\" next to \"{label}\"");
                return Ok(if occurs(&value, text, claim) { Sighting::Seen(seen) } else { Sighting::Unseen(seen) });
            }
            (nodes, _) => nodes?,
        };
        let found = match claim {
            Claim::Present => readable(view, text, &nodes, scope.is_some()),
            Claim::Absent => view.search(text, &nodes, claim),
        };
        Ok(match found.first() {
            Some(occurrence) => Sighting::Seen(line_of(view, occurrence)),
            None => Sighting::Unseen(near_miss(view, text, &nodes).unwrap_or_else(|| view.excerpt(&nodes))),
        })
    })
}

pub fn of_element(observed: Observed<'_>, target: &Target, presence: Presence) -> Result<String, Outcome> {
    decide(observed, &target.to_string(), target.scope.as_deref(), presence, |view, claim| {
        let found = find_all(view, target, claim)?;
        let counts = |node: usize| match claim {
            Claim::Present => view.is_in_sight(node),
            Claim::Absent => view.node(node).sight >= Sight::Obscured,
        };
        Ok(match (found.iter().find(|it| counts(it.node)), found.first(), missing(view, target)) {
            (Some(seen), ..) => Sighting::Seen(view.describe(seen.node)),
            (None, Some(unseen), _) => {
                Sighting::Unseen(format!("{}, which cannot be seen", view.describe(unseen.node)))
            }
            (None, None, Outcome::Violated { seen, .. }) => Sighting::Unseen(seen),
            (None, None, other) => return Err(other),
        })
    })
}

pub fn in_every(view: &View, target: &Target, text: &str) -> Result<String, Outcome> {
    let all = find_all(view, target, Claim::Present)?;
    if all.is_empty() {
        return Err(missing(view, target));
    }
    match all.iter().find(|it| readable(view, text, &it.nodes, true).is_empty()) {
        Some(without) => {
            Err(Outcome::violated(format!("\"{text}\" in each of {}", all.len()), view.excerpt(&without.nodes)))
        }
        None => Ok(format!("\"{text}\" in each of {}", all.len())),
    }
}

/// The places where a person can read the text. In a scope, a part of a control's name does not count.
pub fn readable(view: &View, text: &str, nodes: &Range<usize>, is_scoped: bool) -> Vec<Occurrence> {
    let mut found = view.search(text, nodes, Claim::Present);
    found.retain(|occurrence| {
        occurrence.nodes.iter().all(|node| view.node(*node).sight == Sight::Visible)
            && !(is_scoped && is_part_of_a_control(view, occurrence, text, nodes))
    });
    found
}

/// Each with a description of what is there.
enum Sighting {
    Seen(String),
    Unseen(String),
}

fn decide(
    observed: Observed<'_>,
    subject: &str,
    scope: Option<&Target>,
    presence: Presence,
    look: impl Fn(&View, Claim) -> Result<Sighting, Outcome>,
) -> Result<String, Outcome> {
    let was_there =
        || observed.earlier.iter().rev().any(|view| matches!(look(view, Claim::Absent), Ok(Sighting::Seen(_))));
    if matches!(presence, Presence::Visible | Presence::StillVisible) {
        return match look(observed.view, Claim::Present)? {
            Sighting::Seen(_) if presence == Presence::StillVisible && !observed.earlier.is_empty() && !was_there() => {
                Err(Outcome::undecided(format!("{subject} is visible, but was never seen earlier in the test")))
            }
            Sighting::Seen(seen) => Ok(seen),
            Sighting::Unseen(seen) => Err(Outcome::violated(format!("{subject} to be visible"), seen)),
        };
    }
    let expected = format!("{subject} not to be visible");
    require_working_page(observed.view, &expected)?;
    if let Sighting::Seen(seen) = look(observed.view, Claim::Absent)? {
        return Err(Outcome::violated(expected, seen));
    }
    if let Some(notice) = loading_notice(observed.view, scope) {
        return Err(Outcome::violated(format!("{expected}, once all is loaded"), notice));
    }
    if presence == Presence::NoLongerVisible && !was_there() {
        return Err(Outcome::undecided(format!(
            "{subject} was never seen earlier in the test, so its going proves nothing"
        )));
    }
    Ok(format!("no {subject}"))
}

/// The name of a target that has nothing but a name, and its scope.
fn label_of(target: &Target) -> Option<(&str, Option<&Target>)> {
    match target {
        Target {
            name: Some(Name::Quoted(name) | Name::Bare(name)),
            role: None,
            position: None,
            containing: None,
            scope,
        } => Some((name, scope.as_deref())),
        _ => None,
    }
}

fn line_of(view: &View, occurrence: &Occurrence) -> String {
    let first = occurrence.nodes.first().copied().unwrap_or_default();
    let is_short_line = |index: &usize| !view.text(*index).contains('\n') && view.text(*index).len() < 200;
    let holder = view.lineage(first).take_while(is_short_line).last().unwrap_or(first);
    let end = occurrence.nodes.last().map_or(first, |last| last + 1).max(view.subtree(holder).end);
    view.excerpt(&(holder..end))
}

/// Says why a text that is nearly there does not count.
fn near_miss(view: &View, text: &str, nodes: &Range<usize>) -> Option<String> {
    if let Some(occurrence) = view.search(text, nodes, Claim::Present).first() {
        let is_obscured = occurrence.nodes.iter().any(|node| view.node(*node).sight < Sight::Visible);
        let why = if is_obscured { "covered or out of reach" } else { "only as part of a control's name" };
        return Some(format!("{}, but {why}", line_of(view, occurrence)));
    }
    if let Some(occurrence) = view.search(text, nodes, Claim::Absent).first() {
        return Some(format!("only {}, which differs in case or reads otherwise", line_of(view, occurrence)));
    }
    let field =
        nodes.clone().find(|it| view.node(*it).value.as_deref().is_some_and(|value| fold(value) == fold(text)))?;
    Some(format!("it only as the value of {}, beside {}", view.describe(field), view.excerpt(nodes)))
}
