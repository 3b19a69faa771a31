//! Actions that state a goal, and take more than one input to reach it.

use std::time::Duration;

use elenchos_contract::sentence::{Keys, Target};
use elenchos_evidence::Outcome;

use super::Driver;
use super::plan::{Plan, enabled};
use crate::find::find_one;
use crate::find::goals::{entry_field, form_to_submit, removing_control, submit_control};
use crate::surface::Input;
use crate::view::{Kind, View};
use crate::widget::editor::plan_type_into;

impl Driver {
    pub(super) async fn add(&mut self, noun: &str, text: &str, wait: Duration) -> Result<String, Outcome> {
        let typing = |view: &View| {
            let field = entry_field(view, noun)?;
            submit_control(view, field)?;
            plan_type_into(view, text, enabled(view, field)?)
        };
        let field = self.attempt([], wait, typing).await?;
        Ok(format!("{field}, then {}", self.submit(None, wait).await?))
    }

    /// Where there is no button, Enter submits.
    pub(super) async fn submit(&mut self, form: Option<&Target>, wait: Duration) -> Result<String, Outcome> {
        let enter = Keys::plain("Enter");
        let plan = |view: &View| {
            let start = form_to_submit(view, form)?;
            if let Some(button) = submit_control(view, start)? {
                return Plan::click(view, button);
            }
            let field = view
                .subtree(start)
                .find(|index| view.node(*index).kind == Kind::TextField && view.node(*index).tag == "input");
            let field = field.ok_or_else(|| Outcome::violated("a submit button", "none"))?;
            Plan::untargeted(Input::Press(&enter, Some(view.node(field).handle)), "the Enter key")
        };
        self.attempt(form, wait, plan).await
    }

    /// A record often shows its controls only under the pointer.
    pub(super) async fn remove(&mut self, record: &Target, wait: Duration) -> Result<String, Outcome> {
        self.attempt([record], wait, |view| Ok(Plan::on(view, find_one(view, record)?.node, Input::Hover))).await?;
        self.attempt([record], wait, |view| Plan::click(view, removing_control(view, record)?)).await
    }
}
