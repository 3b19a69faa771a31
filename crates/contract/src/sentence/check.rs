//! Sentences that claim something. Only these can earn a pass.

use super::{Role, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    Page(PageCheck),
    /// `{{total}} is greater than 40`. The value always holds a placeholder.
    Value {
        value: String,
        comparison: Comparison,
    },
    Effect(EffectCheck),
}

#[derive(Debug, Clone, PartialEq)]
pub enum PageCheck {
    /// `"Saved" is visible`, `the row containing "Tea" shows "Paid"`.
    Text {
        text: String,
        scope: Option<Target>,
        presence: Presence,
    },
    /// `the "Save" button is visible`.
    Element {
        target: Target,
        presence: Presence,
    },
    State {
        target: Target,
        state: State,
        holds: bool,
    },
    Compare {
        quantity: Quantity,
        comparison: Comparison,
    },
    /// `the cookie "sid" exists`; also storage keys and attributes.
    Exists {
        quantity: Quantity,
        exists: bool,
    },
    Order {
        first: String,
        second: String,
        scope: Option<Target>,
    },
    /// `every row shows "Paid"`. There must be at least one.
    Every {
        target: Target,
        text: String,
    },
    /// The page is settled, and is neither blank nor an error page.
    Loaded,
    Background(Shade),
    NoConsoleErrors,
    NoFailedRequests,
    Request {
        method: String,
        url: String,
        status: u16,
    },
    Downloaded {
        name: String,
    },
    Qualified(Qualifier, Box<PageCheck>),
}

/// A word that makes a check stricter, or narrower.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    /// The check is the denial, and must hold at every moment.
    Never,
    /// In the window as it is scrolled now.
    OnScreen,
    /// The text stands by itself, and is no part of a longer one.
    Exact,
    /// Of an order: higher up, and not just earlier on a line.
    Above,
}

impl PageCheck {
    /// Without its qualifiers.
    pub fn plain(&self) -> &Self {
        if let Self::Qualified(_, check) = self { check.plain() } else { self }
    }

    pub fn has(&self, qualifier: Qualifier) -> bool {
        matches!(self, Self::Qualified(own, check) if *own == qualifier || check.has(qualifier))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Presence {
    Visible,
    /// Visible, and not just for a moment.
    #[strum(to_string = "still visible")]
    StillVisible,
    #[strum(to_string = "not visible")]
    NotVisible,
    /// Not visible, having been visible earlier in the test.
    #[strum(to_string = "no longer visible")]
    NoLongerVisible,
}

/// `disabled` is `Enabled` that does not hold, and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Enabled,
    Checked,
    Selected,
    Focused,
    Expanded,
    Pressed,
    PartlyChecked,
    Invalid,
    Required,
    ReadOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shade {
    Dark,
    Light,
}

/// Something that can be read off the page, to be stored or compared.
#[derive(Debug, Clone, PartialEq)]
pub enum Quantity {
    Text(Target),
    /// A field's content, or a dropdown's chosen option.
    Value(Target),
    NextTo {
        label: String,
        scope: Option<Target>,
    },
    Attribute {
        name: String,
        target: Target,
    },
    /// How many elements match. `the "Tasks" list has 3 items` counts items whose scope is that list.
    Count(Target),
    Url,
    Title,
    /// What the page has copied during this test.
    Clipboard,
    Cookie(String),
    Storage(StorageArea, String),
}

impl Quantity {
    /// The number of items, rows or the like in a container.
    pub fn count_in(container: Target, role: Role) -> Self {
        Self::Count(Target { role: Some(role), scope: Some(Box::new(container)), ..Target::default() })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StorageArea {
    Local,
    Session,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    pub operator: Operator,
    pub value: String,
    /// Written without quotes, so `44` may equal `$44.00`. Quoted values are compared as text.
    pub bare: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equals,
    Differs,
    Contains,
    Lacks,
    StartsWith,
    EndsWith,
    /// The value is a regular expression, which is found anywhere.
    Matches,
    Mismatches,
    Greater,
    Less,
    AtLeast,
    AtMost,
}

#[derive(Debug, Clone, PartialEq)]
pub enum EffectCheck {
    File {
        path: String,
        test: FileTest,
    },
    /// The query's single value.
    QueryValue {
        sql: String,
        database: String,
        comparison: Comparison,
    },
    QueryRows {
        sql: String,
        database: String,
        comparison: Comparison,
    },
    Log(Comparison),
    ExitCode(Comparison),
    Output(Comparison),
}

impl EffectCheck {
    /// The file or database that it reads.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File { path, .. }
            | Self::QueryValue { database: path, .. }
            | Self::QueryRows { database: path, .. } => Some(path),
            Self::Log(_) | Self::ExitCode(_) | Self::Output(_) => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum FileTest {
    Exists(bool),
    /// Whether the file differs from what it was when the test began.
    Changed(bool),
    Content(Comparison),
}
