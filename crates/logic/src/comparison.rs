//! A whole number compared with a constant.

use std::fmt;

/// The most digits of a constant. Its neighbours then fit an `i64` too.
pub const MOST_DIGITS: usize = 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString, strum::Display)]
pub enum Operator {
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = "=")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = ">")]
    Greater,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Comparison {
    pub operator: Operator,
    pub constant: i64,
}

impl Comparison {
    /// The comparison that holds just when this one has the given value.
    pub fn being(self, is_true: bool) -> Self {
        let opposite = match self.operator {
            Operator::Less => Operator::AtLeast,
            Operator::AtMost => Operator::Greater,
            Operator::Equal => Operator::Unequal,
            Operator::Unequal => Operator::Equal,
            Operator::AtLeast => Operator::Less,
            Operator::Greater => Operator::AtMost,
        };
        if is_true { self } else { Self { operator: opposite, ..self } }
    }

    fn holds_for(self, number: i64) -> bool {
        match self.operator {
            Operator::Less => number < self.constant,
            Operator::AtMost => number <= self.constant,
            Operator::Equal => number == self.constant,
            Operator::Unequal => number != self.constant,
            Operator::AtLeast => number >= self.constant,
            Operator::Greater => number > self.constant,
        }
    }
}

/// Which whole numbers satisfy some comparisons.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Solutions {
    None,
    One(i64),
    Several,
}

pub fn solutions(comparisons: &[Comparison]) -> Solutions {
    // A comparison changes its value only at its constant, and two numbers on each side show a range to be wide.
    let near = comparisons.iter().flat_map(|it| it.constant - 2..=it.constant + 2);
    let mut fitting = near.filter(|number| comparisons.iter().all(|it| it.holds_for(*number)));
    match fitting.next() {
        None => Solutions::None,
        Some(first) if fitting.all(|other| other == first) => Solutions::One(first),
        Some(_) => Solutions::Several,
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.operator, self.constant)
    }
}
