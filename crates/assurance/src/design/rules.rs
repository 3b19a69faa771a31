//! Design without a model: what has a reading becomes a test, and the rest is named as lacking one.

use std::collections::BTreeMap;

use elenchos_evidence::clip;

use super::Target;
use super::claim::Claim;
use super::criteria::Promise;
use super::outline::{Case, GapReason, Outline, Step};
use super::phrasing::Reader;
use crate::graph::Scenario;

const LONGEST_TITLE: usize = 100;

pub fn outline(target: &Target, promises: &[Promise]) -> Outline {
    let mut outline = Outline::default();
    let is_one_scenario = |one: &Promise, next: &Promise| {
        (&one.citation, &one.scenario) == (&next.citation, &next.scenario) && next.steps.starts_with(&one.steps)
    };
    for group in promises.chunk_by(is_one_scenario) {
        let steps = read_steps(target, group, &mut outline.lacks);
        let Some(first) = group.iter().find(|it| steps.iter().any(|step| step.verifies.contains(&it.id))) else {
            continue;
        };
        let case = case(first, steps, "the source's own steps and outcome have a reading in the step language");
        match case.check() {
            Ok(()) => outline.cases.push(case),
            Err(why) => outline.lacks.extend(group.iter().map(|it| (it.id.clone(), incomplete(why.clone())))),
        }
    }
    outline
}

/// A test in the words of a person who was asked for one.
pub fn dictated(promise: &Promise, words: &str) -> Result<Case, String> {
    let step = Step { sentences: Reader::default().promise(words)?, verifies: vec![promise.id.clone()] };
    let case = case(promise, vec![step], "its steps were given in answer to a question");
    case.check().map(|()| case)
}

fn incomplete(why: String) -> GapReason {
    GapReason { kind: "incomplete", why }
}

/// Reads steps up to the last outcome that has a reading. Nothing after an unreadable step can be reached.
fn read_steps(target: &Target, group: &[Promise], lacks: &mut BTreeMap<String, GapReason>) -> Vec<Step> {
    let mut reader = Reader { actors: &target.use_case.actors, ..Reader::default() };
    let (mut steps, mut done, mut blocked) = (Vec::new(), 0, None);
    for promise in group {
        let mut sentences = Vec::new();
        for words in &promise.steps[done..] {
            match reader.step(words) {
                Ok(read) => sentences.extend(read),
                Err(why) => _ = blocked.get_or_insert_with(|| format!("the step “{words}” cannot be done: {why}")),
            }
        }
        done = promise.steps.len();
        steps.extend((!sentences.is_empty()).then(|| Step { sentences, verifies: Vec::new() }));
        let outcome = match &blocked {
            Some(why) => Err(incomplete(why.clone())),
            None => reader.promise(&promise.text).map_err(|why| GapReason { kind: "missing-expected-result", why }),
        };
        match outcome {
            Ok(sentences) => steps.push(Step { sentences, verifies: vec![promise.id.clone()] }),
            Err(lack) => _ = lacks.insert(promise.id.clone(), lack),
        }
    }
    steps.truncate(steps.iter().rposition(|step| !step.verifies.is_empty()).map_or(0, |last| last + 1));
    steps
}

fn case(first: &Promise, steps: Vec<Step>, rationale: &str) -> Case {
    let claims: Vec<Claim> = steps.iter().flat_map(|step| &step.sentences).filter_map(Claim::of).collect();
    let case_type = match claims.last().map(|claim| claim.kind) {
        Some("forbidden-presence") => "negative",
        Some("bound") => "boundary",
        _ => "happy",
    };
    let title = first.scenario.as_deref().unwrap_or(first.text.trim_end_matches('.'));
    let scenario = Scenario {
        title: clip(title, LONGEST_TITLE),
        intent: first.text.clone(),
        case_type: case_type.into(),
        ..Scenario::default()
    };
    Case { scenario, steps, rationale: rationale.into() }
}
