//! A program's clauses, in a size that is linear in the program's.

use super::{DEFINITION, Formula};
use crate::derive::State;
use crate::program::{Constraint, Lit, Program, Rule, Side, StatementId};

/// Up to this length, a clause for each pair of a list is smaller and quicker than a ladder of helper variables.
const LONGEST_PAIRWISE: usize = 16;

pub fn encode(program: &Program, state: &State) -> Formula {
    let mut formula = Formula::new(program.atoms.len());
    // First, so that the solver can drop what they satisfy as it comes.
    program.assertions.iter().for_each(|(statement, literal)| formula.add(*statement, [*literal]));
    for (statement, pair) in program.closed_pairs.iter().map(|(statement, atom)| (*statement, Lit::new(*atom, true))) {
        if state.holds(!pair) {
            formula.add(statement, [pair]);
        }
    }
    program.rules.iter().for_each(|it| rule(&mut formula, program, it));
    program.constraints.iter().for_each(|it| constraint(&mut formula, program, *it));
    define_signals(&mut formula, program);
    formula
}

/// What holds with no WHEN: the assertions, arithmetic and the lists.
pub fn background(program: &Program) -> Formula {
    let mut formula = Formula::new(program.atoms.len());
    program.assertions.iter().for_each(|(statement, literal)| formula.add(*statement, [*literal]));
    program.rules.iter().filter(|it| program.is_arithmetic(it)).for_each(|it| rule(&mut formula, program, it));
    let lists = program.constraints.iter().filter(|(_, it)| !matches!(it, Constraint::Implication { .. }));
    lists.for_each(|it| constraint(&mut formula, program, *it));
    formula
}

fn rule(formula: &mut Formula, program: &Program, rule: &Rule) {
    let owner = if program.is_arithmetic(rule) { DEFINITION } else { rule.statement };
    let then = Side { is_any: false, literals: rule.then };
    implication(formula, program, owner, [rule.when, then], &program[rule.unless]);
}

fn constraint(formula: &mut Formula, program: &Program, (statement, constraint): (StatementId, Constraint)) {
    match constraint {
        Constraint::AtLeastOne(items) => formula.add(statement, program[items].iter().copied()),
        Constraint::AtMostOne(items) => at_most_one(formula, statement, &program[items]),
        Constraint::Implication { when, then } => implication(formula, program, statement, [when, then], &[]),
    }
}

fn at_most_one(formula: &mut Formula, statement: StatementId, items: &[Lit]) {
    if items.len() <= LONGEST_PAIRWISE {
        for (at, a) in items.iter().enumerate() {
            items[at + 1..].iter().for_each(|b| formula.add(statement, [!*a, !*b]));
        }
        return;
    }
    let mut some_earlier = items[0];
    for item in items[1..].iter().copied() {
        let some_so_far = formula.fresh();
        formula.add(statement, [!some_earlier, !item]);
        formula.add(statement, [!some_earlier, some_so_far]);
        formula.add(statement, [!item, some_so_far]);
        some_earlier = some_so_far;
    }
}

fn implication(
    formula: &mut Formula,
    program: &Program,
    statement: StatementId,
    [when, then]: [Side; 2],
    unless: &[Lit],
) {
    let (conditions, results) = (&program[when.literals], &program[then.literals]);
    let conditions = conditions.chunks(if when.is_any { 1 } else { conditions.len() });
    let results = results.chunks(if then.is_any { results.len() } else { 1 });
    let negated = |part: &'_ [Lit]| part.iter().map(|literal| !*literal).collect::<Vec<_>>();
    if conditions.len() == 1 && results.len() == 1 {
        let unmet = program[when.literals].iter().map(|literal| !*literal);
        return formula.add(statement, unmet.chain(unless.iter().chain(&program[then.literals]).copied()));
    }
    if program[when.literals].len() + program[then.literals].len() + unless.len() <= LONGEST_PAIRWISE {
        for condition in conditions {
            results.clone().for_each(|result| formula.add(statement, [&negated(condition), unless, result].concat()));
        }
        return;
    }
    let (is_met, applies) = (formula.fresh(), formula.fresh());
    conditions.for_each(|condition| formula.add(statement, negated(condition).into_iter().chain([is_met])));
    formula.add(statement, unless.iter().copied().chain([!is_met, applies]));
    results.for_each(|result| formula.add(statement, result.iter().copied().chain([!applies])));
}

/// A signal is true just when one of the rules that raise it fires.
fn define_signals(formula: &mut Formula, program: &Program) {
    let mut causes = std::collections::BTreeMap::<Lit, Vec<Lit>>::new();
    for rule in program.rules.iter().filter(|rule| !program[rule.raises].is_empty()) {
        let when = &program[rule.when.literals];
        let is_met = match rule.when.is_any {
            true => !all_of(formula, when.iter().map(|literal| !*literal).collect()),
            false => all_of(formula, when.to_vec()),
        };
        let fires = all_of(formula, program[rule.unless].iter().map(|exception| !*exception).chain([is_met]).collect());
        program[rule.raises].iter().for_each(|signal| causes.entry(*signal).or_default().push(fires));
    }
    for (signal, causes) in causes {
        causes.iter().for_each(|cause| formula.add(DEFINITION, [!*cause, signal]));
        formula.add(DEFINITION, causes.into_iter().chain([!signal]));
    }
}

fn all_of(formula: &mut Formula, literals: Vec<Lit>) -> Lit {
    if let [only] = literals[..] {
        return only;
    }
    let all = formula.fresh();
    literals.iter().for_each(|literal| formula.add(DEFINITION, [!all, *literal]));
    formula.add(DEFINITION, literals.into_iter().map(|literal| !literal).chain([all]));
    all
}
