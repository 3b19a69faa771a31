//! Finds and runs Kane CLI, and reads its streams.
//!
//! Internal to Elenchos: this API may change in any release.

pub mod assurance;
mod classify;
mod generate;
mod output;
mod program;
mod readiness;
mod stream;

pub use classify::{Finding, classify};
pub use generate::{Generated, Generation};
pub use output::is_output;
pub use program::{INSTALL_HINT, Kane, Source};
pub use readiness::{Balance, Identity, Readiness, SetupStatus};
pub use stream::{StepReport, Transcript};
