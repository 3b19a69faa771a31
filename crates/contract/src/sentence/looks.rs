//! Claims about how things are drawn.

use std::fmt::{Display, Formatter, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// With no part, that of the text, or of the box round a text that has no colour itself.
    Colour(Hue, Option<Painted>),
    Bold,
    Italic,
    Underlined,
    StruckThrough,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Hue {
    Red,
    Orange,
    Yellow,
    Green,
    Teal,
    Blue,
    Purple,
    Pink,
    Brown,
    Black,
    Grey,
    White,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Painted {
    Text,
    Background,
    Border,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Above,
    Below,
    #[strum(to_string = "to the left of")]
    Left,
    #[strum(to_string = "to the right of")]
    Right,
}

/// What follows "is", or for a part "has".
impl Display for Look {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Colour(hue, None) => hue.fmt(f),
            Self::Colour(hue, Some(Painted::Text)) => write!(f, "{hue} text"),
            Self::Colour(hue, Some(part)) => write!(f, "{} {hue} {part}", if *hue == Hue::Orange { "an" } else { "a" }),
            Self::Bold => f.write_str("bold"),
            Self::Italic => f.write_str("italic"),
            Self::Underlined => f.write_str("underlined"),
            Self::StruckThrough => f.write_str("struck through"),
        }
    }
}
