//! Runs a contract against an application.
//!
//! Internal to Elenchos: this API may change in any release.

mod application;
mod bounds;
mod browsers;
mod debugger;
mod environment;
mod explore;
mod health;
mod kane;
pub mod live;
mod needs;
mod obstacles;
mod options;
mod overlap;
mod plan;
mod rehearsal;
mod rerun;
mod schedule;
mod script;
mod secrets;
mod selection;
mod session;
mod suite;
mod test_input;
mod test_run;
mod verifier;

pub use application::{Application, StartError, Visibility};
pub use bounds::Bounds;
pub use browsers::CdpEndpoint;
pub use debugger::{Debugger, Question};
pub use elenchos_kane::{Generated as KaneDraft, is_output as is_verifier_output};
pub use elenchos_ui::Recording;
pub use environment::TestEnvironment;
pub use explore::{ChangedFile, Exploration, ExploreOptions, SAVED_TESTS};
pub use kane::{KaneAuthor, KaneStatus, find_kane};
pub use needs::Needs;
pub use obstacles::lint;
pub use options::TestOptions;
pub use plan::TestSet;
pub use rehearsal::{Progress, Rehearsal};
pub use rerun::{Echoes, Reaction, Rerun};
pub use script::test_text;
pub use secrets::{Origin, Secret, redactor_for, secrets_in, secrets_of};
pub use selection::Selection;
pub use suite::{Standby, Suite, SuiteResult};
pub use test_input::TestInput;
pub use verifier::Verifier;
