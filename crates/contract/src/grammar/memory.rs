//! What earlier clauses leave for "it", "that row" and the names of stored values to refer to.

use std::collections::BTreeSet;

use crate::sentence::{Quantity, Target};

/// The one thing that the previous clause was about.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum It {
    Seen(Target),
    /// Acted on. In `Click "Help" and verify it is visible`, "it" is something else.
    Used(Target),
    Value {
        name: String,
        quantity: Quantity,
    },
}

/// The last action, where it gives later words a meaning that they do not have by themselves.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum LastAction {
    /// Lasts only to the end of its sentence.
    Click,
    Call {
        method: String,
        url: String,
    },
    Command,
    Filling,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    pub last_action: Option<LastAction>,
    /// The address that was opened last, while nothing else has been done since.
    pub visited: Option<String>,
    pub stored: BTreeSet<String>,
    pub it: Option<It>,
    /// What was typed, for as long as nothing but submitting it has happened since.
    pub entered: Option<String>,
    /// The row, item or card that was named last.
    pub record: Option<Target>,
}

pub(super) static BLANK: Memory =
    Memory { last_action: None, visited: None, stored: BTreeSet::new(), it: None, entered: None, record: None };

impl Memory {
    pub(super) fn about(it: It) -> Self {
        Self { it: Some(it), ..Self::default() }
    }
}
