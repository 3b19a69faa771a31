//! Why an application is not there to be tested.

use std::io;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_host::ports::Owner;
use elenchos_host::{LaunchError, Outcome};

/// Each `log` is the redacted end of what the application printed.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{who} cannot be started: {cause}")]
    Launch { who: String, cause: LaunchError },
    #[error("port {port} is in use by {owner}, which Elenchos did not start")]
    PortInUse { port: u16, owner: Owner },
    #[error("the test or its page went to port {port}, which is in use by {owner} and not by the application")]
    Stranger { port: u16, owner: Owner },
    #[error("port {port} is in use by the application of another open session")]
    HeldBySession { port: u16 },
    #[error("no port can be reserved: {0}")]
    NoPort(io::Error),
    #[error("{who} {outcome} before {url} answered{}", quote(log))]
    Exited { who: String, url: String, outcome: Outcome, log: String },
    #[error("{url} did not answer within {waited:?} ({cause}){}", quote(log))]
    NotReady { url: String, waited: Duration, cause: String, log: String },
    #[error("{url} does not answer: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("Elenchos cannot restart an application that it did not start")]
    NotOurs,
    #[error("the application's log cannot be written: {0}")]
    Log(io::Error),
    #[error("{}", .0.message)]
    Display(Problem),
    #[error("interrupted")]
    Cancelled,
}

fn quote(log: &str) -> String {
    let lines: String = log.lines().flat_map(|line| ["\n  | ", line]).collect();
    if lines.is_empty() { lines } else { format!("; its log ends:{lines}") }
}

impl From<StartError> for Problem {
    fn from(error: StartError) -> Self {
        let (code, hint) = match &error {
            StartError::Launch { cause: LaunchError::Isolation(_) | LaunchError::Guard(_), .. } => {
                (Code::IsolationUnavailable, "check `isolation` in the settings")
            }
            StartError::Launch { .. } => {
                (Code::AppStartFailed, "install the program, or correct the start command; it is run without a shell")
            }
            StartError::PortInUse { .. } => (
                Code::PortInUse,
                "stop that process, or write {{port}} in `start` and `url` to get a free port; for a container's port, set `external`",
            ),
            StartError::Stranger { .. } => (
                Code::PortInUse,
                "correct the address, or list that server in `application.services` with \"external\": true",
            ),
            StartError::HeldBySession { .. } => (
                Code::PortInUse,
                "finalize that session first, or write {{port}} in `start` and `url` to get a free port",
            ),
            StartError::Display(problem) => return problem.clone(),
            StartError::NoPort(_) => (Code::System, "close some programs, and try again"),
            StartError::Exited { .. } => (Code::AppExited, "run the start command yourself to see why it ends"),
            StartError::NotReady { .. } => (
                Code::AppNotReady,
                "check that the URL is the one that the application serves, or raise `application.readinessTimeoutMs`",
            ),
            StartError::Unreachable { .. } => {
                (Code::AppUnreachable, "start the application first, or give Elenchos its start command")
            }
            StartError::NotOurs => (Code::AppStartFailed, "give Elenchos the application's start command"),
            StartError::Log(_) => (Code::StorageFailed, "check the free space and the permissions of `.elenchos`"),
            StartError::Cancelled => (Code::Interrupted, "run the command again"),
        };
        Self::new(code, error.to_string(), hint)
    }
}
