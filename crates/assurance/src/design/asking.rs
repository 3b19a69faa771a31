//! Comes to an outline, with whatever questions that takes.

use std::collections::HashSet;

use elenchos_agents::Model;
use elenchos_base::sha256_hex;
use elenchos_base::text::single_spaced;
use elenchos_contract::sentence::Sentence;
use serde_json::json;

use super::criteria::Promise;
use super::model::Brief;
use super::outline::{GapReason, Outline};
use super::phrasing::Reader;
use super::run::Run;
use super::vocabulary::{self, Vocabulary};
use super::{Budget, contradiction, rules};
use crate::consult::consult;
use crate::extract::unquoted;
use crate::graph::Risk;
use crate::questions::{Answer, Choice, Question};
use crate::stream::Stop;

const BUDGET: &str = "budget";

impl Run<'_> {
    async fn settle(&mut self, questions: &[Question]) -> Result<Vec<Answer>, Stop> {
        self.session.state = json!(self.job);
        self.session.settle(self.env, &self.writer, questions).await
    }

    /// A `--message` answers in words what is open. It is for a model; without one it takes the defaults.
    pub fn take_message(&mut self, message: &str) {
        for question in &self.session.pending_questions {
            let answer = match question.id.as_str() {
                BUDGET => number_in(message).map_or(Answer::Chosen(0), |most| Answer::Typed(most.to_string())),
                // Only a choice decides between promises.
                _ if self.job.proposal.is_some() || self.job.questions.contains(question) => continue,
                _ => Answer::Chosen(question.recommended_index),
            };
            self.session.answers.entry(question.id.clone()).or_insert(answer);
        }
        self.job.proposal = None;
        self.job.questions.retain(|it| self.session.answers.contains_key(&it.id));
    }

    pub async fn budget(&mut self) -> Result<Option<usize>, Stop> {
        let question = Question {
            id: BUDGET.into(),
            text: format!("How many scenarios may {} have?", self.target.id),
            risk: Risk::Low,
            rationale: "Each is a test to review and to run. --max answers this beforehand.".into(),
            options: vec![
                Choice::new("No limit", "as many as its criteria need"),
                Choice::typed("A limit", "write it as `max 5`; the rest become gaps"),
            ],
            recommended_index: 0,
            allow_free_text: true,
        };
        loop {
            match self.job.budget {
                Budget::Unlimited => return Ok(None),
                Budget::AtMost(most) => return Ok(Some(most)),
                Budget::Ask => {}
            }
            match self.settle(std::slice::from_ref(&question)).await?.pop() {
                Some(Answer::Typed(text)) => match number_in(&text) {
                    Some(most) => self.job.budget = Budget::AtMost(most),
                    None => self.ask_again(BUDGET, &format!("`{text}` has no number above 0")),
                },
                _ => self.job.budget = Budget::Unlimited,
            }
        }
    }

    fn ask_again(&mut self, id: &str, why: &str) {
        self.env.stream.warn(format!("the answer to {id} cannot be used: {why}"));
        self.session.answers.remove(id);
    }

    /// Asks for each set-up that is all a criterion lacks, and for the steps of the criteria that are worth a question.
    pub async fn outline_by_rules(&mut self, open: &[Promise]) -> Result<Outline, Stop> {
        let (mut vocabulary, mut given) = (Vocabulary::of(&self.env.project.root)?, Vec::new());
        let (mut dictated, mut settled) = (Vec::new(), HashSet::new());
        loop {
            let mut outline = rules::outline(&self.target, open, &vocabulary);
            let is_wanted = |it: &&Promise| self.job.criterion.as_ref().is_none_or(|id| *id == it.id);
            let asked = open.iter().filter(is_wanted).filter_map(|it| Some((it, self.question_about(it, &outline)?)));
            let mut ids = HashSet::new();
            let (promises, questions): (Vec<&Promise>, Vec<Question>) =
                asked.filter(|(_, it)| !settled.contains(&it.id) && ids.insert(it.id.clone())).unzip();
            if questions.is_empty() {
                outline.cases.append(&mut dictated);
                let mut saved = given.iter().filter(|_| !self.job.plan);
                saved.try_for_each(|(words, sentences): &(String, Vec<Sentence>)| {
                    vocabulary::save(&self.env.project.root, words, sentences, self.env.stream)
                })?;
                return Ok(outline);
            }
            let answers = self.settle(&questions).await?;
            for ((promise, question), answer) in promises.into_iter().zip(questions).zip(answers) {
                let taken = match (answer, outline.wanted_phrases.get(&promise.id)) {
                    (Answer::Chosen(_), _) => Ok(()),
                    (Answer::Typed(steps), Some(words)) => {
                        Reader { vocabulary: Some(&vocabulary), ..Reader::default() }.exactly(&steps).map(|sentences| {
                            given.push((words.clone(), sentences));
                        })
                    }
                    (Answer::Typed(steps), None) => {
                        rules::dictated(promise, &steps, &vocabulary).map(|it| dictated.push(it))
                    }
                };
                match taken {
                    Ok(()) => _ = settled.insert(question.id),
                    Err(why) => self.ask_again(&question.id, &why),
                }
            }
            given.iter().for_each(|(words, sentences)| vocabulary.define(words, sentences.clone()));
        }
    }

    fn question_about(&self, promise: &Promise, outline: &Outline) -> Option<Question> {
        let lack = outline.lacks.get(&promise.id)?;
        let why = match outline.wanted_phrases.get(&promise.id) {
            Some(words) => return Some(how_to_set_up(words, promise)),
            None if self.job.criterion.is_some() => "It has no test",
            None if unquoted(&promise.text) != promise.text => "It quotes a text",
            None if promise.risk == Risk::High => "It is of high risk",
            None => return None,
        };
        Some(how_to_check(promise, why, lack))
    }

    pub async fn outline_by_model(
        &mut self,
        model: &dyn Model,
        (all, open): (&[Promise], &[Promise]),
        most: Option<usize>,
    ) -> Result<Outline, Stop> {
        let stated = contradiction::candidates(self.draft.graph(), &self.target, all);
        let mut proposal = loop {
            let questions = self.job.questions.clone();
            let answered = questions.iter().zip(self.settle(&questions).await?).map(|(it, answer)| it.with(answer));
            let brief = Brief {
                target: &self.target,
                promises: open,
                stated: &stated,
                most,
                strength: self.job.strength.as_deref(),
                may_ask: questions.is_empty() && self.session.messages.is_empty(),
                notes: answered.chain(self.session.messages.clone()).chain(self.job.because.clone()).collect(),
            };
            let check = |answer: &str| brief.check(answer).map(|proposal| (answer.to_owned(), proposal));
            let subject = format!("scenarios for {}", self.target.id);
            let (answer, proposal) = match self.job.proposal.as_deref().and_then(|answer| check(answer).ok()) {
                Some(earlier) => earlier,
                None => consult(self.env.stream, model, &subject, &brief.prompt(), check).await?,
            };
            if proposal.questions.is_empty() {
                self.job.proposal = Some(answer);
                break proposal;
            }
            let numbered = |(at, question)| Question { id: format!("q-{}", at + 1), ..question };
            self.job.questions = proposal.questions.into_iter().enumerate().map(numbered).collect();
        };
        let questions: Vec<Question> = proposal.clashes.iter().map(|clash| clash.question()).collect();
        for (clash, answer) in proposal.clashes.iter().zip(self.settle(&questions).await?) {
            let lack = GapReason { kind: "ambiguous", why: format!("these cannot all hold: {}", clash.quotes()) };
            let disputed = clash.disputed(&answer);
            proposal.outline.evict(&lack, |case| case.verifies().iter().any(|id| disputed.contains(id)));
            proposal.outline.lacks.extend(disputed.into_iter().map(|id| (id.clone(), lack.clone())));
        }
        Ok(proposal.outline)
    }
}

fn number_in(text: &str) -> Option<usize> {
    text.split(|it: char| !it.is_ascii_digit()).find_map(|digits| digits.parse().ok()).filter(|number| *number > 0)
}

fn how_to_set_up(words: &str, promise: &Promise) -> Question {
    Question {
        id: format!("phrase:{:.8}", sha256_hex(vocabulary::key_of(words))),
        text: format!("What are the steps for “{words}”?"),
        risk: Risk::Med,
        rationale: format!("{} lacks only that. It becomes a phrase, and is used wherever it recurs.", promise.id),
        options: vec![
            Choice::new("Record a gap", "it stays owed"),
            Choice::typed("Give the steps", "write the step sentences that bring it about"),
        ],
        recommended_index: 0,
        allow_free_text: true,
    }
}

fn how_to_check(promise: &Promise, why: &str, lack: &GapReason) -> Question {
    Question {
        id: format!("check:{}", promise.id),
        text: format!("How can “{}” be checked?", single_spaced(&promise.text)),
        // The default assumes nothing, so CI may take it.
        risk: Risk::Med,
        rationale: format!("{why}, and {}.", lack.why),
        options: vec![
            Choice::new("Record a gap", "it stays owed"),
            Choice::typed("Give the steps", "write the whole test as step sentences that end in a check"),
        ],
        recommended_index: 0,
        allow_free_text: true,
    }
}
