//! DevTools over a WebSocket, for a browser that someone else runs.

use std::error::Error;
use std::sync::Arc;

use elenchos_host::http;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use url::{Position, Url};

use super::devtools::{Connection, LARGEST_MESSAGE};

const LARGEST_VERSION_REPLY: usize = 64 << 10;

/// Dropping it closes the socket.
pub struct Socket(std::sync::Mutex<JoinSet<()>>);

impl Socket {
    pub async fn open(endpoint: &Url) -> Result<(Self, Arc<Connection>), String> {
        let address = socket_address(endpoint).await?;
        let limits =
            WebSocketConfig::default().max_frame_size(Some(LARGEST_MESSAGE)).max_message_size(Some(LARGEST_MESSAGE));
        let connected = tokio_tungstenite::connect_async_with_config(address, Some(limits), true).await;
        let (mut sink, mut stream) = connected.map_err(|error| root_cause(&error))?.0.split();
        let (connection, mut outgoing) = Connection::new();
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            while let Some(message) = outgoing.recv().await
                && sink.send(Message::text(message)).await.is_ok()
            {}
        });
        let receiver = Arc::clone(&connection);
        tasks.spawn(async move {
            while let Some(Ok(message)) = stream.next().await {
                if message.is_text() {
                    receiver.receive(&message.into_data());
                }
            }
            receiver.close("the browser has closed the connection".to_owned());
        });
        Ok((Self(tasks.into()), connection))
    }

    pub fn close(&self) {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).abort_all();
    }
}

/// An address with no path is a debugging port, which says where its socket is.
async fn socket_address(endpoint: &Url) -> Result<String, String> {
    let server = &endpoint[Position::BeforeHost..Position::AfterPort];
    if endpoint.path() != "/" || endpoint.query().is_some() {
        return Ok(format!("ws://{server}{}", &endpoint[Position::BeforePath..Position::AfterQuery]));
    }
    let asked = async {
        let reply = http::client(endpoint)?.get(format!("http://{server}/json/version")).send().await?;
        http::body_up_to(LARGEST_VERSION_REPLY, reply).await
    };
    let body = asked.await.map_err(|error| root_cause(&error))?.unwrap_or_default();
    let version: Value = serde_json::from_slice(&body).unwrap_or_default();
    let named = Url::parse(version["webSocketDebuggerUrl"].as_str().unwrap_or_default())
        .map_err(|_| "that is no DevTools port")?;
    // Only the path is taken, so that the reply cannot send us to another host.
    Ok(format!("ws://{server}{}", &named[Position::BeforePath..Position::AfterQuery]))
}

fn root_cause(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
