//! Situations that deny what a rule concludes in them. The rule says that they do not occur, so they are no findings.

use rustc_hash::FxHashSet;

use super::implications::Implications;
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::{Key, Lit, Program};
use crate::sat::{DEFINITION, Formula, Propagator};

pub struct Denials<'a> {
    implications: &'a Implications,
    /// The lists and arithmetic alone.
    lists: Propagator<'a>,
    /// With them, the facts about conditions. Any other fact is a claim with which a rule can clash.
    situation: Propagator<'a>,
}

impl<'a> Denials<'a> {
    pub fn new(
        program: &Program,
        implications: &'a Implications,
        background: &Formula,
        budget: &'a Budget<'a>,
    ) -> Result<Self, Exhausted> {
        // Comparisons of one quantity are about the same thing.
        let topic = |literal: &Lit| {
            let key = program.atoms.get(literal.atom())?.key;
            Some((key.quantity(), key.comparison.is_some()))
        };
        let topics: FxHashSet<(Key, bool)> =
            implications.all.iter().flat_map(|it| &it.when).filter_map(topic).collect();
        let asserted: FxHashSet<_> = program.assertions.iter().map(|(statement, _)| *statement).collect();
        let mut formula = Formula::new(background.variables);
        for (_, literals) in background.clauses().filter(|(owner, _)| !asserted.contains(owner)) {
            formula.add(DEFINITION, literals.iter().copied());
        }
        let (lists, mut situation) = (Propagator::new(formula.clone(), budget)?, Propagator::new(formula, budget)?);
        let stated = program.assertions.iter().map(|(_, literal)| *literal);
        situation.assume(&stated.filter(|it| topic(it).is_some_and(|it| topics.contains(&it))).collect::<Vec<_>>())?;
        Ok(Self { implications, lists, situation })
    }

    /// Whether the conditions make a rule fire, by any chain, and deny its conclusion.
    pub fn excludes(&mut self, conditions: &[Lit], facts: &mut Propagator) -> Result<bool, Exhausted> {
        let mut given = facts.consequences(conditions)?.unwrap_or_default();
        given.extend(facts.known());
        let mark = self.situation.known().len();
        let is_excluded = !self.situation.assume(conditions)? || self.reaches_denial(given)?;
        self.situation.go_back_to(mark);
        Ok(is_excluded)
    }

    /// Each conclusion is held against the situation alone, since anything would follow from two that clash.
    fn reaches_denial(&mut self, mut pending: Vec<Lit>) -> Result<bool, Exhausted> {
        let Implications { all, needing, .. } = self.implications;
        let mut wanting: Vec<usize> = all.iter().map(|it| it.when.len()).collect();
        let mut reached = FxHashSet::default();
        while let Some(literal) = pending.pop() {
            if !reached.insert(literal) {
                continue;
            }
            for index in needing.of(literal.index()) {
                wanting[index] -= 1;
                if wanting[index] > 0 {
                    continue;
                }
                let mut possible = Vec::new();
                for conclusion in &all[index].then {
                    possible.extend(self.situation.consequences(&[*conclusion])?);
                }
                match &possible[..] {
                    [] if self.is_ever_possible(&all[index].then)? => return Ok(true),
                    [only] => pending.extend(only),
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    /// A conclusion that the lists never allow clashes with them, whatever the situation says.
    fn is_ever_possible(&mut self, choices: &[Lit]) -> Result<bool, Exhausted> {
        for choice in choices {
            if self.lists.consequences(&[*choice])?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
