//! The progress and the results of `elenchos test`.

use std::path::{Path, PathBuf};

use elenchos_evidence::{
    ArtifactKind, Entry, Event, Failure, Happening, Judgement, Outcome, Status, Tally, TestVerdict,
};

use crate::problem::{place_text, problem_text};
use crate::run::status_style;
use crate::style::{FAINT, STRONG, UNSURE, duration, hanging, paint, plain, short_path};

const MOST_HAPPENINGS: usize = 5;

/// Turns the journal into a line for each test as it ends.
pub struct TestProgress {
    tally: Tally,
    cwd: PathBuf,
    ended: usize,
}

/// What to do with the terminal.
#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// What is going on now. The next one replaces it.
    Status(String),
    Line(String),
}

impl TestProgress {
    pub fn new(cwd: &Path) -> Self {
        Self { tally: Tally::default(), cwd: cwd.to_owned(), ended: 0 }
    }

    pub fn update(&mut self, entry: &Entry) -> Option<Progress> {
        self.tally.add(entry);
        let test = self.tally.test(entry.event.test()?)?;
        let path = plain(short_path(&test.path, &self.cwd).display());
        match &entry.event {
            Event::StepStarted { step, .. } => {
                let heading = plain(&test.steps.get(*step)?.heading);
                Some(Progress::Status(format!("[{}/{}] {path}: {heading}", self.ended, self.tally.test_count())))
            }
            Event::KaneAtStep { heading, .. } => Some(Progress::Status(format!("{path}: {} (Kane)", plain(heading)))),
            Event::TestEnded { .. } => {
                self.ended += 1;
                let status = paint(status_style(test.status), format!("{:<4}", test.status));
                Some(Progress::Line(format!("{status}  {path}  {}", paint(FAINT, duration(test.duration_ms)))))
            }
            _ => None,
        }
    }
}

/// What went wrong in each test and what is worth knowing about it, and then the totals.
pub fn tests_text(judgement: &Judgement, run_folder: &Path, cwd: &Path) -> String {
    let mut sections: Vec<String> =
        judgement.tests.iter().filter_map(|test| test_section(test, run_folder, cwd)).collect();
    let totals = [
        (Status::Pass, "passed"),
        (Status::Fail, "failed"),
        (Status::Inconclusive, "inconclusive"),
        (Status::VerifierError, "not judged"),
    ];
    let totals = totals.iter().filter_map(|(status, word)| {
        let count = judgement.tests.iter().filter(|test| test.status == *status).count();
        (count > 0 || *status == Status::Pass).then(|| format!("{count} {word}"))
    });
    let flaky = judgement.tests.iter().filter(|test| test.flaky).count();
    let flaky = if flaky > 0 { format!(" ({flaky} flaky)") } else { String::new() };
    let unhealthy = judgement.tests.iter().filter(|it| it.status == Status::Pass && !it.symptoms.is_empty()).count();
    let remarks = match unhealthy {
        0 => flaky,
        number => format!("{flaky} ({number} with exceptions or 5xx replies, on which --strict fails)"),
    };
    let status = paint(status_style(judgement.status), judgement.status);
    let evidence = paint(FAINT, format!("evidence: {}", short_path(run_folder, cwd).display()));
    sections.push(format!("{status}: {}{remarks}\n{evidence}", totals.collect::<Vec<_>>().join(", ")));
    sections.join("\n\n")
}

pub(crate) fn test_section(test: &TestVerdict, run_folder: &Path, cwd: &Path) -> Option<String> {
    let mut lines: Vec<String> = test.problems.iter().map(|problem| problem_text(problem, cwd)).collect();
    lines.extend(test.failures().map(|failure| failure_text(failure, cwd)));
    lines.extend(test.halt.as_ref().map(findings));
    if lines.is_empty() {
        lines.extend(test.reason.as_ref().map(plain));
    }
    if test.flaky {
        lines.insert(0, paint(UNSURE, test.flakiness()));
    }
    if test.status != Status::Pass {
        for (label, kind) in [
            ("difference", ArtifactKind::Difference),
            ("screenshot", ArtifactKind::Screenshot),
            ("page text", ArtifactKind::PageText),
        ] {
            let file = test.artifact(kind).map(|path| run_folder.join(path));
            lines.extend(file.map(|file| format!("{label}: {}", plain(short_path(&file, cwd).display()))));
        }
    }
    let note = |text: String| format!("{} {}", paint(UNSURE, "note:"), hanging(&text, 6));
    for sentence in test.steps.iter().flat_map(|step| &step.sentences) {
        let notes = sentence.result.iter().flat_map(|result| &result.notes);
        lines.extend(notes.map(|text| note(format!("{}: {}", place_text(&sentence.plan.place, cwd), plain(text)))));
    }
    lines.extend(pinned_clauses(test).map(|text| note(plain(text))));
    lines.extend(test.notices.iter().map(|notice| note(plain(notice))));
    let mut errors: Vec<_> = test.happenings.iter().filter(|it| it.is_error() || test.status != Status::Pass).collect();
    errors.sort_by_key(|it| matches!(it, Happening::ConsoleError { .. }) || it.status().is_some_and(|it| it < 500));
    lines.extend(errors.iter().take(MOST_HAPPENINGS).map(|happening| note(plain(happening.summary()))));
    if errors.len() > MOST_HAPPENINGS {
        lines.push(note(format!("{} more are in the journal", errors.len() - MOST_HAPPENINGS)));
    }
    let title = format!(
        "{} {}",
        paint(status_style(test.status), test.status),
        paint(STRONG, short_path(&test.path, cwd).display())
    );
    (!lines.is_empty()).then(|| hanging(&format!("{title}\n{}", lines.join("\n")), 2))
}

/// A line for each sentence that comes from a lock file, since the grammar does not vouch for those.
pub(crate) fn pinned_clauses(test: &TestVerdict) -> impl Iterator<Item = String> {
    let plans = test.steps.iter().flat_map(|step| &step.sentences).map(|sentence| &sentence.plan);
    plans.filter(|plan| plan.pinned).map(|plan| format!("pinned: `{}` was run as `{}`", plan.text, plan.reading))
}

fn failure_text(Failure { step, sentence, outcome, .. }: Failure<'_>, cwd: &Path) -> String {
    let optional = if step.optional { " (optional)" } else { "" };
    let place = format!("{}, in \"{}\"{optional}", place_text(&sentence.place, cwd), plain(&step.heading));
    format!("{place}\n  {}\n  {}", paint(STRONG, &sentence.text), hanging(&findings(outcome), 2))
}

fn findings(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Violated { expected, seen } => {
            format!("expected: {}\nseen:     {}", hanging(&plain(expected), 10), hanging(&plain(seen), 10))
        }
        other => plain(other.summary()),
    }
}
