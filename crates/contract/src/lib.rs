//! Tasks, test files and the step language.
//!
//! Internal to Elenchos: this API may change in any release.

mod batch;
mod digest;
mod discover;
pub mod env_file;
mod grammar;
mod json;
mod load;
mod lock;
pub mod matching;
pub mod placeholders;
mod problem;
mod review;
pub mod schema;
mod seal;
pub mod sentence;
mod task;
mod test_file;
pub mod text;

pub use batch::{BatchEntry, read_batch};
pub use digest::{sha256_hex, sha256_of_file};
pub use discover::{DESIGN_FOLDER, FoundTasks, TEST_SUFFIX, find_tasks, find_tests, is_test};
pub use json::Json;
pub use load::{DEFAULT_WAIT, LoadOptions, VariableSources};
pub use lock::{Lock, Pin};
pub use problem::{Place, Problem};
pub use seal::Contract;
pub use task::{Criterion, Task, task_schema};
pub use test_file::{Clause, Meaning, Source, Step, TestFile, TestSettings, Variable, Variables, Viewport};
