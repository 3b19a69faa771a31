//! Keys posted to one window, and system-wide keys and clicks.

use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::{
    GetSystemMetrics, SM_SWAPBUTTON, SetCursorPos, WM_CHAR, WM_KEYDOWN, WM_KEYUP,
};
use windows::core::{Error, Result};

use super::super::model::keys::{Stroke, is_extended, key_details};
use super::Window;

const EM_SETSEL: u32 = 0x00B1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Primary,
    Secondary,
}

/// See `keys::pressing`.
pub fn layout(character: char) -> Option<u16> {
    let unit = u16::try_from(u32::from(character)).ok()?;
    // SAFETY: it takes no pointers.
    u16::try_from(unsafe { VkKeyScanW(unit) }).ok()
}

fn scan_code(key: u16) -> u8 {
    // SAFETY: it takes no pointers.
    unsafe { MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) as u8 }
}

pub fn post_key(window: Window, key: u16) -> Result<()> {
    let details = |is_release| key_details(key, scan_code(key), is_release) as isize;
    window.post(WM_KEYDOWN, key.into(), details(false))?;
    window.post(WM_KEYUP, key.into(), details(true))
}

pub fn post_character(window: Window, character: char) -> Result<()> {
    character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| window.post(WM_CHAR, (*unit).into(), 1))
}

pub fn post_select_all(edit: Window) -> Result<()> {
    edit.post(EM_SETSEL, 0, -1)
}

/// Sends a stroke in one batch, so that no key is left down and none of the user's comes between.
pub fn send_stroke(stroke: &Stroke) -> Result<()> {
    let event = |key: u16, scan: u16, flags| INPUT {
        r#type: INPUT_KEYBOARD,
        Anonymous: INPUT_0 {
            ki: KEYBDINPUT { wVk: VIRTUAL_KEY(key), wScan: scan, dwFlags: flags, ..Default::default() },
        },
    };
    let of_key = |key: &u16, flags: KEYBD_EVENT_FLAGS| {
        event(*key, scan_code(*key).into(), if is_extended(*key) { flags | KEYEVENTF_EXTENDEDKEY } else { flags })
    };
    let of_unit =
        |unit: &u16| [KEYEVENTF_UNICODE, KEYEVENTF_UNICODE | KEYEVENTF_KEYUP].map(|flags| event(0, *unit, flags));
    let events: Vec<INPUT> = match stroke {
        Stroke::Chord(keys) => {
            let presses = keys.iter().map(|key| of_key(key, KEYBD_EVENT_FLAGS(0)));
            presses.chain(keys.iter().rev().map(|key| of_key(key, KEYEVENTF_KEYUP))).collect()
        }
        Stroke::Character(character) => character.encode_utf16(&mut [0; 2]).iter().flat_map(of_unit).collect(),
    };
    send(&events)
}

pub fn move_pointer((x, y): (i32, i32)) -> Result<()> {
    // SAFETY: it takes no pointers.
    unsafe { SetCursorPos(x, y) }
}

/// A mouse button that is down until this is dropped.
pub struct Held(MOUSE_EVENT_FLAGS);

impl Held {
    pub fn press(button: Button) -> Result<Self> {
        // SAFETY: it takes no pointers.
        let is_swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
        let (down, up) = match (button == Button::Primary) != is_swapped {
            true => (MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP),
            false => (MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP),
        };
        send_mouse(down).map(|()| Self(up))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        _ = send_mouse(self.0);
    }
}

fn send_mouse(flags: MOUSE_EVENT_FLAGS) -> Result<()> {
    send(&[INPUT {
        r#type: INPUT_MOUSE,
        Anonymous: INPUT_0 { mi: MOUSEINPUT { dwFlags: flags, ..Default::default() } },
    }])
}

fn send(events: &[INPUT]) -> Result<()> {
    // SAFETY: the slice's length goes with it, and each event's type names the member that was set.
    let sent = unsafe { SendInput(events, size_of::<INPUT>() as i32) };
    if sent as usize == events.len() { Ok(()) } else { Err(Error::from_thread()) }
}
