//! `verify_finalize`: the only way to VERIFIED, which is a fresh run of the whole approved contract.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_base::{Code, Problem};
use elenchos_contract::is_test;
use elenchos_evidence::{
    Authority, Companion, Ending, Journal, LinkedRun, Outcome, RunRecord, RunState, SessionEvent, SessionJudgement,
    storage_problem,
};
use elenchos_host::Locked;
use elenchos_report::session_markdown;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::not_open;
use super::open::{Open, ReadTask, put_some};
use crate::tasks::report_progress;
use crate::{Call, Server};

const VERDICT_FILE: &str = "verdict.json";
const REPORT_FILE: &str = "report.md";
const VERDICT_FORMAT: u32 = 1;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    run_id: String,
    /// Save the session as this new *_test.md file
    export_test: Option<String>,
}

pub(super) async fn finalize(server: Arc<Server>, args: Args, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "verify_finalize").await?;
    let export = args.export_test.map(|written| {
        let path = export_path(&server, &written)?;
        Ok((turn.live()?.as_test(&path)?, path))
    });
    // A refused export leaves the session open, so that the agent can name another file.
    let export = match export.transpose() {
        Ok(export) => export,
        Err(problem) => return turn.answer(Err(problem)),
    };
    let mut open = turn.slot.take().ok_or_else(|| not_open(&args.run_id))?;
    server.sessions.open.locked().remove(open.run.record.id.as_str());

    if call.cancel.run_until_cancelled(open.live.take_last_look()).await.is_none() {
        open.record(SessionEvent::Doubted { reason: "the last look at the target was cancelled".into() });
    }
    open.live.end_target().await;
    if let Err(problem) = open.live.notice_repair() {
        open.record(SessionEvent::Doubted { reason: problem.message });
    }
    let note = run_contract(&server, &mut open, &call).await;
    let mut reply = conclude(open, Ending::Finalized)?;
    put_some(&mut reply, "note", note);
    if let Some((text, path)) = export {
        match write_new(&path, &text) {
            Ok(()) => reply["exportedTest"] = path.to_string_lossy().into(),
            Err(error) => reply["exportError"] = storage_problem(&path, error).message.into(),
        }
    }
    Ok(reply)
}

/// Returns why the task did not count as the user's, if it did not.
async fn run_contract(server: &Server, open: &mut Open, call: &Call) -> Option<&'static str> {
    open.task.as_ref()?;
    let ran = match open.read_task(server).await {
        Ok(task) if task.authority() == Authority::User => verify(server, &task, call).await,
        Ok(task) => return task.caveat(),
        Err(_) if !open.is_approved => return Some("the task can no longer be read"),
        Err(problem) => Err(problem),
    };
    let linked = |record: &RunRecord| LinkedRun {
        id: record.id.to_string(),
        sha256: record.journal_head.clone(),
        tree: record.verified_tree.clone(),
    };
    let run = ran.as_ref().ok().map(linked);
    let outcome = ran
        .map_or_else(|problem| Outcome::fault(format!("{}; {}", problem.message, problem.hint)), |it| outcome_of(&it));
    open.record(SessionEvent::ContractRun { outcome, run });
    None
}

async fn verify(server: &Server, task: &ReadTask, call: &Call) -> Result<RunRecord, Problem> {
    server.consent().require_verify()?;
    server.sessions.pool.require_vacant(&task.sealed.project().settings.application).await?;
    let watcher = |journal: &Journal| report_progress(journal, call.clone());
    elenchos_runner::recover_quietly(server.launcher(), task.sealed.project()).await;
    let record = task.sealed.verify(server.launcher(), &call.cancel, &watcher).await?;
    // The agent goes on running meanwhile, and a script that it edited before the snapshot would be in no digest.
    if task.sealed.approval(server.launcher()).await != task.approval {
        return Err(Problem::new(
            Code::ContractChanged,
            "what the user approved changed during the run",
            "begin again",
        ));
    }
    Ok(record)
}

fn outcome_of(record: &RunRecord) -> Outcome {
    let detail = record.events.last().map(|last| last.detail.clone()).unwrap_or_default();
    match record.status {
        RunState::Verified => Outcome::held(detail),
        RunState::Failed => Outcome::violated("every criterion to hold", detail),
        _ => Outcome::fault(detail),
    }
}

/// Judges a session whose target has ended, and writes its files. Returns the reply.
pub(super) fn conclude(open: Open, how: Ending) -> Result<Value, Problem> {
    if how == Ending::Disconnected && open.is_approved {
        let outcome = Outcome::undecided("the client went away without calling verify_finalize");
        open.record(SessionEvent::ContractRun { outcome, run: None });
    }
    open.record(SessionEvent::Ended { how });
    let (record, judgement) = open.run.conclude_session(verdict_files)?;
    let [verdict_path, report_path] = [VERDICT_FILE, REPORT_FILE].map(|name| record.directory.join(name));
    let mut reply = json!({
        "run_id": record.id,
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "checks": judgement.checks.len(),
        "verdictPath": verdict_path.to_string_lossy(),
        "reportPath": report_path.to_string_lossy(),
    });
    put_some(&mut reply, "notExecuted", judgement.not_executed.into_iter().map(|it| it.text).collect::<Vec<_>>());
    put_some(&mut reply, "contractRun", judgement.contract_run.map(|run| run.id));
    put_some(&mut reply, "verifiedTree", record.verified_tree);
    Ok(reply)
}

fn verdict_files(record: &RunRecord, judgement: &SessionJudgement) -> Vec<Companion> {
    let mut verdict = json!({ "formatVersion": VERDICT_FORMAT, "runId": record.id, "taskId": record.task_id });
    for (name, value) in json!(judgement).as_object().into_iter().flatten() {
        verdict[name] = value.clone();
    }
    verdict["verifiedTree"] = json!(record.verified_tree);
    verdict["journalHead"] = json!(record.journal_head);
    vec![(VERDICT_FILE, format!("{verdict:#}\n")), (REPORT_FILE, session_markdown(record, judgement))]
}

pub(super) fn export_path(server: &Server, written: &str) -> Result<PathBuf, Problem> {
    let refuse = |why: &str| {
        Problem::new(
            Code::ExportRefused,
            format!("the test to export {why}"),
            "name a new file such as tests/order_test.md",
        )
    };
    let path = server.repository_path(written)?;
    let inside = path.strip_prefix(server.repository()).unwrap_or(&path);
    if !is_test(&path) {
        Err(refuse("must end in _test.md"))
    } else if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        Err(refuse("lies in git's own folder"))
    } else if [&path, &server.root().join(written)].iter().any(|path| path.symlink_metadata().is_ok()) {
        Err(refuse("exists already"))
    } else {
        Ok(path)
    }
}

pub(super) fn write_new(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
