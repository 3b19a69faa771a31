//! The three answers that a comparison can have.

/// Only `True` passes, and denying what is not known gives what is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    /// With the reason, which follows the value in a message.
    Unknown(&'static str),
}

impl Truth {
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::True, _) | (_, Self::False) => self,
            _ => other,
        }
    }

    pub fn and(self, other: Self) -> Self {
        !(!self).or(!other)
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            Self::Unknown(_) => self,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}
