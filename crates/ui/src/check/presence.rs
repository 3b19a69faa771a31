//! Visible and not visible.

use std::ops::Range;

use elenchos_contract::matching::{Claim, fold, letters, occurs};
use elenchos_contract::sentence::{Name, PageCheck, Position, Presence, Qualifier, Role, Target};
use elenchos_evidence::Outcome;

use super::condition::{loading_notice, require_working_page};
use super::next_to::value_next_to;
use super::{Observed, Subject, Typed, as_judged};
use crate::find::{find_all, find_scope, is_part_of_a_control, missing};
use crate::view::{Flash, Join, Kind, Node, Occurrence, Sight, View};
use crate::widget::notice;

const MOST_NOTICES: usize = 50;

/// Each with a description of what is there.
enum Sighting {
    Seen(String),
    Unseen(String),
}

fn subject_of(check: &PageCheck) -> String {
    let subject = match check.plain() {
        PageCheck::Text { text, scope: Some(scope), .. } => format!("\"{text}\" in {scope}"),
        PageCheck::Text { text, .. } => format!("\"{text}\""),
        PageCheck::Element { target, .. } => target.to_string(),
        other => other.to_string(),
    };
    if check.has(Qualifier::Exact) { format!("the exact text {subject}") } else { subject }
}

/// What a check that denies something wants, to follow "expected".
pub fn expectation(check: &PageCheck) -> String {
    let not = if check.has(Qualifier::Never) { "never" } else { "not" };
    match check.plain() {
        PageCheck::Text { .. } | PageCheck::Element { .. } => {
            format!("{} {not} to be {}", subject_of(check), place_word(check))
        }
        _ => format!("that {check}"),
    }
}

fn place_word(check: &PageCheck) -> &'static str {
    if check.has(Qualifier::OnScreen) { "on the screen" } else { "visible" }
}

pub fn decide(check: &PageCheck, presence: Presence, observed: Observed<'_>) -> Result<String, Outcome> {
    let (Observed { view, earlier, since, typed, .. }, subject) = (observed, subject_of(check));
    let was_in = |views: &[std::sync::Arc<View>]| views.iter().rev().any(|view| sighting(check, view, typed).is_some());
    if !presence.polarity().rests_on_absence() {
        return match look(check, view, Claim::Present, typed)? {
            Sighting::Seen(_) if presence == Presence::StillVisible && !earlier.is_empty() && !was_in(earlier) => {
                Err(Outcome::undecided(format!("{subject} is visible, but was never seen earlier in the test")))
            }
            Sighting::Seen(seen) => Ok(seen),
            Sighting::Unseen(seen) => Err(Outcome::violated(format!("{subject} to be {}", place_word(check)), seen)),
        };
    }
    let expected = expectation(check);
    require_working_page(view, &expected)?;
    let sighting = look(check, view, Claim::Absent, typed).or_else(|lack| match (check.plain(), &lack) {
        // With its last row, a table may go too.
        (PageCheck::Text { text, scope: Some(scope), .. }, Outcome::Violated { .. })
            if matches!(scope.role, Some(Role::Table | Role::List))
                && was_in(earlier)
                && !is_shown_outside_notices(view, text) =>
        {
            Ok(Sighting::Unseen(String::new()))
        }
        _ => Err(lack),
    });
    if let Sighting::Seen(seen) = sighting? {
        return Err(Outcome::violated(expected, seen));
    }
    if let Some(notice) = loading_notice(view, Subject::of_check(check).and_then(|it| it.scope())) {
        return Err(Outcome::violated(format!("{expected}, once all is loaded"), notice));
    }
    let has_flashed = || view.page.flashes.iter().any(|flash| is_flash_of(check, view, flash));
    if presence == Presence::NoLongerVisible && !was_in(earlier) && !was_in(since) && !has_flashed() {
        return Err(Outcome::undecided(format!(
            "{subject} was never seen earlier in the test, so its absence proves nothing"
        )));
    }
    Ok(format!("no {subject}"))
}

fn is_shown_outside_notices(view: &View, text: &str) -> bool {
    let is_in_notice = |text: &usize| view.lineage(*text).skip(1).any(|it| notice::is_toast(view, it));
    view.search(text, &view.all(), Claim::Absent).iter().any(|place| !place.nodes.iter().all(is_in_notice))
}

/// What stands against the absence of the check's subject, if anything does.
pub fn sighting(check: &PageCheck, view: &View, typed: &[Typed]) -> Option<String> {
    match look(check, as_judged(check, view, typed).as_ref().unwrap_or(view), Claim::Absent, typed) {
        Ok(Sighting::Seen(seen)) => Some(seen),
        _ => None,
    }
}

/// Whether a text that has come and gone was the check's subject.
pub fn is_flash_of(check: &PageCheck, view: &View, flash: &Flash) -> bool {
    let Some(subject) = Subject::of_check(check) else { return false };
    // A toast that has gone has taken the scope with it.
    let is_in_its_kind =
        subject.scope().is_some_and(|it| it.role == Some(Role::Toast)) && flash.kinds.contains(&Kind::Alert);
    let is_in_scope = subject.scope().is_none()
        || is_in_its_kind
        || subject.scope_in(view).is_some_and(|mut nodes| nodes.any(|it| flash.within.contains(&view.node(it).handle)));
    let has_words = || subject.words().iter().all(|word| occurs(&flash.text, word, Claim::Absent));
    let is_it = match check.plain() {
        PageCheck::Text { text, .. } if check.has(Qualifier::Exact) => fold(&flash.text) == fold(text),
        PageCheck::Text { .. } => has_words(),
        PageCheck::Element { target, .. } => {
            let kind = match target.role {
                Some(Role::Alert | Role::Toast) => Kind::Alert,
                Some(Role::Dialog) => Kind::Dialog,
                Some(Role::Heading) => Kind::Heading,
                _ => return false,
            };
            let is_native_dialog = flash.is_native && flash.within.is_empty() && kind != Kind::Heading;
            (flash.kinds.contains(&kind) || is_native_dialog) && has_words()
        }
        _ => false,
    };
    is_it && is_in_scope
}

fn look(check: &PageCheck, view: &View, claim: Claim, typed: &[Typed]) -> Result<Sighting, Outcome> {
    match check.plain() {
        PageCheck::Text { text, scope, .. } => {
            look_for_text(view, text, scope.as_ref(), (claim, check.has(Qualifier::Exact)), typed)
        }
        PageCheck::Element { target, .. } => look_for_element(view, target, claim),
        _ => Ok(Sighting::Unseen(String::new())),
    }
}

fn look_for_text(
    view: &View,
    text: &str,
    scope: Option<&Target>,
    (claim, is_exact): (Claim, bool),
    typed: &[Typed],
) -> Result<Sighting, Outcome> {
    if fold(text).is_empty() {
        return Err(Outcome::undecided("the text to look for is empty"));
    }
    let is_in = |whole: &str| if is_exact { fold(whole) == fold(text) } else { occurs(whole, text, claim) };
    if let Some(notice) = scope.filter(|it| it.role.is_some_and(Role::is_notice) && it.position.is_none())
        && let notices = find_all(view, notice, Claim::Present)?
        && notices.len() > 1
    {
        let nth = |at: usize| Target { position: Some(Position::Nth(at + 1)), ..notice.clone() };
        let mut texts = Vec::new();
        for at in 0..notices.len().min(MOST_NOTICES) {
            match look_for_text(view, text, Some(&nth(at)), (claim, is_exact), typed)? {
                Sighting::Unseen(shown) => texts.push(shown),
                seen => return Ok(seen),
            }
        }
        return Ok(Sighting::Unseen(texts.join(" and ")));
    }
    let nodes = match (find_scope(view, scope), scope.and_then(label_of)) {
        // `the Status shows "Paid"`, where "Status" is a label.
        (Err(lack), Some((label, outer))) if claim == Claim::Present => {
            let value = value_next_to(view, label, outer).map_err(|_| lack)?;
            let seen = format!("\"{value}\" next to \"{label}\"");
            return Ok(if is_in(&value) { Sighting::Seen(seen) } else { Sighting::Unseen(seen) });
        }
        (nodes, _) => nodes?,
    };
    let found = match claim {
        Claim::Present => readable(view, text, &nodes, scope.is_some()),
        Claim::Absent => view.search(text, &nodes, claim),
    };
    if let Some(occurrence) = found.iter().find(|it| !is_exact || stands_alone(view, it, text)) {
        return Ok(Sighting::Seen(line_of(view, occurrence)));
    }
    let holds_it = |node: &Node| node.sight >= Sight::Obscured && other_text(node, typed).is_some_and(is_in);
    Ok(match (nodes.clone().find(|it| claim == Claim::Absent && holds_it(view.node(*it))), found.first()) {
        (Some(holder), _) => Sighting::Seen(format!("it in {}", view.describe(holder))),
        (None, Some(part)) => Sighting::Unseen(format!("that text only as a part of {}", line_of(view, part))),
        (None, None) => Sighting::Unseen(near_miss(view, text, &nodes).unwrap_or_else(|| view.excerpt(&nodes))),
    })
}

/// What a person can read in a field or a picture, other than what the test itself typed.
fn other_text<'a>(node: &'a Node, typed: &[Typed]) -> Option<&'a str> {
    let is_readable =
        matches!(node.kind, Kind::TextField | Kind::Dropdown) && node.input_type.as_deref() != Some("password");
    match node.value.as_deref().filter(|_| is_readable) {
        None => Some(node.inscription.as_str()).filter(|text| !text.is_empty()),
        Some("") => node.placeholder.as_deref(),
        Some(value) => {
            let (own, is_same_field) = (letters(value), |it: &Typed| it.field == node.handle && !it.text.is_empty());
            let is_typed =
                |it: &Typed| letters(&it.text) == own || (is_same_field(it) && own.contains(&letters(&it.text)));
            (!typed.iter().any(is_typed)).then_some(value)
        }
    }
}

/// Whether no other words run on into the text. Those of a control or a badge beside it do not.
fn stands_alone(view: &View, occurrence: &Occurrence, text: &str) -> bool {
    let (Some(&first), Some(&last)) = (occurrence.nodes.first(), occurrence.nodes.last()) else { return false };
    let holder = |text: usize| view.lineage(text).find(|it| view.node(*it).kind.is_control() || view.node(*it).boxed);
    let runs_on = |a: usize, b: usize| {
        let (left, right) = (view.node(a).rect, view.node(b).rect);
        let is_apart =
            left.shares_line(right) && (right.x - left.right()).max(left.x - right.right()) > left.height / 2.0;
        view.node(b).join < Join::Break && holder(a) == holder(b) && !is_apart
    };
    let before = view.of_kind(0..first, Kind::Text).next_back();
    let after = view.of_kind(last + 1..view.all().end, Kind::Text).next();
    let is_all_of_its_nodes = view.text_in(&(first..last + 1)).len() <= fold(text).len();
    occurrence.is_whole_line
        || (is_all_of_its_nodes
            && !before.is_some_and(|it| runs_on(it, first))
            && !after.is_some_and(|it| runs_on(last, it)))
}

fn look_for_element(view: &View, target: &Target, claim: Claim) -> Result<Sighting, Outcome> {
    let found = find_all(view, target, claim)?;
    let counts = |node: usize| match claim {
        Claim::Present => view.is_in_sight(node),
        Claim::Absent => view.node(node).sight >= Sight::Obscured,
    };
    Ok(match (found.iter().find(|it| counts(it.node)), found.first()) {
        (Some(seen), _) => Sighting::Seen(view.describe(seen.node)),
        (None, Some(unseen)) => Sighting::Unseen(format!("{}, which cannot be seen", view.describe(unseen.node))),
        (None, None) => match missing(view, target) {
            Outcome::Violated { seen, .. } => Sighting::Unseen(seen),
            other => return Err(other),
        },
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
    Some(format!("that text only as the value of {}, beside {}", view.describe(field), view.excerpt(nodes)))
}
