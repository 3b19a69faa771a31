//! What happens in a session that an agent drives. These types are a stored format: add to them, and rename nothing.

mod judge;
#[cfg(test)]
mod tests;

use std::fmt;

use elenchos_base::Problem;
pub use judge::{Finding, SessionJudgement, SessionVerdict, judge_criterion_run, judge_session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Happening, Outcome, SentenceResult};

/// On whose word a check stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Authority {
    /// Elenchos's own: no crash and no hang.
    Invariant,
    /// A contract whose digest the user approved.
    User,
    /// Anything that the agent relayed.
    Agent,
}

impl fmt::Display for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Invariant => "invariant",
            Self::User => "user",
            Self::Agent => "agent",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum SessionEvent {
    ScopeGranted {
        paths: Vec<String>,
        endpoints: Vec<String>,
        capabilities: Vec<String>,
    },
    /// The task as it was read, at the start and again before each use.
    TaskRead {
        task: String,
        digest: String,
        authority: Authority,
    },
    Launched {
        /// Empty for a server that was running already.
        command: Vec<String>,
        url: Option<String>,
        pid: Option<u32>,
        /// Whether it is the application of the user's settings.
        configured: bool,
    },
    /// Anything but `Held` means that it was not executed.
    Acted {
        text: String,
        #[serde(rename = "performance")]
        result: SentenceResult,
    },
    Waited {
        text: String,
        #[serde(rename = "performance")]
        result: SentenceResult,
    },
    /// A sentence of the agent's own.
    Checked {
        text: String,
        #[serde(rename = "performance")]
        result: SentenceResult,
    },
    /// The verification between this and [`Self::CriterionEnded`] decides the criterion.
    CriterionStarted {
        id: String,
        authority: Authority,
    },
    CriterionEnded,
    Observed {
        what: String,
        /// The start and end of what was returned, as JSON.
        excerpt: String,
        /// Of all of it.
        sha256: String,
    },
    Noticed {
        happening: Happening,
    },
    /// A crash or a hang.
    InvariantBroken {
        outcome: Outcome,
    },
    /// What was seen may not have come from the target, or the target's end could not be seen.
    Doubted {
        reason: String,
    },
    /// The project's files have changed since a check did not hold.
    FilesChanged,
    /// A name no longer leads to the addresses that it had when scope was granted.
    EndpointMoved {
        host: String,
        before: Vec<String>,
        after: Vec<String>,
        repinned: bool,
    },
    Refused {
        tool: String,
        problem: Problem,
    },
    /// The whole approved contract was due. `Held` means that it was verified, in a run of its own.
    ContractRun {
        outcome: Outcome,
        run: Option<LinkedRun>,
    },
    Ended {
        how: Ending,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LinkedRun {
    pub id: String,
    /// The hash of its journal's last entry.
    pub sha256: String,
    /// The tree that it verified.
    pub tree: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Ending {
    Finalized,
    Disconnected,
}
