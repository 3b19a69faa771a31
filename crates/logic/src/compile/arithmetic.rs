//! What the comparisons of one quantity say about each other, as rules that every later step takes like any others.
//!
//! Each constant gives a bound, a hidden atom that means "at most this". A bound implies the next, and a comparison is
//! defined by one or two bounds. So the rules grow with the number of comparisons, and firing them finds all that follows.

use std::collections::BTreeMap;

use super::Compiler;
use crate::comparison::{Comparison, Operator};
use crate::names::Name;
use crate::program::{Atom, AtomId, Key, Lit, Rule, Side, Span, StatementId};
use crate::{Exhausted, Kind};

impl Compiler<'_> {
    pub(super) fn add_arithmetic(&mut self) -> Result<(), Exhausted> {
        let mut quantities: BTreeMap<Key, Vec<(AtomId, Comparison)>> = BTreeMap::new();
        for (id, Atom { key, .. }) in self.program.atoms.iter().enumerate() {
            if let Some(comparison) = key.comparison {
                quantities.entry(key.quantity()).or_default().push((id, comparison));
            }
        }
        let source = "<system>".into();
        for comparisons in quantities.values().filter(|it| it.len() > 1) {
            let statement = self.add_statement(&source, 0, Kind::Arithmetic, Name::NONE);
            self.relate(statement, comparisons)?;
        }
        Ok(())
    }

    fn relate(&mut self, statement: StatementId, comparisons: &[(AtomId, Comparison)]) -> Result<(), Exhausted> {
        let mut bounds: BTreeMap<i64, Lit> = BTreeMap::new();
        let mut equalities: BTreeMap<i64, Lit> = BTreeMap::new();
        for (atom, Comparison { operator, constant }) in comparisons.iter().copied() {
            let atoms = &mut self.program.atoms;
            atoms[atom].is_cited = true;
            let mut at_most = |number| {
                *bounds.entry(number).or_insert_with(|| {
                    atoms.push(Atom::new(Key::default(), statement));
                    Lit::new(atoms.len() - 1, true)
                })
            };
            let (holds, needed) = match operator {
                Operator::Less => (true, vec![at_most(constant - 1)]),
                Operator::AtMost => (true, vec![at_most(constant)]),
                Operator::AtLeast => (false, vec![at_most(constant - 1)]),
                Operator::Greater => (false, vec![at_most(constant)]),
                Operator::Equal => (true, vec![at_most(constant), !at_most(constant - 1)]),
                Operator::Unequal => (false, vec![at_most(constant), !at_most(constant - 1)]),
            };
            // This literal is true just when all of `needed` are.
            let literal = Lit::new(atom, holds);
            // No bound can say that a number is not 3, so `= 3` and `!= 3` are tied to each other.
            if matches!(operator, Operator::Equal | Operator::Unequal)
                && let Some(twin) = equalities.insert(constant, literal)
            {
                self.add_law(statement, &[!literal, twin])?;
                self.add_law(statement, &[literal, !twin])?;
            }
            needed.iter().try_for_each(|bound| self.add_law(statement, &[!literal, *bound]))?;
            self.add_law(statement, &needed.iter().map(|bound| !*bound).chain([literal]).collect::<Vec<_>>())?;
        }
        let mut neighbours = bounds.values().zip(bounds.values().skip(1));
        neighbours.try_for_each(|(lower, higher)| self.add_law(statement, &[!*lower, *higher]))
    }

    /// A rule runs only forwards, so a clause takes one for each of its literals.
    fn add_law(&mut self, statement: StatementId, clause: &[Lit]) -> Result<(), Exhausted> {
        for conclusion in clause {
            self.budget.expand(clause.len())?;
            let literals = self.span(clause.iter().filter(|it| *it != conclusion).map(|it| !*it));
            let (when, then) = (Side { is_any: false, literals }, self.span([*conclusion]));
            self.program.rules.push(Rule { statement, when, then, unless: Span::default(), raises: Span::default() });
        }
        Ok(())
    }
}
