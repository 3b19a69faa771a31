//! A session that is open, and one call's turn at it.

use std::path::PathBuf;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Authority, Event, OpenRun, SessionEvent};
use elenchos_project::Approval;
use elenchos_runner::Sealed;
use elenchos_verifier::live::Live;
use elenchos_verifier::redactor_for;
use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::not_open;
use crate::Server;

pub(super) struct Open {
    pub run: OpenRun,
    pub live: Live,
    pub task: Option<PathBuf>,
    /// The task was approved when it was last read.
    pub is_approved: bool,
}

/// A task as its files are now.
pub(super) struct ReadTask {
    pub sealed: Sealed,
    pub approval: Approval,
}

impl ReadTask {
    pub async fn at(server: &Server, path: &std::path::Path) -> Result<Self, Problem> {
        let sealed = Sealed::load(&server.project()?, path)?;
        server.redactor().absorb(&redactor_for(sealed.tests(), sealed.project()));
        Ok(Self { approval: sealed.approval(server.launcher()).await, sealed })
    }

    pub fn authority(&self) -> Authority {
        if self.approval == Approval::Approved { Authority::User } else { Authority::Agent }
    }

    /// Says why the task's checks count only as the agent's, if they do.
    pub fn caveat(&self) -> Option<&'static str> {
        match self.approval {
            Approval::Approved => None,
            Approval::Missing => Some("the user has not approved this task; `elenchos approve` is for them to run"),
            Approval::Changed(_) => {
                Some("the task, its test or the settings have changed since the user approved them")
            }
        }
    }
}

impl Open {
    pub fn record(&self, event: SessionEvent) {
        self.run.journal().record(Event::Session(event));
    }

    /// Reads the task again, as is done before each use, since the agent can edit its files.
    pub async fn read_task(&mut self, server: &Server) -> Result<ReadTask, Problem> {
        let missing = || Problem::new(Code::NoTask, "this session has no task", "pass `task` to verify_begin");
        let task = ReadTask::at(server, self.task.as_deref().ok_or_else(missing)?).await?;
        self.note_task(&task);
        Ok(task)
    }

    pub fn note_task(&mut self, read: &ReadTask) {
        let (task, authority) = (read.sealed.task(), read.authority());
        self.is_approved = authority == Authority::User;
        self.run.record.task_id = Some(task.id.clone());
        self.run.record.task = self.run.journal().redactor().scrub_fields(task).ok();
        self.record(SessionEvent::TaskRead { task: task.id.clone(), digest: read.sealed.digest(), authority });
    }
}

pub(super) struct Turn {
    pub slot: OwnedMutexGuard<Option<Open>>,
    pub name: String,
    pub tool: &'static str,
}

impl Turn {
    pub fn open(&mut self) -> Result<&mut Open, Problem> {
        self.slot.as_mut().ok_or_else(|| not_open(&self.name))
    }

    pub fn live(&mut self) -> Result<&mut Live, Problem> {
        Ok(&mut self.open()?.live)
    }

    /// Records a refusal. Any other reply gains the defects that the watcher has seen.
    pub fn answer(&mut self, reply: Result<Value, Problem>) -> Result<Value, Problem> {
        let tool = self.tool.to_owned();
        let open = self.open()?;
        let mut reply =
            reply.inspect_err(|problem| open.record(SessionEvent::Refused { tool, problem: problem.clone() }))?;
        put_some(&mut reply, "defects", open.live.defects());
        Ok(reply)
    }
}

/// Leaves out a field that has nothing to say.
pub(super) fn put_some(reply: &mut Value, name: &str, value: impl Into<Value>) {
    let value = value.into();
    if !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()) {
        reply[name] = value;
    }
}
