//! Design without a model: what has a reading becomes a test, and the rest is named as lacking one.

use std::collections::{BTreeSet, HashMap};

use elenchos_contract::sentence::Sentence;
use elenchos_evidence::clip;

use super::Target;
use super::claim::Claim;
use super::criteria::Promise;
use super::outline::{Case, GapReason, Outline, Step};
use super::phrasing::{Reader, causes_and_outcomes, pages_in};
use super::vocabulary::{Vocabulary, key_of};
use crate::extract::unquoted;
use crate::graph::Scenario;

const LONGEST_TITLE: usize = 100;

pub fn outline(target: &Target, promises: &[Promise], vocabulary: &Vocabulary) -> Outline {
    let mut outline = Outline::default();
    let reader = Reader { actors: &target.use_case.actors, vocabulary: Some(vocabulary), sentences: Vec::new() };
    let promises: Vec<Promise> = promises.iter().map(|it| on_its_page(target, with_cause(&reader, it))).collect();
    let mut uses: HashMap<String, BTreeSet<&[String]>> = HashMap::new();
    for (words, steps) in promises.iter().flat_map(|it| it.steps.iter().map(|words| (words, &it.steps[..]))) {
        uses.entry(key_of(words)).or_default().insert(steps);
    }
    let recurs = |words: &str| uses.get(&key_of(words)).is_some_and(|lists| lists.len() > 1);
    let is_one_scenario = |one: &Promise, next: &Promise| {
        (&one.citation, &one.scenario) == (&next.citation, &next.scenario) && next.steps.starts_with(&one.steps)
    };
    for group in promises.chunk_by(is_one_scenario) {
        let steps = read_steps(reader.clone(), group, &recurs, &mut outline);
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
pub fn dictated(promise: &Promise, words: &str, vocabulary: &Vocabulary) -> Result<Case, String> {
    let sentences = Reader { vocabulary: Some(vocabulary), ..Reader::default() }.promise(words)?;
    let step = Step { sentences, verifies: vec![promise.id.clone()] };
    let case = case(promise, vec![step], "its steps were given in answer to a question");
    case.check().map(|()| case)
}

fn incomplete(why: String) -> GapReason {
    GapReason { kind: "incomplete", why }
}

/// Takes `When …, the page shows …` apart into a step and an outcome, unless it has a reading as it stands.
fn with_cause(reader: &Reader, promise: &Promise) -> Promise {
    let is_read = |words: &str| reader.clone().promise(words).is_ok();
    let mut ways = causes_and_outcomes(&promise.text).into_iter().filter(|_| !is_read(&promise.text));
    match ways.find(|(_, outcome)| is_read(outcome)) {
        Some((cause, text)) => {
            let scenario = promise.scenario.clone().or_else(|| Some(promise.text.trim_end_matches('.').to_owned()));
            Promise { steps: [&promise.steps[..], &[cause]].concat(), text, scenario, ..promise.clone() }
        }
        None => promise.clone(),
    }
}

/// A promise that quotes a text and has no steps is checked on the page that it names, or on the only one that its use-case does.
fn on_its_page(target: &Target, mut promise: Promise) -> Promise {
    let hints = target.use_case.criteria.iter().filter(|hint| hint.steps.is_empty());
    let of_use_case: BTreeSet<&str> = hints.flat_map(|hint| pages_in(&hint.text)).collect();
    let page = pages_in(&promise.text).next().or(of_use_case.first().copied().filter(|_| of_use_case.len() == 1));
    let step = page
        .filter(|_| promise.steps.is_empty() && unquoted(&promise.text) != promise.text)
        .map(|page| format!("I am on the {page} page"));
    promise.steps.extend(step);
    promise
}

/// Reads steps up to the last outcome that has a reading. Nothing after an unreadable step can be reached.
fn read_steps(
    mut reader: Reader,
    group: &[Promise],
    recurs: &impl Fn(&str) -> bool,
    outline: &mut Outline,
) -> Vec<Step> {
    let (mut steps, mut done, mut blocked) = (Vec::new(), 0, None);
    for promise in group {
        if blocked.is_none() {
            match set_up(&mut reader, &promise.steps[done..], recurs) {
                Ok(sentences) => {
                    steps.extend((!sentences.is_empty()).then(|| Step { sentences, verifies: Vec::new() }))
                }
                Err(lack) => blocked = Some(lack),
            }
        }
        done = promise.steps.len();
        let lack = match (reader.promise(&promise.text), &blocked) {
            (Ok(sentences), None) => {
                steps.push(Step { sentences, verifies: vec![promise.id.clone()] });
                continue;
            }
            (Ok(_), Some((words, why))) => {
                outline.wanted_phrases.insert(promise.id.clone(), words.clone());
                incomplete(format!("the step “{words}” cannot be done: {why}"))
            }
            (Err(why), _) => GapReason { kind: "missing-expected-result", why },
        };
        outline.lacks.insert(promise.id.clone(), lack);
    }
    steps.truncate(steps.iter().rposition(|step| !step.verifies.is_empty()).map_or(0, |last| last + 1));
    steps
}

/// Fails with the words that need a phrase, and why. Unread steps in a row are one phrase, so that there is one
/// question, unless another scenario has one of them too.
fn set_up(
    reader: &mut Reader,
    mut steps: &[String],
    recurs: &impl Fn(&str) -> bool,
) -> Result<Vec<Sentence>, (String, String)> {
    let mut sentences = Vec::new();
    while let [first, later @ ..] = steps {
        let is_unread = |words: &&String| reader.clone().step(words).is_err() && !recurs(words);
        let count = if is_unread(&first) { 1 + later.iter().take_while(is_unread).count() } else { 1 };
        let words = steps[..count].join(" and ");
        sentences.extend(reader.step(&words).map_err(|why| (words, why))?);
        steps = &steps[count..];
    }
    Ok(sentences)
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
