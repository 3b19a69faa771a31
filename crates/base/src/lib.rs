//! What every other crate builds on: errors for the user, text, JSON, digests and paths.
//!
//! Internal to Elenchos: this API may change in any release.

mod code;
mod digest;
pub mod env_file;
mod json;
pub mod paths;
mod problem;
pub mod schema;
pub mod text;
mod truth;

pub use code::Code;
pub use digest::{sha256_hex, sha256_of_file};
pub use json::{JSON_SYNTAX, Json};
pub use problem::{Place, Problem};
pub use truth::Truth;
