//! How much work a check may do. Past any limit there is no verdict.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Exhausted;

/// The most literals and relation pairs to which a program may expand.
pub const MOST_LITERALS: usize = 8_000_000;

/// The clock is read once in this many steps.
const STEPS_PER_CHECK: u32 = 256;

#[derive(Debug, Clone)]
pub struct Limits {
    pub time: Duration,
    /// The most conflicts of the SAT solver, over the whole check.
    pub max_conflicts: Option<u64>,
    /// Set it to stop the check.
    pub cancelled: Arc<AtomicBool>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), max_conflicts: None, cancelled: Arc::default() }
    }
}

pub struct Budget<'a> {
    limits: &'a Limits,
    began: Instant,
    steps: Cell<u32>,
    literals: Cell<usize>,
    conflicts: Cell<u64>,
}

impl<'a> Budget<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, began: Instant::now(), steps: Cell::new(0), literals: Cell::new(0), conflicts: Cell::new(0) }
    }

    /// Counts a step and now and then checks the limits. It is cheap enough for an inner loop.
    pub fn step(&self) -> Result<(), Exhausted> {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(STEPS_PER_CHECK) { self.check() } else { Ok(()) }
    }

    pub fn check(&self) -> Result<(), Exhausted> {
        if self.limits.cancelled.load(Ordering::Relaxed) {
            Err(Exhausted::Cancelled)
        } else if self.began.elapsed() > self.limits.time {
            Err(Exhausted::Time(self.limits.time))
        } else {
            self.check_conflicts()
        }
    }

    pub fn expand(&self, literals: usize) -> Result<(), Exhausted> {
        self.literals.set(self.literals.get().saturating_add(literals));
        if self.literals.get() > MOST_LITERALS { Err(Exhausted::Expansion) } else { self.step() }
    }

    pub fn count_conflict(&self) {
        self.conflicts.set(self.conflicts.get() + 1);
    }

    pub fn check_conflicts(&self) -> Result<(), Exhausted> {
        let passed = self.limits.max_conflicts.filter(|most| self.conflicts.get() > *most);
        passed.map(Exhausted::Conflicts).map_or(Ok(()), Err)
    }
}
