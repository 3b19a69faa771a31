//! Sentences that do something. No action proves anything by itself.

use std::time::Duration;

use super::{Check, HttpCall, Order, PageCheck, Quantity, Run, Simulation, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Page(PageAction),
    Wait(Duration),
    /// With a limit, it fails if the check holds only later.
    WaitUntil(Check, Option<Duration>),
    Store {
        quantity: Quantity,
        name: String,
    },
    /// Gives a name to a value that is known already, such as a part of a reply.
    Keep {
        value: String,
        name: String,
    },
    Call(HttpCall),
    Run(Run),
    Simulate(Simulation),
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
    ClickOutside(Target),
    /// Closes a dialog, a menu or a message in the way that it offers.
    Close(Target),
    /// Replaces the content of a field. With no target it is the focused one, where it may go on at the caret.
    Type {
        text: String,
        target: Option<Target>,
    },
    /// The other ways to put text into a field; with no target, into the focused one.
    Edit {
        edit: Edit,
        text: String,
        target: Option<Target>,
    },
    /// Marks a text, as dragging over it would.
    SelectText {
        text: String,
        scope: Option<Target>,
    },
    Clear(Target),
    /// With a target, that element is focused first.
    Press {
        keys: Keys,
        target: Option<Target>,
    },
    Select {
        options: Vec<String>,
        target: Target,
    },
    SetChecked {
        target: Target,
        checked: bool,
    },
    SetExpanded {
        target: Target,
        expanded: bool,
    },
    /// With no target, to the page's only place for files.
    Upload {
        paths: Vec<String>,
        target: Option<Target>,
    },
    Drag {
        from: Target,
        to: Target,
        /// With none, it is dropped onto `to`.
        side: Option<Side>,
    },
    ScrollTo(Target),
    /// Of a part of the page, or of the whole.
    ScrollToEdge(Edge, Option<Target>),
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
    /// Fills in the page's form for that, after opening it if need be.
    SignIn {
        user: String,
        password: String,
    },
    /// By a column's header, or by the page's control for sorting.
    Sort {
        by: String,
        order: Option<Order>,
    },
    /// Says yes to a question, be it the browser's or one that is part of the page.
    Confirm,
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
    Holding(Modifier),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Append,
    Paste,
    Replace,
}

/// In the order of a list, whichever way that runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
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

impl Keys {
    /// A key with no modifier.
    pub fn plain(key: &str) -> Self {
        Self { modifiers: Vec::new(), key: key.to_owned() }
    }
}

impl PageAction {
    /// What it acts on.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Click(_, target)
            | Self::ClickOutside(target)
            | Self::Close(target)
            | Self::Hover(target)
            | Self::Clear(target)
            | Self::ScrollTo(target)
            | Self::Remove(target)
            | Self::Toggle(target)
            | Self::Select { target, .. }
            | Self::SetChecked { target, .. }
            | Self::SetExpanded { target, .. }
            | Self::Drag { from: target, .. } => Some(target),
            Self::Submit(target)
            | Self::ScrollToEdge(_, target)
            | Self::Type { target, .. }
            | Self::Edit { target, .. }
            | Self::Press { target, .. }
            | Self::Upload { target, .. }
            | Self::SelectText { scope: target, .. } => target.as_ref(),
            Self::GoTo(_)
            | Self::Reload
            | Self::Back
            | Self::Forward
            | Self::Add { .. }
            | Self::SignIn { .. }
            | Self::Sort { .. }
            | Self::Confirm
            | Self::Dialog(_)
            | Self::SwitchTab(_) => None,
        }
    }

    /// Whether it leaves the page, whatever the page is doing.
    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::GoTo(_) | Self::Reload | Self::Back | Self::Forward)
    }
}
