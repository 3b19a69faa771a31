//! `batsat`, within a budget.

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, Var, lbool};

use super::Formula;
use crate::Exhausted;
use crate::budget::Budget;
use crate::program::{Lit, StatementId};

struct Meter<'a>(&'a Budget<'a>, std::cell::Cell<bool>);

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.0.count_conflict();
        }
    }

    /// Whether the budget is used up. Once true it stays true, or the solver would only restart.
    fn stop(&self) -> bool {
        self.1.set(self.1.get() || self.0.step().and(self.0.check_conflicts()).is_err());
        self.1.get()
    }
}

pub struct Solver<'a> {
    inner: batsat::Solver<Meter<'a>>,
    budget: &'a Budget<'a>,
    buffer: Vec<batsat::Lit>,
}

fn theirs(literal: Lit) -> batsat::Lit {
    batsat::Lit::new(Var::unsafe_from_idx(literal.atom() as u32), literal.is_true())
}

impl<'a> Solver<'a> {
    pub fn of(formula: &Formula, budget: &'a Budget<'a>) -> Result<Self, Exhausted> {
        Ok(Self::with_switches(formula, &[], budget)?.0)
    }

    /// Each statement of `optional`, which is sorted, holds only where its switch is assumed.
    pub fn with_switches(
        formula: &Formula,
        optional: &[StatementId],
        budget: &'a Budget<'a>,
    ) -> Result<(Self, Vec<Lit>), Exhausted> {
        let inner = batsat::Solver::new(SolverOpts::default(), Meter(budget, false.into()));
        let mut solver = Self { inner, budget, buffer: Vec::new() };
        for _ in 0..formula.variables {
            solver.fresh();
        }
        let switches: Vec<Lit> = optional.iter().map(|_| solver.fresh()).collect();
        for (owner, literals) in formula.clauses() {
            budget.step()?;
            let off = optional.binary_search(&owner).ok().map(|at| !switches[at]);
            solver.add(literals.iter().copied().chain(off));
        }
        Ok((solver, switches))
    }

    pub fn fresh(&mut self) -> Lit {
        Lit::new(self.inner.new_var_default().idx() as usize, true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.buffer.clear();
        self.buffer.extend(clause.into_iter().map(theirs));
        self.inner.add_clause_reuse(&mut self.buffer);
    }

    pub fn is_satisfiable(&mut self, assumed: &[Lit]) -> Result<bool, Exhausted> {
        self.buffer.clear();
        self.buffer.extend(assumed.iter().copied().map(theirs));
        let result = self.inner.solve_limited(&self.buffer);
        self.budget.check()?;
        if result == lbool::UNDEF { Err(Exhausted::Cancelled) } else { Ok(result == lbool::TRUE) }
    }

    /// Whether the literal is true in the last model.
    pub fn holds(&self, literal: Lit) -> bool {
        self.inner.value_lit(theirs(literal)) == lbool::TRUE
    }

    /// Whether the last refutation drew on this assumption.
    pub fn is_blamed(&self, assumed: Lit) -> bool {
        self.inner.unsat_core_contains_var(theirs(assumed).var())
    }
}
