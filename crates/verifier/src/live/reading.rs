//! An agent's text to sentences, and which of them each tool takes.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_contract::{Clause, Meaning};

const LONGEST_TEXT: usize = 64 * 1024;

/// A sentence, with the words that it was read from.
#[derive(Debug, Clone)]
pub(super) struct Said {
    pub text: String,
    pub sentence: Sentence,
}

impl Said {
    pub fn core(sentence: Sentence) -> Vec<Self> {
        vec![Self { text: sentence.to_string(), sentence }]
    }

    pub fn is_check(&self) -> bool {
        matches!(self.sentence, Sentence::Check(_))
    }
}

pub(super) fn actions(text: &str) -> Result<Vec<Said>, Problem> {
    let said = read(text)?;
    match said.iter().find(|it| it.is_check()) {
        Some(check) => Err(wrong_tool(check, "is a check", "pass it to assert_evaluate")),
        None => Ok(said),
    }
}

/// Checks, after any sentences that fetch the values which they compare.
pub(super) fn checks(text: &str) -> Result<Vec<Said>, Problem> {
    let said = read(text)?;
    let fetches = |it: &Said| matches!(it.sentence, Sentence::Action(Action::Call(_) | Action::Store { .. }));
    let stray = said.iter().find(|it| !it.is_check() && !fetches(it)).or(said.last().filter(|it| !it.is_check()));
    match stray {
        Some(action) => Err(wrong_tool(action, "checks nothing", "pass it to ui_act")),
        None => Ok(said),
    }
}

pub(super) fn conditions(text: &str) -> Result<Vec<Said>, Problem> {
    let condition = |said: Said| match said.sentence.clone() {
        Sentence::Check(check) | Sentence::Action(Action::WaitUntil(check, _)) => {
            let sentence = Sentence::Action(Action::WaitUntil(check, None));
            Ok(Said { text: sentence.to_string(), sentence })
        }
        Sentence::Action(_) => Err(wrong_tool(&said, "is no condition", "pass it to ui_act")),
    };
    read(text)?.into_iter().map(condition).collect()
}

fn read(text: &str) -> Result<Vec<Said>, Problem> {
    let example = "write a sentence such as `Click the \"Save\" button` or `\"Saved\" is visible`";
    if text.len() > LONGEST_TEXT {
        return Err(Problem::new(Code::InvalidArguments, "the text is longer than 64 KB", example));
    }
    let mut said = Vec::new();
    for Clause { text, meaning, .. } in Clause::read(text) {
        match meaning {
            Meaning::Read(sentences) => {
                let is_alone = sentences.len() == 1;
                let words = |sentence: &Sentence| if is_alone { text.clone() } else { sentence.to_string() };
                said.extend(sentences.into_iter().map(|sentence| Said { text: words(&sentence), sentence }));
            }
            Meaning::Note => {}
            Meaning::Unread { why, nearest } => {
                let hint = if nearest.is_empty() {
                    example.to_owned()
                } else {
                    format!("the nearest sentences are `{}`", nearest.join("`, `"))
                };
                return Err(Problem::new(Code::ClauseUnread, format!("`{text}` cannot be read: {why}"), hint));
            }
        }
    }
    if let Some(run) = said.iter().find(|it| matches!(it.sentence, Sentence::Action(Action::Run { .. }))) {
        let hint = "put it in the task's test, and evaluate that criterion";
        return Err(wrong_tool(run, "runs a command, which only a contract file may do", hint));
    }
    if said.is_empty() {
        return Err(Problem::new(
            Code::ClauseUnread,
            "the text holds no sentence that does or checks anything",
            example,
        ));
    }
    Ok(said)
}

fn wrong_tool(said: &Said, why: &str, hint: &str) -> Problem {
    Problem::new(Code::SentenceRefused, format!("`{}` {why}", said.text), hint)
}
