//! Notices when a page may be changing something on a server, so that tests which do are not run side by side.
//!
//! Even opening a page can do that. So a request counts as a read only if it is for code or for a plain file.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use elenchos_host::Locked;
use tokio::sync::watch;

use super::devtools::commands::AddStatement;
use super::devtools::types::{Request, Response};
use super::devtools::{Connection, Event};
use super::state::State;
use super::talk::is_hot_reload;

#[derive(Debug, Clone)]
pub struct WriteWatch {
    /// No such request may reach the server.
    blocks: bool,
    seen: Arc<watch::Sender<bool>>,
    addresses: Arc<Mutex<Addresses>>,
}

/// What the test that was only watched has asked for, apart from code.
#[derive(Debug, Default)]
struct Addresses {
    /// By the request's id.
    unanswered: HashMap<String, String>,
    files: HashSet<String>,
}

impl WriteWatch {
    pub fn noticing() -> Self {
        Self { blocks: false, seen: Arc::default(), addresses: Arc::default() }
    }

    /// For a later test, which may ask only for code and for the files that this one's test has got.
    #[must_use]
    pub fn blocking(&self) -> Self {
        Self { blocks: true, seen: Arc::default(), addresses: Arc::clone(&self.addresses) }
    }

    pub fn blocks(&self) -> bool {
        self.blocks
    }

    pub fn note_one(&self) {
        self.seen.send_replace(true);
    }

    pub fn has_seen_one(&self) -> bool {
        *self.seen.borrow()
    }

    pub async fn until_seen(&self) {
        let _ = self.seen.subscribe().wait_for(|seen| *seen).await;
    }

    /// For a tab, or a frame with a process of its own.
    pub(super) fn apply(&self, connection: &Connection, session: &str) {
        if self.blocks {
            let source = format!("{{ {}\nholdMessages([]); }}", include_str!("js/held-messages.js"));
            connection.tell(session, AddStatement { source });
        }
    }

    fn may_write(&self, id: &str, request: &Request, kind: &str, follows_input: bool) -> bool {
        let is_code = matches!(kind, "Script" | "Stylesheet" | "Font") || request.url.ends_with(".ico");
        match request.method.as_str() {
            _ if !request.url.starts_with("http") => false,
            "OPTIONS" => false,
            "GET" | "HEAD" if is_code => false,
            "GET" | "HEAD" if follows_input => true,
            "GET" | "HEAD" if self.blocks => !self.addresses.locked().files.contains(&request.url),
            // A redirect keeps the id, and is no file.
            "GET" | "HEAD" => self.addresses.locked().unanswered.insert(id.to_owned(), request.url.clone()).is_some(),
            _ => true,
        }
    }

    /// Whether the reply shows that a program, and not a file, stands behind the address.
    fn is_from_a_program(&self, id: &str, response: &Response) -> bool {
        let mut addresses = self.addresses.locked();
        let Some(url) = addresses.unanswered.remove(id) else { return false };
        let is_a_file = response.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("last-modified"));
        addresses.files.extend(is_a_file.then_some(url));
        !is_a_file
    }
}

impl State {
    /// Says whether the event is of a write that must not happen.
    pub(super) fn watch_writes(&self, event: &Event) -> bool {
        let Some(watch) = self.emulation.writes.as_ref().filter(|_| !self.is_importing) else { return false };
        let is_write = match event {
            Event::RequestWillBeSent { request_id, request, r#type: kind, .. } => {
                watch.may_write(request_id, request, kind, self.network.follows_input())
            }
            Event::RequestPaused { request_id, request, resource_type: kind, .. } if watch.blocks => {
                watch.may_write(request_id, request, kind, self.network.follows_input())
            }
            Event::ResponseReceived { request_id, response } => watch.is_from_a_program(request_id, response),
            Event::SocketCreated { url, .. } => !is_hot_reload(url),
            Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:held") => {
                !args.get(1).and_then(|url| url.value.as_str()).is_some_and(is_hot_reload)
            }
            _ => false,
        };
        if is_write {
            watch.note_one();
        }
        is_write && watch.blocks
    }
}
