//! `context ingest`: takes snapshots of sources, and has them extracted.

use elenchos_base::Code;
use serde::Serialize;

use crate::graph::{Body, Cid, Entry, Graph, Node, Op, Source};
use crate::sources::{self, Reading};
use crate::store::{Store, Writer};
use crate::stream::{Done, Event, Next, Stop};
use crate::upkeep::word;
use crate::{CommandEnv, Mode, extract};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Created,
    Unchanged,
    Versioned,
}

#[derive(Debug, Clone, Serialize)]
pub struct Ingested {
    pub source_id: String,
    pub status: Status,
    /// The cid of the source's current node.
    pub cid: Cid,
}

impl Event for Ingested {
    const TYPE: &'static str = "ingested";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        Some(format!("source {}: {}", self.source_id, word(self.status)))
    }
}

/// Whether `ingest` goes on to extract use-cases after it has taken its snapshots.
pub fn extracts(mode: Option<Mode>) -> bool {
    mode.is_some_and(|mode| mode != Mode::Ci)
}

/// Stops at the first source that cannot be read. Those before it stay.
pub async fn run(
    env: &CommandEnv<'_>,
    references: &[String],
    id: Option<&str>,
    flags: &extract::Flags,
) -> Result<Done, Stop> {
    if id.is_some() && references.len() > 1 {
        return Err(Stop::refusal(Code::AsSingleSource, "--as names one source", "ingest the sources one at a time"));
    }
    let mut job = flags.job(env)?;
    job.require_one_to_hold(references.len())?;
    let ids: Vec<String> = references.iter().map(|it| id_of(it, id)).collect::<Result<_, _>>()?;
    for (at, id) in ids.iter().enumerate() {
        if let Some(other) = (0..at).find(|other| ids[*other] == *id && references[*other] != references[at]) {
            let message = format!("{} and {} would both be the source `{id}`", references[other], references[at]);
            return Err(Stop::refusal(Code::Usage, message, "ingest one of them separately, with --as ID"));
        }
    }
    let mut opened = None;
    for (reference, id) in references.iter().zip(ids) {
        // Read first, so that a refusal leaves no empty store behind.
        let reading = sources::read(env, reference).await?;
        let writer = match &mut opened {
            Some(writer) => writer,
            None => opened.insert(Store::create(&env.project.root)?.into_writer(env.stream)?),
        };
        land(env, writer, &id, reading)?;
        job.sources.extend((!job.sources.contains(&id)).then_some(id));
    }
    match opened {
        Some(writer) if extracts(env.mode) => extract::start(env, writer, job).await,
        _ => {
            let next = Next::new(["context", "extract", "--mode", "agent"], "propose use-cases");
            Ok(Done::complete().then([next]))
        }
    }
}

/// Records the file or URL that the user has named, as a new source or as a new version of one.
pub async fn snapshot(
    env: &CommandEnv<'_>,
    writer: &mut Writer,
    reference: &str,
    id: Option<&str>,
) -> Result<Ingested, Stop> {
    let id = id_of(reference, id)?;
    land(env, writer, &id, sources::read(env, reference).await?)
}

fn id_of(reference: &str, given: Option<&str>) -> Result<String, Stop> {
    let Some(id) = given else { return Ok(sources::slug(reference)) };
    let is_fit = id.starts_with(char::is_alphanumeric)
        && id.chars().count() <= sources::LONGEST_ID
        && id.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_' | '.'));
    is_fit.then(|| id.to_owned()).ok_or_else(|| {
        let hint = format!("use up to {} letters, digits, `-`, `_` and `.`", sources::LONGEST_ID);
        Stop::refusal(Code::Usage, format!("`{id}` cannot be a source's id"), hint)
    })
}

fn earlier<'a>(graph: &'a Graph, id: &str) -> Result<Option<(&'a Entry, &'a Source)>, Stop> {
    match graph.resolve(id) {
        None => Ok(None),
        Some(entry @ Entry { node: Node { body: Body::Source(source), .. }, .. }) => Ok(Some((entry, source))),
        Some(other) => Err(Stop::refusal(Code::Usage, format!("`{id}` already names {}", other.id), "pass --as ID")),
    }
}

fn land(env: &CommandEnv, writer: &mut Writer, id: &str, reading: Reading) -> Result<Ingested, Stop> {
    let Reading { bytes, text, format, location } = reading;
    let mut draft = writer.draft();
    let earlier = earlier(writer.graph(), id)?;
    let source_id = earlier.map_or(id, |(entry, _)| &entry.id).to_owned();
    // Stored even if nothing has changed, which fixes a damaged snapshot.
    let text = writer.put_blob(text.as_bytes())?;
    let (status, cid) = match earlier {
        Some((entry, source)) if source.text == text => {
            if source.blob == Cid::of(&bytes) {
                writer.put_blob(&bytes)?;
            }
            (Status::Unchanged, entry.cid.clone())
        }
        _ => {
            if let Some((_, source)) = earlier.filter(|(_, source)| source.location != location) {
                let before = &source.location;
                env.stream.warn(format!("{location} replaces {before} as `{source_id}`; --as ID keeps sources apart"));
            }
            let blob = writer.put_blob(&bytes)?;
            let source = Source { source_id: source_id.clone(), blob, text, format: format.to_string(), location };
            let supersedes = earlier.map(|(entry, _)| entry.cid.clone());
            let status = if supersedes.is_some() { Status::Versioned } else { Status::Created };
            (status, draft.add(Node { supersedes, ..Node::new(Body::Source(source)) })?.0)
        }
    };
    if draft.graph().is_retired(&source_id) {
        draft.push(Op::Retire { source_id: source_id.clone(), retired: false })?;
        env.stream.warn(format!("`{source_id}` was retired, and is live again"));
    }
    writer.commit(draft, "ingest", &source_id)?;
    let ingested = Ingested { source_id, status, cid };
    env.stream.emit(&ingested);
    Ok(ingested)
}
