//! Words that narrow a claim wherever they stand in it: `never`, `on the screen` and `the exact text`.

use super::parser::Parser;
use super::words::Word;
use crate::sentence::{Check, Operator, PageCheck, Presence, Qualifier};

/// Applies the qualifiers among a claim's `words`. `None` if one of them fits none of its checks, or may be meant for
/// only some.
pub(super) fn qualified(words: &Parser, mut checks: Vec<Check>) -> Option<Vec<Check>> {
    let all =
        [(Word::ExactText, Qualifier::Exact), (Word::OnScreen, Qualifier::OnScreen), (Word::Never, Qualifier::Never)];
    for (_, qualifier) in all.into_iter().filter(|(word, _)| words.holds(*word)) {
        let qualify = |check| match check {
            Check::Page(check) => apply(qualifier, check).map(Check::Page),
            Check::Value { .. } | Check::Json { .. } | Check::Effect(_) => None,
        };
        checks = checks.into_iter().map(qualify).collect::<Option<_>>()?;
    }
    Some(checks)
}

fn apply(qualifier: Qualifier, check: PageCheck) -> Option<PageCheck> {
    use PageCheck::{Compare, Element, State, Text};
    let fits = match (qualifier, check.plain()) {
        // An equality is exact already.
        (Qualifier::Exact, Compare { comparison, .. }) if comparison.operator == Operator::Equals => {
            return Some(check);
        }
        (Qualifier::Exact, Text { .. }) | (Qualifier::OnScreen, Text { .. } | Element { .. }) => true,
        (Qualifier::Never, Text { presence, .. } | Element { presence, .. }) => *presence == Presence::NotVisible,
        (Qualifier::Never, State { .. }) => true,
        (Qualifier::Never, Compare { comparison, .. }) => comparison.operator == Operator::Differs,
        _ => false,
    };
    fits.then(|| PageCheck::Qualified(qualifier, Box::new(check)))
}
