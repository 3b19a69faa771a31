//! The report of a program that has no model.

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::program::{Lit, Program, StatementId};
use crate::sat::{Formula, Solver, minimal_clash, minimal_repair};
use crate::{Conflict, Culprit, Exhausted, Fix, Kind, Origin, Remedy, Report};

/// How many assertions of a clash are tested for whether flipping them resolves everything.
const FLIPS_TRIED: usize = 32;

pub fn blame(program: &Program, formula: &Formula, report: &mut Report, budget: &Budget) -> Result<(), Exhausted> {
    let owners = formula.owners();
    let assumptions: Vec<StatementId> =
        owners.iter().copied().filter(|it| program.statement(*it).kind == Kind::Assume).collect();
    let repair = if assumptions.is_empty() { None } else { minimal_repair(formula, &assumptions, budget)? };
    let is_hidden = report.conflicts.is_empty();
    let claims = program
        .assertions
        .iter()
        .copied()
        .chain(program.knowledge.iter().map(|(statement, _, claim)| (*statement, *claim)));
    let blamer = Blamer { program, formula, claims: claims.collect(), budget };
    let sentence = match repair {
        Some(repair) => {
            report.retract = blamer.culprits(&minimal_clash(formula, &assumptions, budget)?)?;
            report.retract_all = repair.into_iter().map(|statement| blamer.culprit(statement, None)).collect();
            "the assumptions cannot all hold with the rest of the program"
        }
        None if is_hidden => {
            report.unsat_core = blamer.culprits(&minimal_clash(formula, &owners, budget)?)?;
            "the statements cannot all hold, whatever values the unknown atoms have"
        }
        None => return Ok(()),
    };
    if is_hidden {
        let origin = Origin { premise: None, kind: Kind::Unsat, source: "<system>".into(), line: 0 };
        report.conflicts.push(Conflict { origin, atoms: vec![sentence.to_owned()], trace: Vec::new() });
    }
    Ok(())
}

struct Blamer<'a> {
    program: &'a Program,
    formula: &'a Formula,
    /// The statements that are about one literal.
    claims: FxHashMap<StatementId, Lit>,
    budget: &'a Budget<'a>,
}

impl Blamer<'_> {
    /// The rest of a minimal clash implies the opposite of each of its assertions, so a flip always resolves it.
    fn culprits(&self, clash: &[StatementId]) -> Result<Vec<Culprit>, Exhausted> {
        let tried: Vec<StatementId> =
            clash.iter().copied().filter(|it| self.claims.contains_key(it)).take(FLIPS_TRIED).collect();
        let mut leaves_conflict = FxHashMap::default();
        if !tried.is_empty() {
            let (mut solver, switches) = Solver::with_switches(self.formula, &tried, self.budget)?;
            for (statement, own) in tried.iter().zip(&switches) {
                let others: Vec<Lit> = switches.iter().copied().filter(|switch| switch != own).collect();
                leaves_conflict.insert(*statement, !solver.is_satisfiable(&others)?);
            }
        }
        Ok(clash
            .iter()
            .map(|statement| self.culprit(*statement, Some(leaves_conflict.get(statement) == Some(&true))))
            .collect())
    }

    /// `flip` is whether a flip leaves a conflict, if one is to be offered.
    fn culprit(&self, statement: StatementId, flip: Option<bool>) -> Culprit {
        let (origin, claim) = (self.program.origin(statement), self.claims.get(&statement));
        let label = match claim {
            Some(literal) if matches!(origin.kind, Kind::Assume | Kind::Knows) => self.program.literal_text(*literal),
            Some(literal) => self.program.atom_text(literal.atom()),
            None => origin.premise.clone().unwrap_or_default(),
        };
        let drop = Fix { action: Remedy::Drop, target: label.clone(), leaves_conflict: false };
        let flip = claim.zip(flip).map(|(literal, leaves_conflict)| Fix {
            action: Remedy::Flip,
            target: self.program.literal_text(!*literal),
            leaves_conflict,
        });
        Culprit { origin, label, fixes: [drop].into_iter().chain(flip).collect() }
    }
}
