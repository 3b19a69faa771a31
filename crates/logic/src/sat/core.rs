//! Which statements are to blame when a formula has no model.

use super::{Formula, Solver};
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::{Lists, Lit, StatementId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Untried,
    Needed,
    Dropped,
}

/// Some of `suspects` that cannot hold with the formula's other statements, while any fewer can. `suspects` is sorted,
/// and the formula has no model with them and has one without.
pub fn minimal_clash(
    formula: &Formula,
    suspects: &[StatementId],
    budget: &Budget,
) -> Result<Vec<StatementId>, Exhausted> {
    let (mut formula, mut suspects) = (formula.clone(), suspects.to_vec());
    loop {
        let marks = narrow(&formula, &suspects, budget)?;
        let is_dropped = |owner: &StatementId| suspects.binary_search(owner).is_ok_and(|at| marks[at] == Mark::Dropped);
        let left: Vec<StatementId> = suspects.iter().copied().filter(|suspect| !is_dropped(suspect)).collect();
        if !marks.contains(&Mark::Untried) {
            return Ok(left);
        }
        formula = Formula::compact(formula.clauses().filter(|(owner, _)| !is_dropped(owner)));
        suspects = left;
    }
}

/// Tries to do without each suspect in turn. It stops once half are dropped, as a smaller solver is then quicker.
fn narrow(formula: &Formula, suspects: &[StatementId], budget: &Budget) -> Result<Vec<Mark>, Exhausted> {
    let (mut solver, switches) = Solver::with_switches(formula, suspects, budget)?;
    let mut marks = vec![Mark::Untried; suspects.len()];
    let (mut rotation, mut dropped) = (None, 0);
    for tried in 0..suspects.len() {
        if marks[tried] != Mark::Untried {
            continue;
        }
        let others: Vec<usize> = (tried + 1..suspects.len()).filter(|at| marks[*at] == Mark::Untried).collect();
        if solver.is_satisfiable(&others.iter().map(|at| switches[*at]).collect::<Vec<_>>())? {
            let model = (0..formula.variables).map(|variable| solver.holds(Lit::new(variable, true))).collect();
            let rotation = rotation.get_or_insert_with(|| Rotation::new(formula, suspects));
            rotation
                .find_needed(model, tried, &mut marks, budget)?
                .into_iter()
                .for_each(|at| solver.add([switches[at]]));
            continue;
        }
        let innocent: Vec<usize> =
            others.into_iter().filter(|at| !solver.is_blamed(switches[*at])).chain([tried]).collect();
        dropped += innocent.len();
        for at in innocent {
            marks[at] = Mark::Dropped;
            solver.add([!switches[at]]);
        }
        if dropped > suspects.len() / 2 {
            break;
        }
    }
    Ok(marks)
}

/// A model that fails just one statement shows that one to be needed. Flipping a variable often gives a model that
/// fails just one other, with no call of the solver, and that makes the core of a long chain linear to find.
struct Rotation<'a> {
    formula: &'a Formula,
    /// By clause, its suspect.
    owners: Vec<Option<usize>>,
    clauses_with: Lists,
    clauses_of: Lists,
}

impl<'a> Rotation<'a> {
    fn new(formula: &'a Formula, suspects: &[StatementId]) -> Self {
        let owners: Vec<Option<usize>> =
            formula.clauses().map(|(owner, _)| suspects.binary_search(&owner).ok()).collect();
        let owned = owners.iter().enumerate().filter_map(|(index, owner)| Some(((*owner)?, index)));
        Self {
            formula,
            clauses_with: formula.clauses_by_literal(),
            clauses_of: Lists::new(suspects.len(), owned),
            owners,
        }
    }

    /// `model` fails only `first`. Marks and returns all that it shows to be needed.
    fn find_needed(
        &self,
        mut model: Vec<bool>,
        first: usize,
        marks: &mut [Mark],
        budget: &Budget,
    ) -> Result<Vec<usize>, Exhausted> {
        let fails = |model: &[bool], clause: usize| {
            self.formula.clause(clause).1.iter().all(|it| model[it.atom()] != it.is_true())
        };
        // Only a literal that is in all of the failing clauses can fix them.
        let menders = |failing: &[usize]| -> Vec<Lit> {
            let mut clauses = failing.iter().map(|clause| self.formula.clause(*clause).1);
            let first = clauses.next().unwrap_or_default();
            first.iter().copied().filter(|it| clauses.clone().all(|other| other.contains(it))).collect()
        };
        let failing: Vec<usize> = self.clauses_of.of(first).filter(|clause| fails(&model, *clause)).collect();
        let (mut needed, mut path) = (vec![first], vec![(None, menders(&failing))]);
        marks[first] = Mark::Needed;
        while let Some((flipped, choices)) = path.last_mut() {
            budget.step()?;
            let Some(literal) = choices.pop() else {
                flipped.iter().for_each(|literal: &Lit| model[literal.atom()] = !literal.is_true());
                path.pop();
                continue;
            };
            model[literal.atom()] = literal.is_true();
            let counts = |clause: &usize| self.owners[*clause].is_none_or(|owner| marks[owner] != Mark::Dropped);
            let failing: Vec<usize> =
                self.clauses_with.of((!literal).index()).filter(|it| counts(it) && fails(&model, *it)).collect();
            let owner = failing.first().and_then(|clause| self.owners[*clause]);
            match owner
                .filter(|it| marks[*it] == Mark::Untried && failing.iter().all(|clause| self.owners[*clause] == owner))
            {
                Some(owner) => {
                    marks[owner] = Mark::Needed;
                    needed.push(owner);
                    path.push((Some(literal), menders(&failing)));
                }
                None => model[literal.atom()] = !literal.is_true(),
            }
        }
        Ok(needed)
    }
}

/// Some of `suspects` without which the formula has a model, while without any fewer it has none. `None` if even
/// doing without all of them does not help.
pub fn minimal_repair(
    formula: &Formula,
    suspects: &[StatementId],
    budget: &Budget,
) -> Result<Option<Vec<StatementId>>, Exhausted> {
    let (mut solver, switches) = Solver::with_switches(formula, suspects, budget)?;
    if !solver.is_satisfiable(&[])? {
        return Ok(None);
    }
    // Halving finds the few that must go with few calls. Earlier statements are kept in preference to later ones.
    let (mut removed, mut pending) = (Vec::new(), vec![(0, suspects.len())]);
    while let Some((start, end)) = pending.pop() {
        if solver.is_satisfiable(&switches[start..end])? {
            switches[start..end].iter().for_each(|switch| solver.add([*switch]));
        } else if end - start == 1 {
            removed.push(suspects[start]);
        } else {
            pending.extend([(start.midpoint(end), end), (start, start.midpoint(end))]);
        }
    }
    Ok(Some(removed))
}
