//! Actions: waiting until a control can take input, and seeing that it did.

use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{DialogAnswer, Name, PageAction, Role, Target};
use elenchos_evidence::Outcome;
use tokio::time::Instant;

use super::plan::{Plan, blocked, plan_click, plan_drag, usable};
use super::sweep::{BEFORE_SWEEPING, handle_of};
use super::timeline::LINGER_BUDGET;
use super::{Driver, RETRY_PATIENCE, needs, settle, suggest};
use crate::find::find_all;
use crate::surface::{Delivery, Input, ReadRequest};
use crate::view::{Handle, Kind, Node, View};
use crate::widget::editor;
use crate::widget::popup::find_to_use;
use crate::widget::upload::place_for_files;

const LONGEST_AIM: Duration = Duration::from_secs(1);

/// In `Open the cart`, the words describe something. That nothing is called so says little about the product.
fn is_described_in_vain(action: &PageAction, view: &View) -> bool {
    let PageAction::Click(_, target @ Target { name: Some(Name::Bare(name)), role: None, scope: None, .. }) = action
    else {
        return false;
    };
    name.rsplit(' ').next().is_some_and(|last| last.starts_with(char::is_lowercase))
        && find_all(view, target, Claim::Present).is_ok_and(|found| found.is_empty())
}

/// The plan of an input that needs nothing of its target but a place.
fn on<'a>(target: &Target, input: impl Fn(Handle) -> Input<'a>) -> impl Fn(&View) -> Result<Plan<'a>, Outcome> {
    move |view| Ok(Plan::on(view, find_to_use(view, target)?.node, &input))
}

impl Driver {
    /// Performs an action. A URL in it must be whole, and a path absolute.
    pub async fn act(&mut self, action: &PageAction, wait: Duration) -> Outcome {
        self.begin_take(action);
        match (self.try_act(action, wait).await, self.timeline.latest()) {
            (Ok(subject), _) => Outcome::held(subject),
            (Err(lack @ Outcome::Violated { .. }), Some(view)) if is_described_in_vain(action, view) => {
                Outcome::undecided(format!(
                    "{}; put the name in quotes",
                    suggest::with_alternatives(lack, action, view).summary()
                ))
            }
            (Err(stop), Some(view)) => suggest::with_alternatives(stop, action, view),
            (Err(stop), None) => stop,
        }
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
            PageAction::ClickOutside(target) => self.attempt([target], wait, on(target, Input::ClickOutside)).await,
            PageAction::Confirm => self.confirm(wait).await,
            PageAction::Close(target) => self.close_popup(target, wait).await,
            PageAction::Hover(target) => self.attempt([target], wait, on(target, Input::Hover)).await,
            PageAction::ScrollTo(target) => self.attempt([target], wait, on(target, Input::Reveal)).await,
            PageAction::Type { text, target } => self.enter_text(text, target.as_ref(), None, wait).await,
            PageAction::Edit { edit, text, target } => self.enter_text(text, target.as_ref(), Some(*edit), wait).await,
            PageAction::Clear(target) => self.enter_text("", Some(target), None, wait).await,
            PageAction::SelectText { text, scope } => self.select_text(text, scope.as_ref(), wait).await,
            PageAction::Press { keys, target: None } => {
                // In a field of several lines, keys decide where later typing goes, so the focus has to be known.
                let has_editor = |view: &Arc<View>| view.all().any(|it| editor::has_lines(view.node(it)));
                let is_blind = !self.timeline.latest().is_some_and(has_editor);
                let recent = self.recent_view(&ReadRequest::default(), is_blind).await;
                self.attempt_from(
                    recent,
                    (ReadRequest::default(), None),
                    wait,
                    plain(Input::Press(keys, None), "the page"),
                )
                .await
            }
            PageAction::Press { keys, target: Some(target) } => {
                let plan = |view: &View| {
                    Ok(Plan::on(view, usable(view, target, &[Role::Field])?, |it| Input::Press(keys, Some(it))))
                };
                self.attempt([target], wait, plan).await
            }
            PageAction::Upload { paths, target } => {
                let plan = |view: &View| {
                    Ok(Plan::on(view, place_for_files(view, target.as_ref())?, |it| Input::Upload(paths, it)))
                };
                self.attempt(target, wait, plan).await
            }
            PageAction::Drag { from, to, side } => {
                self.attempt([from, to], wait, |view| plan_drag(view, from, to, *side)).await
            }
            PageAction::Select { options, target } => self.select(options, target, wait).await,
            PageAction::SetExpanded { target, expanded } => self.set_expanded(target, *expanded, wait).await,
            PageAction::SetChecked { target, checked } => self.set_checked(target, Some(*checked), wait).await,
            PageAction::Toggle(target) => self.set_checked(target, None, wait).await,
            PageAction::ScrollToEdge(edge, None) => {
                self.attempt([], wait, plain(Input::ScrollToEdge(*edge, None), "the page")).await
            }
            PageAction::ScrollToEdge(edge, Some(part)) => {
                self.attempt([part], wait, on(part, |it| Input::ScrollToEdge(*edge, Some(it)))).await
            }
            PageAction::Add { noun, text } => self.add(noun, text, wait).await,
            PageAction::Submit(form) => self.submit(form.as_ref(), wait).await,
            PageAction::SignIn { user, password } => self.sign_in(user, password, wait).await,
            PageAction::Sort { by, order } => self.sort(by, *order, wait).await,
            PageAction::Remove(record) => self.remove(record, wait).await,
        }
    }

    /// Plans on the settled page and delivers, until that works or `wait` is over.
    pub(crate) async fn attempt<'a, 't>(
        &mut self,
        targets: impl IntoIterator<Item = &'t Target>,
        wait: Duration,
        plan: impl FnMut(&View) -> Result<Plan<'a>, Outcome>,
    ) -> Result<String, Outcome> {
        let targets: Vec<&Target> = targets.into_iter().collect();
        let request = needs::of_targets(targets.iter().copied());
        let recent = self.recent_view(&request, false).await;
        self.attempt_from(recent, (request, targets.first().copied()), wait, plan).await
    }

    async fn attempt_from<'a>(
        &mut self,
        mut recent: Option<Arc<View>>,
        (mut request, target): (ReadRequest, Option<&Target>),
        wait: Duration,
        mut plan: impl FnMut(&View) -> Result<Plan<'a>, Outcome>,
    ) -> Result<String, Outcome> {
        let (began, mut failing_since, mut has_swept) = (Instant::now(), None::<Instant>, false);
        loop {
            let is_stuck = self.is_stuck(failing_since, wait).await;
            let is_last = is_stuck || failing_since.is_some_and(|since| since.elapsed() >= wait);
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
                    self.sweep(
                        &request,
                        (handle_of(&view, target.and_then(|it| it.scope.as_deref())), true),
                        wait,
                        |_, stop| plan(stop).ok().map(drop),
                    )
                    .await?;
                    continue;
                }
                Err(unmet) => super::scope::within_view(&view, unmet, None),
            };
            if is_last {
                return Err(self.within_scope(unmet, None).await);
            }
            failing_since.get_or_insert_with(Instant::now);
            if let Some(Name::Quoted(name)) = target.and_then(|target| target.name.as_ref()) {
                request.sought = Some(name.clone());
            }
            request.patience = RETRY_PATIENCE;
        }
    }

    /// Returns what is in the way, if the input could not be delivered.
    async fn deliver(&mut self, input: Input<'_>) -> Result<Option<String>, Outcome> {
        self.stayed_in_scope().await?;
        let (happenings, began) = (self.surface.history().happenings.len(), Instant::now());
        match Box::pin(self.deliver_traced(input)).await? {
            Delivery::Blocked(why) => return Ok(Some(why)),
            Delivery::Noted(note) => self.notes.push(note),
            Delivery::Done => {}
        }
        self.timeline.acted(&input, happenings);
        if matches!(input, Input::Click(..) | Input::Press(..)) {
            // Aiming and waiting for a page to wake are our own time.
            self.timeline.handled_in(began.elapsed().saturating_sub(LONGEST_AIM));
        }
        if input.is_navigation() {
            self.earlier_reloads = self.surface.reloads();
        }
        self.linger_left = LINGER_BUDGET;
        self.stayed_in_scope().await?;
        Ok(None)
    }

    pub(crate) async fn deliver_now(&mut self, input: Input<'_>, subject: &str) -> Result<String, Outcome> {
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
                    Some(_) => {
                        "only a dialog that is part of the page; click one of its buttons, or say `Close the dialog`"
                    }
                    None => "none",
                };
                return Err(Outcome::violated("an alert, confirm or prompt dialog", seen));
            }
            self.surface.traffic_change(traffic.generation, limit.saturating_sub(began.elapsed())).await;
        }
        self.deliver_now(Input::Answer(answer), "the dialog").await
    }

    /// The page as the next input would find it.
    pub(crate) async fn rested(&mut self, wait: Duration) -> Result<Arc<View>, Outcome> {
        self.at_rest(&ReadRequest::default(), wait, settle::FOR_ACTIONS).await
    }

    /// Whether a control comes to be as wanted. One that has left the page, or has opened a dialog, has had its effect.
    pub(crate) async fn sees_change(
        &mut self,
        control: Handle,
        wait: Duration,
        is_wanted: impl Fn(&Node) -> bool,
    ) -> Result<bool, Outcome> {
        let (deadline, mut request) = (Instant::now() + wait, ReadRequest::default());
        while let Some(view) = self.peek(&request).await?
            && view.by_handle(control).is_some_and(|node| !is_wanted(node))
        {
            if Instant::now() >= deadline && !self.is_saving() {
                return Ok(false);
            }
            request.patience = RETRY_PATIENCE;
        }
        Ok(true)
    }

    /// The field in which typing with no target goes on at the caret.
    pub(crate) fn caret(&self) -> Option<Handle> {
        self.timeline.caret()
    }
}
