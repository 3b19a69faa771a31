//! Checks of a long text, such as a log, a file or what a command printed.

use elenchos_base::Truth;
use elenchos_base::text::without_escapes;
use elenchos_contract::matching::{Claim, occurs};
use elenchos_contract::sentence::Comparison;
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
        let holds = comparison.judge(&text);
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
}

/// Whether text that was not read could turn the result round.
pub(crate) fn rests_on_absence(comparison: &Comparison, holds: bool) -> bool {
    holds == comparison.polarity().rests_on_absence()
}

#[cfg(test)]
mod tests {
    use elenchos_contract::sentence::Operator;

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
