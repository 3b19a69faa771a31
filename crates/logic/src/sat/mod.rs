//! The program as a two-valued formula, and the SAT solver that answers questions about it.

mod core;
mod encode;
mod propagate;
mod solver;

pub use core::{minimal_clash, minimal_repair};

pub use encode::{background, encode};
pub use propagate::Propagator;
pub use solver::Solver;

use crate::program::{Lists, Lit, StatementId};

/// The owner of the clauses that only define a helper variable, or are arithmetic. They can always be satisfied.
pub const DEFINITION: StatementId = StatementId::MAX;

/// Its first variables are the program's atoms.
#[derive(Clone, Default)]
pub struct Formula {
    pub variables: usize,
    literals: Vec<Lit>,
    /// Each clause's end in `literals`, and the statement that it comes from.
    clauses: Vec<(u32, StatementId)>,
}

impl Formula {
    pub fn new(variables: usize) -> Self {
        Self { variables, ..Self::default() }
    }

    pub fn fresh(&mut self) -> Lit {
        self.variables += 1;
        Lit::new(self.variables - 1, true)
    }

    pub fn add(&mut self, owner: StatementId, literals: impl IntoIterator<Item = Lit>) {
        self.literals.extend(literals);
        self.clauses.push((self.literals.len() as u32, owner));
    }

    pub fn clause(&self, index: usize) -> (StatementId, &[Lit]) {
        let start = index.checked_sub(1).map_or(0, |before| self.clauses[before].0);
        let (end, owner) = self.clauses[index];
        (owner, &self.literals[start as usize..end as usize])
    }

    pub fn clauses(&self) -> impl Iterator<Item = (StatementId, &[Lit])> + Clone {
        (0..self.clauses.len()).map(|index| self.clause(index))
    }

    pub fn clauses_by_literal(&self) -> Lists {
        let clauses = self.clauses().enumerate();
        let uses = clauses.flat_map(|(index, (_, literals))| literals.iter().map(move |it| (it.index(), index)));
        Lists::new(2 * self.variables, uses)
    }

    /// The statements that have a clause, in order.
    pub fn owners(&self) -> Vec<StatementId> {
        let mut owners: Vec<StatementId> =
            self.clauses.iter().map(|(_, owner)| *owner).filter(|it| *it != DEFINITION).collect();
        owners.dedup();
        owners.sort_unstable();
        owners.dedup();
        owners
    }

    /// These clauses over as few variables as they need.
    pub fn compact<'a>(clauses: impl Iterator<Item = (StatementId, &'a [Lit])>) -> Self {
        let (mut formula, mut numbers) = (Self::default(), rustc_hash::FxHashMap::default());
        for (owner, literals) in clauses {
            let renumbered = literals.iter().map(|literal| {
                let next = numbers.len();
                Lit::new(*numbers.entry(literal.atom()).or_insert(next), literal.is_true())
            });
            formula.add(owner, renumbered);
        }
        formula.variables = numbers.len();
        formula
    }
}
