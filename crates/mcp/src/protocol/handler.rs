//! Answers the handshake, lists the tools, and carries one call from its request to its scrubbed reply.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use elenchos_base::{Problem, text};
use elenchos_evidence::{clip, interrupted};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
    Implementation, InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::turns::Turn;
use crate::scrub::Scrubber;
use crate::{Call, Reply, Server, Tool};

const INSTRUCTIONS: &str = "Elenchos checks whether your work is really done. Only what it observes counts; nothing \
    you say is evidence. elenchos_inspect shows the set-up. elenchos_verify runs a task's whole contract. To try the \
    application step by step: verify_begin, target_launch, ui_act and assert_evaluate, then verify_finalize. Paths \
    start at the project root. Consent is the user's to give: if a tool is refused, ask them, and do not edit the \
    settings yourself.";

/// Clients give up on a call that stays silent.
const HEARTBEAT: Duration = Duration::from_secs(10);

type Context = RequestContext<RoleServer>;

pub struct Handler {
    server: Arc<Server>,
    /// Cancelled when the server is ending.
    stop: CancellationToken,
    tools: OnceLock<Vec<Tool>>,
}

impl Handler {
    pub fn new(server: Arc<Server>, stop: CancellationToken) -> Self {
        Self { server, stop, tools: OnceLock::new() }
    }

    fn tools(&self) -> &[Tool] {
        self.tools.get_or_init(crate::tools)
    }

    fn tool(&self, name: &str) -> Result<&Tool, ErrorData> {
        self.tools().iter().find(|tool| tool.name == name).ok_or_else(|| {
            let name = clip(&self.server.scrubber().text(name), 100);
            let meant = text::nearest(&name, self.tools().iter().map(|tool| tool.name));
            let hint = meant.map_or_else(|| "see tools/list".into(), |meant| format!("did you mean `{meant}`?"));
            ErrorData::invalid_params(format!("unknown tool `{name}`; {hint}"), None)
        })
    }

    /// Passes on what a call says of its progress, until the call is over.
    async fn relay(&self, context: &Context, mut messages: mpsc::UnboundedReceiver<String>, over: &CancellationToken) {
        let Some(token) = context.meta.get_progress_token() else { return };
        for count in 1_u32.. {
            let message = tokio::select! {
                biased;
                Some(message) = messages.recv() => self.server.scrubber().text(&message),
                () = over.cancelled() => return,
                () = tokio::time::sleep(HEARTBEAT) => "still working".into(),
            };
            let progress = ProgressNotificationParam::new(token.clone(), count.into()).with_message(message);
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("elenchos", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        mut client: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let result = self.negotiate_initialize(&client)?;
        // Later replies take the shape of the version that was agreed, not of the one that was asked for.
        client.protocol_version = result.protocol_version.clone();
        context.peer.set_peer_info(client);
        Ok(result)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools().iter().map(Tool::listing).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tool(&request.name)?;
        let (cancel, over) = (self.stop.child_token(), CancellationToken::new());
        let (progress, messages) = mpsc::unbounded_channel();
        let work = async {
            let _over = over.clone().drop_guard();
            if let Some(turn) = context.extensions.get::<Arc<Turn>>() {
                cancel.run_until_cancelled(turn.come()).await;
            }
            if cancel.is_cancelled() || context.ct.is_cancelled() {
                return Err(interrupted());
            }
            let call = Call { cancel: cancel.clone(), progress };
            tool.run(Arc::clone(&self.server), request.arguments.unwrap_or_default(), call).await
        };
        let withdrawal = async {
            if over.run_until_cancelled(context.ct.cancelled()).await.is_some() {
                cancel.cancel();
            }
        };
        let began = Instant::now();
        let (outcome, (), ()) = tokio::join!(work, withdrawal, self.relay(&context, messages, &over));
        tracing::debug!(refused = outcome.is_err(), "{} took {:?}", request.name, began.elapsed());
        elenchos_project::telemetry::record(&request.name, began.elapsed());
        Ok(result_of(outcome, &self.server.scrubber()).into())
    }

    /// A known method arrives here when its parameters cannot be read.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            "tools/call" => ErrorData::invalid_params("tools/call takes a `name`, and `arguments` as an object", None),
            "initialize" | "tools/list" => ErrorData::invalid_params("the request's `params` cannot be read", None),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "method not found", None),
        })
    }
}

fn result_of(outcome: Result<Reply, Problem>, scrubber: &Scrubber) -> CallToolResult {
    match outcome {
        Ok(Reply::Json(value)) => CallToolResult::structured(scrubber.reply(value)),
        Ok(Reply::Text { text, structured }) => {
            let mut result = CallToolResult::success(vec![ContentBlock::text(scrubber.text(&text))]);
            result.structured_content = structured.map(|value| scrubber.reply(value));
            result
        }
        Ok(Reply::Picture(png)) => {
            CallToolResult::success(vec![ContentBlock::image(STANDARD.encode(png), "image/png")])
        }
        Ok(Reply::Error { text, structured }) => {
            let mut result = CallToolResult::error(vec![ContentBlock::text(scrubber.text(&text))]);
            result.structured_content = Some(scrubber.reply(structured));
            result
        }
        Err(Problem { code, message, hint, place }) => {
            let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
            let (message, hint) = (scrubber.text(&(place + &message)), scrubber.text(&hint));
            CallToolResult::structured_error(json!({ "error": { "code": code, "message": message, "hint": hint } }))
        }
    }
}
