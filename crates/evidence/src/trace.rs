//! A test's way through the application, picture by picture. A stored format: add to it, and rename nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FileDigest, Spot};

/// Where a journal's folder holds the pictures of frames, each under its digest.
pub(crate) const PICTURES: &str = "pictures";

/// One action or check. It illustrates a result, and never decides one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Frame {
    /// The core sentence.
    pub text: String,
    /// The indexes of the step and the sentence in the test's plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<[usize; 2]>,
    pub picture: Option<FileDigest>,
    /// Whether the picture is from just before the action's input, and not from after it.
    pub is_before: bool,
    pub spot: Option<Spot>,
    /// What came of an action, until the next one.
    #[serde(flatten)]
    pub effects: Effects,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Effects {
    /// Lines that start with `+` or `-`, and the new address after `→`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// A line each: the method, the status or `-`, and the address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
}
