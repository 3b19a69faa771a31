//! Sentences that do something. No action proves anything by itself.

use std::time::Duration;

use super::{Check, PageCheck, Quantity, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Page(PageAction),
    Wait(Duration),
    WaitUntil(Check),
    Store {
        quantity: Quantity,
        name: String,
    },
    Call(HttpCall),
    Run {
        command: String,
    },
    Restart,
    /// What follows is as a test of its own: a new browser context, new random values and nothing stored.
    StartAfresh,
    /// `If "Accept cookies" is visible, click it`. A condition may skip actions, never a check.
    If {
        condition: PageCheck,
        then: Vec<PageAction>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum PageAction {
    /// A URL, or a path on the application. Empty for the start address itself.
    GoTo(String),
    Reload,
    Back,
    Forward,
    Click(ClickKind, Target),
    Hover(Target),
    /// Replaces the content of a field; with no target, of the focused one.
    Type {
        text: String,
        target: Option<Target>,
    },
    Clear(Target),
    /// With a target, that element is focused first.
    Press {
        keys: Keys,
        target: Option<Target>,
    },
    Select {
        option: String,
        target: Target,
    },
    SetChecked {
        target: Target,
        checked: bool,
    },
    Upload {
        path: String,
        target: Target,
    },
    Drag {
        from: Target,
        to: Target,
    },
    ScrollTo(Target),
    ScrollToEdge(Edge),
    /// `Add a task named "Tea"`: needs exactly one field that fits the noun, and at most one control that submits it.
    Add {
        noun: String,
        text: String,
    },
    /// Submits a form. With none named, it is the one that has the focus, or else the only one.
    Submit(Option<Target>),
    /// `Delete the row containing "Tea"`: needs exactly one control in it that deletes.
    Remove(Target),
    /// Turns a checkbox or switch to its other state.
    Toggle(Target),
    Dialog(DialogAnswer),
    SwitchTab(TabChoice),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Top,
    Bottom,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClickKind {
    Single,
    Double,
    Right,
}

/// A key with the modifiers held down for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Keys {
    pub modifiers: Vec<Modifier>,
    /// One character (letters in lower case), or one of `Enter`, `Tab`, `Escape`, `Space`, `Backspace`, `Delete`,
    /// `Insert`, `Home`, `End`, `PageUp`, `PageDown`, `ArrowUp`, `ArrowDown`, `ArrowLeft`, `ArrowRight`, `F1` to `F12`.
    pub key: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modifier {
    Control,
    Alt,
    Shift,
    Meta,
}

#[derive(Debug, Clone, PartialEq)]
pub enum DialogAnswer {
    Accept,
    Dismiss,
    Text(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TabChoice {
    New,
    Previous,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HttpCall {
    /// In upper case.
    pub method: String,
    pub url: String,
    /// JSON as it was written, or other text.
    pub body: Option<String>,
    pub save_as: Option<String>,
}

impl PageAction {
    /// Whether it leaves the page, whatever the page is doing.
    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::GoTo(_) | Self::Reload | Self::Back | Self::Forward)
    }
}
