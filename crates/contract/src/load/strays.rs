//! Claims that stand where nothing is run. Leaving one out could give a false pass, so the test is refused.

use std::path::Path;

use elenchos_base::{Code, Problem};

use super::document::Line;
use super::imports::File;
use super::prose::{clauses, is_layout};
use crate::grammar::{Reader, is_explicit_claim};
use crate::sentence::Sentence;
use crate::{Clause, Step};

/// Those above the first step, in a sub-heading, and in the heading of an empty step, unless a step makes them too.
pub(super) fn stray_claims(file: &File, steps: &[Step]) -> Vec<Problem> {
    let is_run = |sentence: &Sentence| {
        steps.iter().flat_map(|step| &step.clauses).any(|clause| clause.sentences().contains(sentence))
    };
    let is_dropped = |clause: &Clause| match clause.sentences() {
        [] => is_explicit_claim(&clause.text),
        sentences => sentences.iter().any(|it| matches!(it, Sentence::Check(_)) && !is_run(it)),
    };
    let mut problems = Vec::new();
    let mut refuse = |lines: &[Line], place: &str, hint: &str| {
        let problem = |it: Clause| {
            Problem::new(Code::TestInvalid, format!("`{}` is {place}, where nothing is run", it.text), hint)
                .at(it.place)
        };
        problems.extend(read(lines, &file.path).filter(is_dropped).map(problem));
    };
    let hint = "move it into a step, or into a <!-- comment --> if it only describes the test";
    refuse(&file.document.preamble, "above the first `## ` heading", hint);
    for section in &file.document.sections {
        let (layout, prose): (Vec<&Line>, Vec<&Line>) = section.body.iter().partition(|line| is_layout(&line.text));
        let own = prose.is_empty().then(|| Line { number: section.line, text: section.heading.clone() });
        let titles = layout.iter().map(|it| Line { number: it.number, text: it.text.trim().replace('#', " ") });
        for title in own.into_iter().chain(titles) {
            refuse(&[title], "in a heading", "write it on a line of its own, under the heading");
        }
    }
    problems
}

fn read(lines: &[Line], file: &Path) -> impl Iterator<Item = Clause> {
    clauses(lines, file, &mut Reader::default()).into_iter()
}
