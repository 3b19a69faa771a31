//! What a project's test runner, linter or compiler has printed, or written as a report.
//!
//! Nothing that they print makes the readers panic, and an explanation keeps near its limit.

use elenchos_probes::results;

use crate::Reach;

const LIMIT: usize = 200;

pub fn run(input: &[u8]) -> Reach {
    let output = String::from_utf8_lossy(input).into_owned();
    let _ = (results::passed(&output), results::has_skips(&output), results::each_line(&output));
    assert!(results::explanation(&output, LIMIT).chars().count() <= 2 * LIMIT);
    Reach::of(!results::defects(&output, std::slice::from_ref(&output)).is_empty())
}
