//! A model drafts, Elenchos checks, and the model tries again: whole tests, and readings of single clauses.
//!
//! What a model writes is data. Nothing here reaches a verdict. Internal to Elenchos: this API may change in any release.

mod answer;
mod authoring;
mod dialogue;
mod draft;
mod prompt;
mod request;
mod resolve;
mod surroundings;
mod write;

pub use authoring::{Authoring, configured_model};
pub use dialogue::{Dialogue, MOST_ANSWERS};
pub use draft::{read_alone, save_test};
pub use prompt::GUIDE;
use request::Request;
pub use resolve::{Resolution, Unresolved};
pub use write::{Authored, TestOrder, WrittenTest, named_test, new_test_path, output_path};
