//! The states of a control.

use elenchos_contract::sentence::{State, Target};
use elenchos_evidence::Outcome;

use crate::find::find_one;
use crate::view::{Deadness, Kind, Node, View};
use crate::widget::tree;

/// `None` where the node cannot have the state.
fn state_of(node: &Node, state: State) -> Option<bool> {
    let (is_control, is_field) = (node.kind.is_control(), node.kind.is_field());
    match state {
        State::Enabled => (is_control || node.disabled).then_some(!node.disabled && node.deadness.is_none()),
        State::Checked => node.checked,
        State::PartlyChecked => node.checked.map(|_| node.mixed),
        State::Pressed => node.checked.or(node.selected),
        State::Selected => {
            node.selected.or(node.checked).or(matches!(node.kind, Kind::Tab | Kind::Option).then_some(false))
        }
        State::Focused => (is_control || node.focused).then_some(node.focused),
        State::Expanded => node.expanded,
        State::Invalid => node.invalid,
        State::Required => {
            is_field.then(|| node.required || node.names.iter().any(|name| name.trim_end().ends_with('*')))
        }
        // A field that takes no input at all is not editable, whatever else it is.
        State::ReadOnly => {
            is_field.then_some(node.read_only).filter(|it| *it || (!node.disabled && node.deadness.is_none()))
        }
    }
}

pub fn has_state(view: &View, target: &Target, state: State, wanted: bool) -> Result<String, Outcome> {
    let found = find_one(view, target)?;
    // A name may lead to the text of a control or an item, or to a wrapper round a control.
    let inside: Vec<usize> = found.nodes.clone().filter(|it| view.node(*it).kind.is_control()).take(2).collect();
    let control = view.closest(found.node, Kind::is_control).or((inside.len() == 1).then(|| inside[0]));
    let item = match state {
        State::Expanded => tree::folding_part(view, found.node),
        State::Selected | State::Focused => {
            view.closest(found.node, Kind::is_record).filter(|it| view.node(*it).selected.is_some())
        }
        _ => None,
    };
    let (expected, what) = (format!("{target} to be {}", state.adjective(wanted)), view.describe(found.node));
    let node = view.node(control.unwrap_or(found.node));
    let contrary = match state {
        State::Enabled if wanted && node.read_only => Some("read-only"),
        State::ReadOnly if !wanted && node.disabled => Some("disabled"),
        State::Checked | State::Selected | State::Pressed if node.mixed => Some("partly checked"),
        State::Enabled if node.deadness == Some(Deadness::Shielded) => {
            return Err(Outcome::undecided(format!("{what} is behind a dialog or menu, where nothing takes input")));
        }
        _ => None,
    };
    let held = [Some(found.node), control, item].into_iter().flatten().find_map(|it| state_of(view.node(it), state));
    let outcome = match (contrary, held) {
        (Some(contrary), _) => Outcome::violated(expected, format!("{what}, {contrary}")),
        (None, Some(holds)) => {
            Outcome::decided(holds == wanted, expected, format!("{what}, {}", state.adjective(holds)))
        }
        (None, None) if wanted && state != State::Enabled => {
            Outcome::violated(expected, format!("{what}, not marked as {}", state.adjective(true)))
        }
        (None, None) => {
            Outcome::undecided(format!("{what} has no state that says whether it is {}", state.adjective(wanted)))
        }
    };
    outcome.into_result()
}
