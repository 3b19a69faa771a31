//! An agent's text to sentences, and which of them each tool takes.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_contract::{Clause, Meaning, Phrases};

const LONGEST_TEXT: usize = 64 * 1024;

/// A sentence, with the words that it was read from.
#[derive(Debug, Clone)]
pub(super) struct Said {
    pub text: String,
    pub sentence: Sentence,
    /// It comes from a clause that also acts.
    is_among_actions: bool,
}

impl Said {
    pub fn core(sentence: Sentence) -> Vec<Self> {
        vec![Self { text: sentence.to_string(), sentence, is_among_actions: false }]
    }

    fn awaited(self) -> Self {
        let Sentence::Check(check) = self.sentence else { return self };
        let sentence = Sentence::Action(Action::WaitUntil(check, None));
        Self { text: sentence.to_string(), sentence, ..self }
    }

    pub fn is_check(&self) -> bool {
        matches!(self.sentence, Sentence::Check(_))
    }
}

pub(super) fn actions(text: &str, phrases: &Phrases) -> Result<Vec<Said>, Problem> {
    let said = read(text, phrases)?;
    if let Some(check) = said.iter().find(|it| it.is_check() && !it.is_among_actions) {
        return Err(wrong_tool(check, "is a check", "pass it to assert_evaluate"));
    }
    // The checks of a phrase that acts say when it is done.
    Ok(said.into_iter().map(Said::awaited).collect())
}

/// Checks, after any sentences that fetch the values which they compare.
pub(super) fn checks(text: &str, phrases: &Phrases) -> Result<Vec<Said>, Problem> {
    let said = read(text, phrases)?;
    let fetches = |it: &Said| {
        matches!(
            it.sentence,
            Sentence::Action(Action::Call(_) | Action::Store { .. } | Action::Keep { .. } | Action::WaitUntil(..))
        )
    };
    let stray = said.iter().find(|it| !it.is_check() && !fetches(it)).or(said.last().filter(|it| !it.is_check()));
    match stray {
        Some(action) => Err(wrong_tool(action, "checks nothing", "pass it to ui_act")),
        None => Ok(said),
    }
}

pub(super) fn conditions(text: &str, phrases: &Phrases) -> Result<Vec<Said>, Problem> {
    let said = read(text, phrases)?;
    match said.iter().find(|it| it.sentence.check().is_none()) {
        Some(action) => Err(wrong_tool(action, "is no condition", "pass it to ui_act")),
        None => Ok(said.into_iter().map(Said::awaited).collect()),
    }
}

pub(super) fn read(text: &str, phrases: &Phrases) -> Result<Vec<Said>, Problem> {
    let example = "write a sentence such as `Click the \"Save\" button` or `\"Saved\" is visible`";
    if text.len() > LONGEST_TEXT {
        return Err(Problem::new(Code::InvalidArguments, "the text is longer than 64 KB", example));
    }
    let mut said = Vec::new();
    for Clause { text, meaning, .. } in Clause::read_with(text, phrases) {
        match meaning {
            Meaning::Read(sentences) => {
                let is_among_actions =
                    sentences.iter().any(|it| it.check().is_none() && !matches!(it, Sentence::Action(Action::Wait(_))));
                let is_alone = sentences.len() == 1;
                let words = |sentence: &Sentence| if is_alone { text.clone() } else { sentence.to_string() };
                said.extend(sentences.into_iter().map(|sentence| Said {
                    text: words(&sentence),
                    sentence,
                    is_among_actions,
                }));
            }
            Meaning::Note => {}
            Meaning::Unread { why, nearest } => {
                return Err(Problem::new(
                    Code::ClauseUnread,
                    format!("`{text}` cannot be read: {why}"),
                    Meaning::advice(&nearest),
                ));
            }
        }
    }
    if let Some(run) = said.iter().find(|it| matches!(it.sentence, Sentence::Action(Action::Run(_)))) {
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
