//! One element or piece of text, as a surface reports it.

use std::collections::BTreeMap;

use elenchos_evidence::ImageHeader;
use serde::Deserialize;

/// Names a node to the surface that reported it. It stays the same from one view to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Handle(pub u64);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    #[default]
    Generic,
    Text,
    Button,
    Link,
    TextField,
    FileField,
    Checkbox,
    Radio,
    Dropdown,
    Option,
    Tab,
    MenuItem,
    Label,
    Heading,
    Dialog,
    List,
    Item,
    Table,
    Row,
    Cell,
    ColumnHeader,
    Term,
    Article,
    Section,
    Main,
    Form,
    Menu,
    Image,
    Alert,
    Header,
    Footer,
    Navigation,
    Sidebar,
    Frame,
}

impl Kind {
    pub fn is_field(self) -> bool {
        matches!(self, Self::TextField | Self::FileField | Self::Checkbox | Self::Radio | Self::Dropdown)
    }

    pub fn is_control(self) -> bool {
        self.is_field() || matches!(self, Self::Button | Self::Link | Self::Option | Self::Tab | Self::MenuItem)
    }

    /// One of a series.
    pub fn is_record(self) -> bool {
        matches!(self, Self::Row | Self::Item | Self::Article)
    }

    /// A part of a page that markup sets apart.
    pub fn is_region(self) -> bool {
        use Kind::*;
        matches!(self, Section | Article | Form | Dialog | Sidebar | Navigation | Main | Footer | Frame)
    }

    /// What a person would call it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Generic | Self::Text | Self::Label | Self::Term => "text",
            Self::Button => "button",
            Self::Link => "link",
            Self::TextField | Self::FileField => "field",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio button",
            Self::Dropdown => "dropdown",
            Self::Option => "option",
            Self::Tab => "tab",
            Self::MenuItem => "menu item",
            Self::Heading => "heading",
            Self::Dialog => "dialog",
            Self::List => "list",
            Self::Item => "item",
            Self::Table => "table",
            Self::Row => "row",
            Self::Cell | Self::ColumnHeader => "cell",
            Self::Article => "card",
            Self::Section | Self::Main | Self::Frame => "section",
            Self::Form => "form",
            Self::Menu => "menu",
            Self::Image => "image",
            Self::Alert => "alert",
            Self::Header => "header",
            Self::Footer => "footer",
            Self::Navigation => "navigation",
            Self::Sidebar => "sidebar",
        }
    }
}

/// What an element is, where that is more than its kind says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Widget {
    /// A field of rich text or code, whose lines are text in it.
    Editor,
    Slider,
    SpinButton,
    /// A date or time that is typed part by part.
    Segments,
    Switch,
    Meter,
    Tooltip,
    Listbox,
    TreeItem,
    /// A part whose changes are announced.
    Live,
    /// Plain text that is set like a heading.
    Title,
}

/// How much of a node a person gets to see, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sight {
    #[default]
    Hidden,
    /// An option that its dropdown offers.
    Offered,
    /// In its place, with nothing to draw: a list with no items.
    Empty,
    /// A control that draws nothing but takes clicks.
    Transparent,
    /// Drawn, but under something else or out of the reach of scrolling. It proves neither presence nor absence.
    Obscured,
    Visible,
}

/// How a text follows the one before it, from closest to furthest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Join {
    #[default]
    Glued,
    /// Parts two words, but not a word from its punctuation.
    Edge,
    Space,
    /// No phrase runs across it.
    Break,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// An empty list has no height, and still has a place.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (width, height) = (self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y);
        (width > 0.0 && (height > 0.0 || height == self.height)).then_some(Self { x, y, width, height })
    }

    pub fn hull(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    /// The part that `share` gives in fractions of this.
    pub fn part(self, share: Self) -> Self {
        let (x, y) = (self.x + share.x * self.width, self.y + share.y * self.height);
        Self { x, y, width: share.width * self.width, height: share.height * self.height }
    }

    /// All of a picture.
    pub fn of_picture(ImageHeader { width, height, .. }: ImageHeader) -> Self {
        Self { x: 0.0, y: 0.0, width: width.into(), height: height.into() }
    }

    pub fn shares_line(self, other: Self) -> bool {
        self.bottom().min(other.bottom()) - self.y.max(other.y) >= self.height.min(other.height) / 2.0
    }

    pub fn shares_column(self, other: Self) -> bool {
        self.right().min(other.right()) > self.x.max(other.x)
    }

    /// Whether a reader comes to this before `other`.
    pub fn precedes(self, other: Self, is_right_to_left: bool) -> bool {
        match (self.shares_line(other), is_right_to_left) {
            (true, true) => self.x > other.x,
            (true, false) => self.x < other.x,
            (false, _) => self.y < other.y,
        }
    }
}

/// Why a control that markup does not disable takes no input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Deadness {
    /// It is inert, ignores the pointer, or is styled as disabled.
    Greyed,
    /// So is all of the page behind a dialog or menu, which says nothing about the control.
    Shielded,
}

/// A state is `None` where the element cannot have it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    /// Nodes come in document order, so this is an earlier index.
    pub parent: Option<usize>,
    pub handle: Handle,
    pub kind: Kind,
    pub widget: Option<Widget>,
    pub sight: Sight,
    pub rect: Rect,

    pub text: String,
    /// The text as styling shows it, or the value as the control does, where that differs.
    pub shown: Option<String>,
    pub join: Join,
    /// Styles leave it open whether this text can be seen.
    pub doubtful: bool,
    /// Words that are drawn on a canvas or in a picture. They count only against absence.
    pub inscription: String,
    /// The address of a picture that may have an inscription.
    pub picture: Option<String>,

    /// The accessible name and its other sources, best first.
    pub names: Vec<String>,
    pub placeholder: Option<String>,
    pub labels: Vec<Handle>,
    pub id: Option<String>,
    pub test_id: Option<String>,
    pub field_name: Option<String>,
    pub tag: String,
    pub classes: Option<String>,
    pub input_type: Option<String>,
    /// A heading's rank.
    pub level: Option<u32>,
    /// It has a background or an outline of its own.
    pub boxed: bool,
    /// What it holds may be scrolled out of its rectangle.
    pub scrolls: bool,
    /// A row that holds no record: a header, a total, or a notice across the table.
    pub furniture: bool,
    /// An image that did not load.
    pub broken: bool,
    /// It stays in its place in the window, as a toast does.
    pub pinned: bool,
    /// It lies over the page, as a menu does.
    pub floats: bool,
    pub modal: bool,
    /// Where a link leads.
    pub href: Option<String>,
    /// It opens a list, a menu or a dialog.
    pub has_popup: bool,
    /// What it opens or steers.
    pub controls: Vec<Handle>,
    /// A file field is directly in it, shown or not.
    pub holds_file_field: bool,
    pub rtl: bool,
    /// A spinner or the like.
    pub busy: bool,
    /// How many rows a table has, or how many items an item's list, drawn or not. Negative if the page does not know.
    pub total: Option<i64>,

    pub value: Option<String>,
    /// The value lacks the lines that are scrolled far out of an editor.
    pub partial: bool,
    /// The number that a slider, a spin button or a meter stands at.
    pub amount: Option<f64>,
    /// It takes several options or files.
    pub multiple: bool,
    pub required: bool,
    pub invalid: Option<bool>,
    pub disabled: bool,
    pub deadness: Option<Deadness>,
    /// Neither checked nor unchecked.
    pub mixed: bool,
    pub read_only: bool,
    pub focused: bool,
    pub checked: Option<bool>,
    pub selected: Option<bool>,
    pub expanded: Option<bool>,

    /// Those of the requested selectors that it matches.
    pub selectors: Vec<String>,
    /// Those of the requested attributes that it has.
    pub attributes: BTreeMap<String, String>,
    /// The colour behind a frame, which its document needs in order to judge contrast.
    pub backdrop: Option<[f64; 4]>,
    /// A frame that shows a document which was not read.
    #[serde(skip)]
    pub unread: bool,
}

impl Node {
    pub fn is(&self, widget: Widget) -> bool {
        self.widget == Some(widget)
    }

    /// What a person would call it.
    pub fn word(&self) -> &'static str {
        match self.widget {
            Some(Widget::Editor) => "editor",
            Some(Widget::Slider) => "slider",
            Some(Widget::Switch) => "switch",
            Some(Widget::Meter) => "progress bar",
            Some(Widget::Tooltip) => "tooltip",
            _ => self.kind.word(),
        }
    }

    /// Whether a class, id or test id calls the element one of these things: `card`, `product-card`, `Shop_card__x1`.
    pub fn is_called(&self, things: &[&str]) -> bool {
        const STYLE_PREFIXES: &[&str] = &["bg", "border", "flex", "flow", "grid", "has", "no", "table", "text", "with"];
        let tokens =
            [&self.classes, &self.id, &self.test_id].into_iter().flatten().flat_map(|it| it.split_whitespace());
        tokens.filter(|token| !token.contains(':')).any(|token| {
            let is_generated =
                |(_, suffix): &(&str, &str)| suffix.contains(|it: char| it.is_ascii_digit() || it.is_uppercase());
            let words = words_of(token.rsplit_once("__").filter(is_generated).map_or(token, |(name, _)| name));
            let thing = words.iter().rfind(|word| !word.starts_with(char::is_numeric) && *word != "root");
            thing.is_some_and(|thing| things.contains(&thing.as_str()))
                && !words.first().is_some_and(|first| STYLE_PREFIXES.contains(&first.as_str()))
        })
    }

    /// Whether two elements look like two of a kind. Classes after the first tend to mark a state.
    pub fn is_like(&self, other: &Self) -> bool {
        let first_class =
            |node: &Self| node.classes.as_deref().and_then(|it| it.split_whitespace().next()).map(str::to_owned);
        self.kind == other.kind && self.tag == other.tag && first_class(self) == first_class(other)
    }
}

/// The words of a name or an identifier, in lower case: `promoCode` and `promo-code` give the same.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
