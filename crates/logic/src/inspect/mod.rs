//! Holds each statement against the three-valued state. Nothing propagates here.

mod grounds;
mod premises;
mod trace;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::derive::{Reason, Stage, State};
use crate::program::{AtomId, Lit, Program, Query, Rule, StatementId};
use crate::{Belief, Conflict, Defeated, Report, Valued, Warning};

/// The most conflicts that are listed, and the most warnings. The rest are counted.
const MOST_FINDINGS: usize = 10_000;

struct Inspector<'a> {
    program: &'a Program,
    state: &'a State,
    report: Report,
    /// Copies of a statement may come to the same finding.
    reported: FxHashSet<(StatementId, Vec<AtomId>)>,
    /// By atom, whether some rule concludes it.
    is_derivable: Vec<bool>,
    trace_steps_left: usize,
    /// The unknown atoms of each warning that a premise gave.
    open: Vec<(usize, Vec<AtomId>)>,
}

pub struct Inspection {
    pub report: Report,
    /// By the index of a warning, the unknown atoms for which it waits.
    pub open: Vec<(usize, Vec<AtomId>)>,
}

pub fn inspect(program: &Program, state: &State) -> Inspection {
    let mut is_derivable = vec![false; program.atoms.len()];
    let concluded =
        program.rules.iter().filter(|rule| !program.is_arithmetic(rule)).flat_map(|rule| &program[rule.then]);
    concluded.for_each(|literal| is_derivable[literal.atom()] = true);
    let (report, reported, open) = Default::default();
    let mut inspector =
        Inspector { program, state, report, reported, is_derivable, trace_steps_left: trace::MOST_STEPS, open };
    inspector.clashes();
    program.constraints.iter().for_each(|(statement, constraint)| inspector.constraint(*statement, *constraint));
    inspector.defaults();
    inspector.grounds();
    inspector.knowledge();
    for (statement, atom) in program.closed_pairs.iter().filter(|(_, atom)| state.holds(Lit::new(*atom, false))) {
        inspector.conflict_in_words(*statement, *atom, "denied, though the closed relation has this pair", &[*atom]);
    }
    for (statement, missing, hint) in &program.gaps {
        inspector.add_warning(*statement, missing.clone(), hint.clone());
    }
    inspector.derived_and_believed();
    Inspection { report: inspector.report, open: inspector.open }
}

impl Inspector<'_> {
    fn texts(&self, atoms: &[AtomId]) -> Vec<String> {
        atoms.iter().map(|atom| self.program.atom_text(*atom)).collect()
    }

    fn is_new(&mut self, statement: StatementId, atoms: &[AtomId]) -> bool {
        let mut atoms = atoms.to_vec();
        atoms.sort_unstable();
        self.reported.insert((statement, atoms))
    }

    fn omit(&mut self, list: &'static str, count: usize) {
        if count > 0 {
            let omitted = self.report.omitted.entry(list).or_default();
            *omitted = omitted.saturating_add(count);
        }
    }

    fn add_conflict(&mut self, statement: StatementId, atoms: Vec<String>, supports: &[AtomId]) {
        if self.report.conflicts.len() == MOST_FINDINGS {
            return self.omit("conflicts", 1);
        }
        let trace = self.trace(supports);
        self.report.conflicts.push(Conflict { origin: self.program.origin(statement), atoms, trace });
    }

    fn conflict_in_words(&mut self, statement: StatementId, atom: AtomId, why: &str, supports: &[AtomId]) {
        if self.is_new(statement, &[atom]) {
            self.add_conflict(statement, vec![format!("{} ({why})", self.program.atom_text(atom))], supports);
        }
    }

    fn add_warning(&mut self, statement: StatementId, blocked_by: Vec<String>, hint: String) {
        if self.report.warnings.len() == MOST_FINDINGS {
            return self.omit("warnings", 1);
        }
        self.report.warnings.push(Warning { origin: self.program.origin(statement), blocked_by, hint: Some(hint) });
    }

    fn warn_of_unknown(&mut self, statement: StatementId, unknown: Vec<AtomId>) {
        if self.report.warnings.len() == MOST_FINDINGS {
            return self.omit("warnings", 1);
        }
        let Some(&first) = unknown.first() else { return };
        let atom = unknown.iter().copied().find(|atom| !self.is_derivable[*atom]).unwrap_or(first);
        let text = self.program.atom_text(atom);
        let hint = match (self.is_derivable[atom], self.program.is_port(atom)) {
            (true, _) => format!("a rule could derive `{text}`, and has not; settle its WHEN"),
            (false, true) => format!("give the port `{text}` a value"),
            (false, false) => format!("nothing settles `{text}`; state it by FACT or NOT, or derive it by a RULE"),
        };
        self.add_warning(statement, self.texts(&unknown), hint);
        self.open.push((self.report.warnings.len() - 1, unknown));
    }

    fn clashes(&mut self) {
        let mut disputed = FxHashSet::default();
        let mut impossible = FxHashSet::default();
        for (literal, reason) in &self.state.clashes {
            let atom = literal.atom();
            match (*reason, self.state.values[atom]) {
                (Reason::Asserted(denial), Some((_, Reason::Asserted(claim)))) if disputed.insert(atom) => {
                    let why = format!("stated both true and false; see {}", self.program.origin(denial));
                    self.conflict_in_words(claim, atom, &why, &[]);
                }
                (Reason::Derived { rule, .. }, _) if self.program.is_arithmetic(&self.program.rules[rule]) => {
                    // All the rules of one quantity stumble over the same clash, and the first tells it.
                    let near = self.program[self.program.rules[rule].when.literals].iter().map(|it| it.atom());
                    let atoms: Vec<AtomId> = near.chain([atom]).collect();
                    if impossible.insert(self.program.rules[rule].statement) {
                        self.impossible_quantity(atoms);
                    }
                }
                (Reason::Derived { rule, trigger }, _) => {
                    let why = format!("derived as {}, though it is {}", literal.is_true(), !literal.is_true());
                    let supports = [self.supports(rule, trigger), vec![atom]].concat();
                    self.conflict_in_words(self.program.rules[rule].statement, atom, &why, &supports);
                }
                _ => {}
            }
        }
    }

    /// Blames the last of the statements whose comparisons lie behind the atoms.
    fn impossible_quantity(&mut self, atoms: Vec<AtomId>) {
        let comparisons = self.behind_arithmetic(atoms);
        let values = comparisons.iter().filter_map(|atom| self.state.values[*atom]);
        let texts: Vec<String> = values.clone().map(|(literal, _)| self.program.literal_text(literal)).collect();
        let statements = values.map(|(_, reason)| match reason {
            Reason::Asserted(statement) => statement,
            Reason::Derived { rule, .. } => self.program.rules[rule].statement,
        });
        if let Some(last) = statements.max() {
            self.add_conflict(last, vec![format!("{} (no whole number fits)", texts.join(" and "))], &comparisons);
        }
    }

    fn defaults(&mut self) {
        let (program, state) = (self.program, self.state);
        for (rule, stage) in
            program.rules.iter().zip(&state.stages).filter(|(rule, _)| !program[rule.unless].is_empty())
        {
            let exceptions = program[rule.unless].iter().copied();
            if matches!(stage, Stage::Waiting(_)) {
                let unsettled = exceptions.filter(|it| state.value(*it).is_none());
                let blocked_by = unsettled.map(|it| match program.is_hidden(it.atom()) {
                    true => program.origin(program.atoms[it.atom()].first_use).to_string(),
                    false => program.atom_text(it.atom()),
                });
                let hint = "defaults block each other in a circle, so none of them fires; say which wins with PREFERS, in place of UNLESS";
                self.add_warning(rule.statement, blocked_by.collect(), hint.to_owned());
                continue;
            }
            let when = &program[rule.when.literals];
            let true_ones = when.iter().filter(|it| state.holds(**it)).count();
            let alternatives = if rule.when.is_any { true_ones } else { usize::from(true_ones == when.len()) };
            let blockers: Vec<AtomId> =
                exceptions.filter(|it| alternatives > 0 && state.holds(*it)).flat_map(|it| self.behind(it)).collect();
            if !blockers.is_empty() {
                let consequent = self.texts(&atoms_of(program, rule)).join(", ");
                let defeated =
                    Defeated { origin: program.origin(rule.statement), consequent, blocked_by: self.texts(&blockers) };
                self.report.defeated.extend(std::iter::repeat_n(defeated, alternatives));
            }
        }
    }

    /// The atoms to name for an exception that is true. For a winner's signal, those that the winner concludes.
    fn behind(&self, exception: Lit) -> Vec<AtomId> {
        match self.state.values[exception.atom()] {
            Some((_, Reason::Derived { rule, .. })) if self.program.is_hidden(exception.atom()) => {
                atoms_of(self.program, &self.program.rules[rule])
            }
            _ => vec![exception.atom()],
        }
    }

    fn knowledge(&mut self) {
        let program = self.program;
        let knowers: FxHashMap<Lit, _> = program.knowledge.iter().map(|(_, agent, claim)| (*claim, *agent)).collect();
        let mut disputed = FxHashSet::default();
        for (statement, agent, claim) in &program.knowledge {
            let (atom, agent, is_true) = (claim.atom(), &program.names[*agent], claim.is_true());
            match (self.state.value(*claim), knowers.get(&!*claim)) {
                (Some(true), _) => {}
                (Some(false), _) => self.conflict_in_words(
                    *statement,
                    atom,
                    &format!("{agent} knows it to be {is_true}, and it is not"),
                    &[atom],
                ),
                (None, Some(other)) if disputed.insert(atom) => {
                    let why =
                        format!("{agent} knows it to be {is_true}, and {} to be {}", &program.names[*other], !is_true);
                    self.conflict_in_words(*statement, atom, &why, &[]);
                }
                (None, Some(_)) => {}
                (None, None) => self.warn_of_unknown(*statement, vec![atom]),
            }
        }
    }

    fn derived_and_believed(&mut self) {
        let (program, state) = (self.program, self.state);
        let derived = state.derived.iter().filter(|atom| !program.is_hidden(**atom)).filter_map(|atom| {
            match state.values[*atom]? {
                (literal, Reason::Derived { rule, .. }) => Some(Valued {
                    origin: program.origin(program.rules[rule].statement),
                    atom: program.atom_text(*atom),
                    value: literal.is_true(),
                }),
                _ => None,
            }
        });
        self.report.derived = derived.collect();
        for (statement, query) in &program.queries {
            if let Query::Believes { agent, claim } = query
                && state.holds(!*claim)
            {
                let (agent, claim) = (program.names[*agent].to_owned(), program.literal_text(*claim));
                self.report.beliefs.push(Belief { origin: program.origin(*statement), agent, claim });
            }
        }
    }
}

fn atoms_of(program: &Program, rule: &Rule) -> Vec<AtomId> {
    program[rule.then].iter().map(|literal| literal.atom()).collect()
}
