//! What could be said in place of an action whose target is not there.

use elenchos_contract::sentence::{ClickKind, PageAction, Role, Target};
use elenchos_evidence::Outcome;

use crate::explore::target_of;
use crate::find::nearest;
use crate::view::{Kind, Node, View, Widget};
use crate::widget::slider;

const MOST_SENTENCES: usize = 4;

/// Whether the action could be done to the control.
fn fits(action: &PageAction, node: &Node) -> bool {
    let takes_text =
        (node.kind == Kind::TextField || (node.kind == Kind::Dropdown && node.tag == "input")) && !node.read_only;
    let is_slider = node.is(Widget::Slider) || slider::is_stepped(node);
    !node.disabled
        && match action {
            PageAction::Type { target: Some(Target { role: Some(Role::Slider), .. }), .. } => is_slider,
            PageAction::Type { .. } | PageAction::Edit { .. } | PageAction::Clear(_) | PageAction::Press { .. } => {
                takes_text && !is_slider
            }
            PageAction::Select { .. } => node.kind == Kind::Dropdown || node.has_popup,
            PageAction::SetChecked { .. } | PageAction::Toggle(_) => node.checked.is_some(),
            PageAction::SetExpanded { .. } => node.expanded.is_some(),
            PageAction::Upload { .. } => node.kind == Kind::FileField || node.holds_file_field,
            PageAction::Click(..) | PageAction::Hover(_) => node.kind.is_control(),
            _ => false,
        }
}

/// Adds the sentences that would work on this screen, the likeliest first. Where the action fits nothing, they are clicks.
pub fn with_alternatives(outcome: Outcome, action: &PageAction, view: &View) -> Outcome {
    let (Outcome::Violated { expected, seen }, Some(target)) = (&outcome, action.target()) else { return outcome };
    let is_missing = |target: &Target| *expected == target.to_string();
    let is_aimed = !matches!(action, PageAction::Drag { .. } | PageAction::SelectText { .. } | PageAction::Remove(_));
    if !is_missing(target) || !is_aimed {
        return outcome;
    }
    let sentences = |action: &PageAction| {
        let controls = nearest(view, target, |node| fits(action, node)).into_iter().take(2 * MOST_SENTENCES);
        let sentences =
            controls.filter_map(|it| target_of(view, it)).map(|it| format!("`{}`", action.clone().aimed_at(it)));
        Some(Vec::from_iter(sentences.take(MOST_SENTENCES))).filter(|it| !it.is_empty())
    };
    match sentences(action).or_else(|| sentences(&PageAction::Click(ClickKind::Single, target.clone()))) {
        Some(sentences) => Outcome::violated(expected, format!("{seen}; these would work: {}", sentences.join(", "))),
        None => outcome,
    }
}
