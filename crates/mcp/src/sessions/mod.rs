//! The session tools. An agent says what to do and what to look at; Elenchos does it, and writes every record itself.

mod begin;
mod checking;
mod driving;
mod finalize;
mod observing;
mod open;
pub(crate) mod shell;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use elenchos_base::{Code, Problem};
use elenchos_evidence::Ending;
use elenchos_host::Locked;
use elenchos_verifier::live::Pool;
use open::{Open, Turn};

use crate::Effect::{Additive, Destructive, ReadOnly};
use crate::Tool;

/// The most sessions that can be open, since each may hold a browser and an application.
const MOST_SESSIONS: usize = 16;

/// Holds an open session, and is empty once the session has ended.
type Slot = Arc<tokio::sync::Mutex<Option<Open>>>;

#[derive(Default)]
pub(crate) struct Sessions {
    /// By run id, which sorts by age.
    open: Mutex<BTreeMap<String, Slot>>,
    pool: Pool,
}

impl Sessions {
    fn require_room(&self) -> Result<(), Problem> {
        if self.open.locked().len() < MOST_SESSIONS {
            return Ok(());
        }
        Err(Problem::new(Code::TooManySessions, format!("{MOST_SESSIONS} sessions are open"), "finalize one first"))
    }

    fn add(&self, open: Open) {
        self.open.locked().insert(open.run.record.id.to_string(), Arc::new(Some(open).into()));
    }

    /// Waits until the session's earlier calls are done.
    async fn turn(&self, name: &str, tool: &'static str) -> Result<Turn, Problem> {
        let slot = self.find(name).ok_or_else(|| not_open(name))?;
        Ok(Turn { slot: slot.lock_owned().await, name: name.to_owned(), tool })
    }

    fn find(&self, name: &str) -> Option<Slot> {
        let slots = self.open.locked();
        let mut fitting = slots.iter().filter(|(id, _)| name == "latest" || !name.is_empty() && id.starts_with(name));
        let (_, newest) = fitting.next_back()?;
        (name == "latest" || fitting.next().is_none()).then(|| Arc::clone(newest))
    }

    /// Tears every open session down, and gives it the verdict that it has so far.
    pub(crate) async fn close_all(&self) {
        let slots = std::mem::take(&mut *self.open.locked());
        let closing = slots.into_values().map(|slot| async move {
            if let Some(mut open) = slot.lock().await.take() {
                open.live.end_target().await;
                let _ = finalize::conclude(open, Ending::Disconnected);
            }
        });
        closing.collect::<tokio::task::JoinSet<()>>().join_all().await;
    }
}

fn not_open(name: &str) -> Problem {
    let message = format!("`{}` names no open session", elenchos_evidence::clip(name, 60));
    Problem::new(Code::RunNotFound, message, "pass the `run_id` that verify_begin gave; a finalized session is over")
}

pub(crate) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "verify_begin",
            "Open a verification session and declare all that it may read. Returns the run_id for the other tools.",
            Additive,
            begin::begin,
        ).replying("run_id:string granted:object denied:object task:object"),
        Tool::new(
            "target_launch",
            "Start the application, watch it for crashes and hangs, and return the first view. Call again to restart.",
            Destructive,
            driving::launch,
        ).replying("status:string reason:string url:string configured:boolean view:object"),
        Tool::new(
            "ui_inspect",
            "The screen as a compact tree with refs. Long lists are folded; use ui_search.",
            ReadOnly,
            driving::inspect,
        ).replying("url:string title:string tree:string truncatedNodes:integer treeSettled:boolean dialog:object"),
        Tool::new("ui_screenshot", "A picture of the window or an element, to see the layout.", ReadOnly, driving::screenshot),
        Tool::new("ui_search", "Find elements by their text, at any depth. Returns refs.", ReadOnly, driving::search).replying("matches:array total:integer"),
        Tool::new(
            "ui_act",
            "Act by `step`, or by `ref` and `action`. Waits until the screen settles and says what changed. Only status EXECUTED means done.",
            Destructive,
            driving::act,
        ).replying("status:string reason:string executed:array changed:object dialog:object events:array"),
        Tool::new("wait_until", "Wait for a condition. Proves nothing.", ReadOnly, checking::wait_until).replying("met:boolean observed:string"),
        Tool::new("observe_filesystem", "Read a file or list a folder in scope.", ReadOnly, observing::filesystem),
        Tool::new(
            "observe_sqlite",
            "Run one read-only query on a SQLite file in scope, or on the path `the database`.",
            ReadOnly,
            observing::sqlite,
        ),
        Tool::new("observe_logs", "Read the target's output.", ReadOnly, observing::logs),
        Tool::new("observe_process", "Whether the target runs, or how it ended.", ReadOnly, observing::process),
        Tool::new(
            "observe_http",
            "GET or HEAD a declared endpoint. Needs the capability net_read.",
            ReadOnly,
            observing::http,
        ),
        Tool::new(
            "assert_evaluate",
            "Judge a `check`, or a `criterion` of the task, on evidence that Elenchos gathers itself. A failure stands until you repair it and check again.",
            Additive,
            checking::assert_evaluate,
        ).replying("result:string authority:string evidence:array"),
        Tool::new(
            "verify_finalize",
            "End the session with its verdict: CONFIRMED (a defect), INCONCLUSIVE, SUSPECTED (your check failed), VERIFIED (the user's approved task held) or UNATTESTED (only your checks held).",
            Additive,
            finalize::finalize,
        ).replying("verdict:string reason:string verifiedTree:string reportPath:string"),
    ]
}
