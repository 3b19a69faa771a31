//! What follows from some literals with no search: a clause with one literal left makes that one true.

use super::Formula;
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::{Lists, Lit};

pub struct Propagator<'a> {
    formula: Formula,
    budget: &'a Budget<'a>,
    clauses_with: Lists,
    /// By literal.
    is_true: Vec<bool>,
    /// The true literals, in the order in which they became so.
    trail: Vec<Lit>,
}

impl<'a> Propagator<'a> {
    /// The formula has to have a model.
    pub fn new(formula: Formula, budget: &'a Budget<'a>) -> Result<Self, Exhausted> {
        let (clauses_with, is_true) = (formula.clauses_by_literal(), vec![false; 2 * formula.variables]);
        let units: Vec<Lit> = formula.clauses().filter(|(_, it)| it.len() == 1).map(|(_, it)| it[0]).collect();
        let mut propagator = Self { formula, budget, clauses_with, is_true, trail: Vec::new() };
        propagator.assume(&units)?;
        Ok(propagator)
    }

    /// All that is true now. Its length is a mark to go back to.
    pub fn known(&self) -> &[Lit] {
        &self.trail
    }

    pub fn go_back_to(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|literal| self.is_true[literal.index()] = false);
    }

    /// What the literals would add to the known ones, or `None` if they would break a clause.
    pub fn consequences(&mut self, literals: &[Lit]) -> Result<Option<Vec<Lit>>, Exhausted> {
        let mark = self.trail.len();
        let added = self.assume(literals)?.then(|| self.trail[mark..].to_vec());
        self.go_back_to(mark);
        Ok(added)
    }

    pub fn implies(&mut self, given: &[Lit], wanted: &[Lit]) -> Result<bool, Exhausted> {
        let mark = self.trail.len();
        let follows = !self.assume(given)? || wanted.iter().all(|it| self.is_true[it.index()]);
        self.go_back_to(mark);
        Ok(follows)
    }

    /// Makes the literals true, with all that follows. Returns whether that breaks no clause.
    pub fn assume(&mut self, literals: &[Lit]) -> Result<bool, Exhausted> {
        let mut pending = literals.to_vec();
        while let Some(literal) = pending.pop() {
            if self.is_true[(!literal).index()] {
                return Ok(false);
            }
            if std::mem::replace(&mut self.is_true[literal.index()], true) {
                continue;
            }
            self.trail.push(literal);
            for clause in self.clauses_with.of((!literal).index()) {
                self.budget.step()?;
                let mut left = self.formula.clause(clause).1.iter().filter(|it| !self.is_true[(!**it).index()]);
                match left.next() {
                    None => return Ok(false),
                    Some(last) if left.all(|other| other == last) => pending.push(*last),
                    Some(_) => {}
                }
            }
        }
        Ok(true)
    }
}
