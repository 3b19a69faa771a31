//! What a check of a task's logic found. A stored format: add to it, and rename nothing.

use elenchos_base::{Code, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LogicFinding {
    /// From the project's root.
    pub file: String,
    /// CONSISTENT, WARNING, UNDERDETERMINED or CONFLICT.
    pub status: String,
    /// The statements that clash, or else what is open.
    pub details: String,
}

impl LogicFinding {
    /// What ends a run before any work is done.
    pub fn impossibility(&self) -> Option<Problem> {
        let message = format!("{} contradicts itself, so no code could satisfy the task\n{}", self.file, self.details);
        (self.status == "CONFLICT")
            .then(|| Problem::new(Code::LogicConflict, message, "change one of those statements"))
    }

    /// What denies VERIFIED to a run whose criteria all passed. No repair could do better than that.
    pub fn denial(&self) -> Option<Problem> {
        let message = format!(
            "every criterion passed, and with those results {} is {}\n{}",
            self.file, self.status, self.details
        );
        let hint = "add the criteria or facts that the logic asks for, or correct it";
        (self.status != "CONSISTENT").then(|| Problem::new(Code::LogicDenied, message, hint))
    }
}
