//! Questions for the user, and reading their answers.

mod session;

use std::collections::BTreeMap;

use elenchos_base::Code;
use serde::{Deserialize, Serialize};
pub use session::Session;

use crate::CommandEnv;
use crate::graph::Risk;
use crate::stream::Stop;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The same whenever the command comes to this question again.
    pub id: String,
    pub text: String,
    pub risk: Risk,
    pub rationale: String,
    pub options: Vec<Choice>,
    /// From 0.
    pub recommended_index: usize,
    pub allow_free_text: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub detail: String,
    /// Whether this option needs a typed value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub input: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// An option, from 0.
    Chosen(usize),
    Typed(String),
}

impl Choice {
    pub fn new(label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { label: label.into(), detail: detail.into(), input: false }
    }

    pub fn typed(label: &str, detail: &str) -> Self {
        Self { input: true, ..Self::new(label, detail) }
    }
}

impl Question {
    pub fn text(&self) -> String {
        let option = |(index, it): (usize, &Choice)| {
            let mark = if index == self.recommended_index { " (recommended)" } else { "" };
            format!("\n  {}. {}{mark}: {}", index + 1, it.label, it.detail)
        };
        format!(
            "{} [{}]\n  {}{}",
            self.text,
            self.id,
            self.rationale,
            self.options.iter().enumerate().map(option).collect::<String>()
        )
    }

    /// The question and its answer in words, for a model.
    pub fn with(&self, answer: Answer) -> String {
        let answer = match answer {
            Answer::Typed(text) => text,
            Answer::Chosen(at) => {
                self.options.get(at).map(|it| format!("{} ({})", it.label, it.detail)).unwrap_or_default()
            }
        };
        format!("{} {answer}", self.text)
    }

    /// Reads a reply: a number from 1, an option's label, or free text where that is allowed.
    pub fn read(&self, reply: &str) -> Result<Answer, String> {
        let reply = reply.trim();
        let by_number =
            reply.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|at| *at < self.options.len());
        let takes_text = self.allow_free_text || self.options.iter().any(|option| option.input);
        match by_number.or_else(|| self.options.iter().position(|option| option.label.eq_ignore_ascii_case(reply))) {
            Some(at) if self.options[at].input => {
                Err(format!("option {} of {} needs a value; give that in place of the number", at + 1, self.id))
            }
            Some(at) => Ok(Answer::Chosen(at)),
            None if takes_text && !reply.is_empty() => Ok(Answer::Typed(reply.to_owned())),
            None => Err(format!("{} takes a number from 1 to {}", self.id, self.options.len())),
        }
    }
}

/// Each `ID=REPLY` has to answer one of `questions`.
pub fn read_answers(questions: &[Question], answers: &[String]) -> Result<BTreeMap<String, Answer>, Stop> {
    let ids: Vec<&str> = questions.iter().map(|question| question.id.as_str()).collect();
    let refuse = |message: String| {
        Stop::refusal(Code::AnswerUsage, message, format!("write --answer ID=NUMBER; open are: {}", ids.join(", ")))
    };
    let read = |written: &String| {
        let (id, reply) = written.split_once('=').ok_or_else(|| refuse(format!("`{written}` has no `=`")))?;
        let question = questions
            .iter()
            .find(|question| question.id == id.trim())
            .ok_or_else(|| refuse(format!("no open question is `{id}`")))?;
        Ok((question.id.clone(), question.read(reply).map_err(refuse)?))
    };
    answers.iter().map(read).collect()
}

/// Asks the person. An empty line takes the recommended option, and `None` means that they left.
pub async fn ask(env: &CommandEnv<'_>, question: &Question) -> Option<Answer> {
    let mut prompt = question.text();
    loop {
        let reply = env.person?.reply(&prompt).await?;
        let recommended = (question.recommended_index + 1).to_string();
        match question.read(if reply.trim().is_empty() { &recommended } else { &reply }) {
            Ok(answer) => return Some(answer),
            Err(why) => prompt = why,
        }
    }
}
