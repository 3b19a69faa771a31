//! What each platform has to provide.
#![cfg_attr(not(any(target_os = "linux", windows)), allow(dead_code, reason = "with no back end, little is used"))]

use async_trait::async_trait;
use elenchos_contract::sentence::{ClickKind, Keys};

use crate::view::{Handle, Node, Rect};

/// `root` is always the root of the program's processes; windows of any other process are never read or touched.
///
/// No call needs a deadline of its own. The caller takes one that does not return for a hang, and may drop it.
#[async_trait]
pub trait Backend: Send + Sync {
    /// `None` while the program has no window.
    async fn read(&self, root: u32) -> Result<Option<Windows>, Trouble>;

    /// Tier A: asks the control itself, through its accessibility interface.
    async fn ask(&self, control: Handle, request: Request<'_>) -> Result<(), Trouble>;

    /// Tier B: posts keys to the window of `control`, or else to the program's topmost, with no change of focus.
    async fn post(&self, root: u32, control: Option<Handle>, strokes: Strokes<'_>) -> Result<(), Trouble>;

    /// Tier C: system-wide input. It checks before each key or click that this would reach the program.
    async fn inject(&self, root: u32, gesture: Gesture<'_>) -> Result<(), Trouble>;

    /// Returns once every window of the program has answered something cheap.
    async fn ping(&self, root: u32);

    /// A PNG of the program's windows, and of no others.
    async fn screenshot(&self, root: u32) -> Option<Vec<u8>>;

    /// Where the program's windows lie in that picture. None if that is not known.
    fn pictured_windows(&self, _root: u32) -> Vec<PicturedWindow> {
        Vec::new()
    }

    /// Whether the program is built on Chromium and was started without `--force-renderer-accessibility`.
    fn has_lazy_tree(&self, root: u32) -> bool;

    /// A kind of widget in the last read that shows text, and whose toolkit does not say what.
    fn mute_widget(&self) -> Option<String> {
        None
    }
}

/// Where a window lies, in pixels of a screenshot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PicturedWindow {
    /// The window's area, including the frame that a window manager draws.
    pub frame: Rect,
    pub content: Rect,
}

pub struct Windows {
    /// The title of the topmost window.
    pub title: String,
    /// The first holds all the windows. What a person cannot see, such as the items of a closed menu, is hidden.
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy)]
pub enum Request<'a> {
    /// What a click would do: press, toggle, select, or open.
    Invoke,
    ContextMenu,
    SetText(&'a str),
    /// The control is a dropdown or list, and this one of its options.
    Choose(Handle),
    Reveal,
}

#[derive(Debug, Clone, Copy)]
pub enum Strokes<'a> {
    Press(&'a Keys),
    /// Replaces the content of the control.
    Type(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub enum Gesture<'a> {
    /// Gives the control the focus first.
    Strokes(Option<Handle>, Strokes<'a>),
    Click(ClickKind, Handle),
    Hover(Handle),
    Drag {
        from: Handle,
        to: Handle,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trouble {
    /// Nothing was done, and it may be tried again: the control has gone, or a modal window is in the way.
    Blocked(String),
    /// Nothing was done, since this tier cannot do that to this control.
    Unable(String),
    /// Another program has the focus, so the input was stopped, perhaps half way.
    FocusLost,
    /// Elenchos's own way of sending input failed.
    Fault(String),
}
