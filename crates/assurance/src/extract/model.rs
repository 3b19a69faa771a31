//! Use-cases that a model proposes. Nothing of its answer is kept unless every quote stands verbatim.

use std::collections::HashSet;

use elenchos_agents::Model;
use elenchos_base::Code;
use serde::Deserialize;

use crate::CommandEnv;
use crate::consult::{Asked, Objection, consult, object_in};
use crate::graph::{Body, Document, Hint, Node, Risk, UseCase};
use crate::questions::Question;
use crate::stream::Stop;

const INSTRUCTIONS: &str = include_str!("prompt.txt");
/// How much of a source goes into one prompt, in bytes.
const PART_LENGTH: usize = 60_000;

#[derive(Default)]
pub struct Brief<'a> {
    pub may_ask: bool,
    /// What the user has answered and said.
    pub notes: Vec<String>,
    /// More sources, which may be quoted too.
    pub references: &'a [Document],
}

#[derive(Default)]
pub struct Proposal {
    pub use_cases: Vec<Node>,
    /// The model's questions, which have no ids yet.
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Reply {
    use_cases: Option<Vec<Proposed>>,
    #[serde(default)]
    questions: Vec<Asked>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Proposed {
    title: String,
    description: String,
    actors: Vec<String>,
    value: String,
    risk: Risk,
    quote: String,
    criteria: Vec<Promised>,
}

#[derive(Deserialize)]
struct Promised {
    text: String,
    quote: String,
    #[serde(default)]
    steps: Vec<String>,
    scenario: Option<String>,
}

pub async fn propose(
    env: &CommandEnv<'_>,
    model: &dyn Model,
    document: &Document,
    brief: &Brief<'_>,
) -> Result<Proposal, Stop> {
    let subject = format!("use-cases for `{}`", document.source_id);
    let (mut whole, mut titles) = (Proposal::default(), HashSet::new());
    for part in parts(&document.text) {
        let check = |answer: &str| check(answer, document, brief, &titles);
        let proposal = consult(env.stream, model, &subject, &prompt(part, brief), check).await?;
        titles.extend(proposal.use_cases.iter().map(|node| node.title().to_lowercase()));
        whole.use_cases.extend(proposal.use_cases);
        whole.questions.extend(proposal.questions);
    }
    Ok(whole)
}

/// Splits a long source into parts, each cut before a heading or else at a line's end.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(most) = (PART_LENGTH..text.len()).find(|at| text.is_char_boundary(*at)) {
        let late = |mark: &str| text[..most].rfind(mark).filter(|at| *at > PART_LENGTH / 2);
        let (part, rest) = text.split_at(late("\n#").or_else(|| late("\n")).unwrap_or(most));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

fn prompt(part: &str, brief: &Brief) -> String {
    let mut sections =
        vec![INSTRUCTIONS.to_owned(), if brief.may_ask { Asked::FORM } else { "Ask no questions." }.into()];
    sections.extend(brief.notes.iter().map(|note| format!("The user says: {note}")));
    sections.extend(brief.references.iter().map(|it| format!("<reference>\n{}\n</reference>", parts(&it.text)[0])));
    sections.push(format!("<source>\n{part}\n</source>"));
    sections.join("\n\n")
}

fn check(answer: &str, document: &Document, brief: &Brief, titles: &HashSet<String>) -> Result<Proposal, Objection> {
    let reply: Reply = object_in(answer)?;
    let asked = reply.questions.into_iter().filter(|_| brief.may_ask).map(Asked::checked);
    let questions = asked.collect::<Result<Vec<_>, _>>()?;
    if reply.use_cases.is_none() && questions.is_empty() {
        return Err(Objection::invalid("the answer has no `use_cases`"));
    }
    let (mut unverified, mut titles, mut use_cases) = (Vec::new(), titles.clone(), Vec::new());
    let mut cite = |quote: &str| {
        let citation = [document].into_iter().chain(brief.references).find_map(|it| it.quote(quote.trim()));
        unverified
            .extend(citation.is_none().then(|| format!("the quote {quote:?} is not in the source word for word")));
        citation
    };
    for Proposed { title, description, actors, value, risk, quote, criteria } in reply.use_cases.unwrap_or_default() {
        let title = super::wording::plain(&title);
        if title.is_empty()
            || !titles.insert(title.to_lowercase())
            || criteria.iter().any(|it| it.text.trim().is_empty())
        {
            return Err(Objection::invalid(format!(
                "`{title}` needs a title that is not used yet, and each criterion a text"
            )));
        }
        let citations = cite(&quote).into_iter().collect();
        let hint = |Promised { text, quote, steps, scenario }| {
            Some(Hint { text, citation: cite(&quote)?, steps, scenario, is_kept: false })
        };
        let criteria = criteria.into_iter().filter_map(hint).collect();
        let use_case = UseCase { title, summary: description.clone(), description, actors, value, risk, criteria };
        let notes: String = brief.notes.iter().map(|note| format!("; the user said: {note}")).collect();
        let rationale = format!("proposed by a model, with its quotes checked{notes}");
        use_cases.push(Node { citations, rationale, ..Node::new(Body::Usecase(use_case)) });
    }
    match unverified[..] {
        [] => Ok(Proposal { use_cases, questions }),
        _ => Err(Objection { code: Code::CiteUnverified, why: unverified.join("\n") }),
    }
}
