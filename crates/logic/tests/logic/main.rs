//! The checker through its one entry point.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod brute_force;
mod comparisons;
mod language;
mod numeric_worlds;
mod scale;
mod scenarios;
mod syntax;

use elenchos_logic::{Failure, Input, Limits, Report, Source, check};

/// `|` stands for a line break.
fn try_with(program: &str, files: &[(&str, &str)]) -> Result<Report, Failure> {
    let read = |path: &str| {
        let (_, text) = files.iter().find(|(name, _)| *name == path).ok_or("there is no such file")?;
        Ok(Source::new(path, text.replace('|', "\n")))
    };
    let program = Source::new("main.vrf", program.replace('|', "\n"));
    check(Input { program, files: &read, bindings: Vec::new(), data: Vec::new() }, &Limits::default())
}

#[track_caller]
fn report(program: &str) -> Report {
    try_with(program, &[]).unwrap_or_else(|failure| panic!("{program}\n{}", failure.text(Default::default())))
}

/// The status, or the code of the error.
fn outcome(program: &str, files: &[(&str, &str)]) -> String {
    try_with(program, files)
        .map_or_else(|failure| failure.summary().code.to_string(), |report| report.status.to_string())
}
