//! Walks a test through the live application, and has a model restate each clause that has no reading.

use elenchos_base::{Place, Problem};
use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Clause, Lock, Meaning, Pin, Step, TestFile};
use elenchos_evidence::Outcome;
use elenchos_verifier::Rehearsal;

use crate::{Dialogue, answer, prompt};

#[derive(Default)]
pub struct Resolution {
    /// Each new pin, with what came of it on the application as it is now.
    pub proposed: Vec<(Place, Pin, Outcome)>,
    pub unresolved: Vec<Unresolved>,
    /// What kept the model from answering. The clauses after it were not tried.
    pub problem: Option<Problem>,
}

pub struct Unresolved {
    pub place: Place,
    pub clause: String,
    pub why: String,
}

impl Resolution {
    /// The test's pins that are not stale, and the new ones, in the order of the test.
    pub fn lock(&self, test: &TestFile, old: &Lock) -> Lock {
        let known = || self.proposed.iter().map(|(_, pin, _)| pin).chain(&old.pins);
        let mut pins: Vec<Pin> = Vec::new();
        for (step, clause) in clauses(test) {
            let pin = known().find(|pin| pin.is_for(&step.heading, &clause.text));
            pins.extend(pin.filter(|pin| !pins.contains(pin)).cloned());
        }
        Lock { pins }
    }
}

fn clauses(test: &TestFile) -> impl Iterator<Item = (&Step, &Clause)> {
    test.steps.iter().flat_map(|step| step.clauses.iter().map(move |clause| (step, clause)))
}

fn is_unread(clause: &Clause) -> bool {
    matches!(clause.meaning, Meaning::Unread { .. })
}

/// The walk goes on past a sentence that does not hold, since the feature may be still to come.
pub(crate) async fn walk(dialogue: Dialogue<'_>, test: &TestFile, rehearsal: &mut Rehearsal) -> Resolution {
    let mut resolution = Resolution::default();
    let needed =
        clauses(test).enumerate().filter(|(_, (_, clause))| is_unread(clause)).last().map_or(0, |(last, _)| last + 1);
    for (step, clause) in clauses(test).take(needed) {
        let mut pins = resolution.proposed.iter().map(|(_, pin, _)| pin);
        let repeated = pins.find(|pin| pin.is_for(&step.heading, &clause.text)).map(Pin::sentences);
        if repeated.is_some() || !is_unread(clause) {
            let outcome = perform(rehearsal, step, repeated.unwrap_or(clause.sentences())).await;
            if !outcome.is_held() {
                (dialogue.progress)(&format!("{}: going on, although: {}", clause.place, outcome.summary()));
            }
            continue;
        }
        (dialogue.progress)(&format!("{}: {}", clause.place, clause.text));
        match propose(dialogue, rehearsal, step, clause).await {
            Ok(Ok((pin, outcome))) => resolution.proposed.push((clause.place.clone(), pin, outcome)),
            Ok(Err(why)) => {
                resolution.unresolved.push(Unresolved { place: clause.place.clone(), clause: clause.text.clone(), why })
            }
            Err(problem) => return Resolution { problem: Some(problem), ..resolution },
        }
    }
    resolution
}

async fn propose(
    dialogue: Dialogue<'_>,
    rehearsal: &mut Rehearsal,
    step: &Step,
    clause: &Clause,
) -> Result<Result<(Pin, Outcome), String>, Problem> {
    let page = rehearsal.page(Some(step)).await.unwrap_or_else(|lack| format!("There is no page: {}", lack.summary()));
    let accept = async |answer: &str| {
        if let Some(why) = answer::marked(answer, prompt::CANNOT) {
            return Ok(Err(format!("the model found no sentences for it: {why}")));
        }
        let pin = Pin::new(&step.heading, &clause.text, answer::sentences(answer))?;
        match perform(rehearsal, step, pin.sentences()).await {
            // A reading that fails is kept. Sending it back would ask the model for one that passes.
            outcome @ (Outcome::Held { .. } | Outcome::Violated { .. }) => Ok(Ok((pin, outcome))),
            Outcome::Undecided { reason, .. } => Err(reason),
            Outcome::VerifierFault { reason } => Ok(Err(reason)),
        }
    };
    Ok(dialogue.settle(&prompt::for_clause(step, clause, &page), accept).await?.flatten())
}

async fn perform(rehearsal: &mut Rehearsal, step: &Step, sentences: &[Sentence]) -> Outcome {
    for sentence in sentences {
        let outcome = rehearsal.perform(step, sentence).await;
        if !outcome.is_held() {
            return outcome;
        }
    }
    Outcome::held("")
}
