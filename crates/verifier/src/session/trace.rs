//! The pictures that a test keeps of its way.

use elenchos_contract::Step;
use elenchos_contract::sentence::Sentence;
use elenchos_evidence::Event;

use super::Session;

impl Session {
    /// What is traced from now on belongs to the sentence at this place in the test.
    pub fn trace_at(&mut self, place: Option<[usize; 2]>) {
        self.traced_place = place.filter(|_| self.env.traces);
        if let Some(driver) = self.state.driver.as_mut().filter(|_| self.traced_place.is_some()) {
            driver.trace(self.env.journal.redactor(), place);
        }
    }

    /// With the values of this session in its placeholders.
    pub fn filled(&mut self, step: &Step, sentence: &Sentence) -> Sentence {
        self.state.values.fill(&step.variables, sentence).unwrap_or_else(|_| sentence.clone())
    }

    pub fn record_trace(&mut self, test: usize) {
        let open = self.driver().map(|driver| driver.end_trace()).unwrap_or_default();
        let (takes, journal) = (std::mem::take(&mut self.takes), &self.env.journal);
        let frames: Vec<_> = takes.iter().chain(&open).map(|take| take.saved(journal)).collect();
        self.traced_place = None;
        if !frames.is_empty() {
            journal.record(Event::Traced { test, frames });
        }
    }
}
