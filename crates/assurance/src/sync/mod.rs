//! Sharing a store through a folder, a git remote or an S3 bucket.
//!
//! A location only ever gains records. Where both sides have added some, the local ones are replayed on the location's.

mod bindings;
mod decision;
mod doctor;
mod events;
mod fault;
mod location;
mod locations;
mod rebase;
mod renumber;
mod replay;
mod survey;
mod test_files;
mod transfer;

use std::time::Duration;

use bindings::Bindings;
pub use doctor::{Doctor, doctor, status};
use elenchos_base::Code;
use fault::fault;
pub use fault::in_sync_terms;
pub use location::CredentialSource;
use location::{Access, Location};
pub use locations::{add, clone, list, remove};
use rebase::Rebase;
use serde_json::json;
use survey::{Relation, RelationKind, survey};
pub(crate) use test_files::{blob_of, safe_path};
use transfer::{Chain, Incoming};

use crate::CommandEnv;
use crate::store::{Store, Writer};
use crate::stream::{Done, Next, Stop};

const ADVICE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Pull {
    pub name: Option<String>,
    pub rebase: bool,
    pub yes: bool,
    /// Each is `ID=ANSWER`.
    pub answers: Vec<String>,
}

/// A location, opened, and how the store stands to it.
struct Connection {
    name: String,
    location: Box<dyn Location>,
    relation: Relation,
}

impl Connection {
    async fn open(env: &CommandEnv<'_>, store: &Store, name: Option<&str>) -> Result<Self, Stop> {
        let (name, binding) = Bindings::of(store)?.pick(name)?;
        let location = binding.open(env, store).await?;
        let relation = survey(store, &*location, &binding.seen).await?;
        Ok(Self { name, location, relation })
    }

    fn refusal(&self, code: Code) -> Stop {
        let pull = ["context", "pull", &self.name, "--rebase", "--yes"];
        let next = match code {
            Code::SyncBehind => Some(Next::new(&pull[..3], "take the location's records")),
            Code::SyncDiverged => Some(Next::new(pull, "replay your records on the location's")),
            _ => None,
        };
        fault(code, self.relation.describe(&self.name)).then(next)
    }
}

/// Finishes any rebase, pulls and pushes.
pub async fn sync(env: &CommandEnv<'_>, options: &Pull) -> Result<Done, Stop> {
    let mut writer = env.store()?.into_rebasing_writer(env.stream)?;
    let name = pull_records(env, &mut writer, options).await?;
    push_records(env, &writer, Some(&name)).await
}

pub async fn pull(env: &CommandEnv<'_>, options: &Pull) -> Result<Done, Stop> {
    let mut writer = env.store()?.into_rebasing_writer(env.stream)?;
    pull_records(env, &mut writer, options).await.map(|_| Done::complete())
}

pub async fn push(env: &CommandEnv<'_>, name: Option<&str>) -> Result<Done, Stop> {
    push_records(env, &env.writer()?, name).await
}

/// Finishes any rebase, takes the location's new records, and returns the location's name.
async fn pull_records(env: &CommandEnv<'_>, writer: &mut Writer, options: &Pull) -> Result<String, Stop> {
    let (mut name, mut answers, mut may_rebase) =
        (options.name.clone(), &options.answers[..], options.rebase && options.yes);
    if let Some(rebase) = Rebase::open(writer)? {
        // Whoever agreed to that rebase wants its records on the location's, which may have grown meanwhile.
        may_rebase |= *name.get_or_insert(rebase.name.clone()) == rebase.name;
        rebase.advance(env, writer, std::mem::take(&mut answers)).await?;
    }
    let connection = Connection::open(env, writer, name.as_deref()).await?;
    let Connection { name, location, relation } = &connection;
    match relation.kind {
        RelationKind::ForeignLineage => return Err(connection.refusal(Code::SyncForeignLineage)),
        RelationKind::Diverged => {
            let question = format!("{}. Back yours up, and replay them on theirs?", relation.describe(name));
            if !may_rebase && !env.confirm(&question).await {
                return Err(connection.refusal(Code::SyncDiverged));
            }
            Rebase::start(env, writer, &**location, name, relation).await?.advance(env, writer, answers).await?;
        }
        _ if !answers.is_empty() => {
            return Err(Stop::refusal(Code::AnswerUsage, "no decision is open", "leave out --answer"));
        }
        _ => {
            let chain = Chain { head: writer.head().clone(), graph: writer.graph().clone() };
            let incoming = Incoming::fetch(&**location, chain, relation.storage_seq(), Some(writer)).await?;
            let done = incoming.land(writer, name, env.stream)?;
            Bindings::note_seen(writer, name, &relation.storage.clone().unwrap_or_default())?;
            env.stream.emit(&done);
        }
    }
    Ok(connection.name)
}

async fn push_records(env: &CommandEnv<'_>, writer: &Writer, name: Option<&str>) -> Result<Done, Stop> {
    let connection = Connection::open(env, writer, name).await?;
    let Connection { name, location, relation } = &connection;
    match relation.kind {
        RelationKind::ForeignLineage => return Err(connection.refusal(Code::SyncForeignLineage)),
        RelationKind::Diverged => return Err(connection.refusal(Code::SyncDiverged)),
        RelationKind::Behind | RelationKind::EmptyLocal => return Err(connection.refusal(Code::SyncBehind)),
        RelationKind::UpToDate => {}
        RelationKind::Ahead | RelationKind::EmptyStorage => {
            if let Access::ReadOnly(why) | Access::Unguarded(why) = location.access().await? {
                return Err(fault(Code::SyncReadOnly, format!("{name} is read-only: {why}")));
            }
        }
    }
    let done = transfer::send(writer, &**location, name, relation).await?;
    Bindings::note_seen(writer, name, writer.head())?;
    env.stream.emit(&done);
    Ok(Done::complete())
}

/// Says so if the usual location has records that the store lacks. It is quick, and silent about any failure.
pub async fn advise_if_behind(env: &CommandEnv<'_>, store: &Store) {
    if let Ok(Ok(Connection { name, relation, .. })) =
        tokio::time::timeout(ADVICE_TIMEOUT, Connection::open(env, store, None)).await
        && matches!(relation.kind, RelationKind::Behind | RelationKind::Diverged | RelationKind::EmptyLocal)
    {
        let rebase = if matches!(relation.kind, RelationKind::Diverged) { " --rebase" } else { "" };
        let text = format!("{}; `elenchos context pull{rebase}` takes what is new", relation.describe(&name));
        let (local, storage) = (relation.local_seq(), relation.storage_seq());
        let payload = json!({ "name": name, "local_seq": local, "storage_seq": storage, "text": text });
        env.stream.progress("sync_behind", payload, format!("note: {text}"));
    }
}
