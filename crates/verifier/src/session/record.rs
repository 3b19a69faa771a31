//! The one call that performs a sentence and writes its result to the journal.

use std::time::Instant;

use elenchos_base::Problem;
use elenchos_contract::sentence::{Check, Sentence};
use elenchos_evidence::{Event, Outcome, SentenceResult, SessionEvent, Stamp, made_up_remark, storage_problem};
use elenchos_ui::Driver;

use super::{Origin, SentenceContext, Session};
use crate::test_run::milliseconds;

/// What a sentence is to the journal. The texts are an agent's own words.
#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    /// A sentence of a test, by its place in the journal's plan.
    Planned {
        test: usize,
        step: usize,
        sentence: usize,
    },
    Action(&'a str),
    Wait(&'a str),
    /// A check, or an action that fetches a value for one. If that fails, it counts as the check.
    Check(&'a str),
}

pub(crate) struct Recorded {
    pub result: SentenceResult,
    pub stamp: Stamp,
}

impl Session {
    /// If `stop` comes first, it gives the outcome. An unplanned sentence that leaves the bounds is refused, and
    /// then nothing is recorded.
    pub async fn perform(
        &mut self,
        sentence: &Sentence,
        context: SentenceContext<'_>,
        entry: Entry<'_>,
        stop: impl Future<Output = Outcome>,
    ) -> Result<Recorded, Problem> {
        let began = Instant::now();
        let performance = async {
            if let Entry::Planned { .. } = entry {
                return self.carry_out_in_test(sentence, context, Origin::of(entry)).await;
            }
            let outcome = self.carry_out(sentence, context, Origin::of(entry)).await;
            self.naming_reload(outcome)
        };
        let outcome = tokio::select! {
            biased;
            outcome = Box::pin(performance) => outcome,
            outcome = stop => outcome,
        };
        let tier = self.state.driver.as_ref().and_then(Driver::take_tier);
        let driver = self.state.driver.as_ref().filter(|_| matches!(sentence, Sentence::Check(_)));
        let made_up = driver
            .filter(|_| matches!(sentence, Sentence::Check(Check::Page(_))))
            .map(Driver::made_up_successes)
            .unwrap_or_default();
        // A test answers for its unused rules when it ends, but an agent's check is answered at once.
        let tells_unmet = !outcome.is_held() || !matches!(entry, Entry::Planned { .. });
        let unmet = driver.filter(|_| tells_unmet).map(Driver::unmet_requests).unwrap_or_default();
        self.state.notes.extend(
            unmet
                .iter()
                .map(|requests| format!("the page never sent {requests}, so what the test said of that had no effect")),
        );
        self.state.notes.extend(made_up_remark(&made_up));
        let (duration_ms, notes) = (milliseconds(began.elapsed()), self.take_notes());
        let result = SentenceResult { outcome, duration_ms, notes, tier, made_up };
        tracing::debug!(ms = result.duration_ms, "{sentence}: {}", result.outcome.summary());
        let is_check = matches!(sentence, Sentence::Check(_)) || !result.outcome.is_held();
        let event = match (entry, self.state.refusal.take(), result.clone()) {
            (Entry::Planned { test, step, sentence }, _, result) => {
                self.record_happenings(test);
                Event::Performed { test, step, sentence, result }
            }
            (_, Some(refusal), _) => return Err(refusal),
            (Entry::Check(text), None, result) if is_check => {
                Event::Session(SessionEvent::Checked { text: text.into(), result })
            }
            (Entry::Action(text) | Entry::Check(text), None, result) => {
                Event::Session(SessionEvent::Acted { text: text.into(), result })
            }
            (Entry::Wait(text), None, result) => Event::Session(SessionEvent::Waited { text: text.into(), result }),
        };
        let journal = &self.env.journal;
        Ok(Recorded { result, stamp: journal.stamp(event).map_err(|error| storage_problem(journal.folder(), error))? })
    }

    /// Records what the page has done of its own accord during the test at this place in the plan.
    pub fn record_happenings(&mut self, test: usize) {
        let of_page = self.driver().map(Driver::take_happenings).unwrap_or_default();
        let folder = self.env.folder.join("").to_string_lossy().into_owned();
        for happening in std::mem::take(&mut self.unrecorded).into_iter().chain(of_page) {
            let symptom = self.plan.tolerance.symptom(&happening, |url| self.is_of_application(url), &folder);
            self.env.journal.record(Event::Noticed { test, happening });
            if let Some(symptom) = symptom.and_then(|symptom| self.symptoms.first_sight_of(symptom)) {
                self.env.journal.record(Event::Unhealthy { test, symptom });
            }
        }
    }

    /// All that the last command printed, once.
    pub fn take_command_output(&mut self) -> Option<String> {
        self.state.effects.unsaved_output.take()
    }

    /// A picture of why the last check failed, once.
    pub fn take_difference(&mut self) -> Option<Vec<u8>> {
        self.state.unsaved_difference.take()
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        let of_page = self.driver().map(Driver::take_notes).unwrap_or_default();
        [std::mem::take(&mut self.state.notes), of_page].concat()
    }
}
