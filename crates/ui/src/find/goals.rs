//! The controls behind a sentence that states a goal, such as `Add a task named "Tea"`. Doubt is never resolved by a guess.

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{Role, Target};
use elenchos_evidence::Outcome;

use super::{Tier, Wanted, find_all, find_one, nearby};
use crate::view::{Kind, Sight, View, words_of};

const SUBMITTING_WORDS: &[&str] = &["add", "create", "save", "submit", "post", "send"];
const REMOVING_WORDS: &[&str] = &["delete", "remove", "destroy", "trash"];
const SEARCHING_WORDS: &[&str] = &["search", "filter", "find"];

/// The field in which a new `noun` is entered: the one that mentions it, else the only one that is not for searching.
pub fn entry_field(view: &View, noun: &str) -> Result<usize, Outcome> {
    let fields = find_all(view, &Target { role: Some(Role::Field), ..Target::default() }, Claim::Present)?;
    let takes_entry = |index: &usize| {
        let node = view.node(*index);
        let is_for_text =
            node.input_type.as_deref().is_none_or(|kind| matches!(kind, "text" | "email" | "url" | "tel"));
        node.kind != Kind::FileField && is_for_text && !node.read_only && !is_about(view, *index, SEARCHING_WORDS)
    };
    let fields: Vec<usize> = fields.iter().map(|found| found.node).filter(takes_entry).collect();
    let wanted = Wanted::new(noun, false);
    let mentions = |index: &usize| {
        wanted.labels(view, *index, Tier::Words)
            || nearby::labels_near(view, *index).iter().any(|it| wanted.is(it, Tier::Words))
    };
    let fitting: Vec<usize> = fields.iter().copied().filter(mentions).collect();
    let what = format!("field for a new {noun}");
    sole(view, if fitting.is_empty() { &fields } else { &fitting }, &what)?
        .ok_or_else(|| Outcome::violated(format!("a {what}"), "none"))
}

/// The button that submits what is in `start`, looked for in its form or else in ever wider circles round it.
pub fn submit_control(view: &View, start: usize) -> Result<Option<usize>, Outcome> {
    let buttons_in = |holder: usize| {
        view.of_kind(view.subtree(holder), Kind::Button).filter(|it| view.node(*it).sight > Sight::Empty)
    };
    let is_named_so = |button: &usize| is_about(view, *button, SUBMITTING_WORDS) || view.text(*button) == "+";
    let candidates: Vec<usize> = match view.closest(start, |kind| kind == Kind::Form) {
        Some(form) => {
            let submits = |button: &usize| matches!(view.node(*button).input_type.as_deref(), Some("submit" | "image"));
            let (submitting, others): (Vec<usize>, Vec<usize>) = buttons_in(form).partition(submits);
            if submitting.len() == 1 {
                submitting
            } else {
                [submitting, others].concat().into_iter().filter(is_named_so).collect()
            }
        }
        None => {
            let mut circles =
                view.lineage(start).take(4).map(|holder| buttons_in(holder).filter(is_named_so).collect::<Vec<_>>());
            circles.find(|buttons| !buttons.is_empty()).unwrap_or_default()
        }
    };
    sole(view, &candidates, "submit button")
}

/// The form that was named, else the one that has the focus, else the only one; with no form, the focused field.
pub fn form_to_submit(view: &View, named: Option<&Target>) -> Result<usize, Outcome> {
    let focused = view.all().rfind(|index| view.node(*index).focused && view.node(*index).kind.is_field());
    match (named, focused) {
        (Some(target), _) => Ok(find_one(view, target)?.node),
        (None, Some(field)) => Ok(field),
        (None, None) => Ok(find_one(view, &Target { role: Some(Role::Form), ..Target::default() })?.node),
    }
}

/// The one control in a record that removes it.
pub fn removing_control(view: &View, record: &Target) -> Result<usize, Outcome> {
    let found = find_one(view, record)?;
    let removes = |index: &usize| {
        matches!(view.node(*index).kind, Kind::Button | Kind::Link)
            && (is_about(view, *index, REMOVING_WORDS) || matches!(view.text(*index), "×" | "✕" | "✖" | "🗑"))
    };
    let controls: Vec<usize> = found.nodes.clone().filter(removes).collect();
    let lack = || {
        Outcome::violated(format!("a control that deletes {record}"), format!("none in {}", view.excerpt(&found.nodes)))
    };
    sole(view, &controls, "delete button")?.ok_or_else(lack)
}

fn is_about(view: &View, index: usize, words: &[&str]) -> bool {
    let node = view.node(index);
    let names = node.names.iter().chain(&node.placeholder).chain(&node.test_id).chain(&node.id);
    names.flat_map(|name| words_of(name)).any(|word| words.contains(&word.as_str())) || node.is_called(words)
}

pub fn sole(view: &View, candidates: &[usize], what: &str) -> Result<Option<usize>, Outcome> {
    if candidates.len() > 1 {
        let names: Vec<String> = candidates.iter().take(4).map(|index| view.describe(*index)).collect();
        return Err(Outcome::undecided(format!(
            "more than one could be the {what} ({}); name it in a sentence of its own",
            names.join(", ")
        )));
    }
    Ok(candidates.first().copied())
}
