//! The task loop: workspace, agent, attempts and repair. It does not know which agent or verifier it holds.
//!
//! It needs tokio's multi-threaded runtime. Internal to Elenchos: this API may change in any release.

mod apply;
mod base;
pub mod batch;
mod check;
mod delivery;
mod gate;
mod leaks;
pub mod logic;
mod other_tests;
mod prompt;
mod prune;
mod recovery;
mod resume;
mod run;
mod seal;
mod sealed;
mod workspace;

pub use apply::{Applied, Undone, VerifiedChange, recover_apply};
pub use base::Base;
pub use check::Check;
pub use elenchos_project::Approval;
pub use gate::{Gate, Ruling, Stop};
pub use prune::{Pruning, Retention, Spared};
pub use recovery::{Recovery, recover, recover_quietly};
pub use resume::Precedents;
pub use run::{RunOptions, Watcher, saved_tests_of};
pub use sealed::{Sealed, VerifyOptions};
pub use workspace::git_problem;
