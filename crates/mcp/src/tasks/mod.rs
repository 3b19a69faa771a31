//! The `elenchos_*` tools: the set-up, tasks, and whole runs.

mod foreign_settings;
mod summary;

use std::sync::Arc;

use elenchos_base::{Code, Problem};
use elenchos_contract::Task;
use elenchos_evidence::{Journal, RunStore};
use elenchos_project::{AppUrl, CommandLine, Detection, Project};
use elenchos_report::{RunProgress, check_json};
use elenchos_runner::{Check, Sealed, VerifyOptions, recover_quietly};
use elenchos_verifier::{find_kane, redactor_for};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool::NoArgs;
use crate::{Call, Effect, Server, Tool};

pub(crate) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "elenchos_inspect",
            "Show the project's set-up, and what the user allows.",
            Effect::ReadOnly,
            inspect,
        ),
        Tool::new("elenchos_load_task", "Read a task file and its acceptance criteria.", Effect::ReadOnly, load_task),
        Tool::new(
            "elenchos_contract",
            "Show a task's test file and the hashes that seal it.",
            Effect::ReadOnly,
            contract,
        ),
        Tool::new("elenchos_status", "Summarise a recorded run.", Effect::ReadOnly, status),
        Tool::new(
            "elenchos_verify",
            "Start the application and run a task's test and the project's gates. Needs the user's consent; UNATTESTED unless they approved the task.",
            Effect::Destructive,
            verify,
        ),
        Tool::new(
            "elenchos_check",
            "With no task: find what the current change broke, in tests, checks and pages. Needs the user's consent.",
            Effect::Destructive,
            check,
        ),
    ]
}

async fn inspect(server: Arc<Server>, _: NoArgs, _: Call) -> Result<Value, Problem> {
    let project = server.project()?;
    let (settings, consent) = (&project.settings, server.consent());
    let detection = Detection::of(&project.root, "elenchos");
    // Only looked for: asking whether it is signed in would run it.
    let kane = find_kane(server.launcher(), &project, &project.root).ok();
    Ok(json!({
        "repository": ".",
        "projectType": detection.project_type,
        "application": {
            "start": settings.application.start.as_ref().map(CommandLine::to_string),
            "url": settings.application.url.as_ref().map(AppUrl::as_str),
            "startCandidates": detection.starts(),
            "urlCandidates": detection.urls(None),
        },
        "agent": settings.agent.as_ref().map(|agent| json!({ "provider": agent.provider, "command": agent.command })),
        "kane": { "installed": kane.is_some(), "source": kane.map(|kane| kane.source) },
        "configPath": project.config_path.to_string_lossy(),
        "configured": !project.sources.is_empty(),
        "consent": {
            "allowVerify": consent.may_verify,
            "allowLaunch": consent.may_launch,
            "allowHosts": consent.allow_hosts,
            "capabilities": consent.capabilities,
            "obstacle": consent.obstacle,
        },
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TaskArgs {
    /// From the project root
    task_path: String,
}

async fn load_task(server: Arc<Server>, args: TaskArgs, _: Call) -> Result<Value, Problem> {
    let path = server.repository_path(&args.task_path)?;
    let task = Task::load(&path)?;
    // The test knows which values are secret. A task is readable without one.
    if let Ok(sealed) = server.project().and_then(|project| Sealed::load(&project, &path)) {
        learn_secrets(&server, &sealed);
    }
    let mut reply = json!({ "taskPath": path.to_string_lossy(), "task": serde_json::to_value(&task).ok() });
    if !task.notices.is_empty() {
        reply["warnings"] = task.notices.into();
    }
    Ok(reply)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ContractArgs {
    task_path: String,
    /// Other settings to use
    config_path: Option<String>,
}

async fn contract(server: Arc<Server>, args: ContractArgs, _: Call) -> Result<Value, Problem> {
    let project = project_for(&server, args.config_path.as_deref())?;
    let sealed = seal(&server, &project, &args.task_path)?;
    Ok(json!({
        "taskPath": sealed.task().source.to_string_lossy(),
        "testFile": sealed.test().path.to_string_lossy(),
        "taskHash": sealed.task().hash(),
        "taskSourceHash": sealed.task().sha256,
        "testHash": sealed.test().sources.first().map(|source| &source.sha256),
        "contractDigest": sealed.digest(),
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StatusArgs {
    /// An id, its start, or "latest"
    run_id: String,
}

async fn status(server: Arc<Server>, args: StatusArgs, _: Call) -> Result<Value, Problem> {
    let project = server.project()?;
    // Or a run that a crash cut short would seem to be under way for ever.
    recover_quietly(server.launcher(), &project).await;
    let store = RunStore::new(project.runs_folder());
    Ok(summary::of(&store.load(&store.find(&args.run_id)?)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VerifyArgs {
    task_path: String,
    /// Other settings to use
    config_path: Option<String>,
    /// Must be true
    confirm: bool,
}

async fn verify(server: Arc<Server>, args: VerifyArgs, call: Call) -> Result<Value, Problem> {
    let consent = server.consent();
    consent.require_verify()?;
    require_confirmation(args.confirm, "elenchos_verify")?;
    let project = project_for(&server, args.config_path.as_deref())?;
    if args.config_path.is_some() {
        foreign_settings::permit(&project, server.project().ok().as_ref(), &consent)?;
    }
    let sealed = seal(&server, &project, &args.task_path)?;
    let sealed = sealed.verifying(VerifyOptions { needs_approval: true, ..VerifyOptions::default() });
    recover_quietly(server.launcher(), &project).await;
    let watcher = |journal: &Journal| report_progress(journal, call.clone());
    Ok(summary::of(&sealed.verify(server.launcher(), &call.cancel, &watcher).await?))
}

#[derive(Deserialize, JsonSchema)]
struct CheckArgs {
    /// The commit to compare with
    base: Option<String>,
    /// Must be true
    confirm: bool,
}

async fn check(server: Arc<Server>, args: CheckArgs, call: Call) -> Result<Value, Problem> {
    server.consent().require_verify()?;
    require_confirmation(args.confirm, "elenchos_check")?;
    let project = server.project()?;
    recover_quietly(server.launcher(), &project).await;
    let watcher = |journal: &Journal| report_progress(journal, call.clone());
    let check = Check { base: args.base, ..Check::default() };
    Ok(check_json(&check.run(&project, server.launcher(), &call.cancel, &watcher).await?))
}

fn require_confirmation(is_confirmed: bool, tool: &str) -> Result<(), Problem> {
    if is_confirmed {
        return Ok(());
    }
    let message = format!("{tool} starts the application, so it needs `confirm: true`");
    Err(Problem::new(Code::InvalidArguments, message, "call it again with that"))
}

pub(crate) fn report_progress(journal: &Journal, call: Call) {
    let mut progress = RunProgress::default();
    journal.listen(move |entry| {
        if let Some(line) = progress.line(entry) {
            call.progress(anstream::adapter::strip_str(&line).to_string().trim());
        }
    });
}

fn project_for(server: &Server, config_path: Option<&str>) -> Result<Project, Problem> {
    config_path.map_or_else(|| server.project(), |path| server.project_with(path))
}

fn seal(server: &Server, project: &Project, task_path: &str) -> Result<Sealed, Problem> {
    Sealed::load(project, &server.repository_path(task_path)?).inspect(|sealed| learn_secrets(server, sealed))
}

fn learn_secrets(server: &Server, sealed: &Sealed) {
    server.redactor().absorb(&redactor_for(sealed.tests(), sealed.project()));
}
