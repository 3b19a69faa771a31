//! The `observe_*` tools.

use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_evidence::interrupted;
use elenchos_verifier::live::Observation;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Call, Server};

fn stamped(Observation { stamp, mut data }: Observation) -> Value {
    data["stamp"] = json!(stamp);
    data
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct FileArgs {
    run_id: String,
    path: String,
}

pub(super) async fn filesystem(server: Arc<Server>, args: FileArgs, _: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "observe_filesystem").await?;
    let seen = turn.live()?.observe_file(&args.path).await;
    turn.answer(seen.map(stamped))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SqliteArgs {
    run_id: String,
    path: String,
    query: String,
}

pub(super) async fn sqlite(server: Arc<Server>, args: SqliteArgs, _: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "observe_sqlite").await?;
    let seen = turn.live()?.observe_sqlite(&args.path, &args.query).await;
    turn.answer(seen.map(stamped))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct LogArgs {
    run_id: String,
    /// The `next` of an earlier reply
    since: Option<usize>,
    contains: Option<String>,
}

pub(super) async fn logs(server: Arc<Server>, args: LogArgs, _: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "observe_logs").await?;
    let seen = turn.live()?.observe_logs(args.since.unwrap_or(0), args.contains.as_deref());
    turn.answer(seen.map(stamped))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ProcessArgs {
    run_id: String,
}

pub(super) async fn process(server: Arc<Server>, args: ProcessArgs, _: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "observe_process").await?;
    let seen = turn.live()?.observe_process();
    turn.answer(seen.map(stamped))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct HttpArgs {
    run_id: String,
    url: String,
    /// GET (default) or HEAD
    method: Option<String>,
    /// Name of one of the user's auth profiles, never a secret
    auth: Option<String>,
}

pub(super) async fn http(server: Arc<Server>, args: HttpArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "observe_http").await?;
    let asking = turn.live()?.observe_http(&args.url, args.method.as_deref().unwrap_or("GET"), args.auth.as_deref());
    let seen = call.cancel.run_until_cancelled(asking).await.unwrap_or_else(|| Err(interrupted()));
    turn.answer(seen.map(stamped))
}
