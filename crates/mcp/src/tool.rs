//! A tool: its entry in `tools/list`, its typed arguments and its handler.

use std::pin::Pin;
use std::sync::Arc;

use elenchos_base::{Code, Problem, text};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::{Server, schema};

type Work = Pin<Box<dyn Future<Output = Result<Reply, Problem>> + Send>>;
type Start = dyn Fn(Arc<Server>, JsonObject, Call) -> Result<Work, String> + Send + Sync;

/// What a tool does to the world. Clients decide by it whether to ask their user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    ReadOnly,
    /// It adds things, such as records, and removes nothing.
    Additive,
    /// It runs programs, which may change anything.
    Destructive,
}

pub enum Reply {
    /// An object, sent as text and as structured content.
    Json(Value),
    Text {
        text: String,
        structured: Option<Value>,
    },
    /// A PNG in which the secrets are covered already.
    Picture(Vec<u8>),
    /// A tool error that has more to say than a [`Problem`] can.
    Error {
        text: String,
        structured: Value,
    },
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self::Json(value)
    }
}

/// One call of a tool. A handler is never dropped half way: it watches `cancel`, tidies up and returns.
#[derive(Clone)]
pub struct Call {
    /// Cancelled when the client withdraws the call or goes away.
    pub cancel: CancellationToken,
    pub(crate) progress: UnboundedSender<String>,
}

impl Call {
    /// Reaches the client only if it asked for progress.
    pub fn progress(&self, message: impl Into<String>) {
        let _ = self.progress.send(message.into());
    }
}

#[derive(serde::Deserialize, JsonSchema)]
pub struct NoArgs {}

pub struct Tool {
    pub(crate) name: &'static str,
    description: &'static str,
    effect: Effect,
    schema: Arc<JsonObject>,
    output: Option<Arc<JsonObject>>,
    start: Box<Start>,
}

impl Tool {
    /// The doc comments on the fields of `Args` become their descriptions. A null argument counts as left out.
    pub fn new<Args, Handling, Output>(
        name: &'static str,
        description: &'static str,
        effect: Effect,
        handler: fn(Arc<Server>, Args, Call) -> Handling,
    ) -> Self
    where
        Args: DeserializeOwned + JsonSchema + 'static,
        Handling: Future<Output = Result<Output, Problem>> + Send + 'static,
        Output: Into<Reply>,
    {
        let start = move |server, arguments, call| -> Result<Work, String> {
            let args = serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| error.to_string())?;
            let handling = handler(server, args, call);
            Ok(Box::pin(async move { handling.await.map(Into::into) }))
        };
        Self { name, description, effect, schema: Arc::new(schema::of::<Args>()), output: None, start: Box::new(start) }
    }

    /// The main fields of its reply, as in `status:string changed:object`.
    pub fn replying(self, fields: &str) -> Self {
        Self { output: Some(Arc::new(schema::of_reply(fields))), ..self }
    }

    pub(crate) fn listing(&self) -> rmcp::model::Tool {
        let hints = match self.effect {
            Effect::ReadOnly => ToolAnnotations::new().read_only(true),
            Effect::Additive => ToolAnnotations::new().destructive(false),
            Effect::Destructive => ToolAnnotations::new().read_only(false).destructive(true),
        };
        let mut listing = rmcp::model::Tool::new(self.name, self.description, Arc::clone(&self.schema)).annotate(hints);
        listing.output_schema.clone_from(&self.output);
        listing
    }

    pub(crate) async fn run(
        &self,
        server: Arc<Server>,
        mut arguments: JsonObject,
        call: Call,
    ) -> Result<Reply, Problem> {
        let properties = self.schema.get("properties").and_then(Value::as_object);
        let known: Vec<&str> = properties.into_iter().flat_map(JsonObject::keys).map(String::as_str).collect();
        let refusal = |message: String, meant: Option<&str>| {
            let hint = match (meant, known.is_empty()) {
                (Some(meant), _) => format!("did you mean `{meant}`?"),
                (None, true) => format!("{} takes no arguments", self.name),
                (None, false) => format!("{} takes {}", self.name, known.join(", ")),
            };
            Problem::new(Code::InvalidArguments, elenchos_evidence::clip(&message, 400), hint)
        };
        if let Some(unknown) = arguments.keys().find(|key| !known.contains(&key.as_str())) {
            let meant = text::nearest(unknown, known.iter().copied());
            return Err(refusal(format!("unknown argument `{unknown}`"), meant));
        }
        arguments.retain(|_, value| !value.is_null());
        let work = (self.start)(server, arguments, call).map_err(|message| refusal(message, None))?;
        // On a task of its own, so that even a panic gets an answer.
        tokio::spawn(work).await.unwrap_or_else(|_| {
            Err(Problem::new(
                Code::Internal,
                format!("{} broke down", self.name),
                "this is a bug in Elenchos; please report it",
            ))
        })
    }
}
