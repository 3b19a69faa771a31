//! Exit codes, which scripts rely on.

use std::process::ExitCode;

use elenchos_evidence::{RunRecord, RunState, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Verified, passed, or done.
    Success = 0,
    /// The product is not as its contract says.
    Failed = 1,
    /// Bad usage, missing set-up, or no way to tell.
    NoResult = 2,
    /// The logic checker reached a limit, or an assurance command paused.
    Unfinished = 3,
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Success,
            Status::Fail => Self::Failed,
            Status::Inconclusive | Status::VerifierError => Self::NoResult,
        }
    }
}

impl From<RunState> for Exit {
    fn from(state: RunState) -> Self {
        match state {
            RunState::Verified | RunState::Checked => Self::Success,
            RunState::Failed => Self::Failed,
            _ => Self::NoResult,
        }
    }
}

impl From<&RunRecord> for Exit {
    fn from(record: &RunRecord) -> Self {
        if record.cancelled { Self::Interrupted } else { record.status.into() }
    }
}

/// The logic checker has a table of its own.
impl From<elenchos_logic::Status> for Exit {
    fn from(status: elenchos_logic::Status) -> Self {
        match status.exit_code() {
            0 => Self::Success,
            1 => Self::Failed,
            _ => Self::NoResult,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
