//! Where on a screenshot a sentence's target is. A stored format: add to it, and rename nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// It illustrates a result, and never decides one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// Indexes from 0 into the test's plan.
    pub step: usize,
    pub sentence: usize,
    #[serde(flatten)]
    pub spot: Spot,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Spot {
    pub found: Located,
    /// The parts of the picture that show what was found. None if it was scrolled out of the picture.
    pub areas: Vec<Area>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Located {
    Target,
    /// Only the part of the page in which the target was sought.
    Scope,
    Nothing,
}

/// In pixels of the picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}
