//! `verify_begin`: granting scope.

use std::path::PathBuf;
use std::sync::Arc;

use elenchos_base::{Code, Problem, paths};
use elenchos_evidence::{RunKind, RunStore, SessionEvent};
use elenchos_host::env;
use elenchos_probes::auth::Profiles;
use elenchos_probes::scope::{Endpoints, PathScope, SystemResolver};
use elenchos_project::{Isolation, LOCAL_SETTINGS};
use elenchos_verifier::live::Live;
use elenchos_verifier::{Bounds, redactor_for};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::open::{Open, ReadTask, put_some};
use crate::{Call, Server};

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Args {
    /// Where relative paths start; default: the project root
    pub workspace: Option<String>,
    /// Files and folders that checks may read, such as "data"; not the workspace itself
    #[serde(default)]
    pub scope_paths: Vec<String>,
    /// URLs besides the application's own
    #[serde(default)]
    pub declared_endpoints: Vec<String>,
    /// "net_read" for observe_http
    #[serde(default)]
    pub capabilities: Vec<String>,
    /// Path of a task file
    pub task: Option<String>,
}

pub(super) async fn begin(server: Arc<Server>, args: Args, _: Call) -> Result<Value, Problem> {
    server.sessions.require_room()?;
    let (project, consent) = (server.project()?, server.consent());
    let workspace = workspace(&server, args.workspace.as_deref())?;
    let paths = PathScope::grant(&workspace, &args.scope_paths)?;
    if paths.granted().iter().any(|path| project.root.starts_with(path)) {
        let message = "a scope path is the project's root or lies above it";
        return Err(Problem::new(Code::ScopeRefused, message, "name the files or folders that the application writes"));
    }
    let may_repin = env::switch("ALLOW_ENDPOINT_REPIN");
    let endpoints =
        Endpoints::grant(&args.declared_endpoints, &consent.allow_hosts, Arc::new(SystemResolver), may_repin).await?;
    let (capabilities, denied): (Vec<String>, Vec<String>) =
        args.capabilities.into_iter().partition(|name| name == Bounds::NET_READ && consent.capabilities.contains(name));
    let task_path = args.task.map(|path| server.repository_path(&path)).transpose()?;
    let task = match &task_path {
        Some(path) => Some(ReadTask::at(&server, path).await?),
        None => None,
    };

    let isolation = Isolation::open_for_tests(&project).await?;
    server.redactor().absorb(&redactor_for([], &project));
    let mut run = RunStore::new(project.runs_folder()).begin(
        RunKind::Session,
        &project.config_path,
        server.redactor().clone(),
    )?;
    run.record.isolation = isolation.record();
    let shown = |path: &PathBuf| path.strip_prefix(&workspace).unwrap_or(path).to_string_lossy().into_owned();
    let (shown_paths, shown_endpoints): (Vec<_>, _) =
        (paths.granted().iter().map(shown).collect(), endpoints.granted().to_vec());
    let mut reply = json!({
        "run_id": run.record.id,
        "granted": { "scope_paths": shown_paths, "declared_endpoints": shown_endpoints, "capabilities": capabilities },
    });
    let hint =
        format!("the only capability is net_read, and the user must list it in `mcp.capabilities` in {LOCAL_SETTINGS}");
    put_some(&mut reply, "denied", (!denied.is_empty()).then(|| json!({ "capabilities": denied, "why": hint })));

    let profiles = Profiles::new(server.launcher().clone());
    let bounds = Bounds { paths, endpoints, may_read_net: !capabilities.is_empty(), profiles };
    let (launcher, journal, pool) = (server.launcher().clone(), run.journal().clone(), server.sessions.pool.clone());
    let live = Live::begin(launcher, &isolation, project, workspace, bounds, journal, pool).await?;
    let mut open = Open { run, live, task: task_path, is_approved: false };
    open.record(SessionEvent::ScopeGranted { paths: shown_paths, endpoints: shown_endpoints, capabilities });
    if let Some(task) = task {
        open.note_task(&task);
        let about = task.sealed.task();
        reply["task"] = json!({ "id": about.id, "authority": task.authority(), "criteria": about.acceptance_criteria });
        put_some(&mut reply["task"], "note", task.caveat());
    }
    open.run.save()?;
    server.sessions.add(open);
    Ok(reply)
}

fn workspace(server: &Server, written: Option<&str>) -> Result<PathBuf, Problem> {
    let Some(written) = written else { return Ok(server.root().to_owned()) };
    let refuse = |why: &str| {
        Problem::new(Code::ScopeRefused, format!("the workspace {why}"), "leave it out to use the project root")
    };
    let folder = paths::resolve(&server.root().join(written)).ok().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| refuse("is not a folder"))?;
    let home = std::env::home_dir().and_then(|home| paths::resolve(&home).ok());
    if folder != server.root() && (folder.parent().is_none() || home.is_some_and(|home| home.starts_with(&folder))) {
        return Err(refuse("is the root of a drive, the home folder or above it"));
    }
    Ok(folder)
}
