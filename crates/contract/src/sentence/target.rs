//! How a sentence points at something on the screen.

/// `the first "Remove" button in the row containing "Tea"`. At least one of name, role and containing is set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Target {
    pub name: Option<Name>,
    pub role: Option<Role>,
    pub position: Option<Position>,
    /// Text that the element must show.
    pub containing: Option<String>,
    pub scope: Option<Box<Target>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Name {
    Quoted(String),
    /// Written without quotes, so it may also match by its words.
    Bare(String),
    TestId(String),
    Selector(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Counted from 1.
    Nth(usize),
    Last,
}

/// The kind of element, as a person would call it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Button,
    Link,
    Field,
    Checkbox,
    #[strum(to_string = "radio button")]
    Radio,
    Dropdown,
    Option,
    Tab,
    Heading,
    Dialog,
    List,
    Item,
    Table,
    Row,
    Cell,
    Card,
    Section,
    Form,
    Menu,
    #[strum(to_string = "menu item")]
    MenuItem,
    Image,
    Alert,
    Header,
    Footer,
    Navigation,
    Sidebar,
    /// A column of a board, and not of a table.
    #[strum(to_string = "board column")]
    Lane,
    Editor,
    Slider,
    Switch,
    #[strum(to_string = "progress bar")]
    Meter,
    #[strum(to_string = "column header")]
    ColumnHeader,
    Toast,
    Tooltip,
    Badge,
}

impl Role {
    /// Whether it has a value in place of a text.
    pub fn holds_a_value(self) -> bool {
        matches!(self, Self::Field | Self::Dropdown | Self::Editor | Self::Slider | Self::Meter)
    }

    /// Whether it is there to say something. A sentence about "the toast" is about any that is shown.
    pub fn is_notice(self) -> bool {
        matches!(self, Self::Toast | Self::Tooltip | Self::Badge)
    }
}
