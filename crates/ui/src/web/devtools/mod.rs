//! The DevTools protocol. No other module spells a method's name or reads a message's JSON.

/// Objects of the protocol. A field that the browser leaves out has its default.
macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Debug, Clone, Default, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }
    )*};
}

pub mod commands;
mod events;
pub mod types;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

pub use commands::Command;
use commands::{DetachFromTarget, RunIfWaiting};
use elenchos_host::{Locked, Pipes};
pub use events::Event;
use memchr::memchr;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

/// The session of the browser itself.
pub const BROWSER: &str = "";

/// In bytes. A screenshot is one message, and so is a whole page.
pub const LARGEST_MESSAGE: usize = 256 << 20;

#[derive(Debug, Clone)]
pub enum CallError {
    /// The browser said no, most often because the page or frame has gone.
    Refused(String),
    /// The connection has ended, for this reason.
    Closed(String),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    method: String,
    params: Value,
    session_id: String,
}

/// Hears each event before any later reply is passed on, so whoever gets a reply knows all that came before it.
pub trait Listener: Send + Sync {
    /// Returns whether the event was this listener's.
    fn hear(&self, session: &str, event: &Event) -> bool;
}

type Reply = oneshot::Sender<Result<Value, CallError>>;

pub struct Connection {
    outbox: mpsc::UnboundedSender<String>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    last_id: u64,
    waiting: HashMap<u64, (String, Reply)>,
    listeners: Vec<Weak<dyn Listener>>,
    closed: Option<String>,
}

impl Connection {
    /// A connection whose transport takes what comes out of the receiver, and calls [`Self::receive`].
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<String>) {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        (Arc::new(Self { outbox, inner: Mutex::default() }), outgoing)
    }

    /// Each message ends in a NUL byte.
    pub fn over_pipes(Pipes { mut to_child, from_child }: Pipes) -> Arc<Self> {
        let (connection, mut outgoing) = Self::new();
        tokio::spawn(async move {
            // Commands that are sent together wake the browser once.
            let mut messages = Vec::new();
            while outgoing.recv_many(&mut messages, usize::MAX).await > 0 {
                let batch: String = messages.drain(..).map(|message| message + "\0").collect();
                if to_child.write_all(batch.as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        let receiver = Arc::clone(&connection);
        tokio::spawn(async move {
            let why = receiver.receive_all(BufReader::with_capacity(64 * 1024, from_child), LARGEST_MESSAGE).await;
            receiver.close(why);
        });
        connection
    }

    /// Returns why there are no more messages.
    async fn receive_all(&self, mut pipe: impl AsyncBufRead + Unpin, largest: usize) -> String {
        loop {
            let mut message = Vec::new();
            let _ = (&mut pipe).take(largest as u64 + 1).read_until(0, &mut message).await;
            match message.strip_suffix(&[0]) {
                Some(message) => self.receive(message),
                None if message.len() > largest => {
                    return format!("the browser sent a message of more than {} MB", largest >> 20);
                }
                None => return "the browser has ended".to_owned(),
            }
        }
    }

    pub fn listen(&self, listener: Weak<dyn Listener>) {
        let mut inner = self.inner.locked();
        inner.listeners.retain(|listener| listener.strong_count() > 0);
        inner.listeners.push(listener);
    }

    /// Sends a command at once, so that several can be on their way. The caller sets the deadline.
    pub fn call<C: Command>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<C::Reply, CallError>> + use<C> {
        let reply = self.send(session, C::METHOD, json!(command));
        async move {
            let unreadable = |error| CallError::Closed(format!("the reply to {} is unreadable: {error}", C::METHOD));
            serde_json::from_value(reply.await?).map_err(unreadable)
        }
    }

    fn send(
        &self,
        session: &str,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value, CallError>> + use<> {
        params.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        // Parameters are never logged: key events would spell a secret out letter by letter.
        tracing::trace!(session, "sending {method}");
        let (reply, answer) = oneshot::channel();
        let mut inner = self.inner.locked();
        if let Some(why) = &inner.closed {
            let _ = reply.send(Err(CallError::Closed(why.clone())));
        } else {
            inner.last_id += 1;
            let id = inner.last_id;
            inner.waiting.insert(id, (session.to_owned(), reply));
            let mut message = json!({ "id": id, "method": method, "params": params });
            if session != BROWSER {
                message["sessionId"] = session.into();
            }
            let _ = self.outbox.send(message.to_string());
        }
        async move { answer.await.unwrap_or_else(|_| Err(CallError::Refused("the page has gone".to_owned()))) }
    }

    /// Sends a command whose reply does not matter.
    pub fn tell(&self, session: &str, command: impl Command) {
        drop(self.call(session, command));
    }

    pub fn receive(&self, bytes: &[u8]) {
        // The lossy form is slow even where nothing is lost, and a screenshot is long.
        let json = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        let message: Message = match serde_json::from_str(&without_lone_surrogates(&json)) {
            Ok(message) => message,
            Err(error) => return self.give_up(&error),
        };
        let Some(id) = message.id else {
            tracing::trace!(session = message.session_id, "heard {}", message.method);
            return match Event::read(&message.method, message.params) {
                Ok(event) => self.announce(&message.session_id, &event),
                Err(error) => self.give_up(&error),
            };
        };
        if let Some((_, reply)) = self.inner.locked().waiting.remove(&id) {
            let refusal =
                message.error.map(|error| CallError::Refused(error["message"].as_str().unwrap_or_default().into()));
            let _ = reply.send(refusal.map_or(Ok(message.result), Err));
        }
    }

    /// Going on without a message could hide a request or an error.
    fn give_up(&self, error: &serde_json::Error) {
        self.close(format!("the browser sent an unreadable message: {error}"));
    }

    fn announce(&self, session: &str, event: &Event) {
        let listeners: Vec<_> = self.inner.locked().listeners.iter().filter_map(Weak::upgrade).collect();
        let is_heard = listeners.iter().any(|listener| listener.hear(session, event));
        match event {
            Event::Detached { session_id } => self.inner.locked().waiting.retain(|_, (owner, _)| owner != session_id),
            // Someone else's tab must not be left waiting for us.
            Event::Attached { session_id, .. } if !is_heard => {
                self.tell(session_id, RunIfWaiting {});
                self.tell(session, DetachFromTarget { session_id: session_id.clone() });
            }
            _ => {}
        }
    }

    pub fn close(&self, why: String) {
        let mut inner = self.inner.locked();
        let why = inner.closed.get_or_insert(why).clone();
        for (_, (_, reply)) in inner.waiting.drain() {
            let _ = reply.send(Err(CallError::Closed(why.clone())));
        }
    }

    pub fn is_closed(&self) -> bool {
        self.inner.locked().closed.is_some()
    }
}

/// A page's strings may hold half a surrogate pair, which JSON can spell and Rust cannot hold.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = Cow::Borrowed(json);
    let mut from = 0;
    while let Some(at) = json.as_bytes().get(from..).and_then(|rest| memchr(b'\\', rest)) {
        let at = from + at;
        from = match unit_at(at) {
            Some(0xd800..0xdc00) if matches!(unit_at(at + 6), Some(0xdc00..0xe000)) => at + 12,
            Some(0xd800..0xe000) => {
                repaired.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let repaired = without_lone_surrogates(r#""\ud83d \ud83d\ude00 \\ud83d \udc00\é""#);
        assert_eq!(repaired, r#""\ufffd \ud83d\ude00 \\ud83d \ufffd\é""#);
    }

    #[tokio::test]
    async fn a_message_without_end_is_given_up() {
        let (connection, _outgoing) = Connection::new();
        let reply = connection.call(BROWSER, commands::GetVersion {});
        let pipe = BufReader::new(b"{\"id\":1,\"result\":{}}\0".chain(tokio::io::repeat(b' ')));
        assert!(connection.receive_all(pipe, 1 << 20).await.contains("more than 1 MB"));
        assert!(reply.await.is_ok());
    }

    #[tokio::test]
    async fn an_unreadable_message_fails_every_command() {
        let (connection, _outgoing) = Connection::new();
        let earlier = connection.call(BROWSER, commands::GetVersion {});
        connection.receive(b"{\"id\":");
        let later = connection.call(BROWSER, commands::GetVersion {});
        for result in [earlier.await, later.await] {
            assert!(matches!(result, Err(CallError::Closed(why)) if why.contains("unreadable")));
        }
    }
}
