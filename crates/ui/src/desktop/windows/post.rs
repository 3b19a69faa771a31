//! Tier B: keys posted to one window, with no change of focus.

use super::model::element::Element;
use super::model::keys::{BACKSPACE, Stroke, pressing};
use super::model::names::with_line_feeds;
use super::program::{Processes, no_window, require_usable};
use super::win32::{Window, input};
use crate::desktop::backend::{Strokes, Trouble};

/// To the front window's focused part, which a window in the background may not have.
pub fn to_front(processes: &Processes, strokes: Strokes<'_>) -> Result<(), Trouble> {
    let front = processes.front().ok_or_else(no_window)?;
    to_control(front, &Element { is_focused: true, ..Element::default() }, strokes)
}

pub fn to_control(top_level: Window, control: &Element, strokes: Strokes<'_>) -> Result<(), Trouble> {
    require_usable(top_level)?;
    let unable = |why: &str| Trouble::Unable(why.to_owned());
    let window = match control.window {
        Some(own) => Window(own),
        None if control.is_focused => {
            top_level.focus().filter(|focus| focus.top_level() == Some(top_level)).unwrap_or(top_level)
        }
        None => return Err(unable("the control is not a window and lacks the focus, so the keys would reach another")),
    };
    let posted = match strokes {
        Strokes::Press(keys) => match pressing(keys, input::layout).map_err(Trouble::Unable)? {
            Stroke::Character(character) => input::post_character(window, character),
            Stroke::Chord(chord) => match chord[..] {
                [key] => input::post_key(window, key),
                _ => {
                    return Err(unable(
                        "a program asks the keyboard for Ctrl, Alt and Shift, so they cannot be posted",
                    ));
                }
            },
        },
        Strokes::Type(text) if control.is_native_edit() => {
            let text = if text.is_empty() { &char::from(BACKSPACE as u8).to_string() } else { text };
            input::post_select_all(window).and_then(|()| post_text(window, text))
        }
        Strokes::Type(text) if control.value.as_deref() == Some("") => post_text(window, text),
        Strokes::Type(_) => return Err(unable("posted keys cannot clear this field")),
    };
    // Some of the keys may have arrived, so no other tier may start again.
    posted.map_err(|error| Trouble::Fault(format!("Windows refused a posted key: {error}")))
}

fn post_text(window: Window, text: &str) -> windows::core::Result<()> {
    with_line_feeds(text).replace('\n', "\r").chars().try_for_each(|character| input::post_character(window, character))
}
