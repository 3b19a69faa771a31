//! Records as text for people and programs.
//!
//! Internal to Elenchos: this API may change in any release.

mod audit;
mod authoring;
mod columns;
mod document;
mod gates;
mod journal;
mod junit;
mod markup;
mod pages;
mod problem;
mod run;
mod session;
pub mod style;
mod test_stream;
mod tests_text;

pub use audit::{audit_json, audit_text, standing_text};
pub use authoring::{pin_text, trial_text};
pub use document::{Document, Format, ReportedRun};
pub use journal::{JournalLine, journal_lines, journal_text};
pub use junit::junit_xml;
pub use pages::check_json;
pub use problem::{problem_json, problem_text};
pub use run::batch::{BatchSummary, TaskResult};
pub use run::comparison::{Candidate, Comparison};
pub use run::{RunProgress, RunSummary, run_list_text, run_text, warning_text};
pub use session::session_markdown;
pub use test_stream::TestStream;
pub use tests_text::{Progress, TestProgress, tests_text};
