//! `run.json`, the summary of a run. A stored format: add to it, and rename nothing.

mod abandoned;
mod attempt;
mod id;
mod isolation;
mod open_run;
mod proof;
mod schema;
mod shard;
mod signing;
mod state;
mod store;
mod unversioned;
mod usage;

use std::path::PathBuf;

pub(crate) use abandoned::has_owner;
pub use attempt::{ApplicationRecord, Attempt, ServiceRecord, Verification};
use elenchos_base::{Code, Problem};
use elenchos_contract::Task;
pub use id::RunId;
pub use isolation::IsolationRecord;
use jiff::Timestamp;
pub use open_run::OpenRun;
pub use proof::{Baseline, BaselineCriterion, Hunk, HunkResult, Proof};
use schema::Time;
pub use schema::record_schema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use shard::{Shard, ShardRecord};
pub use signing::Companion;
pub use state::RunState;
pub(crate) use store::{LOCK_FILE, RECORD_FILE, read as read_record};
pub use store::{RunStore, storage_problem};
pub use usage::{AgentTotal, Usage};

use crate::{LogicFinding, SessionJudgement};

const FORMAT_VERSION: u32 = 1;

/// To the millisecond, since some readers of ISO 8601 refuse more digits.
pub fn record_time() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}

/// The command that made a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    Run,
    Verify,
    Test,
    /// An agent drove it, over MCP.
    Session,
    Check,
}

impl RunKind {
    /// As it is typed.
    pub fn command(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Verify => "verify",
            Self::Test => "test",
            Self::Session => "mcp",
            Self::Check => "check",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunRecord {
    pub format_version: u32,
    pub id: RunId,
    pub kind: RunKind,
    pub status: RunState,
    /// Of a session that has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionJudgement>,
    pub task_id: Option<String>,
    pub task: Option<Task>,
    /// The agent's provider.
    pub agent: Option<String>,
    /// The entry of `agents` that `--agent` chose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_total: Option<AgentTotal>,
    /// The run whose work this one went on from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continued_from: Option<RunId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardRecord>,
    #[schemars(with = "Time")]
    pub started_at: Timestamp,
    #[schemars(with = "Option<Time>")]
    pub completed_at: Option<Timestamp>,
    pub config_path: PathBuf,
    /// The folder that holds this record.
    pub directory: PathBuf,
    #[serde(default)]
    pub isolation: IsolationRecord,
    #[serde(flatten)]
    pub contract: Option<ContractRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<Repository>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementation: Option<AgentWork>,
    /// The snapshot after the agent's first work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementation_ref: Option<Revision>,
    pub attempts: Vec<Attempt>,
    pub repairs: Vec<Repair>,
    /// The last snapshot, whatever the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<SnapshotRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified_revision: Option<Revision>,
    pub verified_tree: Option<String>,
    /// The commit that was checked out while a shard of tests, or tests with `@verifies`, ran with no task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace_evidence: Option<WorkspaceEvidence>,
    /// The last check of the task's logic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logic: Option<LogicFinding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    pub warnings: Vec<String>,
    /// The first source files that git ignores, and that were therefore not verified or delivered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_sources: Vec<String>,
    #[serde(flatten)]
    pub error: Option<RunError>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleanup_error: Option<String>,
    pub events: Vec<Transition>,
    /// The hash of the journal's last entry when this was written.
    pub journal_head: String,
}

impl RunRecord {
    /// Whether it passed on a contract that the user has not approved.
    pub fn is_unattested(&self) -> bool {
        self.error.as_ref().is_some_and(|error| error.code == Code::Unattested)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContractRecord {
    /// The test file.
    pub verification_contract: PathBuf,
    /// Of the test file's bytes.
    pub verification_contract_hash: String,
    pub task_hash: String,
    /// Of the task, the test and all that it imports.
    pub contract_digest: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunError {
    #[serde(rename = "error")]
    pub message: String,
    #[serde(rename = "errorCode")]
    #[schemars(with = "String")]
    pub code: Code,
    #[serde(rename = "errorHint")]
    pub hint: String,
}

impl From<Problem> for RunError {
    fn from(problem: Problem) -> Self {
        let place = problem.place.map(|place| format!("{place}: ")).unwrap_or_default();
        Self { message: place + &problem.message, code: problem.code, hint: problem.hint }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Transition {
    #[schemars(with = "Time")]
    pub at: Timestamp,
    pub from: RunState,
    pub to: RunState,
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repository {
    pub kind: WorkspaceKind,
    pub workspace: PathBuf,
    pub baseline: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleaned_up: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WorkspaceKind {
    GitWorktree,
    Current,
}

/// Some files, described by how they differ from the commit that the run began on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub root: PathBuf,
    /// Missing in a repository with no commit.
    pub head: Option<String>,
    /// The tree of `head`.
    pub tree_hash: Option<String>,
    pub dirty: bool,
    pub changed_files: Vec<String>,
    pub diff_hash: String,
    /// A commit of the files themselves, and its tree.
    pub commit: String,
    pub tree: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotRecord {
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: String,
    pub tree: String,
    pub changed_files: Vec<String>,
}

/// One call of the agent. What it printed is context only.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentWork {
    #[schemars(with = "Time")]
    pub at: Timestamp,
    pub provider: String,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    #[serde(default)]
    pub usage: Usage,
    /// The agent's own name for the conversation.
    pub session_id: Option<String>,
    /// Whether it went on with the conversation of the call before.
    #[serde(default)]
    pub resumed: bool,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    /// The number of the attempt whose failure it answers.
    pub attempt: u32,
    #[serde(flatten)]
    pub work: AgentWork,
    pub implementation_ref: Option<Revision>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceEvidence {
    pub directory: PathBuf,
    pub patch_path: PathBuf,
    pub manifest_path: PathBuf,
}
