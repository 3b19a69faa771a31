//! Turns a target into an input, as a pure function of a view.

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{ClickKind, Name, Role, Side, Target};
use elenchos_evidence::Outcome;

use crate::find::{Found, find_all};
use crate::surface::Input;
use crate::view::{Handle, Kind, View, Widget};
use crate::widget::{dropdown, popup, tree};

/// What to do on a given view, and how to say what it was done to.
pub struct Plan<'a> {
    /// `None` when things are already as the sentence wants them.
    pub input: Option<Input<'a>>,
    pub subject: String,
}

impl<'a> Plan<'a> {
    pub fn on(view: &View, node: usize, input: impl FnOnce(Handle) -> Input<'a>) -> Self {
        Self { input: Some(input(view.node(node).handle)), subject: view.describe(node) }
    }

    pub fn click(view: &View, node: usize) -> Result<Self, Outcome> {
        Ok(Self::on(view, enabled(view, node)?, |handle| Input::Click(ClickKind::Single, handle)))
    }

    pub fn nothing(view: &View, node: usize) -> Self {
        Self { input: None, subject: format!("{}, already so", view.describe(node)) }
    }

    pub fn untargeted(input: Input<'a>, subject: &str) -> Result<Self, Outcome> {
        Ok(Self { input: Some(input), subject: subject.to_owned() })
    }
}

pub fn blocked(subject: &str, why: &str) -> Outcome {
    Outcome::violated(format!("to be able to use {subject}"), format!("that {why}"))
}

/// Finds a control that is not disabled. A target with no role is tried with the roles that the verb implies.
pub fn usable(view: &View, target: &Target, implied: &[Role]) -> Result<usize, Outcome> {
    let is_named = matches!(target.name, Some(Name::Quoted(_) | Name::Bare(_)));
    let with_role = |role: &Role| Target { role: Some(*role), ..target.clone() };
    let mut readings = implied.iter().filter(|_| target.role.is_none() && is_named).map(with_role);
    let reading = readings.find(|reading| find_all(view, reading, Claim::Present).is_ok_and(|found| !found.is_empty()));
    let Found { node, nodes } = popup::find_to_use(view, reading.as_ref().unwrap_or(target))?;
    // A test id or a row may stand for the only fitting control in it.
    let wanted_kinds = |kind: Kind| match implied.first() {
        Some(Role::Field) => matches!(kind, Kind::TextField | Kind::FileField | Kind::Dropdown),
        Some(Role::Checkbox) => matches!(kind, Kind::Checkbox | Kind::Radio),
        Some(Role::Dropdown) => kind == Kind::Dropdown,
        _ => false,
    };
    let inside: Vec<usize> = nodes.filter(|index| wanted_kinds(view.node(*index).kind)).take(2).collect();
    enabled(view, if let [only] = inside[..] { only } else { node })
}

pub fn enabled(view: &View, node: usize) -> Result<usize, Outcome> {
    if view.node(view.closest(node, Kind::is_control).unwrap_or(node)).disabled || view.node(node).disabled {
        return Err(blocked(&view.describe(node), "it is disabled"));
    }
    Ok(node)
}

pub fn plan_click<'a>(view: &View, kind: ClickKind, target: &Target) -> Result<Plan<'a>, Outcome> {
    let node = usable(view, target, &[])?;
    match view.node(node).parent.filter(|_| view.node(node).kind == Kind::Option && view.node(node).tag == "option") {
        Some(dropdown) => Ok(dropdown::choose(view, dropdown, node, matches!(kind, ClickKind::Holding(_)))),
        None if view.node(node).is(Widget::TreeItem) => {
            Ok(Plan::on(view, tree::name_of(view, node), |handle| Input::Click(kind, handle)))
        }
        None => Ok(Plan::on(view, node, |handle| Input::Click(kind, handle))),
    }
}

pub fn plan_drag<'a>(view: &View, from: &Target, to: &Target, side: Option<Side>) -> Result<Plan<'a>, Outcome> {
    let source = usable(view, from, &[])?;
    let onto_a_part = || usable(view, to, &[Role::Section]).ok().filter(|_| side.is_none());
    let destination = view.node(onto_a_part().map_or_else(|| usable(view, to, &[]), Ok)?).handle;
    Ok(Plan::on(view, source, |from| Input::Drag { from, to: destination, side }))
}
