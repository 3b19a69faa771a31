//! Launching a target, looking at it and acting on it.

use std::sync::Arc;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Happening, Tier};
use elenchos_project::CommandLine;
use elenchos_runner::Sealed;
use elenchos_verifier::live::{Acted, ActionStatus, Launch, LaunchPlan, Live, Receipt, RefAction, Sight, TargetKind};
use elenchos_verifier::{TestInput, redactor_for};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::open::put_some;
use crate::{Call, Reply, Server};

const DEFAULT_GAP_MS: u64 = 50;
/// Two reads have to fit into six seconds.
const LONGEST_GAP_MS: u64 = 5_000;
const EVENTS_SHOWN: usize = 10;

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Web,
    Desktop,
    Process,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct LaunchArgs {
    run_id: String,
    /// Program and arguments; default: the configured application
    #[serde(default)]
    command: Vec<String>,
    /// The first page: a path or a URL
    url: Option<String>,
    kind: Option<Kind>,
}

pub(super) async fn launch(server: Arc<Server>, args: LaunchArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "target_launch").await?;
    let reply = async {
        let command = (!args.command.is_empty()).then(|| CommandLine::from_words(args.command)).transpose()?;
        let kind = args.kind.map(|kind| match kind {
            Kind::Web => TargetKind::Web,
            Kind::Desktop => TargetKind::Desktop,
            Kind::Process => TargetKind::Process,
        });
        let receipt = start(&server, turn.live()?, Launch { command, url: args.url, kind }, &call).await?;
        let has_view = receipt.status == ActionStatus::Executed && receipt.kind != TargetKind::Process;
        let mut reply = receipt_json(receipt);
        if has_view {
            reply["view"] = view(turn.live()?, None, Duration::ZERO, &call).await?;
        }
        Ok(reply)
    };
    let reply = reply.await;
    turn.answer(reply)
}

/// The one way to a launch, so that none goes without consent.
pub(super) async fn start(server: &Server, live: &mut Live, launch: Launch, call: &Call) -> Result<Receipt, Problem> {
    let (consent, project) = (server.consent(), server.project()?);
    consent.require_verify()?;
    let setup = Sealed::setup_of(&project)?;
    server.redactor().absorb(&redactor_for(&setup, &project));
    let plan = LaunchPlan::new(project, launch)?;
    if plan.is_foreign {
        consent.require_launch()?;
    }
    call.progress("starting the application");
    live.launch(plan, setup.map(TestInput::Read).as_ref(), &call.cancel).await
}

fn receipt_json(receipt: Receipt) -> Value {
    let kind = match receipt.kind {
        TargetKind::Web => "web",
        TargetKind::Desktop => "desktop",
        TargetKind::Process => "process",
    };
    let mut reply = json!({ "status": receipt.status.word(), "kind": kind, "configured": receipt.is_configured });
    put_some(&mut reply, "reason", receipt.reason);
    put_some(&mut reply, "pid", receipt.pid);
    put_some(&mut reply, "url", receipt.url);
    put_some(&mut reply, "notes", receipt.notes);
    reply
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct InspectArgs {
    run_id: String,
    /// Show this many nodes, with nothing folded
    max_nodes: Option<usize>,
    /// Between the two reads that must match for treeSettled
    settle_gap_ms: Option<u64>,
}

pub(super) async fn inspect(server: Arc<Server>, args: InspectArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "ui_inspect").await?;
    let reply = match args.settle_gap_ms.unwrap_or(DEFAULT_GAP_MS) {
        gap @ ..=LONGEST_GAP_MS => view(turn.live()?, args.max_nodes, Duration::from_millis(gap), &call).await,
        _ => Err(Problem::new(
            Code::InvalidArguments,
            "`settle_gap_ms` is over 5000",
            "use wait_until for a longer wait",
        )),
    };
    turn.answer(reply)
}

async fn view(live: &mut Live, max_nodes: Option<usize>, gap: Duration, call: &Call) -> Result<Value, Problem> {
    Ok(sight_json(live.inspect(max_nodes, gap, &call.cancel).await?, |(tree, is_settled)| {
        let mut view = json!(tree);
        view["treeSettled"] = is_settled.into();
        view
    }))
}

fn sight_json<T>(sight: Sight<T>, seen: impl FnOnce(T) -> Value) -> Value {
    match sight {
        Sight::Seen(it) => seen(it),
        Sight::Dialog(message) => json!({ "dialog": dialog_json(message) }),
        Sight::Unreadable(why) => json!({ "unreadable": why }),
    }
}

fn dialog_json(message: String) -> Value {
    json!({ "message": message, "next": "`Accept the dialog` or `Dismiss the dialog`; anything else dismisses it" })
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ScreenshotArgs {
    run_id: String,
    /// Only this element
    #[serde(rename = "ref")]
    reference: Option<String>,
}

pub(super) async fn screenshot(server: Arc<Server>, args: ScreenshotArgs, call: Call) -> Result<Reply, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "ui_screenshot").await?;
    match turn.live()?.screenshot(args.reference.as_deref(), &call.cancel).await {
        Ok(png) => Ok(Reply::Picture(png)),
        Err(refusal) => turn.answer(Err(refusal)).map(Reply::from),
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SearchArgs {
    run_id: String,
    query: String,
    /// Such as button, link, field, row
    role: Option<String>,
}

pub(super) async fn search(server: Arc<Server>, args: SearchArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "ui_search").await?;
    let sight = turn.live()?.search(&args.query, args.role.as_deref(), &call.cancel).await;
    turn.answer(sight.map(|sight| sight_json(sight, |(matches, total)| json!({ "matches": matches, "total": total }))))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ActArgs {
    run_id: String,
    /// Sentences: Type "Tea" into the "Item" field. Click the "Add" button.
    step: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// click, type, select, check, uncheck, press, hover, clear, double_click, right_click, scroll_to, upload
    action: Option<String>,
    /// The text, option, key or path
    value: Option<String>,
    /// Desktop input: A asks the control (default), B posts keys to its window, C is system-wide
    tier: Option<TierArg>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
enum TierArg {
    #[serde(alias = "a")]
    A,
    #[serde(alias = "b")]
    B,
    #[serde(alias = "c")]
    C,
}

pub(super) async fn act(server: Arc<Server>, args: ActArgs, call: Call) -> Result<Value, Problem> {
    let mut turn = server.sessions.turn(&args.run_id, "ui_act").await?;
    let tier = args.tier.map(|tier| match tier {
        TierArg::A => Tier::A,
        TierArg::B => Tier::B,
        TierArg::C => Tier::C,
    });
    if let Err(refusal) = turn.live()?.keep_to_tier(tier) {
        return turn.answer(Err(refusal));
    }
    let live = turn.live()?;
    let acted = match (args.step, args.reference, args.action, args.value) {
        (Some(step), None, None, None) => live.act(&step, &call.cancel).await,
        (None, Some(reference), Some(action), value) => match RefAction::parse(&action, value) {
            Ok(action) => live.act_on(&reference, action, &call.cancel).await,
            Err(problem) => Err(problem),
        },
        _ => Err(Problem::new(
            Code::InvalidArguments,
            "ui_act takes `step` alone, or `ref` with `action`",
            "pass one of the two",
        )),
    };
    turn.answer(acted.map(acted_json))
}

fn acted_json(acted: Acted) -> Value {
    let mut reply = json!({ "status": acted.status.word(), "executed": acted.executed });
    let events = acted.happenings.iter().map(Happening::summary).take(EVENTS_SHOWN);
    put_some(&mut reply, "reason", acted.reason);
    put_some(&mut reply, "tier", json!(acted.tier));
    put_some(&mut reply, "changed", json!(acted.changes));
    put_some(&mut reply, "dialog", acted.dialog.map(dialog_json));
    put_some(&mut reply, "events", events.collect::<Vec<_>>());
    put_some(&mut reply, "notes", acted.notes);
    reply
}
