//! Tasks, test files and the step language.
//!
//! Internal to Elenchos: this API may change in any release.

mod batch;
mod browser;
mod discover;
mod grammar;
mod load;
mod lock;
pub mod matching;
pub mod placeholders;
mod review;
mod seal;
pub mod sentence;
mod task;
mod test_file;
mod variables;

pub use batch::{BatchEntry, read_batch};
pub use browser::{BrowserSettings, Device, HttpCredentials, Locale, Permission, TimeZone};
pub use discover::{DESIGN_FOLDER, FoundTasks, TEST_SUFFIX, find_tasks, find_tests, is_of_a_contract, is_test};
pub use grammar::Phrases;
pub use load::{DEFAULT_WAIT, LoadOptions, PHRASES_SUFFIX, VariableSources};
pub use lock::{Lock, Pin};
pub use seal::Contract;
pub use task::{Criterion, Task, task_schema};
pub use test_file::{Clause, Meaning, Source, Step, TestFile, TestSettings, TestTarget, Viewport};
pub use variables::{Variable, Variables, expand_variables};
