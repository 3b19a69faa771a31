//! `sync status` and `sync doctor`.

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Code;
use serde::Serialize;
use serde_json::json;

use super::Connection;
use super::events::{Closing, DecisionEvent};
use super::locations::require_unused;
use super::rebase::{Plan, Rebase, backup_of, rebases_folder};
use super::replay::Outcome;
use super::survey::{Relation, records};
use super::transfer::blobs_of;
use crate::CommandEnv;
use crate::store::{Record, Store, unwritable};
use crate::stream::{Done, Event, Next, Status, Stop};

#[derive(Default, Serialize)]
struct SyncStatus<'a> {
    name: Option<String>,
    relation: Option<Relation>,
    rebase_id: Option<&'a str>,
    decisions: Vec<DecisionEvent<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Vec<Record>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<DecisionEvent<'a>>,
}

impl Event for SyncStatus<'_> {
    const TYPE: &'static str = "sync_status";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let relation = self.name.iter().zip(&self.relation).map(|(name, relation)| relation.describe(name));
        let rebase = self.rebase_id.map(|id| format!("the rebase {id} is open"));
        let decisions = self.decisions.iter().chain(&self.decision).map(|it| it.decision.text());
        let record = self.record.iter().flatten().filter_map(|record| serde_json::to_string_pretty(record).ok());
        Some(relation.chain(rebase).chain(decisions).chain(record).collect::<Vec<_>>().join("\n"))
    }
}

fn open_rebase(store: &Store) -> Result<Option<(Rebase, Plan)>, Stop> {
    Rebase::open(store)?.map(|rebase| rebase.plan(store).map(|plan| (rebase, plan))).transpose()
}

fn announce(env: &CommandEnv<'_>, (rebase, plan): &(Rebase, Plan)) -> Next {
    let (decisions_open, pending) = (plan.replayed.open.len(), plan.count(Outcome::Pending));
    let payload = json!({ "rebase_id": rebase.id, "decisions_open": decisions_open, "pending": pending });
    let text = format!("the rebase {} is open: {decisions_open} undecided", rebase.id);
    env.stream.progress("sync_rebase_open", payload, text);
    Next::new(["context", "sync", &rebase.name], "go on with the rebase")
}

/// `show` is a decision's id, its record's number, or its place among the open ones.
pub async fn status(env: &CommandEnv<'_>, name: Option<&str>, show: Option<&str>) -> Result<Done, Stop> {
    let store = env.store()?;
    let open = open_rebase(&store)?;
    let mut decisions: Vec<_> =
        open.iter().flat_map(|(rebase, plan)| plan.replayed.open.iter().map(|it| rebase.event(it))).collect();
    let status = SyncStatus { rebase_id: open.as_ref().map(|(rebase, _)| &*rebase.id), ..SyncStatus::default() };
    let next = open.as_ref().map(|open| announce(env, open));
    if let Some(show) = show {
        let named =
            decisions.iter().position(|it| it.decision.decision_id == show || it.decision.seq.to_string() == show);
        let at = named.or_else(|| show.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < decisions.len()));
        let decision = at.map(|at| decisions.swap_remove(at)).ok_or_else(|| {
            Stop::refusal(Code::Usage, format!("there is no open decision {show}"), "leave out --show to see them all")
        })?;
        let backup = backup_of(&store, decision.rebase_id)?.into_iter().map(|link| link.record);
        let record = Some(backup.filter(|record| record.seq == decision.decision.seq).collect());
        env.stream.emit(&SyncStatus { record, decision: Some(decision), ..status });
    } else {
        let name = name.or(open.as_ref().map(|(rebase, _)| &*rebase.name));
        let Connection { name, relation, .. } = Connection::open(env, &store, name).await?;
        env.stream.emit(&SyncStatus { name: Some(name), relation: Some(relation), decisions, ..status });
    }
    Ok(Done::complete().then(next))
}

pub enum Doctor {
    Inspect,
    Abort,
    /// From the newest rebase, unless one is named.
    Export {
        dir: PathBuf,
        from: Option<String>,
    },
}

pub fn doctor(env: &CommandEnv<'_>, task: &Doctor) -> Result<Done, Stop> {
    let store = env.store()?;
    let folders = fs::read_dir(rebases_folder(&store)).into_iter().flatten().flatten().filter(|it| it.path().is_dir());
    let mut backups: Vec<String> = folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    backups.sort();
    let (detail, aborted, done) = match task {
        Doctor::Inspect => match open_rebase(&store) {
            Ok(None) => ("no rebase is open".into(), None, Done::complete()),
            Ok(Some(open)) => {
                let next = announce(env, &open);
                open.1.replayed.open.iter().for_each(|decision| env.stream.emit(&open.0.event(decision)));
                (format!("a rebase on {} is open", open.0.name), None, Done::complete().then([next]))
            }
            Err(stop) => {
                (stop.problem.map(|it| it.message).unwrap_or_default(), None, Done::complete().then(stop.done.next))
            }
        },
        Doctor::Abort => abort(env, store)?,
        Doctor::Export { dir, from } => {
            let id = backups.iter().rfind(|id| from.as_ref().is_none_or(|from| from == *id)).ok_or_else(|| {
                Stop::refusal(Code::Usage, "there is no such backup", "`elenchos context sync doctor` lists them")
            })?;
            (export(env, &store, id, &env.cwd.join(dir))?, None, Done::complete())
        }
    };
    let text = backups.iter().fold(detail.clone(), |text, id| format!("{text}\nbackup: {id}"));
    let payload = match aborted {
        Some(aborted) => json!({ "detail": detail, "aborted": aborted, "backups": backups }),
        None => json!({ "detail": detail, "backups": backups }),
    };
    env.stream.result("sync_doctor", payload, text);
    Ok(done)
}

fn abort(env: &CommandEnv<'_>, store: Store) -> Result<(String, Option<bool>, Done), Stop> {
    let mut writer = store.into_rebasing_writer(env.stream)?;
    let export = Next::new(["context", "sync", "doctor", "--export", "DIR"], "get the store as it was before");
    let paused = Done::new(Status::Paused, 3).then([export]);
    match open_rebase(&writer) {
        Ok(None) => Ok(("no rebase is open".into(), Some(false), Done::complete())),
        Ok(Some((rebase, plan))) => {
            rebase.land(env, &mut writer, &plan, Closing::Aborted)?;
            Ok(match plan.replayed.open.len() {
                0 => ("the rebase is closed".into(), Some(true), Done::complete()),
                _ => ("the rebase is closed, and what was undecided stays in its backup".into(), Some(true), paused),
            })
        }
        Err(stop) if stop.problem.as_ref().is_some_and(|it| it.code == Code::SyncClientTooOld) => Err(stop),
        Err(_) => {
            let fence = writer.fence_path();
            let shelf = fence.with_file_name(format!("shelved-{:08x}.json", fastrand::u32(..)));
            fs::rename(&fence, &shelf).map_err(|error| unwritable(&fence, error))?;
            Ok((format!("the rebase could not be read, and was moved to {}", shelf.display()), Some(true), paused))
        }
    }
}

/// Makes a whole store of the backup.
fn export(env: &CommandEnv<'_>, store: &Store, id: &str, root: &Path) -> Result<String, Stop> {
    require_unused(root)?;
    let links = backup_of(store, id)?;
    let mut copy = Store::create(root)?.into_writer(env.stream)?;
    blobs_of(&links).into_iter().try_for_each(|cid| copy.put_blob(&store.blob(cid)?).map(drop))?;
    copy.adopt(0, &links)?;
    Ok(format!("{} has the store as it was before {id}: {}", root.display(), records(links.len() as u64)))
}
