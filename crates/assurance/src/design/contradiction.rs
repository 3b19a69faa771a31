//! Promises that cannot all be kept, as the logic checker finds them in a model's statement of each.

use std::collections::BTreeMap;

use elenchos_base::text::single_spaced;
use elenchos_logic::{Input, Limits, Source, Status};

use super::Target;
use super::criteria::Promise;
use crate::graph::{Citation, Graph, Kind, Risk};
use crate::questions::{Answer, Choice, Question};

/// The most promises of other use-cases that one prompt holds.
const MOST_OTHERS: usize = 200;

#[derive(Debug, Clone)]
pub struct Stated {
    /// A criterion's id, or `uc-2.1` for the first promise of another use-case.
    pub id: String,
    pub quote: String,
    place: String,
    is_own: bool,
}

/// A minimal set of promises that cannot all hold.
pub struct Clash(Vec<Stated>);

/// The target's criteria, and what the other use-cases promise.
pub fn candidates(graph: &Graph, target: &Target, promises: &[Promise]) -> Vec<Stated> {
    let stated = |id: String, it: &Citation, is_own| Stated {
        id,
        quote: it.quote.clone(),
        place: format!("{} {}", it.source_id, it.anchor),
        is_own,
    };
    let others = graph.live(Kind::Usecase).filter(|entry| entry.id != target.id).flat_map(|entry| {
        let hints =
            entry.node.hints().iter().enumerate().filter(|(_, hint)| !graph.is_retired(&hint.citation.source_id));
        hints.map(move |(at, hint)| stated(format!("{}.{}", entry.id, at + 1), &hint.citation, false))
    });
    promises.iter().map(|it| stated(it.id.clone(), &it.citation, true)).chain(others.take(MOST_OTHERS)).collect()
}

/// Finds the clashes that involve a criterion of the target. The error is written for the model.
pub fn find(candidates: &[Stated], logic: &BTreeMap<String, String>) -> Result<Vec<Clash>, String> {
    if let Some(unknown) = logic.keys().find(|id| candidates.iter().all(|it| it.id != **id)) {
        return Err(format!("`logic` has `{unknown}`, which is no criterion and no other promise"));
    }
    let mut open: Vec<_> = candidates.iter().filter_map(|it| Some((it, logic.get(&it.id)?.as_str()))).collect();
    let mut clashes = Vec::new();
    while !open.is_empty() && is_impossible(&open)? {
        let mut core = open.clone();
        for at in (0..core.len()).rev() {
            let left_out = core.remove(at);
            if !is_impossible(&core)? {
                core.insert(at, left_out);
            }
        }
        if core.len() < 2 {
            let id = core.first().map_or("", |(stated, _)| &stated.id);
            return Err(format!("the logic of {id} contradicts itself"));
        }
        open.retain(|(stated, _)| core.iter().all(|(culprit, _)| culprit.id != stated.id));
        let culprits: Vec<Stated> = core.into_iter().map(|(stated, _)| stated.clone()).collect();
        clashes.extend(culprits.iter().any(|it| it.is_own).then_some(Clash(culprits)));
    }
    Ok(clashes)
}

fn is_impossible(statements: &[(&Stated, &str)]) -> Result<bool, String> {
    let text: String = statements.iter().flat_map(|(_, text)| [text, "\n"]).collect();
    if text.trim().is_empty() {
        return Ok(false);
    }
    let files = |_: &str| Err("nothing can be imported here".to_owned());
    let input = Input { program: Source::new("logic", text), files: &files, bindings: Vec::new(), data: Vec::new() };
    let report = elenchos_logic::check(input, &Limits::default());
    report
        .map(|report| report.status == Status::Conflict)
        .map_err(|why| format!("`logic` cannot be checked: {}", why.text(Default::default())))
}

impl Clash {
    pub fn quotes(&self) -> String {
        let quote = |it: &Stated| format!("“{}” ({}, {})", single_spaced(&it.quote), it.id, it.place);
        self.0.iter().map(quote).collect::<Vec<_>>().join(" and ")
    }

    pub fn question(&self) -> Question {
        let ids: Vec<&str> = self.0.iter().map(|it| it.id.as_str()).collect();
        let give_way = self.0.iter().map(|it| Choice::new(format!("{} is wrong", it.id), single_spaced(&it.quote)));
        let options = [Choice::new("Leave it open", "record a gap, and test none of them")].into_iter().chain(give_way);
        Question {
            id: format!("conflict:{}", ids.join("+")),
            text: format!("These cannot all hold: {}. Which is wrong?", self.quotes()),
            risk: Risk::High,
            rationale: "A model stated each in logic, and the logic checker found a conflict.".into(),
            options: options.chain([Choice::new("They agree", "the model has misread one; test them all")]).collect(),
            recommended_index: 0,
            allow_free_text: false,
        }
    }

    /// The ids that are not to be tested after this answer.
    pub fn disputed(&self, answer: &Answer) -> Vec<&String> {
        match answer {
            Answer::Chosen(at @ 1..) => self.0.get(at - 1).map(|it| &it.id).into_iter().collect(),
            _ => self.0.iter().map(|it| &it.id).collect(),
        }
    }
}
