//! Waits and checks. No argument carries evidence or authority.

use std::sync::Arc;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_contract::DEFAULT_WAIT;
use elenchos_evidence::Finding;
use elenchos_verifier::Needs;
use elenchos_verifier::live::{ActionStatus, Checked, Launch, TargetKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::driving;
use super::open::{Open, put_some};
use crate::{Call, Server};

const LONGEST_WAIT: Duration = Duration::from_secs(600);

#[derive(Deserialize, JsonSchema)]
pub(super) struct WaitArgs {
    run_id: String,
    /// A sentence: "Saved" is visible
    condition: String,
    /// Default 5000
    timeout_ms: Option<u64>,
}

pub(super) async fn wait_until(server: Arc<Server>, args: WaitArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "wait_until").await?;
    let limit = args.timeout_ms.map_or(DEFAULT_WAIT, Duration::from_millis).min(LONGEST_WAIT);
    let outcome = turn.live()?.wait_until(&args.condition, limit, &call.cancel).await;
    turn.answer(outcome.map(|outcome| json!({ "met": outcome.is_held(), "observed": outcome.summary() })))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AssertArgs {
    run_id: String,
    /// Sentences: "Saved" is visible. The file "out/a.txt" contains "Tea".
    check: Option<String>,
    /// An id, such as AC-1. Its own steps run in a fresh browser.
    criterion: Option<String>,
    /// Name of an auth profile, for a check that begins with Call GET
    auth: Option<String>,
}

pub(super) async fn assert_evaluate(server: Arc<Server>, args: AssertArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "assert_evaluate").await?;
    let open = turn.open()?;
    let checked = match (args.check, args.criterion, args.auth) {
        (Some(check), None, auth) => open.live.check(&check, auth, &call.cancel).await,
        (None, Some(id), None) => evaluate(&server, open, &id, &call).await,
        _ => Err(Problem::new(
            Code::InvalidArguments,
            "assert_evaluate takes `check`, or `criterion` alone",
            "pass one of the two",
        )),
    };
    turn.answer(checked.map(checked_json))
}

async fn evaluate(server: &Server, open: &mut Open, id: &str, call: &Call) -> Result<Checked, Problem> {
    let task = open.read_task(server).await?;
    // A contract may run commands.
    server.consent().require_verify()?;
    let sealed = &task.sealed;
    let needs = sealed.tests().map(Needs::of).fold(Needs::default(), Needs::and);
    if needs.application && !open.live.has_target() || needs.desktop && !open.live.is_desktop() {
        let launch = Launch {
            kind: Some(if needs.desktop { TargetKind::Desktop } else { TargetKind::Process }),
            ..Launch::default()
        };
        let receipt = driving::start(server, &mut open.live, launch, call).await?;
        if receipt.status != ActionStatus::Executed {
            return Err(Problem::new(
                Code::AppStartFailed,
                receipt.reason.unwrap_or_default(),
                "fix that, then call target_launch",
            ));
        }
    }
    call.progress(format!("running the steps of {id}"));
    let contract = (sealed.contract(), sealed.setup());
    let mut checked = open.live.evaluate(id, contract, task.authority(), sealed.project(), &call.cancel).await?;
    checked.notes.extend(task.caveat().map(Into::into));
    Ok(checked)
}

fn checked_json(Checked { result, authority, findings, notes }: Checked) -> Value {
    let evidence =
        |it: &Finding| json!({ "seq": it.seq, "check": it.text, "result": it.result, "observed": it.observed });
    let evidence: Vec<Value> = findings.iter().map(evidence).collect();
    let mut reply = json!({ "result": result, "authority": authority, "evidence": evidence });
    put_some(&mut reply, "notes", notes);
    reply
}
