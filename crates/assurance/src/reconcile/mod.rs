//! `maintain reconcile`: takes in a new version of one source, and brings its use-cases in line with it.
//!
//! What was designed from them is left to `maintain evolve`.

mod apply;
mod events;
mod impact;
mod plan;
mod triage;

use std::path::{Path, PathBuf};

use elenchos_base::Code;
use serde_json::json;

use self::apply::Run;

use self::plan::Plan;
use crate::graph::{Cid, Entry, Graph, Kind, Trust};
use crate::questions::Session;
use crate::store::{Store, Writer};
use crate::stream::{Done, Next, Stop};
use crate::{CommandEnv, extract, ingest, sources, sync};

#[derive(Debug, Default)]
pub struct Options {
    pub from: Option<String>,
    pub source_id: Option<String>,
    pub plan: bool,
    /// With no path, the newest plan that has something left to do.
    pub apply: Option<Option<PathBuf>>,
}

enum Request<'a> {
    Triage { from: &'a str, source_id: &'a str },
    Apply(&'a Path),
    ApplyNewest { source_id: Option<&'a str> },
}

impl Options {
    fn request(&self) -> Result<Request<'_>, Stop> {
        let misused = |message, hint| Err(Stop::refusal(Code::Usage, message, hint));
        match (self.apply.as_ref(), self.from.as_deref(), self.source_id.as_deref()) {
            (Some(_), ..) if self.plan => misused("--plan cannot be used with --apply", "leave one of them out"),
            (Some(Some(path)), None, None) => Ok(Request::Apply(path)),
            (Some(Some(_)), ..) => misused("a plan names its own source", "leave out --from and --source-id"),
            (Some(None), None, source_id) => Ok(Request::ApplyNewest { source_id }),
            (_, Some(from), Some(source_id)) => Ok(Request::Triage { from, source_id }),
            _ => misused(
                "reconcile needs the changed document and the source that it replaces",
                "pass --from FILE --source-id ID; `elenchos context list --type source` shows the ids",
            ),
        }
    }
}

/// The command that reconciles a source with the document at `location`.
pub fn suggestion(location: &str, source_id: &str) -> Next {
    let words = ["maintain", "reconcile", "--from", location, "--source-id", source_id];
    Next::new(words, "bring the use-cases in line with the source")
}

pub async fn run(env: &CommandEnv<'_>, options: &Options) -> Result<Done, Stop> {
    let request = options.request()?;
    let mode = env.require_mode()?;
    let mut writer = env.writer()?;
    env.stream.signal("run_start", json!({ "session": format!("r-{:012x}", fastrand::u64(..1 << 48)) }));
    sync::advise_if_behind(env, &writer).await;
    // A missing snapshot is no obstacle, since taking the new one may fix that.
    let stale_before = impact::stale(&writer).unwrap_or_default();
    let (plan, path) = match request {
        Request::Triage { from, source_id } => make_plan(env, &mut writer, from, source_id).await?,
        Request::Apply(path) => take_plan(&writer, env.cwd.join(path))?,
        Request::ApplyNewest { source_id } => {
            let source_id = source_id.map(|id| live_source(writer.graph(), id)).transpose()?.map(|it| it.id.as_str());
            take_plan(&writer, Plan::newest(&writer, source_id)?)?
        }
    };
    Run { env, mode, writer, plan: &plan, path: &path, is_preview: options.plan, stale_before }.finish().await
}

async fn make_plan(env: &CommandEnv<'_>, writer: &mut Writer, from: &str, id: &str) -> Result<(Plan, PathBuf), Stop> {
    let source = live_source(writer.graph(), id)?;
    require_own_document(writer.graph(), source, &sources::location_of(env, &env.cwd.join(from)))?;
    let id = source.id.clone();
    require_unheld(writer, &id)?;
    ingest::snapshot(env, writer, from, Some(&id)).await?;
    let source = live_source(writer.graph(), &id)?;
    let path = Plan::path(writer, source);
    // A model would be paid twice, and might not repeat what the preview showed.
    let is_reusable = |plan: &Plan| plan.is_by_model && env.model.is_some() && plan.has_open_proposals(writer.graph());
    let plan = match Plan::read(&path).ok().filter(|plan| plan.check(writer).is_ok() && is_reusable(plan)) {
        Some(plan) => plan,
        None => Plan::new(source, triage::rows(env, writer, source).await?, env.model.is_some()),
    };
    plan.save(&path)?;
    Ok((plan, path))
}

fn take_plan(store: &Store, path: PathBuf) -> Result<(Plan, PathBuf), Stop> {
    let plan = Plan::read(&path)?;
    plan.check(store)?;
    require_unheld(store, &plan.source_id)?;
    Ok((plan, path))
}

fn live_source<'a>(graph: &'a Graph, id: &str) -> Result<&'a Entry, Stop> {
    let (why, hint) = match graph.resolve(id).filter(|it| it.node.kind() == Kind::Source && it.is_current()) {
        None => ("names no source", "`elenchos context list --type source` shows them; `context ingest` adds one"),
        Some(source) if graph.is_retired(&source.id) => ("is retired", "`elenchos context ingest` brings it back"),
        Some(source) => return Ok(source),
    };
    Err(Stop::refusal(Code::SourceMissing, format!("`{id}` {why}"), hint))
}

/// Another source's document would duplicate its use-cases, and make all of this one's stale.
fn require_own_document(graph: &Graph, source: &Entry, location: &str) -> Result<(), Stop> {
    let is_owner = |it: &&Entry| it.node.title() == location && !graph.is_retired(&it.id);
    match graph.live(Kind::Source).find(is_owner).filter(|_| !is_owner(&source)) {
        Some(owner) => {
            let message = format!("{location} is the source `{}`, not `{}`", owner.id, source.id);
            Err(Stop::refusal(Code::Usage, message, format!("pass --source-id {}", owner.id)))
        }
        None => Ok(()),
    }
}

/// The live use-cases that quote any version of the source.
fn use_cases_of<'a>(graph: &'a Graph, source_id: &'a str) -> impl Iterator<Item = &'a Entry> {
    graph.live(Kind::Usecase).filter(move |it| it.node.all_citations().any(|it| it.source_id == source_id))
}

fn is_added(graph: &Graph, cid: &Cid) -> bool {
    graph.get(cid).is_some_and(|entry| !entry.is_withdrawn)
}

/// A new version would void the work that waits on this one. These refusals have a tag in place of a code.
fn require_unheld(store: &Store, source_id: &str) -> Result<(), Stop> {
    let refuse = |tag: &str, message: String, hint: &str| {
        Stop::refusal(crate::stream::TAGGED, format!("{message} [{tag}]"), hint)
    };
    if let Some(path) = Session::unreadable(store).first() {
        let message = format!("{} cannot be read, so a session may be working on `{source_id}`", path.display());
        return Err(refuse("SESSIONS_UNREADABLE", message, "restore it, or delete it"));
    }
    let is_in_the_way = |session: &Session| !session.is_expired() && extract::waits_on(session, source_id);
    if let Some(session) = Session::all(store).into_iter().find(is_in_the_way) {
        let message = format!("the paused session {} is extracting `{source_id}`", session.sid);
        let drop = Next::new(["context", "sessions", "clean", &session.sid], "give it up");
        return Err(refuse("SOURCE_HELD", message, "finish it, or give it up").then([session.resumption(), drop]));
    }
    let held = use_cases_of(store.graph(), source_id).filter(|it| it.trust == Trust::Held);
    let held: Vec<&str> = held.map(|it| it.id.as_str()).collect();
    if !held.is_empty() {
        let message = format!("`{source_id}` has use-cases that are held for review: {}", held.join(", "));
        let review = Next::new(["context", "review"], "approve or reject them");
        return Err(refuse("HELD_REVIEW", message, "review them first").then([review]));
    }
    Ok(())
}
