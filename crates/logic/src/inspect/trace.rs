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
    pub(super) fn supports(&self, rule: usize, trigger: Lit) -> Vec<AtomId> {
        let when = self.program.rules[rule].when;
        if when.is_any {
            vec![trigger.atom()]
        } else {
            self.program[when.literals].iter().map(|it| it.atom()).collect()
        }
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
