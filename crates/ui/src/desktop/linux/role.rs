//! AT-SPI's roles, as far as they differ to us.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    Alert,
    Button,
    Cell,
    Checkbox,
    CheckMenuItem,
    ColumnHeader,
    ComboBox,
    Dialog,
    Field,
    Group,
    Heading,
    /// Has nothing to read.
    Ignored,
    Image,
    Label,
    Link,
    List,
    ListItem,
    Menu,
    MenuItem,
    Meter,
    Notice,
    #[default]
    Other,
    Paragraph,
    Password,
    Radio,
    Row,
    ScrollPane,
    Slider,
    SpinButton,
    Tab,
    Table,
    Toggle,
    Tooltip,
    Viewport,
    Window,
}

impl Role {
    /// From a number of `AtspiRole`.
    pub fn from_number(number: u32) -> Self {
        match number {
            2 => Self::Alert,
            43 | 129 => Self::Button,
            56 | 91 => Self::Cell,
            7 | 130 => Self::Checkbox,
            8 | 45 => Self::CheckMenuItem,
            10 | 57 => Self::ColumnHeader,
            11 => Self::ComboBox,
            9 | 16 | 19 | 22 => Self::Dialog,
            60 | 61 | 79 => Self::Field,
            39 | 99 => Self::Group,
            83 => Self::Heading,
            48 | 50 => Self::Ignored,
            26 | 27 => Self::Image,
            29 | 54 | 81 | 116 => Self::Label,
            88 => Self::Link,
            31 | 98 => Self::List,
            32 => Self::ListItem,
            33 | 41 => Self::Menu,
            35 | 59 => Self::MenuItem,
            42 | 103 => Self::Meter,
            101 | 102 => Self::Notice,
            73 => Self::Paragraph,
            40 => Self::Password,
            44 => Self::Radio,
            90 => Self::Row,
            49 => Self::ScrollPane,
            51 => Self::Slider,
            52 => Self::SpinButton,
            37 => Self::Tab,
            55 | 65 | 66 => Self::Table,
            62 => Self::Toggle,
            64 => Self::Tooltip,
            68 => Self::Viewport,
            23 | 69 => Self::Window,
            _ => Self::Other,
        }
    }

    pub fn takes_text(self) -> bool {
        matches!(self, Self::Field | Self::Password | Self::SpinButton)
    }

    pub fn has_amount(self) -> bool {
        matches!(self, Self::Slider | Self::Meter)
    }

    pub fn is_pressed(self) -> bool {
        matches!(self, Self::Button | Self::Checkbox | Self::Link | Self::Radio | Self::Toggle)
    }

    pub fn scrolls(self) -> bool {
        matches!(self, Self::ScrollPane | Self::Table)
    }

    pub fn is_in_menus(self) -> bool {
        matches!(self, Self::Menu | Self::MenuItem | Self::CheckMenuItem)
    }
}
