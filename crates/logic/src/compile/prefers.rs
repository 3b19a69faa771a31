//! PREFERS: a copy of the winner that fires blocks the copies of the loser that it is at odds with.

use elenchos_base::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiler, Labelled, Labels, Scope};
use crate::comparison::{Solutions, solutions};
use crate::names::Name;
use crate::program::{Atom, Key, Lit};
use crate::syntax::{Body, Shape, Statement};
use crate::{Failure, Invalid};

/// What a winner's copy and a loser's have in common, if they are at odds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Dispute {
    /// The loser would derive this, and the winner its opposite.
    Literal(Lit),
    /// Both are copies for the same element or pair.
    Binding([Name; 2]),
    /// Both conclude something about this subject.
    Subject(Name),
    Anything,
}

/// The ways to match a winner with a loser, most exact first. The first that finds a dispute is used.
#[derive(Clone, Copy)]
enum Test {
    Literal,
    Binding,
    Subject,
    Anything,
}

impl Compiler<'_> {
    pub(super) fn add_preferences(&mut self, scope: &Scope, labels: &Labels) -> Result<(), Failure> {
        let mut edges = Vec::new();
        for Statement { line, body } in &scope.file.statements {
            let Body::Prefers { winner, loser } = body else { continue };
            let rule = |label: &Name| {
                labels.get(label).filter(|it| matches!(it.principle.shape, Shape::Rule { .. })).ok_or_else(|| {
                    let names = &self.program.names;
                    let hint =
                        names.suggestion(*label, labels.keys().copied(), "PREFERS names two RULEs of its own file");
                    Invalid::new(Code::RuleUnknown, format!("`{}` is not a rule of this file", &names[*label]), hint)
                        .at(&scope.file.name, *line)
                })
            };
            let (winning, losing) = (rule(winner)?, rule(loser)?);
            self.prefer(winning, losing)?;
            edges.push((*winner, *loser, *line));
        }
        match on_a_cycle(&edges) {
            Some(line) => {
                let cycle = Invalid::new(
                    Code::PreferenceCircular,
                    "these preferences go round in a circle",
                    "remove one of them",
                );
                Err(cycle.at(&scope.file.name, line).into())
            }
            None => Ok(()),
        }
    }

    fn prefer(&mut self, winner: &Labelled, loser: &Labelled) -> Result<(), Failure> {
        for test in [Test::Literal, Test::Binding, Test::Subject, Test::Anything] {
            let (mut raised, met) = (self.disputes(winner, test, true), self.disputes(loser, test, false));
            self.add_excluded_comparisons(&mut raised, &met)?;
            self.budget.expand(raised.len() + met.len())?;
            let wanted: FxHashSet<Dispute> = met.iter().map(|(_, dispute)| *dispute).collect();
            let mut signals: FxHashMap<Dispute, Lit> = FxHashMap::default();
            for copy in raised.chunk_by(|a, b| a.0 == b.0) {
                let atoms = &mut self.program.atoms;
                let mut signal = |dispute: &Dispute| {
                    *signals.entry(*dispute).or_insert_with(|| {
                        atoms.push(Atom::new(Key::default(), winner.statement));
                        Lit::new(atoms.len() - 1, true)
                    })
                };
                let added: Vec<Lit> =
                    copy.iter().map(|(_, dispute)| dispute).filter(|it| wanted.contains(it)).map(&mut signal).collect();
                let all = [&self.program[self.program.rules[copy[0].0].raises], &added[..]].concat();
                self.budget.expand(all.len())?;
                self.program.rules[copy[0].0].raises = self.span(all);
            }
            if signals.is_empty() {
                continue;
            }
            for copy in met.chunk_by(|a, b| a.0 == b.0) {
                let added = copy.iter().filter_map(|(_, dispute)| signals.get(dispute));
                let all: Vec<Lit> =
                    self.program[self.program.rules[copy[0].0].unless].iter().chain(added).copied().collect();
                self.budget.expand(all.len())?;
                self.program.rules[copy[0].0].unless = self.span(all);
            }
            break;
        }
        Ok(())
    }

    /// A winner that concludes `limit = 10` also contradicts a loser that concludes `limit = 2`.
    fn add_excluded_comparisons(
        &self,
        raised: &mut Vec<(usize, Dispute)>,
        met: &[(usize, Dispute)],
    ) -> Result<(), Failure> {
        let compared = |dispute: Dispute| match dispute {
            Dispute::Literal(literal) => self.program.comparison(literal),
            _ => None,
        };
        let (mut concluded, mut seen): (FxHashMap<Key, Vec<_>>, FxHashSet<Dispute>) = Default::default();
        for (_, dispute) in met {
            if let Some((quantity, comparison)) = compared(*dispute).filter(|_| seen.insert(*dispute)) {
                concluded.entry(quantity).or_default().push((*dispute, comparison));
            }
        }
        for at in 0..raised.len() {
            let (copy, dispute) = raised[at];
            let Some((quantity, opposite)) = compared(dispute) else { continue };
            for (other, comparison) in concluded.get(&quantity).into_iter().flatten() {
                self.budget.expand(1)?;
                if *other != dispute && solutions(&[opposite.being(false), *comparison]) == Solutions::None {
                    raised.push((copy, *other));
                }
            }
        }
        raised.sort_by_key(|(copy, _)| *copy);
        Ok(())
    }

    /// Lists what each copy of the rule could be at odds over, with the copy's index among the rules.
    fn disputes(&self, rule: &Labelled, test: Test, is_winner: bool) -> Vec<(usize, Dispute)> {
        let mut disputes = Vec::new();
        for (index, binding) in (rule.first_rule..).zip(&rule.bindings) {
            let then = self.program[self.program.rules[index].then].iter();
            match test {
                Test::Literal => {
                    disputes.extend(then.map(|it| (index, Dispute::Literal(if is_winner { !*it } else { *it }))))
                }
                Test::Binding => disputes.push((index, Dispute::Binding(*binding))),
                Test::Subject => disputes
                    .extend(then.map(|it| (index, Dispute::Subject(self.program.atoms[it.atom()].key.words[0])))),
                Test::Anything => disputes.push((index, Dispute::Anything)),
            }
        }
        disputes
    }
}

/// The line of a preference that is on a cycle, or that one leads to.
fn on_a_cycle(edges: &[(Name, Name, u32)]) -> Option<u32> {
    let (mut betters, mut losers): (FxHashMap<Name, usize>, FxHashMap<Name, Vec<Name>>) = Default::default();
    for (winner, loser, _) in edges {
        *betters.entry(*loser).or_default() += 1;
        losers.entry(*winner).or_default().push(*loser);
    }
    let mut unbeaten: Vec<Name> = losers.keys().copied().filter(|rule| !betters.contains_key(rule)).collect();
    while let Some(rule) = unbeaten.pop() {
        for loser in losers.remove(&rule).unwrap_or_default() {
            let left = betters.entry(loser).and_modify(|count| *count -= 1).or_default();
            unbeaten.extend((*left == 0).then_some(loser));
        }
    }
    edges
        .iter()
        .find(|(winner, loser, _)| losers.contains_key(winner) && losers.contains_key(loser))
        .map(|(.., line)| *line)
}
