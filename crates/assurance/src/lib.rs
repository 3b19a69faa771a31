//! From a requirements document to use-cases, criteria, tests and proven coverage.
//!
//! The [`store`] is a chain of records, and the [`graph`] is what they add up to. Every command is handed a
//! [`CommandEnv`] and reports through its [`stream`].
//!
//! Internal to Elenchos: this API may change in any release.

mod command_env;
mod consult;
pub mod cover;
pub mod design;

pub mod engine;
pub mod evolve;
pub mod extract;
pub mod graph;
pub mod ingest;
pub mod questions;
pub mod reconcile;
pub mod review;
pub mod sources;
pub mod store;
pub mod stream;
pub mod sync;
pub mod upkeep;
pub mod view;

pub use command_env::{CommandEnv, Mode, Person};
