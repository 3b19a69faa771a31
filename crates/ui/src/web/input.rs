//! Delivers real input, and answers native dialogs.

use elenchos_contract::sentence::{ClickKind, DialogAnswer, Edge, Keys, Modifier};
use elenchos_evidence::Happening;
use futures_util::FutureExt;
use serde_json::{Value, json};

use super::devtools::commands::{DispatchDrag, DispatchKey, DispatchMouse, HandleDialog, InsertText, Reload};
use super::documents::local_id;
use super::keys;
use super::tabs::{Tabs, Trouble};
use crate::surface::{Delivery, Input};
use crate::view::Handle;

/// The modifier of commands such as "select all".
pub(super) const COMMAND: Modifier = if cfg!(target_os = "macos") { Modifier::Meta } else { Modifier::Control };

pub(super) enum Event {
    Mouse(DispatchMouse),
    Key(DispatchKey),
    Text(InsertText),
    Drag(DispatchDrag),
}

pub(super) fn stroke(modifiers: &[Modifier], key: &str) -> Vec<Event> {
    keys::pressing(&Keys { modifiers: modifiers.to_vec(), key: key.to_owned() }).into_iter().map(Event::Key).collect()
}

impl Tabs {
    pub(super) async fn perform(&self, input: Input<'_>) -> Result<Delivery, Trouble> {
        if let Some(node) = input.target().filter(|_| !self.watcher.state().network.has_had_input()) {
            self.let_page_wake(node).await?;
        }
        if !matches!(input, Input::DismissUnanswered | Input::SwitchTab(_)) {
            self.watcher.state().network.begin_action(!input.is_navigation() && !matches!(input, Input::Simulate(_)));
        }
        match input {
            Input::GoTo(url) => self.go_to(url).await?,
            Input::Reload => self.navigate(Reload {}).await.map(drop)?,
            Input::Back => self.travel(-1).await?,
            Input::Forward => self.travel(1).await?,
            Input::Click(kind, node) => self.click(kind, self.point_at(node).await?).await?,
            Input::ClickOutside(node) => self.click_outside(node).await?,
            Input::Hover(node) => self.point_at(node).await.map(drop)?,
            Input::Type(text, field) => return self.type_into(field, text).await,
            Input::Insert { text, field, place, is_pasted } => self.insert(text, field, place, is_pasted).await?,
            Input::SelectText(text, holder) => self.select_text(text, holder).await?,
            Input::Press(keys, node) => {
                if let Some(node) = node {
                    self.ask::<()>("giveFocus", node, Value::Null).await?;
                }
                self.send(stroke(&keys.modifiers, &keys.key)).await?;
            }
            Input::Choose { dropdown, option, is_added } => return self.choose(dropdown, option, is_added).await,
            Input::Upload(paths, node) => self.upload(paths, node).await?,
            Input::Drag { from, to, side } => self.drag(from, to, side).await?,
            Input::Reveal(node) => self.ask("reveal", node, Value::Null).await?,
            Input::ScrollToEdge(edge, part) => {
                let wanted = json!({ "id": part.map(local_id), "toBottom": edge == Edge::Bottom });
                self.run_about(part, "scrollToEdge", wanted).await?
            }
            Input::Answer(DialogAnswer::Text(_))
                if self.watcher.state().dialog.as_ref().is_some_and(|it| it.default_answer.is_none()) =>
            {
                return Err(Trouble::Blocked("it has no field for an answer".to_owned()));
            }
            Input::Answer(answer) => drop(self.answer(answer).await),
            Input::DismissUnanswered => {
                // A test that says nothing about the warning means to leave.
                let leaves = self.watcher.state().dialog.as_ref().is_some_and(|dialog| dialog.holds_navigation);
                if let Some(message) =
                    self.answer(if leaves { &DialogAnswer::Accept } else { &DialogAnswer::Dismiss }).await
                {
                    self.watcher.state().note(Happening::DialogDismissed { message });
                }
            }
            Input::SwitchTab(choice) => self.switch_tab(choice)?,
            Input::Simulate(simulation) => self.simulate(simulation).await?,
        }
        Ok(Delivery::Done)
    }

    /// Sends events without waiting between them. Once they are sent they count as delivered, also if the page
    /// answers with a dialog or by going away: sending them again would do the thing twice.
    pub(super) async fn send(&self, events: Vec<Event>) -> Result<(), Trouble> {
        let session = self.tab()?.session;
        let call = |event| match event {
            Event::Mouse(command) => self.connection.call(&session, command).boxed(),
            Event::Key(command) => self.connection.call(&session, command).boxed(),
            Event::Text(command) => self.connection.call(&session, command).boxed(),
            Event::Drag(command) => self.connection.call(&session, command).boxed(),
        };
        let calls: Vec<_> = events.into_iter().map(call).collect();
        for call in calls {
            if let Err(stop @ Trouble::Stop(_)) = self.reply_to(call).await {
                return Err(stop);
            }
        }
        Ok(())
    }

    async fn choose(&self, dropdown: Handle, option: Handle, is_added: bool) -> Result<Delivery, Trouble> {
        self.point_at(dropdown).await?;
        if !self.ask::<bool>("approachOption", option, Value::Null).await? {
            let kind = if is_added { ClickKind::Holding(COMMAND) } else { ClickKind::Single };
            self.click(kind, self.point_at(option).await?).await?;
            return Ok(Delivery::Done);
        }
        // On macOS the key would open a menu of the system's, which nothing closes.
        if !cfg!(target_os = "macos") {
            self.send(stroke(&[], "ArrowDown")).await?;
        }
        Ok(match self.ask("completeOption", option, Value::Null).await {
            Ok(true) => {
                Delivery::Noted("the option was chosen by script, since the dropdown ignored the keyboard".to_owned())
            }
            _ => Delivery::Done,
        })
    }

    /// Returns the dialog's message, if one was open.
    async fn answer(&self, answer: &DialogAnswer) -> Option<String> {
        let dialog = self.watcher.state().dialog.take()?;
        let typed = if let DialogAnswer::Text(text) = answer { Some(text.clone()) } else { dialog.default_answer };
        let accept = *answer != DialogAnswer::Dismiss;
        let held_tab = self.tab().ok().filter(|tab| dialog.holds_navigation && tab.session == dialog.session);
        if let Some(tab) = held_tab.as_ref().filter(|_| accept) {
            self.watcher.state().network.navigate(&tab.target, &tab.target, false);
        }
        // The next dialog may open at once, and is no failure of this answer.
        let _ = self.call(&dialog.session, HandleDialog { accept, prompt_text: typed }).await;
        if let Some(tab) = held_tab.filter(|_| !accept) {
            self.watcher.state().network.arrive(&tab.target);
        }
        Some(dialog.message)
    }
}
