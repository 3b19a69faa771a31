//! Has a model propose something as JSON, until what it proposes passes our checks.

use elenchos_agents::Model;
use elenchos_authoring::{Dialogue, MOST_ANSWERS};
use elenchos_base::Code;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::graph::Risk;
use crate::questions::{Choice, Question};
use crate::stream::{Stop, Stream};

/// Why an answer is refused.
pub struct Objection {
    pub code: Code,
    /// The reason, as the model is told it.
    pub why: String,
}

impl Objection {
    pub fn invalid(why: impl Into<String>) -> Self {
        Self { code: Code::ProposalInvalid, why: why.into() }
    }
}

/// A model's question.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    text: String,
    risk: Risk,
    rationale: String,
    options: Vec<Choice>,
    recommended_index: usize,
}

impl Asked {
    /// How to ask, for a prompt.
    pub const FORM: &str = r#"Where the source is so unclear that your answer depends on it, add
"questions": [{"text": "…", "risk": "low|med|high", "rationale": "…", "options": [{"label": "…", "detail": "…"}], "recommended_index": 0}]
with two options or more for each. Ask nothing that is answered below."#;

    /// Checks the question and returns it, still without an id.
    pub fn checked(self) -> Result<Question, Objection> {
        let Self { text, risk, rationale, options, recommended_index } = self;
        if text.trim().is_empty() || recommended_index >= options.len() {
            return Err(Objection::invalid("each question needs a text, options, and the index of one of them"));
        }
        Ok(Question { id: String::new(), text, risk, rationale, options, recommended_index, allow_free_text: true })
    }
}

/// Parses the JSON object in an answer, ignoring any prose around it.
pub fn object_in<T: DeserializeOwned>(answer: &str) -> Result<T, Objection> {
    let object = answer.find('{').zip(answer.rfind('}')).and_then(|(start, end)| answer.get(start..=end));
    serde_json::from_str(object.unwrap_or(answer))
        .map_err(|error| Objection::invalid(format!("the answer is not the JSON that was asked for: {error}")))
}

/// `subject` is what is proposed, such as "use-cases for `shop`".
pub async fn consult<T>(
    stream: &Stream,
    model: &dyn Model,
    subject: &str,
    prompt: &str,
    check: impl Fn(&str) -> Result<T, Objection>,
) -> Result<T, Stop> {
    let progress =
        |label: &str| stream.progress("agent_activity", json!({ "kind": "progress", "label": label }), label.into());
    let dialogue = Dialogue { model, redactor: stream.redactor(), progress: &progress };
    let (mut refusals, mut last_code) = (0, Code::ProposalInvalid);
    let accept = async |answer: &str| {
        check(answer).map_err(|Objection { code, why }| {
            (refusals, last_code) = (refusals + 1, code.clone());
            stream.signal("validate_failed", json!({ "codes": [code], "repairing": refusals < MOST_ANSWERS }));
            why
        })
    };
    let settled = dialogue.settle(prompt, accept).await.map_err(Stop::failed)?;
    settled.map_err(|why| {
        let message = format!("the model's {subject} were refused: {why}");
        Stop::failure(last_code, message, "try again, or pass --no-model to work by rules")
    })
}
