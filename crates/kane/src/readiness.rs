//! Whether Kane is signed in and has credits, from the text of `whoami` and `balance`.

use std::time::Duration;

use elenchos_base::text::without_escapes;
use elenchos_base::{Code, Problem};
use elenchos_host::Outcome;
use serde::Serialize;

use crate::Kane;

const LIMIT: Duration = Duration::from_secs(30);
const SIGNED_OUT: [&str; 5] = ["not logged in", "not signed in", "not authenticated", "logged out", "expired"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupStatus {
    Ready,
    NeedsSetup,
    /// Kane gave no answer that could be read.
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Identity {
    pub status: SetupStatus,
    pub authenticated: bool,
    pub profile: Option<String>,
    pub environment: Option<String>,
    pub method: Option<String>,
    pub expires: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Balance {
    pub status: SetupStatus,
    pub available: Option<f64>,
    pub total: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Readiness {
    pub identity: Identity,
    pub balance: Balance,
}

impl Kane {
    pub async fn readiness(&self) -> Readiness {
        let (whoami, balance) = tokio::join!(self.ask("whoami"), self.ask("balance"));
        Readiness { identity: identity(whoami.0, &whoami.1), balance: self::balance(balance.0, &balance.1) }
    }

    async fn ask(&self, question: &str) -> (Outcome, String) {
        match self.run(self.command([question]).env("NO_COLOR", "1").timeout(LIMIT)).await {
            Ok(finished) => (finished.outcome, format!("{}\n{}", finished.stdout.text(), finished.stderr.text())),
            Err(_) => (Outcome::Lost, String::new()),
        }
    }
}

impl Readiness {
    pub fn is_ready(&self) -> bool {
        self.identity.authenticated && self.balance.status != SetupStatus::NeedsSetup
    }

    /// What is certain to stop a run. An answer that cannot be read is left for the run itself to settle.
    pub fn obstacle(&self) -> Option<Problem> {
        if self.identity.status == SetupStatus::NeedsSetup {
            return Some(Problem::new(Code::KaneNotReady, "Kane is not signed in", "run `kane-cli login`"));
        }
        (self.balance.status == SetupStatus::NeedsSetup)
            .then(|| Problem::new(Code::KaneNotReady, "Kane has no credits left", "add credits to your Kane account"))
    }
}

fn identity(outcome: Outcome, text: &str) -> Identity {
    let (profile, lower) = (field(text, "profile"), text.to_lowercase());
    // An expired token is renewed by Kane itself, and then it exits with 0.
    let says_signed_out =
        SIGNED_OUT.iter().any(|words| lower.contains(words) && (*words != "expired" || !outcome.is_success()));
    let status = match outcome {
        Outcome::Exited(0..=2) if says_signed_out => SetupStatus::NeedsSetup,
        Outcome::Exited(0) if profile.is_some() => SetupStatus::Ready,
        _ => SetupStatus::Unknown,
    };
    Identity {
        status,
        authenticated: status == SetupStatus::Ready,
        profile,
        environment: field(text, "environment"),
        method: field(text, "method").or_else(|| field(text, "login method")),
        expires: field(text, "expires"),
    }
}

fn balance(outcome: Outcome, text: &str) -> Balance {
    let number = |label| {
        let number: f64 = field(text, label)?.split_whitespace().next()?.replace(',', "").parse().ok()?;
        (outcome.is_success() && number.is_finite()).then_some(number)
    };
    let available = number("available credits");
    let status = available
        .map_or(SetupStatus::Unknown, |left| if left > 0.0 { SetupStatus::Ready } else { SetupStatus::NeedsSetup });
    Balance { status, available, total: number("total credits") }
}

/// The value on a line such as `│ Profile:  default │`.
fn field(text: &str, label: &str) -> Option<String> {
    without_escapes(text).lines().find_map(|line| {
        let line = line.trim_start_matches(|it: char| !it.is_alphanumeric());
        let (name, rest) = line.split_at_checked(label.len())?;
        let value = rest.strip_prefix([':', ' ', '\t'])?.trim_matches([':', ' ', '\t', '│', '|']);
        (name.eq_ignore_ascii_case(label) && !value.is_empty()).then(|| value.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_answer_counts_for_or_against() {
        let card = "│ \u{1b}[1mProfile\u{1b}[0m  work │\n│ Environment: prod │";
        let found = identity(Outcome::Exited(0), card);
        assert_eq!((found.authenticated, found.profile.as_deref()), (true, Some("work")));
        assert_eq!(identity(Outcome::Exited(1), "Profile work\nToken expired").status, SetupStatus::NeedsSetup);
        assert_eq!(identity(Outcome::Exited(3), card).status, SetupStatus::Unknown);

        let credits = |text| balance(Outcome::Exited(0), text);
        assert_eq!(credits("Update available: 2.0\nAvailable credits: 1,200.5").available, Some(1200.5));
        assert_eq!(credits("Available credits: -3").status, SetupStatus::NeedsSetup);
        assert_eq!(credits("Available credits: soon").status, SetupStatus::Unknown);
    }
}
