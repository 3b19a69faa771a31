//! Errors meant for the user: what is wrong, where, and what to do next.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Code;

/// A position in a user's file. Lines and columns count from 1; 0 means unknown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl Place {
    /// A whole file.
    pub fn file(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), line: 0, column: 0 }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        [self.line, self.column].iter().take_while(|number| **number > 0).try_for_each(|number| write!(f, ":{number}"))
    }
}

/// Something that the user has to fix before there can be a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// A stable name in upper snake case, which scripts may match on.
    #[schemars(with = "String")]
    pub code: Code,
    pub message: String,
    pub hint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Box<Place>>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), place: None }
    }

    /// For a command that ends with one problem, where reading a test found several.
    pub fn first_of(problems: Vec<Self>) -> Self {
        let others = problems.len().saturating_sub(1);
        let mut first =
            problems.into_iter().next().unwrap_or_else(|| Self::new(Code::Internal, "the task cannot be read", ""));
        if others > 0 {
            first.hint += &format!("; `elenchos lint` shows {others} more");
        }
        first
    }

    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }
}
