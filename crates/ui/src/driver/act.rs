//! Actions: waiting until a control can take input, and seeing that it did.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{ClickKind, DialogAnswer, PageAction, Role, Target};
use elenchos_evidence::Outcome;
use tokio::time::Instant;

use super::plan::{
    Plan, blocked, implied_field, plan_choice, plan_click, plan_drag, plan_type, plan_type_into, shown_option, usable,
};
use super::sweep::BEFORE_SWEEPING;
use super::timeline::LINGER_BUDGET;
use super::{Driver, RETRY_PATIENCE, needs, settle};
use crate::find::find_one;
use crate::surface::{Delivery, Input, ReadRequest};
use crate::view::{Kind, View};

impl Driver {
    /// Performs an action. A URL in it must be whole, and a path absolute.
    pub async fn act(&mut self, action: &PageAction, wait: Duration) -> Outcome {
        self.try_act(action, wait).await.map_or_else(|stop| stop, Outcome::held)
    }

    async fn try_act(&mut self, action: &PageAction, wait: Duration) -> Result<String, Outcome> {
        let plain = |input, subject| move |_: &View| Plan::untargeted(input, subject);
        // Leaving the page would cut off a save that is still waiting for its timer.
        if action.is_navigation() && self.timeline.actions() > 0 {
            self.settle(wait).await?;
        }
        match action {
            PageAction::GoTo(url) if self.timeline.actions() == 0 => self.deliver_now(Input::GoTo(url), url).await,
            PageAction::GoTo(url) => self.attempt([], wait, plain(Input::GoTo(url), url)).await,
            PageAction::Reload => self.attempt([], wait, plain(Input::Reload, "the page")).await,
            PageAction::Back => self.attempt([], wait, plain(Input::Back, "the previous page")).await,
            PageAction::Forward => self.attempt([], wait, plain(Input::Forward, "the next page")).await,
            PageAction::SwitchTab(tab) => self.attempt([], wait, plain(Input::SwitchTab(*tab), "the other tab")).await,
            PageAction::Dialog(answer) => self.answer(answer, wait).await,
            PageAction::Click(kind, target) => {
                self.attempt([target], wait, |view| plan_click(view, *kind, target)).await
            }
            PageAction::Hover(target) => {
                self.attempt([target], wait, |view| Ok(Plan::on(view, find_one(view, target)?.node, Input::Hover)))
                    .await
            }
            PageAction::ScrollTo(target) => {
                self.attempt([target], wait, |view| Ok(Plan::on(view, find_one(view, target)?.node, Input::Reveal)))
                    .await
            }
            PageAction::Type { text, target: Some(target) } => {
                self.attempt([target], wait, |view| plan_type(view, text, target)).await
            }
            PageAction::Type { text, target: None } => {
                self.attempt([], wait, |view| plan_type_into(view, text, implied_field(view)?)).await
            }
            PageAction::Clear(target) => self.attempt([target], wait, |view| plan_type(view, "", target)).await,
            PageAction::Press { keys, target: None } => {
                let recent = self.recent_view(&ReadRequest::default(), true).await;
                self.attempt_from(recent, ReadRequest::default(), wait, plain(Input::Press(keys, None), "the page"))
                    .await
            }
            PageAction::Press { keys, target: Some(target) } => {
                let plan = |view: &View| {
                    Ok(Plan::on(view, usable(view, target, &[Role::Field])?, |it| Input::Press(keys, Some(it))))
                };
                self.attempt([target], wait, plan).await
            }
            PageAction::Upload { path, target } => {
                let upload = |handle| Input::Upload(Path::new(path), handle);
                self.attempt([target], wait, |view| Ok(Plan::on(view, usable(view, target, &[Role::Field])?, upload)))
                    .await
            }
            PageAction::Drag { from, to } => self.attempt([from, to], wait, |view| plan_drag(view, from, to)).await,
            PageAction::Select { option, target } => self.select(option, target, wait).await,
            PageAction::SetChecked { target, checked } => self.set_checked(target, Some(*checked), wait).await,
            PageAction::Toggle(target) => self.set_checked(target, None, wait).await,
            PageAction::ScrollToEdge(edge) => {
                self.attempt([], wait, plain(Input::ScrollToEdge(*edge), "the page")).await
            }
            PageAction::Add { noun, text } => self.add(noun, text, wait).await,
            PageAction::Submit(form) => self.submit(form.as_ref(), wait).await,
            PageAction::Remove(record) => self.remove(record, wait).await,
        }
    }

    /// Plans on the settled page and delivers, until that works or `wait` is over.
    pub(super) async fn attempt<'a, 't>(
        &mut self,
        targets: impl IntoIterator<Item = &'t Target>,
        wait: Duration,
        plan: impl FnMut(&View) -> Result<Plan<'a>, Outcome>,
    ) -> Result<String, Outcome> {
        let request = needs::of_targets(targets);
        let recent = self.recent_view(&request, false).await;
        self.attempt_from(recent, request, wait, plan).await
    }

    async fn attempt_from<'a>(
        &mut self,
        mut recent: Option<Arc<View>>,
        mut request: ReadRequest,
        wait: Duration,
        mut plan: impl FnMut(&View) -> Result<Plan<'a>, Outcome>,
    ) -> Result<String, Outcome> {
        let (began, mut deadline, mut has_swept) = (Instant::now(), None, false);
        loop {
            let is_last = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let view = match recent.take() {
                Some(view) => view,
                None => self.at_rest(&request, wait, settle::FOR_ACTIONS).await?,
            };
            let unmet = match plan(&view) {
                Ok(Plan { input: None, subject }) => return Ok(subject),
                Ok(Plan { input: Some(input), subject }) => match self.deliver(input).await? {
                    None => return Ok(subject),
                    Some(why) => blocked(&subject, &why),
                },
                Err(Outcome::Violated { .. }) if !has_swept && (is_last || began.elapsed() >= BEFORE_SWEEPING) => {
                    has_swept = true;
                    self.sweep(&request, (None, true), wait, |_, stop| plan(stop).ok().map(drop)).await?;
                    continue;
                }
                Err(unmet) => super::scope::within_view(&view, unmet, None),
            };
            if is_last {
                return Err(self.within_scope(unmet, None).await);
            }
            deadline.get_or_insert_with(|| Instant::now() + wait);
            request.patience = RETRY_PATIENCE;
        }
    }

    /// Returns what is in the way, if the input could not be delivered.
    async fn deliver(&mut self, input: Input<'_>) -> Result<Option<String>, Outcome> {
        self.stayed_in_scope().await?;
        let happenings = self.surface.history().happenings.len();
        match self.surface.deliver(input).await? {
            Delivery::Blocked(why) => return Ok(Some(why)),
            Delivery::Noted(note) => self.notes.push(note),
            Delivery::Done => {}
        }
        self.timeline.acted(&input, happenings);
        self.linger_left = LINGER_BUDGET;
        self.stayed_in_scope().await?;
        Ok(None)
    }

    async fn deliver_now(&mut self, input: Input<'_>, subject: &str) -> Result<String, Outcome> {
        self.deliver(input).await?.map_or_else(|| Ok(subject.to_owned()), |why| Err(blocked(subject, &why)))
    }

    /// The dialog may come after a timer or a request, so this waits without settling, which would dismiss it.
    async fn answer(&mut self, answer: &DialogAnswer, wait: Duration) -> Result<String, Outcome> {
        let began = Instant::now();
        while !self.surface.has_dialog() {
            let traffic = self.surface.traffic();
            let limit = if self.is_saving() { Duration::MAX } else { wait };
            if began.elapsed() >= limit {
                let view = self.settled(&ReadRequest::default(), wait).await?;
                let seen = match view.of_kind(view.all(), Kind::Dialog).find(|dialog| view.is_in_sight(*dialog)) {
                    Some(_) => "only a dialog that is part of the page; click one of its buttons instead",
                    None => "none",
                };
                return Err(Outcome::violated("an alert, confirm or prompt dialog", seen));
            }
            self.surface.traffic_change(traffic.generation, limit.saturating_sub(began.elapsed())).await;
        }
        self.deliver_now(Input::Answer(answer), "the dialog").await
    }

    /// With no wanted state, the other one.
    async fn set_checked(&mut self, target: &Target, wanted: Option<bool>, wait: Duration) -> Result<String, Outcome> {
        let mut clicked = None;
        let plan = |view: &View| {
            let index = usable(view, target, &[Role::Checkbox, Role::Radio])?;
            let node = view.node(index);
            match node.checked {
                None if wanted.is_none() => Plan::click(view, index),
                None => Err(Outcome::violated(format!("{target} to be a checkbox"), view.describe(index))),
                Some(checked) if Some(checked) == wanted && !node.mixed => {
                    Ok(Plan { input: None, subject: format!("{}, already so", view.describe(index)) })
                }
                Some(checked) => {
                    clicked = Some((node.handle, wanted.unwrap_or(!checked)));
                    Plan::click(view, index)
                }
            }
        };
        let subject = self.attempt([target], wait, plan).await?;
        let deadline = Instant::now() + wait;
        let mut request = ReadRequest::default();
        // A box that has left the page, or has opened a dialog, has had its effect.
        while let Some((handle, wanted)) = clicked
            && let Some(view) = self.peek(&request).await?
            && view.by_handle(handle).is_some_and(|node| node.checked != Some(wanted) || node.mixed)
        {
            if Instant::now() >= deadline && !self.is_saving() {
                let state = if wanted { "checked" } else { "unchecked" };
                return Err(Outcome::violated(
                    format!("{subject} to become {state}"),
                    "that the click did not change it",
                ));
            }
            request.patience = RETRY_PATIENCE;
        }
        Ok(subject)
    }

    async fn select(&mut self, option: &str, target: &Target, wait: Duration) -> Result<String, Outcome> {
        let mut is_opened = false;
        let mut editable = None;
        let plan = |view: &View| {
            let dropdown = usable(view, target, &[Role::Dropdown, Role::Section])?;
            let holds_choices =
                view.subtree(dropdown).any(|it| matches!(view.node(it).kind, Kind::Option | Kind::Radio));
            is_opened = !holds_choices;
            editable =
                Some(view.node(dropdown)).filter(|node| node.tag == "input" && !node.read_only).map(|node| node.handle);
            if holds_choices {
                return plan_choice(view, dropdown, option);
            }
            let is_open = view.node(dropdown).expanded == Some(true);
            let click = Plan::on(view, dropdown, |handle| Input::Click(ClickKind::Single, handle));
            Ok(if is_open { Plan { input: None, ..click } } else { click })
        };
        let subject = self.attempt([target], wait, plan).await?;
        if !is_opened {
            return Ok(subject);
        }
        // A dropdown that the page draws itself shows its options once it is open, or once something is typed.
        let view = self.at_rest(&ReadRequest::default(), wait, settle::FOR_ACTIONS).await?;
        if let Some(field) = editable.filter(|_| shown_option(&view, option).is_err()) {
            self.deliver_now(Input::Type(option, field), &subject).await?;
        }
        let click = |handle| Input::Click(ClickKind::Single, handle);
        self.attempt([], wait, |view| Ok(Plan::on(view, shown_option(view, option)?, click))).await
    }
}
