//! Promises that cannot all be kept, as the logic checker finds them in a model's statement of each.

use std::collections::{BTreeMap, BTreeSet};

use elenchos_base::Code;
use elenchos_base::text::single_spaced;
use elenchos_logic::{Input, Limits, Report, ScenarioSearch, Situations, Source, Status};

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
pub struct Clash {
    promises: Vec<Stated>,
    /// The conditions under which they clash. There are none if they always do.
    situation: Vec<String>,
}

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
        return Err(format!("`logic` has `{unknown}`, which is neither a criterion nor another promise"));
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
        clashes
            .extend(culprits.iter().any(|it| it.is_own).then_some(Clash { promises: culprits, situation: Vec::new() }));
    }
    clashes.extend(in_situations(&open)?);
    Ok(clashes)
}

/// One search covers all the promises, since any of them may say which situations do not occur.
fn in_situations(statements: &[(&Stated, &str)]) -> Result<Vec<Clash>, String> {
    let Some(scenarios) = check(statements, Situations::All)?.and_then(|report| report.scenarios) else {
        return Ok(Vec::new());
    };
    if scenarios.search != ScenarioSearch::Complete {
        return Err("`logic` clashes in too many situations to search them all; say with EXCLUSIVE which conditions cannot hold together".into());
    }
    let owners: Vec<usize> =
        statements.iter().enumerate().flat_map(|(at, (_, text))| lines(text).map(move |_| at)).collect();
    let (mut clashes, mut seen) = (Vec::new(), BTreeSet::new());
    for finding in scenarios.findings {
        let owner = |line: u32| owners.get((line as usize).checked_sub(1)?).copied();
        let involved: BTreeSet<usize> = finding.rules.iter().filter_map(|rule| owner(rule.origin.line)).collect();
        let promises: Vec<Stated> = involved.iter().map(|at| statements[*at].0.clone()).collect();
        if let [only] = &promises[..] {
            return Err(format!(
                "the logic of {} contradicts itself when {}",
                only.id,
                finding.situation.join(" and ")
            ));
        }
        // The same promises are asked about once, in the shortest of their situations.
        if promises.iter().any(|it| it.is_own) && seen.insert(involved) {
            clashes.push(Clash { promises, situation: finding.situation });
        }
    }
    Ok(clashes)
}

/// Splits wherever the checker would, so that its line numbers lead back to a promise.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
}

fn is_impossible(statements: &[(&Stated, &str)]) -> Result<bool, String> {
    Ok(check(statements, Situations::Stated)?.is_some_and(|report| report.status == Status::Conflict))
}

/// `None` if the statements say nothing.
fn check(statements: &[(&Stated, &str)], situations: Situations) -> Result<Option<Report>, String> {
    let text: String = statements.iter().flat_map(|(_, text)| lines(text)).flat_map(|line| [line, "\n"]).collect();
    let files = |_: &str| Err("nothing can be imported here".to_owned());
    let input = Input { program: Source::new("logic", text), files: &files, bindings: Vec::new(), data: Vec::new() };
    match elenchos_logic::check_in(situations, input, &Limits::default()) {
        Ok(report) => Ok(Some(report)),
        Err(why) if why.summary().code == Code::LogicEmpty => Ok(None),
        Err(why) => Err(format!("`logic` cannot be checked: {}", why.text(Default::default()))),
    }
}

impl Clash {
    /// The promises, and the situation if they clash only in one.
    pub fn quotes(&self) -> String {
        let quote = |it: &Stated| format!("“{}” ({}, {})", single_spaced(&it.quote), it.id, it.place);
        let quotes = self.promises.iter().map(quote).collect::<Vec<_>>().join(" and ");
        if self.situation.is_empty() { quotes } else { format!("{quotes}, when {}", self.situation.join(" and ")) }
    }

    pub fn question(&self) -> Question {
        let ids: Vec<&str> = self.promises.iter().map(|it| it.id.as_str()).collect();
        let give_way =
            self.promises.iter().map(|it| Choice::new(format!("{} is wrong", it.id), single_spaced(&it.quote)));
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
            Answer::Chosen(at @ 1..) => self.promises.get(at - 1).map(|it| &it.id).into_iter().collect(),
            _ => self.promises.iter().map(|it| &it.id).collect(),
        }
    }
}
