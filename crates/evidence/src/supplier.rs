//! Who supplied each entry of a journal. Elenchos writes them all; this says on whose word it did so.

use serde::Serialize;

use crate::{Authority, Entry, Event, RunEvent, SessionEvent};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Supplier {
    /// Elenchos saw it for itself.
    Elenchos,
    /// It comes from the user's contract or settings.
    User,
    /// The agent said it, or asked for it.
    Agent,
    /// Kane reported it, and Kane judges by a model.
    Kane,
}

impl Supplier {
    pub fn word(self) -> &'static str {
        match self {
            Self::Elenchos => "elenchos",
            Self::User => "user",
            Self::Agent => "agent",
            Self::Kane => "kane",
        }
    }
}

impl From<Authority> for Supplier {
    fn from(authority: Authority) -> Self {
        match authority {
            Authority::Invariant => Self::Elenchos,
            Authority::User => Self::User,
            Authority::Agent => Self::Agent,
        }
    }
}

/// One for each entry.
pub fn suppliers(entries: &[Entry]) -> Vec<Supplier> {
    let (mut of_contract, mut is_kane) = (Supplier::User, false);
    let supplier = |entry: &Entry| match &entry.event {
        Event::Session(event) => match event {
            SessionEvent::CriterionStarted { authority, .. } => {
                of_contract = (*authority).into();
                of_contract
            }
            SessionEvent::CriterionEnded => std::mem::replace(&mut of_contract, Supplier::User),
            SessionEvent::TaskRead { authority, .. } => (*authority).into(),
            SessionEvent::Launched { configured: true, .. } | SessionEvent::ContractRun { .. } => Supplier::User,
            SessionEvent::ScopeGranted { .. }
            | SessionEvent::Launched { .. }
            | SessionEvent::Acted { .. }
            | SessionEvent::Waited { .. }
            | SessionEvent::Checked { .. }
            | SessionEvent::Refused { .. } => Supplier::Agent,
            SessionEvent::Observed { .. }
            | SessionEvent::Noticed { .. }
            | SessionEvent::InvariantBroken { .. }
            | SessionEvent::Doubted { .. }
            | SessionEvent::FilesChanged
            | SessionEvent::EndpointMoved { .. }
            | SessionEvent::Ended { .. } => Supplier::Elenchos,
        },
        Event::Run(RunEvent::AgentActed { .. } | RunEvent::AgentRan { .. }) => Supplier::Agent,
        Event::Run(RunEvent::ContractSealed { .. } | RunEvent::SetupStarted { .. }) => Supplier::User,
        Event::VerificationStarted { verifier, .. } => {
            is_kane = verifier == "kane";
            of_contract
        }
        Event::KaneAtStep { .. } | Event::KaneReported { .. } => Supplier::Kane,
        Event::Performed { .. } if is_kane => Supplier::Kane,
        Event::StepStarted { .. } | Event::Performed { .. } => of_contract,
        _ => Supplier::Elenchos,
    };
    entries.iter().map(supplier).collect()
}
