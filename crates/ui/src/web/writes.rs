//! Notices when a page may be changing something on a server, so that tests which do are not run side by side.

use std::sync::Arc;

use tokio::sync::watch;
use url::Url;

use super::devtools::commands::AddStatement;
use super::devtools::types::Request;
use super::devtools::{Connection, Event};
use super::restraint::{DATA_KINDS, names_a_write, names_signing_out};
use super::state::State;
use super::talk::is_hot_reload;
use crate::view::words_of;

/// A test that only goes to such an address may well be changing something.
const DOING_WORDS: &str = "reset seed setup init clear add create new set update toggle increment inc count counter \
    hit visit vote like mark complete done cancel approve confirm accept verify activate login signin expire test";

#[derive(Debug, Clone)]
pub struct WriteWatch {
    /// No such request may reach the server.
    blocks: bool,
    seen: Arc<watch::Sender<bool>>,
}

impl WriteWatch {
    pub fn noticing() -> Self {
        Self { blocks: false, seen: Arc::default() }
    }

    pub fn blocking() -> Self {
        Self { blocks: true, ..Self::noticing() }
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
}

/// A GET can write too, so only what a page asks for as it opens counts as a read.
fn may_write(request: &Request, kind: &str, follows_input: bool) -> bool {
    let Some(url) = Url::parse(&request.url).ok().filter(|url| url.scheme().starts_with("http")) else { return false };
    let address = &url[url::Position::BeforePath..url::Position::AfterQuery];
    let names_a_deed = || words_of(address).iter().any(|word| DOING_WORDS.split(' ').any(|it| it == word));
    match request.method.as_str() {
        "GET" | "HEAD" if DATA_KINDS.contains(&kind) => {
            follows_input || names_a_write(address) || names_signing_out(address) || names_a_deed()
        }
        // A picture may be a tracking pixel.
        "GET" | "HEAD" => {
            follows_input && !matches!(kind, "Script" | "Stylesheet" | "Font") && !address.ends_with(".ico")
        }
        "OPTIONS" => false,
        _ => true,
    }
}

impl State {
    /// Says whether the event is of a write that must not happen.
    pub(super) fn watch_writes(&self, event: &Event) -> bool {
        let Some(watch) = self.emulation.writes.as_ref().filter(|_| !self.is_importing) else { return false };
        let is_write = match event {
            Event::RequestWillBeSent { request, r#type: kind, .. }
            | Event::RequestPaused { request, resource_type: kind, .. } => {
                may_write(request, kind, self.network.follows_input())
            }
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
