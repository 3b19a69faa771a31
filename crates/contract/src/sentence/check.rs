//! Sentences that claim something. Only these can earn a pass.

use super::{Direction, EffectCheck, JsonTest, Look, Role, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    Page(PageCheck),
    /// `{{total}} is greater than 40`. The value always holds a placeholder.
    Value {
        value: String,
        comparison: Comparison,
    },
    /// `{{order.response_body.items}} has 2 items`. The name is that of a placeholder, and is not filled.
    Json {
        name: String,
        test: JsonTest,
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
    /// `this is the "Settings" page`, by its heading, its title or its address.
    Named(String),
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
    /// `the Total equals the Subtotal plus the Tax`. At least one term is read off the page.
    Calculated {
        quantity: Quantity,
        operator: Operator,
        formula: Formula,
    },
    /// Of a table's column, or with no column of a list's items.
    Sorted {
        column: Option<String>,
        scope: Option<Target>,
        order: Order,
    },
    Looks {
        target: Target,
        look: Look,
        holds: bool,
    },
    Position {
        target: Target,
        direction: Direction,
        other: Target,
    },
    Uncovered(Target),
    NoBrokenImages,
    ScrollsSideways(bool),
    /// With no target, the whole page. The path starts at the test file.
    LooksLike {
        target: Option<Target>,
        picture: String,
    },
    Qualified(Qualifier, Box<PageCheck>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Order {
    Ascending,
    Descending,
}

/// Terms, each with the operation before it. That of the first is `Plus`. Products are worked out before sums.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula(pub Vec<(Operation, Term)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Operation {
    #[strum(to_string = "+")]
    Plus,
    #[strum(to_string = "-")]
    Minus,
    #[strum(to_string = "*")]
    Times,
    #[strum(to_string = "/")]
    DividedBy,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    /// A figure or a placeholder.
    Number(String),
    Read(Quantity),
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Shade {
    Dark,
    #[default]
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
    /// `the number of products`, where the page says what those are.
    Things {
        noun: String,
        scope: Option<Target>,
    },
    Sum {
        column: String,
        scope: Option<Target>,
    },
    Url,
    Title,
    /// What the page has copied during this test.
    Clipboard,
    /// The text of the file that was downloaded last.
    Download,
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
