//! The chain of reasons behind some values.

use rustc_hash::FxHashSet;

use super::Inspector;
use crate::derive::Reason;
use crate::program::{AtomId, Lit};
use crate::{How, Step};

/// The most trace steps over all conflicts, since each may repeat one long chain. A begun trace is finished.
pub const MOST_STEPS: usize = 200_000;

impl Inspector<'_> {
    /// The atoms on which a rule fired.
    pub(super) fn supports(&mut self, rule: usize, trigger: Lit) -> Vec<AtomId> {
        let rule = &self.program.rules[rule];
        if rule.when.is_any {
            return vec![trigger.atom()];
        }
        let atoms = self.program[rule.when.literals].iter().map(|it| it.atom()).collect();
        if self.program.is_arithmetic(rule) { self.behind_arithmetic(atoms) } else { atoms }
    }

    /// The comparisons, stated or derived by a written rule, from which arithmetic gave these atoms their values.
    pub(super) fn behind_arithmetic(&mut self, mut pending: Vec<AtomId>) -> Vec<AtomId> {
        let (program, mut seen, mut comparisons) = (self.program, FxHashSet::default(), Vec::new());
        while let Some(atom) = pending.pop() {
            match self.state.values[atom] {
                _ if !seen.insert(atom) => {}
                Some((_, Reason::Derived { rule, .. })) if program.is_arithmetic(&program.rules[rule]) => {
                    pending.extend(program[program.rules[rule].when.literals].iter().map(|it| it.atom()));
                }
                _ => comparisons.push(atom),
            }
        }
        self.trace_steps_left = self.trace_steps_left.saturating_sub(seen.len());
        comparisons.sort_unstable();
        comparisons
    }

    pub(super) fn trace(&mut self, atoms: &[AtomId]) -> Vec<Step> {
        if self.trace_steps_left == 0 {
            self.omit("traces", 1);
            return Vec::new();
        }
        let (mut steps, mut seen) = (Vec::new(), FxHashSet::default());
        // An atom comes up twice: to have its supports listed, and then to be listed itself.
        let mut pending: Vec<(AtomId, bool)> = atoms.iter().rev().map(|atom| (*atom, false)).collect();
        while let Some((atom, is_supported)) = pending.pop() {
            let Some((literal, reason)) = self.state.values[atom].filter(|_| is_supported || seen.insert(atom)) else {
                continue;
            };
            let (how, statement, from) = match reason {
                Reason::Asserted(statement) => (How::Asserted, statement, Vec::new()),
                // Each step of arithmetic may retrace the same long row of bounds, so these stop at the limit.
                Reason::Derived { rule, .. }
                    if self.trace_steps_left == 0 && self.program.is_arithmetic(&self.program.rules[rule]) =>
                {
                    (How::Derived, self.program.rules[rule].statement, Vec::new())
                }
                Reason::Derived { rule, trigger } => {
                    (How::Derived, self.program.rules[rule].statement, self.supports(rule, trigger))
                }
            };
            if is_supported {
                let (atom, origin) = (self.program.atom_text(atom), self.program.origin(statement));
                steps.push(Step { atom, value: literal.is_true(), how, origin, from: self.texts(&from) });
            } else {
                pending.push((atom, true));
                pending.extend(from.into_iter().rev().map(|support| (support, false)));
            }
        }
        self.trace_steps_left = self.trace_steps_left.saturating_sub(steps.len());
        steps
    }
}
