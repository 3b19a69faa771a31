//! Each smallest set of conditions that the facts and lists allow, and under which conclusions cannot all hold.
//!
//! One solver proposes conditions, and another looks for conclusions that satisfy the rules under them. If it finds
//! some, the next proposal has to switch on a rule that they break. So the situations are never tried one by one.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::parts::Part;
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::Lit;
use crate::sat::{DEFINITION, Formula, Solver};

pub struct Candidates<'a> {
    budget: &'a Budget<'a>,
    proposer: Solver<'a>,
    /// By condition, the proposer's variable that puts it in the situation.
    choices: FxHashMap<Lit, Lit>,
    parts: std::vec::IntoIter<Part>,
    current: Option<Current<'a>>,
}

/// The part that is being searched, with the proposer's variables for it.
struct Current<'a> {
    checker: Checker<'a>,
    /// What was learnt about this part holds while this is assumed.
    is_searched: Lit,
    /// By guard: all its conditions are chosen.
    is_chosen: Vec<Lit>,
}

struct Checker<'a> {
    part: Part,
    solver: Solver<'a>,
    /// By guard, the switch of its clause.
    switches: Vec<Lit>,
}

impl<'a> Candidates<'a> {
    pub fn new(background: &Formula, parts: Vec<Part>, budget: &'a Budget<'a>) -> Result<Self, Exhausted> {
        let proposer = Solver::of(background, budget)?;
        Ok(Self { budget, proposer, choices: FxHashMap::default(), parts: parts.into_iter(), current: None })
    }

    pub fn next(&mut self) -> Result<Option<Vec<Lit>>, Exhausted> {
        loop {
            let Some(Current { checker, is_searched, is_chosen }) = &mut self.current else {
                let Some(part) = self.parts.next() else { return Ok(None) };
                self.current = Some(self.begin(part)?);
                continue;
            };
            if !self.proposer.is_satisfiable(&[*is_searched])? {
                self.proposer.add([!*is_searched]);
                self.current = None;
                continue;
            }
            let conditions = checker.part.guards.iter().flatten().copied();
            let proposed: BTreeSet<Lit> = conditions.filter(|it| self.proposer.holds(self.choices[it])).collect();
            if checker.can_hold(&proposed)? {
                let broken = checker.fewest_broken()?.into_iter().map(|guard| is_chosen[guard]);
                self.proposer.add(broken.chain([!*is_searched]));
                continue;
            }
            let smallest = checker.shrink(proposed)?;
            self.proposer.add(smallest.iter().map(|it| !self.choices[it]));
            return Ok(Some(smallest));
        }
    }

    fn begin(&mut self, part: Part) -> Result<Current<'a>, Exhausted> {
        let Self { proposer, choices, .. } = self;
        let mut is_chosen = Vec::new();
        for guard in &part.guards {
            let all = proposer.fresh();
            for condition in guard {
                let choice = *choices.entry(*condition).or_insert_with(|| {
                    let choice = proposer.fresh();
                    proposer.add([!choice, *condition]);
                    choice
                });
                proposer.add([!all, choice]);
            }
            is_chosen.push(all);
        }
        let (solver, switches) = Solver::with_switches(&part.formula, &part.formula.owners(), self.budget)?;
        Ok(Current { checker: Checker { part, solver, switches }, is_searched: proposer.fresh(), is_chosen })
    }
}

impl Checker<'_> {
    fn switched_on(&self, conditions: &BTreeSet<Lit>) -> Vec<usize> {
        let guards = &self.part.guards;
        (0..guards.len()).filter(|guard| guards[*guard].iter().all(|it| conditions.contains(it))).collect()
    }

    fn can_hold(&mut self, conditions: &BTreeSet<Lit>) -> Result<bool, Exhausted> {
        let switches: Vec<Lit> = self.switched_on(conditions).into_iter().map(|guard| self.switches[guard]).collect();
        self.solver.is_satisfiable(&switches)
    }

    /// By guard, whether the last model satisfies its clause.
    fn satisfied(&self) -> Vec<bool> {
        let guarded = self.part.formula.clauses().filter(|(owner, _)| *owner != DEFINITION);
        guarded.map(|(_, literals)| literals.iter().any(|it| self.solver.holds(*it))).collect()
    }

    /// Improves the last model until it can satisfy no further clause, and returns the guards of those that it breaks.
    fn fewest_broken(&mut self) -> Result<Vec<usize>, Exhausted> {
        let mut is_kept = self.satisfied();
        loop {
            let (kept, broken): (Vec<usize>, Vec<usize>) = (0..is_kept.len()).partition(|guard| is_kept[*guard]);
            let one_more = self.solver.fresh();
            self.solver.add(broken.iter().map(|guard| self.switches[*guard]).chain([!one_more]));
            let assumed: Vec<Lit> = kept.iter().map(|guard| self.switches[*guard]).chain([one_more]).collect();
            let better = self.solver.is_satisfiable(&assumed)?.then(|| self.satisfied());
            self.solver.add([!one_more]);
            match better {
                Some(better) => is_kept = better,
                None => return Ok(broken),
            }
        }
    }

    /// Leaves out conditions for as long as the clash remains. The last call of the solver found that clash.
    fn shrink(&mut self, proposed: BTreeSet<Lit>) -> Result<Vec<Lit>, Exhausted> {
        let blamed = self.switched_on(&proposed).into_iter().filter(|it| self.solver.is_blamed(self.switches[*it]));
        let mut conditions: BTreeSet<Lit> = blamed.flat_map(|guard| &self.part.guards[guard]).copied().collect();
        for condition in conditions.clone() {
            conditions.remove(&condition);
            if self.can_hold(&conditions)? {
                conditions.insert(condition);
            }
        }
        Ok(conditions.into_iter().collect())
    }
}
