//! The hash-chained journal, redaction, run records, the judge, and the signing, packing and auditing of runs.
//!
//! Nothing here knows where an observation came from. Internal to Elenchos: this API may change in any release.

mod attest;
mod audit;
mod event;
mod gates;
mod journal;
mod judge;
mod kane;
mod logic;
mod mark;
mod merge;
mod pack;
mod pages;
mod record;
mod redact;
mod run_event;
mod screenshot;
mod session;
mod supplier;
mod trace;

pub use attest::{FileDigest, PublicKey, signing_key_file};
pub use audit::{Audit, AuditCheck, Standing, Trust};
pub use event::{
    Artifact, ArtifactKind, CriterionPlan, Event, Happening, Outcome, SentenceKind, SentencePlan, SentenceResult,
    StepPlan, TestPlan, Tier, made_up_remark,
};
pub use gates::{
    Counting, Defect, GateBaseline, GateItem, GateKind, GatePlan, Observation, TestEdit, Trial, TrialResult,
};
pub use journal::{Entry, JOURNAL_FILE, Journal, JournalError, Stamp, read_journal};
pub use judge::{
    CriterionStatus, CriterionVerdict, Failure, GateStatus, GateTally, GateVerdict, GatesVerdict, Judgement,
    RunVerdict, SentenceVerdict, Status, StepStatus, StepVerdict, Tally, TestVerdict, interrupted, judge, judge_run,
};
pub use kane::{EvidencePaths, HEALED, Invocation, KaneDetails, KaneReport, RawEvidence};
pub use logic::LogicFinding;
pub use mark::{Area, Located, Mark, Spot};
pub use merge::{Gap, gaps};
pub use pack::{Pack, PackError, write_pack};
pub use pages::{Coverage, FindingKind, PageComparison, PageFinding, Severity};
pub use record::{
    AgentTotal, AgentWork, ApplicationRecord, Attempt, Companion, ContractRecord, IsolationRecord, OpenRun, Repair,
    Repository, Revision, RunError, RunId, RunKind, RunRecord, RunState, RunStore, ServiceRecord, Shard, ShardRecord,
    SnapshotRecord, Transition, Usage, Verification, WorkspaceEvidence, WorkspaceKind, record_time, storage_problem,
};
pub use record::{Baseline, BaselineCriterion, Hunk, HunkResult, Proof, record_schema};
pub use redact::{REDACTED, Redactor, StreamRedactor, clip, spellings};
pub use run_event::RunEvent;
pub use screenshot::{ImageFormat, ImageHeader};
pub use session::{
    Authority, Ending, Finding, LinkedRun, SessionEvent, SessionJudgement, SessionVerdict, judge_criterion_run,
    judge_session,
};
pub use supplier::{Supplier, suppliers};
pub use trace::{Effects, Frame};
