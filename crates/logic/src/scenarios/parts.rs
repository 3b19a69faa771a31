//! The rules in groups whose conclusions have no bearing on each other, so that each group is searched alone.
//!
//! An atom plays two roles here, which are kept apart. As a condition that a situation gives, it switches a clause on.
//! As something concluded, it is a variable of the clauses. So a clash is always one between conclusions.

use super::implications::{Implications, within_reach};
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::{Lit, StatementId};
use crate::sat::{DEFINITION, Formula};

pub struct Part {
    /// A clause that depends on the situation is owned by the index of its guard.
    pub formula: Formula,
    /// The conditions that together switch a clause on.
    pub guards: Vec<Vec<Lit>>,
}

pub fn split(implications: &Implications, background: &Formula, budget: &Budget) -> Result<Vec<Part>, Exhausted> {
    let whole = guarded(implications, background, budget)?;
    let (formula, clauses_with) = (&whole.formula, whole.formula.clauses_by_literal());
    let (mut is_done, mut is_seen) = (harmless(formula, budget)?, vec![false; formula.variables]);
    let mut parts = Vec::new();
    for first in (0..is_done.len()).filter(|clause| formula.clause(*clause).0 != DEFINITION) {
        let (mut pending, mut guards, mut clauses) = (vec![first], Vec::new(), Vec::new());
        while let Some(clause) = pending.pop() {
            budget.step()?;
            if std::mem::replace(&mut is_done[clause], true) {
                continue;
            }
            let (mut owner, literals) = formula.clause(clause);
            if owner != DEFINITION {
                guards.push(whole.guards[owner as usize].clone());
                owner = guards.len() as StatementId - 1;
            }
            clauses.push((owner, literals));
            for literal in literals.iter().filter(|it| !std::mem::replace(&mut is_seen[it.atom()], true)) {
                pending.extend(clauses_with.of(literal.index()).chain(clauses_with.of((!*literal).index())));
            }
        }
        if !guards.is_empty() {
            parts.push(Part { formula: Formula::compact(clauses.into_iter()), guards });
        }
    }
    Ok(parts)
}

fn guarded(implications: &Implications, background: &Formula, budget: &Budget) -> Result<Part, Exhausted> {
    let mut part = Part { formula: Formula::new(background.variables), guards: Vec::new() };
    background.clauses().for_each(|(_, literals)| part.formula.add(DEFINITION, literals.iter().copied()));
    let is_concludable =
        within_reach(implications.all.iter().flat_map(|it| &it.then).copied().collect(), background, budget)?;
    // A condition that can be given as well as concluded is met in either way.
    let mut is_met: Vec<Lit> = (0..is_concludable.len()).map(Lit::at).collect();
    for index in (0..is_met.len()).filter(|index| implications.is_free[*index] && is_concludable[*index]) {
        is_met[index] = part.formula.fresh();
        part.add(vec![Lit::at(index)], [is_met[index]]);
        part.add(Vec::new(), [!Lit::at(index), is_met[index]]);
    }
    for implication in &implications.all {
        budget.step()?;
        let (guard, concluded): (Vec<Lit>, Vec<Lit>) =
            implication.when.iter().partition(|it| implications.is_free[it.index()] && !is_concludable[it.index()]);
        part.add(guard, concluded.iter().map(|it| !is_met[it.index()]).chain(implication.then.iter().copied()));
    }
    Ok(part)
}

impl Part {
    fn add(&mut self, guard: Vec<Lit>, clause: impl IntoIterator<Item = Lit>) {
        if guard.is_empty() {
            return self.formula.add(DEFINITION, clause);
        }
        self.formula.add(self.guards.len() as StatementId, clause);
        self.guards.push(guard);
    }
}

/// By clause, whether it can always be satisfied, by a literal whose opposite no remaining clause asks for.
fn harmless(formula: &Formula, budget: &Budget) -> Result<Vec<bool>, Exhausted> {
    let clauses_with = formula.clauses_by_literal();
    let mut uses: Vec<usize> = (0..2 * formula.variables).map(|index| clauses_with.of(index).len()).collect();
    let mut unused: Vec<Lit> = (0..uses.len()).filter(|index| uses[*index] == 0).map(Lit::at).collect();
    let mut is_harmless = vec![false; formula.clauses().count()];
    while let Some(literal) = unused.pop() {
        budget.step()?;
        for clause in clauses_with.of((!literal).index()).filter(|it| !std::mem::replace(&mut is_harmless[*it], true)) {
            for other in formula.clause(clause).1 {
                uses[other.index()] -= 1;
                unused.extend((uses[other.index()] == 0).then_some(*other));
            }
        }
    }
    Ok(is_harmless)
}
