//! Checkboxes, switches, radio buttons and buttons that stay pressed.

use std::time::Duration;

use elenchos_contract::sentence::{Role, Target};
use elenchos_evidence::Outcome;

use super::still_there;
use crate::driver::Driver;
use crate::driver::plan::{Plan, usable};
use crate::view::{Node, View};

impl Driver {
    /// With no wanted state, the other one.
    pub(crate) async fn set_checked(
        &mut self,
        target: &Target,
        wanted: Option<bool>,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let mut clicked = None;
        let plan = |view: &View| {
            let index = usable(view, target, &[Role::Checkbox, Role::Radio])?;
            let node = view.node(index);
            match node.checked {
                None if wanted.is_none() => Plan::click(view, index),
                None => Err(Outcome::violated(format!("{target} to be a checkbox"), view.describe(index))),
                Some(checked) if Some(checked) == wanted && !node.mixed => Ok(Plan::nothing(view, index)),
                Some(checked) => {
                    clicked = Some((node.handle, checked, node.mixed));
                    Plan::click(view, index)
                }
            }
        };
        let subject = self.attempt([target], wait, plan).await?;
        let Some((handle, was_checked, was_mixed)) = clicked else { return Ok(subject) };
        // The first click on a half-ticked box may lead to either state.
        let is_so = |node: &Node, wanted: bool| node.checked == Some(wanted) && !node.mixed;
        if was_mixed && self.sees_change(handle, wait, |node| !node.mixed).await? {
            let again = |view: &View| match still_there(view, handle, &subject) {
                Ok(index) if wanted.is_some_and(|wanted| !is_so(view.node(index), wanted)) => Plan::click(view, index),
                _ => Ok(Plan { input: None, subject: String::new() }),
            };
            self.attempt([], wait, again).await?;
        }
        let wanted = wanted.or((!was_mixed).then_some(!was_checked));
        if self.sees_change(handle, wait, |node| wanted.map_or(!node.mixed, |wanted| is_so(node, wanted))).await? {
            return Ok(subject);
        }
        let state = if wanted == Some(false) { "unchecked" } else { "checked" };
        Err(Outcome::violated(format!("{subject} to become {state}"), "that the click did not change it"))
    }
}
