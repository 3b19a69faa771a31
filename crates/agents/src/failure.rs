//! Why a call of an agent failed, by name.

use elenchos_base::{Code, Problem};
use elenchos_project::AgentSettings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FailureKind {
    NotInstalled,
    Authentication,
    RateLimit,
    TimedOut,
    OverBudget,
    Other,
}

const AUTHENTICATION: [&str; 12] = [
    "unauthorized",
    "unauthenticated",
    "authentication",
    "invalid api key",
    "invalid x-api-key",
    "incorrect api key",
    "api key not valid",
    "api key is missing",
    "not logged in",
    "/login",
    "auth method",
    "must specify the gemini api key",
];
const RATE_LIMIT: [&str; 7] =
    ["rate limit", "too many requests", "usage limit", "hit your limit", "quota", "resource exhausted", "ratelimit"];

impl FailureKind {
    pub(crate) fn of_status(status: Option<u64>) -> Option<Self> {
        match status? {
            401 | 403 => Some(Self::Authentication),
            429 => Some(Self::RateLimit),
            _ => None,
        }
    }

    /// Classifies an error message. It is not for a model's own words, which may well be about sign-in or limits.
    pub(crate) fn of_message(message: &str) -> Self {
        let message = message.to_lowercase().replace('_', " ");
        let words: Vec<&str> = message.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let statuses = words.windows(2).filter(|pair| matches!(pair[0], "status" | "code" | "error" | "http"));
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        match statuses.filter_map(|pair| Self::of_status(pair[1].parse().ok())).next() {
            Some(kind) => kind,
            None if mentions(&RATE_LIMIT) => Self::RateLimit,
            None if mentions(&AUTHENTICATION) => Self::Authentication,
            None => Self::Other,
        }
    }

    /// `ending` completes "the agent …", and `said` is its own account, already redacted.
    pub(crate) fn problem(self, agent: &AgentSettings, ending: &str, said: &str) -> Problem {
        let known = agent.known();
        let (code, what, hint) = match self {
            Self::NotInstalled => {
                let install = known.map_or("install it", |it| it.install);
                let hint = format!("{install}, or correct `agent.command` in the settings");
                (Code::AgentNotFound, "is not installed", hint)
            }
            Self::Authentication => {
                let hint = known.map_or("sign in to the agent, or check its key", |it| it.sign_in);
                (Code::AgentAuthFailed, "failed authentication", hint.into())
            }
            Self::RateLimit => {
                let hint = "wait, or check your plan's quota; `run --continue` resumes from the work so far";
                (Code::AgentRateLimited, "was rate limited", hint.into())
            }
            Self::OverBudget => {
                let hint = "raise `agent.maxCost`; `run --continue` resumes from the work so far";
                (Code::AgentCostExceeded, "has used up its budget", hint.into())
            }
            Self::TimedOut => (Code::AgentTimedOut, ending, "raise `agent.timeoutMs`, or split the task".into()),
            Self::Other => {
                let check = "run the agent yourself to check that it is set up; a run keeps its output in run.json";
                (Code::AgentFailed, ending, agent.outdated().unwrap_or_else(|| check.into()))
            }
        };
        let colon = if said.is_empty() { "" } else { ": " };
        Problem::new(code, format!("the agent {what}{colon}{said}"), hint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_a_status_only_where_it_is_called_one() {
        for (message, kind) in [
            ("unexpected status 401", FailureKind::Authentication),
            ("Not logged in · Please run /login", FailureKind::Authentication),
            ("{\"code\": 429}", FailureKind::RateLimit),
            ("RESOURCE_EXHAUSTED", FailureKind::RateLimit),
            ("at main (cli.js:401:429)", FailureKind::Other),
        ] {
            assert_eq!(FailureKind::of_message(message), kind, "{message}");
        }
    }
}
