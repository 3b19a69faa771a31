//! The smallest situations in which rules clash, whether or not a fact states them.
//!
//! A situation is a set of conditions. `implications` says which there are, and `parts` splits the rules into groups
//! whose conclusions bear on each other. `candidates` finds the smallest sets of conditions under which a group's
//! conclusions cannot all hold, and `denial` drops those that the rules themselves exclude.

mod candidates;
mod denial;
mod implications;
mod parts;
mod wording;

use candidates::Candidates;
use denial::Denials;
use implications::Implications;

use crate::budget::Budget;
use crate::derive::State;
use crate::program::{Lit, Program};
use crate::sat::{DEFINITION, Formula, Propagator, Solver, background, encode, minimal_clash};
use crate::{Clashing, Exhausted, Scenario, ScenarioSearch, Scenarios};

/// The most situations that are reported.
pub const MOST_SCENARIOS: usize = 100;

/// The program has to be free of conflicts. A search that ends early with no finding has no result.
pub fn search(program: &Program, state: &State, budget: &Budget) -> Result<Scenarios, Exhausted> {
    let mut found = Vec::new();
    let search = match collect(program, state, &mut found, budget) {
        Ok(search) => search,
        Err(Exhausted::Time(_)) if !found.is_empty() => ScenarioSearch::TimeLimit,
        Err(Exhausted::Conflicts(_)) if !found.is_empty() => ScenarioSearch::ConflictLimit,
        Err(why) => return Err(why),
    };
    found.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
    Ok(Scenarios { search, findings: found.into_iter().map(|(_, scenario)| scenario).collect() })
}

fn collect(
    program: &Program,
    state: &State,
    found: &mut Vec<(Vec<Lit>, Scenario)>,
    budget: &Budget,
) -> Result<ScenarioSearch, Exhausted> {
    let (whole, mut background) = (encode(program, state), background(program));
    let implications = Implications::of(program, &mut background, budget)?;
    let mut facts = Propagator::new(background.clone(), budget)?;
    let mut solver = Solver::of(&whole, budget)?;
    let mut denials = Denials::new(program, &implications, &background, budget)?;
    let mut candidates = Candidates::new(&background, parts::split(&implications, &background, budget)?, budget)?;
    while let Some(conditions) = candidates.next()? {
        if denials.excludes(&conditions, &mut facts)? {
            continue;
        }
        let situation = smallest(conditions, &mut solver)?;
        let mut is_covered = false;
        for (known, _) in found.iter() {
            is_covered = is_covered || facts.implies(&situation, known)?;
        }
        if is_covered {
            continue;
        }
        let scenario = describe(program, &whole, &situation, budget)?;
        let narrower = found.iter().map(|(known, _)| facts.implies(known, &situation));
        let mut is_narrower = narrower.collect::<Result<Vec<_>, _>>()?.into_iter();
        found.retain(|_| is_narrower.next() == Some(false));
        if found.len() == MOST_SCENARIOS {
            return Ok(ScenarioSearch::FindingLimit);
        }
        found.push((situation, scenario));
    }
    Ok(ScenarioSearch::Complete)
}

/// Leaves out each condition without which the program still cannot hold. Those with NOT are tried first.
fn smallest(mut conditions: Vec<Lit>, program: &mut Solver) -> Result<Vec<Lit>, Exhausted> {
    conditions.sort_by_key(|it| !it.is_true());
    for at in (0..conditions.len()).rev() {
        let condition = conditions.remove(at);
        if program.is_satisfiable(&conditions)? {
            conditions.insert(at, condition);
        }
    }
    conditions.sort();
    Ok(conditions)
}

fn describe(program: &Program, whole: &Formula, situation: &[Lit], budget: &Budget) -> Result<Scenario, Exhausted> {
    let mut formula = whole.clone();
    situation.iter().for_each(|condition| formula.add(DEFINITION, [*condition]));
    let rules = minimal_clash(&formula, &formula.owners(), budget)?.into_iter().map(|statement| {
        let origin = program.origin(statement);
        let claim = || program.assertions.iter().find(|(own, _)| *own == statement);
        let label = origin.premise.clone().or_else(|| claim().map(|(_, literal)| program.literal_text(*literal)));
        Clashing { origin, label: label.unwrap_or_default() }
    });
    Ok(Scenario { situation: wording::situation(program, situation), rules: rules.collect() })
}
