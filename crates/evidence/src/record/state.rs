//! The states of a run, and the only moves between them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RunState {
    Created,
    Implementing,
    StartingApp,
    Verifying,
    Repairing,
    Verified,
    /// `check` found nothing broken.
    Checked,
    Failed,
    Error,
}

impl RunState {
    pub fn successors(self) -> &'static [Self] {
        match self {
            Self::Created => &[Self::Implementing, Self::StartingApp, Self::Error],
            Self::Implementing => &[Self::StartingApp, Self::Error],
            Self::Repairing => &[Self::StartingApp, Self::Failed, Self::Error],
            Self::StartingApp => &[Self::Verifying, Self::Repairing, Self::Error],
            Self::Verifying => &[Self::Verified, Self::Checked, Self::Failed, Self::Repairing, Self::Error],
            Self::Verified | Self::Checked | Self::Failed | Self::Error => &[],
        }
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Verified | Self::Checked)
    }

    pub fn is_final(self) -> bool {
        self.successors().is_empty()
    }
}

impl fmt::Display for RunState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Created => "CREATED",
            Self::Implementing => "IMPLEMENTING",
            Self::StartingApp => "STARTING_APP",
            Self::Verifying => "VERIFYING",
            Self::Repairing => "REPAIRING",
            Self::Verified => "VERIFIED",
            Self::Checked => "CHECKED",
            Self::Failed => "FAILED",
            Self::Error => "ERROR",
        })
    }
}
