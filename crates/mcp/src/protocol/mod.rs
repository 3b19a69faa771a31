//! JSON-RPC on stdio. `rmcp` speaks the protocol; the layer below it copes with what real clients send.

mod handler;
mod lines;
mod message;
mod output;
mod turns;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::handler::Handler;
use self::message::Incoming;
use self::output::Output;
use self::turns::Turns;
use crate::Server;

/// Input that ends this soon after its first line, and after its last, was piped in by someone who awaits the answers.
const SCRIPT_SPAN: Duration = Duration::from_millis(200);
const SCRIPT_PAUSE: Duration = Duration::from_millis(30);
/// How long each call may go on after the end of a script, and after a client has hung up.
const SCRIPT_GRACE: Duration = Duration::from_secs(30);
const CLIENT_GRACE: Duration = Duration::from_millis(1500);
/// How long cancelled calls have to tidy up. Children that outlast it are ended by their supervisors.
const TIDY_LIMIT: Duration = Duration::from_secs(15);

/// Serves until the client goes or `stop` is cancelled, and then tears everything down.
pub async fn serve_stdio(server: Server, stop: &CancellationToken) {
    let (server, stop) = (Arc::new(server), stop.child_token());
    let output = Output::to_stdout(stop.clone());
    let (inbox, received) = mpsc::unbounded_channel();
    let handler = Handler::new(Arc::clone(&server), stop.clone());
    // Directly, since rmcp's own handshake ends the connection at the first surprise.
    let service = rmcp::service::serve_directly(handler, Wire { received, output: output.clone() }, None);

    let mut turns = Turns::default();
    let serving = async {
        let grace = admit_all(&inbox, &output, &mut turns).await;
        turns.finish(grace).await;
    };
    stop.run_until_cancelled(serving).await;
    stop.cancel();
    turns.finish(TIDY_LIMIT).await;
    server.sessions.close_all().await;
    drop(inbox);
    let _ = service.waiting().await;
    output.flush().await;
}

/// Passes the input on until it ends, and returns how long the unfinished calls may still take.
async fn admit_all(
    inbox: &mpsc::UnboundedSender<ClientJsonRpcMessage>,
    output: &Output,
    turns: &mut Turns,
) -> Duration {
    let mut lines = lines::from_stdin();
    let mut span: Option<(Instant, Instant)> = None;
    while let Some((arrived, line)) = lines.recv().await {
        let (first, last) = span.unwrap_or((arrived, arrived));
        span = Some((first, arrived));
        let Some(line) = line else {
            let is_script = arrived - first < SCRIPT_SPAN && arrived - last < SCRIPT_PAUSE;
            return if is_script { SCRIPT_GRACE } else { CLIENT_GRACE };
        };
        match message::read(&line) {
            Incoming::Ignored => {}
            Incoming::Refused(error) => output.send(&error),
            Incoming::Message(message) => admit(*message, arrived, inbox, output, turns).await,
        }
    }
    CLIENT_GRACE
}

/// Tool calls run side by side. Any other request is answered before the next is read, so their order holds.
async fn admit(
    mut message: ClientJsonRpcMessage,
    arrived: Instant,
    inbox: &mpsc::UnboundedSender<ClientJsonRpcMessage>,
    output: &Output,
    turns: &mut Turns,
) {
    let mut answer = None;
    if let JsonRpcMessage::Request(request) = &mut message {
        if let ClientRequest::CallToolRequest(call) = &request.request {
            let turn = turns.next(call.params.arguments.as_ref(), arrived);
            request.request.extensions_mut().insert(Arc::new(turn));
        } else {
            answer = Some(output.await_answer(request.id.clone()));
        }
    }
    let _ = inbox.send(message);
    if let Some(answer) = answer {
        let _ = timeout(Duration::from_secs(2), answer).await;
    }
}

struct Wire {
    received: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    output: Output,
}

impl Transport<RoleServer> for Wire {
    type Error = Infallible;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        self.output.send_message(&message);
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
