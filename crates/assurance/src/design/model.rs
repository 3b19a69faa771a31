//! Scenarios that a model proposes. Nothing of its answer is kept unless every test has a reading and checks what it says.

use std::collections::BTreeMap;

use elenchos_authoring::GUIDE;
use elenchos_base::text::single_spaced;
use serde::Deserialize;

use super::Target;
use super::claim::Claim;
use super::contradiction::{self, Clash, Stated};
use super::criteria::{Promise, claim_of};
use super::outline::{Case, GapReason, Outline, Step};
use super::phrasing::{Reader, commands};
use crate::consult::{Asked, Objection, object_in};
use crate::graph::Scenario;
use crate::questions::Question;

const INSTRUCTIONS: &str = include_str!("prompt.txt");
const CASE_TYPES: [&str; 5] = ["happy", "negative", "boundary", "edge", "a11y"];

pub struct Brief<'a> {
    pub target: &'a Target,
    /// The promises that need a test.
    pub promises: &'a [Promise],
    /// Every promise that may be stated in logic, those above among them.
    pub stated: &'a [Stated],
    pub most: Option<usize>,
    pub strength: Option<&'a str>,
    pub may_ask: bool,
    /// What the user has answered and said.
    pub notes: Vec<String>,
}

pub struct Proposal {
    pub outline: Outline,
    pub clashes: Vec<Clash>,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Reply {
    scenarios: Option<Vec<Proposed>>,
    #[serde(default)]
    gaps: Vec<ProposedGap>,
    #[serde(default)]
    logic: BTreeMap<String, String>,
    #[serde(default)]
    questions: Vec<Asked>,
}

#[derive(Deserialize)]
struct Proposed {
    #[serde(flatten)]
    scenario: Scenario,
    steps: Vec<ProposedStep>,
}

#[derive(Deserialize)]
struct ProposedStep {
    sentences: String,
    #[serde(default)]
    verifies: Vec<String>,
}

#[derive(Deserialize)]
struct ProposedGap {
    criterion: String,
    question: String,
}

impl Brief<'_> {
    pub fn prompt(&self) -> String {
        let use_case = &self.target.use_case;
        let own = |it: &Promise| {
            format!("{}: {}\n  the source says: {}\n", it.id, it.text, single_spaced(&it.citation.quote))
        };
        let others = self.stated.iter().filter(|it| self.promise(&it.id).is_none());
        let others: String = others.map(|it| format!("{}: {}\n", it.id, single_spaced(&it.quote))).collect();
        let mut sections = vec![INSTRUCTIONS.to_owned(), format!("# The step language\n\n{GUIDE}")];
        sections.push(if self.may_ask { Asked::FORM } else { "Ask no questions." }.into());
        sections.extend(self.most.map(|most| format!("Write at most {most} scenarios, the most telling first.")));
        sections.extend(self.strength.map(|it| format!("Where inputs combine, cover their combinations {it}.")));
        sections.extend(self.notes.iter().map(|note| format!("The user says: {note}")));
        sections.push(format!("<use-case>\n{}\n{}\n</use-case>", use_case.title, use_case.summary));
        sections.push(format!("<other-promises>\n{others}</other-promises>"));
        sections.push(format!("<criteria>\n{}</criteria>", self.promises.iter().map(own).collect::<String>()));
        sections.join("\n\n")
    }

    fn promise(&self, id: &str) -> Option<&Promise> {
        self.promises.iter().find(|it| it.id == id)
    }

    pub fn check(&self, answer: &str) -> Result<Proposal, Objection> {
        let reply: Reply = object_in(answer)?;
        let questions = reply.questions.into_iter().filter(|_| self.may_ask).map(Asked::checked);
        let questions = questions.collect::<Result<Vec<_>, _>>()?;
        if reply.scenarios.is_none() && questions.is_empty() {
            return Err(Objection::invalid("the answer has no `scenarios`"));
        }
        let (mut outline, mut objections) = (Outline::default(), Vec::new());
        for proposed in reply.scenarios.unwrap_or_default() {
            let title = single_spaced(&proposed.scenario.title);
            match self.case(proposed, &mut outline.warnings) {
                _ if outline.cases.iter().any(|it| it.scenario.title == title) => {
                    objections.push(format!("two scenarios are called `{title}`"));
                }
                Ok(case) => outline.cases.push(case),
                Err(why) => objections.push(format!("the scenario `{title}`: {why}")),
            }
        }
        if !objections.is_empty() {
            return Err(Objection::invalid(objections.join("\n")));
        }
        let lack = |gap: ProposedGap| (gap.criterion, GapReason { kind: "missing-expected-result", why: gap.question });
        outline.lacks.extend(reply.gaps.into_iter().map(lack));
        let clashes = contradiction::find(self.stated, &reply.logic).map_err(Objection::invalid)?;
        Ok(Proposal { outline, clashes, questions })
    }

    fn case(&self, Proposed { scenario, steps }: Proposed, warnings: &mut Vec<String>) -> Result<Case, String> {
        let title = single_spaced(&scenario.title);
        if title.is_empty() || !CASE_TYPES.contains(&&*scenario.case_type) {
            return Err(format!("it needs a title, and a case_type of {}", CASE_TYPES.join(", ")));
        }
        let mut reader = Reader::default();
        let read = |ProposedStep { sentences, verifies }| Ok(Step { sentences: reader.exactly(&sentences)?, verifies });
        let steps = steps.into_iter().map(read).collect::<Result<Vec<_>, String>>()?;
        let is_quoted = |command: &str| self.promises.iter().any(|it| it.citation.quote.contains(command));
        if let Some(command) = commands(&reader.sentences).find(|command| !is_quoted(command)) {
            return Err(format!("it runs `{command}`, a command that the source does not name"));
        }
        for step in &steps {
            let claims: Vec<Claim> = step.sentences.iter().filter_map(Claim::of).collect();
            for id in &step.verifies {
                let promise = self.promise(id).ok_or_else(|| format!("`{id}` is none of the criteria"))?;
                let promised = claim_of(&promise.text).filter(|promised| !claims.contains(promised));
                if promised.is_some_and(|promised| claims.iter().any(|claim| claim.contradicts(&promised))) {
                    return Err(format!("its check contradicts {id}"));
                }
            }
            if step.verifies.len() > claims.len() {
                let (tagged, checks) = (step.verifies.join(", "), claims.len());
                warnings
                    .push(format!("a step of `{title}` verifies {tagged} with {checks} check(s); review it closely"));
            }
        }
        let rationale = "proposed by a model; every sentence has a reading, and every tagged step checks".into();
        let case = Case { scenario: Scenario { title, ..scenario }, steps, rationale };
        case.check().map(|()| case)
    }
}
