//! Checks of a long text, such as a log, a file or what a command printed.

use elenchos_base::Truth;
use elenchos_base::text::without_escapes;
use elenchos_contract::matching::{Claim, occurs};
use elenchos_contract::sentence::{Comparison, Operator};
use elenchos_evidence::Outcome;

const LINES_SHOWN: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Output {
    pub text: String,
    /// Whether the middle was dropped, so that the text cannot show that something is absent.
    pub is_cut: bool,
}

impl Output {
    /// `subject` is what to call it, as in `the application log`.
    pub fn check(&self, subject: &str, comparison: &Comparison) -> Outcome {
        let text = without_escapes(&self.text);
        let holds = line_by_line(&text, comparison).unwrap_or_else(|| comparison.judge(&text));
        if self.is_cut && rests_on_absence(comparison, holds == Truth::True) {
            return Outcome::undecided(format!(
                "{subject} is too long to be kept whole, and what was kept does not decide it"
            ));
        }
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut shown: Vec<&str> =
            lines().filter(|line| occurs(line, &comparison.value, Claim::Absent)).take(1).collect();
        if shown.is_empty() {
            shown = lines().rev().take(LINES_SHOWN).collect();
            shown.reverse();
        }
        let more = if lines().nth(shown.len()).is_some() { "… " } else { "" };
        let seen = if shown.is_empty() { "nothing".to_owned() } else { format!("\"{more}{}\"", shown.join(" | ")) };
        Outcome::decided(holds, format!("{subject} to be {}", comparison.expectation()), seen)
    }

    pub fn check_lines(&self, subject: &str, comparison: &Comparison) -> Outcome {
        let count = lines(&without_escapes(&self.text)).len().to_string();
        let holds =
            if self.is_cut { Truth::Unknown("it is too long to be kept whole") } else { comparison.judge(&count) };
        Outcome::decided(holds, format!("the number of lines in {subject} to be {}", comparison.expectation()), count)
    }

    /// Only the ends of lines may differ.
    pub fn check_same_as(&self, subject: &str, name: &str, expected: &str) -> Outcome {
        let (text, expected) = (without_escapes(&self.text), without_escapes(expected));
        let (own, wanted) = (lines(&text), lines(&expected));
        let shown = |line: Option<&&str>| line.map_or_else(|| "nothing".to_owned(), |it| format!("\"{it}\""));
        match (0..own.len().max(wanted.len())).find(|at| own.get(*at) != wanted.get(*at)) {
            _ if self.is_cut => Outcome::undecided(format!("{subject} is too long to be kept whole")),
            None => Outcome::held(format!("the lines of \"{name}\"")),
            Some(at) => Outcome::violated(
                format!("line {} of {subject} to be {}, as in \"{name}\"", at + 1, shown(wanted.get(at))),
                shown(own.get(at)),
            ),
        }
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

/// For a value of several lines, whose breaks count. In quotes, a break is written `\n`.
fn line_by_line(text: &str, comparison: &Comparison) -> Option<Truth> {
    let is_written_so = comparison.value.contains('\n') || text.contains(&comparison.value);
    let value = if is_written_so { comparison.value.clone() } else { comparison.value.replace("\\n", "\n") };
    let (own, wanted) = (lines(text), Some(lines(&value)).filter(|it| value.contains('\n') && !it.is_empty())?);
    let contains = || own.windows(wanted.len()).any(|run| run == wanted);
    Some(Truth::from(match comparison.operator {
        Operator::Equals => own == wanted,
        Operator::Differs => own != wanted,
        Operator::Contains => contains(),
        Operator::Lacks => !contains(),
        Operator::StartsWith => own.starts_with(&wanted),
        Operator::EndsWith => own.ends_with(&wanted),
        _ => return None,
    }))
}

/// Whether text that was not read could turn the result round.
pub(crate) fn rests_on_absence(comparison: &Comparison, holds: bool) -> bool {
    holds == comparison.polarity().rests_on_absence()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, is_cut: bool, operator: Operator, value: &str) -> Outcome {
        Output { text: text.into(), is_cut }.check("it", &Comparison { operator, value: value.into(), bare: false })
    }

    #[test]
    fn colours_do_not_hide_a_match_or_make_one() {
        assert!(check("\u{1b}[1;32m12\u{1b}[0m passed", false, Operator::Contains, "12 passed").is_held());
        assert!(!check("1\u{1b}[0m12 passed", false, Operator::Contains, "12 passed").is_held());
    }

    #[test]
    fn a_cut_text_proves_presence_but_not_absence() {
        assert!(check("ready", true, Operator::Contains, "ready").is_held());
        assert!(matches!(check("ready", true, Operator::Lacks, "error"), Outcome::Undecided { .. }));
        assert!(matches!(check("error", true, Operator::Lacks, "error"), Outcome::Violated { .. }));
    }
}
