//! Runs a contract against an application.
//!
//! Internal to Elenchos: this API may change in any release.

mod application;
mod bounds;
mod browsers;
mod builtin;
mod job;
mod kane;
pub mod live;
mod needs;
mod plan;
mod rerun;
mod secrets;
mod selection;
mod session;
mod stage;
mod suite;
mod test_run;

pub use application::{Application, ApplicationSpec, StartError, Visibility};
pub use bounds::Bounds;
pub use browsers::CdpEndpoint;
pub use builtin::{Builtin, BuiltinOptions};
pub use job::{Job, TestInput, Verifier};
pub use kane::{KaneVerifier, find_kane};
pub use needs::Needs;
pub use rerun::{Echoes, Reaction, Rerun};
pub use secrets::{Origin, Secret, redactor_for, secrets_in, secrets_of};
pub use selection::Selection;
pub use stage::{Rehearsal, Stage};
pub use suite::{Suite, SuiteResult, Warmth};
