//! Facts about a whole run, as opposed to one verification.

use std::path::PathBuf;

use elenchos_base::Problem;
use serde::{Deserialize, Serialize};

use crate::{
    Baseline, FileDigest, GatePlan, Hunk, LogicFinding, PageComparison, RunKind, RunState, ShardRecord, Trial,
    TrialResult, Usage,
};

/// A stored format: add to it, and rename nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum RunEvent {
    Started {
        id: String,
        kind: RunKind,
    },
    Sharded {
        shard: ShardRecord,
    },
    ContractSealed {
        task: String,
        title: String,
        digest: String,
    },
    StateChanged {
        from: RunState,
        to: RunState,
        detail: String,
    },
    WorkspaceReady {
        folder: PathBuf,
        commit: String,
        /// Ignored files and folders that were copied from the user's checkout.
        carried: Vec<PathBuf>,
    },
    /// The user's databases are being copied, so that the run need not use them.
    CopyingDatabases {
        names: Vec<String>,
    },
    /// From here to the next snapshot, the worktree holds work that is nowhere else.
    AgentStarted,
    /// What the agent is doing. Context only.
    AgentActed {
        text: String,
    },
    AgentRan {
        provider: String,
        exit_code: Option<i32>,
        duration_ms: u64,
        #[serde(default)]
        usage: Usage,
    },
    SnapshotTaken {
        commit: String,
        tree: String,
        files_changed: usize,
    },
    /// A command of `workspace.setup` or `workspace.prepare`.
    SetupStarted {
        command: String,
    },
    /// Names the files that are about to run.
    AttemptStarted {
        number: u32,
        tree: String,
    },
    /// Another run has the port, and this one waits for its turn.
    PortAwaited {
        port: u16,
    },
    ApplicationReady {
        pid: Option<u32>,
        url: Option<String>,
    },
    GatesPlanned {
        plan: GatePlan,
    },
    /// One of the project's own checks.
    CheckStarted {
        command: String,
        trial: Trial,
    },
    /// `item` is an index into the plan. The tests of gates have journals of their own.
    GateTried {
        item: usize,
        trial: Trial,
        found: TrialResult,
        /// An earlier run found it, on the same baseline and with the same settings.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        cached: bool,
    },
    ExploringStarted {
        trial: Trial,
    },
    /// The result of the gate for pages, which makes its own second tries.
    PagesCompared {
        comparison: PageComparison,
    },
    /// What was found when the application had stopped: the contract's digest and the tree, both taken again.
    AttemptEnded {
        number: u32,
        digest: String,
        tree: String,
        /// New files that the application wrote.
        effects: Vec<PathBuf>,
    },
    /// Once before any work, and once in each attempt with that attempt's results.
    LogicChecked {
        finding: LogicFinding,
    },
    /// The agent's change keeps the application from starting, and the agent will be told.
    StartFailed {
        number: u32,
        reason: String,
    },
    /// The last snapshot holds a secret of the user's, so it has failed this attempt without being run.
    SecretFound {
        number: u32,
        reason: String,
    },
    /// The last snapshot has the tree of an earlier attempt, so that attempt's failure stands for it.
    FailureRepeated {
        attempt: u32,
    },
    /// This and the next two are of `run --prove`, whose verifications have journals of their own.
    BaselineChecked {
        baseline: Baseline,
    },
    RevertsStarted {
        hunks: usize,
        budget_seconds: u64,
    },
    HunkReverted {
        hunk: Hunk,
    },
    /// Every file in the folders of the run, when it ended.
    ArtifactsListed {
        files: Vec<FileDigest>,
    },
    Warned {
        message: String,
    },
    /// An agent asked for the run, and the user has not approved its contract as it is.
    Unattested {
        reason: String,
    },
    /// The run can have no result.
    Halted {
        problem: Problem,
    },
}
