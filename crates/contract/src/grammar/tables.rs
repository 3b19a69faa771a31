//! The words that stand for a value, such as a role or a state. They are written as those of `words` are.

use crate::sentence::{
    ClickKind, Direction, Hue, JsonType, Look, Modifier, Operation, Operator, Order, Painted, Role, Side, State,
    StorageArea, Stream,
};

/// The lists of phrases in the tables that tokens are matched against.
pub(super) fn table_lists() -> impl Iterator<Item = &'static str> {
    fn of<T>(table: Table<T>) -> impl Iterator<Item = &'static str> {
        table.iter().map(|(phrases, _)| *phrases)
    }
    let tables = of(CLICKS).chain(of(ROLES)).chain(of(STATES)).chain(of(BOUNDS)).chain(of(STORAGE));
    tables
        .chain(of(MILLISECONDS))
        .chain(of(SIDES))
        .chain(of(HUES))
        .chain(of(STYLES))
        .chain(of(PAINTED))
        .chain(of(DIRECTIONS))
        .chain(of(ORDERS))
        .chain(of(OPERATIONS))
        .chain(of(STREAMS))
        .chain(of(JSON_TYPES))
}

pub(super) type Table<T> = &'static [(&'static str, T)];

pub(super) const CLICKS: Table<ClickKind> = &[
    ("click|click on|tap|tap on|left-click|click into", ClickKind::Single),
    ("double-click|double click|double-click on|double click on|doubleclick", ClickKind::Double),
    ("right-click|right click|right-click on|right click on", ClickKind::Right),
    ("shift-click|shift click|shift+click|shift-click on|shift click on", ClickKind::Holding(Modifier::Shift)),
    (
        "control-click|control click|control+click|ctrl-click|ctrl click|ctrl+click|control-click on|ctrl-click on",
        ClickKind::Holding(Modifier::Control),
    ),
    ("alt-click|alt click|alt+click|option-click|alt-click on", ClickKind::Holding(Modifier::Alt)),
    ("meta-click|cmd-click|cmd click|cmd+click|command-click|cmd-click on", ClickKind::Holding(Modifier::Meta)),
];

pub(super) const SIDES: Table<Side> = &[
    ("above|before|in front of|to the left of|just above|to just above|up above", Side::Before),
    ("below|after|to the right of|just below|to just below|down below", Side::After),
];

pub(super) const ROLES: Table<Role> = &[
    ("button|icon button|toggle button|filter button", Role::Button),
    ("link|hyperlink|nav link|navigation link|filter link", Role::Link),
    (
        "field|input|box|textbox|textarea|text box|text field|text area|text input|input field|input box|number input|\
        number field|spin button|spinbutton|date picker|datepicker|time picker|file input|file field",
        Role::Field,
    ),
    ("checkbox|check box", Role::Checkbox),
    ("radio button|radio", Role::Radio),
    (
        "dropdown|drop-down|dropdown menu|dropdown list|select box|combobox|drop down|selector|\
        select menu|combo box|listbox|list box|multi-select|multiselect|autocomplete",
        Role::Dropdown,
    ),
    ("option|suggestion", Role::Option),
    ("tab", Role::Tab),
    ("heading|main heading|page heading|headline", Role::Heading),
    ("dialog|modal|dialog box|modal dialog|popup|pop-up", Role::Dialog),
    ("list|tree|tree view", Role::List),
    ("item|list item|tree item|tree node", Role::Item),
    ("table|data grid|tree grid|treegrid", Role::Table),
    ("row|table row", Role::Row),
    ("cell", Role::Cell),
    ("card", Role::Card),
    ("section|region|panel|area|pane", Role::Section),
    ("board column|lane|swimlane", Role::Lane),
    ("form", Role::Form),
    ("menu|submenu|sub-menu|context menu", Role::Menu),
    ("menu item", Role::MenuItem),
    ("image", Role::Image),
    ("alert", Role::Alert),
    ("header|page header", Role::Header),
    ("footer|page footer", Role::Footer),
    (
        "navigation|navigation bar|navbar|nav bar|nav|top navigation|main navigation|top nav|top navigation bar|\
        navigation menu",
        Role::Navigation,
    ),
    ("sidebar", Role::Sidebar),
    ("editor|code editor|text editor|rich text editor|rich-text editor", Role::Editor),
    ("slider|range slider", Role::Slider),
    ("switch|toggle|toggle switch", Role::Switch),
    ("progress bar|progressbar|meter", Role::Meter),
    ("column header|column heading|column title", Role::ColumnHeader),
    ("toast|toast message|toast notification|snackbar", Role::Toast),
    ("tooltip|tool tip", Role::Tooltip),
    ("badge", Role::Badge),
];

pub(super) const STATES: Table<(State, bool)> = &[
    ("enabled", (State::Enabled, true)),
    ("disabled", (State::Enabled, false)),
    ("checked|ticked", (State::Checked, true)),
    ("unchecked|unticked", (State::Checked, false)),
    ("selected", (State::Selected, true)),
    ("unselected", (State::Selected, false)),
    ("focused|focussed", (State::Focused, true)),
    ("expanded", (State::Expanded, true)),
    ("collapsed", (State::Expanded, false)),
    ("pressed", (State::Pressed, true)),
    ("unpressed", (State::Pressed, false)),
    (
        "partly checked|partially checked|half checked|half-checked|partly ticked|half-ticked|indeterminate",
        (State::PartlyChecked, true),
    ),
    ("invalid|marked invalid|marked as invalid", (State::Invalid, true)),
    ("valid", (State::Invalid, false)),
    ("required|mandatory|marked required|marked as required", (State::Required, true)),
    ("optional", (State::Required, false)),
    ("read-only|readonly|read only", (State::ReadOnly, true)),
    ("editable", (State::ReadOnly, false)),
];

/// What may stand between "is" or "has" and a value.
pub(super) const BOUNDS: Table<Operator> = &[
    ("exactly|equal to|the same as|identical to|only|precisely", Operator::Equals),
    ("other than|different from|different than|different to", Operator::Differs),
    ("greater than|more than|higher than|larger than|bigger than|>", Operator::Greater),
    ("less than|fewer than|lower than|smaller than|<", Operator::Less),
    ("at least|greater than or equal to|no less than|no fewer than|>=", Operator::AtLeast),
    ("at most|less than or equal to|no more than|<=", Operator::AtMost),
];

pub(super) const STORAGE: Table<StorageArea> = &[
    ("the localstorage|the local storage", StorageArea::Local),
    ("the sessionstorage|the session storage", StorageArea::Session),
];

pub(super) const MILLISECONDS: Table<u32> = &[
    ("millisecond|milliseconds|ms", 1),
    ("second|seconds|sec|secs|s", 1000),
    ("minute|minutes|min|mins", 60_000),
    ("hour|hours", 3_600_000),
    ("day|days", 86_400_000),
    ("week|weeks", 604_800_000),
];

pub(super) const NUMBERS: &[&str] =
    &["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub(super) const ORDINALS: &[&str] =
    &["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub(super) const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// How the ids of criteria start, where one is written beside a sentence: `(AC-1)`.
pub(super) const CRITERION_PREFIXES: &[&str] = &["ac", "req", "fr", "nfr", "uc", "tc", "crit"];

pub(super) const MODIFIERS: Table<Modifier> = &[
    ("control|ctrl", Modifier::Control),
    ("alt|option", Modifier::Alt),
    ("shift", Modifier::Shift),
    ("meta|cmd|command", Modifier::Meta),
];

/// Spelt without spaces.
pub(super) const KEYS: Table<&str> = &[
    ("enter|return", "Enter"),
    ("tab", "Tab"),
    ("escape|esc", "Escape"),
    ("space|spacebar", "Space"),
    ("backspace", "Backspace"),
    ("delete|del", "Delete"),
    ("insert", "Insert"),
    ("home", "Home"),
    ("end", "End"),
    ("pageup", "PageUp"),
    ("pagedown", "PageDown"),
    ("arrowup|uparrow|up", "ArrowUp"),
    ("arrowdown|downarrow|down", "ArrowDown"),
    ("arrowleft|leftarrow|left", "ArrowLeft"),
    ("arrowright|rightarrow|right", "ArrowRight"),
];

pub(super) const HUES: Table<Hue> = &[
    ("red", Hue::Red),
    ("orange|amber", Hue::Orange),
    ("yellow", Hue::Yellow),
    ("green", Hue::Green),
    ("teal|cyan", Hue::Teal),
    ("blue", Hue::Blue),
    ("purple|violet", Hue::Purple),
    ("pink", Hue::Pink),
    ("brown", Hue::Brown),
    ("black", Hue::Black),
    ("grey|gray", Hue::Grey),
    ("white", Hue::White),
];

pub(super) const STYLES: Table<Look> = &[
    ("bold|bolded|in bold", Look::Bold),
    ("italic|in italics|italicised|italicized", Look::Italic),
    ("underlined", Look::Underlined),
    (
        "struck through|struck out|crossed out|struck-through|strikethrough|crossed through|crossed off",
        Look::StruckThrough,
    ),
];

pub(super) const PAINTED: Table<Painted> = &[
    ("text|text colour|text color|font colour|font color", Painted::Text),
    ("background|background colour|background color", Painted::Background),
    ("border|outline|border colour|border color", Painted::Border),
];

pub(super) const DIRECTIONS: Table<Direction> = &[
    ("above", Direction::Above),
    ("below", Direction::Below),
    ("to the left of|left of|on the left of", Direction::Left),
    ("to the right of|right of|on the right of", Direction::Right),
];

pub(super) const ORDERS: Table<Order> = &[
    (
        "ascending|in ascending order|in increasing order|in alphabetical order|alphabetically|from low to high|low to high|\
        from lowest to highest|lowest to highest|lowest first|from a to z|a to z|a-z|oldest first|from oldest to newest|asc",
        Order::Ascending,
    ),
    (
        "descending|in descending order|in decreasing order|in reverse alphabetical order|from high to low|high to low|\
        from highest to lowest|highest to lowest|highest first|from z to a|z to a|z-a|newest first|from newest to oldest|desc",
        Order::Descending,
    ),
];

pub(super) const OPERATIONS: Table<Operation> = &[
    ("plus|+", Operation::Plus),
    ("minus|-|−", Operation::Minus),
    ("times|*|×|multiplied by", Operation::Times),
    ("divided by|÷", Operation::DividedBy),
];

pub(super) const STREAMS: Table<Stream> = &[
    ("the output|the command output", Stream::Both),
    ("the standard output|the stdout", Stream::Standard),
    ("the error output|the standard error|the stderr|the standard error output", Stream::Error),
];

pub(super) const JSON_TYPES: Table<JsonType> = &[
    ("the number", JsonType::Number),
    ("the string", JsonType::String),
    ("the boolean", JsonType::Boolean),
    ("the array|the list", JsonType::Array),
    ("the object", JsonType::Object),
];
