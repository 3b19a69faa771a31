//! Rules and premises with WHEN and THEN in one form, and the conditions that a situation may have.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::Exhausted;
use crate::budget::Budget;
use crate::derive::conclusions;
use crate::program::{Constraint, Lists, Lit, Program, Rule, Side};
use crate::sat::Formula;

/// Past this many literals, a helper variable stands for the conditions that several conclusions share.
const LARGEST_REPEATED: usize = 1_024;

/// If all of `when` are true, then one of `then` is.
pub struct Implication {
    pub when: Vec<Lit>,
    pub then: Vec<Lit>,
}

pub struct Implications {
    pub all: Vec<Implication>,
    /// By literal, the implications that have it as a condition.
    pub needing: Lists,
    /// By literal, whether a situation may have it.
    pub is_free: Vec<bool>,
}

struct Builder<'a> {
    program: &'a Program,
    background: &'a mut Formula,
    all: Vec<Implication>,
    /// Conditions that count as true unless something says otherwise, such as the absence of an exception.
    presumed: Vec<Lit>,
    /// A helper for each value of a signal, so that neither is true without a reason.
    signals: FxHashMap<Lit, Lit>,
}

impl Implications {
    /// Helper variables are taken from `background`, which gets no clause about them.
    pub fn of(program: &Program, background: &mut Formula, budget: &Budget) -> Result<Self, Exhausted> {
        let first_helper = background.variables;
        let (all, presumed, signals) = Default::default();
        let mut builder = Builder { program, background, all, presumed, signals };
        for (_, constraint) in &program.constraints {
            budget.step()?;
            if let Constraint::Implication { when, then } = *constraint {
                let conditions = builder.conditions(when, true);
                builder.add(conditions, &program[then.literals], then.is_any);
            }
        }
        let mut silences: BTreeMap<Lit, Vec<Lit>> = BTreeMap::new();
        for rule in program.rules.iter().filter(|rule| !program.is_arithmetic(rule)) {
            budget.step()?;
            builder.add_rule(rule);
            if !program[rule.raises].is_empty() {
                let is_silent = builder.silence(rule);
                program[rule.raises].iter().for_each(|signal| silences.entry(*signal).or_default().push(is_silent));
            }
        }
        for (signal, silent) in silences {
            let is_lowered = builder.named(!signal);
            builder.add(silent, &[is_lowered], false);
        }
        let Builder { all, mut presumed, .. } = builder;
        let uses = all.iter().enumerate().flat_map(|(index, it)| it.when.iter().map(move |it| (it.index(), index)));
        let needing = Lists::new(2 * background.variables, uses);
        presumed.extend(not_always_within_reach(&all, &needing, background));
        let mut is_free = free_conditions(&all, &needing, 2 * background.variables, &presumed);
        is_free[2 * first_helper..].fill(false);
        // What a list or arithmetic can make of a situation's conditions belongs to the situation too.
        let given = (0..is_free.len()).filter(|index| is_free[*index]).map(Lit::at).collect();
        for (index, is_reached) in within_reach(given, background, budget)?.into_iter().enumerate() {
            is_free[index] = is_reached && needing.of(index).len() > 0;
        }
        Ok(Self { all, needing, is_free })
    }
}

/// The conditions whose rule a situation may rule out. If owners are admins, and no owner is a guest, an admin may still
/// be one. Other concluded conditions need not be given, since their rule's conditions lead to the same clashes.
fn not_always_within_reach(all: &[Implication], needing: &Lists, background: &Formula) -> Vec<Lit> {
    let clauses_with = background.clauses_by_literal();
    let mut is_in_use: Vec<bool> = (0..2 * background.variables).map(|index| needing.of(index).len() > 0).collect();
    all.iter().flat_map(|it| &it.then).for_each(|conclusion| is_in_use[conclusion.index()] = true);
    let may_be_denied = |it: &Lit| is_in_use[(!*it).index()] || clauses_with.of((!*it).index()).len() > 0;
    let conclusions = all.iter().filter(|it| it.when.iter().any(may_be_denied)).flat_map(|it| &it.then);
    conclusions.copied().filter(|it| needing.of(it.index()).len() > 0).collect()
}

/// The conditions that no rule concludes, that rules conclude only in a circle, or that are presumed.
fn free_conditions(all: &[Implication], needing: &Lists, literals: usize, presumed: &[Lit]) -> Vec<bool> {
    let mut is_free: Vec<bool> = (0..literals).map(|index| needing.of(index).len() > 0).collect();
    all.iter().flat_map(|it| &it.then).for_each(|conclusion| is_free[conclusion.index()] = false);
    presumed.iter().for_each(|condition| is_free[condition.index()] = true);
    let mut wanting: Vec<usize> = all.iter().map(|it| it.when.len()).collect();
    let (mut pending, mut is_reached): (Vec<usize>, _) =
        ((0..literals).filter(|index| is_free[*index]).collect(), vec![false; literals]);
    while let Some(literal) = pending.pop() {
        if std::mem::replace(&mut is_reached[literal], true) {
            continue;
        }
        for index in needing.of(literal) {
            wanting[index] -= 1;
            // A choice between conclusions brings none of them about.
            if let (0, [conclusion]) = (wanting[index], &all[index].then[..]) {
                pending.push(conclusion.index());
            }
        }
    }
    (0..literals).map(|index| is_free[index] || !is_reached[index] && needing.of(index).len() > 0).collect()
}

/// By literal, whether it is one of these, or they can help to make it true through lists and arithmetic.
pub fn within_reach(mut pending: Vec<Lit>, background: &Formula, budget: &Budget) -> Result<Vec<bool>, Exhausted> {
    let (clauses_with, mut is_reached) = (background.clauses_by_literal(), vec![false; 2 * background.variables]);
    let mut visits = vec![0; background.clauses().count()];
    while let Some(literal) = pending.pop() {
        budget.step()?;
        if std::mem::replace(&mut is_reached[literal.index()], true) {
            continue;
        }
        for clause in clauses_with.of((!literal).index()) {
            // Two visits have passed on all of a clause's literals, unless it repeats one.
            let literals = background.clause(clause).1;
            if visits[clause] < 2 {
                pending.extend(literals.iter().filter(|it| **it != !literal));
                visits[clause] += usize::from(literals.iter().filter(|it| **it == !literal).count() == 1);
            }
        }
    }
    Ok(is_reached)
}

impl Builder<'_> {
    fn named(&mut self, literal: Lit) -> Lit {
        if !self.program.is_hidden(literal.atom()) {
            return literal;
        }
        *self.signals.entry(literal).or_insert_with(|| self.background.fresh())
    }

    /// Literals that are all true just when the side has the given value.
    fn conditions(&mut self, side: Side, value: bool) -> Vec<Lit> {
        let literals = self.program[side.literals].iter().map(|it| if value { *it } else { !*it });
        if side.is_any != value {
            return literals.collect();
        }
        let some = self.background.fresh();
        self.all.extend(literals.map(|it| Implication { when: vec![it], then: vec![some] }));
        vec![some]
    }

    fn add(&mut self, mut when: Vec<Lit>, then: &[Lit], is_any: bool) {
        if is_any {
            return self.all.push(Implication { when, then: then.to_vec() });
        }
        if when.len() * then.len() > LARGEST_REPEATED {
            let is_met = vec![self.background.fresh()];
            self.all.push(Implication { when: std::mem::replace(&mut when, is_met.clone()), then: is_met });
        }
        self.all.extend(then.iter().map(|it| Implication { when: when.clone(), then: vec![*it] }));
    }

    fn add_rule(&mut self, rule: &Rule) {
        let program = self.program;
        let mut when = self.conditions(rule.when, true);
        for exception in &program[rule.unless] {
            when.push(self.named(!*exception));
            self.presumed.extend((!program.is_hidden(exception.atom())).then_some(!*exception));
        }
        let then: Vec<Lit> = conclusions(program, rule).map(|it| self.named(it)).collect();
        self.add(when, &then, false);
    }

    /// A helper that is true when a rule which wins over another does not fire.
    fn silence(&mut self, rule: &Rule) -> Lit {
        let (program, is_silent) = (self.program, self.background.fresh());
        self.presumed.extend(program[rule.when.literals].iter().map(|it| !*it));
        let is_unmet = self.conditions(rule.when, false);
        self.add(is_unmet, &[is_silent], false);
        for exception in &program[rule.unless] {
            let exception = self.named(*exception);
            self.add(vec![exception], &[is_silent], false);
        }
        is_silent
    }
}
