//! Signs of a slip: atoms that look alike, and statements that nothing uses. None changes the verdict.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::derive::State;
use crate::names::Name;
use crate::program::{AtomId, Key, Program};
use crate::{Kind, Lookalike, Report, Valued};

const MOST_LOOKALIKES: usize = 1_000;
/// The lengths of atoms, in characters, that are checked for typos. Shorter ones often differ on purpose.
const TYPO_LENGTHS: std::ops::RangeInclusive<usize> = 5..=80;

pub fn advise(program: &Program, state: &State, report: &mut Report) {
    report.hints = lookalikes(program);
    report.orphans = orphans(program, state);
    report.placeholders.clone_from(&program.placeholders);
    report.advice.clone_from(&program.advice);
    // An import that is never named may still be what conflicts.
    if !report.has_conflict() {
        report.unused_imports.clone_from(&program.unused_imports);
    }
}

fn orphans(program: &Program, state: &State) -> Vec<Valued> {
    let clashing: FxHashSet<AtomId> = state.clashes.iter().map(|(literal, _)| literal.atom()).collect();
    let orphans = program.assertions.iter().filter(|(statement, literal)| {
        let atom = &program.atoms[literal.atom()];
        let is_used = atom.is_constrained || atom.is_cited || atom.is_pair || clashing.contains(&literal.atom());
        !is_used && !program.is_port(literal.atom()) && program.statement(*statement).kind != Kind::Provide
    });
    let mut seen = FxHashSet::default();
    orphans
        .filter(|(statement, literal)| seen.insert((program.statement(*statement).kind as u8, *literal)))
        .map(|(statement, it)| Valued {
            origin: program.origin(*statement),
            atom: program.atom_text(it.atom()),
            value: it.is_true(),
        })
        .collect()
}

/// Atoms that have a spelling, or a spelling less one letter, in common are the only ones that are compared.
fn lookalikes(program: &Program) -> Vec<Lookalike> {
    let loose = |words: &[Name]| {
        let words = words.iter().filter(|word| **word != Name::NONE).map(|word| &program.names[*word]);
        words.collect::<Vec<_>>().join(" ").to_lowercase().replace('_', " ")
    };
    let mut names = FxHashSet::default();
    // One comparison stands for all those of its quantity.
    let candidates =
        (0..program.atoms.len()).filter(|atom| !program.is_port(*atom) && !program.atoms[*atom].is_pair).filter(
            |atom| program.atoms[*atom].key.comparison.is_none() || names.insert(program.atoms[*atom].key.quantity()),
        );
    let mut found = BTreeSet::new();
    let mut spellings: FxHashMap<(Name, String), AtomId> = FxHashMap::default();
    let mut siblings: FxHashMap<(Name, Name), Vec<AtomId>> = FxHashMap::default();
    for atom in candidates {
        let Key { domain, words, .. } = program.atoms[atom].key;
        let first = *spellings.entry((domain, loose(&words))).or_insert(atom);
        if first == atom {
            let subject = if words[1] == Name::NONE { Name::NONE } else { words[0] };
            siblings.entry((domain, subject)).or_default().push(atom);
        } else if found.len() < MOST_LOOKALIKES && program.atoms[first].key.words != words {
            found.insert((first, atom, "differ only in case or `_`"));
        }
    }
    let mut groups: Vec<Vec<AtomId>> = siblings.into_values().filter(|group| group.len() > 1).collect();
    groups.sort_unstable();
    for group in groups {
        let spelling = |atom: AtomId| loose(&program.atoms[atom].key.words);
        let is_wordy = |text: &str| {
            TYPO_LENGTHS.contains(&text.chars().count()) && text.chars().all(|it| it.is_lowercase() || it == ' ')
        };
        let mut by_remnant: FxHashMap<u64, AtomId> = FxHashMap::default();
        for (atom, text) in group.into_iter().map(|atom| (atom, spelling(atom))).filter(|(_, text)| is_wordy(text)) {
            let remnants = text.char_indices().map(|(at, it)| [&text[..at], &text[at + it.len_utf8()..]].concat());
            for remnant in remnants.chain([text.clone()]) {
                let other = *by_remnant.entry(FxBuildHasher.hash_one(remnant)).or_insert(atom);
                if other != atom && found.len() < MOST_LOOKALIKES && strsim::levenshtein(&spelling(other), &text) == 1 {
                    found.insert((other, atom, "differ by one letter"));
                }
            }
        }
    }
    found
        .into_iter()
        .map(|(a, b, reason)| Lookalike { a: program.atom_text(a), b: program.atom_text(b), reason })
        .collect()
}
