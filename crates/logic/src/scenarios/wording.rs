//! A situation in words.

use rustc_hash::FxHashMap;

use crate::comparison::{Comparison, Operator, Solutions, solutions};
use crate::program::{Key, Lit, Program};

/// A false comparison is turned round, and those that leave a quantity one value become that value.
pub fn situation(program: &Program, conditions: &[Lit]) -> Vec<String> {
    let mut quantities: FxHashMap<Key, Vec<Comparison>> = FxHashMap::default();
    for (quantity, comparison) in conditions.iter().filter_map(|it| program.comparison(*it)) {
        quantities.entry(quantity).or_default().push(comparison);
    }
    let mut texts = Vec::new();
    for condition in conditions {
        let Some((quantity, _)) = program.comparison(*condition) else {
            texts.push(program.literal_text(*condition));
            continue;
        };
        let Some(mut comparisons) = quantities.remove(&quantity) else { continue };
        comparisons.sort_by_key(|it| it.constant);
        if let Solutions::One(constant) = solutions(&comparisons) {
            comparisons = vec![Comparison { operator: Operator::Equal, constant }];
        }
        texts.extend(comparisons.into_iter().map(|it| program.key_text(Key { comparison: Some(it), ..quantity })));
    }
    texts
}
