//! A `.vrf` program. After a line `=====` comes the file that all its imports lead to.
//!
//! Every result can be shown, and line endings do not change it.

use std::time::Duration;

use elenchos_logic::{
    ErrorCaps, Failure, HumanOptions, Input, Limits, Report, ScenarioSearch, Situations, Source, Status, check_in,
};

use crate::Reach;

pub fn run(input: &[u8]) -> Reach {
    let text = String::from_utf8_lossy(input);
    let result = checked(&text);
    match &result {
        Ok(report) => {
            let _ = (report.human(HumanOptions::default()), report.clashes(), report.objections());
            assert!(serde_json::to_string(report).is_ok());
            assert!(report.conflicts.is_empty() || report.status == Status::Conflict);
            let mut findings = report.scenarios.iter().flat_map(|it| &it.findings);
            assert!(findings.all(|it| !it.situation.is_empty() && !it.rules.is_empty()));
        }
        Err(Failure::Exhausted(_)) => return Reach::Refusal,
        Err(failure) => drop((failure.text(ErrorCaps::default()), failure.json(ErrorCaps::default()))),
    }
    if !text.contains('\r') {
        let from_windows = checked(&text.replace('\n', "\r\n"));
        assert!(from_windows == result || is_late(&result) || is_late(&from_windows));
    }
    Reach::of(result.is_ok())
}

fn is_late(result: &Result<Report, Failure>) -> bool {
    match result {
        Ok(report) => report.scenarios.as_ref().is_some_and(|it| it.search == ScenarioSearch::TimeLimit),
        Err(failure) => matches!(failure, Failure::Exhausted(_)),
    }
}

fn checked(text: &str) -> Result<Report, Failure> {
    let (program, imported) = text.split_once("\n=====").unwrap_or((text, ""));
    let files = |_: &str| Ok(Source::new("imported.vrf", imported));
    let program = Source::new("main.vrf", program.strip_suffix('\r').unwrap_or(program));
    let limits = Limits { time: Duration::from_secs(1), ..Limits::default() };
    check_in(Situations::All, Input { program, files: &files, bindings: Vec::new(), data: Vec::new() }, &limits)
}
