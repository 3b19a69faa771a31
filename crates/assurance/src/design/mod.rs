//! `design tests`: from a use-case to criteria, scenarios, tests and a task. What cannot be tested becomes a gap.
//!
//! Designing again changes only what no longer stands. Nothing becomes trusted here.

mod asking;
mod claim;
mod contradiction;
mod criteria;
mod events;
mod explain;
mod files;
mod model;
mod nodes;
mod outline;
mod phrasing;
mod placing;
mod rules;
mod run;
mod vocabulary;

pub(crate) use criteria::{are_up_to_date, criteria_of};
use elenchos_base::Code;
pub use explain::explain;
pub(crate) use nodes::Pair;
use serde::{Deserialize, Serialize};

use self::run::Run;
use crate::CommandEnv;
use crate::graph::{Body, Cid, Entry, Freshness, Graph, Kind, Relation, Trust, UseCase};
use crate::questions::{Question, Session};
use crate::store::{Store, Writer};
use crate::stream::{Done, Next, Stop};
use crate::upkeep::find;

const COMMAND: [&str; 2] = ["design", "tests"];

#[derive(Debug, Default)]
pub struct Options {
    pub flags: Flags,
    pub resume: Option<String>,
    pub answers: Vec<String>,
    pub message: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub use_case: Option<String>,
    /// The criterion whose steps are to be asked for.
    pub criterion: Option<String>,
    pub most: Option<usize>,
    pub strength: Option<String>,
    pub phase: Option<String>,
    pub force: bool,
    pub allow_unreviewed: bool,
    pub plan: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    #[default]
    Grounding,
    Acs,
    Scenarios,
    Wiring,
    Tests,
}

/// How many scenarios a use-case may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Budget {
    #[default]
    Ask,
    Unlimited,
    AtMost(usize),
}

/// The state of a session, and so a stored format.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    /// The version of the use-case that is designed.
    use_case: Option<Cid>,
    budget: Budget,
    criterion: Option<String>,
    strength: Option<String>,
    entry: Phase,
    plan: bool,
    /// Why a model is to design again what still stands.
    because: Option<String>,
    /// The questions that the model has asked.
    questions: Vec<Question>,
    /// The model's answer, while questions about it are open.
    proposal: Option<String>,
}

/// A use-case, as it is now.
pub(crate) struct Target {
    pub id: String,
    pub cid: Cid,
    pub trust: Trust,
    pub use_case: UseCase,
}

impl Target {
    pub fn of(entry: &Entry) -> Option<Self> {
        let Body::Usecase(use_case) = &entry.node.body else { return None };
        Some(Self { id: entry.id.clone(), cid: entry.cid.clone(), trust: entry.trust, use_case: use_case.clone() })
    }

    /// The use-case that a node is, or is part of.
    pub fn owning(graph: &Graph, entry: &Entry) -> Option<Self> {
        let mut upwards = [Relation::ScopedTo, Relation::BelongsTo, Relation::Automates].into_iter();
        match upwards.find_map(|relation| entry.node.linked(relation).next()) {
            Some(owner) => Self::owning(graph, graph.get(owner)?),
            None => Self::of(graph.current(&entry.id)?),
        }
    }

    /// Whether a design of it has come to its end, with a test or a gap.
    pub fn is_designed(&self, graph: &Graph) -> bool {
        Pair::all(graph, &self.id).iter().any(|pair| pair.test.is_some())
            || graph.linking_current(&self.id, Relation::ScopedTo).any(|it| it.node.kind() == Kind::Gap)
    }

    /// The command that takes in what has changed in its source.
    pub fn reconciliation(&self, graph: &Graph) -> Option<Next> {
        let source_id = &graph.get(&self.cid)?.node.citations.first()?.source_id;
        Some(crate::reconcile::suggestion(graph.current(source_id)?.node.title(), source_id))
    }

    /// Refuses a use-case that was rejected, or whose quotes are no longer all in its source.
    fn require_grounds(&self, store: &Store) -> Result<(), Stop> {
        let (id, graph) = (&self.id, store.graph());
        match store.freshness(graph)?.get(&self.cid) {
            _ if self.trust.is_rejected() => {
                Err(Stop::refusal(Code::UcUnreviewed, format!("{id} was rejected"), "approve it, or design another"))
            }
            Freshness::Fresh => Ok(()),
            Freshness::Orphaned => {
                Err(Stop::refusal(Code::SourceMissing, format!("the source of {id} is retired"), "ingest it again"))
            }
            Freshness::Stale | Freshness::Superseded => {
                let message = format!("a quote of {id} is no longer in its source");
                Err(Stop::refusal(Code::CiteUnverified, message, "reconcile it first").then(self.reconciliation(graph)))
            }
        }
    }
}

pub async fn run(env: &CommandEnv<'_>, Options { flags, resume, answers, message }: &Options) -> Result<Done, Stop> {
    env.require_mode()?;
    if let Some(sid) = resume {
        if *flags != Flags::default() {
            let hint = "pass only --resume, --answer, --message and --mode";
            return Err(Stop::refusal(Code::Usage, "a session goes on with the flags that it began with", hint));
        }
        let writer = env.writer()?;
        let session = Session::resume(env, &writer, &COMMAND, sid, answers, message.as_deref())?;
        return Run::resume(env, writer, session, message.as_deref()).await;
    }
    if !answers.is_empty() || message.is_some() {
        let code = if answers.is_empty() { Code::Usage } else { Code::AnswerUsage };
        return Err(Stop::refusal(code, "--answer and --message are for a paused session", "add --resume SID"));
    }
    let entry = flags.phase.as_deref().map(|name| {
        serde_json::from_value(name.into()).map_err(|_| {
            let hint = "pass grounding, acs, scenarios, wiring or tests";
            Stop::refusal(Code::UnknownPhase, format!("there is no phase `{name}`"), hint)
        })
    });
    let (entry, writer): (Option<Phase>, _) = (entry.transpose()?, env.writer()?);
    let target = target(writer.graph(), flags.use_case.as_deref())?;
    target.require_grounds(&writer)?;
    let id = target.id.as_str();
    if target.trust == Trust::Held || target.trust == Trust::Derived && !flags.allow_unreviewed {
        let hint =
            if target.trust == Trust::Held { "it is held for one" } else { "approve it, or pass --allow-unreviewed" };
        let review = Next::new(["context", "review", "--approve", id], "once a person has read it");
        return Err(Stop::refusal(Code::UcUnreviewed, format!("{id} has had no review"), hint).then([review]));
    }
    if target.is_designed(writer.graph()) && !flags.force && entry.is_none() && flags.criterion.is_none() {
        let again = Next::new(["design", "tests", "--use-case", id, "--force"], "design what is missing or stale");
        return Err(
            Stop::refusal(Code::AlreadyDesigned, format!("{id} is designed already"), "pass --force").then([again])
        );
    }
    let criterion = flags.criterion.as_deref().map(|reference| {
        let found = find(writer.graph(), reference)?;
        let is_own = criteria_of(writer.graph(), id).any(|it| it.id == found.id && it.is_live());
        let (message, hint) = (format!("`{reference}` is not a criterion of {id}"), "`elenchos cover` shows the ids");
        is_own.then(|| found.id.clone()).ok_or_else(|| Stop::refusal(Code::StructuredTargetUnknown, message, hint))
    });
    crate::sync::advise_if_behind(env, &writer).await;
    let job = Job {
        budget: flags.most.map_or(if criterion.is_some() { Budget::Unlimited } else { Budget::Ask }, Budget::AtMost),
        criterion: criterion.transpose()?,
        strength: flags.strength.clone(),
        entry: entry.unwrap_or_default(),
        plan: flags.plan,
        ..Job::default()
    };
    start(env, writer, target, job).await
}

/// Designs a use-case again without asking, since `maintain evolve` has had its own confirmation.
pub(crate) async fn redesign(env: &CommandEnv<'_>, use_case: &str, because: Option<&str>) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let target = target(writer.graph(), Some(use_case))?;
    target.require_grounds(&writer)?;
    let job = Job { budget: Budget::Unlimited, because: because.map(String::from), ..Job::default() };
    start(env, writer, target, job).await
}

async fn start(env: &CommandEnv<'_>, writer: Writer, target: Target, job: Job) -> Result<Done, Stop> {
    let job = Job { use_case: Some(target.cid.clone()), ..job };
    Run::new(env, writer, target, job, Session::new(&COMMAND)).finish().await
}

fn target(graph: &Graph, reference: Option<&str>) -> Result<Target, Stop> {
    let hint = "pass --use-case with an id from `elenchos context list --type usecase`";
    let Some(reference) = reference else {
        let ready = graph.live(Kind::Usecase).filter_map(Target::of).filter(|it| !it.is_designed(graph));
        let next = ready.take(5).map(|it| Next::new(["design", "tests", "--use-case", &it.id], it.use_case.title));
        return Err(Stop::refusal(Code::Usage, "no use-case is named", hint).then(next));
    };
    let entry = find(graph, reference)?;
    graph
        .current(&entry.id)
        .and_then(Target::of)
        .ok_or_else(|| Stop::refusal(Code::StructuredTargetUnknown, format!("`{reference}` is no use-case"), hint))
}
