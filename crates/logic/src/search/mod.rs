//! What only a search can tell: whether the program can hold at all, in how many ways, and what follows from it.

mod blame;
mod queries;

use crate::budget::Budget;
use crate::derive::State;
use crate::inspect::Inspection;
use crate::program::{AtomId, Lit, Program, Query};
use crate::sat::{Solver, encode};
use crate::{Exhausted, Kind, Report};

/// The most atoms that are tested for a forced value, since each costs a call of the solver.
const FORCED_ATOMS_TRIED: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Models {
    None,
    One,
    /// Two differ on this atom.
    Several(AtomId),
}

struct Search<'a> {
    program: &'a Program,
    solver: Solver<'a>,
}

pub fn search(
    program: &Program,
    state: &State,
    Inspection { mut report, open }: Inspection,
    budget: &Budget,
) -> Result<Report, Exhausted> {
    let has_assumptions =
        program.assertions.iter().any(|(statement, _)| program.statement(*statement).kind == Kind::Assume);
    let has_questions = program.queries.iter().any(|(_, query)| !matches!(query, Query::Believes { .. }));
    if !report.conflicts.is_empty() && !has_assumptions && !has_questions {
        return Ok(report);
    }
    let mut formula = encode(program, state);
    let mut search = Search { program, solver: Solver::of(&formula, budget)? };
    let mut is_possible = search.solver.is_satisfiable(&[])?;
    if is_possible
        && program.is_bidirectional
        && let Models::Several(atom) = search.models(&[])?
    {
        report.underdetermined = Some(program.atom_text(atom));
    }
    search.answer_queries(&formula, &mut report, budget)?;
    // Nothing that is known is asserted, but all of it must be able to be true together.
    let known: Vec<Lit> = program.knowledge.iter().map(|(.., claim)| *claim).collect();
    if is_possible && !known.is_empty() && !search.solver.is_satisfiable(&known)? {
        program.knowledge.iter().for_each(|(statement, _, claim)| formula.add(*statement, [*claim]));
        is_possible = false;
    }
    if is_possible {
        search.name_forced_atoms(&open, &mut report)?;
    } else {
        drop(search);
        blame::blame(program, &formula, &mut report, budget)?;
    }
    Ok(report)
}

impl Search<'_> {
    /// Models are compared on the atoms that occur in a premise or a rule.
    fn models(&mut self, assumed: &[Lit]) -> Result<Models, Exhausted> {
        if !self.solver.is_satisfiable(assumed)? {
            return Ok(Models::None);
        }
        let compared = (0..self.program.atoms.len()).filter(|atom| self.program.atoms[*atom].is_constrained);
        let differences: Vec<Lit> =
            compared.map(|atom| Lit::new(atom, !self.solver.holds(Lit::new(atom, true)))).collect();
        let differs = self.solver.fresh();
        self.solver.add(differences.iter().copied().chain([!differs]));
        let has_another = self.solver.is_satisfiable(&[assumed, &[differs]].concat())?;
        let difference = differences.iter().find(|literal| has_another && self.solver.holds(**literal));
        self.solver.add([!differs]);
        Ok(difference.map_or(Models::One, |literal| Models::Several(literal.atom())))
    }

    /// A premise derives nothing, so a warning may wait for an atom that can have only one value.
    fn name_forced_atoms(&mut self, open: &[(usize, Vec<AtomId>)], report: &mut Report) -> Result<(), Exhausted> {
        let atoms = open.iter().flat_map(|(warning, atoms)| atoms.iter().map(move |atom| (*warning, *atom)));
        for (warning, atom) in atoms.take(FORCED_ATOMS_TRIED) {
            for literal in [true, false].map(|value| Lit::new(atom, value)) {
                if !self.solver.is_satisfiable(&[!literal])? {
                    let statement = if literal.is_true() { "FACT " } else { "" };
                    let text = self.program.literal_text(literal);
                    report.warnings[warning].hint = Some(format!(
                        "the program forces `{text}`, but nothing derives it; write `{statement}{text}` or a RULE"
                    ));
                }
            }
        }
        Ok(())
    }
}
