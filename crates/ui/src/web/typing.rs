//! Puts text into fields and editors.

use elenchos_contract::sentence::{ClickKind, Modifier};
use serde::Deserialize;
use serde_json::Value;

use super::devtools::commands::InsertText;
use super::input::{COMMAND, Event, stroke};
use super::keys;
use super::pointer::Point;
use super::tabs::{Tabs, Trouble};
use crate::surface::{Delivery, Place};
use crate::view::Handle;

/// Of a longer text, all but this many characters are inserted at once.
const MOST_KEYSTROKES: usize = 200;

/// The field that has the focus, as `fields.js` reports it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    is_empty: bool,
    /// An `input` or a `textarea` that draws its own text.
    is_plain: bool,
    is_code: bool,
}

impl Field {
    /// Key by key, a code editor would close brackets and indent by itself, and Enter might send a message.
    fn needs_paste(&self, text: &str) -> bool {
        let is_word = |it: char| it.is_alphanumeric() || it == ' ';
        (self.is_code && !text.chars().all(is_word)) || (!self.is_plain && text.contains('\n'))
    }
}

fn inserting(text: &str) -> Event {
    Event::Text(InsertText { text: text.into() })
}

fn keystrokes(text: &str) -> Vec<Event> {
    let (inserted, typed) = text.split_at(text.char_indices().rev().nth(MOST_KEYSTROKES).map_or(0, |(at, _)| at));
    let mut events = Vec::from_iter((!inserted.is_empty()).then(|| inserting(inserted)));
    for character in typed.chars() {
        // Enter would submit the form, and Tab would leave the field.
        match character {
            _ if character.is_control() || character.len_utf16() > 1 => events.push(inserting(&character.to_string())),
            _ => events.extend(keys::typing(character).map(Event::Key)),
        }
    }
    events
}

impl Tabs {
    pub(super) async fn type_into(&self, node: Handle, text: &str) -> Result<Delivery, Trouble> {
        let point = self.point_at(node).await?;
        if self.ask("setPicker", node, text.into()).await? {
            let note = "the value was set by script, since this kind of field has no fixed keys";
            return Ok(Delivery::Noted(note.to_owned()));
        }
        let field = self.enter(node, Some(point), Place::All).await?;
        self.write(text, Some(node), &field, false).await?;
        // A field may refuse, reformat or consume what is typed. Whether it should is for the checks to say.
        let held = self.ask::<Option<String>>("typedValue", node, Value::Null).await.ok().flatten();
        let other = held.filter(|held| held != text);
        Ok(other
            .map_or(Delivery::Done, |held| Delivery::Noted(format!("after the typing, the field holds \"{held}\""))))
    }

    pub(super) async fn insert(
        &self,
        text: &str,
        node: Option<Handle>,
        place: Place,
        is_pasted: bool,
    ) -> Result<(), Trouble> {
        let field = match node {
            Some(node) => self.enter(node, None, place).await?,
            None => Field { is_plain: true, ..Field::default() },
        };
        self.write(text, node, &field, is_pasted).await
    }

    /// Gives the field the focus, if it has not got it, and puts the caret in its place.
    async fn enter(&self, node: Handle, point: Option<Point>, place: Place) -> Result<Field, Trouble> {
        let prepare = || self.ask::<Field>("prepareTyping", node, (place == Place::All).into());
        let field = match prepare().await {
            Err(Trouble::Blocked(_)) => {
                let point = if let Some(point) = point { point } else { self.point_at(node).await? };
                // A click would move the caret.
                if place != Place::Caret || self.ask::<()>("giveFocus", node, Value::Null).await.is_err() {
                    self.click(ClickKind::Single, point).await?;
                }
                prepare().await?
            }
            prepared => prepared?,
        };
        let keys = match place {
            Place::All if !field.is_plain => stroke(&[COMMAND], "a"),
            Place::End => stroke(&[Modifier::Control], "End"),
            Place::All | Place::Caret => return Ok(field),
        };
        // An editor learns of a new selection from an event, which comes later.
        self.let_frame_pass().await;
        self.send(keys).await?;
        self.let_frame_pass().await;
        Ok(field)
    }

    async fn write(&self, text: &str, node: Option<Handle>, field: &Field, is_pasted: bool) -> Result<(), Trouble> {
        if text.is_empty() {
            return if field.is_empty { Ok(()) } else { self.send(stroke(&[], "Backspace")).await };
        }
        if !is_pasted && !field.needs_paste(text) {
            return self.send(keystrokes(text)).await;
        }
        match self.run_about(node, "offerPaste", text.into()).await {
            Ok(false) => self.send(vec![inserting(text)]).await,
            Err(stop @ Trouble::Stop(_)) => Err(stop),
            // Trying again would paste it twice.
            Ok(true) | Err(_) => Ok(()),
        }
    }

    pub(super) async fn select_text(&self, text: &str, holder: Handle) -> Result<(), Trouble> {
        self.point_at(holder).await?;
        let Some([start, end]) = self.ask::<Option<[Point; 2]>>("selectPassage", holder, text.into()).await? else {
            return Ok(());
        };
        self.click(ClickKind::Single, self.in_tab(holder, start).await?).await?;
        self.click(ClickKind::Holding(Modifier::Shift), self.in_tab(holder, end).await?).await
    }
}
