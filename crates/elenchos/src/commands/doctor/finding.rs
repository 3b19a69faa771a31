//! One line of the report.

use elenchos_base::Problem;
use elenchos_report::style::{BAD, FAINT, GOOD, UNSURE, hanging, paint, plain};
use serde_json::Value;

const INDENT: usize = 16;

pub struct Finding {
    subject: &'static str,
    summary: String,
    problems: Vec<Problem>,
    /// Whether verification has to wait until the problems are fixed.
    is_required: bool,
    /// Its part of the JSON document.
    pub details: Value,
}

pub fn status_word(is_ready: bool) -> &'static str {
    if is_ready { "ready" } else { "needs_setup" }
}

impl Finding {
    /// `details` gets a `status`, unless it has one.
    pub fn new(subject: &'static str, summary: impl Into<String>, problems: Vec<Problem>, mut details: Value) -> Self {
        if details["status"].is_null() {
            details["status"] = status_word(problems.is_empty()).into();
        }
        details["problems"] = serde_json::to_value(&problems).unwrap_or_default();
        Self { subject, summary: summary.into(), problems, is_required: true, details }
    }

    pub fn required(self, is_required: bool) -> Self {
        Self { is_required, ..self }
    }

    pub fn is_ready(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn blocks(&self) -> bool {
        self.is_required && !self.is_ready()
    }

    /// What blocks verification comes first.
    pub fn next_steps<'a>(findings: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let (blocking, others): (Vec<&Self>, Vec<&Self>) = findings.into_iter().partition(|finding| finding.blocks());
        let problems = blocking.into_iter().chain(others).flat_map(|finding| &finding.problems);
        problems.map(|problem| format!("{}: {}", located(problem), problem.hint)).collect()
    }

    pub fn text(&self) -> String {
        let (style, mark) = match (self.details["status"] == "ready", self.is_ready(), self.is_required) {
            (true, true, _) => (GOOD, "ok"),
            (false, true, _) => (FAINT, "-"),
            (_, false, true) => (BAD, "fix"),
            (_, false, false) => (UNSURE, "note"),
        };
        let problems = self.problems.iter().map(|problem| format!("{}\nnext: {}", located(problem), problem.hint));
        let lines: Vec<String> =
            [self.summary.clone()].into_iter().filter(|it| !it.is_empty()).chain(problems).collect();
        format!(
            "{}  {:<10}{}",
            paint(style, format!("{mark:<4}")),
            self.subject,
            hanging(&plain(lines.join("\n")), INDENT)
        )
    }
}

pub fn located(problem: &Problem) -> String {
    problem.place.as_ref().map_or_else(|| problem.message.clone(), |place| format!("{place}: {}", problem.message))
}
