//! Delivers real input: the pointer, keys and files.

use std::path::Path;
use std::time::Duration;

use elenchos_contract::sentence::{ClickKind, DialogAnswer, Edge, Keys, Modifier};
use elenchos_evidence::{Happening, Outcome};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::devtools::commands::{
    DispatchDrag, DispatchKey, DispatchMouse, HandleDialog, InsertText, Reload, SetFileInputFiles,
};
use super::keys;
use super::tabs::{Tabs, Trouble};
use crate::surface::{Delivery, Input};
use crate::view::Handle;

const FILE_CHOOSER_LIMIT: Duration = Duration::from_secs(5);

/// Of a longer text, all but this many characters are inserted at once, as by a paste.
const MOST_KEYSTROKES: usize = 200;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aim {
    point: Point,
    is_under_pointer: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typing {
    value: String,
    is_selected: bool,
}

enum Event {
    Mouse(DispatchMouse),
    Key(DispatchKey),
    Text(InsertText),
    Drag(DispatchDrag),
}

fn mouse(kind: &'static str, Point { x, y }: Point, button: &'static str, click_count: u32) -> Event {
    let buttons = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "right") => 2,
        _ => 1,
    };
    Event::Mouse(DispatchMouse { r#type: kind, x, y, button, buttons, click_count })
}

fn key_events(events: impl IntoIterator<Item = DispatchKey>) -> impl Iterator<Item = Event> {
    events.into_iter().map(Event::Key)
}

fn stroke(modifiers: &[Modifier], key: &str) -> Vec<Event> {
    key_events(keys::pressing(&Keys { modifiers: modifiers.to_vec(), key: key.to_owned() })).collect()
}

impl Tabs {
    pub(super) async fn perform(&self, input: Input<'_>) -> Result<Delivery, Trouble> {
        if !matches!(input, Input::DismissUnanswered | Input::SwitchTab(_)) {
            self.watcher.state().network.begin_action(!input.is_navigation());
        }
        match input {
            Input::GoTo(url) => self.go_to(url).await?,
            Input::Reload => self.navigate(Reload {}).await.map(drop)?,
            Input::Back => self.travel(-1).await?,
            Input::Forward => self.travel(1).await?,
            Input::Click(kind, node) => self.click(kind, self.point_at(node).await?).await?,
            Input::Hover(node) => self.point_at(node).await.map(drop)?,
            Input::Type(text, field) => return self.type_into(field, text).await,
            Input::Press(keys, node) => {
                if let Some(node) = node {
                    self.ask::<()>("giveFocus", node, Value::Null).await?;
                }
                self.send(key_events(keys::pressing(keys)).collect()).await?;
            }
            Input::Choose { dropdown, option } => return self.choose(dropdown, option).await,
            Input::Upload(path, node) => self.upload(path, node).await?,
            Input::Drag { from, to } => self.drag(from, to).await?,
            Input::Reveal(node) => self.ask("reveal", node, Value::Null).await?,
            Input::ScrollToEdge(edge) => {
                let tab = self.tab()?;
                self.run_in_frame::<Value>(
                    &tab.target,
                    &tab.session,
                    None,
                    "scrollToEdge",
                    json!([edge == Edge::Bottom]),
                )
                .await?;
            }
            Input::Answer(answer) => drop(self.answer(answer).await),
            Input::DismissUnanswered => {
                if let Some(message) = self.answer(&DialogAnswer::Dismiss).await {
                    self.watcher.state().note(Happening::DialogDismissed { message });
                }
            }
            Input::SwitchTab(choice) => self.switch_tab(choice)?,
        }
        Ok(Delivery::Done)
    }

    /// Sends events without waiting between them. Once they are sent they count as delivered, also if the page
    /// answers with a dialog or by going away: sending them again would do the thing twice.
    async fn send(&self, events: Vec<Event>) -> Result<(), Trouble> {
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

    /// Moves the pointer onto a node that is in view, still and on top.
    async fn point_at(&self, node: Handle) -> Result<Point, Trouble> {
        let Aim { point, is_under_pointer } = self.ask("aim", node, Value::Null).await?;
        let point = self.in_tab(node, point).await?;
        // A move waits for the next frame. A frame element may have moved without its document's knowing.
        if !is_under_pointer || self.document_of(node)?.owner.is_some() {
            self.send(vec![mouse("mouseMoved", point, "none", 0)]).await?;
        }
        self.ask::<()>("confirmAim", node, Value::Null).await?;
        Ok(point)
    }

    /// Carries a point in a node's document out through every frame round it.
    async fn in_tab(&self, mut node: Handle, mut point: Point) -> Result<Point, Trouble> {
        while let Some(frame) = self.document_of(node)?.owner {
            point = self.ask("throughFrame", frame, json!(point)).await?;
            node = frame;
        }
        Ok(point)
    }

    async fn click(&self, kind: ClickKind, point: Point) -> Result<(), Trouble> {
        let button = if kind == ClickKind::Right { "right" } else { "left" };
        let clicks = 1..=if kind == ClickKind::Double { 2 } else { 1 };
        self.send(
            clicks
                .flat_map(|count| ["mousePressed", "mouseReleased"].map(|it| mouse(it, point, button, count)))
                .collect(),
        )
        .await
    }

    async fn type_into(&self, field: Handle, text: &str) -> Result<Delivery, Trouble> {
        let point = self.point_at(field).await?;
        if self.ask("setPicker", field, text.into()).await? {
            return Ok(Delivery::Noted(
                "the value was set by script, since this kind of field has no fixed keys".to_owned(),
            ));
        }
        let before: Typing = match self.ask("prepareTyping", field, Value::Null).await {
            Err(Trouble::Blocked(_)) => {
                self.click(ClickKind::Single, point).await?;
                self.ask("prepareTyping", field, Value::Null).await?
            }
            prepared => prepared?,
        };
        let mut events = Vec::new();
        if !before.is_selected {
            events.extend(stroke(&[if cfg!(target_os = "macos") { Modifier::Meta } else { Modifier::Control }], "a"));
        }
        if text.is_empty() && !before.value.is_empty() {
            events.extend(stroke(&[], "Backspace"));
        }
        let insert = |text: &str| Event::Text(InsertText { text: text.into() });
        let (pasted, typed) = text.split_at(text.char_indices().rev().nth(MOST_KEYSTROKES).map_or(0, |(at, _)| at));
        events.extend((!pasted.is_empty()).then(|| insert(pasted)));
        for character in typed.chars() {
            // Enter would submit the form, and Tab would leave the field.
            match character {
                _ if character.is_control() || character.len_utf16() > 1 => events.push(insert(&character.to_string())),
                _ => events.extend(key_events(keys::typing(character))),
            }
        }
        self.send(events).await?;

        // A field may reformat what is typed, or turn it into a tag at a separator; staying as it was is a refusal.
        let after = self.ask::<Option<String>>("typedValue", field, Value::Null).await.ok().flatten();
        let characters = |text: &str| {
            text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
        };
        if after.is_some_and(|after| after == before.value && characters(&after) != characters(text))
            && !text.ends_with([',', ';', ' '])
        {
            return Err(Trouble::Stop(Outcome::violated(
                "the field to take what was typed",
                "that it kept its old content",
            )));
        }
        Ok(Delivery::Done)
    }

    async fn choose(&self, dropdown: Handle, option: Handle) -> Result<Delivery, Trouble> {
        self.point_at(dropdown).await?;
        if !self.ask::<bool>("approachOption", option, Value::Null).await? {
            self.click(ClickKind::Single, self.point_at(option).await?).await?;
            return Ok(Delivery::Done);
        }
        self.send(stroke(&[], "ArrowDown")).await?;
        Ok(match self.ask("completeOption", option, Value::Null).await {
            Ok(true) => {
                Delivery::Noted("the option was chosen by script, since the dropdown ignored the keyboard".to_owned())
            }
            _ => Delivery::Done,
        })
    }

    async fn upload(&self, path: &Path, node: Handle) -> Result<(), Trouble> {
        let files = vec![path.to_string_lossy().into_owned()];
        let (session, command) = if self.ask("isFileField", node, Value::Null).await? {
            self.point_at(node).await?;
            let (session, object) = self.remote_object(node).await?;
            (session, SetFileInputFiles { files, object_id: Some(object), backend_node_id: None })
        } else {
            self.watcher.state().file_chooser = None;
            self.click(ClickKind::Single, self.point_at(node).await?).await?;
            let chooser = timeout(FILE_CHOOSER_LIMIT, self.watcher.until(|state| state.file_chooser.take())).await;
            let (session, field) =
                chooser.map_err(|_| Trouble::Stop(Outcome::violated("to be asked for a file", "no file chooser")))?;
            (session, SetFileInputFiles { files, object_id: None, backend_node_id: field })
        };
        match self.call(&session, command).await {
            Ok(_) | Err(Trouble::Dialog) => Ok(()),
            Err(trouble) => Err(trouble),
        }
    }

    /// Works for the browser's own drag and drop, and for pages that follow the pointer themselves.
    async fn drag(&self, from: Handle, to: Handle) -> Result<(), Trouble> {
        const STEPS: u32 = 6;
        let start = self.point_at(from).await?;
        self.watcher.state().drag = None;
        self.send(vec![mouse("mousePressed", start, "left", 1)]).await?;
        let lifted = Point { x: start.x + 8.0, y: start.y + 8.0 };
        let carry = async |point| self.send(vec![mouse("mouseMoved", point, "left", 0)]).await;
        carry(lifted).await?;
        let end = match self.ask("dropPoint", to, Value::Null).await {
            Ok(point) => self.in_tab(to, point).await.unwrap_or(start),
            Err(trouble) => return self.send(vec![mouse("mouseReleased", start, "left", 1)]).await.and(Err(trouble)),
        };
        for step in 1..=STEPS {
            let share = f64::from(step) / f64::from(STEPS);
            if self.watcher.state().drag.is_none() {
                carry(Point { x: lifted.x + (end.x - lifted.x) * share, y: lifted.y + (end.y - lifted.y) * share })
                    .await?;
            }
        }
        let data = self.watcher.state().drag.take();
        for (kind, data) in ["dragEnter", "dragOver", "dragOver", "drop"].into_iter().zip(data.into_iter().cycle()) {
            self.send(vec![Event::Drag(DispatchDrag { r#type: kind, x: end.x, y: end.y, data })]).await?;
        }
        self.send(vec![mouse("mouseReleased", end, "left", 1)]).await
    }

    /// Returns the dialog's message, if one was open.
    async fn answer(&self, answer: &DialogAnswer) -> Option<String> {
        let dialog = self.watcher.state().dialog.take()?;
        let typed = if let DialogAnswer::Text(text) = answer { text } else { &dialog.default_answer };
        let command = HandleDialog { accept: *answer != DialogAnswer::Dismiss, prompt_text: Some(typed.clone()) };
        // The next dialog may open at once, and is no failure of this answer.
        let _ = self.call(&dialog.session, command).await;
        Some(dialog.message)
    }
}
