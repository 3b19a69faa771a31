//! Whether a check claims that something is there, or that something is not. This is decided here and nowhere else.

use super::{Check, Comparison, EffectCheck, FileTest, JsonTest, Operator, OutputTest, PageCheck, Presence, Quantity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Polarity {
    /// Seeing one thing proves it.
    Presence,
    /// It says "not" or "no".
    Denial,
    /// It denies nothing, but an empty source would satisfy it: `is 0`, `is less than 3`.
    Emptiness,
    /// It is about all that there is: `has 3 items`, `every row`.
    Census,
}

impl Polarity {
    /// Whether something that was not seen could make the check false.
    pub fn rests_on_absence(self) -> bool {
        self != Self::Presence
    }

    fn of(is_affirmed: bool) -> Self {
        if is_affirmed { Self::Presence } else { Self::Denial }
    }
}

impl Presence {
    pub fn polarity(self) -> Polarity {
        match self {
            Self::Visible | Self::StillVisible => Polarity::Presence,
            Self::NotVisible | Self::NoLongerVisible => Polarity::Denial,
        }
    }
}

impl Comparison {
    pub fn polarity(&self) -> Polarity {
        use Operator::*;
        match self.operator {
            Differs | Lacks | Mismatches => Polarity::Denial,
            Contains | StartsWith | EndsWith | Matches => Polarity::Presence,
            Equals | Greater | Less | AtLeast | AtMost if self.holds("") || self.holds("0") => Polarity::Emptiness,
            Equals | Greater | Less | AtLeast | AtMost => Polarity::Presence,
        }
    }

    /// As the comparison of a number of things.
    fn polarity_of_count(&self) -> Polarity {
        match self.polarity() {
            Polarity::Presence if !matches!(self.operator, Operator::Greater | Operator::AtLeast) => Polarity::Census,
            other => other,
        }
    }
}

impl PageCheck {
    pub fn polarity(&self) -> Polarity {
        match self {
            Self::Text { presence, .. } | Self::Element { presence, .. } => presence.polarity(),
            Self::State { holds, .. } | Self::Exists { exists: holds, .. } => Polarity::of(*holds),
            Self::Compare { quantity: Quantity::Count(_) | Quantity::Things { .. }, comparison } => {
                comparison.polarity_of_count()
            }
            Self::Compare { comparison, .. } => comparison.polarity(),
            Self::Every { .. } | Self::Sorted { .. } => Polarity::Census,
            Self::Looks { holds, .. } | Self::ScrollsSideways(holds) => Polarity::of(*holds),
            Self::Calculated { operator, .. } => Polarity::of(*operator != Operator::Differs),
            Self::NoConsoleErrors | Self::NoFailedRequests | Self::Uncovered(_) | Self::NoBrokenImages => {
                Polarity::Denial
            }
            Self::Qualified(_, check) => check.polarity(),
            Self::Order { .. }
            | Self::Position { .. }
            | Self::LooksLike { .. }
            | Self::Loaded
            | Self::Named(_)
            | Self::Background(_)
            | Self::Request { .. }
            | Self::Downloaded { .. } => Polarity::Presence,
        }
    }
}

impl EffectCheck {
    pub fn polarity(&self) -> Polarity {
        match self {
            Self::File { test: FileTest::Exists(holds) | FileTest::Changed(holds), .. } => Polarity::of(*holds),
            Self::QueryRows(_, comparison) | Self::Output(_, OutputTest::Lines(comparison)) => {
                comparison.polarity_of_count()
            }
            _ => self.comparison().map_or(Polarity::Census, Comparison::polarity),
        }
    }
}

impl Check {
    pub fn polarity(&self) -> Polarity {
        match self {
            Self::Page(check) => check.polarity(),
            Self::Value { comparison, .. } => comparison.polarity(),
            Self::Json { test: JsonTest::Exists(holds) | JsonTest::Null(holds) | JsonTest::Empty(holds), .. } => {
                Polarity::of(*holds)
            }
            Self::Json { test: JsonTest::Length(comparison), .. } => comparison.polarity_of_count(),
            Self::Json { test: JsonTest::Type(_), .. } => Polarity::Presence,
            Self::Effect(check) => check.polarity(),
        }
    }
}
