//! The folder of a project's runs.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use elenchos_base::paths::{create_private_folder, data_folder, write_atomically};
use elenchos_base::{Code, Place, Problem};
use serde_json::Value;

use super::id::PREFIX;
use super::{FORMAT_VERSION, OpenRun, RunId, RunKind, RunRecord, RunState, record_time};
use crate::{Journal, Redactor, RunEvent, interrupted};

pub(crate) const RECORD_FILE: &str = "run.json";
/// There until the run has ended with nothing left to do.
pub(crate) const LOCK_FILE: &str = "lock";

pub(super) const STORAGE_HINT: &str = "check the free space and the folder's permissions";

pub fn storage_problem(path: &Path, cause: impl Display) -> Problem {
    let message = format!("cannot write {}: {cause}", path.display());
    Problem::new(Code::StorageFailed, message, STORAGE_HINT)
}

#[derive(Debug, Clone)]
pub struct RunStore {
    folder: PathBuf,
    /// Where the signing key is, or why there is no such place.
    pub(super) key_folder: Result<PathBuf, &'static str>,
}

impl RunStore {
    /// Creates nothing.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), key_folder: data_folder().ok_or("there is no data folder; set ELENCHOS_HOME") }
    }

    /// Makes the folder, journal and first record of a new run. A test run or a session begins in VERIFYING.
    pub fn begin(&self, kind: RunKind, config_path: &Path, redactor: Redactor) -> Result<OpenRun, Problem> {
        let started_at = record_time();
        let id = RunId::at(started_at);
        let directory = self.directory(&id);
        let alive = self.claim(&directory).map_err(|error| storage_problem(&directory, error))?;
        let journal = Journal::create(&directory, redactor).map_err(|error| storage_problem(&directory, error))?;
        let record = RunRecord {
            format_version: FORMAT_VERSION,
            id: id.clone(),
            kind,
            status: match kind {
                RunKind::Run | RunKind::Verify | RunKind::Check => RunState::Created,
                RunKind::Test | RunKind::Session => RunState::Verifying,
            },
            session: None,
            task_id: None,
            task: None,
            agent: None,
            agent_name: None,
            agent_total: None,
            continued_from: None,
            shard: None,
            started_at,
            completed_at: None,
            config_path: config_path.to_owned(),
            directory,
            contract: None,
            repository: None,
            implementation: None,
            implementation_ref: None,
            attempts: Vec::new(),
            repairs: Vec::new(),
            snapshot: None,
            verified_revision: None,
            verified_tree: None,
            head: None,
            isolation: super::IsolationRecord::default(),
            workspace_evidence: None,
            logic: None,
            proof: None,
            warnings: Vec::new(),
            ignored_sources: Vec::new(),
            error: None,
            cancelled: false,
            cleanup_error: None,
            events: Vec::new(),
            journal_head: String::new(),
        };
        let mut run = OpenRun { record, journal, key_folder: self.key_folder.clone(), _alive: alive };
        run.note(RunEvent::Started { id: id.to_string(), kind });
        run.entries()?;
        run.save()?;
        Ok(run)
    }

    fn claim(&self, directory: &Path) -> std::io::Result<File> {
        create_private_folder(directory)?;
        // Records stay out of git even in a project that never ran `init`.
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            write_atomically(&ignore, "*\n")?;
        }
        let alive = File::create_new(directory.join(LOCK_FILE))?;
        // On a file system without locks, a killed run just goes on looking unfinished.
        let _ = alive.lock();
        Ok(alive)
    }

    pub(super) fn directory(&self, id: &RunId) -> PathBuf {
        self.folder.join(id.as_str())
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = RunId> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()?.try_into().ok())
    }

    /// Newest first.
    pub fn ids(&self) -> Vec<RunId> {
        self.recorded(self.folders())
    }

    pub(super) fn recorded(&self, ids: impl Iterator<Item = RunId>) -> Vec<RunId> {
        let mut ids: Vec<RunId> = ids.filter(|id| self.directory(id).join(RECORD_FILE).exists()).collect();
        ids.sort_by(|a, b| b.cmp(a));
        ids
    }

    /// The run that `name` stands for: an id, the unique start of one, or `latest`.
    pub fn find(&self, name: &str) -> Result<RunId, Problem> {
        let mut ids = self.ids();
        if name == "latest" {
            ids.truncate(1);
        } else {
            ids.retain(|id| id.as_str().starts_with(name) || id.as_str()[PREFIX.len()..].starts_with(name));
        }
        match &ids[..] {
            [id] if !name.is_empty() => Ok(id.clone()),
            [first, second, ..] => Err(Problem::new(
                Code::RunAmbiguous,
                format!("`{name}` fits {} runs, such as {first} and {second}", ids.len()),
                "give more of the id",
            )),
            _ => Err(Problem::new(
                Code::RunNotFound,
                format!("there is no run `{name}` in {}", self.folder.display()),
                "`elenchos status` lists the runs",
            )),
        }
    }

    /// The record that `name` stands for, where `latest` is the last run in which an agent worked.
    pub fn load_agent_run(&self, name: &str) -> Result<RunRecord, Problem> {
        let mut records = self.ids().into_iter().filter(|_| name == "latest").map(|id| self.load(&id));
        let latest = records.find(|record| !record.as_ref().is_ok_and(|record| record.kind != RunKind::Run));
        latest.unwrap_or_else(|| self.load(&self.find(name)?))
    }

    /// Reads a record. An unfinished one whose process is gone reads as interrupted.
    pub fn load(&self, id: &RunId) -> Result<RunRecord, Problem> {
        let directory = self.directory(id);
        // Asked first, because a run that ends between the two steps would otherwise seem to have died.
        let abandoned = !self.is_live(id);
        let path = directory.join(RECORD_FILE);
        let mut record = read(&path).map_err(|(cause, hint)| {
            Problem::new(Code::RunUnreadable, format!("the record of {id} {cause}"), hint).at(Place::file(&path))
        })?;
        record.directory = directory;
        if abandoned && !record.status.is_final() {
            record.status = RunState::Error;
            record.error = Some(interrupted().into());
        }
        Ok(record)
    }
}

pub(crate) fn read(path: &Path) -> Result<RunRecord, (String, &'static str)> {
    let damaged = |error: &dyn Display| (format!("cannot be read: {error}"), "restore the file, or delete its folder");
    let bytes = fs::read(path).map_err(|error| damaged(&error))?;
    // Nearly every record is of this version, and is read several times faster without a look at it first.
    if let Ok(record @ RunRecord { format_version: FORMAT_VERSION, .. }) = serde_json::from_slice(&bytes) {
        return Ok(record);
    }
    let json: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    match json.get("formatVersion").map(Value::as_u64) {
        Some(Some(version)) if version > FORMAT_VERSION.into() => {
            Err(("comes from a newer release".to_owned(), "upgrade Elenchos"))
        }
        None if json.is_object() => super::unversioned::upgrade(json).map_err(|error| damaged(&error)),
        _ => serde_json::from_value(json).map_err(|error| damaged(&error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(store: &RunStore) -> OpenRun {
        store.begin(RunKind::Run, Path::new("config.json"), Redactor::default()).unwrap()
    }

    #[test]
    fn a_run_is_found_by_a_unique_prefix_or_as_the_latest() {
        let folder = tempfile::tempdir().unwrap();
        let store = RunStore::new(folder.path());
        assert_eq!(store.find("latest").unwrap_err().code, Code::RunNotFound);
        let first = begin(&store).record.id;
        std::thread::sleep(std::time::Duration::from_millis(2));
        let second = begin(&store).record.id;
        assert_eq!(store.find("latest").unwrap(), second);
        assert_eq!(store.find(&first.as_str()[..24]).unwrap(), first);
        assert_eq!(store.find("run-").unwrap_err().code, Code::RunAmbiguous);
        assert_eq!(store.find("../x").unwrap_err().code, Code::RunNotFound);
    }

    #[test]
    fn an_unfinished_run_is_interrupted_once_its_owner_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let store = RunStore::new(folder.path());
        let run = begin(&store);
        let id = run.record.id.clone();
        assert_eq!(store.load(&id).unwrap(), run.record);
        drop(run);
        assert_eq!(store.load(&id).unwrap().error.unwrap().code, Code::Interrupted);
    }

    #[test]
    fn no_state_is_skipped_and_no_verdict_is_declared() {
        let folder = tempfile::tempdir().unwrap();
        let store = RunStore { key_folder: Ok(folder.path().join("keys")), ..RunStore::new(folder.path()) };
        let mut run = begin(&store);
        assert!(run.enter(RunState::Verifying, "").is_err());
        run.enter(RunState::StartingApp, "").unwrap();
        run.enter(RunState::Verifying, "").unwrap();
        assert!(run.enter(RunState::Verified, "").is_err());
        let record = run.conclude().unwrap();
        assert_eq!(record.status, RunState::Error);
        assert_eq!(store.load(&record.id).unwrap(), record);
    }

    #[test]
    fn a_record_of_the_node_tool_keeps_its_outline() {
        let folder = tempfile::tempdir().unwrap();
        let id = RunId::try_from("run-20250101000000-abcdef".to_owned()).unwrap();
        fs::create_dir(folder.path().join(id.as_str())).unwrap();
        let json = serde_json::json!({
            "id": id, "taskId": "a", "status": "FAILED", "startedAt": "2025-01-01T00:00:00.000Z", "attempts": [{}],
        });
        fs::write(folder.path().join(id.as_str()).join(RECORD_FILE), json.to_string()).unwrap();
        let record = RunStore::new(folder.path()).load(&id).unwrap();
        assert_eq!((record.status, record.task_id.as_deref()), (RunState::Failed, Some("a")));
    }
}
