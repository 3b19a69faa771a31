//! `context extract`: proposes the use-cases of sources, by rules or through a model. Nothing becomes trusted here.

mod account;
pub mod aside;
mod blocks;
mod events;
mod foreign;
mod merge;
mod model;
mod promises;
mod reasons;
mod rules;
mod run;
mod tables;
#[cfg(test)]
mod tests;
mod wording;

use elenchos_base::Code;
pub use merge::{Change, Merged, counterpart, merge};
use serde::{Deserialize, Serialize};
use serde_json::json;
pub(crate) use wording::{is_promise, patterns, unquoted};

use self::run::Run;
use crate::graph::{Cid, Document, Graph, Kind, Node};
use crate::questions::{Question, Session};
use crate::store::Writer;
use crate::stream::{Done, Stop};
use crate::{CommandEnv, Mode, ingest};

const COMMAND: [&str; 2] = ["context", "extract"];

/// The flags that `extract` shares with `ingest`.
#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub plan: bool,
    pub force: bool,
    /// `auto` or `hold`.
    pub trust: Option<String>,
}

#[derive(Debug, Default)]
pub struct Options {
    pub flags: Flags,
    pub sources: Vec<String>,
    pub resume: Option<String>,
    pub answers: Vec<String>,
    pub message: Option<String>,
    pub with_sources: Vec<String>,
}

/// The state of a session, and so a stored format.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    /// The sources that are still to be extracted.
    pub sources: Vec<String>,
    plan: bool,
    force: bool,
    hold: bool,
    /// From `--with-source`.
    references: Vec<Cid>,
    /// The version of the first source that the questions are about.
    asked_about: Option<Cid>,
    questions: Vec<Question>,
    /// The number of questions over all sources, since a question's id is never used again.
    questions_asked: usize,
    rounds: usize,
    held: Vec<Cid>,
    has_failed: bool,
}

impl Flags {
    pub(crate) fn job(&self, env: &CommandEnv) -> Result<Job, Stop> {
        let hold = match self.trust.as_deref() {
            Some(other) if other != "auto" && other != "hold" => {
                return Err(Stop::refusal(
                    Code::TrustUsage,
                    format!("--trust cannot be `{other}`"),
                    "pass auto or hold",
                ));
            }
            Some(_) if env.mode == Some(Mode::Ci) => {
                return Err(Stop::refusal(Code::TrustUnderCi, "--mode ci takes no --trust", "leave one of them out"));
            }
            trust => trust == Some("hold"),
        };
        Ok(Job { plan: self.plan, force: self.force, hold, ..Job::default() })
    }
}

impl Job {
    pub(crate) fn require_one_to_hold(&self, sources: usize) -> Result<(), Stop> {
        if self.hold && sources > 1 {
            let hint = "name one source, or leave --trust out";
            return Err(Stop::refusal(Code::HoldMultiSource, "--trust hold takes one source at a time", hint));
        }
        Ok(())
    }
}

/// The use-cases of a document. It asks no questions and commits nothing.
pub async fn propose(env: &CommandEnv<'_>, graph: &Graph, document: &Document) -> Result<Vec<Node>, Stop> {
    let of_model = match env.model {
        Some(model) => Some(model::propose(env, model, document, &model::Brief::default()).await?.use_cases),
        None => None,
    };
    Ok(with_rules(of_model, graph, document))
}

/// The use-cases that the rules alone find.
pub fn by_rules(document: &Document) -> Vec<Node> {
    rules::extract(document, &Default::default()).use_cases
}

/// What the rules take for a promise is one, although a model has passed over it.
fn with_rules(of_model: Option<Vec<Node>>, graph: &Graph, document: &Document) -> Vec<Node> {
    let by_rules = rules::extract(document, &account::kept(graph, &document.source_id)).use_cases;
    match of_model {
        Some(proposed) => account::completed(proposed, by_rules),
        None => by_rules,
    }
}

/// Whether the session is an extraction that has that source still to do.
pub(crate) fn waits_on(session: &Session, source_id: &str) -> bool {
    session.command == COMMAND
        && Job::deserialize(&session.state).is_ok_and(|job| job.sources.iter().any(|id| id == source_id))
}

pub async fn run(env: &CommandEnv<'_>, options: &Options) -> Result<Done, Stop> {
    env.require_mode()?;
    let mut job = options.flags.job(env)?;
    if let Some(sid) = &options.resume {
        return resume(env, sid, options).await;
    }
    if !options.answers.is_empty() {
        return Err(Stop::refusal(Code::AnswerUsage, "--answer is for a paused session", "add --resume SID"));
    }
    if options.message.is_some() || !options.with_sources.is_empty() {
        return Err(Stop::refusal(
            Code::Usage,
            "--message and --with-source are for a paused session",
            "add --resume SID",
        ));
    }
    let writer = env.writer()?;
    job.sources = match options.sources[..] {
        [] => writer.graph().live(Kind::Source).map(|source| source.id.clone()).collect(),
        _ => options.sources.clone(),
    };
    start(env, writer, job).await
}

pub(crate) async fn start(env: &CommandEnv<'_>, writer: Writer, job: Job) -> Result<Done, Stop> {
    crate::sync::advise_if_behind(env, &writer).await;
    Run { env, writer, job, session: Session::new(&COMMAND), is_resumed: false }.finish().await
}

async fn resume(env: &CommandEnv<'_>, sid: &str, options: &Options) -> Result<Done, Stop> {
    if options.flags != Flags::default() || !options.sources.is_empty() {
        let hint = "leave out --source, --plan, --force and --trust";
        return Err(Stop::refusal(Code::Usage, "a session goes on with the flags that it began with", hint));
    }
    let mut writer = env.writer()?;
    let session = Session::resume(env, &writer, &COMMAND, sid, &options.answers, options.message.as_deref())?;
    let mut job: Job = session.job("start a new extraction")?;
    let is_answered = |question: &Question| session.answers.contains_key(&question.id);
    for reference in &options.with_sources {
        let known = writer.graph().resolve(reference).filter(|entry| entry.node.kind() == Kind::Source);
        let (source_id, cid) = match known {
            Some(source) => (source.id.clone(), source.cid.clone()),
            None => ingest::snapshot(env, &mut writer, reference, None).await.map(|it| (it.source_id, it.cid))?,
        };
        let questions = job.questions.iter().filter(|question| !is_answered(question)).count();
        env.stream.signal("ask_deferred", json!({ "source_id": source_id, "cid": cid, "questions": questions }));
        job.references.push(cid);
    }
    if options.message.is_some() || !options.with_sources.is_empty() {
        // The model reads what is new, and asks again whatever that leaves open.
        job.questions.retain(is_answered);
        job.rounds = 0;
    }
    Run { env, writer, job, session, is_resumed: true }.finish().await
}
